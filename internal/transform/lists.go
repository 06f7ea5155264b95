package transform

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// This file holds the ops that make handles of other handles, without looking at the payload.

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.cast", Operands: "input:ops", Results: "output:ops", Syntax: "{input} {attrs} : {type input} to {type output}"},
	Each: func(c *Call, target *ir.Op) error {
		if name := typeOf(c.Op.Result(0)).op; name != "" && target.Name() != name {
			return c.Fail(target, "has an incompatible payload operation name: expected %s, not %s", name, target.Name())
		}
		c.AddOps(0, target)
		return nil
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.merge_handles", Operands: "handles:same(result)...", Results: "result:any",
		Syntax: "{flag deduplicate deduplicate} {handles} {attrs} : {type result}"},
	Apply: func(c *Call) error {
		for _, h := range c.operands() {
			c.results[0].add(h)
		}
		if c.Op.Attr("deduplicate") != nil {
			c.results[0].deduplicate()
		}
		return nil
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.split_handle", Operands: "target:any", Results: "results:any...", Syntax: OnOps,
		Props: []string{"pass_through_empty_handle", "fail_on_payload_too_small", "overflow_result"},
		Check: func(op *ir.Op) error {
			if i := op.IntAttr("overflow_result"); op.Attr("overflow_result") != nil && (i < 0 || i >= int64(op.NumResults())) {
				return errors.New("has an overflow_result that is not a valid result index")
			}
			if !sameKinds(ir.TypesOf(op.Results()), slices.Repeat(ir.TypesOf(op.Args()), op.NumResults())) {
				return errors.New("needs results of the kind of its operand")
			}
			return nil
		},
	},
	Apply: func(c *Call) error {
		h, n := c.get(c.Op.Arg(0)), len(c.results)
		passes := h.len() == 0 && Flag(c.Op, "pass_through_empty_handle", true)
		if h.len() > n && c.Op.Attr("overflow_result") == nil || h.len() < n && Flag(c.Op, "fail_on_payload_too_small", true) && !passes {
			return c.Fail(nil, "expected to contain %d payloads but it contains %d payloads", n, h.len())
		}
		for i := range h.len() {
			result := i
			if i >= n {
				result = int(c.Op.IntAttr("overflow_result"))
			}
			c.results[result].add(h.at(i))
		}
		return nil
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.replicate", Operands: "pattern:ops handles:any...", Results: "replicated:any...",
		Syntax: "num({pattern}) {handles} {attrs} : {type pattern}, {type handles}",
		Parse: func(p *ir.Parser, op *ir.Op) {
			p.Expect("num", "(")
			refs := []ir.Ref{p.Ref()}
			p.Expect(")")
			refs = append(refs, p.Refs()...)
			p.Attrs(op)
			p.Expect(":")
			op.AddArgs(p.ResolveAll(refs, p.Types())...)
			op.AddResults(ir.TypesOf(op.Args()[1:])...)
		},
		Check: func(op *ir.Op) error {
			if !slices.Equal(ir.TypesOf(op.Args()[1:]), ir.TypesOf(op.Results())) {
				return errors.New("needs a result of the type of each handle")
			}
			return nil
		},
	},
	Apply: func(c *Call) error {
		operands := c.operands()
		for i, h := range operands[1:] {
			for n := 0; n < operands[0].len() && c.results[i].len() <= maxEntries; n++ {
				c.results[i].add(h)
			}
		}
		return nil
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.num_associations", Operands: "target:any", Results: "num:params", Syntax: OnOps},
	Apply: func(c *Call) error {
		c.AddInts(0, int64(c.get(c.Op.Arg(0)).len()))
		return nil
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.param.constant", Results: "param:params", Syntax: "{attr value} {attrs} -> {type param}"},
	Apply: func(c *Call) error {
		c.addParams(0, c.Op.Attr("value"))
		return nil
	},
})
