package spvgen_test

import (
	"fmt"
	"log"
	"regexp"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/tensor"
)

func ExampleCompileShader() {
	x, y := tensor.Input[float32](100, 30), tensor.Input[float32](30, 70)
	product := tensor.Func(x, y).Returns(x.MatMul(y))
	shader, err := spvgen.CompileShader(product, spvgen.Options{}, spvgen.ShaderOptions{WorkgroupSize: [3]int{8, 8}})
	if err != nil {
		log.Fatal(err)
	}
	d, err := shader.Dispatch(&array.Array{DType: array.F32, Shape: x.Shape()}, &array.Array{DType: array.F32, Shape: y.Shape()})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(shader.EntryPoint, shader.WorkgroupSize, d.Grid)
	for _, b := range d.Buffers {
		fmt.Println(b.Binding, b.Name, b.Shape, b.Bytes, b.Written)
	}
	file, err := shader.Go("kernels", "product")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", regexp.MustCompile(`func ProductGrid.*\)`).Find(file))
	// Output:
	// main [8 8 1] [3 4 1]
	// 0 arg0 [100 30] 12000 false
	// 1 arg1 [30 70] 8400 false
	// 2 result [100 70] 28000 true
	// func ProductGrid() (out [3]uint32, err error)
}
