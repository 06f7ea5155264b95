package lower_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/front/lower"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// widenAndTruncate widens, and then cuts each index that is left in a loop to 32 bits, as a kernel does.
func widenAndTruncate(module *ir.Op) error {
	lower.WidenIndex(module)
	for op := range module.Walk() {
		for i, v := range op.Args() {
			if v.Type() == ir.Index && op.Enclosing(scf.For) != nil {
				b := ir.Before(op)
				op.SetArg(i, b.Value(arith.IndexCast, ir.Index, b.Value(arith.IndexCast, ir.I32, v)))
			}
		}
	}
	return nil
}

func TestWidenRandomArithmetic(t *testing.T) {
	ops := strings.Fields("addi subi muli muli andi ori xori minsi maxui divui divsi remsi remui floordivsi shrsi shrui shli")
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		names := []string{"%a", "%b", "%u", "%i", "%sum", "%big"}
		pick := func() string { return names[len(names)-1-min(r.IntN(len(names)), r.IntN(len(names)))] }
		var body strings.Builder
		for i := range 1 + r.IntN(5) {
			op, right := ops[r.IntN(len(ops))], pick()
			if strings.Contains(op, "div") || strings.HasPrefix(op, "rem") || strings.HasPrefix(op, "sh") {
				right = []string{"%c7", "%c40"}[r.IntN(2)]
			}
			fmt.Fprintf(&body, "%%v%d = arith.%s %s, %s : index\n", i, op, pick(), right)
			names = append(names, fmt.Sprintf("%%v%d", i))
		}
		passtest.Preserves(t, fmt.Sprintf(`
			func.func @main(%%a: index, %%n: i32, %%out: memref<7xindex>, %%less: memref<7xi1>) -> index {
				%%c0 = arith.constant 0 : index
				%%c1 = arith.constant 1 : index
				%%c7 = arith.constant 7 : index
				%%c40 = arith.constant 40 : index
				%%big = arith.constant 2000000011 : index
				%%b = arith.index_cast %%n : i32 to index
				%%u = arith.index_castui %%n : i32 to index
				%%r = scf.for %%i = %%c0 to %%c7 step %%c1 iter_args(%%sum = %%c1) -> index {
					%s
					%%p = arith.cmpi ult, %s, %s : index
					memref.store %%p, %%less[%%i] : memref<7xi1>
					memref.store %s, %%out[%%i] : memref<7xindex>
					scf.yield %s : index
				}
				return %%r : index
			}`, body.String(), pick(), pick(), pick(), pick()), widenAndTruncate,
			[]string{"i64=-77000000001", "i32=-2147483648", "7xi64", "7xi1"}, []string{"i64=5", "i32=2147483647", "7xi64", "7xi1"})
	}
}

func TestWidenLeavesCommonCases(t *testing.T) {
	const text = `
		func.func @main(%m: memref<?xi64>, %stride: index) {
			%c0 = arith.constant 0 : index
			%c1 = arith.constant 1 : index
			%n = memref.dim %m, %c0 : memref<?xi64>
			scf.parallel (%i) = (%c0) to (%n) step (%c1) {
				%next = arith.addi %i, %c1 : index
				%wrapped = arith.remui %next, %n : index
				%x = arith.index_cast %wrapped : index to i64
				%at = arith.muli %i, %stride : index
				memref.store %x, %m[%at] : memref<?xi64>
			}
			return
		}`
	module := passtest.Parse(t, text)
	want := ir.Print(module)
	lower.WidenIndex(module)
	module.Lookup("main").SetAttr(funcs.SourceTypeAttr, nil)
	assert.Equal(t, want, ir.Print(module))
}

// demoted returns the program in f32. Its f64 arrays are given as their bits.
func demoted(t *testing.T, text string) *ir.Op {
	module := passtest.Parse(t, text)
	lower.DemoteF64(module)
	require.NoError(t, ir.Verify(module))
	module.Lookup("main").SetAttr(funcs.SourceTypeAttr, nil)
	require.NotContains(t, ir.Print(module), "f64")
	return module
}

func bitsOf(values ...float64) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = fmt.Sprint(int64(math.Float64bits(v)))
	}
	return fmt.Sprintf("%dxi64=%s", len(values), strings.Join(texts, ","))
}

func TestDemoteRoundsToNearest(t *testing.T) {
	values := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), 1e300, -1e-300, 5e-324, math.MaxFloat32, 0x1.ffffffp127, 0x1p-150, 0x1.8p-149}
	r := rand.New(rand.NewPCG(1, 0))
	for range 3000 {
		// Short significands give ties.
		bits := 1 + r.IntN(52)
		values = append(values, math.Ldexp(float64(r.Int64N(1<<bits)-r.Int64N(1<<bits)), r.IntN(290)-155-bits))
	}
	module := demoted(t, "func.func @main(%x: tensor<?xf64>) -> tensor<?xf64> { return %x : tensor<?xf64> }")
	got := passtest.Run(t, module, bitsOf(append(values, math.Float64frombits(0x7FF0000000000001))...))[1]
	for i, v := range values {
		require.Equal(t, math.Float64bits(float64(float32(v))), got.Bits(i), "%x", v)
	}
	assert.True(t, math.IsNaN(math.Float64frombits(got.Bits(len(values)))))
}

func TestDemoteKeepsUntouchedElements(t *testing.T) {
	module := demoted(t, `
		func.func @main(%m: memref<2xf64>) {
			%c0 = arith.constant 0 : index
			%third = arith.constant 0.3333333333333333 : f64
			memref.store %third, %m[%c0] : memref<2xf64>
			return
		}`)
	got := passtest.Run(t, module, bitsOf(0.1, 0.2))[0]
	assert.Equal(t, float64(float32(1.0/3)), math.Float64frombits(got.Bits(0)))
	assert.Equal(t, 0.2, math.Float64frombits(got.Bits(1)))
}

func TestDemoteOnlyWhereTargetLacksF64(t *testing.T) {
	const text = `func.func @main(%x: tensor<8xf64>) -> tensor<8xf64> {
		%y = math.sqrt %x : tensor<8xf64>
		return %y : tensor<8xf64> }`
	for _, native := range []bool{false, true} {
		device := target.Portable()
		device.Float64, device.Int64 = native, native
		module := passtest.Parse(t, text)
		p, err := compiler.Compile(module, compiler.Options{Target: device, DemoteF64: true})
		require.NoError(t, err)
		assert.Equal(t, "f64", p.Results[0].DType.String())
		assert.Equal(t, native, funcs.Type(module.Lookup("main")).Inputs()[0].Elem() == ir.F64)
	}
}
