package simplify

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

func shapePatterns() []rewrite.Pattern {
	o := origins{}
	return []rewrite.Pattern{
		rewrite.On(tensor.Dim, "size-from-definition", o.sizeFromDefinition),
		rewrite.On(memref.Dim, "size-from-definition", o.sizeFromDefinition),
		rewrite.On(tensor.Extract, "extract-of-constant", extractOfConstant),
	}
}

// origins remembers the tensor that a chain of linalg ops updates. The chain may run through all layers of a model.
type origins map[*ir.Value]*ir.Value

func (o origins) of(v *ir.Value) *ir.Value {
	if origin := o[v]; origin != nil && origin.Block() != nil && !origin.Unused() {
		return origin
	}
	s, ok := linalg.AsStructured(v.Op())
	if !ok {
		return v
	}
	o[v] = o.of(s.Outputs[v.Index()])
	return o[v]
}

// sizeFromDefinition asks the op that made a tensor or memref for a size, so that the size does not keep that op alive.
func (o origins) sizeFromDefinition(b *ir.Builder, op *ir.Op) bool {
	v := op.Arg(0)
	d, ok := op.Arg(1).ConstantInt()
	if !ok || d < 0 || int(d) >= v.Type().Rank() {
		return false
	}
	if origin := o.of(v); origin != v {
		op.ReplaceWith(sizeOf(b, origin, int(d)))
		return true
	}
	size := definedSize(b, v, int(d))
	if size != nil {
		op.ReplaceWith(size)
	}
	return size != nil
}

func sizeOf(b *ir.Builder, v *ir.Value, d int) *ir.Value {
	if size := definedSize(b, v, d); size != nil {
		return size
	}
	return shaped.SizeOf(b, v, d)
}

func definedSize(b *ir.Builder, v *ir.Value, d int) *ir.Value {
	shape, op := v.Type().Shape(), v.Op()
	if shape[d] != ir.Dynamic {
		return arith.Idx(b, shape[d])
	}
	if s, ok := linalg.AsStructured(op); ok {
		return sizeOf(b, s.Outputs[v.Index()], d)
	}
	switch {
	case op.Is(tensor.Empty, memref.Alloc, memref.Alloca):
		position := 0
		for _, n := range shape[:d] {
			if n == ir.Dynamic {
				position++
			}
		}
		return op.Arg(position)
	case op.Is(tensor.Cast, memref.Cast) && !op.Arg(0).Type().IsUnranked():
		return sizeOf(b, op.Arg(0), d)
	case op.Is(tensor.Insert, tensor.InsertSlice):
		return sizeOf(b, op.Arg(1), d)
	case op.Is(tensor.ExtractSlice, memref.SubView):
		return linear.Mixed(op, "sizes")[shaped.SliceOf(op).Kept(shape)[d]].Emit(b)
	case op.Is(tensor.ExpandShape, memref.ExpandShape):
		return linear.Mixed(op, "output_shape")[d].Emit(b)
	case op.Is(tensor.CollapseShape, memref.CollapseShape):
		size := linear.Const(1)
		for _, from := range shaped.Groups(op)[d] {
			size = linear.Mul(b, size, linear.Of(sizeOf(b, op.Arg(0), from)))
		}
		return size.Emit(b)
	case op.Is(scf.For) && linalg.KeepsShape(op, v.Index()):
		return sizeOf(b, op.Arg(3+v.Index()), d)
	}
	return nil
}

func extractOfConstant(b *ir.Builder, op *ir.Op) bool {
	dense, ok := op.Arg(0).Constant().(*ir.DenseAttr)
	if !ok || dense.Data == nil {
		return false
	}
	position := int64(0)
	for d, n := range dense.Type.Shape() {
		i, ok := op.Arg(1 + d).ConstantInt()
		if !ok || i < 0 || i >= n {
			return false
		}
		position = position*n + i
	}
	op.ReplaceWith(arith.Const(b, dense.At(int(position))))
	return true
}
