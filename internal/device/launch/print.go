package launch

import (
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// PrintsName is the name of the global that stands for the print buffer of a program.
// Its formatsAttr lists the text, and the types separated by spaces, of each format.
const (
	PrintsName  = "spvgen.prints"
	formatsAttr = "spvgen.formats"
)

// PrintBuffer returns the print buffer, defined just before l, and the number that the first of some new formats gets.
func (l Launch) PrintBuffer(formats []program.Format) (buffer *ir.Value, first int) {
	module := l.Enclosing(ir.Module)
	t := ir.MemRefType(ir.I32, program.PrintWords)
	global := module.Lookup(PrintsName)
	if global == nil {
		global = ir.AtStart(module.Body(0), l.Loc).New(memref.Global, nil)
		global.SetAttr("sym_name", ir.StringAttr(PrintsName)).SetAttr("sym_visibility", ir.StringAttr("private"))
		global.SetAttr("type", t).SetAttr("initial_value", ir.UnitAttr{})
	}
	known := Formats(global)
	var list []ir.Attr
	for _, f := range append(known, formats...) {
		list = append(list, ir.StringAttr(f.Text), ir.StringAttr(strings.Join(f.Args, " ")))
	}
	global.SetAttr(formatsAttr, ir.List(list...))
	return ir.Before(l.Op).New(memref.GetGlobal, []*ir.Type{t}).SetAttr("name", ir.SymbolAttr{Name: PrintsName}).Result(0), len(known)
}

// Formats returns those of the global that stands for the print buffer.
func Formats(global *ir.Op) (formats []program.Format) {
	list, _ := global.Attr(formatsAttr).(*ir.ListAttr)
	for i := 0; list != nil && i+1 < len(list.Elems); i += 2 {
		text, _ := list.Elems[i].(ir.StringAttr)
		types, _ := list.Elems[i+1].(ir.StringAttr)
		formats = append(formats, program.Format{Text: string(text), Args: strings.Fields(string(types))})
	}
	return formats
}
