package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// Span is the part of one loop that a tile covers. A nil span is the whole loop.
type Span struct {
	Offset, Size shaped.Mixed
	// MayBeEmpty is set unless the size is known to be positive. An empty span starts no later than at the loop's end.
	MayBeEmpty bool
	// Trip counts the tiles, if an scf.forall made them.
	Trip *ir.Value
}

// sliceable reports whether a part of a loop reaches a box of each operand, in which the same maps apply.
func (s *Structured) sliceable(loop int) bool {
	return !slices.ContainsFunc(s.Maps, func(m *ir.AffineMap) bool { return !slicesAlong(m, loop) })
}

func slicesAlong(m *ir.AffineMap, loop int) bool {
	for _, e := range m.Results {
		weights, constant, linear := e.Linear(m.Dims)
		if e.UsesDim(loop) && (!linear || constant < 0 || slices.Min(weights) < 0) {
			return false
		}
	}
	return true
}

// Box returns the part of an operand that a tile reaches.
func (s *Structured) Box(b *ir.Builder, operand int, tile []*Span) shaped.Slice {
	v := s.Op.Arg(operand)
	var offsets, sizes []shaped.Mixed
	for dim, e := range s.Maps[operand].Results {
		var part Span
		if loop, ok := e.AsDim(); !cuts(tile, e) {
			part.Size = sizeOf(b, v, dim)
		} else if ok {
			part = *tile[loop]
		} else {
			part = s.window(b, e, tile, func() shaped.Mixed { return Size(b, v, dim) })
		}
		offsets, sizes = append(offsets, part.Offset), append(sizes, part.Size)
	}
	return shaped.Box(offsets, sizes)
}

// cuts reports whether a tile leaves out some values of the subscript e.
func cuts(tile []*Span, e *ir.AffineExpr) bool {
	for loop, part := range tile {
		if part != nil && e.UsesDim(loop) {
			return true
		}
	}
	return false
}

// window returns the values that a sum of loops takes in a tile. Its constant stays in the map, so it counts as size.
func (s *Structured) window(b *ir.Builder, e *ir.AffineExpr, tile []*Span, whole func() shaped.Mixed) Span {
	weights, constant, _ := e.Linear(len(tile))
	offset, size := linear.Const(0), linear.Const(constant+1)
	mayBeEmpty, mayBePast := false, false
	for loop, w := range weights {
		if w == 0 {
			continue
		}
		part := tile[loop]
		if part == nil {
			part = &Span{Size: s.Range(b, loop)}
			mayBeEmpty = mayBeEmpty || part.Size.Static <= 0
		}
		mayBePast = mayBePast || part.MayBeEmpty
		offset, size = offset.Add(Expr(part.Offset).Scale(w)), size.Add(Expr(part.Size).Plus(-1).Scale(w))
	}
	if mayBeEmpty || mayBePast {
		size = notNegative(b, size)
	}
	if mayBePast {
		end := Expr(whole())
		offset = linear.Min(b, offset, end)
		size = linear.Min(b, size, end.Sub(offset))
	}
	both := linear.EmitMixed(b, offset, size)
	return Span{Offset: both[0], Size: both[1]}
}

func isSlice(v *ir.Value) bool { return v.Op().Is(tensor.ExtractSlice, memref.SubView) }

// Part returns what a tile reaches of an operand.
func (s *Structured) Part(b *ir.Builder, operand int, tile []*Span) *ir.Value {
	if !s.cutsOperand(operand, tile) {
		return s.Op.Arg(operand)
	}
	box := s.Box(b, operand, tile)
	return NewSlice(b, s.Op.Arg(operand), box, box.Shape())
}

func (s *Structured) cutsOperand(operand int, tile []*Span) bool {
	return slices.ContainsFunc(s.Maps[operand].Results, func(e *ir.AffineExpr) bool { return cuts(tile, e) })
}

// CloneOn returns a copy of the op that computes one tile, given the parts of its operands.
func (s *Structured) CloneOn(b *ir.Builder, parts []*ir.Value, tile []*Span) *ir.Op {
	op := b.Clone(s.Op, ir.Mapping{})
	op.SetArgs(parts...)
	for i, v := range op.Results() {
		v.SetType(parts[len(s.Inputs)+i].Type())
	}
	for index := range op.Walk() {
		if !index.Is(Index) || index.Parent() != op || tile == nil || tile[index.IntAttr("dim")] == nil {
			continue
		}
		loop, b := int(index.IntAttr("dim")), ir.Before(index)
		index.ReplaceWith(arith.Binary(b, arith.AddI, NewIndex(b, loop), tile[loop].Offset.Emit(b)))
	}
	return op
}

// movable reports whether the op has points, and can be made to start from another one.
// A named op cannot if it reads its indices, since its body is implied.
func (s *Structured) movable() bool {
	return !slices.Contains(s.StaticRanges(), 0) && (s.Op.Def == Generic || ownIndices(s.Op) == nil)
}
