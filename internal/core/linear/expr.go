// Package linear does index arithmetic on paper, so that only what cannot be simplified is emitted.
package linear

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// Term is K times an index value.
type Term struct {
	V *ir.Value
	K int64
}

// Expr is a sum of terms and a constant. Each value appears once, with a factor other than zero. It is immutable.
type Expr struct {
	Terms []Term
	C     int64
}

// Const returns the constant c.
func Const(c int64) Expr { return Expr{C: c} }

// Atom returns v as one term, however it is computed.
func Atom(v *ir.Value) Expr {
	if c, ok := v.ConstantInt(); ok {
		return Const(c)
	}
	return Expr{Terms: []Term{{v, 1}}}
}

// fuel bounds the ops that one query visits, since shared operands could make it exponential.
const fuel = 64

// Of returns the index v, seen through additions, subtractions and multiplications by constants.
// The sum equals v but for wrapping, which is enough for an address. See also [Ranges.Sum].
func Of(v *ir.Value) Expr {
	return Through(v, func(op *ir.Op) bool { return !isCast(op) })
}

// Through is [Of] for the sums, products and casts of integers that open accepts.
// The terms behind a cast have its operand's type, so such a sum cannot be emitted as it is.
func Through(v *ir.Value, open func(op *ir.Op) bool) Expr {
	left := fuel
	return decompose(v, open, &left)
}

func decompose(v *ir.Value, open func(op *ir.Op) bool, left *int) Expr {
	op := v.Op()
	if *left--; *left < 0 || !op.Is(arith.AddI, arith.SubI, arith.MulI) && !isCast(op) || !open(op) {
		return Atom(v)
	}
	x := decompose(op.Arg(0), open, left)
	if op.NumArgs() == 1 {
		return x
	}
	y := decompose(op.Arg(1), open, left)
	switch {
	case op.Is(arith.AddI):
		return x.Add(y)
	case op.Is(arith.SubI):
		return x.Sub(y)
	case y.IsConst():
		return x.Scale(y.C)
	case x.IsConst():
		return y.Scale(x.C)
	}
	return Atom(v)
}

// IsConst reports whether e has no terms.
func (e Expr) IsConst() bool { return len(e.Terms) == 0 }

// Is reports whether e is the constant c.
func (e Expr) Is(c int64) bool { return len(e.Terms) == 0 && e.C == c }

// Plus returns e + c.
func (e Expr) Plus(c int64) Expr { return Expr{e.Terms, e.C + c} }

// Add returns e + f.
func (e Expr) Add(f Expr) Expr {
	if f.IsConst() {
		return e.Plus(f.C)
	}
	if e.IsConst() {
		return f.Plus(e.C)
	}
	terms := append(make([]Term, 0, len(e.Terms)+len(f.Terms)), e.Terms...)
	for _, t := range f.Terms {
		if i := slices.IndexFunc(terms, func(u Term) bool { return u.V == t.V }); i < 0 {
			terms = append(terms, t)
		} else if terms[i].K += t.K; terms[i].K == 0 {
			terms = slices.Delete(terms, i, i+1)
		}
	}
	return Expr{terms, e.C + f.C}
}

// Sub returns e - f.
func (e Expr) Sub(f Expr) Expr { return e.Add(f.Scale(-1)) }

// Scale returns e * k.
func (e Expr) Scale(k int64) Expr {
	switch k {
	case 0:
		return Expr{}
	case 1:
		return e
	}
	terms := slices.Clone(e.Terms)
	for i := range terms {
		terms[i].K *= k
	}
	return Expr{slices.DeleteFunc(terms, func(t Term) bool { return t.K == 0 }), e.C * k} // a factor can wrap to zero
}

// With returns e with some of its values replaced.
func (e Expr) With(values map[*ir.Value]Expr) Expr {
	sum := Const(e.C)
	for _, t := range e.Terms {
		value, ok := values[t.V]
		if !ok {
			value = Atom(t.V)
		}
		sum = sum.Add(value.Scale(t.K))
	}
	return sum
}

// Factor returns the greatest number that is known to divide e.
func (e Expr) Factor() int64 { return GCD(e.Step(), e.C) }

// Equal reports whether e and f are the same sum.
func (e Expr) Equal(f Expr) bool {
	return e.C == f.C && len(e.Terms) == len(f.Terms) &&
		!slices.ContainsFunc(e.Terms, func(t Term) bool { return !slices.Contains(f.Terms, t) })
}

// Step returns the greatest number that divides the factor of every term, or 0 if there are no terms.
func (e Expr) Step() (step int64) {
	for _, t := range e.Terms {
		step = GCD(step, t.K)
	}
	return step
}

// MultipleOf reports whether e is a multiple of n whatever its values are.
func (e Expr) MultipleOf(n int64) bool { return e.Step()%n == 0 && e.C%n == 0 }

// GCD returns the greatest common divisor, which is not negative. In place of 2^63 it gives 2^62.
func GCD(a, b int64) int64 {
	if a&(a-1) == 0 {
		a, b = b, a
	}
	for b != 0 {
		if b > 0 && b&(b-1) == 0 {
			return (a | b) & -(a | b) // the search for a schedule asks this millions of times, and dividing is slow
		}
		a, b = b, a%b
	}
	if a == math.MinInt64 {
		return 1 << 62
	}
	return max(a, -a)
}

// Emit returns a value that equals e. Terms from outer blocks are added first, so that their sum can be hoisted.
func (e Expr) Emit(b *ir.Builder) *ir.Value {
	terms := slices.Clone(e.Terms)
	slices.SortStableFunc(terms, func(s, t Term) int { return Depth(s.V) - Depth(t.V) })
	var sum *ir.Value
	for _, t := range terms {
		v := t.V
		if t.K == -1 && sum != nil {
			sum = arith.Binary(b, arith.SubI, sum, v)
			continue
		}
		if t.K != 1 {
			v = arith.Binary(b, arith.MulI, v, arith.Idx(b, t.K))
		}
		if sum != nil {
			v = arith.Binary(b, arith.AddI, sum, v)
		}
		sum = v
	}
	switch {
	case sum == nil:
		return arith.Idx(b, e.C)
	case e.C == 0:
		return sum
	}
	return arith.Binary(b, arith.AddI, sum, arith.Idx(b, e.C))
}

// EmitAll emits each of exprs.
func EmitAll(b *ir.Builder, exprs []Expr) []*ir.Value {
	values := make([]*ir.Value, len(exprs))
	for i, e := range exprs {
		values[i] = e.Emit(b)
	}
	return values
}

// OfAll applies [Of] to each of values.
func OfAll(values []*ir.Value) []Expr {
	exprs := make([]Expr, len(values))
	for i, v := range values {
		exprs[i] = Of(v)
	}
	return exprs
}

// Depth returns the number of ops around the definition of v.
func Depth(v *ir.Value) (depth int) {
	for op := v.Block().Parent(); op != nil; op = op.Parent() {
		depth++
	}
	return depth
}

// AfterDefinition returns a builder at the first place where v can be used.
func AfterDefinition(v *ir.Value) *ir.Builder {
	if v.Op() != nil {
		return ir.After(v.Op())
	}
	return ir.AtStart(v.Block(), v.Block().Parent().Loc)
}

// Mixed returns a list that op keeps partly in the operand group name and partly in the attribute static_name.
func Mixed(op *ir.Op, name string) []Expr {
	var exprs []Expr
	for _, m := range shaped.List(op, name, "static_"+name) {
		if m.Value != nil {
			exprs = append(exprs, Of(m.Value))
		} else {
			exprs = append(exprs, Const(m.Static))
		}
	}
	return exprs
}

// EmitMixed returns each expression as a static number if it is one, and otherwise as a value.
func EmitMixed(b *ir.Builder, exprs ...Expr) []shaped.Mixed {
	list := make([]shaped.Mixed, len(exprs))
	for i, e := range exprs {
		if list[i] = shaped.Static(e.C); !e.IsConst() {
			list[i] = shaped.Dynamic(e.Emit(b))
		}
	}
	return list
}
