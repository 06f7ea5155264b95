package transform

import (
	"fmt"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.annotate", Operands: "target:ops param:params?",
		Syntax: "{target} {attr name} {attrs} {?}= {param}{/} : {type target}{?}, {type param}{/}"},
	Apply: func(c *Call) error {
		targets, values := c.Ops(c.Op.Arg(0)), []ir.Attr{ir.UnitAttr{}}
		if c.Op.NumArgs() > 1 {
			values = c.Params(c.Op.Arg(1))
		}
		if len(values) != 1 && len(values) != len(targets) {
			return c.Fail(nil, "has a parameter and a target with different payload lengths (%d vs %d)", len(values), len(targets))
		}
		for i, target := range targets {
			target.SetAttr(c.Op.StringAttr("name"), values[i%len(values)])
		}
		return nil
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.print", Operands: "target:ops?", Syntax: "{target} {attrs} {?}: {type target}{/}",
		Props: []string{"name", "assume_verified", "use_local_scope", "skip_regions"}},
	Apply: func(c *Call) error {
		name, ops := c.Op.StringAttr("name"), []*ir.Op{c.root}
		if c.Op.NumArgs() > 0 {
			ops = c.Ops(c.Op.Arg(0))
		} else {
			name += " top-level"
		}
		if c.Context.Print == nil {
			return nil
		}
		text := "[[[ " + strings.TrimSpace("IR printer: "+strings.TrimSpace(name)) + " ]]]\n"
		for _, op := range ops {
			printed := op.String()
			if first, _, cut := strings.Cut(printed, "\n"); cut && c.Op.Attr("skip_regions") != nil {
				printed = first + "...}"
			}
			text += printed + "\n"
		}
		_, err := fmt.Fprint(c.Context.Print, text)
		return err
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.verify", Operands: "target:ops", Syntax: InPlace},
	Each:  func(c *Call, _ *ir.Op) error { return ir.Verify(c.top) },
})

// Remark tells the user something about a place in the payload or the script.
func (c *Call) Remark(at ir.Loc, message string) {
	if c.Context.Remark != nil {
		c.Context.Remark(at, message)
	}
}

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.debug.emit_remark_at", Operands: "at:any", Syntax: "{at}, {attr message} {attrs} : {type at}"},
	Apply: func(c *Call) error {
		for _, op := range c.Ops(c.Op.Arg(0)) {
			c.Remark(op.Loc, c.Op.StringAttr("message"))
		}
		for _, v := range c.Values(c.Op.Arg(0)) {
			c.Remark(ownerOf(v).Loc, c.Op.StringAttr("message"))
		}
		return nil
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.debug.emit_param_as_remark", Operands: "param:params anchor:ops?",
		Syntax: "{param}{?}, {attr message}{/} {?}at {anchor}{/} {attrs} : {type param}{?}, {type anchor}{/}"},
	Apply: func(c *Call) error {
		var params []string
		for _, a := range c.Params(c.Op.Arg(0)) {
			params = append(params, a.String())
		}
		message := strings.Join(params, ", ")
		if c.Op.Attr("message") != nil {
			message = c.Op.StringAttr("message") + " " + message
		}
		anchors := []*ir.Op{c.Op}
		if c.Op.NumArgs() > 1 {
			anchors = c.Ops(c.Op.Arg(1))
		}
		for _, op := range anchors {
			c.Remark(op.Loc, message)
		}
		return nil
	},
})
