package loops

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/distribute"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/internal/transform/cleanup"
	"github.com/spvgen/spvgen/ir"
)

// This file holds the ops that change the form of a loop nest, and keep the order of its trips.

func define(name, results string, each func(c *transform.Call, target *ir.Op) error) *ir.OpDef {
	return transform.Define(transform.Def{
		OpDef:    ir.OpDef{Name: name, Operands: "target:ops", Results: results, Syntax: transform.OnOps},
		Consumes: "target",
		Each:     each,
	})
}

var (
	_ = define("transform.loop.coalesce", "transformed:ops", coalesce)
	_ = define("transform.loop.forall_to_for", "transformed:ops...", toNestedFors(scf.Forall))
	_ = define("transform.loop.parallel_for_to_nested_fors", "transformed:ops...", toNestedFors(scf.Parallel))
	_ = define("transform.loop.forall_to_parallel", "transformed:ops", forallToParallel)
)

// perfectNest returns op and the loops in it of the same kind, as long as each has only arithmetic beside the next,
// and carries just what the next does.
func perfectNest(op *ir.Op) (nest []counted) {
	for l, ok := asCounted(op); ok && l.Def == op.Def && l.invariant(op); {
		nest = append(nest, l)
		yield := l.Body(0).Last()
		for other := range l.Body(0).Ops() {
			if other != yield && other != yield.Prev() && (other.Effects() != ir.Pure || len(other.Regions()) > 0) {
				return nest
			}
		}
		inner, counts := asCounted(yield.Prev())
		ok = counts && slices.Equal(inner.inits(), l.carried()) && slices.Equal(inner.Results(), yield.Args()) &&
			!slices.ContainsFunc(l.carried(), func(v *ir.Value) bool { return v.OnlyUse() == nil })
		l = inner
	}
	return nest
}

func coalesce(c *transform.Call, target *ir.Op) error {
	nest := perfectNest(target)
	if len(nest) < 2 {
		return c.Fail(target, "failed to coalesce: it needs perfectly nested loops whose bounds are known before them")
	}
	b := ir.Before(target)
	var los, steps []*ir.Value
	var counts []linear.Expr
	for _, l := range nest {
		lo, hi, step := l.boundsBefore(target)
		if _, known := l.trips(b); !known && l.Is(affine.For) {
			return c.Fail(l.Op, "failed to coalesce: affine loops need constant bounds")
		}
		los, steps = append(los, lo), append(steps, step)
		counts = append(counts, linear.Atom(linear.Trips(b, arith.CastIndex(b, lo, ir.Index), arith.CastIndex(b, hi, ir.Index), arith.CastIndex(b, step, ir.Index))))
	}
	whole := nest[0].like(b, arith.Idx(b, 0), linear.Product(b, counts).Emit(b), arith.Idx(b, 1), nest[0].inits())
	ivs := make([]*ir.Value, len(nest))
	b = whole.end()
	if target.Is(affine.For) {
		number := ir.Dim(0)
		for d, n := range slices.Backward(counts) {
			lo, _ := los[d].ConstantInt()
			count := ir.Const(max(n.C, 1))
			ivs[d] = apply(b, ir.Map(1, 0, number.Apply(ir.AffineMod, count).Mul(nest[d].IntAttr("step")).Add(ir.Const(lo))), whole.iv())
			number = number.Apply(ir.AffineFloorDiv, count)
		}
	} else {
		for d, number := range linear.Delinearize(b, linear.Atom(whole.iv()), counts) {
			ivs[d] = arith.Binary(b, arith.AddI, arith.Binary(b, arith.MulI, arith.CastIndex(b, number.Emit(b), los[d].Type()), steps[d]), los[d])
		}
	}
	for d, l := range slices.Backward(nest) {
		at := ir.Before(l.Op)
		if d == 0 {
			at = b
		}
		results := at.MoveBody(l.Body(0), append([]*ir.Value{ivs[d]}, whole.carried()...)...)
		if d == 0 {
			whole.yield(results)
			results = whole.Results()
		}
		l.ReplaceWith(results...)
	}
	c.AddOps(0, whole.Op)
	return nil
}

// parallelBounds returns those of an scf.forall or scf.parallel.
func parallelBounds(b *ir.Builder, op *ir.Op) (lo, hi, step []*ir.Value) {
	if op.Is(scf.Parallel) {
		return op.Group("lowerBound"), op.Group("upperBound"), op.Group("step")
	}
	return distribute.Bounds(b, op)
}

func checkParallel(c *transform.Call, target *ir.Op, def *ir.OpDef) error {
	if !target.Is(def) || target.NumResults() > 0 || len(target.Body(0).Args()) == 0 {
		return c.Fail(target, "expected the payload to be an %s without results", def.Name)
	}
	return nil
}

func toNestedFors(def *ir.OpDef) func(c *transform.Call, target *ir.Op) error {
	return func(c *transform.Call, target *ir.Op) error {
		if err := checkParallel(c, target, def); err != nil {
			return err
		}
		n, rank := c.Op.NumResults(), len(target.Body(0).Args())
		if n != rank && (n != 1 || def != scf.Parallel) {
			return c.Fail(target, "expects as many results (%d) as the payload has induction variables (%d)", n, rank)
		}
		for d, loop := range nestedFors(target)[:n] {
			c.AddOps(d, loop)
		}
		return nil
	}
}

// nestedFors replaces an scf.forall or scf.parallel without results by an scf.for for each dimension.
func nestedFors(op *ir.Op) (nest []*ir.Op) {
	b := ir.Before(op)
	lo, hi, step := parallelBounds(b, op)
	var ivs []*ir.Value
	for d := range lo {
		loop := scf.NewFor(b, lo[d], hi[d], step[d], nil, func(*ir.Builder, *ir.Value, []*ir.Value) []*ir.Value { return nil })
		b, ivs, nest = ir.Before(loop.Body(0).Last()), append(ivs, loop.Body(0).Arg(0)), append(nest, loop)
	}
	b.MoveBody(op.Body(0), ivs...)
	op.Erase()
	return nest
}

func forallToParallel(c *transform.Call, target *ir.Op) error {
	if err := checkParallel(c, target, scf.Forall); err != nil {
		return err
	}
	b := ir.Before(target)
	lo, hi, step := parallelBounds(b, target)
	c.AddOps(0, scf.NewParallel(b, lo, hi, step, func(b *ir.Builder, ivs []*ir.Value) { b.MoveBody(target.Body(0), ivs...) }))
	target.Erase()
	return nil
}

var _ = transform.Define(transform.Def{
	OpDef:    ir.OpDef{Name: "transform.loop.promote_if_one_iteration", Operands: "target:ops", Syntax: transform.InPlace},
	Consumes: "target",
	Each: func(c *transform.Call, target *ir.Op) error {
		if l, ok := asCounted(target); ok {
			l.inlineIfShort()
		} else if target.Is(scf.Forall) {
			cleanup.InlineForall(ir.Before(target), target)
		} else if !target.Is(scf.For, affine.For, scf.Parallel, scf.While) {
			return c.Fail(target, "needs a loop")
		}
		return nil
	},
})

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{Name: "transform.scf.take_assumed_branch", Operands: "target:ops",
		Syntax: "{target} {flag take_else_branch take_else_branch} {attrs} : {functype}"},
	Each: func(c *transform.Call, target *ir.Op) error {
		if !target.Is(scf.If) {
			return c.Fail(target, "needs an scf.if")
		}
		taken := target.Body(0)
		if c.Op.Attr("take_else_branch") != nil {
			taken = target.Body(1)
		}
		if taken == nil {
			return c.Abort(target, "requires an scf.if op with a single-block `else` region")
		}
		target.ReplaceWith(ir.Before(target).MoveBody(taken)...)
		return nil
	},
})
