//go:build opengl

package gldevice_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-gl/gl/v4.5-core/gl"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/gldevice"
	"github.com/spvgen/spvgen/driver/opengl"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/testenv"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

const double = `func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
  %y = arith.addi %x, %x : tensor<?xi32>
  return %y : tensor<?xi32>
}`

func headless(t *testing.T) *driver.Device {
	device, err := driver.Open("opengl")
	if errors.Is(err, driver.ErrNoDevice) {
		testenv.Missing(t, "%v", err)
	}
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, device.Close()) })
	return device
}

func compile(t *testing.T, source string, options compiler.Options) *program.Program {
	p, err := e2e.Compile(t, source, options)
	require.NoError(t, err)
	if options.Target.API == target.APIOpenGL && len(p.Kernels) > 0 {
		spvtest.Run(t, spvbin.Bytes(p.SPIRV), "spirv-val", "--target-env", "opengl4.5", "-")
	}
	return p
}

func load(t *testing.T, device *driver.Device, p *program.Program) *driver.Executable {
	exe, err := device.Load(p)
	require.NoError(t, err)
	return exe
}

// call returns the first result or the error, as text.
func call(t *testing.T, exe *driver.Executable, input string) string {
	arg, err := array.Parse(input, 0)
	if err != nil {
		return err.Error()
	}
	results, err := exe.Call(t.Context(), arg)
	if err != nil {
		return err.Error()
	}
	return results[0].String()
}

func TestConformance(t *testing.T) {
	device := headless(t)
	conformance.Each(t, "*/*", func(t *testing.T, c conformance.Case) {
		if c.Directive("expect-error") != "" {
			return
		}
		t.Parallel()
		p := compile(t, string(c.Text), compiler.Options{Target: device.Target()})
		exe, args := load(t, device, p), c.Inputs(t)
		defer exe.Close()
		results, err := exe.Call(t.Context(), args...)
		require.NoError(t, err)
		c.Check(t, args, results)
	})
}

// sumOf returns a function that adds n tensors.
func sumOf(n int) string {
	const tensor = "tensor<1027xi32>"
	args, body := []string{"%s0: " + tensor}, ""
	for i := 1; i < n; i++ {
		args = append(args, fmt.Sprintf("%%x%d: %s", i, tensor))
		body += fmt.Sprintf("%%s%d = arith.addi %%s%d, %%x%d : %s\n", i, i-1, i, tensor)
	}
	return fmt.Sprintf("func.func @main(%s) -> %s {\n%sreturn %%s%d : %s\n}", strings.Join(args, ", "), tensor, body, n-1, tensor)
}

const longLoop = `func.func @main(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %n = arith.constant 150000 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> i32 : i32 {
    %m = arith.muli %a, %a : i32
    %s = arith.addi %m, %i : i32
    scf.yield %s : i32
  }
  return %r : i32
}`

func TestProgramsPastTheLimits(t *testing.T) {
	device := headless(t)
	for name, source := range map[string]string{
		"all blocks": sumOf(15), "too many buffers": sumOf(20), "loop budget": longLoop,
	} {
		t.Run(name, func(t *testing.T) {
			p := compile(t, source, compiler.Options{Target: target.OpenGL()})
			args, err := p.RandomArgs(1)
			require.NoError(t, err)
			want, err := outputs.Reference(t.Context(), "test.mlir", []byte(source), p, args)
			require.NoError(t, err)
			results, err := load(t, device, p).Call(t.Context(), args...)
			require.NoError(t, err)
			assert.NoError(t, outputs.Compare(outputs.Of(p, args, results), want, outputs.ReorderedSums))
		})
	}
}

func TestUseFromManyGoroutines(t *testing.T) {
	exe := load(t, headless(t), compile(t, double, compiler.Options{Target: target.OpenGL()}))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			assert.Equal(t, fmt.Sprintf("[%d]", 2*i), call(t, exe, fmt.Sprintf("1xi32=%d", i)))
		})
	}
	group.Wait()
}

func TestProfile(t *testing.T) {
	p := compile(t, double, compiler.Options{Target: target.OpenGL()})
	args, err := p.RandomArgs(100)
	require.NoError(t, err)
	bound, err := load(t, headless(t), p).Bind(args...)
	require.NoError(t, err)
	times, err := bound.Profile(t.Context())
	require.NoError(t, err)
	assert.Positive(t, times[0].Time)
}

func TestCurrentContext(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_, err := opengl.OpenCurrent()
	require.ErrorIs(t, err, driver.ErrNoDevice)

	destroy, err := gldevice.MakeContext()
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	defer destroy()
	device, err := opengl.OpenCurrent()
	require.NoError(t, err)
	exe := load(t, device, compile(t, double, compiler.Options{Target: device.Target()}))
	gl.Enable(0) // the caller's error is not the device's
	assert.Equal(t, "[6]", call(t, exe, "1xi32=3"))

	elsewhere := make(chan string)
	go func() { elsewhere <- call(t, exe, "2xi32=3,4") }()
	assert.Contains(t, <-elsewhere, "belongs to another thread")
	assert.Equal(t, "[8]", call(t, exe, "1xi32=4"))

	require.NoError(t, device.Close())
	assert.NotNil(t, gl.GetString(gl.VERSION), "the context outlives the device")
	for name := range uint32(32) {
		assert.False(t, gl.IsBuffer(name) || gl.IsProgram(name), "object %d is left", name)
	}
}

func TestRefusals(t *testing.T) {
	device := headless(t)
	p := compile(t, double, compiler.Options{Target: target.Portable()})
	_, err := device.Load(p)
	assert.ErrorContains(t, err, "cannot run a program compiled for vulkan1.1")

	// A plan that hides its push constants must not get them to the driver.
	p.Target = target.OpenGL()
	for i, k := range p.Kernels {
		p.Kernels[i].ParamBinding = new(len(k.Bindings))
	}
	assert.Contains(t, call(t, load(t, device, p), "1xi32=3"), "push constants, which OpenGL lacks")
}

func TestCheckModule(t *testing.T) {
	var blocks, stores string
	for i := range 17 {
		blocks += fmt.Sprintf("layout(binding = 0) buffer B%d { int x%d; };\n", i, i)
		stores += fmt.Sprintf("x%d = 1;", i)
	}
	for want, source := range map[string]string{
		"17 storage blocks":  blocks + "void main() {" + stores + "}",
		"capability Float64": "layout(binding = 0) buffer B { double x; }; void main() { x = 1; }",
		"class Uniform":      "layout(binding = 0) uniform U { int u; }; shared int s; void main() { s = u; }",
	} {
		words := spvtest.CompileGLSL(t, "main", "#version 450\n"+source)
		assert.ErrorContains(t, gldevice.CheckModule(target.OpenGL(), words), "only SPIR-V 1.0")
		assert.ErrorContains(t, gldevice.CheckModule(target.OpenGL(), asVersion1(words)), want)
	}
}

// asVersion1 relabels a module of SPIR-V 1.3 that uses nothing new but the class StorageBuffer.
func asVersion1(words []uint32) []uint32 {
	words[1] = uint32(spec.V1_0)
	end := spvbin.HeaderWords
	for spec.Op(words[end]&0xffff) == spec.OpCapability {
		end += 2
	}
	extension := spvbin.AppendString([]uint32{0}, gldevice.StorageClassExtension)
	extension[0] = uint32(len(extension))<<16 | uint32(spec.OpExtension)
	return slices.Insert(words, end, extension...)
}
