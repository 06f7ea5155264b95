package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// fitWorkgroup deals with workgroups that are too large for t, or whose size is not constant. If nothing
// in the kernel depends on how invocations are grouped, it groups them anew.
func fitWorkgroup(l launch.Launch, t *target.Target) {
	fits, room := true, int64(t.MaxWorkgroupInvocations)
	for axis, v := range l.Threads() {
		n, _ := v.ConstantInt()
		fits = fits && n >= 1 && n <= min(room, int64(t.MaxWorkgroupSize[axis]))
		room /= max(n, 1)
	}
	if fits {
		return
	}
	if seesWorkgroup(l) {
		panic(l.Errorf("has workgroups of %v, and %s allows %v (maxComputeWorkGroupSize) with %d invocations in all",
			l.WorkgroupSize(), t.Name, t.MaxWorkgroupSize, t.MaxWorkgroupInvocations))
	}
	host := l.Host()
	one, size := host.Const(1), host.Const(int64(min(launch.GroupSize, t.MaxWorkgroupInvocations, t.MaxWorkgroupSize[0])))
	regroup(l, []*ir.Value{size, one, one})
}

// takeDeclaredSize gives l the workgroups that its kernel declares, unless its invocations could tell the difference.
func takeDeclaredSize(l launch.Launch) {
	size := ir.Ints(l.Attr(launch.DeclaredSizeAttr))
	if size != nil && slices.Min(size) > 0 && slices.Max(size) < 1<<20 && !seesWorkgroup(l) {
		resize(l, [3]int{int(size[0]), int(size[1]), int(size[2])})
	}
}

// resize gives l workgroups of another size. They hold the same invocations if they have as many.
func resize(l launch.Launch, size [3]int) {
	host, old := l.Host(), l.Threads()
	var threads []*ir.Value
	same := true
	for axis, n := range size {
		threads, same = append(threads, host.Const(int64(n))), same && launch.Is(old[axis], int64(n))
	}
	switch {
	case same:
	case launch.Is(host.Mul(old...), int64(size[0]*size[1]*size[2])):
		renumber(l, l.ThreadIDs(), old, func(m launch.Math) *ir.Value { return m.Linear(l.ThreadIDs(), threads) })
		l.SetSizes(l.Grid(), threads)
	case seesWorkgroup(l):
		panic(l.Errorf("cannot have workgroups of %v, as its invocations work together in workgroups of %v", size, l.WorkgroupSize()))
	default:
		regroup(l, threads)
	}
}

// regroup deals the invocations of l out to a row of workgroups of another size.
func regroup(l launch.Launch, threads []*ir.Value) {
	host, sizes := l.Host(), slices.Concat(l.Threads(), l.Grid())
	one, size := host.Const(1), host.Mul(threads...)
	total, first := count(l, sizes), l.Body(0).First()
	id := renumber(l, slices.Concat(l.ThreadIDs(), l.BlockIDs()), sizes, func(m launch.Math) *ir.Value {
		return m.Add(m.Mul(l.BlockIDs()[0], size), m.Linear(l.ThreadIDs(), threads))
	})
	l.SetSizes([]*ir.Value{host.CeilDiv(total, size), one, one}, threads)
	guardFrom(first, id, total)
}

// seesWorkgroup reports whether the invocations of l share memory, wait for each other or ask about subgroups.
func seesWorkgroup(l launch.Launch) bool {
	for op := range l.Walk() {
		if op.Def.Dialect() == "gpu" && !op.Is(gpu.Launch, gpu.Terminator) ||
			op.Is(memref.Alloc, memref.Alloca) && gpu.IsShared(op.Result(0).Type()) {
			return true
		}
	}
	return false
}

// guardFrom makes first and the ops that follow it run only where id is below total.
func guardFrom(first *ir.Op, id, total *ir.Value) {
	b := ir.Before(first)
	launch.MoveFrom(launch.If(b, arith.Compare(b, arith.ULT, id, total)).Builder, first)
}
