package compiler_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/target"
)

// narrow returns t with a binding range of 1,024 floats.
func narrow(t *target.Target) *target.Target {
	t.MaxBindingBytes, t.MaxTexelElements = 4096, min(t.MaxTexelElements, 256)
	return t
}

func TestBuffersOverTheBindingRange(t *testing.T) {
	tests := map[string]struct {
		source string
		inputs []string
	}{
		"tied embedding": {`func.func @main(%ids: tensor<5xi32>) -> tensor<5x211xf32> {
			%table = ` + weight(3, 211, 12) + `
			%rows = tensor.generate {
			^bb0(%i: index, %j: index):
				%id = tensor.extract %ids[%i] : tensor<5xi32>
				%row = arith.index_cast %id : i32 to index
				%x = tensor.extract %table[%row, %j] : tensor<211x12xf32>
				tensor.yield %x : f32
			} : tensor<5x12xf32>
			%e = tensor.empty() : tensor<12x211xf32>
			%turned = linalg.transpose ins(%table : tensor<211x12xf32>) outs(%e : tensor<12x211xf32>) permutation = [1, 0]
			%zeros = arith.constant dense<0.0> : tensor<5x211xf32>
			%r = linalg.matmul ins(%rows, %turned : tensor<5x12xf32>, tensor<12x211xf32>) outs(%zeros : tensor<5x211xf32>) -> tensor<5x211xf32>
			return %r : tensor<5x211xf32>
		}`, []string{"5xi32=0,85,210,170,84"}},
		"elementwise with indices, in more pieces than there are bindings": {`func.func @main(%a: tensor<40003xi32>) -> tensor<40003xi32> {
			%at = tensor.generate {
			^bb0(%i: index):
				%x = arith.index_cast %i : index to i32
				tensor.yield %x : i32
			} : tensor<40003xi32>
			%r = arith.xori %a, %at : tensor<40003xi32>
			return %r : tensor<40003xi32>
		}`, nil},
		"rows of a product, and a temporary": {`func.func @main(%a: tensor<131x19xf32>, %b: tensor<19x19xf32>) -> tensor<131x19xf32> {
			%p = linalg.matmul ins(%a, %b : tensor<131x19xf32>, tensor<19x19xf32>) outs(%a : tensor<131x19xf32>) -> tensor<131x19xf32>
			%q = linalg.matmul ins(%p, %b : tensor<131x19xf32>, tensor<19x19xf32>) outs(%a : tensor<131x19xf32>) -> tensor<131x19xf32>
			%r = linalg.softmax dimension(1) ins(%q : tensor<131x19xf32>) outs(%a : tensor<131x19xf32>) -> tensor<131x19xf32>
			return %r : tensor<131x19xf32>
		}`, nil},
		"depth of a product": {`func.func @main(%a: tensor<3x50xf32>, %b: tensor<50x41xf32>, %c: tensor<3x41xf32>) -> tensor<3x41xf32> {
			%r = linalg.matmul ins(%a, %b : tensor<3x50xf32>, tensor<50x41xf32>) outs(%c : tensor<3x41xf32>) -> tensor<3x41xf32>
			return %r : tensor<3x41xf32>
		}`, nil},
		"depth of a product of narrow integers": {`func.func @main(%a: tensor<17x32xi16>, %b: tensor<32x96xi16>, %c: tensor<17x96xi16>) -> tensor<17x96xi16> {
			%r = linalg.matmul ins(%a, %b : tensor<17x32xi16>, tensor<32x96xi16>) outs(%c : tensor<17x96xi16>) -> tensor<17x96xi16>
			return %r : tensor<17x96xi16>
		}`, nil},
		"transposed bytes": {`func.func @main(%a: memref<71x67xi8>, %b: memref<67x71xi8>) {
			linalg.transpose ins(%a : memref<71x67xi8>) outs(%b : memref<67x71xi8>) permutation = [1, 0]
			return
		}`, nil},
		"scattered atomics": {`func.func @main(%counts: memref<1500xi32>) {
			%one = arith.constant 1 : i32
			%size = arith.constant 1500 : index
			scf.forall (%i) in (300) {
				%square = arith.muli %i, %i : index
				%at = arith.remui %square, %size : index
				%old = memref.atomic_rmw addi %one, %counts[%at] : (i32, memref<1500xi32>) -> i32
			}
			return
		}`, nil},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			for _, as := range []*target.Target{target.Lavapipe(), target.SwiftShader(), target.Portable()} {
				runAs(t, test.source, compiler.Options{Target: narrow(as)}, test.inputs...)
			}
		})
	}
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		test := tests["tied embedding"]
		runOn(t, device, test.source, compiler.Options{Target: narrow(new(*device.Target()))}, test.inputs...)
	})
	t.Run("without tiling", func(t *testing.T) {
		test := tests["tied embedding"]
		runAs(t, test.source, compiler.Options{Target: narrow(target.Lavapipe()), NoOpt: true}, test.inputs...)
	})
}

func TestBufferThatCannotBeSplitIsRefused(t *testing.T) {
	_, err := e2e.Compile(t, `func.func @main(%a: tensor<100000xi32>, %i: index) -> i32 {
		%x = tensor.extract %a[%i] : tensor<100000xi32>
		%y = tensor.splat %x : tensor<1xi32>
		%c0 = arith.constant 0 : index
		%z = tensor.extract %y[%c0] : tensor<1xi32>
		return %z : i32
	}`, compiler.Options{Target: narrow(target.Lavapipe())})
	require.ErrorContains(t, err, "needs all of a buffer of 400000 bytes at once")
}

func TestDynamicBuffersOverTheBindingRange(t *testing.T) {
	tests := map[string]struct {
		source string
		inputs []string
	}{
		"elementwise, with a ragged end": {`func.func @main(%a: tensor<?xf32>) -> tensor<?xf32> {
			%r = arith.addf %a, %a : tensor<?xf32>
			return %r : tensor<?xf32>
		}`, []string{"4099xf32"}},
		"product of a temporary": {`!t = tensor<?x?xf32>
		func.func @main(%a: !t, %b: !t) -> !t {
			%p = linalg.matmul ins(%a, %b : !t, !t) outs(%a : !t) -> !t
			%q = linalg.matmul ins(%p, %b : !t, !t) outs(%a : !t) -> !t
			return %q : !t
		}`, []string{"131x16xf32", "16x16xf32"}},
		"transposed bytes": {`func.func @main(%a: memref<?x?xi8>, %b: memref<?x?xi8>) {
			linalg.transpose ins(%a : memref<?x?xi8>) outs(%b : memref<?x?xi8>) permutation = [1, 0]
			return
		}`, []string{"71x67xi8", "67x71xi8"}},
		"scattered atomics": {`func.func @main(%counts: memref<?xi32>) {
			%one = arith.constant 1 : i32
			%size = arith.constant 1500 : index
			scf.forall (%i) in (300) {
				%square = arith.muli %i, %i : index
				%at = arith.remui %square, %size : index
				%old = memref.atomic_rmw addi %one, %counts[%at] : (i32, memref<?xi32>) -> i32
			}
			return
		}`, []string{"1500xi32"}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			for _, as := range []*target.Target{target.Lavapipe(), target.SwiftShader()} {
				as.MaxBindingBytes = 4096
				runAs(t, test.source, compiler.Options{Target: as}, test.inputs...)
			}
		})
	}
	t.Run("with too few bindings", func(t *testing.T) {
		as := narrow(target.Portable())
		p, err := e2e.Compile(t, tests["elementwise, with a ragged end"].source, compiler.Options{Target: as})
		require.NoError(t, err)
		exe, err := devices.Soft(t, soft.Options{Target: as}).Load(p)
		require.NoError(t, err)
		defer exe.Close()
		args, err := p.RandomArgs(3000)
		require.NoError(t, err)
		_, err = exe.Call(t.Context(), args...)
		require.ErrorContains(t, err, "(maxStorageBufferRange); in parts, it needs 6 storage buffers")
	})
	t.Run("lavapipe", func(t *testing.T) {
		device := devices.Get(t, "lavapipe")
		p, err := e2e.Compile(t, `func.func @main(%a: memref<?xi32>, %last: index) {
			%c0 = arith.constant 0 : index
			%x = memref.load %a[%last] : memref<?xi32>
			%y = arith.addi %x, %x : i32
			memref.store %y, %a[%last] : memref<?xi32>
			%old = memref.atomic_rmw addi %x, %a[%c0] : (i32, memref<?xi32>) -> i32
			return
		}`, compiler.Options{Target: device.Target()})
		require.NoError(t, err)
		exe, err := device.Load(p)
		require.NoError(t, err)
		defer exe.Close()
		last := int(device.Target().MaxBindingBytes/4) + 5
		a, err := array.New(array.I32, last+1)
		require.NoError(t, err)
		a.Data[4*last] = 21
		_, err = exe.Call(t.Context(), a, array.FromBits(array.I64, uint64(last)))
		require.NoError(t, err)
		require.Equal(t, []uint64{21, 0, 42}, []uint64{a.Bits(0), a.Bits(5), a.Bits(last)})
	})
}
