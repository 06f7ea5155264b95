package spvgen_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/tensor"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Compile once, and call at any size.
func Example() {
	x := tensor.Input[float32](tensor.Dynamic)
	mean := x.Mean()
	centred := x.Sub(mean)

	device, err := driver.Open("auto")
	check(err)
	defer func() { check(device.Close()) }()
	stats, err := spvgen.Load(device, tensor.Func(x).Returns(mean, centred.Mul(centred).Mean()), spvgen.Options{})
	check(err)

	for _, data := range [][]float32{{1, 3}, {2, 4, 4, 10}} {
		results, err := stats.Call(context.Background(), array.Of(data, len(data)))
		check(err)
		fmt.Println("mean", results[0], "variance", results[1])
	}
	// Output:
	// mean 2 variance 1
	// mean 5 variance 9
}

func ExampleMLIR() {
	device, err := driver.Open("auto")
	check(err)
	defer func() { check(device.Close()) }()

	source := spvgen.MLIR("square.mlir", []byte(`
		func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {
		  %y = linalg.mul ins(%x, %x : tensor<3xi32>, tensor<3xi32>) outs(%x : tensor<3xi32>) -> tensor<3xi32>
		  return %y : tensor<3xi32>
		}`))
	square, err := spvgen.Load(device, source, spvgen.Options{})
	check(err)
	results, err := square.Call(context.Background(), array.Of([]int32{1, 2, 3}, 3))
	check(err)
	fmt.Println(results[0])
	// Output: [1 4 9]
}

// The state of a loop stays on the device, and the last result goes to a slice of the caller's.
func Example_buffers() {
	ctx := context.Background()
	device, err := driver.Open("auto")
	check(err)
	defer func() { check(device.Close()) }()
	x := tensor.Input[float32](3)
	double, err := spvgen.Load(device, tensor.Func(x).Returns(x.Add(x)), spvgen.Options{})
	check(err)

	data := []float32{1, 2, 3}
	state, err := device.Upload(ctx, array.Of(data, 3))
	check(err)
	defer state.Close()
	for range 9 {
		check(double.CallInto(ctx, []driver.Value{state}, state))
	}
	check(double.CallInto(ctx, []driver.Value{array.Of(data, 3)}, state))
	fmt.Println(data)

	next, err := device.NewBuffer(ctx, array.F32, 3)
	check(err)
	defer next.Close()
	pending, err := double.Submit(ctx, []driver.Value{state}, state)
	check(err)
	check(next.Write(ctx, array.Of([]float32{4, 5, 6}, 3)))
	check(pending.Wait())

	for _, buffer := range []*driver.Buffer{state, next} {
		check(buffer.Read(ctx, array.Of(data, 3)))
		fmt.Println(data)
	}
	// Output:
	// [1024 2048 3072]
	// [1024 2048 3072]
	// [4 5 6]
}

// A size or an index that is known only at the call is checked then.
func Example_errors() {
	device, err := driver.Open("auto")
	check(err)
	defer func() { check(device.Close()) }()
	index := tensor.Input[int32]()
	prime := tensor.Gather(tensor.Const([]int32{2, 3, 5}, 3), 0, index)
	lookUp, err := spvgen.Load(device, tensor.Func(index).Returns(prime), spvgen.Options{})
	check(err)

	_, err = lookUp.Call(context.Background(), array.Of([]int32{3}))
	fmt.Println(errors.Is(err, driver.ErrAssertion))
	_, err = lookUp.Call(context.Background(), array.Of([]float64{1}))
	fmt.Println(errors.Is(err, driver.ErrArgument))
	// Output:
	// true
	// true
}

// Compiling needs no device. The saved files serve any Vulkan 1.1 device, and the spvgen command.
func ExampleCompile() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	x := tensor.Input[float32](tensor.Dynamic, 10)
	p, err := spvgen.Compile(tensor.Func(x).Returns(x.ArgMax(1)), spvgen.Options{})
	check(err)
	check(p.Save(filepath.Join(dir, "best.spv")))

	p, err = program.LoadFS(os.DirFS(dir), "best.spv")
	check(err)
	fmt.Println(p.Args, p.Results)
	// Output: [tensor<?x10xf32>] [tensor<?xi32>]
}

func ExampleRunPasses() {
	module, err := spvgen.MLIR("sum.mlir", []byte(`
		func.func @main() -> i32 {
		  %two = arith.constant 2 : i32
		  %sum = arith.addi %two, %two : i32
		  return %sum : i32
		}`)).Module()
	check(err)
	check(spvgen.RunPasses(module, "builtin.module(canonicalize,cse)", spvgen.Options{}))
	for op := range module.Lookup("main").Body(0).Ops() {
		fmt.Println(op.Name())
	}
	// Output:
	// arith.constant
	// func.return
}
