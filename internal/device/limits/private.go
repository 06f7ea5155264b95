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

// mostScratch bounds the bytes of one launch's scratch buffers, if its grid may be cut into slices.
const mostScratch = 64 << 20

// placePrivateArrays turns each allocation in l into a memref.alloca, or if it is large or dynamic into
// the invocation's share of a scratch buffer. With inSlices, the host launches a large grid part by part.
func placePrivateArrays(l launch.Launch, inSlices bool) {
	var arrays, shares []*ir.Value
	for op := range l.Walk() {
		if !op.Is(memref.Alloc, memref.Alloca) {
			continue
		}
		t := op.Result(0).Type()
		switch {
		case !gpu.IsShared(t) && !FitsPrivately(t):
			arrays, shares = append(arrays, op.Result(0)), append(shares, shareOf(l, op))
		case op.Is(memref.Alloc):
			op.ReplaceWith(memref.NewAlloca(ir.Before(op), t))
		}
	}
	if arrays == nil {
		return
	}
	host, total := l.Host(), count(l, l.Grid())
	bytes := host.Const(1)
	for i, array := range arrays {
		bytes = host.Add(bytes, times(host, shares[i], host.Const(l.Invocations()*int64(array.Type().Elem().Bytes()))))
	}
	slice := host.Max(host.Div(host.Const(mostScratch), bytes), host.Const(1))
	inSlices = inSlices && linear.Of(total).Bounds().Hi > linear.Of(slice).Bounds().Lo
	groups := total
	if inSlices {
		groups = host.Min(total, slice)
	}
	scratch := make([]*ir.Value, len(arrays))
	for i, array := range arrays {
		scratch[i] = host.Alloc(array.Type().Elem(), times(host, times(host, shares[i], groups), host.Const(l.Invocations())))
	}
	if inSlices {
		launchInSlices(l, total, slice, func(b *ir.Builder) { b.Insert(l.Op) })
	}
	start := l.Start()
	for i, array := range arrays {
		base := start.Mul(invocationNumber(start, l), shares[i])
		for _, a := range launch.Accesses(l.Op) {
			if a.Root() == array {
				a.Redirect(scratch[i], launch.Math{Builder: ir.Before(a.Op)}.Add(base, a.Index()))
			}
		}
	}
	rewrite.RemoveDead(l.Op)
}

// times returns a product. One that is too large for a buffer stays so, and does not wrap.
func times(host launch.Math, x, y *ir.Value) *ir.Value {
	tooMany := host.Const(linear.MaxSize + 1)
	return host.Mul(host.Min(x, tooMany), host.Min(y, tooMany))
}

// shareOf returns the elements of scratch that an invocation takes for an allocation.
func shareOf(l launch.Launch, alloc *ir.Op) *ir.Value {
	array, host := alloc.Result(0), l.Host()
	size, dynamic := host.Const(1), alloc.Args()
	for _, n := range array.Type().Shape() {
		bound := host.Const(max(n, 0))
		if n == ir.Dynamic {
			if bound, dynamic = greatestSpan(l, host.Const(0), dynamic[0]), dynamic[1:]; bound == nil {
				panic(alloc.Errorf("is inside a kernel, and its size has no bound that is known before the launch; " +
					"allocate outside the parallel loop, or limit the size with arith.minsi"))
			}
		}
		size = times(host, size, host.Max(bound, host.Const(0)))
	}
	// Whole vectors keep wide accesses aligned.
	const widest = 16
	return host.Mul(host.CeilDiv(size, host.Const(widest)), host.Const(widest))
}
