package structured

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = define(rewriter{
	name: "rewrite_in_destination_passing_style",
	run: func(s *step) error {
		b, op := s.b, s.target
		var result *ir.Value
		switch {
		case op.Effects() == ir.Writes || !op.Is(tensor.FromElements, tensor.Generate, tensor.Pad):
			return errors.New("needs a tensor.from_elements, generate or pad, without effects")
		case op.Is(tensor.FromElements):
			result = tensor.InsertAll(b, op.Result(0).Type(), op.Args())
		case op.Is(tensor.Generate):
			result = generate(b, op, tensor.NewEmpty(b, op.Result(0).Type(), op.Args()...))
		default:
			result = insertPadded(b, op)
		}
		op.ReplaceWith(result)
		s.AddOps(0, result.Op())
		return nil
	},
})

// generate fills dest with what the body of a tensor.generate or pad gives for each index.
func generate(b *ir.Builder, op *ir.Op, dest *ir.Value) *ir.Value {
	return shaped.Written(build.Elementwise(b, nil, dest, func(b *ir.Builder, _ []*ir.Value) *ir.Value {
		return b.CloneBody(op.Body(0), build.Indices(b, dest.Type().Rank())...)[0]
	}))
}

// fillPadding puts the padding of a pad in dest, and returns the box that is left for the source.
func fillPadding(b *ir.Builder, pad *ir.Op, dest *ir.Value) (*ir.Value, shaped.Slice) {
	low, _ := tensor.Padding(pad)
	box := shaped.Box(low, linalg.Sizes(b, pad.Arg(0)))
	if value := uniformPadding(b, pad); value != nil {
		return shaped.Written(newFill(b, value, dest)), box
	}
	if !slices.ContainsFunc(slices.Collect(pad.Body(0).Ops()), func(op *ir.Op) bool { return !speculatable(op) }) {
		return generate(b, pad, dest), box
	}
	// Such a body may only be right outside the source.
	return shaped.Written(build.Elementwise(b, nil, dest, func(b *ir.Builder, _ []*ir.Value) *ir.Value {
		at, outside := build.Indices(b, len(low)), arith.Int(b, ir.I1, 0)
		for dim, index := range at {
			beyond := arith.Compare(b, arith.UGE, arith.Binary(b, arith.SubI, index, low[dim].Emit(b)), box.Sizes[dim].Emit(b))
			outside = arith.Binary(b, arith.OrI, outside, beyond)
		}
		return scf.NewIf(b, outside, func(b *ir.Builder) []*ir.Value { return b.CloneBody(pad.Body(0), at...) },
			func(b *ir.Builder) []*ir.Value { return []*ir.Value{arith.Zero(b, dest.Type().Elem())} }).Result(0)
	})), box
}

func padsNothing(pad *ir.Op) bool {
	low, high := tensor.Padding(pad)
	return allAre(slices.Concat(low, high), 0)
}

func emptyFor(b *ir.Builder, pad *ir.Op) *ir.Value {
	t, _ := linalg.AsTileable(pad)
	return t.Dests(b)[0]
}

func insertPadded(b *ir.Builder, pad *ir.Op) *ir.Value {
	dest := emptyFor(b, pad)
	if pad.Attr("nofold") != nil && padsNothing(pad) {
		own := b.NewGrouped(bufferization.AllocTensor, []*ir.Type{dest.Type()}, dest.Op().Args(), nil, nil)
		return newCopy(b, pad.Arg(0), own.Result(0)).Result(0)
	}
	filled, box := fillPadding(b, pad, dest)
	return tensor.NewInsertSlice(b, pad.Arg(0), filled, box)
}

var _ = define(rewriter{
	name: "insert_slice_to_copy",
	run: func(s *step) error {
		op, b := s.target, s.b
		if !op.Is(tensor.InsertSlice, tensor.ParallelInsertSlice) {
			return errors.New("needs a tensor.insert_slice or parallel_insert_slice")
		}
		if op.Is(tensor.ParallelInsertSlice) {
			b = ir.Before(op.Parent())
		}
		if source := op.Arg(0); source.Op() == nil || source.Op().Name() != "linalg.copy" {
			op.SetArg(0, newCopy(b, source, linalg.NewSlice(b, op.Arg(1), shaped.SliceOf(op), source.Type().Shape())).Result(0))
		}
		s.AddOps(0, op.Arg(0).Op())
		return nil
	},
})

var _ = define(rewriter{
	name: "eliminate_empty_tensors", results: noResults, syntax: transform.InPlace, reads: true,
	run: func(s *step) error {
		for op := range s.target.Walk() {
			if generic, ok := linalg.AsStructured(op); ok && op.Is(linalg.Generic) && op.NumResults() > 0 {
				for i := range generic.Inputs {
					generic, _ = linalg.AsStructured(op)
					computeInOutput(generic, i)
				}
			}
		}
		return nil
	},
})

// computeInOutput has an input that starts from a tensor.empty computed in an output that op only overwrites, which op then updates in place.
func computeInOutput(op *linalg.Structured, input int) {
	var first *ir.Use
	in := op.Inputs[input]
	for v := in; v.Op() != nil && v.OnlyUse() != nil && !v.Op().Is(tensor.Empty); v = first.Op.Arg(first.Index) {
		producer, ok := linalg.AsStructured(v.Op())
		if !ok {
			return
		}
		first = useOf(v.Op(), len(producer.Inputs)+v.Index())
	}
	if first == nil || first.Op.Arg(first.Index).DefinedBy(tensor.Empty) == nil {
		return
	}
	empty := first.Op.Arg(first.Index)
	for i, out := range op.Outputs {
		operand := len(op.Inputs) + i
		if out.Type() == in.Type() && op.Maps[operand] == op.Maps[input] && overwrites(useOf(op.Op, operand)) && transform.Available(out, first.Op) {
			first.Set(out)
			op.Op.SetArg(operand, in)
			op.Op.SetArg(input, empty)
			op.Body().Arg(input).ReplaceUses(op.Body().Arg(operand))
			return
		}
	}
}

func useOf(op *ir.Op, operand int) *ir.Use {
	for use := range op.Arg(operand).Uses() {
		if use.Op == op && use.Index == operand {
			return use
		}
	}
	return nil
}
