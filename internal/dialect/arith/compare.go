package arith

import (
	"cmp"
	"math"

	"github.com/spvgen/spvgen/ir"
)

// Predicate is the "predicate" attribute of CmpI.
type Predicate int64

// The integer comparisons.
const (
	EQ Predicate = iota
	NE
	SLT
	SLE
	SGT
	SGE
	ULT
	ULE
	UGT
	UGE
)

// FloatPredicate is the "predicate" attribute of CmpF.
type FloatPredicate int64

// The float comparisons. With a NaN, the ordered ones are false and the unordered ones true.
const (
	AlwaysFalse FloatPredicate = iota
	OEQ
	OGT
	OGE
	OLT
	OLE
	ONE
	ORD
	UEQ
	FUGT
	FUGE
	FULT
	FULE
	UNE
	UNO
	AlwaysTrue
)

// Predicates lists the words for the values of Predicate, in order.
const Predicates = "eq ne slt sle sgt sge ult ule ugt uge"

// A comparison is the set of outcomes for which it holds.
const (
	less = 1 << iota
	equal
	greater
	unordered
)

var intOutcomes = [...]uint64{
	EQ: equal, NE: less | greater,
	SLT: less, SLE: less | equal, SGT: greater, SGE: greater | equal,
	ULT: less, ULE: less | equal, UGT: greater, UGE: greater | equal,
}

var floatOutcomes = [...]uint64{
	OEQ: equal, OGT: greater, OGE: greater | equal, OLT: less, OLE: less | equal, ONE: less | greater, ORD: less | equal | greater,
	UEQ: unordered | equal, FUGT: unordered | greater, FUGE: unordered | greater | equal,
	FULT: unordered | less, FULE: unordered | less | equal, UNE: unordered | less | greater,
	UNO: unordered, AlwaysTrue: unordered | less | equal | greater,
}

// Func returns the function that compares two values of the integer type t.
func (p Predicate) Func(t *ir.Type) ir.ScalarFunc {
	outcomes, flip := intOutcomes[p], uint64(0)
	if p < ULT {
		flip = 1 << (t.Width() - 1) // maps signed order to unsigned order
	}
	return func(x, y, _ uint64) uint64 { return outcomes >> (cmp.Compare(x^flip, y^flip) + 1) & 1 }
}

// Holds compares two floats.
func (p FloatPredicate) Holds(x, y float64) bool {
	if math.IsNaN(x) || math.IsNaN(y) {
		return floatOutcomes[p]&unordered != 0
	}
	return floatOutcomes[p]>>(cmp.Compare(x, y)+1)&1 != 0
}

// CmpI compares integers.
var CmpI = ir.Define(ir.OpDef{
	Name:     "arith.cmpi",
	Operands: "lhs:int rhs:same(lhs)",
	Results:  "result:bools(lhs)",
	Traits:   Pure,
	Syntax:   "{enum predicate " + Predicates + "}, {lhs}, {rhs} {attrs} : {type lhs}",
	Eval: func(op *ir.Op, _ int) ir.ScalarFunc {
		if !computable(op) {
			return nil
		}
		return Predicate(op.IntAttr("predicate")).Func(op.Arg(0).Type().Elem())
	},
})

// CmpF compares floats.
var CmpF = ir.Define(ir.OpDef{
	Name:     "arith.cmpf",
	Operands: "lhs:float rhs:same(lhs)",
	Results:  "result:bools(lhs)",
	Traits:   Pure,
	Syntax: "{enum predicate false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true}, {lhs}, {rhs}" +
		FastMath + " {attrs} : {type lhs}",
	Eval: func(op *ir.Op, _ int) ir.ScalarFunc {
		if !computable(op) {
			return nil
		}
		t, p := op.Arg(0).Type().Elem(), FloatPredicate(op.IntAttr("predicate"))
		return func(x, y, _ uint64) uint64 { return Bit(p.Holds(t.FloatValue(x), t.FloatValue(y))) }
	},
})
