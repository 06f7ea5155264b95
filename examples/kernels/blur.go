package main

import "github.com/spvgen/spvgen/gpu"

// Gray is a picture with one number for each pixel, row after row.
type Gray struct {
	Pix           []float32
	Width, Height int
}

// at repeats the pixels of the edges beyond them.
func (g Gray) at(x, y int) float32 {
	return g.Pix[min(max(y, 0), g.Height-1)*g.Width+min(max(x, 0), g.Width-1)]
}

var binomial = [5]float32{1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16}

// Blur writes a Gaussian blur of 5 by 5 pixels to out, which has the size of the picture.
//
//spvgen:kernel
func Blur(picture Gray, out []float32) {
	gpu.For2(picture.Height, picture.Width, func(y, x int) {
		var sum float32
		for i, row := range binomial {
			for j, column := range binomial {
				sum += row * column * picture.at(x+j-2, y+i-2)
			}
		}
		out[y*picture.Width+x] = sum
	})
}
