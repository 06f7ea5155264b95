package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/target"
)

// lines repeats a line count times. In it, %[1]d counts from 0, %[2]d from 1 and %[3]d from 2.
func lines(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i, i+1, i+2)
	}
	return text.String()
}

// These took exponential time, or passed a limit of the compiler's own.
func TestLongPrograms(t *testing.T) {
	tests := map[string]struct {
		source string
		inputs []string
	}{
		"each op reads the two before it": {`func.func @main(%v0: tensor<4xi32>, %v1: tensor<4xi32>) -> tensor<4xi32> {` +
			lines(1100, `%%v%[3]d = arith.addi %%v%[1]d, %%v%[2]d : tensor<4xi32>`) + `return %v1101 : tensor<4xi32> }`, nil},
		"permutations": {`func.func @main(%v0: tensor<32xi32>) -> tensor<32xi32> {` +
			lines(42, `%%v%[2]d = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 4 * 8 + i floordiv 4)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
				ins(%%v%[1]d : tensor<32xi32>) outs(%%v0 : tensor<32xi32>) { ^bb0(%%x: i32, %%o: i32): linalg.yield %%x : i32 } -> tensor<32xi32>`) +
			`return %v42 : tensor<32xi32> }`, nil},
		"selects of views of selects": {`!v = memref<?xi32, strided<[1], offset: ?>>
			func.func @main(%a: memref<64xi32>, %b: memref<64xi32>, %p: memref<1xi1>) {
			%a0 = memref.cast %a : memref<64xi32> to !v
			%b0 = memref.cast %b : memref<64xi32> to !v
			scf.forall (%i) in (1) {
			%q = memref.load %p[%i] : memref<1xi1>` +
			lines(41, `%%d%[1]d = memref.dim %%a%[1]d, %%i : !v
				%%one%[1]d = arith.constant 1 : index
				%%n%[1]d = arith.subi %%d%[1]d, %%one%[1]d : index
				%%s%[1]d = memref.subview %%a%[1]d[1] [%%n%[1]d] [1] : !v to !v
				%%t%[1]d = memref.subview %%b%[1]d[0] [%%n%[1]d] [1] : !v to !v
				%%a%[2]d = arith.select %%q, %%s%[1]d, %%t%[1]d : !v
				%%b%[2]d = arith.select %%q, %%t%[1]d, %%s%[1]d : !v`) +
			`%x = memref.load %a41[%i] : !v
			memref.store %x, %b41[%i] : !v }
			return }`, []string{"64xi32", "64xi32", "1xi1=0"}},
		"wide scf.index_switch": {`func.func @main(%a: index) -> i32 { %r = scf.index_switch %a -> i32 ` +
			lines(1100, `case %[2]d0 { %%k = arith.constant %[1]d : i32 scf.yield %%k : i32 }`) +
			`default { %k = arith.constant -1 : i32 scf.yield %k : i32 } return %r : i32 }`, []string{"index=7770"}},
		"wide cf.switch": {`func.func @main(%a: i32) -> i32 { cf.switch %a : i32, [` + "default: ^end(%a : i32)" + lines(300, `, %[1]d: ^b%[1]d`) + "]" +
			lines(300, `^b%[1]d: %%k%[1]d = arith.constant -%[3]d : i32 cf.br ^end(%%k%[1]d : i32)`) + `^end(%r: i32): return %r : i32 }`, []string{"i32=177"}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { runAs(t, test.source, compiler.Options{Target: target.Lavapipe()}, test.inputs...) })
	}
}

func TestUnusualPrograms(t *testing.T) {
	tests := map[string]struct {
		source string
		inputs []string
	}{
		"dynamic size that is the constant 0": {`func.func @main(%a: tensor<?x?xf32>) -> tensor<?x?xf32> {
			%c0 = arith.constant 0 : index
			%n = tensor.dim %a, %c0 : tensor<?x?xf32>
			%e = tensor.empty(%n, %c0) : tensor<?x?xf32>
			%r = linalg.abs ins(%a : tensor<?x?xf32>) outs(%e : tensor<?x?xf32>) -> tensor<?x?xf32>
			return %r : tensor<?x?xf32>
		}`, []string{"3x0xf32"}},
		"generic without outputs": {`func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
			%y = tensor.generate { ^bb0(%i: index): tensor.yield %i : index } : tensor<4xindex>
			linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%y : tensor<4xindex>) {
			^bb0(%v: index):
				%nine = arith.constant 9 : index
				%ok = arith.cmpi ne, %v, %nine : index
				cf.assert %ok, "nine"
				linalg.yield
			}
			return %x : tensor<4xi32>
		}`, nil},
		"layout that is not strided": {`!m = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
		func.func @main(%m: !m) -> f32 {
			%x = affine.load %m[5] : !m
			return %x : f32
		}`, nil},
		"global with strides": {`!g = memref<2x3xi32, strided<[5, 1], offset: 2>>
		memref.global "private" constant @g : !g = dense<[[1, 2, 3], [4, 5, 6]]>
		func.func @main() -> (index, i32, i32) {
			%g = memref.get_global @g : !g
			%base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %g : !g -> memref<i32>, index, index, index, index, index
			%flat = memref.reinterpret_cast %base to offset: [0], sizes: [10], strides: [1] : memref<i32> to memref<10xi32>
			%x = affine.load %flat[8] : memref<10xi32>
			%y = affine.load %g[1, 2] : !g
			return %strides#0, %x, %y : index, i32, i32
		}`, nil},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { runAs(t, test.source, compiler.Options{Target: target.Lavapipe()}, test.inputs...) })
	}
}

func TestBufferOfBuffersIsRefused(t *testing.T) {
	_, err := e2e.Compile(t, `func.func @main(%cell: memref<i32>) {
		%table = memref.alloca() : memref<memref<i32>>
		memref.store %cell, %table[] : memref<memref<i32>>
		return
	}`, compiler.Options{})
	require.ErrorContains(t, err, "test.mlir:2:12: error: 'memref.alloca' has a memref<memref<i32>>")
}

func TestPrintsOfUnsignedAndReducedVectors(t *testing.T) {
	p, err := e2e.Compile(t, `func.func @main() {
		%c = arith.constant dense<[-1, 7]> : vector<2xi64>
		%u = vector.bitcast %c : vector<2xi64> to vector<2xui64>
		vector.print %u : vector<2xui64>
		%two = arith.constant 2 : i64
		%r = vector.multi_reduction #vector.kind<mul>, %c, %two [0] : vector<2xi64> to i64
		vector.print %r : i64
		return
	}`, compiler.Options{})
	require.NoError(t, err)
	exe, err := devices.Soft(t, soft.Options{}).Load(p)
	require.NoError(t, err)
	defer exe.Close()
	var printed strings.Builder
	exe.SetOutput(&printed)
	_, err = exe.Call(t.Context())
	require.NoError(t, err)
	require.Equal(t, "( 18446744073709551615, 7 )\n-14\n", printed.String())
}
