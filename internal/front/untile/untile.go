// Package untile turns loops over the tiles of generics back into whole generics, which the scheduler then tiles for the device.
package untile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Run replaces each nest of loops that only runs generics on slices of buffers by those generics on all the slices.
// It proves that the results stay the same, even for a loop that is called parallel, and otherwise leaves the nest.
// The loops of a transform script stay.
//
//	scf.for %i = 0 to 100 step 8 {
//	  %n = arith.minsi 8, 100 - %i
//	  %t = memref.alloc(%n)                        %t = memref.alloc(100)
//	  generic ins(%a[%i] [%n]) outs(%t)      =>    generic ins(%a) outs(%t)
//	  generic ins(%t) outs(%b[%i] [%n])            generic ins(%t) outs(%b)
//	}
func Run(root *ir.Op) {
	nests := outermostNests(root)
	if len(nests) == 0 {
		return
	}
	aliased := view.GivenAliases(root)
	for len(nests) > 0 {
		nest := nests[0]
		nests = nests[1:]
		// What an scf.parallel holds runs in one invocation, so removing only its inner loops would lose parallelism.
		if !aliased[nest.Enclosing(funcs.Func)] && !replace(nest) && nest.Is(scf.For) {
			nests = append(nests, outermostNests(nest)...)
		}
	}
	rewrite.RemoveDead(root)
}

// outermostNests returns the candidates in op's regions that the host would run.
func outermostNests(op *ir.Op) (nests []*ir.Op) {
	for _, r := range op.Regions() {
		for _, block := range r.Blocks() {
			for inner := range block.Ops() {
				if isNest(inner) {
					nests = append(nests, inner)
				} else if inner.Is(funcs.Func, scf.For, scf.If, scf.While) {
					nests = append(nests, outermostNests(inner)...)
				}
			}
		}
	}
	return nests
}

// isNest reports whether op is a loop around generics, with nothing else in it that would have to stay.
func isNest(op *ir.Op) (generics bool) {
	if !op.Is(scf.For, scf.Parallel) || op.NumResults() > 0 || op.Attr("mapping") != nil || op.Attr(pass.ScriptedAttr) != nil ||
		op.Attr("unsignedCmp") != nil || op.Arg(0).Type() != ir.Index {
		return false
	}
	for inner := range op.Body(0).Ops() {
		switch {
		case inner.Is(linalg.Generic) && inner.NumResults() == 0, inner.Is(memref.Copy), isNest(inner):
			generics = true
		case !inner.Has(ir.Terminator) && !inner.Is(memref.Alloc, memref.Alloca, cf.Assert) && !harmless(inner):
			return false
		}
	}
	return generics
}

// harmless reports whether op may run although its loop has no trips.
func harmless(op *ir.Op) bool {
	return op.Is(memref.GetGlobal) || op.Effects() == ir.Pure && len(op.Regions()) == 0 && !arith.UnsafeDivision(op)
}

// replace works on a copy of a nest, and keeps that only if all its loops go.
func replace(nest *ir.Op) bool {
	b := ir.Before(nest)
	mark := arith.Idx(b, 0).Op()
	if removeLoops(sequentialCopy(b, nest, ir.Mapping{})) {
		nest.Erase()
		return true
	}
	for nest.Prev() != mark {
		nest.Prev().Erase()
	}
	return false
}

// sequentialCopy copies a nest with an scf.for for each induction variable, and generics for its copies.
func sequentialCopy(b *ir.Builder, nest *ir.Op, m ir.Mapping) *ir.Op {
	ivs, bounds := nest.Body(0).Args(), m.GetAll(nest.Args())
	var level func(b *ir.Builder, i int) *ir.Op
	level = func(b *ir.Builder, i int) *ir.Op {
		return scf.NewFor(b, bounds[i], bounds[len(ivs)+i], bounds[2*len(ivs)+i], nil, func(b *ir.Builder, iv *ir.Value, _ []*ir.Value) []*ir.Value {
			if m[ivs[i]] = iv; i+1 < len(ivs) {
				level(b, i+1)
				return nil
			}
			for op := range nest.Body(0).Ops() {
				switch b.Loc = op.Loc; {
				case op.Is(scf.For, scf.Parallel):
					sequentialCopy(b, op, m)
				case op.Is(memref.Copy):
					build.Copy(b, m.Get(op.Arg(0)), m.Get(op.Arg(1)))
				case !op.Has(ir.Terminator):
					b.Clone(op, m)
				}
			}
			return nil
		})
	}
	return level(b, 0)
}

// removeLoops removes an scf.for and those in it, the innermost first.
func removeLoops(op *ir.Op) bool {
	for inner := range op.Body(0).Ops() {
		if inner.Is(scf.For) && !removeLoops(inner) {
			return false
		}
	}
	l := newLoop(op)
	return l != nil && l.readBody() && l.findWalks() && l.tripsAreIndependent() && l.privatesFit() && l.remove()
}

// remove runs the body once, on whole operands. If it fails, the loop is left in pieces.
func (l *loop) remove() bool {
	for op := range l.op.Body(0).Ops() {
		if op.Is(cf.Assert) && !l.assertForAllTrips(op) {
			return false
		}
	}
	for _, p := range l.privates {
		l.allocate(p)
	}
	for _, s := range l.stages {
		if !l.widen(s) {
			return false
		}
	}
	body := slices.Collect(l.op.Body(0).Ops())
	ir.Before(l.op).MoveBody(l.op.Body(0), l.op.Arg(0))
	l.op.Erase()
	// The slices of one trip are unused now, and a loop around this one must not take their buffers for its own.
	for _, op := range slices.Backward(body) {
		if op.NumResults() > 0 && op.Unused() {
			op.Erase()
		}
	}
	return true
}
