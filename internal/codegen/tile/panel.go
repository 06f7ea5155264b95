package tile

import (
	"slices"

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
	factor  kernel.Factor
	operand operand
	side    space
	// The block covers extent positions of the side, from origin on.
	origin linear.Expr
	extent int64
	memory *ir.Value
}

// piece is a run of the factor, as long as a vector of its first source. It is decoded only when it is stored, so as not to wait for the loads.
type piece struct {
	*panel
	feed *feed
	// points has those of the run, and loaded the elements that each is decoded from.
	points [][]int
	loaded [][]*ir.Value
	// at and step are its position along the side and the depth of the panel.
	at, step linear.Expr
	// owned fails in lanes that the panel has no piece for, and inside past the end of the depth. Either may be nil.
	owned, inside *ir.Value
}

// fetch issues this invocation's loads for one trip.
func (p *product) fetch(b *ir.Builder, trip linear.Expr) (pieces []piece) {
	for _, panel := range p.panels {
		sideUnit, depthUnit := panel.units()
		count := panel.extent * p.block.Depth / (sideUnit * depthUnit)
		for first := int64(0); first < count; first += p.s.Lanes {
			number := p.lane.Plus(first)
			piece := panel.load(b, trip, linear.Mod(b, number, linear.Const(count)))
			piece.owned = below(b, number, linear.Const(count))
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// units returns the size of a piece along the side and the depth.
func (p *panel) units() (side, depth int64) {
	if p.ReadsDeep {
		return 1, max(p.Width, p.block.PerElement())
	}
	return p.Width, p.block.PerElement()
}

// load reads the piece with the given number. Neighbouring numbers are neighbours in memory.
func (p *panel) load(b *ir.Builder, trip, number linear.Expr) piece {
	cut := func(length, unit, lineUnit int64) (along, line linear.Expr) {
		perLine := linear.Const(length / unit)
		// Taking the constant apart lets the pieces of an invocation share their arithmetic.
		lines, rest := number.Split(perLine.C)
		return linear.Mod(b, rest, perLine).Scale(unit), lines.Add(linear.FloorDiv(b, rest, perLine)).Scale(lineUnit)
	}
	pc := piece{panel: p}
	sideUnit, depthUnit := p.units()
	if p.ReadsDeep {
		pc.step, pc.at = cut(p.block.Depth, depthUnit, sideUnit)
	} else {
		pc.at, pc.step = cut(p.extent, sideUnit, depthUnit)
	}
	at, step := p.origin.Add(pc.at), trip.Scale(p.block.Depth).Add(pc.step)
	if !p.side.size.MultipleOf(p.extent) {
		at = clamp(b, at, p.side.size, sideUnit)
	}
	if !p.depth.size.MultipleOf(p.block.Depth) {
		pc.inside = below(b, step, p.depth.size)
		step = clamp(b, step, p.depth.size, depthUnit)
	}
	point := p.side.point(b, at, sideUnit)
	if size, last := p.k.Loops[p.factor.Fastest()].Size, len(point)-1; !size.MultipleOf(p.side.tile) {
		point[last] = clamp(b, point[last], size, 1)
	}
	axes, loops := p.batchAxes(), slices.Concat(p.side.loops, p.Depth)
	for i, at := range append(point, p.depth.point(b, step, depthUnit)...) {
		n := int64(1)
		if i == len(point)-1 {
			n = sideUnit
		} else if i == len(loops)-1 {
			n = depthUnit
		}
		axes[loops[i]] = exact(consecutive(at, n))
	}
	p.within(b, false, func() {
		pc.feed = p.feed(p.Stage, p.operand, axes)
		each(axes, loops, func(point []int) {
			pc.points, pc.loaded = append(pc.points, slices.Clone(point)), append(pc.loaded, pc.feed.elements(point))
		})
	})
	return pc
}

// clamp keeps x below size. Both are multiples of unit, and so is the result.
func clamp(b *ir.Builder, x, size linear.Expr, unit int64) linear.Expr {
	u := linear.Const(unit)
	return linear.Min(b, linear.FloorDiv(b, x, u), linear.FloorDiv(b, size, u).Plus(-1)).Scale(unit)
}

// index returns the place of an element in workgroup memory.
func (p *panel) index(copy, at, step linear.Expr) linear.Expr {
	if step, _ = step.Split(p.block.PerElement()); p.LiesDeep {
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
	elements, n := pc.elements(b), int(pc.Width)
	if pc.block.Words {
		n = width
	}
	for i := 0; i < len(elements); i += n {
		alignTo(inBounds(vector.NewStore(b, vectorOf(b, elements[i:i+n]), pc.memory, index.Plus(int64(i)).Emit(b))), schedule.VectorBytes)
	}
}

// vectorOf returns the vector of some elements: the one that they were all taken from, if so, which saves packing narrow ones again.
func vectorOf(b *ir.Builder, elements []*ir.Value) *ir.Value {
	first := elements[0].DefinedBy(vector.Extract)
	for i, v := range elements {
		op := v.DefinedBy(vector.Extract)
		if op == nil || op.Arg(0) != first.Arg(0) || ir.Ints(op.Attr("static_position"))[0] != int64(i) {
			return vector.NewFromElements(b, elements...)
		}
	}
	return first.Arg(0)
}

// elements returns the piece as the panel holds it. Cooperative matrices and words do their own widening.
func (pc piece) elements(b *ir.Builder) (elements []*ir.Value) {
	for i, loaded := range pc.loaded {
		v := loaded[0]
		if !pc.block.Cooperative() && !pc.block.Words {
			v = resize(b, pc.feed.decode(b, loaded, pc.points[i]), pc.Elem)
		}
		if pc.inside != nil {
			v = arith.Choose(b, pc.inside, v, arith.Zero(b, v.Type()))
		}
		elements = append(elements, v)
	}
	if pc.block.Words {
		return packWords(b, elements)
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

// loadShared returns a vector's worth of 32-bit elements of workgroup memory.
func loadShared(b *ir.Builder, memory *ir.Value, index linear.Expr) []*ir.Value {
	v := loadVector(b, memory, index.Emit(b), false)
	inBounds(v.Op())
	return unpack(b, v)
}

func unpack(b *ir.Builder, v *ir.Value) []*ir.Value {
	elements := make([]*ir.Value, v.Type().NumElements())
	for i := range elements {
		elements[i] = vector.NewExtract(b, v, i)
	}
	return elements
}

func inBounds(access *ir.Op) *ir.Op { return access.SetAttr(launch.InBoundsAttr, ir.UnitAttr{}) }

func alignTo(access *ir.Op, bytes int64) { access.SetAttr("alignment", ir.IntAttr(ir.I64, bytes)) }
