package bufferize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/front/bufferize"
	"github.com/spvgen/spvgen/internal/front/lower"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// run bufferizes. It forgets the source type, so that the interpreter shows any write to an argument.
func run(module *ir.Op) error {
	linalg.Generalize(module)
	if err := lower.TensorOps(module); err != nil {
		return err
	}
	if err := bufferize.Run(module); err != nil {
		return err
	}
	module.Lookup("main").SetAttr(funcs.SourceTypeAttr, nil)
	return pass.CheckRemoved(module, "tensor.* bufferization.* ml_program.* memref.dealloc", "bufferize")
}

func countCopies(module *ir.Op) (n int) {
	for op := range module.Walk() {
		if s, ok := linalg.AsStructured(op); ok && len(s.Inputs) == 1 && s.Inputs[0].Type().IsMemRef() && s.Body().First().Is(linalg.Yield) {
			n++
		}
	}
	return n + passtest.Count(module, memref.Copy)
}

// program expands the shorthands of the tests.
func program(signature, body string) string {
	return strings.NewReplacer("$T", "tensor<4x4xf32>", "$R", "tensor<2x4xf32>", "$M", "memref<4x4xf32>").Replace(`
		func.func @main` + signature + ` {
		%c0 = arith.constant 0 : index
		%c1 = arith.constant 1 : index
		%c2 = arith.constant 2 : index
		%one = arith.constant 1.0 : f32
		%e = tensor.empty() : $T
		` + body + "\n}")
}

func TestCopiesAndAllocations(t *testing.T) {
	for _, c := range []struct {
		name, signature, body, inputs string
		copies, allocs                int
	}{
		{"a shared fill is repeated", "(%a: $T) -> ($T, $T)", `
			%f = linalg.fill ins(%one : f32) outs(%e : $T) -> $T
			%x = linalg.matmul ins(%a, %a : $T, $T) outs(%f : $T) -> $T
			%y = linalg.matmul ins(%x, %a : $T, $T) outs(%f : $T) -> $T
			return %x, %y : $T, $T`, "4x4xf32", 0, 2},
		{"an overwritten output is fresh", "(%a: $T) -> $T", `
			%x = linalg.add ins(%a, %a : $T, $T) outs(%a : $T) -> $T
			%y = linalg.add ins(%x, %a : $T, $T) outs(%x : $T) -> $T
			return %y : $T`, "4x4xf32", 0, 2},
		{"an argument is not written", "(%a: $T) -> $T", `
			%x = linalg.matmul ins(%a, %a : $T, $T) outs(%a : $T) -> $T
			return %x : $T`, "4x4xf32", 1, 1},
		{"results share nothing", "(%a: $T) -> ($T, $T, $T)", `
			%x = arith.negf %a : $T
			return %a, %x, %x : $T, $T, $T`, "4x4xf32", 2, 3},
		{"pieces are computed in place", "(%a: $R) -> $T", `
			%x = arith.negf %a : $R
			%y = math.absf %a : $R
			%z = tensor.concat dim(0) %y, %x : ($R, $R) -> $T
			return %z : $T`, "2x4xf32", 0, 1},
		{"a tiled loop updates in place", "(%a: $T, %b: $R) -> $T", `
			%x = arith.negf %a : $T
			%r = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %x) -> $T {
				%s = tensor.extract_slice %t[%i, 0] [2, 4] [1, 1] : $T to $R
				%m = linalg.matmul ins(%b, %a : $R, $T) outs(%s : $R) -> $R
				%u = tensor.insert_slice %m into %t[%i, 0] [2, 4] [1, 1] : $R into $T
				scf.yield %u : $T
			}
			return %r : $T`, "4x4xf32 2x4xf32", 0, 1},
		{"a conditional update is in place", "(%a: $T) -> $T", `
			%x = arith.negf %a : $T
			%r = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %x) -> $T {
				%p = arith.cmpi eq, %i, %c1 : index
				%v = scf.if %p -> $T {
					%u = tensor.insert %one into %t[%i, %i] : $T
					scf.yield %u : $T
				} else {
					scf.yield %t : $T
				}
				scf.yield %v : $T
			}
			return %r : $T`, "4x4xf32", 0, 1},
		{"a forall writes its slices", "(%a: $T) -> $T", `
			%r = scf.forall (%i) in (2) shared_outs(%t = %e) -> $T {
				%s = tensor.extract_slice %a[%i, 0] [2, 4] [2, 1] : $T to $R
				%m = arith.negf %s : $R
				scf.forall.in_parallel { tensor.parallel_insert_slice %m into %t[%i, 0] [2, 4] [2, 1] : $R into $T }
			}
			return %r : $T`, "4x4xf32", 0, 1},
		{"a contiguous slice is reshaped as a view", "(%a: $T) -> tensor<8xf32>", `
			%s = tensor.extract_slice %a[1, 0] [2, 4] [1, 1] : $T to $R
			%f = tensor.collapse_shape %s [[0, 1]] : $R into tensor<8xf32>
			%x = arith.negf %f : tensor<8xf32>
			return %x : tensor<8xf32>`, "4x4xf32", 0, 1},
		{"a carried tensor grows", "(%a: tensor<?xf32>) -> tensor<?xf32>", `
			%r = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %a) -> tensor<?xf32> {
				%u = tensor.concat dim(0) %t, %a : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
				scf.yield %u : tensor<?xf32>
			}
			return %r : tensor<?xf32>`, "3xf32", 3, 2},
		{"to_tensor is a snapshot of what changes", "(%m: $M, %n: $M) -> $T", `
			%t = bufferization.to_tensor %m restrict : $M to $T
			%u = bufferization.to_tensor %n restrict : $M to $T
			memref.store %one, %m[%c0, %c1] : $M
			%x = arith.addf %t, %u : $T
			bufferization.materialize_in_destination %x in writable %m : ($T, $M) -> ()
			return %x : $T`, "4x4xf32 4x4xf32", 2, 2},
		{"to_buffer does not expose an argument to writes", "(%a: $T) -> $M", `
			%m = bufferization.to_buffer %a : $T to $M
			memref.store %one, %m[%c0, %c1] : $M
			return %m : $M`, "4x4xf32", 1, 1},
		{"views are carried", "(%m: $M) -> memref<2xf32, strided<[?], offset: ?>>", `
			%row = memref.subview %m[1, 0] [1, 2] [1, 1] : $M to memref<2xf32, strided<[1], offset: 4>>
			%col = memref.subview %m[2, 3] [2, 1] [1, 1] : $M to memref<2xf32, strided<[4], offset: 11>>
			%x = memref.cast %row : memref<2xf32, strided<[1], offset: 4>> to memref<2xf32, strided<[?], offset: ?>>
			%y = memref.cast %col : memref<2xf32, strided<[4], offset: 11>> to memref<2xf32, strided<[?], offset: ?>>
			%r:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%p = %x, %q = %y)
				-> (memref<2xf32, strided<[?], offset: ?>>, memref<2xf32, strided<[?], offset: ?>>) {
				memref.store %one, %p[%i] : memref<2xf32, strided<[?], offset: ?>>
				scf.yield %q, %p : memref<2xf32, strided<[?], offset: ?>>, memref<2xf32, strided<[?], offset: ?>>
			}
			return %r#1 : memref<2xf32, strided<[?], offset: ?>>`, "4x4xf32", 1, 1},
		{"an argument has static strides", "(%m: memref<2x2xf32, strided<[1, 4], offset: 3>>)", `
			%s = memref.subview %m[1, 0] [1, 2] [1, 1] : memref<2x2xf32, strided<[1, 4], offset: 3>> to memref<2xf32, strided<[4], offset: 4>>
			memref.store %one, %s[%c0] : memref<2xf32, strided<[4], offset: 4>>
			return`, "2x2xf32", 2, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			module := passtest.Preserves(t, program(c.signature, c.body), run, strings.Fields(c.inputs))
			text := ir.Print(module)
			assert.Equal(t, c.copies, countCopies(module), text)
			assert.Equal(t, c.allocs, passtest.Count(module, memref.Alloc, memref.Alloca), text)
			spvtest.MLIROpt(t, text)
		})
	}
}

func TestGlobals(t *testing.T) {
	passtest.Preserves(t, `
		ml_program.global private mutable @g(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
		func.func @main() -> (tensor<2xi32>, tensor<2xi32>) {
			%old = ml_program.global_load @g : tensor<2xi32>
			%k = arith.constant dense<[5, 7]> : tensor<2xi32>
			%sum = arith.addi %old, %k : tensor<2xi32>
			ml_program.global_store @g = %sum : tensor<2xi32>
			%new = ml_program.global_load @g : tensor<2xi32>
			return %old, %new : tensor<2xi32>, tensor<2xi32>
		}`, run, nil)
}

func TestUndefinedResult(t *testing.T) {
	err := run(passtest.Parse(t, program("() -> $R", `
		%s = tensor.extract_slice %e[0, 0] [2, 4] [1, 1] : $T to $R
		return %s : $R`)))
	assert.ErrorContains(t, err, "test.mlir:7:")
	assert.ErrorContains(t, err, "contents are undefined")
	assert.NoError(t, run(passtest.Parse(t, program("() -> (tensor<0xf32>, tensor<?xf32>)", `
		%none = tensor.empty() : tensor<0xf32>
		%zero = tensor.empty(%c0) : tensor<?xf32>
		return %none, %zero : tensor<0xf32>, tensor<?xf32>`))))
}

func TestLongChain(t *testing.T) {
	const n = 20000
	var body strings.Builder
	body.WriteString("%t0 = arith.negf %a : $T\n")
	for i := range n {
		fmt.Fprintf(&body, "%%t%d = tensor.insert %%one into %%t%d[%%c0, %%c1] : $T\n", i+1, i)
	}
	module := passtest.Parse(t, program("(%a: $T) -> $T", body.String()+fmt.Sprintf("return %%t%d : $T", n)))
	require.NoError(t, run(module))
	assert.Equal(t, 1, passtest.Count(module, memref.Alloc))
}
