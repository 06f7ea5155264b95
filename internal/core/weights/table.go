package weights

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/sys/parallel"
	"github.com/spvgen/spvgen/ir"
)

// Table finds the symbols of a module in constant time.
type Table map[string]*ir.Op

// NewTable returns the symbols that module has now.
func NewTable(module *ir.Op) Table {
	t := Table{}
	for op := range module.Body(0).Ops() {
		t[op.StringAttr("sym_name")] = op
	}
	return t
}

// Global returns the memref.global that v gets, or nil.
func (t Table) Global(v *ir.Value) *ir.Op {
	if get := v.DefinedBy(memref.GetGlobal); get != nil {
		return t[get.Attr("name").(ir.SymbolAttr).Name]
	}
	return nil
}

// Value returns the content of the constant global that v gets, or nil if v is something else.
func (t Table) Value(v *ir.Value) *ir.DenseAttr { return valueOf(t.Global(v)) }

// FreeName returns a name that starts with prefix and that no symbol has.
func (t Table) FreeName(prefix string) string {
	for i := len(t); ; i++ {
		if name := fmt.Sprint(prefix, i); t[name] == nil {
			return name
		}
	}
}

// Settle makes the constants that [Gather] was asked for. It drops each source as soon as nothing else uses it,
// so that few weights are in memory twice at any time.
func Settle(module *ir.Op) {
	functions := slices.DeleteFunc(slices.Collect(module.Body(0).Ops()), func(op *ir.Op) bool { return !op.Is(funcs.Func) })
	asked := make([][]*ir.Op, len(functions))
	parallel.Ranges(len(functions), 1, func(i, _ int) { asked[i] = requestsIn(functions[i]) })
	if !slices.ContainsFunc(asked, func(requests []*ir.Op) bool { return len(requests) > 0 }) {
		return
	}
	// A function with constant arguments is a kernel: it is long, and neither calls nor gets a global.
	callers := slices.DeleteFunc(slices.Clone(functions), func(fn *ir.Op) bool { return fn.Attr(constantArgs) != nil })
	calls := map[string][]*ir.Op{}
	for _, call := range find(callers, funcs.Call) {
		callee := call.Attr("callee").(ir.SymbolAttr).Name
		calls[callee] = append(calls[callee], call)
	}
	for i, fn := range functions {
		if fn.Attr(constantArgs) != nil && len(asked[i]) > 0 {
			passToCallers(fn, asked[i], calls[fn.StringAttr("sym_name")])
		}
	}
	s := settler{table: NewTable(module), gets: map[*ir.Op]int{}, made: map[string]*ir.Op{}}
	for _, get := range find(callers, memref.GetGlobal) {
		s.gets[s.table.Global(get.Result(0))]++
	}
	for _, op := range find(callers, request) {
		s.settle(op)
	}
}

// requestsIn returns the requests of a function, from which it removes the dead ops that would keep their sources.
func requestsIn(fn *ir.Op) []*ir.Op {
	requests := find([]*ir.Op{fn}, request)
	if len(requests) > 0 {
		rewrite.RemoveDead(fn)
	}
	return slices.DeleteFunc(requests, func(op *ir.Op) bool { return op.Block() == nil })
}

func find(roots []*ir.Op, def *ir.OpDef) (found []*ir.Op) {
	for _, root := range roots {
		for op := range root.Walk() {
			if op.Def == def {
				found = append(found, op)
			}
		}
	}
	return found
}

// passToCallers moves the requests on the arguments of fn to its calls, which then pass what was asked for.
func passToCallers(fn *ir.Op, requests, calls []*ir.Op) {
	body := fn.Body(0)
	for _, op := range requests {
		for _, call := range calls {
			call.AddArgs(ir.Before(call).Clone(op, ir.Mapping{op.Arg(0): call.Arg(op.Arg(0).Index())}).Result(0))
		}
		arg := body.AddArg(op.Result(0).Type())
		op.ReplaceWith(arg)
		fn.SetAttr(constantArgs, ir.Array(ir.I64, slices.Concat(ir.Ints(fn.Attr(constantArgs)), []int64{int64(arg.Index())})...))
	}
	var constants, parameters []*ir.Value
	for i, arg := range slices.Backward(body.Args()) {
		if !arg.Unused() {
			if IsConstant(arg) {
				constants = append(constants, arg)
			}
			if IsParameter(arg) {
				parameters = append(parameters, arg)
			}
			continue
		}
		body.RemoveArg(i)
		for _, call := range calls {
			call.SetArgs(slices.Delete(call.Args(), i, i+1)...)
		}
	}
	MarkConstants(fn, constants, parameters)
	fn.SetAttr("function_type", ir.FuncType(ir.TypesOf(body.Args()), nil))
}

type settler struct {
	table Table
	gets  map[*ir.Op]int    // for each global, the ops that get it
	made  map[string]*ir.Op // the global for each source and layout
}

func (s *settler) settle(op *ir.Op) {
	from, t, layout := op.Arg(0), op.Result(0).Type(), layoutOf(op)
	source := s.table.Global(from)
	key := fmt.Sprint(source.StringAttr("sym_name"), layout)
	global := s.made[key]
	if global == nil || global.Block() == nil {
		name := s.table.FreeName("packed")
		global = ir.Before(source).Clone(source, ir.Mapping{}).SetAttr("sym_name", ir.StringAttr(name)).
			SetAttr("sym_visibility", ir.StringAttr("private")).SetAttr("type", t)
		if value := valueOf(source); value != nil {
			global.SetAttr("initial_value", layout.Apply(value))
		} else {
			rearrangeAtLoad(global, layout)
		}
		s.made[key], s.table[name] = global, global
	}
	s.gets[global]++
	op.ReplaceWith(ir.Before(op).New(memref.GetGlobal, []*ir.Type{t}).SetAttr("name", ir.SymbolAttr{Name: global.StringAttr("sym_name")}).Result(0))
	if !from.Unused() {
		return
	}
	from.Op().Erase()
	if s.gets[source]--; s.gets[source] == 0 {
		source.SetAttr("initial_value", nil).Erase()
	}
}
