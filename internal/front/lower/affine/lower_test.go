package affine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/interp"
	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/ir"
)

func parse(t *testing.T, text string) *ir.Op {
	module, err := ir.Parse("test.mlir", []byte(text))
	require.NoError(t, err)
	return module
}

func TestLower(t *testing.T) {
	const show = "vector.print %v : index punctuation <comma>"
	signed := func(name string) string {
		return fmt.Sprintf("%%s%s = arith.index_cast %%%[1]s : index to i32\n vector.print %%s%[1]s : i32 punctuation <comma>\n", name)
	}
	sweep := func(expr string) string {
		return "affine.for %i = -4 to 5 { %v = affine.apply affine_map<(d)[s] -> (" + expr + ")>(%i)[%c3]\n" + signed("v") + "}"
	}
	for _, c := range [][2]string{
		{sweep("d floordiv 3"), "-2, -1, -1, -1, 0, 0, 0, 1, 1"},
		{sweep("d ceildiv 3"), "-1, -1, 0, 0, 0, 1, 1, 1, 2"},
		{sweep("d mod 3"), "2, 0, 1, 2, 0, 1, 2, 0, 1"},
		{sweep("(1 - d) mod s"), "2, 1, 0, 2, 1, 0, 2, 1, 0"},
		{"affine.for %v = max affine_map<()[s] -> (s, 1)>()[%c3] to min affine_map<()[s] -> (s * 9, 8)>()[%c3] step 2 {" + show + "}", "3, 5, 7"},
		{"affine.for %v = 0 to 6 { affine.if affine_set<(d) : (d - 1 >= 0, d mod 2 == 0)>(%v) {" + show + "} }", "2, 4"},
		{"%v = affine.min affine_map<(d) -> (d, 2, 7)>(%c3)\n" + show, "2"},
		{"%v = affine.for %i = 0 to 4 iter_args(%s = %c3) -> index { %t = arith.addi %s, %i : index affine.yield %t : index }" + show, "9"},
		{`%v = affine.parallel (%i, %j) = (1, 0) to (4, min(%c3, 9)) step (1, 2) reduce ("muli") -> index { affine.yield %i : index }` + show, "36"},
		{"%n = arith.constant -7 : index %a, %b = affine.delinearize_index %n into (%c3) : index, index\n" + signed("a") + signed("b"), "-3, 2"},
		{"%v = affine.linearize_index [%c3, %c3, %c3] by (9, 5, 4) : index\n" + show, "75"},
		{`%m = memref.alloc() : memref<8xindex>
		  affine.for %i = 0 to 4 { affine.store %i, %m[7 - %i * 2] : memref<8xindex> }
		  %w = affine.vector_load %m[%c3 + 2] : memref<8xindex>, vector<2xindex>
		  affine.vector_store %w, %m[0] : memref<8xindex>, vector<2xindex>
		  %v = affine.load %m[symbol(%c3) - 3] : memref<8xindex>` + "\n" + show, "1"},
	} {
		module := parse(t, "func.func @main() { %c3 = arith.constant 3 : index\n"+c[0]+"\nreturn }")
		for range 2 {
			var out strings.Builder
			_, err := interp.Run(t.Context(), module.Lookup("main"), nil, &out)
			require.NoError(t, err)
			require.Equal(t, c[1]+", ", out.String(), c[0])
			Lower(module)
			require.NoError(t, ir.Verify(module))
			require.NotContains(t, ir.Print(module), "affine")
		}
	}
}
