package patch

import (
	"errors"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// errAccess says that a kernel does more with a buffer than load, store and update the elements of one array.
var errAccess = errors.New("the kernel's accesses to it cannot be split")

// Split returns a module in which each binding that is a key of further holds only the first bytes of its buffer.
// The bindings that are listed for it hold the rest, as many bytes each.
//
// Every access to the buffer becomes a call of a new function, which chooses the window:
//
//	x = buffer[i]    =>    x = load(i)    with    load(i) { return i < n ? window0[i] : window1[i - n] }
func Split(words []uint32, further map[int][]int, bytes int64) ([]uint32, error) {
	return edit(words, func(e *editor) error {
		s := &splitter{editor: e, arrays: map[uint32]*array{}, helpers: e.section(spvbin.Functions)}
		if err := s.findArrays(further, bytes); err != nil {
			return err
		}
		for i := range s.Insts {
			if err := s.rewrite(&s.Insts[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// array is a variable that shows a large buffer.
type array struct {
	// windows are variables, of which the first is the original one. further are the bindings of the others.
	windows []uint32
	further []int
	// length is the number of elements in each window but the last.
	length uint32
}

type splitter struct {
	*editor
	arrays  map[uint32]*array
	helpers *stream
}

// findArrays notes the variables of the bindings that are split.
func (s *splitter) findArrays(further map[int][]int, bytes int64) error {
	strides, offsets := map[uint32]int64{}, map[uint32]uint32{}
	var bindings []*spvbin.Inst
	for in := range s.Outline() {
		switch {
		case in.Op == spec.OpDecorate && spec.Decoration(in.Args[1]) == spec.DecorationArrayStride:
			strides[in.Args[0]] = int64(in.Args[2])
		case in.Op == spec.OpMemberDecorate && spec.Decoration(in.Args[2]) == spec.DecorationOffset:
			offsets[in.Args[0]] |= in.Args[3]
		case in.Op == spec.OpDecorate && spec.Decoration(in.Args[1]) == spec.DecorationBinding && further[int(in.Args[2])] != nil:
			bindings = append(bindings, in)
		}
	}
	for _, in := range bindings {
		a := &array{windows: []uint32{in.Args[0]}, further: further[int(in.Args[2])]}
		block := s.Pointee(s.Def(in.Args[0]).Type)
		if len(block.Args) != 1 || s.Def(block.Args[0]).Op != spec.OpTypeRuntimeArray || offsets[block.Result] != 0 {
			return errAccess
		}
		stride := strides[block.Args[0]]
		if stride == 0 || bytes%stride != 0 || bytes/stride*int64(len(a.further)) >= 1<<31 {
			return errAccess
		}
		for range a.further {
			variable := s.Def(in.Args[0])
			a.windows = append(a.windows, s.newVariable(variable.Type, spec.StorageClass(variable.Args[0])))
		}
		a.length, s.arrays[in.Args[0]] = uint32(bytes/stride), a
	}
	return nil
}

// rewrite replaces an access to a large buffer, or gives its windows a decoration that it has.
func (s *splitter) rewrite(in *spvbin.Inst) error {
	if in.Block != nil {
		return s.rewriteCode(in)
	}
	if in.Op != spec.OpDecorate || s.arrays[in.Args[0]] == nil {
		return nil
	}
	a := s.arrays[in.Args[0]]
	for i, window := range a.windows[1:] {
		operands := append([]uint32{window}, in.Args[1:]...)
		if spec.Decoration(in.Args[1]) == spec.DecorationBinding {
			operands[2] = uint32(a.further[i])
		}
		s.add(in.Op, operands...)
	}
	return nil
}

func (s *splitter) rewriteCode(in *spvbin.Inst) error {
	var uses []uint32
	for id := range in.IDs() {
		if s.arrays[id] != nil || s.chain(id) != nil {
			uses = append(uses, id)
		}
	}
	switch {
	case len(uses) == 0, in.Op == spec.OpAccessChain && s.arrays[uses[0]] != nil && len(in.Args) == 3:
	case len(uses) > 1 || uses[0] != in.Args[0]:
		return errAccess
	case in.Op == spec.OpArrayLength:
		a, code := s.arrays[uses[0]], s.replace(in)
		last := s.value(code, in.Op, in.Type, a.windows[len(a.further)], 0)
		code.emit(spec.OpIAdd, in.Type, in.Result, last, s.constant(in.Type, a.length*uint32(len(a.further))))
	case s.chain(uses[0]) != nil && (in.Op == spec.OpLoad || in.Op == spec.OpStore || strings.HasPrefix(in.Op.Inst().Name, "Atomic")):
		return s.call(in)
	default:
		return errAccess
	}
	return nil
}

// chain returns the instruction that defines id, if that points to an element of a large buffer.
func (s *splitter) chain(id uint32) *spvbin.Inst {
	if in := s.Def(id); in != nil && in.Op == spec.OpAccessChain && s.arrays[in.Args[0]] != nil {
		return in
	}
	return nil
}
