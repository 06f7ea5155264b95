// Aot runs a program that was compiled ahead of time and embedded. Its binary does not link the compiler.
package main

import (
	"context"
	"embed"
	"fmt"
	"log"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/program"
)

//go:generate go run github.com/spvgen/spvgen/cmd/spvgen compile saxpy.mlir -o compiled/saxpy.spv

//go:embed compiled
var compiled embed.FS

func loadSaxpy(device *driver.Device) (*driver.Executable, error) {
	p, err := program.LoadFS(compiled, "compiled/saxpy.spv")
	if err != nil {
		return nil, err
	}
	return device.Load(p)
}

func main() {
	device, err := driver.Open("auto")
	check(err)
	saxpy, err := loadSaxpy(device)
	check(err)

	a, x, y := array.Of([]float32{2}), array.Of([]float32{1, 2, 3}, 3), array.Of([]float32{10, 20, 30}, 3)
	results, err := saxpy.Call(context.Background(), a, x, y)
	check(err)
	fmt.Println(results[0]) // [12 24 36]
	check(device.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
