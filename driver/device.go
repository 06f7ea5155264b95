// Package driver runs compiled programs on Vulkan, on OpenGL or in pure Go. It does not link the compiler.
//
// Open a device, Load a program on it, and Call the executable. Arguments and results may stay on
// the device as Buffers. The packages vulkan, opengl and soft open devices with options, or use
// those that an application already has.
//
// A device and everything made from it may be used from many goroutines; their work takes turns.
// When a context is cancelled, the operation returns within milliseconds. A Vulkan device cannot be
// interrupted, so it first finishes what it was given, and the next operation or Close waits for that.
package driver

import (
	"context"
	"errors"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/target"
)

func init() {
	hal.NewDevice = func(backend hal.Backend) any { return newDevice(backend) }
	hal.Import = func(device any, dtype array.DType, shape []int, wrap func(hal.Backend) (*hal.Outside, error)) (any, error) {
		return device.(*Device).importBuffer(dtype, shape, wrap)
	}
}

// Device is an open device.
type Device struct {
	backend hal.Backend
	target  *target.Target

	// turn is the lock of the fields below, and of all that the device has made. It is a channel so
	// that a wait for it can be cancelled.
	turn chan struct{}
	// leftovers are what a cancelled operation has not waited for, and the cleaning up that must follow.
	leftovers   []func()
	executables map[*Executable]bool
	buffers     map[*Buffer]bool
	lost        error
	closed      bool
}

func newDevice(backend hal.Backend) *Device {
	return &Device{
		backend:     backend,
		target:      backend.Target(),
		turn:        make(chan struct{}, 1),
		executables: map[*Executable]bool{},
		buffers:     map[*Buffer]bool{},
	}
}

// Target describes the device, for the compiler.
func (d *Device) Target() *target.Target {
	description := *d.target
	return &description
}

// Close waits for the operation in progress, and releases the device with all its executables and buffers.
func (d *Device) Close() error {
	d.lock()
	defer d.unlock()
	if d.closed {
		return nil
	}
	d.closed = true
	for e := range d.executables {
		e.release()
	}
	for b := range d.buffers {
		b.release()
	}
	return d.backend.Close()
}

// do takes a turn on a device that is fit for work.
func (d *Device) do(ctx context.Context, work func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case d.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer d.unlock()
	switch {
	case d.closed:
		return ErrClosed
	case d.lost != nil:
		return d.lost
	}
	return d.noteLoss(work())
}

func (d *Device) noteLoss(err error) error {
	if errors.Is(err, ErrDeviceLost) {
		d.lost = ErrDeviceLost
	}
	return err
}

func (d *Device) lock() { d.turn <- struct{}{} }

// unlock ends a turn, or hands it to a goroutine that sees to the leftovers.
func (d *Device) unlock() {
	if len(d.leftovers) == 0 {
		<-d.turn
		return
	}
	go func() {
		for _, finish := range d.leftovers {
			finish()
		}
		d.leftovers = nil
		<-d.turn
	}()
}

// abandon notes work that is still running. The turn does not end before wait has returned.
func (d *Device) abandon(wait func()) { d.leftovers = append(d.leftovers, wait) }

// whenIdle calls release now, or else once the abandoned work is over.
func (d *Device) whenIdle(release func()) {
	if len(d.leftovers) == 0 {
		release()
		return
	}
	d.leftovers = append(d.leftovers, release)
}

// submit runs a batch.
func (d *Device) submit(ctx context.Context, batch hal.Batch) error {
	err := batch.Submit(ctx)
	if err == nil {
		return nil
	}
	if errors.Is(err, ctx.Err()) {
		d.abandon(func() { _ = d.noteLoss(d.backend.Wait()) }) // nobody is left to hear of other errors
	}
	if fault, ok := errors.AsType[*hal.Fault](err); ok {
		return located(fault.Loc, err)
	}
	return err
}
