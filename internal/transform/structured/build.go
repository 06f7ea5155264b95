package structured

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

func newFill(b *ir.Builder, value, out *ir.Value) *ir.Op {
	return linalg.NewNamed(b, "fill", []*ir.Value{value}, out)
}

func newCopy(b *ir.Builder, from, to *ir.Value) *ir.Op {
	return linalg.NewNamed(b, "copy", []*ir.Value{from}, to)
}

// newTranspose fills out, or a new tensor if that is nil, so that its dimension i is dimension order[i] of v.
func newTranspose(b *ir.Builder, v, out *ir.Value, order []int) *ir.Op {
	if out == nil {
		out = tensor.EmptyOf(b, v.Type().Elem(), perm.Pick(linalg.Sizes(b, v), order))
	}
	return linalg.NewNamed(b, "transpose", []*ir.Value{v}, out, ir.NamedAttr{Name: "permutation", Value: ir.Array(ir.I64, perm.Int64s(order)...)})
}

// corner returns the part of v that starts at its first element.
func corner(b *ir.Builder, v *ir.Value, sizes []shaped.Mixed) *ir.Value {
	box := shaped.Box(nil, sizes)
	return linalg.NewSlice(b, v, box, box.Shape())
}

// knownSizes returns the sizes of v, with numbers wherever they are known.
func knownSizes(b *ir.Builder, v *ir.Value) []shaped.Mixed {
	sizes := make([]shaped.Mixed, v.Type().Rank())
	for dim := range sizes {
		sizes[dim] = linalg.Size(b, v, dim)
	}
	return sizes
}

func shapeOf(sizes []shaped.Mixed) []int64 {
	shape, _ := shaped.Split(sizes)
	return shape
}

func mixed(b *ir.Builder, e linear.Expr) shaped.Mixed { return linear.EmitMixed(b, e)[0] }

// product multiplies sizes. It is a number only if all of them are, as the type of a reshape needs.
func product(b *ir.Builder, sizes ...shaped.Mixed) shaped.Mixed {
	all := linear.Const(1)
	for _, m := range sizes {
		all = linear.Mul(b, all, linalg.Expr(m))
	}
	if slices.Contains(shapeOf(sizes), ir.Dynamic) {
		return shaped.Dynamic(all.Emit(b))
	}
	return mixed(b, all)
}

func roundUp(b *ir.Builder, size, multiple shaped.Mixed) shaped.Mixed {
	return product(b, linalg.CeilDiv(b, size, multiple), multiple)
}

// consecutive returns the reassociation whose groups have the given lengths.
func consecutive(lengths ...int) (groups [][]int) {
	next := 0
	for _, n := range lengths {
		groups, next = append(groups, perm.UpTo(next + n)[next:]), next+n
	}
	return groups
}

func collapse(b *ir.Builder, v *ir.Value, groups [][]int) *ir.Value {
	def, t := tensor.CollapseShape, v.Type().WithShape(shaped.Collapsed(v.Type().Shape(), groups)...)
	if t.IsMemRef() {
		def = memref.CollapseShape
	}
	return shaped.NewCollapse(b, def, t, v, groups)
}

// expand splits the dimensions of a tensor into sizes.
func expand(b *ir.Builder, v *ir.Value, groups [][]int, sizes []shaped.Mixed) *ir.Value {
	t := v.Type().WithShape(shapeOf(sizes)...)
	return shaped.NewExpand(b, tensor.ExpandShape, t, shaped.CastTo(b, v, t.WithShape(shaped.Collapsed(t.Shape(), groups)...)), groups, sizes)
}

// replace puts tensors in the place of op's results, with the types of those.
func replace(b *ir.Builder, op *ir.Op, values ...*ir.Value) {
	values = slices.Clone(values)
	for i, v := range values {
		values[i] = shaped.CastTo(b, v, op.Result(i).Type())
	}
	op.ReplaceWith(values...)
}

// inherit gives op the attributes of old that are not part of its definition, by which a script may match it.
func inherit(op, old *ir.Op) *ir.Op {
	for _, a := range old.Attrs() {
		if !slices.Contains(old.Def.Props, a.Name) && a.Name != "operandSegmentSizes" && a.Name != "linalg.memoized_indexing_maps" {
			op.SetAttr(a.Name, a.Value)
		}
	}
	return op
}

// atMost makes sure that size is no more than limit: now if that is known, and else when the program runs.
func atMost(b *ir.Builder, size shaped.Mixed, limit int64, what string) error {
	switch bounds := linalg.Bounds(size); {
	case bounds.Lo > limit:
		return fmt.Errorf("cannot fit a size of %d in %s of %d", bounds.Lo, what, limit)
	case bounds.Hi > limit:
		cf.NewAssert(b, arith.Compare(b, arith.SLE, size.Emit(b), arith.Idx(b, limit)), fmt.Sprintf("a size does not fit in %s of %d", what, limit))
	}
	return nil
}

// attempt runs emit, which builds just before op. If that fails, it erases what was built.
func attempt(op *ir.Op, emit func(b *ir.Builder) error) error {
	last := op.Prev()
	err := emit(ir.Before(op))
	for err != nil && op.Prev() != last {
		op.Prev().Erase()
	}
	return err
}

// bareDims returns the dimensions of an operand whose subscript is just loop.
func bareDims(m *ir.AffineMap, loop int) (dims []int) {
	for dim, e := range m.Results {
		if d, ok := e.AsDim(); ok && d == loop {
			dims = append(dims, dim)
		}
	}
	return dims
}

// inSum reports whether loop is part of a longer subscript of m.
func inSum(m *ir.AffineMap, loop int) bool {
	return slices.ContainsFunc(m.Results, func(e *ir.AffineExpr) bool { return e.Kind != ir.AffineDim && e.UsesDim(loop) })
}

// substituted returns m in terms of n other loops, given each of its own.
func substituted(m *ir.AffineMap, n int, loops []*ir.AffineExpr) *ir.AffineMap {
	return m.Compose(ir.Map(n, 0, loops...))
}

// withOperands returns the description of a generic with as many inputs as s.
func withOperands(s *linalg.Structured, operands []*ir.Value, maps []*ir.AffineMap, its []linalg.Iterator) *linalg.Structured {
	n := len(operands) - len(s.Outputs)
	return &linalg.Structured{Inputs: operands[:n], Outputs: operands[n:], Maps: maps, Iterators: its}
}

// uniformPadding returns the one value with which a pad pads, or nil. It may emit a constant.
func uniformPadding(b *ir.Builder, pad *ir.Op) *ir.Value {
	v := pad.Body(0).Last().Arg(0)
	switch {
	case pad.Effects() == ir.Writes:
		return nil
	case !v.DefinedIn(pad):
		return v
	case v.Op() != nil && v.Op().Has(ir.ConstantLike):
		return b.Clone(v.Op(), ir.Mapping{}).Result(0)
	}
	return nil
}

func allAre(list []shaped.Mixed, n int64) bool {
	return !slices.ContainsFunc(list, func(m shaped.Mixed) bool { return linalg.Folded(m).Static != n })
}

// padUpTo adds value after the elements of v, up to the given sizes.
func padUpTo(b *ir.Builder, v *ir.Value, sizes []shaped.Mixed, value *ir.Value) *ir.Op {
	high := make([]shaped.Mixed, len(sizes))
	for dim, size := range sizes {
		high[dim] = linalg.Sub(b, size, linalg.Size(b, v, dim))
	}
	return tensor.NewPad(b, v, make([]shaped.Mixed, len(sizes)), high, shapeOf(sizes), func(*ir.Builder, []*ir.Value) *ir.Value { return value })
}
