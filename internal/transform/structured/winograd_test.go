package structured_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

const (
	tiledTransforms = `%t = all("linalg.winograd_input_transform", "linalg.winograd_output_transform")
		S.tile_using_for %t tile_sizes [0, 0, 2, 1, 1, 2] : (H) -> (H, H, H, H, H)
		%f = all("linalg.winograd_filter_transform")
		S.tile_using_forall %f num_threads [2, 0, 0, 4] : (H) -> (H, H)
		`
	decomposedTransforms = `%d = all("linalg.winograd_input_transform", "linalg.winograd_output_transform", "linalg.winograd_filter_transform")
		S.decompose_winograd_op %d : (H) -> H`
)

func winogradProgram(fmr int, filter, steps string) (text string, inputs []string) {
	var rows, columns int
	_, _ = fmt.Sscanf(filter, "%dx%d", &rows, &columns)
	height, width := min(rows*rows, 9), min(columns*columns, 4)
	shapes := fmt.Sprintf("2x%dx%dx3xf32 3x%sx3xf32 -> 2x%dx%dx3xf32", height+rows, width+columns-1, filter, height, width)
	p := payload{shapes: shapes, op: "linalg.conv_2d_nhwc_fhwc OPERANDS RESULTS"}
	text, inputs = p.spell(variants[0])
	return text + script(longhand(fmt.Sprintf("%%op = all(\"linalg.conv_2d_nhwc_fhwc\")\nS.winograd_conv2d %%op {fmr = %d : i32} : (H) -> H\n%s", fmr, steps))), inputs
}

func TestWinograd(t *testing.T) {
	var results []string
	for fmr, filters := range [][]string{{"3x3", "1x3"}, {"3x3", "3x1"}, {"5x5", "5x1"}} {
		for _, filter := range filters {
			for _, steps := range []string{"", tiledTransforms, tiledTransforms + decomposedTransforms} {
				text, inputs := winogradProgram(fmr, filter, steps)
				module := passtest.Parse(t, text)
				want := passtest.Run(t, module, inputs...)[3]
				require.NoError(t, transform.Run(&pass.Context{}, module, transform.Entries(transform.Main, module)...))
				require.NoError(t, ir.Verify(module))
				assert.Equal(t, 1, count(module, "linalg.batch_matmul"))
				assert.NoError(t, array.Compare(passtest.Run(t, module, inputs...)[3], want, array.Tolerance{Abs: 1e-4}), text)
				results = append(results, ir.Print(module), ir.PrintGeneric(module))
			}
		}
	}
	spvtest.MLIROpt(t, strings.Join(results, "// -----\n"), "--split-input-file")
}
