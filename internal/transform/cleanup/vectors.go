package cleanup

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/internal/transform/vectors"
	"github.com/spvgen/spvgen/ir"
)

func vectorPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On(vector.Mask, "full-mask", func(b *ir.Builder, op *ir.Op) bool {
			if !isFull(op.Arg(0)) {
				return false
			}
			op.ReplaceWith(b.MoveBody(op.Body(0))...)
			return true
		}),
		rewrite.On(vector.TransferRead, "read-after-write", ReadAfterWrite),
		rewrite.On(vector.TransferRead, "sharpen-transfer", sharpenTransfer),
		rewrite.On(vector.TransferWrite, "sharpen-transfer", sharpenTransfer),
		rewrite.On(vector.Extract, "extract-of-insert", extractOfInsert),
		rewrite.On(vector.ShapeCast, "cast-of-cast", func(_ *ir.Builder, op *ir.Op) bool {
			inner := op.Arg(0).DefinedBy(vector.ShapeCast)
			switch {
			case op.Arg(0).Type() == op.Result(0).Type():
				op.ReplaceWith(op.Arg(0))
			case inner != nil:
				op.SetArg(0, inner.Arg(0))
			default:
				return false
			}
			return true
		}),
	}
}

// isFull reports whether a mask is known to be true everywhere.
func isFull(mask *ir.Value) bool {
	shape, op := mask.Type().Shape(), mask.Op()
	switch {
	case op.Is(vector.ConstantMask):
		return slices.Equal(ir.Ints(op.Attr("mask_dim_sizes")), shape)
	case op.Is(vector.CreateMask):
		return slices.EqualFunc(op.Args(), shape, func(v *ir.Value, n int64) bool { return linear.Atom(v).Bounds().Lo >= n })
	}
	bit, ok := arith.Splat(mask)
	return ok && bit.Bits == 1
}

// sharpenTransfer drops a full mask and a cast of the tensor that is written, and notes the dimensions that are in bounds.
func sharpenTransfer(_ *ir.Builder, op *ir.Op) (changed bool) {
	if mask := op.Group("mask"); len(mask) > 0 && isFull(mask[0]) {
		vectors.SetMask(op)
		changed = true
	}
	if op.Is(vector.TransferWrite) && op.NumResults() == 1 && !op.Parent().Is(vector.Mask) && sharper(op.Arg(1)) != op.Arg(1) {
		op.SetArg(1, sharper(op.Arg(1)))
		retype(op.Result(0), op.Arg(1).Type())
		changed = true
	}
	t, shape, at := vector.TransferOf(op), op.Group("base")[0].Type().Shape(), op.Group("indices")
	for i, d := range t.Dims {
		if !t.InBounds[i] && shape[d] != ir.Dynamic && simplify.AtMost(linear.Const(0), linear.Of(at[d])) &&
			simplify.AtMost(linear.Of(at[d]).Plus(t.Shape[i]), linear.Const(shape[d])) {
			t.InBounds[i], changed = true, true
			vectors.Describe(op, t)
		}
	}
	return changed
}

// ReadAfterWrite gives a read of a tensor the vector that was just written there.
func ReadAfterWrite(_ *ir.Builder, op *ir.Op) bool {
	write := op.Arg(0).DefinedBy(vector.TransferWrite)
	if write == nil || op.Parent().Is(vector.Mask) || !vectors.SameElements(op, write) {
		return false
	}
	op.ReplaceWith(write.Arg(0))
	return true
}

// extractOfInsert looks through the insertions, at other constant positions of the same depth, that made a vector.
func extractOfInsert(_ *ir.Builder, op *ir.Op) bool {
	at := ir.Ints(op.Attr("static_position"))
	for put := op.Arg(0).DefinedBy(vector.Insert); put != nil; put = put.Arg(1).DefinedBy(vector.Insert) {
		place := ir.Ints(put.Attr("static_position"))
		if len(place) != len(at) || len(at) == 0 || slices.Min(slices.Concat(place, at)) < 0 || put.Arg(0).Type() != op.Result(0).Type() {
			break
		}
		if slices.Equal(place, at) {
			op.ReplaceWith(put.Arg(0))
			return true
		}
	}
	return false
}
