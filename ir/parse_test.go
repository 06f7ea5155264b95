package ir_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/ir"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func parse(t testing.TB, text string) *ir.Op {
	module, err := ir.Parse("in.mlir", []byte(text))
	require.NoError(t, err)
	return module
}

func read(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestAttributesAndTypesReadBack(t *testing.T) {
	text := read(t, "testdata/attributes.mlir")
	printed := ir.Print(parse(t, text))
	assert.Equal(t, printed, ir.Print(parse(t, printed)))
	assert.Equal(t, spvtest.MLIROpt(t, text), spvtest.MLIROpt(t, printed))
}

// Each line of invalid.txt is a file of its own.
func TestDiagnostics(t *testing.T) {
	var got strings.Builder
	for line := range strings.Lines(read(t, "testdata/invalid.txt")) {
		_, err := ir.Parse("in.mlir", []byte(line))
		var located *ir.Error
		require.ErrorAs(t, err, &located, line)
		fmt.Fprintln(&got, err)
	}
	if *update {
		require.NoError(t, os.WriteFile("testdata/invalid.golden", []byte(got.String()), 0o644))
	}
	assert.Equal(t, read(t, "testdata/invalid.golden"), got.String())
}

func TestNestingIsBounded(t *testing.T) {
	for _, c := range [][2]string{
		{"", "module {"}, {"#a = ", "["}, {"#a = ", "{a = "}, {"!t = ", "("}, {"!t = ", "memref<"},
		{"#a = dense<", "["}, {"#a = affine_map<(i) -> (", "("}, {"#a = affine_map<(i) -> (", "-"},
	} {
		_, err := ir.Parse("in.mlir", []byte(c[0]+strings.Repeat(c[1], 100000)))
		assert.ErrorContains(t, err, "limit", c)
	}
}

// FuzzParse checks that any text is either refused at a place, or prints as text that reads back the same.
func FuzzParse(f *testing.F) {
	for _, pattern := range []string{"testdata/*.mlir", "../internal/dialect/all/testdata/*.mlir", "../shaders/testdata/conformance/[ctm]*/*.mlir"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(f, err)
		for _, path := range paths {
			if text := read(f, path); len(text) < 8000 {
				f.Add(text)
				f.Add(ir.PrintGeneric(parse(f, text)))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		module, err := ir.Parse("in.mlir", []byte(text))
		if err != nil {
			require.Regexp(t, `^in\.mlir:\d+:\d+: error: `, err.Error())
			return
		}
		generic := ir.PrintGeneric(module)
		require.Equal(t, generic, ir.PrintGeneric(parse(t, generic)))
		custom := ir.Print(module)
		require.Equal(t, custom, ir.Print(parse(t, custom)))
	})
}
