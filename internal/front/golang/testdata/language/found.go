package language

import "github.com/spvgen/spvgen/gpu"

// The kernels here are cut down from random ones that went wrong.

//spvgen:kernel
func OnlyOnTheHost(n int) int { return 2 * n }

//spvgen:kernel
func DownToAMinimum(n int32, x []uint32) {
	gpu.For(len(x), func(i int) {
		for j := int32(0); j >= min(max(n, -3), 9); j-- {
			x[i] = 3*x[i] + 1
		}
	})
}

//spvgen:kernel
func RunsOffTheEnd(x []uint32) (h uint32) {
	for i := range 1 << 60 {
		h = 31*h + x[i^1]
	}
	return h
}

//spvgen:kernel
func WaitsForAFailedLoop(order []uint32, steps []uint32) {
	gpu.For(len(steps), func(i int) { steps[i] = order[order[i]] | 1 })
	gpu.For(len(steps), func(i int) {
		for at := uint32(1); at%4 != 0; at += steps[i] {
			order[i]++
		}
	})
}

//spvgen:kernel
func UsesAFailedQuotient(x []uint32, total *uint64, n int) uint32 {
	x[x[1]%2] /= (uint32(n) - x[0]) & 7
	*total += uint64(x[1])
	return uint32(*total)
}

//spvgen:kernel
func FarIndices(x []int32, bytes []uint8, wide []uint64, n int) {
	far, before, large := 1<<32+1, -1, 1<<30+1
	gpu.For(len(x), func(i int) {
		switch x[i] {
		case 1:
			gpu.AtomicAdd(&x[far], 1)
		case 2:
			x[i] = int32(bytes[before]) + int32(wide[large])
		case 3:
			bytes[2*n] = 1
		}
	})
}

//spvgen:kernel
func ChoosesMemory(x []int32, rows [][3]int32, out []int32) {
	gpu.For(len(out), func(i int) {
		var own [8]int32
		own[i&7] = 9
		s := own[:]
		if x[i] > 20 {
			if s = x; x[i] > 50 {
				s = rows[i%2][:]
			}
		}
		var best *int32
		for j := range i {
			if x[j]%3 == 0 {
				best = &x[j]
			} else if x[j]%3 == 1 {
				best = &own[j&7]
			}
		}
		if out[i] = s[i%3]; best != nil {
			out[i] += *best
		}
	})
}
