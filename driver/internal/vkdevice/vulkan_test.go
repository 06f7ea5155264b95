package vkdevice_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vkdevice"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/testenv"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

func open(t *testing.T, name string, options vkdevice.Options) *driver.Device {
	backend, err := vkdevice.Open(name, options)
	if errors.Is(err, driver.ErrNoDevice) {
		testenv.Missing(t, "%v", err)
	}
	require.NoError(t, err)
	device := hal.NewDevice(backend).(*driver.Device)
	t.Cleanup(func() { assert.NoError(t, device.Close()) })
	return device
}

func TestPresetsSuitTheirDevices(t *testing.T) {
	for _, preset := range []*target.Target{target.SwiftShader(), target.Lavapipe()} {
		described := open(t, preset.Name, vkdevice.Options{}).Target()
		assert.NoError(t, described.Validate())
		assert.NoError(t, described.CanRun(preset))
		assert.NoError(t, described.CanRun(target.Portable()))
		assert.Equal(t, preset.TexelReads, described.TexelReads)
		assert.Equal(t, preset.MaxBindingBytes, described.MaxBindingBytes)
	}
}

func TestChoice(t *testing.T) {
	best := open(t, "auto", vkdevice.Options{}).Target().Name
	list := driver.Devices()
	assert.Equal(t, list[0].Name, best)
	assert.Equal(t, best, open(t, "0", vkdevice.Options{}).Target().Name)
	assert.Equal(t, best, open(t, best[1:], vkdevice.Options{}).Target().Name)

	for _, name := range []string{"abacus", "99", "-1"} {
		_, err := vkdevice.Open(name, vkdevice.Options{})
		assert.ErrorIs(t, err, driver.ErrNoDevice)
		assert.ErrorContains(t, err, "0: "+best)
	}
}

func TestMesaVersion(t *testing.T) {
	assert.Equal(t, 22, vkdevice.MesaVersion("Mesa 22.3.6 (LLVM 15.0.6)"))
	assert.Equal(t, 0, vkdevice.MesaVersion(""))
}

// inPlace returns the program that runs one invocation of a kernel on a memref of words.
func inPlace(t *testing.T, source string) *program.Program {
	return &program.Program{
		Target: target.Portable(),
		Args:   []program.Type{{Kind: program.MemRef, DType: array.I32, Shape: []int{program.Dynamic}}},
		SPIRV:  spvtest.CompileGLSL(t, "k", "#version 450\nlayout(binding = 0) buffer B { int a[]; };\n"+source),
		Kernels: []program.Kernel{{Name: "k", WorkgroupSize: [3]int{1, 1, 1},
			Bindings: []program.Binding{{Kind: program.StorageBuffer, Read: true, Write: true}}}},
		Plan: program.Plan{Scalars: 1, Buffers: 1, Steps: []program.Step{
			{Op: program.OpConst, Out: []program.Reg{0}, Value: 1},
			{Op: program.OpArg, OutBufs: []program.Buf{0}},
			{Op: program.OpLaunch, In: []program.Reg{0, 0, 0}, Bufs: []program.Buf{0}},
			{Op: program.OpReturn},
		}},
	}
}

func TestStagingAndCache(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		device := open(t, "swiftshader", vkdevice.Options{Validate: true, CacheDir: dir, ActAsGPU: true})
		exe, err := device.Load(inPlace(t, "void main() { a[1500000] += a[0]; }"))
		require.NoError(t, err)
		data, err := array.Random(1, array.I32, 1500001)
		require.NoError(t, err)
		want := data.Clone()
		want.SetBits(1500000, data.Bits(1500000)+data.Bits(0))
		_, err = exe.Call(t.Context(), data)
		require.NoError(t, err)
		assert.NoError(t, array.Compare(data, want, array.Tolerance{}))
		require.NoError(t, device.Close())
	}
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	assert.NotEmpty(t, vkdevice.ReadCacheFile(files[0]))

	require.NoError(t, os.Truncate(files[0], 40))
	assert.Nil(t, vkdevice.ReadCacheFile(files[0]))
}

func TestValidationMessagesAreErrors(t *testing.T) {
	exe, err := open(t, "swiftshader", vkdevice.Options{Validate: true}).Load(inPlace(t, "void main() { a[0] = int(double(a[1]) / 3.0lf); }"))
	require.NoError(t, err)
	data, err := array.New(array.I32, 2)
	require.NoError(t, err)
	_, err = exe.Call(t.Context(), data)
	assert.ErrorContains(t, err, "Float64")
}
