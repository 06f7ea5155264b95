package ir_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/ir"
)

var (
	update    = flag.Bool("update", false, "rewrite the golden files")
	mutations = flag.Int("mutations", 10, "how many changed copies of each sample to parse")
)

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

// samples returns small programs, in both forms.
func samples(t testing.TB) (texts []string) {
	for _, pattern := range []string{"testdata/*.mlir", "../internal/dialect/all/testdata/*.mlir", "../shaders/testdata/conformance/[cm]*/*.mlir",
		"../shaders/testdata/conformance/t[ey]*/*.mlir"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range paths {
			if text := read(t, path); len(text) < 8000 {
				texts = append(texts, text, ir.PrintGeneric(parse(t, text)))
			}
		}
	}
	return texts
}

// checkText requires that text is either refused at a place, or prints as text that reads back the same.
func checkText(t *testing.T, text string) {
	module, err := ir.Parse("in.mlir", []byte(text))
	if err != nil {
		var located *ir.Error
		require.ErrorAs(t, err, &located)
		require.NotEmpty(t, located.Loc.String(), err)
		return
	}
	for _, render := range []func(*ir.Op) string{ir.PrintGeneric, ir.Print} {
		printed := render(module)
		require.Equal(t, printed, render(parse(t, printed)))
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
	f.Fuzz(checkText)
}

// TestMutations changes whole tokens, which gets past the parser far more often than changing bytes does.
func TestMutations(t *testing.T) {
	token := regexp.MustCompile(`"[^"]*"|[%^@#]?[\w.]+|\w+ = [^,{}]+,|<\{.*\}>|[^ ]| +`)
	token.Longest()
	random := rand.New(rand.NewPCG(1, 2))
	for i, text := range samples(t) {
		tokens := token.FindAllString(text, -1)
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			for range *mutations {
				changed, at := slices.Clone(tokens), random.IntN(len(tokens))
				changed[at] = []string{"", "0", "-1", "9223372036854775807"}[random.IntN(4)]
				for range 50 * random.IntN(2) {
					if other := tokens[random.IntN(len(tokens))]; other != tokens[at] && other[0] == tokens[at][0] {
						changed[at] = other
					}
				}
				checkText(t, strings.Join(changed, ""))
			}
		})
	}
}
