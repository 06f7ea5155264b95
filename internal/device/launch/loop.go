package launch

import (
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// MayWrap reports whether the last step of an scf.for may take its counter past the largest value of its type.
func MayWrap(op *ir.Op) bool {
	step, knownStep := op.Arg(2).ConstantInt()
	high, knownHigh := op.Arg(1).ConstantInt()
	if knownStep && step == 1 {
		return false
	}
	largest := int64(1)<<(min(op.Arg(0).Type().Width(), 32)-1) - 1
	return !knownStep || !knownHigh || step < 0 || high < 0 || high > largest-step
}

// AsWhile replaces an scf.for, before which b stands, with an scf.while whose counter does not wrap.
func AsWhile(b *ir.Builder, op *ir.Op) *ir.Op {
	less := arith.SLT
	if op.Attr("unsignedCmp") != nil {
		less = arith.ULT
	}
	test := func(inner *ir.Builder, args []*ir.Value) (*ir.Value, []*ir.Value) {
		return arith.Compare(inner, less, args[0], op.Arg(1)), args
	}
	body := func(inner *ir.Builder, args []*ir.Value) []*ir.Value {
		yielded := inner.MoveBody(op.Body(0), args...)
		step := op.Arg(2)
		if MayWrap(op) {
			step = arith.Binary(inner, arith.MinUI, step, arith.Binary(inner, arith.SubI, op.Arg(1), args[0]))
		}
		return append([]*ir.Value{arith.Binary(inner, arith.AddI, args[0], step)}, yielded...)
	}
	inits := append([]*ir.Value{op.Arg(0)}, op.Args()[3:]...)
	loop := scf.NewWhile(b, inits, test, body)
	op.ReplaceWith(loop.Results()[1:]...)
	return loop
}
