package executor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/target"
)

// Each shader runs as two workgroups of 8. x has 16 words, and y has 16 that were never written.
func TestSanitizer(t *testing.T) {
	for _, c := range []struct{ name, body, want string }{
		{"load beyond a buffer", `y[G] = x[G + 1];`, `out of bounds: invocation \(7,0,0\) of workgroup \(1,0,0\).* offset 64 `},
		{"store before a buffer", `y[int(G) - 1] = 1;`, `out of bounds: invocation \(0,0,0\) of workgroup \(0,0,0\).* offset -4 `},
		{"shared index", `s[L + 1] = 1;`, `out of bounds: .* index 8 where s has 8`},
		{"inner index", `uint a[4][4]; a[0][L] = 1;`, `out of bounds: invocation \(4,0,0\).* index 4 where a has 4`},
		{"uninitialized buffer", `x[G] = y[G] * 3;`, `uninitialized memory: .* stores a value`},
		{"uninitialized shared memory", `if (G < 8) s[L] = 1; barrier(); y[G] = s[L];`, `uninitialized memory: .* of workgroup \(1,0,0\).* of s `},
		{"uninitialized variable", `uint v; if (L > 0) v = 1; if (v > 0) y[G] = 1;`, `uninitialized memory: .* branches on .* of v `},
		{"uninitialized address", `uint v = x[y[G] & 3];`, `uninitialized memory: .* forms an address`},
		{"uninitialized atomic", `atomicAdd(y[0], 1);`, `uninitialized memory: .* updates`},
		{"taint through memory", `s[L] = y[G]; barrier(); x[G] = s[7 - L];`, `uninitialized memory: .* stores a value`},
		{"taint through a sum", `x[G] = subgroupAdd(L == 3 ? s[0] : 1);`, `uninitialized memory: invocation \(0,0,0\)`},
		{"shuffle from an idle lane", `if (L < 4) y[G] = subgroupShuffleXor(L, 4);`, `uninitialized value: .* not running`},
		{"stores in a workgroup", `s[L / 2] = L;`, `data race within a workgroup: invocation \(1,0,0\).* by invocation \(0,0,0\)`},
		{"load after store", `s[L] = L; y[G] = s[7 - L];`, `data race within a workgroup: .* stores a value`},
		{"store after load", `s[L] = L; barrier(); uint v = s[7 - L]; s[L] = 0; y[G] = v;`, `data race within a workgroup: .* stores a value`},
		{"barrier without buffers", `x[G] = L; barrier(); y[G] = x[G ^ 1];`, `data race within a workgroup`},
		{"stores of two workgroups", `y[L] = G;`, `data race between workgroups: invocation \(0,0,0\) of workgroup \(1,0,0\)`},
		{"load of an earlier workgroup", `if (G < 8) y[G] = x[L]; else x[L] = 0;`, `data race between workgroups: .* of workgroup \(0,0,0\)`},
		{"load of a later workgroup", `if (G >= 8) y[G] = x[L]; else x[L] = 0;`, `data race between workgroups: .* of workgroup \(1,0,0\)`},
		{"load beside atomics", `atomicAdd(x[0], 1); y[G] = x[0];`, `data race within a workgroup: .* the atomic`},
		{"barrier in a branch", `if (L < 5) barrier();`, `divergent barrier: .* waits for invocation \(5,0,0\)`},
		{"barrier after a return", `if (L == 2) return; barrier();`, `divergent barrier: .* waits for invocation \(2,0,0\)`},
		{"barrier in a loop", `for (uint i = 0; i <= L; i++) barrier();`, `divergent barrier`},

		{"barriers", `s[L] = L; barrier(); x[G] = s[7 - L]; memoryBarrierBuffer(); barrier(); y[G] = x[G ^ 1];`, ""},
		{"subgroup barrier", `s[L] = L; subgroupBarrier(); y[G] = s[7 - L];`, ""},
		{"atomics", `atomicAdd(x[0], 1); atomicMax(x[0], G);`, ""},
		{"dead loads", `uint a = x[(G + 1) % 16], b = y[G]; x[G] = mix(a + b, 1, G < 16);`, ""},
		{"masked bits", `y[G] = (s[L] << 8 | 5) + 1 & 255;`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			module := glsl(t, 8, "shared uint s[8]; void main() { "+c.body+" }")
			r := newRig(t, Options{Sanitize: true})
			err := r.submit(r.launch(module, 2, 8, r.buffer(16, table(16, scrambled)...), r.buffer(16)))
			if c.want == "" {
				require.NoError(t, err)
				return
			}
			require.Error(t, err)
			assert.Regexp(t, "^kernel main: "+c.want, err.Error())

			r = newRig(t, Options{})
			assert.NoError(t, r.submit(r.launch(module, 1, 8, r.buffer(4), r.buffer(4))), "without the sanitizer")
		})
	}
}

func TestBarrierBetweenDispatches(t *testing.T) {
	module := glsl(t, 8, `void main() { y[G] = x[G] + 1; }`)
	for name, second := range map[string]func(r rig, a, b, c hal.Range) hal.Command{
		"read after write":  func(r rig, _, b, c hal.Range) hal.Command { return r.launch(module, 1, 8, b, c) },
		"write after read":  func(r rig, a, _, c hal.Range) hal.Command { return r.launch(module, 1, 8, c, a) },
		"write after write": func(r rig, _, b, c hal.Range) hal.Command { return r.launch(module, 1, 8, c, b) },
		"copy": func(_ rig, _, b, c hal.Range) hal.Command {
			return hal.Command{Kind: hal.Copy, Ranges: []hal.Range{c, b}}
		},
		"fill": func(_ rig, a, _, _ hal.Range) hal.Command {
			return hal.Command{Kind: hal.Zero, Ranges: []hal.Range{a}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, ones := newRig(t, Options{Sanitize: true}), table(8, scrambled)
			a, b, c := r.buffer(8, ones...), r.buffer(8), r.buffer(8, ones...)
			first, next := r.launch(module, 1, 8, a, b), second(r, a, b, c)
			require.ErrorContains(t, r.submit(first, next), "missing barrier between dispatches")
			next.Barrier = true
			require.NoError(t, r.submit(first, next))
		})
	}
}

func TestLoopBudget(t *testing.T) {
	module := glsl(t, 1, `void main() { for (uint i = 0; i < x[0]; i++) y[0] = i; }`)
	r := newRig(t, Options{Target: target.Lavapipe(), Sanitize: true})
	require.NoError(t, r.submit(r.launch(module, 1, 1, r.buffer(1, 65535), r.buffer(1))))
	require.ErrorContains(t, r.submit(r.launch(module, 1, 1, r.buffer(1, 65536), r.buffer(1))), "loop budget")
}
