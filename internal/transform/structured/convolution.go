package structured

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// axis is a dimension of a convolution's first input along which a window slides: its subscript is stride*step + dilation*tap.
type axis struct{ step, tap int }

func axesOf(op *linalg.Structured) (axes []axis) {
	for _, e := range op.Maps[0].Results {
		weights, constant, _ := e.Linear(op.Loops())
		loops := slices.DeleteFunc(perm.UpTo(len(weights)), func(loop int) bool { return weights[loop] == 0 })
		if len(loops) != 2 || constant != 0 || slices.Min(weights) < 0 || op.Iterators[loops[0]] == op.Iterators[loops[1]] {
			continue
		}
		if op.Iterators[loops[0]] == linalg.Reduction {
			slices.Reverse(loops)
		}
		axes = append(axes, axis{loops[0], loops[1]})
	}
	return axes
}

var _ = reforming(rewriter{name: "decompose"}, func(s *step, op *linalg.Structured) (*ir.Op, error) {
	ranges, axes := op.StaticRanges(), axesOf(op)
	i := slices.IndexFunc(axes, func(a axis) bool { return ranges[a.step] == 1 && ranges[a.tap] == 1 })
	if len(axes) < 2 || i < 0 || len(op.Outputs) != 1 {
		return nil, errors.New("needs a convolution or pooling whose window and output both have size 1 along one of several axes")
	}
	// The other loops stay as they are, and the operands lose the dimensions of these two.
	b, gone := s.b, []int{axes[i].step, axes[i].tap}
	kept := slices.DeleteFunc(perm.UpTo(op.Loops()), func(loop int) bool { return slices.Contains(gone, loop) })
	loops := slices.Repeat([]*ir.AffineExpr{ir.Const(0)}, op.Loops())
	for at, loop := range kept {
		loops[loop] = ir.Dim(at)
	}
	operands, maps := op.Operands(), slices.Clone(op.Maps)
	var box shaped.Slice
	for j, v := range operands {
		subscripts, dims := substituted(maps[j], len(kept), loops).Results, perm.UpTo(len(maps[j].Results))
		dims = slices.DeleteFunc(dims, func(dim int) bool {
			return subscripts[dim].String() == "0" && slices.ContainsFunc(gone, maps[j].Results[dim].UsesDim)
		})
		if maps[j] = ir.Map(len(kept), 0, perm.Pick(subscripts, dims)...); len(dims) == len(subscripts) {
			box = shaped.Slice{}
			continue
		}
		box = shaped.Box(nil, slices.Repeat(shaped.Statics(1), len(subscripts)))
		for _, dim := range dims {
			box.Sizes[dim] = linalg.Sizes(b, v)[dim]
		}
		operands[j] = linalg.NewSlice(b, v, box, perm.Pick(v.Type().Shape(), dims))
	}
	lower := op.Over(b, withOperands(op, operands, maps, perm.Pick(op.Iterators, kept)), loops)
	generic, _ := linalg.AsStructured(lower)
	lower = inherit(cmp.Or(generic.Specialize(), lower), op.Op)
	results := slices.Clone(lower.Results())
	if len(results) > 0 && box.Sizes != nil {
		results[0] = tensor.NewInsertSlice(b, results[0], op.Outputs[0], box)
	}
	op.Op.ReplaceWith(results...)
	return lower, nil
})

var _ = reforming(rewriter{name: "transpose_conv2d"}, func(s *step, op *linalg.Structured) (*ir.Op, error) {
	suffix, ok := strings.CutPrefix(op.Op.Name(), "linalg.conv_2d_nhwc_fhwc")
	if !ok {
		return nil, errors.New("needs a linalg.conv_2d_nhwc_fhwc")
	}
	b, order, ins := s.b, []int{1, 2, 3, 0}, slices.Clone(op.Inputs)
	var buffer *ir.Value
	if t := ins[1].Type(); t.IsMemRef() {
		if err := op.Reorderable(); err != nil {
			return nil, err
		}
		shape, dynamic := shaped.Split(perm.Pick(linalg.Sizes(b, ins[1]), order))
		buffer = memref.NewAlloc(b, t.WithShape(shape...), dynamic...)
	}
	ins[1] = shaped.Written(newTranspose(b, ins[1], buffer, order))
	steps := []ir.NamedAttr{{Name: "strides", Value: op.Op.Attr("strides")}, {Name: "dilations", Value: op.Op.Attr("dilations")}}
	conv := inherit(linalg.NewNamed(b, "conv_2d_nhwc_hwcf"+suffix, ins, op.Outputs[0], steps...), op.Op)
	if buffer != nil {
		b.New(memref.Dealloc, nil, buffer)
	}
	op.Op.ReplaceWith(conv.Results()...)
	return conv, nil
})

var _ = define(rewriter{name: "convert_conv2d_to_img2col", results: "img2col_tensor:ops transformed:ops", run: (*step).img2col})

// img2col copies each window of a convolution to a row, so that a product of matrices is left.
// The loops over the output's positions become one, and so do those over a window and its channels.
func (s *step) img2col() error {
	op, err := s.onTensors()
	if err != nil {
		return err
	}
	indexed := func(m *ir.AffineMap) bool { return len(m.Results) > 0 }
	if len(op.Inputs) < 2 || len(op.Outputs) != 1 || len(axesOf(op)) == 0 || slices.ContainsFunc(op.Maps[2:len(op.Inputs)], indexed) {
		return errors.New("needs a convolution")
	}
	output := len(op.Inputs)
	filter, plain := op.Maps[1].Projected()
	out, projected := op.Maps[output].Projected()
	steps := slices.DeleteFunc(slices.Clone(out), func(loop int) bool { return !inSum(op.Maps[0], loop) })
	depth := slices.DeleteFunc(slices.Clone(filter), func(loop int) bool { return slices.Contains(out, loop) })
	others := slices.DeleteFunc(slices.Clone(out), func(loop int) bool { return slices.Contains(steps, loop) })
	ranges := op.StaticRanges()
	if !plain || !projected || len(out)+len(depth) != op.Loops() || !adjacent(out, steps) || !adjacent(filter, depth) || slices.ContainsFunc(steps, op.Maps[1].UsesDim) {
		return errors.New("needs the positions next to each other in the output, and the window and channels in the filter")
	}
	if slices.Min(perm.Pick(ranges, slices.Concat(steps, depth))) <= 0 {
		return errors.New("needs a static shape for the filter and for the output's positions")
	}
	if err := cmp.Or(op.Reorderable(), op.CanInterchange(slices.Concat(out, depth))); err != nil {
		return fmt.Errorf("cannot join the loops: %w", err)
	}
	// Each group of old loops is a new one: those of the output in its order, and last the depth.
	groups := append(grouped(out, steps), depth)
	loops, sizes := make([]*ir.AffineExpr, op.Loops()), make([]shaped.Mixed, len(groups))
	for at, group := range groups {
		inner := int64(1)
		for i, loop := range slices.Backward(group) {
			if loops[loop] = ir.Dim(at).Apply(ir.AffineFloorDiv, ir.Const(inner)); i > 0 {
				loops[loop] = loops[loop].Apply(ir.AffineMod, ir.Const(ranges[loop]))
			}
			inner *= ranges[loop]
		}
		if sizes[at] = shaped.Static(inner); slices.Contains(others, group[0]) {
			sizes[at] = op.Range(s.b, group[0])
		}
	}
	// The columns have the image's batch first, and the depth on the side where it has its channels.
	n, positionsAt := len(groups), slices.IndexFunc(groups, func(group []int) bool { return group[0] == steps[0] })
	kept := slices.DeleteFunc(perm.UpTo(n-1), func(at int) bool { return at == positionsAt || !op.Maps[0].UsesDim(groups[at][0]) })
	if kept = append(kept, positionsAt, n-1); positionsAt == n-2 && len(others) > 0 {
		slices.Reverse(kept[len(kept)-2:])
	}
	own := slices.Repeat([]*ir.AffineExpr{ir.Const(0)}, n)
	for i, at := range kept {
		own[at] = ir.Dim(i)
	}
	b := s.b
	image := substituted(substituted(op.Maps[0], n, loops), len(kept), own)
	columns := linalg.NewGeneric(b, op.Inputs[:1], []*ir.Value{tensor.EmptyOf(b, op.Inputs[0].Type().Elem(), perm.Pick(sizes, kept))},
		[]*ir.AffineMap{image, ir.IdentityMap(len(kept))}, make([]linalg.Iterator, len(kept)), func(_ *ir.Builder, args []*ir.Value) []*ir.Value { return args[:1] })

	operands, maps := op.Operands(), slices.Repeat([]*ir.AffineMap{ir.Map(n, 0)}, len(op.Maps))
	operands[0], maps[0] = columns.Result(0), ir.Projection(n, kept...)
	var joins [][]int
	for _, i := range []int{1, output} {
		var lengths, dims []int
		for _, group := range map[int][][]int{1: grouped(filter, depth), output: groups[:n-1]}[i] {
			lengths, dims = append(lengths, len(group)), append(dims, slices.IndexFunc(groups, func(g []int) bool { return g[0] == group[0] }))
		}
		joins = consecutive(lengths...)
		operands[i], maps[i] = collapse(b, operands[i], joins), ir.Projection(n, dims...)
	}
	matmul := inherit(op.Over(b, withOperands(op, operands, maps, append(make([]linalg.Iterator, n-1), linalg.Reduction)), loops), op.Op)
	result := expand(b, matmul.Result(0), joins, linalg.Sizes(b, op.Outputs[0]))
	s.target.ReplaceWith(result)
	s.AddOps(0, columns)
	s.AddOps(1, result.Op())
	return nil
}

// adjacent reports whether part is a run in list.
func adjacent(list, part []int) bool {
	if len(part) == 0 {
		return false
	}
	return slices.Equal(list[slices.Index(list, part[0]):][:len(part)], part)
}

// grouped returns the entries of list one by one, but for the run part, which stays together.
func grouped(list, part []int) [][]int {
	at := slices.Index(list, part[0])
	return slices.Concat(slices.Collect(slices.Chunk(list[:at], 1)), [][]int{part}, slices.Collect(slices.Chunk(list[at+len(part):], 1)))
}
