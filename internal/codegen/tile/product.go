package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// product computes the sums of a kernel whose schedule has a block. With double buffering, a workgroup runs
//
//	panels[0] = load(0); barrier
//	scf.for %trip iter_args(fragments) {
//	  next = load(%trip + 1)
//	  fragments += panels[%trip % 2] * panels[%trip % 2]
//	  panels[(%trip + 1) % 2] = next; barrier
//	}
//	all stages, one tile of a fragment at a time
//
// The loops of the rows, of the columns and of the depth are each numbered as one.
type product struct {
	*emitter
	*kernel.Product
	block  *schedule.Block
	panels [2]*panel
	depth  space
	// batchAt is this workgroup's point of the batch loops.
	batchAt []linear.Expr
}

// fragments is a way to hold and multiply the sums of a block.
type fragments interface {
	zeros(b *ir.Builder) []*ir.Value
	// multiply adds the products of block.Unroll steps, from step on, of the given copy of the panels.
	multiply(b *ir.Builder, copy, step linear.Expr, sums []*ir.Value) []*ir.Value
	// deliver passes every sum to finish.
	deliver(b *ir.Builder, sums []*ir.Value)
}

// space numbers the points of some loops, the last of which is padded to whole tiles.
type space struct {
	loops  []int
	counts []linear.Expr // of tiles
	tile   int64
	size   linear.Expr
}

func (e *emitter) space(b *ir.Builder, loops []int) space {
	s := space{loops: loops, tile: 1}
	for _, loop := range loops {
		s.tile = e.s.Tile[loop]
		s.counts = append(s.counts, linear.CeilDiv(b, e.k.Loops[loop].Size, linear.Const(s.tile)))
	}
	s.size = linear.Product(b, s.counts).Scale(s.tile)
	return s
}

// point returns the value of each loop at position i. It keeps visible the factor unit, which divides i and the last loop.
func (s space) point(b *ir.Builder, i linear.Expr, unit int64) []linear.Expr {
	if len(s.loops) < 2 {
		return []linear.Expr{i}[:len(s.loops)]
	}
	last, u := len(s.loops)-1, linear.Const(unit)
	sizes := append(s.counts[:last:last], linear.FloorDiv(b, s.counts[last].Scale(s.tile), u))
	point := linear.Delinearize(b, linear.FloorDiv(b, i, u), sizes)
	point[last] = point[last].Scale(unit)
	return point
}

// productBlocks lays out a kernel whose workgroups each take a block.
func (e *emitter) productBlocks(b *ir.Builder) layout {
	p := &product{emitter: e, Product: e.k.Product(), block: &e.s.Block}
	batch := e.space(b, p.Batch)
	p.depth = e.space(b, p.Depth)
	counts := []linear.Expr{batch.size}
	operands := e.bodies[p.Stage].operands
	for side, f := range p.Factors {
		p.panels[side] = &panel{Panel: e.s.Panel(e.k, p.Product, side, e.target), product: p, factor: f,
			operand: operands[slices.IndexFunc(operands, func(o operand) bool { return o.Value == f.Value })],
			side:    e.space(b, f.Side), extent: p.block.Extent(side)}
		counts = append(counts, linear.CeilDiv(b, p.panels[side].side.size, linear.Const(p.block.Extent(side))))
	}
	return layout{counts, func(b *ir.Builder, groups []linear.Expr) func(*ir.Builder) {
		p.batchAt = batch.point(b, groups[0], 1)
		for side, panel := range p.panels {
			panel.origin = groups[1+side].Scale(panel.extent)
			panel.memory = workgroupArray(b, panel.Elem, p.block.Copies()*panel.Size)
		}
		var f fragments = registers{p}
		if p.block.Cooperative() {
			f = matrices{p, workgroupArray(b, p.Sum, p.block.Scratch())}
		}
		return func(b *ir.Builder) { f.deliver(b, p.sum(b, f)) }
	}}
}

// batchAxes returns axes that have this workgroup's point of the batch loops, and nothing else yet.
func (p *product) batchAxes() []axis {
	axes := make([]axis, len(p.k.Loops))
	for i, loop := range p.Batch {
		axes[loop] = exact(p.batchAt[i : i+1])
	}
	return axes
}

func workgroupArray(b *ir.Builder, elem *ir.Type, n int64) *ir.Value {
	return memref.NewAlloca(b, ir.MemRefType(elem, n).WithSpace(gpu.WorkgroupSpace))
}

func barrier(b *ir.Builder) { b.New(gpu.Barrier, nil) }

// repeat emits a loop of count trips, or just its body if there is one.
func repeat(b *ir.Builder, count linear.Expr, carried []*ir.Value, body func(*ir.Builder, linear.Expr, []*ir.Value) []*ir.Value) []*ir.Value {
	if count.Is(1) {
		return body(b, linear.Const(0), carried)
	}
	return scf.NewFor(b, arith.Idx(b, 0), count.Emit(b), arith.Idx(b, 1), carried, func(b *ir.Builder, i *ir.Value, carried []*ir.Value) []*ir.Value {
		return body(b, linear.Atom(i), carried)
	}).Results()
}

// sum runs through the depth, a panel at a time.
func (p *product) sum(b *ir.Builder, f fragments) []*ir.Value {
	zero, trips := linear.Const(0), linear.CeilDiv(b, p.depth.size, linear.Const(p.block.Depth))
	multiply := func(b *ir.Builder, copy linear.Expr, sums []*ir.Value) []*ir.Value {
		return repeat(b, linear.Const(p.block.Depth/p.block.Unroll), sums, func(b *ir.Builder, i linear.Expr, sums []*ir.Value) []*ir.Value {
			return f.multiply(b, copy, i.Scale(p.block.Unroll), sums)
		})
	}
	if !p.block.Double || trips.Is(1) {
		return repeat(b, trips, f.zeros(b), func(b *ir.Builder, trip linear.Expr, sums []*ir.Value) []*ir.Value {
			put(b, p.fetch(b, trip), zero)
			barrier(b)
			sums = multiply(b, zero, sums)
			barrier(b)
			return sums
		})
	}
	onlyIf(b, below(b, zero, trips), func(b *ir.Builder) { put(b, p.fetch(b, zero), zero) })
	barrier(b)
	return repeat(b, trips, f.zeros(b), func(b *ir.Builder, trip linear.Expr, sums []*ir.Value) []*ir.Value {
		// The last trip loads its own panel again, which costs less than a branch in every trip.
		next := p.fetch(b, linear.Min(b, trip.Plus(1), trips.Plus(-1)))
		copy := linear.Mod(b, trip, linear.Const(2))
		sums = multiply(b, copy, sums)
		put(b, next, linear.Const(1).Sub(copy))
		barrier(b)
		return sums
	})
}

// below returns the condition x < limit, or nil if it always holds.
func below(b *ir.Builder, x, limit linear.Expr) *ir.Value {
	if limit.Sub(x).Bounds().Lo > 0 {
		return nil
	}
	return arith.Compare(b, arith.SLT, x.Emit(b), limit.Emit(b))
}

// finish runs all stages over some rows and columns from the position at in the block, given the sum of each.
func (p *product) finish(b *ir.Builder, at [2]linear.Expr, rows, columns int64, sum func(row, column int64) *ir.Value) {
	down, across := p.panels[kernel.Rows], p.panels[kernel.Columns]
	for row := int64(0); row < rows; row += down.side.tile {
		for column := int64(0); column < columns; column += across.side.tile {
			// Each tile has a scope of its own, as one that hangs over an edge may have the addresses of another.
			p.within(b, false, func() {
				axes := p.batchAxes()
				down.setAxes(b, axes, at[kernel.Rows].Plus(row))
				across.setAxes(b, axes, at[kernel.Columns].Plus(column))
				p.stages(axes, axes, func(*kernel.Stage, []axis, []axis) {
					p.addSums(axes, func(point []int) *ir.Value {
						return sum(row+int64(point[down.factor.Fastest()]), column+int64(point[across.factor.Fastest()]))
					})
				})
			})
		}
	}
}

// addSums stands for the reduction, whose sums the block has computed.
func (p *product) addSums(axes []axis, sum func(point []int) *ir.Value) {
	t, b := p.table(p.Output(), axes), p.b()
	each(axes, p.k.Outer(), func(point []int) {
		old := t.read(point)
		total := arith.Binary(b, p.Stage.Combiner.Ops[0], resize(b, old, p.Sum), sum(point))
		p.write(t, point, resize(b, total, old.Type()))
	})
}

// resize gives an integer another width. The factors and sums of floats are f32 already.
func resize(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case v.Type() == t:
		return v
	case v.Type().Width() < t.Width():
		return b.Value(arith.ExtSI, t, v)
	}
	return b.Value(arith.TruncI, t, v)
}
