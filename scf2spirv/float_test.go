package scf2spirv_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spvgen/spvgen/ir"
)

// floatOperands has no denormal f32 or f64, which a device may read as zero.
func floatOperands(t *ir.Type, n int) [][3]uint64 {
	var edges []uint64
	for _, v := range []float64{0, 1e-30, 1e-7, 0.49999997, 0.5, 1, 1.5, 2, 2.5, 3, 10, 45, 88.5, 89, 200, 709.5, 1000,
		65519, 65520, 8388609, 1e10, 1e30, 3e38, 1e300, math.Pi, math.Pi / 2, math.Inf(1), math.NaN()} {
		edges = append(edges, t.FloatBits(v), t.FloatBits(-v))
	}
	return operandsOf(edges, n, func(r *rand.Rand) uint64 {
		bits := [...]uint64{
			r.Uint64() >> (64 - t.Width()),
			t.FloatBits(r.NormFloat64()),
			t.FloatBits(r.NormFloat64() * 8),
			t.FloatBits(math.Ldexp(r.NormFloat64(), r.IntN(40)-28)),
		}[r.IntN(4)]
		if isDenormal(t, bits) {
			return 0
		}
		return bits
	})
}

func floatTypes(m machine, types ...*ir.Type) []*ir.Type {
	if m.target.Float64 {
		return append(types, ir.F64)
	}
	return types
}

// normalProduct leaves out the factors and products so small that flushing denormals changes them.
func normalProduct(t *ir.Type) func(x, y uint64) bool {
	return func(x, y uint64) bool {
		tiny := func(v float64) bool { return v != 0 && math.Abs(v) < 1e-30 }
		a, b := t.FloatValue(x), t.FloatValue(y)
		return !tiny(a) && !tiny(b) && !tiny(a*b)
	}
}

func exactProbes(t *ir.Type) (probes []probe) {
	add := func(names, text string, result *ir.Type, defined func(x, y uint64) bool) {
		for name := range strings.FieldsSeq(names) {
			probes = append(probes, probe{name: name, text: strings.ReplaceAll(text, "NAME", name), result: result, defined: defined})
		}
	}
	const binary = "%r = arith.NAME %x, %y : $T"
	add("addf subf mulf divf remf maximumf minimumf", binary, t, nil)
	add("maxnumf minnumf", binary, t, func(x, y uint64) bool { return t.FloatValue(x) != 0 || t.FloatValue(y) != 0 })
	add("negf", "%r = arith.NAME %x : $T", t, nil)
	add("absf floor ceil trunc round roundeven sqrt", "%r = math.NAME %x : $T", t, nil)
	add("copysign", "%r = math.NAME %x, %y : $T", t, nil)
	add("isnan isinf isfinite isnormal", "%r = math.NAME %x : $T", ir.I1, nil)
	add("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true", "%r = arith.cmpf NAME, %x, %y : $T", ir.I1, nil)
	const predicates = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno"
	add(predicates, "%r = arith.cmpf NAME, %x, %x : $T", ir.I1, nil)
	infinity := "%t = arith.constant " + fmt.Sprintf("0x%X", t.FloatBits(math.Inf(-1))) + " : $T\n"
	add(predicates, infinity+"%r = arith.cmpf NAME, %x, %t : $T", ir.I1, nil)
	add("olt oge ugt", infinity+"%r = arith.cmpf NAME, %t, %x : $T", ir.I1, nil)
	add("maxnumf minnumf", "%t = arith.constant 2.5 : $T\n%r = arith.NAME %t, %x : $T", t, nil)
	for _, c := range []string{"0.0", "-0.0", "2.5"} {
		add("maximumf minimumf mulf addf subf", "%t = arith.constant "+c+" : $T\n%r = arith.NAME %x, %t : $T", t, nil)
		add("subf", "%t = arith.constant "+c+" : $T\n%r = arith.NAME %t, %x : $T", t, nil)
	}
	add("-|sqrt|", "%t = math.sqrt %x : $T\n%ta = math.absf %t : $T\n%r = arith.negf %ta : $T", t, nil)
	add("|select|", `%t = arith.constant -0.0 : $T
		%tc = arith.cmpf olt, %x, %y : $T
		%ta = math.absf %x : $T
		%ts = arith.select %tc, %t, %ta : $T
		%r = math.absf %ts : $T`, t, nil)
	add("x-x", "%r = arith.subf %x, %x : $T", t, nil)
	add("x+y-y", "%t = arith.addf %x, %y : $T\n%r = arith.subf %t, %y : $T", t, nil)
	add("x+y-y,contract", "%t = arith.addf %x, %y fastmath<contract> : $T\n%r = arith.subf %t, %y fastmath<contract> : $T", t, nil)
	add("x*y+z", "%t = arith.mulf %x, %y : $T\n%r = arith.addf %t, %z : $T", t, normalProduct(t))
	for _, to := range []*ir.Type{ir.I8, ir.I32, ir.I64} {
		limit := math.Ldexp(1, to.Width())
		signed, unsigned := cast("fptosi", to), cast("fptoui", to)
		signed.defined = func(x, _ uint64) bool { return math.Abs(t.FloatValue(x)) < limit/2 }
		unsigned.defined = func(x, _ uint64) bool { return t.FloatValue(x) > -1 && t.FloatValue(x) < limit }
		probes = append(probes, signed, unsigned)
	}
	for _, to := range []*ir.Type{ir.F16, ir.BF16, ir.F32} {
		if to.Width() < t.Width() {
			probes = append(probes, cast("truncf", to))
		} else if to.Width() > t.Width() {
			probes = append(probes, cast("extf", to))
		}
	}
	return probes
}

func TestExactFloatOps(t *testing.T) {
	check := func(t *testing.T, m machine, nearTies float64) {
		for _, in := range floatTypes(m, ir.F16, ir.BF16, ir.F32) {
			probes := exactProbes(in)
			probes[slices.IndexFunc(probes, func(p probe) bool { return p.name == "divf" })].ulps = nearTies
			t.Run(in.String(), func(t *testing.T) { m.check(t, in, floatOperands(in, 4000), probes) })
		}
	}
	onAllTargets(t, func(t *testing.T, m machine) { check(t, m, 0) })
	onWorstGPUs(t, func(t *testing.T, m machine) { check(t, m, 1) })
}

// A quotient or a root that a float can hold is exact, at any size of the operands.
func TestExactQuotientsAndRoots(t *testing.T) {
	check := func(t *testing.T, m machine) {
		for _, in := range floatTypes(m, ir.F32) {
			bias, digits := 127, 24
			if in == ir.F64 {
				bias, digits = 1023, 53
			}
			r := rand.New(rand.NewPCG(3, 4))
			// Half of the exponents are near an end of the range.
			short := func(bits int) float64 {
				exponent := [...]int{r.IntN(2*bias) - bias + 1, r.IntN(9) - 4, bias - r.IntN(3), r.IntN(3) - bias + 1}[r.IntN(4)]
				return math.Ldexp(float64(r.Int64N(1<<(bits-1))+1<<(bits-1))*float64(1-2*r.IntN(2)), exponent-bits+1)
			}
			var operands [][3]uint64
			add := func(x, y, z float64) {
				if o := [3]uint64{in.FloatBits(x), in.FloatBits(y), in.FloatBits(z)}; !isDenormal(in, o[0]) && !isDenormal(in, o[2]) {
					operands = append(operands, o)
				}
			}
			for i := range 8000 {
				bits, n := 1+r.IntN(digits-1), float64(i)
				y, root := short(bits), short(digits/2)
				add(short(digits-bits)*y, y, math.Ldexp(root, -math.Ilogb(root)/2)*math.Ldexp(root, -math.Ilogb(root)/2))
				add(41*n, n, n*n)
			}
			add(1, 1, 4-math.Ldexp(1, 2-digits))
			m.check(t, in, operands, []probe{
				{name: "x/y", text: "%r = arith.divf %x, %y : $T", result: in},
				{name: "x/41", text: "%t = arith.constant 41.0 : $T\n%r = arith.divf %x, %t : $T", result: in},
				{name: "x/-8", text: "%t = arith.constant -8.0 : $T\n%r = arith.divf %x, %t : $T", result: in},
				{name: "1/y", text: "%t = arith.constant 1.0 : $T\n%r = arith.divf %t, %y : $T", result: in},
				{name: "sqrt", text: "%r = math.sqrt %z : $T", result: in},
			})
		}
	}
	onAllTargets(t, check)
	onWorstGPUs(t, check)
}

func TestFusedMultiplyAdd(t *testing.T) {
	check := func(t *testing.T, m machine) {
		for _, in := range floatTypes(m, ir.F16, ir.BF16, ir.F32) {
			operands := floatOperands(in, 4000)
			for i, o := range slices.Clone(operands) {
				// z cancels the product or half of it, so that it may overflow alone; or z breaks a tie.
				x, y := in.FloatValue(o[0]), in.FloatValue(o[1])
				short := func(bits uint64) uint64 { return bits &^ (1<<(in.Width()*3/8-1+i%4) - 1) }
				operands = append(operands, [3]uint64{o[0], o[1], in.FloatBits(-x * y)}, [3]uint64{o[0], o[1], in.FloatBits(-x / 2 * y)},
					[3]uint64{short(o[0]), short(o[1]), in.FloatBits(x * y * 0x1p-90)}, [3]uint64{o[0], o[1], in.FloatBits(math.Ldexp(x*y, i%64))})
			}
			operands = slices.DeleteFunc(operands, func(o [3]uint64) bool {
				return isDenormal(in, o[2]) || isDenormal(in, in.FloatBits(math.FMA(in.FloatValue(o[0]), in.FloatValue(o[1]), in.FloatValue(o[2]))))
			})
			p := probe{name: "fma", text: "%r = math.fma %x, %y, %z : $T", result: in}
			if in.Width() == 16 {
				p.ulps = 1
			}
			t.Run(in.String(), func(t *testing.T) { m.check(t, in, operands, []probe{p}) })
		}
	}
	onAllTargets(t, check)
	onWorstGPUs(t, check)
}

// errorBounds holds the bounds of docs/numerics.md, in ulps.
var errorBounds = []struct {
	names    string
	f32, f64 float64
}{
	{"exp", 70, 2},
	{"exp2", 4, 2},
	{"expm1 sinh cosh", 3, 3},
	{"tanh erf erfc", 6, 6},
	{"log log2 log10 log1p", 2, 3},
	{"asinh acosh atanh", 3, 3},
	{"cbrt rsqrt", 2, 2},
	{"sin cos", 3, 4},
	{"tan", 5, 6},
	{"asin acos atan atan2", 4, 4},
	{"powf fpowi", 4, 6},
}

// trusted reports whether Go's f64 function, which is the reference, is itself accurate at x and y.
func trusted(name string, x, y float64) bool {
	switch name {
	case "exp", "expm1", "sinh", "cosh":
		return !(math.Abs(x) > 709 && math.Abs(x) < 711)
	case "log2":
		return !(x > 0.5 && x < 2)
	case "sin", "cos", "tan":
		nearAxis := math.Abs(math.Sin(x) * math.Cos(x))
		return !(nearAxis < 1e-6 || nearAxis < 0.4 && math.Abs(x) > 1e6)
	case "asin", "acos":
		return !(x > 0.6 && x < 1)
	case "atan2":
		return x/y != 0 || x == 0
	case "fpowi":
		return math.Abs(y) < 4
	case "powf":
		return math.Abs(y) <= 3 && (y == math.Trunc(y) || math.Abs(math.Log(x)) < 2) || math.IsInf(y, 0)
	}
	return true
}

func mathProbes(t *ir.Type) (probes []probe) {
	for _, row := range errorBounds {
		for name := range strings.FieldsSeq(row.names) {
			p := probe{name: name, text: fmt.Sprintf("%%r = math.%s %%x : $T", name), result: t, ulps: 1}
			switch name {
			case "atan2", "powf":
				p.text = strings.Replace(p.text, "%x", "%x, %y", 1)
			case "fpowi":
				p.text = "%t = arith.fptosi %y : $T to i32\n%r = math.fpowi %x, %t : $T, i32"
				p.defined = func(_, y uint64) bool { return math.Abs(t.FloatValue(y)) < 1e9 }
			}
			switch t {
			case ir.F32:
				p.ulps = row.f32
			case ir.F64:
				p.ulps = row.f64
				p.defined = func(x, y uint64) bool { return trusted(name, t.FloatValue(x), t.FloatValue(y)) }
			}
			probes = append(probes, p)
		}
	}
	return probes
}

// With -v, this logs the errors that docs/numerics.md lists.
func TestMathFunctions(t *testing.T) {
	check := func(t *testing.T, m machine, operands int, slack float64) {
		for _, in := range floatTypes(m, ir.F16, ir.F32) {
			t.Run(in.String(), func(t *testing.T) {
				all := mathProbes(in)
				for i, p := range all {
					if all[i].ulps *= slack; slack > 1 && in == ir.F32 && (p.name == "exp" || p.name == "exp2") {
						all[i].ulps = 600 // Vulkan allows Exp2 an error that grows with its argument
					}
				}
				for probes := range slices.Chunk(all, 10) {
					m.check(t, in, floatOperands(in, operands), probes)
				}
			})
		}
	}
	onAllTargets(t, func(t *testing.T, m machine) { check(t, m, 20000, 1) })
	onWorstGPUs(t, func(t *testing.T, m machine) { check(t, m, 4000, 5) })
}
