package driver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/program"
)

// Executable is a program loaded on a device.
type Executable struct {
	device  *Device
	program *program.Program
	modules [][]uint32

	// Pipelines and globals are made when the plan first needs them.
	pipelines    []Pipeline
	pipelineTime time.Duration
	globals      []*allocation

	calls  map[*Call]bool
	last   *Call // kept by Call, for the next one with arguments of the same sizes
	closed bool
}

// Load checks that the device can run a program, and prepares it.
func (d *Device) Load(p *program.Program) (*Executable, error) {
	if err := p.Validate(); err != nil {
		return nil, fmt.Errorf("bad program: %w", err)
	}
	if err := d.target.CanRun(p.Target); err != nil {
		return nil, err
	}
	for i := range p.Kernels {
		k := &p.Kernels[i]
		if err := checkKernel(d.target, k); err != nil {
			return nil, kernelError(k, err)
		}
	}
	modules, err := p.KernelModules()
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, ErrClosed
	}
	e := &Executable{
		device:    d,
		program:   p,
		modules:   modules,
		pipelines: make([]Pipeline, len(p.Kernels)),
		globals:   make([]*allocation, len(p.Globals)),
		calls:     map[*Call]bool{},
	}
	d.executables[e] = true
	return e, nil
}

func kernelError(k *program.Kernel, err error) error {
	return located(k.Loc, fmt.Errorf("kernel %s: %w", k.Name, err))
}

// Call runs the function once and returns its results. Memref arguments are updated in place.
// What the program prints goes to out, which may be nil.
func (e *Executable) Call(ctx context.Context, args []*array.Array, out io.Writer) ([]*array.Array, error) {
	e.device.mu.Lock()
	defer e.device.mu.Unlock()
	if err := e.check(args); err != nil {
		return nil, err
	}
	if e.last != nil && !e.last.suits(args) {
		e.last.release()
		e.last = nil
	}
	if e.last == nil {
		e.last = e.newCall(args)
	}
	c := e.last
	if err := c.upload(args); err != nil {
		return nil, err
	}
	if err := c.run(ctx, out); err != nil {
		return nil, err
	}
	return c.download(args)
}

func (e *Executable) check(args []*array.Array) error {
	if e.closed {
		return ErrClosed
	}
	return e.program.CheckArgs(args)
}

// Close releases the executable's pipelines and memory.
func (e *Executable) Close() {
	e.device.mu.Lock()
	defer e.device.mu.Unlock()
	e.release()
}

func (e *Executable) release() {
	for c := range e.calls {
		c.release()
	}
	for _, p := range e.pipelines {
		if p != nil {
			p.Release()
		}
	}
	releaseAll(e.globals)
	e.pipelines, e.globals, e.last, e.closed = nil, nil, nil, true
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
		if err := a.buffer.Write(0, data); err != nil {
			a.buffer.Release()
			return span{}, err
		}
		e.globals[index] = a
	}
	return span{e.globals[index], 0, g.Size}, nil
}

// buildPipelines compiles, in parallel, those of the kernels that have no pipeline yet.
func (e *Executable) buildPipelines(kernels []int) error {
	var missing []int
	queued := map[int]bool{}
	for _, k := range kernels {
		if k != noKernel && e.pipelines[k] == nil && !queued[k] {
			queued[k] = true
			missing = append(missing, k)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	start := time.Now()
	errs := make([]error, len(missing))
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for i, k := range missing {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			kernel := &e.program.Kernels[k]
			pipeline, err := e.device.backend.NewPipeline(kernel, e.modules[k])
			if err != nil {
				errs[i] = kernelError(kernel, err)
				return
			}
			e.pipelines[k] = pipeline
		})
	}
	wg.Wait()
	e.pipelineTime += time.Since(start)
	return cmp.Or(errs...)
}
