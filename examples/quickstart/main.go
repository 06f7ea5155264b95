// Quickstart builds a dense layer with a softmax, compiles it for the best device, and calls it on a Go slice.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/tensor"
)

func main() {
	x := tensor.Input[float32](tensor.Dynamic, 3) // any number of rows
	w := tensor.Const([]float32{1, -1, 0, 1, 1, 0}, 3, 2)
	y := x.MatMul(w).ReLU().Softmax(-1)

	device, err := driver.Open("auto") // a GPU, else the processor
	check(err)
	layer, err := spvgen.Load(device, tensor.Func(x).Returns(y), spvgen.Options{})
	check(err)

	results, err := layer.Call(context.Background(), array.Of([]float32{1, 2, 3, 0, 2, 0}, 2, 3))
	check(err)
	scores, err := array.Elements[float32](results[0])
	check(err)
	fmt.Printf("%.3f\n", scores) // [0.953 0.047 0.119 0.881]
	check(device.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
