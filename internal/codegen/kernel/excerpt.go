package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Excerpt returns a body of its own, which takes some values of the stage's body and yields others. It has just
// the ops between them, and the assertions if asserts is set. The caller may change it, and must erase its op.
func (s *Stage) Excerpt(given, results []*ir.Value, asserts bool) *linalg.Structured {
	return s.excerpt(given, results, asserts, nil)
}

// excerpt has a stand-in for each of some steps.
func (s *Stage) excerpt(given, results []*ir.Value, asserts bool, steps map[*ir.Value]Step) *linalg.Structured {
	op := ir.NewOp(linalg.Generic, s.Op.Loc, nil)
	block := op.AddRegion().AddBlock(ir.TypesOf(given)...)
	copies, needed := ir.Mapping{}, map[*ir.Value]bool{}
	for _, arg := range s.Body().Args() {
		if v := s.uniform(arg); v != nil {
			copies[arg] = v
		}
	}
	copies.SetAll(given, block.Args())
	need := func(values []*ir.Value) {
		for _, v := range values {
			needed[v] = copies[v] == nil
		}
	}
	bypassed := func(op *ir.Op) *ir.Value {
		if op.NumResults() != 1 {
			return nil
		}
		return steps[op.Result(0)].Weight
	}
	need(results)
	var ops []*ir.Op
	for part := s.Body().Last().Prev(); part != nil; part = part.Prev() {
		if asserts && part.Effects() == ir.Writes || slices.ContainsFunc(part.Results(), func(v *ir.Value) bool { return needed[v] }) {
			if ops = append(ops, part); bypassed(part) != nil {
				need([]*ir.Value{bypassed(part)})
			} else {
				need(slices.Concat(part.Args(), part.Captures()))
			}
		}
	}
	b := ir.AtEnd(block, op.Loc)
	for _, part := range slices.Backward(ops) {
		if v := bypassed(part); v != nil {
			copies[part.Result(0)] = steps[part.Result(0)].standIn(b, copies.Get(v))
		} else {
			b.Clone(part, copies)
		}
	}
	b.New(linalg.Yield, nil, copies.GetAll(results)...)
	return &linalg.Structured{Op: op}
}
