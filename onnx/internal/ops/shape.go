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

var shapeOps = table{
	"Constant": constant, "ConstantOfShape": constantOfShape, "Range": rangeOp, "EyeLike": eyeLike,
	"Reshape": reshape, "Squeeze": squeeze, "Slice": slice, "Split": split, "Pad": pad, "Tile": tile, "CenterCropPad": centerCropPad,
	"DepthToSpace": depthToSpace, "SpaceToDepth": spaceToDepth,
	"Shape": func(n *node) tensor {
		x := n.in(0)
		bound := func(name string, otherwise int) int {
			at := single(n, name, n.attr(name, file.KindInt).Ints, int64(otherwise))
			return calc.Static(fromEnd(size.Of(at), size.Of(x.Rank())).Max(zero).Min(size.Of(x.Rank())))
		}
		start := bound("start", 0)
		dims := x.Shape[start:max(start, bound("end", x.Rank()))]
		return n.FromSizes(array.I64, dims, len(dims))
	},
	"Size": func(n *node) tensor { return n.FromSizes(array.I64, shape{size.Product(n.in(0).Shape)}) },
	"Flatten": func(n *node) tensor {
		x, axis := n.in(0), n.int("axis", 1)
		if axis != x.Rank() {
			axis = axisOf(int64(axis), x.Rank())
		}
		return x.Reshape(size.Product(x.Shape[:axis]), size.Product(x.Shape[axis:]))
	},
	"Unsqueeze": func(n *node) tensor {
		x, axes := n.in(0), n.neededList("axes", 1)
		return x.Unsqueeze(axesOf(axes, x.Rank()+len(axes.Ints("axes")))...)
	},
	"Transpose": func(n *node) tensor {
		x := n.in(0)
		order := x.Others()
		if slices.Reverse(order); n.has("perm") {
			order = axesOf(n.list("perm", 1), x.Rank())
		}
		return x.Transpose(order...)
	},
	"Expand": func(n *node) tensor { return n.in(0).Expand(expanded(n.in(0), n.in(1).Sizes())...) },
	"Concat": func(n *node) tensor {
		calc.Check(n.has("axis"), "it lacks an axis")
		parts := n.from(0, 1)
		return calc.Concat(n.axis("axis", 0, slices.MaxFunc(parts, func(a, b tensor) int { return a.Rank() - b.Rank() })), parts...)
	},
}

// expanded returns the shape of x once it is broadcast with another.
func expanded(x tensor, with shape) shape {
	joint := calc.Broadcast(x.Shape, with)
	for i, s := range with {
		x.G.Require(s.Equal(joint[len(joint)-len(with)+i]).Or(s.Equal(one)), "%v cannot be broadcast with the shape %v", x, with)
	}
	return joint
}

func constant(n *node) tensor {
	narrow := func(values []float64) []float32 {
		list := make([]float32, len(values))
		for i, v := range values {
			list[i] = float32(v)
		}
		return list
	}
	switch {
	case n.has("value_float"):
		return n.Number(array.F32, n.float("value_float", 0))
	case n.has("value_floats"):
		values := n.attr("value_floats", file.KindFloats).Floats
		return n.Constant(array.Of(narrow(values), len(values)))
	case n.has("value_int"):
		return n.Constant(array.Of([]int64{single(n, "value_int", n.attr("value_int", file.KindInt).Ints, 0)}))
	case n.has("value_ints"):
		return n.list("value_ints", 0)
	}
	value := n.attr("value", file.KindTensor).Tensor
	calc.Check(value != nil, "only a dense tensor of numbers is supported as its value")
	return n.constant(value)
}

func constantOfShape(n *node) tensor {
	value := n.Number(array.F32, 0)
	if given := n.attr("value", file.KindTensor).Tensor; given != nil {
		value = n.constant(given).Only()
	}
	return value.Expand(n.in(0).Sizes()...)
}

func rangeOp(n *node) tensor {
	start, limit, delta := n.in(0).Only(), n.in(1).Only(), n.in(2).Only()
	wide := n.precision("stash_type", start.Type)
	var count size.Size
	if start.Type.IsFloat() {
		count = calc.Map(func(e []scalar) scalar {
			gap, step := e[1].To(wide).Sub(e[0].To(wide)), e[2].To(wide)
			steps := gap.Div(step).Math(math.Ceil)
			if wide == array.F64 {
				return steps.To(array.I64)
			}
			// ONNX divides in f64. So a quotient that was rounded down to a whole number leaves room for one more.
			short := steps.Neg().MulAdd(step, gap).Div(step).Greater(0)
			return steps.To(array.I64).Add(short.To(array.I64))
		}, start, limit, delta).Size()
	} else {
		gap, step := limit.Size().Sub(start.Size()), delta.Size()
		n.Require(step.Equal(zero).Not(), "its delta is 0")
		down := step.Less(zero)
		count = down.Select(gap.Times(-1), gap).CeilDiv(down.Select(step.Times(-1), step))
	}
	return n.Generate(shape{count.Max(zero)}, func(p point) scalar {
		return p.At(start).To(wide).Add(p.Out[0].To(wide).Mul(p.At(delta).To(wide))).To(start.Type)
	})
}

// precision returns the type to compute floats of type t in: that of an attribute, but at least f32 and t.
func (n *node) precision(name string, t array.DType) array.DType {
	if n.dtype(name, array.F32) == array.F64 && t.IsFloat() {
		return array.F64
	}
	return calc.Wide(t)
}

func eyeLike(n *node) tensor {
	x := n.in(0).Ranked(2)
	return n.Generate(x.Shape, func(p point) scalar { return p.Out[0].Add(n.int("k", 0)).Equal(p.Out[1]).To(n.dtype("dtype", x.Type)) })
}

func reshape(n *node) tensor {
	x, dims := n.in(0), n.neededList("shape", 1).Sizes()
	copies := !n.flag("allowzero", false)
	for axis, s := range dims {
		switch {
		case !copies || axis >= x.Rank() || s == x.Shape[axis]:
		case s.Is(0) || !zero.AtMost(s).Is(1):
			dims[axis] = s.Equal(zero).Select(x.Shape[axis], s)
		default:
			// To allow for this would hide what the size is from all later ops.
			n.Require(zero.Less(s).Or(x.Shape[axis].Equal(zero)), "a computed size of 0, which copies that of axis %d, is not supported", axis)
		}
	}
	free, inferred := size.Of(-1), slices.Clone(dims)
	given := slices.Contains(dims, free)
	for axis, s := range dims {
		if given && s != free || s.Equal(free).Is(0) {
			continue
		}
		// Sizes that both shapes have cancel, whatever their form.
		have, others := slices.Clone(x.Shape), shape{}
		for _, other := range calc.With(dims, axis) {
			if at := slices.Index(have, other); at >= 0 {
				have = slices.Delete(have, at, at+1)
			} else {
				n.Require(s.Equal(free).Mul(other.Less(zero)).Not(), "the shape %v has another negative size besides -1", dims)
				others = append(others, other)
			}
		}
		inferred[axis] = s.Equal(free).Select(size.Product(have).FloorDiv(size.Product(others).Max(zero)), s)
	}
	return x.Reshape(inferred...)
}

func squeeze(n *node) tensor {
	x := n.in(0)
	axes := axesOf(n.list("axes", 1), x.Rank())
	if axes == nil {
		axes = slices.DeleteFunc(x.Others(), func(axis int) bool { return x.Shape[axis].Equal(one).Is(0) || calc.Static(x.Shape[axis]) != 1 })
	}
	return x.Squeeze(axes...)
}

// fromEnd counts a negative position from the end.
func fromEnd(at, length size.Size) size.Size {
	// This keeps the sum from wrapping.
	at = at.Max(size.Of(int64(-1 << 40)))
	return at.Less(zero).Select(at.Add(length), at)
}

func slice(n *node) tensor {
	x, starts := n.in(0), n.neededList("starts", 1).Sizes()
	ends, axes, steps := sizesOf(n.neededList("ends", 2), len(starts)), axesOf(n.list("axes", 3), x.Rank()), slices.Repeat([]int64{1}, len(starts))
	if axes == nil {
		axes = calc.Span(0, min(len(starts), x.Rank()))
	}
	if given := n.opt(4); given != nil {
		steps = given.Ints("steps")
	}
	calc.Check(len(axes) == len(starts) && len(steps) == len(starts) && !slices.Contains(steps, 0), "it needs an axis, and a step that is not 0, for each start")
	for i, axis := range axes {
		length, step := x.Shape[axis], int(min(max(steps[i], -gomath.MaxInt32), gomath.MaxInt32))
		start, end := fromEnd(starts[i], length), fromEnd(ends[i], length)
		var gap size.Size
		if step > 0 {
			start = start.Max(zero).Min(length)
			gap = end.Max(zero).Min(length).Sub(start)
		} else {
			start = start.Max(zero).Min(length.Plus(-1))
			gap = start.Sub(end.Max(size.Of(-1)).Min(length.Plus(-1)))
		}
		x = x.Stride(axis, start, gap.Max(zero).CeilDiv(size.Of(max(step, -step))), step)
	}
	return x
}

// cut returns parts of the given lengths along an axis.
func cut(x tensor, axis int, lengths shape) (parts []tensor) {
	start := zero
	for _, length := range lengths {
		x.G.Require(zero.AtMost(length), "the length of a part is negative")
		parts, start = append(parts, x.Slice(axis, start, length)), start.Add(length)
	}
	x.G.Require(start.Equal(x.Shape[axis]), "the parts %v do not make up axis %d of %v", lengths, axis, x)
	return parts
}

// evenly returns the lengths of count parts, all of which but the last have the given one.
func evenly(total, length size.Size, count int) shape {
	return append(slices.Repeat(shape{length}, count-1), total.Sub(length.Times(count-1)))
}

func split(n *node) tensor {
	x, count := n.in(0), len(n.outputs)
	axis := n.axis("axis", 0, x)
	calc.Check(count > 0 && n.int("num_outputs", count) == count, "its num_outputs is not the number of its outputs")
	lengths := evenly(x.Shape[axis], x.Shape[axis].CeilDiv(size.Of(count)), count)
	if given := n.list("split", 1); given != nil {
		lengths = sizesOf(given, count)
	}
	n.outputs = cut(x, axis, lengths)
	return nil
}

// folds bring a position that is outside an axis of the given length back in.
var folds = map[string]func(i scalar, length size.Size) scalar{
	"edge": func(i scalar, length size.Size) scalar { return i.Clamp(0, length.Plus(-1)) },
	"wrap": func(i scalar, length size.Size) scalar { return i.Mod(length) },
	"reflect": func(i scalar, length size.Size) scalar {
		period := length.Plus(-1).Times(2).Max(one)
		i = i.Mod(period)
		return i.Min(i.Like(period).Sub(i))
	},
}

func pad(n *node) tensor {
	x := n.ranked(0, 1)
	axes := axesOrAll(n.opt(3), x.Rank())
	pads, before, after := sizesOf(n.neededList("pads", 1), 2*len(axes)), make(shape, x.Rank()), make(shape, x.Rank())
	for i, axis := range axes {
		before[axis], after[axis] = pads[i], pads[len(axes)+i]
	}
	value := n.Number(x.Type, n.float("value", 0))
	if given := n.opt(2); given != nil {
		value = given.Only()
	}
	fold := folds[n.choice("mode", "constant", "edge", "wrap", "reflect")]
	if fold == nil {
		return x.Pad(before, after, value)
	}
	dims := slices.Clone(x.Shape)
	for _, axis := range axes {
		dims[axis] = dims[axis].Add(before[axis]).Add(after[axis])
		x = x.Slice(axis, before[axis].Times(-1).Max(zero), x.Shape[axis].Add(before[axis].Min(zero)).Add(after[axis].Min(zero)))
		n.Require(zero.Less(x.Shape[axis]).Or(dims[axis].Equal(zero)), "axis %d has no element to repeat", axis)
	}
	return n.Generate(dims, func(p point) scalar {
		at := slices.Clone(p.Out)
		for axis, length := range x.Shape {
			if length != dims[axis] {
				at[axis] = fold(at[axis].Sub(before[axis].Max(zero)), length)
			}
		}
		return p.At(x, at...)
	})
}

// repeat broadcasts a new axis, and joins it with the one beside it. Placed before that one it tiles it.
func repeat(x tensor, newAxis, joinAt int, times size.Size) tensor {
	if times.Is(1) {
		return x
	}
	x = x.Unsqueeze(newAxis)
	return x.Expand(calc.With(x.Shape, newAxis, times)...).Join(joinAt)
}

func tile(n *node) tensor {
	x := n.in(0)
	for axis, times := range sizesOf(n.in(1), x.Rank()) {
		x = repeat(x, axis, axis, times)
	}
	return x
}

func centerCropPad(n *node) tensor {
	x := n.in(0)
	axes, before, after := axesOrAll(n.list("axes", 2), x.Rank()), make(shape, x.Rank()), make(shape, x.Rank())
	for i, length := range sizesOf(n.in(1), len(axes)) {
		growth := length.Sub(x.Shape[axes[i]])
		before[axes[i]] = growth.Div(size.Of(2))
		after[axes[i]] = growth.Sub(before[axes[i]])
	}
	return x.Pad(before, after, n.Number(x.Type, 0))
}

func depthToSpace(n *node) tensor {
	x, block := n.in(0).Ranked(4), size.Of(n.count("blocksize", 0))
	batch, channels, height, width := x.Shape[0], x.Shape[1].FloorDiv(block.Mul(block)), x.Shape[2], x.Shape[3]
	if n.choice("mode", "DCR", "CRD") == "DCR" {
		x = x.Reshape(batch, block, block, channels, height, width).Transpose(0, 3, 4, 1, 5, 2)
	} else {
		x = x.Reshape(batch, channels, block, block, height, width).Transpose(0, 1, 4, 2, 5, 3)
	}
	return x.Join(4).Join(2)
}

func spaceToDepth(n *node) tensor {
	x, block := n.in(0).Ranked(4), size.Of(n.count("blocksize", 0))
	x = x.Reshape(x.Shape[0], x.Shape[1], x.Shape[2].FloorDiv(block), block, x.Shape[3].FloorDiv(block), block)
	if n.choice("mode", "DCR", "CRD") == "DCR" {
		return x.Transpose(0, 3, 5, 1, 2, 4).Join(1).Join(1)
	}
	return x.Transpose(0, 1, 3, 5, 2, 4).Join(1).Join(1)
}
