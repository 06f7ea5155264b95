package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"
)

// readers proves that no code of a package changes a variable.
type readers struct {
	*packages.Package
	// followed has the variables that refer to it, and whose uses count too.
	followed map[types.Object]bool
}

// firstChange returns a use of a variable that may change it, now or through a reference, or nil.
func (r readers) firstChange(obj types.Object) (found ast.Node) {
	if r.followed[obj] {
		return nil
	}
	r.followed[obj] = true
	for _, file := range r.Syntax {
		ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok && found == nil && r.TypesInfo.Uses[name] == obj && !r.onlyReads(name, stack) {
				found = name
			}
			return found == nil
		})
	}
	return found
}

// onlyReads reports whether the nodes round e, which is a part of the variable or refers to one, leave that as it is.
func (r readers) onlyReads(e ast.Expr, stack []ast.Node) bool {
	typ := r.TypesInfo.TypeOf(e)
	if typ == nil {
		return false
	}
	user, stack := stack[len(stack)-1], stack[:len(stack)-1]
	switch user := user.(type) {
	case *ast.ParenExpr, *ast.StarExpr:
		return r.onlyReads(user.(ast.Expr), stack)
	case *ast.IndexExpr:
		return user.X != e && !refers(typ) || user.X == e && r.onlyReads(user, stack)
	case *ast.SliceExpr:
		return user.X != e || r.onlyReads(user, stack)
	case *ast.UnaryExpr:
		return user.Op != token.AND || r.onlyReads(user, stack)
	case *ast.SelectorExpr:
		selected := r.TypesInfo.Selections[user]
		if selected == nil || selected.Kind() == types.FieldVal {
			return r.onlyReads(user, stack)
		}
		method := selected.Obj().(*types.Func).Origin()
		return !refers(method.Signature().Recv().Type()) || r.isWritten(method) && r.firstChange(method.Signature().Recv()) == nil
	case *ast.IncDecStmt:
		return false
	case *ast.AssignStmt:
		i := slices.Index(user.Rhs, e)
		if i < 0 || !refers(typ) {
			return i >= 0
		}
		name, _ := user.Lhs[i].(*ast.Ident)
		return r.TypesInfo.Defs[name] != nil && r.firstChange(r.TypesInfo.Defs[name]) == nil
	case *ast.RangeStmt:
		if slice, ok := typ.Underlying().(*types.Slice); ok {
			typ = slice.Elem()
		} else if pointer, ok := typ.Underlying().(*types.Pointer); ok {
			typ = pointer.Elem()
		}
		return user.X == e && !refers(typ)
	case *ast.CallExpr:
		return user.Fun == e || !refers(typ) || r.calleeOnlyReads(user, slices.Index(user.Args, e))
	}
	return !refers(typ)
}

func (r readers) calleeOnlyReads(call *ast.CallExpr, arg int) bool {
	switch callee := typeutil.Callee(r.TypesInfo, call).(type) {
	case *types.Builtin:
		slice, _ := r.TypesInfo.TypeOf(call.Args[arg]).Underlying().(*types.Slice)
		return callee.Name() == "len" || callee.Name() == "copy" && arg == 1 && slice != nil && !refers(slice.Elem())
	case *types.Func:
		params := callee.Origin().Signature().Params()
		return r.isWritten(callee.Origin()) && len(call.Args) == params.Len() && !callee.Signature().Variadic() && r.firstChange(params.At(arg)) == nil
	}
	return false
}

// isWritten reports whether the package has the body of a function.
func (r readers) isWritten(fn *types.Func) bool { return declarationIn(r.Package, fn) != nil }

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

// ignoredUser returns the name of a file of the package that this build leaves out, and that has the name of a variable in it, or "".
func (p *Package) ignoredUser(in *packages.Package, obj types.Object) string {
	for _, path := range in.IgnoredFiles {
		if p.isLibrary(in) || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil || file.Name.Name != in.Name {
			continue
		}
		for node := range ast.Preorder(file) {
			if name, ok := node.(*ast.Ident); ok && name.Name == obj.Name() {
				return filepath.Base(path)
			}
		}
	}
	return ""
}
