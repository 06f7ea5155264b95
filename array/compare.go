package array

import (
	"fmt"
	"math"
	"slices"
)

// Tolerance allows a float to differ from the expected value want by Abs + Rel*|want|.
type Tolerance struct {
	Abs, Rel float64
}

// Compare returns an error that names the first element of got that is not close to want.
// Integers and infinities must be equal, and NaN equals NaN.
func Compare(got, want *Array, tolerance Tolerance) error {
	if got.DType != want.DType || !slices.Equal(got.Shape, want.Shape) {
		return fmt.Errorf("type is %s, expected %s", got.Type(), want.Type())
	}
	first, wrong := 0, 0
	for i := range want.Len() {
		if got.Bits(i) == want.Bits(i) || want.DType.IsFloat() && tolerance.allows(got.Float(i), want.Float(i)) {
			continue
		}
		if wrong == 0 {
			first = i
		}
		wrong++
	}
	if wrong == 0 {
		return nil
	}
	index := make([]int, len(want.Shape))
	for d, rest := len(index)-1, first; d >= 0; d-- {
		index[d], rest = rest%want.Shape[d], rest/want.Shape[d]
	}
	return fmt.Errorf("element %v is %s, expected %s (%d of %d differ)",
		index, got.element(first), want.element(first), wrong, want.Len())
}

func (t Tolerance) allows(got, want float64) bool {
	if math.IsNaN(want) {
		return math.IsNaN(got)
	}
	if math.IsInf(want, 0) {
		return got == want
	}
	return math.Abs(got-want) <= t.Abs+t.Rel*math.Abs(want)
}
