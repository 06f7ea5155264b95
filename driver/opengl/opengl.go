//go:build opengl

package opengl

import (
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/gldevice"
	"github.com/spvgen/spvgen/driver/internal/hal"
)

// OpenCurrent uses the context that is current on this thread, and never destroys it. The goroutine
// must have called runtime.LockOSThread, and the context must be current whenever the device is
// used. Use from another thread is an error.
//
// A call clears the context's error flags, and leaves no program and no storage buffers bound.
// An index out of bounds is contained only if the context was made with robust access.
func OpenCurrent() (*driver.Device, error) {
	backend, err := gldevice.OpenCurrent()
	if err != nil {
		return nil, err
	}
	return hal.NewDevice(backend).(*driver.Device), nil
}
