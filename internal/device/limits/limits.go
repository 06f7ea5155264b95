// Package limits rewrites gpu.launch ops so that they stay within the limits of a device, and clear of its faults.
package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Fit adapts each launch under root to t. It panics with an *ir.Error where that cannot be done.
func Fit(root *ir.Op, t *target.Target) {
	launches := launch.All(root)
	awaitFailures(launches)
	for _, l := range launches {
		slots := l.Slots()
		takeDeclaredSize(l)
		fitWorkgroup(l, t)
		fitSubgroups(l, t)
		assertMatrixStarts(l)
		sizeSharedArrays(l, t)
		placePrivateArrays(l, true)
		guardAccesses(l, t)
		reportAsserts(l)
		limitTexelViews(l, t)
		splitLargeBuffers(l, t)
		for _, version := range fitLoopBudget(l, t) {
			if len(slots) == 0 { // a buffer with a binding of its own cannot share one
				packBuffers(version, t)
			}
			foldGrid(version, t)
			flattenBranches(version)
		}
	}
}

// reversed turns x, y, z into the order of a row-major box.
func reversed(values []*ir.Value) []*ir.Value {
	values = slices.Clone(values)
	slices.Reverse(values)
	return values
}
