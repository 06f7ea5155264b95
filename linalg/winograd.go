package linalg

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// The three steps around the products of Winograd's convolution. With α = m + r - 1, and h by w tiles of m by m outputs:
//
//	filter  f×r×r×c           => α×α×c×f
//	input   n×(hm+r-1)×(wm+r-1)×c => α×α×h×w×n×c
//	output  α×α×h×w×n×f       => n×hm×wm×f, to which it adds
//
// Along an axis where α is 1 instead, so are m and r.
var (
	WinogradFilter = defineWinograd("filter")
	WinogradInput  = defineWinograd("input")
	WinogradOutput = defineWinograd("output")
)

// Minimal is a way to compute M outputs of a filter with R taps in M + R - 1 products: output · ((filter · g) ⊙ (input · d)).
type Minimal struct {
	M, R                  int64
	filter, input, output [][]float64
}

// Minimals has the way for each value of the attribute fmr. The matrices are scaled as MLIR's are, since programs may hold what they make.
var Minimals = [...]Minimal{
	{2, 3,
		[][]float64{{-1, 0, 0}, {.5, -.5, .5}, {.5, .5, .5}, {0, 0, 1}},
		[][]float64{{-1, 0, 1, 0}, {0, -1, 1, 0}, {0, 1, 1, 0}, {0, -1, 0, 1}},
		[][]float64{{1, 1, 1, 0}, {0, -1, 1, 1}}},
	{4, 3,
		over(12, [][]float64{{12, 0, 0}, {-4, 4, -4}, {-4, -4, -4}, {1, -2, 4}, {1, 2, 4}, {0, 0, 12}}),
		over(16, [][]float64{{4, 0, -5, 0, 1, 0}, {0, 4, -4, -1, 1, 0}, {0, -4, -4, 1, 1, 0}, {0, 4, -2, -4, 2, 0}, {0, -4, -2, 4, 2, 0}, {0, 4, 0, -5, 0, 1}}),
		[][]float64{{4, 8, 8, 4, 4, 0}, {0, -8, 8, -8, 8, 0}, {0, 8, 8, 16, 16, 0}, {0, -8, 8, -32, 32, 16}}},
	{2, 5,
		over(60, [][]float64{{60, 0, 0, 0, 0}, {10, -10, 10, -10, 10}, {-10, -10, -10, -10, -10}, {-16, 8, -4, 2, -1}, {1, 2, 4, 8, 16}, {0, 0, 0, 0, 60}}),
		over(16, [][]float64{{2, 3, -4, -3, 2, 0}, {0, 2, 1, -5, 2, 0}, {0, -2, -5, -1, 2, 0}, {0, 4, -2, -4, 2, 0}, {0, -2, -4, 2, 4, 0}, {0, 2, 3, -4, -3, 2}}),
		[][]float64{{8, 16, 16, 32, 16, 0}, {0, -16, 16, -16, 32, 8}}},
}

var untransformed = Minimal{1, 1, [][]float64{{1}}, [][]float64{{1}}, [][]float64{{1}}}

func over(divisor float64, rows [][]float64) [][]float64 {
	for _, row := range rows {
		for i := range row {
			row[i] /= divisor
		}
	}
	return rows
}

// winogradStep is the name of one of the three ops, less what they share.
func winogradStep(op *ir.Op) string {
	return strings.TrimSuffix(strings.TrimPrefix(op.Name(), "linalg.winograd_"), "_transform")
}

func defineWinograd(step string) *ir.OpDef {
	ways := []string{"F_2_3", "F_4_3", "F_2_5"}
	return ir.Define(ir.OpDef{
		Name:     "linalg.winograd_" + step + "_transform",
		Operands: "source:tensor output:tensor",
		Results:  "result:same(output)",
		Traits:   ir.NoEffects,
		Syntax:   "{attrs} fmr({way}) ins({source} : {type source}) outs({output} : {type output}) -> {type result}",
		Fields: map[string]ir.Field{"way": {
			Attrs: []string{"fmr"},
			Parse: func(p *ir.Parser, op *ir.Op) { op.SetAttr("fmr", ir.IntAttr(ir.I32, int64(p.OneOf(ways...)))) },
			Print: func(p *ir.Printer, op *ir.Op) { p.Printf("%s", ways[uint64(op.IntAttr("fmr"))%uint64(len(ways))]) },
		}},
		Check: checkWinograd,
		Info:  aggregate(expandWinograd),
	})
}

// waysOf returns the way along each of the two axes, and the type of the operand whose first dimensions are α by α.
func waysOf(op *ir.Op) (ways [2]Minimal, tiles *ir.Type) {
	if tiles = op.Arg(1).Type(); winogradStep(op) == "output" {
		tiles = op.Arg(0).Type()
	}
	for axis := range ways {
		if ways[axis] = Minimals[op.IntAttr("fmr")]; tiles.Shape()[axis] == 1 {
			ways[axis] = untransformed
		}
	}
	return ways, tiles
}

func checkWinograd(op *ir.Op) error {
	from, to, step := op.Arg(0).Type(), op.Arg(1).Type(), winogradStep(op)
	if n := op.IntAttr("fmr"); op.Attr("fmr") == nil || n < 0 || n >= int64(len(Minimals)) {
		return errors.New("needs F_2_3, F_4_3 or F_2_5 as its fmr")
	}
	ranks := map[string][2]int{"filter": {4, 4}, "input": {4, 6}, "output": {6, 4}}[step]
	if from.Rank() != ranks[0] || to.Rank() != ranks[1] || from.Elem() != to.Elem() || !from.Elem().IsFloat() {
		return fmt.Errorf("needs tensors of one float type and of ranks %d and %d, not %v and %v", ranks[0], ranks[1], from, to)
	}
	ways, tiles := waysOf(op)
	t, plain := tiles.Shape(), from
	want := []int64{t[len(t)-2], 0, 0, t[len(t)-1]}
	for axis, way := range ways {
		switch want[1+axis] = shaped.Mul(t[2+axis], way.M); step {
		case "filter":
			want[0], want[1+axis], want[3] = t[3], way.R, t[2]
		case "input":
			want[1+axis] = shaped.Add(want[1+axis], way.R-1)
		default:
			plain = to
		}
		if t[axis] != way.M+way.R-1 {
			return fmt.Errorf("needs tiles of size %d or 1, not %v", way.M+way.R-1, tiles)
		}
	}
	if !shaped.Compatible(plain, plain.WithShape(want...)) {
		return fmt.Errorf("needs %v to go with %v, not %v", plain.WithShape(want...), tiles, plain)
	}
	return nil
}

// expandWinograd multiplies by a constant matrix along one axis, and then along the other.
func expandWinograd(b *ir.Builder, op *ir.Op) *ir.Op {
	source, dest := op.Arg(0), op.Arg(1)
	ways, _ := waysOf(op)
	from, to, elem := Sizes(b, source), Sizes(b, dest), dest.Type().Elem()
	zeros := func(v *ir.Value) *ir.Value { return NewNamed(b, "fill", []*ir.Value{arith.Zero(b, elem)}, v).Result(0) }
	between := func(sizes ...shaped.Mixed) *ir.Value { return zeros(tensor.EmptyOf(b, elem, sizes)) }
	d := ir.Dim
	switch winogradStep(op) {
	case "filter":
		half := transformAxis(b, ways[0].filter, source, between(to[0], from[2], to[2], to[3]), 0, d(3), d(4), d(1), d(2))
		return transformAxis(b, ways[1].filter, half.Result(0), zeros(dest), 1, d(0), d(4), d(2), d(3))
	case "input":
		half := transformAxis(b, ways[0].input, source, between(to[0], to[2], from[2], to[4], to[5]), 0, d(3), d(1).Mul(ways[0].M).Add(d(5)), d(2), d(4))
		return transformAxis(b, ways[1].input, half.Result(0), zeros(dest), 1, d(0), d(2), d(3).Mul(ways[1].M).Add(d(6)), d(4), d(5))
	}
	sizes, groups := []shaped.Mixed{from[4], from[2], shaped.Static(ways[0].M), from[3], shaped.Static(ways[1].M), from[5]}, [][]int{{0}, {1, 2}, {3, 4}, {5}}
	shape, _ := shaped.Split(sizes)
	joined := dest.Type().WithShape(shaped.Collapsed(shape, groups)...)
	tiled := shaped.NewExpand(b, tensor.ExpandShape, joined.WithShape(shape...), shaped.CastTo(b, dest, joined), groups, sizes)
	half := transformAxis(b, ways[0].output, source, between(sizes[2], from[1], from[2], from[3], from[4], from[5]), 0, d(6), d(1), d(2), d(3), d(4), d(5))
	whole := transformAxis(b, ways[1].output, half.Result(0), tiled, 4, d(2), d(6), d(1), d(3), d(0), d(5))
	return shaped.CastTo(b, shaped.NewCollapse(b, tensor.CollapseShape, joined, whole.Result(0), groups), dest.Type()).Op()
}

// transformAxis adds matrix[one dimension of sums, k] * source[subscripts] to sums. The loops are the dimensions of sums, and then k.
func transformAxis(b *ir.Builder, matrix [][]float64, source, sums *ir.Value, dim int, subscripts ...*ir.AffineExpr) *ir.Op {
	elem, k := sums.Type().Elem(), sums.Type().Rank()
	var bits []uint64
	for _, x := range slices.Concat(matrix...) {
		bits = append(bits, elem.FloatBits(x))
	}
	factors := arith.Const(b, ir.Dense(ir.TensorType(elem, int64(len(matrix)), int64(len(matrix[0]))), bits...))
	maps := []*ir.AffineMap{ir.Projection(k+1, dim, k), ir.Map(k+1, 0, subscripts...), mapWithout(k+1, k)}
	return newSingle(b, []*ir.Value{factors, source}, sums, maps, func(b *ir.Builder, args []*ir.Value) *ir.Value {
		return arith.Binary(b, arith.AddF, args[2], arith.Binary(b, arith.MulF, args[0], args[1]))
	})
}

// winograd tiles one of the three ops. Its maps only say which boxes a tile reaches: a constant stands for the rest of a window.
type winograd struct {
	*Structured
	// within are the loops inside one of Winograd's tiles.
	within [2]int
}

func asWinograd(op *ir.Op) winograd {
	ways, _ := waysOf(op)
	d, all := ir.Dim, ir.Const(0)
	w := winograd{&Structured{Op: op, Inputs: op.Args()[:1], Outputs: op.Args()[1:], Iterators: make([]Iterator, 6)}, [2]int{0, 1}}
	image := func(overlaps int64) *ir.AffineMap {
		along := func(axis int) *ir.AffineExpr {
			return d(2 + axis).Mul(ways[axis].M).Add(ir.Const(ways[axis].M - 1 + overlaps*(ways[axis].R-1)))
		}
		return ir.Map(6, 0, d(4), along(0), along(1), d(5))
	}
	switch op.Def {
	case WinogradFilter:
		w.Maps, w.Iterators, w.within = []*ir.AffineMap{ir.IdentityMap(4), ir.Map(4, 0, all, all, d(3), d(0))}, w.Iterators[:4], [2]int{1, 2}
	case WinogradInput:
		w.Maps = []*ir.AffineMap{image(1), ir.IdentityMap(6)}
	default:
		w.Maps = []*ir.AffineMap{ir.IdentityMap(6), image(0)}
	}
	return w
}

func (w winograd) Separates(loop int) bool { return !slices.Contains(w.within[:], loop) }

func (w winograd) Prepare(loops []int) error {
	if slices.ContainsFunc(loops, func(loop int) bool { return !w.Separates(loop) }) {
		return fmt.Errorf("loops %d and %d run inside one of Winograd's tiles", w.within[0], w.within[1])
	}
	return nil
}

func (w winograd) loopOf(_, dim int) int {
	if loop, ok := w.Maps[1].Results[dim].AsDim(); ok && w.Separates(loop) {
		return loop
	}
	return -1
}
