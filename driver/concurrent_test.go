package driver_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spvgentest"
)

// count adds 1 to start three times, by each way of calling.
func count(ctx context.Context, device *driver.Device, exe *driver.Executable, start []int32) ([]int32, error) {
	one := array.FromBits(array.I64, 1)
	results, err := exe.Call(ctx, array.Of(start, len(start)), one)
	if err != nil {
		return nil, err
	}
	x, err := device.Upload(ctx, results[0])
	if err != nil {
		return nil, err
	}
	defer x.Close()
	made, err := exe.CallOnDevice(ctx, x, one)
	if err != nil {
		return nil, err
	}
	defer made[0].Close()
	end := make([]int32, len(start))
	return end, exe.CallInto(ctx, values{array.Of(end, len(end))}, made[0], one)
}

func TestConcurrentCalls(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		exe := load(t, device, addProgram(t))
		var wg sync.WaitGroup
		for worker := range 8 {
			wg.Go(func() {
				for i := range int32(10) {
					start := make([]int32, 1+worker%3)
					start[0] = 100*int32(worker) + i
					end, err := count(t.Context(), device, exe, start)
					if assert.NoError(t, err) {
						assert.Equal(t, start[0]+3, end[0])
					}
				}
			})
		}
		wg.Wait()
	})
}

// Calls are cancelled at every stage, and Close arrives among them.
func TestConcurrentClose(t *testing.T) {
	for round := range 6 {
		device := devices.Soft(t, soft.Options{})
		if round%3 < len(devices.Names) {
			device = spvgentest.Open(t, devices.Names[round%3], vulkan.Options{Validate: true})
		}
		exe := load(t, device, addProgram(t))
		var started, wg sync.WaitGroup
		for range 4 {
			started.Add(1)
			wg.Go(func() {
				warm := sync.OnceFunc(started.Done)
				defer warm()
				for i := int32(0); ; i++ {
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i*i)*time.Microsecond*20)
					end, err := count(ctx, device, exe, []int32{i})
					cancel()
					if err == nil {
						assert.Equal(t, []int32{i + 3}, end)
						warm()
					} else if !errors.Is(err, context.DeadlineExceeded) {
						assert.ErrorIs(t, err, driver.ErrClosed)
						return
					}
				}
			})
		}
		started.Wait()
		if round < 3 {
			wg.Go(exe.Close)
		}
		wg.Go(func() { assert.NoError(t, device.Close()) })
		assert.NoError(t, device.Close())
		wg.Wait()
	}
}

// spinProgram returns main(x: tensor<1xi32>, trips: i32), which takes time in proportion to trips.
func spinProgram(t *testing.T) *program.Program {
	one := shaped(program.Tensor, array.I32, 1)
	b := newBuilder([]program.Type{one, scalar(array.I32)}, one)
	b.setKernel(t, `#version 450
		layout(binding = 0) writeonly buffer To { int to[]; };
		layout(binding = 1) readonly buffer From { int from[]; };
		layout(push_constant) uniform Params { int trips; };
		void main() { int x = from[0]; for (int i = 0; i < trips; i++) x = x * x + 1; to[0] = x; }`, program.ParamWord)
	out := b.alloc(4)
	b.launch(out, b.arg(0), b.ints(1)[0], b.scalar(program.Step{Op: program.OpArg, Index: 1}))
	return b.finish(b.ints(1), out)
}

func TestConcurrentCancelOfAKernel(t *testing.T) {
	// SwiftShader runs its kernel to the end, in a fraction of a second. The executor would take minutes.
	for trips, device := range map[uint64]*driver.Device{1 << 26: devices.Get(t, "swiftshader"), 1<<31 - 1: devices.Soft(t, soft.Options{})} {
		exe, x := load(t, device, spinProgram(t)), upload(t, device, "1xi32=1")
		assert.Equal(t, "[5]", call(t, exe, "1xi32=1", "i32=2"))
		for range 2 { // the second waits for its turn, or runs anew
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			_, err := exe.CallOnDevice(ctx, x, array.FromBits(array.I32, trips))
			cancel()
			assert.Equal(t, context.DeadlineExceeded, err)
		}
		assert.Equal(t, "[26]", call(t, exe, "1xi32=1", "i32=3"))
	}
}

func TestConcurrentCancelOfACompilation(t *testing.T) {
	device := newApplication(t, "swiftshader", vk.PhysicalDeviceFeatures{}).spyOn()
	exe := load(t, device, addProgram(t))
	ctx, cancel := context.WithCancel(t.Context())
	returned := make(chan struct{})
	spy.fail = func(command string) int32 {
		if command == "vkCreateComputePipelines" {
			cancel()
			<-returned
		}
		return 0
	}
	_, err := exe.CallOnDevice(ctx, parse(t, "1xi32")[0], array.FromBits(array.I64, 1))
	close(returned)
	require.Equal(t, context.Canceled, err)
	for i := range 2 {
		assert.Equal(t, fmt.Sprint([]int{i + 1}), call(t, exe, fmt.Sprint("1xi32=", i), "i64=1"))
	}
	assert.Equal(t, 1, spy.calls["vkCreateComputePipelines"])
}
