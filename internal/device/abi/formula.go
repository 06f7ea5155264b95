package abi

import (
	"math"
	"math/big"
	"slices"
)

// Op is an operation of a formula. Numbers have 64 bits, are signed, and wrap. A condition is 0 or 1.
type Op uint8

// The operations. A divisor is always positive, and the dividend of CeilDiv is not negative.
const (
	Const Op = iota
	Var
	Add
	Sub
	Mul
	Div
	CeilDiv
	Rem
	Min
	Max
	And
	Or
	Xor
	Power // of two, from 0 to 62
	Select
	// The rest are conditions.
	Truth
	Equal
	Less
	AtMost
	Not
	Both
	Either
)

// Formula is a function of the scalars of a shader, which the application computes.
type Formula struct {
	Op   Op
	Args []*Formula
	// Value is that of a Const or a Truth, and Scalar is what a Var stands for.
	Value  int64
	Scalar *Scalar
	// Lo and Hi bound it, given the limits that are checked before it is computed. MayWrap is set if they do not rule that out.
	Lo, Hi  int64
	MayWrap bool
}

// IsCondition reports whether f is true or false.
func (f *Formula) IsCondition() bool { return f.Op >= Truth }

// IsConst reports whether f is a plain number or truth.
func (f *Formula) IsConst() bool { return f.Op == Const || f.Op == Truth }

// Is reports whether f is the constant n.
func (f *Formula) Is(n int64) bool { return f.IsConst() && f.Value == n }

// Walk visits each distinct part of the formulas once, after its operands.
func Walk(visit func(*Formula), formulas ...*Formula) {
	seen := map[*Formula]bool{}
	var walk func(f *Formula)
	walk = func(f *Formula) {
		if !seen[f] {
			seen[f] = true
			for _, arg := range f.Args {
				walk(arg)
			}
			visit(f)
		}
	}
	for _, f := range formulas {
		walk(f)
	}
}

// Scalars returns those that f depends on.
func (f *Formula) Scalars() (scalars []*Scalar) {
	Walk(func(part *Formula) {
		if part.Op == Var {
			scalars = append(scalars, part.Scalar)
		}
	}, f)
	return scalars
}

// Eval computes f. Where a limit does not hold, the result means nothing.
func (f *Formula) Eval(scalars map[*Scalar]int64) int64 {
	values := map[*Formula]int64{}
	Walk(func(part *Formula) {
		var args [3]int64
		for i, arg := range part.Args {
			args[i] = values[arg]
		}
		switch {
		case part.IsConst():
			values[part] = part.Value
		case part.Op == Var:
			values[part] = scalars[part.Scalar]
		default:
			values[part] = apply(part.Op, args[0], args[1], args[2])
		}
	}, f)
	return values[f]
}

func apply(op Op, x, y, z int64) int64 {
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / max(y, 1)
	case CeilDiv:
		return apply(Div, x, y, 0) + min(apply(Rem, x, y, 0), 1)
	case Rem:
		return x % max(y, 1)
	case Min:
		return min(x, y)
	case Max:
		return max(x, y)
	case And, Both:
		return x & y
	case Or, Either:
		return x | y
	case Xor:
		return x ^ y
	case Power:
		return 1 << max(x, 0)
	case Not:
		return x ^ 1
	case Select:
		return [2]int64{z, y}[x]
	}
	if op == Equal && x == y || op == Less && x < y || op == AtMost && x <= y {
		return 1
	}
	return 0
}

// Formulas makes formulas in their simplest form, and equal ones only once. The zero value is ready to use.
type Formulas struct{ known map[formulaKey]*Formula }

type formulaKey struct {
	op     Op
	args   [3]*Formula
	value  int64
	scalar *Scalar
}

func (b *Formulas) intern(f *Formula) *Formula {
	key := formulaKey{op: f.Op, value: f.Value, scalar: f.Scalar}
	copy(key.args[:], f.Args)
	if b.known == nil {
		b.known = map[formulaKey]*Formula{}
	}
	if f.Op == Add || f.Op == Mul {
		if swapped := b.known[formulaKey{op: f.Op, args: [3]*Formula{f.Args[1], f.Args[0]}}]; swapped != nil {
			return swapped
		}
	}
	if b.known[key] == nil {
		b.known[key] = f
	}
	return b.known[key]
}

// Const returns a number.
func (b *Formulas) Const(n int64) *Formula {
	return b.intern(&Formula{Op: Const, Value: n, Lo: n, Hi: n})
}

// Truth returns the condition that always holds, for 1, or never, for 0.
func (b *Formulas) Truth(n int64) *Formula {
	return b.intern(&Formula{Op: Truth, Value: n, Lo: n, Hi: n})
}

// Var returns the value of a scalar, which its type keeps between lo and hi.
func (b *Formulas) Var(s *Scalar, lo, hi int64) *Formula {
	return b.intern(&Formula{Op: Var, Scalar: s, Lo: lo, Hi: hi})
}

// New returns op applied to args.
func (b *Formulas) New(op Op, args ...*Formula) *Formula {
	if slices.Contains([]Op{Add, Mul, Min, Max, And, Or, Xor, Equal, Both, Either}, op) && args[0].IsConst() {
		args = []*Formula{args[1], args[0]}
	}
	f := &Formula{Op: op, Args: args}
	if f.bound(); f.Lo == f.Hi && f.IsCondition() {
		return b.Truth(f.Lo)
	} else if f.Lo == f.Hi {
		return b.Const(f.Lo)
	}
	if simpler := b.simplify(op, args[0], args[min(1, len(args)-1)], args[len(args)-1]); simpler != nil {
		// Its own operands may not have had the narrower range that a limit gave to those of f.
		simpler.narrow(f.Lo, f.Hi)
		return simpler
	}
	return b.intern(f)
}

func (b *Formulas) simplify(op Op, x, y, z *Formula) *Formula {
	const small = 1 << 31
	// inner is the constant in x = x.Args[0] op inner, if both it and y are small.
	inner, nested := int64(0), len(x.Args) == 2 && x.Args[1].Op == Const && y.Op == Const && !x.MayWrap
	if nested {
		inner = x.Args[1].Value
		nested = max(inner, y.Value) < small && min(inner, y.Value) > -small
	}
	switch {
	case y.Is(0) && (op == Add || op == Sub || op == Or || op == Xor || op == Either),
		y.Is(1) && (op == Mul || op == Div || op == CeilDiv || op == Both),
		op == And && y.Op == Const && y.Value&(y.Value+1) == 0 && x.Lo >= 0 && x.Hi <= y.Value,
		op == Min && x.Hi <= y.Lo, op == Max && x.Lo >= y.Hi,
		x == y && (op == Min || op == Max || op == Both || op == Either):
		return x
	case op == Min && y.Hi <= x.Lo, op == Max && y.Lo >= x.Hi, op == Select && (x.Is(1) || y == z):
		return y
	case op == Select && x.Is(0):
		return z
	case op == Not && x.Op == Not:
		return x.Args[0]
	case x == y && (op == Equal || op == AtMost):
		return b.Truth(1)
	case op == Sub && y.Op == Const:
		return b.New(Add, x, b.Const(-y.Value))
	case op == Add && y.Op == Mul && y.Args[1].Is(-1):
		return b.New(Sub, x, y.Args[0])
	case !nested:
	case op == x.Op && (op == Add || op == Mul):
		return b.New(op, x.Args[0], b.Const(apply(op, inner, y.Value, 0)))
	case op == x.Op && (op == Div || op == CeilDiv):
		return b.New(op, x.Args[0], b.Const(inner*y.Value))
	case op == Div && x.Op == Add && inner >= y.Value-1 && x.Lo >= y.Value-1:
		return b.New(CeilDiv, b.New(Add, x.Args[0], b.Const(inner-y.Value+1)), y)
	case op == CeilDiv && x.Op == Mul && inner > 0 && y.Value%inner == 0 && x.Args[0].Lo >= 0:
		return b.New(CeilDiv, x.Args[0], b.Const(y.Value/inner))
	}
	return nil
}

// bound sets the range of f from those of its operands.
func (f *Formula) bound() {
	x, y, z := f.Args[0], f.Args[min(1, len(f.Args)-1)], f.Args[len(f.Args)-1]
	f.Lo, f.Hi = math.MinInt64, math.MaxInt64
	switch op := f.Op; {
	case op == Add || op == Sub || op == Mul:
		exact := map[Op]func(z, x, y *big.Int) *big.Int{Add: (*big.Int).Add, Sub: (*big.Int).Sub, Mul: (*big.Int).Mul}[op]
		f.corners(func(x, y int64) int64 {
			n := exact(new(big.Int), big.NewInt(x), big.NewInt(y))
			f.MayWrap = f.MayWrap || !n.IsInt64()
			return apply(op, x, y, 0)
		})
		if f.MayWrap && (x.Lo != x.Hi || y.Lo != y.Hi) {
			f.Lo, f.Hi = math.MinInt64, math.MaxInt64
		}
	case op == Select:
		f.Lo, f.Hi = min(y.Lo, z.Lo), max(y.Hi, z.Hi)
	case x.Lo == x.Hi && y.Lo == y.Hi || !slices.Contains([]Op{Rem, And, Or, Xor, Equal}, op): // the others are monotonic
		f.corners(func(x, y int64) int64 { return apply(op, x, y, 0) })
	case op == Equal:
		f.Lo, f.Hi = 0, apply(AtMost, max(x.Lo, y.Lo), min(x.Hi, y.Hi), 0)
	case op == Rem:
		f.Lo, f.Hi = max(min(x.Lo, 0), 1-y.Hi), min(max(x.Hi, 0), y.Hi-1)
	case op == And && y.Lo >= 0:
		f.Lo, f.Hi = 0, y.Hi
	case x.Lo >= 0 && y.Lo >= 0 && x.Hi+y.Hi >= 0:
		f.Lo, f.Hi = 0, x.Hi+y.Hi
	}
}

func (f *Formula) corners(value func(x, y int64) int64) {
	x, y := f.Args[0], f.Args[len(f.Args)-1]
	values := []int64{value(x.Lo, y.Lo), value(x.Lo, y.Hi), value(x.Hi, y.Lo), value(x.Hi, y.Hi)}
	f.Lo, f.Hi = slices.Min(values), slices.Max(values)
}

// Assume narrows the ranges of the parts of a condition, for the formulas that are computed only once it is known to hold.
func (f *Formula) Assume() {
	switch f.Op {
	case Both:
		f.Args[0].Assume()
		f.Args[1].Assume()
	case Less, AtMost:
		if x, y := f.Args[0], f.Args[1]; x.Lo < y.Hi {
			gap := int64(0)
			if f.Op == Less {
				gap = 1
			}
			x.narrow(x.Lo, y.Hi-gap)
			y.narrow(x.Lo+gap, y.Hi)
		}
	}
}

// narrow notes that f is between lo and hi, and what follows for a formula that f only adds a constant to.
func (f *Formula) narrow(lo, hi int64) {
	if f.Lo, f.Hi = max(f.Lo, lo), min(f.Hi, hi); f.Op == Add && f.Args[1].Op == Const && !f.MayWrap {
		f.Args[0].narrow(f.Lo-f.Args[1].Value, f.Hi-f.Args[1].Value)
	}
}
