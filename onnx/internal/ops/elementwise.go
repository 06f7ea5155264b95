package ops

import (
	gomath "math"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/onnx/internal/calc"
)

var elementwiseOps = table{
	"Acos": function(math.Acos), "Acosh": function(math.Acosh), "Asin": function(math.Asin), "Asinh": function(math.Asinh),
	"Atan": function(math.Atan), "Atanh": function(math.Atanh), "Ceil": function(math.Ceil), "Cos": function(math.Cos),
	"Cosh": function(math.Cosh), "Erf": function(math.Erf), "Exp": function(math.Exp), "Floor": function(math.Floor),
	"Log": function(math.Log), "Round": function(math.RoundEven), "Sin": function(math.Sin), "Sinh": function(math.Sinh),
	"Sqrt": function(math.Sqrt), "Tan": function(math.Tan), "Tanh": function(math.Tanh),

	"Abs": unary(scalar.Abs), "Neg": unary(scalar.Neg), "Not": unary(scalar.Not), "BitwiseNot": unary(scalar.Not),
	"Relu": unary(relu), "Sigmoid": unary(sigmoid), "Softplus": unary(softplus), "Softsign": unary(softsign),
	"Reciprocal": unary(func(x scalar) scalar { return x.Like(1).Div(x) }),
	"Sign":       unary(func(x scalar) scalar { return x.Greater(0).Select(1, x.Less(0).Select(-1, x)) }),
	"Mish":       unary(func(x scalar) scalar { return x.Mul(softplus(x).Math(math.Tanh)) }),
	"HardSwish":  unary(func(x scalar) scalar { return x.Mul(x.Div(6).Add(0.5).Clamp(0, 1)) }),

	"Celu":            withAlpha(1, func(x scalar, a float64) scalar { return x.Less(0).Select(x.Div(a).Math(math.ExpM1).Mul(a), x) }),
	"Elu":             withAlpha(1, elu),
	"LeakyRelu":       withAlpha(float64(float32(0.01)), func(x scalar, a float64) scalar { return x.Less(0).Select(x.Mul(a), x) }),
	"ThresholdedRelu": withAlpha(1, func(x scalar, a float64) scalar { return x.Greater(a).Select(x, 0) }),
	"Swish":           withAlpha(1, swish),
	"HardSigmoid": func(n *node) tensor {
		return withAlpha(0.2, func(x scalar, a float64) scalar { return x.Mul(a).Add(n.float("beta", 0.5)).Clamp(0, 1) })(n)
	},
	"Selu": func(n *node) tensor {
		return withAlpha(1.6732631921768188, func(x scalar, a float64) scalar { return elu(x, a).Mul(n.float("gamma", 1.0507010221481323)) })(n)
	},
	"Shrink": func(n *node) tensor {
		bias, lambda := n.float("bias", 0), n.float("lambd", 0.5)
		return widened(n.floats(0, 0), func(x scalar) scalar {
			return x.Less(-lambda).Select(x.Add(bias), x.Greater(lambda).Select(x.Sub(bias), 0))
		})
	},
	"Gelu": func(n *node) tensor {
		if n.choice("approximate", "none", "tanh") == "tanh" {
			return widened(n.in(0), tanhGelu)
		}
		return widened(n.in(0), gelu)
	},
	"SwiGLU":                func(n *node) tensor { return withAlpha(1, swish)(n).Apply(calc.Mul, n.in(1)) },
	microsoft + "Gelu":      unary(gelu),
	microsoft + "QuickGelu": withAlpha(1.702, swish),
	microsoft + "BiasGelu":  func(n *node) tensor { return widened(n.in(0).Apply(calc.Add, n.in(1)), gelu) },
	microsoft + "FastGelu":  func(n *node) tensor { return widened(n.in(0).Apply(calc.Add, n.opt(1)), tanhGelu) },

	"Add": arithmetic(calc.Add), "Sub": arithmetic(calc.Sub), "Mul": arithmetic(calc.Mul), "Div": arithmetic(calc.Div),
	"And": arithmetic(calc.And), "Or": arithmetic(calc.Or), "Xor": arithmetic(calc.Xor),
	"BitwiseAnd": arithmetic(calc.And), "BitwiseOr": arithmetic(calc.Or), "BitwiseXor": arithmetic(calc.Xor),
	"Equal": binary(scalar.Equal), "Less": binary(scalar.Less), "LessOrEqual": binary(scalar.AtMost),
	"Greater": binary(scalar.Greater), "GreaterOrEqual": binary(scalar.AtLeast),
	"Max": variadic(calc.Max), "Min": variadic(calc.Min), "Sum": variadic(calc.Add),
	"Mean": func(n *node) tensor {
		return variadic(calc.Add)(n).Map(func(sum scalar) scalar { return sum.Div(len(n.inputs)) })
	},
	"PRelu": binary(func(x scalar, slope calc.Operand) scalar { return x.Less(0).Select(x.Mul(slope), x) }),
	"Mod": func(n *node) tensor {
		if n.flag("fmod", false) {
			return arithmetic(calc.Rem)(n)
		}
		return binary(scalar.Mod)(n)
	},
	"Pow": pow, "BitShift": bitShift, "Clip": clip, "IsInf": isInf,
	"IsNaN": func(n *node) tensor {
		x := n.in(0)
		if rows := n.notes[x].nans; rows != nil {
			return rows.Map(scalar.IsNaN).Expand(x.Shape...)
		}
		return x.Map(scalar.IsNaN)
	},
	"Where": func(n *node) tensor {
		return calc.Map(func(e []scalar) scalar { return e[0].Select(e[1], e[2]) }, n.in(0), n.in(1), n.in(2))
	},

	"Cast":     func(n *node) tensor { return cast(n, n.dtype("to", 0)) },
	"CastLike": func(n *node) tensor { return cast(n, n.in(1).Type) },
	"BitCast": func(n *node) tensor {
		return n.in(0).Map(func(x scalar) scalar { return x.Bitcast(n.dtype("to", 0)) })
	},
	"Identity": func(n *node) tensor { return n.raw(0) },
	"Dropout":  dropout,
}

// widened applies a formula, and rounds a narrow float only once.
func widened(x tensor, f func(scalar) scalar) tensor {
	return x.Map(func(e scalar) scalar { return f(e.Wide()).To(x.Type) })
}

func unary(f func(scalar) scalar) op { return func(n *node) tensor { return widened(n.in(0), f) } }

func function(def *ir.OpDef) op { return unary(func(x scalar) scalar { return x.Math(def) }) }

func withAlpha(otherwise float64, f func(x scalar, alpha float64) scalar) op {
	return func(n *node) tensor {
		return widened(n.floats(0, 0), func(x scalar) scalar { return f(x, n.float("alpha", otherwise)) })
	}
}

func binary(f func(x scalar, y calc.Operand) scalar) op {
	return func(n *node) tensor { return n.in(0).Zip(n.in(1), func(x, y scalar) scalar { return f(x, y) }) }
}

func arithmetic(o calc.Op) op { return func(n *node) tensor { return n.in(0).Apply(o, n.in(1)) } }

func variadic(o calc.Op) op {
	return func(n *node) tensor {
		total := n.in(0)
		for _, x := range n.from(1, 0) {
			total = total.Apply(o, x)
		}
		return total
	}
}

func relu(x scalar) scalar     { return x.Max(0) }
func square(x scalar) scalar   { return x.Mul(x) }
func tanh(x scalar) scalar     { return x.Math(math.Tanh) }
func sigmoid(x scalar) scalar  { return x.Like(1).Div(x.Neg().Math(math.Exp).Add(1)) }
func softsign(x scalar) scalar { return x.Div(x.Abs().Add(1)) }
func softplus(x scalar) scalar { return relu(x).Add(x.Abs().Neg().Math(math.Exp).Math(math.Log1p)) }
func gelu(x scalar) scalar     { return x.Mul(0.5).Mul(x.Mul(gomath.Sqrt2 / 2).Math(math.Erf).Add(1)) }

func tanhGelu(x scalar) scalar {
	return x.Mul(0.5).Mul(tanh(x.Add(square(x).Mul(x).Mul(0.044715)).Mul(gomath.Sqrt(2 / gomath.Pi))).Add(1))
}

func elu(x scalar, alpha float64) scalar   { return x.Less(0).Select(x.Math(math.ExpM1).Mul(alpha), x) }
func swish(x scalar, alpha float64) scalar { return x.Mul(sigmoid(x.Mul(alpha))) }

// power returns a float to a constant power.
func power(x scalar, exponent float64) scalar {
	switch exponent {
	case 1:
		return x
	case 2:
		return square(x)
	case 3:
		return square(x).Mul(x)
	}
	return x.Apply(calc.Op{Float: math.PowF}, exponent)
}

func pow(n *node) tensor {
	x, y := n.in(0), n.in(1)
	return x.Zip(y, func(base, exponent scalar) scalar {
		switch a := y.Data(); {
		case x.Type.IsFloat() && a != nil && a.Len() == 1:
			return power(base.Wide(), a.Float(0)).To(x.Type)
		case !x.Type.IsFloat() && !y.Type.IsFloat():
			return base.To(array.I64).Apply(calc.Op{Signed: math.IPowI}, exponent.To(array.I64)).To(x.Type)
		case x.Type.IsFloat():
			return base.Wide().Apply(calc.Op{Float: math.PowF}, exponent.To(calc.Wide(x.Type))).To(x.Type)
		}
		// A power that is a little low would be cut to the integer below.
		whole := exponent.To(array.I64)
		exact := base.To(array.I64).Apply(calc.Op{Signed: math.IPowI}, whole).To(x.Type)
		rough := base.To(calc.Wide(y.Type)).Apply(calc.Op{Float: math.PowF}, exponent.Wide()).To(x.Type)
		return whole.To(y.Type).Equal(exponent).Select(exact, rough)
	})
}

func bitShift(n *node) tensor {
	calc.Check(n.has("direction"), "it lacks a direction")
	left := n.choice("direction", "LEFT", "RIGHT") == "LEFT"
	return n.in(0).Zip(n.in(1), func(x, by scalar) scalar {
		width := 8 * x.Type.Size()
		inside := by.Inside(width)
		by = inside.Select(by, width-1)
		switch {
		case left:
			return inside.Select(x.Apply(calc.Shl, by), 0)
		case x.Type.IsSigned():
			return x.Apply(calc.Shr, by)
		}
		return inside.Select(x.Apply(calc.Shr, by), 0)
	})
}

func clip(n *node) tensor {
	x := n.in(0)
	for i, o := range []calc.Op{calc.Max, calc.Min} {
		if name := []string{"min", "max"}[i]; n.has(name) {
			x = x.Apply(o, n.Number(x.Type, n.float(name, 0)))
		} else if bound := n.opt(1 + i); bound != nil {
			x = x.Apply(o, bound.Only())
		}
	}
	return x
}

func isInf(n *node) tensor {
	positive, negative := n.flag("detect_positive", true), n.flag("detect_negative", true)
	return n.floats(0, 0).Map(func(x scalar) scalar {
		found := x.P.Of(array.Bool, 0)
		if positive {
			found = found.Or(x.Wide().Equal(gomath.Inf(1)))
		}
		if negative {
			found = found.Or(x.Wide().Equal(gomath.Inf(-1)))
		}
		return found
	})
}

func cast(n *node, to array.DType) tensor {
	calc.Check(!to.IsSmallFloat(), "the type %s is not supported as its result", to.NumpyName())
	// These bear only on floats of a byte.
	n.flag("saturate", true)
	n.choice("round_mode", "up", "down", "nearest")
	if x, _ := n.quantized(0); n.notes[x].packed > 0 {
		return x.Map(func(e scalar) scalar { return e.To(to) })
	}
	return n.in(0).To(to)
}

func dropout(n *node) tensor {
	x := n.in(0)
	// These bear only on training.
	n.opt(1)
	n.float("ratio", 0)
	n.int("seed", 0)
	if training := n.opt(2); training != nil {
		n.Require(training.Size().Equal(zero), "training is not supported")
	}
	if n.opset < 10 {
		n.set(1, n.Fill(x.Type, x.Shape, 1))
	} else {
		n.set(1, n.Fill(array.Bool, x.Shape, 1))
	}
	return x
}
