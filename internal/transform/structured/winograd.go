package structured

import (
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = reforming(rewriter{
	name: "winograd_conv2d", ints: "fmr",
	check: func(op *ir.Op) error {
		if n := op.IntAttr("fmr"); op.Attr("fmr") == nil || n < 0 || n >= int64(len(linalg.Minimals)) {
			return errors.New("needs an fmr: 0 for F(2, 3), 1 for F(4, 3) or 2 for F(2, 5)")
		}
		return nil
	},
}, winograd)

// winograd turns a convolution into one product of matrices for each point of a tile, between the transforms of its operands.
func winograd(s *step, op *linalg.Structured) (*ir.Op, error) {
	if op.Op.Name() != "linalg.conv_2d_nhwc_fhwc" || op.Op.NumResults() == 0 {
		return nil, errors.New("needs a linalg.conv_2d_nhwc_fhwc on tensors")
	}
	b, image, filter, out := s.b, op.Inputs[0], op.Inputs[1], op.Outputs[0]
	elem, way := out.Type().Elem(), linalg.Minimals[s.Op.IntAttr("fmr")]
	for _, v := range op.Operands() {
		if t := v.Type(); t.NumElements() <= 0 || t.Elem() != elem || !elem.IsFloat() {
			return nil, errors.New("needs static shapes, and one float type")
		}
	}
	if !allAre(shaped.Statics(append(ir.Ints(op.Op.Attr("strides")), ir.Ints(op.Op.Attr("dilations"))...)...), 1) {
		return nil, errors.New("needs strides and dilations of 1")
	}
	n, f, c := out.Type().Shape()[0], out.Type().Shape()[3], image.Type().Shape()[3]
	var alpha, tiles [2]int64
	read, reach, covered := knownSizes(b, image), knownSizes(b, image), knownSizes(b, out)
	for axis := range alpha {
		m, r, size := way.M, filter.Type().Shape()[1+axis], out.Type().Shape()[1+axis]
		if r == 1 && size == 1 {
			m = 1
		} else if r != way.R {
			return nil, fmt.Errorf("needs a filter of size %d along each axis on which it or the output is longer than 1, not %v", way.R, filter.Type())
		}
		alpha[axis], tiles[axis] = m+r-1, (size+m-1)/m
		read[1+axis], reach[1+axis], covered[1+axis] = shaped.Static(size+r-1), shaped.Static(tiles[axis]*m+r-1), shaped.Static(tiles[axis]*m)
	}
	zero := arith.Zero(b, elem)
	resized := func(v *ir.Value, sizes []shaped.Mixed, resize func(v *ir.Value) *ir.Value) *ir.Value {
		if v.Type() == v.Type().WithShape(shapeOf(sizes)...) {
			return v
		}
		return resize(v)
	}
	cut := func(v *ir.Value, sizes []shaped.Mixed) *ir.Value {
		return resized(v, sizes, func(v *ir.Value) *ir.Value { return corner(b, v, sizes) })
	}
	grown := func(v *ir.Value, sizes []shaped.Mixed) *ir.Value {
		return resized(v, sizes, func(v *ir.Value) *ir.Value { return padUpTo(b, v, sizes, zero).Result(0) })
	}
	empty := func(shape ...int64) *ir.Value { return tensor.EmptyOf(b, elem, shaped.Statics(shape...)) }
	transform := func(def *ir.OpDef, source, dest *ir.Value) *ir.Value {
		return b.New(def, []*ir.Type{dest.Type()}, source, dest).SetAttr("fmr", ir.IntAttr(ir.I32, s.Op.IntAttr("fmr"))).Result(0)
	}
	right := collapse(b, transform(linalg.WinogradFilter, filter, empty(alpha[0], alpha[1], c, f)), consecutive(2, 1, 1))
	groups := consecutive(2, 3, 1)
	left := collapse(b, transform(linalg.WinogradInput, grown(cut(image, read), reach), empty(alpha[0], alpha[1], tiles[0], tiles[1], n, c)), groups)
	zeros := newFill(b, zero, empty(alpha[0]*alpha[1], tiles[0]*tiles[1]*n, f)).Result(0)
	products := linalg.NewNamed(b, "batch_matmul", []*ir.Value{left, right}, zeros).Result(0)
	sums := expand(b, products, groups, shaped.Statics(alpha[0], alpha[1], tiles[0], tiles[1], n, f))
	result := cut(transform(linalg.WinogradOutput, sums, grown(out, covered)), knownSizes(b, out))
	op.Op.ReplaceWith(result)
	return result.Op(), nil
}

var _ = define(rewriter{
	name: "decompose_winograd_op",
	run: func(s *step) error {
		if !s.target.Is(linalg.WinogradFilter, linalg.WinogradInput, linalg.WinogradOutput) {
			return errors.New("needs one of linalg's three Winograd transforms")
		}
		s.AddOps(0, linalg.Expand(s.target))
		return nil
	},
})
