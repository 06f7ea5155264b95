package language

import "github.com/spvgen/spvgen/gpu"

type Nearest struct {
	Distance float32
	Index    int32
}

func nearer(a, b Nearest) Nearest {
	if b.Distance < a.Distance {
		return b
	}
	return a
}

//spvgen:kernel
func Reductions(x, y []float32) (dot, most float32, least uint8, count int, best Nearest) {
	dot = gpu.Sum(len(x), func(i int) float32 { return x[i] * y[i] })
	most = gpu.Max(len(x), func(i int) float32 { return x[i] })
	least = gpu.Min(len(x), func(i int) uint8 { return uint8(i + 7) })
	count = gpu.Sum(len(x), func(i int) int { return gpu.Max(i%4, func(j int) int { return j }) / (1 << 40) })
	best = gpu.Reduce(len(x), Nearest{9, -1}, func(i int) Nearest { return Nearest{y[i], int32(i)} }, nearer)
	return
}

type Tally struct {
	Sum       float32
	Low, High int32
	Seen, Won uint32
}

//spvgen:kernel
func Atomics(x []int32, tally *Tally, wide []int) {
	gpu.For(len(x), func(i int) {
		gpu.AtomicAdd(&tally.Sum, float32(x[i]))
		gpu.AtomicMin(&tally.Low, x[i])
		gpu.AtomicMax(&tally.High, x[i])
		gpu.AtomicXor(&tally.Seen, uint32(i))
		if gpu.AtomicCompareAndSwap(&tally.Won, 0, 7) == 0 {
			gpu.AtomicAdd(&wide[0], 1<<40)
		}
		gpu.AtomicAdd(&wide[1+i%2], i)
	})
}

//spvgen:kernel
func Box(out []int32) {
	gpu.For3(2, 3, len(out)/6, func(z, y, x int) { out[(z*3+y)*(len(out)/6)+x] = int32(100*z + 10*y + x) })
}

//spvgen:kernel
func Groups(x []int32, out [][5]int32) {
	const size = 256
	gpu.Workgroups(gpu.X(len(x)/size), gpu.XY(64, size/64), func(at gpu.Invocation, shared *struct {
		scan [size]int32
		odd  int32
	}) {
		i := at.Group.X*size + at.Index
		shared.scan[at.Index] = x[i]
		gpu.AtomicAdd(&shared.odd, x[i]&1)
		for gap := 1; gap < size; gap *= 2 {
			at.Barrier()
			var before int32
			if at.Index >= gap {
				before = shared.scan[at.Index-gap]
			}
			at.Barrier()
			shared.scan[at.Index] += before
		}
		out[i] = [5]int32{shared.scan[at.Index], shared.odd + int32(at.Global.X*at.Local.Y), gpu.SubgroupSum(at, 32, x[i]),
			int32(gpu.SubgroupMin(at, 2, uint8(x[i]))), gpu.Shuffle(at, 4, x[i], at.Index+1)}
	})
}
