package scf2spirv_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/scf2spirv"
	"github.com/spvgen/spvgen/spirv/serialize"
	"github.com/spvgen/spvgen/target"
)

// parseKernel parses what follows "gpu.func @k", which starts on line 1.
func parseKernel(t testing.TB, text string) *ir.Op {
	t.Helper()
	module, err := ir.Parse("k.mlir", []byte("module attributes {gpu.container_module} { gpu.module @m { gpu.func @k"+text+"}}"))
	require.NoError(t, err)
	return module.Body(0).First().Body(0).First()
}

// compile converts a kernel, and has the judges look at the result.
func compile(t *testing.T, fn *ir.Op, tgt *target.Target) (*scf2spirv.Kernel, []uint32) {
	t.Helper()
	kernel, err := scf2spirv.Convert(fn, tgt)
	require.NoError(t, err)
	require.NoError(t, ir.Verify(kernel.Module))
	words, err := serialize.Modules(kernel.Module)
	require.NoError(t, err)
	spvtest.ValidateSPIRV(t, words)
	return kernel, words
}

// machine is a device, and the target that kernels are compiled for.
type machine struct {
	device *driver.Device
	target *target.Target
}

// onDevices runs a test on each device with all of its features.
func onDevices(t *testing.T, test func(t *testing.T, m machine)) {
	devices.Each(t, func(t *testing.T, device *driver.Device) { test(t, machine{device, device.Target()}) })
}

// onAllTargets adds the portable target, on the device that rewrites the most when it is not told otherwise.
func onAllTargets(t *testing.T, test func(t *testing.T, m machine)) {
	onDevices(t, test)
	t.Run("portable-lavapipe", func(t *testing.T) {
		device := devices.Get(t, "lavapipe")
		portable := target.Portable()
		portable.MaxStorageBuffers = device.Target().MaxStorageBuffers
		test(t, machine{device, portable})
	})
}

// onWorstGPUs runs a test in the executor's strict mode, as a GPU that fuses and keeps NaN, and as one that promises neither.
func onWorstGPUs(t *testing.T, test func(t *testing.T, m machine)) {
	fusing, err := target.Load("nvidia")
	require.NoError(t, err)
	bare := target.Portable()
	bare.MaxStorageBuffers, bare.Float64, bare.Int64 = fusing.MaxStorageBuffers, true, true
	for _, gpu := range []*target.Target{fusing, bare} {
		t.Run("strict-"+gpu.Name, func(t *testing.T) {
			test(t, machine{devices.Soft(t, soft.Options{Target: gpu, Strict: true}), gpu})
		})
	}
}

// run launches groups workgroups of fn, and leaves the results in args.
func (m machine) run(t *testing.T, fn *ir.Op, groups int, args ...*array.Array) {
	t.Helper()
	kernel, words := compile(t, fn, m.target)
	n := len(args)
	p := &program.Program{Entry: "main", Target: m.target, SPIRV: words, Kernels: []program.Kernel{kernel.Kernel}}
	steps := []program.Step{
		{Op: program.OpConst, Out: []program.Reg{program.Reg(n)}, Value: int64(groups)},
		{Op: program.OpConst, Out: []program.Reg{program.Reg(n + 1)}, Value: 1},
	}
	for i, a := range args {
		kind, step := program.Scalar, program.Step{Op: program.OpArg, Index: i, Out: []program.Reg{program.Reg(i)}}
		if fn.Body(0).Arg(i).Type().IsMemRef() {
			kind, step.Out, step.OutBufs = program.MemRef, nil, []program.Buf{program.Buf(i)}
		}
		p.Args, steps = append(p.Args, program.Type{Kind: kind, DType: a.DType, Shape: a.Shape}), append(steps, step)
	}
	launch := program.Step{Op: program.OpLaunch, In: []program.Reg{program.Reg(n), program.Reg(n + 1), program.Reg(n + 1)}}
	for _, i := range kernel.ParamArgs {
		launch.In = append(launch.In, program.Reg(i))
	}
	for _, i := range kernel.BindingArgs {
		launch.Bufs = append(launch.Bufs, program.Buf(i))
	}
	p.Plan = program.Plan{Scalars: n + 2, Buffers: n, Steps: append(steps, launch, program.Step{Op: program.OpReturn})}
	exe, err := m.device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	_, err = exe.Call(t.Context(), args...)
	require.NoError(t, err)
}

// call runs one workgroup on arguments that are spelled as on the command line, and returns them.
func (m machine) call(t *testing.T, text string, values ...string) []*array.Array {
	t.Helper()
	args := make([]*array.Array, len(values))
	for i, value := range values {
		var err error
		args[i], err = array.Parse(value, 1)
		require.NoError(t, err)
	}
	m.run(t, parseKernel(t, text), 1, args...)
	return args
}
