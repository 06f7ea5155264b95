package launch

import (
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// StatusName is the name of the global that stands for the status buffer of a program.
const StatusName = "spvgen.status"

// failures has a text and a location for each failure that kernels can report.
var failures = table{StatusName, "spvgen.messages", 1}

// Status returns the status buffer, defined just before l, and the code that fails the call with
// a message when it is stored there. Outlining makes the code a constant of the kernel.
func (l Launch) Status(text string, loc ir.Loc) (buffer, code *ir.Value) {
	number := failures.add(l, [2]string{text, loc.String()})
	for _, v := range l.Captures() {
		if get := v.DefinedBy(memref.GetGlobal); get != nil && get.Attr("name") == (ir.SymbolAttr{Name: StatusName}) {
			buffer = v
		}
	}
	if buffer == nil {
		buffer = failures.get(l)
	}
	return buffer, arith.Int(ir.Before(l.Op), ir.I32, int64(number+1))
}

// Messages returns the failures that the kernels of module can report, in the order of their codes.
func Messages(module *ir.Op) (messages []program.Message) {
	if global := module.Lookup(StatusName); global != nil {
		for _, pair := range failures.pairs(global) {
			messages = append(messages, program.Message{Text: pair[0], Loc: pair[1]})
		}
	}
	return messages
}
