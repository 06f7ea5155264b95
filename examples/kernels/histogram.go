package main

import "github.com/spvgen/spvgen/gpu"

// Histogram counts how often each byte occurs in data.
//
//spvgen:kernel
func Histogram(data []byte, counts *[256]uint32) {
	gpu.For(len(data), func(i int) {
		gpu.AtomicAdd(&counts[data[i]], 1)
	})
}
