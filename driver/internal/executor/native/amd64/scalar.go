package amd64

import (
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/driver/internal/executor/native/regalloc"
	"github.com/spvgen/spvgen/driver/internal/executor/native/x86"
)

// The upper half of a register that holds a word is always 0.

var (
	arithmetic = map[low.Op]x86.General{low.And: x86.And, low.Or: x86.Or, low.Xor: x86.Xor, low.Add: x86.Add, low.Sub: x86.Sub, low.Mul: x86.Imul}
	shiftsBy   = map[low.Op]x86.General{low.ShlN: x86.ShlBy, low.ShrN: x86.ShrBy, low.SarN: x86.SarBy}
	shifts     = map[low.Op]x86.Vector{low.Shl: x86.Shlx, low.Shr: x86.Shrx, low.Sar: x86.Sarx}
	// loses is the condition under which the second argument is the result.
	loses = map[low.Op]x86.Cond{low.UMin: x86.Above, low.UMax: x86.Below, low.SMin: x86.Greater, low.SMax: x86.Less}
)

func isConstant(p regalloc.Place) bool { return p.Node != nil && p.Op == low.Const }

// loadScalar leaves the flags as they are.
func (e *emitter) loadScalar(r x86.Reg, p regalloc.Place) {
	switch {
	case p.Reg == regalloc.Reg(r):
	case isConstant(p):
		e.Do(x86.StoreConstant, 0, x86.R(r), int32(p.N))
	case p.Node != nil && p.Op == low.Input:
		e.Do(x86.Load, r, e.operand(p), 0)
	default:
		e.Do(x86.Load.Wide(), r, e.operand(p), 0)
	}
}

// inRegister returns the register of a scalar, or loads it into another.
func (e *emitter) inRegister(p regalloc.Place, spare x86.Reg) x86.Reg {
	if p.Reg != regalloc.Memory {
		return reg(p)
	}
	e.loadScalar(spare, p)
	return spare
}

func (e *emitter) combine(g x86.General, r x86.Reg, p regalloc.Place) {
	if isConstant(p) {
		e.Do(g.With(int32(p.N)), 0, x86.R(r), int32(p.N))
	} else {
		e.Do(g, r, e.operand(p), 0)
	}
}

// test sets the flags, and returns the condition that stands for c.
func (e *emitter) test(c low.Cond, args []regalloc.Place) x86.Cond {
	switch x := args[0]; {
	case x.Class == low.Scalar:
		e.combine(x86.Cmp, e.inRegister(x, x86.AX), args[1])
	case e.wide():
		e.Vec(x86.Kortestw, x86.Args{First: reg(x), O: e.operand(x)})
	default:
		e.unary(x86.Vtestps, reg(x), e.operand(x))
	}
	return [...]x86.Cond{x86.Equal, x86.Below, x86.Less}[c>>1] ^ x86.Cond(c&1)
}

func (e *emitter) scalar(to regalloc.Place, args []regalloc.Place) {
	r, x, y := reg(to), args[0], args[len(args)-1]
	if to.Op.Commutes() && y.Reg == to.Reg {
		x, y = y, x
	}
	// work is where the result can grow without harm to the last argument.
	work := r
	if y.Reg == to.Reg && x.Reg != to.Reg {
		work = x86.AX
	}
	switch op := to.Op; {
	case op == low.Add && isConstant(y):
		e.Do(x86.Lea, r, x86.At(e.inRegister(x, r), int(int32(y.N))), 0)
	case op == low.Add && x.Reg != regalloc.Memory && y.Reg != regalloc.Memory:
		e.Do(x86.Lea, r, x86.At(reg(x), 0).Plus(reg(y), 1), 0)
	case op == low.Mul && isConstant(y):
		e.Do(x86.ImulBy, r, e.operand(x), int32(y.N))
	case op <= low.Mul:
		e.loadScalar(work, x)
		e.combine(arithmetic[op], work, y)
	case op <= low.SMax:
		e.loadScalar(work, x)
		e.combine(x86.Cmp, work, y)
		e.Do(x86.MoveIf(loses[op]), work, e.operand(y), 0)
	case op <= low.Sar:
		e.Vec(shifts[op], x86.Args{First: work, Second: e.inRegister(y, x86.CX), O: e.operand(x)})
	case op <= low.SarN:
		e.loadScalar(r, x)
		e.Do(shiftsBy[op], 0, x86.R(r), int32(to.N))
	case op == low.MulHigh:
		e.loadScalar(x86.AX, x)
		e.Do(x86.Mul, 0, e.operand(y), 0)
		work = x86.DX
	case op == low.UDiv:
		e.loadScalar(x86.AX, x)
		e.Do(x86.Xor, x86.DX, x86.R(x86.DX), 0)
		e.Do(x86.Div, 0, e.operand(y), 0)
		work = x86.AX
	case op == low.Compare:
		e.Do(x86.SetIf(e.test(to.N, args)), 0, x86.R(x86.AX), 0)
		e.Do(x86.Load8, work, x86.R(x86.AX), 0)
	case op == low.Select:
		cond := e.test(to.N, args)
		e.loadScalar(x86.AX, y)
		e.Do(x86.MoveIf(cond), x86.AX, e.operand(args[2]), 0)
		work = x86.AX
	case op == low.First:
		e.Vec(x86.VmovdTo, x86.Args{Size: 16, First: reg(x), O: x86.R(work)})
	}
	if work != r {
		e.Do(x86.Load, r, x86.R(work), 0)
	}
}
