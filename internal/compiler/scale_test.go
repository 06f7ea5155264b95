package compiler_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// weight spells a constant of small values that depend on a seed.
func weight(seed int, shape ...int64) string {
	t := ir.TensorType(ir.F32, shape...)
	values := make([]uint64, t.NumElements())
	for i := range values {
		values[i] = ir.F32.FloatBits(float64((i*i+7*i+seed)%23-11)/64 + float64(seed)/(1<<20))
	}
	return "arith.constant " + ir.Dense(t, values...).String()
}

// layers returns a model on rows of 16 values. Each layer widens them to 48, narrows them again, and adds its input.
func layers(count int, rows string) string {
	var s strings.Builder
	sizes := ""
	s.WriteString("func.func @main(%x0: tensor<ROWSx16xf32>) -> tensor<ROWSx16xf32> {\n%zero = arith.constant 0.0 : f32\n")
	if rows == "?" {
		s.WriteString("%c0 = arith.constant 0 : index\n%n = tensor.dim %x0, %c0 : tensor<?x16xf32>\n")
		sizes = "%n"
	}
	for i := range count {
		s.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "NEXT", fmt.Sprint(i+1), "SIZES", sizes, "UP", weight(i, 48, 16), "DOWN", weight(i+1, 48, 16)).Replace(`
			%up# = UP
			%down# = DOWN
			%flip# = tensor.empty() : tensor<16x48xf32>
			%turned# = linalg.transpose ins(%up# : tensor<48x16xf32>) outs(%flip# : tensor<16x48xf32>) permutation = [1, 0]
			%empty# = tensor.empty(SIZES) : tensor<ROWSx48xf32>
			%zeros# = linalg.fill ins(%zero : f32) outs(%empty# : tensor<ROWSx48xf32>) -> tensor<ROWSx48xf32>
			%wide# = linalg.matmul ins(%x#, %turned# : tensor<ROWSx16xf32>, tensor<16x48xf32>) outs(%zeros# : tensor<ROWSx48xf32>) -> tensor<ROWSx48xf32>
			%bent# = math.absf %wide# : tensor<ROWSx48xf32>
			%xNEXT = linalg.matmul ins(%bent#, %down# : tensor<ROWSx48xf32>, tensor<48x16xf32>) outs(%x# : tensor<ROWSx16xf32>) -> tensor<ROWSx16xf32>`))
	}
	fmt.Fprintf(&s, "\nreturn %%x%d : tensor<ROWSx16xf32>\n}", count)
	return strings.ReplaceAll(s.String(), "ROWS", rows)
}

// runAs compiles a source, and compares its results on the sanitizing executor with the interpreter's. It returns the device's bytes too.
func runAs(t *testing.T, source string, options compiler.Options, inputs ...string) (*program.Program, int64) {
	t.Helper()
	return runOn(t, devices.Soft(t, soft.Options{Target: options.Target, Sanitize: true}), source, options, inputs...)
}

func runOn(t *testing.T, device *driver.Device, source string, options compiler.Options, inputs ...string) (*program.Program, int64) {
	t.Helper()
	p, err := e2e.Compile(t, source, options)
	require.NoError(t, err)
	args, err := p.RandomArgs(13)
	require.NoError(t, err)
	for i, input := range inputs {
		args[i], err = array.Parse(input, uint64(i))
		require.NoError(t, err)
	}
	want, err := outputs.Reference(t.Context(), "test.mlir", []byte(source), p, args)
	require.NoError(t, err)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	call, err := exe.Bind(args...)
	require.NoError(t, err)
	require.NoError(t, call.Run(t.Context()))
	results, err := exe.Call(t.Context(), args...)
	require.NoError(t, err)
	require.NoError(t, outputs.Compare(outputs.Of(p, args, results), want, outputs.ReorderedSums))
	return p, call.Stats().DeviceBytes
}

func TestLayersShareKernelsBeforeTiling(t *testing.T) {
	for _, rows := range []string{"9", "?"} {
		var scheduled []int
		for _, count := range []int{3, 8} {
			runAs(t, layers(count, rows), compiler.Options{Target: target.Portable(), After: func(name string, module *ir.Op) {
				if name == "schedule" {
					scheduled = append(scheduled, strings.Count(string(ir.Print(module)), "spvgen.schedule"))
				}
			}})
		}
		require.Positive(t, scheduled[0])
		require.Equal(t, scheduled[0], scheduled[1])
	}
}

func TestSameBytesOnAnyNumberOfThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var files []program.Files
	for _, threads := range []int{1, 8} {
		runtime.GOMAXPROCS(threads)
		p, err := compiler.CompileText("test.mlir", []byte(layers(4, "?")), compiler.Options{Target: target.Lavapipe()})
		require.NoError(t, err)
		encoded, err := p.Encode()
		require.NoError(t, err)
		files = append(files, encoded)
	}
	require.Equal(t, files[0], files[1])
}

func TestTemporariesShareMemory(t *testing.T) {
	const rows = 40
	for _, dim := range []string{fmt.Sprint(rows), "?"} {
		p, used := runAs(t, layers(5, dim), compiler.Options{Target: target.Portable()}, fmt.Sprintf("%dx16xf32", rows))
		for _, g := range p.Globals {
			used -= g.Size
		}
		const argument, live = rows * 16 * 4, rows * (16 + 48 + 16) * 4
		require.LessOrEqual(t, used, int64(argument+live*3/2), dim)
	}
}

func TestDynamicTemporariesAtOddSizes(t *testing.T) {
	// Which of the temporaries is the largest depends on the sizes.
	const source = `func.func @main(%a: tensor<?x?xf32>) -> tensor<?x?xf32> {
		%c0 = arith.constant 0 : index
		%c1 = arith.constant 1 : index
		%zero = arith.constant 0.0 : f32
		%m = tensor.dim %a, %c0 : tensor<?x?xf32>
		%n = tensor.dim %a, %c1 : tensor<?x?xf32>
		%e = tensor.empty(%n, %m) : tensor<?x?xf32>
		%b = linalg.transpose ins(%a : tensor<?x?xf32>) outs(%e : tensor<?x?xf32>) permutation = [1, 0]
		%mm = tensor.splat %zero[%m, %m] : tensor<?x?xf32>
		%nn = tensor.splat %zero[%n, %n] : tensor<?x?xf32>
		%mn = tensor.splat %zero[%m, %n] : tensor<?x?xf32>
		%p = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%mm : tensor<?x?xf32>) -> tensor<?x?xf32>
		%q = linalg.matmul ins(%b, %a : tensor<?x?xf32>, tensor<?x?xf32>) outs(%nn : tensor<?x?xf32>) -> tensor<?x?xf32>
		%r = linalg.matmul ins(%p, %a : tensor<?x?xf32>, tensor<?x?xf32>) outs(%mn : tensor<?x?xf32>) -> tensor<?x?xf32>
		%s = linalg.matmul ins(%r, %q : tensor<?x?xf32>, tensor<?x?xf32>) outs(%mn : tensor<?x?xf32>) -> tensor<?x?xf32>
		return %s : tensor<?x?xf32>
	}`
	for _, input := range []string{"2x37xf32", "37x2xf32", "0x5xf32"} {
		runAs(t, source, compiler.Options{Target: target.Portable(), NoOpt: true}, input)
	}
}

func TestEqualConstantsAreStoredOnce(t *testing.T) {
	p, _ := runAs(t, `func.func @main(%x: tensor<200xf32>) -> tensor<200xf32> {
		%a = `+weight(1, 200)+`
		%b = `+weight(1, 200)+`
		%c = `+weight(2, 200)+`
		%p = arith.mulf %x, %a : tensor<200xf32>
		%q = arith.addf %p, %b : tensor<200xf32>
		%r = arith.addf %q, %c : tensor<200xf32>
		return %r : tensor<200xf32>
	}`, compiler.Options{Target: target.Portable()})
	require.Len(t, p.Globals, 2)
}

func TestHugeSplatGlobalIsRefused(t *testing.T) {
	_, err := e2e.Compile(t, `memref.global "private" constant @g : memref<2000000000xf32> = dense<1.0>
		func.func @main(%i: index) -> f32 {
			%g = memref.get_global @g : memref<2000000000xf32>
			%y = memref.load %g[%i] : memref<2000000000xf32>
			return %y : f32
		}`, compiler.Options{})
	require.ErrorContains(t, err, "over the limit of 1 GiB")
}

// BenchmarkLayers shows how the time of a compilation grows with the depth of a model.
func BenchmarkLayers(b *testing.B) {
	for _, rows := range []string{"128", "?"} {
		for _, count := range []int{10, 100, 1000} {
			b.Run(fmt.Sprintf("rows=%s/layers=%d", strings.ReplaceAll(rows, "?", "any"), count), func(b *testing.B) {
				source := []byte(layers(count, rows))
				for b.Loop() {
					_, err := compiler.CompileText("test.mlir", source, compiler.Options{Target: target.Lavapipe()})
					require.NoError(b, err)
				}
			})
		}
	}
}
