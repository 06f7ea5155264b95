package spvgen_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/ir"
)

func TestConformance(t *testing.T) {
	paths, err := filepath.Glob("shaders/testdata/conformance/*/*.mlir")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".mlir")
		t.Run(filepath.Base(filepath.Dir(stem))+"-"+filepath.Base(stem), func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			if line := directive(source, "expect-error"); line != "" {
				checkError(t, path, source, line)
			} else {
				loadCase(t, source, stem+".npz").Run(t)
			}
		})
	}
}

func TestExamples(t *testing.T) {
	paths, err := filepath.Glob("examples/*.mlir")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { e2e.Check(t, string(source)) })
	}
}

// directive returns the value of a line "// key: value".
func directive(source []byte, key string) string {
	match := regexp.MustCompile(`(?m)^// ` + key + `:(.*)$`).FindSubmatch(source)
	if match == nil {
		return ""
	}
	return strings.TrimSpace(string(match[1]))
}

func checkError(t *testing.T, path string, source []byte, line string) {
	for _, noOpt := range []bool{false, true} {
		_, err := spvgen.Compile(path, source, spvgen.Options{Entry: "main", NoOpt: noOpt})
		var fault *ir.Error
		require.ErrorAs(t, err, &fault)
		assert.Regexp(t, "^"+regexp.QuoteMeta(path)+":"+line+`:\d+: error: \S`, err.Error())
	}
}

func loadCase(t *testing.T, source []byte, archive string) e2e.Case {
	c := e2e.Case{
		Source:    string(source),
		Want:      loadNPZ(t, archive),
		Tolerance: &array.Tolerance{Abs: 1e-4, Rel: 1e-4},
		NeedsF64:  directive(source, "needs") == "f64",
	}
	for name := "in0"; c.Want[name] != nil; name = fmt.Sprint("in", len(c.Args)) {
		c.Args = append(c.Args, c.Want[name])
		delete(c.Want, name)
	}
	bounds := map[string]*float64{"atol": &c.Tolerance.Abs, "rtol": &c.Tolerance.Rel}
	for setting := range strings.FieldsSeq(directive(source, "tolerance")) {
		key, value, _ := strings.Cut(setting, "=")
		require.Contains(t, bounds, key)
		var err error
		*bounds[key], err = strconv.ParseFloat(value, 64)
		require.NoError(t, err)
	}
	return c
}

func loadNPZ(t *testing.T, path string) map[string]*array.Array {
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	arrays := map[string]*array.Array{}
	for _, file := range archive.File {
		data, err := fs.ReadFile(archive, file.Name)
		require.NoError(t, err)
		arrays[strings.TrimSuffix(file.Name, ".npy")], err = array.DecodeNPY(data)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return arrays
}
