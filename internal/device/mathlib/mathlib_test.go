package mathlib_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/device/mathlib"
	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Package scf2spirv compares every function with Go's on the devices. These are arguments at which
// Go's own is inaccurate; the answers come from 80-bit arithmetic.
func TestHardArguments(t *testing.T) {
	for _, test := range []struct {
		name string
		args []float64
		want float64
	}{
		{"exp", []float64{709.5}, 1.3549863193146328e+308},
		{"exp", []float64{-744.0}, 1e-323},
		{"cosh", []float64{710.4}, 1.6663642832806496e+308},
		{"log", []float64{5e-324}, -744.4400719213812},
		{"log2", []float64{1.0003321514123735}, 0.0004791136307250881},
		{"log10", []float64{1e+22}, 22.0},
		{"sin", []float64{3.141592653589793}, 1.2246467991473532e-16},
		{"sin", []float64{8.09322688435223e+67}, 0.0008936710007288743},
		{"cos", []float64{5.319372648326541e+255}, -4.687165924254628e-19},
		{"tan", []float64{-9.971467444669656e-08}, -9.971467444669689e-08},
		{"acos", []float64{0.9997850961386066}, 0.020732175916331717},
		{"atan2", []float64{-1e-30, -1e+300}, -3.141592653589793},
		{"powf", []float64{0.8309557198771079, 1757.7223553387137}, 4.367618402917496e-142},
		{"powf", []float64{-1.0415561983159314, 8075.0}, -6.135714166625353e+142},
	} {
		operands := []string{"%x", "%x, %y"}[len(test.args)-1]
		text := fmt.Sprintf("func.func @f(%%x: f64, %%y: f64) -> f64 { %%r = math.%s %s : f64 return %%r : f64 }", test.name, operands)
		module, err := ir.Parse("a.mlir", []byte(text))
		require.NoError(t, err)
		mathlib.Expand(module.Lookup("f"), target.Lavapipe())
		require.NotContains(t, ir.Print(module), "math."+test.name)

		scalar := func(v float64) *array.Array { return array.FromBits(array.F64, math.Float64bits(v)) }
		args := []*array.Array{scalar(test.args[0]), scalar(test.args[len(test.args)-1])}
		results, err := interp.Run(t.Context(), module.Lookup("f"), args, nil)
		require.NoError(t, err)
		ulps := int64(results[0].Bits(0) - math.Float64bits(test.want))
		assert.InDelta(t, 0, ulps, 4, "%s%v = %v", test.name, test.args, results[0].Float(0))
	}
}

// An error in the logarithm or in the exponent is multiplied by the logarithm of the result.
func TestPowersNearTheEndsOfTheRange(t *testing.T) {
	for _, test := range []struct {
		float        *ir.Type
		dtype        array.DType
		reach, width float64
		ulps         float64
	}{
		{ir.F64, array.F64, 700, 0.42, 2}, {ir.F64, array.F64, 700, 1e-14, 2}, {ir.F32, array.F32, 85, 0.42, 4}, {ir.F32, array.F32, 85, 1e-6, 4},
	} {
		text := fmt.Sprintf("func.func @f(%%x: %v, %%n: i64) -> %[1]v { %%r = math.fpowi %%x, %%n : %[1]v, i64 return %%r : %[1]v }", test.float)
		module, err := ir.Parse("a.mlir", []byte(text))
		require.NoError(t, err)
		mathlib.Expand(module.Lookup("f"), target.Lavapipe())
		r := rand.New(rand.NewPCG(1, 2))
		for range 300 {
			bits := test.float.FloatBits(1 + test.width*(0.5+r.Float64()/2))
			x := test.float.FloatValue(bits)
			n := uint64(test.reach/math.Log(x)) - r.Uint64N(20)
			want, square := big.NewFloat(1).SetPrec(256), big.NewFloat(x).SetPrec(256)
			for k := n; k > 0; k >>= 1 {
				if k&1 == 1 {
					want.Mul(want, square)
				}
				square.Mul(square, square)
			}
			args := []*array.Array{array.FromBits(test.dtype, bits), array.FromBits(array.I64, n)}
			results, err := interp.Run(t.Context(), module.Lookup("f"), args, nil)
			require.NoError(t, err)
			nearest, _ := want.Float64()
			require.InDelta(t, 0, int64(results[0].Bits(0)-test.float.FloatBits(nearest)), test.ulps, "%v to the power %d in %v", x, n, test.float)
		}
	}
}
