package launch

import (
	"strings"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// PrintsName is the name of the global that stands for the print buffer of a program.
const PrintsName = "spvgen.prints"

// prints has the text, and the types separated by spaces, of each format.
var prints = table{PrintsName, "spvgen.formats", program.PrintWords}

// PrintBuffer returns the print buffer, defined just before l, and the number that the first of some new formats gets.
func (l Launch) PrintBuffer(formats []program.Format) (buffer *ir.Value, first int) {
	var pairs [][2]string
	for _, f := range formats {
		pairs = append(pairs, [2]string{f.Text, strings.Join(f.Args, " ")})
	}
	first = prints.add(l, pairs...)
	return prints.get(l), first
}

// Formats returns those of the global that stands for the print buffer.
func Formats(global *ir.Op) (formats []program.Format) {
	for _, pair := range prints.pairs(global) {
		formats = append(formats, program.Format{Text: pair[0], Args: strings.Fields(pair[1])})
	}
	return formats
}
