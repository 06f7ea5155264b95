package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// A jump sets the flag of its exit, and what it passes over runs only while no flag is set.

type exitKind int

const (
	returnExit exitKind = iota
	breakExit
	continueExit
	gotoExit
)

// exit is the end of some code, to which a jump can go.
type exit struct {
	kind  exitKind
	label types.Object
	taken *cell
}

func (t *translator) openExit(key any, kind exitKind, label types.Object) *exit {
	e := &exit{kind, label, t.flag([2]any{key, kind})}
	t.frame.exits = append(t.frame.exits, e)
	return e
}

func (t *translator) closeExit(e *exit) {
	t.frame.exits = slices.DeleteFunc(t.frame.exits, func(other *exit) bool { return other == e })
}

func (t *translator) withExit(key any, kind exitKind, label types.Object, emit func()) {
	e := t.openExit(key, kind, label)
	emit()
	t.closeExit(e)
}

// jump goes to the innermost exit of a kind that has the label, if one is given.
func (t *translator) jump(kind exitKind, label types.Object) {
	for _, e := range slices.Backward(t.frame.exits) {
		if e.kind == kind && (label == nil || e.label == label) {
			t.set(e.taken, t.truth(true))
			return
		}
	}
	panic(t.unsupported("a goto that goes back", "write a for loop"))
}

// jumped returns whether control is on its way to an exit.
func (t *translator) jumped() *ir.Value {
	some := t.truth(false)
	for _, e := range t.frame.exits {
		some = t.or(some, e.taken.leaf.(*ir.Value))
	}
	return some
}

func (t *translator) unlessJumped(emit func()) {
	t.branch(t.not(t.jumped()), func() {
		exits := slices.Clone(t.frame.exits)
		before := make([]leaf, len(exits))
		for i, e := range exits {
			before[i] = e.taken.leaf
			t.set(e.taken, t.truth(false))
		}
		emit()
		for i, e := range exits {
			if e.taken.leaf == leaf(t.truth(false)) {
				t.set(e.taken, before[i]) // which is as false here, and needs no merging
			}
		}
	}, nil)
}

func (t *translator) block(list []ast.Stmt) {
	for len(list) > 0 {
		if t.jumped() != t.truth(false) {
			t.unlessJumped(func() { t.block(list) })
			return
		}
		list = t.upToLabels(list)
	}
}

// upToLabels emits the first statement, and then any that a goto may pass over. It returns the rest.
// No variable is declared among those, so each can have a branch of its own.
func (t *translator) upToLabels(list []ast.Stmt) []ast.Stmt {
	open := map[types.Object]*exit{}
	for first := true; first || len(open) > 0; first = false {
		s := list[0]
		list = list[1:]
		for _, later := range list {
			for _, label := range t.labels(later) {
				if open[label] == nil && t.goesTo(s, label) {
					open[label] = t.openExit(label, gotoExit, label)
				}
			}
		}
		t.unlessJumped(func() { t.statement(s, nil) })
		if len(open) > 0 {
			for _, label := range t.labels(list[0]) {
				t.closeExit(open[label])
				delete(open, label)
			}
		}
	}
	return list
}

func (t *translator) labels(s ast.Stmt) (labels []types.Object) {
	for labeled, ok := s.(*ast.LabeledStmt); ok; labeled, ok = labeled.Stmt.(*ast.LabeledStmt) {
		labels = append(labels, t.frame.TypesInfo.Defs[labeled.Label])
	}
	return labels
}

func (t *translator) goesTo(s ast.Stmt, label types.Object) bool {
	for node := range ast.Preorder(s) {
		if jump, ok := node.(*ast.BranchStmt); ok && jump.Tok == token.GOTO && t.frame.TypesInfo.Uses[jump.Label] == label {
			return true
		}
	}
	return false
}
