package transform

// UpTo returns 0, 1, ..., n-1.
func UpTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// Pick returns list[positions[0]], list[positions[1]], ...
func Pick[T any, I int | int64](list []T, positions []I) (picked []T) {
	for _, i := range positions {
		picked = append(picked, list[i])
	}
	return picked
}
