package tensor_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"slices"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/tensor"
	"github.com/spvgen/spvgen/weights"
)

// show computes and prints an expression that has no inputs.
func show(x tensor.Any) {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	device, err := driver.Open("go")
	check(err)
	exe, err := spvgen.Load(device, tensor.Func().Returns(x), spvgen.Options{})
	check(err)
	results, err := exe.Call(context.Background())
	check(err)
	fmt.Println(results[0])
	check(device.Close())
}

// Layers are plain Go functions.
func Example_attention() {
	attention := func(q, k, v tensor.Expr[float32]) tensor.Expr[float32] {
		scores := tensor.Einsum("bqd,bkd->bqk", q, k).MulScalar(0.125)
		return scores.Softmax(-1).MatMul(v)
	}
	x := tensor.Input[float32](8, tensor.Dynamic, 64)
	fmt.Println(attention(x, x, x).Shape())
	// Output: [8 -1 64]
}

func ExampleEinsum() {
	m := tensor.Const([]int32{1, 2, 3, 4}, 2, 2)
	show(tensor.Einsum("ij,ij->i", m, m))
	show(tensor.Einsum("ii", m))
	// Output:
	// [ 5 25]
	// 5
}

func ExampleWhere() {
	scores := tensor.Const([]int32{1, 2, 3, 4}, 2, 2)
	causal := scores.Iota(1).LessEqual(scores.Iota(0))
	show(tensor.Where(causal, scores, tensor.Scalar[int32](0)))
	// Output:
	// [[1 0]
	//  [3 4]]
}

func ExampleGather() {
	table := tensor.Const([]float32{0, 1, 2, 3, 4, 5}, 3, 2)
	show(tensor.Gather(table, 0, tensor.Const([]int32{2, 0}, 2)))
	// Output:
	// [[4 5]
	//  [0 1]]
}

func ExampleExpr_Conv() {
	signal := tensor.Const([]uint8{1, 2, 4, 8, 16}, 1, 1, 5)
	slope := tensor.Const([]float32{-1, 0, 1}, 1, 1, 3)
	show(tensor.Cast[float32](signal).Conv(slope, tensor.ConvOptions{Padding: []int{1}}).Reshape(-1))
	// Output: [ 2  3  6 12 -8]
}

func ExampleExpr_Reshape() {
	tokens := tensor.Input[float32](tensor.Dynamic, tensor.Dynamic, 768)
	fmt.Println(tokens.Reshape(tensor.Keep, tensor.Keep, 12, -1).Shape())
	// Output: [-1 -1 12 64]
}

func ExampleFunction_MLIR() {
	x := tensor.Input[float32](4)
	text, err := tensor.Func(x).Returns(x.Slice(0, 1, -1)).MLIR()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(text)
	// Output:
	// module {
	//   func.func @main(%arg0: tensor<4xf32>) -> tensor<2xf32> {
	//     %0 = tensor.extract_slice %arg0[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
	//     func.return %0 : tensor<2xf32>
	//   }
	// }
}

func ExampleError() {
	x, y := tensor.Input[float32](2, 3), tensor.Input[float32](4, 5)
	_, err := spvgen.Compile(tensor.Func(x, y).Returns(x.MatMul(y).Sum()), spvgen.Options{})
	if misuse, ok := errors.AsType[*tensor.Error](err); ok {
		fmt.Println(filepath.Base(misuse.File), misuse.Op, misuse.Shapes, misuse.Reason)
	}
	// Output: example_test.go MatMul [[2 3] [4 5]] the sizes 3 and 4 do not match
}

func ExampleWeight() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	device, err := driver.Open("go")
	check(err)
	const path, name = "../weights/testdata/formats.gguf", "Q4_K"

	file, err := weights.Open(path)
	check(err)
	stored, err := file.Tensor(name)
	check(err)
	layer := func(rows int) *tensor.Function {
		x := tensor.Input[float32](rows, stored.Shape[1])
		return tensor.Func(x).Returns(x.MatMul(tensor.Weight(stored).Transpose()))
	}
	options := spvgen.Options{Parameters: device.NewParameters(file)}
	prefill, err := spvgen.Load(device, layer(tensor.Dynamic), options) // uploads the matrix
	check(err)
	decode, err := spvgen.Load(device, layer(1), options) // finds it there
	check(err)
	file.Close()

	for _, function := range []*driver.Executable{prefill, decode} {
		results, err := function.Call(context.Background(), array.Of(slices.Repeat([]float32{1}, 512), 1, 512))
		check(err)
		fmt.Printf("%.1f\n", results[0].Float(0))
	}
	check(device.Close())
	// Output:
	// 98.6
	// 98.6
}

func ExampleState() {
	cache, used := tensor.State[float32]("cache", 4096, 64), tensor.State[int32]("used")
	row := tensor.Input[float32](1, 64)
	filled, count := cache.Update(0, used, row), used.AddScalar(1)
	seen := filled.SliceBetween(0, tensor.Scalar[int32](0), count)
	step := tensor.Func(row).Returns(tensor.Attention(row, seen, seen, tensor.AttentionOptions{})).Sets(cache, filled).Sets(used, count)

	device, err := driver.Open("go")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }()
	exe, err := spvgen.Load(device, step, spvgen.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, value := range []float32{6, 3, 0} {
		results, err := exe.Call(context.Background(), array.Of(slices.Repeat([]float32{value}, 64), 1, 64))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.2f\n", results[0].Float(0))
	}
	// Output:
	// 6.00
	// 6.00
	// 3.00
}

func ExampleLoop() {
	a, b := tensor.Scalar[int32](0), tensor.Scalar[int32](1)
	tensor.Loop(tensor.Scalar[int32](10), func(i tensor.Expr[int32]) { a, b = b, a.Add(b) }, &a, &b)
	show(a)
	// Output: 55
}
