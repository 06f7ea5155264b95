package driver_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

func TestProgramsForLavapipeRunOnNarrowerVectors(t *testing.T) {
	narrow := target.Lavapipe()
	narrow.SubgroupSize = 4
	conformance.Each(t, "m*/*", func(t *testing.T, c conformance.Case) {
		p, err := compiler.CompileText(c.Path, c.Text, compiler.Options{Entry: "main", Target: target.Lavapipe()})
		require.NoError(t, err)
		if slices.ContainsFunc(p.Kernels, func(k program.Kernel) bool { return k.SubgroupSize != 0 }) {
			args := c.Inputs(t)
			results, err := load(t, devices.Soft(t, soft.Options{Target: narrow, Sanitize: true}), p).Call(t.Context(), args...)
			require.NoError(t, err)
			c.Check(t, args, results)
		}
	})
}
