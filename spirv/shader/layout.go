package shader

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// part is a block, or a member, element or scalar within one, at its place in memory.
type part struct {
	m      *module
	t      *spvbin.Inst
	offset int64
	// member is the one that the part lies in, whose decorations lay out a matrix.
	member place
	// step is the distance between the components of a column, if that is not their size.
	step int64
	// bytes is the size of the whole buffer, which gives a final array its length.
	bytes int64
}

func (m *module) root(b *Block, bytes int64) part { return part{m: m, t: b.data, bytes: bytes} }

// wraps reports whether p is a struct of one nameless member, as naga puts round each variable of WGSL.
func (p part) wraps() bool {
	return p.isStruct() && p.count() == 1 && p.m.names[place{p.t.Result, 0}] == ""
}

// unwrapped returns the struct that p wraps, or else p.
func (p part) unwrapped() part {
	if p.wraps() && p.child(0).isStruct() {
		return p.child(0)
	}
	return p
}

func (p part) isStruct() bool { return p.t.Op == spec.OpTypeStruct }

func (p part) isScalar() bool { return !p.isStruct() && p.stride() == 0 }

// stride is the distance between the elements, columns or components of p, and 0 if it has none.
func (p part) stride() int64 {
	switch p.t.Op {
	case spec.OpTypeArray, spec.OpTypeRuntimeArray:
		stride, _ := p.m.decoration(p.t.Result, spec.DecorationArrayStride)
		return max(int64(stride), 1)
	case spec.OpTypeMatrix:
		column, _ := p.matrixStrides()
		return max(column, 1)
	case spec.OpTypeVector:
		return cmp.Or(p.step, p.m.scalarSize(p.t))
	}
	return 0
}

func (p part) matrixStrides() (column, row int64) {
	stride, _ := p.m.decorationAt(p.member, spec.DecorationMatrixStride)
	if _, byRows := p.m.decorationAt(p.member, spec.DecorationRowMajor); byRows {
		return p.m.scalarSize(p.t), int64(stride)
	}
	return int64(stride), p.m.scalarSize(p.t)
}

// count is the number of parts that p is made of.
func (p part) count() int64 {
	switch p.t.Op {
	case spec.OpTypeStruct:
		return int64(len(p.t.Args))
	case spec.OpTypeArray:
		return p.m.length(p.t)
	case spec.OpTypeRuntimeArray:
		return max(p.bytes-p.offset, 0) / p.stride()
	case spec.OpTypeMatrix, spec.OpTypeVector:
		return int64(p.t.Args[1])
	}
	return 0
}

func (p part) child(i int64) part {
	c := p
	if p.isStruct() {
		c.t, c.member = p.m.Def(p.t.Args[i]), place{p.t.Result, int(i)}
		offset, _ := p.m.decorationAt(c.member, spec.DecorationOffset)
		c.offset += int64(offset)
		return c
	}
	c.t, c.offset = p.m.Def(p.t.Args[0]), p.offset+i*p.stride()
	if p.t.Op == spec.OpTypeMatrix {
		_, c.step = p.matrixStrides()
	}
	return c
}

// childName is that of a member, or else the position.
func (p part) childName(i int64) string {
	if p.isStruct() {
		return cmp.Or(p.m.names[place{p.t.Result, int(i)}], strconv.FormatInt(i, 10))
	}
	return strconv.FormatInt(i, 10)
}

func (p part) childNames() string {
	names := make([]string, p.count())
	for i := range names {
		names[i] = p.childName(int64(i))
	}
	return strings.Join(names, ", ")
}

func (p part) typeName() string { return p.m.typeName(p.t, 0) }

// scalars yields those of p in order; a matrix goes by columns. Overlapping parts cannot make it run long.
func (p part) scalars() iter.Seq[part] {
	return func(yield func(part) bool) {
		fuel := 16 * (p.bytes + 64)
		var walk func(part) bool
		walk = func(q part) bool {
			if fuel--; q.isScalar() {
				return yield(q)
			}
			for i := range q.count() {
				if fuel < 0 || !walk(q.child(i)) {
					return false
				}
			}
			return true
		}
		walk(p)
	}
}

// find follows a path such as lights[2].color.r, each step of which is a name or a position.
func (p part) find(path string) (part, bool) {
	for i := int64(0); p.isStruct() && i < p.count(); i++ {
		if p.childName(i) == path { // a name may have dots of its own
			return p.child(i), true
		}
	}
	steps := strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
	for _, step := range steps {
		if p.position(step) < 0 {
			p = p.unwrapped()
		}
		at := p.position(step)
		if at < 0 || at >= p.count() {
			return part{}, false
		}
		p = p.child(at)
	}
	return p, len(steps) > 0
}

func (p part) position(step string) int64 {
	if n, err := strconv.ParseInt(step, 10, 64); err == nil {
		return n
	}
	if p.t.Op == spec.OpTypeVector && len(step) == 1 {
		return int64(strings.Index("xyzwrgba", step) % 4)
	}
	for i := int64(0); p.isStruct() && i < p.count(); i++ {
		if p.childName(i) == step {
			return i
		}
	}
	return -1
}

// pathTo names the largest part of p that starts with the scalar s.
func (p part) pathTo(s part) (path string, found part) {
	for path == "" || p.offset != s.offset && p.count() > 0 {
		var at int64
		if p.isStruct() {
			for i, nearest := int64(0), int64(-1); i < p.count(); i++ {
				if offset := p.child(i).offset; offset <= s.offset && offset > nearest {
					at, nearest = i, offset
				}
			}
			path += "." + p.childName(at)
		} else if p.t.Op == spec.OpTypeMatrix {
			break
		} else {
			at = (s.offset - p.offset) / p.stride()
			path += "[" + p.childName(at) + "]"
		}
		p = p.child(at)
	}
	return path[1:], p
}

// dtype returns that of a scalar.
func (p part) dtype() array.DType {
	if p.t.Op == spec.OpTypePointer {
		return array.U64
	}
	return p.m.dtype(p.t)
}
