package program

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
)

func TestParametersStayReadable(t *testing.T) {
	p, err := Load("testdata/v2-parameters.spv")
	require.NoError(t, err)
	require.Len(t, p.Globals, 2)
	assert.Equal(t, Global{Name: "total", Size: 256, Mutable: true, Parameter: &Parameter{Name: "total", DType: array.F32, Shape: []int{64}}}, p.Globals[0])
	layout := &Layout{Sizes: []int64{1, 32, 64}, Strides: []int64{2048, 1, 32}}
	assert.Equal(t, &Parameter{Name: "w", DType: array.F32, Shape: []int{64, 32}, Layout: layout}, p.Globals[1].Parameter)
	files, err := p.Encode()
	require.NoError(t, err)
	assert.Contains(t, string(files.Plan), `"version": 2`)

	for want, bad := range map[string]Layout{
		"cannot have this layout": {Sizes: []int64{2048}},
		"reaches too far":         {Sizes: []int64{2048}, Strides: []int64{1 << 62}},
		"negative size":           {Sizes: []int64{-1, -2048}, Strides: []int64{1, 1}},
		"it takes 16384 bytes":    {Sizes: []int64{4096}, Strides: []int64{1}},
	} {
		p.Globals[1].Parameter.Layout = &bad
		assert.ErrorContains(t, p.Validate(), want)
	}
}
