package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/spvgentest"
)

func TestEdit(t *testing.T) {
	edited, err := edit(spvgentest.GLSL(t, "testdata/roots.comp"))
	require.NoError(t, err)
	s, err := shader.Read(edited)
	require.NoError(t, err)
	require.Equal(t, 1, s.Bindings[0].Set)

	data := array.Of([]float32{9, -4, -1}, 3)
	roots := s.Load(spvgentest.SwiftShader(t))
	require.NoError(t, roots.Run(t.Context(), shader.Launch{Inputs: []*array.Array{data}}))
	spvgentest.Near(t, data, array.Of([]float32{3, 0, 0}, 3), array.Tolerance{Rel: 1e-6})
}
