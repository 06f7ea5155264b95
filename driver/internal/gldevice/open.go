//go:build opengl

package gldevice

import (
	"fmt"
	"sync"

	"github.com/go-gl/gl/v4.5-core/gl"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/target"
)

// loadFunctions fills go-gl's table, which serves every context of the process.
var loadFunctions = sync.OnceValue(gl.Init)

// Open makes a context with no window, through EGL, on a thread of its own.
func Open() (hal.Backend, error) {
	t, err := startThread()
	if err != nil {
		return nil, noDevice(err)
	}
	return open(t)
}

// OpenCurrent uses the context that is current on this thread.
func OpenCurrent() (hal.Backend, error) { return open(currentThread()) }

func open(t *thread) (hal.Backend, error) {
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
		return nil, noDevice(err)
	}
	return b, nil
}

func noDevice(cause error) error {
	return hal.Mark(hal.ErrNoDevice, fmt.Errorf("no OpenGL device: %w", cause))
}

// backend is a context. It implements hal.Backend.
type backend struct {
	*thread
	target *target.Target
}

func (b *backend) Target() *target.Target { return b.target }

// Pace implements hal.Watched. OpenGL does not tell the kind of a GPU.
func (b *backend) Pace() hal.Pace {
	if b.target.LoopBudget != 0 { // llvmpipe
		return hal.Pace{}
	}
	return hal.IntegratedPace
}

// Wait has nothing to wait for: Submit does not leave commands running.
func (b *backend) Wait() error { return nil }

func (b *backend) Close() error {
	defer b.stop()
	return b.do(func() error { return nil }) // this runs the releases that still wait
}
