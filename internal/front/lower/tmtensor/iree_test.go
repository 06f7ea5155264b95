package tmtensor_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/ir"
)

func ireeProgram(t *testing.T) string {
	text, err := os.ReadFile("testdata/iree.mlir")
	require.NoError(t, err)
	return string(text)
}

func TestIREESpellingsRun(t *testing.T) {
	args := []*array.Array{
		array.Of([]int32{3, 1, 2, 6, 5, 4}, 2, 3), array.Of([]int32{2, 0, 7, 2, -1, 1}, 2, 3),
		array.Of([]bool{true, true, true, true, true, false}, 2, 3), array.Of([]int32{9, 7, 8}, 3),
	}
	judge := func(t testing.TB, args, results []*array.Array) {
		var got [][]int32
		for _, a := range append(results, args[3]) {
			elements, err := array.Elements[int32](a)
			require.NoError(t, err)
			got = append(got, elements)
		}
		assert.Equal(t, [][]int32{
			{3, 4, 6, 6, 11, 15}, {0, 7, 2, 1, -1, 2}, {3, 2, 6, 5}, {0, 2, 0, 1}, {1, 0, 9}, {1, 4, 6}, {6, 5, 4, 0, 0, 0, 3, 1, 2}, {7, 8, 9},
		}, got)
	}
	e2e.Case{Source: strings.ReplaceAll(ireeProgram(t), "2x?x", "2x3x"), Args: args, Judge: judge}.Run(t)

	// Dynamic sorts take long to compile, so they run once.
	p, err := e2e.Compile(t, ireeProgram(t), compiler.Options{})
	require.NoError(t, err)
	want, err := outputs.Reference(t.Context(), "test.mlir", []byte(ireeProgram(t)), p, args)
	require.NoError(t, err)
	exe, err := devices.Soft(t, soft.Options{Sanitize: true, Target: p.Target}).Load(p)
	require.NoError(t, err)
	defer exe.Close()
	results, err := exe.Call(t.Context(), args...)
	require.NoError(t, err)
	judge(t, args, results)
	assert.NoError(t, outputs.Compare(outputs.Of(p, args, results), want, outputs.ReorderedSums))
}

// Its two concats start alike, so they share a tensor that is only partly written.
func TestTopKIntoOneTensorCopiesNothingUnwritten(t *testing.T) {
	p, err := e2e.Compile(t, `!t = tensor<?xi32>
	func.func @main(%x: !t, %start: !t) -> (!t, !t) {
		%best:2 = iree_linalg_ext.topk dimension(0) ins(%x : !t) outs(%start, %start : !t, !t) {
		^bb0(%a: i32, %b: i32):
			%more = arith.cmpi sgt, %a, %b : i32
			iree_linalg_ext.yield %more : i1
		} -> !t, !t
		return %best#0, %best#1 : !t, !t
	}`, compiler.Options{})
	require.NoError(t, err)
	exe, err := devices.Soft(t, soft.Options{Sanitize: true, Target: p.Target}).Load(p)
	require.NoError(t, err)
	defer exe.Close()
	results, err := exe.Call(t.Context(), array.Of([]int32{3, 9, 1, 7}, 4), array.Of([]int32{8, -1, -1}, 3))
	require.NoError(t, err)
	for i, want := range [][]int32{{9, 8, 7}, {1, 8, 3}} {
		assert.NoError(t, array.Compare(results[i], array.Of(want, 3), array.Tolerance{}))
	}
}

func TestIREESpellingsPrintAsTheyAre(t *testing.T) {
	parse := func(text string) *ir.Op {
		module, err := ir.Parse("test.mlir", []byte(text))
		require.NoError(t, err)
		return module
	}
	module := parse(ireeProgram(t))
	text := ir.Print(module)
	assert.Contains(t, text, "iree_linalg_ext.sort dimension(1) is_stable(true) ins(")
	assert.Contains(t, text, "iree_linalg_ext.scatter dimension_map = [0] unique_indices(false) ins(")
	assert.Equal(t, text, ir.Print(parse(text)))
	upstream := spvtest.MLIROpt(t, ir.PrintGeneric(module), "--allow-unregistered-dialect")
	assert.Equal(t, text, ir.Print(parse(upstream)))
}

func TestIREESpellingsAreChecked(t *testing.T) {
	for change, want := range map[[2]string]string{
		{"scan dimension(1)", "scan dimension(2)"}:                     "has no dimension 2",
		{"dimension_map = [0]", "dimension_map = [1]"}:                 "dimensions of tensor<3xi32>",
		{"dimension_map = [0]", "dimension_map = [0, 1]"}:              "for its mask",
		{"iree_linalg_ext.yield", "tm_tensor.yield"}:                   "iree_linalg_ext.yield",
		{"iree_linalg_ext.topk", "iree_linalg_ext.fft"}:                "spvgen reads scan, scatter, sort and topk",
		{"outs(%x, %last : !rows, tensor<2xi32>)", "outs(%x : !rows)"}: "cannot have 1 outputs",
	} {
		_, err := ir.Parse("test.mlir", []byte(strings.Replace(ireeProgram(t), change[0], change[1], 1)))
		assert.ErrorContains(t, err, want, change[1])
	}
}
