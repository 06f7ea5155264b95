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

// span is the part of one loop that a tile covers. A nil span is the whole loop.
type span struct{ offset, size shaped.Mixed }

// sliceable reports whether a part of a loop reaches a box of each operand, in which the same maps apply.
func (s *Structured) sliceable(loop int) bool {
	for _, m := range s.Maps {
		for _, e := range m.Results {
			weights, constant, linear := e.Linear(len(s.Iterators))
			if e.UsesDim(loop) && (!linear || constant < 0 || slices.Min(weights) < 0) {
				return false
			}
		}
	}
	return true
}

// box returns the part of an operand that a tile reaches. v has the operand's shape.
func (s *Structured) box(b *ir.Builder, operand int, v *ir.Value, tile []*span) shaped.Slice {
	var offsets, sizes []shaped.Mixed
	for dim, e := range s.Maps[operand].Results {
		var part span
		if loop, ok := e.AsDim(); !cuts(tile, e) {
			part.size = sizeOf(b, v, dim)
		} else if ok {
			part = *tile[loop]
		} else {
			part = s.window(b, e, tile)
		}
		offsets, sizes = append(offsets, part.offset), append(sizes, part.size)
	}
	return shaped.Box(offsets, sizes)
}

// cuts reports whether a tile leaves out some values of the subscript e.
func cuts(tile []*span, e *ir.AffineExpr) bool {
	for loop, part := range tile {
		if part != nil && e.UsesDim(loop) {
			return true
		}
	}
	return false
}

// window returns the values that a sum of loops takes in a tile. Its constant stays in the map, so it counts as size.
func (s *Structured) window(b *ir.Builder, e *ir.AffineExpr, tile []*span) span {
	weights, constant, _ := e.Linear(len(tile))
	offset, size := linear.Const(0), linear.Const(constant+1)
	mayBeEmpty := false
	for loop, w := range weights {
		if w == 0 {
			continue
		}
		part := tile[loop]
		if part == nil {
			part = &span{size: s.rangeOf(b, loop)}
			mayBeEmpty = mayBeEmpty || part.size.Static <= 0
		}
		offset, size = offset.Add(exprOf(part.offset).Scale(w)), size.Add(exprOf(part.size).Plus(-1).Scale(w))
	}
	if mayBeEmpty {
		size = linear.Atom(arith.Binary(b, arith.MaxSI, size.Emit(b), arith.Idx(b, 0)))
	}
	both := linear.EmitMixed(b, offset, size)
	return span{both[0], both[1]}
}

func exprOf(m shaped.Mixed) linear.Expr {
	if m.Static == ir.Dynamic {
		return linear.Atom(m.Value)
	}
	return linear.Const(m.Static)
}

func (s *Structured) rangeOf(b *ir.Builder, loop int) shaped.Mixed {
	operand, dim := s.RangeSource(loop)
	return sizeOf(b, s.Op.Arg(operand), dim)
}

// sizeOf returns a size of v as its type has it. It takes that of a slice from the slice, whose bounds may be known.
func sizeOf(b *ir.Builder, v *ir.Value, dim int) shaped.Mixed {
	shape := v.Type().Shape()
	if shape[dim] != ir.Dynamic {
		return shaped.Static(shape[dim])
	}
	if isSlice(v) {
		slice := shaped.SliceOf(v.Op())
		return slice.Sizes[slice.Kept(shape)[dim]]
	}
	if s, ok := AsStructured(v.Op()); ok {
		return sizeOf(b, s.Outputs[v.Index()], dim)
	}
	return shaped.Dynamic(shaped.SizeOf(b, v, dim))
}

func sizesOf(b *ir.Builder, v *ir.Value) []shaped.Mixed {
	sizes := make([]shaped.Mixed, v.Type().Rank())
	for dim := range sizes {
		sizes[dim] = sizeOf(b, v, dim)
	}
	return sizes
}

func isSlice(v *ir.Value) bool { return v.Op().Is(tensor.ExtractSlice, memref.SubView) }

// newSlice returns a box of a tensor or memref. Its shape is that of the box, less any sizes of 1.
func newSlice(b *ir.Builder, v *ir.Value, box shaped.Slice, shape []int64) *ir.Value {
	if v.Type().IsMemRef() {
		return memref.NewSubView(b, v, box, shape)
	}
	return box.New(b, tensor.ExtractSlice, []*ir.Type{v.Type().WithShape(shape...)}, v).Result(0)
}

// part returns what a tile reaches of v, which stands for an operand.
func (s *Structured) part(b *ir.Builder, operand int, v *ir.Value, tile []*span) *ir.Value {
	if !s.cutsOperand(operand, tile) {
		return v
	}
	box := s.box(b, operand, v, tile)
	return newSlice(b, v, box, box.Shape())
}

func (s *Structured) cutsOperand(operand int, tile []*span) bool {
	return slices.ContainsFunc(s.Maps[operand].Results, func(e *ir.AffineExpr) bool { return cuts(tile, e) })
}

// cloneOn returns a copy of the op that computes one tile, given the parts of its operands.
func (s *Structured) cloneOn(b *ir.Builder, parts []*ir.Value, tile []*span) *ir.Op {
	op := b.Clone(s.Op, ir.Mapping{})
	op.SetArgs(parts...)
	for i, v := range op.Results() {
		v.SetType(parts[len(s.Inputs)+i].Type())
	}
	for index := range op.Body(0).Ops() {
		if !index.Is(Index) || tile[index.IntAttr("dim")] == nil {
			continue
		}
		loop, b := int(index.IntAttr("dim")), ir.Before(index)
		index.ReplaceWith(arith.Binary(b, arith.AddI, NewIndex(b, loop), tile[loop].offset.Emit(b)))
	}
	return op
}

// movable reports whether the op has points, and can be made to start from another one.
// A named op cannot if it reads its indices, since its body is implied.
func (s *Structured) movable() bool {
	return !slices.Contains(s.StaticRanges(), 0) && (s.Op.Def == Generic || ownIndices(s.Op) == nil)
}
