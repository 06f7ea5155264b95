package launch

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// table is a global that stands for a buffer through which kernels report to the host.
// One of its attributes lists pairs of strings, which the kernels refer to by number.
type table struct {
	name, attr string
	words      int64
}

func (t table) buffer() *ir.Type { return ir.MemRefType(ir.I32, t.words) }

// add appends pairs to the table of l's module, which it declares if need be, and returns the number of the first.
func (t table) add(l Launch, pairs ...[2]string) int {
	module := l.Enclosing(ir.Module)
	global := module.Lookup(t.name)
	if global == nil {
		global = ir.AtStart(module.Body(0), l.Loc).New(memref.Global, nil)
		global.SetAttr("sym_name", ir.StringAttr(t.name)).SetAttr("sym_visibility", ir.StringAttr("private"))
		global.SetAttr("type", t.buffer()).SetAttr("initial_value", ir.UnitAttr{})
	}
	list := slices.Clone(ir.Elems(global.Attr(t.attr)))
	for _, pair := range pairs {
		list = append(list, ir.StringAttr(pair[0]), ir.StringAttr(pair[1]))
	}
	global.SetAttr(t.attr, ir.List(list...))
	return len(list)/2 - len(pairs)
}

// get defines the buffer just before l.
func (t table) get(l Launch) *ir.Value {
	return ir.Before(l.Op).New(memref.GetGlobal, []*ir.Type{t.buffer()}).SetAttr("name", ir.SymbolAttr{Name: t.name}).Result(0)
}

func (t table) pairs(global *ir.Op) (pairs [][2]string) {
	for list := ir.Elems(global.Attr(t.attr)); len(list) >= 2; list = list[2:] {
		first, _ := list[0].(ir.StringAttr)
		second, _ := list[1].(ir.StringAttr)
		pairs = append(pairs, [2]string{string(first), string(second)})
	}
	return pairs
}
