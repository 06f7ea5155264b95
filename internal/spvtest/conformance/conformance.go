// Package conformance reads the cases in shaders/testdata/conformance, for tests.
package conformance

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spvtest"
	_ "github.com/spvgen/spvgen/internal/tools/toolbox" // the ops of scripts that run passes
)

// Case is one program, whose entry is @main.
type Case struct {
	Path string
	Text []byte
}

// Each runs a subtest for each case whose name, GROUP/NAME, matches a glob pattern.
func Each(t *testing.T, pattern string, test func(t *testing.T, c Case)) {
	root := spvtest.Path("shaders/testdata/conformance")
	paths, err := filepath.Glob(filepath.Join(root, pattern+".mlir"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		name := filepath.Base(filepath.Dir(path)) + "/" + strings.TrimSuffix(filepath.Base(path), ".mlir")
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			test(t, Case{path, text})
		})
	}
}

// Directive returns the rest of the comment line "// name: ...", or "".
func (c Case) Directive(name string) string {
	if match := regexp.MustCompile(`(?m)^// ` + name + `: (.*)$`).FindSubmatch(c.Text); match != nil {
		return string(match[1])
	}
	return ""
}

// Inputs returns new arrays with the arguments.
func (c Case) Inputs(t testing.TB) (inputs []*array.Array) {
	for {
		a := c.stored(t, "in", len(inputs))
		if a == nil {
			return inputs
		}
		inputs = append(inputs, a)
	}
}

// Check compares the results of a call, and its arguments afterwards, with the expected ones.
func (c Case) Check(t testing.TB, args, results []*array.Array) {
	tolerance := array.Tolerance{Abs: 1e-4, Rel: 1e-4}
	if text := c.Directive("tolerance"); text != "" {
		_, err := fmt.Sscanf(text, "atol=%g rtol=%g", &tolerance.Abs, &tolerance.Rel)
		require.NoError(t, err)
	}
	assert.Nil(t, c.stored(t, "result", len(results)), "a result is missing")
	for i, got := range results {
		want := c.stored(t, "result", i)
		require.NotNil(t, want, "result %d is not expected", i)
		assert.NoError(t, array.Compare(got, want, tolerance), "result %d", i)
	}
	for i, got := range args {
		want := c.stored(t, "arg", i)
		if want == nil {
			want = c.stored(t, "in", i)
		}
		assert.NoError(t, array.Compare(got, want, tolerance), "argument %d", i)
	}
}

// stored returns an array of the case's archive, or nil if there is none of that name.
func (c Case) stored(t testing.TB, kind string, i int) *array.Array {
	archive, err := zip.OpenReader(strings.TrimSuffix(c.Path, ".mlir") + ".npz")
	require.NoError(t, err)
	defer func() { assert.NoError(t, archive.Close()) }()
	file, err := fs.ReadFile(archive, fmt.Sprintf("%s%d.npy", kind, i))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	require.NoError(t, err)
	a, err := array.DecodeNPY(file)
	require.NoError(t, err)
	return a
}
