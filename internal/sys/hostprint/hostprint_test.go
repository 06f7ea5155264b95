package hostprint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
)

func TestElementsPrintAsInC(t *testing.T) {
	for input, want := range map[string]string{
		"f32=100000": "100000", "f32=1234567": "1.23457e+06", "f64=0.00001": "1e-05", "f16=-0": "-0",
		"f32=nan": "nan", "i1=true": "1", "i8=255": "-1", "ui8=255": "255",
	} {
		a, err := array.Parse(input, 0)
		require.NoError(t, err)
		assert.Equal(t, want, Element(a, 0))
	}
}

func TestMemRef(t *testing.T) {
	data, err := array.Parse("3xi32=1,2,3", 0)
	require.NoError(t, err)
	for want, view := range map[string]View{
		"rank = 0 offset = 1 sizes = [] strides = [] data = \n[2]\n":            {Offset: 1},
		"rank = 1 offset = 2 sizes = [3] strides = [-1] data = \n[3,  2,  1]\n": {2, []int64{3}, []int64{-1}},
		"rank = 1 offset = 0 sizes = [0] strides = [1] data = \n[]\n":           {0, []int64{0}, []int64{1}},
	} {
		got, err := MemRef(data, view)
		require.NoError(t, err)
		assert.Equal(t, "Unranked Memref base@ = 0x0 "+want, got)
	}
	_, err = MemRef(data, View{Offset: 3})
	assert.ErrorContains(t, err, "element 3 of a buffer of 3")
}
