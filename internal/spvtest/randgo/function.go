package randgo

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spvtest/randgo/sample"
)

type function struct {
	name string
	// The first of params is the receiver of a method, and the last may be variadic.
	params, results  []*typ
	method, variadic bool
	// pure is set if it writes only to its own variables, and captures if it is a closure.
	pure, captures bool
}

// body is a function's, while that is written.
type body struct {
	results []*typ
	// names are those of the results, if they have any.
	names []string
	// staysToEnd is set where a return would pass over a barrier.
	staysToEnd bool
}

// typeParameter takes the constants that every integer type does.
var typeParameter = &typ{kind: integer, name: "T", bits: 7}

// enter starts a body.
func (g *gen) enter(b *body) {
	g.body, g.jumps = b, nil
	g.line("var h uint32; _ = h")
	for i, name := range b.names {
		g.declare(name, b.results[i])
	}
}

func (g *gen) returnStatement() string {
	if g.body.names != nil && g.oneIn(2) {
		return "return"
	}
	return "return " + list(g.body.results, g.hashed)
}

// hashed returns a value that shows the hash, if its type can.
func (g *gen) hashed(t *typ) string {
	if t.isInteger() {
		return fmt.Sprintf("%s + %v(h)", g.expr(t, 1), t)
	}
	return g.expr(t, 2)
}

func (g *gen) declareFunction() {
	f := &function{name: g.name("f") + "$", pure: g.oneIn(2)}
	named := filter(g.types, func(t *typ) bool { return t.isDeclared() && t.isCheap() })
	switch {
	case len(named) > 0 && g.oneIn(2):
		t := pick(g, named...)
		f.method, f.params = true, []*typ{pick(g, t, pointerTo(t))}
	case g.oneIn(4):
		f.pure, f.params, f.results = true, []*typ{typeParameter, typeParameter}, []*typ{typeParameter}
		f.name += "[T gpu.Integer]"
		defer func(types []*typ) { g.types, f.name = types, strings.TrimSuffix(f.name, "[T gpu.Integer]") }(g.types)
		g.types = append(slices.Clip(g.types), typeParameter, typeParameter, typeParameter)
	}
	g.budget = 4
	g.define(f, "func "+f.name, "}")
}

func (g *gen) declareClosure() {
	f := &function{name: g.name("f"), pure: g.oneIn(3), captures: true}
	g.define(f, f.name+" := func", "}; _ = "+f.name)
}

// define completes the signature of f, and writes it.
func (g *gen) define(f *function, head, end string) {
	if f.results == nil {
		for range g.IntN(3) {
			t := g.someType((*typ).isCheap)
			f.params = append(f.params, pick(g, t, t, t, pointerTo(t), sliceOf(g.IntN(2), t)))
		}
		if f.variadic = g.oneIn(5); f.variadic {
			f.params = append(f.params, sliceOf(0, g.someType((*typ).isSmall)))
		}
		f.results = []*typ{g.someType((*typ).isCheap)}
		if !f.pure {
			f.results = append(f.results, uint32Type)
		}
	}
	var names, params []string
	for _, t := range f.params {
		names = append(names, g.name("a"))
		params = append(params, names[len(params)]+" "+t.name)
	}
	if last := len(params) - 1; f.variadic {
		params[last] = strings.Replace(params[last], "[]", "...", 1)
	}
	if f.method {
		head, params = "func ("+params[0]+") "+f.name, params[1:]
	}
	b := &body{results: f.results}
	g.line("%s(%s) (%s) {", head, strings.Join(params, ", "), g.resultList(b))
	g.nested(func() {
		if f.pure {
			g.freeze()
		}
		g.loops, g.launches = max(g.loops, 1), false
		g.enter(b)
		for i, t := range f.params {
			if v := g.declare(names[i], t); !t.isPlain() {
				if v.memory, v.owner = names[i], nil; f.pure {
					v.access = readOnly
				}
			}
		}
		g.statements(1 + g.IntN(4))
		g.line("%s", g.returnStatement())
	})
	g.line("%s", end)
	g.functions = append(g.functions, f)
}

// resultList may give the results of b names.
func (g *gen) resultList(b *body) string {
	named := g.oneIn(3)
	return list(b.results, func(t *typ) string {
		if !named {
			return t.name
		}
		b.names = append(b.names, g.name("r"))
		return b.names[len(b.names)-1] + " " + t.name
	})
}

// callOf returns a call, or nothing if no variable suits a parameter. A generic function is given the type t.
func (g *gen) callOf(f *function, t *typ) string {
	among := filter(g.scope, func(v *variable) bool { return v.access == writable || f.pure && v.access == readOnly })
	var args []string
	for i, param := range f.params {
		switch {
		case param == typeParameter:
			args = append(args, g.expr(t, 1))
		case param.isPlain():
			args = append(args, g.expr(param, 1))
		case f.variadic && i == len(f.params)-1 && !g.oneIn(3):
			for range g.IntN(4) {
				args = append(args, g.operand(param.elem, 0))
			}
		default:
			text, _ := g.reference(param, among)
			if text == "" {
				return ""
			}
			if f.variadic && i == len(f.params)-1 {
				text += "..."
			}
			args = append(args, text)
		}
	}
	switch {
	case !f.method && f.results[0] != typeParameter && g.oneIn(5):
		return "id(" + f.name + ")(" + strings.Join(args, ", ") + ")"
	case !f.method:
		return f.name + "(" + strings.Join(args, ", ") + ")"
	case g.oneIn(5):
		return fmt.Sprintf("(%v).%s(%s)", f.params[0], f.name, strings.Join(args, ", "))
	}
	// Go takes the address of a receiver, and finds a method of an embedded field.
	receiver := strings.TrimSuffix(strings.TrimPrefix(args[0], "&"), "."+strings.TrimPrefix(f.params[0].name, "*"))
	return fmt.Sprintf(pick(g, "(%s).%s(%s)", "(%s).%s(%s)", "id((%s).%s)(%s)"), receiver, f.name, strings.Join(args[1:], ", "))
}

// pureCall sometimes returns a call that gives a t.
func (g *gen) pureCall(t *typ) string {
	found := filter(g.functions, func(f *function) bool {
		return f.pure && (f.results[0].is(t) || f.results[0] == typeParameter && t.isInteger())
	})
	if len(found) == 0 || g.budget <= 0 || !g.oneIn(6) {
		return ""
	}
	g.budget--
	return g.callOf(pick(g, found...), t)
}

func (g *gen) call() {
	if len(g.functions) == 0 {
		return
	}
	f := g.functions[max(g.IntN(len(g.functions)), g.IntN(len(g.functions)))]
	name, t := g.name("v"), f.results[0]
	if t == typeParameter {
		t = g.someInteger()
	}
	switch text := g.callOf(f, t); {
	case text == "":
		return
	case f.pure:
		g.line("%s := %s; _ = %[1]s", name, text)
	default:
		g.line("%s, %s := %s; _ = %[1]s; h += %[2]s", name, g.name("h"), text)
	}
	g.declare(name, t)
}

// declareKernel returns the layout of its signature.
func (g *gen) declareKernel() reflect.Type {
	params := []*typ{intType, sliceOf(sample.LeastLength, uint32Type)}
	for range 2 + g.IntN(4) {
		t := g.someType((*typ).isSmall)
		if t.leaves() > 0 {
			params = append(params, pick(g, t, t, sliceOf(sample.LeastLength, t), sliceOf(sample.LeastLength, t), pointerTo(t)))
		}
	}
	if t := g.someType((*typ).isPlain); t.leaves() > 0 {
		params = append(params, pointerTo(t))
	}
	b := &body{results: []*typ{uint32Type}}
	for range g.IntN(3) {
		b.results = append(b.results, g.someType((*typ).isSmall))
	}
	var in, out []reflect.Type
	head := list(params, func(t *typ) string {
		in = append(in, t.layout)
		return g.declare(g.name("a"), t).name + " " + t.name
	})
	for _, t := range b.results {
		out = append(out, t.layout)
	}
	g.line("//spvgen:kernel")
	g.line("func Kernel$(%s, rough []float32) (%s) {", head, g.resultList(b))
	g.nested(func() {
		g.enter(b)
		g.launches, g.effects = true, []func(){g.roughly("0")}
		g.budget = pick(g, 0, 0, 2, 5, 10)
		g.statements(4)
		g.budget = 5 + g.IntN(10)
		if !g.oneIn(6) {
			g.launch()
		}
		g.statements(g.IntN(4))
		g.line("return %s", list(b.results, g.hashed))
	})
	g.line("}")
	return reflect.FuncOf(append(in, reflect.TypeFor[[]float32]()), out, false)
}

// roughly returns a statement that stores at an index of the last argument.
func (g *gen) roughly(i string) func() {
	return func() {
		if g.oneIn(3) {
			g.line("if %s < len(rough) { rough[%[1]s] = %s }", i, g.rough())
		}
	}
}
