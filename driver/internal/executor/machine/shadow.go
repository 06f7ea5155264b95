package machine

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

// shadow follows a machine that runs one workgroup, and knows which bits of its values are tainted:
// uninitialized, or read in a race.
type shadow struct {
	*Sanitizer
	m       *machine
	slots   []taints
	regions []shadowRegion

	origins   []origin
	originIDs map[origin]originID

	group uint64
	// epochs count the barriers that order buffers and shared memory, and waves those of each subgroup.
	epochs [code.Private]uint32
	waves  []uint16
	// fenced is set if a memory barrier has covered buffers since the last control barrier.
	fenced bool
	trips  []int
	// detours are listed by the block that starts them, and in joins by the one that ends them.
	detours []*detour
	joins   [][]*detour

	// contested lists the stores that came after a load that they may race with.
	contested map[spot][]stamp
	replaying bool

	operands alu.Operands // scratch space
}

// taints has the tainted bits of each lane of a register, and their origin.
type taints struct {
	bits    []uint64
	origins []originID
	// dirty is clear if all bits are 0.
	dirty bool
}

func (t *taints) clean() {
	if t.dirty {
		clear(t.bits)
		t.dirty = false
	}
}

func (t *taints) set(lane int32, bits uint64, from originID) {
	t.bits[lane], t.origins[lane] = bits, from
	t.dirty = t.dirty || bits != 0
}

func newShadow(m *machine, z *Sanitizer) *shadow {
	lanes := len(m.all)
	s := &shadow{
		Sanitizer: z, m: m,
		slots:   make([]taints, len(m.slots)),
		origins: make([]origin, 1), originIDs: map[origin]originID{},
		waves: make([]uint16, lanes), trips: make([]int, lanes),
	}
	for i := range s.slots {
		s.slots[i] = taints{bits: make([]uint64, lanes), origins: make([]originID, lanes)}
	}
	for _, info := range m.program.Regs {
		if info.Source == code.Undefined && info.Slot != 0 {
			fill(s.slots[info.Slot].bits, alu.Mask(info.Width))
			s.slots[info.Slot].dirty = true
		}
	}
	for i := range m.regions {
		s.regions = append(s.regions, newShadowRegion(&m.regions[i]))
	}
	return s
}

func (s *shadow) run(l *Launch) {
	s.m.bind(l)
	defer s.m.unbind()
	s.bind(l)
	defer s.bind(&Launch{})
	s.detours, s.joins = make([]*detour, len(s.m.blocks)), make([][]*detour, len(s.m.blocks))
	s.startLaunch()
	for s.group = 0; s.group < l.Count(); s.group++ {
		s.startWorkgroup()
		s.epochs, s.fenced = [code.Private]uint32{}, false
		clear(s.waves)
		clear(s.trips)
		for i := range s.regions {
			if r := &s.regions[i]; r.Space == code.Shared {
				r.forget()
			}
		}
		s.m.runBatch(s.group, 1)
	}
}

func (s *shadow) of(r code.Reg) *taints { return &s.slots[s.m.program.Regs[r].Slot] }

// anyDirty reports whether an argument of a step may be tainted.
func (s *shadow) anyDirty(st *step) bool {
	return slices.ContainsFunc(st.Args, func(r code.Reg) bool { return s.of(r).dirty })
}

// use reports a value that is tainted in a running lane.
func (s *shadow) use(site *code.Site, r code.Reg, how string) {
	if t := s.of(r); t.dirty {
		for _, l := range s.m.active {
			if t.bits[l] != 0 {
				s.failOnUse(site, l, t.origins[l], how)
			}
		}
	}
}

func (s *shadow) runSteps(b *block, from, to int) {
	s.join(b)
	for i := from; i < to; i++ {
		st := &b.steps[i]
		if s.follow(st); st.run != nil {
			st.run(alu.Span{Operands: &st.Operands, Lo: s.m.lo, Hi: s.m.hi})
		} else {
			s.m.runMasked(st)
		}
	}
	if to < len(b.steps) {
		return
	}
	s.checkBranch(b)
	if s.loopBudget != 0 {
		s.countTrips(b)
	}
}

func (s *shadow) countTrips(b *block) {
	for side, to := range b.Next {
		if to == nil || to.Index > b.Index {
			continue
		}
		for _, l := range s.m.active {
			if b.Cond == 0 || int(b.cond[l]) != side {
				if s.trips[l]++; s.trips[l] > s.loopBudget {
					s.fail(b.Site, l, "loop budget", "makes more than the %d trips after which the device ends loops", s.loopBudget)
				}
			}
		}
	}
}

// follow checks a step that is about to run, and gives its result its taint.
func (s *shadow) follow(st *step) {
	dst := s.of(st.Dst)
	if st.Kind != code.Move {
		dst.clean()
	}
	switch st.Kind {
	case code.Compute:
		if s.anyDirty(st) {
			s.compute(st, dst)
		}
	case code.Move:
		if from := s.of(st.Args[0]); from.dirty || dst.dirty {
			for _, l := range s.m.active {
				dst.set(l, from.bits[l], from.origins[l])
			}
		}
	case code.Load, code.Store, code.Atomic:
		s.use(st.Site, st.Args[0], "forms an address from")
		if st.Choice == nil {
			s.access(st, dst)
		} else {
			s.checkChoice(st)
			s.m.eachChoice(st, func(one *step) { s.access(one, dst) })
		}
		if st.Kind == code.Atomic {
			s.handOver(st)
		}
	case code.Aligned:
		s.checkAlignment(st)
	case code.Check:
		s.checkIndex(st)
	case code.Forget:
		for _, l := range s.m.active {
			s.regions[st.Region.Index].forgetRange(st.region.bases[l], st.region.size)
		}
	case code.Barrier:
		s.handOver(st)
		s.barrier(st)
	case code.Shuffle:
		s.shuffle(st, dst)
	case code.Scan:
		s.scan(st, dst)
	case code.Dot:
		s.dot(st, dst)
	}
}

func (s *shadow) compute(st *step, dst *taints) {
	var args [3]code.Reg
	copy(args[:], st.Args)
	a, b, c := s.of(args[0]), s.of(args[1]), s.of(args[2])
	if st.Op.Flow == alu.FlowShift {
		s.operands = alu.Operands{D: dst.bits, A: a.bits, B: st.B}
		st.run(alu.Span{Operands: &s.operands, Lo: s.m.lo, Hi: s.m.hi})
	}
	for _, l := range s.m.all[s.m.lo:s.m.hi] {
		x, y, z := a.bits[l], b.bits[l], c.bits[l]
		if x|y|z == 0 {
			continue
		}
		bits, from := alu.Mask(st.Op.Width), c
		if x != 0 {
			from = a
		} else if y != 0 {
			from = b
		}
		switch flow := st.Op.Flow; {
		case flow == alu.FlowShift && y == 0:
			bits = dst.bits[l]
		case flow == alu.FlowSelect && x == 0 && st.A[l] != 0:
			bits, from = y, b
		case flow == alu.FlowSelect && x == 0:
			bits, from = z, c
		case flow == alu.FlowProduct && y == 0 && st.B[l]&(st.B[l]-1) == 0:
			bits &= x * st.B[l]
		case flow == alu.FlowCarry || flow == alu.FlowProduct:
			bits &= x | y | -(x | y)
		case flow == alu.FlowXor || flow == alu.FlowAnd || flow == alu.FlowOr:
			bits = bitwiseTaint(flow, st.A[l], x, st.B[l], y)
		}
		dst.set(l, bits, from.origins[l])
	}
}

// bitwiseTaint returns the taint of an operation on the values a and b, whose taints are x and y.
func bitwiseTaint(flow alu.Flow, a, x, b, y uint64) uint64 {
	switch flow {
	case alu.FlowAnd:
		return x&y | x&b | a&y
	case alu.FlowOr:
		return x&y | x&^b | y&^a
	}
	return x | y
}

func (s *shadow) resultMask(st *step) uint64 { return alu.Mask(s.m.program.Regs[st.Dst].Width) }

func (s *shadow) shuffle(st *step, dst *taints) {
	value, selector := s.of(st.Args[0]), s.of(st.Args[1])
	for first, lanes := range s.m.clusters(s.m.program.SubgroupSize) {
		for _, l := range lanes {
			from := first + int32(min(st.B[l], uint64(s.subgroupSize)))
			switch _, running := slices.BinarySearch(lanes, from); {
			case selector.bits[l] != 0:
				dst.set(l, s.resultMask(st), selector.origins[l])
			case running:
				dst.set(l, value.bits[from], value.origins[from])
			default:
				dst.set(l, s.resultMask(st), s.intern(origin{cause: idleLane, inst: st.Inst}))
			}
		}
	}
}

func (s *shadow) scan(st *step, dst *taints) {
	value := s.of(st.Args[0])
	for _, lanes := range s.m.clusters(st.Cluster) {
		at := slices.IndexFunc(lanes, func(l int32) bool { return value.bits[l] != 0 })
		if at < 0 {
			continue
		}
		from := value.origins[lanes[at]]
		if isReduction(st.Operation) {
			at = 0
		} else if st.Operation == spec.GroupOperationExclusiveScan {
			at++
		}
		for _, l := range lanes[at:] {
			dst.set(l, s.resultMask(st), from)
		}
	}
}

func (s *shadow) dot(st *step, dst *taints) {
	s.wantWhole(st, s.m.program.SubgroupSize, "divergent matrix product")
	if !s.anyDirty(st) {
		return
	}
	for first, lanes := range s.m.clusters(s.m.program.SubgroupSize) {
		for _, l := range lanes {
			inherit := func(f factor) {
				if t := s.of(f.reg); t.bits[f.lane] != 0 {
					dst.set(l, s.resultMask(st), t.origins[f.lane])
				}
			}
			inherit(factor{st.Args[len(st.Args)-1], l})
			for a, b := range s.m.factors(st, first, l) {
				inherit(a)
				inherit(b)
			}
		}
	}
}

// wantWhole reports a run of size lanes of which only some have come to a step.
func (s *shadow) wantWhole(st *step, size int, kind string) {
	for first, lanes := range s.m.clusters(size) {
		whole := s.m.all[first:min(int(first)+size, len(s.m.all))]
		if len(lanes) == len(whole) {
			continue
		}
		absent := whole[slices.IndexFunc(whole, func(l int32) bool { return !slices.Contains(lanes, l) })]
		s.fail(st.Site, lanes[0], kind, "waits for %s, which does not arrive with it", s.invocation(s.group, int(absent)))
	}
}

func (s *shadow) barrier(st *step) {
	const anyWorkgroup = 1 << 16
	s.fenced = s.fenced || st.Semantics&spaceSemantics[code.Buffer] != 0
	switch st.Scope {
	case spec.ScopeInvocation:
	case spec.ScopeSubgroup:
		for first := range s.m.clusters(s.m.program.SubgroupSize) {
			s.waves[first/int32(s.subgroupSize)]++
		}
	default:
		s.wantWhole(st, anyWorkgroup, "divergent barrier")
		if s.epochs[code.Shared]++; s.fenced {
			s.epochs[code.Buffer]++
		}
		s.fenced = false
	}
}
