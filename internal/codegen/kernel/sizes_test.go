package kernel_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

func TestDynamicLoopsMustNotReachBeforeAnOperand(t *testing.T) {
	device := devices.Soft(t, soft.Options{})
	p, err := e2e.Compile(t, `
func.func @main(%x: memref<?xf32>, %y: memref<?xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (5 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : memref<?xf32>) outs(%y : memref<?xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  }
  return
}`, compiler.Options{Target: device.Target()})
	require.NoError(t, err)
	executable, err := device.Load(p)
	require.NoError(t, err)
	defer executable.Close()

	args, err := p.RandomArgs(6)
	require.NoError(t, err)
	_, err = executable.Call(t.Context(), args...)
	require.NoError(t, err)

	args, err = p.RandomArgs(7)
	require.NoError(t, err)
	_, err = executable.Call(t.Context(), args...)
	require.ErrorContains(t, err, "negative index in dimension 0 of operand 0")
}

func TestDynamicWindowsMustNotReachPastThePadding(t *testing.T) {
	device := devices.Soft(t, soft.Options{})
	p, err := e2e.Compile(t, `
func.func @main(%x: tensor<6xf32>, %filter: tensor<3xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %half = arith.constant 0.5 : f32
  %padded = tensor.pad %x low[1] high[2] { ^bb0(%i: index): tensor.yield %half : f32 } : tensor<6xf32> to tensor<9xf32>
  %r = linalg.conv_1d ins(%padded, %filter : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}`, compiler.Options{Target: device.Target()})
	require.NoError(t, err)
	executable, err := device.Load(p)
	require.NoError(t, err)
	defer executable.Close()

	args, err := p.RandomArgs(7)
	require.NoError(t, err)
	_, err = executable.Call(t.Context(), args...)
	require.NoError(t, err)

	args, err = p.RandomArgs(8)
	require.NoError(t, err)
	_, err = executable.Call(t.Context(), args...)
	require.ErrorContains(t, err, "dimension 0 of operand 0")
}

func TestSanitizerSeesALinearLoadOutOfBounds(t *testing.T) {
	device := devices.Soft(t, soft.Options{Sanitize: true})
	p, err := e2e.Compile(t, `
func.func @main(%x: tensor<4xf32>, %y: tensor<12xf32>) -> tensor<12xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%y : tensor<12xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %v = tensor.extract %x[%i] : tensor<4xf32>
    linalg.yield %v : f32
  } -> tensor<12xf32>
  return %r : tensor<12xf32>
}`, compiler.Options{Target: device.Target()})
	require.NoError(t, err)
	executable, err := device.Load(p)
	require.NoError(t, err)
	defer executable.Close()

	args, err := p.RandomArgs(0)
	require.NoError(t, err)
	_, err = executable.Call(t.Context(), args...)
	require.ErrorContains(t, err, "out of bounds")
}

func TestLoopsWithEqualStridesMayHaveOtherSizes(t *testing.T) {
	e2e.Check(t, `
#id = affine_map<(i, j) -> (i, j)>
func.func @main(%a: tensor<?x?xf32>, %v: tensor<?xf32>, %b: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %v, %c0 : tensor<?xf32>
  %e = tensor.empty(%n, %c1) : tensor<?x?xf32>
  %t = linalg.generic {indexing_maps = [#id, affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]} ins(%a : tensor<?x?xf32>) outs(%e : tensor<?x?xf32>) {
  ^bb0(%x: f32, %o: f32):
    %y = math.absf %x : f32
    linalg.yield %y : f32
  } -> tensor<?x?xf32>
  %s = linalg.generic {indexing_maps = [#id, #id, affine_map<(i, j) -> (i)>, #id], iterator_types = ["parallel", "parallel"]}
      ins(%b, %t, %v : tensor<?x?xf32>, tensor<?x?xf32>, tensor<?xf32>) outs(%e : tensor<?x?xf32>) {
  ^bb0(%z: f32, %x: f32, %y: f32, %o: f32):
    %p = arith.addf %x, %y : f32
    %q = arith.addf %p, %z : f32
    linalg.yield %q : f32
  } -> tensor<?x?xf32>
  return %t, %s : tensor<?x?xf32>, tensor<?x?xf32>
}`, "1x4xf32=1,2,3,4", "4xf32=10,20,30,40", "4x1xf32=0")
}

func TestAVersionKeepsItsStagesTogether(t *testing.T) {
	const source = `
func.func @main(%x: memref<?x?xi64>, %row: memref<?xi64>, %y: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %m = memref.dim %x, %c0 : memref<?x?xi64>
  %n = memref.dim %row, %c0 : memref<?xi64>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
                  iterator_types = ["parallel", "parallel"]} ins(%row, %x : memref<?xi64>, memref<?x?xi64>) outs(%y : memref<?x?xf32>) {
  ^bb0(%r: i64, %v: i64, %o: f32):
    %sum = arith.addi %r, %v : i64
    %s = arith.sitofp %sum : i64 to f32
    linalg.yield %s : f32
  }
  %all = memref.subview %x[0, 0] [%m, %n] [1, 1] : memref<?x?xi64> to memref<?x?xi64, strided<[?, 1]>>
  linalg.broadcast ins(%row : memref<?xi64>) outs(%all : memref<?x?xi64, strided<[?, 1]>>) dimensions = [0]
  return
}`
	e2e.Check(t, source, "8x16xi64", "16xi64", "16x8xf32")
}
