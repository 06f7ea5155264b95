package vectors

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

var (
	_ = set("sink_ops", onElementwise("compute-before-rearranging", sinkRearrangement), on("extract-before-computing", extractOfElementwise, vector.Extract))
	_ = set("sink_mem_ops", on("extract-of-load", extractOfLoad, vector.Extract), on("store-of-one", storeOfOne, vector.Store))
	_ = set("rewrite_narrow_types", on("extend-from-bytes", extendNibbles, arith.ExtSI, arith.ExtUI))
)

func isElementwise(op *ir.Op) bool {
	return op != nil && (op.Has(ir.Elementwise) || op.Is(arith.Select)) && op.NumResults() == 1 && op.Result(0).Type().IsVector()
}

func onElementwise(name string, f run) []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.On(nil, name, func(b *ir.Builder, op *ir.Op) bool { return isElementwise(op) && f(b, op) })}
}

// again repeats an elementwise op on other operands.
func again(b *ir.Builder, op *ir.Op, args []*ir.Value, t *ir.Type) *ir.Value {
	copied := b.Clone(op, ir.Mapping{})
	copied.SetArgs(args...)
	copied.Result(0).SetType(t)
	return copied.Result(0)
}

// sinkRearrangement computes before it broadcasts or transposes, if all operands are rearranged alike.
func sinkRearrangement(b *ir.Builder, op *ir.Op) bool {
	first, args := op.Arg(0).Op(), op.Args()
	if !first.Is(vector.Broadcast, vector.Transpose) || op.Is(vector.FMA) && !first.Arg(0).Type().IsVector() {
		return false
	}
	from := first.Arg(0).Type()
	for i, v := range args {
		if !v.Op().Is(first.Def) || v.Op().Attr("permutation") != first.Attr("permutation") || v.Op().Arg(0).Type().WithElem(ir.I1) != from.WithElem(ir.I1) {
			return false
		}
		args[i] = v.Op().Arg(0)
	}
	t := op.Result(0).Type()
	op.ReplaceWith(again(b, first, []*ir.Value{again(b, op, args, from.WithElem(t.Elem()))}, t))
	return true
}

func extractOfElementwise(b *ir.Builder, op *ir.Op) bool {
	source := op.Arg(0).Op()
	if !isElementwise(source) || source.Is(vector.FMA) || op.Arg(0).OnlyUse() == nil {
		return false
	}
	args, t := source.Args(), op.Result(0).Type()
	for i, v := range args {
		if v.Type().IsVector() {
			args[i] = again(b, op, append([]*ir.Value{v}, op.Args()[1:]...), t.WithElem(v.Type().Elem()))
		}
	}
	op.ReplaceWith(again(b, source, args, t))
	return true
}

func extractOfLoad(_ *ir.Builder, op *ir.Op) bool {
	load, position := op.Arg(0).DefinedBy(vector.Load), ir.Ints(op.Attr("static_position"))
	if load == nil || op.Arg(0).OnlyUse() == nil || !load.Arg(0).Type().Elem().IsScalar() || op.Arg(0).Type().Rank() > load.NumArgs()-1 ||
		slices.ContainsFunc(position, func(i int64) bool { return i < 0 }) {
		return false
	}
	b, at := ir.Before(load), load.Args()[1:]
	for i, n := range position {
		d := len(at) - op.Arg(0).Type().Rank() + i
		at[d] = arith.Binary(b, arith.AddI, at[d], arith.Idx(b, n))
	}
	if t := op.Result(0).Type(); t.IsVector() {
		op.ReplaceWith(vector.NewLoad(b, t, load.Arg(0), at...))
	} else {
		op.ReplaceWith(memref.NewLoad(b, load.Arg(0), at...))
	}
	return true
}

func storeOfOne(b *ir.Builder, op *ir.Op) bool {
	spread := op.Arg(0).DefinedBy(vector.Broadcast)
	if spread == nil || op.Arg(0).Type().NumElements() != 1 || spread.Arg(0).Type() != op.Arg(1).Type().Elem() {
		return false
	}
	memref.NewStore(b, spread.Arg(0), op.Arg(1), op.Args()[2:]...)
	op.Erase()
	return true
}

// extendNibbles extends a vector of i4 by shifting whole bytes.
func extendNibbles(b *ir.Builder, op *ir.Op) bool {
	from, t := op.Arg(0).Type(), op.Result(0).Type()
	if !from.IsVector() || from.Rank() == 0 || from.Elem().Width() != 4 || t.Elem().Width() < 8 || from.Shape()[from.Rank()-1]%2 != 0 {
		return false
	}
	shape := slices.Clone(from.Shape())
	shape[len(shape)-1] /= 2
	bytes := b.Value(vector.BitCast, ir.VectorType(ir.I8, shape...), op.Arg(0))
	four, right := arith.Int(b, bytes.Type(), 4), map[bool]*ir.OpDef{true: arith.ShRSI, false: arith.ShRUI}[op.Is(arith.ExtSI)]
	low := arith.Binary(b, right, arith.Binary(b, arith.ShLI, bytes, four), four)
	wide := b.Value(vector.Interleave, from.WithElem(ir.I8), low, arith.Binary(b, right, bytes, four))
	if wide.Type() != t {
		wide = b.Value(op.Def, t, wide)
	}
	op.ReplaceWith(wide)
	return true
}
