// Package window rewrites a kernel so that it reaches a buffer through several bindings, each of which holds a part of it.
//
// Every access to the buffer becomes a call of a new function, which chooses the window:
//
//	x = buffer[i]    =>    x = load(i)    with    load(i) { return i < n ? window0[i] : window1[i - n] }
//
// It works on the binary, since only the runtime knows how large a buffer of dynamic shape is.
package window

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// ErrAccess says that a kernel does more with a buffer than load, store and update the elements of one array.
var ErrAccess = errors.New("the kernel's accesses to it cannot be split")

// Split returns a module in which each binding that is a key of further holds only the first bytes of its buffer.
// The bindings that are listed for it hold the rest, as many bytes each.
func Split(words []uint32, further map[int][]int, bytes int64) ([]uint32, error) {
	module, _, err := spvbin.DecodeWords(words)
	if err != nil {
		return nil, err
	}
	s := &splitter{Module: module, bound: words[3], arrays: map[uint32]*array{}, known: map[string]uint32{}}
	if err := s.findArrays(further, bytes); err != nil {
		return nil, err
	}
	for i := range s.Insts {
		if err := s.rewrite(&s.Insts[i]); err != nil {
			return nil, err
		}
	}
	header := slices.Clone(words[:spvbin.HeaderWords])
	header[3] = s.bound
	return slices.Concat(header, s.head, s.globals, s.code, s.helpers), nil
}

// array is a variable that shows a large buffer.
type array struct {
	// windows are variables, of which the first is the original one. further are the bindings of the others.
	windows []uint32
	further []int
	// length is the number of elements in each window but the last.
	length uint32
}

// stream is a run of instructions.
type stream []uint32

func (s *stream) emit(op spec.Op, operands ...uint32) {
	*s = append(append(*s, uint32(len(operands)+1)<<16|uint32(op)), operands...)
}

type splitter struct {
	*spvbin.Module
	bound  uint32
	arrays map[uint32]*array
	// known has the ids of types, constants and helper functions, by what defines them.
	known                        map[string]uint32
	head, globals, code, helpers stream
}

func (s *splitter) newID() uint32 {
	s.bound++
	return s.bound - 1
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
			return ErrAccess
		}
		stride := strides[block.Args[0]]
		if stride == 0 || bytes%stride != 0 || bytes/stride*int64(len(a.further)) >= 1<<31 {
			return ErrAccess
		}
		for range a.further {
			a.windows = append(a.windows, s.newID())
		}
		a.length, s.arrays[in.Args[0]] = uint32(bytes/stride), a
	}
	return nil
}

// rewrite copies an instruction, or emits what replaces it.
func (s *splitter) rewrite(in *spvbin.Inst) error {
	words := s.Words[in.Offset:][:s.Words[in.Offset]>>16]
	switch {
	case in.Block != nil || len(s.code) > 0 || in.Op == spec.OpFunction:
		return s.rewriteCode(in, words)
	case in.Op == spec.OpEntryPoint:
		operands := slices.Clone(in.Args)
		for id := range in.IDs() {
			if a := s.arrays[id]; a != nil {
				operands = append(operands, a.windows[1:]...)
			}
		}
		s.head.emit(in.Op, operands...)
		return nil
	case in.Op == spec.OpDecorate && s.arrays[in.Args[0]] != nil:
		a := s.arrays[in.Args[0]]
		for i, window := range a.windows[1:] {
			operands := append([]uint32{window}, in.Args[1:]...)
			if spec.Decoration(in.Args[1]) == spec.DecorationBinding {
				operands[2] = uint32(a.further[i])
			}
			s.head.emit(in.Op, operands...)
		}
	case s.arrays[in.Result] != nil:
		for _, window := range s.arrays[in.Result].windows[1:] {
			s.globals.emit(in.Op, in.Type, window, in.Args[0])
		}
	case spvbin.IsType(in.Op):
		s.known[fmt.Sprint(in.Op, in.Args)] = in.Result
	}
	s.head = append(s.head, words...)
	return nil
}

func (s *splitter) rewriteCode(in *spvbin.Inst, words []uint32) error {
	var uses []uint32
	for id := range in.IDs() {
		if s.arrays[id] != nil || s.chain(id) != nil {
			uses = append(uses, id)
		}
	}
	switch {
	case len(uses) == 0, in.Op == spec.OpAccessChain && s.arrays[uses[0]] != nil && len(in.Args) == 3:
		s.code = append(s.code, words...)
	case len(uses) > 1 || uses[0] != in.Args[0]:
		return ErrAccess
	case in.Op == spec.OpArrayLength:
		a, last := s.arrays[uses[0]], s.newID()
		s.code.emit(in.Op, in.Type, last, a.windows[len(a.further)], 0)
		s.code.emit(spec.OpIAdd, in.Type, in.Result, last, s.constant(in.Type, a.length*uint32(len(a.further))))
	case s.chain(uses[0]) != nil && (in.Op == spec.OpLoad || in.Op == spec.OpStore || strings.HasPrefix(in.Op.Inst().Name, "Atomic")):
		return s.call(in)
	default:
		return ErrAccess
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

// typeID returns a type, which it declares if the module lacks it.
func (s *splitter) typeID(op spec.Op, operands ...uint32) uint32 {
	key := fmt.Sprint(op, operands)
	if s.known[key] == 0 {
		s.known[key] = s.newID()
		s.globals.emit(op, append([]uint32{s.known[key]}, operands...)...)
	}
	return s.known[key]
}

func (s *splitter) constant(t, value uint32) uint32 {
	key := fmt.Sprint(spec.OpConstant, t, value)
	if s.known[key] == 0 {
		s.known[key] = s.newID()
		s.globals.emit(spec.OpConstant, t, s.known[key], value)
	}
	return s.known[key]
}
