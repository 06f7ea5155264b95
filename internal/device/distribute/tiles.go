package distribute

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// This file decides where the loops run that a script made and did not map. They stay, with their tiles.

const (
	// largeTile is the number of independent points above which a tile is worth a launch of its own.
	largeTile = 4096
	// manyTiles is the number of tiles that fill a device, however large they are.
	manyTiles = 256
	// fewTiles is the number of tiles that are launched one after another if each holds more.
	fewTiles = 16
	// fewPoints is the number of independent points that are not worth a launch in each trip of a loop.
	fewPoints = 64
)

// gatherTiles makes an scf.forall of each outermost nest of a script's loops that is to be one kernel, and
// scf.for of those foralls of a script that the host is to run.
func gatherTiles(parent *ir.Op) {
	for _, op := range outermost(parent, func(op *ir.Op) bool { return op.Is(scf.For, scf.Forall, scf.Parallel, gpu.Launch, gpu.Func) }) {
		if !isScripted(op) || !op.Is(scf.For, scf.Forall) || loopOf(op).level != "" {
			if op.Is(scf.For) {
				gatherTiles(op)
			}
			continue
		}
		n, fits := independentNest(op), fitsKernel(op)
		switch {
		case fits && n != nil && (holds(op, isOverThreads) || isGoodGrid(n)):
			collapse(n)
		case fits && !holds(op, isOverThreads) && op.NumResults() == 0 && width(op) <= fewPoints && !holds(op, isLong):
			// A forall of one trip keeps the loop in one kernel.
			one := shaped.Statics(1)
			scf.NewForall(ir.Before(op), one, one, nil, func(b, _ *ir.Builder, _, _ []*ir.Value) { b.Insert(op) }).
				SetAttr(pass.ScriptedAttr, ir.UnitAttr{})
		case op.Is(scf.Forall):
			gatherTiles(inOrder(op))
		default:
			gatherTiles(op)
		}
	}
}

// isGoodGrid reports whether the trips of a nest are better run at once than each as launches of its own.
func isGoodGrid(n []*ir.Op) bool {
	trips, tile := tripsOf(n...), n[len(n)-1]
	if trips >= manyTiles && trips < linear.MaxSize {
		return true
	}
	finer := func(op *ir.Op) bool {
		return op.Parent() == tile && isScripted(op) && independentNest(op) != nil && tripsOf(independentNest(op)...) > trips
	}
	return width(tile) <= largeTile && (trips > fewTiles || !holds(tile, finer))
}

func needsHost(op *ir.Op) bool { return op.Is(funcs.Call, vector.Print, gpu.Launch) }

// fitsKernel reports whether a loop needs nothing that only the host can do.
func fitsKernel(loop *ir.Op) bool {
	for op := range loop.Walk() {
		carries := op.Def.Dialect() != "memref" && slices.ContainsFunc(ir.TypesOf(op.Results()), (*ir.Type).IsMemRef)
		if carries || needsHost(op) || isOverBlocks(op) {
			return false
		}
		if isAllocation(op) && slices.ContainsFunc(sizesOf(op), func(size linear.Expr) bool {
			return mostOf(size) == linear.MaxSize && slices.ContainsFunc(size.Terms, func(t linear.Term) bool { return t.V.DefinedIn(loop) })
		}) {
			return false
		}
	}
	return true
}

// independentNest returns op and the loops in it, each alone in the one before, whose trips may all run at once.
func independentNest(op *ir.Op) (n []*ir.Op) {
	for loop := op; loop.Is(scf.Forall) && loopOf(loop).level == "" || loop.Is(scf.For) && Independent(loop); {
		n = append(n, loop)
		inner := outermost(loop, func(op *ir.Op) bool { return op.Effects() != ir.Pure && !op.Is(cf.Assert) })
		if len(inner) != 1 || !isScripted(inner[0]) || inner[0].Parent() != loop ||
			slices.ContainsFunc(inner[0].Args(), func(v *ir.Value) bool { return !canHoist(v, op) }) {
			break
		}
		loop = inner[0]
	}
	return n
}

// ranges returns the bounds and steps of an scf.for or scf.forall.
func ranges(b *ir.Builder, op *ir.Op) (lo, hi, step []*ir.Value) {
	if op.Is(scf.Forall) {
		return Bounds(b, op)
	}
	return op.Args()[:1], op.Args()[1:2], op.Args()[2:3]
}

// tripsOf returns a bound on the trips of a nest, or MaxSize.
func tripsOf(loops ...*ir.Op) int64 {
	total := int64(1)
	for _, op := range loops {
		lo, hi, step := ranges(ir.Before(op), op)
		for d := range lo {
			r := linear.Glance()
			span := r.Span(lo[d], hi[d])
			if span >= linear.MaxSize/largeTile/fewPoints && hi[d].Constant() == nil {
				return linear.MaxSize
			}
			total = min(total*min(linear.CountTrips(0, span, max(r.Of(step[d]).Lo, 1)), linear.MaxSize), linear.MaxSize)
		}
	}
	return total
}

// width returns a bound on how many points of one trip of a loop could run at once.
func width(parent *ir.Op) int64 {
	most := int64(1)
	for _, op := range outermost(parent, func(op *ir.Op) bool { return op.Is(scf.For, scf.Forall, linalg.Generic) }) {
		var points int64
		if op.Is(linalg.Generic) {
			points = pointsOf(op, linalg.Parallel)
		} else if points = width(op); op.Is(scf.Forall) || Independent(op) {
			points = min(points*tripsOf(op), math.MaxInt32)
		}
		most = max(most, points)
	}
	return most
}

// isLong reports whether op is a generic whose reductions alone may be worth a launch.
func isLong(op *ir.Op) bool {
	return op.Is(linalg.Generic) && pointsOf(op, linalg.Reduction) > largeTile
}

// pointsOf returns a bound on the product of the ranges of a generic's loops of one kind.
func pointsOf(generic *ir.Op, kind linalg.Iterator) int64 {
	s, _ := linalg.AsStructured(generic)
	var sizes []linear.Expr
	for loop, it := range s.Iterators {
		if operand, dim := s.RangeSource(loop); it == kind {
			sizes = append(sizes, view.NewCache().Of(generic.Arg(operand)).Sizes[dim])
		}
	}
	return mostElements(sizes)
}

// widest returns a bound on the parallel points of each generic that the loops and branches under parent run in order.
func widest(parent *ir.Op) (points int64) {
	for _, op := range outermost(parent, func(op *ir.Op) bool { return !op.Is(scf.For, scf.If) }) {
		if op.Is(linalg.Generic) {
			points = max(points, pointsOf(op, linalg.Parallel))
		}
	}
	return points
}

// collapse replaces a nest by one scf.forall.
func collapse(n []*ir.Op) {
	m := launch.Math{Builder: ir.Before(n[0])}
	var lo, step []*ir.Value
	var counts []shaped.Mixed
	for _, op := range n {
		for _, v := range op.Args() {
			hoist(v, n[0])
		}
		l, h, s := ranges(m.Builder, op)
		for d := range l {
			counts = append(counts, shaped.Of(m.Trips(l[d], h[d], s[d])))
		}
		lo, step = append(lo, l...), append(step, s...)
	}
	ones := slices.Repeat(shaped.Statics(1), len(counts))
	scf.NewForall(m.Builder, counts, ones, nil, func(b, _ *ir.Builder, numbers, _ []*ir.Value) {
		inner := launch.Math{Builder: b}
		var ivs []*ir.Value
		for d, number := range numbers {
			ivs = append(ivs, inner.Add(inner.Mul(number, step[d]), lo[d]))
		}
		for i, op := range n {
			if i > 0 {
				b = ir.Before(op)
			}
			rank := len(op.Body(0).Args())
			b.MoveBody(op.Body(0), ivs[:rank]...)
			ivs = ivs[rank:]
			op.Erase()
		}
	}).SetAttr(pass.ScriptedAttr, ir.UnitAttr{})
}

// inOrder replaces a forall by a nest of scf.for, and returns the innermost, or the op around it if it has no loops.
func inOrder(op *ir.Op) *ir.Op {
	m := launch.Math{Builder: ir.Before(op)}
	lo, hi, step := Bounds(m.Builder, op)
	ivs := make([]*ir.Value, len(lo))
	for d := range lo {
		m, ivs[d] = launch.For(m.Builder, lo[d], hi[d], step[d])
		m.Block().Parent().SetAttr(pass.ScriptedAttr, ir.UnitAttr{})
	}
	m.MoveBody(op.Body(0), ivs...)
	op.Erase()
	return m.Block().Parent()
}
