package randgo_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/front/golang"
	"github.com/spvgen/spvgen/internal/spvtest/randgo"
	"github.com/spvgen/spvgen/internal/spvtest/randgo/sample"
)

const modulePath = "github.com/spvgen/spvgen"

// trial is a program, and what Go makes of it.
type trial struct {
	*randgo.Program
	kernel *golang.Kernel
	want   [sample.Calls]sample.Outcome
}

// workspace is a module for batches of kernels. It has this module's path, and copies of the few packages that they need.
type workspace string

func newWorkspace(t *testing.T) workspace {
	w := workspace(t.TempDir())
	for to, from := range map[string]string{"gpu": "../../../gpu", "internal/spvtest/randgo/sample": "sample"} {
		require.NoError(t, os.CopyFS(filepath.Join(string(w), to), os.DirFS(from)))
	}
	w.write(t, "go.mod", "module "+modulePath+"\n\ngo 1.26\n")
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
	var table, messages strings.Builder
	for i, p := range programs {
		w.write(t, fmt.Sprintf("kernels/seed%d_%d.go", p.Seed, i), p.Source(fmt.Sprint("_", i)))
		fmt.Fprintf(&table, "{kernels.Kernel_%d, %d},\n", i, p.Seed)
	}
	w.write(t, "reference/batch.go", fmt.Sprintf("package main\nimport %q\nvar batch = []kernel{\n%s}\n", modulePath+"/kernels", &table))
	run := exec.CommandContext(t.Context(), "go", "run", "-trimpath", "-gcflags=-dwarf=false", "./reference")
	run.Dir, run.Stderr = string(w), &messages
	printed, err := run.Output()
	require.NoError(t, err, &messages)
	var outcomes [][sample.Calls]sample.Outcome
	require.NoError(t, json.Unmarshal(printed, &outcomes))
	pkg, err := golang.Load(folder, "")
	require.NoError(t, err)
	for i, p := range programs {
		k, err := pkg.Choose(fmt.Sprint("Kernel_", i), "")
		require.NoError(t, err)
		trials = append(trials, trial{p, k, outcomes[i]})
	}
	return trials
}
