// Package machine runs translated kernels. A machine takes a batch of workgroups through the program
// in step, so that each instruction is one loop over many invocations and barriers cost nothing.
package machine

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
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
	// maxWaiting bounds the batches that wait for later ones, as maxStateBytes does their memory.
	maxWaiting = 1024
)

// Kernel is a program and the machines that run it.
type Kernel struct {
	program *code.Program
	// groups is the most workgroups in a batch.
	groups int
	// stateBytes is what one workgroup takes.
	stateBytes uint64
	machines   []*machine
	atomics    sync.Mutex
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
	return &Kernel{program: p, stateBytes: state, groups: int(max(1, min(batchLanes/invocations, maxStateBytes/state)))}, nil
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
	// Strict asks for unusual orders. It needs a program that computes everything in all lanes.
	Strict bool
}

// rangeOf returns what is bound to a region of the space Buffer.
func (l *Launch) rangeOf(r *code.Region) (Range, bool) {
	if r.Position < 0 || r.Position >= len(l.Ranges) {
		return Range{}, false
	}
	return l.Ranges[r.Position], true
}

// Bytes returns what is bound to a region of the space Buffer or PushConstants.
func (l *Launch) Bytes(r *code.Region) []byte {
	if r.Space == code.PushConstants {
		return l.PushConstants
	}
	if bound, ok := l.rangeOf(r); ok {
		return bound.bytes()
	}
	return nil
}

// Count returns the number of workgroups.
func (l *Launch) Count() uint64 {
	return uint64(l.Groups[0]) * uint64(l.Groups[1]) * uint64(l.Groups[2])
}

// GroupID returns the coordinates of a workgroup from its number.
func (l *Launch) GroupID(number uint64) [3]uint64 {
	number = l.reorder(number)
	x, y := uint64(l.Groups[0]), uint64(l.Groups[1])
	return [3]uint64{number % x, number / x % y, number / x / y}
}

// Run runs a launch on all cores. A load out of bounds gives 0, and such a store is dropped.
func (k *Kernel) Run(l *Launch) error {
	total, cores := l.Count(), uint64(runtime.GOMAXPROCS(0))
	groups := min(uint64(k.groups), (total+cores-1)/cores)
	workers := int(min(cores, (total+groups-1)/groups))
	c := &crew{Kernel: k, launch: l, batch: groups, claim: groups * max(1, min(16, total/groups/uint64(workers)/8))}
	c.room.Store(int64(min(maxWaiting, maxStateBytes/(k.stateBytes*uint64(k.groups)))))
	for range workers - 1 {
		c.others.Go(func() { c.work(0, 0) })
	}
	c.work(0, 0)
	c.others.Wait()
	k.machines = slices.Delete(k.machines, min(len(k.machines), int(cores)), len(k.machines))
	return c.err
}

// crew is the machines that run one launch.
type crew struct {
	*Kernel
	launch *Launch
	// A worker claims several batches at a time, which lie side by side in memory. Both count workgroups.
	batch, claim uint64
	next         atomic.Uint64
	// room is the number of further machines that may wait.
	room   atomic.Int64
	others sync.WaitGroup
	// mu guards err and the kernel's idle machines.
	mu  sync.Mutex
	err error
}

// work runs the workgroups from first up to end, and then those that it can claim, unless it has had to hand them over.
func (c *crew) work(first, end uint64) {
	m, total, replaced := c.hire(), c.launch.Count(), false
	var err error
	defer func() { c.dismiss(m, err) }()
	defer catch(&err)
	m.bind(c.launch)
	defer m.unbind()
	handOver := func() {
		if replaced = c.room.Add(-1) >= 0; replaced {
			first, end := first+c.batch, end
			c.others.Go(func() { c.work(first, end) })
		} else {
			c.room.Add(1)
		}
	}
	for ; ; first += c.batch {
		if first >= end {
			end = c.next.Add(c.claim)
			first = end - c.claim
		}
		if first >= total {
			return
		}
		m.handOver = handOver
		if m.runBatch(first, int(min(c.batch, total-first))); replaced {
			c.room.Add(1)
			return
		}
	}
}

func (c *crew) hire() *machine {
	c.mu.Lock()
	last := len(c.machines) - 1
	if last < 0 {
		c.mu.Unlock()
		return newMachine(c.Kernel, c.groups)
	}
	defer c.mu.Unlock()
	m := c.machines[last]
	c.machines = c.machines[:last]
	return m
}

func (c *crew) dismiss(m *machine, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m.handOver = nil
	c.machines, c.err = append(c.machines, m), cmp.Or(c.err, err)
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
