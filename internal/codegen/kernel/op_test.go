package kernel_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

const copyThen = `
func.func @main(%x: memref<8x8xf32>, %y: memref<8x8xf32>, %z: memref<8x8xf32>) {
  linalg.copy ins(%x : memref<8x8xf32>) outs(%y : memref<8x8xf32>)
  linalg.OP
  return
}`

func formed(t *testing.T, op string) *ir.Op {
	module := passtest.Parse(t, strings.Replace(copyThen, "OP", op, 1))
	linalg.Generalize(module)
	kernel.Form(module)
	return module
}

func TestAKernelOpKeepsItsScheduleThroughText(t *testing.T) {
	module := formed(t, "exp ins(%y : memref<8x8xf32>) outs(%z : memref<8x8xf32>)")
	kernels := kernel.All(module, view.NewCache())
	require.Len(t, kernels, 1)
	require.Len(t, kernels[0].Stages, 2)
	kernels[0].Op.SetAttr(kernel.ScheduleAttr, ir.StringAttr(`{"tile":[4],"lanes":2,"across":[0],"run":1,"share":-1,"steps":1}`))

	text := spvtest.MLIROpt(t, string(ir.Print(module)))
	p, err := e2e.Compile(t, text, compiler.Options{})
	require.NoError(t, err)
	require.Len(t, p.Kernels, 1)
	assert.EqualValues(t, 2, p.Kernels[0].WorkgroupSize[0])
	e2e.Check(t, text)
}

func TestStagesThatNeedTwoLaunchesAreNoKernel(t *testing.T) {
	module := formed(t, "matmul ins(%y, %y : memref<8x8xf32>, memref<8x8xf32>) outs(%z : memref<8x8xf32>)")
	require.NoError(t, kernel.Verify(module))
	kernels := kernel.All(module, view.NewCache())
	require.Len(t, kernels, 2)

	kernels[1].Stages[0].Op.MoveBefore(kernels[0].Op.Body(0).Last())
	kernels[1].Op.Erase()
	assert.ErrorContains(t, kernel.Verify(module), "cannot run as one")

	ir.Before(kernels[0].Op.Body(0).Last()).New(gpu.Barrier, nil)
	assert.ErrorContains(t, kernel.Verify(module), "cannot be a stage")
}
