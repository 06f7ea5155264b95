package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// A result that is an argument with some parts changed starts as a memref.copy of it, after which the argument is not
// used. That becomes a step of the plan, which a host skips if its caller gives one buffer for both.

// updatedArguments returns the tensor arguments that fn returns with parts changed.
func updatedArguments(fn *ir.Op) map[*ir.Value]bool {
	body, found := fn.Body(0), map[*ir.Value]bool{}
	if !body.Last().Is(funcs.Return) {
		return nil
	}
	for _, result := range body.Last().Args() {
		v, updated := result, false
		for v != nil && v.Type().IsTensor() && v.Op() != nil && !writesAll(v.Op(), v.Index()) {
			if v.Op().Is(tensor.Cast, tensor.ExpandShape, tensor.CollapseShape) {
				v = v.Op().Arg(0)
			} else {
				v, updated = updatedBy(v.Op(), v.Index()), true
			}
		}
		if v != nil && v.Op() == nil && updated && !v.Type().IsUnranked() {
			found[v] = true
		}
	}
	return found
}

// writesAll reports whether op is a linalg op that writes all of an output. A copy before it can join its kernel.
func writesAll(op *ir.Op, output int) bool {
	s, ok := linalg.AsStructured(op)
	if ok {
		_, ok = s.Maps[len(s.Inputs)+output].Projected()
	}
	return ok
}

// keepResultCopies gives that form to the copies that start results from one of arguments.
func keepResultCopies(fn *ir.Op, arguments map[*ir.Value]bool) {
	if len(arguments) == 0 {
		return
	}
	body := fn.Body(0)
	results := body.Last().Args()
	for i, v := range results {
		results[i] = wholeOf(v)
	}
	for op := range body.Ops() {
		if from, to, ok := asCopy(op); ok && arguments[from] && to.Op().Is(memref.Alloc) && slices.Contains(results, to) {
			ir.Before(op).New(memref.Copy, nil, from, to)
			op.Erase()
		}
	}
}
