package structured

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
)

// permutation returns list, followed by the rest of the numbers below n, if that has each of them once.
func permutation(name string, list []int64, n int) ([]int, error) {
	order := perm.UpTo(max(n, len(list)))
	for i, d := range list {
		order[i] = int(d)
	}
	if !slices.Equal(slices.Sorted(slices.Values(order)), perm.UpTo(n)) {
		return nil, fmt.Errorf("needs a permutation of %d dimensions for %s, not %v", n, name, list)
	}
	return order, nil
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
