package memref

import (
	"fmt"

	"github.com/spvgen/spvgen/ir"
)

// Global is a buffer with a name. Its initial_value is dense, unit for "uninitialized", or missing for a declaration.
var Global = ir.Define(ir.OpDef{
	Name:   "memref.global",
	Syntax: "{visibility} {flag constant constant} {symbol sym_name} : {attr type} {?}= {initial}{/} {attrs}",
	Props:  []string{"alignment"},
	Fields: map[string]ir.Field{
		"visibility": {
			Attrs: []string{"sym_visibility"},
			Parse: func(p *ir.Parser, op *ir.Op) {
				if p.Peek(`"`) {
					op.SetAttr("sym_visibility", p.Attr())
				}
			},
			Print: func(p *ir.Printer, op *ir.Op) {
				if visibility := op.Attr("sym_visibility"); visibility != nil {
					p.Printf("%v", visibility)
				}
			},
		},
		"initial": {Attrs: []string{"initial_value"}, Parse: parseInitial, Print: printInitial},
	},
	Check: func(op *ir.Op) error {
		t := globalType(op)
		switch initial := op.Attr("initial_value").(type) {
		case nil, ir.UnitAttr:
			return nil
		case *ir.DenseAttr:
			if initial.Type == ir.TensorType(t.Elem(), t.Shape()...) {
				return nil
			}
		}
		return fmt.Errorf("needs an initial value with the shape and elements of %v", t)
	},
})

func globalType(op *ir.Op) *ir.Type {
	t, ok := op.Attr("type").(*ir.Type)
	if !ok || !t.IsMemRef() || !t.IsStatic() {
		panic(op.Errorf("needs a memref type with a static shape, not %v", op.Attr("type")))
	}
	return t
}

func parseInitial(p *ir.Parser, op *ir.Op) {
	if p.Accept("uninitialized") {
		op.SetAttr("initial_value", ir.UnitAttr{})
		return
	}
	t := globalType(op)
	op.SetAttr("initial_value", p.DenseOf(ir.TensorType(t.Elem(), t.Shape()...)))
}

func printInitial(p *ir.Printer, op *ir.Op) {
	dense, ok := op.Attr("initial_value").(*ir.DenseAttr)
	if !ok {
		p.Printf("uninitialized")
		return
	}
	text := dense.String()
	p.Printf("%s", text[:len(text)-len(" : "+dense.Type.String())])
}

// GetGlobal returns the buffer of a Global.
var GetGlobal = ir.Define(ir.OpDef{
	Name:    "memref.get_global",
	Results: "result:memref",
	Traits:  ir.NoEffects,
	Syntax:  "{attr name} : {type result} {attrs}",
	Check: func(op *ir.Op) error {
		global := GlobalOf(op)
		if !global.Is(Global) {
			return fmt.Errorf("names %v, which is not a memref.global of this module", op.Attr("name"))
		}
		if t := op.Result(0).Type(); global.Attr("type") != t {
			return fmt.Errorf("has type %v, but %v has type %v", t, op.Attr("name"), global.Attr("type"))
		}
		return nil
	},
})

// GlobalOf returns the op that a GetGlobal names, or nil.
func GlobalOf(op *ir.Op) *ir.Op {
	name, ok := op.Attr("name").(ir.SymbolAttr)
	if !ok {
		return nil
	}
	return op.Resolve(name)
}
