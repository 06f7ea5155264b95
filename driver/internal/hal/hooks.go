package hal

import "github.com/spvgen/spvgen/array"

// Package driver sets these, so that the packages beside it can make its objects without its
// exporting a way to.
var (
	// NewDevice returns a *driver.Device that takes over a backend.
	NewDevice func(Backend) any
	// NewTestedDevice is like it, but closes the backend and fails if its driver is broken.
	NewTestedDevice func(Backend) (any, error)
	// Import returns a *driver.Buffer on a *driver.Device, for the memory that wrap describes.
	Import func(device any, dtype array.DType, shape []int, wrap func(Backend) (*Outside, error)) (any, error)
)
