package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/testenv"
)

func TestMain(m *testing.M) {
	actAsChild()
	os.Exit(m.Run())
}

func need(t *testing.T, g gpu) {
	if err := g.missing(); err != nil {
		testenv.Missing(t, "%v", err)
	}
}

// compiled returns the kernels of the programs in bench that match some patterns.
func compiled(t *testing.T, g gpu, patterns ...string) []kernel {
	need(t, g)
	var paths []string
	for _, pattern := range patterns {
		found, err := filepath.Glob(spvtest.Path("bench/" + pattern + ".mlir"))
		require.NoError(t, err)
		require.NotEmpty(t, found)
		paths = append(paths, found...)
	}
	dump, err := g.compile(paths, g.dumps...)
	require.NoError(t, err)
	kernels := g.kernels(dump)
	require.GreaterOrEqual(t, len(kernels), len(paths))
	return kernels
}

func TestRADVTakesTheConformanceCases(t *testing.T) {
	var paths []string
	conformance.Each(t, "*/*", func(_ *testing.T, c conformance.Case) {
		if c.Directive("expect-error") == "" {
			paths = append(paths, c.Path)
		}
	})
	for _, g := range []gpu{polaris, navi21} {
		t.Run(g.name, func(t *testing.T) {
			t.Parallel()
			need(t, g)
			dump, err := g.compile(paths, validateVariable+"=1")
			require.NoError(t, err)
			assert.Greater(t, len(g.kernels(dump)), len(paths))
		})
	}
}

func TestNothingSpills(t *testing.T) {
	for _, g := range []gpu{polaris, navi21} {
		t.Run(g.name, func(t *testing.T) {
			t.Parallel()
			for _, k := range compiled(t, g, "baselines/*", "large/*") {
				assert.Zero(t, k.spills, "%s of %s", k.name, k.path)
				assert.Positive(t, k.registers, "%s of %s", k.name, k.path)
			}
		})
	}
}

func TestRDNA3MultipliesMatrices(t *testing.T) {
	for _, k := range compiled(t, navi31, "large/matmul_f16", "large/matmul_i8", "large/q8_f16", "large/attention_f16") {
		assert.Positive(t, k.loop[matrixProduct], k.path)
		assert.Zero(t, k.spills, k.path)
	}
}

func TestAssemblyIsRead(t *testing.T) {
	const amd = "\ndisasm:\nBB0:\n\tv_fma_f32 v0\nBB1:\n\tbuffer_load_dword v1\nBB2:\n\tv_fmac_f32_e32 v0\n\tv_mac_f32 v0\n\tds_read_b128 v[4:7]\n" +
		"\ts_cbranch_scc1 BB3\n\ts_branch BB2\nBB3:\n\ts_branch BB1\n\nVGPRs: 24\nSpilled SGPRs: 1\nSpilled VGPRs: 2\n"
	assert.Equal(t, kernel{registers: 24, spills: 3, loop: mix{multiplyAdd: 2, sharedAccess: 1, other: 2}}, readRADV(amd))
	const intel = "\nNative code\nSIMD8 shader: 9:9 spills:fills\nNative code\nSIMD16 shader: 4:5 spills:fills\nLABEL4:\nmad(16)   g1<1>F   g2\n" +
		"send(16)  g3\n                slm MsgDesc: ( load )\n(+f0.0) break(16) JIP: LABEL3\nwhile(16)   JIP:  LABEL4\nmov(16) g1\n"
	assert.Equal(t, kernel{registers: 64, spills: 4, loop: mix{multiplyAdd: 1, sharedAccess: 1, other: 2}}, readANV(intel))
}

func TestInnerLoopsMostlyMultiply(t *testing.T) {
	for program, least := range map[string]float64{"large/matmul_f32": 0.85, "baselines/conv2d": 0.75, "large/conv_nchw": 0.85, "large/q8_f32": 0.8} {
		assert.GreaterOrEqual(t, compiled(t, navi21, program)[0].loop.share(), least, program)
	}
}

func TestPresetsSuitTheirDevices(t *testing.T) {
	for name, g := range map[string]gpu{"amd": navi31, "vulkan1.1": polaris} {
		need(t, g)
		paths, err := filepath.Glob(spvtest.Path("bench/large/*_f16.mlir"))
		require.NoError(t, err)
		dump, err := g.compile(paths, targetVariable+"="+name)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, len(g.kernels(dump)), len(paths))
	}
}
