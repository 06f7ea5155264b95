package driver

import (
	"context"
	"errors"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/hal"
)

// Pending is a call that has been submitted, and may still be running.
type Pending struct {
	done chan struct{}
	err  error
}

// Done returns a channel that is closed once the call is over.
func (p *Pending) Done() <-chan struct{} { return p.done }

// Wait returns what CallInto would have, once the call is over.
func (p *Pending) Wait() error {
	<-p.done
	return p.err
}

// Submit is like CallInto, but returns once the call has started. ctx governs all of the call. Tensor arguments on
// the host have been copied by then; results and memrefs on the host must be left alone until the call is over.
//
// While the device works, [Device.Upload] and [Buffer.Write] go ahead for buffers that the call does not use,
// other than imported ones. Anything else on the device waits for the call, so operations take effect in their order.
// On OpenGL, Submit itself waits.
func (e *Executable) Submit(ctx context.Context, results []Value, args ...Value) (*Pending, error) {
	d := e.device
	if err := d.begin(ctx); err != nil {
		return nil, err
	}
	results, args = slices.Clone(results), slices.Clone(args)
	err := e.useCall(args, func(c *Call) error { return c.prepareInto(results, args) })
	if err != nil {
		defer d.unlock()
		return nil, d.noteLoss(err)
	}
	c, p := e.last, &Pending{done: make(chan struct{})}
	finish := func() {
		p.err = d.noteLoss(c.dropIfFull(c.finishInto(ctx, results, args)))
		d.busy = nil
		close(p.done)
		d.unlock()
	}
	if _, ok := d.backend.(hal.Overlapper); !ok {
		finish()
		return p, nil
	}
	d.busy = append(append([]Value{}, results...), args...)
	go finish()
	return p, nil
}

// errand is a write that the holder of the turn can do while it waits for the device.
type errand struct {
	to   *Buffer // or nil for a new one
	work func() error
	// done gets its error, or is closed if it must wait for a turn.
	done chan error
}

// doSoon is like do for work that only writes one buffer, which need not wait for a submitted call.
func (d *Device) doSoon(ctx context.Context, to *Buffer, work func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	task := errand{to, work, make(chan error, 1)}
	select {
	case d.errands <- task:
		if err, ok := <-task.done; ok {
			return err
		}
		return d.do(ctx, work)
	case d.turn <- struct{}{}:
		if err := d.admit(); err != nil {
			return err
		}
		defer d.unlock()
		return d.noteLoss(work())
	case <-ctx.Done():
		return ctx.Err()
	}
}

// submitAndServe runs a batch of a submitted call, and does errands meanwhile.
func (d *Device) submitAndServe(ctx context.Context, batch hal.Batch) (end func() error, err error) {
	end, over := d.backend.(hal.Overlapper).Overlap(), make(chan error, 1)
	go func() { over <- batch.Submit(ctx) }()
	for {
		select {
		case err := <-over:
			return end, err
		case task := <-d.errands:
			d.serve(task)
		}
	}
}

// serve does an errand, or tells it to wait for a turn.
func (d *Device) serve(task errand) {
	defer close(task.done)
	if task.to != nil && !d.mayWriteEarly(task.to) {
		return
	}
	// An early write may stage all of its data, where one in its turn needs little memory.
	if err := task.work(); !errors.Is(err, ErrOutOfMemory) {
		task.done <- err
	}
}

// mayWriteEarly reports whether a buffer may be written beside the submitted call. The data may then arrive only after
// that, so it must not be the application's, which could use it as soon as the write has returned.
func (d *Device) mayWriteEarly(b *Buffer) bool {
	return d.buffers[b] && b.data.outside == nil && !slices.Contains(d.busy, Value(b))
}
