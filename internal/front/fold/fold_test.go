package fold_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/front/fold"
	"github.com/spvgen/spvgen/internal/front/lower"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

func run(module *ir.Op) error {
	linalg.Generalize(module)
	err := lower.TensorOps(module)
	fold.Constants(module)
	return err
}

func TestChainsOfConstantsFold(t *testing.T) {
	module := passtest.Preserves(t, `func.func @main(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3x2xi1>) {
		%w = arith.constant dense<[1.5, 2.0, 3.0, 4.0, 5.0, 6.25]> : tensor<6xf32>
		%rows = tensor.expand_shape %w [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
		%e = tensor.empty() : tensor<3x2xf32>
		%turned = linalg.transpose ins(%rows : tensor<2x3xf32>) outs(%e : tensor<3x2xf32>) permutation = [1, 0]
		%roots = math.sqrt %turned : tensor<3x2xf32>
		%twos = arith.constant dense<2.0> : tensor<3x2xf32>
		%mask = arith.cmpf olt, %roots, %twos : tensor<3x2xf32>
		%ones = arith.constant dense<1.0> : tensor<3xf32>
		%sums = linalg.reduce { arith.addf } ins(%roots : tensor<3x2xf32>) outs(%ones : tensor<3xf32>) dimensions = [1]
		%r = arith.mulf %x, %sums : tensor<3xf32>
		return %r, %mask : tensor<3xf32>, tensor<3x2xi1>
	}`, run, []string{"3xf32"})
	require.Equal(t, 1, passtest.Count(module, linalg.Generic))
}

func TestRepeatedTermsAreTabulated(t *testing.T) {
	module := passtest.Preserves(t, `
	#all = affine_map<(n, c, i) -> (n, c, i)>
	#channel = affine_map<(n, c, i) -> (c)>
	func.func @main(%x: tensor<?x3x4xf32>) -> tensor<?x3x4xf32> {
		%mean = arith.constant dense<[0.1, 0.2, 0.3]> : tensor<3xf32>
		%variance = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
		%eps = arith.constant 1.0e-5 : f32
		%r = linalg.generic {indexing_maps = [#all, #channel, #channel, #all], iterator_types = ["parallel", "parallel", "parallel"]}
			ins(%x, %variance, %mean : tensor<?x3x4xf32>, tensor<3xf32>, tensor<3xf32>) outs(%x : tensor<?x3x4xf32>) {
		^bb0(%in: f32, %v: f32, %m: f32, %out: f32):
			%padded = arith.addf %v, %eps : f32
			%inverse = math.rsqrt %padded : f32
			%centred = arith.subf %in, %m : f32
			%y = arith.mulf %centred, %inverse : f32
			%z = arith.addf %y, %out : f32
			linalg.yield %z : f32
		} -> tensor<?x3x4xf32>
		return %r : tensor<?x3x4xf32>
	}`, run, []string{"2x3x4xf32"})
	require.Zero(t, passtest.Count(module, math.Rsqrt))
}

func TestWhatWouldGrowOrFailStays(t *testing.T) {
	module := passtest.Parse(t, `func.func @main(%unused: f32) -> (tensor<2x9xf32>, tensor<1000x1000xf32>, tensor<2xf32>) {
		%w = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
		%e = tensor.empty() : tensor<2x9xf32>
		%spread = linalg.broadcast ins(%w : tensor<2xf32>) outs(%e : tensor<2x9xf32>) dimensions = [1]
		%splat = arith.constant dense<3.0> : tensor<1000x1000xf32>
		%large = math.sqrt %splat : tensor<1000x1000xf32>
		%failing = tensor.generate {
		^bb0(%i: index):
			%c0 = arith.constant 0 : index
			%first = arith.cmpi eq, %i, %c0 : index
			cf.assert %first, "only one"
			%x = tensor.extract %w[%i] : tensor<2xf32>
			tensor.yield %x : f32
		} : tensor<2xf32>
		return %spread, %large, %failing : tensor<2x9xf32>, tensor<1000x1000xf32>, tensor<2xf32>
	}`)
	require.NoError(t, run(module))
	require.NoError(t, ir.Verify(module))
	require.Equal(t, 4, passtest.Count(module, linalg.Generic))
}
