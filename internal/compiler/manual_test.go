package compiler_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// The manual names values as it likes, and leaves out what it writes as "...".
func TestTheManualShowsWhatThePassesLeave(t *testing.T) {
	plain := func(text string) string {
		return strings.Join(strings.Fields(regexp.MustCompile(`%\w+`).ReplaceAllString(text, "%")), " ")
	}
	page, err := os.ReadFile(spvtest.Path("docs/architecture.md"))
	require.NoError(t, err)
	source, err := os.ReadFile(spvtest.Path("examples/norms.mlir"))
	require.NoError(t, err)
	after := map[string]string{"": string(source)}
	_, err = compiler.CompileText("norms.mlir", source, compiler.Options{Target: target.SwiftShader(),
		After: func(pass string, module *ir.Op) { after[pass] = ir.Print(module) }})
	require.NoError(t, err)

	blocks := regexp.MustCompile("(?s)```mlir(?: after (\\S+))?\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		rest := plain(after[block[1]])
		for part := range strings.SplitSeq(block[2], "...") {
			var found bool
			_, rest, found = strings.Cut(rest, plain(part))
			require.True(t, found, "after %q there is no\n%s\nin\n%s", block[1], part, after[block[1]])
		}
	}
}
