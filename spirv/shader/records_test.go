package shader_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/target"
)

// records returns a structured array whose fields all have four bytes, given as floats.
func records(t *testing.T, descr, shape string, numbers ...float32) *array.Array {
	header := "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}"
	file := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
	a, err := array.DecodeNPY(append(file, array.Of(numbers).Data...))
	require.NoError(t, err)
	return a
}

const particles = `
	struct Particle { vec3 at; vec2 speed; };
	layout(binding = 0) buffer Data { Particle p[]; };
	layout(binding = 1) uniform Step { float dt[2]; };
	void main() { p[gl_WorkGroupID.x].at.xy += p[gl_WorkGroupID.x].speed * dt[1]; }`

func TestStructuredInputs(t *testing.T) {
	pass := compile(t, particles).Load(devices.Get(t, "swiftshader"))
	defer pass.Close()
	for descr, c := range map[string][2][]float32{
		"[('at', '<f4', (3,)), ('speed', '<f4', (2,))]":                 {{1, 2, 3, 4, 5, 0, 0, 9, 1, 1}, {41, 52, 3, 4, 5, 10, 10, 9, 1, 1}},
		"[('speed', '<f4', (2,)), ('pad', '<f4'), ('at', '<f4', (3,))]": {{4, 5, 7, 1, 2, 3, 1, 1, 7, 0, 0, 9}, {4, 5, 7, 41, 52, 3, 1, 1, 7, 10, 10, 9}},
		"[('f0', '<f4', (3,)), ('f1', '<f4', (2,))]":                    {{1, 2, 3, 4, 5, 0, 0, 9, 1, 1}, {41, 52, 3, 4, 5, 10, 10, 9, 1, 1}},
		"[('at', '<f4', (4,)), ('speed', '<f4', (4,))]":                 {{1, 2, 3, 7, 4, 5, 7, 7, 0, 0, 9, 7, 1, 1, 7, 7}, {41, 52, 3, 7, 4, 5, 7, 7, 10, 10, 9, 7, 1, 1, 7, 7}},
	} {
		data, step := records(t, descr, "(2,)", c[0]...), records(t, "[('dt', '<f4', (2,))]", "()", 0, 10)
		require.NoError(t, pass.Run(t.Context(), shader.Launch{Grid: [3]int{2}, Inputs: []*array.Array{data, step}}), descr)
		assert.Equal(t, array.Of(c[1]).Data, data.Data, descr)
	}
}

func TestStructuredInputsThatDoNotSuit(t *testing.T) {
	s := compile(t, particles)
	for descr, want := range map[string]string{
		"[('at', '<i4', (3,)), ('speed', '<f4', (2,))]": "the field at is int32, and its member needs float32",
		"[('speed', '<f4', (4,)), ('at', '<f4', (4,))]": "the field speed has the shape [4], and its member is vector<2xf32>",
		"[('at', '<f4', (3,))]":                         "no field gives the member speed",
		"[('a', '<f4', (5,))]":                          "the field a is not a member of struct<Particle>, which has at, speed",
	} {
		data := records(t, descr, "(0,)")
		data = records(t, descr, "(2,)", make([]float32, data.Record.Size/2)...)
		_, _, err := s.Program(target.SwiftShader(), shader.Launch{Inputs: []*array.Array{data}, Zeros: true})
		assert.ErrorContains(t, err, want)
	}
}

func TestRecordsOfVectors(t *testing.T) {
	s := compile(t, `layout(binding = 0) buffer Data { vec3 v[]; }; void main() { v[1] += v[0]; }`)
	for _, descr := range []string{"[('v', '<f4', (3,))]", "[('x', '<f4'), ('y', '<f4'), ('z', '<f4')]"} {
		got := run(t, devices.Soft(t, soft.Options{}), s, shader.Launch{Inputs: []*array.Array{records(t, descr, "(2,)", 1, 2, 3, 10, 20, 30)}})
		assert.Equal(t, array.Of([]float32{1, 2, 3, 11, 22, 33}).Data, got[0].AsSaved().Data, descr)
	}
	split := records(t, "[('a', '<f4', (2,)), ('b', '<f4')]", "(2,)", 1, 2, 3, 10, 20, 30)
	_, _, err := s.Program(target.SwiftShader(), shader.Launch{Inputs: []*array.Array{split}})
	assert.ErrorContains(t, err, "the records do not suit")
}
