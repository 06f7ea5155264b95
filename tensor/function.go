package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/funcs"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// Function is a list of arguments, and the results that are computed from them. It is a spvgen.Source.
type Function struct {
	args, results []Any
	origin        *call
}

// Func returns the function with the given arguments, each an [Input]. [Function.Returns] adds its results.
func Func(args ...Any) *Function {
	return &Function{args: slices.Clone(args), origin: newCall("Func")}
}

// Returns returns a function with the arguments of f and the given results.
func (f *Function) Returns(results ...Any) *Function {
	return &Function{args: f.args, results: slices.Clone(results), origin: newCall("Returns")}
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
	if len(f.results) == 0 {
		return nil, results.errorf("the function has no results; name them with Returns")
	}

	loc := f.origin.loc()
	module := ir.NewModule(loc)
	signature := ir.FuncType(outerTypes(args.operands), outerTypes(results.operands))
	fn := ir.AtEnd(module.Body(0), loc).New(funcs.Func, nil)
	fn.SetAttr("sym_name", ir.StringAttr("main")).SetAttr("function_type", signature)
	w := writer{block: fn.AddRegion().AddBlock(signature.Inputs()...), values: map[*node]*ir.Value{}}
	b := ir.AtEnd(w.block, loc)
	for i, x := range args.operands {
		if x.emit != nil || w.values[x] != nil {
			return nil, f.origin.errorf("argument %d of the function is not an Input of its own", i)
		}
		w.values[x] = bitcast(b, w.block.Arg(i), tensorType(x.dtype, x.shape))
	}
	values, err := w.write(results.operands)
	if err != nil {
		return nil, err
	}
	for i, t := range signature.Outputs() {
		values[i] = bitcast(b, values[i], t)
	}
	b.New(funcs.Return, nil, values...)
	if err := ir.Verify(module); err != nil {
		return nil, err
	}
	return module, nil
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
}

func (w *writer) write(nodes []*node) ([]*ir.Value, error) {
	values := make([]*ir.Value, len(nodes))
	for i, x := range nodes {
		if w.values[x] == nil {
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
	}
	return values, nil
}
