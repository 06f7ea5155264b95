package ops

import (
	gomath "math"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

var signalOps = table{
	"HannWindow": cosineWindow(0.5, -0.5), "HammingWindow": cosineWindow(25.0/46, -21.0/46), "BlackmanWindow": cosineWindow(0.42, -0.5, 0.08),
	"DFT": dft, "STFT": stft,
}

func cosineWindow(factors ...float64) op {
	return func(n *node) tensor {
		length := n.in(0).Size()
		period := length
		if !n.flag("periodic", true) {
			period = length.Plus(-1)
		}
		return n.Generate(shape{length}, func(p point) scalar {
			sum := p.Of(array.F32, factors[0])
			for k, factor := range factors[1:] {
				sum = sum.Add(p.Out[0].To(array.F32).Mul(2 * gomath.Pi * float64(k+1)).Div(period).Math(math.Cos).Mul(factor))
			}
			return sum.To(n.dtype("output_datatype", array.F32))
		})
	}
}

// fourier is a product with the matrix of the transform. x ends in the axis of the signal and that of its 1 or 2 parts,
// and the result in the first bins and their 2 parts.
func fourier(x tensor, bins size.Size, inverse bool) tensor {
	g, last := x.G, x.Rank()-1
	length, sign := x.Shape[last-1], -1
	if inverse {
		sign = 1
	}
	g.Require(one.AtMost(x.Shape[last]).Mul(x.Shape[last].AtMost(size.Of(2))), "the last axis of its signal must have the size 1 or 2")
	matrix := g.Generate(shape{length, x.Shape[last], bins, size.Of(2)}, func(p point) scalar {
		// Whole quarter turns are taken out in integers, so that the zeros and the symmetries of the matrix are exact.
		phase := p.Out[0].To(array.I64).Mul(p.Out[2].To(array.I64)).Apply(calc.Rem, length).Mul(4 * sign)
		phase = phase.Add(p.Out[1].Sub(p.Out[3]).To(array.I64).Mul(length)).Add(length.Times(8))
		quarters := phase.Add(length.FloorDiv(size.Of(2))).Div(length)
		angle := phase.Sub(quarters.Mul(length)).To(x.Type).Mul(gomath.Pi / 2).Div(length)
		cos := quarters.And(1).Equal(0).Select(angle.Math(math.Cos), angle.Math(math.Sin).Neg())
		return quarters.And(2).Equal(0).Select(cos, cos.Neg())
	})
	return matMul(x.Join(last-1), matrix.Join(2).Join(0)).Unflatten(last-1, bins)
}

func binsOf(length size.Size, oneSided bool) size.Size {
	if oneSided {
		return length.FloorDiv(size.Of(2)).Plus(1)
	}
	return length
}

func dft(n *node) tensor {
	x, inverse, oneSided := n.floats(0, 2), n.flag("inverse", false), n.flag("onesided", false)
	calc.Check(!inverse || !oneSided, "a one-sided inverse is not supported")
	axis := x.Rank() - 2
	if n.opset < 20 {
		axis = n.axis("axis", 1, x)
	} else if given := n.opt(2); given != nil {
		axis = axesOf(given.Only(), x.Rank())[0]
	}
	calc.Check(axis < x.Rank()-1, "its axis is that of the real and imaginary parts")
	length := x.Shape[axis]
	if given := n.opt(1); given != nil {
		length = given.Size()
	}
	y := fourier(x.Wide().Resized(axis, length, 0).Move(axis, x.Rank()-2), binsOf(length, oneSided), inverse).Move(x.Rank()-2, axis)
	if inverse {
		y = y.Map(func(e scalar) scalar { return e.Div(length) })
	}
	return y.To(x.Type)
}

func stft(n *node) tensor {
	x, step, taper := n.floats(0, 2), n.in(1).Size(), n.opt(2)
	if x.Rank() == 2 {
		x = x.Unsqueeze(2)
	}
	length := x.Ranked(3).Shape[1]
	if taper != nil {
		length = taper.Ranked(1).Shape[0]
	}
	if given := n.opt(3); given != nil {
		length = given.Size()
	}
	n.Require(zero.Less(step).Mul(length.AtMost(x.Shape[1])), "its step must be positive, and its frame no longer than its signal")
	frames := n.Generate(shape{x.Shape[0], x.Shape[1].Sub(length).FloorDiv(step).Plus(1), length, x.Shape[2]}, func(p point) scalar {
		e := p.At(x, slices.Concat(p.Out[:1], []scalar{p.Out[1].Mul(step).Add(p.Out[2])}, p.Out[3:])...).Wide()
		if taper != nil {
			e = e.Mul(p.At(taper, p.Out[2]).Wide())
		}
		return e
	})
	return fourier(frames, binsOf(length, n.flag("onesided", true)), false).To(x.Type)
}
