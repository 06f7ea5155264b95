package explain

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/device/standalone"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

func block(t *testing.T) string {
	source, err := os.ReadFile("testdata/block.mlir")
	require.NoError(t, err)
	return string(source)
}

func parse(t *testing.T, name, source string) *ir.Op {
	module, err := ir.Parse(name, []byte(source))
	require.NoError(t, err)
	return module
}

func pageOf(t *testing.T, name, source string) ([]byte, error) {
	return Page(parse(t, name, source), Source{name, []byte(source)}, compiler.Options{}, nil)
}

func explain(t *testing.T, source string, options compiler.Options) *report {
	t.Helper()
	r, err := observe(parse(t, "test.mlir", source), Source{"test.mlir", []byte(source)}, options, nil, pageLimits)
	require.NoError(t, err)
	return r
}

// kernelLines returns the source lines of each launch.
func kernelLines(r *report) (lines []string) {
	for _, s := range r.host.steps {
		if s.kernel >= 0 {
			lines = append(lines, s.lineRanges(r.source.total))
		}
	}
	return lines
}

func edges(r *report) (list []string) {
	for i, s := range r.host.steps {
		for _, in := range s.inputs {
			list = append(list, fmt.Sprintf("%d>%d %s", in.step, i, in.buffer.label()))
		}
	}
	return list
}

func TestFusedLinesAndBuffers(t *testing.T) {
	r := explain(t, block(t), compiler.Options{})
	assert.Equal(t, []string{"8-16", "19-21", "23-23"}, kernelLines(r))
	assert.Equal(t, []string{"0>1 t0: 64x512xf32", "1>2 t1: 64x128xf32", "2>3 result0: 64x128xf32"}, edges(r))
	assert.Contains(t, r.host.steps[0].loops, loop{size: 128, reduces: true})
	assert.Contains(t, r.host.steps[1].loops, loop{size: 512, reduces: true})
	assert.Contains(t, r.host.steps[1].schedule, `"tile"`)
}

func TestNothingFusesAtO0(t *testing.T) {
	r := explain(t, block(t), compiler.Options{NoOpt: true})
	assert.Equal(t, []string{"8-8", "9-9", "10-11", "12-16", "19-19", "20-21", "23-23"}, kernelLines(r)[:7])
	assert.Empty(t, r.host.steps[0].schedule)
}

// The two products have one location and may share a kernel, yet each has its own neighbours.
func TestCallsOfOneFunctionStayApart(t *testing.T) {
	const source = `!m = tensor<32x32xf32>
func.func private @square(%a: !m, %c: !m) -> !m {
  %p = linalg.matmul ins(%a, %a : !m, !m) outs(%c : !m) -> !m
  return %p : !m
}
func.func @main(%a: !m) -> !m {
  %e = tensor.empty() : !m
  %zero = arith.constant 0.0 : f32
  %c = linalg.fill ins(%zero : f32) outs(%e : !m) -> !m
  %0 = call @square(%a, %c) : (!m, !m) -> !m
  %1 = linalg.abs ins(%0 : !m) outs(%e : !m) -> !m
  %2 = call @square(%1, %c) : (!m, !m) -> !m
  %3 = linalg.negf ins(%2 : !m) outs(%e : !m) -> !m
  return %3 : !m
}`
	assert.Equal(t, []string{"3-3 9-9 11-11", "3-3 9-9 13-13"}, kernelLines(explain(t, source, compiler.Options{})))
}

func TestEqualKernelsKeepTheirOwnLines(t *testing.T) {
	const source = `!m = tensor<32x32xf32>
func.func @main(%a: !m, %w: !m, %c: !m) -> !m {
  %0 = linalg.matmul ins(%a, %w : !m, !m) outs(%c : !m) -> !m
  %1 = linalg.abs ins(%0 : !m) outs(%c : !m) -> !m
  %2 = linalg.matmul ins(%w, %1 : !m, !m) outs(%c : !m) -> !m
  %3 = linalg.abs ins(%2 : !m) outs(%c : !m) -> !m
  %4 = linalg.matmul ins(%w, %3 : !m, !m) outs(%c : !m) -> !m
  %5 = linalg.abs ins(%4 : !m) outs(%c : !m) -> !m
  return %5 : !m
}`
	r := explain(t, source, compiler.Options{})
	assert.Equal(t, []string{"3-4", "5-6", "7-8"}, kernelLines(r))
	assert.Less(t, len(r.program.Kernels), 3)
	for _, s := range r.host.steps[:3] {
		assert.NotEmpty(t, s.schedule)
	}
}

func TestHandWrittenKernel(t *testing.T) {
	const source = `module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @set(%a: memref<8xindex>) kernel {
      %i = gpu.thread_id x
      memref.store %i, %a[%i] : memref<8xindex>
      gpu.return
    }
  }
  func.func @main(%a: memref<8xindex>) {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    gpu.launch_func @kernels::@set blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1) args(%a : memref<8xindex>)
    return
  }
}`
	r := explain(t, source, compiler.Options{})
	assert.Equal(t, []string{"5-5 12-12"}, kernelLines(r))
	assert.Equal(t, []string{"1", "1", "1"}, r.host.steps[0].grid)
}

func TestKernelOpsInTheSourceAreFormedAnew(t *testing.T) {
	r := explain(t, `func.func @main(%x: memref<8xf32>, %y: memref<8xf32>) {
  scf.execute_region {
    linalg.copy ins(%x : memref<8xf32>) outs(%y : memref<8xf32>)
    scf.yield
  } {spvgen.kernel}
  return
}`, compiler.Options{})
	assert.Equal(t, []string{"3-3"}, kernelLines(r))
}

func TestProducerThatIsAlsoReturned(t *testing.T) {
	const source = `func.func @main(%a: tensor<8x4xf32>) -> (tensor<4x8xf32>, tensor<4x8xf32>) {
  %e = tensor.empty() : tensor<4x8xf32>
  %t = linalg.transpose ins(%a : tensor<8x4xf32>) outs(%e : tensor<4x8xf32>) permutation = [1, 0]
  %n = linalg.negf ins(%t : tensor<4x8xf32>) outs(%e : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %t, %n : tensor<4x8xf32>, tensor<4x8xf32>
}`
	assert.Contains(t, kernelLines(explain(t, source, compiler.Options{})), "3-4")
}

func TestHostLoopAndDynamicGrid(t *testing.T) {
	const source = `func.func @main(%a: memref<?xf32>, %trips: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %tmp = memref.alloc() : memref<64xf32>
  scf.for %t = %c0 to %trips step %c1 {
    %one = arith.constant 1.0 : f32
    linalg.fill ins(%one : f32) outs(%tmp : memref<64xf32>)
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      %v = memref.load %tmp[%c1] : memref<64xf32>
      memref.store %v, %a[%i] : memref<?xf32>
    }
    linalg.negf ins(%a : memref<?xf32>) outs(%a : memref<?xf32>)
  }
  return
}`
	r := explain(t, source, compiler.Options{NoOpt: true})
	assert.Equal(t, []string{"8-8", "9-12", "13-13"}, kernelLines(r))
	spread := r.host.steps[1]
	assert.Equal(t, []string{"loop"}, spread.control)
	assert.Contains(t, spread.grid[0], "arg0.dim0")
	tmp := r.host.steps[0].writes[0]
	assert.Equal(t, [2]int{0, 2}, [2]int{tmp.first, tmp.last}, "it lives through the whole loop")
}

func TestVersionsOfAKernel(t *testing.T) {
	const source = `!m = memref<?x?xf32>
func.func @main(%a: !m, %b: !m, %c: !m) {
  linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
  return
}`
	lavapipe, err := target.Load("lavapipe") // its loop budget calls for a resumable version
	require.NoError(t, err)
	r := explain(t, source, compiler.Options{Target: lavapipe})
	require.Greater(t, r.host.launches, 1)
	for _, s := range r.host.steps {
		if s.kernel >= 0 {
			assert.NotEmpty(t, s.control)
			assert.NotEmpty(t, s.schedule)
			assert.Equal(t, "3-3", s.lineRanges(r.source.total))
		}
	}
}

func TestMemoryPlan(t *testing.T) {
	r := explain(t, block(t), compiler.Options{NoOpt: true})
	arena := r.host.buffers[0]
	require.True(t, arena.charted())
	var apart int64
	for i, a := range arena.parts {
		apart += a.size
		assert.LessOrEqual(t, a.offset+a.size, arena.size)
		for _, b := range arena.parts[:i] {
			together := a.first <= b.last && b.first <= a.last
			assert.False(t, together && a.offset < b.offset+b.size && b.offset < a.offset+a.size, "%s overlaps %s", a.name, b.name)
		}
	}
	assert.Greater(t, apart, arena.size, "some memory is used twice")
	assert.Equal(t, len(arena.parts), strings.Count(string(r.page()), `<rect class="hue`))
}

func TestControlFlowEdges(t *testing.T) {
	r := explain(t, block(t), compiler.Options{NoOpt: true})
	d := flowDiagram(r.functions[r.host.steps[2].title].Blocks)
	byClass := map[string][]edge{}
	for _, e := range d.edges {
		byClass[e.class] = append(byClass[e.class], e)
	}
	require.Len(t, byClass["continue"], 1, "a plain product has one loop")
	require.Len(t, byClass["back"], 1)
	toContinue, back := byClass["continue"][0], byClass["back"][0]
	assert.Equal(t, [2]int{toContinue.to, toContinue.from}, [2]int{back.from, back.to})
	assert.Contains(t, d.boxes[back.to].tag, "loop")
	require.NotEmpty(t, byClass["merge"])
	for _, e := range byClass["merge"] {
		assert.Contains(t, d.boxes[e.to].tag, "merge")
	}
}

// withWeights returns a program that multiplies by n weights, each of which has the bytes of mark or zeros.
func withWeights(n int, mark string) string {
	return fmt.Sprintf(`!v = tensor<%dxf32>
func.func @main(%%a: !v) -> !v {
  %%w = arith.constant dense<"0x%s"> : !v
  %%r = arith.constant dense_resource<blob> : !v
  %%0 = linalg.mul ins(%%a, %%w : !v, !v) outs(%%a : !v) -> !v
  %%1 = linalg.add ins(%%0, %%r : !v, !v) outs(%%a : !v) -> !v
  return %%1 : !v
}
{-# dialect_resources: { builtin: { blob: "0x04000000%[2]s" } } #-}`, n, strings.Repeat(mark+"00000000", n/2))
}

func TestWeightsAreElided(t *testing.T) {
	page, err := pageOf(t, "w.mlir", withWeights(1<<16, "ABCDEF3F"))
	require.NoError(t, err)
	assert.Less(t, strings.Count(string(page), "ABCDEF3F"), 40)
	assert.Contains(t, string(page), "KiB cut⟩")
	assert.Contains(t, string(page), "dense_resource&lt;__elided__&gt;")
}

func TestWatchingChangesNothing(t *testing.T) {
	device, err := target.Load("lavapipe")
	require.NoError(t, err)
	for _, source := range []string{block(t), withWeights(128, "0000803F")} {
		options := compiler.Options{Target: device}
		r := explain(t, source, options)
		next := r.passes[1:]
		options.After = func(pass string, module *ir.Op) {
			assert.Equal(t, sha256.Sum256([]byte(printElided(module))), next[0].sum, pass)
			next = next[1:]
		}
		want, err := compiler.CompileText("test.mlir", []byte(source), options)
		require.NoError(t, err)
		assert.Equal(t, want, r.program)
		assert.Equal(t, r.page(), explain(t, source, options).page())
	}
}

func TestUnchangedPassesAreFolded(t *testing.T) {
	r := explain(t, block(t), compiler.Options{NoOpt: true})
	page, changed := string(r.page()), 0
	for _, s := range r.passes {
		assert.Contains(t, page, s.pass)
		if s.changed() {
			changed++
		}
	}
	assert.Equal(t, changed, strings.Count(page, "<details"))
	assert.Less(t, changed, len(r.passes))
	assert.Contains(t, strings.Join(r.passes[0].text.lines, "\n"), "linalg.softmax")
}

func TestCutsAreAnnounced(t *testing.T) {
	small := limits{lineBytes: 60, sourceBytes: 1000, sourceLines: 10, passBytes: 500, irBytes: 2000, steps: 3, blocks: 2, allBlocks: 100, assemblyBytes: 600}
	r, err := observe(parse(t, "test.mlir", block(t)), Source{"test.mlir", []byte(block(t))}, compiler.Options{NoOpt: true}, nil, small)
	require.NoError(t, err)
	page := string(r.page())
	for _, notice := range []string{`first 10 of 25 lines`, `first 3 of \d+ steps`, `first 2 of \d+ blocks`, `first \d of \d+ lines`} {
		assert.Regexp(t, notice, page)
	}
	assert.Equal(t, 3, strings.Count(page, `<div class="step"`))
	assert.Contains(t, page, `data-lines="10-10"`)
	assert.Less(t, len(page)-len(style)-len(script), 20_000)
}

func TestProgramWithNoKernel(t *testing.T) {
	page, err := pageOf(t, "id.mlir", "func.func @main(%a: i32) -> i32 { return %a : i32 }")
	require.NoError(t, err)
	assert.Contains(t, string(page), "0 kernels")
}

func TestErrorsNameThePlace(t *testing.T) {
	_, err := pageOf(t, "bad.mlir", "func.func @main() {\n  call @f() : () -> ()\n  return\n}\nfunc.func private @f()")
	require.IsType(t, &ir.Error{}, err)
	assert.Contains(t, err.Error(), "bad.mlir:2:")
}

func TestModuleWithoutText(t *testing.T) {
	page, err := Page(parse(t, "block.go", block(t)), Source{Name: "built"}, compiler.Options{}, nil)
	require.NoError(t, err)
	assert.Contains(t, string(page), "linalg.matmul")
}

func TestInterfaceAndScheduleInWords(t *testing.T) {
	source, err := os.ReadFile(spvtest.Path("examples/aot/saxpy.mlir"))
	require.NoError(t, err)
	page := string(explain(t, string(source), compiler.Options{}).page())
	for _, part := range []string{
		"<th>set 0, binding 0<td>storage<td>reads arg1", "<td>writes result0", "<td>arg0<td", "<td>arg1.dim0<td", "OpEntryPoint GLCompute",
		"A workgroup has 128 invocations, spread over loop 0, each with results of its own. An invocation takes a tile of 4 points of loop 0",
	} {
		assert.Contains(t, page, part)
	}
	alone, err := Page(parse(t, "saxpy.mlir", string(source)), Source{"saxpy.mlir", source}, compiler.Options{}, &standalone.Options{})
	require.NoError(t, err)
	for _, part := range []string{"offset 4  x_dim0  ui32", "grid: (ceil(x_dim0 / 512), 1, 1)", "A workgroup has 128 invocations"} {
		assert.Contains(t, string(alone), part)
	}
}

func TestAssemblyTextIsTheModule(t *testing.T) {
	r := explain(t, block(t), compiler.Options{Target: target.Lavapipe(), Lines: true})
	for _, module := range r.modules {
		text, err := disassemble(module)
		require.NoError(t, err)
		again := spvtest.Run(t, text, "spirv-as", "--preserve-numeric-ids", "-", "-o", "-")
		assert.Equal(t, module[spvbin.HeaderWords:], spvtest.Words(t, again)[spvbin.HeaderWords:])
	}
}
