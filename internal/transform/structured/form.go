package structured

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// reforming defines an op that gives each structured op another form, which it returns.
func reforming(r rewriter, run func(s *step, op *linalg.Structured) (*ir.Op, error)) *ir.OpDef {
	r.run = func(s *step) error {
		op, err := s.structured()
		if err != nil {
			return err
		}
		result, err := run(s, op)
		if err == nil {
			s.AddOps(0, result)
		}
		return err
	}
	return define(r)
}

var _ = reforming(rewriter{name: "generalize"}, func(_ *step, op *linalg.Structured) (*ir.Op, error) {
	op.Generalize()
	return op.Op, nil
})

var _ = reforming(rewriter{name: "specialize"}, func(_ *step, op *linalg.Structured) (*ir.Op, error) {
	if !op.Op.Is(linalg.Generic) {
		return op.Op, nil
	}
	if named := op.Specialize(); named != nil {
		return named, nil
	}
	return nil, errors.New("finds no named op that means the same")
})

var _ = reforming(rewriter{name: "interchange", syntax: "{target} {?}iterator_interchange = {ints iterator_interchange}{/} {attrs} : {functype}"},
	func(s *step, op *linalg.Structured) (*ir.Op, error) {
		given := s.list("iterator_interchange")
		if !op.Op.Is(linalg.Generic) || len(given) != 0 && len(given) != op.Loops() {
			return nil, fmt.Errorf("needs a linalg.generic with %d loops", len(given))
		}
		order, err := permutation("iterator_interchange", given, op.Loops())
		if err != nil {
			return nil, err
		}
		return op.Op, interchange(op, order)
	})

// interchange makes op a generic whose loop i is what was loop order[i].
func interchange(op *linalg.Structured, order []int) error {
	if err := op.CanInterchange(order); err != nil {
		return fmt.Errorf("cannot interchange the loops: %w", err)
	}
	places := perm.Inverse(order)
	for i, m := range op.Maps {
		op.Maps[i] = m.Compose(ir.Projection(op.Loops(), places...))
	}
	op.Iterators = perm.Pick(op.Iterators, order)
	op.Generalize()
	for index := range op.Body().Ops() {
		if index.Is(linalg.Index) {
			index.SetAttr("dim", ir.IntAttr(ir.I64, int64(places[index.IntAttr("dim")])))
		}
	}
	return nil
}

var _ = reforming(rewriter{name: "flatten_elementwise"}, flatten)

// flatten gives one loop to an op whose operands all have the same elements at each point. One that broadcasts stays as it is.
func flatten(s *step, op *linalg.Structured) (*ir.Op, error) {
	if slices.Contains(op.Iterators, linalg.Reduction) || slices.ContainsFunc(op.Maps, func(m *ir.AffineMap) bool { _, ok := m.Projected(); return !ok }) {
		return nil, errors.New("only elementwise flattening is supported")
	}
	if op.Loops() <= 1 || slices.ContainsFunc(op.Maps, func(m *ir.AffineMap) bool { return len(m.Results) > 0 && len(m.Results) < op.Loops() }) {
		return op.Op, nil
	}
	b, operands, maps := s.b, op.Operands(), slices.Clone(op.Maps)
	for i, v := range operands {
		if len(maps[i].Results) > 0 && (!maps[i].IsIdentity() || v.Type().Layout() != nil) || i >= len(op.Inputs) && len(maps[i].Results) == 0 {
			return nil, fmt.Errorf("cannot flatten operand %d, whose elements are not in the order of the loops", i)
		}
	}
	for i, v := range operands {
		if maps[i] = ir.Map(1, 0); v.Type().Rank() > 0 && !v.Type().IsVector() {
			operands[i], maps[i] = collapse(b, v, consecutive(op.Loops())), ir.IdentityMap(1)
		}
	}
	var sizes []linear.Expr
	for loop := range op.Loops() {
		sizes = append(sizes, linalg.Expr(op.Range(b, loop)))
	}
	indexed := slices.ContainsFunc(slices.Collect(op.Body().Ops()), func(inner *ir.Op) bool { return inner.Is(linalg.Index) })
	var flat *ir.Op
	if indexed || slices.ContainsFunc([]string{"indexing_maps", "dimensions", "permutation"}, func(name string) bool { return op.Op.Attr(name) != nil }) {
		flat = inherit(op.OverIndices(b, withOperands(op, operands, maps, []linalg.Iterator{linalg.Parallel}), func(b *ir.Builder, loop int) *ir.Value {
			return linear.Delinearize(b, linear.Atom(linalg.NewIndex(b, 0)), sizes)[loop].Emit(b)
		}), op.Op)
	} else {
		flat = op.CloneOn(b, operands, nil)
	}
	results := slices.Clone(flat.Results())
	for i, v := range results {
		results[i] = expand(b, v, consecutive(op.Loops()), linalg.Sizes(b, op.Outputs[i]))
	}
	op.Op.ReplaceWith(results...)
	return flat, nil
}

var _ = reforming(rewriter{name: "linalg_copy_to_memref"}, func(s *step, op *linalg.Structured) (*ir.Op, error) {
	from, to := op.Op.Arg(0), shaped.Written(op.Op)
	if op.Op.Name() != "linalg.copy" || !from.Type().IsMemRef() || from.Type().Elem() != to.Type().Elem() || from.Type().Rank() != to.Type().Rank() {
		return nil, errors.New("needs a linalg.copy between memrefs of one rank and element type")
	}
	if err := op.Reorderable(); err != nil {
		return nil, err
	}
	copied := s.b.New(memref.Copy, nil, from, to)
	op.Op.Erase()
	return copied, nil
})

var _ = define(rewriter{
	name: "decompose_interface",
	run: func(s *step) error {
		if !s.target.Is(linalg.Softmax) {
			return errors.New("needs a linalg.softmax")
		}
		s.AddOps(0, linalg.Expand(s.target))
		return nil
	},
})

var _ = reforming(rewriter{
	name: "transpose_matmul", syntax: "{target} {?}<{side}>{/} {attrs} : {functype}", ints: "inputToTranspose",
	fields: map[string]ir.Field{"side": transform.Word("inputToTranspose", ir.I32, 0, "lhs", "rhs")},
}, func(s *step, op *linalg.Structured) (*ir.Op, error) {
	side := s.Op.IntAttr("inputToTranspose") & 1
	if name := op.Op.Name(); name != "linalg.matmul" && name != "linalg.batch_matmul" || op.Op.NumResults() == 0 || op.Inputs[side].Type().Rank() < 2 {
		return nil, errors.New("needs a linalg.matmul or batch_matmul on tensors")
	}
	order := perm.UpTo(op.Inputs[side].Type().Rank())
	slices.Reverse(order[len(order)-2:])
	op.Op.SetArg(int(side), newTranspose(s.b, op.Inputs[side], nil, order).Result(0))
	op.Maps[side] = ir.Map(op.Loops(), 0, perm.Pick(op.Maps[side].Results, order)...)
	return op.Op.SetAttr("indexing_maps", ir.List(op.Maps...)), nil
})
