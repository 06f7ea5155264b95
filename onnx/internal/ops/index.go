package ops

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

var indexOps = table{
	"Gather": func(n *node) tensor {
		x := n.in(0)
		return gather(x, n.axis("axis", 0, x), n.in(1))
	},
	"GatherElements": gatherElements, "GatherND": gatherND, "Scatter": scatterElements, "ScatterElements": scatterElements,
	"ScatterND": scatterND, "TensorScatter": tensorScatter, "OneHot": oneHot, "Trilu": trilu,
	"NonZero": func(n *node) tensor { return nonZero(n.in(0)) },
	"Compress": func(n *node) tensor {
		x := n.in(0)
		if !n.has("axis") {
			x = x.Flat()
		}
		return gather(x, n.axis("axis", 0, x), n.in(1).Ranked(1).Trues())
	},
	"ReverseSequence": func(n *node) tensor {
		x := n.ranked(0, 2)
		batch, time := n.axis("batch_axis", 1, x), n.axis("time_axis", 0, x)
		calc.Check(batch != time, "its two axes are the same")
		return reverseSequence(x, n.in(1), batch, time)
	},
}

// position returns an index of an axis, in which a negative one counts from the end. One that is outside fails the call.
func position(i scalar, length size.Size) scalar {
	calc.Check(calc.IsInt(i.Type), "its indices must be integers")
	if i.Type.Size() < 4 {
		i = i.To(array.I32)
	}
	i = i.Less(0).Select(i.Add(length), i)
	inside := i.Inside(length)
	inside.Assert("an index is out of range")
	return inside.Select(i, 0).To(calc.Index)
}

func gather(x tensor, axis int, indices tensor) tensor {
	calc.Check(calc.IsInt(indices.Type), "its indices must be integers")
	g, length, dims := x.G, x.Shape[axis], calc.With(x.Shape, axis, indices.Shape...)
	if indices.Known() && size.Product(indices.Shape).Is(1) {
		at := fromEnd(indices.Size(), length)
		g.Require(zero.AtMost(at).Mul(at.Less(length)), "the index %v is outside axis %d of %v", indices.Size(), axis, x)
		return g.Generate(dims, func(p point) scalar {
			return p.At(x, slices.Concat(p.Out[:axis], []scalar{p.Index(at)}, p.Out[axis+indices.Rank():])...)
		})
	}
	// Constant indices are checked here, which leaves the op free to be fused, folded or dropped.
	place := func(i scalar) scalar { return position(i, length) }
	if a := indices.Data(); a != nil && a.DType.IsSigned() {
		var reach int64
		for i := range a.Len() {
			reach = max(reach, a.Int(i), ^a.Int(i))
		}
		g.Require(size.Of(reach).Less(length).Or(size.Of(a.Len()).Equal(zero)), "an index is outside axis %d of %v", axis, x)
		place = func(i scalar) scalar {
			i = i.To(array.I32)
			return i.Less(0).Select(i.Add(length), i).To(calc.Index)
		}
	}
	return g.Generate(dims, func(p point) scalar {
		after := axis + indices.Rank()
		return p.At(x, slices.Concat(p.Out[:axis], []scalar{place(p.At(indices, p.Out[axis:after]...))}, p.Out[after:])...)
	})
}

// elementOf returns the position in x that an element of indices picks. Along other axes, indices may be the shorter.
func elementOf(x tensor, axis int, indices tensor) func(p point, at []scalar) []scalar {
	for _, other := range indices.Ranked(x.Rank()).Others(axis) {
		x.G.Require(indices.Shape[other].AtMost(x.Shape[other]), "the indices %v are longer than %v along axis %d", indices, x, other)
	}
	return func(p point, at []scalar) []scalar {
		place := calc.With(at, axis, position(p.At(indices, at...), x.Shape[axis]))
		for _, other := range x.Others(axis) {
			place[other] = place[other].Add(0) // no longer a loop that the axis must match
		}
		return place
	}
}

func gatherElements(n *node) tensor {
	x, indices := n.in(0), n.in(1)
	place := elementOf(x, n.axis("axis", 0, x), indices)
	return n.Generate(indices.Shape, func(p point) scalar { return p.At(x, place(p, p.Out)...) })
}

// tuples returns the leading shape of indices, and the positions along axes of the given lengths that its last axis holds.
func tuples(indices tensor, lengths shape) (batch shape, depth int, place func(p point, at []scalar) []scalar) {
	last := indices.Rank() - 1
	depth = calc.Static(indices.Shape[last])
	calc.Check(depth > 0 && depth <= len(lengths), "the indices %v do not fit the axes %v", indices, lengths)
	return indices.Shape[:last], depth, func(p point, at []scalar) (place []scalar) {
		for i := range depth {
			place = append(place, position(p.At(indices, append(slices.Clip(at), p.Index(i))...), lengths[i]))
		}
		return place
	}
}

func gatherND(n *node) tensor {
	x, indices, shared := n.in(0), n.ranked(1, 1), n.int("batch_dims", 0)
	calc.Check(shared >= 0 && shared < min(x.Rank(), indices.Rank()), "its batch_dims is out of range")
	batch, depth, place := tuples(indices, x.Shape[shared:])
	return n.Generate(slices.Concat(batch, x.Shape[shared+depth:]), func(p point) scalar {
		return p.At(x, slices.Concat(p.Out[:shared], place(p, p.Out[:len(batch)]), p.Out[len(batch):])...)
	})
}

func (n *node) combiner() calc.Op {
	return map[string]calc.Op{"add": calc.Add, "mul": calc.Mul, "max": calc.Max, "min": calc.Min}[n.choice("reduction", "none", "add", "mul", "max", "min")]
}

func scatterElements(n *node) tensor {
	x, indices := n.in(0), n.in(1)
	return x.Scatter(n.combiner(), n.in(2), indices.Shape, x.Rank(), elementOf(x, n.axis("axis", 0, x), indices))
}

func scatterND(n *node) tensor {
	x := n.in(0)
	batch, depth, place := tuples(n.ranked(1, 1), x.Shape)
	return x.Scatter(n.combiner(), n.in(2), batch, depth, place)
}

func tensorScatter(n *node) tensor {
	cache := n.in(0)
	axis, updates, starts := n.axis("axis", -2, cache), n.in(1).Ranked(cache.Rank()), n.opt(2)
	calc.Check(axis > 0, "its axis is that of the batch")
	circular := n.choice("mode", "linear", "circular") == "circular"
	return cache.Scatter(calc.Op{}, updates, append(cache.Shape[:axis:axis], updates.Shape[axis]), axis+1, func(p point, at []scalar) []scalar {
		i := at[axis].To(array.I64)
		if starts != nil {
			i = i.Add(p.At(starts, at[0]))
		}
		if circular {
			i = i.Mod(cache.Shape[axis])
		}
		return calc.With(at, axis, position(i, cache.Shape[axis]))
	})
}

func oneHot(n *node) tensor {
	indices, depth, values := n.in(0), n.in(1).To(array.I64).Size(), n.in(2).As(size.Of(2))
	axis := axisOf(int64(n.int("axis", -1)), indices.Rank()+1)
	return n.Generate(slices.Insert(slices.Clone(indices.Shape), axis, depth), func(p point) scalar {
		i := p.At(indices, calc.With(p.Out, axis)...).To(array.I64)
		if n.opset >= 11 {
			i = i.Less(0).Select(i.Add(depth), i)
		}
		return i.Equal(p.Out[axis].To(array.I64)).Select(p.At(values, p.Index(1)), p.At(values, p.Index(0)))
	})
}

func trilu(n *node) tensor {
	x, upper, k := n.ranked(0, 2), n.flag("upper", true), n.opt(1)
	if k == nil {
		k = n.Number(array.I64, 0)
	}
	k = k.Only()
	return n.Generate(x.Shape, func(p point) scalar {
		diagonal := p.Out[x.Rank()-1].Sub(p.Out[x.Rank()-2]).To(array.I64)
		if upper {
			return diagonal.AtLeast(p.At(k)).Select(p.At(x, p.Out...), 0)
		}
		return diagonal.AtMost(p.At(k)).Select(p.At(x, p.Out...), 0)
	})
}

// nonZero returns a row of indices for each axis.
func nonZero(x tensor) tensor {
	found := x.Trues()
	return x.G.Generate(shape{size.Of(x.Rank()), found.Shape[0]}, func(p point) scalar {
		rest, index := p.At(found, p.Out[1]), p.Of(array.I32, 0)
		for axis, length := range slices.Backward(x.Shape) {
			index, rest = p.Out[0].Equal(axis).Select(rest.Apply(calc.Rem, length), index), rest.Div(length)
		}
		return index.To(array.I64)
	})
}

func reverseSequence(x, lengths tensor, batch, time int) tensor {
	return x.G.Generate(x.Shape, func(p point) scalar {
		length, t := p.At(lengths, p.Out[batch]).To(array.I64), p.Out[time].To(array.I64)
		return p.At(x, calc.With(p.Out, time, position(t.Less(length).Select(length.Sub(t).Sub(1), t), x.Shape[time]))...)
	})
}
