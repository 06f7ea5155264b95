package tile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/target"
)

const aligned = `{"tile":[8],"lanes":4,"across":[0],"run":8,"share":-1,"steps":1,"align":true}`

// scheduled puts a schedule in place of the word SCHEDULE.
func scheduled(source, schedule string) string {
	return strings.Replace(source, "SCHEDULE", `{spvgen.schedule = "`+strings.ReplaceAll(schedule, `"`, `\"`)+`"}`, 1)
}

func TestAlignedTilesLeaveEmptyBuffersAlone(t *testing.T) {
	source := scheduled(`
func.func @main(%x: memref<?xf32>, %y: memref<?xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : memref<?xf32>) outs(%y : memref<?xf32>) attrs = SCHEDULE {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  }
  return
}`, aligned)
	device := devices.Soft(t, soft.Options{Target: target.SwiftShader(), Sanitize: true})
	for _, shape := range []string{"0xf32", "1xf32", "2xf32", "33xf32"} {
		x, err := array.Parse(shape, 0)
		require.NoError(t, err)
		y, err := array.Parse(shape, 1)
		require.NoError(t, err)
		check(t, device, compiler.Options{Target: device.Target()}, source, []*array.Array{x, y})
	}
}

func TestATileMayBeLongerThanADynamicLoopCanBe(t *testing.T) {
	e2e.Check(t, scheduled(`
#all = affine_map<(i, j) -> (i, j)>
func.func @main(%x: tensor<?x9xf32>) -> tensor<?x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x9xf32>
  %n = arith.minsi %rows, %c1 : index
  %top = tensor.extract_slice %x[0, 0] [%n, 8] [1, 1] : tensor<?x9xf32> to tensor<?x8xf32>
  %empty = tensor.empty(%n) : tensor<?x8xf32>
  %y = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%top : tensor<?x8xf32>) outs(%empty : tensor<?x8xf32>) attrs = SCHEDULE {
  ^bb0(%a: f32, %b: f32):
    %minus = arith.negf %a : f32
    linalg.yield %minus : f32
  } -> tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}`, `{"tile":[2,1],"lanes":4,"across":[1],"run":1,"share":-1,"serial":0,"steps":4}`), "3x9xf32")
}

func TestTilesWhosePointsWouldMeetAreRefused(t *testing.T) {
	for want, source := range map[string]string{
		"one part of a buffer into another": scheduled(`
func.func @main(%x: memref<10xf32>) {
  %low = memref.subview %x[0] [5] [1] : memref<10xf32> to memref<5xf32, strided<[1]>>
  %high = memref.subview %x[5] [5] [1] : memref<10xf32> to memref<5xf32, strided<[1], offset: 5>>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%low : memref<5xf32, strided<[1]>>) outs(%high : memref<5xf32, strided<[1], offset: 5>>) attrs = SCHEDULE {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  }
  return
}`, aligned),
		"wider than a row": scheduled(`
func.func @main(%x: memref<4x2x?xf32>, %n: index, %v: f32) {
  %part = memref.subview %x[0, 0, 0] [4, %n, 1] [1, 1, 1] : memref<4x2x?xf32> to memref<4x?xf32, strided<[?, ?]>>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%part : memref<4x?xf32, strided<[?, ?]>>) attrs = SCHEDULE {
  ^bb0(%a: f32):
    linalg.yield %v : f32
  }
  return
}`, `{"tile":[2,4],"lanes":4,"across":[1],"run":1,"share":-1,"steps":1}`),
	} {
		_, err := e2e.Compile(t, source, compiler.Options{})
		require.ErrorContains(t, err, want)
	}
}

func TestLanesThatUseACommonValueWaitForItsStore(t *testing.T) {
	e2e.Check(t, `
func.func @main(%x: tensor<?xi32>, %init: tensor<i32>, %tab: tensor<8xf32>) -> tensor<f32> {
  %m = linalg.reduce { arith.maxsi } ins(%x : tensor<?xi32>) outs(%init : tensor<i32>) dimensions = [0]
  %e = tensor.empty() : tensor<f32>
  %r = linalg.map ins(%m : tensor<i32>) outs(%e : tensor<f32>) (%k: i32, %o: f32) {
    %i = arith.index_cast %k : i32 to index
    %v = tensor.extract %tab[%i] : tensor<8xf32>
    linalg.yield %v : f32
  }
  return %r : tensor<f32>
}`, "64xi32=1", "i32=0", "8xf32")
}
