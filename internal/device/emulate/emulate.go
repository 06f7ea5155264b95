// Package emulate rewrites a kernel so that it computes only in i1, i32, index and f32, and in i64
// and f64 where the device has them. Results are exact, and the output is again arith and memref ops.
//
// [Memory] comes first, then [Promote], then the expansions of mathlib, and last [Narrow] and [Wide].
package emulate

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

type val = formula.Val

// isNarrow reports whether the scalar type t is held in a wider one.
func isNarrow(t *ir.Type) bool {
	return t.IsNarrowFloat() || t.IsInt() && t.Width() != 1 && t.Width() != 32 && t.Width() != 64
}

// container returns the integer type that holds the bits of t.
func container(t *ir.Type) *ir.Type {
	if t.Width() > 32 {
		return ir.I64
	}
	return ir.I32
}

func integer(bits int) *ir.Type { return ir.IntType(bits, ir.Signless) }

// touches reports whether an operand or a result of op has a type that satisfies is.
func touches(op *ir.Op, is func(*ir.Type) bool) bool {
	for i := range op.NumArgs() {
		if is(op.Arg(i).Type()) {
			return true
		}
	}
	return slices.ContainsFunc(op.Results(), func(v *ir.Value) bool { return is(v.Type()) })
}

// A retyper replaces each value of some types by one or more parts of other types.
type retyper struct {
	b *formula.Builder
	// split returns the types of the parts of t, or nil if t stays.
	split func(t *ir.Type) []*ir.Type
	// convert returns the parts of op's result, if it has one, given those of its operands.
	convert func(op *ir.Op, args [][]val) []val
	parts   map[*ir.Value][]val
}

func (r *retyper) run(fn *ir.Op) {
	r.parts = map[*ir.Value][]val{}
	var replaced, extended []*ir.Op
	for op := range fn.Walk() {
		if !touches(op, func(t *ir.Type) bool { return r.split(t) != nil }) {
			continue
		}
		r.b.Before(op)
		if op.Is(scf.For, scf.If, scf.While, scf.Yield, scf.Condition) {
			r.extend(op)
			extended = append(extended, op)
		} else {
			r.replace(op)
			replaced = append(replaced, op)
		}
	}
	for _, op := range replaced {
		op.Erase()
	}
	for _, op := range extended {
		r.drop(op.Results(), op.RemoveResult)
		for i := range op.Regions() {
			if body := op.Body(i); body != nil {
				r.drop(body.Args(), body.RemoveArg)
			}
		}
	}
}

func (r *retyper) drop(values []*ir.Value, remove func(int)) {
	for i, v := range slices.Backward(values) {
		if r.parts[v] != nil {
			remove(i)
		}
	}
}

// extend puts the parts at the end of each of op's lists of values, so that the lists still match.
func (r *retyper) extend(op *ir.Op) {
	var kept, parts []*ir.Value
	for _, v := range op.Args() {
		if r.parts[v] == nil {
			kept = append(kept, v)
		}
		parts = append(parts, formula.Values(r.parts[v]...)...)
	}
	op.SetArgs(append(kept, parts...)...)
	for _, v := range op.Results() {
		for _, t := range r.split(v.Type()) {
			op.AddResults(t)
			r.parts[v] = append(r.parts[v], r.b.Of(op.Result(op.NumResults()-1)))
		}
	}
	for i := range op.Regions() {
		if body := op.Body(i); body != nil {
			for _, v := range body.Args() {
				for _, t := range r.split(v.Type()) {
					r.parts[v] = append(r.parts[v], r.b.Of(body.AddArg(t)))
				}
			}
		}
	}
}

func (r *retyper) replace(op *ir.Op) {
	args := make([][]val, op.NumArgs())
	for i, v := range op.Args() {
		if args[i] = r.parts[v]; args[i] == nil {
			args[i] = []val{r.b.Of(v)}
		}
	}
	var result []val
	switch op.Def {
	case arith.Select:
		for i := range args[1] {
			result = append(result, args[0][0].Select(args[1][i], args[2][i]))
		}
	case gpu.Shuffle:
		for _, part := range args[0] {
			moved := gpu.NewShuffle(r.b.Builder, gpu.ShuffleMode(op), part.Value, op.Arg(1), op.Arg(2))
			op.Result(1).ReplaceUses(moved.Op().Result(1))
			result = append(result, r.b.Of(moved))
		}
	default:
		result = r.convert(op, args)
	}
	switch {
	case op.NumResults() == 0:
	case r.split(op.Result(0).Type()) != nil:
		r.parts[op.Result(0)] = result
	default:
		op.Result(0).ReplaceUses(result[0].Value)
	}
}

func unsupported(op *ir.Op) *ir.Error {
	types := append(ir.TypesOf(op.Args()), ir.TypesOf(op.Results())...)
	return op.Errorf("is not supported in a kernel on the types %v", types)
}
