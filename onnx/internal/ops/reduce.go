package ops

import (
	gomath "math"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

var reductionOps = table{
	"ReduceSum": reduction(by(calc.Add, same, same)), "ReduceProd": reduction(by(calc.Mul, same, same)),
	"ReduceMax": reduction(by(calc.Max, same, same)), "ReduceMin": reduction(by(calc.Min, same, same)),
	"ReduceL1": reduction(by(calc.Add, scalar.Abs, same)), "ReduceL2": reduction(by(calc.Add, square, root)),
	"ReduceSumSquare": reduction(by(calc.Add, square, same)), "ReduceLogSum": reduction(by(calc.Add, same, log)),
	"ReduceMean": reduction(mean), "ReduceLogSumExp": reduction(logSumExp),

	"GlobalAveragePool": global(mean), "GlobalMaxPool": global(by(calc.Max, same, same)),
	"GlobalLpPool": func(n *node) tensor { return global(lpNorm(n.count("p", 2)))(n) },

	"ArgMax": argument(calc.Max), "ArgMin": argument(calc.Min), "CumSum": cumulative(calc.Add), "CumProd": cumulative(calc.Mul),
	"TopK": topK,

	"Softmax": rowwise(func(n *node, x tensor, axis int) tensor {
		weights, sums := softmax(x.Wide(), axis)
		weights = weights.To(x.Type)
		n.notes[weights] = note{nans: sums}
		return weights
	}),
	"LogSoftmax": rowwise(func(_ *node, x tensor, axis int) tensor { return logSoftmax(x.Wide(), axis).To(x.Type) }),
	"Hardmax": rowwise(func(n *node, x tensor, axis int) tensor {
		return locate(x, calc.Max, axis, false).Zip(n.Iota(x.Shape, axis), func(best, i scalar) scalar { return best.Equal(i).To(x.Type) })
	}),

	"NegativeLogLikelihoodLoss": func(n *node) tensor { return loss(n, n.floats(0, 2).Wide()) },
	"SoftmaxCrossEntropyLoss": func(n *node) tensor {
		logs := logSoftmax(n.floats(0, 2).Wide(), 1)
		n.set(1, logs.To(n.in(0).Type))
		return loss(n, logs)
	},
}

// A reducer keeps the axes, with size 1.
type reducer func(x tensor, axes ...int) tensor

func same(x scalar) scalar { return x }
func root(x scalar) scalar { return x.Math(math.Sqrt) }
func log(x scalar) scalar  { return x.Math(math.Log) }

func by(combine calc.Op, term, finish func(scalar) scalar) reducer {
	return func(x tensor, axes ...int) tensor {
		return x.Along(axes, combine, func(p point, at []scalar) scalar { return term(p.At(x, at...)) }).Map(finish).Unsqueeze(axes...)
	}
}

func mean(x tensor, axes ...int) tensor {
	return by(calc.Add, same, func(sum scalar) scalar { return sum.Div(size.Product(calc.Pick(x.Shape, axes))) })(x, axes...)
}

func lpRoot(sum scalar, p int) scalar {
	if p == 2 {
		return root(sum)
	}
	return power(sum, 1/float64(p))
}

func lpNorm(p int) reducer {
	return by(calc.Add, func(x scalar) scalar { return power(x.Abs(), float64(p)) }, func(sum scalar) scalar { return lpRoot(sum, p) })
}

func shiftedExp(x, top scalar) scalar { return x.Sub(top).Math(math.Exp) }

func logSumExp(x tensor, axes ...int) tensor {
	top := x.Reduce(calc.Max, axes...).Map(func(m scalar) scalar { return m.Abs().Less(gomath.Inf(1)).Select(m, 0) })
	return by(calc.Add, same, log)(x.Zip(top, shiftedExp), axes...).Apply(calc.Add, top)
}

func softmax(x tensor, axis int) (weights, sums tensor) {
	powers := x.Zip(x.Reduce(calc.Max, axis), shiftedExp)
	sums = powers.Reduce(calc.Add, axis)
	return powers.Apply(calc.Div, sums), sums
}

func logSoftmax(x tensor, axis int) tensor {
	shifted := x.Apply(calc.Sub, x.Reduce(calc.Max, axis))
	return shifted.Apply(calc.Sub, by(calc.Add, func(e scalar) scalar { return e.Math(math.Exp) }, log)(shifted, axis))
}

func (n *node) keepDims(x tensor, axes ...int) tensor {
	if n.flag("keepdims", true) {
		return x
	}
	return x.Squeeze(axes...)
}

func reduction(reduce reducer) op {
	return func(n *node) tensor {
		x := n.in(0)
		axes := axesOf(n.list("axes", 1), x.Rank())
		if !n.flag("noop_with_empty_axes", false) && axes == nil {
			axes = calc.Span(0, x.Rank())
		}
		return n.keepDims(reduce(x.Wide(), axes...).To(x.Type), axes...)
	}
}

func global(reduce reducer) op {
	return func(n *node) tensor {
		x := n.floats(0, 2)
		return reduce(x.Wide(), calc.Span(2, x.Rank())...).To(x.Type)
	}
}

// rowwise is for the ops that until opset 13 took all axes from theirs on as one.
func rowwise(f func(n *node, x tensor, axis int) tensor) op {
	return func(n *node) tensor {
		x := n.floats(0, 1)
		if n.opset >= 13 {
			return f(n, x, n.axis("axis", -1, x))
		}
		axis := n.axis("axis", 1, x)
		return f(n, x.Reshape(append(x.Shape[:axis:axis], size.Product(x.Shape[axis:]))...), axis).Reshape(x.Shape...)
	}
}

// locate finds the extreme, and then the first or last position that holds it. Both steps may run in any order.
func locate(x tensor, extreme calc.Op, axis int, last bool) tensor {
	x.G.Require(zero.Less(x.Shape[axis]), "axis %d is empty", axis)
	best, pick, none := x.Reduce(extreme, axis), calc.Min, gomath.MaxInt32
	if last {
		pick, none = calc.Max, 0
	}
	return x.Along([]int{axis}, pick, func(p point, at []scalar) scalar {
		e := p.At(x, at...)
		return e.Equal(p.Spread(best, at...)).Or(e.IsNaN()).Select(at[axis].To(array.I32), none)
	}).Unsqueeze(axis)
}

func argument(extreme calc.Op) op {
	return func(n *node) tensor {
		x := n.in(0)
		axis := n.axis("axis", 0, x)
		return n.keepDims(locate(x, extreme, axis, n.flag("select_last_index", false)).To(array.I64), axis)
	}
}

func cumulative(combine calc.Op) op {
	return func(n *node) tensor {
		x := n.in(0)
		axis, exclusive := axesOf(n.in(1).Only(), x.Rank())[0], n.flag("exclusive", false)
		if n.flag("reverse", false) {
			return x.Flip(axis).Scan(combine, axis, exclusive).Flip(axis)
		}
		return x.Scan(combine, axis, exclusive)
	}
}

func topK(n *node) tensor {
	x, k := n.in(0), size.Of(n.int("k", -1))
	if !n.has("k") {
		k = n.in(1).Size()
	}
	axis, largest := n.axis("axis", -1, x), n.flag("largest", true)
	n.flag("sorted", true) // any order is allowed without it
	sorted, positions := x.Sort(axis, func(a, b scalar) scalar {
		if largest {
			return a.Greater(b)
		}
		return a.Less(b)
	})
	n.Require(zero.AtMost(k), "its k is negative")
	n.set(1, positions.Slice(axis, zero, k).To(array.I64))
	return sorted.Slice(axis, zero, k)
}

func loss(n *node, logs tensor) tensor {
	targets, weights := n.in(1).As(calc.With(logs.Shape, 1)...), n.opt(2).To(logs.Type)
	if weights == nil {
		weights = n.Fill(logs.Type, logs.Shape[1:2], 1)
	}
	weights = weights.As(logs.Shape[1])
	picked := func(value func(p point, class scalar) scalar) tensor {
		return n.Generate(targets.Shape, func(p point) scalar {
			target, counts := p.At(targets, p.Out...), p.Of(array.Bool, 1)
			if n.has("ignore_index") {
				counts = target.Equal(n.int("ignore_index", 0)).Not()
			}
			class := position(counts.Select(target, 0), logs.Shape[1])
			return counts.Select(value(p, class).Mul(p.At(weights, class)), 0)
		})
	}
	losses := picked(func(p point, class scalar) scalar { return p.At(logs, calc.With(p.Out, 0, p.Out[0], class)...).Neg() })
	total := func(x tensor) tensor { return x.Reduce(calc.Add, x.Others()...).Only() }
	switch n.choice("reduction", "mean", "sum", "none") {
	case "mean":
		losses = total(losses).Apply(calc.Div, total(picked(func(p point, _ scalar) scalar { return p.Of(logs.Type, 1) })))
	case "sum":
		losses = total(losses)
	}
	return losses.To(n.in(0).Type)
}
