package interp

import (
	"math"
	"math/cmplx"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cplx"
	"github.com/spvgen/spvgen/ir"
)

// complexFunctions computes in float64. The second operand of a unary op is its first again.
var complexFunctions = map[*ir.OpDef]func(z, w complex128) complex128{
	cplx.Add:   func(z, w complex128) complex128 { return z + w },
	cplx.Sub:   func(z, w complex128) complex128 { return z - w },
	cplx.Div:   divide,
	cplx.Pow:   power,
	cplx.Atan2: arcTangent,
	cplx.Neg:   func(z, _ complex128) complex128 { return -z },
	cplx.Conj:  func(z, _ complex128) complex128 { return cmplx.Conj(z) },
	cplx.Abs:   func(z, _ complex128) complex128 { return complex(cmplx.Abs(z), 0) },
	cplx.Angle: func(z, _ complex128) complex128 { return complex(phase(z), 0) },
	cplx.Exp:   func(z, _ complex128) complex128 { return exponential(z) },
	cplx.ExpM1: func(z, _ complex128) complex128 { return expLessOne(z) },
	cplx.Log:   func(z, _ complex128) complex128 { return logarithm(z) },
	cplx.Log1p: func(z, _ complex128) complex128 { return logOfOneMore(z) },
	cplx.Sqrt:  func(z, _ complex128) complex128 { return squareRoot(z) },
	cplx.Rsqrt: func(z, _ complex128) complex128 { return inverseRoot(z) },
	cplx.Sign:  func(z, _ complex128) complex128 { return direction(z) },
	cplx.Sin:   func(z, _ complex128) complex128 { return periodic(cmplx.Sin, z) },
	cplx.Cos:   func(z, _ complex128) complex128 { return periodic(cmplx.Cos, z) },
	cplx.Tan:   func(z, _ complex128) complex128 { return overI(hyperbolicTangent(timesI(z))) },
	cplx.Tanh:  func(z, _ complex128) complex128 { return hyperbolicTangent(z) },
}

func init() {
	for def := range complexFunctions {
		handlers[def] = (*machine).complexOp
	}
	for _, def := range []*ir.OpDef{cplx.Mul, cplx.PowI, cplx.Eq, cplx.NotEq} {
		handlers[def] = (*machine).complexOp
	}
	for _, def := range []*ir.OpDef{cplx.Constant, cplx.Create, cplx.Re, cplx.Im, cplx.Bitcast} {
		handlers[def] = (*machine).moveParts
	}
}

// joinParts returns the complex number whose parts, of type t, have the given bits.
func joinParts(t *ir.Type, re, im uint64) cell {
	if t.Bytes() == 8 {
		return cell{bits: re, high: im}
	}
	return cell{bits: re | im<<(8*t.Bytes())}
}

func (c *cell) parts(t *ir.Type) (re, im uint64) {
	if t.Bytes() == 8 {
		return c.bits, c.high
	}
	return t.IntBits(int64(c.bits)), c.bits >> (8 * t.Bytes())
}

// partType returns the type of the parts of the complex numbers that op works on.
func partType(op *ir.Op) *ir.Type {
	t := op.Result(0).Type()
	if !t.IsComplex() {
		t = op.Arg(0).Type()
	}
	if !arith.Computable(t.Part()) {
		panic(op.Errorf("has a type that the interpreter does not support"))
	}
	return t.Part()
}

func (m *machine) moveParts(op *ir.Op) step {
	t, args, result := partType(op), m.cells(op.Args()), m.cell(op.Result(0))
	switch {
	case op.Is(cplx.Constant):
		re, im := cplx.PartsOf(op)
		*result = joinParts(t, re.Bits, im.Bits)
		return nil
	case op.Is(cplx.Create):
		return func() { *result = joinParts(t, args[0].bits, args[1].bits) }
	case op.Is(cplx.Re):
		return func() { result.bits, _ = args[0].parts(t) }
	case op.Is(cplx.Im):
		return func() { _, result.bits = args[0].parts(t) }
	case t.Width()%8 != 0:
		panic(op.Errorf("has a type that the interpreter does not support"))
	}
	return func() { *result = *args[0] }
}

func (m *machine) complexOp(op *ir.Op) step {
	t, x, y, result := partType(op), m.cell(op.Arg(0)), m.cell(op.Arg(op.NumArgs()-1)), m.cell(op.Result(0))
	value := func(c *cell) complex128 {
		re, im := c.parts(t)
		return complex(t.FloatValue(re), t.FloatValue(im))
	}
	f := complexFunctions[op.Def]
	switch op.Def {
	case cplx.Eq, cplx.NotEq:
		return func() { result.bits = arith.Bit((value(x) == value(y)) == op.Is(cplx.Eq)) }
	case cplx.Mul:
		f = func(z, w complex128) complex128 { return multiply(t, z, w) }
	case cplx.PowI:
		f = func(z, _ complex128) complex128 { return integerPower(t, z, op.Arg(1).Type().IntValue(y.bits)) }
	}
	return func() {
		z := f(value(x), value(y))
		if result.bits = t.FloatBits(real(z)); op.Result(0).Type().IsComplex() {
			*result = joinParts(t, result.bits, t.FloatBits(imag(z)))
		}
	}
}

// multiply rounds each step to f32 unless t is f64, so that it overflows where MLIR's formula does.
func multiply(t *ir.Type, z, w complex128) complex128 {
	round := func(x float64) float64 { return x }
	if t != ir.F64 {
		round = func(x float64) float64 { return float64(float32(x)) }
	}
	times := func(x, y float64) float64 { return round(float64(x * y)) } // the conversion forbids fusing
	return complex(round(times(real(z), real(w))-times(imag(z), imag(w))), round(times(imag(z), real(w))+times(real(z), imag(w))))
}

func integerPower(t *ir.Type, z complex128, n int64) complex128 {
	left := uint64(n)
	if n < 0 {
		z, left = divide(1, z), -left
	}
	product, started := complex128(1), false
	for ; left != 0; z, left = multiply(t, z, z), left>>1 {
		if left&1 == 1 && started {
			product = multiply(t, product, z)
		} else if left&1 == 1 {
			product, started = z, true
		}
	}
	return product
}

func timesI(z complex128) complex128           { return complex(-imag(z), real(z)) }
func overI(z complex128) complex128            { return complex(imag(z), -real(z)) }
func times(z complex128, x float64) complex128 { return complex(real(z)*x, imag(z)*x) }

func shifted(z complex128, n int) complex128 {
	return complex(math.Ldexp(real(z), n), math.Ldexp(imag(z), n))
}

// excess returns the even exponent to take out of numbers near the ends of the range, and 0 for any others.
func excess(zs ...complex128) int {
	var size float64
	for _, z := range zs {
		size = max(size, math.Abs(real(z)), math.Abs(imag(z)))
	}
	switch {
	case size > 0x1p500:
		return 600
	case size < 0x1p-500:
		return -600
	}
	return 0
}

func divide(z, w complex128) complex128 {
	if cmplx.IsInf(z) && w != 0 && !cmplx.IsInf(w) {
		unit := func(x float64) float64 { return math.Copysign(float64(arith.Bit(math.IsInf(x, 0))), x) }
		return times(complex(unit(real(z)), unit(imag(z)))*cmplx.Conj(w), math.Inf(1))
	}
	above, below := excess(z)/100, excess(w)/100
	return shifted(shifted(z, -above)/shifted(w, -below), above-below)
}

// phase has the sign of the imaginary part, which Go's loses if the quotient of the parts underflows.
func phase(z complex128) float64 { return math.Copysign(cmplx.Phase(z), imag(z)) }

func direction(z complex128) complex128 {
	if z == 0 {
		return z
	}
	z = shifted(z, -excess(z))
	return complex(real(z)/cmplx.Abs(z), imag(z)/cmplx.Abs(z))
}

func squareRoot(z complex128) complex128 {
	if math.IsNaN(real(z)) && imag(z) == 0 {
		return cmplx.NaN()
	}
	small := min(excess(z), 0)
	w := shifted(cmplx.Sqrt(shifted(z, -small)), small/2)
	return complex(real(w), math.Copysign(imag(w), imag(z)))
}

func inverseRoot(z complex128) complex128 {
	switch {
	case z == 0:
		return complex(math.Inf(1), math.NaN())
	case cmplx.IsInf(z):
		return complex(0, math.Copysign(0, -imag(z)))
	}
	w := squareRoot(z)
	return times(times(cmplx.Conj(w), 1/cmplx.Abs(w)), 1/cmplx.Abs(w))
}

// largeExponent is where Go's exponentials are about to overflow, though their products with a sine may not.
const largeExponent = 700

func exponential(z complex128) complex128 {
	if x := real(z); x > largeExponent && !math.IsInf(x, 0) {
		half := math.Exp(x / 2)
		if w := times(times(cmplx.Exp(complex(0, imag(z))), half), half); imag(z) != 0 {
			return w
		}
		return complex(half*half, imag(z))
	}
	return cmplx.Exp(z)
}

// periodic computes the sine or the cosine f, which far from the real axis grow as the exponential does.
func periodic(f func(complex128) complex128, z complex128) complex128 {
	y := math.Abs(imag(z))
	if y <= largeExponent || math.IsInf(y, 0) || math.IsNaN(y) {
		return f(z)
	}
	const near = 40
	w, rest := f(complex(real(z), math.Copysign(near, imag(z)))), math.Exp((y-near)/2)
	grow := func(x float64) float64 {
		if x == 0 {
			return x
		}
		return x * rest * rest
	}
	return complex(grow(real(w)), grow(imag(w)))
}

func expLessOne(z complex128) complex128 {
	w := exponential(z)
	if half := math.Sin(imag(z) / 2); math.Abs(real(z)) < 1 {
		return complex(math.Expm1(real(z))*math.Cos(imag(z))-2*half*half, imag(w))
	}
	return complex(real(w)-1, imag(w))
}

func logarithm(z complex128) complex128 {
	x, y := max(math.Abs(real(z)), math.Abs(imag(z))), min(math.Abs(real(z)), math.Abs(imag(z)))
	if lessOne := (x-1)*(x+1) + y*y; math.Abs(lessOne) < 0.5 {
		return complex(math.Log1p(lessOne)/2, phase(z))
	}
	return complex(math.Log(cmplx.Abs(shifted(z, -excess(z))))+float64(excess(z))*math.Ln2, phase(z))
}

func logOfOneMore(z complex128) complex128 {
	x, y := real(z), imag(z)
	if math.Abs(x) < 0.25 && math.Abs(y) < 0.25 {
		return complex(math.Log1p(x*(2+x)+y*y)/2, phase(complex(1+x, y)))
	}
	return logarithm(complex(1+x, y))
}

func power(z, w complex128) complex128 {
	switch {
	case w == 0 || z == 1:
		return 1
	case imag(w) == 0:
		return exponential(times(logarithm(z), real(w)))
	}
	return exponential(logarithm(z) * w)
}

func arcTangent(y, x complex128) complex128 {
	n := excess(x, y)
	x, y = shifted(x, -n), shifted(y, -n)
	return overI(logarithm(divide(x+timesI(y), squareRoot(x*x+y*y))))
}

func hyperbolicTangent(z complex128) complex128 {
	x, y := real(z), imag(z)
	sin, cos := math.Sincos(y)
	switch {
	case y == 0:
		return complex(math.Tanh(x), y)
	case x == 0:
		return complex(x, math.Tan(y))
	case math.IsInf(x, 0) && math.IsNaN(sin):
		return complex(math.Copysign(1, x), 0)
	case math.Abs(x) > 40 && !math.IsNaN(sin):
		return complex(math.Copysign(1, x), 4*sin*cos*math.Exp(-2*math.Abs(x)))
	}
	sinh := math.Sinh(x)
	return times(complex(sinh*math.Cosh(x), sin*cos), 1/(sinh*sinh+cos*cos))
}
