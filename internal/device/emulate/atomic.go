package emulate

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

func isAtomic(op *ir.Op) bool { return op.Is(memref.AtomicRMW, memref.GenericAtomicRMW) }

func combiner(op *ir.Op) *ir.OpDef { return memref.Combiner(op.IntAttr("kind")) }

// hasAtomic reports whether op is a memref.atomic_rmw that t does in one instruction.
func hasAtomic(op *ir.Op, t *target.Target) bool {
	if !op.Is(memref.AtomicRMW) || combiner(op) == arith.MulI {
		return false
	}
	switch op.Arg(0).Type() {
	case ir.I32:
		// In WGSL the buffer's type decides the sign.
		return t.API != target.APIWebGPU || combiner(op) != arith.MinSI && combiner(op) != arith.MaxSI
	case ir.I64, ir.Index:
		return t.Int64 && t.AtomicInt64 && !gpu.IsShared(op.Arg(1).Type())
	case ir.F32:
		return t.AtomicFloat32Add && combiner(op) == arith.AddF && !gpu.IsShared(op.Arg(1).Type())
	}
	return false
}

// Retries reports whether op is an atomic that t may have to do in a compare-and-swap loop.
func Retries(op *ir.Op, t *target.Target) bool { return isAtomic(op) && !hasAtomic(op, t) }

// LacksAtomic reports whether op is an atomic on a buffer that t has no way to do.
func LacksAtomic(op *ir.Op, t *target.Target) bool {
	return isAtomic(op) && op.Result(0).Type().Width() > 32 && (!t.Int64 || !t.AtomicInt64) && !worksInHalves(op)
}

func worksInHalves(op *ir.Op) bool {
	return op.Is(memref.AtomicRMW) && op.Unused() && slices.Contains([]*ir.OpDef{arith.AddI, arith.AndI, arith.OrI, arith.XOrI}, combiner(op))
}

// Updated emits what the atomic op makes of the element old. It may take op's body.
func Updated(b *ir.Builder, op *ir.Op, old *ir.Value) *ir.Value {
	switch {
	case op.Is(memref.GenericAtomicRMW):
		return b.MoveBody(op.Body(0), old)[0]
	case combiner(op) == nil:
		return op.Arg(0)
	}
	return arith.Binary(b, combiner(op), old, op.Arg(0))
}

// update emits an atomic of one of [memref.AtomicKinds] on a cell.
func (s *storage) update(kind string, x, cell val) val {
	return s.b.Of(memref.NewAtomicRMW(s.b.Builder, kind, x.Value, s.root, cell.Value))
}

func (s *storage) updated(op *ir.Op, old val) val { return s.b.Of(Updated(s.b.Builder, op, old.Value)) }

func (s *storage) atomic(op *ir.Op) {
	index := s.b.Of(op.Arg(op.NumArgs() - 1))
	kind := strings.Fields(memref.AtomicKinds)[op.IntAttr("kind")]
	var old val
	switch private := !s.isArgument() && !gpu.IsShared(s.root.Type()); {
	case private && s.cell == s.elem:
		old = s.loadCell(index)
		s.storeCell(s.updated(op, old), index)
	case private:
		old = s.load(index)
		s.store(s.updated(op, old), index)
	case hasAtomic(op, s.t) && s.cell == s.elem:
		return
	case s.isSplit():
		s.updateHalves(op, kind, index)
		return
	case hasAtomic(op, s.t) && !s.elem.IsFloat():
		old = s.decode(s.update(kind, s.encode(s.b.Of(op.Arg(0))), index))
	default:
		old = s.swap(op, index)
	}
	op.ReplaceWith(old.Value)
}

// swap does an atomic as a generic one on the cell, and returns the element as it was.
func (s *storage) swap(op *ir.Op, index val) val {
	cell, shift := index, s.b.Const(s.cell, 0)
	if s.isPacked() {
		cell, shift = s.place(index)
	}
	generic := s.b.New(memref.GenericAtomicRMW, []*ir.Type{s.cell}, s.root, cell.Value)
	body := generic.AddRegion().AddBlock(s.cell)
	s.b.Inside(ir.AtEnd(body, op.Loc), func() {
		old := s.b.Of(body.Arg(0))
		next := s.encode(s.updated(op, s.decode(old.Shr(shift))))
		if s.isPacked() {
			neighbours := old.And(old.Like(s.slot.IntBits(-1)).Shl(shift).Not())
			next = next.Unsigned(s.cell).Shl(shift).Or(neighbours)
		}
		s.b.New(memref.AtomicYield, nil, formula.Values(next)...)
	})
	return s.decode(s.b.Of(generic.Result(0)).Shr(shift))
}

// updateHalves does a 64-bit atomic as two of 32 bits. Memory ends up right, but no invocation sees
// both halves at one time, so the result must be unused.
func (s *storage) updateHalves(op *ir.Op, kind string, index val) {
	if !worksInHalves(op) {
		panic(op.Errorf("on %v needs 64-bit atomics, which the target %s lacks", s.elem, s.t.Name))
	}
	low, high := s.encode(s.b.Of(op.Arg(0))).Halves()
	first := index.Mul(2)
	old := s.update(kind, low, first)
	if kind == "addi" {
		high = high.Add(old.Add(low).Below(low).Unsigned(ir.I32))
	}
	s.update(kind, high, first.Add(1))
	op.Erase()
}
