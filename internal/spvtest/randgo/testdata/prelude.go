// Package kernels holds a batch of random kernels. This file has the functions that all of them call.
package kernels

import "github.com/spvgen/spvgen/gpu"

type float interface{ ~float32 | ~float64 }

func id[T any](x T) T { return x }

func choose[T any](first bool, x, y T) T {
	if first {
		return x
	}
	return y
}

type pair[T any] struct{ x, y T }

func (p *pair[T]) at(first bool) T { return choose(first, p.x, p.y) }

func nonzero[T gpu.Integer](x T) T { return choose(x == 0, 1, x) }

func within(i, n int) int {
	if i < 0 || i >= n {
		return n - 1
	}
	return i
}

func both[T gpu.Integer](x, y T) T { return 3*x + y }

func fold(x uint64) uint32 { return uint32(x) + 7*uint32(x>>32) }

// flush makes a zero of what is so small that sums of its like could be denormal.
func flush[T float](x T) T { return choose(-1e-10 < x && x < 1e-10, x*0, x) }

func known[T float](x T) T { return choose(x != x, 7, x) }

func between[T float](x, lo, hi T) T { return choose(lo < x && x < hi, x, 3) }

// affine is the function A*x + B. Composing those is associative, and depends on their order.
type affine struct{ A, B uint32 }

func compose(f, g affine) affine { return affine{f.A * g.A, f.B*g.A + g.B} }
