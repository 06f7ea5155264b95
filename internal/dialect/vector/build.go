package vector

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// NewTransferRead reads lanes elements along the last dimension of a tensor or memref, all of which are inside it.
func NewTransferRead(b *ir.Builder, lanes int64, base *ir.Value, at []*ir.Value) *ir.Value {
	t, padding := ir.VectorType(base.Type().Elem(), lanes), arith.Zero(b, base.Type().Elem())
	op := b.NewGrouped(TransferRead, []*ir.Type{t}, []*ir.Value{base}, at, []*ir.Value{padding}, nil)
	return setInBounds(op, base.Type(), t).Result(0)
}

// NewTransferWrite is the inverse of [NewTransferRead]. It returns the new tensor, or nil for a memref.
func NewTransferWrite(b *ir.Builder, value, base *ir.Value, at []*ir.Value) *ir.Value {
	op := b.NewGrouped(TransferWrite, nil, []*ir.Value{value}, []*ir.Value{base}, at, nil)
	setInBounds(op, base.Type(), value.Type())
	if base.Type().IsMemRef() {
		return nil
	}
	op.AddResults(base.Type())
	return op.Result(0)
}

func setInBounds(op *ir.Op, base, vector *ir.Type) *ir.Op {
	return op.SetAttr(permutationMap, minorIdentity(base, vector)).SetAttr(inBounds, ir.List(ir.BoolAttr(true)))
}

// KindOf is the inverse of [Combiner]. It returns "" if no kind stands for def.
func KindOf(def *ir.OpDef, t *ir.Type) string {
	kinds := []string{"add", "mul", "and", "or", "xor", "minsi", "maxsi", "minui", "maxui", "minnumf", "maxnumf", "minimumf", "maximumf"}
	if i := slices.IndexFunc(kinds, func(kind string) bool { return def != nil && Combiner(kind, t) == def }); i >= 0 {
		return kinds[i]
	}
	return ""
}

// NewReduction combines acc with the elements of a vector; see [Kind].
func NewReduction(b *ir.Builder, kind string, vector, acc *ir.Value) *ir.Value {
	return b.New(Reduction, []*ir.Type{acc.Type()}, vector, acc).SetAttr("kind", KindAttr(kind)).Result(0)
}

// KindAttr returns the attribute that holds a [Kind].
func KindAttr(kind string) ir.Attr { return ir.DialectAttr{Name: "vector.kind", Body: kind} }

// NewContraction combines acc with the products of two factors. Each of maps selects the loops of one operand, and those that acc lacks are reduced.
func NewContraction(b *ir.Builder, kind string, lhs, rhs, acc *ir.Value, maps ...*ir.AffineMap) *ir.Op {
	iterators := make([]ir.Attr, maps[2].Dims)
	for loop := range iterators {
		word := "reduction"
		if maps[2].UsesDim(loop) {
			word = "parallel"
		}
		iterators[loop] = ir.DialectAttr{Name: "vector.iterator_type", Body: word}
	}
	return b.New(Contraction, []*ir.Type{acc.Type()}, lhs, rhs, acc).
		SetAttr("indexing_maps", ir.List(maps...)).SetAttr("iterator_types", ir.List(iterators...)).SetAttr("kind", KindAttr(kind))
}

// NewTranspose returns the vector whose dimension i is dimension order[i] of v.
func NewTranspose(b *ir.Builder, v *ir.Value, order []int) *ir.Value {
	shape, permutation := make([]int64, len(order)), make([]int64, len(order))
	for i, d := range order {
		shape[i], permutation[i] = v.Type().Shape()[d], int64(d)
	}
	return b.New(Transpose, []*ir.Type{v.Type().WithShape(shape...)}, v).SetAttr("permutation", ir.Array(ir.I64, permutation...)).Result(0)
}

// NewMask puts op, whose results have no uses yet, in a vector.mask, which it returns.
func NewMask(op *ir.Op, mask *ir.Value) *ir.Op {
	masked := ir.Before(op).New(Mask, ir.TypesOf(op.Results()), mask)
	inner := ir.AtEnd(masked.AddRegion().AddBlock(), op.Loc)
	inner.New(Yield, nil, inner.Insert(op).Results()...)
	return masked
}
