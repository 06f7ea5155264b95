package standalone

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// NarrowIndices shows the range analysis that an index among the arguments is passed in 32 bits.
func (b *Build) NarrowIndices(*ir.Op) {
	body := b.entry.Body(0)
	at := ir.AtStart(body, b.entry.Loc)
	for _, s := range b.Shader.Scalars {
		arg := body.Arg(s.Arg)
		if arg.Type() != ir.Index {
			continue
		}
		uses := slices.Collect(arg.Uses())
		var narrow *ir.Value
		if s.Way == abi.GridAxis {
			narrow = arith.Binary(at, arith.AndI, arg, arith.Idx(at, math.MaxInt32))
		} else {
			narrow = at.Value(arith.IndexCast, ir.Index, at.Value(arith.IndexCast, ir.I32, arg))
		}
		for _, use := range uses {
			use.Set(narrow)
		}
		checkOnHost(at, arith.Compare(at, arith.EQ, arg, narrow), s.Name+" must fit in 32 bits")
	}
}

// ChooseVersions keeps one of the two versions of a kernel that widening leaves to the host, the scf.if ops with the attribute mark.
// That is the one in 32 bits, whose condition becomes a limit, unless that would rule out negative numbers.
func ChooseVersions(module *ir.Op, mark string) {
	for op := range module.Walk() {
		if !op.Is(scf.If) || op.Attr(mark) == nil || op.Body(1) == nil {
			continue
		}
		inChunks := slices.ContainsFunc(slices.Collect(op.Body(1).Ops()), func(inner *ir.Op) bool { return inner.Is(scf.For) })
		at, chosen := ir.Before(op), op.Body(1)
		if inChunks || !checksSigned(op.Arg(0)) {
			checkOnHost(at, op.Arg(0), "the kernel computes its indices in 32 bits")
			chosen = op.Body(0)
		}
		op.ReplaceWith(at.MoveBody(chosen)...)
	}
}

// checksSigned reports whether a conjunction of comparisons is about some value that may be negative.
func checksSigned(condition *ir.Value) bool {
	op := condition.Op()
	if op.Is(arith.AndI) {
		return slices.ContainsFunc(op.Args(), checksSigned)
	}
	return op.Is(arith.CmpI) && !new(linear.Ranges).Of(op.Arg(0)).NonNegative()
}

// checkOnHost makes the plan check a condition. Until [Build.Close] has read them, each becomes a limit too.
func checkOnHost(at *ir.Builder, holds *ir.Value, text string) {
	at.New(cf.Assert, nil, holds).SetAttr("msg", ir.StringAttr(text))
}
