package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// Promotion says which operands [Promote] copies, and where to.
type Promotion struct {
	// Operands has the positions to promote. If it is empty, that is all.
	Operands []int
	// Alloca uses memref.alloca in place of memref.alloc and memref.dealloc.
	Alloca bool
	// Only, if set, is the name of the ops whose operands are promoted.
	Only string
}

// maxPromoted is the largest bound on a dynamic size that is taken as the size of a buffer.
const maxPromoted = 1 << 12

// Promote gives each operand that is a slice, as after [Tile], a small dense buffer of its own. It copies
// the slice in before the op, and an output back after it. A tensor gets a bufferization.alloc_tensor.
func Promote(root *ir.Op, p Promotion) error {
	return transformEach("linalg-promote", root, func(s *Structured) {
		for i, v := range s.Operands() {
			if !isSlice(v) || len(p.Operands) > 0 && !slices.Contains(p.Operands, i) || p.Only != "" && p.Only != s.Op.Name() {
				continue
			}
			if v.Type().IsTensor() {
				local := ir.Before(s.Op).NewGrouped(bufferization.AllocTensor, []*ir.Type{v.Type()}, nil, []*ir.Value{v}, nil)
				s.Op.SetArg(i, local.Result(0))
			} else {
				p.promote(s, i)
			}
		}
	})
}

func (p Promotion) promote(s *Structured, operand int) {
	s.Stage(operand, Staging{Alloca: p.Alloca, Limit: maxPromoted, Copy: func(b *ir.Builder, from, to *ir.Value) { b.New(memref.Copy, nil, from, to) }})
}

// Staging says how [Structured.Stage] makes and fills a buffer.
type Staging struct {
	Alloca bool
	// Space and Alignment, if set, are those of the buffer.
	Space, Alignment ir.Attr
	// Limit is the largest bound on a dynamic size that is taken as the size of the buffer.
	Limit int64
	// Clear, if set, gets the whole buffer before anything is copied to it.
	Clear func(b *ir.Builder, buffer *ir.Value)
	Copy  func(b *ir.Builder, from, to *ir.Value)
}

// Stage makes the op work on a copy of a memref operand, and returns the buffer that holds that.
func (s *Structured) Stage(operand int, how Staging) (buffer *ir.Value) {
	slice, before, after := s.Op.Arg(operand), ir.Before(s.Op), ir.After(s.Op)
	// A tile at an edge is smaller than the others, and takes a corner of a buffer that fits any.
	sizes := Sizes(before, slice)
	room := slices.Clone(sizes)
	for dim, size := range sizes {
		if bound := Bounds(size).Hi; bound >= 0 && bound <= how.Limit {
			room[dim] = shaped.Static(bound)
		}
	}
	shape, dynamic := shaped.Split(room)
	allocate := memref.NewAlloc
	if how.Alloca {
		allocate = memref.NewAlloca
	}
	buffer = allocate(before, ir.MemRefType(slice.Type().Elem(), shape...).WithSpace(how.Space), dynamic...)
	buffer.Op().SetAttr("alignment", how.Alignment)
	local := buffer
	if !slices.Equal(room, sizes) {
		local = memref.NewSubView(before, buffer, shaped.Box(nil, sizes), slice.Type().Shape())
	}

	if how.Clear != nil {
		how.Clear(before, buffer)
	}
	reads, writes := s.access(operand)
	if reads || writes && !s.coversOutput(operand) {
		how.Copy(before, slice, local)
	}
	s.Op.SetArg(operand, local)
	if writes {
		how.Copy(after, local, slice)
	}
	if !how.Alloca {
		after.New(memref.Dealloc, nil, buffer)
	}
	return buffer
}
