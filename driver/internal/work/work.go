// Package work estimates, from its binary, how many instructions an invocation of a kernel runs.
// The figure may be several times off. It only has to keep a submission far below the system's time limit.
package work

import (
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// The trips that a loop is taken to make if they depend on data.
const (
	unknownTrips = 4096
	// fewTrips is for a compare-and-swap, and for such a loop inside another.
	fewTrips = 16
)

// Model is what the estimate needs of a kernel.
type Model struct {
	module *spvbin.Module
	kernel *program.Kernel
	entry  *part

	builtIns map[uint32]spec.BuiltIn
	// params is the variable that holds the parameters, and offsets has those of the members of each structure.
	params  uint32
	offsets map[[2]uint32]uint32
	stores  map[uint32][]*spvbin.Inst // to each variable of a function
}

// part is the body of a function or of a loop.
type part struct {
	loop *spvbin.Construct // or nil
	// weight is for one pass, without the inner parts. Both sides of a branch count.
	weight float64
	inner  []*part
	// exits are the conditions on which a loop ends.
	exits   []uint32
	retries bool
}

// New reads a module that holds the one kernel.
func New(kernel *program.Kernel, words []uint32) (*Model, error) {
	module, _, err := spvbin.DecodeWords(words)
	if err != nil {
		return nil, err
	}
	m := &Model{
		module: module, kernel: kernel,
		builtIns: map[uint32]spec.BuiltIn{}, offsets: map[[2]uint32]uint32{}, stores: map[uint32][]*spvbin.Inst{},
	}
	bodies := map[uint32]*part{}
	for _, f := range module.Funcs {
		bodies[f.Def.Result] = &part{}
	}
	for in := range module.Outline() {
		if m.declare(in); in.Op == spec.OpEntryPoint {
			m.entry = bodies[in.Args[1]]
		}
	}
	for _, f := range module.Funcs {
		m.read(f, bodies)
	}
	return m, nil
}

func (m *Model) declare(in *spvbin.Inst) {
	switch {
	case in.Op == spec.OpDecorate && spec.Decoration(in.Args[1]) == spec.DecorationBuiltIn:
		m.builtIns[in.Args[0]] = spec.BuiltIn(in.Args[2])
	case in.Op == spec.OpDecorate && spec.Decoration(in.Args[1]) == spec.DecorationBinding:
		if binding := m.kernel.ParamBinding; binding != nil && *binding == int(in.Args[2]) {
			m.params = in.Args[0]
		}
	case in.Op == spec.OpMemberDecorate && spec.Decoration(in.Args[2]) == spec.DecorationOffset:
		m.offsets[[2]uint32(in.Args)] = in.Args[3]
	case in.Op == spec.OpVariable && spec.StorageClass(in.Args[0]) == spec.StorageClassPushConstant:
		m.params = in.Result
	}
}

func (m *Model) read(f *spvbin.Func, bodies map[uint32]*part) {
	parts := map[*spvbin.Construct]*part{nil: bodies[f.Def.Result]}
	for _, b := range f.Blocks {
		if !b.Reachable() {
			continue
		}
		loop := b.Inside().Loop
		if parts[loop] == nil { // a header comes before the blocks of its loop
			parts[loop] = &part{loop: loop}
			parts[loop.Parent.Loop].inner = append(parts[loop.Parent.Loop].inner, parts[loop])
		}
		p := parts[loop]
		for i := range b.Insts {
			in := &b.Insts[i]
			switch p.weight += m.weigh(in); in.Op {
			case spec.OpFunctionCall:
				p.inner = append(p.inner, bodies[in.Args[0]])
			case spec.OpAtomicCompareExchange:
				p.retries = true
			case spec.OpStore:
				m.stores[in.Args[0]] = append(m.stores[in.Args[0]], in)
			case spec.OpBranchConditional:
				if loop != nil && (in.Args[1] == loop.Merge.Label.Result || in.Args[2] == loop.Merge.Label.Result) {
					p.exits = append(p.exits, in.Args[0])
				}
			}
		}
	}
}

// weigh returns the time of an instruction on a GPU, with an addition as the unit.
func (m *Model) weigh(in *spvbin.Inst) float64 {
	switch in.Op {
	case spec.OpLoad, spec.OpStore, spec.OpCooperativeMatrixLoadKHR, spec.OpCooperativeMatrixStoreKHR:
		switch spec.StorageClass(m.module.Def(m.module.Def(in.Args[0]).Type).Args[0]) {
		case spec.StorageClassStorageBuffer, spec.StorageClassUniform, spec.StorageClassPhysicalStorageBuffer:
			return 16
		case spec.StorageClassWorkgroup:
			return 2
		}
		return 0
	case spec.OpPhi, spec.OpBranch, spec.OpAccessChain, spec.OpBitcast, spec.OpCompositeExtract, spec.OpCompositeConstruct,
		spec.OpLine, spec.OpVariable, spec.OpLoopMerge, spec.OpSelectionMerge:
		return 0
	case spec.OpControlBarrier, spec.OpCooperativeMatrixMulAddKHR, spec.OpUDiv, spec.OpSDiv, spec.OpUMod:
		return 32
	}
	switch t := m.module.Def(in.Type); {
	case strings.HasPrefix(in.Op.Inst().Name, "Atomic"):
		return 256
	case in.Op.Inst().Class == "Image", t != nil && t.Op == spec.OpTypeFloat && t.Args[0] == 64:
		return 32
	case in.Op == spec.OpFDiv, in.Op == spec.OpExtInst && spec.GL(in.Args[1]) != spec.GLFma:
		return 4
	}
	return 1
}

// PerInvocation returns the work of an invocation in the first workgroup of a launch or in the last, whichever is more.
func (m *Model) PerInvocation(grid [3]int64, params []uint32) float64 {
	first := sample{Model: m, grid: grid, words: params, trip: map[*spvbin.Construct]int64{}, fuel: maxSteps}
	last := first
	last.group = [3]int64{grid[0] - 1, grid[1] - 1, grid[2] - 1}
	return max(first.total(m.entry, unknownTrips), last.total(m.entry, unknownTrips))
}

// total returns the work of a part, in which a loop that depends on data makes guess trips.
func (s *sample) total(p *part, guess float64) float64 {
	trips := 1.0
	if s.fuel--; s.fuel < -maxSteps { // calls may multiply without end
		return p.weight
	}
	if p.loop != nil {
		n, known := s.trips(p)
		if trips = float64(n); !known {
			if trips, guess = guess, fewTrips; p.retries {
				trips = fewTrips
			}
		}
		s.trip[p.loop] = n / 2
		defer delete(s.trip, p.loop)
	}
	pass := p.weight
	for _, inner := range p.inner {
		pass += s.total(inner, guess)
	}
	return trips * pass
}
