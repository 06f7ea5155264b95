package amd64

import (
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/driver/internal/executor/native/regalloc"
	"github.com/spvgen/spvgen/driver/internal/executor/native/x86"
)

// An atomic has what it has read in AX, its place in CX and the lane in DX. It borrows these too.
const (
	// waiting has the lanes that are not done, and later those that come after the lane.
	waiting, later = x86.BX, x86.BP
	// current is what the lanes so far have made of the value.
	current, operand, half = x86.SI, x86.DI, x86.R8
)

var borrowed = []x86.Reg{waiting, later, current, operand, half}

// scalarOps has the operation of each change that integers have one for.
var scalarOps = map[low.Change]low.Op{
	low.Sum: low.Add, low.BitsAnd: low.And, low.BitsOr: low.Or, low.BitsXor: low.Xor,
	low.LeastUnsigned: low.UMin, low.MostUnsigned: low.UMax, low.LeastSigned: low.SMin, low.MostSigned: low.SMax,
}

// atomic writes the code of one.
type atomic struct {
	*emitter
	*low.Node
}

func (a atomic) emit(args []regalloc.Place) {
	a.unary(x86.VmovupsTo, reg(args[0]), a.inFrame(a.own+stagedOffsets))
	a.laneBits(args[1])
	a.eachBorrowed(x86.Store)
	next, done := a.NewLabel(), a.NewLabel()
	a.Do(x86.Load, waiting, x86.R(x86.AX), 0)
	a.Set(next)
	a.Do(x86.Tzcnt, x86.DX, x86.R(waiting), 0)
	a.JumpIf(x86.Below, done)
	a.Do(x86.Load, x86.CX, a.stagedOffset(), 0)
	a.Do(x86.Add.Wide(), x86.CX, a.inFrame(low.RegionAt(int(a.N))), 0)
	if a.Locked && a.Change != low.Sum {
		a.exchangeRun()
	} else {
		a.single()
	}
	a.Jump(next)
	a.Set(done)
	a.eachBorrowed(x86.Load)
}

func (a atomic) eachBorrowed(move x86.General) {
	for _, r := range borrowed {
		a.Do(move.Wide(), r, a.inFrame(a.own+savedScalars+8*int(r)), 0)
	}
}

// do adds an instruction as wide as the values.
func (a atomic) do(g x86.General, r x86.Reg, o x86.Operand) {
	if a.Bytes == 8 {
		g = g.Wide()
	}
	a.Do(g, r, o, 0)
}

// single takes one lane.
func (a atomic) single() {
	if place := x86.At(x86.CX, 0); a.Locked {
		a.take(current, 1)
		a.do(x86.LockXadd, current, place)
		a.give()
	} else {
		a.do(x86.Load, current, place)
		a.give()
		a.change()
		a.do(x86.Store, current, place)
	}
	a.Vec(x86.Blsr, x86.Args{First: waiting, O: x86.R(waiting)})
}

// exchangeRun takes the lanes that follow each other at one place. They change its value in a register, and it is then
// exchanged once, or not at all if it has stayed the same.
func (a atomic) exchangeRun() {
	place := x86.At(x86.CX, 0)
	retry, lane, exchange, done := a.NewLabel(), a.NewLabel(), a.NewLabel(), a.NewLabel()
	a.do(x86.Load, x86.AX, place)
	a.Set(retry)
	a.do(x86.Load, current, x86.R(x86.AX))
	a.Do(x86.Load, later, x86.R(waiting), 0)
	a.Do(x86.Tzcnt, x86.DX, x86.R(later), 0)
	a.Set(lane)
	a.give()
	a.change()
	a.Do(x86.Load, half, a.stagedOffset(), 0)
	a.Vec(x86.Blsr, x86.Args{First: later, O: x86.R(later)})
	a.JumpIf(x86.Equal, exchange)
	a.Do(x86.Tzcnt, x86.DX, x86.R(later), 0)
	a.Do(x86.Cmp, half, a.stagedOffset(), 0)
	a.JumpIf(x86.Equal, lane)
	a.Set(exchange)
	a.do(x86.Cmp, current, x86.R(x86.AX))
	a.JumpIf(x86.Equal, done)
	a.do(x86.LockCmpxchg, current, place)
	a.JumpIf(x86.Equal^1, retry)
	a.Set(done)
	a.Do(x86.Load, waiting, x86.R(later), 0)
}

// exchanged returns the lane's word in a vector of the frame's exchange.
func (a atomic) exchanged(vector int) x86.Operand { return a.exchange(vector).Plus(x86.DX, 4) }

// take loads an argument.
func (a atomic) take(r x86.Reg, arg int) {
	if a.Do(x86.Load, r, a.exchanged(2*arg), 0); a.Bytes == 8 {
		a.Do(x86.Load, half, a.exchanged(2*arg+1), 0)
		a.Do(x86.ShlBy.Wide(), 0, x86.R(half), 32)
		a.do(x86.Or, r, x86.R(half))
	}
}

// give makes the current value the lane's result.
func (a atomic) give() {
	if a.Do(x86.Store, current, a.exchanged(0), 0); a.Bytes == 8 {
		a.do(x86.Load, half, x86.R(current))
		a.Do(x86.ShrBy.Wide(), 0, x86.R(half), 32)
		a.Do(x86.Store, half, a.exchanged(1), 0)
	}
}

// change applies the lane's arguments to the current value.
func (a atomic) change() {
	switch op := scalarOps[a.Change]; {
	case a.Change == low.Keep:
	case a.Change == low.Replace:
		a.take(current, 1)
	case a.Change == low.ReplaceIfEqual:
		differs := a.NewLabel()
		a.take(operand, 2)
		a.do(x86.Cmp, current, x86.R(operand))
		a.JumpIf(x86.Equal^1, differs)
		a.take(current, 1)
		a.Set(differs)
	case a.Change >= low.FloatSum:
		a.take(operand, 1)
		a.changeFloat()
	case op < low.UMin:
		a.take(operand, 1)
		a.do(arithmetic[op], current, x86.R(operand))
	default:
		a.take(operand, 1)
		a.do(x86.Cmp, current, x86.R(operand))
		a.do(x86.MoveIf(loses[op]), current, x86.R(operand))
	}
}

func (a atomic) changeFloat() {
	from, to, add, compare := x86.Vmovd, x86.VmovdTo, x86.Vaddss, x86.Vucomiss
	if a.Bytes == 8 {
		from, to, add, compare = x86.VmovqGeneral, x86.VmovqToGeneral, x86.Vaddsd, x86.Vucomisd
	}
	apply := func(v x86.Vector, second x86.Reg, o x86.Operand) {
		a.Vec(v, x86.Args{Size: 16, First: a.spare, Second: second, O: o})
	}
	// There is but one spare vector, so the second value passes through memory.
	x, y, staged := current, operand, a.inFrame(a.own+staging)
	if a.Change == low.MostFloat {
		x, y = y, x
	}
	a.do(x86.Store, y, staged)
	if apply(from, 0, x86.R(x)); a.Change == low.FloatSum {
		apply(add, a.spare, staged)
		apply(to, 0, x86.R(current))
		return
	}
	apply(compare, 0, staged)
	apply(from, 0, x86.R(current))
	a.do(x86.MoveIf(x86.Above), current, x86.R(operand))
	apply(compare, 0, x86.R(a.spare))
	a.do(x86.MoveIf(x86.Unordered), current, x86.R(operand))
}
