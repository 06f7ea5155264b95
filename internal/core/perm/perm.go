// Package perm works on lists of positions, such as a permutation of dimensions.
package perm

// UpTo returns 0, 1, ..., n-1.
func UpTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// Pick returns list[positions[0]], list[positions[1]], ...
func Pick[T any, I int | int64](list []T, positions []I) []T {
	picked := make([]T, len(positions))
	for i, from := range positions {
		picked[i] = list[from]
	}
	return picked
}

// Inverse returns the permutation that undoes order.
func Inverse(order []int) []int {
	inverse := make([]int, len(order))
	for i, from := range order {
		inverse[from] = i
	}
	return inverse
}

// Int64s returns positions as an attribute holds them.
func Int64s(positions []int) []int64 {
	wide := make([]int64, len(positions))
	for i, n := range positions {
		wide[i] = int64(n)
	}
	return wide
}
