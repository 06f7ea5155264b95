package golang_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/front/golang"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/tools/generate"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"

	// The tests in the other module use these, so a change to them must run this one again.
	_ "github.com/spvgen/spvgen/gpu"
	_ "github.com/spvgen/spvgen/gpu/stub"
	_ "github.com/spvgen/spvgen/spvgentest"
)

// TestPackages generates a package anew in a module of its own, and runs its tests, which compare the devices with Go.
func TestPackages(t *testing.T) {
	for _, name := range devices.Names {
		devices.Get(t, name)
	}
	for _, folder := range []string{"testdata/language", spvtest.Path("examples/kernels")} {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			dir := spvtest.OwnModule(t, folder)
			_, err := generate.Package(dir, compiler.Options{Verify: true}, nil)
			require.NoError(t, err)
			modules, _ := filepath.Glob(filepath.Join(dir, "spv", "*.spv"))
			require.NotEmpty(t, modules)
			for _, module := range modules {
				spvtest.Run(t, nil, "spirv-val", "--target-env", "vulkan1.1", module)
			}
			spvtest.Go(t, dir, "vet", ".")
			assert.Contains(t, spvtest.Go(t, dir, "test", "."), "ok")
			assert.NotContains(t, strings.Fields(spvtest.Go(t, dir, "list", "-deps", ".")), "github.com/spvgen/spvgen/ir", "which every part of the compiler imports")
		})
	}
}

// load reads a package of one file, k.go.
func load(t *testing.T, source string) (*golang.Package, error) {
	dir := spvtest.OwnModule(t)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "k.go"), []byte(source), 0o644))
	return golang.Load(dir, "")
}

// TestWhatIsLeftInKernels guards the speed: the first kernel that the host may choose has none of some ops.
func TestWhatIsLeftInKernels(t *testing.T) {
	pkg, err := golang.Load(spvtest.Path("examples/kernels"), "")
	require.NoError(t, err)
	require.Len(t, pkg.Kernels, 6)
	for _, k := range pkg.Kernels {
		module, err := k.Module()
		require.NoError(t, err)
		var first string
		options := compiler.Options{Target: target.Portable(), After: func(pass string, module *ir.Op) {
			for op := range module.Walk() {
				if pass == "widen-accesses" && first == "" && op.Name() == "gpu.launch" {
					first = op.String()
				}
			}
		}}
		_, err = compiler.Compile(module, options)
		require.NoError(t, err)
		require.NotEmpty(t, first)
		assert.NotRegexp(t, `cf\.assert|(: |to )[if]64\n|alloca\(\) : memref<\d+xf32>|memref\.store .*xi8>\n`, first, k.Name)
	}
}

func TestALongSumIsScheduled(t *testing.T) {
	pkg, err := load(t, `package k
import "github.com/spvgen/spvgen/gpu"
//spvgen:kernel
func Dot(x, y []float32) float32 { return gpu.Sum(len(x), func(i int) float32 { return x[i] * y[i] }) }`)
	require.NoError(t, err)
	module, err := pkg.Kernels[0].Module()
	require.NoError(t, err)
	raised := ""
	_, err = compiler.Compile(module, compiler.Options{After: func(pass string, module *ir.Op) {
		if pass == "raise-loops" {
			raised = ir.Print(module)
		}
	}})
	require.NoError(t, err)
	assert.Contains(t, raised, `iterator_types = ["reduction"]`)
}
