package hal

import "github.com/spvgen/spvgen/array"

// Package driver sets these, so that the packages beside it can make its objects without its
// exporting a way to.
var (
	// NewDevice returns a *driver.Device that takes over a backend.
	NewDevice func(Backend) any
	// Import returns a *driver.Buffer on a *driver.Device, for the memory that wrap describes.
	Import func(device any, dtype array.DType, shape []int, wrap func(Backend) (*Outside, error)) (any, error)
)
