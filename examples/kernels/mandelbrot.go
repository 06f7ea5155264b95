package main

import (
	"image/color"

	"github.com/spvgen/spvgen/gpu"
)

// View is a rectangle of pixels over the complex plane.
type View struct {
	Width, Height int
	// Corner is the point at the top left, and Step the distance between pixels.
	Corner complex64
	Step   float32
}

// escape returns how many steps the orbit of c takes to leave the circle of radius 2, or limit if it stays.
func escape(c complex64, limit int) int {
	var x, y float32
	for n := range limit {
		if x*x+y*y > 4 {
			return n
		}
		x, y = x*x-y*y+real(c), 2*x*y+imag(c)
	}
	return limit
}

// Mandelbrot draws the Mandelbrot set in black, and the points outside it in colours.
//
//spvgen:kernel
func Mandelbrot(view View, limit int, pixels []color.RGBA) {
	gpu.For2(view.Height, view.Width, func(y, x int) {
		c := view.Corner + complex(float32(x)*view.Step, -float32(y)*view.Step)
		pixel := color.RGBA{A: 255}
		if n := escape(c, limit); n < limit {
			pixel.R, pixel.G, pixel.B = uint8(3*n), uint8(7*n), uint8(64+11*n)
		}
		pixels[y*view.Width+x] = pixel
	})
}
