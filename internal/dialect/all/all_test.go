package all_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/ir"
)

func parse(t *testing.T, text string) *ir.Op {
	module, err := ir.Parse("test.mlir", []byte(text))
	require.NoError(t, err)
	return module
}

// inFunction gives ops the arguments that the tables below use. They start on line 2.
func inFunction(ops string) string {
	return "func.func @f(%p: i1, %b: i8, %i: i32, %n: index, %x: f32, %t: tensor<?x6xf32>, %m: memref<4x6xf32>) {\n" + ops + "\nreturn }"
}

func TestFormsAgreeWithUpstream(t *testing.T) {
	text, err := os.ReadFile("testdata/forms.mlir")
	require.NoError(t, err)
	const generic = "--mlir-print-op-generic"
	want, module := spvtest.MLIROpt(t, string(text), generic), parse(t, string(text))
	assert.Equal(t, want, spvtest.MLIROpt(t, ir.Print(module), generic))
	assert.Equal(t, want, spvtest.MLIROpt(t, ir.PrintGeneric(module), generic))
	assert.Equal(t, want, spvtest.MLIROpt(t, ir.Print(parse(t, want)), generic))
}

func TestPrintedTextReadsBack(t *testing.T) {
	conformance.Each(t, "[^e]*/*", func(t *testing.T, c conformance.Case) {
		module := parse(t, string(c.Text))
		text := ir.Print(module)
		assert.Equal(t, text, ir.Print(parse(t, text)))
		assert.Equal(t, text, ir.Print(parse(t, ir.PrintGeneric(module))))
	})
}

func TestRareOpsRun(t *testing.T) {
	text, err := os.ReadFile("testdata/rare.mlir")
	require.NoError(t, err)
	e2e.Check(t, string(text), "4x5xf32", "1xi64=20", "f32=0.5")
}

func TestOlderSpellings(t *testing.T) {
	const loop, add = "%r = scf.parallel (%k) = (%n) to (%n) step (%n) init (%x) -> f32 {", "{ ^bb0(%u: f32, %v: f32): scf.reduce.return %u : f32 }"
	for older, current := range map[string]string{
		"%y = arith.maxf %x, %x : f32":                             "%y = arith.maximumf %x, %x : f32",
		"%y = bufferization.to_memref %t : memref<?x6xf32>":        "%y = bufferization.to_buffer %t : tensor<?x6xf32> to memref<?x6xf32>",
		"%y = bufferization.to_tensor %m : memref<4x6xf32>":        "%y = bufferization.to_tensor %m : memref<4x6xf32> to tensor<4x6xf32>",
		"scf.parallel (%k) = (%n) to (%n) step (%n) { scf.yield }": "scf.parallel (%k) = (%n) to (%n) step (%n) { scf.reduce }",

		loop + "scf.reduce(%x) : f32 " + add + " %z = arith.negf %x : f32 scf.yield }": loop + "%z = arith.negf %x : f32 scf.reduce(%x : f32)" + add + "}",

		"%y = tensor.expand_shape %t [[0, 1], [2]] : tensor<?x6xf32> into tensor<2x?x6xf32>": `
			%c0 = arith.constant 0 : index
			%d = tensor.dim %t, %c0 : tensor<?x6xf32>
			%c2 = arith.constant 2 : index
			%half = arith.divsi %d, %c2 : index
			%y = tensor.expand_shape %t [[0, 1], [2]] output_shape [2, %half, 6] : tensor<?x6xf32> into tensor<2x?x6xf32>`,
	} {
		assert.Equal(t, ir.Print(parse(t, inFunction(current))), ir.Print(parse(t, inFunction(older))))
	}
}

func TestInvalidOps(t *testing.T) {
	for ops, want := range map[string]string{
		"%y = arith.extsi %i : i32 to i8":                                     "cannot turn i32 into i8",
		"%y = arith.index_cast %i : i32 to i64":                               "cannot turn i32 into i64",
		"%y = arith.scaling_truncf %x, %x : f32, f32 to f64":                  "cannot turn f32 into f64",
		"%y = complex.re %x : f32":                                            "needs a complex number of floats",
		"%y = complex.bitcast %i : i32 to complex<f32>":                       "cannot turn i32 into complex<f32>",
		"%y = complex.constant [1.0, 2.0] : complex<f32>":                     "needs a list of the two parts",
		"%y = gpu.dynamic_shared_memory : memref<?xi8>":                       "has the type memref<?xi8, #gpu.address_space<workgroup>>",
		"%y = arith.select %i, %x, %x : i32, f32":                             "for its condition, not i32",
		`%y = "arith.constant"() {value = 1 : i8} : () -> i32`:                "needs a value of its result type",
		"%y = memref.load %m[%n] : memref<4x6xf32>":                           "has 1 indices for memref<4x6xf32>",
		"%y = memref.alloc() : memref<?xf32>":                                 "has 0 dynamic sizes",
		"%y = memref.cast %m : memref<4x6xf32> to memref<6x?xf32>":            "cannot turn",
		"%y = memref.get_global @f : memref<f32>":                             "not a memref.global",
		"%y = scf.if %p -> f32 { scf.yield %x : f32 }":                        "needs an else region",
		"scf.for %k = %n to %n step %n { scf.yield %x : f32 }":                "gives [f32], but the 'scf.for' around it needs []",
		"scf.if %p { scf.condition(%p) }":                                     "cannot end a region of 'scf.if'",
		"scf.index_switch %n case 1 {} case 1 {} default {}":                  "must differ",
		"scf.forall (%k) = (0) to (4) step (0) {}":                            "needs positive steps",
		"call @f() : () -> ()":                                                "has type () -> (), but @f has type",
		"cf.br ^a(%i : i32) ^a(%y: f32):":                                     "passes [i32] to a block that takes [f32]",
		"%y = tensor.from_elements %x : tensor<2xf32>":                        "has 1 elements",
		"%y = tensor.concat dim(1) %t : (tensor<?x6xf32>) -> tensor<?x7xf32>": "add up to 6",

		"%y = memref.atomic_rmw addi %x, %m[%n, %n] : (f32, memref<4x6xf32>) -> f32":                                                                          "cannot apply this kind",
		"%y = memref.subview %m[1, 0] [2, 6] [1, 1] : memref<4x6xf32> to memref<2x6xf32>":                                                                     "gives memref<2x6xf32, strided<[6, 1], offset: 6>>",
		"%y = tensor.extract_slice %t[0, 1] [1, 3] [1, -1] : tensor<?x6xf32> to tensor<3xf32>":                                                                "out of bounds in dimension 1",
		"%y = tensor.extract_slice %t[0, 1] [1, 5] [1, 4611686018427387904] : tensor<?x6xf32> to tensor<5xf32>":                                               "out of bounds in dimension 1",
		"%y = tensor.extract_slice %t[0, 0] [2, 3] [1, 1] : tensor<?x6xf32> to tensor<3xf32>":                                                                 "has a slice of type tensor<2x3xf32>",
		"%s = memref.alloc() : memref<4x2xf32, strided<[3, 1]>> %y = memref.collapse_shape %s [[0, 1]] : memref<4x2xf32, strided<[3, 1]>> into memref<8xf32>": "not contiguous",

		"%y = memref.collapse_shape %m [[1, 0]] : memref<4x6xf32> into memref<24xf32>":       "in order",
		"%y = memref.collapse_shape %m [[0, 1]] : memref<4x6xf32> into memref<25xf32>":       "into memref<24xf32>",
		"%y = tensor.expand_shape %t [[0, 1], [2]] : tensor<?x6xf32> into tensor<?x?x6xf32>": "needs an output_shape",
	} {
		_, err := ir.Parse("test.mlir", []byte(inFunction(ops)))
		if assert.ErrorContains(t, err, want, ops) {
			assert.True(t, strings.HasPrefix(err.Error(), "test.mlir:2:"), err.Error())
		}
	}
}

// Each case gives the argument that the last op equals, or -1 if it must not fold.
func TestFolds(t *testing.T) {
	for ops, want := range map[string]int{
		"%c = arith.constant 0 : i32 %y = arith.addi %c, %i : i32":                              2,
		"%c = arith.constant 0 : i32 %y = arith.subi %c, %i : i32":                              -1,
		"%c = arith.constant 255 : i8 %y = arith.andi %b, %c : i8":                              1,
		"%c = arith.constant 0.0 : f32 %y = arith.addf %x, %c : f32":                            -1,
		"%c = arith.constant 7 : i32 %s = arith.addi %c, %i : i32 %y = arith.subi %s, %c : i32": 2,
		"%w = arith.extui %b : i8 to i32 %y = arith.trunci %w : i32 to i8":                      1,
		"%w = arith.index_cast %i : i32 to index %y = arith.index_cast %w : index to i32":       2,
		"%w = arith.index_cast %n : index to i8 %y = arith.index_cast %w : i8 to index":         -1,
		"%w = arith.truncf %x : f32 to f16 %y = arith.extf %w : f16 to f32":                     -1,
		"%y = arith.select %p, %x, %x : f32":                                                    4,

		"%w = tensor.cast %t : tensor<?x6xf32> to tensor<?x?xf32> %y = tensor.cast %w : tensor<?x?xf32> to tensor<?x6xf32>": 5,
		"%w = tensor.insert %x into %t[%n, %n] : tensor<?x6xf32> %y = tensor.extract %w[%n, %n] : tensor<?x6xf32>":          4,
	} {
		body := parse(t, inFunction(ops)).Lookup("f").Body(0)
		op, got := body.Last().Prev(), -1
		if op.Def.Fold != nil && op.Def.Fold(op) != nil {
			require.Nil(t, op.Def.Fold(op).Op(), ops)
			got = op.Def.Fold(op).Index()
		}
		assert.Equal(t, want, got, ops)
	}
}

// Each case is an op, its constant operands, and its last result.
func TestEval(t *testing.T) {
	for _, c := range [][]string{
		{"arith.divsi %0, %1 : i8", "-128 : i8", "-1 : i8", "-128 : i8"},
		{"arith.remui %0, %1 : i32", "5 : i32", "0 : i32", "0 : i32"},
		{"arith.floordivsi %0, %1 : i32", "7 : i32", "-2 : i32", "-4 : i32"},
		{"arith.ceildivsi %0, %1 : i32", "-7 : i32", "-2 : i32", "4 : i32"},
		{"arith.ceildivui %0, %1 : i8", "255 : i8", "2 : i8", "-128 : i8"},
		{"arith.shrsi %0, %1 : i16", "-32768 : i16", "15 : i16", "-1 : i16"},
		{"arith.mulsi_extended %0, %1 : i64", "-3 : i64", "9223372036854775807 : i64", "-2 : i64"},
		{"arith.mului_extended %0, %1 : i8", "255 : i8", "255 : i8", "-2 : i8"},
		{"arith.addui_extended %0, %1 : i8, i1", "255 : i8", "1 : i8", "true"},
		{"arith.cmpi slt, %0, %1 : i1", "true", "false", "true"},
		{"arith.cmpf oeq, %0, %1 : f32", "0.0 : f32", "-0.0 : f32", "true"},
		{"arith.maximumf %0, %1 : f32", "-0.0 : f32", "0.0 : f32", "0.000000e+00 : f32"},
		{"arith.minnumf %0, %1 : f32", "0x7FC00000 : f32", "2.0 : f32", "2.000000e+00 : f32"},
		{"arith.addf %0, %1 : f16", "2048.0 : f16", "1.0 : f16", "2.048000e+03 : f16"},
		{"arith.fptosi %0 : f32 to i8", "-1.0e9 : f32", "-128 : i8"},
		{"math.ipowi %0, %1 : i32", "-1 : i32", "-3 : i32", "-1 : i32"},
		{"math.ctlz %0 : i16", "0 : i16", "16 : i16"},
		{"math.isnormal %0 : f16", "0x03FF : f16", "false"},
		// Rounding these to f64 first would make a tie, which would then go down.
		{"arith.uitofp %0 : i64 to f32", "0x1000001000000001 : i64", "1.15292164e+18 : f32"},
		{"math.fma %0, %1, %2 : f32", "4097.0 : f32", "4097.0 : f32", "1.0e-30 : f32", "1.678541e+07 : f32"},
	} {
		var text strings.Builder
		for i, value := range c[1 : len(c)-1] {
			text.WriteString("%" + string(rune('0'+i)) + " = arith.constant " + value + "\n")
		}
		op := parse(t, text.String()+c[0]).Body(0).Last()
		var bits [3]uint64
		for i, v := range op.Args() {
			bits[i] = v.Constant().(ir.ScalarAttr).Bits
		}
		last := op.NumResults() - 1
		got := ir.ScalarAttr{Type: op.Result(last).Type(), Bits: op.Def.Eval(op, last)(bits[0], bits[1], bits[2])}
		assert.Equal(t, c[len(c)-1], got.String(), c[0])
	}
}
