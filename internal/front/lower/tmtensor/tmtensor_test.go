package tmtensor_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/front/lower/tmtensor"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
)

// function returns a program of one op, whose operands are the arguments. head ends before "ins", and types lack "tensor".
func function(head, ins, outs, body string) string {
	var params []string
	group := func(types string) (operands, list string) {
		var names, ts []string
		for _, t := range strings.Fields(types) {
			names, ts = append(names, fmt.Sprint("%arg", len(params))), append(ts, "tensor<"+t+">")
			params = append(params, names[len(names)-1]+": "+ts[len(ts)-1])
		}
		list = strings.Join(ts, ", ")
		return strings.Join(names, ", ") + " : " + list, list
	}
	if ins != "" {
		operands, _ := group(ins)
		head += " ins(" + operands + ")"
	}
	operands, types := group(outs)
	results := strings.Join([]string{"%r0", "%r1"}[:len(strings.Fields(outs))], ", ")
	return fmt.Sprintf("func.func @main(%s) -> (%s) {\n%s = tm_tensor.%s outs(%s) %s -> %s\nreturn %s : %s\n}",
		strings.Join(params, ", "), types, results, head, operands, body, types, results, types)
}

const (
	subtract  = "{ ^bb0(%x: f32, %y: f32): %z = arith.subf %x, %y : f32 tm_tensor.yield %z : f32 }"
	overwrite = "{ ^bb0(%x: f32, %y: f32): tm_tensor.yield %x : f32 }"
	greater   = "{ ^bb0(%x: f32, %y: f32): %z = arith.cmpf ogt, %x, %y : f32 tm_tensor.yield %z : i1 }"
	ascending = "{ ^bb0(%x: f32, %y: f32, %i: i64, %j: i64): %z = arith.cmpf ole, %x, %y : f32 tm_tensor.yield %z : i1 }"
)

func parseAll(t *testing.T, texts string) (arrays []*array.Array) {
	for i, text := range strings.Fields(texts) {
		a, err := array.Parse(text, uint64(i))
		require.NoError(t, err)
		arrays = append(arrays, a)
	}
	return arrays
}

func lower(module *ir.Op) error {
	tmtensor.Lower(module)
	return nil
}

func TestKnownResults(t *testing.T) {
	for name, c := range map[string]struct{ source, inputs, want string }{
		"inclusive scan": {function("scan dimension(1) inclusive(true)", "2x3xf32", "2x3xf32 2xf32", subtract),
			"2x3xf32=1,2,3,4,5,6 2x3xf32 2xf32=9", "2x3xf32=1,-1,-4,4,-1,-7 2xf32=-4,-7"},
		"exclusive scan": {function("scan dimension(0) inclusive(false)", "?xf32", "?xf32 f32", subtract),
			"3xf32=1,2,3 3xf32 f32=9", "3xf32=9,8,6 f32=6"},
		"scatter in order": {function("scatter {dimension_map = array<i64: 0>} unique_indices(false)", "3x1x2xf32 3x1xi64", "3x2xf32", subtract),
			"3x1x2xf32=1,2,3,4,5,7 3x1xi64=2,0,2 3x2xf32=1", "3x2xf32=2,3,1,1,5,6"},
		"the last update wins": {function("scatter {dimension_map = array<i64: 1, 0>} unique_indices(false)", "?xf32 ?x2xi32", "2x2xf32", overwrite),
			"3xf32=5,6,7 3x2xi32=1,0,0,1,1,0 2x2xf32=0", "2x2xf32=0,7,6,0"},
		"unique windows": {function("scatter unique_indices(true)", "2x2xf32 2x1xi32", "5xf32", subtract),
			"2x2xf32=1,2,3,4 2x1xi32=3,0 5xf32=1", "5xf32=2,3,1,0,1"},
		"stable sort with NaN last": {function("sort dimension(0)", "", "?xf32 ?xi64", ascending),
			"7xf32=2,nan,1,inf,2,-1,1 7xi64=0,1,2,3,4,5,6", "7xf32=-1,1,1,2,2,inf,nan 7xi64=5,2,6,0,4,3,1"},
		"topk": {function("topk dimension(1)", "2x5xf32", "2x2xf32 2x2xi32", greater),
			"2x5xf32=1,7,3,7,7,5,4,3,2,9 2x2xf32=-inf 2x2xi32=0", "2x2xf32=7,7,9,5 2x2xi32=1,3,4,0"},
		"attention with a row that sees nothing": {function("attention", "1x3x4xf32 1x2x4xf32 1x2x1xf32 1x3x2xi1", "1x3x1xf32", ""),
			"1x3x4xf32=1 1x2x4xf32=0,0,0,0,1,1,0,0 1x2x1xf32=0,1 1x3x2xi1=1,1,0,1,0,0 1x3x1xf32", "1x3x1xf32=0.7310586,1,0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			judge := func(tb testing.TB, _, results []*array.Array) {
				for i, want := range parseAll(t, c.want) {
					assert.NoError(tb, array.Compare(results[i], want, array.Tolerance{Rel: 1e-5}), "result %d", i)
				}
			}
			module := passtest.Parse(t, c.source)
			for _, text := range []string{ir.Print(module), ir.PrintGeneric(module)} {
				assert.Equal(t, ir.Print(module), ir.Print(passtest.Parse(t, text)))
			}
			inputs := strings.Fields(c.inputs)
			judge(t, nil, passtest.Run(t, module, inputs...)[len(inputs):])
			e2e.Case{Source: c.source, Args: parseAll(t, c.inputs), Judge: judge}.Run(t)
		})
	}
}

func TestSortOfEveryLength(t *testing.T) {
	var inputs [][]string
	for n := range 35 {
		inputs = append(inputs, []string{fmt.Sprintf("%dx2xi32", n), fmt.Sprintf("%dx2xf32", n)})
	}
	passtest.Preserves(t, function("sort dimension(0)", "", "?x2xi32 ?x2xf32",
		"{ ^bb0(%x: i32, %y: i32, %u: f32, %v: f32): %z = arith.cmpi sgt, %x, %y : i32 tm_tensor.yield %z : i1 }"), lower, inputs...)
}

func TestAttentionOfDynamicSizes(t *testing.T) {
	module := passtest.Parse(t, function("attention", "2x3x?x8xf32 2x3x?x8xf32 2x3x?x5xf32 1x?x?xf32", "2x3x?x5xf32", ""))
	inputs := []string{"2x3x7x8xf32", "2x3x9x8xf32", "2x3x9x5xf32", "1x7x9xf32", "2x3x7x5xf32"}
	want := passtest.Run(t, module, inputs...)[len(inputs)]
	tmtensor.Lower(module)
	assert.NoError(t, array.Compare(passtest.Run(t, module, inputs...)[len(inputs)], want, array.Tolerance{Abs: 1e-6}))
}

func TestScatterOutOfBounds(t *testing.T) {
	for _, index := range []string{"-1", "4", "4294967296"} {
		module := passtest.Parse(t, function("scatter unique_indices(false)", "1x2xf32 1x1xi64", "5xf32", subtract))
		tmtensor.Lower(module)
		_, err := interp.Run(context.Background(), module.Lookup("main"), parseAll(t, "1x2xf32 1x1xi64="+index+" 5xf32"), nil)
		assert.ErrorContains(t, err, "an index of the scatter is out of bounds")
	}
}

func TestScatterOutOfBoundsTouchesNoOtherMemory(t *testing.T) {
	device := devices.Soft(t, soft.Options{Sanitize: true})
	for _, body := range []string{subtract, overwrite} {
		source := function("scatter unique_indices(false)", "1x2xf32 1x1xi64", "5xf32", body)
		p, err := e2e.Compile(t, source, compiler.Options{Target: device.Target()})
		require.NoError(t, err)
		executable, err := device.Load(p)
		require.NoError(t, err)
		defer executable.Close()
		for _, index := range []string{"-1", "4", "900"} {
			_, err = executable.Call(t.Context(), parseAll(t, "1x2xf32 1x1xi64="+index+" 5xf32")...)
			assert.ErrorContains(t, err, "an index of the scatter is out of bounds")
		}
	}
}

func TestInvalidOps(t *testing.T) {
	const scatter = "scatter {dimension_map = array<i64: 1>} unique_indices(true)"
	for want, source := range map[string]string{
		"cannot have 2 inputs":               function("attention", "2x2xf32 2x2xf32", "2x2xf32", ""),
		"tensor<3x4xf32> for its key":        function("attention", "2x4xf32 3x5xf32 3x4xf32", "2x4xf32", ""),
		"broadcasts to tensor<2x3xf32>":      function("attention", "2x4xf32 3x4xf32 3x4xf32 1x2x3xf32", "2x4xf32", ""),
		"with the attribute scale":           function("attention {scale = 1.0}", "2x4xf32 3x4xf32 3x4xf32", "2x4xf32", ""),
		"has no dimension 1":                 function("scan dimension(1) inclusive(true)", "3xf32", "3xf32 f32", subtract),
		"tensor<f32> for its accumulator":    function("scan dimension(0) inclusive(true)", "3xf32", "3xf32 3xf32", subtract),
		"neither an index nor a slice":       function(scatter, "2xf32 2x1xi32", "4x4xf32", subtract),
		"different dimensions":               function(scatter, "2xf32 2x1xi32", "4xf32", subtract),
		"do not fit in dimension 0":          function(scatter, "2x5x1xf32 2x1xi32", "4x4xf32", subtract),
		"needs a matrix of integers":         function(scatter, "2xf32 2xi32", "4xf32", subtract),
		"tensor<3xi64> for its output":       function("sort dimension(0)", "", "3xf32 4xi64", ascending),
		"'tm_tensor.topk' around it needs [": function("topk dimension(0)", "5xf32", "2xf32 2xi32", subtract),
	} {
		_, err := ir.Parse("test.mlir", []byte(source))
		if assert.ErrorContains(t, err, want) {
			assert.True(t, strings.HasPrefix(err.Error(), "test.mlir:2:"), err.Error())
		}
	}
}

func TestLongScansRunInBlocks(t *testing.T) {
	for _, c := range []struct {
		shape, rows, elem, op string
		dim                   int
		inclusive             bool
	}{
		{"8192x", "", "i32", "addi", 0, true},
		{"2x8347x3x", "2x3x", "i64", "muli", 1, false},
		{"1x9099x", "1x", "f32", "maximumf", 1, true},
		{"8200x2x", "2x", "f16", "addf", 0, false},
	} {
		t.Run(c.shape+c.op, func(t *testing.T) {
			body := fmt.Sprintf("{ ^bb0(%%x: %s, %%y: %[1]s): %%z = arith.%s %%y, %%x : %[1]s tm_tensor.yield %%z : %[1]s }", c.elem, c.op)
			source := function(fmt.Sprintf("scan dimension(%d) inclusive(%v)", c.dim, c.inclusive), c.shape+c.elem, c.shape+c.elem+" "+c.rows+c.elem, body)
			p, err := e2e.Compile(t, source, compiler.Options{})
			require.NoError(t, err)
			assert.Greater(t, len(p.Kernels), 2)
			args, err := p.RandomArgs(0)
			require.NoError(t, err)
			for i := 0; c.op == "muli" && i < args[0].Len(); i++ {
				args[0].SetBits(i, args[0].Bits(i)|1) // even factors would soon leave nothing but zeros
			}
			e2e.Case{Source: source, Args: args}.Run(t)
		})
	}
}

func TestLongProductStaysZero(t *testing.T) {
	const body = "{ ^bb0(%x: f32, %y: f32): %z = arith.mulf %x, %y : f32 tm_tensor.yield %z : f32 }"
	e2e.Check(t, function("scan dimension(0) inclusive(false)", "8192xf32", "8192xf32 f32", body), "8192xf32=2", "8192xf32=0", "f32=0")
}
