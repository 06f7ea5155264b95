package affine

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// Raise turns the loads and stores in the functions under root into affine ones where their subscripts allow.
// With control, it does the same for loops and conditions. What they need that is the same all through a function moves out of its loops.
func Raise(root *ir.Op, control bool) {
	for fn := range root.Walk() {
		if !fn.Is(funcs.Func) {
			continue
		}
		// All is decided first, since the ranges of indices are known only for scf loops.
		r := raiser{fn: fn, control: control, indices: map[*ir.Value]bool{}, invariant: map[*ir.Value]bool{}}
		r.plan(fn)
		for _, edit := range r.edits {
			edit()
		}
		if r.edits != nil {
			rewrite.RemoveDead(fn)
			r.mendSymbols()
		}
	}
}

type raiser struct {
	fn      *ir.Op
	control bool
	// indices has those of affine loops, and of loops that are to become affine.
	indices, invariant map[*ir.Value]bool
	edits              []func()
}

func (r *raiser) plan(op *ir.Op) {
	var edit func()
	switch {
	case op.Is(memref.Load, memref.Store):
		edit = r.access(op)
	case !r.control:
	case op.Is(scf.For):
		edit = r.loop(op)
	case op.Is(scf.Parallel):
		edit = r.parallel(op)
	case op.Is(scf.If):
		edit = r.condition(op)
	}
	if edit != nil {
		r.edits = append(r.edits, edit)
	}
	if op.Is(affine.For) || op.Is(scf.For) && edit != nil {
		r.indices[op.Body(0).Arg(0)] = true
	} else if op.Is(affine.Parallel) || op.Is(scf.Parallel) && edit != nil {
		for _, index := range op.Body(0).Args() {
			r.indices[index] = true
		}
	}
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			for inner := range block.Ops() {
				if !inner.Has(ir.Isolated) && inner.Def.Dialect() != "gpu" {
					r.plan(inner)
				}
			}
		}
	}
}

// mendSymbols rewrites each affine.apply that has as a symbol what has become a dimension, which MLIR refuses.
func (r *raiser) mendSymbols() {
	isDim := func(v *ir.Value) bool { return r.indices[v] }
	for op := range r.fn.Walk() {
		if !op.Is(affine.Apply, affine.LinearizeIndex, affine.DelinearizeIndex) || !slices.ContainsFunc(op.Args(), isDim) {
			continue
		}
		for _, v := range op.Results() {
			r.indices[v] = true
		}
		if !op.Is(affine.Apply) || !slices.ContainsFunc(affine.Applied(op).Symbols, isDim) {
			continue
		}
		bound := affine.Applied(op)
		f := &formula{dims: slices.Clone(bound.Dims)}
		var symbols []*ir.AffineExpr
		for _, v := range bound.Symbols {
			if isDim(v) {
				symbols = append(symbols, ir.Dim(position(&f.dims, v)))
			} else {
				symbols = append(symbols, ir.Symbol(position(&f.symbols, v)))
			}
		}
		if f.exprs = append(f.exprs, bound.Exprs[0].Substitute(nil, symbols)); f.isAffine(f.exprs[0]) {
			op.SetAttr("map", f.asMap()).SetArgs(slices.Concat(f.dims, f.symbols)...)
		} else {
			op.ReplaceWith(evaluate(ir.Before(op), bound)...)
		}
	}
}

// isInvariant reports whether v is, or can safely be, computed outside all regions of the function, which makes it a symbol.
func (r *raiser) isInvariant(v *ir.Value) bool {
	op := v.Op()
	if v.Block().Parent() == r.fn {
		return true
	}
	if _, known := r.invariant[v]; !known && op != nil && len(op.Regions()) == 0 {
		safe := op.Def.Dialect() == "arith" && !arith.UnsafeDivision(op) || op.Is(memref.Dim) && op.Arg(1).Constant() != nil
		r.invariant[v] = safe && !slices.ContainsFunc(op.Args(), func(arg *ir.Value) bool { return !r.isInvariant(arg) })
	}
	return r.invariant[v]
}

func (r *raiser) hoist(v *ir.Value) {
	if v.Block().Parent() == r.fn {
		return
	}
	for _, arg := range v.Op().Args() {
		r.hoist(arg)
	}
	top := v.Op()
	for top.Parent() != r.fn {
		top = top.Parent()
	}
	v.Op().MoveBefore(top)
}

// maxTerms bounds the ops that one map is made from, since shared operands could make it exponential.
const maxTerms = 256

// formula builds one map or set.
type formula struct {
	*raiser
	dims, symbols []*ir.Value
	exprs         []*ir.AffineExpr
	terms         int
	failed        bool
}

func position(list *[]*ir.Value, v *ir.Value) int {
	if !slices.Contains(*list, v) {
		*list = append(*list, v)
	}
	return slices.Index(*list, v)
}

func nonNegative(v *ir.Value) bool { return linear.Atom(v).Bounds().NonNegative() }

func (f *formula) expr(v *ir.Value) *ir.AffineExpr {
	if n, ok := v.ConstantInt(); ok {
		return ir.Const(n)
	}
	if f.indices[v] {
		return ir.Dim(position(&f.dims, v))
	}
	if f.terms++; f.terms <= maxTerms && v.Op() != nil && v.Block().Parent() != f.fn {
		if e := f.computed(v.Op()); e != nil {
			return e
		}
	}
	f.failed = f.failed || !f.isInvariant(v)
	return ir.Symbol(position(&f.symbols, v))
}

// computed returns the result of op in terms of its operands, or nil if it is not affine in them.
func (f *formula) computed(op *ir.Op) *ir.AffineExpr {
	switch {
	case op.Is(affine.Apply):
		return f.applied(op)[0]
	case op.Is(arith.AddI):
		return f.expr(op.Arg(0)).Add(f.expr(op.Arg(1)))
	case op.Is(arith.SubI):
		return f.expr(op.Arg(0)).Add(f.expr(op.Arg(1)).Mul(-1))
	case op.NumArgs() != 2:
		return nil
	}
	x, y := op.Arg(0), op.Arg(1)
	if op.Is(arith.MulI) && x.Constant() != nil {
		x, y = y, x
	}
	switch n, constant := y.ConstantInt(); {
	case constant && op.Is(arith.MulI):
		return f.expr(x).Mul(n)
	case n <= 0:
	case op.Is(arith.ShLI) && n < 32:
		return f.expr(x).Mul(1 << n)
	case op.Is(arith.FloorDivSI), op.Is(arith.DivSI, arith.DivUI) && nonNegative(x):
		return f.expr(x).Apply(ir.AffineFloorDiv, ir.Const(n))
	case op.Is(arith.CeilDivSI), op.Is(arith.CeilDivUI) && nonNegative(x):
		return f.expr(x).Apply(ir.AffineCeilDiv, ir.Const(n))
	case op.Is(arith.RemSI, arith.RemUI) && nonNegative(x):
		return f.expr(x).Apply(ir.AffineMod, ir.Const(n))
	}
	return nil
}

func (f *formula) all(values []*ir.Value) (exprs []*ir.AffineExpr) {
	for _, v := range values {
		exprs = append(exprs, f.expr(v))
	}
	return exprs
}

func (f *formula) applied(op *ir.Op) (exprs []*ir.AffineExpr) {
	bound := affine.Applied(op)
	dims, symbols := f.all(bound.Dims), f.all(bound.Symbols)
	for _, e := range bound.Exprs {
		e = e.Substitute(dims, symbols)
		exprs, f.failed = append(exprs, e), f.failed || !f.isAffine(e)
	}
	return exprs
}

// isAffine reports whether e has no product of dimensions, and divides by none.
func (f *formula) isAffine(e *ir.AffineExpr) bool {
	varies := func(e *ir.AffineExpr) bool {
		for i := range f.dims {
			if e.UsesDim(i) {
				return true
			}
		}
		return false
	}
	return e.L == nil || f.isAffine(e.L) && f.isAffine(e.R) && (e.Kind == ir.AffineAdd || !varies(e.R) || e.Kind == ir.AffineMul && !varies(e.L))
}

// bound adds the expressions of which v is the greatest or the least, by the ops that pick and applies stand for.
func (f *formula) bound(v *ir.Value, pick, applies *ir.OpDef) {
	switch op := v.Op(); {
	case op.Is(pick) && f.terms < maxTerms:
		f.terms++
		f.bound(op.Arg(0), pick, applies)
		f.bound(op.Arg(1), pick, applies)
	case op.Is(applies):
		f.exprs = append(f.exprs, f.applied(op)...)
	default:
		f.exprs = append(f.exprs, f.expr(v))
	}
}

func (f *formula) asMap() *ir.AffineMap { return ir.Map(len(f.dims), len(f.symbols), f.exprs...) }

func (f *formula) operands() []*ir.Value {
	for _, v := range f.symbols {
		f.hoist(v)
	}
	return slices.Concat(f.dims, f.symbols)
}

func (r *raiser) access(op *ir.Op) func() {
	f := &formula{raiser: r}
	if f.exprs = f.all(op.Group("indices")); f.failed || len(op.Attrs()) > 0 {
		return nil
	}
	return func() {
		if op.Is(memref.Load) {
			become(op, affine.Load, op.Args()[:1], f.operands())
		} else {
			become(op, affine.Store, op.Args()[:1], op.Args()[1:2], f.operands())
		}
		op.SetAttr("map", f.asMap())
	}
}

// endWithYields changes the terminators of an op that has become affine.
func endWithYields(op *ir.Op) {
	for i := range op.Regions() {
		if body := op.Body(i); body != nil {
			body.Last().Def = affine.Yield
		}
	}
}

func (r *raiser) loop(op *ir.Op) func() {
	step, _ := op.Arg(2).ConstantInt()
	if step <= 0 || !countsIndices(op) {
		return nil
	}
	lo, hi := &formula{raiser: r}, &formula{raiser: r}
	lo.bound(op.Arg(0), arith.MaxSI, affine.Max)
	if hi.bound(op.Arg(1), arith.MinSI, affine.Min); lo.failed || hi.failed {
		return nil
	}
	return func() {
		become(op, affine.For, lo.operands(), hi.operands(), op.Args()[3:])
		endWithYields(op.SetAttr("lowerBoundMap", lo.asMap()).SetAttr("upperBoundMap", hi.asMap()).SetAttr("step", ir.IntAttr(ir.Index, step)))
	}
}

func (r *raiser) parallel(op *ir.Op) func() {
	lo, hi := &formula{raiser: r}, &formula{raiser: r}
	var steps []ir.Attr
	var groups [2][]uint64
	for d, v := range op.Group("step") {
		step, _ := v.ConstantInt()
		if step <= 0 {
			return nil
		}
		lows, highs := len(lo.exprs), len(hi.exprs)
		lo.bound(op.Group("lowerBound")[d], arith.MaxSI, affine.Max)
		hi.bound(op.Group("upperBound")[d], arith.MinSI, affine.Min)
		steps = append(steps, ir.IntAttr(ir.I64, step))
		groups = [2][]uint64{append(groups[0], uint64(len(lo.exprs)-lows)), append(groups[1], uint64(len(hi.exprs)-highs))}
	}
	if lo.failed || hi.failed || op.NumResults() > 0 || op.Attr("mapping") != nil {
		return nil
	}
	return func() {
		become(op, affine.Parallel, lo.operands(), hi.operands())
		t := ir.TensorType(ir.I32, int64(len(steps)))
		op.SetAttr("lowerBoundsMap", lo.asMap()).SetAttr("lowerBoundsGroups", ir.Dense(t, groups[0]...))
		op.SetAttr("upperBoundsMap", hi.asMap()).SetAttr("upperBoundsGroups", ir.Dense(t, groups[1]...))
		endWithYields(op.SetAttr("steps", ir.List(steps...)).SetAttr("reductions", ir.List[ir.Attr]()))
	}
}

// condition takes a conjunction of comparisons, or what is the negation of one, for which the branches trade places.
func (r *raiser) condition(op *ir.Op) func() {
	for _, negated := range []bool{false, true} {
		f := &formula{raiser: r}
		constraints := f.constraints(op.Arg(0), negated)
		if f.failed {
			continue
		}
		return func() {
			if negated {
				then, otherwise := op.Region(0).TakeBlocks(), op.Region(1).TakeBlocks()
				if op.Region(1).Append(then[0]); len(otherwise) > 0 {
					op.Region(0).Append(otherwise[0])
				} else {
					ir.AtEnd(op.Region(0).AddBlock(), op.Loc).New(scf.Yield, nil)
				}
			}
			become(op, affine.If, f.operands())
			endWithYields(op.SetAttr("condition", ir.Set(len(f.dims), len(f.symbols), constraints...)))
		}
	}
	return nil
}

func (f *formula) constraints(v *ir.Value, negated bool) []ir.Constraint {
	op := v.Op()
	if f.terms++; f.terms <= maxTerms && (op.Is(arith.AndI) && !negated || op.Is(arith.OrI) && negated) {
		return append(f.constraints(op.Arg(0), negated), f.constraints(op.Arg(1), negated)...)
	}
	if !op.Is(arith.CmpI) || op.Arg(0).Type() != ir.Index {
		f.failed = true
		return nil
	}
	p, x, y := arith.Predicate(op.IntAttr("predicate")), op.Arg(0), op.Arg(1)
	if p >= arith.ULT && nonNegative(x) && nonNegative(y) {
		p += arith.SLT - arith.ULT
	}
	if p == arith.SLT || p == arith.SLE {
		x, y = y, x
	}
	gap := f.expr(x).Add(f.expr(y).Mul(-1))
	switch p {
	case arith.EQ, arith.NE:
		f.failed = f.failed || negated != (p == arith.NE)
		return []ir.Constraint{{Expr: gap, Equal: true}}
	case arith.SLT, arith.SGT:
		gap = gap.Add(ir.Const(-1))
	case arith.SLE, arith.SGE:
	default:
		f.failed = true
	}
	if negated {
		gap = gap.Mul(-1).Add(ir.Const(-1))
	}
	return []ir.Constraint{{Expr: gap}}
}
