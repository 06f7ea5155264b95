package driver

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/patch"
	"github.com/spvgen/spvgen/internal/sys/parallel"
	"github.com/spvgen/spvgen/internal/sys/progress"
	"github.com/spvgen/spvgen/program"
)

// kernel is a kernel of a program on a device.
type kernel struct {
	*program.Kernel
	module   []uint32
	pipeline hal.Pipeline // nil until it is first launched
	// origin is its number in the program. A variant has owners: for each binding that it adds, the one whose buffer that continues.
	origin int
	owners []int
	// sliced is the number of the variant that runs a slice of the grid: 0 until that is needed, or noKernel.
	sliced int
	timing timing
}

// buildPipelines compiles those of the kernels that have no pipeline yet.
func (e *Executable) buildPipelines(ctx context.Context, kernels []int) error {
	var missing []int
	queued := map[int]bool{}
	for _, k := range kernels {
		if k != noKernel && e.kernels[k].pipeline == nil && !queued[k] {
			queued[k] = true
			missing = append(missing, k)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	// A driver may take seconds over one kernel, and cannot be interrupted.
	done := make(chan error, 1)
	go func() { done <- e.compile(ctx, missing) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		e.device.abandon(func() { <-done })
		return ctx.Err()
	}
}

// compile makes pipelines in parallel, and starts no more once ctx has ended.
func (e *Executable) compile(ctx context.Context, kernels []int) error {
	start := time.Now()
	bar := progress.Start()
	defer bar.Clear()
	var made atomic.Int64
	err := parallel.Each(len(kernels), func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		k := e.kernels[kernels[i]]
		module, err := patch.Floats(k.module, e.program.Target, e.device.target)
		if err != nil {
			return kernelError(k.Kernel, err)
		}
		pipeline, err := e.device.backend.NewPipeline(k.Kernel, module)
		if err != nil {
			return kernelError(k.Kernel, err)
		}
		k.pipeline = pipeline
		bar.Show(float64(made.Add(1))/float64(len(kernels)), "creating pipelines")
		return nil
	})
	e.pipelineTime += time.Since(start)
	return err
}

// Interpreted returns why the built-in executor runs a kernel of the program without making machine code of it, or cannot run it.
// It returns nil if there is no such kernel, and on other devices.
func (e *Executable) Interpreted(ctx context.Context) error {
	return e.device.do(ctx, func() error {
		interpreter, ok := e.device.backend.(hal.Interpreter)
		if !ok {
			return nil
		}
		for i, k := range e.kernels {
			if err := e.buildPipelines(ctx, []int{i}); err != nil {
				return err
			}
			if err := interpreter.Interpreted(k.pipeline); err != nil {
				return fmt.Errorf("kernel %s is interpreted: %w", k.Name, err)
			}
		}
		return nil
	})
}
