package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/mlprogram"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/front/lower/tmtensor"
	"github.com/spvgen/spvgen/ir"
)

// Function is a list of arguments, and the results that are computed from them. It is a spvgen.Source.
type Function struct {
	args, results []Any
	updates       []update
	origin        *call
}

// update gives a state its next value.
type update struct {
	state, value Any
	origin       *call
}

const entryName = "main"

// Func returns the function with the given arguments, each an [Input]. [Function.Returns] adds its results.
func Func(args ...Any) *Function {
	return &Function{args: slices.Clone(args), origin: newCall("Func")}
}

// Returns returns a function with the arguments of f and the given results.
func (f *Function) Returns(results ...Any) *Function {
	return &Function{args: f.args, results: slices.Clone(results), updates: f.updates, origin: newCall("Returns")}
}

// Sets returns a function like f that also gives a [State] the value that the next call sees, of the same type.
// If that is the state with parts changed, as by [Expr.Update], only those are written. After a call that fails, the state is undefined.
func (f *Function) Sets(state, value Any) *Function {
	g := *f
	g.updates = append(slices.Clip(f.updates), update{state, value, newCall("Sets")})
	return &g
}

// MLIR returns the function as MLIR text, which the spvgen command and mlir-opt read.
func (f *Function) MLIR() (string, error) {
	module, err := f.Module()
	if err != nil {
		return "", err
	}
	return ir.Print(module), nil
}

// Module returns a new module that holds the function, named main. A misuse is reported as an [*Error].
func (f *Function) Module() (*ir.Op, error) {
	if f.origin == nil {
		return nil, newCall("Module").errorf("the Function was not made by Func")
	}
	args, results := *f.origin, *f.origin
	if err := args.take(f.args); err != nil {
		return nil, err
	}
	if err := results.take(f.results); err != nil {
		return nil, err
	}
	stores, err := f.stores()
	if err != nil {
		return nil, err
	}
	if len(f.results)+len(stores) == 0 {
		return nil, results.errorf("the function has no results; name them with Returns")
	}

	loc := f.origin.loc()
	module := ir.NewModule(loc)
	signature := ir.FuncType(outerTypes(args.operands), outerTypes(results.operands))
	fn := ir.AtEnd(module.Body(0), loc).New(funcs.Func, nil)
	fn.SetAttr("sym_name", ir.StringAttr(entryName)).SetAttr("function_type", signature)
	w := writer{block: fn.AddRegion().AddBlock(signature.Inputs()...), values: map[*node]*ir.Value{}}
	b := ir.AtEnd(w.block, loc)
	for i, x := range args.operands {
		if x.emit != nil || w.values[x] != nil {
			return nil, f.origin.errorf("argument %d of the function is not an Input of its own", i)
		}
		w.values[x] = bitcast(b, w.block.Arg(i), tensorType(x.dtype, x.shape))
	}
	roots := slices.Clone(results.operands)
	for _, c := range stores {
		roots = append(roots, c.operands...)
	}
	states, err := declare(module, roots)
	if err != nil {
		return nil, err
	}
	// Every state is read before any is written, and is written as soon as its value is there, which lets it be updated in place.
	if _, err := w.write(states); err != nil {
		return nil, err
	}
	w.stores = stores
	values, err := w.write(roots)
	if err != nil {
		return nil, err
	}
	for i, t := range signature.Outputs() {
		values[i] = bitcast(b, values[i], t)
	}
	b.New(funcs.Return, nil, values[:len(f.results)]...)
	if err := ir.Verify(module); err != nil {
		return nil, err
	}
	tmtensor.Lower(module) // mlir-opt does not know that dialect
	return module, nil
}

// stores returns the calls of Sets, each with a state and its value as the operands.
func (f *Function) stores() ([]*call, error) {
	var stores []*call
	for _, u := range f.updates {
		c := *u.origin
		if err := c.take([]Any{u.state, u.value}); err != nil {
			return nil, err
		}
		state, value := c.operands[0], c.operands[1]
		switch {
		case !state.isState:
			return nil, c.errorf("the first operand is not a State")
		case value.dtype != state.dtype || !shaped.Compatible(tensorType(value.dtype, value.shape), tensorType(state.dtype, state.shape)):
			return nil, c.errorf("the value does not have the type of the state %q", state.name)
		case slices.ContainsFunc(stores, func(other *call) bool { return other.operands[0].name == state.name }):
			return nil, c.errorf("the state %q is set twice", state.name)
		}
		stores = append(stores, &c)
	}
	return stores, nil
}

// declare tells the module of the parameters and states that some nodes depend on, and returns the states.
func declare(module *ir.Op, roots []*node) (states []*node, err error) {
	var declared []ir.NamedAttr
	seen, byName := map[*node]bool{}, map[string]*node{}
	for work := slices.Clone(roots); len(work) > 0; work = work[1:] {
		x := work[0]
		if seen[x] {
			continue
		}
		if seen[x], work = true, append(work, x.operands...); x.isState {
			states = append(states, x)
		}
		switch other := byName[x.name]; {
		case x.name == "":
		case other == nil:
			byName[x.name], declared = x, append(declared, ir.NamedAttr{Name: x.name, Value: outerTypes([]*node{x})[0]})
			if x.isState {
				ir.Before(module.Lookup(entryName)).New(mlprogram.Global, nil).SetAttr("sym_name", ir.StringAttr(x.name)).
					SetAttr("sym_visibility", ir.StringAttr("private")).SetAttr("is_mutable", ir.UnitAttr{}).SetAttr("type", tensorType(x.dtype, x.shape))
			}
		case other.dtype != x.dtype || !slices.Equal(other.shape, x.shape) || other.isState != x.isState:
			return nil, x.origin.errorf("the name %q stands for something else at %s:%d", x.name, other.origin.file, other.origin.line)
		}
	}
	if len(declared) > 0 {
		module.SetAttr(weights.ParametersAttr, ir.Dict(declared...))
	}
	return states, nil
}

func (c *call) loc() ir.Loc { return ir.At(c.file, c.line) }

// outerTypes returns the types of arguments or results. Only there are integers marked as unsigned.
func outerTypes(nodes []*node) []*ir.Type {
	types := make([]*ir.Type, len(nodes))
	for i, x := range nodes {
		types[i] = tensorType(x.dtype, x.shape)
		if isUnsigned(x.dtype) {
			types[i] = types[i].WithElem(ir.IntType(8*x.dtype.Size(), ir.Unsigned))
		}
	}
	return types
}

func bitcast(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	if v.Type() == t {
		return v
	}
	return b.Value(tensorop.Bitcast, t, v)
}

// writer appends the ops of nodes to a block, once for each node.
type writer struct {
	block  *ir.Block
	values map[*node]*ir.Value
	stores []*call // that are yet to be written
}

func (w *writer) write(nodes []*node) ([]*ir.Value, error) {
	values := make([]*ir.Value, len(nodes))
	for i, x := range nodes {
		if w.values[x] == nil {
			if x.emit == nil && x.origin.op == "Loop" {
				return nil, x.origin.errorf("a value of one trip is used outside the loop; carry it in a variable")
			}
			if x.emit == nil {
				return nil, x.origin.errorf("a result depends on this input, of shape %s, which is not an argument of Func",
					formatShape(x.shape))
			}
			operands, err := w.write(x.operands)
			if err != nil {
				return nil, err
			}
			w.values[x] = x.emit(ir.AtEnd(w.block, x.origin.loc()), operands)
		}
		values[i] = w.values[x]
		w.store(x)
	}
	return values, nil
}

// store gives x to the states that it is the next value of.
func (w *writer) store(x *node) {
	w.stores = slices.DeleteFunc(w.stores, func(c *call) bool {
		state, value := c.operands[0], c.operands[1]
		if value == x {
			b := ir.AtEnd(w.block, c.loc())
			b.New(mlprogram.GlobalStore, nil, castTo(b, w.values[x], tensorType(state.dtype, state.shape))).SetAttr("global", ir.SymbolAttr{Name: state.name})
		}
		return value == x
	})
}
