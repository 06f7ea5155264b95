package tollvm

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/llvm"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// All memory is addressed in bytes. A type lies as its decorations say and, where it has none, as it would in C.

const (
	// maxParts bounds the parts of composites that one op takes one by one, and maxBytes the size of a type.
	maxParts = 1 << 16
	maxBytes = 1 << 40
	// pointerBytes is the room for a pointer, and for the alignment of any part.
	pointerBytes = 8
)

func kindOf(t *ir.Type) spec.Op {
	if info := spirv.InfoOf(t); info != nil {
		return info.Op
	}
	if t.IsVector() {
		return spec.OpTypeVector
	}
	return spec.OpNop
}

func find(decorations []ir.NamedAttr, name string) ir.Attr {
	if i := slices.IndexFunc(decorations, func(a ir.NamedAttr) bool { return a.Name == name }); i >= 0 {
		return decorations[i].Value
	}
	return nil
}

func decoration(info *spirv.TypeInfo, name string) ir.Attr {
	if info == nil {
		return nil
	}
	return find(info.Decorations, name)
}

func (m *module) pointee(t *ir.Type) (*ir.Type, spec.StorageClass) {
	if kindOf(t) == spec.OpTypeForwardPointer {
		t = typeOfVariable(m.lookup(spirv.InfoOf(t).Args[0]))
	}
	pointee, class := spirv.Pointee(t)
	if pointee == nil {
		panic(m.refuse("it has the type %v", t))
	}
	return pointee, class
}

// count returns the number of parts of a composite type, and -1 for any other.
func (m *module) count(t *ir.Type) int64 {
	switch kindOf(t) {
	case spec.OpTypeVector:
		return t.NumElements()
	case spec.OpTypeArray, spec.OpTypeMatrix:
		n := m.integer(spirv.InfoOf(t).Args[1])
		if n <= 0 {
			panic(m.refuse("the length of %v is 0, or too great", t))
		}
		return n
	case spec.OpTypeStruct:
		if !spirv.InfoOf(t).NameOnly {
			return int64(len(spirv.InfoOf(t).Args))
		}
	}
	return -1
}

// llvmType returns the type of values of type t. A matrix is an array of columns, and a texel buffer a pointer.
func (m *module) llvmType(t *ir.Type) *ir.Type {
	if m.types[t] != nil {
		return m.types[t]
	}
	switch kind := kindOf(t); {
	case t.Elem().IsInt():
		m.types[t] = t.WithElem(ir.IntType(t.Elem().Width(), ir.Signless))
	case t.Elem().IsFloat():
		m.types[t] = t
	case kind == spec.OpTypePointer || kind == spec.OpTypeForwardPointer || isTexels(t):
		m.types[t] = llvm.Ptr
	case kind == spec.OpTypeArray || kind == spec.OpTypeMatrix:
		m.types[t] = llvm.Array(m.llvmType(spirv.Element(t, 0)), m.count(t))
	case kind == spec.OpTypeStruct && m.count(t) >= 0:
		members := make([]*ir.Type, m.count(t))
		for i := range members {
			members[i] = m.llvmType(spirv.Element(t, i))
		}
		m.types[t] = llvm.Struct(members...)
	default:
		panic(m.refuse("it has the type %v", t))
	}
	return m.types[t]
}

// pointer is an address, and how what it points to lies there.
type pointer struct {
	address *ir.Value
	t       *ir.Type
	layout
}

// layout is what a member of a structure says about the matrices in it. For a column of a row-major matrix, step parts its components.
type layout struct {
	matrixStride, step int64
	rowMajor           bool
}

// part returns the offset and the layout of part i of a composite.
func (m *module) part(t *ir.Type, l layout, i int64) (int64, layout) {
	info, elem := spirv.InfoOf(t), spirv.Element(t, int(i))
	switch kindOf(t) {
	case spec.OpTypeVector:
		return i * max(l.step, m.sizeOf(elem)), layout{}
	case spec.OpTypeMatrix:
		if l.rowMajor {
			return i * m.sizeOf(elem.Elem()), layout{step: l.matrixStride}
		}
		return i * max(l.matrixStride, m.sizeOf(elem)), layout{}
	case spec.OpTypeStruct:
		notes := info.MemberDecorations[i]
		l = layout{rowMajor: find(notes, "RowMajor") != nil}
		if stride := find(notes, "MatrixStride"); stride != nil {
			l.matrixStride = m.integer(stride)
		}
		if offset := find(notes, "Offset"); offset != nil {
			return m.integer(offset), l
		}
		var offset int64
		for before := range int(i) {
			offset += aligned(m.sizeOf(spirv.Element(t, before)))
		}
		return offset, l
	}
	if stride := decoration(info, "ArrayStride"); stride != nil {
		return i * m.integer(stride), l
	}
	return i * m.sizeOf(elem), l
}

func aligned(bytes int64) int64 { return (bytes + pointerBytes - 1) / pointerBytes * pointerBytes }

// sizeOf returns the bytes that a variable of type t takes.
func (m *module) sizeOf(t *ir.Type) int64 {
	if size, known := m.sizes[t]; known {
		return size
	}
	var size int64
	switch n := m.count(t); {
	case m.llvmType(t) == llvm.Ptr:
		size = pointerBytes
	case n < 0:
		size = int64(t.Bytes())
	case kindOf(t) == spec.OpTypeStruct:
		for i := range n {
			offset, l := m.part(t, layout{}, i)
			// A matrix has at most four columns or rows, and an array of matrices has a stride.
			size = max(size, aligned(offset+max(m.sizeOf(spirv.Element(t, int(i))), 4*l.matrixStride)))
		}
	default:
		stride, _ := m.part(t, layout{}, 1)
		if size = n * stride; n > maxBytes/max(stride, 1) {
			panic(m.refuse("%v is too large", t))
		}
	}
	m.sizes[t] = size
	return size
}

// pointerOf returns a pointer of the source.
func (f *function) pointerOf(v *ir.Value) pointer {
	t, _ := f.pointee(v.Type())
	return pointer{f.value(v), t, f.layouts[v]}
}

func (f *function) member(p pointer, i int64) pointer {
	offset, l := f.part(p.t, p.layout, i)
	if offset != 0 {
		p.address = f.Offset(p.address, f.Int(ir.I64, offset))
	}
	return pointer{p.address, spirv.Element(p.t, int(i)), l}
}

func (f *function) advance(address, index *ir.Value, stride int64) *ir.Value {
	return f.Offset(address, f.Binary("mul", f.Cast("sext", index, ir.I64), f.Int(ir.I64, stride)))
}

// accessChain follows the indices of op from operand first on.
func (f *function) accessChain(op *ir.Op, p pointer, first int) *ir.Value {
	for _, index := range op.Args()[first:] {
		if kindOf(p.t) == spec.OpTypeStruct {
			p = f.member(p, f.integerOf(index))
			continue
		}
		stride, l := f.part(p.t, p.layout, 1)
		p = pointer{f.advance(p.address, f.value(index), stride), spirv.Element(p.t, 0), l}
	}
	f.layouts[op.Result(0)] = p.layout
	return p.address
}

// partsToVisit returns the number of parts in which the value at p must be accessed, or -1 if it is one access.
func (f *function) partsToVisit(p pointer) int64 {
	if p.t.IsVector() && p.step == 0 && p.t.Elem() != ir.I1 {
		return -1
	}
	n := f.count(p.t)
	f.spend(n)
	return n
}

func (m *module) spend(parts int64) {
	if m.parts += int(min(max(parts, 0), maxParts+1)); m.parts > maxParts {
		panic(m.refuse("it takes a composite of more than %d parts whole", maxParts))
	}
}

func (f *function) load(p pointer) *ir.Value {
	t := f.llvmType(p.t)
	switch n := f.partsToVisit(p); {
	case isTexels(p.t):
		return p.address
	case n >= 0:
		return f.compose(t, n, func(i int64) *ir.Value { return f.load(f.member(p, i)) })
	}
	return f.Load(p.address, t)
}

func (f *function) store(p pointer, v *ir.Value) {
	n := f.partsToVisit(p)
	if isTexels(p.t) {
		panic(f.refuse("it stores a texel buffer in a variable"))
	} else if n < 0 {
		f.Store(p.address, v)
	}
	for i := range n {
		f.store(f.member(p, i), f.extract(v, p.t, i))
	}
}

func (f *function) compose(t *ir.Type, n int64, part func(i int64) *ir.Value) *ir.Value {
	parts := make([]*ir.Value, n)
	for i := range parts {
		parts[i] = part(int64(i))
	}
	return f.Compose(t, parts...)
}

// extract returns part i of v, which stands for a value of type t.
func (f *function) extract(v *ir.Value, t *ir.Type, i int64) *ir.Value {
	return f.Extract(v, i, f.llvmType(spirv.Element(t, int(i))))
}

// arrayLength returns the number of elements of the array that ends a buffer.
func (f *function) arrayLength(op *ir.Op) *ir.Value {
	t, _ := f.pointee(op.Arg(0).Type())
	last := f.count(t) - 1
	offset, _ := f.part(t, layout{}, last)
	stride, _ := f.part(spirv.Element(t, int(last)), layout{}, 1)
	bytes := f.Intrinsic("usub.sat", ir.I64, f.needed[f.sizeNeed(op)], f.Int(ir.I64, offset))
	return f.resize(f.Binary("udiv", bytes, f.Int(ir.I64, max(stride, 1))), f.llvmType(op.Result(0).Type()), "zext")
}

func (m *module) sizeNeed(length *ir.Op) need {
	if address := length.Arg(0).DefinedBy(spirv.AddressOf); address != nil {
		if n := (need{m.lookup(address.Attr("variable")), true}); m.isResource(n) {
			return n
		}
	}
	panic(m.refuse("its buffer is not a global variable"))
}
