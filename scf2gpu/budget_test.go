package scf2gpu_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

const loopTo = `
func.func @main(%%a: memref<90xindex>, %%n: index) {
  %%c0 = arith.constant 0 : index
  %%c1 = arith.constant 1 : index
  %%c90 = arith.constant 90 : index
  %%many = arith.constant 70000 : index
  scf.parallel (%%i) = (%%c0) to (%%c90) step (%%c1) {
    %%x = memref.load %%a[%%i] : memref<90xindex>
    %%hi = %s
    scf.for %%j = %%c0 to %%hi step %%c1 {
      memref.store %%j, %%a[%%i] : memref<90xindex>
    }
  }
  return
}`

func TestOnlyKernelsThatMayRunLongAreResumable(t *testing.T) {
	const plain, resumable = "main_kernel", "main_kernel_resumable"
	for bound, want := range map[string][]string{
		"arith.addi %i, %c90 : index":  {plain},
		"arith.minsi %x, %c90 : index": {plain},
		"arith.remui %x, %c90 : index": {plain},
		"arith.divui %n, %c90 : index": {plain, resumable},
		"arith.muli %i, %n : index":    {plain, resumable},
		"arith.addi %i, %many : index": {resumable},
		"arith.addi %x, %c1 : index":   {resumable},
	} {
		p, err := source{"loop", fmt.Sprintf(loopTo, bound)}.compile(t, target.Lavapipe(), func(*ir.Op) {})
		require.NoError(t, err)
		var names []string
		for _, k := range p.Kernels {
			names = append(names, k.Name)
		}
		assert.Equal(t, want, names, bound)
	}
}
