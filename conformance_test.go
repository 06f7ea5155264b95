package spvgen_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/ir"
)

func TestConformance(t *testing.T) {
	conformance.Each(t, "*/*", func(t *testing.T, c conformance.Case) {
		t.Parallel()
		if line := c.Directive("expect-error"); line != "" {
			checkError(t, c, line)
			return
		}
		e2e.Case{Source: string(c.Text), Args: c.Inputs(t), Judge: c.Check, NeedsF64: c.Directive("needs") == "f64"}.Run(t)
	})
}

func checkError(t *testing.T, c conformance.Case, line string) {
	for _, noOpt := range []bool{false, true} {
		_, err := spvgen.Compile(spvgen.MLIR(c.Path, c.Text), spvgen.Options{Entry: "main", NoOpt: noOpt})
		var fault *ir.Error
		require.ErrorAs(t, err, &fault)
		assert.Regexp(t, "^"+regexp.QuoteMeta(c.Path)+":"+line+`:\d+: error: \S`, err.Error())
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
