package randgo

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

type kind int

const (
	integer kind = iota
	float
	boolean
	complexNumber
	array
	structure
	pointer
	slice
)

type typ struct {
	kind
	name string
	// layout is nil for a type parameter.
	layout reflect.Type
	bits   int
	signed bool
	// elem is also the type of a complex number's parts. n is the length of an array, or the least of a slice.
	elem   *typ
	n      int
	fields []field
}

func (t *typ) String() string { return t.name }

// field is embedded if it has the name of its type.
type field struct {
	name string
	*typ
}

func basic[T any](k kind) *typ {
	layout := reflect.TypeFor[T]()
	return &typ{kind: k, name: layout.Name(), layout: layout, bits: 8 * int(layout.Size()), signed: reflect.Zero(layout).CanInt()}
}

func complexOf[T any](part *typ) *typ {
	t := basic[T](complexNumber)
	t.elem = part
	return t
}

var (
	intType, uintType, int8Type = basic[int](integer), basic[uint](integer), basic[int8](integer)
	int32Type, uint32Type       = basic[int32](integer), basic[uint32](integer)
	uint8Type, uint16Type       = basic[uint8](integer), basic[uint16](integer)
	uint64Type, boolType        = basic[uint64](integer), basic[bool](boolean)
	float32Type, float64Type    = basic[float32](float), basic[float64](float)
	complex64Type               = complexOf[complex64](float32Type)
	complex128Type              = complexOf[complex128](float64Type)

	integers = []*typ{intType, uintType, int8Type, uint8Type, basic[int16](integer), uint16Type, int32Type, uint32Type,
		basic[int64](integer), uint64Type, basic[uintptr](integer)}
)

func arrayOf(n int, elem *typ) *typ {
	return &typ{kind: array, name: fmt.Sprintf("[%d]%v", n, elem), layout: reflect.ArrayOf(n, elem.layout), elem: elem, n: n}
}

func sliceOf(least int, elem *typ) *typ {
	return &typ{kind: slice, name: "[]" + elem.name, layout: reflect.SliceOf(elem.layout), elem: elem, n: least}
}

func pointerTo(elem *typ) *typ {
	return &typ{kind: pointer, name: "*" + elem.name, layout: reflect.PointerTo(elem.layout), elem: elem}
}

func (t *typ) is(u *typ) bool   { return t.name == u.name }
func (t *typ) isInteger() bool  { return t.kind == integer }
func (t *typ) isNumber() bool   { return t.kind <= float }
func (t *typ) isScalar() bool   { return t.kind <= complexNumber }
func (t *typ) isPlain() bool    { return t.kind < pointer }
func (t *typ) isConcrete() bool { return t.layout != nil }
func (t *typ) isSequence() bool { return t.kind == array || t.kind == slice }
func (t *typ) isAtomic() bool {
	return t.isConcrete() && t.bits >= 32 && t.isNumber() && !t.hasLayout(reflect.Uintptr, reflect.Float64)
}
func (t *typ) isSmall() bool                        { return t.isPlain() && t.isConcrete() && t.leaves() <= 12 }
func (t *typ) hasLayout(kinds ...reflect.Kind) bool { return slices.Contains(kinds, t.layout.Kind()) }

func (t *typ) leaves() (n int) {
	switch t.kind {
	case array:
		return t.n * t.elem.leaves()
	case structure:
		for _, f := range t.fields {
			n += f.leaves()
		}
		return n
	}
	return 1
}

// holds reports whether t, or something that can be reached from it, is wanted.
func (t *typ) holds(wanted func(*typ) bool) bool {
	return wanted(t) || t.hasElements() && t.elem.holds(wanted) || slices.ContainsFunc(t.fields, func(f field) bool { return f.holds(wanted) })
}

func (t *typ) hasElements() bool { return t.kind == pointer || t.isSequence() && t.n > 0 }

// core is t without the arrays, slices and pointers round it.
func (t *typ) core() *typ {
	if t.kind == pointer || t.isSequence() {
		return t.elem.core()
	}
	return t
}

// limits returns the ends of an integer type, as far as an int64 goes.
func (t *typ) limits() (least, greatest int64) {
	if t.signed {
		return -1 << (t.bits - 1), 1<<(t.bits-1) - 1
	}
	return 0, math.MaxInt64 >> max(63-t.bits, 0)
}

// declareTypes chooses a few, so that the variables of a program can often be combined.
func (g *gen) declareTypes() {
	g.scalars = []*typ{intType, pick(g, integers...), pick(g, integers...)}
	for _, t := range []*typ{intType, boolType, float32Type, pick(g, float32Type, complex64Type)} {
		if g.oneIn(3) {
			g.scalars = append(g.scalars, t)
		}
	}
	if g.moves { // so that there is much to choose from
		g.scalars = g.scalars[1:2]
	}
	if g.float64 {
		g.scalars = append(g.scalars, float64Type, pick(g, float64Type, float32Type, complex128Type))
	}
	if g.oneIn(2) {
		g.scalars = append(g.scalars, g.named(pick(g, g.scalars...)))
	}
	g.types = slices.Clone(g.scalars)
	for range g.IntN(5) {
		part := pick(g, filter(g.types, (*typ).isSmall)...)
		switch g.IntN(12) {
		case 0:
			g.types = append(g.types, arrayOf(pick(g, 17, 70, 260, 260), pick(g, g.scalars...)))
			if large := g.types[len(g.types)-1]; g.oneIn(2) {
				g.types = append(g.types, g.declareStruct(part, large))
			}
		case 1:
			g.types = append(g.types, g.named(arrayOf(g.IntN(4), part)))
		case 2, 3, 4, 5, 6:
			g.types = append(g.types, arrayOf(1+g.IntN(max(9/max(part.leaves(), 1), 3)), part))
		default:
			g.types = append(g.types, g.declareStruct(g.parts()...))
		}
	}
}

func (g *gen) named(underlying *typ) *typ {
	t := *underlying
	t.name = g.name("T") + "$"
	g.line("type %s %v", t.name, underlying)
	return &t
}

// parts returns the types for the fields of a small struct.
func (g *gen) parts() (parts []*typ) {
	for n, leaves := 1+g.IntN(4), 0; len(parts) < n && leaves <= 8; leaves += parts[len(parts)-1].leaves() {
		parts = append(parts, g.someType((*typ).isSmall))
	}
	return parts
}

func (g *gen) declareStruct(parts ...*typ) *typ {
	t := &typ{kind: structure, name: g.name("S") + "$"}
	var layout []reflect.StructField
	var texts []string
	embeds := false
	for _, part := range parts {
		f := field{g.name("F"), part}
		layout = append(layout, reflect.StructField{Name: f.name, Type: part.layout})
		if !embeds && part.isDeclared() && g.oneIn(2) {
			f.name, embeds, texts = part.name, true, append(texts, part.name)
		} else {
			texts = append(texts, f.name+" "+part.name)
		}
		t.fields = append(t.fields, f)
	}
	t.layout = reflect.StructOf(layout)
	g.line("type %v struct{ %s }", t, strings.Join(texts, "; "))
	return t
}

func (t *typ) isDeclared() bool { return strings.HasSuffix(t.name, "$") && t.name[0] != '[' }

// isCheap reports whether a copy of a t takes little code, being short or a loop.
func (t *typ) isCheap() bool {
	return t.isPlain() && t.isConcrete() && (t.leaves() <= 20 || t.leaves() > 256)
}

func (g *gen) someType(wanted func(*typ) bool) *typ {
	if found := filter(g.types, wanted); len(found) > 0 {
		return pick(g, found...)
	}
	return pick(g, int32Type, uint32Type)
}

func (g *gen) someInteger() *typ {
	if g.oneIn(8) {
		return pick(g, integers...)
	}
	return g.someType((*typ).isInteger)
}
