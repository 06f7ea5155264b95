package driver

import (
	"context"
	"errors"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/program"
)

// Call is a call of a function with its arguments bound. [Executable.Bind] makes one for measuring, which does not return results.
type Call struct {
	exe     *Executable
	args    []argument
	results []result
	// makesBuffers is set while a run is to put its results in new buffers.
	makesBuffers bool
	// inputs are what Reset restores.
	inputs []*array.Array

	// borrows is set while the caller's arrays may be used in place, and lent has the allocations that they stand in for.
	borrows bool
	lent    []*allocation
	// wanted is where the results are to go meanwhile.
	wanted []Value

	pool  pool
	queue queue
	// replay is the whole of a run, where the host has no part in it but to submit.
	replay []part
	closed bool
}

// argument is a scalar, or an array on the device.
type argument struct {
	bits  uint64
	shape []int
	data  span
	// copy is the call's own memory, for an array that comes from the host.
	copy *allocation
}

func (e *Executable) newCall(args []Value) *Call {
	c := &Call{
		exe:     e,
		args:    make([]argument, len(args)),
		results: make([]result, len(e.program.Results)),
		pool:    pool{backend: e.device.backend},
		queue:   queue{exe: e},
	}
	for i, v := range args {
		c.args[i].shape = slices.Clone(headerOf(v).Shape)
	}
	e.calls[c] = true
	return c
}

// suits reports whether args have the shapes that the call was made for.
func (c *Call) suits(args []Value) bool {
	return slices.EqualFunc(c.args, args, func(own argument, v Value) bool { return slices.Equal(own.shape, headerOf(v).Shape) })
}

// bind sets the arguments. The recorded commands last as long as the scalars and the buffers are the same.
func (c *Call) bind(args []Value) error {
	for i, v := range args {
		a := &c.args[i]
		bits, data := a.bits, a.data
		var err error
		if c.exe.program.Args[i].Kind == program.Scalar {
			bits, err = scalarBits(v)
		} else {
			data, err = c.place(i, args)
		}
		if err != nil {
			return err
		}
		if bits != a.bits || data != a.data {
			c.dropReplay()
			a.bits, a.data = bits, data
		}
	}
	return nil
}

func scalarBits(v Value) (uint64, error) {
	b, ok := v.(*Buffer)
	if !ok {
		return v.(*array.Array).Bits(0), nil
	}
	scalar := array.FromBits(b.header.DType, 0)
	err := b.data.buffer.Read(b.data.offset, scalar.Data)
	return scalar.Bits(0), err
}

// place returns where a shaped argument is on the device, copying it there if need be.
func (c *Call) place(i int, args []Value) (s span, err error) {
	a, v := &c.args[i], args[i]
	if b, ok := v.(*Buffer); ok {
		return b.data, nil
	}
	data := v.(*array.Array).Data
	if a.copy == nil {
		if a.copy, err = newAllocation(c.pool.backend, int64(len(data)), false); err != nil {
			return span{}, err
		}
	}
	if !c.lendArgument(i, args) {
		err = a.copy.buffer.Write(0, data)
	}
	return span{a.copy, 0, int64(len(data))}, err
}

// aim sets the buffers that the results go to. A result that has no Buffer in results stays in the call's own memory.
func (c *Call) aim(results []Value) {
	for i := range c.results {
		var into *Buffer
		if results != nil {
			into, _ = results[i].(*Buffer)
		}
		if r := &c.results[i]; r.into != into {
			c.dropReplay()
			r.into = into
		}
	}
}

// forget drops the recorded commands if they use a buffer that is about to be released.
func (c *Call) forget(b *Buffer) {
	for i := range c.args {
		if a := &c.args[i]; a.data == b.data {
			c.dropReplay()
			a.data = span{}
		}
	}
	for i := range c.results {
		if r := &c.results[i]; r.into == b {
			c.dropReplay()
			*r = result{}
		}
	}
}

func (c *Call) run(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.replay != nil {
		return c.repeat(ctx)
	}
	defer c.queue.dropParts()
	c.pool.reset()
	c.queue.clear()
	c.queue.hostActed, c.queue.outdated = false, false
	planErr := newMachine(ctx, c).run(c.exe.program.Plan.Steps)
	if errors.Is(planErr, ErrDeviceLost) {
		return planErr
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// What was queued before a failure runs too: a kernel's failed assertion came first.
	if err := c.queue.cut(ctx); err != nil {
		return err
	}
	if planErr == nil && !c.queue.hostActed && !c.queue.outdated && !c.makesBuffers {
		c.replay, c.queue.parts = c.queue.parts, nil
	}
	return planErr
}

// repeat submits the recorded commands again.
func (c *Call) repeat(ctx context.Context) error {
	for _, p := range c.replay {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.queue.submit(ctx, p); err != nil {
			return err
		}
	}
	if c.queue.outdated {
		c.dropReplay()
	}
	return nil
}

// dropIfFull releases the call if err says that memory has run out.
func (c *Call) dropIfFull(err error) error {
	if errors.Is(err, ErrOutOfMemory) {
		c.exe.device.whenIdle(c.release)
	}
	return err
}

// prepareInto and finishInto are the halves of CallInto.
func (c *Call) prepareInto(results, args []Value) error {
	if err := c.exe.checkResults(results, args); err != nil {
		return err
	}
	if c.aim(results); c.borrows {
		c.wanted = results
	}
	return c.bind(args)
}

func (c *Call) finishInto(ctx context.Context, results, args []Value) error {
	c.lendResults(results, args)
	if err := c.finish(ctx, args); err != nil {
		return err
	}
	return c.fetchAll(results)
}

func (c *Call) fetchAll(results []Value) error {
	for i, v := range results {
		if host, ok := v.(*array.Array); ok {
			if err := c.fetch(i, host); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Call) complete(ctx context.Context, args []Value) error {
	if err := c.bind(args); err != nil {
		return err
	}
	return c.finish(ctx, args)
}

// finish runs the function, and updates the memref arguments that are on the host.
func (c *Call) finish(ctx context.Context, args []Value) error {
	if err := c.run(ctx); err != nil {
		return err
	}
	for i, t := range c.exe.program.Args {
		if host, ok := args[i].(*array.Array); ok && t.Kind == program.MemRef && c.args[i].copy.written {
			if err := c.args[i].copy.buffer.Read(0, host.Data); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Call) copies() []*allocation {
	list := make([]*allocation, len(c.args))
	for i, a := range c.args {
		list[i] = a.copy
	}
	return list
}

func (c *Call) dropReplay() {
	for _, p := range c.replay {
		p.Release()
	}
	c.replay = nil
}

func (c *Call) release() {
	c.dropReplay()
	releaseAll(c.copies())
	releaseAll(c.pool.all)
	releaseAll([]*allocation{c.queue.status, c.queue.immediatesBuffer, c.queue.prints.allocation})
	c.args, c.results, c.pool, c.queue, c.closed = nil, nil, pool{}, queue{}, true
	delete(c.exe.calls, c)
	if c.exe.last == c {
		c.exe.last = nil
	}
}
