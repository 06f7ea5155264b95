package lower

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// WidenSums gives an f32 accumulator to each sum of f16 or bf16 in a linalg.generic, an scf.reduce or a gpu reduction.
// It must run before fusion, which would bring products that the program rounds into the bodies of sums.
func WidenSums(root *ir.Op) {
	for op := range root.WalkPost() {
		switch {
		case op.Is(linalg.Generic):
			widenGeneric(op)
		case op.Is(scf.Parallel):
			widenParallel(op)
		case sum.AcrossLanes(op):
			t := op.Arg(0).Type()
			op.SetArg(0, sum.Convert(ir.Before(op), op.Arg(0), ir.F32))
			if gpu.ReduceKind(op) == "" {
				widenCombiner(op.Body(0))
			}
			widenResult(op.Result(0), func(b *ir.Builder) *ir.Value { return sum.Convert(b, op.Result(0), t) })
		}
	}
}

func widenCombiner(body *ir.Block) {
	for _, v := range append(body.Args(), body.First().Result(0)) {
		v.SetType(ir.F32)
	}
}

// widenResult gives v elements of f32, and gives its users what round makes of it.
func widenResult(v *ir.Value, round func(b *ir.Builder) *ir.Value) {
	uses := slices.Collect(v.Uses())
	v.SetType(v.Type().WithElem(ir.F32))
	rounded := round(ir.After(v.Op()))
	for _, use := range uses {
		use.Set(rounded)
	}
}

func widenParallel(loop *ir.Op) {
	reduce := loop.Body(0).Last()
	for i, result := range loop.Results() {
		if sum.InCombiner(reduce.Body(i)) == nil {
			continue
		}
		t, init := result.Type(), loop.NumArgs()-loop.NumResults()+i
		loop.SetArg(init, sum.Convert(ir.Before(loop), loop.Arg(init), ir.F32))
		reduce.SetArg(i, sum.Term(ir.Before(reduce), reduce.Arg(i), loop))
		widenCombiner(reduce.Body(i))
		widenResult(result, func(b *ir.Builder) *ir.Value { return sum.Convert(b, result, t) })
	}
}

func widenGeneric(op *ir.Op) {
	s, _ := linalg.AsStructured(op)
	var outputs []int
	sums := sum.InOutputs(s)
	for i, found := range sums {
		if found != nil {
			outputs = append(outputs, i)
		}
	}
	if outputs == nil {
		return
	}
	independent := s.Independent()
	for _, i := range outputs {
		sums[i].Widen()
	}
	switch {
	case independent && op.Enclosing(scf.Parallel, scf.Forall, gpu.Launch, linalg.Generic) != nil && !isTile(s):
		sumInLoops(s)
	case independent || op.NumResults() > 0:
		sumInCopies(s, outputs)
	default:
		sumBesideOutputs(s, outputs)
	}
}

// maxTile is the most elements of an output that an invocation is given a copy of.
const maxTile = 1 << 16

// isTile reports whether s writes small slices, in loops that the compiler may replace by one op on all the slices.
// It must then stay a reduction, for the scheduler's sake.
func isTile(s *linalg.Structured) bool {
	for op := s.Op.Parent(); op != nil; op = op.Parent() {
		if op.Is(gpu.Launch, linalg.Generic) || op.Is(scf.Parallel) && op.Attr("mapping") != nil {
			return false
		}
	}
	// An output from outside the innermost loop is rounded in each trip, so that loop will stay.
	return !slices.ContainsFunc(s.Outputs, func(out *ir.Value) bool { return out.Block() != s.Op.Block() || mostInSlice(out) > maxTile })
}

// mostInSlice bounds the elements of a slice, or of what linalg ops have made of one. For any other value it is infinite.
func mostInSlice(v *ir.Value) float64 {
	if s, ok := linalg.AsStructured(v.Op()); ok {
		return mostInSlice(s.Outputs[v.Index()])
	}
	if !v.Op().Is(tensor.ExtractSlice, memref.SubView) {
		return math.Inf(1)
	}
	most := 1.0
	for _, size := range linear.Mixed(v.Op(), "sizes") {
		most *= float64(max(size.Bounds().Hi, 1))
	}
	return most
}

// convertInto copies a tensor or memref to one of another float type.
func convertInto(b *ir.Builder, from, to *ir.Value) *ir.Op {
	return build.Elementwise(b, []*ir.Value{from}, to, func(b *ir.Builder, elems []*ir.Value) *ir.Value {
		return sum.Convert(b, elems[0], to.Type().Elem())
	})
}

// emptyInF32 returns a new tensor or memref in the shape of v.
func emptyInF32(b *ir.Builder, v *ir.Value) *ir.Value {
	t := v.Type()
	sizes := build.DynamicSizes(t, func(dim int) *ir.Value { return shaped.SizeOf(b, v, dim) })
	if t.IsTensor() {
		return tensor.NewEmpty(b, t.WithElem(ir.F32), sizes...)
	}
	return memref.NewAlloc(b, ir.MemRefType(ir.F32, t.Shape()...), sizes...)
}

// lastFill returns the op that has filled all of out, an output of op, and the value, if they are in plain sight.
func lastFill(op *ir.Op, out *ir.Value) (*ir.Op, *ir.Value) {
	last := out.Op()
	if out.Type().IsMemRef() {
		for last = op.Prev(); last != nil && (last.Effects() == ir.Pure || last.Is(cf.Assert)); {
			last = last.Prev()
		}
	}
	fill, ok := linalg.AsStructured(last)
	if !ok || fill.Kind() != linalg.KindFill || fill.Body().First() != fill.Body().Last() ||
		fill.Maps[len(fill.Inputs)] != ir.IdentityMap(out.Type().Rank()) || out.Type().IsMemRef() && fill.Outputs[0] != out {
		return nil, nil
	}
	value := fill.Body().Last().Arg(0)
	if value.Block() == fill.Body() {
		value = last.Arg(value.Index())
	}
	return last, value
}

// sumInCopies puts the op between an extension and a rounding of its outputs. They all become one kernel, which stores no copy.
func sumInCopies(s *linalg.Structured, outputs []int) {
	for _, i := range outputs {
		out := s.Outputs[i]
		fill, value := lastFill(s.Op, out)
		b := ir.Before(s.Op)
		wide := emptyInF32(b, out)
		var start *ir.Op
		if fill == nil {
			start = convertInto(b, out, wide)
		} else {
			// A fill can join a kernel that a conversion would cut in two.
			value = sum.Convert(b, value, ir.F32)
			start = build.Elementwise(b, nil, wide, func(*ir.Builder, []*ir.Value) *ir.Value { return value })
		}
		if out.Type().IsMemRef() {
			s.Op.SetArg(len(s.Inputs)+i, wide)
			convertInto(ir.After(s.Op), wide, out)
			if fill != nil {
				fill.Erase()
			}
			continue
		}
		s.Op.SetArg(len(s.Inputs)+i, start.Result(0))
		result := s.Op.Result(i)
		widenResult(result, func(b *ir.Builder) *ir.Value { return convertInto(b, result, out).Result(0) })
	}
}

// sumInLoops is for an op that one invocation runs, and that may have no room for a copy. The reduction
// loops move into the body, and carry the sums.
func sumInLoops(s *linalg.Structured) {
	b := ir.Before(s.Op)
	var parallel, reduced []int
	renumbered := slices.Repeat([]*ir.AffineExpr{ir.Const(0)}, len(s.Iterators))
	sizes := make([]*ir.Value, len(s.Iterators))
	for loop, it := range s.Iterators {
		if it == linalg.Parallel {
			renumbered[loop], parallel = ir.Dim(len(parallel)), append(parallel, loop)
			continue
		}
		operand, dim := s.RangeSource(loop)
		sizes[loop], reduced = shaped.SizeOf(b, s.Op.Arg(operand), dim), append(reduced, loop)
	}
	var maps []*ir.AffineMap
	for _, m := range s.Maps[len(s.Inputs):] {
		maps = append(maps, m.Compose(ir.Map(len(parallel), 0, renumbered...)))
	}

	at := make([]*ir.Value, len(s.Iterators))
	var nest func(b *ir.Builder, loops []int, sums []*ir.Value) []*ir.Value
	nest = func(b *ir.Builder, loops []int, sums []*ir.Value) []*ir.Value {
		if len(loops) == 0 {
			return s.Inline(b, append(inputsAt(b, s, at), sums...), func(loop int) *ir.Value { return at[loop] })
		}
		return scf.NewFor(b, arith.Idx(b, 0), sizes[loops[0]], arith.Idx(b, 1), sums, func(b *ir.Builder, i *ir.Value, sums []*ir.Value) []*ir.Value {
			at[loops[0]] = i
			return nest(b, loops[1:], sums)
		}).Results()
	}
	outer := linalg.NewGeneric(b, nil, s.Outputs, maps, make([]linalg.Iterator, len(parallel)), func(b *ir.Builder, old []*ir.Value) []*ir.Value {
		for i, loop := range parallel {
			at[loop] = linalg.NewIndex(b, i)
		}
		return convertLike(b, nest(b, reduced, convertLike(b, old, s.Body().Last().Args())), old)
	})
	s.Op.ReplaceWith(outer.Results()...)
}

// inputsAt reads the inputs that the body uses at one point of the loops.
func inputsAt(b *ir.Builder, s *linalg.Structured, at []*ir.Value) []*ir.Value {
	elems := slices.Clone(s.Inputs)
	for i, in := range s.Inputs {
		if !s.Reads(i) {
			continue
		}
		indices := linear.EmitAll(b, linear.AffineAll(b, s.Maps[i], linear.OfAll(at)))
		if in.Type().IsTensor() {
			elems[i] = tensor.NewExtract(b, in, indices...)
		} else if in.Type().IsMemRef() {
			elems[i] = memref.NewLoad(b, in, indices...)
		}
	}
	return elems
}

// convertLike gives each of values the type of its counterpart in like.
func convertLike(b *ir.Builder, values, like []*ir.Value) []*ir.Value {
	converted := make([]*ir.Value, len(values))
	for i, v := range values {
		converted[i] = sum.Convert(b, v, like[i].Type())
	}
	return converted
}

// sumBesideOutputs is for an op that may reach its outputs by another way too. Each step stores the rounded sum in the
// output and the whole one in a copy, from which the next goes on unless the output has changed since.
func sumBesideOutputs(s *linalg.Structured, outputs []int) {
	b, outs, maps := ir.Before(s.Op), slices.Clone(s.Outputs), slices.Clone(s.Maps)
	for _, i := range outputs {
		outs, maps = append(outs, emptyInF32(b, outs[i])), append(maps, maps[len(s.Inputs)+i])
		convertInto(b, outs[i], outs[len(outs)-1])
	}
	linalg.NewGeneric(b, s.Inputs, outs, maps, s.Iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		own := slices.Clone(args[:s.Op.NumArgs()])
		for j, i := range outputs {
			stored, whole := args[len(s.Inputs)+i], args[len(own)+j]
			unchanged := arith.CompareF(b, arith.OEQ, sum.Convert(b, whole, stored.Type()), stored)
			own[len(s.Inputs)+i] = arith.Choose(b, unchanged, whole, sum.Convert(b, stored, ir.F32))
		}
		results := s.Inline(b, own, func(loop int) *ir.Value { return linalg.NewIndex(b, loop) })
		yields := convertLike(b, results, args[len(s.Inputs):])
		for _, i := range outputs {
			yields = append(yields, results[i])
		}
		return yields
	})
	s.Op.Erase()
}
