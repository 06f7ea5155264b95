// Package index defines MLIR's index dialect. Each op has a twin in package arith.
package index

import (
	"fmt"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

func init() {
	for name, twin := range map[string]*ir.OpDef{
		"add": arith.AddI, "sub": arith.SubI, "mul": arith.MulI, "divs": arith.DivSI,
		"divu": arith.DivUI, "ceildivs": arith.CeilDivSI, "ceildivu": arith.CeilDivUI, "floordivs": arith.FloorDivSI,
		"rems": arith.RemSI, "remu": arith.RemUI, "maxs": arith.MaxSI, "maxu": arith.MaxUI,
		"mins": arith.MinSI, "minu": arith.MinUI, "shl": arith.ShLI, "shrs": arith.ShRSI,
		"shru": arith.ShRUI, "and": arith.AndI, "or": arith.OrI, "xor": arith.XOrI,
	} {
		binary(name, twin)
	}
	cast("casts", arith.IndexCast)
	cast("castu", arith.IndexCastUI)
	constant("constant", ir.Index, "{attrs} {int value index}")
	constant("bool.constant", ir.I1, "{attrs} {attr value}")
}

// Twin returns the arith op that does what def does, with the same operands and results, or nil.
// The twin of Cmp also needs its [Predicate], and that of a constant its value.
func Twin(def *ir.OpDef) *ir.OpDef {
	twin, _ := def.Info.(*ir.OpDef)
	if def.Dialect() != "index" {
		return nil
	}
	return twin
}

func binary(name string, twin *ir.OpDef) {
	ir.Define(ir.OpDef{
		Name:     "index." + name,
		Operands: "lhs:index rhs:index",
		Results:  "result:index",
		Traits:   twin.Traits &^ ir.Elementwise,
		Syntax:   "{lhs}, {rhs} {attrs}",
		Eval:     twin.Eval,
		Info:     twin,
	})
}

func cast(name string, twin *ir.OpDef) {
	ir.Define(ir.OpDef{
		Name:     "index." + name,
		Operands: "input:int",
		Results:  "output:int",
		Traits:   ir.NoEffects,
		Syntax:   "{input} {attrs} : {type input} to {type output}",
		Check:    twin.Check,
		Eval:     twin.Eval,
		Info:     twin,
	})
}

func constant(name string, t *ir.Type, syntax string) {
	ir.Define(ir.OpDef{
		Name:    "index." + name,
		Results: "result:" + t.String(),
		Traits:  arith.Constant.Traits,
		Syntax:  syntax,
		Check:   arith.Constant.Check,
		Info:    arith.Constant,
	})
}

var predicates = strings.Fields(arith.Predicates)

func predicateAttr(i int) ir.Attr {
	return ir.DialectAttr{Name: "index", Body: "cmp_predicate " + predicates[i]}
}

// Predicate returns the comparison of a Cmp, or -1 if it has none.
func Predicate(op *ir.Op) arith.Predicate {
	for i := range predicates {
		if op.Attr("pred") == predicateAttr(i) {
			return arith.Predicate(i)
		}
	}
	return -1
}

// Cmp compares indices.
var Cmp = ir.Define(ir.OpDef{
	Name:     "index.cmp",
	Operands: "lhs:index rhs:index",
	Results:  "result:i1",
	Traits:   ir.NoEffects,
	Syntax:   "{pred}({lhs}, {rhs}) {attrs}",
	Fields: map[string]ir.Field{"pred": {
		Attrs: []string{"pred"},
		Parse: func(p *ir.Parser, op *ir.Op) { op.SetAttr("pred", predicateAttr(p.OneOf(predicates...))) },
		Print: func(p *ir.Printer, op *ir.Op) { p.Printf("%s", predicates[Predicate(op)]) },
	}},
	Check: func(op *ir.Op) error {
		if Predicate(op) < 0 {
			return fmt.Errorf("needs a predicate")
		}
		return nil
	},
	Eval: func(op *ir.Op, _ int) ir.ScalarFunc { return Predicate(op).Func(ir.Index) },
	Info: arith.CmpI,
})
