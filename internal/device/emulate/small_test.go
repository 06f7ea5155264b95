package emulate_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/floats"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

// columns is a function of arrays of one length, each of whose results is an op on some of them.
type columns struct {
	length                       int
	args                         []*array.Array
	params, body, names, results []string
}

func (c *columns) tensor(elem string) string { return fmt.Sprintf("tensor<%dx%s>", c.length, elem) }

// arg adds an argument with the elements that element gives, and returns its name.
func (c *columns) arg(elem string, element func(a *array.Array, i int)) string {
	dtype, _ := array.ParseDType(elem)
	a, _ := array.New(dtype, c.length)
	for i := range c.length {
		element(a, i)
	}
	name := fmt.Sprintf("%%a%d", len(c.args))
	c.args, c.params = append(c.args, a), append(c.params, name+": "+c.tensor(elem))
	return name
}

// op adds an op, and returns the name of its result.
func (c *columns) op(format string, args ...any) string {
	name := fmt.Sprintf("%%v%d", len(c.body))
	c.body = append(c.body, name+" = "+fmt.Sprintf(format, args...))
	return name
}

func (c *columns) result(name, elem string) {
	c.names, c.results = append(c.names, name), append(c.results, c.tensor(elem))
}

// bits returns a float as an integer, so that the sign of a zero counts.
func (c *columns) bits(name string, f *floats.Format) {
	name = c.op("arith.bitcast %s : %s to %s", name, c.tensor(f.Name), c.tensor(fmt.Sprint("i", f.Width())))
	c.result(c.op("arith.extui %s : %s to %s", name, c.tensor(fmt.Sprint("i", f.Width())), c.tensor("i64")), "i64")
}

func (c *columns) check(t *testing.T, needsF64 bool) {
	results := strings.Join(c.results, ", ")
	source := fmt.Sprintf("func.func @main(%s) -> (%s) {\n%s\nreturn %s : %[2]s }",
		strings.Join(c.params, ", "), results, strings.Join(c.body, "\n"), strings.Join(c.names, ", "))
	// A device may flush the denormals of f32.
	e2e.Case{Source: source, Args: c.args, Tolerance: &array.Tolerance{Abs: 0x1p-126}, NeedsF64: needsF64}.Run(t)
}

// aroundCodes gives, for each of 256 codes of f, its number, the tie above it, and the neighbours of those; and then the same, negated.
func aroundCodes(f *floats.Format, step uint64) func(a *array.Array, i int) {
	return func(a *array.Array, i int) {
		code := min(uint64(i/6%256)*step, f.Largest())
		v := f.Value(code)
		if i%6 >= 3 && code < f.Largest() {
			v = (v + f.Value(code+1)) / 2
		} else if i%6 >= 3 {
			v += (v - f.Value(code-1)) / 2
		}
		if a.SetFloat(i, v); a.Bits(i) > 0 && v < math.MaxFloat32 {
			a.SetBits(i, a.Bits(i)+uint64(i%3)-1)
		}
		if i%257 == 256 {
			a.SetFloat(i, []float64{math.Inf(1), 3e38, 1e-30}[i/257%3])
		}
		if math.Abs(a.Float(i)) < 0x1p-126 {
			a.SetFloat(i, 0)
		}
		if i >= 6*256 {
			a.SetFloat(i, -a.Float(i))
		}
	}
}

func everyCode(f *floats.Format) func(a *array.Array, i int) {
	return func(a *array.Array, i int) { a.SetBits(i, uint64(i)%(1<<f.Width())) }
}

func TestEverySmallFloatConverts(t *testing.T) {
	c := columns{length: 12 * 256}
	for _, f := range floats.Small {
		narrow := c.tensor(f.Name)
		c.result(c.op("arith.extf %s : %s to %s", c.arg(f.Name, everyCode(f)), narrow, c.tensor("f32")), "f32")
		c.bits(c.op("arith.truncf %s : %s to %s", c.arg("f32", aroundCodes(f, 1)), c.tensor("f32"), narrow), f)
	}
	c.check(t, false)
}

func TestSmallFloatsAmongOtherTypes(t *testing.T) {
	c := columns{length: 1021}
	counts := c.arg("i32", func(a *array.Array, i int) { a.SetBits(i, uint64(i-500)) })
	halves := c.arg("f16", func(a *array.Array, i int) { a.SetBits(i, uint64(i*65)) })
	for _, name := range []string{"f8E4M3FN", "f8E5M2FNUZ", "f4E2M1FN"} {
		f, narrow := floats.Named(name), c.tensor(name)
		x, y := c.arg(name, everyCode(f)), c.op("arith.truncf %s : %s to %s", halves, c.tensor("f16"), narrow)
		c.result(c.op("arith.mulf %s, %s : %s", x, c.op("arith.subf %s, %s : %s", x, y, narrow), narrow), name)
		c.result(c.op("arith.maximumf %s, %s : %s", y, c.op("arith.sitofp %s : %s to %s", counts, c.tensor("i32"), narrow), narrow), name)
		c.result(c.op("arith.extf %s : %s to %s", x, narrow, c.tensor("bf16")), "bf16")
		c.result(c.op("math.isnormal %s : %s", x, narrow), "i1")
	}
	c.check(t, false)
}

func TestRoundingModes(t *testing.T) {
	for from, formats := range map[string][]*floats.Format{
		"f32": {floats.BF16, floats.F16, floats.Named("f8E4M3FNUZ"), floats.Named("f8E8M0FNU"), floats.Named("f4E2M1FN")},
		"f64": {floats.F32, floats.Named("f8E4M3FN")},
	} {
		t.Run(from, func(t *testing.T) {
			c := columns{length: 12 * 256}
			for _, f := range formats {
				x := c.arg(from, aroundCodes(f, f.Largest()/255+1))
				for _, mode := range []string{"downward", "upward", "toward_zero", "to_nearest_away"} {
					if rounded := c.op("arith.truncf %s %s : %s to %s", x, mode, c.tensor(from), c.tensor(f.Name)); f == floats.F32 {
						c.result(rounded, "f32")
					} else {
						c.bits(rounded, f)
					}
				}
			}
			c.check(t, from == "f64")
		})
	}
}

func TestScalingCasts(t *testing.T) {
	c := columns{length: 16 * 256}
	fours := c.arg("f4E2M1FN", everyCode(floats.Named("f4E2M1FN")))
	for _, elem := range []string{"f8E8M0FNU", "f8E4M3FN", "bf16"} {
		scales := c.arg(elem, func(a *array.Array, i int) { a.SetBits(i, uint64(i/16)*uint64(1+128*(a.DType.Size()-1))) })
		wide := c.arg("f32", func(a *array.Array, i int) {
			if a.SetFloat(i, float64(i%16-8)*0.83*c.args[len(c.args)-1].Float(i)); math.Abs(a.Float(i)) < 0x1p-126 {
				a.SetFloat(i, 0)
			}
		})
		for _, to := range []string{"f32", "f16"} {
			c.result(c.op("arith.scaling_extf %s, %s : %s, %s to %s", fours, scales, c.tensor("f4E2M1FN"), c.tensor(elem), c.tensor(to)), to)
		}
		for to, mode := range map[string]string{"f4E2M1FN": "", "f8E5M2": "toward_zero"} {
			c.result(c.op("arith.scaling_truncf %s, %s %s : %s, %s to %s", wide, scales, mode, c.tensor("f32"), c.tensor(elem), c.tensor(to)), to)
		}
	}
	c.check(t, false)
}

func TestScalingCastsByHand(t *testing.T) {
	e2e.Case{
		Source: `func.func @main(%x: tensor<4xf32>, %scale: tensor<4xf32>) -> (tensor<4xf4E2M1FN>, tensor<4xf32>) {
			%q = arith.scaling_truncf %x, %scale : tensor<4xf32>, tensor<4xf32> to tensor<4xf4E2M1FN>
			%y = arith.scaling_extf %q, %scale : tensor<4xf4E2M1FN>, tensor<4xf32> to tensor<4xf32>
			return %q, %y : tensor<4xf4E2M1FN>, tensor<4xf32> }`,
		Args: []*array.Array{array.Of([]float32{10, 100, 0, -0.4}, 4), array.Of([]float32{4, 7.9, 0, 0.25}, 4)},
		Judge: func(t testing.TB, _, results []*array.Array) {
			assert.Equal(t, "[   2    6    0 -1.5]", results[0].String())
			assert.Equal(t, "[     8     24      0 -0.375]", results[1].String())
		},
	}.Run(t)
}

// Rounding each step would stop a sum of ones at 16, and the maximum of a type without infinities needs another start.
func TestReductionsOfSmallFloats(t *testing.T) {
	e2e.Case{
		Source: `func.func @main(%x: tensor<320xf8E4M3FN>, %y: tensor<5000xf4E2M1FN>, %s: f8E4M3FN) -> (tensor<f8E4M3FN>, f4E2M1FN) {
			%start = tensor.from_elements %s : tensor<f8E4M3FN>
			%sum = linalg.reduce { arith.addf } ins(%x : tensor<320xf8E4M3FN>) outs(%start : tensor<f8E4M3FN>) dimensions = [0]
			%low = arith.constant dense<-6.0> : tensor<f4E2M1FN>
			%max = linalg.reduce { arith.maxnumf } ins(%y : tensor<5000xf4E2M1FN>) outs(%low : tensor<f4E2M1FN>) dimensions = [0]
			%m = tensor.extract %max[] : tensor<f4E2M1FN>
			return %sum, %m : tensor<f8E4M3FN>, f4E2M1FN }`,
		Args: []*array.Array{filled(array.F8E4M3FN, 1, 320), filled(array.F4E2M1FN, -3, 5000), filled(array.F8E4M3FN, 32)},
		Judge: func(t testing.TB, _, results []*array.Array) {
			assert.Equal(t, []float64{352, -3}, []float64{results[0].Float(0), results[1].Float(0)})
		},
	}.Run(t)
}

func filled(dtype array.DType, v float64, shape ...int) *array.Array {
	a, _ := array.New(dtype, shape...)
	for i := range a.Len() {
		a.SetFloat(i, v)
	}
	return a
}
