package transform

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.structured.match", Operands: "target:ops", Results: "results:ops",
		Syntax: "{?}ops{names}{/} {?}interface{family}{/} {?}attributes {attr op_attrs}{/} " +
			"{?}filter_result_type = {attr filter_result_type}{/} {?}filter_operand_types = {attr filter_operand_types}{/} in " + OnOps,
		Fields: map[string]ir.Field{
			"names": Braced(ir.Field{
				Attrs: []string{"ops"},
				Parse: func(p *ir.Parser, op *ir.Op) { op.SetAttr("ops", p.Attr()) },
				Print: func(p *ir.Printer, op *ir.Op) { p.Printf("%v", op.Attr("ops")) },
			}),
			"family": Braced(Word("interface", ir.I32, 0, interfaces...)),
		},
		Check: func(op *ir.Op) error {
			if n := op.IntAttr("interface"); n < 0 || n >= int64(len(interfaces)) {
				return op.Errorf("has no interface %d", n)
			}
			if a := op.Attr("op_attrs"); a != nil && !is[*ir.DictAttr](a) {
				return op.Errorf("needs a dictionary of attributes, not %v", a)
			}
			return checkLists(op, "ops", "filter_operand_types")
		},
	},
	Apply: func(c *Call) error {
		root, err := c.One(c.Op.Arg(0))
		if err != nil {
			return c.Abort(nil, "requires exactly one target handle, not %d payload ops", len(c.Ops(c.Op.Arg(0))))
		}
		for op := range root.WalkPost() {
			if matches(c.Op, op) {
				c.AddOps(0, op)
			}
		}
		return nil
	},
})

var interfaces = []string{"LinalgOp", "TilingInterface", "LoopLikeInterface"}

func matches(match, op *ir.Op) bool {
	if match.Attr("ops") != nil && !slices.Contains(ir.Elems(match.Attr("ops")), ir.Attr(ir.StringAttr(op.Name()))) {
		return false
	}
	if match.Attr("interface") != nil && !implements(op, interfaces[match.IntAttr("interface")]) {
		return false
	}
	if attrs, ok := match.Attr("op_attrs").(*ir.DictAttr); ok {
		for _, e := range attrs.Entries {
			if got := op.Attr(e.Name); got == nil || got.String() != e.Value.String() {
				return false
			}
		}
	}
	if t := match.Attr("filter_result_type"); t != nil && (op.NumResults() != 1 || op.Result(0).Type() != t) {
		return false
	}
	// One type stands for that of every operand.
	types := ir.Elems(match.Attr("filter_operand_types"))
	if len(types) == 1 {
		types = slices.Repeat(types, op.NumArgs())
	}
	return match.Attr("filter_operand_types") == nil ||
		slices.EqualFunc(types, op.Args(), func(t ir.Attr, v *ir.Value) bool { return t == v.Type() })
}

func implements(op *ir.Op, family string) bool {
	switch family {
	case "LinalgOp":
		_, structured := linalg.AsStructured(op)
		return structured
	case "TilingInterface":
		_, tileable := linalg.AsTileable(op)
		return tileable
	}
	return IsLoop(op)
}
