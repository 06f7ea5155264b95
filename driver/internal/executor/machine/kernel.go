// Package machine runs translated kernels. A machine takes a batch of workgroups through the program
// in step, so that each instruction is one loop over many invocations and barriers cost nothing.
package machine

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
)

const (
	// batchLanes is enough to hide the cost of starting an instruction, and few enough for the
	// registers to stay in the first cache.
	batchLanes = 128
	// maxStateBytes bounds the registers and variables of a batch.
	maxStateBytes = 128 << 20
)

// Kernel is a program and the machines that run it.
type Kernel struct {
	program *code.Program
	// groups is the most workgroups in a batch.
	groups   int
	machines []*machine
	atomics  sync.Mutex
}

// NewKernel prepares a program.
func NewKernel(p *code.Program) (*Kernel, error) {
	invocations := uint64(p.Invocations())
	state := 8 * uint64(p.Slots) * invocations
	for _, r := range p.Regions {
		if state += r.Size; r.Space == code.Private {
			state += r.Size * (invocations - 1)
		}
	}
	if state > maxStateBytes {
		return nil, fmt.Errorf("a workgroup needs %d bytes for its variables, and the built-in executor allows %d", state, maxStateBytes)
	}
	return &Kernel{program: p, groups: int(max(1, min(batchLanes/invocations, maxStateBytes/state)))}, nil
}

// Range is the part of a buffer that a command uses.
type Range struct {
	Buffer       *Buffer
	Offset, Size int64
	// Used is Size without the padding.
	Used int64
}

func (r Range) bytes() []byte { return r.Buffer.data[r.Offset:][:r.Size:r.Size] }

// Launch is one run of a kernel.
type Launch struct {
	Groups        [3]uint32
	Ranges        []Range
	PushConstants []byte
	// Stop, once it is closed, ends the run early and without an error.
	Stop <-chan struct{}
}

// rangeOf returns what is bound to a region of the space Buffer.
func (l *Launch) rangeOf(r *code.Region) (Range, bool) {
	if r.Position < 0 || r.Position >= len(l.Ranges) {
		return Range{}, false
	}
	return l.Ranges[r.Position], true
}

func (l *Launch) count() uint64 {
	return uint64(l.Groups[0]) * uint64(l.Groups[1]) * uint64(l.Groups[2])
}

// groupID returns the coordinates of a workgroup from its number.
func (l *Launch) groupID(number uint64) [3]uint64 {
	x, y := uint64(l.Groups[0]), uint64(l.Groups[1])
	return [3]uint64{number % x, number / x % y, number / x / y}
}

// Run runs a launch on all cores. A load out of bounds gives 0, and such a store is dropped.
func (k *Kernel) Run(l *Launch) error {
	total, cores := l.count(), uint64(runtime.GOMAXPROCS(0))
	groups := min(uint64(k.groups), (total+cores-1)/cores)
	workers := min(cores, (total+groups-1)/groups)
	// A worker claims several batches at a time, which lie side by side in memory.
	claim := groups * max(1, min(16, total/groups/workers/8))
	var next atomic.Uint64
	work := func(m *machine) (err error) {
		defer catch(&err)
		m.bind(l)
		defer m.unbind()
		for end := next.Add(claim); end-claim < total; end = next.Add(claim) {
			for first := end - claim; first < min(end, total); first += groups {
				m.runBatch(first, int(min(groups, total-first)))
			}
		}
		return nil
	}
	for uint64(len(k.machines)) < workers {
		k.machines = append(k.machines, newMachine(k, k.groups))
	}
	errs := make([]error, workers)
	var others sync.WaitGroup
	for i := 1; i < len(errs); i++ {
		others.Go(func() { errs[i] = work(k.machines[i]) })
	}
	errs[0] = work(k.machines[0])
	others.Wait()
	return cmp.Or(errs...)
}

// stopped is the panic that ends a launch whose Stop is closed.
type stopped struct{}

// poll is called for each block, and now and then looks whether the launch is to stop.
func (m *machine) poll() {
	const interval = 64
	if m.blocksRun++; m.blocksRun%interval != 0 {
		return
	}
	select {
	case <-m.launch.Stop:
		panic(stopped{})
	default:
	}
}

// catch turns a panic into an error.
func catch(err *error) {
	switch r := recover().(type) {
	case nil, stopped:
	case *Fault:
		*err = r
	default:
		*err = fmt.Errorf("the built-in executor failed: %v", r)
	}
}
