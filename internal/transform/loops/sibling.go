package loops

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{Name: "transform.loop.fuse_sibling", Operands: "target:ops source:ops", Results: "fused_loop:ops",
		Syntax: "{target} into {source} {attrs} : {functype}"},
	Consumes: "target source",
	Apply: func(c *transform.Call) error {
		targets, sources := c.Ops(c.Op.Arg(0)), c.Ops(c.Op.Arg(1))
		if len(targets) != 1 || len(sources) != 1 {
			return c.Abort(nil, "requires exactly one target handle (got %d) and exactly one source handle (got %d)", len(targets), len(sources))
		}
		target, source := targets[0], sources[0]
		switch {
		case target == source || target.Block() != source.Block():
			return c.Fail(target, "needs two different loops of one block")
		case !sameLoop(target, source):
			return c.Fail(target, "needs two scf.for, or two scf.forall, with the same bounds and mapping: these operations cannot be fused")
		case !canMove(target, source):
			return c.Fail(target, "cannot move the target to the source, as a value would be used before it is defined")
		}
		first, second := target, source
		if c.Compiling() {
			earlier, later := target, source
			if source.Before(target) {
				earlier, later = source, target
			}
			conflicts := conflictsWith(target)
			for op := earlier.Next(); op != later; op = op.Next() {
				if conflicts(op) {
					return c.Fail(target, "cannot move the target past an op that may use the same memory").Note(op.Loc, "this is the op")
				}
			}
			if conflicts(source) {
				first, second = earlier, later
				if !tripsCommute(later, func(b *ir.Builder) {
					x, y := b.Clone(first, ir.Mapping{}), b.Clone(second, ir.Mapping{})
					fuse(x, y, y)
				}) {
					return c.Fail(target, "cannot fuse the loops: a trip may touch memory that another trip writes")
				}
			}
		}
		c.AddOps(0, fuse(first, second, source))
		return nil
	},
})

func sameLoop(x, y *ir.Op) bool {
	for _, name := range x.Def.Props {
		if x.Attr(name) != y.Attr(name) {
			return false
		}
	}
	return x.Def == y.Def && x.Is(scf.For, scf.Forall) &&
		slices.EqualFunc(controls(x), controls(y), transform.Same)
}

// canMove reports whether the values of op allow it to be where another op of its block is.
func canMove(op, to *ir.Op) bool {
	if to.Before(op) {
		return !slices.ContainsFunc(op.Inputs()[len(controls(op)):], func(v *ir.Value) bool {
			return v.Op() != nil && v.Block() == to.Block() && !v.Op().Before(to) && v.Constant() == nil
		})
	}
	for _, v := range op.Results() {
		for use := range v.Uses() {
			if user := to.Block().Ancestor(use.Op); user != nil && !to.Before(user) {
				return false
			}
		}
	}
	return true
}

// fuse replaces two loops by one that runs the first one's body first. It takes the place of at, which is either.
func fuse(first, second, at *ir.Op) *ir.Op {
	for _, v := range append(first.Inputs(), second.Inputs()...) {
		if v.Constant() != nil && v.Block() == at.Block() && at.Before(v.Op()) {
			v.Op().MoveBefore(at)
		}
	}
	inits := slices.Concat(first.Args()[len(controls(first)):], second.Args()[len(controls(second)):])
	n := first.NumResults()
	var fused *ir.Op
	if first.Is(scf.For) {
		fused = scf.NewFor(ir.Before(at), second.Arg(0), second.Arg(1), second.Arg(2), inits,
			func(b *ir.Builder, iv *ir.Value, carried []*ir.Value) []*ir.Value {
				yields := b.MoveBody(first.Body(0), append([]*ir.Value{iv}, carried[:n]...)...)
				return append(yields, b.MoveBody(second.Body(0), append([]*ir.Value{iv}, carried[n:]...)...)...)
			}).SetAttr("unsignedCmp", second.Attr("unsignedCmp"))
	} else {
		lo, hi, step := scf.ForallBounds(second)
		fused = scf.NewForall(ir.Before(at), hi, step, inits, func(b, inserts *ir.Builder, ivs, shared []*ir.Value) {
			for i, loop := range []*ir.Op{first, second} {
				for insert := range loop.Body(0).Last().Body(0).Ops() {
					inserts.Insert(insert)
				}
				b.MoveBody(loop.Body(0), slices.Concat(ivs, shared[i*n:])...)
			}
		}).SetAttr("mapping", second.Attr("mapping")).SetAttr("staticLowerBound", second.Attr("staticLowerBound"))
		if slices.ContainsFunc(lo, func(m shaped.Mixed) bool { return m.Value != nil }) {
			fused.SetGroups(second.Group("dynamicLowerBound"), second.Group("dynamicUpperBound"), second.Group("dynamicStep"), inits)
		}
	}
	first.ReplaceWith(fused.Results()[:n]...)
	second.ReplaceWith(fused.Results()[n:]...)
	return fused
}
