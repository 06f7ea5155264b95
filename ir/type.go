// Package ir holds MLIR programs in memory, and reads and writes their text.
//
// A program is a tree of operations. An [Op] has operands, results, attributes
// and regions; a [Region] is a list of blocks; a [Block] is a list of ops. What
// an op means, and how it is spelled, is said once, in its [OpDef].
//
// Types and attributes are immutable, compare with ==, and may be shared by
// goroutines. A tree of ops belongs to one goroutine at a time.
//
// docs/packages.md lists the names that users may rely on. The rest serve the compiler.
package ir

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/internal/floats"
)

// Dynamic stands for a size, stride or offset that is only known at run time.
const Dynamic int64 = -1 << 63

// Signedness tells i32 from si32 and ui32.
type Signedness uint8

// The signednesses of an integer type.
const (
	Signless Signedness = iota
	Signed
	Unsigned
)

type typeKind uint8

const (
	otherKind typeKind = iota
	intKind
	indexKind
	floatKind
	complexKind
	vectorKind
	tensorKind
	memrefKind
	funcKind
)

// Type is an interned MLIR type.
type Type struct {
	kind      typeKind
	sign      Signedness
	unranked  bool
	width     int
	format    *floats.Format
	part      *Type
	elem      *Type
	shape     []int64
	layout    Attr
	space     Attr
	ins, outs []*Type
	data      any
	text      string
}

// The common scalar types.
var (
	Index = internType(Type{kind: indexKind, width: 64, text: "index"})
	I1    = IntType(1, Signless)
	I8    = IntType(8, Signless)
	I16   = IntType(16, Signless)
	I32   = IntType(32, Signless)
	I64   = IntType(64, Signless)
	F16   = FloatType(floats.F16)
	BF16  = FloatType(floats.BF16)
	F32   = FloatType(floats.F32)
	F64   = floatType("f64", 64)
)

func internType(t Type) *Type {
	return types.intern(t.text, func() *Type {
		fresh := t
		fresh.shape = slices.Clip(slices.Clone(t.shape))
		return &fresh
	})
}

func floatType(name string, width int) *Type {
	return internType(Type{kind: floatKind, width: width, text: name})
}

// FloatType returns the float type of a format.
func FloatType(f *floats.Format) *Type {
	return internType(Type{kind: floatKind, width: f.Width(), format: f, text: f.Name})
}

// ComplexType returns complex<part>.
func ComplexType(part *Type) *Type {
	return internType(Type{kind: complexKind, width: 16 * part.Bytes(), part: part, text: "complex<" + part.text + ">"})
}

// IntType returns the integer type of a width in bits.
func IntType(width int, sign Signedness) *Type {
	text := [...]string{"i", "si", "ui"}[sign] + strconv.Itoa(width)
	return internType(Type{kind: intKind, width: width, sign: sign, text: text})
}

// VectorType returns vector<shape x elem>.
func VectorType(elem *Type, shape ...int64) *Type {
	return shaped(Type{kind: vectorKind, elem: elem, shape: shape})
}

// TensorType returns tensor<shape x elem>.
func TensorType(elem *Type, shape ...int64) *Type {
	return shaped(Type{kind: tensorKind, elem: elem, shape: shape})
}

// MemRefType returns memref<shape x elem>, row-major and in the default memory space.
func MemRefType(elem *Type, shape ...int64) *Type {
	return shaped(Type{kind: memrefKind, elem: elem, shape: shape})
}

func shaped(t Type) *Type {
	var s strings.Builder
	s.WriteString([...]string{"vector<", "tensor<", "memref<"}[t.kind-vectorKind])
	if t.unranked {
		s.WriteString("*x")
	}
	for _, n := range t.shape {
		s.WriteString(sizeText(n))
		s.WriteByte('x')
	}
	s.WriteString(t.elem.text)
	for _, a := range [...]Attr{t.layout, t.space} {
		if a != nil {
			s.WriteString(", " + terse(a))
		}
	}
	s.WriteByte('>')
	t.text = s.String()
	return internType(t)
}

func sizeText(n int64) string {
	if n == Dynamic {
		return "?"
	}
	return strconv.FormatInt(n, 10)
}

// FuncType returns (ins) -> outs.
func FuncType(ins, outs []*Type) *Type {
	text := "(" + join(ins, (*Type).String) + ") -> " + resultsText(outs)
	return internType(Type{kind: funcKind, ins: slices.Clone(ins), outs: slices.Clone(outs), text: text})
}

func resultsText(ts []*Type) string {
	if len(ts) == 1 && !ts[0].IsFunc() {
		return ts[0].text
	}
	return "(" + join(ts, (*Type).String) + ")"
}

func join[T any](list []T, text func(T) string) string {
	parts := make([]string, len(list))
	for i, x := range list {
		parts[i] = text(x)
	}
	return strings.Join(parts, ", ")
}

// DialectType returns the type spelled text, such as "!spirv.ptr<f32, Function>".
// The spelling is the type's identity; the data given first stays with it for as long as it is in use.
func DialectType(text string, data any) *Type {
	return internType(Type{text: text, data: data})
}

func (t *Type) String() string { return t.text }

// Data returns what was given to [DialectType], or nil.
func (t *Type) Data() any { return t.data }

// IsInt reports whether t is an integer type other than index.
func (t *Type) IsInt() bool { return t.kind == intKind }

// IsIntOrIndex reports whether t is an integer type or index.
func (t *Type) IsIntOrIndex() bool { return t.kind == intKind || t.kind == indexKind }

// IsFloat reports whether t is a floating-point type.
func (t *Type) IsFloat() bool { return t.kind == floatKind }

// IsScalar reports whether t is an integer, index or floating-point type.
func (t *Type) IsScalar() bool { return t.IsIntOrIndex() || t.IsFloat() }

// IsComplex reports whether t is a complex type, which is not a scalar.
func (t *Type) IsComplex() bool { return t.kind == complexKind }

// Part returns the type of each part of a complex type, and any other type itself.
func (t *Type) Part() *Type {
	if t.part == nil {
		return t
	}
	return t.part
}

// Format returns that of a float type of at most 32 bits, or nil.
func (t *Type) Format() *floats.Format { return t.format }

// IsNarrowFloat reports whether t is a float of at most 16 bits, which devices compute in f32.
func (t *Type) IsNarrowFloat() bool { return t.format != nil && t.width <= 16 }

// IsVector reports whether t is a vector type.
func (t *Type) IsVector() bool { return t.kind == vectorKind }

// IsTensor reports whether t is a tensor type.
func (t *Type) IsTensor() bool { return t.kind == tensorKind }

// IsMemRef reports whether t is a memref type.
func (t *Type) IsMemRef() bool { return t.kind == memrefKind }

// IsShaped reports whether t is a vector, tensor or memref type.
func (t *Type) IsShaped() bool { return t.elem != nil }

// IsFunc reports whether t is a function type.
func (t *Type) IsFunc() bool { return t.kind == funcKind }

// IsUnranked reports whether t is tensor<*x...> or memref<*x...>.
func (t *Type) IsUnranked() bool { return t.unranked }

// IsStatic reports whether every size of t is known.
func (t *Type) IsStatic() bool { return !t.unranked && !slices.Contains(t.shape, Dynamic) }

// Width returns the bits of a scalar type. An index has 64.
func (t *Type) Width() int { return t.width }

// Bytes returns the size of a scalar or a complex number in memory. What is narrower than a byte takes one.
func (t *Type) Bytes() int { return (t.width + 7) / 8 }

// Signedness returns the signedness of an integer type.
func (t *Type) Signedness() Signedness { return t.sign }

// Elem returns the element type of a shaped type, and any other type itself.
func (t *Type) Elem() *Type {
	if t.elem == nil {
		return t
	}
	return t.elem
}

// Shape returns the sizes of a shaped type. The slice must not be changed.
func (t *Type) Shape() []int64 { return t.shape }

// Rank returns the number of sizes.
func (t *Type) Rank() int { return len(t.shape) }

// NumElements returns the product of the sizes, or Dynamic. It saturates at the largest int64.
func (t *Type) NumElements() int64 {
	if !t.IsStatic() {
		return Dynamic
	}
	n := int64(1)
	for _, size := range t.shape {
		if size != 0 && n > maxInt64/size {
			n = maxInt64
		} else {
			n *= size
		}
	}
	return n
}

const maxInt64 = 1<<63 - 1

// Layout returns a memref's layout or a tensor's encoding, or nil.
func (t *Type) Layout() Attr { return t.layout }

// Space returns a memref's memory space, or nil.
func (t *Type) Space() Attr { return t.space }

// Inputs returns the argument types of a function type.
func (t *Type) Inputs() []*Type { return t.ins }

// Outputs returns the result types of a function type.
func (t *Type) Outputs() []*Type { return t.outs }

// WithElem returns t with another element type. For a type that is not shaped it returns elem.
func (t *Type) WithElem(elem *Type) *Type {
	if t.elem == nil {
		return elem
	}
	u := *t
	u.elem = elem
	return shaped(u)
}

// WithShape returns the shaped type t with other sizes and no layout.
func (t *Type) WithShape(shape ...int64) *Type {
	u := *t
	u.shape, u.unranked, u.layout = shape, false, nil
	return shaped(u)
}

// WithoutRank returns the unranked form of the tensor or memref type t.
func (t *Type) WithoutRank() *Type {
	u := *t
	u.shape, u.unranked, u.layout = nil, true, nil
	return shaped(u)
}

// WithLayout returns the memref type t with another layout, which may be nil.
func (t *Type) WithLayout(layout Attr) *Type {
	u := *t
	u.layout = layout
	return shaped(u)
}

// WithSpace returns the memref type t in another memory space, which may be nil.
func (t *Type) WithSpace(space Attr) *Type {
	u := *t
	u.space = space
	return shaped(u)
}

// Strides returns the strides and offset of a memref type, in elements.
// It fails for a layout that is not linear.
func (t *Type) Strides() (strides []int64, offset int64, ok bool) {
	switch layout := t.layout.(type) {
	case nil:
		strides = make([]int64, len(t.shape))
		stride := int64(1)
		for i, size := range slices.Backward(t.shape) {
			strides[i] = stride
			if size == Dynamic || stride == Dynamic {
				stride = Dynamic
			} else {
				stride *= size
			}
		}
		return strides, 0, !t.unranked
	case *StridedAttr:
		return slices.Clone(layout.Strides), layout.Offset, true
	case *AffineMap:
		if len(layout.Results) == 1 {
			return layout.Results[0].strides(layout.Dims)
		}
	}
	return nil, 0, false
}

// TypesOf returns the types of values.
func TypesOf(values []*Value) []*Type {
	ts := make([]*Type, len(values))
	for i, v := range values {
		ts[i] = v.typ
	}
	return ts
}
