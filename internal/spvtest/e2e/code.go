package e2e

import (
	"cmp"
	"iter"
	"slices"

	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// instructions yields the opcode and the operands of each instruction of a program.
func instructions(p *program.Program) iter.Seq2[spec.Op, []uint32] {
	const header = 5
	return func(yield func(spec.Op, []uint32) bool) {
		for words := p.SPIRV[header:]; len(words) > 0; words = words[words[0]>>16:] {
			if !yield(spec.Op(words[0]&0xFFFF), words[1:words[0]>>16]) {
				return
			}
		}
	}
}

// MostInAKernel returns the greatest number of instructions that any one kernel has, of those with the given opcodes, or else of all.
// A driver compiles each kernel alone.
func MostInAKernel(p *program.Program, only ...spec.Op) (most int) {
	count := 0
	for op := range instructions(p) {
		if op == spec.OpFunction {
			count = 0
		}
		if len(only) == 0 || slices.Contains(only, op) {
			count++
		}
		if op == spec.OpFunctionEnd {
			most = max(most, count)
		}
	}
	return most
}

// Loop counts the instructions of one trip, leaving out those of the loops inside.
type Loop struct {
	// WideLoads read a vector or a texel of a buffer, and ScalarLoads one element. SharedLoads read workgroup memory.
	WideLoads, ScalarLoads, SharedLoads int
	// MultiplyAdds includes plain multiplications of floats, and products of cooperative matrices.
	MultiplyAdds       int
	Shuffles, Barriers int
}

func (l Loop) outweighs(m Loop) bool {
	return cmp.Or(l.MultiplyAdds-m.MultiplyAdds, l.WideLoads-m.WideLoads, l.ScalarLoads-m.ScalarLoads) > 0
}

// InnerLoop returns the loop of a program that multiplies most, or else loads most. A kernel's own body counts as a loop,
// unless it multiplies just as much as one: it is then the last trip.
func InnerLoop(p *program.Program) (heaviest Loop) {
	type open struct {
		Loop
		merge uint32
	}
	var nest []open
	leave := func() {
		last := nest[len(nest)-1].Loop
		if lastTrip := len(nest) == 1 && last.MultiplyAdds > 0 && last.MultiplyAdds == heaviest.MultiplyAdds; !lastTrip && last.outweighs(heaviest) {
			heaviest = last
		}
		nest = nest[:len(nest)-1]
	}
	vectors, classes := map[uint32]bool{}, map[uint32]spec.StorageClass{}
	for op, args := range instructions(p) {
		switch op {
		case spec.OpTypeVector:
			vectors[args[0]] = true
		case spec.OpTypePointer:
			classes[args[0]] = spec.StorageClass(args[1])
		case spec.OpAccessChain:
			classes[args[1]] = classes[args[0]]
		case spec.OpFunction:
			nest = append(nest, open{})
		case spec.OpLoopMerge:
			nest = append(nest, open{merge: args[0]})
		case spec.OpFunctionEnd:
			leave()
		case spec.OpLabel:
			if args[0] == nest[len(nest)-1].merge {
				leave()
			}
		case spec.OpLoad:
			nest[len(nest)-1].countLoad(classes[args[2]], vectors[args[0]])
		default:
			if len(nest) > 0 {
				nest[len(nest)-1].count(op, args)
			}
		}
	}
	return heaviest
}

func (l *Loop) countLoad(class spec.StorageClass, wide bool) {
	switch {
	case class == spec.StorageClassWorkgroup:
		l.SharedLoads++
	case class != spec.StorageClassStorageBuffer:
	case wide:
		l.WideLoads++
	default:
		l.ScalarLoads++
	}
}

func (l *Loop) count(op spec.Op, args []uint32) {
	switch op {
	case spec.OpImageRead, spec.OpImageFetch:
		l.WideLoads++
	case spec.OpFMul, spec.OpCooperativeMatrixMulAddKHR:
		l.MultiplyAdds++
	case spec.OpExtInst:
		if args[3] == uint32(spec.GLFma) {
			l.MultiplyAdds++
		}
	case spec.OpGroupNonUniformShuffleXor, spec.OpGroupNonUniformQuadSwap:
		l.Shuffles++
	case spec.OpControlBarrier:
		l.Barriers++
	}
}
