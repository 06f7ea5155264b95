package standalone_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/standalone"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/target"
)

// eachTranslated has translate turn shaders into another language and back, and checks what they then compute.
func eachTranslated(t *testing.T, to *target.Target, translate func(t *testing.T, from, back string)) {
	through := func(t *testing.T, s *abi.Shader) {
		from, back := filepath.Join(t.TempDir(), "k.spv"), filepath.Join(t.TempDir(), "k.spv")
		require.NoError(t, os.WriteFile(from, spvbin.Bytes(s.Program.SPIRV), 0o600))
		translate(t, from, back)
		data, err := os.ReadFile(back)
		require.NoError(t, err)
		s.Program.SPIRV = spvtest.Words(t, data)
	}
	eachSample(t, func(t *testing.T, sample sample) {
		s := mustCompile(t, sample.source, to, standalone.Options{})
		through(t, s)
		sample.check(t, devices.Soft(t, soft.Options{}), s)
	})
	// These have NaNs, infinities and products of 64 bits.
	names := []string{"bits", "cmpf", "i64", "min_max_nan"}
	conformance.Each(t, "numeric/[bcim]*", func(t *testing.T, c conformance.Case) {
		if !slices.ContainsFunc(names, func(name string) bool { return filepath.Base(c.Path) == name+".mlir" }) {
			return
		}
		s, args := mustCompile(t, string(c.Text), to, standalone.Options{}), c.Inputs(t)
		through(t, s)
		c.Check(t, args, dispatch(t, devices.Soft(t, soft.Options{}), s, args))
	})
}

func TestSPIRVCross(t *testing.T) {
	eachTranslated(t, target.Portable(), func(t *testing.T, from, back string) {
		assert.Contains(t, string(spvtest.Run(t, nil, "spirv-cross", from, "--msl")), "kernel void main0")
		hlsl := spvtest.Run(t, nil, "spirv-cross", from, "--hlsl", "--shader-model", "60")
		spvtest.Run(t, hlsl, "glslangValidator", "--stdin", "-D", "-V", "-S", "comp", "-e", "main", "-o", back)
		glsl := spvtest.Run(t, nil, "spirv-cross", from, "--vulkan-semantics")
		spvtest.Run(t, glsl, "glslangValidator", "--stdin", "-S", "comp", "--target-env", "vulkan1.1", "-o", back)
	})
}

func TestNaga(t *testing.T) {
	to, err := target.Load("webgpu")
	require.NoError(t, err)
	eachTranslated(t, to, func(t *testing.T, from, back string) {
		spvtest.Run(t, nil, "naga", from, from+".wgsl")
		spvtest.Run(t, nil, "naga", from+".wgsl", back)
	})
}
