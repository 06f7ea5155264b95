package compiler_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/target"
)

// agrees compiles source once for device, and compares it with the interpreter on each list of inputs.
func agrees(t *testing.T, device *driver.Device, noOpt bool, source string, calls []string) {
	t.Helper()
	p, err := e2e.Compile(t, source, compiler.Options{Target: device.Target(), NoOpt: noOpt})
	require.NoError(t, err)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	for _, call := range calls {
		var args []*array.Array
		for i, input := range strings.Fields(call) {
			a, err := array.Parse(input, uint64(i))
			require.NoError(t, err)
			args = append(args, a)
		}
		want, err := outputs.Reference(t.Context(), "test.mlir", []byte(source), p, args)
		require.NoError(t, err, call)
		results, err := exe.Call(t.Context(), args...)
		require.NoError(t, err, call)
		assert.NoError(t, outputs.Compare(outputs.Of(p, args, results), want, outputs.ReorderedSums), call)
	}
}

func agreesEverywhere(t *testing.T, source string, calls []string) {
	for _, name := range devices.Names {
		t.Run(name, func(t *testing.T) { agrees(t, devices.Get(t, name), false, source, calls) })
	}
	t.Run("-O0", func(t *testing.T) { agrees(t, devices.Soft(t, soft.Options{}), true, source, calls) })
}

// Each program gives its inputs in lines that start with "// call:".
func TestIndexHas64Bits(t *testing.T) {
	paths, err := filepath.Glob("testdata/index/*.mlir")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		var calls []string
		for line := range strings.Lines(string(source)) {
			if call, ok := strings.CutPrefix(line, "// call:"); ok {
				calls = append(calls, call)
			}
		}
		require.NotEmpty(t, calls, path)
		t.Run(filepath.Base(path), func(t *testing.T) { agreesEverywhere(t, string(source), calls) })
	}
}

// extremeLoops are bounds and steps that give at most 8 trips.
var extremeLoops = [][3]int64{
	{0, 7, 1}, {-5, 9, 3}, {1<<31 - 3, 1<<31 + 3, 1}, {1<<31 - 9, 1<<31 - 1, 5}, {-1 << 31, 1<<31 - 1, 1 << 30}, {-1<<31 - 2, -1<<31 + 2, 1},
	{0, 1<<32 + 3, 1 << 30}, {1<<32 + 1, 3, 1}, {3, -1<<32 + 9, 1}, {0, 5, 1 << 32}, {2, 100, 1<<63 - 1}, {5e9, 5e9 + 20, 3},
	{1<<63 - 4, 1<<63 - 1, 2}, {-1 << 63, 1<<63 - 1, 1 << 62}, {1<<63 - 1, -1 << 63, 1}, {-1 << 63, -1<<63 + 3, 1},
}

func TestLoopsWithExtremeBounds(t *testing.T) {
	const body = `
		%d = arith.subi %i, %lo : index
		%k = arith.divui %d, %step : index
		memref.store %i, %out[%r, %k] : memref<2x8xindex>`
	const sum = `
		%half = arith.shrsi %i, %c1 : index`
	loops := map[string]string{
		"for":      `scf.for %i = %lo to %hi step %step {` + body + `}`,
		"parallel": `scf.parallel (%i) = (%lo) to (%hi) step (%step) {` + body + `}`,
		"forall":   `scf.forall (%i) = (%lo) to (%hi) step (%step) {` + body + `}`,
		"carried": `%s = scf.for %i = %lo to %hi step %step iter_args(%t = %c1) -> index {` + sum + `
				%u = arith.addi %t, %half : index
				scf.yield %u : index
			}
			memref.store %s, %out[%r, %c0] : memref<2x8xindex>`,
		"reduction": `%s = scf.parallel (%i) = (%lo) to (%hi) step (%step) init(%c1) -> index {` + sum + `
				scf.reduce(%half : index) {
				^bb0(%x: index, %y: index):
					%z = arith.addi %x, %y : index
					scf.reduce.return %z : index
				}
			}
			memref.store %s, %out[%r, %c0] : memref<2x8xindex>`,
		"threads": `scf.parallel (%i) = (%lo) to (%hi) step (%step) {` + body + `
			} {mapping = [#gpu.loop_dim_map<processor = thread_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}`,
	}
	places := map[string]string{
		"outermost": "%%r = arith.constant 1 : index\n%s",
		"inner": `scf.parallel (%%r) = (%%c0) to (%%c2) step (%%c1) { %s
			} {mapping = [#gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}`,
	}
	program := func(params, place, inside string) string {
		return `func.func @main(%out: memref<2x8xindex>` + params + `) {
			%c0 = arith.constant 0 : index
			%c1 = arith.constant 1 : index
			%c2 = arith.constant 2 : index
			` + fmt.Sprintf(place, inside) + `
			return }`
	}
	const loads = `
		%lo = memref.load %b[%c0] : memref<3xindex>
		%hi = memref.load %b[%c1] : memref<3xindex>
		%step = memref.load %b[%c2] : memref<3xindex>
		`
	var passed, stored []string
	for _, b := range extremeLoops {
		passed = append(passed, fmt.Sprintf("2x8xi64=0 i64=%d i64=%d i64=%d", b[0], b[1], b[2]))
		stored = append(stored, fmt.Sprintf("2x8xi64=0 3xi64=%d,%d,%d", b[0], b[1], b[2]))
	}
	for kind, loop := range loops {
		for where, place := range places {
			t.Run(kind+"-"+where, func(t *testing.T) {
				t.Run("arguments", func(t *testing.T) {
					agreesEverywhere(t, program(", %lo: index, %hi: index, %step: index", place, loop), passed)
				})
				t.Run("loaded", func(t *testing.T) { agreesEverywhere(t, program(", %b: memref<3xindex>", place, loads+loop), stored) })
				device := devices.Soft(t, soft.Options{})
				for _, b := range extremeLoops {
					constants := fmt.Sprintf("%%lo = arith.constant %d : index %%hi = arith.constant %d : index %%step = arith.constant %d : index\n", b[0], b[1], b[2])
					t.Run(fmt.Sprint(b), func(t *testing.T) {
						agrees(t, device, false, program("", place, constants+loop), []string{"2x8xi64=0"})
					})
				}
			})
		}
	}
}

// The kernel that runs for ordinary sizes is the same as if they had been passed as i32.
func TestIndexArgumentsCostNothing(t *testing.T) {
	const text = `func.func @main(%%x: memref<?x?xf32>, %%y: memref<?xf32>, %s) {
		%s
		%%c0 = arith.constant 0 : index
		%%c1 = arith.constant 1 : index
		%%zero = arith.constant 0.0 : f32
		scf.parallel (%%i) = (%%c0) to (%%m) step (%%c1) {
			%%s = scf.for %%j = %%c0 to %%n step %%c1 iter_args(%%t = %%zero) -> f32 {
				%%v = memref.load %%x[%%i, %%j] : memref<?x?xf32>
				%%u = arith.addf %%t, %%v : f32
				scf.yield %%u : f32
			}
			memref.store %%s, %%y[%%i] : memref<?xf32>
		}
		return }`
	options := compiler.Options{Target: target.Portable()}
	options.Target.LoopBudget = 0
	narrow, err := e2e.Compile(t, fmt.Sprintf(text, "%a: i32, %b: i32", "%m = arith.index_cast %a : i32 to index %n = arith.index_cast %b : i32 to index"), options)
	require.NoError(t, err)
	require.Len(t, narrow.Kernels, 1)
	wide, err := e2e.Compile(t, fmt.Sprintf(text, "%m: index, %n: index", ""), options)
	require.NoError(t, err)
	require.Len(t, wide.Kernels, 2)
	assert.Equal(t, e2e.InnerLoop(narrow), e2e.InnerLoop(wide))
	assert.Equal(t, narrow.Kernels[0].Params, wide.Kernels[0].Params)
}

// Sizes are taken to be below 2^31 only where that is checked.
func TestSizesWithoutMemory(t *testing.T) {
	device := devices.Soft(t, soft.Options{})
	call := func(source string, args ...*array.Array) ([]*array.Array, error) {
		p, err := e2e.Compile(t, source, compiler.Options{Target: device.Target()})
		require.NoError(t, err)
		exe, err := device.Load(p)
		require.NoError(t, err)
		defer exe.Close()
		return exe.Call(t.Context(), args...)
	}
	parse := func(text string) *array.Array {
		a, err := array.Parse(text, 0)
		require.NoError(t, err)
		return a
	}
	results, err := call(`func.func @main(%n: index) -> index {
		%c0 = arith.constant 0 : index
		%e = tensor.empty(%n) : tensor<?xi8>
		%d = tensor.dim %e, %c0 : tensor<?xi8>
		%q = affine.apply affine_map<(d) -> (d floordiv 3000000000)>(%d)
		return %q : index }`, parse("i64=7000000000"))
	require.NoError(t, err)
	assert.EqualValues(t, 2, results[0].Bits(0))

	_, err = call(`func.func @main(%x: memref<1xi32>, %n: index) -> index {
		%c0 = arith.constant 0 : index
		%v = memref.reinterpret_cast %x to offset: [0], sizes: [%n], strides: [0] : memref<1xi32> to memref<?xi32, strided<[0]>>
		%d = memref.dim %v, %c0 : memref<?xi32, strided<[0]>>
		return %d : index }`, parse("1xi32"), parse("i64=7000000000"))
	require.ErrorContains(t, err, "limit of 2^31 - 1")

	_, err = call(`func.func @main(%x: tensor<?x?xi32>) -> index {
		%c1 = arith.constant 1 : index
		%d = tensor.dim %x, %c1 : tensor<?x?xi32>
		return %d : index }`, parse("0x7000000000xi32"))
	require.ErrorContains(t, err, "limit of 2^31 - 1")
}
