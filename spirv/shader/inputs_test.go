package shader_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/target"
)

func compile(t *testing.T, source string) *shader.Shader {
	t.Helper()
	return read(t, spvbin.Bytes(spvtest.CompileGLSL(t, "main", "#version 450\n"+source)))
}

const lights = `
	struct Light { vec3 color; bool on; };
	layout(binding = 0) uniform Scene { float gain; Light lights[2]; layout(row_major) mat2x3 turn; float weights[2]; } scene;
	layout(binding = 1) buffer Out { float y[]; };
	layout(push_constant) uniform Push { int gain; } p;
	void main() {
		y[0] = scene.gain; y[1] = scene.lights[1].color.g; y[2] = float(scene.lights[1].on);
		y[3] = scene.turn[1][0]; y[4] = scene.weights[1]; y[5] = p.gain;
	}`

func TestMembersByName(t *testing.T) {
	type light struct {
		Color [3]float32
		On    bool
	}
	s := compile(t, lights)
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		got := run(t, device, s, shader.Launch{Inputs: arrays(t, "6xf32=9"), Values: map[string]any{
			"scene.gain": 0.5, "lights": []light{{}, {[3]float32{1, 2, 3}, true}}, "Scene.lights[1].color.g": 7,
			"turn": "1 2 3, 4 5 6", "0:0.weights": []any{10, array.BFloat16Of(20)}, "p.gain": -3,
		}})
		assert.Equal(t, arrays(t, "6xf32=0.5,7,1,4,20,-3")[0], got[1])
	})
}

func TestMembersOfWGSL(t *testing.T) {
	from, to := filepath.Join(t.TempDir(), "a.wgsl"), filepath.Join(t.TempDir(), "a.spv")
	require.NoError(t, os.WriteFile(from, []byte(`
		struct Params { gain: f32, shift: vec2<f32> }
		@group(0) @binding(0) var<uniform> params: Params;
		@group(0) @binding(1) var<uniform> bias: f32;
		@group(0) @binding(2) var<storage, read_write> y: array<f32>;
		@compute @workgroup_size(1) fn main() { y[0] = params.gain; y[1] = params.shift.y; y[2] = bias; }`), 0o600))
	spvtest.Run(t, nil, "naga", "-g", from, to)
	data, err := os.ReadFile(to)
	require.NoError(t, err)
	y := arrays(t, "4xf32=9")[0]
	run(t, devices.Get(t, "swiftshader"), read(t, data), shader.Launch{
		Bind: map[string]driver.Value{"y": y}, Values: map[string]any{"gain": 1, "params.shift": "0,2", "bias": 3, "y[3]": 4}})
	assert.Equal(t, arrays(t, "4xf32=1,2,3,4")[0], y)
}

func TestZeros(t *testing.T) {
	s := compile(t, lights)
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		y := arrays(t, "6xf32=9")[0]
		run(t, device, s, shader.Launch{Zeros: true, Bind: map[string]driver.Value{"Out": y}, Values: map[string]any{"weights[1]": 2}})
		assert.Equal(t, arrays(t, "6xf32=0,0,0,0,2,0")[0], y)
		got := run(t, device, s, shader.Launch{Zeros: true, Push: map[string]string{"gain": "4"}})
		assert.Equal(t, 4.0, got[1].Float(5))
	})
}

func TestBadValues(t *testing.T) {
	s := compile(t, lights)
	for want, launch := range map[string]shader.Launch{
		"say which, as in p.gain or scene.gain":           {Values: map[string]any{"gain": 1}},
		`no member "lights[2]"; p has gain; scene has`:    {Values: map[string]any{"lights[2]": 1}},
		"the member lights[1], of type struct<Light>":     {Values: map[string]any{"scene.gain": 1, "lights[0]": "0,0,0,1"}},
		"p.gain: 3000000000 does not fit si32":            {Zeros: true, Values: map[string]any{"p.gain": 3e9}},
		`"0.5" is not a value of type i32`:                {Zeros: true, Values: map[string]any{"p.gain": 0.5}},
		"p.gain: the value is nil":                        {Zeros: true, Values: map[string]any{"p.gain": nil}},
		`takes no binding "y", only: set 0, binding 0`:    {Bind: map[string]driver.Value{"y": arrays(t, "1xf32")[0]}},
		"no input was given for set 0, binding 0 (scene)": {Bind: map[string]driver.Value{"0:1": arrays(t, "1xf32")[0]}},
		"input 0: it is nil":                              {Zeros: true, Inputs: []*array.Array{nil}},
		"negative count":                                  {Grid: [3]int{-1}},
	} {
		_, _, err := s.Program(target.SwiftShader(), launch)
		assert.ErrorContains(t, err, want)
	}
}

const addScaled = `
	layout(binding = 0) readonly buffer X { float x[]; };
	layout(binding = 1) buffer Y { float y[]; };
	layout(push_constant) uniform Push { float a; };
	void main() { uint i = gl_GlobalInvocationID.x; if (i < y.length()) y[i] += a * x[i]; }`

func TestAxesLeftOut(t *testing.T) {
	s := compile(t, addScaled)
	for grid, want := range map[[3]int]string{{}: "2xf32=1,0", {2}: "2xf32=1", {2, 1}: "2xf32=1", {0, 1, 1}: "2xf32=0"} {
		got := run(t, devices.Soft(t, soft.Options{}), s, shader.Launch{Grid: grid, Inputs: arrays(t, "2xf32=1", "2xf32=0"), Values: map[string]any{"a": 1}})
		assert.Equal(t, arrays(t, want)[0], got[1], "%v", grid)
	}
}

func TestPassesChainOnTheDevice(t *testing.T) {
	s := compile(t, addScaled)
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		pass := s.Load(device)
		step := func(x, y driver.Value, groups, a int) error {
			return pass.Run(t.Context(), shader.Launch{Grid: [3]int{groups}, Bind: map[string]driver.Value{"X": x, "Y": y}, Values: map[string]any{"a": a}})
		}
		middle, err := device.NewBuffer(t.Context(), array.F32, 3)
		require.NoError(t, err)
		defer middle.Close()
		x, y := arrays(t, "3xf32=1,2,3")[0], arrays(t, "3xf32=0")[0]
		require.NoError(t, step(x, middle, 3, 1))
		require.NoError(t, step(x, middle, 3, 10))
		require.NoError(t, step(x, middle, 2, 100))
		require.NoError(t, step(middle, y, 3, -1))
		assert.Equal(t, arrays(t, "3xf32=-111,-222,-33")[0], y)
		assert.Equal(t, 1, pass.Variants())

		short := arrays(t, "2xf32=0")[0]
		require.NoError(t, step(middle, short, 3, 1))
		assert.Equal(t, arrays(t, "2xf32=111,222")[0], short)
		require.NoError(t, step(middle, middle, 3, 1))
		require.NoError(t, step(short, short, 1, 1))
		require.NoError(t, step(middle, short, 2, 1))
		assert.Equal(t, arrays(t, "2xf32=444,666")[0], short)
		pass.Close()
		assert.ErrorIs(t, step(x, y, 1, 1), driver.ErrClosed)
	})
}
