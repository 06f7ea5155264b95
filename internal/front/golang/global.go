package golang

import (
	"context"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/ir"
)

// global returns a variable of a package. A kernel may read one that can only ever have its first value.
func (t *translator) global(obj *types.Var) *variable {
	if t.globals[obj] != nil {
		return t.globals[obj]
	}
	in := t.packages[obj.Pkg()]
	at := slices.IndexFunc(in.TypesInfo.InitOrder, func(init *types.Initializer) bool { return slices.Contains(init.Lhs, obj) })
	const instead = "pass its value as an argument, or give a variable that is not exported its only value where it is declared, as in var table = makeTable()"
	switch use, ignored := (readers{in, map[types.Object]bool{}}).firstChange(obj), t.ignoredUser(in, obj); {
	case t.layout(obj.Type()).leaves == 0:
		return t.declare(obj, obj.Type(), nil)
	case obj.Exported() && in.Name != "main":
		panic(t.unsupported("the variable "+obj.Name()+", which any package can change", instead))
	case use != nil && in.PkgPath != "math": // which points at its tables, and never writes to them
		panic(t.unsupported(fmt.Sprintf("the package variable %s, which %v may change", obj.Name(), t.loc(in, use.Pos())), instead))
	case at < 0: // the linker may fill it
		panic(t.unsupported("the package variable "+obj.Name()+", which is declared without a value", instead))
	case ignored != "":
		panic(t.unsupported(fmt.Sprintf("the package variable %s, which %s may change in another build", obj.Name(), ignored), instead))
	case len(in.TypesInfo.InitOrder[at].Lhs) > 1 && refers(obj.Type()):
		panic(t.unsupported("the package variable "+obj.Name()+", which may share memory with another", instead))
	}
	return t.atStart(obj, in, func() *variable {
		typ, init := obj.Type(), in.TypesInfo.InitOrder[at]
		t.checkTypes(in, init.Rhs)
		literal, _ := init.Rhs.(*ast.CompositeLit)
		if slice, ok := typ.Underlying().(*types.Slice); ok && literal != nil {
			array := t.arrayOf(literal, slice)
			elements := t.declareConstant(literal, array, func(t *translator) value { t.callAhead(literal); return t.composite(literal, array) })
			return t.declare(obj, typ, t.arraySpan(t.placeOf(elements)).slice())
		}
		return t.declareConstant(obj, typ, func(t *translator) value {
			t.callAhead(init.Rhs)
			return t.values([]ast.Expr{init.Rhs}, func(i int) types.Type { return init.Lhs[i].Type() })[slices.Index(init.Lhs, obj)]
		})
	})
}

// bytes returns a constant string as an array.
func (t *translator) bytes(text string) *variable {
	if t.globals[text] != nil {
		return t.globals[text]
	}
	return t.atStart(text, t.frame.Package, func() *variable {
		return t.declareConstant(text, types.NewArray(types.Typ[types.Byte], int64(len(text))), func(t *translator) (v value) {
			for _, c := range []byte(text) {
				v = append(v, t.integer(ir.I8, int64(c)))
			}
			return v
		})
	})
}

// atStart makes a variable at the start of the function, so that all of it can use that.
func (t *translator) atStart(key any, in *packages.Package, declare func() *variable) *variable {
	b, caller, region, variables := t.b, t.frame, t.region, t.variables
	block := ir.NewBlock()
	t.b, t.region, t.variables = ir.AtEnd(block, b.Loc), t.top, nil
	t.frame = &frame{Package: in, site: t.root.at(key), vars: map[types.Object]*variable{}, ahead: map[ast.Expr]value{}}
	if t.isLibrary(in) {
		t.frame.library = caller.library
	}
	t.globals[key] = declare()
	for op := range block.Ops() {
		op.MoveBefore(t.start)
	}
	for _, v := range t.variables {
		for _, c := range v.cells {
			if f, ok := c.leaf.(*closure); ok && len(f.vars)+len(f.receiver) > 0 {
				panic(t.unsupported("a closure in a package variable, since any call may change what that holds", "declare a function"))
			}
		}
	}
	t.statics = append(t.statics, t.variables...)
	t.b, t.frame, t.region, t.variables = b, caller, region, variables
	return t.globals[key]
}

// declareConstant declares a variable that is never written. Plain data is computed now, and becomes part of the program.
func (t *translator) declareConstant(key any, typ types.Type, compute func(t *translator) value) (v *variable) {
	if !t.layout(typ).plain {
		v = t.declare(key, typ, compute(t))
		v.constant = true
		return v
	}
	if t.computed[key] == nil {
		t.computed[key] = t.evaluate(compute)
	}
	content := value{}
	for _, a := range t.computed[key] {
		content = append(content, t.constant(a))
	}
	if s := t.frame.site.at(key); t.inMemory(s, typ) {
		v = t.inBuffer(s, typ, t.table(typ, content))
	} else {
		v = t.declare(key, typ, content)
	}
	v.constant = true
	return v
}

// evaluate runs code of the current package in the reference interpreter, and returns the scalars that it gives.
func (t *translator) evaluate(compute func(t *translator) value) (scalars []ir.ScalarAttr) {
	var fn *ir.Op
	t.translate(func(own *translator) {
		fn, own.onHost = own.begin(t.frame.Package, "initial", t.b.Loc), true
		own.frame.library = t.frame.library
		var results []*ir.Value
		for _, l := range own.spelled(compute(own)) {
			results = append(results, l.(*ir.Value))
		}
		own.b.New(funcs.Return, nil, results...)
		funcs.UpdateType(fn)
	})
	results, err := interp.Run(context.Background(), fn, nil, nil)
	if err != nil {
		panic(t.refuse("the value of this variable cannot be computed: %v", err))
	}
	for i, typ := range funcs.Type(fn).Outputs() {
		scalars = append(scalars, ir.ScalarAttr{Type: typ, Bits: results[i].Bits(0)})
	}
	return scalars
}
