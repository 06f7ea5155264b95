package scf2gpu

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/device/limits"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Launch turns the loops under root that [Map] has mapped into gpu.launch ops, and changes nothing else.
// If several dimensions name one axis of the grid, all are spread over it with the last one on x.
func Launch(root *ir.Op, t *target.Target) (err error) {
	defer pass.Recover("convert", &err)
	launchLoops(root, t)
	return nil
}

func launchLoops(root *ir.Op, t *target.Target) {
	for _, op := range outermost(root, scf.Parallel, gpu.Launch) {
		if op.Is(scf.Parallel) {
			toLaunch(loop{op}, t)
		}
	}
}

// Convert is [Launch], and then splits the rest of each function between the host and the device.
//
// Of the code around the loops, integer arithmetic, sizes and control flow stay on the host. Each run of
// other ops becomes a launch of one invocation, and hands on its results in a small buffer.
func Convert(root *ir.Op, t *target.Target) (err error) {
	defer pass.Recover("convert", &err)
	for fn := range root.Walk() {
		if !fn.Is(funcs.Func) || fn.Body(0) == nil {
			continue
		}
		if len(fn.Region(0).Blocks()) > 1 {
			return fn.Errorf("has several blocks; its branches must be made structured first")
		}
		copyReturnedViews(fn, t)
		launchLoops(fn, t)
		splitSerialCode(fn)
		for _, l := range launch.All(fn) {
			tidyKernel(l)
		}
	}
	return nil
}

// Legalize rewrites the launches under root so that t can run them, or says which limit stands in the way.
// It gives large and dynamic private arrays a scratch buffer, works round the loop budget, reports failed
// assertions through the status buffer and prints through the print buffer, packs surplus buffers and folds large grids.
func Legalize(root *ir.Op, t *target.Target) (err error) {
	defer pass.Recover("legalize", &err)
	for _, l := range launch.All(root) {
		limits.RecordPrints(l)
	}
	limits.Fit(root, t)
	return nil
}

// toLaunch replaces a mapped outermost loop with a launch.
func toLaunch(l loop, t *target.Target) {
	if l.mapping() == nil {
		panic(l.Errorf("has no mapping"))
	}
	host := launch.Math{Builder: ir.Before(l.Op)}
	one := host.Const(1)

	// Unless each names an axis of its own, the last two block dimensions get x and y, and the others share z.
	var axes [3][]int
	numbers, trips := make([]*ir.Value, l.rank()), l.trips(host)
	axis := 0
	for d, p := range slices.Backward(l.mapping()) {
		if p.isBlock() && launch.Is(trips[d], 1) {
			numbers[d] = host.Const(0)
		} else if p.isBlock() && l.namesOwnAxes() {
			axes[p-blockX] = []int{d}
		} else if p.isBlock() {
			axes[axis] = slices.Insert(axes[axis], 0, d)
			axis = min(axis+1, 2)
		}
	}
	grid, threads := []*ir.Value{one, one, one}, []*ir.Value{one, one, one}
	for axis, size := range workgroupSize(l, t) {
		grid[axis], threads[axis] = host.Mul(perm.Pick(trips, axes[axis])...), host.Const(size)
	}
	kernel := launch.New(host.Builder, grid, threads)
	kernel.SetAttr(launch.NameAttr, l.Attr(launch.NameAttr))
	m := kernel.End()
	for axis, dims := range axes {
		for i, n := range m.Delinearize(kernel.BlockIDs()[axis], perm.Pick(trips, dims)) {
			numbers[dims[i]] = n
		}
	}
	m.Insert(l.Op)
	for op := range l.WalkPost() {
		if op == l.Op {
			distribute(l, kernel, numbers)
		} else if op.Is(scf.Parallel) {
			distribute(loop{op}, kernel, nil)
		}
	}
}

// workgroupSize returns the largest extent that is mapped to each axis of threads, as far as t allows.
func workgroupSize(l loop, t *target.Target) [3]int64 {
	const forDynamic = 16
	size := [3]int64{1, 1, 1}
	for op := range l.Walk() {
		if !op.Is(scf.Parallel) {
			continue
		}
		for d, p := range (loop{op}).mapping() {
			if p.isThread() {
				n := loop{op}.staticTrips(d)
				if n == ir.Dynamic {
					n = forDynamic
				}
				size[p-threadX] = max(size[p-threadX], n)
			}
		}
	}
	if launch.Cooperates(l.Op) {
		return size // it cannot shrink, and is checked against the target later
	}
	room := int64(t.MaxWorkgroupInvocations)
	for axis := range size {
		size[axis] = min(size[axis], room, int64(t.MaxWorkgroupSize[axis]))
		room /= size[axis]
	}
	return size
}

// distribute replaces a mapped loop in kernel with the iterations of one invocation.
// blockNumbers gives the iteration of each dimension that is mapped to blocks.
func distribute(l loop, kernel launch.Launch, blockNumbers []*ir.Value) {
	mapping := l.mapping()
	if mapping == nil || l.NumResults() > 0 || blockNumbers == nil && slices.ContainsFunc(mapping, processor.isBlock) {
		panic(l.Errorf("is inside a kernel, so it must be mapped to threads and have no results"))
	}
	m := launch.Math{Builder: ir.Before(l.Op)}
	ivs := make([]*ir.Value, l.rank())
	for d, p := range mapping {
		lo, hi, step := l.bounds(d)
		switch {
		case p.isBlock():
			ivs[d] = l.iv(m, d, blockNumbers[d])
		case p.isThread():
			m, ivs[d] = l.spread(m, d, kernel, p-threadX)
		default:
			m, ivs[d] = launch.For(m.Builder, lo, hi, step)
		}
	}
	moveIteration(m.Builder, l, ivs, nil)
	l.Erase()
}

// spread returns a builder for the iterations of dimension d that an invocation takes, and their induction variable.
func (l loop) spread(m launch.Math, d int, kernel launch.Launch, axis processor) (launch.Math, *ir.Value) {
	lo, hi, step := l.bounds(d)
	id, threads, size := kernel.ThreadIDs()[axis], kernel.Threads()[axis], kernel.WorkgroupSize()[axis]
	if l.staticTrips(d) == size {
		return m, l.iv(m, d, id)
	}
	if stride := linear.Atom(step).Scale(size); stride.Bounds().Fits32() && stride.Add(linear.Atom(lo)).Bounds().Fits32() {
		return launch.For(m.Builder, l.iv(m, d, id), hi, m.Mul(step, threads))
	}
	// An invocation with no iteration could start beyond 32 bits.
	m, n := launch.For(m.Builder, id, m.Trips(lo, hi, step), threads)
	return m, l.iv(m, d, n)
}
