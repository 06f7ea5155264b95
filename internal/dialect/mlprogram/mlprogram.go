// Package mlprogram defines the globals of MLIR's ml_program dialect.
package mlprogram

import (
	"cmp"
	"fmt"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// Global is a value with a name, which may be changed if it has the attribute is_mutable.
var Global = ir.Define(ir.OpDef{
	Name:   "ml_program.global",
	Syntax: "{visibility} {flag is_mutable mutable} {symbol sym_name}{?}({attr value}){/} : {attr type} {attrs}",
	Fields: map[string]ir.Field{"visibility": {
		Attrs: []string{"sym_visibility"},
		Parse: func(p *ir.Parser, op *ir.Op) {
			words := []string{"public", "private", "nested"}
			op.SetAttr("sym_visibility", ir.StringAttr(words[p.OneOf(words...)]))
		},
		Print: func(p *ir.Printer, op *ir.Op) { p.Printf("%s", cmp.Or(op.StringAttr("sym_visibility"), "public")) },
	}},
	Check: func(op *ir.Op) error {
		t, ok := op.Attr("type").(*ir.Type)
		if !ok || op.Attr("is_mutable") == nil && op.Attr("value") == nil {
			return fmt.Errorf("needs a type, and a value unless it is mutable")
		}
		if given := arith.TypeOf(op.Attr("value")); given != nil && !shaped.Compatible(given, t) {
			return fmt.Errorf("has a value of type %v, not %v", given, t)
		}
		return nil
	},
})

// GlobalLoad reads a global, and GlobalLoadConst one that is not mutable.
var (
	GlobalLoad      = load("ml_program.global_load", ir.ReadOnly)
	GlobalLoadConst = load("ml_program.global_load_const", ir.NoEffects)
)

func load(name string, traits ir.Traits) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:    name,
		Results: "result:any",
		Traits:  traits,
		Syntax:  "{attr global} : {type result} {attrs}",
		Check: func(op *ir.Op) error {
			if err := checkAccess(op, op.Result(0).Type()); err != nil {
				return err
			}
			if traits == ir.NoEffects && GlobalOf(op).Attr("is_mutable") != nil {
				return fmt.Errorf("cannot read %v, which is mutable", op.Attr("global"))
			}
			return nil
		},
	})
}

// GlobalStore changes a mutable global.
var GlobalStore = ir.Define(ir.OpDef{
	Name:     "ml_program.global_store",
	Operands: "value:any",
	Syntax:   "{attr global} = {value} : {type value} {attrs}",
	Check: func(op *ir.Op) error {
		if err := checkAccess(op, op.Arg(0).Type()); err != nil {
			return err
		}
		if GlobalOf(op).Attr("is_mutable") == nil {
			return fmt.Errorf("cannot change %v, which is not mutable", op.Attr("global"))
		}
		return nil
	},
})

// GlobalOf returns the op that a load or store names, or nil.
func GlobalOf(op *ir.Op) *ir.Op {
	name, ok := op.Attr("global").(ir.SymbolAttr)
	if !ok {
		return nil
	}
	return op.Resolve(name)
}

func checkAccess(op *ir.Op, t *ir.Type) error {
	global := GlobalOf(op)
	if !global.Is(Global) {
		return fmt.Errorf("names %v, which is not an ml_program.global of this module", op.Attr("global"))
	}
	if global.Attr("type") != t {
		return fmt.Errorf("has type %v, but %v has type %v", t, op.Attr("global"), global.Attr("type"))
	}
	return nil
}
