package structured

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/transform"
)

// permutation returns list, followed by the rest of the numbers below n, if that has each of them once.
func permutation(name string, list []int64, n int) ([]int, error) {
	order := transform.UpTo(max(n, len(list)))
	for i, d := range list {
		order[i] = int(d)
	}
	if !slices.Equal(slices.Sorted(slices.Values(order)), transform.UpTo(n)) {
		return nil, fmt.Errorf("needs a permutation of %d dimensions for %s, not %v", n, name, list)
	}
	return order, nil
}

// permuted returns list[order[0]], list[order[1]], ...
func permuted[T any](list []T, order []int) []T {
	result := make([]T, len(order))
	for i, from := range order {
		result[i] = list[from]
	}
	return result
}

func inverse(order []int) []int {
	result := make([]int, len(order))
	for i, from := range order {
		result[from] = i
	}
	return result
}

func int64s(list []int) []int64 {
	wide := make([]int64, len(list))
	for i, n := range list {
		wide[i] = int64(n)
	}
	return wide
}

// entry returns list[i], or zero past its end.
func entry[T any](list []T, i int) (x T) {
	if i < len(list) {
		x = list[i]
	}
	return x
}

// positions returns where each of items is in list, or -1.
func positions(list, items []int) []int {
	found := make([]int, len(items))
	for i, x := range items {
		found[i] = slices.Index(list, x)
	}
	return found
}
