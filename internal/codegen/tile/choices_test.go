package tile_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

func TestAttentionIsOneKernelThatStoresNoScores(t *testing.T) {
	source, args := load(t, "testdata/attention.mlir", map[string]int{"M": 96, "N": 64, "K": 16}, false)
	options := compiler.Options{Target: target.Lavapipe()}
	p, err := e2e.Compile(t, source, options)
	require.NoError(t, err)
	require.Len(t, p.Kernels, 1)
	require.Equal(t, "attention", p.Kernels[0].Name)
	require.Len(t, p.Kernels[0].Bindings, 5, "queries, keys, values, the mask and the result")
	check(t, devices.Soft(t, soft.Options{Target: options.Target, Sanitize: true}), options, source, args)
}

func TestDynamicRowsHaveAVersionForWholeVectors(t *testing.T) {
	options := compiler.Options{Target: target.SwiftShader()}
	device := devices.Soft(t, soft.Options{Target: options.Target, Sanitize: true})
	for _, length := range []int{4, 6, 20, 23} {
		t.Run(fmt.Sprint(length), func(t *testing.T) {
			source, args := load(t, "testdata/softmax.mlir", map[string]int{"M": 5, "N": length, "K": length}, true)
			kernels, counting := map[string]int{}, options
			counting.After = func(pass string, module *ir.Op) { kernels[pass] = passtest.Count(module, scf.ExecuteRegion) }
			_, err := e2e.Compile(t, source, counting)
			require.NoError(t, err)
			require.GreaterOrEqual(t, kernels["version-kernels"], kernels["share-kernels"]+2, "two versions of each softmax")
			check(t, device, options, source, args)
		})
	}
}

func TestProjectionsOfOneVectorShareAKernel(t *testing.T) {
	source := withConstants(t, `
func.func @main(%x: tensor<40xf32>) -> (tensor<24xf32>, tensor<24xf32>, tensor<8xf32>) {
  %gate = arith.constant RANDOM : tensor<24x40xf32>
  %turned = arith.constant RANDOM : tensor<40x24xf32>
  %small = arith.constant RANDOM : tensor<8x40xf32>
  %zeros = arith.constant dense<0.0> : tensor<24xf32>
  %few = arith.constant dense<0.0> : tensor<8xf32>
  %g = linalg.matvec ins(%gate, %x : tensor<24x40xf32>, tensor<40xf32>) outs(%zeros : tensor<24xf32>) -> tensor<24xf32>
  %s = linalg.matvec ins(%small, %x : tensor<8x40xf32>, tensor<40xf32>) outs(%few : tensor<8xf32>) -> tensor<8xf32>
  %u = linalg.vecmat ins(%x, %turned : tensor<40xf32>, tensor<40x24xf32>) outs(%zeros : tensor<24xf32>) -> tensor<24xf32>
  %y = arith.mulf %g, %u : tensor<24xf32>
  return %y, %u, %s : tensor<24xf32>, tensor<24xf32>, tensor<8xf32>
}`)
	p, err := e2e.Compile(t, source, compiler.Options{Target: target.Lavapipe()})
	require.NoError(t, err)
	require.Len(t, p.Kernels, 2)
	e2e.Check(t, source, "40xf32")
}
