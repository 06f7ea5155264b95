package arith

import (
	"math/bits"

	"github.com/spvgen/spvgen/ir"
)

// The integer ops. Results wrap around. Division by zero gives zero, and a shift by the width or more shifts all bits out.
var (
	AddI = intBinary("addi", overflow, ir.Commutative, unsigned(func(x, y uint64) uint64 { return x + y }), neutral(0), foldAdd)
	SubI = intBinary("subi", overflow, 0, unsigned(func(x, y uint64) uint64 { return x - y }), neutral(0), foldSub)
	MulI = intBinary("muli", overflow, ir.Commutative, unsigned(func(x, y uint64) uint64 { return x * y }), neutral(1), absorbing(0))

	DivSI      = intBinary("divsi", exact, ir.Divides, signed(divide(func(x, y int64) int64 { return x / y })), neutral(1))
	DivUI      = intBinary("divui", exact, ir.Divides, unsigned(divide(func(x, y uint64) uint64 { return x / y })), neutral(1))
	RemSI      = intBinary("remsi", "", ir.Divides, signed(divide(func(x, y int64) int64 { return x % y })))
	RemUI      = intBinary("remui", "", ir.Divides, unsigned(divide(func(x, y uint64) uint64 { return x % y })))
	FloorDivSI = intBinary("floordivsi", "", ir.Divides, signed(divide(floorDiv)), neutral(1))
	CeilDivSI  = intBinary("ceildivsi", "", ir.Divides, signed(divide(ceilDiv)), neutral(1))
	CeilDivUI  = intBinary("ceildivui", "", ir.Divides, unsigned(divide(func(x, y uint64) uint64 { return x/y + Bit(x%y != 0) })), neutral(1))

	AndI = intBinary("andi", "", ir.Commutative, unsigned(func(x, y uint64) uint64 { return x & y }), neutral(-1), absorbing(0), idempotent)
	OrI  = intBinary("ori", "", ir.Commutative, unsigned(func(x, y uint64) uint64 { return x | y }), neutral(0), absorbing(-1), idempotent)
	XOrI = intBinary("xori", "", ir.Commutative, unsigned(func(x, y uint64) uint64 { return x ^ y }), neutral(0), foldXor)

	ShLI  = intBinary("shli", overflow, 0, unsigned(func(x, y uint64) uint64 { return x << y }), neutral(0))
	ShRUI = intBinary("shrui", exact, 0, unsigned(func(x, y uint64) uint64 { return x >> y }), neutral(0))
	ShRSI = intBinary("shrsi", exact, 0, signed(func(x, y int64) int64 { return x >> uint64(y) }), neutral(0))

	MaxSI = intBinary("maxsi", "", ir.Commutative, signed(func(x, y int64) int64 { return max(x, y) }), idempotent)
	MinSI = intBinary("minsi", "", ir.Commutative, signed(func(x, y int64) int64 { return min(x, y) }), idempotent)
	MaxUI = intBinary("maxui", "", ir.Commutative, unsigned(func(x, y uint64) uint64 { return max(x, y) }), neutral(0), idempotent)
	MinUI = intBinary("minui", "", ir.Commutative, unsigned(func(x, y uint64) uint64 { return min(x, y) }), absorbing(0), idempotent)
)

// A folder returns what op equals when its operands are x and y, or nil.
type folder func(op *ir.Op, x, y *ir.Value) *ir.Value

func intBinary(name, flags string, traits ir.Traits, eval func(_, t *ir.Type) ir.ScalarFunc, folders ...folder) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     "arith." + name,
		Operands: "lhs:same(result) rhs:same(result)",
		Results:  "result:int",
		Traits:   Pure | traits,
		Syntax:   "{lhs}, {rhs}" + flags + " {attrs} : {type result}",
		Eval:     ByType(eval),
		Fold: func(op *ir.Op) *ir.Value {
			for _, fold := range folders {
				v := fold(op, op.Arg(0), op.Arg(1))
				if v == nil && op.Has(ir.Commutative) {
					v = fold(op, op.Arg(1), op.Arg(0))
				}
				if v != nil {
					return v
				}
			}
			return nil
		},
	})
}

func unsigned(f func(x, y uint64) uint64) func(_, t *ir.Type) ir.ScalarFunc {
	return func(_, t *ir.Type) ir.ScalarFunc {
		mask := t.IntBits(-1)
		return func(x, y, _ uint64) uint64 { return f(x, y) & mask }
	}
}

func signed(f func(x, y int64) int64) func(_, t *ir.Type) ir.ScalarFunc {
	return func(_, t *ir.Type) ir.ScalarFunc {
		return func(x, y, _ uint64) uint64 { return t.IntBits(f(t.IntValue(x), t.IntValue(y))) }
	}
}

func divide[T int64 | uint64](f func(x, y T) T) func(x, y T) T {
	return func(x, y T) T {
		if y == 0 {
			return 0
		}
		return f(x, y)
	}
}

func floorDiv(x, y int64) int64 { return x/y - int64(Bit(x%y != 0 && (x < 0) != (y < 0))) }

func ceilDiv(x, y int64) int64 { return x/y + int64(Bit(x%y != 0 && (x < 0) == (y < 0))) }

// x op n => x
func neutral(n int64) folder {
	return func(_ *ir.Op, x, y *ir.Value) *ir.Value {
		if is(y, n) {
			return x
		}
		return nil
	}
}

// x op n => n
func absorbing(n int64) folder {
	return func(_ *ir.Op, _, y *ir.Value) *ir.Value {
		if is(y, n) {
			return y
		}
		return nil
	}
}

// x op x => x
func idempotent(_ *ir.Op, x, y *ir.Value) *ir.Value {
	if x == y {
		return x
	}
	return nil
}

// (a - y) + y => a
func foldAdd(_ *ir.Op, x, y *ir.Value) *ir.Value {
	if inner := x.Op(); inner != nil && inner.Name() == "arith.subi" && inner.Arg(1) == y {
		return inner.Arg(0)
	}
	return nil
}

// (a + y) - y => a
func foldSub(_ *ir.Op, x, y *ir.Value) *ir.Value { return otherOperand(x.DefinedBy(AddI), y) }

// (a ^ y) ^ y => a
func foldXor(op *ir.Op, x, y *ir.Value) *ir.Value { return otherOperand(x.DefinedBy(op.Def), y) }

func otherOperand(op *ir.Op, v *ir.Value) *ir.Value {
	for i := 0; op != nil && i < 2; i++ {
		if op.Arg(i) == v {
			return op.Arg(1 - i)
		}
	}
	return nil
}

// The ops that also return what does not fit in the first result.
var (
	AddUIExtended = extended("addui_extended", "sum:int overflow:bools(sum)", "sum", "{type sum}, {type overflow}",
		func(t *ir.Type, x, y uint64) [2]uint64 {
			sum := t.IntBits(int64(x + y))
			return [2]uint64{sum, Bit(sum < x)}
		})
	MulUIExtended = extended("mului_extended", "low:int high:same(low)", "low", "{type low}",
		func(t *ir.Type, x, y uint64) [2]uint64 {
			high, low := bits.Mul64(x, y)
			return halves(t, high, low)
		})
	MulSIExtended = extended("mulsi_extended", "low:int high:same(low)", "low", "{type low}",
		func(t *ir.Type, x, y uint64) [2]uint64 {
			a, b := t.IntValue(x), t.IntValue(y)
			high, low := bits.Mul64(uint64(a), uint64(b))
			return halves(t, high-uint64(a>>63&b)-uint64(b>>63&a), low)
		})
)

func extended(name, results, first, types string, f func(t *ir.Type, x, y uint64) [2]uint64) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     "arith." + name,
		Operands: "lhs:same(" + first + ") rhs:same(" + first + ")",
		Results:  results,
		Traits:   Pure | ir.Commutative,
		Syntax:   "{lhs}, {rhs} {attrs} : " + types,
		Eval: func(op *ir.Op, result int) ir.ScalarFunc {
			if !computable(op) {
				return nil
			}
			t := op.Arg(0).Type().Elem()
			return func(x, y, _ uint64) uint64 { return f(t, x, y)[result] }
		},
	})
}

// halves cuts a 128-bit product into two values of type t.
func halves(t *ir.Type, high, low uint64) [2]uint64 {
	return [2]uint64{t.IntBits(int64(low)), t.IntBits(int64(high<<(64-t.Width()) | low>>t.Width()))}
}

// UnsafeDivision reports whether op divides integers by anything but a positive constant.
func UnsafeDivision(op *ir.Op) bool {
	if !op.Has(ir.Divides) {
		return false
	}
	divisor, _ := op.Arg(1).ConstantInt()
	return divisor <= 0
}
