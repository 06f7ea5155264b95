package memory

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/internal/transform/vectors"
	"github.com/spvgen/spvgen/ir"
)

var _ = transform.DefinePatterns("memref.alloc_to_alloca", "{?}size_limit({int size_limit i64}){/}", func(set *ir.Op) []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.On(memref.Dealloc, "alloc-to-alloca", func(_ *ir.Builder, op *ir.Op) bool {
		alloc, t, limit := op.Arg(0).DefinedBy(memref.Alloc), op.Arg(0).Type(), set.IntAttr("size_limit")
		if alloc == nil || alloc.Block() != op.Block() || !t.IsStatic() || limit > 0 && t.NumElements() > (limit-1)/int64(max(t.Elem().Bytes(), 1)) {
			return false
		}
		alloc.Def = memref.Alloca
		op.Erase()
		return true
	})}
})

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{Name: "transform.memref.erase_dead_alloc_and_stores", Operands: "target:ops", Syntax: transform.OnOps},
	Each: func(_ *transform.Call, target *ir.Op) error {
		for op := range target.Walk() {
			if op.Is(vector.TransferRead) {
				forwardStore(op)
			}
		}
		for op := range target.Walk() {
			if !op.Is(memref.Alloc, memref.Alloca) {
				continue
			}
			if dead, ok := onlyWriters(op); ok {
				for _, op := range slices.Backward(dead) {
					op.Erase()
				}
			}
		}
		return nil
	},
})

// forwardStore replaces a read by the vector that the last write of its block stored.
func forwardStore(read *ir.Op) {
	for op := read.Prev(); op != nil; op = op.Prev() {
		if op.Is(vector.TransferWrite) && op.Arg(1) == read.Arg(0) && vectors.SameElements(read, op) {
			read.ReplaceWith(op.Arg(0))
			return
		}
		if op.Effects() == ir.Writes {
			return
		}
	}
}

// onlyWriters returns op, which gives a buffer, and its views and users, if none of them reads the buffer or does anything else.
func onlyWriters(op *ir.Op) (ops []*ir.Op, ok bool) {
	ops = append(ops, op)
	for use := range op.Result(0).Uses() {
		switch user := use.Op; {
		case user.Is(memref.Dealloc), user.Is(memref.Store, memref.Copy, vector.Store, vector.TransferWrite) && use.Index == 1 && !user.Parent().Is(vector.Mask):
			ops = append(ops, user)
		case user.Has(ir.ViewLike) && user.NumResults() == 1 && use.Index == 0:
			more, ok := onlyWriters(user)
			if ops = append(ops, more...); !ok {
				return nil, false
			}
		default:
			return nil, false
		}
	}
	return ops, true
}

var _ = transform.Define(transform.Def{
	OpDef:    ir.OpDef{Name: "transform.memref.alloca_to_global", Operands: "target:ops", Results: "getGlobal:ops global:ops", Syntax: transform.OnOps},
	Consumes: "target",
	Each: func(c *transform.Call, target *ir.Op) error {
		fn := target.Enclosing(funcs.Func)
		if !target.Is(memref.Alloca) || !target.Result(0).Type().IsStatic() || fn == nil {
			return c.Fail(target, "needs a memref.alloca of static size, in a function")
		}
		if c.Compiling() && (target.Enclosing(scf.Forall, scf.Parallel, gpu.Launch) != nil) {
			return c.Fail(target, "would give one buffer to trips that run at once; an allocation in workgroup memory needs no global")
		}
		name := transform.FreeName(fn.Parent(), "alloca")
		t := target.Result(0).Type()
		global := ir.Before(fn).New(memref.Global, nil).SetAttr("sym_name", ir.StringAttr(name)).SetAttr("type", t).
			SetAttr("sym_visibility", ir.StringAttr("private")).SetAttr("initial_value", ir.UnitAttr{})
		get := ir.Before(target).New(memref.GetGlobal, []*ir.Type{t}).SetAttr("name", ir.SymbolAttr{Name: name})
		target.ReplaceWith(get.Result(0))
		c.AddOps(0, get)
		c.AddOps(1, global)
		return nil
	},
})

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{Name: "transform.memref.make_loop_independent", Operands: "target:ops", Results: "transformed:ops", Syntax: transform.OnOps,
		Props: []string{"num_loops"}, Check: transform.Positive("num_loops")},
	Consumes: "target",
	Each: func(c *transform.Call, target *ir.Op) error {
		outer := target
		for n := c.Op.IntAttr("num_loops"); n > 0 && outer != nil; n-- {
			outer = outer.Enclosing(scf.For)
		}
		if !target.Is(memref.Alloca) || target.Result(0).Type().Layout() != nil || outer == nil {
			return c.Fail(target, "needs a memref.alloca in num_loops scf.for loops")
		}
		b, t := ir.Before(target), target.Result(0).Type()
		sizes := shaped.Join(t.Shape(), target.Args())
		var bounds []linear.Expr
		for _, size := range sizes {
			bound, ok := greatest(b, linear.OfMixed(size), outer, 0)
			if bounds = append(bounds, bound); !ok {
				return c.Fail(target, "could not make target op loop-independent: a size has no bound")
			}
		}
		shape, dynamic := shaped.Split(linear.EmitMixed(b, bounds...))
		// The buffer keeps its type, so it takes the start of the larger one, not a corner.
		strides := make([]linear.Expr, len(sizes))
		exprs := make([]linear.Expr, len(sizes))
		for d, size := range slices.Backward(sizes) {
			exprs[d], strides[d] = linear.OfMixed(size), linear.Product(b, exprs[d+1:])
		}
		part := view.View{Root: memref.NewAlloca(b, t.WithShape(shape...), dynamic...), Sizes: exprs, Strides: strides}.Emit(b, t)
		target.ReplaceWith(part)
		c.AddOps(0, part.Op())
		return nil
	},
})

// greatest returns an upper bound on e that needs no value from inside a loop.
func greatest(b *ir.Builder, e linear.Expr, loop *ir.Op, depth int) (linear.Expr, bool) {
	const deepest = 12
	i := slices.IndexFunc(e.Terms, func(t linear.Term) bool { return t.V.DefinedIn(loop) })
	if i < 0 || depth == deepest {
		return e, i < 0 && (!e.IsConst() || e.C >= 0)
	}
	v, rises := e.Terms[i].V, e.Terms[i].K > 0
	var options []linear.Expr
	switch op, owner := v.Op(), v.Block().Parent(); {
	case op == nil && owner.Is(scf.For) && v.Index() == 0:
		options = append(options, map[bool]linear.Expr{true: linear.Of(owner.Arg(1)).Plus(-1), false: linear.Of(owner.Arg(0))}[rises])
	case op.Is(arith.AddI, arith.SubI, arith.MulI) && !linear.Of(v).Equal(linear.Atom(v)):
		options = append(options, linear.Of(v))
	case op.Is(arith.MinSI) && rises:
		options = linear.OfAll(op.Args())
	case op.Is(affine.Apply), op.Is(affine.Min) && rises:
		bound := affine.Applied(op)
		for _, side := range bound.Exprs {
			options = append(options, linear.Affine(b, side, linear.OfAll(bound.Dims), linear.OfAll(bound.Symbols)))
		}
	}
	slices.SortStableFunc(options, func(x, y linear.Expr) int { return len(x.Terms) - len(y.Terms) })
	for _, option := range options {
		if bound, ok := greatest(b, e.With(map[*ir.Value]linear.Expr{v: option}), loop, depth+1); ok {
			return bound, true
		}
	}
	return e, false
}
