// Package driver runs compiled programs. It follows the host plan, manages memory and places
// barriers; a Backend, such as the one in driver/vulkan, does the work on the device.
package driver

import (
	"errors"
	"sync"

	"github.com/spvgen/spvgen/target"
)

// ErrClosed is returned on the use of a device, an executable or a call that has been closed.
var ErrClosed = errors.New("use after Close")

// Error is a failure at a known place in the source of a program, such as a failed assertion.
type Error struct {
	Loc  string // FILE:LINE:COL
	Text string
}

func (e *Error) Error() string { return e.Loc + ": error: " + e.Text }

// located gives err a place, unless it has one.
func located(loc string, err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil || loc == "" {
		return err
	}
	return &Error{Loc: loc, Text: err.Error()}
}

// Device runs programs on a backend. It and the objects that it makes may be used from many
// goroutines; their work takes turns.
type Device struct {
	mu          sync.Mutex
	backend     Backend
	target      *target.Target
	executables map[*Executable]bool
	closed      bool
}

// NewDevice takes over a backend.
func NewDevice(backend Backend) *Device {
	return &Device{backend: backend, target: backend.Target(), executables: map[*Executable]bool{}}
}

// Target describes the device, for the compiler.
func (d *Device) Target() *target.Target {
	description := *d.target
	return &description
}

// Close releases the device and every executable that is still loaded on it.
func (d *Device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil
	}
	d.closed = true
	for e := range d.executables {
		e.release()
	}
	return d.backend.Close()
}
