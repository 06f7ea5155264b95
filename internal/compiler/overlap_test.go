package compiler_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/target"
)

// A running sum in place is only right in order, however the op comes by its buffer.
func TestOverlapThroughControlFlow(t *testing.T) {
	for name, choice := range map[string]string{
		"select": `%m = arith.select %p, %a, %b : !m`,
		"if":     `%m = scf.if %p -> !m { scf.yield %a : !m } else { scf.yield %b : !m }`,
		"for": `%other, %m = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %b) -> (!m, !m) {
			scf.yield %y, %x : !m, !m
		}`,
		"while": `%m, %last = scf.while (%x = %b, %go = %p) : (!m, i1) -> (!m, i1) {
			scf.condition(%go) %x, %go : !m, i1
		} do {
		^bb0(%y: !m, %went: i1):
			%stop = arith.constant false
			scf.yield %a, %stop : !m, i1
		}`,
	} {
		t.Run(name, func(t *testing.T) {
			source := fmt.Sprintf(`!m = memref<9xi32>
			!lo = memref<8xi32, strided<[1]>>
			!hi = memref<8xi32, strided<[1], offset: 1>>
			func.func @main(%%a: !m, %%b: !m, %%p: i1, %%n: index) {
				%%c0 = arith.constant 0 : index
				%%c1 = arith.constant 1 : index
				%s
				%%lo = memref.subview %%m[0] [8] [1] : !m to !lo
				%%hi = memref.subview %%a[1] [8] [1] : !m to !hi
				linalg.add ins(%%lo, %%hi : !lo, !hi) outs(%%hi : !hi)
				return
			}`, choice)
			e2e.Check(t, source, "9xi32=1", "9xi32=1", "i1=1", "index=3")
		})
	}
}

func TestOutputThatRepeatsElementsIsUpdatedInOrder(t *testing.T) {
	e2e.Check(t, `!w = memref<5x5xi32, strided<[1, 1]>>
	func.func @main(%a: memref<9xi32>, %b: memref<5x5xi32>) {
		%w = memref.reinterpret_cast %a to offset: [0], sizes: [5, 5], strides: [1, 1] : memref<9xi32> to !w
		linalg.add ins(%w, %b : !w, memref<5x5xi32>) outs(%w : !w)
		return
	}`)
}

func TestSwappedBuffersStayParallel(t *testing.T) {
	p, err := e2e.Compile(t, `!m = memref<64x64xf32>
	func.func @main(%a: !m, %b: !m, %c: !m, %n: index) {
		%c0 = arith.constant 0 : index
		%c1 = arith.constant 1 : index
		%r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %b) -> (!m, !m) {
			linalg.matmul ins(%x, %c : !m, !m) outs(%y : !m)
			scf.yield %y, %x : !m, !m
		}
		return
	}`, compiler.Options{Target: target.Lavapipe()})
	require.NoError(t, err)
	require.Len(t, p.Kernels, 1)
	require.Contains(t, p.Kernels[0].Name, "contraction")
}

// Overlap-add: whether the frames meet is known only at run time.
func TestOutputThatMayRepeatElements(t *testing.T) {
	for name, view := range map[string]struct{ layout, sizes, strides string }{
		"dynamic stride": {"memref<16x8xi32, strided<[?, 1]>>", "16, 8", "%n, 1"},
		"dynamic size":   {"memref<?x?xi32, strided<[4, 1]>>", "%rows, %n", "4, 1"},
	} {
		for _, n := range []string{"0", "2", "8"} {
			t.Run(name+" "+n, func(t *testing.T) {
				e2e.Check(t, fmt.Sprintf(`!w = %s
				func.func @main(%%a: memref<128xi32>, %%n: index) {
					%%rows = arith.constant 16 : index
					%%w = memref.reinterpret_cast %%a to offset: [0], sizes: [%s], strides: [%s] : memref<128xi32> to !w
					linalg.add ins(%%w, %%w : !w, !w) outs(%%w : !w)
					return
				}`, view.layout, view.sizes, view.strides), "128xi32=1", "index="+n)
			})
		}
	}
}

func TestCopyIntoAViewThatMayRepeatElements(t *testing.T) {
	for name, test := range map[string]struct{ kind, copy string }{
		"memref": {"memref", "memref.copy %x, %w : !x to !w"},
		"tensor": {"tensor", "bufferization.materialize_in_destination %x in writable %w : (!x, !w) -> ()"},
	} {
		for _, n := range []string{"2", "8"} {
			t.Run(name+" "+n, func(t *testing.T) {
				e2e.Check(t, fmt.Sprintf(`!x = %s<16x8xi32>
				!w = memref<16x8xi32, strided<[?, 1]>>
				func.func @main(%%x: !x, %%a: memref<128xi32>, %%n: index) {
					%%w = memref.reinterpret_cast %%a to offset: [0], sizes: [16, 8], strides: [%%n, 1] : memref<128xi32> to !w
					%s
					return
				}`, test.kind, test.copy), "16x8xi32", "128xi32=1", "index="+n)
			})
		}
	}
}
