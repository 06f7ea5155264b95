package loops

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/distribute"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	lower "github.com/spvgen/spvgen/internal/front/lower/affine"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// This file proves that the order of accesses to memory does not matter. A script runs before calls are inlined.

// access is a use of a buffer, or if that is nil, of anything.
type access struct {
	buffer *ir.Value
	writes bool
}

// accessesIn returns those of root and of the ops in it.
func accessesIn(root *ir.Op) (list []access) {
	for op := range root.Walk() {
		if op.Has(ir.NoEffects) || op.Is(cf.Assert, memref.Alloc, memref.Alloca) || op.Is(funcs.Call) && isPure(funcs.Callee(op)) {
			continue
		}
		inputs, before := 0, len(list)
		if s, ok := linalg.AsStructured(op); ok {
			inputs = len(s.Inputs)
		} else if op.Is(memref.Copy) {
			inputs = 1
		}
		for i, v := range op.Args() {
			if v.Type().IsMemRef() {
				list = append(list, access{v, i >= inputs && !op.Has(ir.ReadOnly)})
			}
		}
		if op.Is(funcs.Call) || len(list) == before && !op.Has(ir.ReadOnly|ir.ViaMemRefs) {
			list = append(list, access{nil, true})
		}
	}
	return list
}

func isPure(fn *ir.Op) bool {
	return fn != nil && fn.Body(0) != nil && len(fn.Body(0).Region().Blocks()) == 1 &&
		!slices.ContainsFunc(slices.Collect(fn.Body(0).Ops()), func(op *ir.Op) bool { return !op.Has(ir.Terminator) && op.Effects() != ir.Pure })
}

// isAliased reports whether the function around op may be given one buffer twice.
func isAliased(op *ir.Op) bool { return view.GivenAliases(op)[op.Enclosing(funcs.Func)] }

// conflictsWith returns a test of whether an op of root's function may touch what root writes, or write what it touches.
func conflictsWith(root *ir.Op) func(other *ir.Op) bool {
	ours, aliased := accessesIn(root), isAliased(root)
	return func(other *ir.Op) bool {
		return slices.ContainsFunc(accessesIn(other), func(x access) bool {
			return slices.ContainsFunc(ours, func(y access) bool {
				return (x.writes || y.writes) && (aliased || x.buffer == nil || y.buffer == nil || view.MayOverlap(x.buffer, y.buffer))
			})
		})
	}
}

// tripsCommute reports whether no trip of a loop touches memory that another writes. The loop is that which
// build makes, of copies, in a scratch block before at.
func tripsCommute(at *ir.Op, build func(b *ir.Builder)) bool {
	b := ir.Before(at)
	always := arith.Const(b, ir.BoolAttr(true))
	scratch := scf.NewIf(b, always, func(b *ir.Builder) []*ir.Value {
		build(b)
		return nil
	}, nil)
	defer always.Op().Erase()
	defer scratch.Erase()
	lower.Lower(scratch)
	rewrite.CSE(scratch)
	nest := []*ir.Op{scratch.Body(0).Last().Prev()}
	if nest[0].Is(scf.Forall) && nest[0].NumResults() == 0 {
		nest = nestedFors(nest[0])
	}
	return !isAliased(at) && !slices.ContainsFunc(nest, func(loop *ir.Op) bool {
		return !loop.Is(scf.For) || !lower.Independent(loop, view.NewCache()) && !distribute.Independent(loop)
	})
}
