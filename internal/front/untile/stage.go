package untile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// stage is a generic in the loop. Besides its own loops it has a spare one, numbered last, of one point.
// That is the one that the trips walk if each takes one element of a dimension which the operands do not show.
type stage struct {
	*linalg.Structured
	// operands has nil for a scalar.
	operands []*slice
	loads    []load
	// walked is the loop of which each trip takes a tile. If tile is nil, all trips do the same.
	walked int
	tile   *tile
}

// load is a memref.load in the body of a stage.
type load struct {
	op   *ir.Op
	from *slice
}

func (s *stage) spare() int { return len(s.Iterators) }

// readBody finds the private buffers and the stages.
func (l *loop) readBody() bool {
	for op := range l.op.Body(0).Ops() {
		switch {
		case op.Is(memref.Alloc, memref.Alloca):
			v := op.Result(0)
			if v.Type().Layout() != nil {
				return false
			}
			l.privates = append(l.privates, &private{op: op, sizes: append([]linear.Expr{linear.Const(1)}, view.Sizes(nil, v)...)})
		case op.Is(linalg.Generic):
			s := &stage{}
			s.Structured, _ = linalg.AsStructured(op)
			if l.stages = append(l.stages, s); !l.readOperands(s) || !l.readLoads(s) {
				return false
			}
		}
	}
	return true
}

func (l *loop) readOperands(s *stage) bool {
	s.operands = make([]*slice, s.Op.NumArgs())
	for i, v := range s.Op.Args() {
		if !v.Type().IsMemRef() {
			if l.varies[v] {
				return false
			}
			continue
		}
		if s.operands[i] = l.sliceOf(v); s.operands[i] == nil {
			return false
		}
		for j, d := range s.operands[i].shown() {
			d.subscript = s.Maps[i].Results[j]
		}
	}
	return true
}

// readLoads fails if the body does more than compute, load and assert.
func (l *loop) readLoads(s *stage) bool {
	for op := range s.Op.Walk() {
		switch {
		case op == s.Op, op.Is(linalg.Index, cf.Assert), op.Has(ir.Terminator):
		case op.Is(memref.Load):
			from := l.sliceOf(op.Arg(0))
			if op.Arg(0).DefinedIn(s.Op) || from == nil || from.private != nil {
				return false
			}
			s.loads = append(s.loads, load{op, from})
		case op.Def.Dialect() == "linalg", len(op.Regions()) == 0 && op.Effects() != ir.Pure:
			return false
		}
	}
	return true
}

// findWalks finds the loop that the trips walk in each stage. A stage that has only private operands learns it from the others.
func (l *loop) findWalks() bool {
	for again := true; again; {
		again = false
		for _, s := range l.stages {
			if s.tile == nil && l.findWalk(s) {
				l.growPrivates(s)
				again = true
			}
		}
	}
	return !slices.ContainsFunc(l.stages, func(s *stage) bool { return !l.fits(s, false) || !l.bodyFits(s) })
}

func (l *loop) findWalk(s *stage) bool {
	for s.walked = range s.spare() + 1 {
		size, moving := linear.Const(1), false
		for _, operand := range s.operands {
			for d := 0; operand != nil && d < len(operand.dims); d++ {
				by, _ := l.moves(operand, d)
				if moving = moving || by != 0; s.isWalked(operand.dims[d]) {
					size = operand.dims[d].size
				}
			}
		}
		if !moving {
			return false
		}
		if s.tile = l.tileOf(size); s.tile != nil && l.fits(s, true) {
			return true
		}
	}
	s.tile = nil
	return false
}

// isWalked reports whether the subscript of d is just the walked loop.
func (s *stage) isWalked(d dim) bool {
	if d.hidden {
		return false
	}
	loop, ok := d.subscript.AsDim()
	return ok && loop == s.walked
}

// growPrivates lays the trips side by side in the private buffers that s walks.
func (l *loop) growPrivates(s *stage) {
	for i, operand := range s.operands {
		if operand == nil || operand.private == nil || operand.private.tile != nil {
			continue
		}
		if d := slices.IndexFunc(operand.dims, s.isWalked); d >= 0 {
			operand.private.along, operand.private.tile = d, s.tile
		} else if s.walked == s.spare() && i >= len(s.Inputs) {
			operand.private.tile = s.tile
		}
	}
}

// fits reports whether the operands move just as the walked loop would move them.
// While guessing, it passes over the private buffers that no stage walks yet.
func (l *loop) fits(s *stage, guessing bool) bool {
	for _, operand := range s.operands {
		if operand == nil || guessing && operand.private != nil && operand.private.tile == nil {
			continue
		}
		for d := range operand.dims {
			if _, ok := l.wholeSize(s, operand, d); !ok {
				return false
			}
		}
	}
	return true
}

// wholeSize returns the size that a dimension of an operand has over all trips, if it fits the walk.
func (l *loop) wholeSize(s *stage, operand *slice, d int) (_ linear.Expr, ok bool) {
	by, ok := l.moves(operand, d)
	part := operand.dims[d]
	switch {
	case !ok:
		return part.size, false
	case s.tile != nil && part.hidden && s.walked == s.spare() && by == 1:
		return s.tile.whole, true
	case s.tile == nil || part.hidden || !part.subscript.UsesDim(s.walked):
		return part.size, by == 0 && l.fixed(part.size)
	case s.isWalked(part) && !part.size.Equal(s.tile.size):
		return part.size, false
	}
	weights, _, ok := part.subscript.Linear(len(s.Iterators))
	if !ok || operand.private != nil && !s.isWalked(part) {
		return part.size, false
	}
	return l.span(s.tile, weights[s.walked], by, part.size)
}

// bodyFits reports whether the body knows the trip and the point of the tile only as their sum, the point of the whole.
// It then computes the same if it takes every point for one of the first trip.
func (l *loop) bodyFits(s *stage) bool {
	for op := range s.Op.Walk() {
		if op == s.Op || isSum(op) || op.Is(memref.Load) {
			continue
		}
		for _, v := range op.Args() {
			if v.Type() == ir.Index && !l.ignoresTiling(s, linear.Of(v)) || v.Type() != ir.Index && l.varies[v] {
				return false
			}
		}
	}
	return !slices.ContainsFunc(s.loads, func(ld load) bool {
		return slices.ContainsFunc(ld.indices(), func(e linear.Expr) bool { return !l.ignoresTiling(s, e) })
	})
}

// isSum reports whether [linear.Of] sees through op.
func isSum(op *ir.Op) bool {
	return op.Is(arith.AddI, arith.SubI, arith.MulI) && op.Result(0).Type() == ir.Index && !linear.Of(op.Result(0)).Equal(linear.Atom(op.Result(0)))
}

func (l *loop) ignoresTiling(s *stage, e linear.Expr) bool {
	by, ok := l.advance(e)
	for _, t := range e.Terms {
		switch op := t.V.Op(); {
		case op.Is(linalg.Index) && s.tile != nil && int(op.IntAttr("dim")) == s.walked:
			by -= t.K * s.tile.full
		case isSum(op) && t.V.DefinedIn(s.Op):
			return false // the sum is too long to follow
		}
	}
	return ok && by == 0
}

// indices returns where the load reads in the base of its memref.
func (ld load) indices() (at []linear.Expr) {
	own := ld.op.Args()[1:]
	for _, d := range ld.from.dims {
		if at = append(at, d.offset); !d.hidden {
			at[len(at)-1], own = d.offset.Add(linear.Of(own[0])), own[1:]
		}
	}
	return at
}

// widen replaces a stage by the generic for all trips.
func (l *loop) widen(s *stage) bool {
	for _, ld := range s.loads {
		if l.varies[ld.op.Arg(0)] {
			ld.op.SetArgs(append([]*ir.Value{ld.from.base}, linear.EmitAll(ir.Before(ld.op), ld.indices())...)...)
		}
	}
	// The spare loop, if it is used, becomes the outermost.
	iterators := s.Iterators
	if s.tile != nil && s.walked == s.spare() {
		iterators = append([]linalg.Iterator{linalg.Parallel}, iterators...)
	}
	shift := len(iterators) - len(s.Iterators)
	renumbered := make([]*ir.AffineExpr, len(s.Iterators))
	for i := range renumbered {
		renumbered[i] = ir.Dim(i + shift)
	}
	for op := range s.Body().Ops() {
		if op.Is(linalg.Index) {
			op.ReplaceWith(linalg.NewIndex(ir.Before(op), int(op.IntAttr("dim"))+shift))
		}
	}
	b, operands, maps := ir.Before(s.Op), s.Op.Args(), make([]*ir.AffineMap, len(s.Maps))
	for i, operand := range s.operands {
		var subscripts []*ir.AffineExpr
		if operand != nil {
			all := l.wholeSlice(s, operand, renumbered)
			if operands[i] = all.emit(b); operands[i] == nil {
				return false
			}
			for _, d := range all.shown() {
				subscripts = append(subscripts, d.subscript)
			}
		}
		maps[i] = ir.Map(len(iterators), 0, subscripts...)
	}
	whole := linalg.NewGeneric(b, operands[:len(s.Inputs)], operands[len(s.Inputs):], maps, iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return b.MoveBody(s.Body(), args...)
	})
	s.Op.Erase()
	if linalg.Generic.Check(whole) != nil {
		return false // the loop reports the sizes that do not fit, as it runs
	}
	// An op whose points must run in order would lose the parallelism that its tiles had.
	s.Structured, _ = linalg.AsStructured(whole)
	return s.Independent()
}

// wholeSlice returns what all trips take of an operand.
func (l *loop) wholeSlice(s *stage, operand *slice, renumbered []*ir.AffineExpr) *slice {
	whole := &slice{base: operand.base, dims: slices.Clone(operand.dims)}
	for d := range whole.dims {
		part := &whole.dims[d]
		part.offset = l.first(part.offset)
		part.size, _ = l.wholeSize(s, operand, d)
		if by, _ := l.moves(operand, d); !part.hidden {
			part.subscript = part.subscript.Substitute(renumbered, nil)
		} else if by != 0 {
			part.hidden, part.subscript = false, ir.Dim(0)
		}
	}
	if p := operand.private; p != nil {
		whole.base, whole.dims = p.whole, whole.dims[len(whole.dims)-p.whole.Type().Rank():]
	}
	return whole
}
