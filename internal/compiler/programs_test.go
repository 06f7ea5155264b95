package compiler_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/target"
)

func TestNestedBodiesKeepTheirOwnIndices(t *testing.T) {
	e2e.Check(t, `func.func @main() -> tensor<3xi32> {
		%r = tensor.generate {
		^bb0(%i: index):
			%row = tensor.generate {
			^bb0(%j: index):
				%d = arith.subi %j, %i : index
				%x = arith.index_cast %d : index to i32
				tensor.yield %x : i32
			} : tensor<4xi32>
			%one = arith.constant dense<1> : tensor<i32>
			%dot = linalg.dot ins(%row, %row : tensor<4xi32>, tensor<4xi32>) outs(%one : tensor<i32>) -> tensor<i32>
			%y = tensor.extract %dot[] : tensor<i32>
			tensor.yield %y : i32
		} : tensor<3xi32>
		return %r : tensor<3xi32>
	}`)
}

func TestKernelSwapsBuffers(t *testing.T) {
	e2e.Check(t, `func.func @main(%a: memref<4xi32>, %b: memref<4xi32>) {
		%c0 = arith.constant 0 : index
		%c1 = arith.constant 1 : index
		scf.forall (%i) in (4) {
			%r:2 = scf.for %t = %c0 to %i step %c1 iter_args(%from = %a, %to = %b) -> (memref<4xi32>, memref<4xi32>) {
				%x = memref.load %from[%i] : memref<4xi32>
				%y = arith.addi %x, %x : i32
				memref.store %y, %to[%i] : memref<4xi32>
				scf.yield %to, %from : memref<4xi32>, memref<4xi32>
			}
			%mark = arith.constant -1 : i32
			memref.store %mark, %r#1[%i] : memref<4xi32>
		}
		return
	}`)
}

func TestScatter(t *testing.T) {
	e2e.Check(t, `func.func @main(%rows: tensor<?x3xi8>, %into: tensor<?x3xi8>, %at: tensor<?x1xi32>) -> tensor<?x3xi8> {
		%r = tensor.scatter %rows into %into[%at] scatter_dims([0]) unique
			: (tensor<?x3xi8>, tensor<?x3xi8>, tensor<?x1xi32>) -> tensor<?x3xi8>
		return %r : tensor<?x3xi8>
	}`, "2x3xi8=-1,-2,-3,-4,-5,-6", "4x3xi8", "2x1xi32=3,1")
}

func TestReallocAndDynamicReshape(t *testing.T) {
	e2e.Check(t, `func.func @main(%a: memref<8xi32>, %n: index, %shape: memref<2xindex>) -> i32 {
		%c1 = arith.constant 1 : index
		%copy = memref.alloc() : memref<8xi32>
		memref.copy %a, %copy : memref<8xi32> to memref<8xi32>
		%short = memref.realloc %copy(%n) : memref<8xi32> to memref<?xi32>
		%rows = memref.reshape %short(%shape) : (memref<?xi32>, memref<2xindex>) -> memref<?x?xi32>
		%x = memref.load %rows[%c1, %c1] : memref<?x?xi32>
		return %x : i32
	}`, "8xi32=0,1,2,3,4,5,6,7", "index=6", "2xindex=2,3")
}

func TestHostComputesWithF64(t *testing.T) {
	e2e.Check(t, `func.func @main(%x: f64, %y: f64, %n: i8) -> (f64, f32) {
		%count = arith.sitofp %n : i8 to f64
		%difference = arith.subf %x, %y : f64
		%rate = arith.divf %count, %difference : f64
		%scaled = arith.mulf %rate, %x : f64
		%sum = arith.addf %scaled, %y : f64
		%narrow = arith.truncf %sum : f64 to f32
		return %sum, %narrow : f64, f32
	}`, "f64=3.5", "f64=0.25", "i8=-7")
}

func TestRetriesAreWatchedUnderALoopBudget(t *testing.T) {
	p, err := e2e.Compile(t, `func.func @main(%a: memref<1xi32>) {
		%c0 = arith.constant 0 : index
		%three = arith.constant 3 : i32
		scf.forall (%i) in (64) {
			%old = memref.atomic_rmw muli %three, %a[%c0] : (i32, memref<1xi32>) -> i32
		}
		return
	}`, compiler.Options{Target: target.Lavapipe()})
	require.NoError(t, err)
	require.Len(t, p.Messages, 1)
	require.Contains(t, p.Messages[0].Text, "ends loops early")
}

// Lanes that only fill up a subgroup would make 70,000 trips of the first loop, or search for ever.
func TestPaddingLanesSpendNoLoopBudget(t *testing.T) {
	const search = `%end = scf.while (%i = %t) : (index) -> index {
		%x = memref.load %a[%i] : memref<8xi32>
		%other = arith.cmpi ne, %x, %one : i32
		scf.condition(%other) %i : index
	} do {
	^bb0(%i: index):
		%next = arith.addi %i, %c1 : index
		scf.yield %next : index
	}
	`
	const sum = `%first = scf.for %i = %c0 to %end step %c1 iter_args(%s = %one) -> i32 {
		%at = arith.remui %i, %c8 : index
		%x = memref.load %a[%at] : memref<8xi32>
		%y = arith.addi %s, %x : i32
		scf.yield %y : i32
	}
	%second = scf.for %i = %c0 to %many step %c1 iter_args(%s = %first) -> i32 {
		%at = arith.remui %i, %c8 : index
		%x = memref.load %a[%at] : memref<8xi32>
		%y = arith.addi %s, %x : i32
		scf.yield %y : i32
	}
	memref.store %second, %out[%t] : memref<2xi32>`
	for name, test := range map[string]struct{ size, end string }{
		"bound from the id": {"%c2", "%end = arith.muli %t, %many : index\n"},
		"search":            {"%c1", search},
		"search, barrier":   {"%c2", search + "gpu.barrier\n"},
	} {
		t.Run(name, func(t *testing.T) {
			e2e.Check(t, `func.func @main(%a: memref<8xi32>, %out: memref<2xi32>) {
				%c0 = arith.constant 0 : index
				%c1 = arith.constant 1 : index
				%c2 = arith.constant 2 : index
				%c8 = arith.constant 8 : index
				%many = arith.constant 10000 : index
				%one = arith.constant 1 : i32
				gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = `+test.size+`, %sy = %c1, %sz = %c1) {
					`+test.end+sum+`
					gpu.terminator
				}
				return
			}`, "8xi32=2,3,4,5,6,1,7,8", "2xi32=0")
		})
	}
}

func TestPaddedKernelMayFillWorkgroupMemory(t *testing.T) {
	for name, test := range map[string]struct{ words, finish string }{
		"array":               {"8192", "arith.negf %v : f32"},
		"array and reduction": {"8186", "gpu.all_reduce maximumf %v uniform {} : (f32) -> f32"},
	} {
		source := strings.NewReplacer("WORDS", test.words, "FINISH", test.finish).Replace(`
		!shared = memref<WORDSxf32, #gpu.address_space<workgroup>>
		func.func @main(%a: memref<WORDSxf32>, %out: memref<6xf32>) {
			%c1 = arith.constant 1 : index
			%c6 = arith.constant 6 : index
			%n = arith.constant WORDS : index
			gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c6, %sy = %c1, %sz = %c1) workgroup(%w: !shared) {
				scf.for %i = %t to %n step %c6 {
					%x = memref.load %a[%i] : memref<WORDSxf32>
					memref.store %x, %w[%i] : !shared
				}
				gpu.barrier
				%next = arith.addi %t, %c1 : index
				%v = memref.load %w[%next] : !shared
				%y = FINISH
				memref.store %y, %out[%t] : memref<6xf32>
				gpu.terminator
			}
			return
		}`)
		t.Run(name, func(t *testing.T) {
			p, err := e2e.Compile(t, source, compiler.Options{Target: target.Lavapipe()})
			require.NoError(t, err)
			require.Equal(t, target.Lavapipe().MaxSharedBytes, p.Kernels[0].SharedBytes)
			require.Contains(t, p.Messages[0].Text, "ends loops early")
		})
	}
}

// The terms that misalign the rows are negative, though the address is not.
func TestAlignedStoresAtAFallingOffset(t *testing.T) {
	e2e.Check(t, `!rows = memref<?x6xf32, strided<[6, 1], offset: ?>>
	func.func @main(%a: memref<32x6xf32>, %b: memref<32x6xf32>) {
		%c2 = arith.constant 2 : index
		%c8 = arith.constant 8 : index
		scf.for %i = %c2 to %c8 step %c2 {
			%n = affine.min affine_map<(i) -> (2, 8 - i)>(%i)
			%back = affine.apply affine_map<(i) -> (14 - i)>(%i)
			%from = memref.subview %a[%i, 0] [%n, 6] [1, 1] : memref<32x6xf32> to !rows
			%to = memref.subview %b[%back, 0] [%n, 6] [1, 1] : memref<32x6xf32> to !rows
			linalg.add ins(%from, %from : !rows, !rows) outs(%to : !rows)
		}
		return
	}`)
}

func TestWideAtomicsWithoutDeviceSupport(t *testing.T) {
	e2e.Check(t, `func.func @main(%count: memref<1xindex>, %last: memref<1xindex>) {
		%c0 = arith.constant 0 : index
		%c1 = arith.constant 1 : index
		scf.forall (%i) in (9) {
			%ticket = memref.atomic_rmw addi %c1, %count[%c0] : (index, memref<1xindex>) -> index
			%old = memref.atomic_rmw maxu %ticket, %last[%c0] : (index, memref<1xindex>) -> index
		}
		return
	}`, "1xindex=4294967290", "1xindex=0")
}

func TestCountersBeyond32Bits(t *testing.T) {
	e2e.Check(t, `func.func @main(%bounds: memref<2xindex>, %start: i32) -> i32 {
		%c0 = arith.constant 0 : index
		%c1 = arith.constant 1 : index
		%c5 = arith.constant 5 : index
		%near = arith.constant 2147483640 : index
		%edge = arith.constant 2147483647 : index
		%doubled = scf.for %i = %near to %edge step %c5 iter_args(%x = %start) -> i32 {
			%y = arith.addi %x, %x : i32
			scf.yield %y : i32
		}
		%lo = memref.load %bounds[%c0] : memref<2xindex>
		%hi = memref.load %bounds[%c1] : memref<2xindex>
		%sum = scf.for %i = %lo to %hi step %c1 iter_args(%x = %doubled) -> i32 {
			%rest = arith.remui %i, %c5 : index
			%term = arith.index_cast %rest : index to i32
			%y = arith.addi %x, %term : i32
			scf.yield %y : i32
		}
		return %sum : i32
	}`, "2xindex=5000000000,5000000003", "i32=3")
}

func TestLastStepDoesNotWrap(t *testing.T) {
	e2e.Check(t, `func.func @main(%a: memref<2xi8>, %lo: index, %hi: index) {
		%c5 = arith.constant 5 : index
		%top = arith.constant 127 : i8
		%step = arith.constant 20 : i8
		scf.forall (%k) in (2) {
			%first = memref.load %a[%k] : memref<2xi8>
			%sum = scf.for %i = %first to %top step %step iter_args(%x = %first) -> i8 : i8 {
				%y = arith.addi %x, %i : i8
				scf.yield %y : i8
			}
			%doubled = scf.for %i = %lo to %hi step %c5 iter_args(%x = %sum) -> i8 {
				%y = arith.addi %x, %x : i8
				scf.yield %y : i8
			}
			memref.store %doubled, %a[%k] : memref<2xi8>
		}
		return
	}`, "2xi8=-128,3", "index=2147483640", "index=2147483647")
}
