package gpu_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvgen/spvgen/gpu"
)

func TestLoopsMakeEachCallOnce(t *testing.T) {
	for _, n := range []int{-3, 0, 1, 2, 1000} {
		calls := make([]int32, 6*max(n, 0))
		gpu.For3(2, n, 3, func(z, y, x int) { gpu.AtomicAdd(&calls[(z*n+y)*3+x], 1) })
		assert.Equal(t, slices.Repeat([]int32{1}, len(calls)), calls)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	defer func() {
		err, _ := recover().(error)
		assert.ErrorAs(t, err, new(runtime.Error))
		assert.ErrorContains(t, err, "gpu_test.go", "the stack says where")
	}()
	x := make([]int, 999)
	gpu.For(1000, func(i int) { x[i]++ })
}

func TestReductions(t *testing.T) {
	assert.Equal(t, 99999*100000/2, gpu.Sum(100000, func(i int) int { return i }))
	assert.Equal(t, int8(127), gpu.Min[int8](0, nil))
	assert.Equal(t, math.MinInt, gpu.Max[int](0, nil))
	assert.Equal(t, uint16(65535), gpu.Min[uint16](0, nil))
	assert.Equal(t, math.Inf(-1), gpu.Max[float64](-1, nil))
	last := func(a, b int) int { return []int{b, a}[1-min(b, 1)] }
	assert.Equal(t, 70000, gpu.Reduce(70001, 0, func(i int) int { return i }, last), "the terms stay in order")
}

func TestWorkgroups(t *testing.T) {
	out := make([]int, 16)
	gpu.Workgroups(gpu.X(2), gpu.X(8), func(at gpu.Invocation, shared *[8]int) {
		shared[at.Index] += at.Global.X
		at.Barrier()
		out[at.Global.X] = shared[7-at.Index]
		assert.Equal(t, 7, gpu.SubgroupMax(at, 8, at.Index)-gpu.SubgroupMin(at, 8, at.Index))
		if at.Index >= 4 {
			out[at.Global.X] = 100*gpu.SubgroupSum(at, 4, at.Index) + gpu.Shuffle(at, 2, at.Index, at.Index+1)
		}
		at.Barrier()
	})
	assert.Equal(t, []int{7, 6, 5, 4, 2205, 2204, 2207, 2206, 15, 14, 13, 12, 2205, 2204, 2207, 2206}, out)
}

func TestABarrierThatSomeMissPanics(t *testing.T) {
	assert.PanicsWithValue(t, "gpu: only some invocations have come to a barrier or a subgroup operation", func() {
		gpu.Workgroups(gpu.X(1), gpu.X(4), func(at gpu.Invocation, _ *struct{}) {
			if at.Index != 2 {
				at.Barrier()
			}
		})
	})
}

func TestAtomics(t *testing.T) {
	low, high, and, or, xor, last, winners := float32(5), -1, ^uint32(0), uint64(0), int32(0), int64(-1), int32(0)
	var won uint
	gpu.For(1000, func(i int) {
		gpu.AtomicMin(&low, float32(i-3))
		gpu.AtomicMax(&high, i)
		gpu.AtomicAnd(&and, ^uint32(i))
		gpu.AtomicOr(&or, uint64(i)<<40)
		gpu.AtomicXor(&xor, int32(i/999))
		if gpu.AtomicSwap(&last, 7) == -1 {
			gpu.AtomicAdd(&winners, 1)
		}
		if gpu.AtomicCompareAndSwap(&won, 0, 9) == 0 {
			gpu.AtomicAdd(&winners, 1)
		}
	})
	assert.Equal(t, []any{float32(-3), 999, ^uint32(1023), uint64(1023) << 40, int32(1), int64(7), uint(9), int32(2)}, []any{low, high, and, or, xor, last, won, winners})
}
