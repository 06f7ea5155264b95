package linear

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// CountTrips returns the number of iterations of a loop, and MaxInt64 for anything more. step must be positive.
func CountTrips(lo, hi, step int64) int64 {
	if hi <= lo {
		return 0
	}
	return int64(min(uint64(hi-lo-1)/uint64(step), math.MaxInt64-1)) + 1
}

// Distance returns how far hi is above lo, or 0. It is right for any two integers if it is read as unsigned.
func Distance(b *ir.Builder, lo, hi *ir.Value) *ir.Value {
	if first, ok := lo.ConstantInt(); ok && first == 0 {
		return arith.Binary(b, arith.MaxSI, hi, lo)
	}
	r, whole := Glance(), BoundsOfType(lo.Type())
	if gap := r.Of(hi).sub(r.Of(lo)); gap != anything && gap.Within(whole.Lo, whole.Hi) {
		return arith.Binary(b, arith.MaxSI, arith.Binary(b, arith.SubI, hi, lo), arith.Zero(b, lo.Type()))
	}
	return arith.Binary(b, arith.SubI, arith.Binary(b, arith.MaxSI, hi, lo), lo)
}

// Trips returns the number of iterations of a loop over indices, as an unsigned index. Nothing on the way overflows.
func Trips(b *ir.Builder, lo, hi, step *ir.Value) *ir.Value {
	first, knownLo := lo.ConstantInt()
	end, knownHi := hi.ConstantInt()
	stride, knownStep := step.ConstantInt()
	switch {
	case knownStep && stride <= 0:
		return arith.Idx(b, 0) // only in a loop that is empty
	case knownLo && knownHi && knownStep:
		return arith.Idx(b, CountTrips(first, end, stride))
	case stride == 1:
		return Distance(b, lo, hi)
	}
	return arith.Binary(b, arith.CeilDivUI, Distance(b, lo, hi), step)
}

// Rebase makes the uses of the induction variable iv see lo + iv*step, for a loop that will count its trips instead.
func Rebase(iv, lo, step *ir.Value) {
	uses, b := slices.Collect(iv.Uses()), AfterDefinition(iv)
	at := arith.Binary(b, arith.AddI, arith.Binary(b, arith.MulI, iv, step), lo)
	for _, use := range uses {
		use.Set(at)
	}
}
