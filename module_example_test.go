package spvgen_test

import (
	"context"
	"fmt"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

type built struct{ module *ir.Op }

func (s built) Module() (*ir.Op, error) { return s.module.Clone(ir.Mapping{}), ir.Verify(s.module) }

// Build a module op by op, change it, and run it.
func Example_module() {
	loc := ir.At("double", 1)
	module := ir.NewModule(loc)
	row := ir.TensorType(ir.F32, 3)
	fn := ir.AtEnd(module.Body(0), loc).New(ir.LookupOp("func.func"), nil)
	fn.SetAttr("sym_name", ir.StringAttr("main"))
	fn.SetAttr("function_type", ir.FuncType([]*ir.Type{row}, []*ir.Type{row}))
	body := fn.AddRegion().AddBlock(row)

	b := ir.AtEnd(body, loc)
	empty := b.Value(ir.LookupOp("tensor.empty"), row)
	maps := []*ir.AffineMap{ir.IdentityMap(1), ir.IdentityMap(1)}
	double := linalg.NewGeneric(b, body.Args(), []*ir.Value{empty}, maps, []linalg.Iterator{linalg.Parallel},
		func(b *ir.Builder, x []*ir.Value) []*ir.Value {
			return []*ir.Value{b.Value(ir.LookupOp("arith.addf"), ir.F32, x[0], x[0])}
		})
	b.New(ir.LookupOp("func.return"), nil, double.Result(0))
	check(ir.Verify(module))

	for op := range module.Walk() {
		if op.Name() == "arith.addf" {
			op.ReplaceWith(ir.Before(op).Value(ir.LookupOp("arith.mulf"), op.Result(0).Type(), op.Args()...))
		}
	}

	device, err := driver.Open("go")
	check(err)
	defer func() { check(device.Close()) }()
	square, err := spvgen.Load(device, built{module}, spvgen.Options{})
	check(err)
	results, err := square.Call(context.Background(), array.Of([]float32{1, 3, 5}, 3))
	check(err)
	fmt.Println(results[0])
	// Output: [ 1  9 25]
}
