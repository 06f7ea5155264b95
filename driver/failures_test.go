package driver_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/program"
)

// session uses every kind of object once.
func session(t *testing.T, device *driver.Device) error {
	exe, err := device.Load(addProgram(t))
	if err != nil {
		return err
	}
	defer exe.Close()
	x, err := device.NewBuffer(t.Context(), array.I32, 2)
	if err != nil {
		return err
	}
	defer x.Close()
	two := array.FromBits(array.I64, 2)
	made, err := exe.CallOnDevice(t.Context(), x, two)
	if errors.Is(err, driver.ErrOutOfMemory) {
		again, retryErr := exe.CallOnDevice(t.Context(), x, two)
		require.NoError(t, retryErr, "the executable outlives the failure")
		assert.Equal(t, "[2 2]", content(t, again[0]))
		again[0].Close()
	}
	if err != nil {
		return err
	}
	defer made[0].Close()
	result := parse(t, "2xi32")[0]
	if err := exe.CallInto(t.Context(), []driver.Value{result}, made[0], two); err != nil {
		return err
	}
	assert.Equal(t, "[4 4]", result.String())
	return nil
}

func TestEveryCommandRunsOutOfMemory(t *testing.T) {
	device := newApplication(t, "swiftshader", vk.PhysicalDeviceFeatures{}).spyOn()
	require.NoError(t, session(t, device)) // which makes the device's fence
	idle, failed := spy.live, map[string]bool{}
	for victim, reached := 1, true; reached; victim++ {
		count, name := 0, ""
		spy.fail = func(command string) int32 {
			if command == "vkWaitForFences" {
				return 0
			}
			// A block that cannot be had is asked for again, smaller.
			if count++; count == victim || count == victim+1 && hasPrefix(name, "vkAllocateMemory", "vkMapMemory") {
				name, failed[command] = command, true
				return vk.ErrorOutOfDeviceMemory
			}
			return 0
		}
		err := session(t, device)
		if reached = name != ""; reached {
			assertError(t, err, driver.ErrOutOfMemory, name)
		} else {
			require.NoError(t, err)
		}
		require.Equal(t, idle, spy.live, "objects left after %s failed", name)
	}
	assert.GreaterOrEqual(t, len(failed), 12)
}

func TestLostDevice(t *testing.T) {
	for _, victim := range []string{"vkQueueSubmit", "vkWaitForFences"} {
		t.Run(victim, func(t *testing.T) {
			device := newApplication(t, "swiftshader", vk.PhysicalDeviceFeatures{}).spyOn()
			exe, args := load(t, device, addProgram(t)), parse(t, "1xi32=1", "i64=1")
			x := upload(t, device, "1xi32=1")
			assert.Equal(t, "[2]", call(t, exe, "1xi32=1", "i64=1"))
			spy.fail = func(command string) int32 {
				if command == victim {
					return vk.ErrorDeviceLost
				}
				return 0
			}
			_, err := exe.Call(t.Context(), args...)
			assertError(t, err, driver.ErrDeviceLost, victim)

			spy.fail = nil
			clear(spy.calls)
			_, err = exe.Call(t.Context(), args...)
			assert.ErrorIs(t, err, driver.ErrDeviceLost)
			_, err = x.Download(t.Context())
			assert.ErrorIs(t, err, driver.ErrDeviceLost, "its memory is not to be trusted")
			assert.ErrorIs(t, session(t, device), driver.ErrDeviceLost)
			assert.Empty(t, spy.calls)
		})
	}
}

func TestKindsOfErrors(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		b := newBuilder([]program.Type{shaped(program.Tensor, array.I32, 1)})
		b.Messages = []program.Message{{Text: "too big", Loc: "a.mlir:4:7"}}
		b.setKernel(t, addKernel, program.ParamWord)
		b.launch(b.buffer(program.Step{Op: program.OpStatus}), b.arg(0), b.ints(1)[0], b.ints(0)...)
		exe := load(t, device, b.finish(nil))

		_, err := exe.Call(t.Context(), parse(t, "1xi32=1")...)
		assert.ErrorIs(t, err, driver.ErrAssertion)
		placed, ok := errors.AsType[*driver.Error](err)
		require.True(t, ok)
		assert.Equal(t, "a.mlir:4:7 too big", placed.Loc+" "+placed.Text)

		_, err = exe.Call(t.Context())
		assertError(t, err, driver.ErrArgument, "needs 1 input")
		_, err = exe.Call(t.Context(), nil)
		assertError(t, err, driver.ErrArgument, "argument 0 of @main: the array is nil")
		_, err = exe.Call(t.Context(), &array.Array{DType: array.I32, Shape: []int{1}, Data: []byte{1}})
		assertError(t, err, driver.ErrArgument, "takes 4 bytes")
		_, err = device.Load(nil)
		assert.ErrorIs(t, err, driver.ErrArgument)
		_, err = device.NewBuffer(t.Context(), array.I8, 8<<30)
		assertError(t, err, driver.ErrOutOfMemory, "cannot allocate")
		_, err = load(t, device, addProgram(t)).Call(t.Context(), parse(t, "1xi32", "i64=2147483648")...)
		assert.ErrorIs(t, err, errors.ErrUnsupported)
		assert.NoError(t, session(t, device))
	})
	_, err := driver.Open("abacus")
	assert.ErrorIs(t, err, driver.ErrNoDevice)
}
