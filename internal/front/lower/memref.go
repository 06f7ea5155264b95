package lower

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// lowerRealloc allocates anew, and copies as many elements as both buffers have.
func lowerRealloc(op *ir.Op) {
	b, old := ir.Before(op), op.Arg(0)
	fresh := memref.NewAlloc(b, op.Result(0).Type(), op.Args()[1:]...)
	common := arith.Binary(b, arith.MinSI, memref.Size(b, old, 0), memref.Size(b, fresh, 0))
	shape := []int64{ir.Dynamic}
	start := shaped.Slice{
		Offsets: shaped.Join([]int64{0}, nil),
		Sizes:   shaped.Join(shape, []*ir.Value{common}),
		Strides: shaped.Join([]int64{1}, nil),
	}
	b.New(memref.Copy, nil, memref.NewSubView(b, old, start, shape), memref.NewSubView(b, fresh, start, shape))
	op.ReplaceWith(fresh)
}

// lowerDynamicReshape turns a memref.reshape into a cast to the sizes that its shape operand holds at that point.
func lowerDynamicReshape(op *ir.Op) {
	b, t := ir.Before(op), op.Result(0).Type()
	staticStrides, _, _ := t.Strides()
	var sizes, strides []*ir.Value
	stride := arith.Idx(b, 1)
	for dim, n := range slices.Backward(t.Shape()) {
		if staticStrides[dim] == ir.Dynamic {
			strides = slices.Insert(strides, 0, stride)
		}
		var size *ir.Value
		if n == ir.Dynamic {
			size = arith.AsIndex(b, memref.NewLoad(b, op.Arg(1), arith.Idx(b, int64(dim))))
			sizes = slices.Insert(sizes, 0, size)
		} else {
			size = arith.Idx(b, n)
		}
		stride = arith.Binary(b, arith.MulI, stride, size)
	}
	whole := shaped.Slice{
		Offsets: shaped.Join([]int64{0}, nil),
		Sizes:   shaped.Join(t.Shape(), sizes),
		Strides: shaped.Join(staticStrides, strides),
	}
	assertCount(b, op.Arg(0), whole.Sizes)
	op.ReplaceWith(whole.New(b, memref.ReinterpretCast, []*ir.Type{t}, op.Arg(0)).Result(0))
}
