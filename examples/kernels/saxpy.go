package main

import "github.com/spvgen/spvgen/gpu"

// Saxpy adds a times x to y.
//
//spvgen:kernel
func Saxpy(a float32, x, y []float32) {
	gpu.For(len(y), func(i int) {
		y[i] += a * x[i]
	})
}
