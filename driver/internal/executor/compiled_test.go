package executor

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyKernelsThatMayWaitAreInterpreted(t *testing.T) {
	if processor().Lanes == 0 {
		t.Skip("no code is compiled for this processor")
	}
	for source, waits := range map[string]bool{
		"while (atomicCompSwap(x[0], 0, 1) != 0) {} y[0]++; atomicExchange(x[0], 0);":                          true,
		"for (bool done = false; !done;) if (atomicExchange(x[0], 1) == 0) { y[0]++; done = true; x[0] = 0; }": true,
		"for (uint i = 0; i < 9;) if (atomicExchange(x[0], 1) == 0) { i++; x[0] = 0; }":                        true,
		"uint old; do { old = x[0] & ~1; } while (atomicCompSwap(x[0], old, old | 1) != old); x[0] = old;":     true,
		"uint old; do { old = x[0]; } while (atomicCompSwap(x[0], old, old * 3) != old);":                      false,
		"while (x[1] < G) {} x[1]++;": true,
		"uint seen = x[0], old; do { old = seen; seen = atomicCompSwap(x[0], old, old * 3); } while (seen != old);": false,
		"for (uint i = 0; i < 9; i++) if (atomicAdd(x[0], 1) > 5) y[G]++;":                                          false,
		"for (uint i = 0; i < y[0]; i++) if (x[i] > 5) x[G]++;":                                                     false,
		"uint i = G; while (x[i] != i) i = x[i]; x[G] = i;":                                                         false,
	} {
		p, err := newRig(t, Options{}).pipeline(glsl(t, 64, "void main() {"+source+"}"), 64)
		require.NoError(t, err)
		require.Equal(t, waits, p.(*pipeline).compiled == nil, source)
		p.Release()
	}
}
