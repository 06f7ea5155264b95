package executor

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/target"
)

// runStrictly returns the y of a shader on a GPU with subgroups of 16 that promises nothing.
func runStrictly(t *testing.T, groups, invocations int, source string, x ...uint32) []uint32 {
	gpu := target.Portable()
	gpu.SubgroupSize = 16
	r := newRig(t, Options{Target: gpu, Strict: true})
	y := r.buffer(groups * invocations)
	require.NoError(t, r.submit(r.launch(glsl(t, invocations, source), groups, invocations, r.buffer(len(x), x...), y)))
	return r.read(y)
}

func TestStrictArithmetic(t *testing.T) {
	const nearOne = 1 + 0x1p-12
	for _, c := range []struct {
		body       string
		a, b, want float32
	}{
		{"r = floor(a / b);", 41, 41, 0},
		{"r = a / b;", 3e38, 3e38, 0},
		{"precise float s = fma(a, a, b); r = s;", nearOne, -(1 + 0x1p-11), 0},
		{"r = a * a + b;", nearOne, -(1 + 0x1p-11), 0x1p-24},
		{"precise float s = a * a + b; r = s;", nearOne, -(1 + 0x1p-11), 0},
		{"r = a * b;", 1e-40, 1e30, 0},
		{"r = abs(exp2(a) - 1024) / 0.0001220703125; r = round(r);", 10, 0, 22},
		{"r = float(sqrt(a) == b);", 49, 7, 0},
		{"r = float(isnan(a) || isinf(b));", float32(math.NaN()), float32(math.Inf(1)), 0},
		{"r = unpackHalf2x16(packHalf2x16(vec2(a))).x;", 2051, 0, 2050},
		{"r = float((1u << uint(a)) > 2u);", 33, 0, 1},
	} {
		y := runStrictly(t, 1, 1, "void main() { float a = uintBitsToFloat(x[0]), b = uintBitsToFloat(x[1]), r; "+c.body+" y[0] = floatBitsToUint(r); }",
			math.Float32bits(c.a), math.Float32bits(c.b))
		assert.Equal(t, c.want, math.Float32frombits(y[0]), c.body)
	}
}

func TestStrictOrder(t *testing.T) {
	const groups, size = 5, 32
	tickets := runStrictly(t, groups, size, "void main() { y[G] = atomicAdd(x[0], 1); }", 0)
	assert.Equal(t, table(groups*size, func(i uint32) uint32 { return i }), slices.Sorted(slices.Values(tickets)), "each runs once")
	assert.Greater(t, tickets[0], tickets[size-1], "subgroups are not in order")

	const exchange = "shared uint s[32]; void main() { s[L] = L; WAIT y[G] = s[31 - L]; }"
	want := table(size, func(i uint32) uint32 { return 31 - i })
	assert.Equal(t, want, runStrictly(t, 1, size, "#define WAIT barrier();\n"+exchange, 0))
	assert.Contains(t, runStrictly(t, 1, size, "#define WAIT\n"+exchange, 0), uint32(math.MaxUint32))
}

func TestStrictIdleLanes(t *testing.T) {
	y := runStrictly(t, 1, 16, "void main() { y[G] = subgroupShuffleXor(L, gl_SubgroupSize / 2); }", 0)
	assert.Equal(t, slices.Repeat([]uint32{math.MaxUint32}, 16), y)
}

func TestStrictLanesMayWaitForOthers(t *testing.T) {
	y := runStrictly(t, 1, 32, `shared uint s[32]; void main() {
		s[L] = L; barrier();
		uint first = s[31 - L];
		if (L == 0) { while (atomicOr(x[0], 0) == 0) {} }
		if (L == 31) atomicExchange(x[0], 1);
		barrier(); s[L] = 2 * first; barrier();
		y[G] = s[31 - L];
	}`, 0)
	assert.Equal(t, table(32, func(i uint32) uint32 { return 2 * i }), y)
}
