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

// product computes the sums of a block. With double buffering, a workgroup runs
//
//	panels[0] = load(0)
//	scf.for %turn iter_args(fragments) {      // all but the last
//	  barrier; next = load(%turn + 1)
//	  fragments += panels[%turn % 2] * panels[%turn % 2]
//	  panels[(%turn + 1) % 2] = next
//	}
//	barrier; fragments += the last panels
//
// The loops of the rows, and those of the columns, are numbered as one. [schedule.Cut] says how the depth is.
type product struct {
	*emitter
	*kernel.Product
	block  *schedule.Block
	panels [2]*panel
	cut    schedule.Cut
	// slow and depth number the Slow loops of the cut, and its Loops.
	slow, depth space
	// batchAt is this workgroup's point of the batch loops.
	batchAt []linear.Expr
}

// fragments is a way to hold and multiply the sums of a block.
type fragments interface {
	zeros(b *ir.Builder) []*ir.Value
	// multiply adds the products of block.Unroll steps, from step on, of the panels of a turn.
	multiply(b *ir.Builder, turn, step linear.Expr, sums []*ir.Value) []*ir.Value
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

func (e *emitter) space(b *ir.Builder, loops []int, tile int64) space {
	s := space{loops: loops, tile: tile}
	for i, loop := range loops {
		if s.counts = append(s.counts, e.k.Loops[loop].Size); i == len(loops)-1 {
			s.counts[i] = linear.CeilDiv(b, s.counts[i], linear.Const(tile))
		}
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

// product prepares a block whose sides are padded to the given tiles.
func (e *emitter) product(b *ir.Builder, of *kernel.Product, block *schedule.Block, layouts [2]schedule.Panel, tiles [2]int64) *product {
	p := &product{emitter: e, Product: of, block: block, cut: block.Cut(e.k, of)}
	p.slow, p.depth = e.space(b, p.cut.Slow, 1), e.space(b, p.cut.Loops, 1)
	for side, f := range p.Factors {
		p.panels[side] = &panel{Panel: layouts[side], product: p, factor: f, side: e.space(b, f.Side, tiles[side])}
		if f.Operand != nil {
			p.panels[side].operand = operand{f.Operand, decoder(p.Stage, f.Operand)}
			e.bodies[p.Stage].factors = append(e.bodies[p.Stage].factors, p.panels[side].operand)
		}
	}
	return p
}

// productBlocks lays out a kernel whose workgroups each take a block.
func (e *emitter) productBlocks(b *ir.Builder) layout {
	of := e.k.Product()
	tiles := [2]int64{e.s.Tile[of.Factors[kernel.Rows].Fastest()], e.s.Tile[of.Factors[kernel.Columns].Fastest()]}
	p, batch := e.product(b, of, &e.s.Block, e.s.Panels(e.k, of, e.target), tiles), e.space(b, of.Batch, 1)
	counts := []linear.Expr{batch.size}
	for _, panel := range p.panels {
		counts = append(counts, linear.CeilDiv(b, panel.side.size, linear.Const(panel.Extent)))
	}
	return layout{counts, func(b *ir.Builder, groups []linear.Expr) func(*ir.Builder) {
		p.batchAt = batch.point(b, groups[0], 1)
		for side, panel := range p.panels {
			panel.origin = groups[1+side].Scale(panel.Extent)
			panel.allocate(b)
		}
		var f fragments = registers{p}
		if p.block.Cooperative() {
			f = matrices{p, workgroupArray(b, p.Sum, p.block.Scratch())}
		}
		return func(b *ir.Builder) { f.deliver(b, p.sum(b, f, f.zeros(b), p.wholeDepth(b))) }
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
	if count.Is(0) {
		return carried
	}
	if count.Is(1) {
		return body(b, linear.Const(0), carried)
	}
	return scf.NewFor(b, arith.Idx(b, 0), count.Emit(b), arith.Idx(b, 1), carried, func(b *ir.Builder, i *ir.Value, carried []*ir.Value) []*ir.Value {
		return body(b, linear.Atom(i), carried)
	}).Results()
}

// slice is the part of the depth that a panel holds.
type slice struct {
	// slow is its point of the Slow loops, and first where it starts along the Loops.
	slow  []linear.Expr
	first linear.Expr
	// ragged is set if it may reach past their end.
	ragged bool
}

// course is the slices that a sum takes in turn.
type course struct {
	turns linear.Expr
	// start is the first, and after gives the one after a turn.
	start slice
	after func(b *ir.Builder, turn linear.Expr) slice
}

// wholeDepth takes a ragged end first, which keeps its conditions out of the loop.
func (p *product) wholeDepth(b *ir.Builder) course {
	points := p.cut.Points
	blocks := linear.CeilDiv(b, p.depth.size, linear.Const(points))
	if !p.depth.size.MultipleOf(points) {
		return course{blocks, slice{first: blocks.Plus(-1).Scale(points), ragged: true}, func(_ *ir.Builder, turn linear.Expr) slice {
			return slice{first: turn.Scale(points)}
		}}
	}
	after := func(b *ir.Builder, turn linear.Expr) slice {
		point := linear.Delinearize(b, turn.Plus(1), append(slices.Clip(p.slow.counts), blocks))
		return slice{slow: point[:len(point)-1], first: point[len(point)-1].Scale(points)}
	}
	return course{linear.Mul(b, p.slow.size, blocks), slice{slow: make([]linear.Expr, len(p.cut.Slow))}, after}
}

// sum adds the products of a course to sums. Another barrier must come before the panels are filled again.
func (p *product) sum(b *ir.Builder, f fragments, sums []*ir.Value, c course) []*ir.Value {
	zero, places := linear.Const(0), p.places(b)
	multiply := func(b *ir.Builder, turn linear.Expr, sums []*ir.Value) []*ir.Value {
		return repeat(b, linear.Const(p.block.Depth/p.block.Unroll), sums, func(b *ir.Builder, i linear.Expr, sums []*ir.Value) []*ir.Value {
			return f.multiply(b, turn, i.Scale(p.block.Unroll), sums)
		})
	}
	onlyIf(b, below(b, zero, c.turns), func(b *ir.Builder) { put(b, fetch(b, places, c.start), zero) })
	// Loads overlap with the products, unless that would carry them through a loop for nothing.
	early := p.block.Double || p.block.Unroll == p.block.Depth
	sums = repeat(b, c.turns.Plus(-1), sums, func(b *ir.Builder, turn linear.Expr, sums []*ir.Value) []*ir.Value {
		barrier(b)
		var next []piece
		if early {
			next = fetch(b, places, c.after(b, turn))
		}
		if sums = multiply(b, turn, sums); !p.block.Double {
			barrier(b)
		}
		if !early {
			next = fetch(b, places, c.after(b, turn))
		}
		put(b, next, turn.Plus(1))
		return sums
	})
	barrier(b)
	return repeat(b, linear.Min(b, c.turns, linear.Const(1)), sums, func(b *ir.Builder, _ linear.Expr, sums []*ir.Value) []*ir.Value {
		return multiply(b, c.turns.Plus(-1), sums)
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
