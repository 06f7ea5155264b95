package ops

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

var windowOps = table{
	"Conv":          func(n *node) tensor { return perChannel(calc.Add, conv(n, n.floats(0, 3), n.in(1)), n.opt(2)) },
	"ConvTranspose": convTranspose, "CausalConvWithState": causalConv,
	"MaxPool": maxPool, "AveragePool": averagePool,
	"LpPool": func(n *node) tensor {
		x, order := n.floats(0, 3), n.count("p", 2)
		terms := x.Map(func(e scalar) scalar { return power(e.Wide().Abs(), float64(order)) })
		return n.poolWindow(x).pool(terms, calc.Add, 0).Map(func(sum scalar) scalar { return lpRoot(sum, order).To(x.Type) })
	},
	"LRN": lrn,
}

// window says how a kernel slides over the spatial axes, which follow those of the batch and the channels.
type window struct {
	kernel, before, after, out shape
	stride, dilation           []int
	// overhangs is set if the last window may reach past the padding.
	overhangs bool
}

func (w window) reach(i int) size.Size { return w.kernel[i].Plus(-1).Times(w.dilation[i]).Plus(1) }

// steps reads the attributes of a window, all but its auto_pad.
func (n *node) steps(kernel shape) window {
	axes := len(kernel)
	pads := calc.Dims(n.each("pads", 2*axes, 0)...)
	if n.has("kernel_shape") {
		for i, k := range n.each("kernel_shape", axes, 1) {
			n.Same(kernel[i], size.Of(k))
		}
	}
	return window{kernel, pads[:axes], pads[axes:], make(shape, axes), n.each("strides", axes, 1), n.each("dilations", axes, 1), false}
}

func (n *node) autoPad() string {
	return n.choice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", "")
}

// share splits the padding of an axis, with the odd element at the end if upper is set.
func (w window) share(i int, total size.Size, upper bool) {
	w.before[i] = total.FloorDiv(size.Of(2))
	if w.after[i] = total.Sub(w.before[i]); !upper {
		w.before[i], w.after[i] = w.after[i], w.before[i]
	}
}

func (n *node) window(x tensor, kernel shape, ceil bool) window {
	w, auto := n.steps(kernel), n.autoPad()
	for i, length := range x.Ranked(2 + len(kernel)).Shape[2:] {
		stride := size.Of(w.stride[i])
		switch auto {
		case "SAME_UPPER", "SAME_LOWER":
			w.out[i] = length.CeilDiv(stride)
			w.share(i, w.out[i].Plus(-1).Mul(stride).Add(w.reach(i)).Sub(length).Max(zero), auto == "SAME_UPPER")
			continue
		case "VALID":
			w.before[i], w.after[i], ceil = zero, zero, false
		}
		room := length.Add(w.before[i]).Add(w.after[i]).Sub(w.reach(i))
		if w.out[i] = room.FloorDiv(stride).Plus(1); ceil {
			// No window starts in the padding at the end.
			last := room.CeilDiv(stride)
			w.out[i] = last.Add(last.Mul(stride).Less(length.Add(w.before[i])))
		}
		n.Require(zero.AtMost(w.out[i]), "its window is larger than axis %d of %v", 2+i, x)
	}
	return w
}

// pad returns x with all that the windows reach.
func (w window) pad(x tensor, value tensor) tensor {
	after := make(shape, len(w.kernel))
	for i, length := range x.Shape[2:] {
		if after[i] = w.after[i]; w.overhangs {
			after[i] = after[i].Max(w.out[i].Plus(-1).Times(w.stride[i]).Add(w.reach(i)).Sub(length).Sub(w.before[i]))
		}
	}
	return x.Pad(slices.Concat(shape{zero, zero}, w.before), slices.Concat(shape{zero, zero}, after), value)
}

// at returns a position in the padded input.
func (w window) at(batch, channel scalar, out, tap []scalar) []scalar {
	at := []scalar{batch, channel}
	for i := range w.kernel {
		at = append(at, out[i].Mul(w.stride[i]).Add(tap[i].Mul(w.dilation[i])))
	}
	return at
}

// perChannel applies a list along axis 1. It may be nil.
func perChannel(o calc.Op, x, list tensor) tensor {
	if list == nil {
		return x
	}
	return x.Apply(o, channelwise(list, x))
}

// channelwise returns a list in a shape that is broadcast along axis 1 of x.
func channelwise(list, x tensor) tensor { return alongAxis(list.As(x.Shape[1]), 1, x.Rank()) }

func alongAxis(list tensor, axis, rank int) tensor { return list.Unsqueeze(calc.Span(1, rank-axis)...) }

func conv(n *node, x, filter tensor) tensor {
	return n.window(x, filter.Ranked(x.Rank()).Shape[2:], false).conv(x, filter, n.count("group", 1))
}

func (w window) conv(x, filter tensor, groups int) tensor {
	g := x.G
	g.Require(x.Shape[1].Equal(filter.Shape[1].Times(groups)), "the channels of %v do not fit the filter %v in %d group(s)", x, filter, groups)
	x = w.pad(x, g.Number(x.Type, 0))
	if groups == 1 {
		return g.Reduce(slices.Concat(x.Shape[:1], filter.Shape[:1], w.out), filter.Shape[1:], calc.Add, func(p point) scalar {
			return p.At(x, w.at(p.Out[0], p.Over[0], p.Out[2:], p.Over[1:])...).Mul(p.At(filter, slices.Concat(p.Out[1:2], p.Over)...))
		})
	}
	if filter.Shape[1].Is(1) && filter.Shape[0].Is(int64(groups)) {
		return g.Reduce(slices.Concat(x.Shape[:1], filter.Shape[:1], w.out), w.kernel, calc.Add, func(p point) scalar {
			return p.At(x, w.at(p.Out[0], p.Out[1], p.Out[2:], p.Over)...).Mul(p.At(filter, slices.Concat([]scalar{p.Out[1], p.Index(0)}, p.Over)...))
		})
	}
	filter = filter.Unflatten(0, size.Of(groups))
	return g.Reduce(slices.Concat(x.Shape[:1], filter.Shape[:2], w.out), filter.Shape[2:], calc.Add, func(p point) scalar {
		channel := p.Out[1].Mul(filter.Shape[2]).Add(p.Over[0])
		return p.At(x, w.at(p.Out[0], channel, p.Out[3:], p.Over[1:])...).Mul(p.At(filter, slices.Concat(p.Out[1:3], p.Over)...))
	}).Join(1)
}

// convTranspose is an ordinary convolution with one output channel for each phase of the stride, so that no product is wasted.
func convTranspose(n *node) tensor {
	x, groups := n.floats(0, 3), n.count("group", 1)
	filter, axes := n.in(1).Ranked(x.Rank()), x.Rank()-2
	w, auto, extra, wanted := n.steps(filter.Shape[2:]), n.autoPad(), n.each("output_padding", axes, 0), n.ints("output_shape")
	calc.Check(len(wanted) == 0 || len(wanted) >= axes, "its output_shape is too short")
	ones := slices.Repeat([]int{1}, axes)
	inner := window{kernel: make(shape, axes), before: make(shape, axes), out: make(shape, axes), stride: ones, dilation: ones}
	inner.after = inner.before
	for i, length := range x.Shape[2:] {
		whole := length.Plus(-1).Times(w.stride[i]).Add(w.reach(i)).Plus(extra[i])
		switch {
		case len(wanted) > 0:
			w.out[i] = size.Of(small("output_shape", wanted[len(wanted)-axes+i]))
			w.share(i, whole.Sub(w.out[i]).Max(zero), auto == "SAME_UPPER")
		case auto == "SAME_UPPER" || auto == "SAME_LOWER":
			w.out[i] = length.Times(w.stride[i])
			w.share(i, whole.Sub(w.out[i]).Max(zero), auto == "SAME_UPPER")
		case auto == "VALID":
			w.out[i], w.before[i] = whole, zero
		default:
			w.out[i] = whole.Sub(w.before[i]).Sub(w.after[i])
		}
		inner.kernel[i] = w.reach(i).CeilDiv(size.Of(w.stride[i]))
		inner.before[i], inner.out[i] = inner.kernel[i].Plus(-1), length.Add(inner.kernel[i]).Plus(-1)
	}
	// The filter becomes [group, output, phase..., input, tap...].
	filter = filter.Unflatten(0, size.Of(groups))
	phases := calc.Dims(w.stride...)
	arranged := n.Generate(slices.Concat(shape{filter.Shape[0], filter.Shape[2]}, phases, filter.Shape[1:2], inner.kernel), func(p point) scalar {
		at, exists := []scalar{p.Out[0], p.Out[2+axes], p.Out[1]}, p.Of(array.Bool, 1)
		for i := range axes {
			offset := p.Index(inner.before[i]).Sub(p.Out[3+axes+i]).Mul(w.stride[i]).Add(p.Out[2+i])
			if w.dilation[i] > 1 || w.kernel[i] != inner.kernel[i].Times(w.stride[i]) {
				exists = exists.And(offset.Less(w.reach(i))).And(offset.Apply(calc.Rem, w.dilation[i]).Equal(0))
				offset = offset.Div(w.dilation[i]).Min(w.kernel[i].Plus(-1))
			}
			at = append(at, offset)
		}
		return exists.Select(p.At(filter, at...), 0)
	})
	channels := filter.Shape[2].Times(groups)
	y := inner.conv(x, arranged.Reshape(slices.Concat(shape{channels.Mul(size.Product(phases))}, arranged.Shape[2+axes:])...), groups)
	order := []int{0, 1}
	for i := range axes {
		order = append(order, 2+axes+i, 2+i)
	}
	y = y.Reshape(slices.Concat(shape{y.Shape[0], channels}, phases, inner.out)...).Transpose(order...)
	for i := range axes {
		y = y.Join(2 + i)
	}
	before, after := make(shape, y.Rank()), make(shape, y.Rank())
	for i := range axes {
		before[2+i], after[2+i] = w.before[i].Times(-1), w.out[i].Add(w.before[i]).Sub(y.Shape[2+i])
	}
	return perChannel(calc.Add, y.Pad(before, after, n.Number(y.Type, 0)), n.opt(2))
}

func causalConv(n *node) tensor {
	x, filter, past := n.floats(0, 3).Ranked(3), n.in(1).Ranked(3), n.opt(3)
	kept := calc.With(x.Shape, 2, filter.Shape[2].Plus(-1))
	if past == nil {
		past = n.Fill(x.Type, kept, 0)
	}
	whole := calc.Concat(2, past.As(kept...), x)
	n.set(1, whole.Slice(2, x.Shape[2], kept[2]))
	w := window{kernel: filter.Shape[2:], before: shape{zero}, after: shape{zero}, out: x.Shape[2:], stride: []int{1}, dilation: []int{1}}
	y := perChannel(calc.Add, w.conv(whole.Wide(), filter.Wide(), calc.Static(filter.Shape[0])), n.opt(2).To(calc.Wide(x.Type)))
	if n.choice("activation", "none", "silu", "swish") != "none" {
		y = y.Map(func(e scalar) scalar { return swish(e, 1) })
	}
	return y.To(x.Type)
}

func (n *node) poolWindow(x tensor) window {
	calc.Check(len(n.ints("kernel_shape")) > 0, "it lacks a kernel_shape")
	ceil := n.flag("ceil_mode", false)
	w := n.window(x, calc.Dims(n.each("kernel_shape", x.Rank()-2, 1)...), ceil)
	w.overhangs = ceil
	return w
}

func (w window) slide(x tensor, combine calc.Op, term func(p point, at []scalar) scalar) tensor {
	return x.G.Reduce(slices.Concat(x.Shape[:2], w.out), w.kernel, combine, func(p point) scalar {
		return term(p, w.at(p.Out[0], p.Out[1], p.Out[2:], p.Over))
	})
}

func (w window) pool(x tensor, combine calc.Op, filler float64) tensor {
	padded := w.pad(x, x.G.Number(x.Type, filler))
	return w.slide(x, combine, func(p point, at []scalar) scalar { return p.At(padded, at...) })
}

func maxPool(n *node) tensor {
	x := n.ranked(0, 3)
	w, columnMajor := n.poolWindow(x), n.flag("storage_order", false)
	least, _ := calc.Range(x.Type)
	y := w.pool(x, calc.Max, least)
	if !n.wants(1) {
		return y
	}
	padded, count := w.pad(x, n.Number(x.Type, least)), size.Product(x.Shape[2:])
	first := w.slide(x, calc.Min, func(p point, at []scalar) scalar {
		e, flat := p.At(padded, at...), p.Index(0)
		found := e.Equal(p.At(y, p.Out...)).Or(e.IsNaN())
		for i, length := range x.Shape[2:] {
			flat, found = flat.Mul(length).Add(at[2+i].Sub(w.before[i])), found.And(at[2+i].Sub(w.before[i]).Inside(length))
		}
		return found.Select(flat, count).To(array.I32)
	})
	n.set(1, n.Generate(y.Shape, func(p point) scalar {
		flat := p.At(first, p.Out...).To(calc.Index)
		if rest := flat; columnMajor {
			flat = p.Index(0)
			for _, length := range slices.Backward(x.Shape[2:]) {
				flat, rest = flat.Mul(length).Add(rest.Apply(calc.Rem, length)), rest.Div(length)
			}
		}
		return p.Out[0].Mul(x.Shape[1]).Add(p.Out[1]).Mul(count).Add(flat)
	}))
	return y
}

func averagePool(n *node) tensor {
	x := n.floats(0, 3)
	w, withPadding := n.poolWindow(x), n.flag("count_include_pad", false)
	sums, counts := w.pool(x.Wide(), calc.Add, 0), n.Number(calc.Wide(x.Type), 1)
	for i, length := range x.Shape[2:] {
		skipped := w.before[i]
		if withPadding {
			skipped, length = zero, length.Add(w.before[i]).Add(w.after[i])
		}
		inside := n.Number(counts.Type, float64(calc.Static(w.kernel[i])))
		if w.overhangs || !withPadding && (!w.before[i].Is(0) || !w.after[i].Is(0)) {
			inside = alongAxis(n.Reduce(w.out[i:i+1], w.kernel[i:i+1], calc.Add, func(p point) scalar {
				return p.Out[0].Mul(w.stride[i]).Add(p.Over[0].Mul(w.dilation[i])).Sub(skipped).Inside(length).To(counts.Type)
			}), 2+i, x.Rank())
		}
		counts = counts.Apply(calc.Mul, inside).Fold()
	}
	return sums.Apply(calc.Div, counts).To(x.Type)
}

func lrn(n *node) tensor {
	x, span, none := n.floats(0, 2), n.count("size", 0), make(shape, n.in(0).Rank())
	squares := x.Wide().Map(square).Pad(calc.With(none, 1, size.Of((span-1)/2)), calc.With(none, 1, size.Of(span/2)), n.Number(calc.Wide(x.Type), 0))
	sums := n.Reduce(x.Shape, calc.Dims(span), calc.Add, func(p point) scalar { return p.At(squares, calc.With(p.Out, 1, p.Out[1].Add(p.Over[0]))...) })
	return x.Zip(sums, func(e, sum scalar) scalar {
		return e.Wide().Div(power(sum.Mul(n.float("alpha", 1e-4)/float64(span)).Add(n.float("bias", 1)), n.float("beta", 0.75))).To(x.Type)
	})
}
