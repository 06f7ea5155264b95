package ops

import (
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

var normOps = table{
	"LayerNormalization": func(n *node) tensor {
		x := n.floats(0, 1)
		y, centre, factor := n.standardize(x.To(n.precision("stash_type", x.Type)), true, calc.Span(n.axis("axis", -1, x), x.Rank()))
		stash := n.dtype("stash_type", calc.Wide(x.Type))
		n.set(1, centre.To(stash))
		n.set(2, factor.To(stash))
		return affine(y, n.in(1), n.opt(2))
	},
	"RMSNormalization": rmsNorm, "SimplifiedLayerNormalization": rmsNorm,
	microsoft + "SkipLayerNormalization":           func(n *node) tensor { return skipNorm(n, true, n.opt(3), n.opt(4)) },
	microsoft + "SkipSimplifiedLayerNormalization": func(n *node) tensor { return skipNorm(n, false, nil, n.opt(3)) },
	"InstanceNormalization": func(n *node) tensor {
		x := n.floats(0, 2)
		y, _, _ := n.standardize(x.Wide(), true, calc.Span(2, x.Rank()))
		return affine(y, channelwise(n.in(1), x), channelwise(n.in(2), x))
	},
	"GroupNormalization": func(n *node) tensor {
		x := n.floats(0, 2)
		groups := x.To(n.precision("stash_type", x.Type)).Unflatten(1, size.Of(n.count("num_groups", 0)))
		y, _, _ := n.standardize(groups, true, calc.Span(2, groups.Rank()))
		if n.opset >= 21 {
			y = y.Reshape(x.Shape...)
		}
		return affine(y, channelwise(n.in(1), y), channelwise(n.in(2), y)).Reshape(x.Shape...)
	},
	"BatchNormalization": func(n *node) tensor {
		x := n.floats(0, 2)
		n.only("training_mode", 0)
		n.only("spatial", 1)
		n.float("momentum", 0) // it bears only on training
		operand := func(i int) tensor { return channelwise(n.in(i).To(calc.Wide(x.Type)), x) }
		factor := operand(4).Map(n.inverseDeviation).Apply(calc.Mul, operand(1))
		return affine(x.Wide().Apply(calc.Sub, operand(3)), factor, operand(2)).To(x.Type)
	},
	"MeanVarianceNormalization": func(n *node) tensor {
		x, axes := n.floats(0, 1), axesOf(n.list("axes", 1), n.in(0).Rank())
		if axes == nil {
			axes = []int{0, 2, axisOf(3, x.Rank())}
		}
		centred := x.Wide().Apply(calc.Sub, mean(x.Wide(), axes...))
		return centred.Zip(mean(centred.Map(square), axes...), func(e, variance scalar) scalar { return e.Div(root(variance).Add(1e-9)).To(x.Type) })
	},
	"LpNormalization": func(n *node) tensor {
		x := n.floats(0, 1)
		return x.Zip(lpNorm(n.count("p", 2))(x.Wide(), n.axis("axis", -1, x)), func(e, norm scalar) scalar {
			return norm.Equal(0).Select(0, e.Wide().Div(norm)).To(x.Type)
		})
	},
}

func (n *node) inverseDeviation(variance scalar) scalar {
	epsilon := 1e-5
	if n.source.Op.Domain != "" {
		epsilon = 1e-12
	}
	return variance.Add(n.float("epsilon", epsilon)).Math(math.Rsqrt)
}

// standardize returns (x - centre) * factor, which has a mean square of 1 along the axes.
func (n *node) standardize(x tensor, centred bool, axes []int) (y, centre, factor tensor) {
	if centred {
		centre = mean(x, axes...)
	}
	x = x.Apply(calc.Sub, centre)
	factor = mean(x.Map(square), axes...).Map(n.inverseDeviation)
	return x.Apply(calc.Mul, factor), centre, factor
}

// affine returns x * scale + bias in the type of scale. bias may be nil.
func affine(x, scale, bias tensor) tensor {
	return x.Apply(calc.Mul, scale.To(x.Type)).Apply(calc.Add, bias.To(x.Type)).As(x.Shape...).To(scale.Type)
}

func rmsNorm(n *node) tensor {
	x := n.floats(0, 1)
	y, _, _ := n.standardize(x.To(n.precision("stash_type", x.Type)), false, calc.Span(n.axis("axis", -1, x), x.Rank()))
	return affine(y, n.in(1), nil)
}

func skipNorm(n *node, centred bool, beta, bias tensor) tensor {
	sum := n.floats(0, 1).Apply(calc.Add, n.in(1)).Apply(calc.Add, bias)
	n.set(3, sum)
	y, _, _ := n.standardize(sum.Wide(), centred, []int{sum.Rank() - 1})
	return affine(y, n.in(2), beta)
}
