package shader_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/spvgentest"
)

func printed(t *testing.T, device *driver.Device, env, source string, launch shader.Launch) (string, error) {
	path := filepath.Join(t.TempDir(), "print.comp")
	require.NoError(t, os.WriteFile(path, []byte("#version 450\n#extension GL_EXT_debug_printf : enable\n"+source), 0o644))
	s := read(t, spvgentest.GLSL(t, path, "--target-env", env))
	p, _, err := s.Program(device.Target(), launch)
	require.NoError(t, err)
	spvtest.ValidateSPIRV(t, p.SPIRV)
	var text strings.Builder
	pass := s.Load(device)
	defer pass.Close()
	pass.SetOutput(&text)
	err = pass.Run(t.Context(), launch)
	return text.String(), err
}

func TestPrintf(t *testing.T) {
	const source = `layout(local_size_x = 2) in;
		layout(binding = 0) buffer Data { float x[]; };
		void show(uint i) { debugPrintfEXT("x[%u] = %.1f\n", i, x[i]); }
		void main() {
			uint i = gl_GlobalInvocationID.y * 2 + gl_GlobalInvocationID.x;
			for (uint k = 0; k < i && k < x[3]; k++) show(k);
			if (i != 2) debugPrintfEXT("%v2d %d %1.0v3f", ivec2(i, -1), i == 1, vec3(i));
		}`
	const want = "0, -1 0 0, 0, 0\nx[0] = 0.5\n1, -1 1 1, 1, 1\nx[0] = 0.5\nx[1] = 1.5\nx[0] = 0.5\nx[1] = 1.5\n3, -1 0 3, 3, 3\n"
	test := func(t *testing.T, device *driver.Device) {
		for _, env := range []string{"spirv1.0", "spirv1.3"} {
			got, err := printed(t, device, env, source, shader.Launch{Grid: [3]int{1, 2}, Inputs: arrays(t, "4xf32=0.5,1.5,0,2")})
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
	devices.Each(t, test)
	test(t, devices.Soft(t, soft.Options{Sanitize: true}))
}

func TestPrintfOfOtherWidths(t *testing.T) {
	const source = `#extension GL_EXT_shader_explicit_arithmetic_types : enable
		layout(push_constant) uniform Push { int n; };
		void main() { debugPrintfEXT("%d %u %ld %lx %g %.10f", int8_t(n), uint16_t(n), int64_t(n) << 32, uint64_t(n), float16_t(n), double(n) / 8); }`
	for _, device := range []*driver.Device{devices.Get(t, "lavapipe"), devices.Soft(t, soft.Options{})} {
		got, err := printed(t, device, "spirv1.3", source, shader.Launch{Values: map[string]any{"n": -3}})
		require.NoError(t, err)
		assert.Equal(t, "-3 65533 -12884901888 fffffffffffffffd -3 -0.3750000000\n", got)
	}
}

func TestPrintsBeforeAFault(t *testing.T) {
	const source = `layout(binding = 0) buffer Data { int x[]; };
		void main() { debugPrintfEXT("index %d", x[0]); x[x[0]] = 1; }`
	got, err := printed(t, devices.Soft(t, soft.Options{Sanitize: true}), "spirv1.3", source, shader.Launch{Inputs: arrays(t, "1xi32=99")})
	assert.ErrorContains(t, err, "out of bounds")
	assert.Equal(t, "index 99\n", got)
}
