package driver

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"
)

// buildPipelines compiles those of the kernels that have no pipeline yet.
func (e *Executable) buildPipelines(ctx context.Context, kernels []int) error {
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
	errs := make([]error, len(kernels))
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for i, k := range kernels {
		slots <- struct{}{}
		if errs[i] = ctx.Err(); errs[i] != nil {
			break
		}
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
