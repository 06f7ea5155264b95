package interp_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/interp"
)

// runKernel runs body, which computes %y from %x, on two workgroups of four invocations. Each has its global id as %x.
func runKernel(t *testing.T, body string) (string, error) {
	fn := parseMain(t, `module attributes {gpu.container_module} {
	gpu.module @kernels {
		gpu.func @kernel(%out: memref<8xi32>) workgroup(%shared: memref<4xi32, 3>) kernel {
			%one = arith.constant 1 : i32
			%four = arith.constant 4 : i32
			%c3 = arith.constant 3 : index
			%t = gpu.thread_id x
			%g = gpu.global_id x
			%x = arith.index_cast %g : index to i32
			`+body+`
			memref.store %y, %out[%g] : memref<8xi32>
			gpu.return
		}
	}
	func.func @main() -> memref<8xi32> {
		%c1 = arith.constant 1 : index
		%c2 = arith.constant 2 : index
		%c4 = arith.constant 4 : index
		%device = gpu.alloc () : memref<8xi32>
		gpu.launch_func @kernels::@kernel blocks in (%c2, %c1, %c1) threads in (%c4, %c1, %c1) args(%device : memref<8xi32>)
		%host = memref.alloc() : memref<8xi32>
		gpu.memcpy %host, %device : memref<8xi32>, memref<8xi32>
		return %host : memref<8xi32>
	}}`)
	results, err := interp.Run(t.Context(), fn, nil, nil)
	if err != nil {
		return "", err
	}
	var values []int64
	for i := range results[0].Len() {
		values = append(values, results[0].Int(i))
	}
	return fmt.Sprint(values), nil
}

func TestKernels(t *testing.T) {
	for body, want := range map[string]string{
		"%y = arith.addi %x, %one : i32":                                   "[1 2 3 4 5 6 7 8]",
		"%y, %valid = gpu.shuffle xor %x, %one, %four : i32":               "[1 0 3 2 5 4 7 6]",
		"%y, %valid = gpu.shuffle down %x, %one, %four : i32":              "[1 2 3 3 5 6 7 7]",
		"%y = gpu.subgroup_reduce add %x cluster(size = 2) : (i32) -> i32": "[1 1 5 5 9 9 13 13]",
		"%y = gpu.all_reduce maxsi %x {} : (i32) -> i32":                   "[3 3 3 3 7 7 7 7]",
		`%y = gpu.all_reduce %x { ^bb0(%a: i32, %b: i32):
			%sum = arith.addi %a, %b : i32
			gpu.yield %sum : i32 } : (i32) -> i32`: "[6 6 6 6 22 22 22 22]",
		`memref.store %x, %shared[%t] : memref<4xi32, 3>
			gpu.barrier
			%mirror = arith.subi %c3, %t : index
			%y = memref.load %shared[%mirror] : memref<4xi32, 3>`: "[3 2 1 0 7 6 5 4]",
	} {
		got, err := runKernel(t, body)
		require.NoError(t, err)
		assert.Equal(t, want, got, body)
	}
}

func TestFaultAfterBarrier(t *testing.T) {
	_, err := runKernel(t, "gpu.barrier\n %y = memref.load %shared[%g] : memref<4xi32, 3>")
	require.ErrorContains(t, err, "out of bounds")
}

// The invocations take tickets from the last to the first, so each but the last spins until a later one has run.
func TestSpinningInvocationsTakeTurns(t *testing.T) {
	got, err := runKernel(t, `%zero = arith.constant 0 : i32
		%mirror = arith.subi %c3, %t : index
		%turn = arith.index_cast %mirror : index to i32
		scf.while : () -> () {
			%now = memref.atomic_rmw addi %zero, %shared[%c3] : (i32, memref<4xi32, 3>) -> i32
			%early = arith.cmpi ne, %now, %turn : i32
			scf.condition(%early)
		} do {
			scf.yield
		}
		%y = memref.atomic_rmw addi %one, %shared[%c3] : (i32, memref<4xi32, 3>) -> i32
		gpu.barrier`)
	require.NoError(t, err)
	assert.Equal(t, "[3 2 1 0 3 2 1 0]", got)
}
