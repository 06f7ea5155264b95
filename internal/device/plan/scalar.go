package plan

import (
	"github.com/spvgen/spvgen/internal/device/hostop"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// comparisons is indexed by the predicate of arith.cmpi.
var comparisons = [...]program.Op{
	program.OpEQ, program.OpNE, program.OpSLT, program.OpSLE, program.OpSGT,
	program.OpSGE, program.OpULT, program.OpULE, program.OpUGT, program.OpUGE,
}

// integer returns the result of a step with one or two operands.
func (w *writer) integer(op program.Op, bits int, in ...program.Reg) program.Reg {
	key := sum{op, bits, in[0], in[len(in)-1]}
	r, ok := w.sums[key]
	if !ok {
		r = w.scalar(program.Step{Op: op, Bits: bits, In: in})
	}
	if w.sums != nil {
		w.sums[key] = r
	}
	return r
}

// sum identifies an integer step.
type sum struct {
	op   program.Op
	bits int
	x, y program.Reg
}

// times returns the product of two sizes.
func (w *writer) times(x, y program.Reg) program.Reg {
	a, knownX := w.known[x]
	b, knownY := w.known[y]
	switch {
	case knownX && knownY:
		return w.constant(a * b)
	case knownX && a == 1:
		return y
	case knownY && b == 1:
		return x
	}
	return w.integer(program.OpMulI, 64, x, y)
}

// plus returns the sum of two sizes.
func (w *writer) plus(x, y program.Reg) program.Reg {
	a, knownX := w.known[x]
	b, knownY := w.known[y]
	switch {
	case knownX && knownY:
		return w.constant(a + b)
	case knownX && a == 0:
		return y
	}
	return w.integer(program.OpAddI, 64, x, y)
}

// arithmetic writes an op that hostop.IsScalar accepts.
func (w *writer) arithmetic(op *ir.Op) {
	in := w.regs(op.Args())
	from, to := op.Arg(0).Type().Width(), op.Result(0).Type().Width()
	r := in[0] // which serves for a bitcast and a zero extension
	switch op.Def {
	case arith.CmpI:
		r = w.integer(comparisons[op.IntAttr("predicate")], from, in...)
	case arith.Select:
		r = w.scalar(program.Step{Op: program.OpSelect, In: in})
	case arith.ExtSI, arith.IndexCast, arith.ExtUI, arith.IndexCastUI, arith.TruncI, arith.Bitcast:
		extends := to > from && op.Is(arith.ExtSI, arith.IndexCast)
		if extends {
			r = w.integer(program.OpExtSI, from, r)
		}
		if to < from || extends && to < 64 {
			r = w.integer(program.OpTruncI, to, r)
		}
	case arith.SIToFP:
		r = w.scalar(program.Step{Op: program.OpSIToFP, In: []program.Reg{w.integer(program.OpExtSI, from, r)}})
	case arith.AddF, arith.SubF, arith.MulF, arith.DivF, arith.TruncF:
		r = w.scalar(program.Step{Op: hostop.Float[op.Def], In: in})
	case arith.MulSIExtended:
		r = w.integer(program.OpMulI, to, in...)
		w.scalars[op.Result(1)] = w.integer(program.OpMulHighSI, to, in...)
	case arith.MulUIExtended:
		r = w.integer(program.OpMulI, to, in...)
		w.scalars[op.Result(1)] = w.integer(program.OpMulHighUI, to, in...)
	case arith.AddUIExtended:
		r = w.integer(program.OpAddI, to, in...)
		w.scalars[op.Result(1)] = w.integer(program.OpULT, to, r, in[0])
	default:
		s := program.Step{Op: hostop.Binary[op.Def], Bits: to, In: in}
		if hostop.MayFail(op) {
			s.Loc = op.Loc.String()
		}
		r = w.scalar(s)
	}
	w.scalars[op.Result(0)] = r
}
