package randgo

import (
	"fmt"
	"strings"
)

// An expression changes no variable, since Go leaves open when the others in its statement are read.

// leaf returns a short expression of a plain type. Like [gen.expr] it is no constant, which Go would not let overflow.
func (g *gen) leaf(t *typ) string {
	g.leaves++
	defer func() { g.leaves-- }()
	among := filter(g.scope, func(v *variable) bool { return v.isScalar() || g.leaves < 3 && g.oneIn(3) })
	if p, ok := g.placeAmong(among, t.is); ok && !g.oneIn(12) {
		return p.text
	}
	if p, ok := g.placeAmong(among, (*typ).isInteger); ok && t.isNumber() && !g.oneIn(6) {
		return fmt.Sprintf("%v(%v)", t, p)
	}
	return "id(" + g.literal(t) + ")"
}

// operand may be a constant.
func (g *gen) operand(t *typ, depth int) string {
	if g.oneIn(4) {
		return g.literal(t)
	}
	return g.expr(t, depth)
}

// operands returns two, of which at most one is a constant.
func (g *gen) operands(t *typ, depth int) (x, y string) {
	if x, y = g.expr(t, depth), g.operand(t, depth); g.oneIn(4) {
		return y, x
	}
	return x, y
}

func (g *gen) binary(t *typ, depth int, operators ...string) string {
	x, y := g.operands(t, depth)
	return fmt.Sprintf("(%s %s %s)", x, pick(g, operators...), y)
}

func (g *gen) expr(t *typ, depth int) string {
	if depth == 0 || g.oneIn(6) || t.leaves() > 20 {
		return g.leaf(t)
	}
	depth--
	if text := g.pureCall(t); text != "" {
		return text
	}
	if g.oneIn(16) {
		cond, x, y := g.expr(boolType, depth), g.expr(t, depth), g.operand(t, depth)
		return pick(g, fmt.Sprintf("choose(%s, %s, %s)", cond, x, y), fmt.Sprintf("(&pair[%v]{%s, %s}).at(%s)", t, x, y, cond))
	}
	switch t.kind {
	case integer:
		return g.integerExpr(t, depth)
	case float:
		return g.floatExpr(t, depth)
	case boolean:
		return fmt.Sprintf("%v(%s)", t, g.condition(depth))
	case complexNumber:
		return g.complexExpr(t, depth)
	}
	return g.composite(t, func(part *typ) string { return g.operand(part, min(depth, 1)) })
}

func (g *gen) condition(depth int) string {
	switch g.IntN(12) {
	case 0:
		return "!" + g.expr(boolType, depth)
	case 1, 2:
		return g.binary(boolType, depth+g.IntN(2), "&&", "||")
	case 3:
		return g.binary(g.someType((*typ).isSmall), depth, "==", "!=")
	case 4, 5:
		return fmt.Sprintf("%s&%d == 0", g.expr(g.someInteger(), depth), 1+g.IntN(3))
	case 6:
		if t := g.someType(func(t *typ) bool { return t.kind == float }); t.kind == float {
			return fmt.Sprintf(pick(g, "math.IsNaN(float64(%s))", "math.IsInf(float64(%s), 0)", "math.IsInf(float64(%s), -1)", "math.Signbit(float64(known(%s)))"), g.expr(t, depth))
		}
	}
	return g.binary(g.someType((*typ).isNumber), depth, "<", "<=", ">", ">=", "<", ">", "==", "!=")
}

func (g *gen) integerExpr(t *typ, depth int) string {
	switch g.IntN(16) {
	case 0:
		return "(" + pick(g, "-", "^", "+") + g.expr(t, depth) + ")"
	case 1, 2:
		return fmt.Sprintf("(%s %s %s)", g.expr(t, depth), pick(g, "/", "%"), g.divisor(t, depth))
	case 3, 4:
		return fmt.Sprintf("(%s %s %s)", g.expr(t, depth), pick(g, "<<", ">>"), g.count(depth))
	case 5:
		x, y := g.operands(t, depth)
		return fmt.Sprintf("%s(%s, %s%s)", pick(g, "min", "max"), x, y, pick(g, "", "", ", "+g.literal(t)))
	case 6, 7:
		return fmt.Sprintf("%v(%s)", t, g.expr(g.someInteger(), depth))
	case 8:
		if from := g.someType(func(t *typ) bool { return t.kind == float }); from.kind == float {
			least, _ := t.limits()
			return fmt.Sprintf("%v(between(%s, %d, 1<<%d))", t, g.expr(from, depth), min(least, -1), t.bits+int(max(least, -1)))
		}
		if p, ok := g.place(copyOnly, func(t *typ) bool { return t.kind == slice }); ok {
			return fmt.Sprintf("%v(len(%v))", t, p)
		}
	case 9:
		return fmt.Sprintf("%v(%s)", t, g.bitsCall(depth))
	case 10:
		return g.binary(t, depth, "&", "|", "^", "&^")
	}
	return g.binary(t, depth, "+", "+", "-", "-", "*")
}

func (g *gen) divisor(t *typ, depth int) string {
	switch n := g.number(t); {
	case g.risky(4):
		return "(" + g.expr(t, depth) + " & 7)"
	case g.oneIn(2) && n != "0":
		return n
	}
	return fmt.Sprintf(pick(g, "(%s | 1)", "nonzero(%s)"), g.expr(t, depth))
}

func (g *gen) count(depth int) string {
	t := g.someInteger()
	switch {
	case g.oneIn(2):
		return fmt.Sprint(pick(g, 0, 1, 2, 3, 7, 8, 15, 16, 30, 31, 32, 33, 62, 63, 64, 65, 300))
	case t.isConcrete() && !t.signed && g.oneIn(2), g.risky(3):
		return g.expr(t, depth)
	}
	return fmt.Sprintf(pick(g, "(%s & 7)", "(%s & 31)", "(%s & 63)", "(%s & 127)", "max(%s, 0)"), g.expr(t, depth))
}

func (g *gen) bitsCall(depth int) string {
	t := pick(g, uintType, uint8Type, uint16Type, uint32Type, uint64Type)
	size, x := strings.TrimPrefix(t.name, "uint"), g.expr(t, depth)
	switch name := pick(g, "LeadingZeros", "TrailingZeros", "OnesCount", "Len", "Reverse", "ReverseBytes", "RotateLeft", "Mul", "Add", "Sub"); {
	case name == "RotateLeft":
		return fmt.Sprintf("bits.RotateLeft%s(%s, %s)", size, x, g.operand(intType, depth))
	case t.bits < 32 && len(name) == 3, t.bits == 8 && name == "ReverseBytes", name == "Len":
		return fmt.Sprintf("bits.Len%s(%s)", size, x)
	case name == "Mul":
		return fmt.Sprintf("both(bits.Mul%s(%s, %s))", size, x, g.operand(t, depth))
	case name == "Add", name == "Sub":
		return fmt.Sprintf("both(bits.%s%s(%s, %s, %s&1))", name, size, x, g.operand(t, depth), g.leaf(t))
	default:
		return fmt.Sprintf("bits.%s%s(%s)", name, size, x)
	}
}

// floatExpr passes what may be denormal through flush, and what shows the bits of a NaN through known.
func (g *gen) floatExpr(t *typ, depth int) string {
	x := g.expr(t, depth)
	switch g.IntN(13) {
	case 0:
		return "(-" + x + ")"
	case 1, 2:
		return fmt.Sprintf("flush(%v(%s * %s))", t, x, g.operand(t, depth))
	case 3:
		return fmt.Sprintf("flush(%s / %s)", g.operand(t, depth), x)
	case 4:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x, g.operand(t, depth))
	case 5, 6:
		return fmt.Sprintf("%v(%s)", t, g.expr(g.someType((*typ).isNumber), depth))
	case 7:
		return fmt.Sprintf("%v(math.%s(float64(%s)))", t, pick(g, "Abs", "Ceil", "Floor", "Round", "RoundToEven", "Trunc", "Sqrt"), x)
	case 8:
		if g.oneIn(2) {
			return fmt.Sprintf("%v(math.Copysign(float64(%s), float64(known(%s))))", t, x, g.expr(t, depth))
		}
		return fmt.Sprintf("%v(math.%s(float64(%s), float64(%s)))", t, pick(g, "Max", "Min", "Mod"), x, g.expr(t, depth))
	case 9:
		if from := g.someType(func(t *typ) bool { return t.kind == complexNumber }); from.kind == complexNumber {
			return fmt.Sprintf("%v(%s(%s))", t, pick(g, "real", "imag"), g.expr(from, depth))
		}
		return fmt.Sprintf("%v(flush(math.Float%dfrombits(uint%[2]d(%s))))", t, t.bits, g.expr(g.someInteger(), depth))
	}
	return fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "-"), g.operand(t, depth))
}

func (g *gen) complexExpr(t *typ, depth int) string {
	switch g.IntN(6) {
	case 0:
		return "(-" + g.expr(t, depth) + ")"
	case 1:
		return fmt.Sprintf("(%s * %s)", g.smallComplex(t), g.smallComplex(t))
	case 2:
		if from := g.someType(func(t *typ) bool { return t.kind == complexNumber }); from.kind == complexNumber {
			return fmt.Sprintf("%v(%s)", t, g.expr(from, depth))
		}
	case 3:
		return g.binary(t, depth, "+", "-")
	}
	re, im := g.operands(t.elem, depth)
	return fmt.Sprintf("%v(complex(%s, %s))", t, re, im)
}

// smallComplex returns a number whose products are exact.
func (g *gen) smallComplex(t *typ) string {
	return fmt.Sprintf("%v(complex(%v(%s), %[2]v(%[4]s)))", t, t.elem, g.leaf(int8Type), g.leaf(int8Type))
}

// rough returns a float32 that a device computes only to a few digits.
func (g *gen) rough() string {
	fraction := func() string { return fmt.Sprintf("float64(float32(%s)/64)", g.leaf(int8Type)) }
	switch g.IntN(5) {
	case 0:
		return fmt.Sprintf("%s(%s / (%s + 0.5))", pick(g, "real", "imag"), g.smallComplex(complex64Type), g.smallComplex(complex64Type))
	case 1:
		return fmt.Sprintf("float32(math.%s(%s, %s))", pick(g, "Atan2", "Hypot", "Pow"), fraction(), fraction())
	}
	names := strings.Fields("Acos Acosh Asin Asinh Atan Atanh Cbrt Cos Cosh Erf Erfc Exp Exp2 Expm1 Log Log10 Log1p Log2 Sin Sinh Tan Tanh")
	return fmt.Sprintf("float32(math.%s(%s))", pick(g, names...), fraction())
}

// digest returns a uint32 that depends on a scalar.
func (g *gen) digest(x string, t *typ) string {
	switch {
	case t.kind == complexNumber:
		return g.digest("real("+x+")", t.elem) + " + 3*" + g.digest("imag("+x+")", t.elem)
	case t.kind == boolean:
		return "choose(bool(" + x + "), uint32(5), 9)"
	case t.kind == float:
		return fmt.Sprintf("fold(uint64(math.Float%dbits(float%[1]d(known(%s)))))", t.bits, x)
	case t.bits == 64 && g.oneIn(2):
		return "fold(uint64(" + x + "))"
	}
	return "uint32(" + x + ")"
}
