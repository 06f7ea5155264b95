package examples_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/testenv"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// layers has large and small weights, temporaries of static and of dynamic size, and several kernels.
const layers = `func.func @main(%x: tensor<?x9xf32>, %u: tensor<11x11xf32>, %scale: f32) -> (tensor<?x11xf32>, index) {
  %w = arith.constant dense<"WEIGHTS"> : tensor<9x11xf32>
  %bias = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]> : tensor<11xf32>
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x9xf32>
  %empty = tensor.empty(%n) : tensor<?x11xf32>
  %biases = linalg.broadcast ins(%bias : tensor<11xf32>) outs(%empty : tensor<?x11xf32>) dimensions = [0]
  %h = linalg.matmul ins(%x, %w : tensor<?x9xf32>, tensor<9x11xf32>) outs(%biases : tensor<?x11xf32>) -> tensor<?x11xf32>
  %u2 = linalg.matmul ins(%u, %u : tensor<11x11xf32>, tensor<11x11xf32>) outs(%u : tensor<11x11xf32>) -> tensor<11x11xf32>
  %u4 = linalg.matmul ins(%u2, %u2 : tensor<11x11xf32>, tensor<11x11xf32>) outs(%u : tensor<11x11xf32>) -> tensor<11x11xf32>
  %start = linalg.fill ins(%scale : f32) outs(%empty : tensor<?x11xf32>) -> tensor<?x11xf32>
  %y = linalg.matmul ins(%h, %u4 : tensor<?x11xf32>, tensor<11x11xf32>) outs(%start : tensor<?x11xf32>) -> tensor<?x11xf32>
  return %y, %n : tensor<?x11xf32>, index
}`

// doubling loops on the host until a value that it reads back is large enough.
const doubling = `func.func @main(%m: memref<?xi32>, %limit: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  scf.while : () -> () {
    %first = memref.load %m[%c0] : memref<?xi32>
    %more = arith.cmpi slt, %first, %limit : i32
    scf.condition(%more)
  } do {
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      %x = memref.load %m[%i] : memref<?xi32>
      %positive = arith.cmpi sgt, %x, %zero : i32
      cf.assert %positive, "not positive"
      %y = arith.addi %x, %x : i32
      memref.store %y, %m[%i] : memref<?xi32>
    }
    scf.yield
  }
  return
}`

// cCall is a compiled program and its inputs, in a folder.
type cCall struct {
	dir     string
	program *program.Program
	args    []*array.Array
	command []string
}

func newCCall(t *testing.T, source string, to *target.Target, inputs ...string) *cCall {
	p, err := compiler.CompileText("a.mlir", []byte(source), compiler.Options{Target: to})
	require.NoError(t, err)
	c := &cCall{dir: t.TempDir(), program: p, command: []string{"a.spv"}}
	require.NoError(t, p.Save(filepath.Join(c.dir, "a.spv")))
	for i, input := range inputs {
		a, err := array.Parse(input, uint64(i))
		require.NoError(t, err)
		name := fmt.Sprint("input", i)
		require.NoError(t, os.WriteFile(filepath.Join(c.dir, name), a.Data, 0o600))
		if len(a.Shape) > 0 {
			name = strings.TrimSuffix(a.Type(), "x"+a.DType.String()) + "=" + name
		}
		c.args, c.command = append(c.args, a), append(c.command, name)
	}
	return c
}

// run returns what the host prints, which includes any message of the validation layer.
func (c *cCall) run(host string) (string, error) {
	cmd := exec.Command(host, c.command...)
	cmd.Dir, cmd.Env = c.dir, append(os.Environ(), "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation")
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%w: %s", err, &stderr)
	}
	return stdout.String(), nil
}

// check compares the host's outputs with the reference interpreter's.
func (c *cCall) check(t *testing.T, host, source string) {
	printed, err := c.run(host)
	require.NoError(t, err)
	want, err := outputs.Reference(t.Context(), "a.mlir", []byte(source), c.program, c.args)
	require.NoError(t, err)
	var listing string
	for _, w := range want {
		got := w.Clone()
		got.Data, err = os.ReadFile(filepath.Join(c.dir, w.Name+".bin"))
		require.NoError(t, err)
		require.NoError(t, got.Check())
		assert.NoError(t, array.Compare(got, w.Array, outputs.ReorderedSums(w.Array)), w.Name)
		listing += w.Name + ".bin: " + got.Type() + "\n"
	}
	assert.Equal(t, listing, printed)
}

func buildC(t *testing.T, pattern string, flags ...string) string {
	cc := spvtest.Tool(t, "cc")
	probe := exec.Command(cc, "-fsyntax-only", "-xc", "-")
	probe.Stdin = strings.NewReader("#include <vulkan/vulkan.h>")
	if probe.Run() != nil {
		testenv.Missing(t, "Vulkan's headers are not installed; `make test` installs them")
	}
	sources, err := filepath.Glob(pattern)
	require.NoError(t, err)
	host := filepath.Join(t.TempDir(), "host")
	spvtest.Run(t, nil, "cc", append(append(sources, flags...), "-std=c11", "-Wall", "-Wextra", "-Werror", "-o", host, "-lvulkan")...)
	return host
}

func TestCHost(t *testing.T) {
	host := buildC(t, "c/*.c")
	for _, name := range devices.Names {
		devices.Get(t, name) // this also shows SwiftShader to the loader, through the environment
	}
	weights, err := array.Random(9, array.F32, 9, 11)
	require.NoError(t, err)
	source := strings.Replace(layers, "WEIGHTS", fmt.Sprintf("0x%X", weights.Data), 1)
	for _, to := range []*target.Target{target.Portable(), target.SwiftShader(), target.Lavapipe(), target.OpenGL()} {
		t.Run(to.Name, func(t *testing.T) {
			c := newCCall(t, source, to, "13x9xf32", "11x11xf32", "f32=0.5")
			assert.FileExists(t, filepath.Join(c.dir, "a.data"))
			assert.Greater(t, len(c.program.Kernels), 2)
			c.check(t, host, source)
		})
	}
	t.Run("loop", func(t *testing.T) {
		newCCall(t, doubling, target.Portable(), "3xi32=1,2,3", "i32=100").check(t, host, doubling)
		_, err := newCCall(t, doubling, target.Portable(), "3xi32=1,0,3", "i32=100").run(host)
		assert.ErrorContains(t, err, "a.mlir:14:7: not positive")
	})
	t.Run("refusals", func(t *testing.T) {
		c := newCCall(t, "func.func @main(%x: i32) {\n vector.print %x : i32\n return\n}", target.Portable(), "i32=1")
		_, err := c.run(host)
		assert.ErrorContains(t, err, `does not know the step "print"`)
		c.command[1] = "a.json"
		_, err = c.run(host)
		assert.ErrorContains(t, err, "bytes, not 4")
	})
}
