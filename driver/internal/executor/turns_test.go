package executor

import (
	"slices"
	"testing"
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
