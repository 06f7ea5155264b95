package limits

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// foldGrid gives a launch that may have too many workgroups on an axis a grid that fits. Its
// workgroups are numbered in a row, and the few spare ones at the end do nothing.
func foldGrid(l launch.Launch, t *target.Target) {
	grid := folded(l, t)
	if slices.Equal(grid, l.Grid()) {
		return
	}
	first, total := l.Body(0).First(), count(l, l.Grid())
	id := regrid(l, grid, func(m launch.Math) *ir.Value { return m.Linear(l.BlockIDs(), grid) })
	dismissSpare(l, t, first, id, total)
}

// dismissSpare makes the workgroups from number total on do nothing, in the code from first on.
func dismissSpare(l launch.Launch, t *target.Target, first *ir.Op, id, total *ir.Value) {
	if t.API != target.APIWebGPU || !launch.Cooperates(l.Op) {
		guardFrom(first, id, total)
		return
	}
	// WGSL allows no barrier under a condition that may differ between invocations, and after translation a workgroup's
	// id seems to. So the spare ones repeat the last, and write nothing.
	uses, m := slices.Collect(id.Uses()), l.Start()
	if id.Op() != nil {
		m.Builder = ir.After(id.Op())
	}
	live, last := arith.Compare(m.Builder, arith.ULT, id, total), m.Max(m.Sub(total, m.Const(1)), m.Const(0))
	clamped := arith.Binary(m.Builder, arith.MinUI, id, last)
	for _, use := range uses {
		use.Set(clamped)
	}
	for _, a := range launch.Accesses(l.Op) {
		if writes(a.Op) && !a.Root().DefinedIn(l.Op) {
			runIf(a.Op, live)
		}
	}
	zero := m.Const(0)
	guardFrom(zero.Op().Next(), zero, total)
}

// folded returns the grid of l if it is known to fit t, and otherwise one that does and that has at least as many workgroups.
func folded(l launch.Launch, t *target.Target) []*ir.Value {
	fits := true
	for axis, n := range l.Grid() {
		limit := int64(t.MaxWorkgroupCount[axis])
		fits = fits && (limit >= math.MaxInt32 || linear.Of(n).Bounds().Hi <= limit)
	}
	if fits {
		return l.Grid()
	}
	host := l.Host()
	total, one := count(l, l.Grid()), host.Const(1)
	rows := host.Max(host.CeilDiv(total, host.Const(int64(t.MaxWorkgroupCount[0]))), one)
	z := one
	if int64(t.MaxWorkgroupCount[0])*int64(t.MaxWorkgroupCount[1]) < math.MaxInt32 {
		z = host.CeilDiv(rows, host.Const(int64(t.MaxWorkgroupCount[1])))
	}
	y := host.CeilDiv(rows, z)
	return []*ir.Value{host.CeilDiv(total, host.Mul(y, z)), y, z}
}

// count returns the product of sizes of l, on the host.
func count(l launch.Launch, sizes []*ir.Value) *ir.Value {
	total := l.Host().Mul(sizes...)
	if n, ok := total.ConstantInt(); ok && (n > math.MaxInt32 || n < 0) {
		panic(l.Errorf("has a grid of %d, which is outside the range of 32-bit indices", n))
	}
	return total
}

// launchInSlices has the host run the workgroups of l in a row, so many at a time. place puts l where each slice is launched.
func launchInSlices(l launch.Launch, total, slice *ir.Value, place func(b *ir.Builder)) {
	host := l.Host()
	one := host.Const(1)
	host, first := launch.For(host.Builder, host.Const(0), total, slice)
	groups := host.Min(host.Sub(total, first), slice)
	place(host.Builder)
	regrid(l, []*ir.Value{groups, one, one}, func(m launch.Math) *ir.Value { return m.Add(l.BlockIDs()[0], first) })
}

// regrid launches l on another grid. Its body keeps seeing the old one, in which position builds
// the number of the workgroup. regrid returns that number.
func regrid(l launch.Launch, grid []*ir.Value, position func(m launch.Math) *ir.Value) *ir.Value {
	id := renumber(l, l.BlockIDs(), l.Grid(), position)
	l.SetSizes(grid, l.Threads())
	return id
}

// renumber makes the uses that ids have now see the coordinates, in a box of sizes, of the number
// that position builds. It returns that number.
func renumber(l launch.Launch, ids, sizes []*ir.Value, position func(m launch.Math) *ir.Value) *ir.Value {
	uses := make([][]*ir.Use, len(ids))
	for axis, id := range ids {
		uses[axis] = slices.Collect(id.Uses())
	}
	m := l.Start()
	id := position(m)
	for axis, at := range reversed(m.Delinearize(id, reversed(sizes))) {
		for _, u := range uses[axis] {
			u.Set(at)
		}
	}
	return id
}

// invocationNumber returns the position of an invocation among all those of l.
func invocationNumber(m launch.Math, l launch.Launch) *ir.Value {
	return m.Linear(slices.Concat(l.ThreadIDs(), l.BlockIDs()), slices.Concat(l.Threads(), l.Grid()))
}
