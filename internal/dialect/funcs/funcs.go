// Package funcs defines MLIR's func dialect.
package funcs

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// Func is a function. A declaration has an empty region.
var Func = ir.Define(ir.OpDef{
	Name:    "func.func",
	Regions: 1,
	Traits:  ir.Isolated,
	Props:   append([]string{"sym_visibility", "no_inline"}, SignatureAttrs...),
	Parse: func(p *ir.Parser, op *ir.Op) {
		if !p.Peek("@") {
			visibilities := []string{"public", "private", "nested"}
			op.SetAttr("sym_visibility", ir.StringAttr(visibilities[p.OneOf(visibilities...)]))
		}
		params := parseSignature(p, op)
		p.KeywordAttrs(op)
		if p.Peek("{") && !p.Peek("{-#") {
			p.Region(op, params)
		} else {
			op.AddRegion()
		}
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		if visibility := op.StringAttr("sym_visibility"); visibility != "" {
			p.Printf(" %s", visibility)
		}
		printSignature(p, op)
		p.KeywordAttrs(op, append([]string{"sym_visibility"}, SignatureAttrs...)...)
		if op.Body(0) != nil {
			p.Region(op.Region(0), ir.HideArgs)
		}
	},
	Check: checkFunc,
})

func checkFunc(op *ir.Op) error {
	if err := CheckSignature(op); err != nil {
		return err
	}
	if parent := op.Parent(); parent != nil && !parent.Has(ir.SymbolTable) {
		return fmt.Errorf("must be in a module")
	}
	if body := op.Body(0); body != nil && len(body.Args()) != len(Type(op).Inputs()) {
		return fmt.Errorf("has type %v, but its body takes %v", Type(op), ir.TypesOf(body.Args()))
	}
	for _, block := range op.Region(0).Blocks() {
		if last := block.Last(); len(last.Successors) == 0 && last.Name() != "func.return" {
			return last.Errorf("cannot end a function")
		}
	}
	return nil
}

// Return leaves a function.
var Return = ir.Define(ir.OpDef{
	Name:     "func.return",
	Operands: "operands:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{attrs} {?}{operands} : {type operands}{/}",
	Check: func(op *ir.Op) error {
		if !op.Parent().Is(Func) {
			return fmt.Errorf("must be directly in a func.func")
		}
		if got, want := ir.TypesOf(op.Args()), Type(op.Parent()).Outputs(); !slices.Equal(got, want) {
			return fmt.Errorf("returns %v, but the function declares %v", got, want)
		}
		return nil
	},
})

// Call calls a function by its name.
var Call = ir.Define(ir.OpDef{
	Name:     "func.call",
	Operands: "operands:any...",
	Results:  "results:any...",
	Syntax:   "{attr callee}({operands}) {attrs} : {functype}",
	Props:    []string{"arg_attrs", "res_attrs", "no_inline"},
	Check: func(op *ir.Op) error {
		callee := Callee(op)
		if !callee.Is(Func) {
			return fmt.Errorf("calls %v, which is not a function of this module", op.Attr("callee"))
		}
		if t := ir.FuncType(ir.TypesOf(op.Args()), ir.TypesOf(op.Results())); callee.Attr("function_type") != t {
			return fmt.Errorf("has type %v, but %v has type %v", t, op.Attr("callee"), callee.Attr("function_type"))
		}
		return nil
	},
})

// Callee returns the function that a call names, or nil.
func Callee(call *ir.Op) *ir.Op {
	symbol, ok := call.Attr("callee").(ir.SymbolAttr)
	if !ok {
		return nil
	}
	return call.Resolve(symbol)
}
