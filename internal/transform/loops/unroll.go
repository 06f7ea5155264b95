package loops

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

// maxUnrolled bounds the ops that unrolling one loop may make.
const maxUnrolled = 1 << 18

var (
	_ = defineUnroll("transform.loop.unroll", false)
	_ = defineUnroll("transform.loop.unroll_and_jam", true)
)

func defineUnroll(name string, jam bool) *ir.OpDef {
	return transform.Define(transform.Def{
		OpDef:    ir.OpDef{Name: name, Operands: "target:ops", Syntax: transform.InPlace, Props: []string{"factor"}, Check: transform.Positive("factor")},
		Consumes: "target",
		Each: func(c *transform.Call, target *ir.Op) error {
			l, ok := asCounted(target)
			if !ok {
				return c.Fail(target, "failed to unroll: it needs a signed scf.for, or an affine.for without min and max")
			}
			b, factor := ir.Before(target), c.Op.IntAttr("factor")
			if n, known := l.trips(b); known {
				factor = min(factor, max(n, 1))
			}
			if factor > maxUnrolled/size(target) {
				return c.Fail(target, "would make more than the limit of %d ops", maxUnrolled)
			}
			_, _, step := l.bounds(b)
			if t := step.Type(); t != ir.Index && linear.Glance().Of(step).Hi > linear.BoundsOfType(t).Hi/factor {
				return c.Fail(target, "failed to unroll: %d steps may not fit in %v", factor, t)
			}
			if jam && !canJam(l) {
				return c.Fail(target, "needs inner loops with the same bounds in every trip, and no use of a carried value before they end")
			}
			jams := jam && len(innerLoops(l.Body(0))) > 0
			if jams && c.Compiling() && conflictsWith(target)(target) && !tripsCommute(target, func(b *ir.Builder) { b.Clone(target, ir.Mapping{}) }) {
				c.Remark(target.Loc, "the loop is unrolled but not jammed: a trip may touch memory that another writes")
				jams = false
			}
			unroll(l, factor, jams)
			return nil
		},
	})
}

func innerLoops(b *ir.Block) []*ir.Op {
	return slices.DeleteFunc(slices.Collect(b.Ops()), func(op *ir.Op) bool { return !op.Is(scf.For, affine.For) })
}

func canJam(l counted) bool {
	loops := innerLoops(l.Body(0))
	for _, v := range l.carried() {
		for use := range v.Uses() {
			if len(loops) > 0 && !loops[len(loops)-1].Before(l.Body(0).Ancestor(use.Op)) {
				return false
			}
		}
	}
	for ; len(loops) > 0; loops = append(loops[1:], innerLoops(loops[0].Body(0))...) {
		if inner, ok := asCounted(loops[0]); !ok || !inner.invariant(l.Op) {
			return false
		}
	}
	return true
}

// unroll replaces l by a loop that takes factor trips at once, and one for the trips that are left.
// With jam, the copies of each inner loop become one loop.
func unroll(l counted, factor int64, jam bool) {
	b := ir.Before(l.Op)
	lo, hi, step := l.bounds(b)
	split := hi
	if n, known := l.trips(b); !known {
		split = l.wholeTrips(b, lo, hi, step, factor)
	} else if n%factor != 0 {
		split = l.advance(b, lo, n-n%factor)
	}
	main := l.like(b, lo, split, times(b, step, factor), l.inits())
	copies := make([]ir.Mapping, factor)
	for k := range copies {
		copies[k] = ir.Mapping{l.iv(): main.iv()}
		if k > 0 {
			copies[k][l.iv()] = l.advance(main.end(), main.iv(), int64(k))
		}
	}
	rest := slices.Collect(l.Body(0).Ops())
	if jam {
		rest = jamLoops(main.end(), l.Body(0), copies)
	}
	carried := main.carried()
	for _, m := range copies {
		m.SetAll(l.carried(), carried)
		carried = cloneAll(main.end(), rest, m)
	}
	main.yield(carried)
	if split == hi {
		l.ReplaceWith(main.Results()...)
	} else {
		last := l.like(b, split, hi, step, main.Results())
		if split.Constant() == nil && l.Is(affine.For) {
			// The split is below lo if the loop does not run.
			last.SetAttr("lowerBoundMap", ir.IdentityMap(2)).SetGroups([]*ir.Value{split, lo}, last.Group("upperBoundOperands"), main.Results())
		}
		last.yield(last.end().MoveBody(l.Body(0), last.Body(0).Args()...))
		l.ReplaceWith(last.Results()...)
		if split.Constant() != nil {
			last.inlineIfShort()
		}
	}
	main.inlineIfShort()
}

// wholeTrips returns where the trips end that come in whole groups of factor.
func (l counted) wholeTrips(b *ir.Builder, lo, hi, step *ir.Value, factor int64) *ir.Value {
	if l.Is(affine.For) {
		stride := l.IntAttr("step") * factor
		groups := ir.Dim(1).Add(ir.Dim(0).Mul(-1)).Apply(ir.AffineFloorDiv, ir.Const(stride))
		return apply(b, ir.Map(2, 0, ir.Dim(0).Add(groups.Mul(stride))), lo, hi)
	}
	stride, length := times(b, step, factor), linear.Distance(b, lo, hi)
	return arith.Binary(b, arith.AddI, lo, arith.Binary(b, arith.SubI, length, arith.Binary(b, arith.RemUI, length, stride)))
}

// cloneAll copies ops, and returns what stands for the operands of a terminator among them.
func cloneAll(b *ir.Builder, ops []*ir.Op, m ir.Mapping) []*ir.Value {
	for _, op := range ops {
		if op.Has(ir.Terminator) {
			return m.GetAll(op.Args())
		}
		b.Clone(op, m)
	}
	return nil
}

// jamLoops copies a block once for each mapping, up to the end of its last loop. It returns the ops after that.
func jamLoops(b *ir.Builder, body *ir.Block, copies []ir.Mapping) (rest []*ir.Op) {
	for op := range body.Ops() {
		inner, ok := asCounted(op)
		if !ok {
			rest = append(rest, op)
			continue
		}
		var inits, yields []*ir.Value
		for _, m := range copies {
			cloneAll(b, rest, m)
			inits = append(inits, m.GetAll(inner.inits())...)
		}
		rest = nil
		shell := counted{b.Clone(op, ir.Mapping{})}
		shell.SetArgs(copies[0].GetAll(op.Args())...)
		lo, hi, step := shell.bounds(b)
		shell.Erase()
		joint, n := inner.like(b, lo, hi, step, inits), op.NumResults()
		for k, m := range copies {
			m[inner.iv()] = joint.iv()
			m.SetAll(inner.carried(), joint.carried()[k*n:])
			m.SetAll(op.Results(), joint.Results()[k*n:])
		}
		tail := jamLoops(joint.end(), op.Body(0), copies)
		for _, m := range copies {
			yields = append(yields, cloneAll(joint.end(), tail, m)...)
		}
		joint.yield(yields)
	}
	return rest
}
