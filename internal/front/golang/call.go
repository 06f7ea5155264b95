package golang

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/spvgen/spvgen/ir"
)

// closure is a function, with all that it is bound to.
type closure struct {
	*packages.Package
	// fn is nil for a function literal, and body for a function that is not written in Go.
	fn        *types.Func
	signature *types.Signature
	body      *ast.BlockStmt
	library   string
	typeArgs  map[*types.TypeParam]types.Type
	vars      map[types.Object]*variable
	// receiver is nil where it comes as the first argument.
	receiver value
}

// declared returns a function or a method, with the arguments for its type parameters.
func (t *translator) declared(fn *types.Func, args []types.Type) *closure {
	fn = fn.Origin()
	c := &closure{Package: t.packages[fn.Pkg()], fn: fn, signature: fn.Signature(), typeArgs: map[*types.TypeParam]types.Type{}}
	for i, param := range slices.Concat(slices.Collect(c.signature.RecvTypeParams().TypeParams()), slices.Collect(c.signature.TypeParams().TypeParams())) {
		c.typeArgs[param] = args[i]
	}
	if decl := declarationIn(c.Package, fn); decl != nil {
		t.checkTypes(c.Package, decl)
		c.body = decl.Body
	}
	if t.isLibrary(c.Package) {
		c.library = cmp.Or(t.frame.library, c.Name+"."+fn.Name())
	}
	return c
}

// function returns the function or the method that an expression names, or nil if it is a variable.
func (t *translator) function(e ast.Expr) *closure {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.function(e.X)
	case *ast.IndexListExpr:
		return t.function(e.X)
	case *ast.IndexExpr:
		if _, ok := t.typeOf(e.X).Underlying().(*types.Signature); ok {
			return t.function(e.X)
		}
	case *ast.SelectorExpr:
		switch selected := t.frame.TypesInfo.Selections[e]; {
		case selected == nil:
			return t.function(e.Sel)
		case selected.Kind() != types.FieldVal:
			return t.method(e, selected)
		}
	case *ast.Ident:
		if fn, ok := t.frame.TypesInfo.Uses[e].(*types.Func); ok {
			var args []types.Type
			for arg := range t.frame.TypesInfo.Instances[e].TypeArgs.Types() {
				args = append(args, t.concrete(arg))
			}
			return t.declared(fn, args)
		}
	}
	return nil
}

// method looks the name up anew, since the method of a type parameter depends on its argument.
func (t *translator) method(e *ast.SelectorExpr, selected *types.Selection) *closure {
	typ := t.typeOf(e.X)
	t.layout(typ)
	obj, path, _ := types.LookupFieldOrMethod(typ, true, selected.Obj().Pkg(), e.Sel.Name)
	fn := obj.(*types.Func)
	_, byPointer := types.Unalias(fn.Signature().Recv().Type()).(*types.Pointer)
	var receiver value
	if selected.Kind() == types.MethodVal {
		p := t.descend(t.locate(e.X), path[:len(path)-1])
		t.at(e.Sel)
		t.layout(p.typ)
		switch _, isPointer := p.typ.Underlying().(*types.Pointer); {
		case byPointer && isPointer:
			receiver = t.load(p)
		case byPointer:
			receiver = t.pointerTo(p)
		default:
			receiver = append(value{}, t.load(t.through(p))...)
		}
		typ = p.typ
	} else if _, isPointer := typ.Underlying().(*types.Pointer); len(path) > 1 || isPointer != byPointer {
		panic(t.unsupported("this method expression", "call the method on a value"))
	}
	if pointer, ok := typ.Underlying().(*types.Pointer); ok {
		typ = pointer.Elem()
	}
	c := t.declared(fn, slices.Collect(types.Unalias(typ).(*types.Named).TypeArgs().Types()))
	c.receiver = receiver
	return c
}

func (t *translator) call(e *ast.CallExpr) value {
	switch callee := t.frame.TypesInfo.Types[e.Fun]; {
	case callee.IsType():
		return t.conversion(e.Args[0], t.typeOf(e))
	case callee.IsBuiltin():
		return t.builtin(e)
	}
	t.callAhead(append([]ast.Expr{e.Fun}, e.Args...)...)
	fn, signature := t.expr(e.Fun), t.typeOf(e.Fun).Underlying().(*types.Signature)
	if c, ok := fn[0].(*closure); ok && c.fn != nil && t.frame.library == "" {
		t.at(e)
		t.checkPackage(c.fn)
	}
	params, fixed := signature.Params(), signature.Params().Len()
	if signature.Variadic() && !e.Ellipsis.IsValid() {
		fixed--
	}
	wanted := func(i int) types.Type {
		if i >= fixed {
			return params.At(fixed).Type().Underlying().(*types.Slice).Elem()
		}
		return params.At(i).Type()
	}
	args := t.values(e.Args, wanted)
	if t.at(e); fixed < params.Len() {
		rest := t.declare(e.Fun, types.NewArray(wanted(fixed), int64(len(args)-fixed)), slices.Concat(args[fixed:]...))
		args = append(args[:fixed], t.arraySpan(t.placeOf(rest)).slice())
	}
	if result := t.apply(e, fn, args...); result != nil {
		return result
	}
	var zeros value
	for result := range signature.Results().Variables() {
		zeros = append(zeros, t.zero(result.Type())...)
	}
	return zeros
}

// apply calls a value of a function type, and returns the leaves of its results. They are nil if the function is.
func (t *translator) apply(key any, fn value, args ...value) value {
	t.check(fn.scalar(1), "call of a nil function")
	c, ok := fn[0].(*closure)
	if !ok {
		return nil
	}
	if c.receiver != nil {
		args = append([]value{c.receiver}, args...)
	}
	if c.fn != nil {
		if result := t.intrinsic(invocation{key, c, args}); result != nil {
			return result
		}
	}
	return t.inline(key, c, args)
}

// inline runs a function's body in a frame of its own. The receiver is the first argument.
func (t *translator) inline(key any, c *closure, args []value) (results value) {
	// A function may well be entered again through an argument, as in a loop that is called in its own body.
	const mostEntries, deepest = 4, 200
	depth, entries := 0, 0
	for f := t.frame; f != nil; f = f.caller {
		if depth++; f.body == c.body {
			entries++
		}
	}
	switch {
	case c.body == nil:
		panic(t.unsupported("a function that is not written in Go, "+c.fn.Name(), "write it in Go"))
	case entries == mostEntries:
		panic(t.unsupported("recursion", "write a loop, with an array as its stack if it needs one"))
	case depth > deepest:
		panic(t.refuse("calls nest more than %d deep here", deepest))
	}
	caller, loc := t.frame, t.b.Loc
	t.frame = &frame{Package: c.Package, caller: caller, body: c.body, site: caller.site.at(key).at(c.body), library: c.library,
		typeArgs: c.typeArgs, vars: map[types.Object]*variable{}, ahead: map[ast.Expr]value{}}
	maps.Copy(t.frame.vars, c.vars)
	t.spend(len(c.vars) / 4)
	params := slices.Collect(c.signature.Params().Variables())
	if c.signature.Recv() != nil {
		params = slices.Insert(params, 0, c.signature.Recv())
	}
	for i, param := range params {
		t.define(param, args[i])
	}
	for result := range c.signature.Results().Variables() {
		t.frame.results = append(t.frame.results, t.define(result, nil))
	}
	t.withExit(c.body, returnExit, nil, func() { t.block(c.body.List) })
	t.b.Loc, results = loc, value{}
	for _, v := range t.frame.results {
		results = append(results, t.load(t.placeOf(v))...)
	}
	t.frame = caller
	return results
}

// invocation is a call of a function that the compiler may know.
type invocation struct {
	key any
	*closure
	args []value
}

func (in invocation) scalar(i int) *ir.Value { return in.args[i].scalar(0) }

// typeArg returns the argument of the first type parameter.
func (in invocation) typeArg() types.Type { return in.typeArgs[in.signature.TypeParams().At(0)] }

// intrinsic returns the results of a function that has ops of its own, and nil for any other.
func (t *translator) intrinsic(in invocation) value {
	switch in.PkgPath {
	case gpuPath:
		return t.gpu(in)
	case "math":
		return t.math(in)
	case "math/bits":
		return t.bits(in)
	}
	return nil
}

// checkPackage refuses the calls for which there is better advice than that of the line at which they would fail.
func (t *translator) checkPackage(fn *types.Func) {
	instead := map[string]string{
		"sync/atomic":  "use gpu.AtomicAdd and its kin",
		"sync":         "use gpu.AtomicAdd and its kin, or a barrier in gpu.Workgroups",
		"fmt":          "to look at a value, store it in a slice, or call the kernel as a Go function",
		"log":          "to look at a value, store it in a slice, or call the kernel as a Go function",
		"math/rand":    "hash the index and a seed, or pass random numbers in a slice",
		"math/rand/v2": "hash the index and a seed, or pass random numbers in a slice",
	}[fn.Pkg().Path()]
	// A generator with a state of its own is plain data.
	if instead != "" && (fn.Pkg().Name() != "rand" || fn.Signature().Recv() == nil && !strings.HasPrefix(fn.Name(), "New")) {
		panic(t.unsupported("package "+fn.Pkg().Path(), instead))
	}
}
