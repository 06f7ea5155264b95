package untile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/internal/spvtest/randprog"
	"github.com/spvgen/spvgen/internal/tools/toolbox"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

const buffers = "one-shot-bufferize{bufferize-function-boundaries},"

// layer is a fill, a product and an epilogue.
func layer(m, k, n string) string {
	sizes := ""
	if m == "?" {
		sizes = "%m, %n"
	}
	return strings.NewReplacer("$A", "tensor<"+m+"x"+k+"xf32>", "$B", "tensor<"+k+"x"+n+"xf32>", "$C", "tensor<"+m+"x"+n+"xf32>", "$S", sizes).Replace(`
func.func @main(%a: $A, %b: $B) -> $C {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %a, %c0 : $A
  %n = tensor.dim %b, %c1 : $B
  %e = tensor.empty($S) : $C
  %f = linalg.fill ins(%zero : f32) outs(%e : $C) -> $C
  %p = linalg.matmul ins(%a, %b : $A, $B) outs(%f : $C) -> $C
  %r = linalg.abs ins(%p : $C) outs(%e : $C) -> $C
  return %r : $C
}`)
}

const convolution = `
func.func @main(%a: tensor<2x31x31x8xf32>, %b: tensor<3x3x8x16xf32>, %c: tensor<2x15x15x16xf32>) -> tensor<2x15x15x16xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<2x31x31x8xf32>, tensor<3x3x8x16xf32>) outs(%c : tensor<2x15x15x16xf32>) -> tensor<2x15x15x16xf32>
  return %r : tensor<2x15x15x16xf32>
}`

func transformed(t *testing.T, text, pipeline string) string {
	module := passtest.Parse(t, text)
	require.NoError(t, toolbox.Run(&pass.Context{}, module, pipeline))
	return ir.Print(module)
}

func TestAsFastAsUntiled(t *testing.T) {
	programs := map[string]string{"even": layer("128", "96", "256"), "ragged": layer("100", "70", "90"), "dynamic": layer("?", "?", "?"), "convolution": convolution}
	for name, text := range programs {
		options := compiler.Options{Target: target.Presets()[0], Verify: true}
		for _, before := range []string{"", buffers} {
			plain, err := compiler.CompileText(name, []byte(transformed(t, text, before)), options)
			require.NoError(t, err)
			for _, tiling := range []string{
				"linalg-tile{tile-sizes=64,8 loop-type=parallel}",
				"linalg-tile{tile-sizes=1,4,4,8,2,2,4 interchange=2,0}",
				"linalg-tile-and-fuse{tile-sizes=1,4,4,8,2,2,4}",
				"linalg-tile-and-fuse{tile-sizes=32,8,16 loop-type=parallel},linalg-tile{tile-sizes=8,5,3}",
			} {
				tiled, err := compiler.CompileText(name, []byte(transformed(t, text, before+tiling)), options)
				require.NoError(t, err)
				assert.Len(t, tiled.Kernels, len(plain.Kernels), "%s after %s", name, before+tiling)
				assert.Equal(t, e2e.InnerLoop(plain), e2e.InnerLoop(tiled), "%s after %s", name, before+tiling)
			}
		}
	}
}

// A sum of f16 has a copy of its output in f32, which must neither keep the loop nor spoil one that stays.
func TestNarrowSums(t *testing.T) {
	text, options := strings.ReplaceAll(layer("100", "70", "90"), "f32", "f16"), compiler.Options{Target: target.Presets()[0], Verify: true}
	plain, err := compiler.CompileText("plain", []byte(text), options)
	require.NoError(t, err)
	for _, tiling := range []string{"linalg-tile{tile-sizes=64,8 loop-type=parallel}", "linalg-tile-and-fuse{tile-sizes=32,8 loop-type=parallel},linalg-tile{tile-sizes=8,5}"} {
		tiled, err := compiler.CompileText("tiled", []byte(transformed(t, text, tiling)), options)
		require.NoError(t, err)
		assert.Len(t, tiled.Kernels, len(plain.Kernels), tiling)
		assert.Equal(t, e2e.InnerLoop(plain), e2e.InnerLoop(tiled), tiling)
	}
	rounded := transformed(t, strings.ReplaceAll(layer("?", "?", "?"), "f32", "f16"), "linalg-tile-and-fuse{tile-sizes=4,8,3 loop-type=parallel},linalg-tile{tile-sizes=0,0,3}")
	e2e.Check(t, rounded, "9x7xf16", "7x11xf16")
}

func TestOnDevices(t *testing.T) {
	const tiling = "linalg-tile-and-fuse{tile-sizes=4,8,3 loop-type=parallel},linalg-tile{tile-sizes=3,2}"
	e2e.Check(t, transformed(t, layer("9", "7", "11"), tiling))
}

func TestRandomPrograms(t *testing.T) {
	device := devices.Soft(t, soft.Options{})
	for seed := range *seeds / 150 {
		p := randprog.Generate(seed, randprog.MaxSteps)
		wantArgs := p.Inputs()
		want, err := interp.Run(t.Context(), passtest.Parse(t, p.Text).Lookup("main"), wantArgs, nil)
		require.NoError(t, err)
		for _, tiling := range []string{
			"linalg-tile-and-fuse{tile-sizes=3,2,4 loop-type=parallel},linalg-promote",
			buffers + "linalg-tile-and-fuse{tile-sizes=4,1,3},linalg-tile{tile-sizes=3,2,2 interchange=2,1}",
		} {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				compiled, err := compiler.CompileText("tiled", []byte(transformed(t, p.Text, tiling)), compiler.Options{Target: device.Target(), Verify: true})
				require.NoError(t, err, tiling)
				exe, err := device.Load(compiled)
				require.NoError(t, err)
				defer exe.Close()
				args := p.Inputs()
				results, err := exe.Call(t.Context(), args...)
				require.NoError(t, err, tiling)
				for i := range want {
					require.NoError(t, array.Compare(results[i], want[i], p.Tolerances[i]), "result %d after %s", i, tiling)
				}
				for i := range args {
					require.NoError(t, array.Compare(args[i], wantArgs[i], array.Tolerance{}), "argument %d after %s", i, tiling)
				}
			})
		}
	}
}
