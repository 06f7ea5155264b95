package driver_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
)

func TestUploadsOverlapWithASubmittedCall(t *testing.T) {
	g, device := newGPU(t, hal.Pace{})
	exe, x, next, y := load(t, device, addProgram(t)), upload(t, device, "2xi32=1"), upload(t, device, "2xi32=0"), upload(t, device, "2xi32=0")
	release := make(chan struct{})
	g.beforeSubmit = func() error {
		<-release
		return nil
	}
	pending, err := exe.Submit(t.Context(), []driver.Value{y}, x, array.FromBits(array.I64, 10))
	require.NoError(t, err)

	require.NoError(t, next.Write(t.Context(), parse(t, "2xi32=2")[0]))
	fresh := upload(t, device, "2xi32=3")
	written := make(chan error)
	go func() { written <- x.Write(t.Context(), parse(t, "2xi32=4")[0]) }()
	require.NoError(t, next.Write(t.Context(), parse(t, "2xi32=5")[0]))
	select {
	case <-pending.Done():
		t.Error("the call is over before its batch")
	case <-written:
		t.Error("an argument was written during the call")
	default:
	}

	close(release)
	require.NoError(t, <-written)
	require.NoError(t, pending.Wait())
	assert.Equal(t, "[11 11] [4 4] [5 5] [3 3]", content(t, y)+" "+content(t, x)+" "+content(t, next)+" "+content(t, fresh))
}

func TestDoubleBuffering(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		exe, one := load(t, device, addProgram(t)), array.FromBits(array.I64, 1)
		inputs := []*driver.Buffer{upload(t, device, "1000xi32=0"), upload(t, device, "1000xi32=0")}
		result, data := parse(t, "1000xi32=0")[0], parse(t, "1000xi32=0")[0]
		for i := range uint64(50) {
			pending, err := exe.Submit(t.Context(), []driver.Value{result}, inputs[i%2], one)
			require.NoError(t, err)
			data.SetBits(999, i+1)
			require.NoError(t, inputs[(i+1)%2].Write(t.Context(), data))
			require.NoError(t, pending.Wait())
			require.Equal(t, i+1, result.Bits(999))
		}

		_, err := exe.Submit(t.Context(), nil, inputs[0], one)
		assertError(t, err, driver.ErrArgument, "result")
		pending, err := exe.Submit(t.Context(), []driver.Value{result}, inputs[0], array.FromBits(array.I64, 1<<31))
		require.NoError(t, err)
		assert.ErrorContains(t, pending.Wait(), "does not fit")
	})
}

func TestSubmittedCallIsCancelled(t *testing.T) {
	g, device := newGPU(t, hal.Pace{})
	exe, x := load(t, device, addProgram(t)), upload(t, device, "2xi32=1")
	ctx, cancel := context.WithCancel(t.Context())
	g.beforeSubmit = func() error {
		cancel()
		return ctx.Err()
	}
	pending, err := exe.Submit(ctx, []driver.Value{x}, x, array.FromBits(array.I64, 1))
	require.NoError(t, err)
	require.ErrorIs(t, pending.Wait(), context.Canceled)
	assert.Equal(t, "[1 1]", content(t, x))
}
