package patch

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// access is a load, store or atomic as a helper function does it.
type access struct {
	*spvbin.Inst
	chain *spvbin.Inst
	// operands are those of Inst, with the helper's parameters in place of the caller's values.
	operands []uint32
	// index is the parameter that has the element's position in the whole buffer.
	index, indexType uint32
}

// call emits, in place of an access, a call that takes its index and its operands that are not constants.
func (s *splitter) call(in *spvbin.Inst) error {
	chain := s.chain(in.Args[0])
	a := access{Inst: in, chain: chain, operands: slices.Clone(in.Args), indexType: s.Def(chain.Args[2]).Type}
	if s.Def(a.indexType).Args[0] != 32 {
		return errAccess
	}
	result, id := in.Type, in.Result
	if result == 0 {
		result, id = s.typeID(spec.OpTypeVoid), s.newID()
	}
	values, signature := []uint32{chain.Args[2]}, []uint32{result, a.indexType}
	var positions []uint16
	a.operands[0] = chain.Args[0]
	for _, o := range in.Operands[1:] {
		if o.Kind.IsID() && s.Def(in.Word(o)).Block != nil {
			values, signature = append(values, in.Word(o)), append(signature, s.Def(in.Word(o)).Type)
			positions, a.operands[o.Start] = append(positions, o.Start), 0
		}
	}
	key := fmt.Sprint(in.Op, signature, a.operands)
	if s.known[key] == 0 {
		s.known[key] = s.newID()
		s.define(s.known[key], signature, positions, a)
	}
	s.replace(in).emit(spec.OpFunctionCall, append([]uint32{result, id, s.known[key]}, values...)...)
	return nil
}

// define emits a helper, whose parameters after the index are the operands of a at the given positions.
func (s *splitter) define(id uint32, signature []uint32, positions []uint16, a access) {
	s.helpers.emit(spec.OpFunction, signature[0], id, 0, s.typeID(spec.OpTypeFunction, signature...))
	a.index = s.value(s.helpers, spec.OpFunctionParameter, a.indexType)
	for i, position := range positions {
		a.operands[position] = s.value(s.helpers, spec.OpFunctionParameter, signature[2+i])
	}
	result, _ := s.choose(a, s.newID(), 0, len(s.arrays[a.chain.Args[0]].windows))
	if result == 0 {
		s.helpers.emit(spec.OpReturn)
	} else {
		s.helpers.emit(spec.OpReturnValue, result)
	}
	s.helpers.emit(spec.OpFunctionEnd)
}

// choose starts a block that makes the access in one of the windows from first to end. It returns the result, if there is one,
// and the label of the block that it leaves open. An index beyond the buffer goes to the last window, and is beyond that.
func (s *splitter) choose(a access, label uint32, first, end int) (result, open uint32) {
	array := s.arrays[a.chain.Args[0]]
	start := func(window int) uint32 { return s.constant(a.indexType, array.length*uint32(window)) }
	s.helpers.emit(spec.OpLabel, label)
	if end-first == 1 {
		index := s.value(s.helpers, spec.OpISub, a.indexType, a.index, start(first))
		a.operands[0] = s.value(s.helpers, spec.OpAccessChain, a.chain.Type, array.windows[first], a.chain.Args[1], index)
		if a.Type != 0 {
			return s.value(s.helpers, a.Op, a.Type, a.operands...), label
		}
		s.helpers.emit(a.Op, a.operands...)
		return 0, label
	}
	middle, lower, upper, merge := (first+end)/2, s.newID(), s.newID(), s.newID()
	below := s.value(s.helpers, spec.OpULessThan, s.typeID(spec.OpTypeBool), a.index, start(middle))
	s.helpers.emit(spec.OpSelectionMerge, merge, 0)
	s.helpers.emit(spec.OpBranchConditional, below, lower, upper)
	x, lower := s.choose(a, lower, first, middle)
	s.helpers.emit(spec.OpBranch, merge)
	y, upper := s.choose(a, upper, middle, end)
	s.helpers.emit(spec.OpBranch, merge)
	s.helpers.emit(spec.OpLabel, merge)
	if a.Type == 0 {
		return 0, merge
	}
	return s.value(s.helpers, spec.OpPhi, a.Type, x, lower, y, upper), merge
}
