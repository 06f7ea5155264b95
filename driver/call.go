package driver

import (
	"bytes"
	"context"
	"io"
	"slices"
	"time"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/program"
)

// Call is a call of a function whose arguments stay on the device, so that it can be run many times.
type Call struct {
	exe *Executable
	// args has the shape of every argument, and the data of the scalars.
	args       []array.Array
	argBuffers []*allocation
	// inputs are what Reset restores.
	inputs []*array.Array

	pool    pool
	queue   queue
	results []result
	// replay is the whole of a run, where the host has no part in it but to submit.
	replay Batch
	closed bool
}

// result is a scalar, or an array that is still on the device.
type result struct {
	bits  uint64
	shape []int
	data  span
}

// KernelTime is what one kernel took in one call.
type KernelTime struct {
	Launches int
	Time     time.Duration // 0 on a device without timestamps
}

// Stats are the costs of a call, other than its running time.
type Stats struct {
	// PipelineTime is the time that the driver has taken to create the executable's pipelines.
	PipelineTime time.Duration
	// DeviceBytes counts the memory of arguments, constants, temporaries and results.
	DeviceBytes int64
	// ResultBytes is the size of the results that are arrays.
	ResultBytes int64
}

// Bind copies arguments to the device. They must not change until the call is closed.
func (e *Executable) Bind(args []*array.Array) (*Call, error) {
	e.device.mu.Lock()
	defer e.device.mu.Unlock()
	if err := e.check(args); err != nil {
		return nil, err
	}
	c := e.newCall(args)
	c.inputs = slices.Clone(args)
	if err := c.upload(args); err != nil {
		c.release()
		return nil, err
	}
	return c, nil
}

// Run runs the function and waits for it. What the program prints goes to out, which may be nil.
func (c *Call) Run(ctx context.Context, out io.Writer) error {
	return c.locked(func() error { return c.run(ctx, out) })
}

// Reset restores the arguments that runs have written to.
func (c *Call) Reset() error {
	return c.locked(func() error {
		for i, a := range c.argBuffers {
			if a != nil && a.written {
				if err := a.buffer.Write(0, c.inputs[i].Data); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Profile runs the function once with its kernels one after another, and returns the time of each,
// in the order of the program's Kernels.
func (c *Call) Profile(ctx context.Context) ([]KernelTime, error) {
	times := make([]KernelTime, len(c.exe.program.Kernels))
	return times, c.locked(func() error {
		c.dropReplay()
		c.queue.profile = times
		err := c.run(ctx, nil)
		c.queue.profile = nil
		c.dropReplay()
		return err
	})
}

// Stats returns the costs of the runs so far.
func (c *Call) Stats() Stats {
	c.exe.device.mu.Lock()
	defer c.exe.device.mu.Unlock()
	stats := Stats{
		PipelineTime: c.exe.pipelineTime,
		DeviceBytes:  totalBytes(c.argBuffers) + totalBytes(c.exe.globals) + totalBytes(c.pool.all),
	}
	for _, r := range c.results {
		stats.ResultBytes += r.data.size
	}
	return stats
}

// Close releases the call's memory.
func (c *Call) Close() {
	c.exe.device.mu.Lock()
	defer c.exe.device.mu.Unlock()
	c.release()
}

func (c *Call) locked(work func() error) error {
	c.exe.device.mu.Lock()
	defer c.exe.device.mu.Unlock()
	if c.closed {
		return ErrClosed
	}
	return work()
}

func (e *Executable) newCall(args []*array.Array) *Call {
	c := &Call{
		exe:        e,
		args:       make([]array.Array, len(args)),
		argBuffers: make([]*allocation, len(args)),
		pool:       pool{backend: e.device.backend},
		queue:      queue{exe: e},
	}
	for i, a := range args {
		c.args[i] = array.Array{DType: a.DType, Shape: slices.Clone(a.Shape)}
		if e.program.Args[i].Kind == program.Scalar {
			c.args[i].Data = slices.Clone(a.Data)
		}
	}
	e.calls[c] = true
	return c
}

// suits reports whether the plan does the same for args as for the call's own arguments.
func (c *Call) suits(args []*array.Array) bool {
	for i, own := range c.args {
		if !slices.Equal(own.Shape, args[i].Shape) || own.Data != nil && !bytes.Equal(own.Data, args[i].Data) {
			return false
		}
	}
	return true
}

func (c *Call) upload(args []*array.Array) (err error) {
	for i, a := range args {
		if c.exe.program.Args[i].Kind == program.Scalar {
			continue
		}
		if c.argBuffers[i] == nil {
			if c.argBuffers[i], err = newAllocation(c.pool.backend, int64(len(a.Data)), false); err != nil {
				return err
			}
		}
		if err := c.argBuffers[i].buffer.Write(0, a.Data); err != nil {
			return err
		}
	}
	return nil
}

func (c *Call) run(ctx context.Context, out io.Writer) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.replay != nil {
		return c.queue.submit(c.replay)
	}
	c.pool.reset()
	c.queue.hostActed = false
	planErr := newMachine(ctx, c, out).run(c.exe.program.Plan.Steps)
	if err := ctx.Err(); err != nil {
		c.queue.clear()
		return err
	}
	// What was queued before a failure runs too: a kernel's failed assertion came first.
	batch, err := c.queue.finish()
	switch {
	case err != nil:
		return err
	case batch != nil && (planErr != nil || c.queue.hostActed):
		batch.Release()
	default:
		c.replay = batch
	}
	return planErr
}

// download fetches the results, and stores the memref arguments in args.
func (c *Call) download(args []*array.Array) ([]*array.Array, error) {
	p := c.exe.program
	for i, t := range p.Args {
		if t.Kind == program.MemRef && c.argBuffers[i].written {
			if err := c.argBuffers[i].buffer.Read(0, args[i].Data); err != nil {
				return nil, err
			}
		}
	}
	arrays := make([]*array.Array, len(p.Results))
	for i, t := range p.Results {
		r := c.results[i]
		if t.Kind == program.Scalar {
			arrays[i] = array.Scalar(t.DType, r.bits)
			continue
		}
		data, err := c.queue.read(r.data)
		if err != nil {
			return nil, err
		}
		arrays[i] = &array.Array{DType: t.DType, Shape: slices.Clone(r.shape), Data: data}
	}
	return arrays, nil
}

func (c *Call) dropReplay() {
	if c.replay != nil {
		c.replay.Release()
		c.replay = nil
	}
}

func (c *Call) release() {
	c.dropReplay()
	releaseAll(c.argBuffers)
	releaseAll(c.pool.all)
	releaseAll([]*allocation{c.queue.status, c.queue.immediatesBuffer})
	c.argBuffers, c.pool, c.queue, c.closed = nil, pool{}, queue{}, true
	delete(c.exe.calls, c)
}
