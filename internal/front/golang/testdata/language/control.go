package language

import "github.com/spvgen/spvgen/gpu"

func collatz(n int) (steps int) {
	for n != 1 {
		if steps++; n%2 == 0 {
			n /= 2
			continue
		}
		n = 3*n + 1
	}
	return steps
}

func classify(n int) (class int) {
	switch m := n % 7; m {
	case 0, 1:
		class++
		fallthrough
	default:
		class += 10
	case 3:
		if n > 20 {
			break
		}
		return -1
	}
	if n%5 == 0 {
		goto done
	}
	class *= 3
done:
	return class
}

func firstPair(n int) (int, int) {
rows:
	for a := 2; a <= n; a += 3 {
		for b := n; b >= 0; b-- {
			switch {
			case b < a:
				continue rows
			case a*b > 10*n:
				break rows
			case a*b%11 == 3:
				return a, b
			}
		}
	}
	return -1, -1
}

//spvgen:kernel
func Control(out [][5]int) {
	gpu.For(len(out), func(i int) {
		var saved [3]func() int
		for k := 0; k < 3; k++ {
			saved[k] = func() int { return k + i }
		}
		a, b := firstPair(i)
		out[i] = [5]int{collatz(i + 1), classify(i), a, b, saved[0]() * saved[2]()}
	})
}

// Relax swaps two slices on the host, until the device says that they have settled.
//
//spvgen:kernel
func Relax(now, next []int32) (steps int) {
	for {
		var changed int32
		gpu.For(len(now), func(i int) {
			next[i] = now[i]
			if i > 0 && now[i-1] > now[i] {
				next[i] = now[i-1]
				gpu.AtomicOr(&changed, 1)
			}
		})
		if changed == 0 {
			return steps
		}
		now, next, steps = next, now, steps+1
	}
}

// Fault panics in one of several ways.
//
//spvgen:kernel
func Fault(way, n int, x []int32) {
	gpu.For(4, func(i int) {
		switch way {
		case 0:
			x[i] /= int32(n)
		case 1:
			x[i] <<= n
		case 2:
			x[i] = x[n:][0]
		case 3:
			// Only the failure ends this loop.
			for j := 4; x[j] != int32(n); j++ {
			}
		case 4:
			var p *int32
			if n > 0 {
				p = &x[i]
			}
			*p = 1
		case 5:
			if n < 0 {
				panic("negative")
			}
		}
	})
}

// Unbounded loops up to a limit that its first loop lowers, unless that fails.
//
//spvgen:kernel
func Unbounded(at []int32, limit []int64) {
	gpu.For(1, func(int) { limit[at[0]] = 3 })
	gpu.For(1, func(int) {
		for i := range limit[0] {
			at[0] = at[0]*31 + int32(i)
		}
	})
}
