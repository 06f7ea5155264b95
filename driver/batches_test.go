package driver_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// recorder is a backend that notes what it is asked to do, and runs nothing.
type recorder struct {
	barriers          [][]bool // for each batch
	submissions       int
	pipelines         int
	buffers, mostHeld int
}

type (
	fakeBuffer struct {
		hal.Buffer
		recorder *recorder
	}
	fakeBatch struct {
		hal.Batch
		recorder *recorder
	}
)

func (r *recorder) Target() *target.Target { return target.Portable() }
func (r *recorder) Wait() error            { return nil }
func (r *recorder) Close() error           { return nil }
func (b fakeBuffer) Release()              { b.recorder.buffers-- }
func (fakeBatch) Release()                 {}

func (fakeBuffer) Write(int64, []byte) error { return nil }

func (b fakeBatch) Submit(context.Context) error {
	b.recorder.submissions++
	return nil
}

func (r *recorder) NewBuffer(int64, bool) (hal.Buffer, error) {
	r.buffers++
	r.mostHeld = max(r.mostHeld, r.buffers)
	return fakeBuffer{recorder: r}, nil
}

func (r *recorder) NewPipeline(*program.Kernel, []uint32) (hal.Pipeline, error) {
	r.pipelines++
	return fakeBatch{}, nil
}

func (r *recorder) Record(commands []hal.Command, _ bool) (hal.Batch, error) {
	var barriers []bool
	for _, c := range commands {
		barriers = append(barriers, c.Barrier)
	}
	r.barriers = append(r.barriers, barriers)
	return fakeBatch{recorder: r}, nil
}

// record calls a plan three times.
func record(t *testing.T, build func(b *builder, launch func(to, from program.Buf))) *recorder {
	b := newBuilder(nil)
	b.setKernel(t, addKernel, program.ParamWord)
	one := b.ints(1)[0]
	build(b, func(to, from program.Buf) { b.launch(to, from, one, one) })
	r := &recorder{}
	device := hal.NewDevice(r).(*driver.Device)
	exe := load(t, device, b.finish(nil))
	for range 3 {
		require.Empty(t, call(t, exe))
	}
	require.NoError(t, device.Close())
	assert.Zero(t, r.buffers)
	return r
}

func TestBarriersOnlyOnHazards(t *testing.T) {
	r := record(t, func(b *builder, launch func(to, from program.Buf)) {
		arena, input := b.alloc(1024), b.alloc(4)
		x, y, z, xy := b.slice(arena, 0, 256), b.slice(arena, 256, 256), b.slice(arena, 512, 256), b.slice(arena, 0, 512)
		launch(x, input)
		launch(y, input) // only reads are shared
		launch(z, xy)    // read after write
		launch(y, input) // write after read
		launch(z, input) // ordered by the barrier before
		launch(z, input) // write after write
	})
	assert.Equal(t, [][]bool{{false, false, true, true, false, true}}, r.barriers, "recorded once")
	assert.Equal(t, 3, r.submissions)
	assert.Equal(t, 1, r.pipelines)
}

func TestPipelinesAreLazy(t *testing.T) {
	assert.Zero(t, record(t, func(*builder, func(to, from program.Buf)) {}).pipelines)
}

func TestLongLoopsUseBoundedMemory(t *testing.T) {
	r := record(t, func(b *builder, launch func(to, from program.Buf)) {
		state := b.alloc(4)
		b.repeat(20000, func(program.Reg) {
			next := b.alloc(4)
			launch(next, state)
			b.do(program.Step{Op: program.OpMove, OutBufs: bufs{state}, Bufs: bufs{next}})
		})
	})
	assert.Equal(t, 2, r.mostHeld)
	assert.Len(t, r.barriers, 3*3)

	r = record(t, func(b *builder, launch func(to, from program.Buf)) {
		b.repeat(3000, func(i program.Reg) {
			grown := b.buffer(program.Step{Op: program.OpAlloc, In: regs{b.binary(program.OpMulI, i, b.ints(32)[0])}})
			launch(grown, grown)
		})
	})
	assert.Less(t, r.mostHeld, 300)
}
