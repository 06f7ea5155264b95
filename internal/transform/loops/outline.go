package loops

import (
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

var _ = define("transform.loop.outline", "function:ops call:ops", outline)

func outline(c *transform.Call, target *ir.Op) error {
	name, around := c.Op.StringAttr("func_name"), target.Enclosing(funcs.Func)
	if name == "" || around == nil || target.Has(ir.Terminator) {
		return c.Abort(target, "failed to outline: it needs a func_name, and an op in a function")
	}
	name = transform.FreeName(around.Parent(), name)
	fn := ir.Before(around).New(funcs.Func, nil).SetAttr("sym_name", ir.StringAttr(name))
	fn.Loc = target.Loc
	body, inside := fn.AddRegion().AddBlock(), ir.Mapping{}
	b := ir.AtEnd(body, target.Loc)
	var args []*ir.Value
	for _, v := range target.Inputs() {
		switch {
		case inside[v] != nil:
		case v.Constant() != nil:
			b.Clone(v.Op(), inside)
		default:
			args, inside[v] = append(args, v), body.AddArg(v.Type())
		}
	}
	b.New(funcs.Return, nil, b.Clone(target, inside).Results()...)
	funcs.UpdateType(fn)
	call := ir.Before(target).New(funcs.Call, ir.TypesOf(target.Results()), args...).SetAttr("callee", ir.SymbolAttr{Name: name})
	target.ReplaceWith(call.Results()...)
	c.AddOps(0, fn)
	c.AddOps(1, call)
	return nil
}
