package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// Attr is constant data attached to an op. String returns its MLIR spelling.
// A [*Type] and an [*AffineMap] are attributes too. Equal attributes compare
// equal with ==, except for [*DenseAttr].
type Attr interface{ String() string }

// NamedAttr is an entry of a dictionary.
type NamedAttr struct {
	Name  string
	Value Attr
}

// ScalarAttr is an integer, a boolean or a float.
type ScalarAttr struct {
	Type *Type
	Bits uint64
}

// IntAttr returns v as an attribute of the integer type t.
func IntAttr(t *Type, v int64) ScalarAttr { return ScalarAttr{t, t.IntBits(v)} }

// FloatAttr returns v, rounded, as an attribute of the float type t.
func FloatAttr(t *Type, v float64) ScalarAttr { return ScalarAttr{t, t.FloatBits(v)} }

// BoolAttr returns true or false.
func BoolAttr(v bool) ScalarAttr {
	if v {
		return ScalarAttr{I1, 1}
	}
	return ScalarAttr{I1, 0}
}

// Int returns the signed value of an integer; that of true is -1.
func (a ScalarAttr) Int() int64 { return a.Type.IntValue(a.Bits) }

// Float returns the value of a float.
func (a ScalarAttr) Float() float64 { return a.Type.FloatValue(a.Bits) }

func (a ScalarAttr) String() string {
	if a.Type == I1 {
		return terse(a)
	}
	return a.Type.literal(a.Bits) + " : " + a.Type.text
}

// terse leaves out a type that the parser would assume.
func terse(a Attr) string {
	if s, ok := a.(ScalarAttr); ok && (s.Type == I1 || s.Type == I64) {
		return s.Type.literal(s.Bits)
	}
	return a.String()
}

// UnitAttr is an attribute whose presence is its only meaning.
type UnitAttr struct{}

func (UnitAttr) String() string { return "unit" }

// StringAttr is a string of bytes.
type StringAttr string

func (a StringAttr) String() string {
	var s strings.Builder
	s.WriteByte('"')
	for _, c := range []byte(a) {
		switch {
		case c == '\\':
			s.WriteString(`\\`)
		case c == '"' || c < ' ' || c > '~':
			fmt.Fprintf(&s, `\%02X`, c)
		default:
			s.WriteByte(c)
		}
	}
	s.WriteByte('"')
	return s.String()
}

// nameText quotes a name only if it has to.
func nameText(name string) string {
	if name == "" || !isIdentStart(name[0]) || slices.ContainsFunc([]byte(name), func(c byte) bool { return !isIdentPart(c) }) {
		return StringAttr(name).String()
	}
	return name
}

// SymbolAttr refers to a symbol, @Name, or to one inside it, @Name::@Nested.
type SymbolAttr struct{ Name, Nested string }

func (a SymbolAttr) String() string {
	if a.Nested != "" {
		return "@" + nameText(a.Name) + "::@" + nameText(a.Nested)
	}
	return "@" + nameText(a.Name)
}

// DialectAttr is #Name<Body>, such as #arith.fastmath<fast> or #gpu<dim x>. The body is kept as text.
type DialectAttr struct{ Name, Body string }

func (a DialectAttr) String() string {
	if a.Body == "" {
		return "#" + a.Name
	}
	return "#" + a.Name + "<" + a.Body + ">"
}

// spelled gives an interned attribute its identity.
type spelled struct{ text string }

func (s *spelled) String() string { return s.text }

// ListAttr is [a, b, ...]. Make one with [List].
type ListAttr struct {
	spelled
	Elems []Attr
}

// List returns the list of elems.
func List[T Attr](elems ...T) *ListAttr {
	list := make([]Attr, len(elems))
	for i, e := range elems {
		list[i] = e
	}
	text := "[" + join(list, terse) + "]"
	return lists.intern(text, func() *ListAttr { return &ListAttr{spelled{text}, list} })
}

// Elems returns the elements of a list, and nil for anything else. The slice must not be changed.
func Elems(a Attr) []Attr {
	if list, ok := a.(*ListAttr); ok {
		return list.Elems
	}
	return nil
}

// DictAttr is {name = a, ...}. Make one with [Dict].
type DictAttr struct {
	spelled
	Entries []NamedAttr
}

// Dict returns the dictionary of entries, sorted by name.
func Dict(entries ...NamedAttr) *DictAttr {
	entries = slices.SortedFunc(slices.Values(entries), func(a, b NamedAttr) int { return strings.Compare(a.Name, b.Name) })
	text := dictText(entries)
	return dicts.intern(text, func() *DictAttr { return &DictAttr{spelled{text}, entries} })
}

// Get returns the entry called name, or nil.
func (a *DictAttr) Get(name string) Attr { return lookup(a.Entries, name) }

func lookup(entries []NamedAttr, name string) Attr {
	for _, e := range entries {
		if e.Name == name {
			return e.Value
		}
	}
	return nil
}

func dictText(entries []NamedAttr) string {
	return "{" + join(entries, func(e NamedAttr) string {
		if e.Value == (UnitAttr{}) {
			return nameText(e.Name)
		}
		return nameText(e.Name) + " = " + e.Value.String()
	}) + "}"
}

// ArrayAttr is array<i64: 1, 2, ...>. Make one with [Array].
// The values of an array of floats are their bits.
type ArrayAttr struct {
	spelled
	Elem   *Type
	Values []int64
}

// Array returns the array of values of the scalar type elem.
func Array(elem *Type, values ...int64) *ArrayAttr {
	hash := uint64(elem.width)
	for _, v := range values {
		hash = 31*hash + uint64(v) + 1
	}
	recent := &recentArrays[hash%uint64(len(recentArrays))]
	a := recent.Load()
	if a == nil || a.Elem != elem || !slices.Equal(a.Values, values) {
		a = internArray(elem, slices.Clip(slices.Clone(values)))
		recent.Store(a)
	}
	return a
}

// recentArrays spares spelling out the few arrays, such as sizes of operand groups, that most ops have.
var recentArrays [127]atomic.Pointer[ArrayAttr]

func internArray(elem *Type, values []int64) *ArrayAttr {
	text := "array<" + elem.text
	if len(values) > 0 {
		text += ": " + join(values, func(v int64) string { return elem.literal(uint64(v)) })
	}
	text += ">"
	return arrays.intern(text, func() *ArrayAttr { return &ArrayAttr{spelled{text}, elem, values} })
}

// StridedAttr is the memref layout strided<[...], offset: n>. Make one with [Strided].
type StridedAttr struct {
	spelled
	Strides []int64
	Offset  int64
}

// Strided returns the layout with the given strides and offset, which may be Dynamic.
func Strided(strides []int64, offset int64) *StridedAttr {
	text := "strided<[" + join(strides, sizeText) + "]"
	if offset != 0 {
		text += ", offset: " + sizeText(offset)
	}
	text += ">"
	return layouts.intern(text, func() *StridedAttr { return &StridedAttr{spelled{text}, slices.Clone(strides), offset} })
}

// Ints returns the integers in an array, a list of integers or a small dense attribute, and nil for anything else.
func Ints(a Attr) []int64 {
	var values []int64
	switch a := a.(type) {
	case *ArrayAttr:
		return a.Values
	case *ListAttr:
		for _, e := range a.Elems {
			s, ok := e.(ScalarAttr)
			if !ok {
				return nil
			}
			values = append(values, s.Int())
		}
	case *DenseAttr:
		if n := a.Type.NumElements(); a.Data != nil && n <= 1<<16 {
			for i := range int(n) {
				values = append(values, a.At(i).Int())
			}
		}
	}
	return values
}

func intText(v int64) string { return strconv.FormatInt(v, 10) }
