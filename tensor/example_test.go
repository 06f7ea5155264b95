package tensor_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/tensor"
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
