// Package sum finds the sums of floats of at most 16 bits, which are kept in f32 and rounded once.
package sum

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Type returns the type in which a reduction by combiner accumulates elements of type t.
func Type(combiner *ir.OpDef, t *ir.Type) *ir.Type {
	if combiner == arith.AddF && Narrow(t) {
		return ir.F32
	}
	return t
}

// Narrow reports whether sums of type t are kept in f32.
func Narrow(t *ir.Type) bool { return t.IsNarrowFloat() }

// Sum is a narrow argument of a body, to which the body only adds terms before it yields it.
type Sum struct {
	Accumulator *ir.Value
	// Steps are the ops that add a term: arith.addf, arith.subf and math.fma.
	Steps []*ir.Op
	// Partial has the accumulator, the results of the steps, and the choices between those.
	Partial map[*ir.Value]bool
}

// Find returns the sum from accumulator to the given operand of its block's terminator, or nil if there is none.
func Find(accumulator *ir.Value, position int) *Sum {
	if !Narrow(accumulator.Type()) {
		return nil
	}
	body := accumulator.Block()
	s := &Sum{Accumulator: accumulator, Partial: map[*ir.Value]bool{accumulator: true}}
	for top := range body.Ops() {
		for op := range top.WalkPost() {
			if op != body.Last() && !s.follow(op) {
				return nil
			}
		}
	}
	for i, v := range body.Last().Args() {
		if s.Partial[v] != (i == position) {
			return nil
		}
	}
	for v := range s.Partial {
		if v.Unused() {
			return nil
		}
	}
	return s
}

// follow notes the partial sums that op gives. It fails if op puts one to another use.
func (s *Sum) follow(op *ir.Op) bool {
	var at []int
	for i, v := range op.Args() {
		if s.Partial[v] {
			at = append(at, i)
		}
	}
	switch {
	case op.Is(scf.If):
		for i, result := range op.Results() {
			if !s.choose(result, op.Body(0).Last().Arg(i), op.Body(1).Last().Arg(i)) {
				return false
			}
		}
	case len(at) == 0, op.Is(scf.Yield) && op.Parent().Is(scf.If):
	case op.Is(arith.Select):
		return s.choose(op.Result(0), op.Arg(1), op.Arg(2))
	case len(at) == 1 && (op.Is(arith.AddF) || op.Is(arith.SubF) && at[0] == 0 || op.Is(math.Fma) && at[0] == 2):
		s.Steps, s.Partial[op.Result(0)] = append(s.Steps, op), true
	default:
		return false
	}
	return true
}

func (s *Sum) choose(result, x, y *ir.Value) bool {
	if s.Partial[x] {
		s.Partial[result] = true
	}
	return s.Partial[x] == s.Partial[y]
}

// InOutputs returns the sum of each output of a structured op, or nil for an output that is not one.
func InOutputs(s *linalg.Structured) []*Sum {
	sums := make([]*Sum, len(s.Outputs))
	if !slices.Contains(s.Iterators, linalg.Reduction) {
		return sums
	}
	for i := range sums {
		operand := len(s.Inputs) + i
		if loops, projected := s.Maps[operand].Projected(); !projected || len(loops) < len(s.Iterators) {
			sums[i] = Find(s.Body().Arg(operand), i)
		}
	}
	return sums
}

// InCombiner returns the sum of a body that just adds its two arguments, or nil.
func InCombiner(body *ir.Block) *Sum {
	add := body.First()
	if !add.Is(arith.AddF) || add.Next() != body.Last() || !slices.Contains(add.Args(), body.Arg(1)) {
		return nil
	}
	return Find(body.Arg(0), 0)
}

// AcrossLanes reports whether op is a gpu.all_reduce or gpu.subgroup_reduce that adds narrow floats.
func AcrossLanes(op *ir.Op) bool {
	return op.Is(gpu.AllReduce, gpu.SubgroupReduce) && Narrow(op.Arg(0).Type().Elem()) &&
		(gpu.ReduceKind(op) == "add" || gpu.ReduceKind(op) == "" && InCombiner(op.Body(0)) != nil)
}

// Factors returns the two operands of a term that is a product made inside the op that sums, and otherwise the term alone.
func Factors(term *ir.Value, inside *ir.Op) []*ir.Value {
	if product := term.DefinedBy(arith.MulF); product != nil && term.DefinedIn(inside) {
		return product.Args()
	}
	return []*ir.Value{term}
}
