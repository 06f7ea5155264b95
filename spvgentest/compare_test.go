package spvgentest_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/spvgentest"
)

type point struct{ x, y float32 }

func shift(points []point, by float32, at int) int {
	points[at].y += by
	return at
}

// wrongShift stands for a loaded kernel. It is off by so much, and its index by so many.
type wrongShift struct {
	by    float32
	index int
}

func (wrongShift) Close() {}

func (w wrongShift) Call(_ context.Context, points []point, by float32, at int) (int, error) {
	if at+w.index >= len(points) {
		return 0, driver.ErrAssertion
	}
	return shift(points, by+w.by, at+w.index), nil
}

func TestCompare(t *testing.T) {
	device, err := driver.Open("go")
	require.NoError(t, err)
	points := []point{{1, 2}, {3, 4}}
	compare := func(w wrongShift, args ...any) string {
		return verdict(t, func(t testing.TB) {
			spvgentest.Compare(t, device, shift, func(*driver.Device) (wrongShift, error) { return w, nil }, args...)
		})
	}
	assert.Empty(t, compare(wrongShift{by: 1e-5}, points, 1, 1))
	assert.Equal(t, []point{{1, 2}, {3, 4}}, points)
	assert.Contains(t, compare(wrongShift{by: 0.5}, points, 1, 1), "on go: argument 1: [1].y is 5.5, and Go gives 5 (1 of 7 numbers differ)")
	assert.Contains(t, compare(wrongShift{by: 0.5}, []point{{1e30, 1e30}, {1e30, 1e30}, {1e30, 2}}, 1, 2), "[2].y is 3.5", "huge values excuse no other")
	assert.Empty(t, compare(wrongShift{by: 0.5}, points, 1, 1, array.Tolerance{Abs: 0.5}))
	assert.Contains(t, compare(wrongShift{index: 1}, points, 0, 0), "result 1 is 1, and Go gives 0")
	assert.Empty(t, compare(wrongShift{}, points, 1, 2), "both fail")
	assert.Contains(t, compare(wrongShift{index: -1}, points, 1, 2), "the call succeeds, but the Go function panics")
	assert.Contains(t, compare(wrongShift{index: 1}, points, 1, 1), "assertion failed")
	assert.Contains(t, compare(wrongShift{}, points, 1, 1.5), "argument 3 of the kernel is of type int")
	assert.Contains(t, compare(wrongShift{}, points), "takes 3 arguments, and got 1")
}
