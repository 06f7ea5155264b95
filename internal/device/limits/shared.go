package limits

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// sizeSharedArrays gives a static size to the arrays in workgroup memory that have none, since SPIR-V needs one.
// They divide the memory that is left, and a launch that asks for more fails.
func sizeSharedArrays(l launch.Launch, t *target.Target) {
	var open []*ir.Op
	for op := range l.Walk() {
		if op.Is(memref.Alloc, memref.Alloca) && gpu.IsShared(op.Result(0).Type()) && !op.Result(0).Type().IsStatic() {
			open = append(open, op)
		}
	}
	if open == nil {
		return
	}
	// A word is left for [fitLoopBudget].
	room := max(int64(t.MaxSharedBytes)-sharedBytes(l)-4, 0) / int64(len(open))
	for _, op := range open {
		b, array := ir.Before(op), op.Result(0)
		count, most := linear.Const(1), room/int64(max(array.Type().Elem().Bytes(), 4))
		sizes := op.Group("dynamicSizes")
		for _, n := range array.Type().Shape() {
			size := linear.Const(n)
			if n == ir.Dynamic {
				size, sizes = linear.Min(b, linear.Of(sizes[0]), linear.Const(most+1)), sizes[1:]
			}
			count = linear.Mul(b, count, size)
		}
		cf.NewAssert(b, arith.Compare(b, arith.SLE, count.Emit(b), arith.Idx(b, most)),
			fmt.Sprintf("the kernel asks for more workgroup memory than the %d elements of %v that %s has room for", most, array.Type().Elem(), t.Name))
		fixed := memref.NewAlloca(b, array.Type().WithShape(max(min(most, count.Bounds().Hi), 1)))
		for _, a := range slices.DeleteFunc(launch.Accesses(l.Op), func(a launch.Access) bool { return a.Root() != array }) {
			a.Redirect(fixed, a.Index())
		}
	}
	rewrite.RemoveDead(l.Op)
}
