package complexes_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

// mapping returns a function that applies ops, such as "exp %a" or "div %a, %b", to the elements of two arrays of the same type.
func mapping(like *array.Array, ops ...string) string {
	var body, names, types []string
	z, in := like.DType.String(), "tensor<"+like.Type()+">"
	for i, op := range ops {
		elem := z
		if strings.HasPrefix(op, "abs") || strings.HasPrefix(op, "angle") {
			elem = like.DType.Part().String()
		}
		out := fmt.Sprintf("tensor<%dx%s>", like.Len(), elem)
		body = append(body, fmt.Sprintf(`%%e%d = tensor.empty() : %s
			%%r%[1]d = linalg.map ins(%%x, %%y : %[3]s, %[3]s) outs(%%e%[1]d : %[2]s) (%%a: %[4]s, %%b: %[4]s, %%old: %[5]s) {
				%%v = complex.%[6]s : %[4]s
				linalg.yield %%v : %[5]s }`, i, out, in, z, elem, op))
		names, types = append(names, fmt.Sprint("%r", i)), append(types, out)
	}
	return fmt.Sprintf("func.func @main(%%x: %s, %%y: %[1]s) -> (%s) {\n%s\nreturn %s : %[2]s }", in, strings.Join(types, ", "), strings.Join(body, "\n"), strings.Join(names, ", "))
}

// grid returns the numbers whose parts are any of sizes, with either sign, in two orders.
func grid(dtype array.DType, sizes ...float64) []*array.Array {
	for _, x := range sizes {
		sizes = append(sizes, -x)
	}
	n := len(sizes)
	x, _ := array.New(dtype, n*n)
	y := x.Clone()
	for i := range n * n {
		x.SetComplex(i, complex(sizes[i/n], sizes[i%n]))
		y.SetComplex(i*101%(n*n), x.Complex(i))
	}
	return []*array.Array{x, y}
}

func TestFunctionsOverTheWholeRange(t *testing.T) {
	for dtype, c := range map[array.DType]struct{ tiny, steep, huge, error float64 }{
		array.C64:  {1e-36, 89, 3.3e38, 1e-5},
		array.C128: {1e-306, 710, 1.7e308, 1e-13},
	} {
		args := grid(dtype, 0, c.tiny, 1e-9, 0.6, 1, math.Pi/2, 3, 30, c.steep, 1e19, c.huge, math.Inf(1), math.NaN())
		t.Run(dtype.NumpyName(), e2e.Case{
			Source: mapping(args[0], "abs %a", "angle %a", "sign %a", "sqrt %a", "rsqrt %a", "exp %a", "expm1 %a", "log %a", "log1p %a",
				"sin %a", "cos %a", "tan %a", "tanh %a", "div %a, %b"),
			Args: args, Tolerance: &array.Tolerance{Abs: c.tiny / 10, Rel: c.error}, NeedsF64: dtype == array.C128,
		}.Run)
	}
}

func TestPowersAndArcTangents(t *testing.T) {
	args := grid(array.C64, 0, 0.01, 0.7, 1, 2, 2.5, 3.25)
	e2e.Case{Source: mapping(args[0], "pow %a, %b", "atan2 %a, %b"), Args: args, Tolerance: &array.Tolerance{Abs: 1e-6, Rel: 1e-4}}.Run(t)
}

// These values are from C99's Annex G, or exact.
func TestCutsAndEnds(t *testing.T) {
	inf, below := math.Inf(1), math.Copysign(0, -1)
	cases := []struct {
		op         int
		a, b, want complex128
	}{
		{0, -4, 0, 2i}, {0, complex(-4, below), 0, -2i}, {0, complex(-inf, 1), 0, complex(0, inf)}, {0, complex(math.NaN(), inf), 0, complex(inf, inf)},
		{0, 0x3p125 + 0x4p125i, 0, complex(0x2p62*math.Sqrt2, 0x1p62*math.Sqrt2)},
		{1, -1, 0, math.Pi * 1i}, {1, complex(-1, below), 0, -math.Pi * 1i}, {1, 0, 0, complex(-inf, 0)}, {1, 3e38 + 3e38i, 0, cmplx.Log(3e38 + 3e38i)},
		{2, 3e38 + 3e38i, 3e38 - 3e38i, 1i}, {2, 1e-37, 1e-37i, -1i}, {2, 1 - 1i, 0, complex(inf, -inf)}, {2, 1 + 1i, complex(inf, inf), 0},
		{3, 0, 0, 1}, {3, 0, 2, 0}, {3, 1i, 2, -1}, {3, -8, 1.0 / 3, complex(1, math.Sqrt(3))},
	}
	x, _ := array.New(array.C64, len(cases))
	y := x.Clone()
	for i, c := range cases {
		x.SetComplex(i, c.a)
		y.SetComplex(i, c.b)
	}
	e2e.Case{Source: mapping(x, "sqrt %a", "log %a", "div %a, %b", "pow %a, %b"), Args: []*array.Array{x, y},
		Judge: func(t testing.TB, _, results []*array.Array) {
			for i, c := range cases {
				got := array.Of([]complex128{results[c.op].Complex(i)})
				assert.NoError(t, array.Compare(got, array.Of([]complex128{c.want}), array.Tolerance{Rel: 1e-6}), "case %d", i)
			}
		}}.Run(t)
}
