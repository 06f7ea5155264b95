package toolbox_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/internal/spvtest/randprog"
	"github.com/spvgen/spvgen/internal/tools/toolbox"
)

// TestRandomPrograms chains passes, and compares with the program as it was.
func TestRandomPrograms(t *testing.T) {
	pipelines := []string{
		"linalg-tile-and-fuse{tile-sizes=3,2,4},linalg-promote,scf-for-loop-peeling,one-shot-bufferize",
		generics + "linalg-fold-unit-extent-dims,linalg-tile{tile-sizes=0,3,2 interchange=2,1 loop-type=parallel},linalg-vectorize",
		buffers + "linalg-tile-and-fuse{tile-sizes=4,3},linalg-promote,linalg-vectorize{vector-size=3}",
		"linalg-vectorize{use-transfers}," + buffers + "convert-linalg-to-affine-loops,affine-parallelize,loop-invariant-code-motion",
	}
	seeds := uint64(6)
	if *thorough {
		seeds = 50
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p := randprog.Generate(seed, randprog.MaxSteps)
			run := func(pipeline string) (args, results []*array.Array) {
				module := passtest.Parse(t, p.Text)
				require.NoError(t, toolbox.Run(&pass.Context{Verify: true}, module, pipeline), pipeline)
				args = p.Inputs()
				results, err := interp.Run(t.Context(), module.Lookup("main"), args, nil)
				require.NoError(t, err, pipeline)
				return args, results
			}
			wantArgs, want := run("")
			for _, pipeline := range pipelines {
				args, results := run(pipeline)
				for i := range want {
					require.NoError(t, array.Compare(results[i], want[i], p.Tolerances[i]), "result %d after %s", i, pipeline)
				}
				for i := range args {
					require.NoError(t, array.Compare(args[i], wantArgs[i], array.Tolerance{}), "argument %d after %s", i, pipeline)
				}
			}
		})
	}
}
