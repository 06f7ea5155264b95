package transform

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// This file holds the ops that go from one piece of payload to another.

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.get_parent_op", Operands: "target:ops", Results: "parent:ops", Syntax: OnOps,
		Props: []string{"isolated_from_above", "allow_empty_results", "op_name", "deduplicate", "nth_parent"},
		Check: func(op *ir.Op) error {
			if op.Attr("nth_parent") == nil {
				return nil
			}
			return Positive("nth_parent")(op)
		},
	},
	Apply: func(c *Call) error {
		for _, target := range c.Ops(c.Op.Arg(0)) {
			parent := parentOf(c.Op, target)
			if parent == nil {
				if c.results[0].ops = nil; c.Op.Attr("allow_empty_results") != nil {
					return nil
				}
				return c.Fail(target, "could not find a parent op that matches all requirements")
			}
			c.AddOps(0, parent)
		}
		if c.Op.Attr("deduplicate") != nil {
			c.results[0].deduplicate()
		}
		return nil
	},
})

func parentOf(get, op *ir.Op) *ir.Op {
	name, left := get.StringAttr("op_name"), Number(get, "nth_parent", 1)
	for op = op.Parent(); op != nil; op = op.Parent() {
		if (name == "" || op.Name() == name) && (get.Attr("isolated_from_above") == nil || op.Has(ir.Isolated)) {
			if left--; left == 0 {
				break
			}
		}
	}
	return op
}

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.get_producer_of_operand", Operands: "target:ops", Results: "producer:ops",
		Syntax: "{target}[{int operand_number i64}] {attrs} : {functype}"},
	Each: func(c *Call, target *ir.Op) error {
		i := c.Op.IntAttr("operand_number")
		if i < 0 || i >= int64(target.NumArgs()) || target.Arg(int(i)).Op() == nil {
			return c.Fail(target, "could not find a producer for operand number: %d", i)
		}
		c.AddOps(0, target.Arg(int(i)).Op())
		return nil
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.get_consumers_of_result", Operands: "target:ops", Results: "consumers:ops",
		Syntax: "{target}[{int result_number i64}] {attrs} : {functype}"},
	Each: func(c *Call, target *ir.Op) error {
		i := c.Op.IntAttr("result_number")
		if len(c.get(c.Op.Arg(0)).ops) > 1 {
			return c.Abort(nil, "needs a handle that is mapped to exactly one payload op")
		}
		if i < 0 || i >= int64(target.NumResults()) {
			return c.Abort(target, "has a result number overflow: there is no result %d", i)
		}
		for use := range target.Result(int(i)).Uses() {
			c.AddOps(0, use.Op)
		}
		return nil
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.get_defining_op", Operands: "target:values", Results: "result:ops", Syntax: OnOps},
	Apply: func(c *Call) error {
		for _, v := range c.Values(c.Op.Arg(0)) {
			if v.Op() == nil {
				return c.Fail(ownerOf(v), "cannot get defining op of block argument")
			}
			c.AddOps(0, v.Op())
		}
		return nil
	},
})

var (
	_ = getValues("transform.get_operand", (*ir.Op).Args)
	_ = getValues("transform.get_result", (*ir.Op).Results)
)

const positionList = "raw_position_list"

func getValues(name string, of func(*ir.Op) []*ir.Value) *ir.OpDef {
	return Define(Def{
		OpDef: ir.OpDef{Name: name, Operands: "target:ops", Results: "result:values",
			Syntax: "{target}[{positions}] {attrs} : {functype}", Fields: map[string]ir.Field{"positions": positions(positionList)}},
		Each: func(c *Call, target *ir.Op) error {
			values := of(target)
			chosen, err := c.chosen(target, positionList, len(values))
			for _, i := range chosen {
				c.AddValues(0, values[i])
			}
			return err
		},
	})
}

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.get_type", Operands: "target:values", Results: "type_param:params",
		Syntax: "{flag elemental elemental} " + OnOps},
	Apply: func(c *Call) error {
		for _, t := range ir.TypesOf(c.Values(c.Op.Arg(0))) {
			if c.Op.Attr("elemental") != nil {
				t = t.Elem()
			}
			c.addParams(0, t)
		}
		return nil
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.select", Operands: "target:ops", Results: "result:ops", Syntax: "{attr op_name} in " + OnOps},
	Apply: func(c *Call) error {
		c.AddOps(0, slices.DeleteFunc(c.Ops(c.Op.Arg(0)), func(op *ir.Op) bool { return op.Name() != c.Op.StringAttr("op_name") })...)
		return nil
	},
})
