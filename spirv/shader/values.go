package shader

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// dtype returns the type of the scalars that a type starts with.
func (m *module) dtype(t *spvbin.Inst) array.DType {
	dtype, err := array.ParseDType(m.typeName(m.firstScalar(t), 0))
	if err != nil {
		return array.U8
	}
	return dtype
}

// parseValues reads scalars separated by commas.
func parseValues(dtype array.DType, text string) (*array.Array, error) {
	return array.Parse(fmt.Sprintf("%dx%v=%s", strings.Count(text, ",")+1, dtype, text), 0)
}

// specialize returns the shader as it is with other values for specialization constants.
func (s *Shader) specialize(values map[string]string) (*Shader, error) {
	bits := map[int]uint64{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		at := slices.IndexFunc(s.SpecConstants, func(c SpecConstant) bool { return c.Name == key || strconv.Itoa(c.ID) == key })
		if at < 0 {
			return nil, fmt.Errorf("the shader has no specialization constant %q", key)
		}
		c := s.SpecConstants[at]
		a, err := parseValues(s.module.dtype(s.module.Def(c.inst.Type)), values[key])
		if err == nil && a.Shape[0] != 1 {
			err = errors.New("it takes one value")
		}
		if err != nil {
			return nil, fmt.Errorf("specialization constant %s: %w", key, err)
		}
		bits[c.ID] = a.Bits(0)
	}
	return describe(newModule(s.module.Module, bits))
}

// pushWords lays out the push constants of the block that the entry point uses.
func (s *Shader) pushWords(used *usage, values map[string]string) ([]uint32, error) {
	var block Block
	for _, b := range s.PushConstants {
		if used.variables[b.variable] {
			if block.variable != nil {
				return nil, b.variable.Errorf("an entry point can use only one block of push constants")
			}
			block = b
		}
	}
	if limit := int64(used.target.MaxPushConstantBytes); block.Size > limit {
		return nil, block.variable.Errorf("the push constants take %d bytes, and %s allows %d", block.Size, used.target.Name, limit)
	}
	data := make([]byte, (block.Size+3)/4*4)
	given := make([]bool, len(block.Members))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		at := slices.IndexFunc(block.Members, func(m Member) bool { return m.Name == key })
		if n, err := strconv.Atoi(key); err == nil && n < len(given) {
			at = n
		}
		if at < 0 {
			return nil, fmt.Errorf("the shader uses no push constant %q", key)
		}
		if err := s.module.setMember(data, block.data, at, values[key]); err != nil {
			return nil, fmt.Errorf("push constant %s: %w", key, err)
		}
		given[at] = true
	}
	if at := slices.Index(given, false); at >= 0 {
		member := block.Members[at]
		return nil, fmt.Errorf("the push constant %s, of type %s, needs a value", cmp.Or(member.Name, strconv.Itoa(at)), member.Type)
	}
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return words, nil
}

// setMember writes the scalars in text to a member of a block, in order; a matrix goes by columns.
func (m *module) setMember(data []byte, block *spvbin.Inst, member int, text string) error {
	values, count := strings.Split(text, ","), 0
	var fault error
	var set func(t *spvbin.Inst, at place, offset, step int64)
	set = func(t *spvbin.Inst, at place, offset, step int64) {
		element := func() *spvbin.Inst { return m.Def(t.Args[0]) }
		switch t.Op {
		case spec.OpTypeStruct:
			for i := 0; i < len(t.Args) && count <= len(data); i++ {
				start, _ := m.decorationAt(place{t.Result, i}, spec.DecorationOffset)
				set(m.Def(t.Args[i]), place{t.Result, i}, offset+int64(start), 0)
			}
		case spec.OpTypeArray, spec.OpTypeRuntimeArray:
			stride, _ := m.decoration(t.Result, spec.DecorationArrayStride)
			for i := int64(0); i < m.length(t) && count <= len(data); i++ {
				set(element(), at, offset+i*int64(stride), 0)
			}
		case spec.OpTypeMatrix:
			stride, _ := m.decorationAt(at, spec.DecorationMatrixStride)
			column, row := int64(stride), m.scalarSize(t)
			if _, byRows := m.decorationAt(at, spec.DecorationRowMajor); byRows {
				column, row = row, column
			}
			for i := range int64(t.Args[1]) {
				set(element(), at, offset+i*column, row)
			}
		case spec.OpTypeVector:
			for i := range int64(t.Args[1]) {
				set(element(), at, offset+i*cmp.Or(step, m.scalarSize(t)), 0)
			}
		default:
			if count++; count > len(values) {
				return
			}
			a, err := parseValues(m.dtype(t), values[count-1])
			if fault = cmp.Or(fault, err); err == nil {
				copy(data[min(offset, int64(len(data))):], a.Data)
			}
		}
	}
	at := place{block.Result, member}
	offset, _ := m.decorationAt(at, spec.DecorationOffset)
	if set(m.Def(block.Args[member]), at, int64(offset), 0); count != len(values) {
		return fmt.Errorf("it takes %d values, not %d", count, len(values))
	}
	return fault
}
