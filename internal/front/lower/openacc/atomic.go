package openacc

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

func lowerAtomics(fn *ir.Op) {
	for op := range fn.Walk() {
		b := ir.Before(op)
		switch op.Def {
		case acc.AtomicUpdate, acc.AtomicWrite:
			exchange(b, op)
		case acc.AtomicRead:
			memref.NewStore(b, modify(b, op.Arg(0), func(_ *ir.Builder, old *ir.Value) *ir.Value { return old }), op.Arg(1), origin(b, op.Arg(1))...)
		case acc.AtomicCapture:
			read, write := op.Body(0).First(), op.Body(0).First().Next()
			after := write.Is(acc.AtomicRead)
			if after {
				read, write = write, read
			}
			v := exchange(b, write)
			if after {
				v = b.CloneBody(write.Body(0), v)[0]
			}
			memref.NewStore(b, v, read.Arg(1), origin(b, read.Arg(1))...)
		default:
			continue
		}
		op.Erase()
	}
}

func isAtomic(op *ir.Op) bool {
	return op.Is(acc.AtomicUpdate, acc.AtomicWrite, memref.AtomicRMW, memref.GenericAtomicRMW)
}

// origin returns the indices of the only element of v.
func origin(b *ir.Builder, v *ir.Value) []*ir.Value {
	return slices.Repeat([]*ir.Value{arith.Idx(b, 0)}, v.Type().Rank())
}

// exchange emits an update or a write, and returns what the variable held.
func exchange(b *ir.Builder, op *ir.Op) *ir.Value {
	x := op.Arg(0)
	if op.Is(acc.AtomicWrite) {
		return memref.NewAtomicRMW(b, "assign", op.Arg(1), x, origin(b, x)...)
	}
	body := op.Body(0)
	for inner := range body.Ops() {
		if inner.Effects() != ir.Pure {
			panic(inner.Errorf("has effects, and so cannot be in an atomic update"))
		}
	}
	if use := body.Arg(0).OnlyUse(); use != nil && use.Op == body.Last().Arg(0).Op() && use.Op.NumArgs() == 2 {
		for kind, word := range strings.Fields(memref.AtomicKinds) {
			if term := use.Op.Arg(1 - use.Index); memref.Combiner(int64(kind)) == use.Op.Def {
				copies := ir.Mapping{}
				for inner := body.First(); inner != use.Op; inner = inner.Next() {
					b.Clone(inner, copies)
				}
				return memref.NewAtomicRMW(b, word, copies.Get(term), x, origin(b, x)...)
			}
		}
	}
	return modify(b, x, func(b *ir.Builder, old *ir.Value) *ir.Value { return b.CloneBody(body, old)[0] })
}

func modify(b *ir.Builder, x *ir.Value, update func(b *ir.Builder, old *ir.Value) *ir.Value) *ir.Value {
	t := x.Type().Elem()
	old := b.Value(memref.GenericAtomicRMW, t, append([]*ir.Value{x}, origin(b, x)...)...)
	body := old.Op().AddRegion().AddBlock(t)
	inner := ir.AtEnd(body, b.Loc)
	inner.New(memref.AtomicYield, nil, update(inner, body.Arg(0)))
	return old
}
