package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/spvgen/spvgen/ir"
)

// global returns a variable of a package. A kernel may read one that can only ever have its first value.
func (t *translator) global(obj *types.Var) *variable {
	if t.globals[obj] != nil {
		return t.globals[obj]
	}
	in := t.packages[obj.Pkg()]
	const instead = "pass its value as an argument"
	if obj.Exported() && in.Name != "main" {
		panic(t.unsupported("the variable "+obj.Name()+", which any package can change", instead))
	}
	// Package math points at its tables, and never writes to them.
	if use := firstChange(in, obj); use != nil && in.PkgPath != "math" {
		panic(t.unsupported(fmt.Sprintf("the package variable %s, which %v may change", obj.Name(), t.loc(in, use.Pos())), instead))
	}
	return t.atStart(obj, in, func() *variable {
		typ := obj.Type()
		for _, init := range in.TypesInfo.InitOrder {
			i := slices.Index(init.Lhs, obj)
			if i < 0 {
				continue
			}
			t.checkTypes(in, init.Rhs)
			t.callAhead(init.Rhs)
			literal, _ := init.Rhs.(*ast.CompositeLit)
			if slice, ok := typ.Underlying().(*types.Slice); ok && literal != nil {
				array := t.arrayOf(literal, slice)
				return t.declare(obj, typ, t.arraySpan(t.placeOf(t.declareConstant(literal, array, t.composite(literal, array)))).slice())
			}
			return t.declareConstant(obj, typ, t.values([]ast.Expr{init.Rhs}, func(i int) types.Type { return init.Lhs[i].Type() })[i])
		}
		return t.declare(obj, typ, nil)
	})
}

// bytes returns a constant string as an array.
func (t *translator) bytes(text string) *variable {
	if t.globals[text] != nil {
		return t.globals[text]
	}
	return t.atStart(text, t.frame.Package, func() *variable {
		v := make(value, len(text))
		for i := range len(text) {
			v[i] = t.integer(ir.I8, int64(text[i]))
		}
		return t.declareConstant(text, types.NewArray(types.Typ[types.Byte], int64(len(text))), v)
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
	t.statics = append(t.statics, t.variables...)
	t.b, t.frame, t.region, t.variables = b, caller, region, variables
	return t.globals[key]
}

// declareConstant declares a variable that is never written. In memory it is part of the program, if its content is known.
func (t *translator) declareConstant(key any, typ types.Type, content value) (v *variable) {
	if s := t.frame.site.at(key); t.inMemory(s, typ) && !slices.ContainsFunc(content, func(l leaf) bool { return l.(*ir.Value).Constant() == nil }) {
		v = t.inBuffer(s, typ, t.table(typ, content))
	} else {
		v = t.declare(key, typ, content)
	}
	v.constant = true
	return v
}

// firstChange returns a use of a package variable that may change it, now or through a reference, or nil.
func firstChange(in *packages.Package, obj *types.Var) (found ast.Node) {
	for _, file := range in.Syntax {
		ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok && found == nil && in.TypesInfo.Uses[name] == obj && !onlyReads(in.TypesInfo, name, stack) {
				found = name
			}
			return found == nil
		})
	}
	return found
}

// onlyReads reports whether e, which is a variable or a part of one, is used by the nodes round it for a copy of its value.
func onlyReads(info *types.Info, e ast.Expr, stack []ast.Node) bool {
	user, stack := stack[len(stack)-1], stack[:len(stack)-1]
	switch user := user.(type) {
	case *ast.ParenExpr:
		return onlyReads(info, user, stack)
	case *ast.IndexExpr:
		return user.X != e || onlyReads(info, user, stack)
	case *ast.SelectorExpr:
		selected := info.Selections[user]
		if selected == nil || selected.Kind() == types.FieldVal {
			return onlyReads(info, user, stack)
		}
		if _, byPointer := types.Unalias(selected.Obj().(*types.Func).Signature().Recv().Type()).(*types.Pointer); byPointer {
			return false
		}
	case *ast.AssignStmt:
		if slices.Contains(user.Lhs, e) {
			return false
		}
	case *ast.IncDecStmt:
		return false
	case *ast.UnaryExpr:
		return user.Op != token.AND
	case *ast.SliceExpr:
		return user.X != e
	case *ast.RangeStmt:
		if slice, ok := info.TypeOf(e).Underlying().(*types.Slice); user.X != e || ok {
			return user.X == e && !refers(slice.Elem())
		}
	case *ast.CallExpr:
		if name, ok := user.Fun.(*ast.Ident); ok && info.Uses[name] == types.Universe.Lookup("len") {
			return true
		}
	}
	return info.TypeOf(e) != nil && !refers(info.TypeOf(e))
}

// refers reports whether a copy of a value shares memory with it.
func refers(typ types.Type) bool {
	switch u := typ.Underlying().(type) {
	case *types.Basic:
		return false
	case *types.Array:
		return refers(u.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return refers(f.Type()) })
	}
	return true
}
