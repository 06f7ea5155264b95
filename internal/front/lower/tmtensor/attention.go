package tmtensor

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	mathops "github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// The loops of attention after those of the batch.
const (
	queries = iota
	keys
	depth
	width
)

// array is a tensor with the loop that each of its dimensions follows. Loops of the batch count from below zero.
type array struct {
	*ir.Value
	loops []int
}

// single is the loop of a dimension that is broadcast.
const single = math.MinInt

// attending builds the steps of one attention op.
type attending struct {
	*ir.Builder
	batch []int
	// ranges has, for each loop, a tensor's dimension that gives its size.
	ranges map[int]dimension
	// elem is the type to compute in: no narrower than f32.
	elem *ir.Type
}

type dimension struct {
	of    *ir.Value
	index int
}

// attention emits two products with a softmax between them.
func attention(b *ir.Builder, op *ir.Op) *ir.Value {
	a := attending{Builder: b, ranges: map[int]dimension{}, elem: ir.F32}
	if op.Arg(0).Type().Elem() == ir.F64 {
		a.elem = ir.F64
	}
	for loop := 2 - op.Arg(0).Type().Rank(); loop < 0; loop++ {
		a.batch = append(a.batch, loop)
	}
	out := a.operand(op.Group("outputs")[0], queries, width)
	query, key, value := a.operand(op.Arg(0), queries, depth), a.operand(op.Arg(1), keys, depth), a.operand(op.Arg(2), keys, width)
	matrix, rows := a.loops(queries, keys), a.loops(queries)

	scale := a.scale(op.Arg(0))
	ins := []array{a.compute(a.filled(matrix, 0), multiplyAdd, query, key)}
	if len(op.Group("inputs")) == 4 {
		ins = append(ins, broadcast(op.Arg(3), matrix))
	}
	scores := a.compute(a.empty(matrix), func(b *ir.Builder, x []*ir.Value) *ir.Value {
		score := arith.Binary(b, arith.MulF, x[0], scale)
		switch {
		case len(ins) == 1:
			return score
		case x[1].Type() == ir.I1:
			return arith.Choose(b, x[1], score, arith.Float(b, a.elem, math.Inf(-1)))
		}
		return arith.Binary(b, arith.AddF, score, x[1])
	}, ins...)

	// From a finite start, a row that is all -∞ gets powers of 0 and not NaN.
	lowest := -math.MaxFloat32
	if a.elem == ir.F64 {
		lowest = -math.MaxFloat64
	}
	greatest := a.compute(a.filled(rows, lowest), binary(arith.MaxNumF), scores)
	powers := a.compute(a.empty(matrix), func(b *ir.Builder, x []*ir.Value) *ir.Value {
		return b.Value(mathops.Exp, a.elem, arith.Binary(b, arith.SubF, x[0], x[1]))
	}, scores, greatest)
	sums := a.compute(a.filled(rows, 0), binary(arith.AddF), powers)
	one := arith.Float(b, a.elem, 1)
	shares := a.compute(a.empty(rows), func(b *ir.Builder, x []*ir.Value) *ir.Value {
		// Any other sum includes exp(0).
		return arith.Binary(b, arith.DivF, one, arith.Binary(b, arith.MaxNumF, x[0], one))
	}, sums)
	// Dividing only at the end would let large values overflow.
	weights := a.compute(a.empty(matrix), binary(arith.MulF), powers, shares)
	weighted := a.compute(a.filled(out.loops, 0), multiplyAdd, weights, value)
	return a.compute(out, func(_ *ir.Builder, x []*ir.Value) *ir.Value { return x[0] }, weighted).Value
}

func multiplyAdd(b *ir.Builder, x []*ir.Value) *ir.Value {
	return arith.Binary(b, arith.AddF, x[2], arith.Binary(b, arith.MulF, x[0], x[1]))
}

func binary(def *ir.OpDef) func(*ir.Builder, []*ir.Value) *ir.Value {
	return func(b *ir.Builder, x []*ir.Value) *ir.Value { return arith.Binary(b, def, x[1], x[0]) }
}

func (a attending) loops(inner ...int) []int { return slices.Concat(a.batch, inner) }

// operand notes the sizes that v gives to its loops. A static one is preferred.
func (a attending) operand(v *ir.Value, rows, columns int) array {
	loops := a.loops(rows, columns)
	for dim, loop := range loops {
		if _, known := a.ranges[loop]; !known || v.Type().Shape()[dim] != ir.Dynamic {
			a.ranges[loop] = dimension{v, dim}
		}
	}
	return array{v, loops}
}

func broadcast(mask *ir.Value, loops []int) array {
	loops = slices.Clone(loops[len(loops)-mask.Type().Rank():])
	for dim, n := range mask.Type().Shape() {
		if n == 1 {
			loops[dim] = single
		}
	}
	return array{mask, loops}
}

func (a attending) scale(query *ir.Value) *ir.Value {
	size := a.Value(arith.IndexCast, ir.I32, tensor.Size(a.Builder, query, query.Type().Rank()-1))
	return a.Value(mathops.Rsqrt, a.elem, a.Value(arith.SIToFP, a.elem, size))
}

func (a attending) empty(loops []int) array {
	shape := make([]int64, len(loops))
	for dim, loop := range loops {
		shape[dim] = a.ranges[loop].of.Type().Shape()[a.ranges[loop].index]
	}
	t := ir.TensorType(a.elem, shape...)
	sizes := build.DynamicSizes(t, func(dim int) *ir.Value {
		return tensor.Size(a.Builder, a.ranges[loops[dim]].of, a.ranges[loops[dim]].index)
	})
	return array{tensor.NewEmpty(a.Builder, t, sizes...), loops}
}

func (a attending) filled(loops []int, value float64) array {
	return a.compute(a.empty(loops), func(b *ir.Builder, _ []*ir.Value) *ir.Value { return arith.Float(b, a.elem, value) })
}

// compute emits a generic that reduces the loops which only ins have. body gets an element of each of ins, then of out.
func (a attending) compute(out array, body func(b *ir.Builder, x []*ir.Value) *ir.Value, ins ...array) array {
	loops := slices.Clone(out.loops)
	iterators := slices.Repeat([]linalg.Iterator{linalg.Parallel}, len(loops))
	var values []*ir.Value
	for _, in := range ins {
		values = append(values, in.Value)
		for _, loop := range in.loops {
			if loop != single && !slices.Contains(loops, loop) {
				loops, iterators = append(loops, loop), append(iterators, linalg.Reduction)
			}
		}
	}
	var maps []*ir.AffineMap
	for _, operand := range append(slices.Clone(ins), out) {
		maps = append(maps, operand.indexing(loops))
	}
	op := linalg.NewGeneric(a.Builder, values, []*ir.Value{out.Value}, maps, iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		wide := make([]*ir.Value, len(args))
		for i, x := range args {
			wide[i] = convertFloat(b, x, a.elem)
		}
		return []*ir.Value{convertFloat(b, body(b, wide), out.Type().Elem())}
	})
	return array{op.Result(0), out.loops}
}

func (v array) indexing(loops []int) *ir.AffineMap {
	results := make([]*ir.AffineExpr, len(v.loops))
	for dim, loop := range v.loops {
		if results[dim] = ir.Const(0); loop != single {
			results[dim] = ir.Dim(slices.Index(loops, loop))
		}
	}
	return ir.Map(len(loops), 0, results...)
}

// convertFloat leaves x as it is unless it is a float.
func convertFloat(b *ir.Builder, x *ir.Value, t *ir.Type) *ir.Value {
	if !x.Type().IsFloat() {
		return x
	}
	return sum.Convert(b, x, t)
}
