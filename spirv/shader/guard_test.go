package shader_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/glsl"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/target"
)

// attempt runs a body once, with x[0] set to n, and returns x.
func attempt(t *testing.T, device *driver.Device, body string, n int) (*array.Array, error) {
	s := read(t, spvbin.Bytes(spvtest.CompileGLSL(t, "main", `#version 450
		layout(local_size_x = 1) in;
		layout(binding = 0) buffer X { int x[]; };
		struct Pair { vec4 v; int rows[3][5]; };
		shared int s[64];
		shared Pair pairs[2];
		int global[7];
		void put(inout int a[9], int i) { a[i] = 1; }
		void main() { int n = x[0]; `+body+" }")))
	p, args, err := s.Program(device.Target(), shader.Launch{Grid: [3]int{1, 1, 1}, Inputs: arrays(t, fmt.Sprintf("4xi32=%d,0,0,0", n))})
	require.NoError(t, err)
	spvtest.ValidateSPIRV(t, p.SPIRV)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	_, err = exe.Call(t.Context(), args...)
	return args[0], err
}

func TestStrayIndices(t *testing.T) {
	for _, body := range []string{
		"s[n] = 1; x[1] = s[n];",
		"atomicExchange(s[n], 1); x[1] = s[n];",
		"pairs[n].rows[n][n] = 1; pairs[n].v[n] = 1; x[1] = pairs[n].rows[n][n] * int(pairs[n].v[n]);",
		"global[n] = 1; x[1] = global[n];",
		"int a[9]; put(a, n); x[1] = a[n];",
		"mat3 m; m[n][n] = 1; x[1] = int(m[n][n]);",
		"atomicAdd(x[n], 1); x[1] = 1;",
	} {
		t.Run(body, func(t *testing.T) {
			devices.Each(t, func(t *testing.T, device *driver.Device) {
				for _, n := range []int{100_000_000, -100_000_000} {
					x, err := attempt(t, device, body, n)
					require.NoError(t, err)
					assert.EqualValues(t, 1, x.Int(1))
				}
			})
			_, err := attempt(t, devices.Soft(t, soft.Options{Sanitize: true}), body, 100_000_000)
			assert.ErrorContains(t, err, "out of bounds")
		})
	}
}

func TestLongLoopIsRightOrFails(t *testing.T) {
	const body = "for (int i = 0; i < n; i++) { x[1] += 1; if (x[2] == 1) return; }"
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		for _, n := range []int{60_000, 70_000, 5} {
			x, err := attempt(t, device, body, n)
			if budget := device.Target().LoopBudget; budget > 0 && n > budget {
				assert.ErrorContains(t, err, "ends loops early")
				continue
			}
			require.NoError(t, err)
			assert.EqualValues(t, n, x.Int(1))
		}
	})
}

// Lanes that only fill up a subgroup read zeros, so they would search for ever.
func TestPaddingLanesSpendNoLoopBudget(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		x, err := attempt(t, device, "int i = 3; while (x[i & 3] != 5) i--; for (; i < n; i++) x[1] += 1;", 5)
		require.NoError(t, err)
		assert.EqualValues(t, 5, x.Int(1))
	})
}

func TestFunctionsOfHalves(t *testing.T) {
	s := compile(t, `#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
		layout(binding = 0) buffer X { float16_t x; };
		void main() { x = sin(x) + exp(x) + log(x); }`)
	got := must(t, devices.Get(t, "lavapipe"), s, shader.Launch{Inputs: arrays(t, "1xf16=1")})
	assert.InDelta(t, math.Sin(1)+math.E, got[0].Float(0), 0.01)
}

func TestValueNeedsALength(t *testing.T) {
	s := read(t, glsl.Assemble(t, strings.Replace(variablePointers, "OpReturn", "%all = OpLoad %block %var  OpReturn", 1)))
	_, _, err := s.Program(target.Lavapipe(), shader.Launch{})
	assert.ErrorContains(t, err, "a length elsewhere")
}
