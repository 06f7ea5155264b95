package tile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

func TestWidenedWeightsAreNeverStored(t *testing.T) {
	for file, kernels := range map[string]int{"narrow": 2, "nibbles": 1} {
		for _, rows := range []int{1, 32} {
			for _, as := range []*target.Target{target.Lavapipe(), target.SwiftShader(), preset(t, "nvidia")} {
				source, _ := load(t, "testdata/"+file+".mlir", map[string]int{"M": rows, "N": 1024, "K": 256}, false)
				p, err := e2e.Compile(t, source, compiler.Options{Target: as})
				require.NoError(t, err)
				assert.Len(t, p.Kernels, kernels, "%s with %d rows on %s", file, rows, as.Name)
			}
		}
	}
}

// Texel views hold f32, so the bits of other types pass through them as NaNs and denormals too.
func TestEveryHalfSurvivesAWideLoad(t *testing.T) {
	for _, dtype := range []array.DType{array.F16, array.I16} {
		x, err := array.New(dtype, 1<<16+8)
		require.NoError(t, err)
		for i := range x.Len() {
			x.SetBits(i, uint64(i*40503))
		}
		body := "%y = arith.extf %x : tensor<65536xT> to tensor<65536xR>"
		types := strings.NewReplacer("xT", "xf16", "xR", "xf32")
		if dtype == array.I16 {
			body, types = strings.Replace(body, "extf", "extsi", 1), strings.NewReplacer("xT", "xi16", "xR", "xi32")
		}
		source := types.Replace(`
func.func @main(%all: tensor<65544xT>, %from: index) -> tensor<65536xR> {
  %x = tensor.extract_slice %all[%from] [65536] [1] : tensor<65544xT> to tensor<65536xT>
  ` + body + `
  return %y : tensor<65536xR>
}`)
		from, err := array.Parse("index=3", 0)
		require.NoError(t, err)
		e2e.Case{Source: source, Args: []*array.Array{x, from}, Tolerance: &array.Tolerance{}}.Run(t)
	}
}

func TestEveryF16InBothHalvesOfAWord(t *testing.T) {
	x, err := array.New(array.F16, 1<<17)
	require.NoError(t, err)
	for i := range 1 << 17 {
		x.SetBits(i, uint64(i/2))
	}
	e2e.Case{Source: `
func.func @main(%x: tensor<131072xf16>) -> tensor<131072xf32> {
  %y = arith.extf %x : tensor<131072xf16> to tensor<131072xf32>
  return %y : tensor<131072xf32>
}`, Args: []*array.Array{x}, Tolerance: &array.Tolerance{}}.Run(t)
}

func TestNarrowVectorsOfEveryTypeShareOneBinding(t *testing.T) {
	source := scheduled(`
#all = affine_map<(i) -> (i)>
func.func @main(%h: memref<77xf16>, %b: memref<77xbf16>, %c: memref<77xi8>, %s: memref<77xi16>, %y: memref<77xf32>) {
  linalg.generic {indexing_maps = [#all, #all, #all, #all, #all], iterator_types = ["parallel"]}
      ins(%h, %b, %c, %s : memref<77xf16>, memref<77xbf16>, memref<77xi8>, memref<77xi16>) outs(%y : memref<77xf32>) attrs = SCHEDULE {
  ^bb0(%half: f16, %brain: bf16, %byte: i8, %short: i16, %out: f32):
    %0 = arith.extf %half : f16 to f32
    %1 = arith.extf %brain : bf16 to f32
    %2 = arith.sitofp %byte : i8 to f32
    %3 = arith.sitofp %short : i16 to f32
    %4 = arith.addf %0, %1 : f32
    %5 = arith.subf %2, %3 : f32
    %6 = arith.addf %4, %5 : f32
    linalg.yield %6 : f32
  }
  return
}`, `{"tile":[16],"lanes":4,"across":[0],"run":1,"share":-1,"steps":1}`)
	var args []*array.Array
	for i, elem := range []string{"f16", "bf16", "i8", "i16", "f32"} {
		a, err := array.Parse("77x"+elem, uint64(i))
		require.NoError(t, err)
		args = append(args, a)
	}
	few := target.Portable()
	few.MaxStorageBuffers = 4
	check(t, devices.Soft(t, soft.Options{Target: few}), compiler.Options{Target: few}, source, args)
}

func TestProductsOutsideSumsAreRounded(t *testing.T) {
	const source = `
func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %p = arith.mulf %a, %a FLAGS : tensor<4xf32>
  %q = arith.mulf %b, %b : tensor<4xf32>
  %n = arith.negf %q : tensor<4xf32>
  %s = arith.addf %p, %n FLAGS : tensor<4xf32>
  return %s : tensor<4xf32>
}`
	x, err := array.Parse("4xf32=0.1,0.3,1.7,3.3", 0)
	require.NoError(t, err)
	e2e.Case{Source: strings.ReplaceAll(source, "FLAGS", ""), Args: []*array.Array{x, x.Clone()}, Tolerance: &array.Tolerance{}}.Run(t)

	p, err := e2e.Compile(t, strings.ReplaceAll(source, "FLAGS", "fastmath<contract>"), compiler.Options{Target: preset(t, "nvidia")})
	require.NoError(t, err)
	assert.Zero(t, e2e.MostInAKernel(p, spec.OpFAdd), "the flags allow a multiply-add")
}

func TestLookupsDecodeOnlyTheirRows(t *testing.T) {
	const source = `
func.func @main(%q: tensor<8x3x4xi8>, %scale: tensor<3x8xf16>, %ids: tensor<5xi32>) -> tensor<5x12xf32> {
  %e = tensor.empty() : tensor<8x3x4xf32>
  %d = linalg.generic {indexing_maps = [affine_map<(b, n, j) -> (n, b, j)>, affine_map<(b, n, j) -> (b, n)>, affine_map<(b, n, j) -> (n, b, j)>],
                       iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%q, %scale : tensor<8x3x4xi8>, tensor<3x8xf16>) outs(%e : tensor<8x3x4xf32>) {
  ^bb0(%a: i8, %s: f16, %o: f32):
    %f = arith.sitofp %a : i8 to f32
    %wide = arith.extf %s : f16 to f32
    %r = arith.mulf %f, %wide : f32
    linalg.yield %r : f32
  } -> tensor<8x3x4xf32>
  %table = tensor.collapse_shape %d [[0], [1, 2]] : tensor<8x3x4xf32> into tensor<8x12xf32>
  %rows = tensor.generate {
  ^bb0(%i: index, %k: index):
    %id = tensor.extract %ids[%i] : tensor<5xi32>
    %n = arith.index_cast %id : i32 to index
    %v = tensor.extract %table[%n, %k] : tensor<8x12xf32>
    tensor.yield %v : f32
  } : tensor<5x12xf32>
  return %rows : tensor<5x12xf32>
}`
	p, err := e2e.Compile(t, source, compiler.Options{})
	require.NoError(t, err)
	assert.Len(t, p.Kernels, 1)
	e2e.Check(t, source)
}

func TestNarrowResultsAreStoredAsWords(t *testing.T) {
	for _, cast := range []string{"truncf %x : tensor<SIZExf32> to tensor<SIZExf16>", "fptosi %x : tensor<SIZExf32> to tensor<SIZExi8>"} {
		source := func(size string) string {
			_, result, _ := strings.Cut(cast, " to ")
			return strings.ReplaceAll(fmt.Sprintf("func.func @main(%%x: tensor<SIZExf32>) -> %s {\n%%y = arith.%s\nreturn %%y : %[1]s\n}", result, cast), "SIZE", size)
		}
		for _, as := range target.Presets() {
			p, err := e2e.Compile(t, source("1048576"), compiler.Options{Target: as})
			require.NoError(t, err)
			assert.Zero(t, e2e.MostInAKernel(p, spec.OpAtomicAnd, spec.OpAtomicOr), "%s on %s", cast, as.Name)
		}
		e2e.Check(t, source("?"), "1003xf32=-7.5")
	}
}
