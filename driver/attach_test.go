package driver_test

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// accumulate adds a product to a memref, and returns twice its first operand. No size is a multiple of the padding.
const accumulate = `func.func @main(%a: memref<5x7xf32>, %b: memref<7x9xf32>, %c: memref<5x9xf32>) -> tensor<5x7xf32> {
  linalg.matmul ins(%a, %b : memref<5x7xf32>, memref<7x9xf32>) outs(%c : memref<5x9xf32>)
  %t = bufferization.to_tensor %a restrict : memref<5x7xf32> to tensor<5x7xf32>
  %r = arith.addf %t, %t : tensor<5x7xf32>
  return %r : tensor<5x7xf32>
}`

func importRange(t *testing.T, device *driver.Device, r vulkan.Range, dtype array.DType, shape ...int) *driver.Buffer {
	buffer, err := vulkan.Import(device, r, dtype, shape...)
	require.NoError(t, err)
	t.Cleanup(buffer.Close)
	return buffer
}

func TestApplicationBuffers(t *testing.T) {
	for _, name := range devices.Names {
		t.Run(name, func(t *testing.T) {
			app := newApplication(t, name, vk.PhysicalDeviceFeatures{})
			device := app.spyOn()
			exe := compile(t, device, accumulate)
			for _, layout := range []layout{
				{name: "in place", usage: fullUsage &^ transferUsage, padded: true},
				{name: "no padding", usage: fullUsage, copies: true},
				{name: "unaligned", usage: fullUsage, offset: 4, padded: true, copies: true},
				{name: "transfers only", usage: transferUsage, padded: true, copies: true},
			} {
				t.Log(layout.name)
				layout.check(t, app, device, exe)
			}
		})
	}
}

// layout is a way to keep the operands of accumulate in one buffer of an application.
type layout struct {
	name           string
	usage          uint32
	offset         int
	padded, copies bool
}

func (l layout) check(t *testing.T, app *application, device *driver.Device, exe *driver.Executable) {
	const slot, guard = 512, 0xee
	operands := parse(t, "5x7xf32", "7x9xf32", "5x9xf32", "5x7xf32")
	handle, memory := app.newBuffer(slot*len(operands), l.usage)
	copy(memory, bytes.Repeat([]byte{guard}, len(memory)))
	var values []driver.Value
	var outside [][]byte
	for i, a := range operands {
		start, size := i*slot+l.offset, len(a.Data)
		if l.padded {
			size += -size & (program.Padding - 1)
		}
		copy(memory[start:], a.Data)
		outside = append(outside, memory[i*slot:start], memory[start+size:(i+1)*slot])
		r := vulkan.Range{Buffer: uint64(handle), Offset: int64(start), Size: int64(size), Usage: l.usage}
		values = append(values, importRange(t, device, r, a.DType, a.Shape...))
	}

	for range 2 {
		require.NoError(t, exe.CallInto(t.Context(), []driver.Value{operands[3]}, operands[0], operands[1], operands[2]))
	}
	clear(spy.calls)
	for range 2 {
		require.NoError(t, exe.CallInto(t.Context(), values[3:], values[:3]...))
	}
	assert.Equal(t, l.copies, spy.calls["vkCmdCopyBuffer"] > 0)
	assert.Equal(t, 1, spy.calls["vkBeginCommandBuffer"], "recorded once")
	for i, want := range operands {
		assert.Equal(t, want.Data, memory[i*slot+l.offset:][:len(want.Data)], "operand %d", i)
	}
	for _, part := range outside {
		assert.Equal(t, len(part), bytes.Count(part, []byte{guard}), "bytes outside the ranges")
	}
	for _, v := range values {
		v.(*driver.Buffer).Close()
	}
}

func TestSharedQueue(t *testing.T) {
	app := newApplication(t, "swiftshader", vk.PhysicalDeviceFeatures{})
	handle, memory := app.newBuffer(32, fullUsage)
	other, _ := app.newBuffer(32, fullUsage)
	var queue sync.Mutex
	handles := app.handles()
	handles.QueueLock = &queue
	device := app.attach(handles)
	exe := load(t, device, addProgram(t))
	x := importRange(t, device, vulkan.Range{Buffer: uint64(handle), Size: 32, Usage: fullUsage}, array.I32, 8)

	// The layer reports two threads that use a queue at once.
	var wg sync.WaitGroup
	submit := func(buffer vk.Handle, word uint32) {
		queue.Lock()
		defer queue.Unlock()
		app.fill(buffer, 32, word)
	}
	wg.Go(func() {
		for range 100 {
			submit(other, 0)
		}
	})
	for i := range 50 {
		submit(handle, uint32(i))
		require.NoError(t, exe.CallInto(t.Context(), []driver.Value{x}, x, array.FromBits(array.I64, 100)))
		assert.EqualValues(t, i+100, memory[28])
	}
	wg.Wait()
	assert.Equal(t, "[149 149 149 149 149 149 149 149]", content(t, x))
}

func TestEnabledFeatures(t *testing.T) {
	app := newApplication(t, "lavapipe", vk.PhysicalDeviceFeatures{ShaderFloat64: 1, ShaderInt64: 1})
	handles := app.handles()
	handles.Features = []string{"shaderFloat64", "shaderInt64", "samplerAnisotropy"}
	device := app.attach(handles)
	described := device.Target()
	assert.True(t, described.Float64 && described.Int64)
	assert.False(t, described.SubgroupShuffle || described.Int8 || described.Storage16 || described.SignedZeroInfNanPreserve32)

	exe := compile(t, device, `func.func @main(%x: tensor<2xf64>, %n: tensor<2xi8>) -> (tensor<2xf64>, tensor<2xi8>) {
	  %y = arith.mulf %x, %x : tensor<2xf64>
	  %m = arith.muli %n, %n : tensor<2xi8>
	  return %y, %m : tensor<2xf64>, tensor<2xi8>
	}`)
	assert.Equal(t, "[2.25    4] [  9 121]", call(t, exe, "2xf64=1.5,2", "2xi8=3,11"))

	p := addProgram(t)
	p.Target = target.Lavapipe()
	_, err := device.Load(p)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestRefusedHandles(t *testing.T) {
	app := newApplication(t, "swiftshader", vk.PhysicalDeviceFeatures{})
	for want, spoil := range map[string]func(h *vulkan.Handles){
		"must all be set":     func(h *vulkan.Handles) { h.Queue = 0 },
		"APIVersion is 0x0":   func(h *vulkan.Handles) { h.APIVersion = 0 },
		"not a usable device": func(h *vulkan.Handles) { h.PhysicalDevice = h.Device },
		"queue family 9":      func(h *vulkan.Handles) { h.QueueFamily = 9 },
	} {
		handles := app.handles()
		spoil(&handles)
		_, err := vulkan.Attach(handles)
		assertError(t, err, driver.ErrArgument, want)
	}

	handle, _ := app.newBuffer(1024, storageUsage)
	device := app.attach(app.handles())
	at := func(offset, size int64) vulkan.Range {
		return vulkan.Range{Buffer: uint64(handle), Offset: offset, Size: size, Usage: storageUsage}
	}
	for want, r := range map[string]vulkan.Range{
		"is null": {Size: 8}, "offset 1020 are outside": at(1020, 8), "offset -4 are outside": at(-4, 8), "takes 8 bytes, but the range has 7": at(0, 7),
	} {
		_, err := vulkan.Import(device, r, array.I32, 2)
		assertError(t, err, driver.ErrArgument, want)
	}
	_, err := vulkan.Import(devices.Get(t, "swiftshader"), at(0, 8), array.I32, 2)
	assertError(t, err, driver.ErrArgument, "vulkan.Attach")

	exe, one := load(t, device, addProgram(t)), array.FromBits(array.I64, 1)
	unpadded, padded := importRange(t, device, at(0, 8), array.I32, 2), importRange(t, device, at(256, 32), array.I32, 2)
	assertError(t, exe.CallInto(t.Context(), []driver.Value{padded}, unpadded, one), driver.ErrArgument, "TRANSFER_SRC")
	assertError(t, padded.Write(t.Context(), parse(t, "2xi32")[0]), driver.ErrArgument, "TRANSFER_DST")

	pair := shaped(program.MemRef, array.I32, 2)
	two := load(t, device, newBuilder([]program.Type{pair, pair}).finish(nil))
	assertError(t, two.CallInto(t.Context(), nil, padded, importRange(t, device, at(280, 8), array.I32, 2)), driver.ErrArgument, "must not overlap")
	assert.NoError(t, two.CallInto(t.Context(), nil, unpadded, importRange(t, device, at(8, 8), array.I32, 2)))
}

func TestManyWeightsTakeFewAllocations(t *testing.T) {
	const weights = 5000
	b := newBuilder(nil, shaped(program.Tensor, array.I8, weights))
	out := b.alloc(weights)
	for i := range weights {
		size := 1 + i*37%4000
		b.Globals = append(b.Globals, program.Global{Size: int64(size), Data: bytes.Repeat([]byte{byte(i)}, size)})
		weight := b.buffer(program.Step{Op: program.OpGlobal, Index: i})
		b.do(program.Step{Op: program.OpCopy, In: b.ints(int64(i), int64(size-1), 1), Bufs: bufs{out, weight}})
	}
	device := newApplication(t, "swiftshader", vk.PhysicalDeviceFeatures{}).spyOn()
	results, err := load(t, device, b.finish(b.ints(weights), out)).Call(t.Context())
	require.NoError(t, err)
	for i, got := range results[0].Data {
		require.Equal(t, byte(i), got, fmt.Sprint("weight ", i))
	}
	assert.Less(t, spy.calls["vkAllocateMemory"], 30)
}
