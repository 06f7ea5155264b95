package tile

import (
	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// panel moves a factor into workgroup memory. Past the end of its side it repeats the last elements, whose
// sums nothing uses. Past the end of the depth it holds zeros.
type panel struct {
	schedule.Panel
	*product
	factor kernel.Factor
	side   space
	// The block covers extent positions of the side, from origin on.
	origin linear.Expr
	extent int64
	memory *ir.Value
}

// piece is what an invocation has loaded with one instruction.
type piece struct {
	*panel
	loaded *ir.Value
	// at and step are its position along the side and the depth of the panel.
	at, step linear.Expr
	// owned fails in lanes that the panel has no piece for, and inside past the end of the depth. Either may be nil.
	owned, inside *ir.Value
}

// fetch issues this invocation's loads for one trip.
func (p *product) fetch(b *ir.Builder, trip linear.Expr) (pieces []piece) {
	for _, panel := range p.panels {
		count := panel.extent * p.plan.Depth / panel.Width
		for first := int64(0); first < count; first += p.s.Lanes {
			number := p.lane.Plus(first)
			piece := panel.load(b, trip, linear.Mod(b, number, linear.Const(count)))
			piece.owned = below(b, number, linear.Const(count))
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// load reads the piece with the given number. Neighbouring numbers are neighbours in memory.
func (p *panel) load(b *ir.Builder, trip, number linear.Expr) piece {
	cut := func(length int64) (along, line linear.Expr) {
		perLine := linear.Const(length / p.Width)
		// Taking the constant apart lets the pieces of an invocation share their arithmetic.
		lines, rest := number.Split(perLine.C)
		return linear.Mod(b, rest, perLine).Scale(p.Width), lines.Add(linear.FloorDiv(b, rest, perLine))
	}
	pc, sideUnit, depthUnit := piece{panel: p}, int64(1), int64(1)
	if p.ReadsDeep {
		pc.step, pc.at = cut(p.plan.Depth)
		depthUnit = p.Width
	} else {
		pc.at, pc.step = cut(p.extent)
		sideUnit = p.Width
	}
	at, step := p.origin.Add(pc.at), trip.Scale(p.plan.Depth).Add(pc.step)
	if !p.side.size.MultipleOf(p.extent) {
		at = clamp(b, at, p.side.size, sideUnit)
	}
	if !p.depth.size.MultipleOf(p.plan.Depth) {
		pc.inside = below(b, step, p.depth.size)
		step = clamp(b, step, p.depth.size, depthUnit)
	}
	point := p.side.point(b, at, sideUnit)
	if size, last := p.k.Loops[p.factor.Fastest()].Size, len(point)-1; !size.MultipleOf(p.side.tile) {
		point[last] = clamp(b, point[last], size, 1)
	}
	address := p.factor.Offset.Add(p.offset(b, p.Batch, p.batchAt)).Add(p.offset(b, p.side.loops, point))
	address = address.Add(p.offset(b, p.Depth, p.depth.point(b, step, depthUnit)))
	pc.loaded = loadWide(b, p.views.Flat(p.factor.Root), address, p.Width)
	if p.factor.InBounds {
		inBounds(pc.loaded.Op())
	}
	return pc
}

// clamp keeps x below size. Both are multiples of unit, and so is the result.
func clamp(b *ir.Builder, x, size linear.Expr, unit int64) linear.Expr {
	u := linear.Const(unit)
	return linear.Min(b, linear.FloorDiv(b, x, u), linear.FloorDiv(b, size, u).Plus(-1)).Scale(unit)
}

func (p *panel) offset(b *ir.Builder, loops []int, point []linear.Expr) (offset linear.Expr) {
	for i, loop := range loops {
		offset = offset.Add(linear.Mul(b, point[i], p.factor.Strides[loop]))
	}
	return offset
}

// index returns the place of an element in workgroup memory.
func (p *panel) index(copy, at, step linear.Expr) linear.Expr {
	if p.LiesDeep {
		at, step = step, at
	}
	return copy.Scale(p.Size).Add(step.Scale(p.Pitch)).Add(at)
}

// put stores pieces in one copy of their panels.
func put(b *ir.Builder, pieces []piece, copy linear.Expr) {
	for _, pc := range pieces {
		onlyIf(b, pc.owned, func(b *ir.Builder) { pc.store(b, pc.index(copy, pc.at, pc.step)) })
	}
}

func (pc piece) store(b *ir.Builder, index linear.Expr) {
	if pc.Width == 1 || pc.ReadsDeep != pc.LiesDeep {
		for i, v := range pc.elements(b) {
			inBounds(memref.NewStore(b, v, pc.memory, index.Plus(int64(i)*pc.Pitch).Emit(b)))
		}
		return
	}
	v := pc.loaded
	if pc.inside != nil || v.Type().Elem() != pc.Elem {
		v = vector.NewFromElements(b, pc.elements(b)...)
	}
	alignTo(inBounds(vector.NewStore(b, v, pc.memory, index.Emit(b))), schedule.VectorBytes)
}

// elements returns the piece as the panel holds it.
func (pc piece) elements(b *ir.Builder) []*ir.Value {
	elements := unpack(b, pc.loaded)
	for i, v := range elements {
		if pc.factor.Cast != nil && !pc.plan.Cooperative() {
			v = b.Value(pc.factor.Cast, pc.Output().Root.Type().Elem(), v)
		}
		if v = resize(b, v, pc.Elem); pc.inside != nil {
			v = arith.Choose(b, pc.inside, v, arith.Zero(b, pc.Elem))
		}
		elements[i] = v
	}
	return elements
}

// setAxes sets the axes of the side's loops to the tile at a position in the block.
func (p *panel) setAxes(b *ir.Builder, axes []axis, at linear.Expr) {
	for i, origin := range p.side.point(b, p.origin.Add(at), p.side.tile) {
		loop := p.side.loops[i]
		axes[loop] = p.bounded(loop, consecutive(origin, p.s.Tile[loop]))
	}
}

// loadWide loads one element, or an aligned vector of n.
func loadWide(b *ir.Builder, buffer *ir.Value, index linear.Expr, n int64) *ir.Value {
	if n == 1 {
		return memref.NewLoad(b, buffer, index.Emit(b))
	}
	v := vector.NewLoad(b, ir.VectorType(buffer.Type().Elem(), n), buffer, index.Emit(b))
	alignTo(v.Op(), schedule.VectorBytes)
	return v
}

// loadShared returns a vector's worth of 32-bit elements of workgroup memory.
func loadShared(b *ir.Builder, memory *ir.Value, index linear.Expr) []*ir.Value {
	v := loadWide(b, memory, index, width)
	inBounds(v.Op())
	return unpack(b, v)
}

func unpack(b *ir.Builder, v *ir.Value) []*ir.Value {
	if !v.Type().IsVector() {
		return []*ir.Value{v}
	}
	elements := make([]*ir.Value, v.Type().NumElements())
	for i := range elements {
		elements[i] = vector.NewExtract(b, v, i)
	}
	return elements
}

func inBounds(access *ir.Op) *ir.Op { return access.SetAttr(launch.InBoundsAttr, ir.UnitAttr{}) }

func alignTo(access *ir.Op, bytes int64) { access.SetAttr("alignment", ir.IntAttr(ir.I64, bytes)) }
