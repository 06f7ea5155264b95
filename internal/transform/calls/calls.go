// Package calls has the ops of a script that change functions and their calls.
package calls

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

// onFunction defines an op that changes the signature of a function of a module. change gets the calls of it.
func onFunction(name, options string, change func(c *transform.Call, fn *ir.Op, calls []*ir.Op) error) *ir.OpDef {
	return transform.Define(transform.Def{
		OpDef: ir.OpDef{Name: name, Operands: "target:ops", Results: "transformed_module:ops transformed_function:ops",
			Syntax: "{attr function_name} " + options + "at " + transform.OnOps,
			Fields: map[string]ir.Field{"args": positions("args_interchange"), "results": positions("results_interchange")}},
		Consumes: "target",
		Each: func(c *transform.Call, module *ir.Op) error {
			symbol, _ := c.Op.Attr("function_name").(ir.SymbolAttr)
			if !module.Is(ir.Module) || !module.Lookup(symbol.Name).Is(funcs.Func) || module.Lookup(symbol.Name).Body(0) == nil {
				return c.Fail(module, "needs a module that defines the function %v", symbol)
			}
			fn := module.Lookup(symbol.Name)
			if c.Compiling() && symbol.Name == c.Context.Entry {
				return c.Abort(fn, "cannot change the signature of the function that is compiled")
			}
			c.AddOps(0, module)
			c.AddOps(1, fn)
			return change(c, fn, slices.DeleteFunc(slices.Collect(module.Walk()), func(op *ir.Op) bool { return !op.Is(funcs.Call) || funcs.Callee(op) != fn }))
		},
	})
}

func positions(name string) ir.Field {
	return ir.Field{
		Attrs: []string{name},
		Parse: func(p *ir.Parser, op *ir.Op) { op.SetAttr(name, ir.Array(ir.I32, p.Ints()...)) },
		Print: func(p *ir.Printer, op *ir.Op) { p.Printf("[%v]", ir.Ints(op.Attr(name))) },
	}
}

var _ = onFunction("transform.func.replace_func_signature", "args_interchange = {args} results_interchange = {results} ",
	func(c *transform.Call, fn *ir.Op, calls []*ir.Op) error {
		args, results, t := ir.Ints(c.Op.Attr("args_interchange")), ir.Ints(c.Op.Attr("results_interchange")), funcs.Type(fn)
		if !isPermutation(args, len(t.Inputs())) || !isPermutation(results, len(t.Outputs())) {
			return c.Fail(fn, "needs a permutation of the %d arguments, and one of the %d results", len(t.Inputs()), len(t.Outputs()))
		}
		if len(calls) > 0 && c.Op.Attr("adjust_func_calls") == nil {
			return c.Fail(calls[0], "needs adjust_func_calls for a function that is called")
		}
		rearrange(fn, calls, args, results)
		return nil
	})

var _ = onFunction("transform.func.deduplicate_func_args", "", func(c *transform.Call, fn *ir.Op, calls []*ir.Op) error {
	if len(calls) != 1 {
		return c.Fail(fn, "needs a function with one call, not %d", len(calls))
	}
	var args, results []int64
	body, given := fn.Body(0), calls[0].Args()
	for i, v := range given {
		if first := slices.Index(given, v); first == i {
			args = append(args, int64(i))
		} else {
			body.Arg(i).ReplaceUses(body.Arg(first))
		}
	}
	if len(args) == len(given) {
		return c.Fail(calls[0], "needs a call with duplicate operands")
	}
	for i := range funcs.Type(fn).Outputs() {
		results = append(results, int64(i))
	}
	rearrange(fn, calls, args, results)
	return nil
})

func isPermutation(list []int64, n int) bool {
	sorted := slices.Compact(slices.Sorted(slices.Values(list)))
	return len(list) == n && len(sorted) == n && (n == 0 || sorted[0] == 0 && sorted[n-1] == int64(n-1))
}

// rearrange gives a function, and its calls, the arguments and results at the listed positions. The other arguments are unused.
func rearrange(fn *ir.Op, calls []*ir.Op, args, results []int64) {
	body, t := fn.Body(0), funcs.Type(fn)
	for _, arg := range perm.Pick(body.Args(), args) {
		arg.ReplaceUses(body.AddArg(arg.Type()))
	}
	for range t.Inputs() {
		body.RemoveArg(0)
	}
	t = ir.FuncType(perm.Pick(t.Inputs(), args), perm.Pick(t.Outputs(), results))
	fn.SetAttr("function_type", t)
	for name, positions := range map[string][]int64{"arg_attrs": args, "res_attrs": results} {
		if list, ok := fn.Attr(name).(*ir.ListAttr); ok {
			fn.SetAttr(name, ir.List(perm.Pick(list.Elems, positions)...))
		}
	}
	for _, block := range fn.Region(0).Blocks() {
		if end := block.Last(); end.Is(funcs.Return) {
			end.SetArgs(perm.Pick(end.Args(), results)...)
		}
	}
	for _, call := range calls {
		again := ir.Before(call).New(funcs.Call, t.Outputs(), perm.Pick(call.Args(), args)...).SetAttr("callee", call.Attr("callee"))
		for i, v := range perm.Pick(call.Results(), results) {
			v.ReplaceUses(again.Result(i))
		}
		call.Erase()
	}
}
