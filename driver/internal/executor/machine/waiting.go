package machine

import (
	"hash/maphash"
	"runtime"
	"slices"
	"unsafe"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
)

// Lanes may wait for a workgroup that has not started, as they do at a barrier across the grid. Vulkan does not promise that it
// ever will, but GPUs start many at once. So a batch that waits leaves the rest of the launch to another machine,
// and the sanitizer, which runs one workgroup at a time, reports it.

const (
	// longWait is the number of turns after which a batch is taken to wait even though its registers change.
	longWait = 256
	// maxStates bounds the memory of a watch.
	maxStates = 1 << 12
)

// watch follows a batch from turn to turn.
type watch struct {
	turns int
	// seen has a hash of all registers at the end of each turn, with one of the memory from the second time on.
	seen map[uint64]uint64
}

var seed = maphash.MakeSeed()

// endTurn is called with all parties of the batch, after one has run.
func (w *watch) endTurn(m *machine, queue []*party) {
	if m.shadow == nil && m.handOver == nil {
		runtime.Gosched() // to the machines that it may be waiting for
		return
	}
	if w.turns++; w.seen == nil || len(w.seen) == maxStates {
		w.seen = map[uint64]uint64{}
	}
	state := hashParties(queue)
	memory, repeats := w.seen[state]
	switch {
	case m.shadow == nil && (repeats || w.turns > longWait):
		m.handOver()
		m.handOver = nil
	case !repeats:
		w.seen[state] = 0
	default:
		if w.seen[state] = m.hashMemory(); w.seen[state] == memory {
			m.failEndless(queue)
		}
	}
}

func bytesOf[T int32 | uint64](numbers []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)*int(unsafe.Sizeof(T(0))))
}

func hashParties(queue []*party) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for _, p := range queue {
		for _, lanes := range append(slices.Clip(p.waiting), p.active) {
			maphash.WriteComparable(&h, [3]int{p.block, p.step, len(lanes)})
			_, _ = h.Write(bytesOf(lanes)) // a hash takes all
		}
		for _, slot := range p.slots {
			_, _ = h.Write(bytesOf(slot))
		}
	}
	return h.Sum64()
}

func (m *machine) hashMemory() uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for i := range m.regions {
		if r := &m.regions[i]; r.Written {
			_, _ = h.Write(r.data) // a hash takes all
		}
	}
	return h.Sum64() | 1
}

// failEndless reports a workgroup that has come back to the same registers and memory.
func (m *machine) failEndless(queue []*party) {
	p := queue[max(slices.IndexFunc(queue, func(p *party) bool { return !p.atBarrier }), 0)]
	site := &code.Site{}
	for _, b := range m.program.Blocks[:p.block+1] {
		for i := range b.Insts {
			if in := &b.Insts[i]; in.Access != nil && in.Site != nil {
				site = in.Site // the last access is the likeliest to be the poll
			}
		}
	}
	cause := "nothing is left to change it"
	if m.shadow.group+1 < m.launch.Count() {
		cause = "only a later workgroup could change it, which no device promises to start"
	}
	m.shadow.fail(site, p.active[0], "endless wait", "polls memory, and %s", cause)
}
