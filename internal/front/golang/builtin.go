package golang

import (
	"go/ast"
	"go/types"

	"github.com/spvgen/spvgen/internal/dialect/arith"
)

func (t *translator) builtin(e *ast.CallExpr) value {
	name := "unsafe"
	if id, ok := ast.Unparen(e.Fun).(*ast.Ident); ok && t.frame.TypesInfo.Uses[id].Pkg() == nil {
		name = id.Name
	}
	switch name {
	case "panic":
		message := "panic"
		if text, ok := t.text(e.Args[0]); ok {
			message += ": " + text
		}
		t.check(t.truth(false), message)
		t.jump(returnExit, nil)
		return nil
	case "make", "new", "append":
		panic(t.unsupported(name+", since it cannot allocate", "declare a variable or an array of constant size, or take a slice as an argument"))
	case "print", "println":
		panic(t.unsupported(name, "to look at a value, store it in a slice, or call the kernel as a Go function"))
	case "unsafe":
		panic(t.unsupported("package unsafe", "math.Float32bits and its kin give the bits of a float"))
	case "recover":
		panic(t.unsupported(name, "test for the fault before it happens"))
	case "cap":
		panic(t.unsupported(name, "a device has only the first len elements of a slice, so use len"))
	}
	t.callAhead(e.Args...)
	if name == "copy" && len(e.Args) == 2 {
		return t.copy(e, t.spanOf(e.Args[0]), t.spanOf(e.Args[1])) // which may be a constant string
	}
	args, typ := t.values(e.Args, func(int) types.Type { return nil }), t.typeOf(e.Args[0])
	if tuple, ok := typ.(*types.Tuple); ok {
		typ = tuple.At(0).Type()
	}
	t.at(e)
	switch name {
	case "len":
		return value{t.length(typ, args[0])}
	case "real":
		return args[0][:1]
	case "imag":
		return args[0][1:]
	case "complex":
		return value{args[0][0], args[1][0]}
	case "clear":
		s := sliceSpan(args[0], typ)
		t.fill(e, s, t.zero(s.first.typ))
		return nil
	case "copy":
		return t.copy(e, sliceSpan(args[0], typ), sliceSpan(args[1], typ))
	}
	def, best := map[string]family{"min": minimum, "max": maximum}[name].of(basic(typ)), args[0].scalar(0)
	for _, v := range args[1:] {
		best = t.exactly(t.applying(def), best, v.scalar(0))
	}
	return value{best}
}

func (t *translator) copy(e *ast.CallExpr, to, from span) value {
	t.at(e)
	n := t.op(arith.MinSI, to.len, from.len)
	t.move(e, to, from, n)
	return value{n}
}

func (t *translator) length(typ types.Type, v value) leaf {
	switch u := typ.Underlying().(type) {
	case *types.Pointer:
		return t.length(u.Elem(), nil)
	case *types.Array:
		return t.index(u.Len())
	}
	return v[lenLeaf]
}
