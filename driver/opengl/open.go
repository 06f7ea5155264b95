//go:build opengl

package opengl

import (
	"errors"
	"fmt"
	"sync"

	"github.com/go-gl/gl/v4.5-core/gl"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/target"
)

// ErrNoDevice is wrapped by the error of an Open or OpenCurrent that finds no suitable context.
var ErrNoDevice = errors.New("no OpenGL device")

// loadFunctions fills go-gl's table, which serves every context of the process.
var loadFunctions = sync.OnceValue(gl.Init)

// Open makes a context with no window, through EGL, on a thread of its own. The device may be used
// from any goroutine.
func Open() (*driver.Device, error) {
	t, err := startThread()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoDevice, err)
	}
	return open(t)
}

// OpenCurrent uses the context that is current on this thread, and never destroys it. The goroutine
// must have called runtime.LockOSThread, and the context must be current whenever the device is
// used. Use from another thread is an error.
//
// A call clears the context's error flags, and leaves no program and no storage buffers bound.
// An index out of bounds is contained only if the context was made with robust access.
func OpenCurrent() (*driver.Device, error) { return open(currentThread()) }

func open(t *thread) (*driver.Device, error) {
	b := &backend{thread: t}
	err := loadFunctions()
	if err == nil {
		err = t.do(func() (err error) {
			b.target, err = describe()
			return err
		})
	}
	if err != nil {
		t.stop()
		return nil, fmt.Errorf("%w: %w", ErrNoDevice, err)
	}
	return driver.NewDevice(b), nil
}

// backend is a context. It implements driver.Backend.
type backend struct {
	*thread
	target *target.Target
}

func (b *backend) Target() *target.Target { return b.target }

func (b *backend) Close() error {
	defer b.stop()
	return b.do(func() error { return nil }) // this runs the releases that still wait
}
