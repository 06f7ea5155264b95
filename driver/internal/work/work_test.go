package work

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

func TestTripsOfLoops(t *testing.T) {
	const body = "a[0] = a[1];"
	for loop, trips := range map[string]float64{
		"for (int i = 0; i < 500; i++)":                                        500,
		"for (int i = n; i > 0; i -= 4)":                                       250,
		"for (int i = n; i < 10; i++)":                                         1,
		"for (uint i = gl_WorkGroupID.x; i < n; i += gl_NumWorkGroups.x)":      100,
		"for (uint i = 0; i < 50 * gl_WorkGroupID.x; i++)":                     450,
		"for (int i = 0; i < n; i++) for (int j = 0; j < i; j++)":              500_000,
		"for (int i = 0; i < a[2]; i++)":                                       unknownTrips,
		"for (int i = 0; i < a[2]; i++) for (int j = 0; j < a[3]; j++)":        unknownTrips * fewTrips,
		"for (int i = 0; i < min(n, 300); i++) for (int j = 0; j < n; j += 2)": 150_000,
	} {
		module := spvtest.CompileGLSL(t, "k", `#version 450
			layout(binding = 0) buffer A { int a[]; };
			layout(push_constant) uniform P { int unused, n; };
			void step() { `+body+` }
			void main() { `+loop+` step(); }`)
		m, err := New(&program.Kernel{WorkgroupSize: [3]int{1, 1, 1}}, module)
		require.NoError(t, err)
		perTrip := m.PerInvocation([3]int64{10, 1, 1}, []uint32{0, 1000}) / trips
		assert.True(t, perTrip > 30 && perTrip < 70, "%s: %g for each trip", loop, perTrip)
	}
}

func TestMatmulCostsItsMultiplyAdds(t *testing.T) {
	const n = 2048
	source := fmt.Sprintf(`func.func @main(%%a: memref<%dx%[1]dxf32>, %%b: memref<%[1]dx%[1]dxf32>, %%c: memref<%[1]dx%[1]dxf32>) {
		linalg.matmul ins(%%a, %%b : memref<%[1]dx%[1]dxf32>, memref<%[1]dx%[1]dxf32>) outs(%%c : memref<%[1]dx%[1]dxf32>)
		return }`, n)
	for _, name := range []string{"vulkan1.1", "nvidia", "opengl"} {
		gpu, err := target.Load(name)
		require.NoError(t, err)
		p, err := compiler.CompileText("matmul.mlir", []byte(source), compiler.Options{Target: gpu})
		require.NoError(t, err)
		k, constants := &p.Kernels[0], map[program.Reg]int64{}
		m, err := New(k, p.SPIRV)
		require.NoError(t, err)
		total := 0.0
		for _, s := range p.Plan.Steps {
			switch s.Op {
			case program.OpConst:
				constants[s.Out[0]] = s.Value
			case program.OpLaunch:
				grid := [3]int64{constants[s.In[0]], constants[s.In[1]], constants[s.In[2]]}
				total += m.PerInvocation(grid, nil) * float64(grid[0]*grid[1]*grid[2]) * float64(k.WorkgroupSize[0]*k.WorkgroupSize[1])
			}
		}
		assert.InDelta(t, 3, total/n/n/n, 2, name)
	}
}
