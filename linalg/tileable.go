package linalg

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// Tileable is an op that can compute any box of its loops alone: a structured op, a pad, a pack, an unpack, a softmax or a Winograd transform.
type Tileable interface {
	Operation() *ir.Op
	// Loops returns the number of loops, and Range the trip count of one.
	Loops() int
	Range(b *ir.Builder, loop int) shaped.Mixed
	// Separates reports whether the tiles along a loop are independent.
	Separates(loop int) bool
	// Prepare makes the op fit to be cut along loops, or says why that would change its result.
	Prepare(loops []int) error
	// Dests returns the arrays that the tiles fill in.
	Dests(b *ir.Builder) []*ir.Value
	// Tile is a [TileBody].
	Tile(b *ir.Builder, dests []*ir.Value, tile []*Span) Piece
	// loopOf returns the loop that walks one dimension of a result and can be cut as the op is, or -1.
	loopOf(result, dim int) int
}

// AsTileable describes op if it can be tiled.
func AsTileable(op *ir.Op) (Tileable, bool) {
	if s, ok := AsStructured(op); ok {
		return s, true
	}
	if op.Is(WinogradFilter, WinogradInput, WinogradOutput) {
		return asWinograd(op), true
	}
	return boxed{op}, op.Is(tensor.Pad, Pack, Unpack, Softmax)
}

// Piece is the op that computes a tile, and what it gives for each tensor among the outputs.
type Piece struct {
	Op    *ir.Op
	Parts []Part
}

// Part is the value of a box of a tensor.
type Part struct {
	Value *ir.Value
	Box   shaped.Slice
	// Whole is set if the value can stand for the tensor.
	Whole bool
}

// Insert returns dests with the parts in them.
func (p Piece) Insert(b *ir.Builder, dests []*ir.Value) (results []*ir.Value) {
	for i, part := range p.Parts {
		if !part.Whole {
			part.Value = tensor.NewInsertSlice(b, part.Value, dests[i], part.Box)
		}
		results = append(results, part.Value)
	}
	return results
}

// Operation implements [Tileable].
func (s *Structured) Operation() *ir.Op { return s.Op }

// Loops implements [Tileable].
func (s *Structured) Loops() int { return len(s.Iterators) }

// Dests implements [Tileable].
func (s *Structured) Dests(*ir.Builder) []*ir.Value { return s.Outputs }

// Range implements [Tileable]. It prefers a number, then the size with the least bound, then that of an output.
func (s *Structured) Range(b *ir.Builder, loop int) shaped.Mixed {
	var best extent
	least := int64(-1)
	for operand, m := range slices.Backward(s.Maps) {
		for dim, e := range m.Results {
			if d, ok := e.AsDim(); !ok || d != loop {
				continue
			}
			size, bound := extentOf(s.Op.Arg(operand), dim), int64(Unbounded)
			if size.of == nil && size.size.Value == nil {
				return size.size
			}
			if size.of == nil {
				bound = max(min(Bounds(size.size).Hi, bound), 0)
			}
			if least < 0 || bound < least {
				best, least = size, bound
			}
		}
	}
	if best.of == nil {
		return best.size
	}
	return Size(b, best.of, best.dim)
}

// Unbounded is the least bound of a size that tells nothing about it.
const Unbounded = 1 << 24

// Tile implements [Tileable].
func (s *Structured) Tile(b *ir.Builder, dests []*ir.Value, tile []*Span) Piece {
	var piece Piece
	operands := slices.Concat(s.Inputs, dests)
	for i, v := range operands {
		whole, kept := !s.cutsOperand(i, tile), i >= len(s.Inputs) && v.Type().IsTensor()
		if whole && !kept {
			continue
		}
		box := s.Box(b, i, tile)
		if !whole {
			operands[i] = NewSlice(b, v, box, box.Shape())
		}
		if kept {
			piece.Parts = append(piece.Parts, Part{Box: box, Whole: whole})
		}
	}
	piece.Op = s.CloneOn(b, operands, tile)
	for i, v := range piece.Op.Results() {
		piece.Parts[i].Value = v
	}
	return piece
}

func (s *Structured) loopOf(result, dim int) int {
	m := s.Maps[len(s.Inputs)+result]
	loop, ok := m.Results[dim].AsDim()
	if _, projected := m.Projected(); !ok || !projected || !s.Separates(loop) || !s.sliceable(loop) || !s.movable() {
		return -1
	}
	return loop
}

// Prepare implements [Tileable]. It may make the op a generic.
func (s *Structured) Prepare(loops []int) error {
	if len(loops) == 0 {
		return nil
	}
	for _, t := range ir.TypesOf(s.Op.Args()) {
		if _, _, strided := t.Strides(); t.IsMemRef() && !strided {
			return fmt.Errorf("%v has no strides, and so no slices", t)
		}
	}
	if err := s.Reorderable(); err != nil {
		return err
	}
	for _, loop := range loops {
		if !s.keepsOrder(loop) {
			return fmt.Errorf("tiles of loop %d would reorder a reduction that is not known to be associative and commutative", loop)
		}
	}
	if ownIndices(s.Op) != nil {
		s.Generalize()
	}
	return s.LookUp(loops)
}

// LookUp makes the body fetch the inputs of which a part of one of loops does not reach a box, as with n - i or i mod 4.
func (s *Structured) LookUp(loops []int) error {
	var awkward []int
	var others []*ir.AffineMap
	for i, m := range s.Maps {
		switch {
		case !slices.ContainsFunc(loops, func(loop int) bool { return !slicesAlong(m, loop) }):
			others = append(others, m)
		case i >= len(s.Inputs):
			return fmt.Errorf("a part of its loops does not reach a box of the output %v", m)
		default:
			awkward = append(awkward, i)
		}
	}
	if len(awkward) == 0 {
		return nil
	}
	if !definesLoops(s.Loops(), others) {
		return fmt.Errorf("a part of its loops does not reach a box of the input %v", s.Maps[awkward[0]])
	}
	s.Generalize()
	b := ir.AtStart(s.Body(), s.Op.Loc)
	for _, i := range slices.Backward(awkward) {
		var at []*ir.Value
		for _, e := range s.Maps[i].Results {
			at = append(at, indexAt(b, e, s.Loops()))
		}
		if from := s.Inputs[i]; from.Type().IsTensor() {
			s.Body().Arg(i).ReplaceUses(tensor.NewExtract(b, from, at...))
		} else {
			s.Body().Arg(i).ReplaceUses(memref.NewLoad(b, from, at...))
		}
		s.RemoveInput(i)
	}
	return nil
}
