package randgo_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/front/golang"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/randgo"
	"github.com/spvgen/spvgen/internal/spvtest/randgo/sample"
)

// trial is a program, and what Go makes of it.
type trial struct {
	*randgo.Program
	kernel *golang.Kernel
	want   [sample.Calls]sample.Outcome
}

// workspace is a user's module, for batches of kernels.
type workspace string

func newWorkspace(t *testing.T) workspace {
	w := workspace(spvtest.OwnModule(t))
	require.NoError(t, os.CopyFS(filepath.Join(string(w), "sample"), os.DirFS("sample")))
	w.write(t, "reference/main.go", read(t, "testdata/reference.go"))
	return w
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func (w workspace) write(t *testing.T, name, text string) {
	path := filepath.Join(string(w), name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

// trials builds and runs some programs with the go command, and loads them as "spvgen generate" does.
func (w workspace) trials(t *testing.T, programs []*randgo.Program) (trials []trial) {
	folder := filepath.Join(string(w), "kernels")
	require.NoError(t, os.RemoveAll(folder))
	w.write(t, "kernels/prelude.go", read(t, "testdata/prelude.go"))
	var table strings.Builder
	for i, p := range programs {
		w.write(t, fmt.Sprintf("kernels/seed%d_%d.go", p.Seed, i), p.Source(fmt.Sprint("_", i)))
		fmt.Fprintf(&table, "{kernels.Kernel_%d, %d},\n", i, p.Seed)
	}
	w.write(t, "reference/batch.go", fmt.Sprintf("package main\nimport %q\nvar batch = []kernel{\n%s}\n", "example.com/user/kernels", &table))
	// With optimizations, Go cannot assemble some accesses to arrays at offsets near 2^31.
	printed := spvtest.Go(t, string(w), "run", "-trimpath", "-gcflags=example.com/user/...=-N -dwarf=false", "./reference")
	var outcomes [][sample.Calls]sample.Outcome
	require.NoError(t, json.Unmarshal([]byte(printed), &outcomes))
	pkg, err := golang.Load(folder, "")
	require.NoError(t, err)
	for i, p := range programs {
		k, err := pkg.Choose(fmt.Sprint("Kernel_", i), "")
		require.NoError(t, err)
		trials = append(trials, trial{p, k, outcomes[i]})
	}
	return trials
}
