package compiler_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/target"
)

var updateLoops = flag.Bool("update-loops", false, "rewrite testdata/speed/loops.txt")

// workload reads a program and gives it random weights.
func workload(t *testing.T, path string) []byte {
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	weights := regexp.MustCompile(`WEIGHTS : tensor<(\w+)>`)
	return weights.ReplaceAllFunc(source, func(constant []byte) []byte {
		shape := string(weights.FindSubmatch(constant)[1])
		a, err := array.Parse(shape, 1)
		require.NoError(t, err)
		return fmt.Appendf(nil, `dense<"0x%X"> : tensor<%s>`, a.Data, shape)
	})
}

// leastReuse has the multiply-adds that each element loaded must serve. Unlike the listing, no flag refreshes it.
var leastReuse = map[string]int{"matmul": 6, "matmul_odd": 4, "conv2d": 4, "linear": 6, "padded_conv": 4, "dynamic_matmul": 6}

// Tests cannot time anything, so this one names what makes each kernel fast. After a deliberate change,
// measure it with `make bench`, and then refresh the listing with -update-loops.
func TestInnerLoops(t *testing.T) {
	const listing = "testdata/speed/loops.txt"
	baselines, err := filepath.Glob(spvtest.Path("bench/baselines/*.mlir"))
	require.NoError(t, err)
	layers, err := filepath.Glob("testdata/speed/*.mlir")
	require.NoError(t, err)
	var got strings.Builder
	row := func(cells ...any) { fmt.Fprintf(&got, "%-16v %-12v %7v %10v %12v %12v %13v %8v %8v\n", cells...) }
	row("program", "target", "kernels", "wide loads", "scalar loads", "shared loads", "multiply-adds", "shuffles", "barriers")
	for _, path := range append(baselines, layers...) {
		name, source := strings.TrimSuffix(filepath.Base(path), ".mlir"), workload(t, path)
		for _, preset := range e2e.Presets() {
			if preset.API == target.APIWebGPU { // it has the schedules of any other GPU
				continue
			}
			p, err := compiler.CompileText(name, source, compiler.Options{Target: preset})
			require.NoError(t, err)
			l := e2e.InnerLoop(p)
			row(name, preset.Name, len(p.Kernels), l.WideLoads, l.ScalarLoads, l.SharedLoads, l.MultiplyAdds, l.Shuffles, l.Barriers)
			if !preset.CPU {
				continue
			}
			assert.Zero(t, l.Barriers, "%s on %s: a barrier costs a processor more than it saves", name, preset.Name)
			assert.GreaterOrEqual(t, l.MultiplyAdds, leastReuse[name]*(4*l.WideLoads+l.ScalarLoads), "%s on %s", name, preset.Name)
		}
	}
	if *updateLoops {
		require.NoError(t, os.WriteFile(listing, []byte(got.String()), 0o644))
	}
	want, err := os.ReadFile(listing)
	require.NoError(t, err)
	assert.Equal(t, string(want), got.String())
}
