package scf2gpu_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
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

func TestAKernelThatStopsSavesNothingUndefined(t *testing.T) {
	p, err := source{"late", `
func.func @main(%a: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %many = arith.constant 70000 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %late = memref.alloca() : memref<4xindex>
    %sum = scf.for %j = %c0 to %many step %c1 iter_args(%s = %i) -> index {
      %t = arith.xori %s, %j : index
      scf.yield %t : index
    }
    memref.store %sum, %late[%i] : memref<4xindex>
    %at = memref.load %a[%i] : memref<4xindex>
    %x = memref.load %late[%at] : memref<4xindex>
    %y = arith.addi %x, %c4 : index
    memref.store %y, %a[%i] : memref<4xindex>
  }
  return
}`}.compile(t, target.Lavapipe(), func(*ir.Op) {})
	require.NoError(t, err)
	require.Equal(t, "main_kernel_resumable", p.Kernels[0].Name)
	exe, err := devices.Soft(t, soft.Options{Target: p.Target, Sanitize: true}).Load(p)
	require.NoError(t, err)
	defer exe.Close()
	got, err := array.Parse("4xi64=0,1,2,3", 0)
	require.NoError(t, err)
	_, err = exe.Call(t.Context(), got)
	require.NoError(t, err)
	// The numbers below a multiple of 4 cancel.
	want, err := array.Parse("4xi64=4,5,6,7", 0)
	require.NoError(t, err)
	assert.Equal(t, want.String(), got.String())
}
