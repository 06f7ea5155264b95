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

// Idle loads narrow vectors, and chooses among variables, in invocations that the others take along to a shuffle.
//
//spvgen:kernel
func Idle(quads [][4]int16, out []int32) {
	gpu.Workgroups(gpu.X(len(out)/4), gpu.X(4), func(at gpu.Invocation, _ *struct{}) {
		i := at.Global.X
		var p *int32
		a, b := int32(i), int32(-i)
		if at.Index >= 2 {
			if p = &a; out[i] > 0 {
				p = &b
			}
			q := quads[i]
			out[i] = gpu.Shuffle(at, 2, *p+int32(q[0]+q[1]+q[2]+q[3]), at.Index+1)
		}
		if p != nil {
			out[i] += *p
		}
	})
}
