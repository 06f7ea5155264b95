package arith

import (
	"math"

	"github.com/spvgen/spvgen/ir"
)

// The float ops. A float64 has enough bits that rounding its result again, to a narrower type, is exact for each of them.
var (
	AddF     = FloatBinary("arith.addf", func(x, y float64) float64 { return x + y }, ir.Commutative)
	SubF     = FloatBinary("arith.subf", func(x, y float64) float64 { return x - y }, 0)
	MulF     = FloatBinary("arith.mulf", func(x, y float64) float64 { return x * y }, ir.Commutative)
	DivF     = FloatBinary("arith.divf", func(x, y float64) float64 { return x / y }, 0)
	RemF     = FloatBinary("arith.remf", math.Mod, 0)
	MaximumF = FloatBinary("arith.maximumf", func(x, y float64) float64 { return max(x, y) }, ir.Commutative)
	MinimumF = FloatBinary("arith.minimumf", func(x, y float64) float64 { return min(x, y) }, ir.Commutative)
	MaxNumF  = FloatBinary("arith.maxnumf", ignoringNaN(math.Max), ir.Commutative)
	MinNumF  = FloatBinary("arith.minnumf", ignoringNaN(math.Min), ir.Commutative)
	NegF     = FloatUnary("arith.negf", func(x float64) float64 { return -x })
)

func init() {
	older := map[string]*ir.OpDef{"arith.maxf": MaximumF, "arith.minf": MinimumF}
	ir.DefineDialect("arith", ir.Dialect{Op: func(name string) *ir.OpDef { return older[name] }})
}

func ignoringNaN(f func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return f(x, y)
	}
}

// FloatUnary defines an op that computes f and rounds it to the type of its operand.
func FloatUnary(name string, f func(x float64) float64) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "operand:same(result)",
		Results:  "result:float",
		Traits:   Pure,
		Syntax:   "{operand}" + FastMath + " {attrs} : {type result}",
		Eval: ByType(func(_, t *ir.Type) ir.ScalarFunc {
			return func(x, _, _ uint64) uint64 { return t.FloatBits(f(t.FloatValue(x))) }
		}),
	})
}

// FloatBinary defines an op that computes f and rounds it to the type of its operands.
func FloatBinary(name string, f func(x, y float64) float64, traits ir.Traits) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "lhs:same(result) rhs:same(result)",
		Results:  "result:float",
		Traits:   Pure | traits,
		Syntax:   "{lhs}, {rhs}" + FastMath + " {attrs} : {type result}",
		Eval: ByType(func(_, t *ir.Type) ir.ScalarFunc {
			if t != ir.F32 {
				return func(x, y, _ uint64) uint64 { return t.FloatBits(f(t.FloatValue(x), t.FloatValue(y))) }
			}
			// The interpreter spends most of its time here.
			return func(x, y, _ uint64) uint64 {
				v := f(float64(math.Float32frombits(uint32(x))), float64(math.Float32frombits(uint32(y))))
				return uint64(math.Float32bits(float32(v)))
			}
		}),
	})
}
