package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// deepest bounds the conditions round an op, and also the loops. lavapipe ignores those past 80, and later steps add a few.
const deepest = 64

// flattenBranches keeps the conditions in l from nesting too deeply. It takes the inner ones out of the outer:
//
//	if a { x; if b { y }; z }    =>    if a { x }; if a && b { y }; if a { z }
func flattenBranches(l launch.Launch) { nesting{}.fit(l.Op, 0, 0) }

// nesting holds the heights of ops: how deeply conditions nest in each, itself included.
type nesting map[*ir.Op]int

func (n nesting) height(op *ir.Op) int {
	height, known := n[op]
	if known || len(op.Regions()) == 0 {
		return height
	}
	children(op, func(inner *ir.Op) { height = max(height, n.height(inner)) })
	if op.Is(scf.If) {
		height++
	}
	n[op] = height
	return height
}

// fit works on the ops in op, which have so many conditions and loops round them.
func (n nesting) fit(op *ir.Op, conditions, loops int) {
	var pending []*ir.Op
	children(op, func(inner *ir.Op) { pending = append(pending, inner) })
	for len(pending) > 0 {
		inner := pending[0]
		pending = pending[1:]
		tall := func(op *ir.Op) bool { return op.Is(scf.If) && conditions+n.height(op) >= deepest }
		holdsTall := false
		children(inner, func(op *ir.Op) { holdsTall = holdsTall || tall(op) })
		switch {
		case inner.Is(scf.If) && holdsTall:
			pending = append(pending, unnest(inner, tall)...)
		case inner.Is(scf.If):
			n.fit(inner, conditions+1, loops)
		case isLoop(inner) && loops == deepest:
			panic(inner.Loc.Errorf("loops nest more than %d deep in this kernel", deepest))
		case isLoop(inner):
			n.fit(inner, conditions, loops+1)
		}
	}
}

// unnest replaces an scf.if with one for each run of ops in it, and one for each side of those that lift accepts. It returns them.
func unnest(op *ir.Op, lift func(*ir.Op) bool) (parts []*ir.Op) {
	b := ir.Before(op)
	// part emits the ops under a condition. Whatever else uses their results gets them, or zeros where they did not run.
	part := func(cond *ir.Value, ops []*ir.Op) {
		if len(ops) == 0 {
			return
		}
		guard := b.New(scf.If, nil, cond)
		then, otherwise := ir.AtEnd(guard.AddRegion().AddBlock(), op.Loc), ir.AtEnd(guard.AddRegion().AddBlock(), op.Loc)
		for _, inner := range ops {
			if inner.Is(memref.Alloca) || inner.Has(ir.ConstantLike|ir.ViewLike) && !slices.ContainsFunc(inner.Args(), func(v *ir.Value) bool { return v.DefinedIn(guard) }) {
				inner.MoveBefore(guard)
			} else {
				then.Insert(inner)
			}
		}
		var passed []*ir.Value
		for inner := range then.Block().Ops() {
			for _, v := range inner.Results() {
				outside := slices.DeleteFunc(slices.Collect(v.Uses()), func(use *ir.Use) bool { return guard.Contains(use.Op) })
				if len(outside) > 0 {
					guard.AddResults(v.Type())
					passed = append(passed, v)
				}
				for _, use := range outside {
					use.Set(guard.Result(len(passed) - 1))
				}
			}
		}
		then.New(scf.Yield, nil, passed...)
		otherwise.New(scf.Yield, nil, zeros(otherwise, passed)...)
		parts = append(parts, guard)
	}
	// sides takes an scf.if apart, given the condition under which it is reached.
	var sides func(branch *ir.Op, reached *ir.Value)
	sides = func(branch *ir.Op, reached *ir.Value) {
		for i := range 2 {
			if branch.Body(i) == nil {
				continue
			}
			cond := branch.Arg(0)
			if i == 1 {
				cond = arith.Binary(b, arith.XOrI, cond, arith.Int(b, ir.I1, 1))
			}
			cond = arith.Binary(b, arith.AndI, cond, reached)
			var run []*ir.Op
			for _, inner := range slices.Collect(branch.Body(i).Ops()) {
				if branch == op && lift(inner) {
					part(cond, run)
					sides(inner, cond)
					run = nil
				} else if !inner.Has(ir.Terminator) {
					run = append(run, inner)
				}
			}
			part(cond, run)
		}
		results := make([]*ir.Value, branch.NumResults())
		for i := range results {
			results[i] = arith.Choose(b, branch.Arg(0), branch.Body(0).Last().Arg(i), branch.Body(1).Last().Arg(i))
		}
		branch.ReplaceWith(results...)
	}
	sides(op, arith.Int(b, ir.I1, 1))
	return parts
}
