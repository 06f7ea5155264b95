package limits

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// maxPrivateElements bounds an array of one invocation. Drivers keep those in registers or on a small stack.
const maxPrivateElements = 1024

// FitsPrivately reports whether an invocation can have an array of type t without a scratch buffer.
func FitsPrivately(t *ir.Type) bool { return t.IsStatic() && t.NumElements() <= maxPrivateElements }

// placePrivateArrays turns each allocation in l into a memref.alloca, or if it is large or dynamic into
// the invocation's share of a scratch buffer.
func placePrivateArrays(l launch.Launch) {
	moved := false
	for op := range l.Walk() {
		if !op.Is(memref.Alloc, memref.Alloca) {
			continue
		}
		t := op.Result(0).Type()
		switch {
		case !gpu.IsShared(t) && !FitsPrivately(t):
			moveToScratch(l, op)
			moved = true
		case op.Is(memref.Alloc):
			op.ReplaceWith(memref.NewAlloca(ir.Before(op), t))
		}
	}
	if moved {
		rewrite.RemoveDead(l.Op)
	}
}

func moveToScratch(l launch.Launch, alloc *ir.Op) {
	array, host := alloc.Result(0), l.Host()
	size, dynamic := host.Const(1), alloc.Args()
	// A product that is too large for a buffer must stay so, and not wrap.
	times := func(x, y *ir.Value) *ir.Value {
		tooMany := host.Const(linear.MaxSize + 1)
		return host.Mul(host.Min(x, tooMany), host.Min(y, tooMany))
	}
	for _, n := range array.Type().Shape() {
		bound := host.Const(max(n, 0))
		if n == ir.Dynamic {
			if bound, dynamic = greatestSpan(l, host.Const(0), dynamic[0]), dynamic[1:]; bound == nil {
				panic(alloc.Errorf("is inside a kernel, and its size has no bound that is known before the launch; " +
					"allocate outside the parallel loop, or limit the size with arith.minsi"))
			}
		}
		size = times(size, host.Max(bound, host.Const(0)))
	}
	// Whole vectors keep wide accesses aligned.
	const widest = 8
	size = host.Mul(host.CeilDiv(size, host.Const(widest)), host.Const(widest))
	scratch := host.Alloc(array.Type().Elem(), times(times(size, count(l, l.Grid())), host.Const(l.Invocations())))
	start := l.Start()
	base := start.Mul(invocationNumber(start, l), size)
	for _, a := range launch.Accesses(l.Op) {
		if a.Root() == array {
			a.Redirect(scratch, launch.Math{Builder: ir.Before(a.Op)}.Add(base, a.Index()))
		}
	}
}
