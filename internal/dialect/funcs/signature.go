package funcs

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// SignatureAttrs names the attributes that parseSignature sets.
var SignatureAttrs = []string{"sym_name", "function_type", "arg_attrs", "res_attrs"}

// Type returns the type of an op that is a function.
func Type(fn *ir.Op) *ir.Type { return fn.Attr("function_type").(*ir.Type) }

// parseSignature reads "@name(%a: t {attrs}) -> results" into op's attributes.
// It returns the arguments, or nil if only their types are given.
func parseSignature(p *ir.Parser, op *ir.Op) []ir.Param {
	op.SetAttr("sym_name", ir.StringAttr(p.SymbolName()))
	params := []ir.Param{}
	var ins, outs typeList
	p.List("(", ")", func() {
		if len(params) == len(ins.types) && (len(params) > 0 || p.Peek("%")) {
			params = append(params, p.Param())
			ins.add(p, params[len(params)-1].Type)
		} else {
			ins.add(p, p.Type())
		}
		p.SkipLoc()
	})
	if p.Accept("->") {
		if p.Peek("(") {
			p.List("(", ")", func() { outs.add(p, p.Type()) })
		} else {
			outs.types = []*ir.Type{p.Type()}
		}
	}
	op.SetAttr("function_type", ir.FuncType(ins.types, outs.types))
	op.SetAttr("arg_attrs", ins.attr()).SetAttr("res_attrs", outs.attr())
	if len(params) < len(ins.types) {
		return nil
	}
	return params
}

// typeList collects the types of arguments or results, and the dictionary after each.
type typeList struct {
	types []*ir.Type
	dicts []ir.Attr
	any   bool
}

func (l *typeList) add(p *ir.Parser, t *ir.Type) {
	var dict ir.Attr = ir.Dict()
	if p.Peek("{") {
		dict, l.any = p.Attr(), true
	}
	l.types, l.dicts = append(l.types, t), append(l.dicts, dict)
}

func (l *typeList) attr() ir.Attr {
	if !l.any {
		return nil
	}
	return ir.List(l.dicts...)
}

// printSignature writes what parseSignature reads, after a space.
func printSignature(p *ir.Printer, op *ir.Op) {
	t := Type(op)
	var args []*ir.Value
	if body := op.Body(0); body != nil {
		args = body.Args()
	}
	p.Printf(" %v", ir.SymbolAttr{Name: op.StringAttr("sym_name")})
	printTypes(p, t.Inputs(), args, op.Attr("arg_attrs"))
	if op.Attr("res_attrs") == nil {
		p.ResultTypes(t.Outputs())
		return
	}
	p.Printf(" -> ")
	printTypes(p, t.Outputs(), nil, op.Attr("res_attrs"))
}

func printTypes(p *ir.Printer, ts []*ir.Type, names []*ir.Value, attrs ir.Attr) {
	dicts, _ := attrs.(*ir.ListAttr)
	p.Printf("(")
	for i, t := range ts {
		if i > 0 {
			p.Printf(", ")
		}
		if i < len(names) {
			p.Printf("%v: ", names[i])
		}
		p.Printf("%v", t)
		if dicts != nil && i < len(dicts.Elems) && dicts.Elems[i] != ir.Dict() {
			p.Printf(" %v", dicts.Elems[i])
		}
	}
	p.Printf(")")
}

// CheckSignature verifies a function's attributes, and that its body starts with the declared arguments. It may have more.
func CheckSignature(op *ir.Op) error {
	t, ok := op.Attr("function_type").(*ir.Type)
	if !ok || !t.IsFunc() || op.StringAttr("sym_name") == "" {
		return fmt.Errorf("needs a sym_name and a function_type")
	}
	if !dictPerType(op.Attr("arg_attrs"), t.Inputs()) || !dictPerType(op.Attr("res_attrs"), t.Outputs()) {
		return fmt.Errorf("needs one dictionary of attributes for each argument or result")
	}
	if body := op.Body(0); body != nil {
		if args := ir.TypesOf(body.Args()); !slices.Equal(args[:min(len(args), len(t.Inputs()))], t.Inputs()) {
			return fmt.Errorf("has type %v, but its body takes %v", t, args)
		}
	}
	return nil
}

func dictPerType(a ir.Attr, ts []*ir.Type) bool {
	list, ok := a.(*ir.ListAttr)
	if !ok {
		return a == nil
	}
	return len(list.Elems) == len(ts) && !slices.ContainsFunc(list.Elems, func(e ir.Attr) bool {
		_, ok := e.(*ir.DictAttr)
		return !ok
	})
}

// UpdateType makes the type of fn that of its body, which is one block.
func UpdateType(fn *ir.Op) {
	body := fn.Body(0)
	fn.SetAttr("function_type", ir.FuncType(ir.TypesOf(body.Args()), ir.TypesOf(body.Last().Args())))
}
