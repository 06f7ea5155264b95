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
	// The block covers Extent positions of the side, from origin on.
	origin linear.Expr
	memory *ir.Value
	// resident is set if it holds the whole depth of a course, and is not filled from a buffer.
	resident bool
}

func (p *panel) allocate(b *ir.Builder) {
	copies := p.block.Copies()
	if p.resident {
		copies = 1
	}
	p.memory = workgroupArray(b, p.Elem, copies*p.Size)
}

// place is where one of an invocation's pieces lies, at every turn.
type place struct {
	*panel
	// at and step are its position along the side and the depth of the panel.
	at, step linear.Expr
	// axes lacks the Slow loops of the cut and its Loops, of which the piece has so many points from first on.
	axes   []axis
	first  linear.Expr
	points int64
	// owned fails in lanes that the panel has no piece for. It may be nil.
	owned *ir.Value
}

// piece is a part of the factor: a vector of its first source, or a window. It is decoded only when it is stored, so as not to wait for the loads.
type piece struct {
	place
	feed *feed
	// loaded has the elements that each of its points is decoded from.
	loaded []loadedPoint
	// inside fails past the end of the depth. It may be nil.
	inside *ir.Value
}

type loadedPoint struct {
	point    []int
	elements []*ir.Value
}

// places returns those of this invocation.
func (p *product) places(b *ir.Builder) (places []place) {
	for _, panel := range p.panels {
		count := linear.Const(panel.Pieces)
		for first := int64(0); first < count.C; first += p.s.Lanes {
			number := p.lane.Plus(first)
			place := panel.place(b, linear.Mod(b, number, count))
			place.owned = below(b, number, count)
			places = append(places, place)
		}
	}
	return places
}

// place finds the piece with the given number. Neighbouring numbers are neighbours in memory.
func (p *panel) place(b *ir.Builder, number linear.Expr) place {
	cut := func(perLine int64) (along, line linear.Expr) {
		// Taking the constant apart lets the pieces of an invocation share their arithmetic.
		lines, rest := number.Split(perLine)
		return linear.Mod(b, rest, linear.Const(perLine)), lines.Add(linear.FloorDiv(b, rest, linear.Const(perLine)))
	}
	var across, down linear.Expr
	if p.ReadsDeep {
		down, across = cut(p.block.Depth / p.PieceDepth)
	} else {
		across, down = cut(p.Extent / p.PieceSide)
	}
	pl := place{panel: p, at: across.Scale(p.PieceSide), step: down.Scale(p.PieceDepth), axes: p.batchAxes(), points: p.PieceDepth}
	at := p.origin.Add(pl.at)
	if !p.side.size.MultipleOf(p.Extent) {
		at = clamp(b, at, p.side.size, p.PieceSide)
	}
	point := p.side.point(b, at, p.PieceSide)
	if p.side.tile > 1 {
		if size, last := p.k.Loops[p.factor.Fastest()].Size, len(point)-1; !size.MultipleOf(p.side.tile) {
			point[last] = clamp(b, point[last], size, 1)
		}
	}
	setRun(pl.axes, p.side.loops, point, p.PieceSide)
	for _, loop := range slices.Backward(p.cut.Whole) {
		size := p.k.Loops[loop].Size.C
		n := linear.GCD(pl.points, size)
		pl.axes[loop] = exact(consecutive(linear.Mod(b, down, linear.Const(size/n)).Scale(n), n))
		down, pl.points = linear.FloorDiv(b, down, linear.Const(size/n)), pl.points/n
	}
	pl.first = down.Scale(pl.points)
	return pl
}

// setRun gives some loops the values of a point, and the last of them n values from there on.
func setRun(axes []axis, loops []int, point []linear.Expr, n int64) {
	for i, loop := range slices.Backward(loops) {
		axes[loop], n = exact(consecutive(point[i], n)), 1
	}
}

// fetch issues this invocation's loads for one slice.
func fetch(b *ir.Builder, places []place, s slice) (pieces []piece) {
	for _, place := range places {
		pieces = append(pieces, place.load(b, s))
	}
	return pieces
}

func (p place) load(b *ir.Builder, s slice) piece {
	pc, first, axes := piece{place: p}, s.first.Add(p.first), slices.Clone(p.axes)
	if s.ragged {
		pc.inside = below(b, first, p.depth.size)
		first = clamp(b, first, p.depth.size, p.points)
	}
	setRun(axes, p.cut.Slow, s.slow, 1)
	setRun(axes, p.cut.Loops, p.depth.point(b, first, p.points), p.points)
	p.apart(b, func() {
		pc.feed = p.feed(p.Stage, p.operand, axes)
		each(axes, slices.Concat(p.side.loops, p.cut.Loops, p.cut.Whole), func(point []int) {
			pc.loaded = append(pc.loaded, loadedPoint{slices.Clone(point), pc.feed.elements(point)})
		})
	})
	return pc
}

// clamp keeps x below size. Both are multiples of unit, and so is the result.
func clamp(b *ir.Builder, x, size linear.Expr, unit int64) linear.Expr {
	u := linear.Const(unit)
	return linear.Min(b, linear.FloorDiv(b, x, u), linear.FloorDiv(b, size, u).Plus(-1)).Scale(unit)
}

// index returns the place in workgroup memory of an element at a turn.
func (p *panel) index(b *ir.Builder, turn, at, step linear.Expr) linear.Expr {
	if p.resident {
		turn, step = linear.Const(0), step.Add(turn.Scale(p.block.Depth))
	}
	if step, _ = step.Split(p.block.PerElement()); p.LiesDeep {
		at, step = step, at
	}
	return linear.Mod(b, turn, linear.Const(p.block.Copies())).Scale(p.Size).Add(step.Scale(p.Pitch)).Add(at)
}

// put stores the pieces of a turn in their panels.
func put(b *ir.Builder, pieces []piece, turn linear.Expr) {
	for _, pc := range pieces {
		onlyIf(b, pc.owned, func(b *ir.Builder) { pc.store(b, pc.index(b, turn, pc.at, pc.step)) })
	}
}

func (pc piece) store(b *ir.Builder, index linear.Expr) {
	if pc.Width > 1 && pc.ReadsDeep == pc.LiesDeep {
		storeShared(b, pc.elements(b), pc.memory, index)
		return
	}
	for i, v := range pc.elements(b) {
		inBounds(memref.NewStore(b, v, pc.memory, index.Plus(int64(i)*pc.Pitch).Emit(b)))
	}
}

// storeShared stores neighbouring elements in workgroup memory, in vectors as far as they fill some.
func storeShared(b *ir.Builder, elements []*ir.Value, memory *ir.Value, index linear.Expr) {
	n := int(schedule.LoadWidth(memory.Type().Elem()))
	for i, v := range elements {
		if at := index.Plus(int64(i)); i >= len(elements)/n*n {
			inBounds(memref.NewStore(b, v, memory, at.Emit(b)))
		} else if i%n == 0 {
			alignTo(inBounds(vector.NewStore(b, vectorOf(b, elements[i:i+n]), memory, at.Emit(b))), schedule.VectorBytes)
		}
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
	_, widens := pc.factor.Narrow()
	for _, loaded := range pc.loaded {
		v := pc.feed.decode(b, loaded.elements, loaded.point)
		if !pc.block.Cooperative() && !pc.block.Words {
			v = resize(b, v, pc.Elem)
		} else if widens != nil {
			v = v.Op().Arg(0)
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
