package driver_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/executor"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// gpu is the executor under a watchdog. It notes the workgroups of each submission, and lets a test step in.
type gpu struct {
	hal.Backend
	pace         hal.Pace
	submissions  []int
	beforeSubmit func() error
	// full is set while no buffer can be made.
	full bool
}

type gpuBatch struct {
	hal.Batch
	gpu    *gpu
	groups int
}

func newGPU(t *testing.T, pace hal.Pace) (*gpu, *driver.Device) {
	backend, err := executor.Open(executor.Options{Target: target.Portable()})
	require.NoError(t, err)
	g := &gpu{Backend: backend, pace: pace, beforeSubmit: func() error { return nil }}
	device := hal.NewDevice(g).(*driver.Device)
	t.Cleanup(func() { assert.NoError(t, device.Close()) })
	return g, device
}

func (g *gpu) Pace() hal.Pace { return g.pace }

func (g *gpu) NewBuffer(size int64, shared bool) (hal.Buffer, error) {
	if g.full {
		return nil, hal.ErrOutOfMemory
	}
	return g.Backend.NewBuffer(size, shared)
}

func (g *gpu) Overlap() func() error { return g.Backend.(hal.Overlapper).Overlap() }

func (g *gpu) Record(commands []hal.Command, timed bool) (hal.Batch, error) {
	batch, err := g.Backend.Record(commands, timed)
	groups := 0
	for _, c := range commands {
		groups += int(c.Groups[0] * c.Groups[1] * c.Groups[2])
	}
	return gpuBatch{batch, g, groups}, err
}

func (b gpuBatch) Submit(ctx context.Context) error {
	b.gpu.submissions = append(b.gpu.submissions, b.groups)
	if err := b.gpu.beforeSubmit(); err != nil {
		return err
	}
	return b.Batch.Submit(ctx)
}

// gridProgram returns main(trips) = the ids that each workgroup of a 7x5x3 grid sees, summed over that many trips.
func gridProgram(t *testing.T, launches int64) *program.Program {
	b := newBuilder([]program.Type{scalar(array.I32)}, shaped(program.Tensor, array.I32, 105))
	b.setKernel(t, `#version 450
		layout(binding = 0) writeonly buffer To { uint to[]; };
		layout(binding = 1) readonly buffer From { uint from[]; };
		layout(push_constant) uniform Params { uint trips; };
		void main() {
			uvec3 id = gl_GlobalInvocationID;
			uint sum = from[0], at = id.x + gl_NumWorkGroups.x * (gl_WorkGroupID.y + gl_NumWorkGroups.y * gl_WorkGroupID.z);
			for (uint i = 0; i < trips; i++) sum += at + gl_NumWorkGroups.z;
			to[at] = sum;
		}`, program.ParamWord)
	b.Globals = []program.Global{{Size: 4}}
	out, zero := b.alloc(4*105), b.buffer(program.Step{Op: program.OpGlobal})
	in := append(b.ints(7, 5, 3), b.scalar(program.Step{Op: program.OpArg}))
	b.repeat(launches, func(program.Reg) { b.do(program.Step{Op: program.OpLaunch, In: in, Bufs: bufs{out, zero}}) })
	return b.finish(b.ints(105), out)
}

func TestLongLaunchesAreSliced(t *testing.T) {
	// Measured times change the estimates, but by a bounded factor in the direction of fewer parts.
	for _, c := range []struct {
		trips          uint64
		launches       int64
		least, largest int
	}{
		{trips: 0, launches: 1, least: 1, largest: 105},
		{trips: 1, launches: 600, least: 3, largest: 300 * 105},
		{trips: 100, launches: 1, least: 2, largest: 104},
		{trips: 1000, launches: 1, least: 3, largest: 104},
		{trips: 20000, launches: 1, least: 7, largest: 20},
	} {
		t.Run(fmt.Sprint(c.trips, "x", c.launches), func(t *testing.T) {
			g, device := newGPU(t, hal.Pace{PerSecond: 6e4, Lanes: 2})
			exe := load(t, device, gridProgram(t, c.launches))
			for range 5 { // the later ones submit the same parts again
				g.submissions = nil
				results, err := exe.Call(t.Context(), array.FromBits(array.I32, c.trips))
				require.NoError(t, err)
				for i := range 105 {
					require.Equal(t, c.trips*uint64(i+3), results[0].Bits(i), "workgroup %d", i)
				}
				total := 0
				for _, groups := range g.submissions {
					total += groups
					assert.LessOrEqual(t, groups, c.largest)
				}
				assert.EqualValues(t, 105*c.launches, total)
				assert.GreaterOrEqual(t, len(g.submissions), c.least)
				c.least, c.largest = 1, total // from now on, it may have learnt better
			}
		})
	}
}

func TestLossNamesTheKernelAndACause(t *testing.T) {
	g, device := newGPU(t, hal.DiscretePace)
	exe := load(t, device, addProgram(t))
	g.beforeSubmit = func() error { return driver.ErrDeviceLost }
	for _, want := range []string{"a.mlir:3:5: error: kernel k: the device was lost", "lost earlier"} {
		_, err := exe.Call(t.Context(), parse(t, "1xi32=1", "i64=1")...)
		assertError(t, err, driver.ErrDeviceLost, want)
		assert.ErrorContains(t, err, "watchdog")
	}
}
