package tmtensor

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// row is what is put in order: a tensor for each key.
type row struct {
	keys []*ir.Value
	// encode gives the values that are compared, from an element of each key.
	encode func(b *ir.Builder, elems []*ir.Value) []*ir.Value
	// decide is [row.precedes], or nil if there is one i32 and the greater comes first.
	decide func(b *ir.Builder, xs, ys []*ir.Value, tie *ir.Value) *ir.Value
}

func asIs(_ *ir.Builder, elems []*ir.Value) []*ir.Value { return elems }

// precedes says whether the encoded xs come before ys, and returns tie if neither does.
func (r row) precedes(b *ir.Builder, xs, ys []*ir.Value, tie *ir.Value) *ir.Value {
	if r.decide != nil {
		return r.decide(b, xs, ys, tie)
	}
	tie = arith.Binary(b, arith.AndI, tie, arith.Compare(b, arith.EQ, xs[0], ys[0]))
	return arith.Binary(b, arith.OrI, tie, arith.Compare(b, arith.SGT, xs[0], ys[0]))
}

// types returns those of the encoded values.
func (r row) types() (types []*ir.Type) {
	if r.decide == nil {
		return []*ir.Type{ir.I32}
	}
	for _, key := range r.keys {
		types = append(types, key.Type().Elem())
	}
	return types
}

// row returns the keys that the body looks at, and how they are compared.
func (o ordering) row() row {
	if r, ok := o.byOneNumber(); ok {
		return r
	}
	var used []int
	r := row{encode: asIs}
	for i, key := range o.keys {
		if i == 0 || !o.body.Arg(2*i).Unused() || !o.body.Arg(2*i+1).Unused() {
			used, r.keys = append(used, i), append(r.keys, key)
		}
	}
	if o.ranks != nil {
		r.keys = append(r.keys, o.ranks)
	}
	r.decide = func(b *ir.Builder, xs, ys []*ir.Value, tie *ir.Value) *ir.Value {
		if n := len(used); o.ranks != nil {
			tie = arith.Choose(b, arith.Compare(b, arith.EQ, xs[n], ys[n]), tie, arith.Compare(b, arith.SLT, xs[n], ys[n]))
		}
		all := func(elems []*ir.Value) []*ir.Value {
			filled := make([]*ir.Value, len(o.keys))
			for i, key := range used {
				filled[key] = elems[i]
			}
			return filled
		}
		return o.decide(b, all(xs), all(ys), o.decide(b, all(nanAsGreatest(b, xs)), all(nanAsGreatest(b, ys)), tie))
	}
	return r
}

// byOneNumber returns a row of i32, if the body only compares one key that has at most 32 bits.
func (o ordering) byOneNumber() (row, bool) {
	compare := o.body.First()
	if o.ranks != nil || !compare.Is(arith.CmpF, arith.CmpI) || compare.Next() != o.body.Last() || o.body.Last().Arg(0).Op() != compare {
		return row{}, false
	}
	x, y := slices.Index(o.body.Args(), compare.Arg(0)), slices.Index(o.body.Args(), compare.Arg(1))
	t, predicate := compare.Arg(0).Type(), compare.IntAttr("predicate")
	greater := slices.Contains([]arith.Predicate{arith.SGT, arith.SGE, arith.UGT, arith.UGE}, arith.Predicate(predicate))
	less := slices.Contains([]arith.Predicate{arith.SLT, arith.SLE, arith.ULT, arith.ULE}, arith.Predicate(predicate))
	if compare.Is(arith.CmpF) {
		greater = slices.Contains([]arith.FloatPredicate{arith.OGT, arith.OGE, arith.FUGT, arith.FUGE}, arith.FloatPredicate(predicate))
		less = slices.Contains([]arith.FloatPredicate{arith.OLT, arith.OLE, arith.FULT, arith.FULE}, arith.FloatPredicate(predicate))
	}
	if min(x, y) < 0 || x^y != 1 || t == ir.Index || t.Width() > 32 || greater == less {
		return row{}, false
	}
	return row{keys: o.keys[x/2:][:1], encode: func(b *ir.Builder, elems []*ir.Value) []*ir.Value {
		v := ordinal(b, elems[0], arith.Predicate(predicate) >= arith.ULT)
		if greater != (x < y) {
			v = arith.Binary(b, arith.XOrI, v, arith.Int(b, ir.I32, -1))
		}
		return []*ir.Value{v}
	}}, true
}

// ordinal returns a signed i32 that grows with x. The two zeros have the same, and so have all NaNs, above any number's.
func ordinal(b *ir.Builder, x *ir.Value, unsigned bool) *ir.Value {
	widen := func(def *ir.OpDef, t *ir.Type) *ir.Value {
		if x.Type() == t {
			return x
		}
		return b.Value(def, t, x)
	}
	word := func(n int64) *ir.Value { return arith.Int(b, ir.I32, n) }
	switch {
	case x.Type().IsFloat():
	case unsigned:
		return arith.Binary(b, arith.XOrI, widen(arith.ExtUI, ir.I32), word(math.MinInt32))
	default:
		return widen(arith.ExtSI, ir.I32)
	}
	const infinity = 0x7F800000
	bits := b.Value(arith.Bitcast, ir.I32, widen(arith.ExtF, ir.F32))
	size, sign := arith.Binary(b, arith.AndI, bits, word(math.MaxInt32)), arith.Binary(b, arith.ShRSI, bits, word(31))
	signed := arith.Binary(b, arith.SubI, arith.Binary(b, arith.XOrI, size, sign), sign)
	return arith.Choose(b, arith.Compare(b, arith.SGT, size, word(infinity)), word(infinity+1), signed)
}

// decide asks the body both ways round, so that it may be strict or not, and returns tie if the answers are the same.
func (o ordering) decide(b *ir.Builder, xs, ys []*ir.Value, tie *ir.Value) *ir.Value {
	ask := func(xs, ys []*ir.Value) *ir.Value {
		var args []*ir.Value
		for i := range xs {
			args = append(args, xs[i], ys[i])
		}
		return b.CloneBody(o.body, args...)[0]
	}
	forward, backward := ask(xs, ys), ask(ys, xs)
	return arith.Choose(b, arith.Compare(b, arith.EQ, forward, backward), tie, forward)
}

// nanAsGreatest turns a NaN into infinity and other floats into zero. A plain comparison finds a NaN
// tied with every number, which is no order; on these it puts a NaN above them, as PyTorch does.
func nanAsGreatest(b *ir.Builder, elems []*ir.Value) []*ir.Value {
	elems = slices.Clone(elems)
	for i, x := range elems {
		if t := x.Type(); t.IsFloat() {
			elems[i] = arith.Choose(b, arith.CompareF(b, arith.UNO, x, x), arith.Const(b, arith.Greatest(t)), arith.Zero(b, t))
		}
	}
	return elems
}
