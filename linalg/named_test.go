package linalg

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	_ "github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/ir"
)

// namedFunc returns a function that applies one op to its arguments, the last of which is the output.
func namedFunc(head, tail string, types ...string) string {
	var params, names []string
	for i, t := range types {
		params, names = append(params, fmt.Sprintf("%%a%d: %s", i, t)), append(names, fmt.Sprintf("%%a%d", i))
	}
	n := len(types) - 1
	return fmt.Sprintf("(%s) {\n linalg.%s ins(%s : %s) outs(%s : %s) %s\n return\n}\n", strings.Join(params, ", "),
		head, strings.Join(names[:n], ", "), strings.Join(types[:n], ", "), names[n], types[n], tail)
}

func namedModule(bodies ...string) string {
	var text strings.Builder
	for i, body := range bodies {
		fmt.Fprintf(&text, "func.func @f%d%s", i, body)
	}
	return text.String()
}

func anyBuffer(rank int, elem string) string {
	return "memref<" + strings.Repeat("?x", rank) + elem + ">"
}

func rowCases(r row) (cases []string) {
	head := r.name
	if n := len(r.windows()); r.has(strided) {
		head += fmt.Sprintf(" {strides = dense<[%s]> : tensor<%dxi64>, dilations = dense<[%s]> : tensor<%[2]dxi64>}",
			"2,3,5"[:2*n-1], n, "7,8,9"[:2*n-1])
	}
	elems := [][2]string{{"i8", "i32"}, {"f16", "f32"}, {"i8", "f32"}}
	switch {
	case r.name == "div_unsigned":
		elems = [][2]string{{"i32", "i32"}}
	case r.loops == "" && r.name != "copy" || strings.Contains(r.maps, ",,"):
		elems = [][2]string{{"f32", "f32"}}
	case strings.HasSuffix(r.name, "_unsigned"):
		elems = elems[:1]
	}
	for _, elem := range elems {
		subscripts := strings.Split(r.maps, ",")
		types := make([]string, len(subscripts))
		for i, s := range subscripts {
			switch last := i == len(types)-1; {
			case r.name == "select" && i == 0:
				types[i] = anyBuffer(2, "i1")
			case last && r.loops == "":
				types[i] = anyBuffer(2, elem[1])
			case last:
				types[i] = anyBuffer(len(s), elem[1])
			case r.loops == "" && r.name != "fill":
				types[i] = anyBuffer(2, elem[0])
			case s == "":
				types[i] = elem[0]
			default:
				types[i] = anyBuffer(len(s), elem[0])
			}
		}
		cases = append(cases, namedFunc(head, "", types...))
	}
	return cases
}

func TestNamedOpsMatchUpstream(t *testing.T) {
	const transposed = "indexing_maps = [affine_map<(m,n,k)->(k,m)>, affine_map<(m,n,k)->(k)>, affine_map<(m,n,k)->(m,n)>]"
	f1, f2, f3, i2, b2 := anyBuffer(1, "f32"), anyBuffer(2, "f32"), anyBuffer(3, "f32"), anyBuffer(2, "i8"), anyBuffer(2, "i1")
	cases := []string{
		namedFunc("matmul "+transposed+" {cast = #linalg.type_fn<cast_unsigned>}", "", i2, f1, f2),
		namedFunc("contract "+transposed, "", f2, f1, f2),
		namedFunc("matmul", "", b2, b2, b2),
		namedFunc("conv_1d_nwc_wcf", "", f3, f3, f3),
		namedFunc("copy {cast = #linalg.type_fn<cast_unsigned>}", "", f2, i2),
		namedFunc("fill_rng_2d", "", "f64", "f64", "i32", f2),
		namedFunc("div", "", i2, i2, i2),
		namedFunc("elementwise kind=#linalg.elementwise_kind<max_signed>", "", i2, i2, i2),
		namedFunc("elementwise kind=#linalg.elementwise_kind<min_unsigned>", "", i2, i2, i2),
		namedFunc("elementwise kind=#linalg.elementwise_kind<select>", "", b2, f2, f2, f2),
		namedFunc("transpose", "permutation = [1, 2, 0]", f3, f3),
		namedFunc("broadcast", "dimensions = [0, 2]", f1, f3),
		namedFunc("reduce { arith.subf }", "dimensions = [0, 2]", f3, f1),
		namedFunc("map { arith.subf }", "", f2, f2, f2),
	}
	for _, r := range rows {
		if !r.has(withdrawn) && !slices.Contains([]string{"contract", "elementwise", "fill_rng_2d"}, r.name) {
			cases = append(cases, rowCases(r)...)
		}
	}
	text := namedModule(cases...)
	module, err := ir.Parse("named.mlir", []byte(text))
	require.NoError(t, err)
	const generic, inline = "--mlir-print-op-generic", "--mlir-print-local-scope"
	want := spvtest.MLIROpt(t, text, generic, inline)
	require.Equal(t, want, spvtest.MLIROpt(t, ir.Print(module), generic, inline))
	require.Equal(t, want, spvtest.MLIROpt(t, ir.PrintGeneric(module), generic, inline))

	Generalize(module)
	require.NoError(t, ir.Verify(module))
	const generalize = "--linalg-generalize-named-ops" // it also moves constants out of bodies
	require.Equal(t, len(cases), strings.Count(ir.Print(module), "linalg.generic"))
	require.Equal(t, spvtest.MLIROpt(t, text, generalize, inline), spvtest.MLIROpt(t, ir.Print(module), generalize, inline))
}

func TestWithdrawnOpsAreRead(t *testing.T) {
	f2 := anyBuffer(2, "f32")
	const maps = "indexing_maps = [affine_map<(m,n,k)->(m,k)>, affine_map<(m,n,k)->(n,k)>, affine_map<(m,n,k)->(m,n)>]"
	for old, current := range map[string]string{
		namedFunc("matmul_transpose_b", "", f2, f2, f2):                                    namedFunc("matmul "+maps, "", f2, f2, f2),
		namedFunc("elemwise_unary", "", f2, f2):                                            namedFunc("exp", "", f2, f2),
		namedFunc("elemwise_binary {fun = #linalg.binary_fn<max_signed>}", "", f2, f2, f2): namedFunc("max", "", f2, f2, f2),
	} {
		got, err := ir.Parse("old.mlir", []byte(namedModule(old)))
		require.NoError(t, err)
		want, err := ir.Parse("current.mlir", []byte(namedModule(current)))
		require.NoError(t, err)
		Generalize(want)
		require.Equal(t, ir.Print(want), ir.Print(got))
	}
}

func TestInvalidOpsAreRefused(t *testing.T) {
	const m4, m44, m45 = "memref<4xf32>", "memref<4x4xf32>", "memref<4x5xf32>"
	const body = "{ ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 }"
	generic := func(maps string) string {
		return `generic {iterator_types = ["parallel"], indexing_maps = [` + maps + `]}`
	}
	const same = "affine_map<(i)->(i)>, affine_map<(i)->(i)>"
	for want, text := range map[string]string{
		"needs size 5 in dimension 0 of operand 1": namedFunc("matmul", "", m45, m44, m44),
		"needs 2 inputs and one output":            namedFunc("matmul", "", m44, m44),
		"has rank 1 for operand 0":                 namedFunc("matmul", "", m4, m44, m44),
		"cannot mix tensors and memrefs":           namedFunc("copy", "", "tensor<4xf32>", m4),
		"needs a size of at least 7":               namedFunc("conv_1d", "", m4, m4, m4),
		`cannot compute "exp" of [i32]`:            namedFunc("exp", "", "memref<4xi32>", "memref<4xi32>"),
		"needs distinct dimensions below 2":        namedFunc("transpose", "permutation = [1, 1]", m44, m44),
		"has no dimension 2":                       namedFunc("softmax dimension(2)", "", m44, m44),
		"needs 1 integers as its strides":          namedFunc("pooling_nwc_sum {strides = dense<1> : tensor<2xi64>}", "", m4, m4, m4),
		"reaches index -1":                         namedFunc(generic("affine_map<(i)->(i-1)>, affine_map<(i)->(i)>"), body, m4, m4),
		"has no range for loop d0":                 namedFunc(generic("affine_map<(i)->(0)>, affine_map<(i)->(0)>"), body, m4, m4),
		"has 1 indexing maps for 2 operands":       namedFunc(generic("affine_map<(i)->(i)>"), body, m4, m4),
		"needs the element types of its operands":  namedFunc(generic(same), body, "memref<4xi32>", m4),
		"needs the element types of the outputs":   namedFunc(generic(same), "{ ^bb0(%x: f32, %y: f32): linalg.yield }", m4, m4),
		"needs the types of its tensor outputs":    namedFunc("copy", "", "tensor<4xf32>", "tensor<4xf32>"),
		"needs one affine map for each operand":    namedFunc("contract", "", m4, m4, m4),
	} {
		_, err := ir.Parse("bad.mlir", []byte(namedModule(text)))
		require.ErrorContains(t, err, want)
	}
}
