// Package passtest checks transformations against the reference interpreter.
package passtest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/interp"
	_ "github.com/spvgen/spvgen/internal/dialect/all" // Test programs use any dialect.
	"github.com/spvgen/spvgen/ir"
)

// Parse returns the module that text spells.
func Parse(t testing.TB, text string) *ir.Op {
	t.Helper()
	module, err := ir.Parse("test.mlir", []byte(text))
	require.NoError(t, err, text)
	return module
}

// Run interprets @main on inputs in the command line's spelling. It returns the arguments, as they are afterwards, and the results.
func Run(t testing.TB, module *ir.Op, inputs ...string) []*array.Array {
	t.Helper()
	var args []*array.Array
	for i, input := range inputs {
		a, err := array.Parse(input, uint64(i))
		require.NoError(t, err)
		args = append(args, a)
	}
	results, err := interp.Run(t.Context(), module.Lookup("main"), args, nil)
	if err != nil {
		require.NoError(t, err, ir.Print(module))
	}
	return append(args, results...)
}

// Preserves transforms the program and checks that it is still valid, and gives the same bytes for each list of inputs.
func Preserves(t testing.TB, text string, transform func(module *ir.Op) error, inputs ...[]string) *ir.Op {
	t.Helper()
	before, after := Parse(t, text), Parse(t, text)
	require.NoError(t, transform(after), text)
	report := fmt.Sprintf("%s\nbecame\n%s", text, ir.Print(after))
	require.NoError(t, ir.Verify(after), report)
	for _, list := range inputs {
		want, got := Run(t, before, list...), Run(t, after, list...)
		require.Len(t, got, len(want))
		for i := range want {
			require.Equal(t, want[i].Shape, got[i].Shape, "array %d on %v\n%s", i, list, report)
			require.Equal(t, want[i].Data, got[i].Data, "array %d on %v\n%s", i, list, report)
		}
	}
	return after
}

// Count returns the number of ops under root that one of defs defines.
func Count(root *ir.Op, defs ...*ir.OpDef) (n int) {
	for op := range root.Walk() {
		if op.Is(defs...) {
			n++
		}
	}
	return n
}
