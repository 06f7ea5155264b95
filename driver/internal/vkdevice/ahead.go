package vkdevice

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/program"
)

// lavapipe compiles a kernel at its first launch, on the one thread of the queue, and keeps the code in a cache on disk.
// So while the queue works through new kernels from the first, further devices launch them from the last, on empty grids.
// The queue then finds those in the cache. That only affects speed, so a failure just ends a helper.

const (
	// headStart lets a batch whose kernels are few or cached end before any helper starts.
	headStart   = 40 * time.Millisecond
	mostHelpers = 7
)

// source is what a pipeline is made of.
type source struct {
	kernel *program.Kernel
	module []uint32
}

// unlaunched returns the pipelines of some commands that no earlier batch has had, in their order.
func (b *backend) unlaunched(commands []hal.Command) (fresh []source) {
	if uncached, _ := strconv.ParseBool(os.Getenv("MESA_SHADER_CACHE_DISABLE")); uncached || !b.physical.isLavapipe() || b.borrowed || b.options.Validate {
		return nil
	}
	for _, c := range commands {
		if p, ok := c.Pipeline.(*pipeline); ok && p.module != nil {
			if !slices.ContainsFunc(p.ranges, func(r program.Binding) bool { return !slices.Contains(plainKinds, r.Kind) }) && len(p.samplers) == 0 {
				fresh = append(fresh, source{p.kernel, p.module})
			}
			p.module = nil
		}
	}
	return fresh
}

var plainKinds = []program.BindingKind{program.StorageBuffer, program.UniformTexel, program.StorageTexel}

// compileAhead sets helpers to work on all but the first of some kernels, until stop is called.
func (b *backend) compileAhead(kernels []source) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	var left atomic.Int64
	left.Store(int64(len(kernels)))
	for range min(runtime.NumCPU()-1, mostHelpers, len(kernels)-1) {
		b.helpers.Go(func() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(headStart):
			}
			helper, err := b.twin()
			if err != nil {
				return
			}
			defer func() { _ = helper.Close() }()
			for i := left.Add(-1); i > 0 && err == nil && ctx.Err() == nil; i = left.Add(-1) {
				err = helper.launchEmpty(kernels[i])
			}
		})
	}
	return stop
}

// twin opens the same device again. It has an instance of its own, since Mesa 26 compiles one kernel at a time in each.
func (b *backend) twin() (*backend, error) {
	inst, err := instanceOf(b.physical.instance.library, false)
	if err != nil {
		return nil, err
	}
	devices, _ := inst.physicalDevices()
	for _, d := range devices {
		if d.properties.PipelineCacheUUID == b.physical.properties.PipelineCacheUUID && d.isLavapipe() {
			return newBackend(d, Options{})
		}
	}
	inst.destroy()
	return nil, hal.ErrNoDevice
}

func (b *backend) launchEmpty(s source) error {
	const someBytes = 256
	made, err := b.NewPipeline(s.kernel, s.module)
	if err != nil {
		return err
	}
	defer made.Release()
	dummy, err := b.newBuffer(someBytes, false)
	if err != nil {
		return err
	}
	defer dummy.Release()
	p := made.(*pipeline)
	return b.runOnce(hal.Command{
		Pipeline:      p,
		Ranges:        slices.Repeat([]hal.Range{{Buffer: dummy, Size: someBytes}}, len(p.ranges)),
		PushConstants: make([]uint32, b.Target().MaxPushConstantBytes/4),
	})
}
