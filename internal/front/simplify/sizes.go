package simplify

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// UnifySizes gives one value to each dynamic size of a function. Exporters compute a size anew for every op,
// with guards for negative sizes and broadcasts, and assert that the results are equal; no two ops then
// visibly have the same shape. This pass computes all that depends on the arguments' sizes alone at the start,
// checks the assertions there, and uses what they state. Broadcasts that turn out to be static become indexing maps.
func UnifySizes(module *ir.Op) {
	for fn := range module.Body(0).Ops() {
		if fn.Is(funcs.Func) && fn.Body(0) != nil && slices.ContainsFunc(fn.Body(0).Args(), isDynamicTensor) {
			Canonicalize(fn)
			unifySizes(fn.Body(0))
		}
	}
}

func isDynamicTensor(v *ir.Value) bool { return v.Type().IsTensor() && !v.Type().IsStatic() }

// sizes knows the integers of a function that depend on nothing but the sizes of its arguments.
type sizes struct {
	body *ir.Block
	// start emits before the first op that the function had.
	start *ir.Builder
	// known holds each value as a sum of atoms, or nil if it is not a size. An i1 is 0, 1 or one atom.
	known map[*ir.Value]*linear.Expr
	// atoms are the values emitted at the start that are not sums, by their op and operands. age numbers them.
	atoms map[string]*ir.Value
	age   map[*ir.Value]int
	// equal has the atoms that an assertion has tied to older ones.
	equal   map[*ir.Value]linear.Expr
	checked map[*ir.Value]bool
}

// maxRounds bounds the passes over the assertions, each of which can show more of them to be equalities.
const maxRounds = 4

func unifySizes(body *ir.Block) {
	ops := slices.Collect(body.Ops())
	// Any of ops may be replaced, so the place to emit is marked by one that stays.
	mark := arith.Idx(ir.Before(ops[0]), 0).Op()
	s := &sizes{
		body: body, start: ir.Before(mark), known: map[*ir.Value]*linear.Expr{}, atoms: map[string]*ir.Value{},
		age: map[*ir.Value]int{}, equal: map[*ir.Value]linear.Expr{}, checked: map[*ir.Value]bool{},
	}
	var asserts []*ir.Op
	for _, op := range ops {
		if isObservable(op) {
			break
		}
		if op.Is(cf.Assert) && s.of(op.Arg(0)) != nil {
			// At once, since it may guard a division that the next one needs.
			s.assume(op)
			asserts = append(asserts, op)
		}
	}
	for range maxRounds {
		before := len(s.equal)
		for _, op := range asserts {
			s.assume(op)
		}
		if len(s.equal) == before {
			break
		}
	}
	for _, op := range ops {
		if op.NumResults() == 1 && !op.Has(ir.ConstantLike) {
			if e := s.of(op.Result(0)); e != nil {
				op.Result(0).ReplaceUses(s.emit(*e, op.Result(0).Type()))
			}
		}
	}
	for _, op := range ops {
		if op.Is(linalg.Generic) {
			s.mapExtracts(op)
		}
	}
	for _, op := range asserts {
		op.Erase()
	}
}

// isObservable reports whether op does something that a failed assertion must not overtake.
func isObservable(op *ir.Op) bool {
	for inner := range op.Walk() {
		if len(inner.Regions()) == 0 && !inner.Is(cf.Assert) && inner.Effects() == ir.Writes {
			return true
		}
	}
	return false
}

// assume checks an assertion at the start, and learns from it if it is an equality.
func (s *sizes) assume(assert *ir.Op) {
	s.start.Loc = assert.Loc
	holds := *s.of(assert.Arg(0))
	if holds.Is(1) {
		return
	}
	cond := s.emit(holds, ir.I1)
	if !s.checked[cond] {
		s.checked[cond] = true
		cf.NewAssert(s.start, cond, assert.StringAttr("msg"))
	}
	compare := assert.Arg(0).DefinedBy(arith.CmpI)
	if compare == nil || arith.Predicate(compare.IntAttr("predicate")) != arith.EQ || compare.Arg(0).Type() == ir.I1 {
		return
	}
	zero := s.of(compare.Arg(0)).Sub(*s.of(compare.Arg(1)))
	if zero.IsConst() {
		return
	}
	newest := slices.MaxFunc(zero.Terms, func(t, u linear.Term) int { return s.age[t.V] - s.age[u.V] })
	// A size that became a constant would contradict the dynamic types that have it.
	if len(zero.Terms) > 1 && (newest.K == 1 || newest.K == -1) {
		s.equal[newest.V] = linear.Atom(newest.V).Sub(zero.Scale(newest.K))
		clear(s.known)
	}
}

func (s *sizes) emit(e linear.Expr, t *ir.Type) *ir.Value {
	switch {
	case e.IsConst():
		return arith.Int(s.start, t, e.C)
	case t == ir.I64:
		return s.start.Value(arith.IndexCast, t, e.Emit(s.start))
	}
	return e.Emit(s.start)
}

// of returns v as a size, or nil.
func (s *sizes) of(v *ir.Value) *linear.Expr {
	e, seen := s.known[v]
	if !seen {
		if size, ok := s.derive(v); ok {
			e = &size
		}
		s.known[v] = e
	}
	return e
}

func (s *sizes) derive(v *ir.Value) (linear.Expr, bool) {
	op, t := v.Op(), v.Type()
	if op == nil || t != ir.Index && t != ir.I64 && t != ir.I1 {
		return linear.Expr{}, false
	}
	if c, ok := v.ConstantInt(); ok {
		if t == ir.I1 {
			c &= 1
		}
		return linear.Const(c), true
	}
	if op.Is(tensor.Dim) {
		source := op.Arg(0)
		dim, ok := op.Arg(1).ConstantInt()
		if !ok || source.Op() != nil || source.Block() != s.body || dim < 0 || dim >= int64(source.Type().Rank()) {
			return linear.Expr{}, false
		}
		return s.atom(fmt.Sprint("dim", source.Index(), dim), func() *ir.Value { return tensor.Size(s.start, source, int(dim)) }), true
	}
	if op.Def.Dialect() != "arith" || op.NumResults() != 1 {
		return linear.Expr{}, false
	}
	var args []linear.Expr
	for _, arg := range op.Args() {
		e := s.of(arg)
		if e == nil {
			return linear.Expr{}, false
		}
		args = append(args, *e)
	}
	return s.apply(op, args)
}

// apply returns the result of an arith op on sizes.
func (s *sizes) apply(op *ir.Op, args []linear.Expr) (linear.Expr, bool) {
	switch {
	case op.Is(arith.Select) && args[0].IsConst():
		return args[2-args[0].C], true
	case op.Is(arith.Select) && args[1].Equal(args[2]), op.Is(arith.ExtUI) && args[0].IsConst():
		return args[len(args)-1], true
	case op.Is(arith.Select), op.Arg(0).Type() == ir.I1 && op.Is(arith.AndI, arith.OrI, arith.XOrI):
		return s.opaque(op, args), true
	case op.Arg(0).Type() == ir.I1 || op.Result(0).Type() == ir.I1 && !op.Is(arith.CmpI):
		return linear.Expr{}, false
	case op.Is(arith.IndexCast):
		return args[0], true
	case len(args) != 2:
		return linear.Expr{}, false
	}
	if e, ok := simplifyBinary(op, args[0], args[1]); ok {
		return e, true
	}
	if op.Is(arith.MulI) {
		// Constant factors stay outside, where a division can cancel them.
		x, y := content(args[0]), content(args[1])
		args[0], _ = args[0].Split(x)
		args[1], _ = args[1].Split(y)
		slices.SortFunc(args, func(e, f linear.Expr) int { return s.age[e.Terms[0].V] - s.age[f.Terms[0].V] })
		return s.opaque(op, args).Scale(x * y), true
	}
	return s.opaque(op, args), true
}

// content returns a positive number that divides e.
func content(e linear.Expr) int64 { return max(e.Factor(), 1) }

// simplifyBinary returns the result of op if that needs no new atom.
func simplifyBinary(op *ir.Op, x, y linear.Expr) (linear.Expr, bool) {
	// Bounds of the difference tell about the operands only if neither overflows.
	const limit = 1 << 62
	small := x.Bounds().Within(-limit, limit-1) && y.Bounds().Within(-limit, limit-1)
	gap := x.Sub(y).Bounds()
	switch {
	case op.Is(arith.AddI):
		return x.Add(y), true
	case op.Is(arith.SubI):
		return x.Sub(y), true
	case op.Is(arith.MulI) && y.IsConst():
		return x.Scale(y.C), true
	case op.Is(arith.MulI) && x.IsConst():
		return y.Scale(x.C), true
	case op.Is(arith.CmpI) && (small || x.Equal(y)):
		p := arith.Predicate(op.IntAttr("predicate"))
		holds := func(gap int64) uint64 { return p.Func(ir.I64)(uint64(1+min(max(gap, -1), 1)), 1, 0) }
		sameOrder := p < arith.ULT || x.Bounds().NonNegative() && y.Bounds().NonNegative()
		middle := min(max(0, gap.Lo), gap.Hi)
		return linear.Const(int64(holds(middle))), sameOrder && holds(gap.Lo) == holds(middle) && holds(gap.Hi) == holds(middle)
	case !small:
	case op.Is(arith.MinSI) && gap.Hi <= 0, op.Is(arith.MaxSI) && gap.Lo >= 0:
		return x, true
	case op.Is(arith.MinSI) && gap.Lo >= 0, op.Is(arith.MaxSI) && gap.Hi <= 0:
		return y, true
	case op.Is(arith.DivUI) && !x.Bounds().NonNegative():
	case op.Is(arith.DivSI, arith.FloorDivSI, arith.DivUI) && y.IsConst() && y.C > 0 && x.MultipleOf(y.C):
		quotient, _ := x.Split(y.C)
		return quotient, true
	}
	return linear.Expr{}, false
}

// opaque returns an atom for op on the given operands, computed in index where op has i64.
func (s *sizes) opaque(op *ir.Op, args []linear.Expr) linear.Expr {
	narrow := func(t *ir.Type) *ir.Type {
		if t == ir.I1 {
			return t
		}
		return ir.Index
	}
	key := fmt.Sprint(op.Name(), op.Attr("predicate"), narrow(op.Result(0).Type()))
	for _, e := range args {
		key += fmt.Sprint(";", e.C)
		for _, t := range e.Terms {
			key += fmt.Sprint("+", t.K, "*", s.age[t.V])
		}
	}
	return s.atom(key, func() *ir.Value {
		operands := make([]*ir.Value, len(args))
		for i, e := range args {
			operands[i] = s.emit(e, narrow(op.Arg(i).Type()))
		}
		v := s.start.Value(op.Def, narrow(op.Result(0).Type()), operands...)
		if op.Is(arith.CmpI) {
			v.Op().SetAttr("predicate", op.Attr("predicate"))
		}
		return v
	})
}

func (s *sizes) atom(key string, emit func() *ir.Value) linear.Expr {
	v := s.atoms[key]
	if v == nil {
		v = emit()
		s.atoms[key], s.age[v] = v, len(s.age)
	}
	return s.resolve(v)
}

// resolve returns an atom in terms of those that no assertion has replaced.
func (s *sizes) resolve(v *ir.Value) linear.Expr {
	e, replaced := s.equal[v]
	if !replaced {
		return linear.Atom(v)
	}
	sum := linear.Const(e.C)
	for _, t := range e.Terms {
		sum = sum.Add(s.resolve(t.V).Scale(t.K))
	}
	return sum
}
