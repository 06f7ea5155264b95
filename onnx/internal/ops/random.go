package ops

import (
	gomath "math"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/onnx/internal/calc"
)

var randomOps = table{
	"RandomUniform": ofShape(uniform), "RandomUniformLike": ofInput(uniform), "RandomNormal": ofShape(normal), "RandomNormalLike": ofInput(normal),
}

// A distribution makes a number from uniform ones in [0, 1), which draw gives for 0, 1 and so on.
type distribution func(n *node, draw func(i int) scalar) scalar

func uniform(n *node, draw func(int) scalar) scalar {
	low := n.float("low", 0)
	return draw(0).Mul(n.float("high", 1) - low).Add(low)
}

func normal(n *node, draw func(int) scalar) scalar {
	radius := root(log(draw(0).Neg().Add(1)).Mul(-2))
	return radius.Mul(draw(1).Mul(2 * gomath.Pi).Math(math.Cos)).Mul(n.float("scale", 1)).Add(n.float("mean", 0))
}

func ofShape(d distribution) op {
	return func(n *node) tensor { return random(n, d, n.neededList("shape", 0).Sizes(), array.F32) }
}

func ofInput(d distribution) op {
	return func(n *node) tensor { return random(n, d, n.in(0).Shape, n.in(0).Type) }
}

// scramble is a one-to-one hash of 32 bits.
func scramble(x scalar) scalar {
	for _, factor := range []int{0x7feb352d, 0x046ca68b} {
		x = x.Apply(calc.Xor, x.Apply(calc.Shr, 16)).Mul(factor)
	}
	return x.Apply(calc.Xor, x.Apply(calc.Shr, 15))
}

// random hashes the seed, the number of earlier draws of the node, and the position. So each call gives new numbers.
func random(n *node, d distribution, dims shape, dtype array.DType) tensor {
	seed, draws := gomath.Float32bits(float32(n.float("seed", float64(n.work)))), n.Counter()
	dtype = n.dtype("dtype", dtype)
	calc.Check(dtype.IsFloat(), "its result must hold floats")
	return n.Generate(dims, func(p point) scalar {
		flat := p.Index(0)
		for axis, length := range dims {
			flat = flat.Mul(length).Add(p.Out[axis])
		}
		key := scramble(scramble(p.At(draws)).Add(float64(seed)))
		return d(n, func(i int) scalar {
			bits := scramble(scramble(flat.To(array.U32).Mul(2).Add(i)).Apply(calc.Xor, key))
			return bits.Apply(calc.Shr, 8).To(array.F32).Mul(0x1p-24)
		}).To(dtype)
	})
}
