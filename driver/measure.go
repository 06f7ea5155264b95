package driver

import (
	"context"
	"slices"
	"time"

	"github.com/spvgen/spvgen/array"
)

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
func (e *Executable) Bind(args ...*array.Array) (c *Call, err error) {
	values := asValues(args)
	err = e.device.do(context.Background(), func() error {
		if err := e.checkArgs(values); err != nil {
			return err
		}
		c = e.newCall(values)
		c.inputs = slices.Clone(args)
		err := c.bind(values)
		if err != nil {
			c.release()
			c = nil
		}
		return err
	})
	return c, err
}

// Run runs the function and waits for it.
func (c *Call) Run(ctx context.Context) error {
	return c.do(ctx, func() error { return c.run(ctx) })
}

// Reset restores the arguments that runs have written to.
func (c *Call) Reset() error {
	return c.do(context.Background(), func() error {
		for i, a := range c.args {
			if a.copy != nil && a.copy.written {
				if err := a.copy.buffer.Write(0, c.inputs[i].Data); err != nil {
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
	return times, c.do(ctx, func() error {
		c.dropReplay()
		c.queue.profile = times
		err := c.run(ctx)
		c.queue.profile = nil
		c.dropReplay()
		return err
	})
}

// Stats returns the costs of the runs so far.
func (c *Call) Stats() Stats {
	c.exe.device.lock()
	defer c.exe.device.unlock()
	stats := Stats{
		PipelineTime: c.exe.pipelineTime,
		DeviceBytes:  totalBytes(c.copies()) + totalBytes(c.exe.globals) + totalBytes(c.pool.all),
	}
	for _, r := range c.results {
		stats.ResultBytes += r.data.size
	}
	return stats
}

// Close releases the call's memory.
func (c *Call) Close() {
	c.exe.device.lock()
	defer c.exe.device.unlock()
	c.release()
}

func (c *Call) do(ctx context.Context, work func() error) error {
	return c.exe.device.do(ctx, func() error {
		if c.closed {
			return ErrClosed
		}
		return work()
	})
}
