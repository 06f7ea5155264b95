package spvgen_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/internal/spvtest"
)

// The pipeline in the error for a higher dialect must give a program that compiles.
func TestHintsLeadToProgramsThatCompile(t *testing.T) {
	// Debian has no stablehlo-opt, so what it makes of the source is kept in a file.
	for source, input := range map[string]string{"tosa.mlir": "tosa.mlir", "stablehlo.mlir": "stablehlo_legalized.mlir"} {
		t.Run(source, func(t *testing.T) {
			_, err := spvgen.Compile(spvgen.MLIR(source, []byte(readFile(t, "testdata/hints/"+source))), spvgen.Options{})
			require.Error(t, err)
			hint := regexp.MustCompile(`mlir-opt --pass-pipeline='(.*)'`).FindStringSubmatch(err.Error())
			require.NotNil(t, hint, err)

			text := spvtest.MLIROpt(t, readFile(t, "testdata/hints/"+input), "--pass-pipeline="+hint[1])
			functions := regexp.MustCompile(`func\.func @(\w+)`).FindAllStringSubmatch(text, -1)
			require.NotEmpty(t, functions)
			for _, f := range functions {
				_, err := spvgen.Compile(spvgen.MLIR("lowered.mlir", []byte(text)), spvgen.Options{Entry: f[1]})
				require.NoError(t, err, f[1])
			}
		})
	}
}
