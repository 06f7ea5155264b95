package spvgen_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/target"
)

// gpuTargets returns each target for GPUs, and some with the further sizes of subgroups that their devices have.
func gpuTargets() (targets []*target.Target) {
	further := map[string]int{"intel": 8, "amd": 64}
	for _, preset := range target.Presets() {
		if preset.CPU {
			continue
		}
		targets = append(targets, preset)
		if size := further[preset.Name]; size != 0 {
			resized := *preset
			resized.SubgroupSize = size
			targets = append(targets, &resized)
		}
	}
	return targets
}

func TestConformanceOnTheWorstGPU(t *testing.T) {
	conformance.Each(t, "*/*", func(t *testing.T, c conformance.Case) {
		t.Parallel()
		for _, gpu := range gpuTargets() {
			if c.Directive("expect-error") != "" || c.Directive("needs") == "f64" && !gpu.Float64 {
				continue
			}
			t.Run(fmt.Sprintf("%s-%d", gpu.Name, gpu.SubgroupSize), func(t *testing.T) {
				p, err := compiler.CompileText(c.Path, c.Text, compiler.Options{Target: gpu, Entry: "main"})
				require.NoError(t, err)
				exe, err := devices.Soft(t, soft.Options{Target: gpu, Strict: true}).Load(p)
				require.NoError(t, err)
				args := c.Inputs(t)
				results, err := exe.Call(t.Context(), args...)
				require.NoError(t, err)
				c.Check(t, args, results)
			})
		}
	})
}
