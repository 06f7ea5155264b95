// Package size is the arithmetic of sizes that are known only when a model runs. A size is a polynomial in a normal
// form, so two that are computed in different ways, as by a Reshape and by the shape arithmetic before it, compare equal.
package size

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// Size is an integer of 64 bits that the host can compute. A truth is 0 or 1. Sizes that are == are always equal.
type Size struct {
	c   int64
	sum *sum // nil for a constant
}

// Table makes one sum or atom of those that are equal. Its zero value is ready.
type Table struct {
	sums  map[string]*sum
	atoms map[any]*atom
}

type sum struct {
	table *Table
	terms []term
	span  span
}

// term is a multiple of a product of atoms, which are in order.
type term struct {
	k     int64
	atoms []*atom
}

// atom is a size that is no polynomial of others.
type atom struct {
	id   int
	name string
	span span
	// An atom is read from source, or else is op on args.
	source *ir.Value
	read   func(b *ir.Builder) *ir.Value
	op     op
	args   [3]Size
}

// span holds the least and the greatest value. As floats they do not overflow.
type span struct{ lo, hi float64 }

var anything = span{math.MinInt64, math.MaxInt64}

func (s span) times(t span) span {
	a, b, c, d := s.lo*t.lo, s.lo*t.hi, s.hi*t.lo, s.hi*t.hi
	return span{min(a, b, c, d), max(a, b, c, d)}
}

// Of returns a constant.
func Of[N int | int64](n N) Size { return Size{c: int64(n)} }

// Read returns a size between lo and hi that read takes from source, as an index.
func (t *Table) Read(name string, source *ir.Value, lo, hi int64, read func(b *ir.Builder) *ir.Value) Size {
	a := &atom{name: name, span: span{float64(lo), float64(hi)}, source: source, read: read}
	return t.intern(a, a)
}

func (t *Table) intern(key any, a *atom) Size {
	if t.atoms == nil {
		t.atoms, t.sums = map[any]*atom{}, map[string]*sum{}
	}
	if t.atoms[key] == nil {
		a.id, t.atoms[key] = len(t.atoms), a
	}
	return t.polynomial([]term{{1, []*atom{t.atoms[key]}}})
}

func compareAtoms(a, b *atom) int { return cmp.Compare(a.id, b.id) }

func compareTerms(a, b term) int { return slices.CompareFunc(a.atoms, b.atoms, compareAtoms) }

// polynomial returns the sum of terms, which it reorders.
func (t *Table) polynomial(terms []term) (s Size) {
	slices.SortFunc(terms, compareTerms)
	var merged []term
	for _, x := range terms {
		switch last := len(merged) - 1; {
		case len(x.atoms) == 0:
			s.c += x.k
		case last >= 0 && compareTerms(merged[last], x) == 0:
			merged[last].k += x.k
		default:
			merged = append(merged, x)
		}
	}
	if merged = slices.DeleteFunc(merged, func(x term) bool { return x.k == 0 }); len(merged) == 0 {
		return s
	}
	var key []byte
	var total span
	for _, x := range merged {
		key = strconv.AppendInt(append(key, '+'), x.k, 10)
		product := span{float64(x.k), float64(x.k)}
		for _, a := range x.atoms {
			key, product = strconv.AppendInt(append(key, '*'), int64(a.id), 10), product.times(a.span)
		}
		total = span{total.lo + product.lo, total.hi + product.hi}
	}
	if t.sums[string(key)] == nil {
		t.sums[string(key)] = &sum{t, merged, total}
	}
	s.sum = t.sums[string(key)]
	return s
}

// terms returns a new list, with the constant as a term of no atoms.
func (s Size) terms() (terms []term) {
	if s.sum != nil {
		terms = slices.Clone(s.sum.terms)
	}
	if s.c != 0 {
		terms = append(terms, term{k: s.c})
	}
	return terms
}

func tableOf(sizes ...Size) *Table {
	for _, s := range sizes {
		if s.sum != nil {
			return s.sum.table
		}
	}
	return nil
}

func (s Size) span() span {
	total := span{float64(s.c), float64(s.c)}
	if s.sum != nil {
		total = span{total.lo + s.sum.span.lo, total.hi + s.sum.span.hi}
	}
	if total.lo < anything.lo || total.hi > anything.hi { // it may wrap
		return anything
	}
	return total
}

// lone returns the atom that s is, or nil.
func (s Size) lone() *atom {
	if s.sum == nil || s.c != 0 || len(s.sum.terms) != 1 || s.sum.terms[0].k != 1 || len(s.sum.terms[0].atoms) != 1 {
		return nil
	}
	return s.sum.terms[0].atoms[0]
}

// Const returns the value of a constant.
func (s Size) Const() (int64, bool) { return s.c, s.sum == nil }

// Is reports whether s is the constant n.
func (s Size) Is(n int64) bool { return s == Of(n) }

// Within reports whether s is sure to lie between lo and hi.
func (s Size) Within(lo, hi int64) bool { return atMost(Of(lo), s) && atMost(s, Of(hi)) }

// Past these a polynomial becomes an atom, so that no chain of ops makes a large one.
const (
	maxTerms  = 32
	maxDegree = 8
)

// Add returns s + t.
func (s Size) Add(t Size) Size {
	terms := append(s.terms(), t.terms()...)
	if len(terms) > maxTerms {
		return apply(opAdd, anything, s, t)
	}
	return tableOf(s, t).polynomial(terms)
}

// Sub returns s - t.
func (s Size) Sub(t Size) Size { return s.Add(t.Times(-1)) }

// Plus returns s + n.
func (s Size) Plus(n int) Size { return Size{s.c + int64(n), s.sum} }

// Times returns s * n.
func (s Size) Times(n int) Size { return s.Mul(Of(n)) }

// Mul returns s * t.
func (s Size) Mul(t Size) Size {
	var terms []term
	for _, x := range s.terms() {
		for _, y := range t.terms() {
			atoms := slices.Concat(x.atoms, y.atoms)
			slices.SortFunc(atoms, compareAtoms)
			if terms = append(terms, term{x.k * y.k, atoms}); len(terms) > maxTerms || len(atoms) > maxDegree {
				return apply(opMul, anything, s, t)
			}
		}
	}
	return tableOf(s, t).polynomial(terms)
}

// Product multiplies sizes.
func Product(sizes []Size) Size {
	product := Of(1)
	for _, s := range sizes {
		product = product.Mul(s)
	}
	return product
}

func (s Size) String() string {
	if s.sum == nil {
		return fmt.Sprint(s.c)
	}
	var parts []string
	for _, x := range s.terms() {
		var factors []string
		if x.k != 1 || len(x.atoms) == 0 {
			factors = append(factors, fmt.Sprint(x.k))
		}
		for _, a := range x.atoms {
			factors = append(factors, cmp.Or(a.name, "?"))
		}
		parts = append(parts, strings.Join(factors, "*"))
	}
	return strings.Join(parts, "+")
}
