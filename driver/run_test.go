package driver_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spvgentest"
)

func TestCallsOfChangingSizes(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		exe := load(t, device, addProgram(t))
		assert.Equal(t, "[2 3 4]", call(t, exe, "3xi32=1,2,3", "i64=1"))
		assert.Equal(t, "[5 6 7]", call(t, exe, "3xi32=4,5,6", "i64=1"))
		assert.Equal(t, "[2 3 4]", call(t, exe, "3xi32=4,5,6", "i64=-2"))
		assert.Equal(t, "[]", call(t, exe, "0xi32", "i64=1"))
		assert.Contains(t, call(t, exe, "1xi32", "i64=2147483648"), "a.mlir:3:5: error: kernel k: the index value 2147483648 does not fit")
		if device.Target().MaxWorkgroupCount[0] == 65535 {
			assert.Contains(t, call(t, exe, "65536xi32", "i64=1"), "allows 65535 (maxComputeWorkGroupCount)")
		}
		assert.Contains(t, call(t, exe, "3xi64", "i64=1"), ".astype(numpy.int32)")
		assert.Equal(t, "[9]", call(t, exe, "1xi32=8", "i64=1"))
	})
}

func TestBoundsChecks(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		b := newBuilder([]program.Type{shaped(program.MemRef, array.I32, 8)})
		b.setKernel(t, addKernel, program.ParamWord)
		b.launch(b.arg(0), b.arg(0), b.ints(60000)[0], b.ints(1)...)
		assert.Empty(t, call(t, load(t, device, b.finish(nil)), "8xi32"), "stray accesses are dropped")

		p := addProgram(t)
		p.Kernels[0].InBounds = true
		assert.Equal(t, "[2 3]", call(t, load(t, device, p), "2xi32=1,2", "i64=1"))
	})
}

func TestLoopSwapsBuffers(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		pair := shaped(program.MemRef, array.I32, 2)
		b := newBuilder([]program.Type{pair}, pair, pair)
		b.setKernel(t, addKernel, program.ParamWord)
		from, to := b.arg(0), b.alloc(8)
		b.repeat(10, func(i program.Reg) {
			b.launch(to, from, b.ints(2)[0], i)
			b.do(program.Step{Op: program.OpMove, OutBufs: bufs{from, to}, Bufs: bufs{to, from}})
		})
		args := parse(t, "2xi32=0,10")
		results, err := load(t, device, b.finish(b.ints(2, 2), to, to)).Call(t.Context(), args...)
		require.NoError(t, err)
		assert.Equal(t, "[[45 55]] [[36 46] [36 46]]", fmt.Sprint(args, results))
	})
}

func TestTexelViews(t *testing.T) {
	for kind, declaration := range map[program.BindingKind]string{
		program.UniformTexel: "layout(binding = 1) uniform samplerBuffer from;\n#define LOAD texelFetch",
		program.StorageTexel: "layout(binding = 1, rgba32f) readonly uniform imageBuffer from;\n#define LOAD imageLoad",
	} {
		devices.Each(t, func(t *testing.T, device *driver.Device) {
			b := newBuilder([]program.Type{shaped(program.Tensor, array.F32, 5)}, shaped(program.Tensor, array.F32, 5))
			b.setKernel(t, "#version 450\n"+declaration+`
				layout(binding = 0) buffer To { vec4 to[]; };
				void main() { to[gl_WorkGroupID.x] = 2 * LOAD(from, int(gl_WorkGroupID.x)); }`).Bindings[1].Kind = kind
			out := b.alloc(20)
			b.launch(out, b.arg(0), b.ints(2)[0])
			assert.Equal(t, "[0 2 4 6 8]", call(t, load(t, device, b.finish(b.ints(5), out)), "5xf32=0,1,2,3,4"))
		})
	}
}

func TestParametersInABuffer(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		b := newBuilder(nil, shaped(program.Tensor, array.I32, 1))
		b.setKernel(t, `#version 450
			layout(binding = 0) buffer To { int to[]; };
			layout(binding = 7) readonly buffer Params { int amount, low, high; };
			void main() { to[0] += amount * high + low; }`, program.ParamWord, program.ParamPair).ParamBinding = new(7)
		out := b.alloc(4)
		b.do(program.Step{Op: program.OpZero, In: b.ints(0, 4), Bufs: bufs{out}})
		// On SwiftShader these are more blocks than one batch has room for.
		b.repeat(1100, func(i program.Reg) { b.launch(out, b.alloc(0), b.ints(1)[0], i, b.ints(2<<32 | 1)[0]) })
		assert.Equal(t, "[1210000]", call(t, load(t, device, b.finish(b.ints(1), out))))
	})
}

func TestUnalignedTransfers(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		bytes := shaped(program.MemRef, array.I8, 16)
		b := newBuilder([]program.Type{bytes}, bytes, scalar(array.I16))
		data := b.arg(0)
		b.do(program.Step{Op: program.OpCopy, In: b.ints(10, 9, 5), Bufs: bufs{data, data}})
		b.do(program.Step{Op: program.OpZero, In: b.ints(1, 8), Bufs: bufs{data}})
		b.do(program.Step{Op: program.OpWrite, Bits: 16, In: b.ints(3, 0x70201), Bufs: bufs{data}})
		read := b.scalar(program.Step{Op: program.OpRead, Bits: 16, In: b.ints(3), Bufs: bufs{data}})
		b.do(program.Step{Op: program.OpWrite, Bits: 8, In: b.ints(15, 7), Bufs: bufs{data}})
		exe := load(t, device, b.finish(append(b.ints(16), read), data))
		for range 2 {
			assert.Equal(t, "[9 0 0 1 2 0 0 0 0 1 1 2 3 4 5 7] 513", call(t, exe, "16xi8=9,9,9,9,9,9,9,9,9,1,2,3,4,5,6,9"))
		}
	})
}

func TestGlobalsKeepTheirContent(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		b := newBuilder(nil, shaped(program.Tensor, array.I32, 1))
		b.Globals = []program.Global{{Size: 4, Data: []byte{5, 0, 0, 0}, Mutable: true}}
		b.setKernel(t, addKernel, program.ParamWord)
		counter := b.buffer(program.Step{Op: program.OpGlobal})
		b.launch(counter, counter, b.ints(1)[0], b.ints(1)...)
		exe := load(t, device, b.finish(b.ints(1), counter))
		assert.Equal(t, "[6]", call(t, exe))
		assert.Equal(t, "[7]", call(t, exe))
	})
}

func TestAssertions(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		b := newBuilder([]program.Type{shaped(program.Tensor, array.I32, 1), scalar(array.Bool)})
		b.Messages = []program.Message{{Text: "on the host", Loc: "a.mlir:9:1"}, {Text: "in a kernel", Loc: "a.mlir:4:7"}}
		b.setKernel(t, addKernel, program.ParamWord)
		b.launch(b.buffer(program.Step{Op: program.OpStatus}), b.arg(0), b.ints(1)[0], b.ints(0)...)
		b.do(program.Step{Op: program.OpAssert, In: regs{b.scalar(program.Step{Op: program.OpArg, Index: 1})}})
		exe := load(t, device, b.finish(nil))
		assert.Empty(t, call(t, exe, "1xi32=0", "i1=true"))
		assert.Equal(t, "a.mlir:4:7: error: in a kernel", call(t, exe, "1xi32=2", "i1=true"))
		assert.Empty(t, call(t, exe, "1xi32=0", "i1=true"))
		assert.Contains(t, call(t, exe, "1xi32=-1", "i1=true"), "unknown status")
		assert.Equal(t, "a.mlir:9:1: error: on the host", call(t, exe, "1xi32=0", "i1=false"))
		assert.Equal(t, "a.mlir:4:7: error: in a kernel", call(t, exe, "1xi32=2", "i1=false"))
	})
}

func TestPrints(t *testing.T) {
	b := newBuilder([]program.Type{shaped(program.MemRef, array.F32, 5), scalar(array.I8)})
	b.do(program.Step{Op: program.OpPrint, DType: array.I8, In: regs{b.scalar(program.Step{Op: program.OpArg, Index: 1})}})
	b.do(program.Step{Op: program.OpPrintText, Text: "\n"})
	b.do(program.Step{Op: program.OpPrintMemRef, DType: array.F32, In: b.ints(1, 2, 2, 1, 2), Bufs: bufs{b.arg(0)}})
	exe := load(t, devices.Get(t, "swiftshader"), b.finish(nil))
	for range 2 {
		assert.Equal(t, "-3\nUnranked Memref base@ = 0x0 rank = 2 offset = 1 sizes = [2, 2] strides = [1, 2] data = \n"+
			"[[1,   3.3], \n [1e+06,   -inf]]\n", call(t, exe, "5xf32=0,1,1e6,3.3,-inf", "i8=-3"))
	}
}

func TestRefusedRanges(t *testing.T) {
	for want, build := range map[string]func(b *builder){
		"out of bounds: 8 bytes at offset 60": func(b *builder) { b.slice(b.alloc(64), 60, 8) },
		"cannot allocate -4 bytes":            func(b *builder) { b.alloc(-4) },
		"maxMemoryAllocationSize":             func(b *builder) { b.alloc(8 << 30) },
		"negative size":                       func(b *builder) { b.launch(b.alloc(4), b.alloc(4), b.ints(-1)[0], 0) },
		"offset 32 is not a multiple of 256": func(b *builder) {
			b.launch(b.slice(b.alloc(64), 32, 4), b.alloc(4), b.ints(1)[0], 0)
		},
		"after it is freed": func(b *builder) {
			freed := b.alloc(4)
			b.do(program.Step{Op: program.OpFree, Bufs: bufs{freed}})
			b.launch(freed, freed, b.ints(1)[0], 0)
		},
	} {
		b := newBuilder(nil)
		b.setKernel(t, addKernel, program.ParamWord)
		build(b)
		assert.Contains(t, call(t, load(t, devices.Get(t, "swiftshader"), b.finish(nil))), want)
	}
}

func TestRefusedKernels(t *testing.T) {
	for want, spoil := range map[string]func(p *program.Program){
		"maxComputeWorkGroupInvocations": func(p *program.Program) { p.Kernels[0].WorkgroupSize = [3]int{32, 32, 1} },
		"maxComputeSharedMemorySize":     func(p *program.Program) { p.Kernels[0].SharedBytes = 1 << 20 },
		"workgroup size is [1 1 1]":      func(p *program.Program) { p.Kernels[0].WorkgroupSize[0] = 2 },
		"binding 1 is of kind storage":   func(p *program.Program) { p.Kernels[0].Bindings[1].Binding = 2 },
		"no compute entry point":         func(p *program.Program) { p.Kernels[0].Name = "other" },
		"it lacks float64":               func(p *program.Program) { p.Target.Float64 = true },
	} {
		p := addProgram(t)
		spoil(p)
		_, err := devices.Get(t, "swiftshader").Load(p)
		assert.ErrorContains(t, err, want)
	}
}

func TestEndlessLoopIsCancelled(t *testing.T) {
	b := newBuilder(nil)
	b.repeat(1<<62, func(program.Reg) {})
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := load(t, devices.Get(t, "swiftshader"), b.finish(nil)).Call(ctx)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestResidentCall(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		b := newBuilder([]program.Type{shaped(program.MemRef, array.I32, 1)})
		b.setKernel(t, addKernel, program.ParamWord)
		data := b.arg(0)
		b.repeat(3, func(program.Reg) { b.launch(data, data, b.ints(1)[0], b.ints(1)...) })
		value := b.scalar(program.Step{Op: program.OpRead, Bits: 32, In: b.ints(0), Bufs: bufs{data}})
		b.do(program.Step{Op: program.OpPrint, DType: array.I32, In: regs{value}})
		exe := load(t, device, b.finish(nil))
		c, err := exe.Bind(parse(t, "1xi32=1")...)
		require.NoError(t, err)

		var out strings.Builder
		exe.SetOutput(&out)
		require.NoError(t, c.Run(t.Context()))
		require.NoError(t, c.Run(t.Context()))
		require.NoError(t, c.Reset())
		require.NoError(t, c.Run(t.Context()))
		assert.Equal(t, "474", out.String())

		times, err := c.Profile(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 3, times[0].Launches)
		assert.Positive(t, times[0].Time)
		assert.EqualValues(t, program.Padding, c.Stats().DeviceBytes)

		c.Close()
		assert.ErrorIs(t, c.Run(t.Context()), driver.ErrClosed)
	})
}

// The validation layer reports any object that is left when the device closes.
func TestCloseReleasesEverything(t *testing.T) {
	device := spvgentest.Open(t, "swiftshader", vulkan.Options{Validate: true})
	exe := load(t, device, addProgram(t))
	assert.Equal(t, "[2]", call(t, exe, "1xi32=1", "i64=1"))
	require.NoError(t, device.Close())
	assert.Equal(t, driver.ErrClosed.Error(), call(t, exe, "1xi32=1", "i64=1"))
	_, err := device.Load(addProgram(t))
	assert.ErrorIs(t, err, driver.ErrClosed)
}

func BenchmarkTrivialCall(b *testing.B) {
	for _, name := range devices.Names {
		b.Run(name, func(b *testing.B) {
			device := spvgentest.Open(b, name, vulkan.Options{})
			exe, args := load(b, device, addProgram(b)), parse(b, "1xi32", "i64")
			for b.Loop() {
				_, err := exe.Call(b.Context(), args...)
				require.NoError(b, err)
			}
			require.NoError(b, device.Close())
		})
	}
}
