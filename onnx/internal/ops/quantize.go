package ops

import (
	gomath "math"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/file"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

var quantizedOps = table{
	"QuantizeLinear": quantizeLinear, microsoft + "QuantizeLinear": quantizeLinear,
	"DequantizeLinear": dequantizeLinear, microsoft + "DequantizeLinear": dequantizeLinear,
	"DynamicQuantizeLinear": func(n *node) tensor {
		q := n.quantizeDynamically(n.floats(0, 0))
		n.set(1, q.scale)
		n.set(2, q.zero)
		return q.values
	},
	"MatMulInteger": func(n *node) tensor {
		return n.integerMatMul(quantity{n.in(0), nil, n.opt(2)}, quantity{n.in(1), nil, n.opt(3)})
	},
	"QLinearMatMul": func(n *node) tensor { return n.requantize(n.scaledMatMul(n.quantity(0), n.quantity(3)), 6) },
	microsoft + "MatMulIntegerToFloat": func(n *node) tensor {
		return n.scaledMatMul(quantity{n.in(0), n.in(2), n.opt(4)}, quantity{n.in(1), n.in(3), n.opt(5)}).To(n.in(2).Type).Apply(calc.Add, n.opt(6))
	},
	microsoft + "DynamicQuantizeMatMul": func(n *node) tensor {
		return n.scaledMatMul(n.quantizeDynamically(n.floats(0, 1)), n.quantity(1)).Apply(calc.Add, n.opt(4))
	},
	"ConvInteger": func(n *node) tensor {
		return n.integerConv(quantity{n.in(0), nil, n.opt(2)}, quantity{n.in(1), nil, n.opt(3)})
	},
	"QLinearConv": func(n *node) tensor {
		x, filter := n.quantity(0), n.quantity(3)
		sums := perChannel(calc.Add, n.integerConv(x, filter), n.opt(8))
		return n.requantize(sums.To(array.F32).Apply(calc.Mul, x.scale.Only().Apply(calc.Mul, perAxis(filter.scale, 1, sums.Rank()))), 6)
	},
	microsoft + "QLinearAdd": quantizedBinary(calc.Add), microsoft + "QLinearMul": quantizedBinary(calc.Mul),
	microsoft + "QLinearSigmoid": func(n *node) tensor { return n.requantize(n.quantity(0).real().Map(sigmoid), 3) },
	microsoft + "QLinearGlobalAveragePool": func(n *node) tensor {
		n.only("channels_last", 0)
		return n.requantize(mean(n.quantity(0).real(), calc.Span(2, n.in(0).Rank())...), 3)
	},
	microsoft + "MatMulNBits": matMulNBits,
}

// quantity stands for (values - zero) * scale. Its zero may be nil.
type quantity struct{ values, scale, zero tensor }

// quantity returns the one that three inputs from first on give.
func (n *node) quantity(first int) quantity {
	return quantity{n.in(first), n.floats(first+1, 0), n.opt(first + 2)}
}

func (q quantity) real() tensor {
	wide := calc.Wide(q.scale.Type)
	if q.values.Type.Size() == 4 && q.zero != nil {
		q.values, q.zero = q.values.Apply(calc.Sub, q.zero), nil
	}
	operands := []tensor{q.values, q.scale}
	if !isZero(q.zero) {
		operands = append(operands, q.zero)
	}
	// In one body, a product can take it as the decoder of its weights.
	return calc.Map(func(e []scalar) scalar {
		v := e[0].To(wide)
		if len(e) > 2 {
			v = v.Sub(e[2].To(wide))
		}
		return v.Mul(e[1].To(wide))
	}, operands...)
}

func isZero(x tensor) bool {
	return x == nil || x.Data() != nil && !slices.ContainsFunc(x.Data().Data, func(b byte) bool { return b != 0 })
}

// quantized returns an input whose integers may be narrower than a byte, and their width.
func (n *node) quantized(i int) (x tensor, bits int) {
	if x = n.raw(i); n.notes[x].packed > 0 {
		return x, n.notes[x].packed
	}
	if x = n.opt(i); x == nil {
		return nil, 0
	}
	return x, 8 * x.Type.Size()
}

// field returns the i-th of the unsigned numbers that a byte holds, from its low bits on.
func field(packed, i scalar, bits int) scalar {
	return packed.To(array.U8).To(array.U32).Apply(calc.Shr, i.To(array.U32).Mul(bits)).And(1<<bits - 1).To(array.I32)
}

// unpack returns the numbers that bytes hold, along one more axis.
func unpack(bytes tensor, bits int) tensor {
	return bytes.G.Generate(append(bytes.Shape, size.Of(8/bits)), func(p point) scalar {
		v := field(p.At(bytes, p.Out[:bytes.Rank()]...), p.Out[bytes.Rank()], bits)
		if sign := 1 << (bits - 1); bytes.Type.IsSigned() {
			v = v.Apply(calc.Xor, sign).Sub(sign)
		}
		return v.To(bytes.Type)
	})
}

// perAxis shapes a scale or a zero point, which is nil, one number or a list along an axis, for broadcasting.
func perAxis(x tensor, axis, rank int) tensor {
	switch {
	case x == nil:
		return nil
	case size.Product(x.Shape).Is(1):
		return x.Only()
	}
	return alongAxis(x.Ranked(1), axis, rank)
}

// grouped calls f with the scale and zero point of q in shapes that are broadcast to its values.
func (n *node) grouped(q quantity, f func(quantity) tensor) tensor {
	x, block := q.values, n.int("block_size", 0)
	if n.int("axis", 1); block == 0 && size.Product(q.scale.Shape).Is(1) {
		return f(quantity{x, q.scale.Only(), perAxis(q.zero, 0, 0)}).As(x.Shape...)
	}
	axis := n.axis("axis", 1, x)
	if block == 0 {
		return f(quantity{x, perAxis(q.scale, axis, x.Rank()), perAxis(q.zero, axis, x.Rank())}).As(x.Shape...)
	}
	blocks := x.Shape[axis].CeilDiv(size.Of(n.count("block_size", 0)))
	spread := func(y tensor) tensor {
		if y == nil {
			return nil
		}
		return y.As(calc.With(x.Shape, axis, blocks)...).Unsqueeze(axis + 1)
	}
	whole := x.Resized(axis, blocks.Times(block), 0).Reshape(calc.With(x.Shape, axis, blocks, size.Of(block))...)
	return f(quantity{whole, spread(q.scale), spread(q.zero)}).Join(axis).Slice(axis, zero, x.Shape[axis])
}

func dequantizeLinear(n *node) tensor {
	x, _ := n.quantized(0)
	calc.Check(x != nil, "it lacks input 0")
	scale := n.floats(1, 0)
	offset, _ := n.quantized(2)
	return n.grouped(quantity{x, scale, offset}, func(q quantity) tensor { return q.real().To(n.dtype("output_dtype", scale.Type)) })
}

// levels returns the integers that stand for q's values, as floats.
func (q quantity) levels(dtype array.DType, bits int, precision array.DType) tensor {
	calc.Check(calc.IsInt(dtype) && bits <= 16, "quantizing to %s is not supported", dtype.NumpyName())
	lo, hi := 0, 1<<bits-1
	if dtype.IsSigned() {
		lo, hi = -1<<(bits-1), hi/2
	}
	if q.zero == nil {
		q.zero = q.values.G.Number(dtype, 0)
	}
	return calc.Map(func(e []scalar) scalar {
		v := e[0].To(precision).Div(e[1].To(precision)).Wide().Math(math.RoundEven)
		// A NaN becomes the least level.
		v = v.Add(e[2].To(v.Type))
		return v.Greater(lo).Select(v, lo).Min(hi).To(array.F32)
	}, q.values, q.scale, q.zero)
}

// narrow returns levels as integers, and remembers them, since products take floats.
func (n *node) narrow(levels tensor, dtype array.DType, bits int) tensor {
	x := levels.To(dtype)
	n.notes[x] = note{float: levels, packed: bits % 8}
	return x
}

func quantizeLinear(n *node) tensor {
	x, scale, dtype := n.in(0), n.floats(1, 0), array.U8
	offset, bits := n.quantized(2)
	n.flag("saturate", true) // it bears only on floats of a byte
	switch t := file.Type(n.int("output_dtype", 0)); {
	case offset != nil:
		dtype = offset.Type
	case t != 0:
		if dtype, bits = t.DType(); bits == 0 {
			bits = 8 * n.dtype("output_dtype", 0).Size()
		}
	default:
		bits = 8
	}
	return n.narrow(n.grouped(quantity{x, scale, offset}, func(q quantity) tensor { return q.levels(dtype, bits, n.dtype("precision", scale.Type)) }), dtype, bits)
}

// requantize takes the scale and the zero point from the inputs at first.
func (n *node) requantize(x tensor, first int) tensor {
	offset, dtype := perAxis(n.opt(first+1), 0, 0), n.in(0).Type
	if offset != nil {
		dtype = offset.Type
	}
	return n.narrow(quantity{x, n.floats(first, 0).Only(), offset}.levels(dtype, 8*dtype.Size(), array.F32), dtype, 8)
}

func quantizedBinary(o calc.Op) op {
	return func(n *node) tensor { return n.requantize(n.quantity(0).real().Apply(o, n.quantity(3).real()), 6) }
}

func (n *node) quantizeDynamically(x tensor) quantity {
	x = x.To(array.F32)
	// Rows come first, and both extremes side by side, so that the kernel which makes x can find them.
	lo, hi := x, x
	if last := x.Rank() - 1; last > 0 {
		lo, hi = lo.Reduce(calc.Min, last), hi.Reduce(calc.Max, last)
	}
	lo, hi = lo.Reduce(calc.Min, x.Others()...).Only(), hi.Reduce(calc.Max, x.Others()...).Only()
	scale := lo.Zip(hi, func(lo, hi scalar) scalar {
		width := hi.Max(0).Sub(lo.Min(0))
		return width.Equal(0).Select(1, width.Div(255))
	})
	offset := lo.Zip(scale, func(lo, scale scalar) scalar { return lo.Min(0).Neg().Div(scale).Clamp(0, 255).Math(math.RoundEven) })
	return quantity{n.narrow(quantity{x, scale, offset}.levels(array.U8, 8, array.F32), array.U8, 8), scale, n.narrow(offset, array.U8, 8)}
}

// maxExact is the magnitude up to which f32 holds every integer.
const maxExact = 1 << 24

// centred returns the values of q less its zero point, in a wider type.
func (n *node) centred(q quantity, t array.DType) tensor {
	calc.Check(q.values.Type == array.U8 || q.values.Type == array.I8, "it takes integers of 8 bits, not %v", q.values)
	calc.Check(q.zero == nil || q.zero.Type == q.values.Type, "the zero point of %v has another type", q.values)
	wide := func(x tensor) tensor {
		if float := n.notes[x].float; float != nil && t == array.F32 {
			return float
		}
		return x
	}
	if isZero(q.zero) {
		return wide(q.values).To(t)
	}
	return wide(q.values).Zip(wide(q.zero), func(v, offset scalar) scalar { return v.To(t).Sub(offset.To(t)) }).As(q.values.Shape...)
}

// sumType returns a type that holds exactly every partial sum of depth products of a byte and one of the weights, whose
// outputs lie along an axis. Devices multiply floats much faster, and trained weights are mostly small enough for them.
func sumType(weights quantity, axis int, depth size.Size) array.DType {
	const most = maxExact / 255
	if depth.Within(0, most/255) {
		return array.F32
	}
	w, offsets := weights.values.Data(), array.FromBits(array.U8, 0)
	if weights.zero != nil {
		offsets = weights.zero.Data()
	}
	if w == nil || w.Len() == 0 || w.DType.Size() != 1 || offsets == nil || offsets.Len() != 1 && offsets.Len() != w.Shape[axis] {
		return array.I32
	}
	sums, run := make([]int, w.Shape[axis]), calc.Static(size.Product(weights.values.Shape[axis+1:]))
	centres, flip := make([]int, len(sums)), byte(0)
	if w.DType.IsSigned() {
		flip = 0x80
	}
	for i := range centres {
		centres[i] = int(offsets.Data[i%offsets.Len()] ^ flip)
	}
	for slab := range slices.Chunk(w.Data, len(sums)*run) {
		for i, centre := range centres {
			for _, b := range slab[i*run:][:run] {
				sums[i] += max(int(b^flip)-centre, centre-int(b^flip))
			}
		}
	}
	if slices.Max(sums) > most {
		return array.I32
	}
	return array.F32
}

// perRow shapes a list for the rows of a matrix.
func perRow(x tensor) tensor {
	if x == nil || x.Rank() > 1 {
		return x
	}
	return perAxis(x, 0, 2)
}

// exactMatMul returns the product of integers, in i32 or in f32.
func (n *node) exactMatMul(a, b quantity) tensor {
	calc.Check(a.values.Rank() > 0 && b.values.Rank() > 0, "a scalar is not a matrix")
	a.zero = perRow(a.zero)
	t := array.I32
	if b.values.Rank() > 1 && (b.zero == nil || b.zero.Rank() < 2) {
		t = sumType(b, b.values.Rank()-1, a.values.Shape[a.values.Rank()-1])
	}
	return matMul(n.centred(a, t), n.centred(b, t))
}

func (n *node) integerMatMul(a, b quantity) tensor { return n.exactMatMul(a, b).To(array.I32) }

func (n *node) scaledMatMul(a, b quantity) tensor {
	return n.exactMatMul(a, b).To(array.F32).Apply(calc.Mul, perRow(a.scale).To(array.F32).Apply(calc.Mul, b.scale.To(array.F32)))
}

func (n *node) integerConv(x, filter quantity) tensor {
	calc.Check(x.values.Rank() > 2, "its input must have at least 3 axes")
	t := sumType(filter, 0, size.Product(filter.values.Ranked(x.values.Rank()).Shape[1:]))
	x.zero, filter.zero = perAxis(x.zero, 0, 0), perAxis(filter.zero, 0, filter.values.Rank())
	return conv(n, n.centred(x, t), n.centred(filter, t)).To(array.I32)
}

// matMulNBits decodes the weights inside the product, so they stay packed.
func matMulNBits(n *node) tensor {
	a, depth, outputs, bits, block := n.floats(0, 1), n.count("K", 0), size.Of(n.count("N", 0)), n.count("bits", 4), n.count("block_size", 0)
	calc.Check(8%bits == 0 && block%8 == 0, "%d bits in blocks of %d are not supported", bits, block)
	n.int("accuracy_level", 0) // it only allows less accuracy
	n.only("weight_prepacked", 0)
	blocks, last, wide := size.Of(depth).CeilDiv(size.Of(block)), a.Rank()-1, calc.Wide(a.Type)
	over := shape{blocks, size.Of(block * bits / 8), size.Of(8 / bits)}
	calc.Check(n.in(1).Type == array.U8, "its weights must be bytes")
	weights, scales, offsets := n.in(1).Reshape(outputs, over[0], over[1]), n.floats(2, 0).Reshape(outputs, blocks), n.opt(3)
	switch {
	case offsets == nil:
		offsets = n.Number(wide, gomath.Ldexp(1, bits-1))
	case offsets.Type == array.U8:
		offsets = unpack(offsets.Reshape(outputs, blocks.CeilDiv(over[2])), bits).Join(1).Slice(1, zero, blocks)
	default:
		offsets = offsets.Reshape(outputs, blocks)
	}
	rows := a.As(calc.With(a.Shape, last, size.Of(depth))...).Wide().Resized(last, blocks.Times(block), 0).Reshape(calc.With(a.Shape, last, over...)...)
	return n.Reduce(calc.With(a.Shape, last, outputs), over, calc.Add, func(p point) scalar {
		column := p.Out[last]
		v := field(p.At(weights, column, p.Over[0], p.Over[1]), p.Over[2], bits).To(wide).Sub(p.Spread(offsets, column, p.Over[0]).To(wide))
		return p.At(rows, calc.With(p.Out, last, p.Over...)...).Mul(v.Mul(p.At(scales, column, p.Over[0]).To(wide)))
	}).Apply(calc.Add, n.opt(5).To(wide)).To(a.Type)
}
