package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/spvgentest"
)

func TestSaxpy(t *testing.T) {
	saxpy, err := loadSaxpy(spvgentest.SwiftShader(t))
	require.NoError(t, err)
	x := array.Of([]float32{1, 2, 3}, 3)
	results, err := saxpy.Call(t.Context(), array.Of([]float32{0.1}), x, x)
	require.NoError(t, err)
	spvgentest.Near(t, results[0], array.Of([]float32{1.1, 2.2, 3.3}, 3), array.Tolerance{Rel: 1e-6})
}
