package openacc

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// span is a half-open range.
type span struct{ first, end linear.Expr }

func (s span) equal(t span) bool { return s.first.Equal(t.first) && s.end.Equal(t.end) }

// section is the part of a memref of the host that a clause names.
type section struct {
	variable *ir.Value
	box      []span // in each dimension
	// flat is the range of the variable's base that the box lies in, and count its number of elements.
	flat  span
	count linear.Expr
	// all is set if the box is all of the variable, and whole if that is all of its base.
	all, whole bool
}

func (s section) equal(t section) bool {
	return s.whole && t.whole && base(s.variable) == base(t.variable) || s.variable == t.variable && slices.EqualFunc(s.box, t.box, span.equal)
}

func (s section) definedIn(op *ir.Op) bool {
	inside := func(t linear.Term) bool { return t.V.DefinedIn(op) }
	return s.variable.DefinedIn(op) || slices.ContainsFunc(append([]span{s.flat, {end: s.count}}, s.box...), func(r span) bool {
		return slices.ContainsFunc(r.first.Terms, inside) || slices.ContainsFunc(r.end.Terms, inside)
	})
}

// part returns one operand of an acc.bounds, or fallback.
func part(b *ir.Builder, bounds *ir.Op, name string, fallback linear.Expr) linear.Expr {
	if given := bounds.Group(name); len(given) > 0 {
		return linear.Of(arith.AsIndex(b, given[0]))
	}
	return fallback
}

func boundsOf(user *ir.Op, v *ir.Value) *ir.Op {
	if !v.Op().Is(acc.Bounds) {
		panic(user.Errorf("needs bounds that come straight from an acc.bounds"))
	}
	return v.Op()
}

func spanOf(b *ir.Builder, bounds *ir.Op) span {
	first := part(b, bounds, "lowerbound", linear.Expr{})
	last := first.Add(part(b, bounds, "extent", linear.Expr{})).Plus(-1)
	return span{first, part(b, bounds, "upperbound", last).Plus(1)}
}

// lowerGetters resolves the ops by which inlined recipes read bounds.
func lowerGetters(fn *ir.Op) {
	for op := range fn.Walk() {
		if !op.Is(acc.GetLowerbound, acc.GetUpperbound, acc.GetExtent, acc.GetStride) {
			continue
		}
		b, bounds := ir.Before(op), boundsOf(op, op.Arg(0))
		s := spanOf(b, bounds)
		op.ReplaceWith(map[*ir.OpDef]linear.Expr{
			acc.GetLowerbound: s.first, acc.GetUpperbound: s.end.Plus(-1),
			acc.GetExtent: part(b, bounds, "extent", s.end.Sub(s.first)), acc.GetStride: part(b, bounds, "stride", linear.Const(1)),
		}[op.Def].Emit(b))
	}
}

// section returns the part of variable that op names by bounds, or all of it.
func (t *table) section(l logic, op *ir.Op, variable *ir.Value, bounds []*ir.Value) section {
	rank := variable.Type().Rank()
	if len(bounds) > 0 && len(bounds) != rank {
		panic(op.Errorf("has %d bounds for a variable of rank %d", len(bounds), rank))
	}
	t.checkChoices(op, variable)
	b, v := l.Builder, t.views.Of(variable)
	s := section{variable: variable, flat: span{v.Offset, v.Offset.Plus(1)}, count: linear.Const(1), all: true}
	for d, size := range v.Sizes {
		r := span{end: size}
		if len(bounds) > 0 {
			given := boundsOf(op, bounds[rank-1-d])
			if stride := part(b, given, "stride", linear.Const(1)); d == rank-1 && stride.IsConst() && stride.C != 1 && given.IntAttr("strideInBytes") == 0 {
				panic(given.Errorf("is not supported with a stride of %d: a section must be contiguous", stride.C))
			}
			r = spanOf(b, given)
			r = span{t.sizesIn(r.first), t.sizesIn(r.end)}
			outside := l.or(l.or(l.less(r.first, linear.Expr{}), l.less(size, r.end)), l.less(r.end, r.first))
			l.require(op, l.not(outside), "has bounds outside its variable")
		}
		low, high := linear.Mul(b, r.first, v.Strides[d]), linear.Mul(b, r.end.Plus(-1), v.Strides[d])
		if v.Strides[d].Bounds().Hi < 0 {
			low, high = high, low
		}
		s.box, s.flat = append(s.box, r), span{s.flat.first.Add(low), s.flat.end.Add(high)}
		s.count, s.all = linear.Mul(b, s.count, r.end.Sub(r.first)), s.all && r.equal(span{end: size})
	}
	s.whole = s.all && isWhole(variable)
	return s
}

// isWhole reports whether v shows all of its base.
func isWhole(v *ir.Value) bool {
	for v.Op().Is(memref.Cast, memref.CollapseShape, memref.ExpandShape, memref.AssumeAlignment) {
		v = v.Op().Arg(0)
	}
	return v == base(v)
}

// checkChoices refuses a variable that control flow chooses, unless a number can tell at run time which memory it is.
func (t *table) checkChoices(op *ir.Op, variable *ir.Value) {
	seen := map[*ir.Value]bool{}
	for work := view.Choices(base(variable)); len(work) > 0; work = work[1:] {
		v := base(work[0])
		if !isWhole(work[0]) || view.Choices(v) == nil && v.Block() != t.fn.Body(0) {
			panic(op.Errorf("is not supported on a memref that control flow chooses among views, or among buffers that it allocates"))
		}
		if !seen[v] {
			seen[v], work = true, append(work, view.Choices(v)...)
		}
	}
}

// sizesIn replaces the sizes of memrefs in e by the terms that sections use for them.
func (t *table) sizesIn(e linear.Expr) linear.Expr {
	sizes := map[*ir.Value]linear.Expr{}
	for _, term := range e.Terms {
		if dim := term.V.DefinedBy(memref.Dim); dim != nil {
			if d, ok := dim.Arg(1).ConstantInt(); ok && d >= 0 && d < int64(dim.Arg(0).Type().Rank()) {
				sizes[term.V] = t.views.Of(t.toHost.get(dim.Arg(0))).Sizes[d]
			}
		}
	}
	return e.With(sizes)
}

// of returns the section's elements in v, which is its variable on either side.
func (s section) of(b *ir.Builder, v *ir.Value) *ir.Value {
	if s.all {
		return v
	}
	var offsets, sizes []linear.Expr
	for _, r := range s.box {
		offsets, sizes = append(offsets, r.first), append(sizes, r.end.Sub(r.first))
	}
	box := shaped.Box(linear.EmitMixed(b, offsets...), linear.EmitMixed(b, sizes...))
	return memref.NewSubView(b, v, box, box.Shape())
}

// relate returns whether two sections may share elements, and whether outer has all those of inner.
func (t *table) relate(l logic, outer, inner section) (meet, covers truth) {
	same := yes
	if x, y := base(outer.variable), base(inner.variable); x != y {
		if !shareOrigin(x, y) {
			return no, no
		}
		same = truthOf(arith.Compare(l.Builder, arith.EQ, t.toNumber.get(x), t.toNumber.get(y)))
	}
	if outer.whole || outer.equal(inner) {
		return same, same
	}
	meet, covers = same, same
	xs, ys := outer.box, inner.box
	if outer.variable != inner.variable {
		xs, ys = []span{outer.flat}, []span{inner.flat}
		covers = l.and(covers, l.not(l.less(outer.count, outer.flat.end.Sub(outer.flat.first))))
	}
	for d, x := range xs {
		if !inner.whole {
			meet = l.and(meet, l.and(l.less(x.first, ys[d].end), l.less(ys[d].first, x.end)))
		}
		covers = l.and(covers, l.not(l.or(l.less(ys[d].first, x.first), l.less(x.end, ys[d].end))))
	}
	return meet, covers
}

func shareOrigin(x, y *ir.Value) bool {
	ys := origins(y)
	return slices.ContainsFunc(origins(x), func(v *ir.Value) bool { return slices.Contains(ys, v) })
}
