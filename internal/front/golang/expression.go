package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"iter"
	"maps"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// callAhead makes the calls in some expressions, before any variable in them is read.
// The language leaves that order open, and this is the one that Go's compiler takes.
func (t *translator) callAhead(list ...ast.Expr) {
	for _, e := range list {
		if e == nil {
			continue
		}
		ast.Inspect(e, func(node ast.Node) bool {
			e, ok := node.(ast.Expr)
			if _, isFunc := e.(*ast.FuncLit); !ok || isFunc || t.frame.TypesInfo.Types[e].Value != nil {
				return false
			}
			if _, made := t.frame.ahead[e]; !made && t.isOrdered(e) {
				t.frame.ahead[e] = t.expr(e)
			}
			return !t.isOrdered(e)
		})
	}
}

func (t *translator) isOrdered(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return e.Op == token.LAND || e.Op == token.LOR
	case *ast.CallExpr:
		return !t.frame.TypesInfo.Types[e.Fun].IsType()
	}
	return false
}

// values evaluates a list, or one call with several results. wanted gives the type that each is assigned to, or nil.
func (t *translator) values(list []ast.Expr, wanted func(i int) types.Type) (values []value) {
	for i, e := range list {
		tuple, ok := t.typeOf(e).(*types.Tuple)
		if !ok {
			values = append(values, t.exprAs(e, wanted(i)))
			continue
		}
		rest := t.expr(e)
		for result := range tuple.Variables() {
			if typ := wanted(len(values)); typ != nil {
				t.layout(typ)
			}
			n := t.count(result.Type())
			values, rest = append(values, rest[:n:n]), rest[n:]
		}
	}
	return values
}

// exprAs evaluates what is assigned to a type.
func (t *translator) exprAs(e ast.Expr, typ types.Type) value {
	if t.at(e); typ != nil {
		if t.layout(typ); t.frame.TypesInfo.Types[e].IsNil() {
			return t.zero(typ)
		}
	}
	return t.expr(e)
}

func (t *translator) expr(e ast.Expr) value {
	if v, ok := t.frame.ahead[e]; ok {
		delete(t.frame.ahead, e)
		return v
	}
	t.at(e)
	if c := t.frame.TypesInfo.Types[e].Value; c != nil {
		return t.literal(c, t.typeOf(e))
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.expr(e.X)
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.IndexListExpr:
		if c := t.function(e); c != nil {
			return value{c, t.truth(true)}
		}
		return t.load(t.locate(e))
	case *ast.StarExpr:
		return t.load(t.locate(e))
	case *ast.FuncLit:
		c := &closure{Package: t.frame.Package, library: t.frame.library, typeArgs: t.frame.typeArgs, vars: maps.Clone(t.frame.vars),
			signature: t.frame.TypesInfo.TypeOf(e).(*types.Signature), body: e.Body}
		return value{c, t.truth(true)}
	case *ast.CompositeLit:
		return t.composite(e, t.typeOf(e))
	case *ast.SliceExpr:
		return t.slice(e)
	case *ast.CallExpr:
		return t.call(e)
	case *ast.UnaryExpr:
		return t.unary(e)
	case *ast.BinaryExpr:
		return t.binaryExpr(e)
	}
	panic(t.badType(types.NewInterfaceType(nil, nil))) // only a type assertion is left
}

func (t *translator) literal(c constant.Value, typ types.Type) value {
	t.layout(typ)
	switch b := basic(typ); {
	case isComplex(b):
		return append(t.literal(constant.Real(c), halfOf(b)), t.literal(constant.Imag(c), halfOf(b))...)
	case b.Kind() == types.Bool:
		return value{t.truth(constant.BoolVal(c))}
	case b.Kind() == types.Float32:
		x, _ := constant.Float32Val(constant.ToFloat(c))
		return value{t.float(ir.F32, float64(x+0))} // a constant is never -0
	case b.Kind() == types.Float64:
		x, _ := constant.Float64Val(constant.ToFloat(c))
		return value{t.float(ir.F64, x+0)}
	case isUnsigned(b):
		n, _ := constant.Uint64Val(constant.ToInt(c))
		return value{t.integer(scalarType(b), int64(n))}
	default:
		n, _ := constant.Int64Val(constant.ToInt(c))
		return value{t.integer(scalarType(b), n)}
	}
}

func (t *translator) one(typ types.Type) value { return t.literal(constant.MakeInt64(1), typ) }

// text returns the value of a constant string.
func (t *translator) text(e ast.Expr) (string, bool) {
	if c := t.frame.TypesInfo.Types[e].Value; c != nil && c.Kind() == constant.String {
		return constant.StringVal(c), true
	}
	return "", false
}

// locate returns the place of an expression. One that has none is given a variable.
func (t *translator) locate(e ast.Expr) place {
	t.at(e)
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.locate(e.X)
	case *ast.Ident:
		if obj, ok := t.frame.TypesInfo.Uses[e].(*types.Var); ok {
			if v := t.frame.vars[obj]; v != nil {
				if v.home.closed {
					panic(t.outlives())
				}
				return t.placeOf(v)
			}
			return t.placeOf(t.global(obj))
		}
		if t.frame.TypesInfo.Types[e].IsNil() {
			panic(t.badType(t.typeOf(e)))
		}
	case *ast.SelectorExpr:
		switch selected := t.frame.TypesInfo.Selections[e]; {
		case selected == nil:
			return t.locate(e.Sel)
		case selected.Kind() == types.FieldVal:
			p := t.locate(e.X)
			t.at(e.Sel)
			return t.descend(p, selected.Index())
		}
	case *ast.StarExpr:
		pointer := t.expr(e.X)
		t.at(e)
		return t.follow(pointer, t.typeOf(e.X))
	case *ast.IndexExpr:
		if _, isFunc := t.typeOf(e.X).Underlying().(*types.Signature); !isFunc {
			s, i := t.spanOf(e.X), t.position(e.Index)
			t.at(e)
			t.check(t.compare(arith.ULT, i, s.len), "index out of range in "+shorten(types.ExprString(e)))
			return t.element(s, i)
		}
	}
	typ := t.typeOf(e)
	return t.placeOf(t.declare([2]any{e, "value"}, typ, t.exprAs(e, typ)))
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > 60 {
		return string(runes[:60]) + "..."
	}
	return text
}

// descend follows a path of fields.
func (t *translator) descend(p place, path []int) place {
	for _, i := range path {
		p = t.field(t.through(p), i)
	}
	return p
}

// spanOf returns the elements of an array, a pointer to one, a slice or a constant string.
func (t *translator) spanOf(e ast.Expr) span {
	if text, ok := t.text(e); ok {
		return t.arraySpan(t.placeOf(t.bytes(text)))
	}
	typ := t.typeOf(e)
	if _, ok := typ.Underlying().(*types.Slice); ok {
		return sliceSpan(t.expr(e), typ)
	}
	t.layout(typ)
	return t.arraySpan(t.through(t.locate(e)))
}

// position evaluates an index, of any integer type.
func (t *translator) position(e ast.Expr) *ir.Value {
	if c := t.frame.TypesInfo.Types[e].Value; c != nil {
		return t.literal(c, intType).scalar(0)
	}
	return t.resize(t.expr(e).scalar(0), ir.Index, isUnsigned(basic(t.typeOf(e))))
}

func (t *translator) slice(e *ast.SliceExpr) value {
	t.layout(t.typeOf(e))
	s := t.spanOf(e.X)
	bounds := []*ir.Value{t.index(0), s.len, s.cap, s.cap}
	for i, given := range []ast.Expr{e.Low, e.High, e.Max} {
		if given != nil {
			bounds[i] = t.position(given)
		}
	}
	t.at(e)
	for i := 2; i >= 0; i-- {
		if bounds[i] != bounds[i+1] && bounds[i] != t.index(0) && (i != 1 || e.High != nil) {
			t.check(t.compare(arith.ULE, bounds[i], bounds[i+1]), "slice bounds out of range in "+shorten(types.ExprString(e)))
		}
	}
	return span{t.element(s, bounds[0]), t.difference(bounds[1], bounds[0]), t.difference(bounds[2], bounds[0])}.slice()
}

// difference returns x - y for two bounds of a slice, less what the two have in common, so that the length of s[i : i+4] is known.
func (t *translator) difference(x, y *ir.Value) *ir.Value {
	if d := linear.Of(x).Sub(linear.Of(y)); d.IsConst() {
		return t.index(d.C)
	}
	d := t.op(arith.SubI, x, y)
	if linear.Atom(d).Bounds().Within(0, linear.MaxSize) {
		return d
	}
	return t.op(arith.AndI, d, t.index(linear.MaxSize)) // which states its range
}

func (t *translator) composite(e *ast.CompositeLit, typ types.Type) value {
	t.layout(typ)
	switch u := typ.Underlying().(type) {
	case *types.Pointer:
		return t.pointerTo(t.placeOf(t.declare(e, u.Elem(), t.composite(e, u.Elem()))))
	case *types.Slice:
		array := t.arrayOf(e, u)
		return t.arraySpan(t.placeOf(t.declare(e, array, t.composite(e, array)))).slice()
	case *types.Array:
		v, n := t.zero(typ), t.count(u.Elem())
		for i, elem := range t.elements(e) {
			copy(v[int(i)*n:], t.exprAs(elem, u.Elem()))
		}
		return v
	}
	v, fields := t.zero(typ), slices.Collect(typ.Underlying().(*types.Struct).Fields())
	for i, elem := range e.Elts {
		if keyed, ok := elem.(*ast.KeyValueExpr); ok {
			i, elem = slices.IndexFunc(fields, func(f *types.Var) bool { return f.Name() == keyed.Key.(*ast.Ident).Name }), keyed.Value
		}
		start := 0
		for _, f := range fields[:i] {
			start += t.count(f.Type())
		}
		copy(v[start:], t.exprAs(elem, fields[i].Type()))
	}
	return v
}

// elements yields those of the literal of an array or a slice, with their indices.
func (t *translator) elements(e *ast.CompositeLit) iter.Seq2[int64, ast.Expr] {
	return func(yield func(int64, ast.Expr) bool) {
		i := int64(0)
		for _, elem := range e.Elts {
			if keyed, ok := elem.(*ast.KeyValueExpr); ok {
				i, _ = constant.Int64Val(constant.ToInt(t.frame.TypesInfo.Types[keyed.Key].Value))
				elem = keyed.Value
			}
			if !yield(i, elem) {
				return
			}
			i++
		}
	}
}

// arrayOf returns the type of the array behind the literal of a slice.
func (t *translator) arrayOf(e *ast.CompositeLit, slice *types.Slice) *types.Array {
	n := int64(0)
	for i := range t.elements(e) {
		n = max(n, i+1)
	}
	return types.NewArray(slice.Elem(), n)
}
