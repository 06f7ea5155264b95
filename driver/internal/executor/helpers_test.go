package executor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/program"
)

// glsl compiles a shader that has the input buffer x and the output buffer y.
func glsl(t *testing.T, invocations int, source string) []uint32 {
	header := "#version 450\n"
	for _, name := range []string{"basic", "vote", "ballot", "arithmetic", "shuffle", "shuffle_relative", "clustered", "quad"} {
		header += "#extension GL_KHR_shader_subgroup_" + name + " : enable\n"
	}
	return spvtest.CompileGLSL(t, "main", fmt.Sprintf(`%s
		#extension GL_EXT_shader_explicit_arithmetic_types : enable
		layout(local_size_x = %d) in;
		layout(binding = 0) buffer X { uint x[]; };
		layout(binding = 1) buffer Y { uint y[]; };
		#define G gl_GlobalInvocationID.x
		#define L gl_LocalInvocationID.x
		%s`, header, invocations, source))
}

// rig drives a backend directly, so that a test can give it commands that the driver would not.
type rig struct {
	t *testing.T
	hal.Backend
}

func newRig(t *testing.T, options Options) rig {
	b, err := Open(options)
	require.NoError(t, err)
	return rig{t, b}
}

// buffer returns a buffer of n words, which starts with those given.
func (r rig) buffer(n int, words ...uint32) hal.Range {
	b, err := r.NewBuffer(int64(4*n), false)
	require.NoError(r.t, err)
	require.NoError(r.t, b.Write(0, spvbin.Bytes(words)))
	return hal.Range{Buffer: b, Size: int64(4 * n)}
}

func (r rig) read(from hal.Range) []uint32 {
	data := make([]byte, from.Size)
	require.NoError(r.t, from.Buffer.Read(0, data))
	return spvtest.Words(r.t, data)
}

func (r rig) pipeline(module []uint32, invocations int) (hal.Pipeline, error) {
	bindings := []program.Binding{{Binding: 0}, {Binding: 1}}
	return r.NewPipeline(&program.Kernel{Name: "main", WorkgroupSize: [3]int{invocations, 1, 1}, Bindings: bindings}, module)
}

func (r rig) launch(module []uint32, groups, invocations int, x, y hal.Range) hal.Command {
	p, err := r.pipeline(module, invocations)
	require.NoError(r.t, err)
	return hal.Command{Pipeline: p, Groups: [3]uint32{uint32(groups), 1, 1}, Ranges: []hal.Range{x, y}}
}

func (r rig) submit(commands ...hal.Command) error {
	batch, err := r.Record(commands, false)
	require.NoError(r.t, err)
	return batch.Submit(r.t.Context())
}

// check runs a shader with and without the sanitizer, on x and a cleared y.
func check(t *testing.T, subgroupSize int, module []uint32, groups, invocations int, x, want []uint32) {
	t.Helper()
	device := Target()
	device.SubgroupSize = subgroupSize
	for _, sanitize := range []bool{false, true} {
		r := newRig(t, Options{Target: device, Sanitize: sanitize})
		y := r.buffer(len(want), make([]uint32, len(want))...)
		require.NoError(t, r.submit(r.launch(module, groups, invocations, r.buffer(len(x), x...), y)))
		require.Equal(t, want, r.read(y), "sanitize: %v", sanitize)
	}
}

func table(n int, f func(i uint32) uint32) []uint32 {
	words := make([]uint32, n)
	for i := range words {
		words[i] = f(uint32(i))
	}
	return words
}

func scrambled(i uint32) uint32 { return (i + 1) * 2654435761 >> 20 }
