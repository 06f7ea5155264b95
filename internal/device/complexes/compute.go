package complexes

import (
	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cplx"
	"github.com/spvgen/spvgen/ir"
)

var unaries = map[*ir.OpDef]func(z number) number{
	cplx.Cos: cos, cplx.Exp: exp, cplx.ExpM1: expm1, cplx.Log: log, cplx.Log1p: log1p, cplx.Rsqrt: rsqrt,
	cplx.Sign: sign, cplx.Sin: sin, cplx.Sqrt: sqrt, cplx.Tan: tan, cplx.Tanh: tanh,
}

var binaries = map[*ir.OpDef]func(z, w number) number{cplx.Atan2: atan2, cplx.Div: div, cplx.Mul: number.mul, cplx.Pow: pow}

// compute replaces an op of the complex dialect.
func (s *splitter) compute(op *ir.Op) {
	var args []number
	for _, v := range op.Args() {
		if parts := s.parts[v]; parts != nil {
			args = append(args, number{s.b.Of(parts[0]), s.b.Of(parts[1])})
		} else {
			args = append(args, number{re: s.b.Of(v)})
		}
	}
	before := op.Prev()
	result, t := evaluate(s.b, op, args), op.Result(0).Type()
	if op.Is(cplx.Add, cplx.Sub, cplx.Mul) {
		for made := op.Prev(); made != before; made = made.Prev() {
			if made.Is(arith.AddF, arith.SubF, arith.MulF) {
				made.SetAttr("fastmath", op.Attr("fastmath"))
			}
		}
	}
	if !t.IsComplex() {
		s.remove(op, result.re.Cast(arith.TruncF, t).Value)
		return
	}
	s.parts[op.Result(0)] = formula.Values(result.re.Cast(arith.TruncF, t.Part()), result.im.Cast(arith.TruncF, t.Part()))
	s.remove(op)
}

// evaluate returns the result of op, perhaps in a wider type. One that is not complex is in the real part.
func evaluate(b *formula.Builder, op *ir.Op, args []number) number {
	if op.Is(cplx.Constant) {
		re, im := cplx.PartsOf(op)
		return number{b.Of(arith.Const(b.Builder, re)), b.Of(arith.Const(b.Builder, im))}
	}
	z, w := args[0], args[len(args)-1]
	switch op.Def {
	case cplx.Create:
		return number{z.re, w.re}
	case cplx.Re:
		return z
	case cplx.Im:
		return number{re: z.im}
	case cplx.Bitcast:
		return bitcast(z, op.Result(0).Type())
	case cplx.Conj:
		return number{z.re, z.im.Neg()}
	case cplx.Neg:
		return number{z.re.Neg(), z.im.Neg()}
	case cplx.Add:
		return z.add(w)
	case cplx.Sub:
		return number{z.re.Sub(w.re), z.im.Sub(w.im)}
	case cplx.Eq:
		return number{re: z.re.Eq(w.re).And(z.im.Eq(w.im))}
	case cplx.NotEq:
		return number{re: z.re.NotEq(w.re).Or(z.im.NotEq(w.im))}
	}
	if !arith.Computable(z.re.Type()) {
		panic(op.Errorf("is not supported on %v", z.re.Type()))
	}
	switch z = z.widened(); op.Def {
	case cplx.Abs:
		return number{re: abs(z)}
	case cplx.Angle:
		return number{re: angle(z)}
	case cplx.PowI:
		return powInt(z, w.re)
	}
	if f := unaries[op.Def]; f != nil {
		return f(z)
	}
	return binaries[op.Def](z, w.widened())
}

func bitcast(z number, to *ir.Type) number {
	switch {
	case z.im.Value != nil && to.IsComplex():
		return z
	case to.IsComplex():
		half := ir.IntType(to.Part().Width(), ir.Signless)
		return number{z.re.Bits().Unsigned(half).As(to.Part()), z.re.Bits().Shr(half.Width()).Unsigned(half).As(to.Part())}
	}
	whole := ir.IntType(to.Width(), ir.Signless)
	return number{re: z.im.Bits().Unsigned(whole).Shl(to.Width() / 2).Or(z.re.Bits().Unsigned(whole)).As(to)}
}
