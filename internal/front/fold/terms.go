package fold

import (
	"math/bits"
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// hoistTerms computes ahead the values in the body of s that depend on constant inputs alone, if s computes each many times.
// The inverse deviations of batch normalization are such:
//
//	generic ins(%x, %variance) { x * rsqrt(variance + eps) }    =>    generic ins(%x, %constant) { x * constant }
func (f *folder) hoistTerms(s *linalg.Structured) {
	// An input that gives a loop its range could not be dropped, and the outputs give only parallel loops theirs.
	if len(s.Iterators) > 64 || slices.Contains(s.Iterators, linalg.Reduction) {
		return
	}
	loopsOf, ranges := f.constantTerms(s), s.StaticRanges()
	var inputs []*ir.Value
	var maps []*ir.AffineMap
	var terms []*ir.Value
	for op := range s.Body().Ops() {
		if op.NumResults() != 1 || loopsOf[op.Result(0)] == 0 || !usedOutside(op.Result(0), loopsOf) {
			continue
		}
		term, repeated := op.Result(0), false
		for loop, n := range ranges {
			repeated = repeated || n != 1 && loopsOf[term]>>loop&1 == 0
		}
		if !repeated {
			continue
		}
		if table, at := f.tabulate(s, term, loopsOf[term]); table != nil {
			inputs, maps, terms = append(inputs, table), append(maps, at), append(terms, term)
		}
	}
	if len(terms) > 0 {
		readTerms(s, terms, inputs, maps)
	}
}

// constantTerms returns, for each value in the body that depends on constants alone, the set of loops that it varies with.
func (f *folder) constantTerms(s *linalg.Structured) map[*ir.Value]uint64 {
	loopsOf := map[*ir.Value]uint64{}
	for i, in := range s.Inputs {
		_, known := f.known[in.Op()]
		if loops, ok := s.Maps[i].Projected(); ok && known && in.Type().IsTensor() {
			loopsOf[s.Body().Arg(i)] = 0
			for _, loop := range loops {
				loopsOf[s.Body().Arg(i)] |= 1 << loop
			}
		}
	}
	if len(loopsOf) == 0 {
		return nil
	}
	for op := range s.Body().Ops() {
		constant, loops := op.NumResults() == 1 && op.Def.Eval != nil && op.Result(0).Type().IsScalar(), uint64(0)
		for _, v := range op.Args() {
			more, ok := loopsOf[v]
			constant, loops = constant && (ok || v.Constant() != nil), loops|more
		}
		if constant {
			loopsOf[op.Result(0)] = loops
		}
	}
	return loopsOf
}

func usedOutside(term *ir.Value, terms map[*ir.Value]uint64) bool {
	for use := range term.Uses() {
		if use.Op.NumResults() != 1 || terms[use.Op.Result(0)] == 0 {
			return true
		}
	}
	return false
}

// tabulate returns a constant with the values of a term over a set of loops, and its indexing map. It gives nil if that does not pay.
func (f *folder) tabulate(s *linalg.Structured, term *ir.Value, set uint64) (*ir.Value, *ir.AffineMap) {
	count, ranges := bits.OnesCount64(set), s.StaticRanges()
	var shape []int64
	var own, outer []*ir.AffineExpr
	renumbered := slices.Repeat([]*ir.AffineExpr{ir.Const(0)}, len(ranges))
	for loop, n := range ranges {
		if set>>loop&1 != 0 {
			renumbered[loop] = ir.Dim(len(shape))
			shape, own, outer = append(shape, n), append(own, renumbered[loop]), append(outer, ir.Dim(loop))
		}
	}
	needed := map[*ir.Value]bool{term: true}
	for op := term.Op(); op != nil; op = op.Prev() {
		for _, v := range op.Args() {
			needed[v] = needed[v] || op.NumResults() == 1 && needed[op.Result(0)]
		}
	}
	var inputs, args []*ir.Value
	var maps []*ir.AffineMap
	for i, in := range s.Inputs {
		if arg := s.Body().Arg(i); needed[arg] {
			inputs, args, maps = append(inputs, in), append(args, arg), append(maps, s.Maps[i].Compose(ir.Map(count, 0, renumbered...)))
		}
	}

	b := ir.Before(s.Op)
	empty := tensor.NewEmpty(b, ir.TensorType(term.Type(), shape...))
	generic := linalg.NewGeneric(b, inputs, []*ir.Value{empty}, append(maps, ir.Map(count, 0, own...)), make([]linalg.Iterator, count),
		func(b *ir.Builder, elements []*ir.Value) []*ir.Value {
			copies := ir.Mapping{}
			copies.SetAll(args, elements)
			for op := range s.Body().Ops() {
				if op.NumResults() == 1 && needed[op.Result(0)] {
					b.Clone(op, copies)
				}
			}
			return []*ir.Value{copies[term]}
		})
	f.known[empty.Op()] = recipe{}
	r, ok := f.recipeOf(generic)
	table, _ := linalg.AsStructured(generic)
	if !ok || !worthFolding(table, r) || !f.fold(table, r) {
		return nil, nil
	}
	return s.Op.Prev().Result(0), ir.Map(len(ranges), 0, outer...)
}

// readTerms replaces s by a generic that reads some terms from new inputs, and drops the inputs that it then does not need.
func readTerms(s *linalg.Structured, terms, inputs []*ir.Value, maps []*ir.AffineMap) {
	body := s.Body()
	var args []*ir.Value
	for _, term := range terms {
		args = append(args, body.AddArg(term.Type()))
		term.ReplaceUses(args[len(args)-1])
	}
	read := slices.Clone(body.Args())
	for i, arg := range read[:len(s.Inputs)] {
		if arg.Unused() {
			read[i] = nil // it may be there to give a loop its range
		}
	}
	rewrite.RemoveDead(s.Op)
	for i, in := range s.Inputs {
		if arg := body.Arg(i); read[i] == nil || !arg.Unused() {
			inputs, maps, args = append(inputs, in), append(maps, s.Maps[i]), append(args, arg)
		}
	}
	args = append(args, read[len(s.Inputs):s.Op.NumArgs()]...)
	generic := linalg.NewGeneric(ir.Before(s.Op), inputs, s.Outputs, append(maps, s.Maps[len(s.Inputs):]...), s.Iterators,
		func(b *ir.Builder, elements []*ir.Value) []*ir.Value {
			copies := ir.Mapping{}
			copies.SetAll(args, elements)
			for op := body.First(); op != body.Last(); op = op.Next() {
				b.Clone(op, copies)
			}
			return copies.GetAll(body.Last().Args())
		})
	s.Op.ReplaceWith(generic.Results()...)
}
