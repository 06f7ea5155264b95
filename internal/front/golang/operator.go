package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cplx"
	"github.com/spvgen/spvgen/ir"
)

func (t *translator) unary(e *ast.UnaryExpr) value {
	if e.Op == token.AND {
		return t.pointerTo(t.locate(e.X))
	}
	v, typ := t.expr(e.X), t.typeOf(e.X)
	switch t.at(e); {
	case e.Op == token.ADD:
		return v
	case e.Op == token.NOT:
		return value{t.not(v.scalar(0))}
	case e.Op == token.XOR:
		return value{t.complement(v.scalar(0))}
	case !v.scalar(0).Type().IsFloat():
		return t.arithmetic(token.SUB, typ, t.zero(typ), v)
	}
	negated := make(value, len(v))
	for i := range v {
		negated[i] = t.exactly(t.applying(arith.NegF), v.scalar(i))
	}
	return negated
}

func (t *translator) complement(v *ir.Value) *ir.Value {
	return t.op(arith.XOrI, v, t.integer(v.Type(), -1))
}

func (t *translator) binaryExpr(e *ast.BinaryExpr) value {
	x, y := e.X, e.Y
	if e.Op == token.LAND || e.Op == token.LOR {
		result := t.flag(e)
		t.set(result, t.condition(x))
		undecided := result.leaf.(*ir.Value)
		if e.Op == token.LOR {
			undecided = t.not(undecided)
		}
		t.set(result, t.truth(e.Op == token.LOR))
		t.branch(undecided, func() { t.set(result, t.condition(y)) }, nil)
		return value{result.leaf}
	}
	if t.frame.TypesInfo.Types[x].IsNil() {
		x, y = y, x
	}
	return t.binary(e.Op, e.OpPos, t.typeOf(x), t.expr(x), y)
}

// binary applies an operator to a value of some type, and to an expression.
func (t *translator) binary(op token.Token, pos token.Pos, typ types.Type, x value, right ast.Expr) value {
	switch op {
	case token.EQL:
		return value{t.equals(typ, x, right)}
	case token.NEQ:
		return value{t.not(t.equals(typ, x, right))}
	case token.SHL, token.SHR:
		return value{t.shift(op, pos, basic(typ), x.scalar(0), right)}
	}
	y := t.expr(right)
	t.at(&ast.Ident{NamePos: pos})
	if order, ok := orders[op]; ok {
		return value{t.ordered(order, basic(typ), x.scalar(0), y.scalar(0))}
	}
	return t.arithmetic(op, typ, x, y)
}

// order is a comparison, for each kind of number.
type order struct {
	signed, unsigned arith.Predicate
	float            arith.FloatPredicate
}

var orders = map[token.Token]order{
	token.LSS: {arith.SLT, arith.ULT, arith.OLT},
	token.LEQ: {arith.SLE, arith.ULE, arith.OLE},
	token.GTR: {arith.SGT, arith.UGT, arith.OGT},
	token.GEQ: {arith.SGE, arith.UGE, arith.OGE},
	token.EQL: {arith.EQ, arith.EQ, arith.OEQ},
}

func (t *translator) ordered(o order, b *types.Basic, x, y *ir.Value) *ir.Value {
	switch {
	case isFloat(b):
		return t.compareFloats(o.float, x, y)
	case isUnsigned(b):
		return t.compare(o.unsigned, x, y)
	}
	return t.compare(o.signed, x, y)
}

func (t *translator) equals(typ types.Type, x value, right ast.Expr) *ir.Value {
	if t.frame.TypesInfo.Types[right].IsNil() {
		switch typ.Underlying().(type) {
		case *types.Pointer:
			return t.not(x.scalar(lenLeaf))
		case *types.Signature:
			return t.not(x.scalar(1))
		}
		panic(t.unsupported("a comparison of a slice with nil", "compare its length with 0"))
	}
	y, same := t.expr(right), t.truth(true)
	if t.layout(t.typeOf(right)); !t.layout(typ).plain {
		panic(t.unsupported("a comparison of two pointers", "compare indices"))
	}
	x, y = t.spelled(x), t.spelled(y)
	for i, p := range t.parts(part{typ: typ}) {
		if !p.blank {
			same = t.and(same, t.ordered(orders[token.EQL], basic(p.typ), x.scalar(i), y.scalar(i)))
		}
	}
	return same
}

// family is an operation, for each kind of number.
type family struct{ signed, unsigned, float *ir.OpDef }

func (f family) of(b *types.Basic) *ir.OpDef {
	switch {
	case isFloat(b):
		return f.float
	case isUnsigned(b):
		return f.unsigned
	}
	return f.signed
}

var (
	minimum   = family{arith.MinSI, arith.MinUI, arith.MinimumF}
	maximum   = family{arith.MaxSI, arith.MaxUI, arith.MaximumF}
	operators = map[token.Token]family{
		token.ADD: {arith.AddI, arith.AddI, arith.AddF},
		token.SUB: {arith.SubI, arith.SubI, arith.SubF},
		token.MUL: {arith.MulI, arith.MulI, arith.MulF},
		token.QUO: {arith.DivSI, arith.DivUI, arith.DivF},
		token.REM: {arith.RemSI, arith.RemUI, nil},
		token.AND: {arith.AndI, arith.AndI, nil},
		token.OR:  {arith.OrI, arith.OrI, nil},
		token.XOR: {arith.XOrI, arith.XOrI, nil},
	}
)

func (t *translator) arithmetic(op token.Token, typ types.Type, left, right value) value {
	b, x, y := basic(typ), left.scalar(0), right.scalar(0)
	switch {
	case isComplex(b):
		return t.complexArithmetic(op, left, right)
	case isFloat(b):
		// Rounding these twice is the same as rounding them once, as float64 has over twice the bits.
		return value{t.roughly(t.applying(operators[op].float), x, y)}
	case op == token.AND_NOT:
		return value{t.op(arith.AndI, x, t.complement(y))}
	case op == token.QUO || op == token.REM:
		y = t.divisor(b, x, y)
	}
	return value{t.op(operators[op].of(b), x, y)}
}

// divisor checks y, and returns what to divide by. The least number over -1 overflows on a device, and in Go gives what it does over 1.
func (t *translator) divisor(b *types.Basic, x, y *ir.Value) *ir.Value {
	typ := y.Type()
	nonzero := t.compare(arith.NE, y, t.integer(typ, 0))
	if t.check(nonzero, "integer divide by zero"); nonzero == t.truth(false) {
		return t.integer(typ, 1)
	}
	if isUnsigned(b) {
		return y
	}
	overflows := t.and(t.compare(arith.EQ, y, t.integer(typ, -1)), t.compare(arith.EQ, x, t.integer(typ, -1<<(typ.Width()-1))))
	return t.choose(overflows, t.integer(typ, 1), y)
}

func (t *translator) shift(op token.Token, pos token.Pos, b *types.Basic, x *ir.Value, right ast.Expr) *ir.Value {
	typ, width := x.Type(), int64(x.Type().Width())
	var count *ir.Value
	if c := t.frame.TypesInfo.Types[right].Value; c != nil {
		n, _ := constant.Uint64Val(constant.ToInt(c))
		count = t.index(int64(min(n, 64)))
	} else {
		count = t.expr(right).scalar(0)
		if t.at(&ast.Ident{NamePos: pos}); !isUnsigned(basic(t.typeOf(right))) {
			t.check(t.compare(arith.SGE, count, t.integer(count.Type(), 0)), "negative shift amount")
		}
	}
	// A device leaves open what a shift by the width or more gives.
	within, last := t.compare(arith.ULT, count, t.integer(count.Type(), width)), t.integer(typ, width-1)
	if count = t.resize(count, typ, true); within != t.truth(true) {
		count = t.op(arith.AndI, count, last)
	}
	switch {
	case op == token.SHL:
		return t.choose(within, t.op(arith.ShLI, x, count), t.integer(typ, 0))
	case isUnsigned(b):
		return t.choose(within, t.op(arith.ShRUI, x, count), t.integer(typ, 0))
	}
	return t.op(arith.ShRSI, x, t.choose(within, count, last))
}

func (t *translator) complexArithmetic(op token.Token, x, y value) value {
	a, b, c, d := x.scalar(0), x.scalar(1), y.scalar(0), y.scalar(1)
	switch op {
	case token.MUL:
		return value{t.op(arith.SubF, t.op(arith.MulF, a, c), t.op(arith.MulF, b, d)), t.op(arith.AddF, t.op(arith.MulF, a, d), t.op(arith.MulF, b, c))}
	case token.QUO:
		q := t.op(cplx.Div, t.complexOf(a, b), t.complexOf(c, d))
		return value{t.cast(cplx.Re, a.Type(), q), t.cast(cplx.Im, a.Type(), q)}
	}
	return value{t.op(operators[op].float, a, c), t.op(operators[op].float, b, d)}
}

func (t *translator) complexOf(re, im *ir.Value) *ir.Value {
	return t.b.Value(cplx.Create, ir.ComplexType(re.Type()), re, im)
}

func (t *translator) conversion(e ast.Expr, to types.Type) value {
	t.layout(to)
	if c := t.frame.TypesInfo.Types[e].Value; c != nil && types.Identical(t.typeOf(e), to) {
		return t.literal(c, to)
	}
	loc, v, from := t.b.Loc, t.exprAs(e, to), t.typeOf(e)
	t.b.Loc = loc
	if a, b := basic(from), basic(to); a != nil && b != nil {
		converted := make(value, len(v))
		for i := range v {
			converted[i] = t.convert(v.scalar(i), a, b)
		}
		return converted
	}
	if _, isSlice := from.Underlying().(*types.Slice); !isSlice {
		return v
	}
	s, array := sliceSpan(v, from), to
	if pointer, ok := to.Underlying().(*types.Pointer); ok {
		panic(t.unsupported("a conversion of a slice to a pointer", "slice it, or convert it to "+t.name(pointer.Elem())))
	}
	a, ok := array.Underlying().(*types.Array)
	if !ok {
		return v
	}
	t.check(t.compare(arith.ULE, t.index(a.Len()), s.len), "the slice is shorter than the array that it is converted to")
	if _, inBuffer := s.first.base.(*ir.Value); inBuffer {
		return t.load(place{s.first.base, s.first.at, a})
	}
	v = value{}
	for i := range int64(t.count(a) / max(t.count(a.Elem()), 1)) {
		v = append(v, t.load(t.element(s, t.index(i)))...)
	}
	return v
}

func (t *translator) convert(v *ir.Value, from, to *types.Basic) *ir.Value {
	typ := scalarType(to)
	switch own := v.Type(); {
	case own == typ:
		return v
	case !own.IsFloat() && !typ.IsFloat():
		return t.resize(v, typ, isUnsigned(from))
	case !own.IsFloat():
		def := family{signed: arith.SIToFP, unsigned: arith.UIToFP}.of(from)
		converted := t.cast(def, typ, t.sized(v))
		if own.Width() <= 32 && converted.Constant() == nil { // a float64 holds it exactly
			t.singles[converted] = func() *ir.Value { return t.cast(def, ir.F32, v) }
		}
		return converted
	case typ == ir.F64:
		return t.cast(arith.ExtF, typ, v)
	case typ == ir.F32:
		return t.rounded(v)
	}
	if single := t.narrow(v); single != nil {
		v = single[0]
	}
	// Go's compiler goes through int32 for the narrow types, which decides what a float that is too large gives.
	if typ.Width() < 32 {
		return t.resize(t.cast(arith.FPToSI, ir.I32, v), typ, false)
	}
	return t.resize(t.cast(family{signed: arith.FPToSI, unsigned: arith.FPToUI}.of(to), signless(storedType(to)), v), typ, false)
}
