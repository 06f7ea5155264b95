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
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/target"
)

func init() {
	hal.NewDevice = func(backend hal.Backend) any { return newDevice(backend) }
	hal.NewTestedDevice = func(backend hal.Backend) (any, error) { return newTestedDevice(backend) }
	hal.Import = func(device any, dtype array.DType, shape []int, wrap func(hal.Backend) (*hal.Outside, error)) (any, error) {
		return device.(*Device).importBuffer(dtype, shape, wrap)
	}
}

// Device is an open device.
type Device struct {
	backend hal.Backend
	target  *target.Target
	pace    hal.Pace
	// errands go to the holder of the turn while it waits for a submitted call.
	errands chan errand

	// turn is the lock of the fields below, and of all that the device has made. It is a channel so
	// that a wait for it can be cancelled.
	turn chan struct{}
	// leftovers are what a cancelled operation has not waited for, and the cleaning up that must follow.
	leftovers   []func()
	executables map[*Executable]bool
	buffers     map[*Buffer]bool
	// busy has the values of the submitted call that holds the turn. It is nil if there is none.
	busy   []Value
	lost   error
	closed bool
}

func newDevice(backend hal.Backend) *Device {
	d := &Device{
		errands:     make(chan errand),
		backend:     backend,
		target:      backend.Target(),
		turn:        make(chan struct{}, 1),
		executables: map[*Executable]bool{},
		buffers:     map[*Buffer]bool{},
	}
	if watched, ok := backend.(hal.Watched); ok {
		d.pace = watched.Pace()
	}
	return d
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
	if err := d.begin(ctx); err != nil {
		return err
	}
	defer d.unlock()
	return d.noteLoss(work())
}

// begin starts such a turn, unless it fails.
func (d *Device) begin(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case d.turn <- struct{}{}:
		return d.admit()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// admit ends the turn that has just been taken, unless the device is fit for work.
func (d *Device) admit() error {
	err := d.lost
	if d.closed {
		err = ErrClosed
	}
	if err != nil {
		d.unlock()
	}
	return err
}

func (d *Device) noteLoss(err error) error {
	if errors.Is(err, ErrDeviceLost) && d.lost == nil {
		d.lost = fmt.Errorf("the device was lost earlier: %w", err)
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
func (d *Device) submit(ctx context.Context, batch hal.Batch) (err error) {
	var deliver func() error
	start := time.Now()
	if d.busy != nil {
		deliver, err = d.submitAndServe(ctx, batch)
	} else {
		err = batch.Submit(ctx)
	}
	if err != nil && errors.Is(err, ctx.Err()) {
		// Nobody is left to hear of other errors.
		d.abandon(func() { _ = d.noteLoss(explainLoss(d.backend.Wait(), time.Since(start))) })
	} else if err != nil {
		err = d.noteLoss(explainLoss(err, time.Since(start)))
	}
	if deliver != nil {
		// Those who wrote have been told that they succeeded.
		d.whenIdle(func() { _ = d.noteLoss(hal.Mark(ErrDeviceLost, deliver())) })
	}
	if fault, ok := errors.AsType[*hal.Fault](err); ok {
		return located(fault.Loc, err)
	}
	return cmp.Or(err, d.lost)
}
