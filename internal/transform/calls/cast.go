package calls

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

// castShapes, in a cast_and_call, allows tensor.cast: to types that say less, or with ignore_dynamic_info to any.
var castShapes = ir.Define(ir.OpDef{
	Name: "transform.type_conversion.tensor.cast_shape_dynamic_dims", Syntax: "{flag ignore_dynamic_info ignore_dynamic_info} {attrs}",
})

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{
		Name: "transform.func.cast_and_call", Operands: "insertion_point:ops inputs:values? outputs:values? function:ops?", Results: "result:ops",
		Regions: 1, Traits: ir.NoTerminator | ir.SingleBlock, Props: []string{"function_name", "insert_after"},
		Parse: parseCastAndCall,
		Print: printCastAndCall,
		Check: func(op *ir.Op) error {
			if (op.Attr("function_name") == nil) == (len(op.Group("function")) == 0) {
				return op.Errorf("needs either the name of a function or a handle to one")
			}
			for inner := range op.Walk() {
				if inner != op && !inner.Is(castShapes) {
					return inner.Errorf("is not a type conversion")
				}
			}
			return nil
		},
	},
	Apply: castAndCall,
})

func parseCastAndCall(p *ir.Parser, op *ir.Op) {
	var groups [4][]ir.Ref
	if p.Peek("@") {
		op.SetAttr("function_name", p.Attr())
	}
	groups[3] = p.Refs()
	if p.Accept("(") {
		groups[1] = p.Refs()
		p.Expect(")")
	}
	if p.Accept("->") {
		groups[2] = p.Refs()
	}
	if p.OneOf("before", "after") == 1 {
		op.SetAttr("insert_after", ir.UnitAttr{})
	}
	if groups[0] = p.Refs(); p.Peek("{") {
		p.Region(op, nil)
	} else {
		op.AddRegion()
	}
	p.Attrs(op)
	values := transform.ParseSignature(p, op, slices.Concat(groups[:]...)...)
	var operands [][]*ir.Value
	for _, refs := range groups {
		operands, values = append(operands, values[:len(refs)]), values[len(refs):]
	}
	op.SetGroups(operands...)
}

func printCastAndCall(p *ir.Printer, op *ir.Op) {
	if name := op.Attr("function_name"); name != nil {
		p.Printf(" %v", name)
	}
	for _, part := range [][2]string{{"function", " %v"}, {"inputs", "(%v)"}, {"outputs", " -> %v"}} {
		if values := op.Group(part[0]); len(values) > 0 {
			p.Printf(part[1], values)
		}
	}
	p.Printf(" %s %v", map[bool]string{true: "after", false: "before"}[op.Attr("insert_after") != nil], op.Arg(0))
	p.Region(op.Region(0), 0)
	p.Attrs(op, op.Def.Props...)
	transform.PrintSignature(p, op)
}

func castAndCall(c *transform.Call) error {
	place, err := c.One(c.Op.Arg(0))
	if err != nil {
		return err
	}
	symbol, _ := c.Op.Attr("function_name").(ir.SymbolAttr)
	fn := place.Resolve(symbol)
	for _, v := range c.Op.Group("function") {
		if fn, err = c.One(v); err != nil {
			return err
		}
	}
	if !fn.Is(funcs.Func) || place.Enclosing(funcs.Func) == nil {
		return c.Abort(place, "needs a function to call, and a place in a function")
	}
	values := func(group string) (values []*ir.Value) {
		for _, v := range c.Op.Group(group) {
			values = c.Values(v)
		}
		return values
	}
	inputs, outputs, t := values("inputs"), values("outputs"), funcs.Type(fn)
	if len(inputs) != len(t.Inputs()) || len(outputs) != len(t.Outputs()) {
		return c.Fail(fn, "has %d inputs and %d outputs for a function of type %v", len(inputs), len(outputs), t)
	}
	if !slices.EqualFunc(append(ir.TypesOf(inputs), t.Outputs()...), slices.Concat(t.Inputs(), ir.TypesOf(outputs)),
		func(from, to *ir.Type) bool { return canCast(c.Op, from, to) }) {
		return c.Abort(fn, "has no conversion between its values and the type %v", t)
	}
	next := place
	if c.Op.Attr("insert_after") != nil {
		next = place.Next()
	}
	if next == nil || !canCallBefore(next, inputs, outputs) {
		return c.Fail(place, "needs a place after all inputs and before all uses of the outputs")
	}
	b := ir.Before(next)
	var uses [][]*ir.Use
	for _, v := range outputs {
		uses = append(uses, slices.Collect(v.Uses()))
	}
	for i, v := range inputs {
		inputs[i] = shaped.CastTo(b, v, t.Inputs()[i])
	}
	call := b.New(funcs.Call, t.Outputs(), inputs...).SetAttr("callee", ir.SymbolAttr{Name: fn.StringAttr("sym_name")})
	for i, v := range outputs {
		result := shaped.CastTo(b, call.Result(i), v.Type())
		for _, use := range uses[i] {
			use.Set(result)
		}
	}
	c.AddOps(0, call)
	return nil
}

func canCast(op *ir.Op, from, to *ir.Type) bool {
	for rule := range op.Walk() {
		if rule.Is(castShapes) && from.IsTensor() && to.IsTensor() && shaped.Compatible(from, to) {
			return true
		}
	}
	return from == to
}

func canCallBefore(next *ir.Op, inputs, outputs []*ir.Value) bool {
	for _, v := range inputs {
		if !transform.Available(v, next) {
			return false
		}
	}
	for _, v := range outputs {
		for use := range v.Uses() {
			if user := next.Block().Ancestor(use.Op); user == nil || user.Before(next) {
				return false
			}
		}
	}
	return true
}
