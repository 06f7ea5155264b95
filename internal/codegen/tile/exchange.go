package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// acrossRow combines each of some values, by its op, over the invocations that have the same rows. All of them get the totals.
func (a *attention) acrossRow(ops []*ir.OpDef, values []*ir.Value) []*ir.Value {
	if a.Exchange == 0 {
		return a.acrossLanes(&kernel.Combiner{Ops: ops}, [][]*ir.Value{values}, a.rowLanes())
	}
	if room := int(a.Exchange / a.s.Lanes); len(values) > room {
		return append(a.acrossRow(ops[:room], values[:room]), a.acrossRow(ops[room:], values[room:])...)
	}
	b, room := a.b(), a.Exchange/a.s.Lanes
	first := linear.FloorDiv(b, a.lane, linear.Const(a.rowLanes())).Scale(a.rowLanes())
	words := make([]*ir.Value, len(values))
	for i, v := range values {
		words[i] = toWord(b, v)
	}
	barrier(b)
	storeShared(b, words, a.exchange, a.lane.Scale(room))
	barrier(b)
	all := make([][]*ir.Value, len(values))
	for lane := range a.rowLanes() {
		at := first.Plus(lane).Scale(room)
		for i := 0; i < len(values); {
			got := []*ir.Value{nil}
			if len(values)-i >= width {
				got = loadShared(b, a.exchange, at.Plus(int64(i)))
			} else {
				got[0] = inBounds(memref.NewLoad(b, a.exchange, at.Plus(int64(i)).Emit(b)).Op()).Result(0)
			}
			for _, v := range got {
				all[i], i = append(all[i], fromWord(b, v, values[i].Type())), i+1
			}
		}
		// A few at a time take few registers.
		for i, op := range ops {
			if lane%width == width-1 {
				all[i] = []*ir.Value{a.combineAll(op, all[i])}
			}
		}
	}
	return slices.Concat(all...)
}

// toWord returns an f32 or an i1 as an f32, and fromWord takes it back.
func toWord(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Type() == ir.I1 {
		return b.Value(arith.UIToFP, ir.F32, v)
	}
	return v
}

func fromWord(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	if t == ir.I1 {
		return arith.CompareF(b, arith.OGT, v, arith.Float(b, ir.F32, 0))
	}
	return v
}
