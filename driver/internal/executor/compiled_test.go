package executor

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/internal/executor/native/amd64"
	"github.com/spvgen/spvgen/driver/internal/executor/native/spmd"
	"github.com/spvgen/spvgen/driver/internal/executor/translate"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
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
		"for (uint i = G; i != 99; i++) if (x[0] > 5) x[i]++;":                                                      false,
		"while (y[G] > 1) y[G] /= 2;":                                                                               false,
		"for (bool done = false; !done;) if (x[G] == 1) { x[G] = 0; x[G + 1] = 1; done = true; }":                   true,
		"for (uint i; (i = atomicAdd(x[0], 1)) < 99;) y[i] = x[1] = i;":                                             false,
		"while (atomicAdd(x[0], 1) != 0) {} y[0]++; x[0] = 0;":                                                      true,
		"uint i = G; while (atomicCompSwap(x[i], 0, 1) != 0) i = (i + 1) % 99; y[i] = G;":                           false,
		"uint i = G; while (atomicCompSwap(x[i], 0, 1) != 0) i = (i + 1) % 9; y[i]++; x[i] = 0;":                    true,
		"uint i = G; while (x[i] != i) i = x[i]; x[G] = i;":                                                         false,
	} {
		p, err := newRig(t, Options{}).pipeline(glsl(t, 64, "void main() {"+source+"}"), 64)
		require.NoError(t, err)
		require.Equal(t, waits, p.(*pipeline).compiled == nil, source)
		p.Release()
	}
}

func TestNestedArraysAndCommonArithmeticNeedNoHost(t *testing.T) {
	for _, source := range []string{
		"struct P { uint a[7], b; }; layout(binding = 0) buffer Z { P z[]; }; void main() { y[G] = z[G].a[L]; }",
		"layout(binding = 0) buffer Z { dvec4 z[][3]; }; void main() { z[G][L][y[0]] = 1; }",
		"struct P { uvec3 v[2]; uint b; }; shared P s[64]; void main() { s[L].v[x[0]].y = 1; y[G] = s[x[1]].v[L].y; }",
		"void main() { y[G] = uint(float(uint64_t(x[G]) * x[0] % uint64_t(uintBitsToFloat(x[1])))); }",
		"void main() { float16_t h = float16_t(x[G]); y[G] = bitfieldReverse(uint(fma(h, h, h))); }",
		"void main() { int e; float whole; y[G] = uint(ldexp(radians(frexp(modf(x[G], whole), e)), e) + fract(double(x[G]))); }",
	} {
		module, _, err := spvbin.DecodeWords(glsl(t, 64, source))
		require.NoError(t, err)
		kernel := &program.Kernel{Name: "main", WorkgroupSize: [3]int{64, 1, 1}, Bindings: []program.Binding{{Binding: 0}, {Binding: 1}}}
		translated, err := translate.Kernel(module, translate.Options{Kernel: kernel, SubgroupSize: amd64.AVX2.Lanes})
		require.NoError(t, err)
		wave, err := spmd.Lower(translated, amd64.AVX2)
		require.NoError(t, err)
		require.Empty(t, wave.Services, source)
	}
}
