package loops

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

// maxPeelDepth bounds growth: each level that is peeled doubles the code inside it.
const maxPeelDepth = 8

// Peel splits each scf.for whose last step may be partial into a loop of whole steps and a loop for the rest,
// and resolves the minima that cut a step short. With skipPartial it leaves the loops inside a rest alone.
// With front it splits off the first trip instead.
func Peel(root *ir.Op, front, skipPartial bool) {
	peeler{front, skipPartial}.inside(root, 0)
	rewrite.Apply(root)
}

type peeler struct{ front, skipPartial bool }

func (p peeler) inside(parent *ir.Op, depth int) {
	for _, region := range parent.Regions() {
		for _, block := range region.Blocks() {
			for _, op := range slices.Collect(block.Ops()) {
				p.visit(op, depth)
			}
		}
	}
}

func (p peeler) visit(op *ir.Op, depth int) {
	var whole, partial *ir.Op
	switch {
	case !op.Is(scf.For) || op.Attr("unsignedCmp") != nil || depth == maxPeelDepth:
	case p.front:
		whole, partial = peelFront(op)
	default:
		whole, partial = peelBack(op)
	}
	if whole == nil {
		p.inside(op, depth)
		return
	}
	p.inside(whole, depth+1)
	if !p.skipPartial {
		p.inside(partial, depth+1)
	}
}

func peelFront(loop *ir.Op) (rest, first *ir.Op) {
	b, lo, hi, step := ir.Before(loop), loop.Arg(0), loop.Arg(1), loop.Arg(2)
	if r := linear.Glance(); r.Span(lo, hi) <= min(r.Of(step).Lo, math.MaxInt64-1) || linear.Of(hi).Sub(linear.Of(lo)).Equal(linear.Of(step)) {
		return nil, nil
	}
	length := arith.Binary(b, arith.MinUI, linear.Distance(b, lo, hi), step)
	return split(loop, arith.Binary(b, arith.AddI, lo, length)), loop
}

func peelBack(loop *ir.Op) (whole, rest *ir.Op) {
	b, lo, hi, step := ir.Before(loop), loop.Arg(0), loop.Arg(1), loop.Arg(2)
	if divides(step, lo, hi) {
		return nil, nil
	}
	surplus := arith.Binary(b, arith.RemUI, linear.Distance(b, lo, hi), step)
	rest = split(loop, arith.Binary(b, arith.SubI, hi, surplus))
	resolveMinima(loop, hi, true)
	resolveMinima(rest, hi, false)
	return loop, rest
}

// split ends loop at a point, and returns a copy that goes on from there.
func split(loop *ir.Op, point *ir.Value) *ir.Op {
	rest := ir.After(loop).Clone(loop, ir.Mapping{})
	for i, v := range loop.Results() {
		v.ReplaceUses(rest.Result(i))
		rest.SetArg(3+i, v)
	}
	loop.SetArg(1, point)
	rest.SetArg(0, point)
	return rest
}

// resolveMinima replaces min(step, end - iv) by the step in a loop of whole steps, and else by what is left.
func resolveMinima(loop *ir.Op, end *ir.Value, whole bool) {
	step, left := linear.Of(loop.Arg(2)), linear.Of(end).Sub(linear.Atom(loop.Body(0).Arg(0)))
	for op := range loop.Walk() {
		b := ir.Before(op)
		var sides []linear.Expr
		if op.Is(arith.MinSI) && op.Result(0).Type() == ir.Index {
			sides = linear.OfAll(op.Args())
		} else if op.Is(affine.Min) {
			bound := affine.Applied(op)
			for _, e := range bound.Exprs {
				sides = append(sides, linear.Affine(b, e, linear.OfAll(bound.Dims), linear.OfAll(bound.Symbols)))
			}
		}
		if len(sides) != 2 || !slices.ContainsFunc(sides, step.Equal) || !slices.ContainsFunc(sides, left.Equal) {
			continue
		}
		if whole {
			op.ReplaceWith(loop.Arg(2))
		} else {
			op.ReplaceWith(left.Emit(b))
		}
	}
}

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{Name: "transform.loop.peel", Operands: "target:ops", Results: "peeled_loop:ops remainder_loop:ops", Syntax: transform.OnOps,
		Props: []string{"peel_front", "fail_if_already_divisible"}},
	Consumes: "target",
	Each: func(c *transform.Call, target *ir.Op) error {
		if !target.Is(scf.For) || target.Attr("unsignedCmp") != nil {
			return c.Fail(target, "needs a signed scf.for")
		}
		peel, reason := peelBack, "the last iteration: the step divides the range"
		if transform.Flag(c.Op, "peel_front", false) {
			peel, reason = peelFront, "the first iteration: there is no other"
		}
		whole, part := peel(target)
		if whole == nil {
			return c.Fail(target, "failed to peel %s", reason)
		}
		c.AddOps(0, whole)
		c.AddOps(1, part)
		return nil
	},
})
