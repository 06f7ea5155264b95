// Package limits rewrites gpu.launch ops so that they stay within the limits of a device, and clear of its faults.
package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/launch"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Fit adapts each launch under root to t. It panics with an *ir.Error where that cannot be done.
func Fit(root *ir.Op, t *target.Target) {
	for _, l := range launch.All(root) {
		checkWorkgroup(l, t)
		placePrivateArrays(l)
		reportAsserts(l)
		limitTexelViews(l, t)
		for _, version := range fitLoopBudget(l, t) {
			packBuffers(version, t)
			foldGrid(version, t)
		}
	}
}

func checkWorkgroup(l launch.Launch, t *target.Target) {
	size := l.WorkgroupSize()
	if n := l.Invocations(); n > int64(t.MaxWorkgroupInvocations) {
		panic(l.Errorf("has %d invocations in a workgroup, and %s allows %d (maxComputeWorkGroupInvocations)",
			n, t.Name, t.MaxWorkgroupInvocations))
	}
	for axis, n := range size {
		if n > int64(t.MaxWorkgroupSize[axis]) {
			panic(l.Errorf("has workgroups of %v, and %s allows %v (maxComputeWorkGroupSize)", size, t.Name, t.MaxWorkgroupSize))
		}
	}
}

// reversed turns x, y, z into the order of a row-major box.
func reversed(values []*ir.Value) []*ir.Value {
	values = slices.Clone(values)
	slices.Reverse(values)
	return values
}
