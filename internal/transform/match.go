package transform

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// This file holds the matchers for any op. A matcher changes nothing, and says no by a silenceable failure.

// single returns the payload op of a matcher.
func (c *Call) single() (*ir.Op, error) {
	ops := c.get(c.Op.Arg(0)).ops
	if len(ops) != 1 {
		return nil, c.Abort(nil, "requires the operand handle to point to a single payload op, not %d", len(ops))
	}
	return ops[0], nil
}

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.match.operation_name", Operands: "target:ops", Syntax: "{target} {attr op_names} {attrs} : {type target}",
		Check: func(op *ir.Op) error { return checkLists(op, "op_names") }},
	Apply: func(c *Call) error {
		op, err := c.single()
		if err == nil && !slices.Contains(ir.Elems(c.Op.Attr("op_names")), ir.Attr(ir.StringAttr(op.Name()))) {
			return c.Fail(op, "has the wrong operation name")
		}
		return err
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.match.operation_empty", Operands: "target:ops", Syntax: InPlace},
	Each:  func(c *Call, op *ir.Op) error { return c.Fail(op, "has a handle that is not empty") },
})

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.match.param.cmpi", Operands: "param:params reference:same(param)",
		Syntax: "{relation} {param}, {reference} {attrs} : {type param}",
		Fields: map[string]ir.Field{"relation": Word("predicate", ir.I32, 0, "eq", "ne", "lt", "le", "gt", "ge")},
	},
	Apply: func(c *Call) error {
		xs, err := c.Ints(c.Op.Arg(0))
		if err != nil {
			return err
		}
		ys, err := c.Ints(c.Op.Arg(1))
		if err != nil {
			return err
		}
		if len(xs) != len(ys) {
			return c.Fail(nil, "has parameters with different payload lengths (%d vs %d)", len(xs), len(ys))
		}
		relation := min(uint64(c.Op.IntAttr("predicate")), 5)
		for i, x := range xs {
			if y := ys[i]; ![]bool{x == y, x != y, x < y, x <= y, x > y, x >= y}[relation] {
				words := []string{"equal to", "not equal to", "less than", "less than or equal to", "greater than", "greater than or equal to"}
				return c.Fail(nil, "expected parameter to be %s %d, got %d", words[relation], y, x)
			}
		}
		return nil
	},
})
