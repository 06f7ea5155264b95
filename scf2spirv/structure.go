package scf2spirv

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// isCompound reports whether simplifyStructure replaces op.
func isCompound(op *ir.Op) bool {
	switch op.Def {
	case gpu.AllReduce:
		return true
	case gpu.Shuffle:
		return !isSwap(op)
	case gpu.SubgroupReduce:
		_, direct := reduction(op)
		return !direct
	case scf.While:
		return !op.Unused() && hasEffects(op.Body(0))
	case scf.For:
		t := op.Arg(0).Type()
		return op.Attr("unsignedCmp") != nil || t != ir.Index && t != ir.I32 || launch.MayWrap(op)
	}
	return false
}

func simplifyStructure(fn *ir.Op, t *target.Target) {
	b := formula.In(fn)
	for op := range fn.WalkPost() {
		if !isCompound(op) {
			continue
		}
		b.Before(op)
		switch op.Def {
		case gpu.AllReduce:
			op.ReplaceWith(allReduce(b, op, workgroupSize(fn), t).Value)
		case gpu.SubgroupReduce:
			op.ReplaceWith(reduceSubgroup(b, op, t).Value)
		case gpu.Shuffle:
			shuffleByIndex(b, op, workgroupSize(fn), t)
		case scf.While:
			carryResults(b, op)
		default:
			launch.AsWhile(b.Builder, op) // whose counter can be emulated like any other value
		}
	}
}

func hasEffects(block *ir.Block) bool {
	for op := block.First(); op != block.Last(); op = op.Next() {
		if op.Effects() != ir.Pure {
			return true
		}
	}
	return false
}

// carryResults makes the results of an scf.while values that it carries, at the price of one more trip.
// SwiftShader and lavapipe keep running a loop for the lanes that have left it, with loads that give
// zero, and protect only the carried values from that.
func carryResults(b *formula.Builder, op *ir.Op) {
	n := op.NumArgs()
	inits := append([]*ir.Value{b.Const(ir.I1, 1).Value}, op.Args()...)
	for _, v := range op.Results() {
		inits = append(inits, arith.Zero(b.Builder, v.Type()))
	}
	test := func(_ *ir.Builder, args []*ir.Value) (*ir.Value, []*ir.Value) { return args[0], args[1:] }
	body := func(inner *ir.Builder, args []*ir.Value) []*ir.Value {
		tested := inner.MoveBody(op.Body(0), args[:n]...)
		more, forwarded := tested[0], tested[1:]
		next := scf.NewIf(inner, more,
			func(then *ir.Builder) []*ir.Value { return then.MoveBody(op.Body(1), forwarded...) },
			func(*ir.Builder) []*ir.Value { return args[:n] })
		return slices.Concat(tested[:1], next.Results(), forwarded)
	}
	op.ReplaceWith(scf.NewWhile(b.Builder, inits, test, body).Results()[n:]...)
}
