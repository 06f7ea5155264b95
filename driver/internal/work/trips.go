package work

import (
	"math"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// maxSteps bounds the instructions that one sample evaluates. What is left then counts as unknown.
const maxSteps = 1 << 14

// sample evaluates the integers of the first invocation of one workgroup, as far as they do not depend on data.
type sample struct {
	*Model
	grid, group [3]int64
	words       []uint32
	// trip has the trip that each enclosing loop is in.
	trip map[*spvbin.Construct]int64
	fuel int
}

// trips returns how often a loop runs, by the earliest of its exits that can be foreseen.
func (s *sample) trips(p *part) (n int64, known bool) {
	n = math.MaxInt64
	for _, exit := range p.exits {
		n = min(n, s.until(p.loop, s.module.Def(exit)))
	}
	if n == math.MaxInt64 {
		return 0, false
	}
	return n, true
}

// until returns the trips after which a condition changes, if its two sides go on as they do from the first trip to the second.
func (s *sample) until(loop *spvbin.Construct, condition *spvbin.Inst) int64 {
	switch op := condition.Op; {
	case s.fuel < 0:
	case op == spec.OpLogicalNot:
		return s.until(loop, s.module.Def(condition.Args[0]))
	case op == spec.OpLogicalAnd || op == spec.OpLogicalOr:
		s.fuel--
		return min(s.until(loop, s.module.Def(condition.Args[0])), s.until(loop, s.module.Def(condition.Args[1])))
	case op >= spec.OpIEqual && op <= spec.OpSLessThanEqual:
		var gaps [2]int64
		for trip := range gaps {
			s.trip[loop] = int64(trip)
			x, y, ok := s.pair(condition.Args)
			if gaps[trip] = y - x; !ok {
				return math.MaxInt64
			}
		}
		if closing := gaps[0] - gaps[1]; closing != 0 {
			return max(gaps[0]/closing, 1)
		}
	}
	return math.MaxInt64
}

func (s *sample) pair(ids []uint32) (x, y int64, ok bool) {
	if x, ok = s.value(ids[0]); ok {
		y, ok = s.value(ids[1])
	}
	return x, y, ok
}

func (s *sample) value(id uint32) (int64, bool) {
	if s.fuel--; s.fuel < 0 {
		return 0, false
	}
	switch in := s.module.Def(id); in.Op {
	case spec.OpConstant, spec.OpSpecConstant:
		if len(in.Args) == 2 {
			return int64(in.Args[1])<<32 | int64(in.Args[0]), true
		}
		return int64(int32(in.Args[0])), true
	case spec.OpCopyObject, spec.OpBitcast, spec.OpUConvert, spec.OpSConvert:
		return s.value(in.Args[0])
	case spec.OpLoad:
		return s.load(in.Args[0], nil)
	case spec.OpCompositeExtract:
		if whole := s.module.Def(in.Args[0]); whole.Op == spec.OpLoad {
			return s.load(whole.Args[0], in.Args[1:])
		}
	case spec.OpSelect:
		if holds, ok := s.value(in.Args[0]); ok {
			return s.value(in.Args[2-holds&1])
		}
	case spec.OpPhi:
		if loop := in.Block.Heads; loop.IsLoop() && len(in.Args) == 4 {
			if in.Block.Dominates(s.module.Def(in.Args[1]).Block) {
				return s.counter(loop, in.Args[2], in.Args[0])
			}
			return s.counter(loop, in.Args[0], in.Args[2])
		}
	case spec.OpExtInst:
		if f := extremes[spec.GL(in.Args[1])]; f != nil && len(in.Args) == 4 {
			x, y, ok := s.pair(in.Args[2:])
			return f(x, y), ok
		}
	default:
		if f := operations[in.Op]; f != nil {
			x, y, ok := s.pair(in.Args)
			return f(x, y), ok
		}
	}
	return 0, false
}

// counter returns a value that a loop carries, as if it grew by the same step in each trip.
func (s *sample) counter(loop *spvbin.Construct, first, next uint32) (int64, bool) {
	trip, inside := s.trip[loop]
	start, ok := s.value(first)
	if !inside || !ok || trip == 0 {
		return start, ok && inside
	}
	s.trip[loop] = 0
	second, ok := s.value(next)
	s.trip[loop] = trip
	return start + trip*(second-start), ok
}

// load reads a built-in, a parameter or a variable. members are literal indices into what the pointer leads to.
func (s *sample) load(pointer uint32, members []uint32) (int64, bool) {
	if in := s.module.Def(pointer); in.Op == spec.OpAccessChain {
		var indices []uint32
		for _, id := range in.Args[1:] {
			n, ok := s.module.Integer(id)
			if indices = append(indices, uint32(n)); !ok {
				return 0, false
			}
		}
		return s.load(in.Args[0], append(indices, members...))
	}
	if builtIn, ok := s.builtIns[pointer]; ok {
		return s.builtIn(builtIn, append(members[:len(members):len(members)], 0)[0]%3)
	}
	if pointer == s.params && len(members) > 0 {
		at := s.offsets[[2]uint32{s.module.Pointee(s.module.Def(pointer).Type).Result, members[0]}] / 4
		if len(members) > 1 {
			at += members[1]
		}
		if int64(at) < int64(len(s.words)) {
			return int64(int32(s.words[at])), true
		}
	}
	switch stores := s.stores[pointer]; {
	case len(members) > 0 || s.module.Def(pointer).Block == nil:
	case len(stores) == 1:
		return s.value(stores[0].Args[1])
	case len(stores) == 2 && stores[1].Block.Inside().Loop != stores[0].Block.Inside().Loop:
		return s.counter(stores[1].Block.Inside().Loop, stores[0].Args[1], stores[1].Args[1])
	}
	return 0, false
}

func (s *sample) builtIn(which spec.BuiltIn, axis uint32) (int64, bool) {
	switch which {
	case spec.BuiltInNumWorkgroups:
		return s.grid[axis], true
	case spec.BuiltInWorkgroupId:
		return s.group[axis], true
	case spec.BuiltInGlobalInvocationId:
		return s.group[axis] * int64(s.kernel.WorkgroupSize[axis]), true
	case spec.BuiltInSubgroupSize:
		return int64(s.kernel.SubgroupSize), s.kernel.SubgroupSize != 0
	}
	return 0, which != spec.BuiltInNumSubgroups
}

func quotient(x, y int64) int64 {
	if y == 0 {
		return 0
	}
	return x / y
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func lesser(x, y int64) int64  { return min(x, y) }
func greater(x, y int64) int64 { return max(x, y) }

var extremes = map[spec.GL]func(x, y int64) int64{spec.GLSMin: lesser, spec.GLUMin: lesser, spec.GLSMax: greater, spec.GLUMax: greater}

// operations neither wrap nor tell signed from unsigned, which the bounds of loops seldom need.
var operations = map[spec.Op]func(x, y int64) int64{
	spec.OpIAdd:                 func(x, y int64) int64 { return x + y },
	spec.OpISub:                 func(x, y int64) int64 { return x - y },
	spec.OpIMul:                 func(x, y int64) int64 { return x * y },
	spec.OpSDiv:                 quotient,
	spec.OpUDiv:                 quotient,
	spec.OpUMod:                 func(x, y int64) int64 { return x - quotient(x, y)*y },
	spec.OpShiftLeftLogical:     func(x, y int64) int64 { return x << (y & 63) },
	spec.OpShiftRightLogical:    func(x, y int64) int64 { return x >> (y & 63) },
	spec.OpShiftRightArithmetic: func(x, y int64) int64 { return x >> (y & 63) },
	spec.OpBitwiseAnd:           func(x, y int64) int64 { return x & y },
	spec.OpBitwiseOr:            func(x, y int64) int64 { return x | y },
	spec.OpBitwiseXor:           func(x, y int64) int64 { return x ^ y },
	spec.OpLogicalAnd:           func(x, y int64) int64 { return x & y },
	spec.OpIEqual:               func(x, y int64) int64 { return truth(x == y) },
	spec.OpINotEqual:            func(x, y int64) int64 { return truth(x != y) },
	spec.OpSLessThan:            func(x, y int64) int64 { return truth(x < y) },
	spec.OpULessThan:            func(x, y int64) int64 { return truth(uint64(x) < uint64(y)) },
	spec.OpSLessThanEqual:       func(x, y int64) int64 { return truth(x <= y) },
	spec.OpSGreaterThan:         func(x, y int64) int64 { return truth(x > y) },
	spec.OpSGreaterThanEqual:    func(x, y int64) int64 { return truth(x >= y) },
}
