package launch

import (
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// StatusName is the name of the global that stands for the status buffer of a program.
// Its messagesAttr lists a text and a location for each failure that kernels can report.
const (
	StatusName   = "spvgen.status"
	messagesAttr = "spvgen.messages"
)

// Status returns the status buffer, defined just before l, and the code that fails the call with
// a message when it is stored there. Outlining makes the code a constant of the kernel.
func (l Launch) Status(text string, loc ir.Loc) (buffer, code *ir.Value) {
	module := l.Enclosing(ir.Module)
	t := ir.MemRefType(ir.I32, 1)
	global := module.Lookup(StatusName)
	if global == nil {
		global = ir.AtStart(module.Body(0), l.Loc).New(memref.Global, nil)
		global.SetAttr("sym_name", ir.StringAttr(StatusName)).SetAttr("sym_visibility", ir.StringAttr("private"))
		global.SetAttr("type", t).SetAttr("initial_value", ir.UnitAttr{}).SetAttr(messagesAttr, ir.List[ir.Attr]())
	}
	known := global.Attr(messagesAttr).(*ir.ListAttr).Elems
	messages := append(known[:len(known):len(known)], ir.StringAttr(text), ir.StringAttr(loc.String()))
	global.SetAttr(messagesAttr, ir.List(messages...))

	b := ir.Before(l.Op)
	name := ir.SymbolAttr{Name: StatusName}
	for _, v := range l.Captures() {
		if get := v.DefinedBy(memref.GetGlobal); get != nil && get.Attr("name") == name {
			buffer = v
		}
	}
	if buffer == nil {
		buffer = b.New(memref.GetGlobal, []*ir.Type{t}).SetAttr("name", name).Result(0)
	}
	return buffer, arith.Int(b, ir.I32, int64(len(messages)/2))
}

// Messages returns the failures that the kernels of module can report, in the order of their codes.
func Messages(module *ir.Op) []program.Message {
	global := module.Lookup(StatusName)
	if global == nil {
		return nil
	}
	var messages []program.Message
	list, _ := global.Attr(messagesAttr).(*ir.ListAttr)
	for i := 0; list != nil && i+1 < len(list.Elems); i += 2 {
		text, _ := list.Elems[i].(ir.StringAttr)
		loc, _ := list.Elems[i+1].(ir.StringAttr)
		messages = append(messages, program.Message{Text: string(text), Loc: string(loc)})
	}
	return messages
}
