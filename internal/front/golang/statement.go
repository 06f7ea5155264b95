package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

func (t *translator) statement(s ast.Stmt, label types.Object) {
	if s == nil {
		return
	}
	t.at(s)
	clear(t.frame.ahead)
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.BlockStmt:
		t.block(s.List)
	case *ast.LabeledStmt:
		t.statement(s.Stmt, t.frame.TypesInfo.Defs[s.Label])
	case *ast.ExprStmt:
		t.expr(s.X)
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if vars, ok := spec.(*ast.ValueSpec); ok && s.Decl.(*ast.GenDecl).Tok == token.VAR {
				t.declareAll(vars)
			}
		}
	case *ast.AssignStmt:
		t.assignment(s)
	case *ast.IncDecStmt:
		t.callAhead(s.X)
		p := t.locate(s.X)
		t.at(s)
		t.store(p, t.arithmetic(map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok], p.typ, t.load(p), t.one(p.typ)))
	case *ast.IfStmt:
		t.statement(s.Init, nil)
		t.branch(t.condition(s.Cond), func() { t.block(s.Body.List) }, func() { t.statement(s.Else, nil) })
	case *ast.SwitchStmt:
		t.switchStatement(s, label)
	case *ast.ForStmt:
		t.forStatement(s, label)
	case *ast.RangeStmt:
		t.rangeStatement(s, label)
	case *ast.ReturnStmt:
		t.returnStatement(s)
	case *ast.BranchStmt:
		if s.Tok != token.FALLTHROUGH {
			t.jump(map[token.Token]exitKind{token.BREAK: breakExit, token.CONTINUE: continueExit, token.GOTO: gotoExit}[s.Tok], t.frame.TypesInfo.Uses[s.Label])
		}
	case *ast.GoStmt:
		panic(t.unsupported("a goroutine", "use gpu.For"))
	case *ast.DeferStmt:
		panic(t.unsupported("defer", "make the call before each return"))
	case *ast.TypeSwitchStmt:
		panic(t.unsupported("a type switch", "write a function for each type, or use a type parameter"))
	default:
		panic(t.badType(types.NewChan(types.SendRecv, intType)))
	}
}

func (t *translator) condition(e ast.Expr) *ir.Value {
	t.callAhead(e)
	return t.expr(e).scalar(0)
}

// define declares the variable that a name stands for.
func (t *translator) define(obj types.Object, first value) *variable {
	t.frame.vars[obj] = t.declare(obj, t.concrete(obj.Type()), first)
	return t.frame.vars[obj]
}

func (t *translator) declareAll(spec *ast.ValueSpec) {
	if len(spec.Values) > 0 {
		names := make([]ast.Expr, len(spec.Names))
		for i, name := range spec.Names {
			names[i] = name
		}
		t.assign(names, spec.Values)
		return
	}
	for _, name := range spec.Names {
		t.at(name)
		t.define(t.frame.TypesInfo.Defs[name], nil)
	}
}

func (t *translator) assignment(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		t.assign(s.Lhs, s.Rhs)
		return
	}
	t.callAhead(s.Lhs[0], s.Rhs[0])
	p := t.locate(s.Lhs[0])
	t.store(p, t.binary(s.Tok-token.ADD_ASSIGN+token.ADD, s.TokPos, p.typ, t.load(p), s.Rhs[0]))
}

// target is the left side of an assignment. One with no type is the blank identifier.
type target struct {
	typ types.Type
	put func(value)
}

func (t *translator) target(e ast.Expr) target {
	if name, ok := ast.Unparen(e).(*ast.Ident); ok || e == nil {
		if e == nil || name.Name == "_" {
			return target{nil, func(value) {}}
		}
		if obj := t.frame.TypesInfo.Defs[name]; obj != nil {
			return target{t.concrete(obj.Type()), func(v value) { t.at(e); t.define(obj, v) }}
		}
	}
	p := t.locate(e)
	return target{p.typ, func(v value) { t.at(e); t.store(p, v) }}
}

func (t *translator) assign(left, right []ast.Expr) {
	t.callAhead(slices.Concat(left, right)...)
	targets, wanted := make([]target, len(left)), make([]types.Type, len(left))
	for i, e := range left {
		targets[i] = t.target(e)
		wanted[i] = targets[i].typ
	}
	for i, v := range t.values(right, func(i int) types.Type { return wanted[i] }) {
		targets[i].put(v)
	}
}

func (t *translator) returnStatement(s *ast.ReturnStmt) {
	results := t.frame.results
	t.callAhead(s.Results...)
	for i, v := range t.values(s.Results, func(i int) types.Type { return results[i].typ }) {
		t.store(t.placeOf(results[i]), v)
	}
	t.jump(returnExit, nil)
}

func (t *translator) switchStatement(s *ast.SwitchStmt, label types.Object) {
	t.statement(s.Init, nil)
	typ, tag := types.Type(boolType), value{t.truth(true)}
	if s.Tag != nil {
		t.callAhead(s.Tag)
		typ, tag = t.typeOf(s.Tag), t.expr(s.Tag)
	}
	clauses := s.Body.List
	run := func(i int) {
		for more := true; more; i++ {
			body := clauses[i].(*ast.CaseClause).Body
			t.block(body)
			more = len(body) > 0 && isFallthrough(body[len(body)-1])
		}
	}
	var try func(i int)
	try = func(i int) {
		if i == len(clauses) {
			if i = slices.IndexFunc(clauses, func(c ast.Stmt) bool { return c.(*ast.CaseClause).List == nil }); i >= 0 {
				run(i)
			}
			return
		}
		matches := t.flag(clauses[i])
		for _, e := range clauses[i].(*ast.CaseClause).List {
			t.branch(matches.leaf.(*ir.Value), nil, func() {
				t.callAhead(e)
				t.set(matches, t.equals(typ, tag, e))
			})
		}
		t.branch(matches.leaf.(*ir.Value), func() { run(i) }, func() { try(i + 1) })
	}
	t.withExit(s, breakExit, label, func() { try(0) })
}

func isFallthrough(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.LabeledStmt:
		return isFallthrough(s.Stmt)
	case *ast.BranchStmt:
		return s.Tok == token.FALLTHROUGH
	}
	return false
}

func (t *translator) forStatement(s *ast.ForStmt, label types.Object) {
	t.statement(s.Init, nil)
	l := loop{key: s, label: label, body: func() { t.block(s.Body.List) }, post: func() { t.statement(s.Post, nil) }}
	if s.Cond != nil {
		l.cond = func() *ir.Value { return t.condition(s.Cond) }
	}
	var declared []types.Object
	if first, ok := s.Init.(*ast.AssignStmt); ok && first.Tok == token.DEFINE {
		for _, name := range first.Lhs {
			if obj := t.frame.TypesInfo.Defs[name.(*ast.Ident)]; t.frame.vars[obj] != nil {
				declared, l.own = append(declared, obj), append(l.own, t.frame.vars[obj])
			}
		}
	}
	l.counts = slices.Contains(declared, t.stepped(s.Post))
	l.renew = func() {
		for _, obj := range declared {
			t.define(obj, t.load(t.placeOf(t.frame.vars[obj])))
		}
	}
	t.at(s)
	t.loop(l)
}

// stepped returns the variable to which a statement adds a constant, or nil.
func (t *translator) stepped(s ast.Stmt) types.Object {
	var name *ast.Ident
	switch s := s.(type) {
	case *ast.IncDecStmt:
		name, _ = s.X.(*ast.Ident)
	case *ast.AssignStmt:
		if (s.Tok == token.ADD_ASSIGN || s.Tok == token.SUB_ASSIGN) && t.frame.TypesInfo.Types[s.Rhs[0]].Value != nil {
			name, _ = s.Lhs[0].(*ast.Ident)
		}
	}
	return t.frame.TypesInfo.Uses[name]
}

func (t *translator) rangeStatement(s *ast.RangeStmt, label types.Object) {
	t.callAhead(s.X)
	typ, counter := t.typeOf(s.X), types.Type(intType)
	var over span
	switch typ.Underlying().(type) {
	case *types.Basic:
		if text, ok := t.text(s.X); ok {
			panic(t.unsupported("the runes of a string", fmt.Sprintf("range over its length, %d, and index it", len(text))))
		}
		counter, over.len = typ, t.expr(s.X).scalar(0)
	case *types.Signature:
		panic(t.unsupported("a range over a function", "range over a number or a slice"))
	default:
		over = t.rangedOver(s, typ)
	}
	t.at(s)
	t.countTo(loop{key: s, label: label}, counter, over.len, func(i *ir.Value) {
		t.callAhead(s.Key, s.Value)
		key, elem := t.target(s.Key), t.target(s.Value)
		if elem.typ != nil {
			v := t.load(t.element(over, i))
			key.put(value{i})
			elem.put(v)
		} else {
			key.put(value{i})
		}
		t.block(s.Body.List)
	})
}

// rangedOver returns the elements of a range statement, which works on a copy of an array.
func (t *translator) rangedOver(s *ast.RangeStmt, typ types.Type) span {
	name, _ := s.Value.(*ast.Ident)
	needsElements := s.Value != nil && (name == nil || name.Name != "_")
	if pointer, ok := typ.Underlying().(*types.Pointer); ok && !needsElements {
		typ = pointer.Elem()
	}
	a, isArray := typ.Underlying().(*types.Array)
	switch {
	case !isArray:
		return t.spanOf(s.X)
	case !needsElements:
		if len(t.frame.ahead) > 0 { // only with a call in it is the array evaluated
			t.locate(s.X)
		}
		return span{len: t.index(a.Len())}
	}
	p := t.locate(s.X)
	if owner := t.owner(p.base); owner != nil && owner.constant {
		return t.arraySpan(p)
	}
	if !t.inMemory(t.frame.site.at(s), typ) {
		return t.arraySpan(t.placeOf(t.declare(s, typ, t.load(p))))
	}
	copied := t.arraySpan(t.placeOf(t.declare(s, typ, nil)))
	t.move(s.X, copied, t.arraySpan(p), copied.len)
	return copied
}
