package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// Nest describes loops over the tiles of an op.
type Nest struct {
	// Def is scf.for, which runs one tile after another, or scf.forall or scf.parallel.
	Def *ir.OpDef
	// Cuts has the outermost first.
	Cuts []Cut
	// Stepping makes an scf.forall count elements, in steps of a tile. Otherwise it counts tiles, as a mapping to workgroups or lanes needs.
	Stepping bool
}

// Cut divides one loop of an op into tiles.
type Cut struct {
	Loop int
	// Either the Size of a tile is given, or for an scf.forall their Count. [Nest.Measure] fills in the other, and the Range.
	Size, Count, Range shaped.Mixed
	// An scf.for starts at First. If Step is set, it goes on by that in place of Size.
	First, Step shaped.Mixed
	// spare is set if the last tiles may be empty.
	spare bool
}

// TileBody emits the work of one tile, whose outputs are parts of dests.
type TileBody func(b *ir.Builder, dests []*ir.Value, tile []*Span) Piece

// Tiled is what has taken the place of an op.
type Tiled struct {
	// Op works on one tile, inside Loops, of which the outermost is first.
	Op      *ir.Op
	Loops   []*ir.Op
	Results []*ir.Value
}

// Replace puts the loops in the place of t. They must be such as [Tileable.Prepare] has allowed.
// Without a body, each tile is t's own.
func (n Nest) Replace(t Tileable, body TileBody) Tiled {
	op := t.Operation()
	if len(n.Cuts) == 0 {
		return Tiled{Op: op, Results: op.Results()}
	}
	if body == nil {
		body = t.Tile
	}
	b := ir.Before(op)
	tiled := n.Measure(b, t).Build(b, t.Dests(b), make([]*Span, t.Loops()), body)
	op.ReplaceWith(tiled.Results...)
	return tiled
}

// Measure returns the nest with all that its cuts leave to t.
func (n Nest) Measure(b *ir.Builder, t Tileable) Nest {
	n.Cuts = slices.Clone(n.Cuts)
	for i := range n.Cuts {
		c := &n.Cuts[i]
		c.Range = t.Range(b, c.Loop)
		if c.Count.Static != 0 {
			c.Count = positive(b, c.Count)
			c.Size = CeilDiv(b, c.Range, c.Count)
			known := c.Size.Value == nil && c.Range.Value == nil
			c.spare = !known || (c.Count.Static-1)*c.Size.Static >= c.Range.Static
			continue
		}
		if c.Size = positive(b, c.Size); c.Size.Value == nil && c.Range.Static > 0 && c.Step.Static == 0 {
			c.Size.Static = min(c.Size.Static, c.Range.Static)
		}
		if n.Def == scf.Forall {
			c.Count = CeilDiv(b, c.Range, c.Size)
		}
	}
	return n
}

// positive returns m, or 1 if that is more, so that a size which the program computes cannot stall a loop.
func positive(b *ir.Builder, m shaped.Mixed) shaped.Mixed {
	switch m = Folded(m); {
	case Bounds(m).Lo > 0:
		return m
	case m.Value == nil:
		return shaped.Static(1)
	}
	return shaped.Dynamic(arith.Binary(b, arith.MaxSI, m.Value, arith.Idx(b, 1)))
}

// CeilDiv returns the size x over the positive y, rounded up.
func CeilDiv(b *ir.Builder, x, y shaped.Mixed) shaped.Mixed {
	switch {
	case y.Static == 1 || x.Static == 0:
		return x
	case x.Value == nil && y.Value == nil:
		return shaped.Static((x.Static-1)/y.Static + 1)
	}
	return shaped.Dynamic(arith.Binary(b, arith.CeilDivSI, x.Emit(b), y.Emit(b)))
}

// Build emits a measured nest, which updates dests. tile has the spans of the op's loops that it does not cut.
func (n Nest) Build(b *ir.Builder, dests []*ir.Value, tile []*Span, body TileBody) (tiled Tiled) {
	inner := func(b *ir.Builder, dests []*ir.Value) Piece {
		piece := body(b, dests, tile)
		tiled.Op = piece.Op
		return piece
	}
	var outermost *ir.Op
	switch n.Def {
	case scf.For:
		outermost = sequentially(b, n.Cuts, dests, tile, inner, &tiled.Loops)
	case scf.Forall:
		outermost = n.forall(b, dests, tile, inner)
		tiled.Loops = []*ir.Op{outermost}
	default:
		outermost = n.parallel(b, dests, tile, inner)
		tiled.Loops = []*ir.Op{outermost}
	}
	tiled.Results = outermost.Results()
	return tiled
}

type pieceBody func(b *ir.Builder, dests []*ir.Value) Piece

// from returns the tile that starts at offset, a multiple of the size.
func (c Cut) from(b *ir.Builder, offset *ir.Value) *Span {
	if size := c.Size.Static; !c.spare && size > 0 && multipleOf(c.Range, size) {
		return &Span{Offset: shaped.Dynamic(offset), Size: c.Size}
	}
	whole := c.Range.Emit(b)
	if c.spare && Bounds(shaped.Dynamic(offset)).Hi > Bounds(c.Range).Lo {
		offset = arith.Binary(b, arith.MinSI, offset, whole)
	}
	size := arith.Binary(b, arith.MinSI, arith.Binary(b, arith.SubI, whole, offset), c.Size.Emit(b))
	return &Span{Offset: shaped.Dynamic(offset), Size: shaped.Dynamic(size), MayBeEmpty: c.spare}
}

func multipleOf(m shaped.Mixed, n int64) bool {
	if m.Value != nil {
		return linear.Of(m.Value).MultipleOf(n)
	}
	return m.Static%n == 0
}

// sequentially emits an scf.for for each of cuts, which it puts in loops, and returns the first.
func sequentially(b *ir.Builder, cuts []Cut, dests []*ir.Value, tile []*Span, body pieceBody, loops *[]*ir.Op) *ir.Op {
	c, step := cuts[0], cuts[0].Step
	if step.Static == 0 {
		step = c.Size
	}
	return forEach(b, c.First.Emit(b), c.Range.Emit(b), step.Emit(b), dests, func(b *ir.Builder, iv *ir.Value, dests []*ir.Value) []*ir.Value {
		*loops, tile[c.Loop] = append(*loops, b.Block().Parent()), c.from(b, iv)
		if len(cuts) > 1 {
			return sequentially(b, cuts[1:], dests, tile, body, loops).Results()
		}
		return body(b, dests).Insert(b, dests)
	})
}

// forEach emits an scf.for that carries dests if they are tensors.
func forEach(b *ir.Builder, lo, hi, step *ir.Value, dests []*ir.Value,
	body func(b *ir.Builder, iv *ir.Value, dests []*ir.Value) []*ir.Value) *ir.Op {
	if len(tensorTypes(dests)) > 0 {
		return scf.NewFor(b, lo, hi, step, dests, body)
	}
	return scf.NewFor(b, lo, hi, step, nil, func(b *ir.Builder, iv *ir.Value, _ []*ir.Value) []*ir.Value {
		body(b, iv, dests)
		return nil
	})
}

func (n Nest) parallel(b *ir.Builder, dests []*ir.Value, tile []*Span, body pieceBody) *ir.Op {
	var lo, hi, step []*ir.Value
	for _, c := range n.Cuts {
		lo, hi, step = append(lo, arith.Idx(b, 0)), append(hi, c.Range.Emit(b)), append(step, c.Size.Emit(b))
	}
	return scf.NewParallel(b, lo, hi, step, func(b *ir.Builder, ivs []*ir.Value) {
		for i, c := range n.Cuts {
			tile[c.Loop] = c.from(b, ivs[i])
		}
		body(b, dests)
	})
}

func (n Nest) forall(b *ir.Builder, dests []*ir.Value, tile []*Span, body pieceBody) *ir.Op {
	var counts, steps []shaped.Mixed
	for _, c := range n.Cuts {
		if n.Stepping {
			counts, steps = append(counts, c.Range), append(steps, c.Size)
		} else {
			counts, steps = append(counts, c.Count), append(steps, shaped.Static(1))
		}
	}
	return scf.NewForall(b, counts, steps, dests[:len(tensorTypes(dests))], func(b, inserts *ir.Builder, ivs, shared []*ir.Value) {
		for i, c := range n.Cuts {
			offset := ivs[i]
			if !n.Stepping {
				offset = linear.Mul(b, linear.Atom(offset), Expr(c.Size)).Emit(b)
			}
			tile[c.Loop] = c.from(b, offset)
			tile[c.Loop].Trip = ivs[i]
		}
		if len(shared) > 0 {
			dests = shared
		}
		for i, part := range body(b, dests).Parts {
			part.Box.New(inserts, tensor.ParallelInsertSlice, nil, part.Value, shared[i])
		}
	})
}
