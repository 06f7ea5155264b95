// Kernels has six kernels that are written in Go. The program draws the Mandelbrot set with one of them:
//
//	go run ./examples/kernels mandelbrot.png
//
// Its binary links no compiler. After changing a kernel, run go generate.
package main

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"log"
	"os"

	"github.com/spvgen/spvgen/driver"
)

//go:generate go run github.com/spvgen/spvgen/cmd/spvgen generate

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: kernels OUT.png")
	}
	device, err := driver.Open("auto")
	check(err)
	picture, err := draw(device, 1200, 800)
	check(err)
	var file bytes.Buffer
	check(png.Encode(&file, picture))
	check(os.WriteFile(os.Args[1], file.Bytes(), 0o666))
	check(device.Close())
}

// wholeSet is the view from -2.2 to 0.8 along the real axis.
func wholeSet(width, height int) View {
	step := 3 / float32(width)
	return View{width, height, complex(-2.2, step*float32(height)/2), step}
}

func draw(device *driver.Device, width, height int) (image.Image, error) {
	mandelbrot, err := LoadMandelbrot(device)
	if err != nil {
		return nil, err
	}
	defer mandelbrot.Close()
	pixels := make([]color.RGBA, width*height)
	if err := mandelbrot.Call(context.Background(), wholeSet(width, height), 500, pixels); err != nil {
		return nil, err
	}
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for i, pixel := range pixels {
		picture.SetRGBA(i%width, i/width, pixel)
	}
	return picture, nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
