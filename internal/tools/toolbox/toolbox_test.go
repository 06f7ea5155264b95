package toolbox_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/internal/tools/toolbox"
	"github.com/spvgen/spvgen/ir"
)

// transform applies a pipeline, checks that the results stay the same bit for bit, and returns the text.
func transform(t *testing.T, source, pipeline string, inputs ...string) string {
	t.Helper()
	run := func(module *ir.Op) error { return toolbox.Run(&pass.Context{Verify: true}, module, pipeline) }
	if inputs == nil {
		return ir.Print(passtest.Preserves(t, source, run))
	}
	return ir.Print(passtest.Preserves(t, source, run, inputs))
}

const matmul = `func.func @main(%a: memref<7x5xf32>, %b: memref<5x?xf32>, %c: memref<7x?xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : memref<7x?xf32>)
  linalg.matmul ins(%a, %b : memref<7x5xf32>, memref<5x?xf32>) outs(%c : memref<7x?xf32>)
  return
}`

var matmulInputs = []string{"7x5xf32", "5x9xf32", "7x9xf32"}

func TestBadPipelines(t *testing.T) {
	for pipeline, want := range map[string]string{
		"nope":                                      `there is no pass "nope"`,
		"cse{a=1}":                                  `there is no option "a"; it has none`,
		"builtin.module(cse":                        "')' is missing",
		"cse}":                                      "unexpected '}'",
		"func.func(inline)":                         "runs on builtin.module, not on func.func",
		"scf.for(cse)":                              `cannot be nested in "scf.for"`,
		"linalg-tile":                               "tile-sizes is needed",
		"linalg-tile{tile-sizes=4,-1}":              "a list of numbers from 0",
		"linalg-vectorize{vector-size=0}":           "from 1 to",
		"inline{default-pipeline=nope}":             `there is no pass "nope"`,
		"func.func(cse)func.func(cse)":              "unexpected ')'",
		strings.Repeat("any(", 1000):                "unexpected '('",
		"linalg-tile{tile-sizes=1 loop-type=x}":     "one of for|parallel",
		"linalg-tile{tile-sizes=1 interchange=1,1}": "distinct loops",
	} {
		_, err := toolbox.Parse(pipeline)
		assert.ErrorContains(t, err, want, pipeline)
	}
}

func TestNestingPicksOps(t *testing.T) {
	const function = `func.func @main() -> i32 { %a = arith.constant 2 : i32  %b = arith.addi %a, %a : i32  return %b : i32 }`
	source := function + " module @inner { " + function + " }"
	assert.Equal(t, 1, strings.Count(transform(t, source, "builtin.module(func.func(canonicalize))"), "arith.addi"))
	assert.NotContains(t, transform(t, source, "builtin.module(any(canonicalize))"), "arith.addi")
}

func TestInlineLeavesWhatItCannotTake(t *testing.T) {
	text := transform(t, `func.func private @extern()
	func.func private @leaf() { func.call @extern() : () -> ()  return }
	func.func private @forever() { func.call @forever() : () -> ()  func.call @leaf() : () -> ()  return }
	func.func @one() { func.call @leaf() : () -> ()  return }
	func.func @two() { func.call @forever() : () -> ()  return }`, "inline")
	assert.NotContains(t, text, "@leaf")
	assert.Equal(t, 2, strings.Count(text, "call @extern"))
	assert.Equal(t, 2, strings.Count(text, "call @forever"))
}

func TestTileAndFuseLeavesOneNest(t *testing.T) {
	text := transform(t, matmul, "linalg-tile-and-fuse{tile-sizes=2,4,2 loop-type=parallel}", matmulInputs...)
	assert.Regexp(t, `(?s)scf.parallel.*linalg.fill.*scf.for.*linalg.matmul`, text)
	assert.Equal(t, 1, strings.Count(text, "scf.parallel"))

	text = transform(t, `func.func @main(%a: tensor<7x5xf32>, %b: tensor<5x9xf32>) -> tensor<7x9xf32> {
	  %zero = arith.constant 0.0 : f32
	  %e = tensor.empty() : tensor<7x9xf32>
	  %f = linalg.fill ins(%zero : f32) outs(%e : tensor<7x9xf32>) -> tensor<7x9xf32>
	  %p = linalg.matmul ins(%a, %b : tensor<7x5xf32>, tensor<5x9xf32>) outs(%f : tensor<7x9xf32>) -> tensor<7x9xf32>
	  %r = linalg.abs ins(%p : tensor<7x9xf32>) outs(%e : tensor<7x9xf32>) -> tensor<7x9xf32>
	  return %r : tensor<7x9xf32>
	}`, "linalg-tile-and-fuse{tile-sizes=2,4}", "7x5xf32", "5x9xf32")
	assert.Regexp(t, `(?s)scf.for.*scf.for.*linalg.fill.*linalg.matmul.*linalg.abs`, text)
	assert.Equal(t, 2, strings.Count(text, "scf.for"))
}

func TestInterchangeOrdersTheLoops(t *testing.T) {
	text := transform(t, matmul, "linalg-tile{tile-sizes=3,0,2 interchange=2,0 anchor-op=linalg.matmul}", matmulInputs...)
	assert.Regexp(t, `(?s)linalg.fill.*constant 2 : index\s+scf.for.*constant 3 : index\s+scf.for`, text)
}

func TestOrderThatMattersIsKept(t *testing.T) {
	const horner = `func.func @main(%a: memref<6x6xi32>, %r: memref<i32>) {
	  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
	      ins(%a : memref<6x6xi32>) outs(%r : memref<i32>) {
	  ^bb0(%x: i32, %sum: i32):
	    %c3 = arith.constant 3 : i32
	    %scaled = arith.muli %sum, %c3 : i32
	    %next = arith.addi %scaled, %x : i32
	    linalg.yield %next : i32
	  }
	  return
	}`
	assert.Equal(t, 1, strings.Count(transform(t, horner, "linalg-tile{tile-sizes=2,2 interchange=1,0}", "6x6xi32", "i32=1"), "scf.for"))
	assert.NotContains(t, transform(t, horner, "linalg-vectorize", "6x6xi32", "i32=1"), "vector")

	const shift = `func.func @main(%a: memref<9xf32>) {
	  %from = memref.subview %a[0] [8] [1] : memref<9xf32> to memref<8xf32, strided<[1]>>
	  %to = memref.subview %a[1] [8] [1] : memref<9xf32> to memref<8xf32, strided<[1], offset: 1>>
	  linalg.copy ins(%from : memref<8xf32, strided<[1]>>) outs(%to : memref<8xf32, strided<[1], offset: 1>>)
	  return
	}`
	for _, pipeline := range []string{"linalg-vectorize", "linalg-promote", "linalg-tile{tile-sizes=2 loop-type=parallel}"} {
		assert.Equal(t, transform(t, shift, ""), transform(t, shift, pipeline, "9xf32"))
	}
	assert.NotContains(t, transform(t, shift, "convert-linalg-to-affine-loops,affine-parallelize", "9xf32"), "affine.parallel")
}

func TestAffineParallelize(t *testing.T) {
	count := func(pipeline string) int {
		return strings.Count(transform(t, matmul, "convert-linalg-to-affine-loops,"+pipeline, matmulInputs...), "affine.parallel")
	}
	assert.Equal(t, 4, count("affine-parallelize"))
	assert.Equal(t, 2, count("affine-parallelize{max-nested=1}"))

	assert.NotContains(t, transform(t, `func.func private @reverse(%a: memref<8xf32>, %b: memref<8xf32>) {
	  affine.for %i = 0 to 8 {
	    %x = affine.load %a[7 - %i] : memref<8xf32>
	    affine.store %x, %b[%i] : memref<8xf32>
	  }
	  return
	}
	func.func @main(%a: memref<8xf32>) { func.call @reverse(%a, %a) : (memref<8xf32>, memref<8xf32>) -> ()  return }`,
		"affine-parallelize"), "affine.parallel")
}

func TestPeelResolvesMinima(t *testing.T) {
	text := transform(t, matmul, "linalg-tile{tile-sizes=0,4 anchor-op=linalg.matmul},scf-for-loop-peeling", matmulInputs...)
	assert.Equal(t, 2, strings.Count(text, "scf.for"))
	assert.NotContains(t, text, "minsi")
}

func TestLibraryCallsHaveUpstreamNames(t *testing.T) {
	names := func(text string) []string { return regexp.MustCompile(`call @\w+`).FindAllString(text, -1) }
	text := transform(t, matmul, "convert-linalg-to-std")
	assert.Equal(t, []string{"call @linalg_fill_f32_view7xsxf32", "call @linalg_matmul_view7x5xf32_view5xsxf32_view7xsxf32"}, names(text))
	assert.Equal(t, names(spvtest.MLIROpt(t, matmul, "--convert-linalg-to-std")), names(spvtest.MLIROpt(t, text)))
}

func TestMappingsAreRespected(t *testing.T) {
	entry := func(processor string) string {
		return fmt.Sprintf("#gpu.loop_dim_map<processor = %s, map = (d0) -> (d0), bound = (d0) -> (d0)>", processor)
	}
	source := `func.func @main(%a: memref<7x5x3xi32>) {
	  %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
	  %c3 = arith.constant 3 : index  %c5 = arith.constant 5 : index  %c7 = arith.constant 7 : index
	  scf.parallel (%i, %j, %k) = (%c0, %c0, %c0) to (%c7, %c5, %c3) step (%c1, %c1, %c1) {
	    %x = arith.index_cast %j : index to i32
	    memref.store %x, %a[%i, %j, %k] : memref<7x5x3xi32>
	  } {mapping = [` + entry("block_x") + ", " + entry("block_z") + ", " + entry("thread_y") + `]}
	  return
	}`
	module := passtest.Parse(t, source)
	require.NoError(t, toolbox.Run(&pass.Context{}, module, "gpu-map-parallel-loops,convert-parallel-loops-to-gpu,canonicalize"))
	var sizes []int64
	for op := range module.Walk() {
		for i := 0; op.Name() == "gpu.launch" && i < op.NumArgs(); i++ {
			n, _ := op.Arg(i).ConstantInt()
			sizes = append(sizes, n)
		}
	}
	assert.Equal(t, []int64{7, 1, 5, 1, 3, 1}, sizes)
	e2e.Check(t, source)
}

func TestKernelWithoutLaunchBecomesSPIRV(t *testing.T) {
	text := transform(t, `module attributes {gpu.container_module} { gpu.module @kernels {
	  gpu.func @count(%a: memref<4x8xindex>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
	    %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c8 = arith.constant 8 : index
	    %i = gpu.thread_id x
	    scf.for %j = %c0 to %c8 step %c1 { memref.store %j, %a[%i, %j] : memref<4x8xindex> }
	    gpu.return
	  }
	} }`, "convert-scf-to-spirv,convert-gpu-to-spirv")
	assert.Equal(t, 1, strings.Count(text, "spirv.module @__spv__count"))
	assert.Contains(t, text, "spirv.mlir.loop")
	assert.Contains(t, text, `"LocalSize", 4, 1, 1`)
	spvtest.MLIROpt(t, text)
}

// The rows of a tile that is known to be shorter than a kernel's own must not accumulate onto each other.
func TestShortTilesRun(t *testing.T) {
	e2e.Check(t, transform(t, `func.func @main(%a: memref<7x5xf32>, %x: memref<5xf32>, %y: memref<7xf32>) {
	  linalg.matvec ins(%a, %x : memref<7x5xf32>, memref<5xf32>) outs(%y : memref<7xf32>)
	  return
	}`, "linalg-tile{tile-sizes=3,2}"))
}
