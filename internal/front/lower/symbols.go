package lower

import (
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/ir"
)

// symbols resolves references in constant time. It maps each op with a symbol table to its entries.
type symbols map[*ir.Op]map[string]*ir.Op

func (s symbols) lookup(table *ir.Op, name string) *ir.Op {
	entries, ok := s[table]
	if !ok {
		entries = map[string]*ir.Op{}
		if body := table.Body(0); body != nil {
			for op := range body.Ops() {
				entries[symbolName(op)] = op
			}
		}
		s[table] = entries
	}
	return entries[name]
}

// resolve returns what a symbol that user names refers to, or nil.
func (s symbols) resolve(user *ir.Op, symbol ir.SymbolAttr) *ir.Op {
	table := user.Parent()
	for table != nil && !table.Has(ir.SymbolTable) {
		table = table.Parent()
	}
	if table == nil {
		return nil
	}
	op := s.lookup(table, symbol.Name)
	if op == nil || symbol.Nested == "" {
		return op
	}
	if !op.Has(ir.SymbolTable) {
		return nil
	}
	return s.lookup(op, symbol.Nested)
}

// reach returns entries and the symbols that they name, directly or not, in order of discovery.
func (s symbols) reach(entries ...*ir.Op) []*ir.Op {
	reached, seen := entries, map[*ir.Op]bool{}
	for _, entry := range entries {
		seen[entry] = true
	}
	for i := 0; i < len(reached); i++ {
		for op := range reached[i].Walk() {
			for _, attr := range op.Attrs() {
				symbol, ok := attr.Value.(ir.SymbolAttr)
				if !ok {
					continue
				}
				if target := s.resolve(op, symbol); target != nil && !seen[target] {
					seen[target] = true
					reached = append(reached, target)
				}
			}
		}
	}
	return reached
}

// dropUnreached removes the functions, globals and modules that entry does not need.
func dropUnreached(module, entry *ir.Op) {
	needed := map[*ir.Op]bool{}
	for _, op := range (symbols{}).reach(entry) {
		for ; op != nil; op = op.Parent() {
			needed[op] = true
		}
	}
	dropSymbols(module, needed)
}

// dropPrivateFunctions removes the private functions with a body that nothing else in module needs.
func dropPrivateFunctions(module *ir.Op) {
	var kept []*ir.Op
	private := map[*ir.Op]bool{}
	for op := range module.Body(0).Ops() {
		if op.Is(funcs.Func) && op.Body(0) != nil && op.StringAttr("sym_visibility") == "private" {
			private[op] = true
		} else {
			kept = append(kept, op)
		}
	}
	for _, op := range (symbols{}).reach(kept...) {
		delete(private, op)
	}
	for op := range module.Body(0).Ops() {
		if private[op] {
			op.Erase()
		}
	}
}

func dropSymbols(table *ir.Op, needed map[*ir.Op]bool) {
	for op := range table.Body(0).Ops() {
		switch {
		case !needed[op] && (symbolName(op) != "" || op.Has(ir.SymbolTable)):
			op.Erase()
		case op.Has(ir.SymbolTable) && op.Body(0) != nil:
			dropSymbols(op, needed)
		}
	}
}
