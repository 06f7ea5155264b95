package scf2gpu

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// minRow is the number of adjacent invocations that the innermost dimension gets first.
// A loop from Go is told to keep neighbours on that dimension, and gets enough to fill the widest vector of a processor.
const minRow, minRowOfGo = 8, 16

// Map chooses how the outermost parallel loops under root run on the grid. Each becomes a loop over
// workgroups around a loop over the invocations of one:
//
//	scf.parallel (%group) = (0) to (ceildiv(%n, 64)) {
//	  scf.parallel (%thread) = (0) to (64) {
//	    %i = %group * 64 + %thread
//	    scf.if %i < %n { ... }
//	  } {mapping = [thread_x]}
//	} {mapping = [block_x]}
//
// A loop keeps the mapping that it has, unless that would change its meaning. Loops inside a kernel
// that are not mapped become scf.for, and reductions are expanded.
func Map(root *ir.Op, t *target.Target) (err error) {
	defer pass.Recover("map", &err)
	serializeAtomics(root, t)
	for _, op := range outermost(root, scf.Parallel, gpu.Launch, gpu.Func) {
		l := loop{op}
		switch {
		case !op.Is(scf.Parallel):
			sequentializeIn(op, true)
		case staysOnHost(op):
			if err := Map(sequentialize(l), t); err != nil {
				return err
			}
		case op.NumResults() > 0:
			sequentializeIn(op, true)
			expandReduction(l, t)
		case l.mapping() != nil && (launch.Cooperates(op) || isSound(l, nil)):
			sequentializeIn(op, false)
		default:
			sequentializeIn(op, true)
			tile(l, t)
		}
	}
	return nil
}

// serializeAtomics makes the loops around each atomic that t lacks sequential, so that a load and a store can do it.
func serializeAtomics(root *ir.Op, t *target.Target) {
	var lacking []*ir.Op
	for op := range root.Walk() {
		if emulate.LacksAtomic(op, t) && op.Enclosing(gpu.Launch) == nil && op.Enclosing(gpu.Func) == nil {
			lacking = append(lacking, op)
		}
	}
	for _, op := range lacking {
		for op.Enclosing(scf.Parallel) != nil {
			sequentialize(loop{op.Enclosing(scf.Parallel)})
		}
		b, buffer, at := ir.Before(op), op.Group("memref")[0], op.Group("indices")
		old := memref.NewLoad(b, buffer, at...)
		memref.NewStore(b, emulate.Updated(b, op, old), buffer, at...)
		op.ReplaceWith(old)
	}
}

// staysOnHost reports whether a parallel loop prints or launches, which a kernel cannot do.
func staysOnHost(op *ir.Op) bool {
	for inner := range op.Walk() {
		if isHostCall(inner) || inner.Is(gpu.Launch) {
			return true
		}
	}
	return false
}

// isSound reports whether the mappings of l and the loops in it can be followed. Every invocation runs
// the code around an inner mapped loop, so that code must be pure. taken lists the enclosing processors.
func isSound(l loop, taken []processor) bool {
	nested := taken != nil
	for _, p := range l.mapping() {
		if p.isBlock() && nested || p.isThread() && slices.Contains(taken, p) {
			return false
		}
		taken = append(taken, p)
	}
	inner := slices.DeleteFunc(outermost(l.Op, scf.Parallel), func(op *ir.Op) bool { return !isDistributed(loop{op}) })
	if len(inner) == 0 {
		for op := range l.Walk() {
			if op != l.Op && op.Is(scf.Parallel) && isDistributed(loop{op}) {
				return false
			}
		}
		return true
	}
	if len(inner) > 1 || inner[0].Parent() != l.Op || inner[0].NumResults() > 0 {
		return false
	}
	for op := range l.Body(0).Ops() {
		shared := op.Is(memref.Alloca) && gpu.IsShared(op.Result(0).Type())
		if op != inner[0] && !shared && !op.Has(ir.Terminator) && op.Effects() != ir.Pure {
			return false
		}
	}
	return isSound(loop{inner[0]}, taken)
}

func isDistributed(l loop) bool {
	return slices.ContainsFunc(l.mapping(), func(p processor) bool { return p != sequential })
}

// sequentializeIn turns the parallel loops inside kernel into scf.for: all of them, or the unmapped ones.
func sequentializeIn(kernel *ir.Op, all bool) {
	for op := range kernel.WalkPost() {
		if op != kernel && op.Is(scf.Parallel) && (all || !isDistributed(loop{op})) {
			sequentialize(loop{op})
		}
	}
}

// sequentialize replaces l with a nest of scf.for, which reduces in order, and returns the outermost.
func sequentialize(l loop) *ir.Op {
	var nest func(b *ir.Builder, ivs, carried []*ir.Value) []*ir.Value
	nest = func(b *ir.Builder, ivs, carried []*ir.Value) []*ir.Value {
		if len(ivs) == l.rank() {
			return moveIteration(b, l, ivs, carried)
		}
		lo, hi, step := l.bounds(len(ivs))
		return scf.NewFor(b, lo, hi, step, carried, func(b *ir.Builder, iv *ir.Value, carried []*ir.Value) []*ir.Value {
			return nest(b, append(ivs, iv), carried)
		}).Results()
	}
	results := nest(ir.Before(l.Op), nil, l.inits())
	outer := l.Prev()
	l.ReplaceWith(results...)
	return outer
}

// moveIteration moves the body of l to b, and returns what its reductions make of carried.
func moveIteration(b *ir.Builder, l loop, ivs, carried []*ir.Value) []*ir.Value {
	body := l.Body(0)
	for d, iv := range body.Args() {
		iv.ReplaceUses(ivs[d])
	}
	launch.MoveFrom(b, body.First())
	reduce := body.Last()
	combined := make([]*ir.Value, len(carried))
	for i := range combined {
		combined[i] = b.CloneBody(reduce.Body(i), carried[i], reduce.Arg(i))[0]
	}
	return combined
}

// tile replaces l with a loop over workgroups around a loop over invocations.
func tile(l loop, t *target.Target) {
	host := launch.Math{Builder: ir.Before(l.Op)}
	trips := l.trips(host)
	sizes := tileSizes(l, min(launch.GroupSize, int64(t.MaxWorkgroupInvocations), int64(t.MaxWorkgroupSize[0])))
	tiles, groups := make([]*ir.Value, l.rank()), make([]*ir.Value, l.rank())
	for d, size := range sizes {
		tiles[d] = host.Const(size)
		groups[d] = host.CeilDiv(trips[d], tiles[d])
	}
	invocations := host.Mul(tiles...)
	outer, m := newLoop(host, blockX, groups...)
	outer.SetAttr(launch.NameAttr, l.Attr(launch.NameAttr))
	inner, m := newLoop(m, threadX, invocations)

	numbers := m.Delinearize(inner.Body(0).Arg(0), tiles)
	var guard *ir.Value
	for d, size := range sizes {
		if !launch.Is(groups[d], 1) {
			numbers[d] = m.Add(m.Mul(outer.Body(0).Arg(d), tiles[d]), numbers[d])
		}
		if n := l.staticTrips(d); size == 1 || n != ir.Dynamic && n%size == 0 {
			continue
		}
		inside := arith.Compare(m.Builder, arith.ULT, numbers[d], trips[d])
		if guard != nil {
			inside = arith.Binary(m.Builder, arith.AndI, guard, inside)
		}
		guard = inside
	}
	if guard != nil {
		m = launch.If(m.Builder, guard)
	}
	moveIteration(m.Builder, l, l.ivs(m, numbers), nil)
	l.Erase()
}

// tileSizes returns a power of two for each dimension, whose product is at most limit. It keeps doubling
// the size that leaves the fewest invocations idle, and the innermost among equals.
func tileSizes(l loop, limit int64) []int64 {
	sizes, row := slices.Repeat([]int64{1}, l.rank()), int64(minRow)
	if fn := l.Enclosing(funcs.Func); fn != nil && fn.Attr(pass.GoAttr) != nil {
		row = minRowOfGo
	}
	for total := int64(2); total <= limit; total *= 2 {
		best, leastGrowth, innermost := -1, 0.0, true
		for d, size := range slices.Backward(sizes) {
			n := l.staticTrips(d)
			if n != ir.Dynamic && n <= size {
				innermost = innermost && n <= 1
				continue
			}
			growth := 1 + float64(size)/128
			if n != ir.Dynamic {
				growth = float64(roundUp(n, 2*size)) / float64(roundUp(n, size))
			}
			if innermost && size < row {
				growth = 0
			}
			if best < 0 || growth < leastGrowth {
				best, leastGrowth = d, growth
			}
			innermost = false
		}
		if best < 0 {
			break
		}
		sizes[best] *= 2
	}
	return sizes
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }
