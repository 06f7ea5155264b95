package machine

import (
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

// handovers order the accesses of an invocation that has released them through an atomic before those of one
// that has since acquired through an atomic. They do not look at which atomics those were.
type handovers struct {
	// released has, for an invocation, the latest epoch that it has released. For severalLanes it has
	// the epoch before which the whole workgroup's accesses are released.
	released map[holder]uint32
	// The rest is of the running workgroup. acquired has the first epoch with an acquire.
	acquired map[holder]uint32
	// releasing has those that have passed a barrier that releases, and polled those that have read an atomic.
	releasing map[holder]bool
	polled    map[uint16]bool
}

// holder is an invocation, for one space. far is set where the scope reaches other workgroups.
type holder struct {
	group uint32
	lane  uint16
	space code.Space
	far   bool
}

func (h *handovers) startLaunch() {
	*h = handovers{map[holder]uint32{}, map[holder]uint32{}, map[holder]bool{}, map[uint16]bool{}}
}

func (h *handovers) startWorkgroup() {
	clear(h.acquired)
	clear(h.releasing)
	clear(h.polled)
}

// orders reports whether an access of the running launch was handed over to the invocation that makes another.
func (h *handovers) orders(other, now stamp) bool {
	if len(h.acquired) == 0 || now.inst == nil {
		return false
	}
	from := holder{other.group, other.lane, now.inst.Region.Space, other.group != now.group}
	to := holder{now.group, now.lane, from.space, from.far}
	released, byItself := h.released[from]
	_, forItself := h.acquired[to]
	byItself = byItself && other.epoch <= released && other.lane != severalLanes
	from.lane, to.lane = severalLanes, severalLanes
	acquired, forGroup := h.acquired[to]
	return (byItself || other.epoch < h.released[from]) && (forItself || forGroup && acquired < now.epoch)
}

const (
	acquires = spec.MemorySemanticsAcquire | spec.MemorySemanticsAcquireRelease | spec.MemorySemanticsSequentiallyConsistent
	releases = spec.MemorySemanticsRelease | spec.MemorySemanticsAcquireRelease | spec.MemorySemanticsSequentiallyConsistent
)

// spaceSemantics has the bits that name each space.
var spaceSemantics = map[code.Space]spec.MemorySemantics{
	code.Buffer: spec.MemorySemanticsUniformMemory | spec.MemorySemanticsImageMemory,
	code.Shared: spec.MemorySemanticsWorkgroupMemory,
}

// handOver notes what an atomic or a barrier releases and acquires.
func (s *shadow) handOver(st *step) {
	isAtomic := st.Kind == code.Atomic
	if isAtomic && st.Atomic != spec.OpAtomicStore {
		for _, l := range s.m.active {
			s.polled[uint16(l)] = true
		}
	}
	if st.Semantics == 0 && len(s.releasing) == 0 {
		return
	}
	isFar := st.MemoryScope == spec.ScopeDevice || st.MemoryScope == spec.ScopeQueueFamily
	for space, bits := range spaceSemantics {
		for _, far := range []bool{false, true} {
			var own spec.MemorySemantics
			if st.Semantics&bits != 0 && (isFar || !far) {
				own = st.Semantics
			}
			for _, l := range s.m.active {
				s.handOverLane(holder{uint32(s.group), uint16(l), space, far}, own, isAtomic && st.Atomic != spec.OpAtomicLoad && (isFar || !far), isAtomic)
			}
		}
	}
}

func (s *shadow) handOverLane(lane holder, semantics spec.MemorySemantics, signals, isAtomic bool) {
	group, epoch := lane, s.epochs[lane.space]
	group.lane = severalLanes
	if semantics&releases != 0 && !isAtomic {
		s.releasing[lane] = true
	}
	if signals && (semantics&releases != 0 || s.releasing[lane]) {
		s.released[lane], s.released[group] = epoch, epoch
	}
	if semantics&acquires != 0 && s.polled[lane.lane] {
		if _, ok := s.acquired[group]; !ok {
			s.acquired[group] = epoch
		}
		s.acquired[lane] = epoch
	}
}
