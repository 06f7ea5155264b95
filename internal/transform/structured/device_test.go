package structured_test

import (
	"slices"
	"testing"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

// The forms that only scripts make must go through the whole compiler: empty tiles, masks, gathers and guarded bodies.
func TestOnDevices(t *testing.T) {
	chosen := []string{
		"threads strided dynamic", "partial-cyclic two static", "pad-nonzero lookup static", "pack-some minimum dynamic",
		"promote-full matmul dynamic-memref", "masked-threads indexed static", "vectorize reversed memref", "img2col image static",
	}
	for _, recipe := range recipes {
		eachCase(t, recipe[1], func(p payload, v variant, text string, inputs []string) {
			if name := recipe[0] + " " + p.name + " " + v.name; slices.Contains(chosen, name) {
				t.Run(name, func(t *testing.T) { e2e.Check(t, text, inputs...) })
			}
		})
	}
	t.Run("winograd", func(t *testing.T) {
		text, _ := winogradProgram(1, "3x3", "")
		e2e.Case{Source: text, Tolerance: &array.Tolerance{Abs: 1e-4}}.Run(t)
	})
}
