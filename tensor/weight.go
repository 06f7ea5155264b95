package tensor

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/floats/quant"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/weights"
)

// Weight returns the values of a tensor of floats in a file, as parameters that the file can be the source of.
// They stay narrow or quantized on the device. A product or a Gather that reads them decodes them as it goes.
func Weight(t *weights.Tensor) Expr[float32] {
	return apply[float32]("Weight", func(c *call) *node {
		switch {
		case t == nil:
			c.fail("the tensor is nil")
		case quant.Formats[t.Format] != nil:
			return c.dequantize(t, quant.Formats[t.Format])
		case !t.DType.IsFloat() || t.DType.IsSmallFloat():
			c.fail("%q has the format %s, which is not among the floats and blocks that spvgen reads", t.Name, t.Format)
		}
		return c.cast(c.parameter(t.Name, t.DType, t.Shape), array.F32)
	})
}

// dequantize is one generic with a loop for each axis of a block, so that a field's place is linear in the loops.
func (c *call) dequantize(t *weights.Tensor, format *quant.Format) *node {
	rank := len(t.Shape)
	blocks := append(slices.Clone(t.Shape[:rank-1]), t.Shape[rank-1]/format.Weights())
	loops := rank + len(format.Shape)
	n := c.nest(loops)
	copy(n.sizes[rank:], format.Shape)
	fields := slices.Concat(format.Bits, format.Scales, format.Offsets)
	for _, f := range fields {
		along := slices.DeleteFunc(span(0, rank+len(f.Shape)), func(loop int) bool { return loop >= rank && f.Shape[loop-rank] == 1 })
		n.read(c.parameter(f.Parameter(t.Name, t.Format), f.DType, f.ShapeIn(blocks)), along...)
	}
	fine := n.yield(array.F32, span(0, loops), nil, func(b *ir.Builder, elems []*ir.Value) *ir.Value {
		product := func(from, count int) (v *ir.Value) {
			for i := from; i < from+count; i++ {
				v = join(b, arith.MulF, v, convert(b, elems[i], fields[i].DType, array.F32))
			}
			return v
		}
		value := arith.Binary(b, arith.MulF, quantum(b, format, elems, rank), product(len(format.Bits), len(format.Scales)))
		def := arith.AddF
		if format.Negated {
			def = arith.SubF
		}
		return join(b, def, value, product(len(format.Bits)+len(format.Scales), len(format.Offsets)))
	})
	groups := append(slices.Collect(slices.Chunk(span(0, rank-1), 1)), span(rank-1, loops))
	shape := slices.Clone(t.Shape)
	return c.node(array.F32, shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		return shaped.NewCollapse(b, tensorop.CollapseShape, tensorType(array.F32, shape), in[0], groups)
	}, fine)
}

// join is a binary op, or its one operand that is not nil.
func join(b *ir.Builder, def *ir.OpDef, x, y *ir.Value) *ir.Value {
	if x == nil || y == nil {
		return cmp.Or(x, y)
	}
	return arith.Binary(b, def, x, y)
}

// quantum returns the integer that a weight's bits stand for, as a float. The axes of the block follow the loops from first on.
func quantum(b *ir.Builder, format *quant.Format, elems []*ir.Value, first int) *ir.Value {
	if f := format.Bits[0]; f.Width == 0 {
		return convert(b, elems[0], f.DType, array.F32)
	}
	number := func(n int) *ir.Value { return arith.Int(b, ir.I32, int64(n)) }
	var bits *ir.Value
	for i, f := range format.Bits {
		var shift *ir.Value
		for axis, step := range f.Shifts {
			if step != 0 {
				shift = join(b, arith.AddI, shift, arith.Binary(b, arith.MulI, position(b, first+axis), number(step)))
			}
		}
		part := arith.Binary(b, arith.ShRUI, convert(b, elems[i], f.DType, array.I32), shift)
		if part = arith.Binary(b, arith.AndI, part, number(1<<f.Width-1)); f.Place > 0 {
			part = arith.Binary(b, arith.ShLI, part, number(f.Place))
		}
		bits = join(b, arith.OrI, bits, part)
	}
	if format.Zero != 0 {
		bits = arith.Binary(b, arith.SubI, bits, number(format.Zero))
	}
	return convert(b, bits, array.I32, array.F32)
}
