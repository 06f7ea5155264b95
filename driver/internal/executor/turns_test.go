package executor

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// In each shader some invocations spin until others, which wait further on, have made progress.
func TestSpinning(t *testing.T) {
	const groups, size = 4, 16
	for _, c := range []struct {
		name, body string
		want       func(i uint32) uint32
	}{
		{"lock", `while (atomicCompSwap(x[0], 0, 1) != 0) {} atomicAdd(y[0], G); atomicExchange(x[0], 0);`,
			func(i uint32) uint32 { return map[uint32]uint32{0: 63 * 32}[i] }},
		{"chain of workgroups", `uint w = G / 16, before = 1;
			if (L == 0 && w > 0) { bool done = false; while (!done) { before = atomicOr(x[w - 1], 0); if (before != 0) done = true; } }
			if (L == 0) { s[0] = before; atomicExchange(x[w], 3 * before); }
			barrier(); y[G] = s[0] + L;`,
			func(i uint32) uint32 { return []uint32{1, 3, 9, 27}[i/size] + i%size }},
		{"barriers in a loop", `uint sum = 0;
			for (uint trip = 1; trip <= 3; trip++) {
				if (L < 8) { while (atomicOr(x[G / 16], 0) < trip) {} }
				if (L == 15) atomicAdd(x[G / 16], 1);
				s[L] = L * trip; barrier(); sum += s[15 - L]; barrier();
			}
			y[G] = sum;`,
			func(i uint32) uint32 { return 6 * (15 - i%size) }},
		{"whole subgroups", `if (L == 0) { while (atomicOr(x[G / 16], 0) == 0) {} }
			if (L == 9) atomicExchange(x[G / 16], 1);
			y[G] = subgroupAdd(L);`,
			func(i uint32) uint32 { return 6 + i%size/4*16 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			module := glsl(t, size, "shared uint s[16]; void main() { "+c.body+" }")
			check(t, 4, module, groups, size, slices.Repeat([]uint32{0}, groups), table(groups*size, c.want))
		})
	}
}

// Each workgroup waits until all have arrived, in one lane or in all.
func TestWaitingForLaterWorkgroups(t *testing.T) {
	const groups, size = 24, 128
	for _, wait := range []string{
		"if (L == 0) { while (atomicOr(x[0], 0) < 24) {} }",
		"while (atomicOr(x[0], 0) < 24) {}",
	} {
		module := glsl(t, size, "void main() { if (L == 0) atomicAdd(x[0], 1); barrier(); "+wait+" barrier(); y[G] = atomicOr(x[0], 0); }")
		r := newRig(t, Options{})
		y := r.buffer(groups * size)
		require.NoError(t, r.submit(r.launch(module, groups, size, r.buffer(1, 0), y)))
		assert.Equal(t, slices.Repeat([]uint32{groups}, groups*size), r.read(y))

		r = newRig(t, Options{Sanitize: true})
		err := r.submit(r.launch(module, groups, size, r.buffer(1, 0), r.buffer(groups*size)))
		assert.ErrorContains(t, err, "endless wait: invocation (0,0,0) of workgroup (0,0,0)")
	}
}

// These loops keep their registers, or their memory, the same from trip to trip, and still end.
func TestLongLoopsAreNoWaits(t *testing.T) {
	for _, loop := range []string{"while (x[G] < 100000) { x[G]++; }", "for (uint i = 0; i < 100000 + x[G]; i++) {} x[G] = 100000;"} {
		check(t, 4, glsl(t, 1, "void main() { "+loop+" y[G] = x[G]; }"), 2, 1, []uint32{0, 0}, []uint32{100000, 100000})
	}
}
