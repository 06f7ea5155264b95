package outputs

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
)

func TestToleranceFollowsTheScaleOfTheData(t *testing.T) {
	compare := func(got, want string) error {
		var lists [2][]Output
		for i, text := range []string{got, want} {
			a, err := array.Parse(text, 0)
			require.NoError(t, err)
			lists[i] = []Output{{"result0", a}}
		}
		return Compare(lists[0], lists[1], ReorderedSums)
	}
	assert.NoError(t, compare("4xf32=1000,0.01,inf,nan", "4xf32=1000,0,inf,nan"))
	assert.Error(t, compare("3xf32=1,0.01,inf", "3xf32=1,0,inf"))
	assert.EqualError(t, compare("f32=2e-9", "f32=1e-9"), "result0: element [] is 2e-09, expected 1e-09 (1 of 1 differ)")
}
