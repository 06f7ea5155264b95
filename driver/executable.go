package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/internal/sys/pages"
	"github.com/spvgen/spvgen/program"
)

// Executable is a program loaded on a device.
type Executable struct {
	device  *Device
	program *program.Program
	// kernels are those of the program, and then their variants for large buffers.
	kernels []*kernel
	// resultAllocations has the result that a step allocates.
	resultAllocations map[*program.Step]resultAllocation

	// Pipelines and globals are made when the plan first needs them.
	pipelineTime time.Duration
	globals      []*allocation
	// parameters are the globals that have names. They are bound at once.
	parameters []*parameter

	out    io.Writer
	calls  map[*Call]bool
	last   *Call // kept for the next call with arguments of the same shapes
	closed bool
}

// Load checks that the device can run a program, and prepares it. The program must not change while it is loaded.
// One with named parameters needs [Parameters.Load].
func (d *Device) Load(p *program.Program) (*Executable, error) {
	return d.load(p, d.NewParameters(nil))
}

func (d *Device) load(p *program.Program, parameters *Parameters) (*Executable, error) {
	if p == nil {
		return nil, badArgument("the program is nil")
	}
	if err := p.Validate(); err != nil {
		return nil, badArgument("bad program: %w", err)
	}
	p = inOneSet(p)
	if err := d.target.CanRun(p.Target); err != nil {
		return nil, hal.Mark(errors.ErrUnsupported, err)
	}
	for i := range p.Kernels {
		k := &p.Kernels[i]
		if err := checkKernel(d.target, k); err != nil {
			return nil, kernelError(k, err)
		}
	}
	modules, err := p.KernelModules()
	if err != nil {
		return nil, hal.Mark(ErrArgument, err)
	}
	e := &Executable{
		device:            d,
		program:           p,
		resultAllocations: resultAllocations(p),
		globals:           make([]*allocation, len(p.Globals)),
		out:               io.Discard,
		calls:             map[*Call]bool{},
	}
	for i, module := range modules {
		k := &kernel{Kernel: new(p.Kernels[i]), module: module, origin: i}
		if err := k.fitSubgroups(d.target, p.Target); err != nil {
			return nil, kernelError(k.Kernel, err)
		}
		e.kernels = append(e.kernels, k)
	}
	err = d.do(context.Background(), func() error {
		d.executables[e] = true
		err := parameters.bind(e)
		if err != nil {
			e.release()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

func kernelError(k *program.Kernel, err error) error {
	return located(k.Loc, fmt.Errorf("kernel %s: %w", k.Name, err))
}

// SetOutput says where the program's prints go. At first, and with nil, they are dropped.
// The writer must not use the device.
func (e *Executable) SetOutput(w io.Writer) {
	if w == nil {
		w = io.Discard
	}
	e.device.lock()
	defer e.device.unlock()
	e.out = w
}

// Call runs the function once and returns its results. Memref arguments are updated in place.
func (e *Executable) Call(ctx context.Context, args ...*array.Array) ([]*array.Array, error) {
	results := make([]*array.Array, len(e.program.Results))
	values := asValues(args)
	err := e.withCall(ctx, values, func(c *Call) (err error) {
		c.aim(nil)
		if err := c.bind(values); err != nil {
			return err
		}
		// The shapes are those of the last run, if its commands serve again.
		repeats := c.replay != nil
		if !repeats {
			if err := c.finish(ctx, values); err != nil {
				return err
			}
		}
		for i, t := range e.program.Results {
			if results[i], err = array.New(t.DType, c.results[i].shape...); err != nil {
				return err
			}
		}
		if repeats {
			return c.finishInto(ctx, asValues(results), values)
		}
		return c.fetchAll(asValues(results))
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// CallOnDevice is like Call, but takes Buffers as well as arrays, and leaves the results on the
// device in new Buffers, which the caller closes. A scalar is a Buffer with an empty shape.
func (e *Executable) CallOnDevice(ctx context.Context, args ...Value) ([]*Buffer, error) {
	results := make([]*Buffer, len(e.program.Results))
	err := e.withCall(ctx, args, func(c *Call) error {
		c.aim(nil)
		c.dropReplay()
		c.makesBuffers = true
		defer func() { c.makesBuffers = false }()
		err := c.complete(ctx, args)
		for i := range c.results {
			results[i], c.results[i] = c.results[i].into, result{}
			if err != nil && results[i] != nil {
				e.device.whenIdle(results[i].release)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// CallInto is like CallOnDevice, but puts the results in the caller's arrays or Buffers, which must
// have their exact types. A result may go where a tensor argument came from; if it is that
// argument with parts changed, only those are written. After an error the content of the results is undefined.
//
// It is the cheapest way to call: while the Buffers, the shapes and the scalars are those of the
// last call, it allocates no memory on the device and records no commands.
func (e *Executable) CallInto(ctx context.Context, results []Value, args ...Value) error {
	return e.withCall(ctx, args, func(c *Call) error {
		if err := c.prepareInto(results, args); err != nil {
			return err
		}
		return c.finishInto(ctx, results, args)
	})
}

// withCall takes a turn for useCall.
func (e *Executable) withCall(ctx context.Context, args []Value, work func(*Call) error) error {
	return e.device.do(ctx, func() error {
		return e.useCall(args, func(c *Call) error { return c.borrowing(work) })
	})
}

// useCall gives work a call that suits the arguments.
func (e *Executable) useCall(args []Value, work func(*Call) error) error {
	if err := e.checkArgs(args); err != nil {
		return err
	}
	if e.last != nil && !e.last.suits(args) {
		e.last.release()
	}
	if e.last == nil {
		e.last = e.newCall(args)
	}
	return e.last.dropIfFull(work(e.last))
}

// Close releases the executable's pipelines and memory. Buffers that it has returned remain.
func (e *Executable) Close() {
	e.device.lock()
	defer e.device.unlock()
	e.release()
}

func (e *Executable) release() {
	for c := range e.calls {
		c.release()
	}
	for _, k := range e.kernels {
		if k.pipeline != nil {
			k.pipeline.Release()
		}
	}
	e.releaseGlobals()
	e.kernels, e.closed = nil, true
	delete(e.device.executables, e)
}

// global returns a global's buffer, filling it on first use.
func (e *Executable) global(index int) (span, error) {
	g := &e.program.Globals[index]
	if e.globals[index] == nil {
		a, err := newAllocation(e.device.backend, g.Size, false)
		if err != nil {
			return span{}, err
		}
		data := g.Data
		if len(data) == 0 {
			data = make([]byte, g.Size)
		}
		if !a.lend(data, false) {
			// In parts, so that little of a mapped file is in memory beside its copy.
			const partBytes = 16 << 20
			for at := 0; at < len(data); at += partBytes {
				part := data[at:min(len(data), at+partBytes)]
				if err := a.buffer.Write(int64(at), part); err != nil {
					a.buffer.Release()
					return span{}, err
				}
				pages.Done(part)
			}
		}
		e.globals[index] = a
	}
	return span{e.globals[index], 0, g.Size}, nil
}
