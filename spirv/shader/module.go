package shader

import (
	"fmt"
	"math"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// module is a binary with its names, decorations and constants indexed.
type module struct {
	*spvbin.Module
	names       map[place]string
	decorations map[place]map[spec.Decoration]uint32 // the first parameter of each
	groups      map[place][]uint32
	localSizes  map[uint32]*spvbin.Inst // by function
	sizeBuiltIn uint32                  // the constant that overrides them
	values      map[uint32]uint64       // of scalar constants, once specialized
	sizes       map[*spvbin.Inst]int64
	extents     map[*spvbin.Inst]int64
	members     map[*spvbin.Inst][]Member
	fault       error // the first size that could not be computed
}

// place is an id, or a member of a structure.
type place struct {
	id     uint32
	member int
}

func whole(id uint32) place { return place{id, -1} }

// newModule indexes a binary. specialized gives specialization constants their bits, by SpecId.
func newModule(decoded *spvbin.Module, specialized map[int]uint64) *module {
	m := &module{
		Module: decoded, names: map[place]string{}, decorations: map[place]map[spec.Decoration]uint32{},
		groups: map[place][]uint32{}, localSizes: map[uint32]*spvbin.Inst{}, values: map[uint32]uint64{},
		sizes: map[*spvbin.Inst]int64{}, extents: map[*spvbin.Inst]int64{}, members: map[*spvbin.Inst][]Member{},
	}
	for i := range m.Insts {
		switch in := &m.Insts[i]; in.Op {
		case spec.OpName:
			m.names[whole(in.Args[0])] = in.Text(in.Operands[1])
		case spec.OpMemberName:
			m.names[place{in.Args[0], int(in.Args[1])}] = in.Text(in.Operands[2])
		case spec.OpDecorate:
			m.decorate(whole(in.Args[0]), in.Args[1:])
		case spec.OpMemberDecorate:
			m.decorate(place{in.Args[0], int(in.Args[1])}, in.Args[2:])
		case spec.OpGroupDecorate:
			for _, id := range in.Args[1:] {
				m.groups[whole(id)] = append(m.groups[whole(id)], in.Args[0])
			}
		case spec.OpGroupMemberDecorate:
			for j := 1; j < len(in.Args); j += 2 {
				at := place{in.Args[j], int(in.Args[j+1])}
				m.groups[at] = append(m.groups[at], in.Args[0])
			}
		case spec.OpExecutionMode, spec.OpExecutionModeId:
			if mode := spec.ExecutionMode(in.Args[1]); mode == spec.ExecutionModeLocalSize || mode == spec.ExecutionModeLocalSizeId {
				m.localSizes[in.Args[0]] = in
			}
		default:
			if in.Result != 0 && spvbin.IsConstant(in.Op) {
				m.addConstant(in, specialized)
			}
		}
	}
	return m
}

func (m *module) decorate(at place, words []uint32) {
	if m.decorations[at] == nil {
		m.decorations[at] = map[spec.Decoration]uint32{}
	}
	var parameter uint32
	if len(words) > 1 {
		parameter = words[1]
	}
	m.decorations[at][spec.Decoration(words[0])] = parameter
}

func (m *module) decoration(id uint32, d spec.Decoration) (uint32, bool) {
	return m.decorationAt(whole(id), d)
}

func (m *module) decorationAt(at place, d spec.Decoration) (uint32, bool) {
	for _, group := range m.groups[at] {
		if value, ok := m.decorations[whole(group)][d]; ok {
			return value, true
		}
	}
	value, ok := m.decorations[at][d]
	return value, ok
}

// number returns the value of an integer constant that a size depends on.
func (m *module) number(user *spvbin.Inst, id uint32) int64 {
	value, ok := m.values[id]
	if !ok && m.fault == nil {
		m.fault = user.Errorf("cannot compute the constant %%%d", id)
	}
	return int64(min(value, huge))
}

func (m *module) workgroupSize(entry *spvbin.Inst) (size [3]int) {
	mode := m.localSizes[entry.Args[1]]
	switch spec.ExecutionModel(entry.Args[0]) {
	case spec.ExecutionModelGLCompute, spec.ExecutionModelKernel, spec.ExecutionModelTaskEXT, spec.ExecutionModelMeshEXT,
		spec.ExecutionModelTaskNV, spec.ExecutionModelMeshNV:
	default:
		return size
	}
	for axis := range size {
		switch {
		case m.sizeBuiltIn != 0:
			size[axis] = int(m.number(m.Def(m.sizeBuiltIn), m.component(m.sizeBuiltIn, []uint32{uint32(axis)})))
		case mode == nil:
		case spec.ExecutionMode(mode.Args[1]) == spec.ExecutionModeLocalSizeId:
			size[axis] = int(m.number(mode, mode.Args[2+axis]))
		default:
			size[axis] = int(mode.Args[2+axis])
		}
	}
	return size
}

// huge is where sizes saturate, far above any device's limits and far below an overflow.
const huge = 1 << 46

func product(a, b int64) int64 {
	if a != 0 && b > huge/a {
		return huge
	}
	return a * b
}

// length returns the number of elements of an array type; 0 for a runtime array.
func (m *module) length(t *spvbin.Inst) int64 {
	if t.Op == spec.OpTypeRuntimeArray {
		return 0
	}
	return m.number(t, t.Args[1])
}

// size returns the bytes that a type takes: by its layout if it has one, and else packed.
func (m *module) size(t *spvbin.Inst) int64 {
	size, ok := m.sizes[t]
	if ok {
		return size
	}
	switch t.Op {
	case spec.OpTypeInt, spec.OpTypeFloat:
		size = int64(t.Args[0]+7) / 8
	case spec.OpTypeVector, spec.OpTypeMatrix:
		size = m.size(m.Def(t.Args[0])) * int64(t.Args[1])
	case spec.OpTypeArray, spec.OpTypeRuntimeArray:
		size = m.size(m.Def(t.Args[0]))
		if stride, ok := m.decoration(t.Result, spec.DecorationArrayStride); ok {
			size = int64(stride)
		}
		size = product(size, m.length(t))
	case spec.OpTypeStruct:
		for i, id := range t.Args {
			at, start := place{t.Result, i}, size
			if offset, ok := m.decorationAt(at, spec.DecorationOffset); ok {
				start = int64(offset)
			}
			size = min(max(size, start+m.memberSize(at, m.Def(id))), huge)
		}
	case spec.OpTypePointer:
		size = 8
	default:
		size = 4
	}
	m.sizes[t] = size
	return size
}

// memberSize is size, except that the layout of a matrix is given by its member.
func (m *module) memberSize(at place, t *spvbin.Inst) int64 {
	stride, ok := m.decorationAt(at, spec.DecorationMatrixStride)
	if !ok || t.Op != spec.OpTypeMatrix {
		return m.size(t)
	}
	if _, byRows := m.decorationAt(at, spec.DecorationRowMajor); byRows {
		return int64(stride) * int64(m.Def(t.Args[0]).Args[1])
	}
	return int64(stride) * int64(t.Args[1])
}

// typeName spells a type in the manner of the spirv dialect, to a limited depth.
func (m *module) typeName(t *spvbin.Inst, depth int) string {
	element := func() string { return m.typeName(m.Def(t.Args[0]), depth+1) }
	switch {
	case depth > 8:
		return "..."
	case t.Op == spec.OpTypeBool:
		return "i1"
	case t.Op == spec.OpTypeInt:
		return fmt.Sprintf("%si%d", [...]string{"u", "s"}[t.Args[1]], t.Args[0])
	case t.Op == spec.OpTypeFloat:
		return fmt.Sprintf("f%d", t.Args[0])
	case t.Op == spec.OpTypeVector:
		return fmt.Sprintf("vector<%dx%s>", t.Args[1], element())
	case t.Op == spec.OpTypeMatrix:
		return fmt.Sprintf("matrix<%d x %s>", t.Args[1], element())
	case t.Op == spec.OpTypeArray:
		return fmt.Sprintf("array<%d x %s>", m.length(t), element())
	case t.Op == spec.OpTypeRuntimeArray:
		return fmt.Sprintf("rtarray<%s>", element())
	case t.Op == spec.OpTypeStruct:
		return fmt.Sprintf("struct<%.64s>", m.names[whole(t.Result)])
	case t.Op == spec.OpTypePointer:
		return "ptr"
	}
	return t.Op.String()
}

func formatScalar(t *spvbin.Inst, bits uint64) string {
	switch {
	case t.Op == spec.OpTypeBool:
		return fmt.Sprint(bits != 0)
	case t.Op == spec.OpTypeInt && t.Args[1] == 1:
		return fmt.Sprint(signed(bits, t.Args[0]))
	case t.Op == spec.OpTypeInt:
		return fmt.Sprint(bits)
	case t.Args[0] == 32:
		return fmt.Sprint(math.Float32frombits(uint32(bits)))
	case t.Args[0] == 64:
		return fmt.Sprint(math.Float64frombits(bits))
	}
	return fmt.Sprintf("%#x", bits)
}
