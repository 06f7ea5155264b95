package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// awaitFailures has the host look at the status before each launch that could loop for ever on what a failed one has left.
func awaitFailures(launches []launch.Launch) {
	fallible := slices.DeleteFunc(slices.Clone(launches), func(l launch.Launch) bool {
		return !holds(l, func(op *ir.Op) bool { return op.Is(cf.Assert) })
	})
	for _, l := range launches {
		if slices.ContainsFunc(fallible, func(earlier launch.Launch) bool { return mayPrecede(earlier.Op, l.Op) }) && holds(l, hasNoBound) {
			const message = "an earlier kernel has failed" // the read reports that failure itself
			status, _ := l.Status(message, l.Loc)
			b := ir.Before(l.Op)
			cf.NewAssert(b, arith.Compare(b, arith.EQ, memref.NewLoad(b, status, arith.Idx(b, 0)), arith.Zero(b, ir.I32)), message)
		}
	}
}

func holds(l launch.Launch, wanted func(*ir.Op) bool) bool {
	for op := range l.Walk() {
		if wanted(op) {
			return true
		}
	}
	return false
}

// hasNoBound reports whether op is a loop that is not counted, or whose count may need 64 bits.
func hasNoBound(op *ir.Op) bool {
	if !op.Is(scf.While) {
		return mayNotEnd(op)
	}
	c, counted := linear.CounterOf(op)
	r := &linear.Ranges{}
	return !counted || !c.Stops(r) || c.Limit.Type() == ir.I64 && (!r.Of(c.Limit).Fits32() || !r.Of(c.First()).Fits32())
}

// mayPrecede reports whether a run of x can come before one of y in the same call of their function.
func mayPrecede(x, y *ir.Op) bool {
	for ; !x.Is(funcs.Func) && x.Parent() != nil; x = x.Parent() {
		if x.Is(scf.For, scf.While) && x.Contains(y) {
			return true
		}
		for outer := y; outer.Parent() != nil; outer = outer.Parent() {
			if outer != x && outer.Block() == x.Block() && x.Before(outer) {
				return true
			}
		}
	}
	return false
}
