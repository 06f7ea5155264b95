package patch

import (
	"errors"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Narrow fits a kernel whose workgroup is one subgroup, of the given invocations, to a device whose subgroups have fewer lanes.
// It may only swap values between lanes. Those swaps that reach too far then go through workgroup memory, of which it
// returns the bytes. All invocations come to such a swap together, since each needs its partner.
func Narrow(words []uint32, invocations, lanes int) (module []uint32, sharedBytes int, err error) {
	errOther := errors.New("it does more with subgroups than swap values")
	module, err = edit(words, func(e *editor) error {
		builtIns := e.decorated(spec.DecorationBuiltIn)
		if slices.ContainsFunc(builtIns, func(in *spvbin.Inst) bool { return strings.Contains(spec.BuiltIn(in.Args[2]).String(), "Subgroup") }) {
			return errOther
		}
		s := &swapper{editor: e, invocations: uint32(invocations), arrays: map[uint32]uint32{}}
		for i := range e.Insts {
			in := &e.Insts[i]
			if name := in.Op.Inst().Name; !strings.HasPrefix(name, "GroupNonUniform") && !strings.Contains(name, "CooperativeMatrix") {
				continue
			}
			if in.Op != spec.OpGroupNonUniformShuffleXor {
				return errOther
			}
			mask, known := e.Integer(in.Args[2])
			if t := e.Def(in.Type); !known || mask >= uint64(invocations) || t.Op != spec.OpTypeInt && t.Op != spec.OpTypeFloat {
				return errOther
			}
			if mask >= uint64(lanes) {
				s.swap(in, uint32(mask))
			}
		}
		sharedBytes = 8 * invocations * len(s.arrays)
		return nil
	})
	return module, sharedBytes, err
}

type swapper struct {
	*editor
	invocations uint32
	arrays      map[uint32]uint32 // for each type
	index       uint32            // the variable LocalInvocationIndex
}

func (s *swapper) swap(in *spvbin.Inst, mask uint32) {
	const class = spec.StorageClassWorkgroup
	if s.arrays[in.Type] == 0 {
		length, array := s.word(s.invocations), s.newID() // a type of its own has no stride
		s.add(spec.OpTypeArray, array, in.Type, length)
		s.arrays[in.Type] = s.newVariable(s.typeID(spec.OpTypePointer, uint32(class), array), class)
	}
	code := s.replace(in)
	place := func(index uint32) uint32 {
		return s.value(code, spec.OpAccessChain, s.typeID(spec.OpTypePointer, uint32(class), in.Type), s.arrays[in.Type], index)
	}
	barrier := func() {
		scope := s.word(uint32(spec.ScopeWorkgroup))
		code.emit(spec.OpControlBarrier, scope, scope, s.word(uint32(spec.MemorySemanticsAcquireRelease|spec.MemorySemanticsWorkgroupMemory)))
	}
	self := s.self(code)
	code.emit(spec.OpStore, place(self), in.Args[1])
	barrier()
	code.emit(spec.OpLoad, in.Type, in.Result, place(s.value(code, spec.OpBitwiseXor, s.wordType(), self, s.word(mask))))
	barrier()
}

// self loads the number of the invocation.
func (s *swapper) self(code *stream) uint32 {
	for _, in := range s.decorated(spec.DecorationBuiltIn) {
		if spec.BuiltIn(in.Args[2]) == spec.BuiltInLocalInvocationIndex {
			return s.value(code, spec.OpLoad, s.Pointee(s.Def(in.Args[0]).Type).Result, in.Args[0])
		}
	}
	if s.index == 0 {
		s.index = s.newVariable(s.typeID(spec.OpTypePointer, uint32(spec.StorageClassInput), s.wordType()), spec.StorageClassInput)
		s.add(spec.OpDecorate, s.index, uint32(spec.DecorationBuiltIn), uint32(spec.BuiltInLocalInvocationIndex))
	}
	return s.value(code, spec.OpLoad, s.wordType(), s.index)
}
