package structured

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = define(rewriter{
	name: "pack", operands: "packed_sizes:any...", results: "packed_op:ops",
	syntax: "{target} packed_sizes = {mixed packed_sizes static_packed_sizes} {attrs} : {functype}",
	run: func(s *step) error {
		op, err := s.onTensors()
		if err != nil {
			return err
		}
		sizes, err := s.sizes("packed_sizes", "static_packed_sizes")
		if err != nil {
			return err
		}
		if len(sizes) != op.Loops() {
			return fmt.Errorf("needs a size for each of the op's %d loops, not %d", op.Loops(), len(sizes))
		}
		packed, err := pack(s.b, op, sizes)
		s.AddOps(0, packed)
		return err
	},
})

// pack replaces op by a generic on packed operands. Each loop that has a size counts tiles, and a new one at the end runs inside those.
func pack(b *ir.Builder, op *linalg.Structured, sizes []shaped.Mixed) (*ir.Op, error) {
	cut := slices.DeleteFunc(perm.UpTo(op.Loops()), func(loop int) bool { return sizes[loop].Static == 0 })
	for _, loop := range cut {
		if i := slices.IndexFunc(op.Maps, func(m *ir.AffineMap) bool { return inSum(m, loop) }); i >= 0 {
			return nil, fmt.Errorf("cannot pack loop %d, which is part of a longer subscript in %v", loop, op.Maps[i])
		}
	}
	// The points inside the tiles come last.
	if err := op.CanInterchange(append(slices.DeleteFunc(perm.UpTo(op.Loops()), func(loop int) bool { return slices.Contains(cut, loop) }), cut...)); err != nil {
		return nil, fmt.Errorf("cannot pack the op: %w", err)
	}
	if err := op.Prepare(cut); err != nil {
		return nil, fmt.Errorf("cannot pack the op: %w", err)
	}
	sizes = slices.Clone(sizes)
	ends, fills := make([]*shaped.Mixed, op.Loops()), make([]ir.Attr, op.Op.NumArgs())
	for _, loop := range cut {
		sizes[loop] = mixed(b, atLeast(b, sizes[loop], 1))
		if whole := op.Range(b, loop); whole.Value != nil || sizes[loop].Value != nil || whole.Static%sizes[loop].Static != 0 {
			ends[loop] = &whole
		}
	}
	for i, v := range op.Operands() {
		fills[i] = ir.ScalarAttr{Type: v.Type().Elem()}
	}
	confine(op, ends, fills)

	n := op.Loops()
	operands, maps, layouts := op.Operands(), slices.Clone(op.Maps), make([]layout, len(op.Maps))
	for i, m := range op.Maps {
		l, subscripts, partial := layout{outer: perm.UpTo(len(m.Results))}, slices.Clone(m.Results), false
		for j, loop := range cut {
			for _, dim := range bareDims(m, loop) {
				l.inner, l.tiles, subscripts = append(l.inner, dim), append(l.tiles, sizes[loop]), append(subscripts, ir.Dim(n+j))
				partial = partial || ends[loop] != nil || operands[i].Type().Shape()[dim] == ir.Dynamic
			}
		}
		var padding []*ir.Value
		if partial {
			padding = []*ir.Value{arith.Zero(b, operands[i].Type().Elem())}
		}
		if layouts[i], maps[i] = l, ir.Map(n+len(cut), 0, subscripts...); l.inner != nil {
			operands[i] = l.pack(b, operands[i], nil, padding).Result(0)
		}
	}
	like := withOperands(op, operands, maps, slices.Concat(op.Iterators, perm.Pick(op.Iterators, cut)))
	packed := inherit(op.OverIndices(b, like, func(b *ir.Builder, loop int) *ir.Value {
		index := linalg.NewIndex(b, loop)
		if j := slices.Index(cut, loop); j >= 0 {
			return linear.Mul(b, linear.Atom(index), linalg.Expr(sizes[loop])).Add(linear.Atom(linalg.NewIndex(b, n+j))).Emit(b)
		}
		return index
	}), op.Op)
	results := slices.Clone(packed.Results())
	for i, l := range layouts[len(op.Inputs):] {
		if l.inner != nil {
			results[i] = l.unpack(b, results[i], op.Outputs[i]).Result(0)
		}
	}
	op.Op.ReplaceWith(results...)
	return packed, nil
}

var _ = define(rewriter{
	name: "pack_greedily", operands: "matmul_packed_sizes:any...", results: "packed_op:ops",
	syntax: "{target} matmul_packed_sizes = {mixed matmul_packed_sizes static_matmul_packed_sizes}" +
		" {?}matmul_padded_sizes_next_multiple_of = {ints matmul_padded_sizes_next_multiple_of}{/}" +
		" matmul_inner_dims_order = {ints matmul_inner_dims_order} {attrs} : {functype}",
	check: func(op *ir.Op) error {
		sizes, multiples := ir.Ints(op.Attr("static_matmul_packed_sizes")), ir.Ints(op.Attr("matmul_padded_sizes_next_multiple_of"))
		if len(sizes) != 3 || len(multiples) != 0 && len(multiples) != 3 {
			return errors.New("needs three sizes, for m, n and k")
		}
		for i, n := range multiples {
			if n < 0 || n != 0 && sizes[i] != 0 {
				return errors.New("needs a packed size or a positive multiple for each loop, not both")
			}
		}
		_, err := permutation("matmul_inner_dims_order", ir.Ints(op.Attr("matmul_inner_dims_order")), 3)
		return err
	},
	run: (*step).packGreedily,
})

// packGreedily finds a matmul in the target, makes its three loops the innermost, and packs them. Any other op stays as it is.
func (s *step) packGreedily() error {
	op, ok := linalg.AsStructured(s.target)
	if !ok {
		return nil
	}
	mnk := matmulLoops(op)
	if mnk == nil || s.target.NumResults() == 0 {
		s.AddOps(0, s.target)
		return nil
	}
	given, err := s.sizes("matmul_packed_sizes", "static_matmul_packed_sizes")
	if err != nil {
		return err
	}
	inner, _ := permutation("", s.list("matmul_inner_dims_order"), 3)
	order := append(slices.DeleteFunc(perm.UpTo(op.Loops()), func(loop int) bool { return slices.Contains(mnk, loop) }), perm.Pick(mnk, perm.Inverse(inner))...)
	sizes := make([]shaped.Mixed, op.Loops())
	for i, loop := range mnk {
		if sizes[loop] = given[i]; entry(s.list("matmul_padded_sizes_next_multiple_of"), i) != 0 {
			sizes[loop] = roundUp(s.b, op.Range(s.b, loop), shaped.Static(s.list("matmul_padded_sizes_next_multiple_of")[i]))
		}
	}
	if err := interchange(op, order); err != nil {
		return err
	}
	packed, err := pack(s.b, op, perm.Pick(sizes, order))
	s.AddOps(0, packed)
	return err
}

// matmulLoops returns the innermost loops that are the m, n and k of a product of the two inputs, or nil.
func matmulLoops(op *linalg.Structured) []int {
	if len(op.Inputs) != 2 || len(op.Outputs) != 1 {
		return nil
	}
	mnk := []int{-1, -1, -1}
	for loop, it := range op.Iterators {
		var in [3]bool
		for i, m := range op.Maps {
			in[i] = bareDims(m, loop) != nil
		}
		role := slices.Index([][3]bool{{true, false, true}, {false, true, true}, {true, true, false}}, in)
		if role >= 0 && (role == 2) == (it == linalg.Reduction) && !slices.ContainsFunc(op.Maps, func(m *ir.AffineMap) bool { return inSum(m, loop) }) {
			mnk[role] = loop
		}
	}
	if slices.Contains(mnk, -1) {
		return nil
	}
	return mnk
}

var _ = define(rewriter{
	name: "pack_transpose", operands: "target_linalg_op:ops", results: "packed_op:ops pack_op:ops un_pack_op:ops", consumes: "target_linalg_op",
	syntax: "{target} with_compute_op({target_linalg_op}) {?}outer_perm = {ints outer_perm}{/} {?}inner_perm = {ints inner_perm}{/} {attrs} : {functype}",
	run:    (*step).packTranspose,
})

// packTranspose gives one packed operand of a generic another layout.
func (s *step) packTranspose() error {
	ops := s.Ops(s.Op.Arg(1))
	op, ok := linalg.AsStructured(entry(ops, 0))
	if !ok || len(ops) != 1 || s.turns != 1 {
		return errors.New("needs one pack or unpack, and one structured op")
	}
	packOp, unpackOp := s.target, (*ir.Op)(nil)
	if s.target.Is(linalg.Unpack) && s.target.Arg(0).Op() == op.Op {
		packOp = op.Outputs[s.target.Arg(0).Index()].Op()
	}
	if !packOp.Is(linalg.Pack) || packOp.Result(0).OnlyUse() == nil || packOp.Result(0).OnlyUse().Op != op.Op {
		return errors.New("needs a pack that only the structured op uses, or the unpack of what that op makes of one")
	}
	operand, old := packOp.Result(0).OnlyUse().Index, layoutOf(packOp)
	output := operand - len(op.Inputs)
	if output >= 0 {
		use := op.Op.Result(output).OnlyUse()
		if use == nil || !use.Op.Is(linalg.Unpack) || use.Index != 0 || len(layoutOf(use.Op).outer) != len(old.outer) {
			return errors.New("needs an unpack as the only use of the result")
		}
		unpackOp = use.Op
	}
	order, err := permutation("outer_perm", s.list("outer_perm"), len(old.outer))
	if err != nil {
		return err
	}
	inner, err := permutation("inner_perm", s.list("inner_perm"), len(old.inner))
	if err != nil {
		return err
	}
	for _, i := range inner {
		order = append(order, len(old.outer)+i)
	}
	b := ir.Before(packOp)
	l, _ := old.reordered(order)
	dest := tensor.EmptyOf(b, packOp.Arg(0).Type().Elem(), perm.Pick(linalg.Sizes(b, packOp.Arg(1)), order))
	repacked := l.pack(b, packOp.Arg(0), dest, packOp.Group("padding_value"))
	op.Maps[operand] = ir.Map(op.Loops(), 0, perm.Pick(op.Maps[operand].Results, order)...)
	op.Generalize()
	packOp.ReplaceWith(repacked.Results()...)
	s.AddOps(0, op.Op)
	s.AddOps(1, repacked)
	if unpackOp != nil {
		l, _ = layoutOf(unpackOp).reordered(order)
		op.Op.Result(output).SetType(dest.Type())
		unpacked := l.unpack(ir.Before(unpackOp), unpackOp.Arg(0), unpackOp.Arg(1))
		unpackOp.ReplaceWith(unpacked.Results()...)
		s.AddOps(2, unpacked)
	}
	return nil
}
