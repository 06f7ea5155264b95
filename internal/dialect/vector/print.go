package vector

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

var punctuations = []string{"no_punctuation", "newline", "comma", "open", "close"}

// Print is vector.print, which writes a scalar, a vector or the text in stringLiteral, and then its [Punctuation].
// A text is followed by nothing.
var Print = ir.Define(ir.OpDef{
	Name:     "vector.print",
	Operands: "source:any?",
	Props:    []string{"punctuation", "stringLiteral"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		op.AddArgs(p.TypedValues()...)
		for {
			switch {
			case p.Accept("str"):
				op.SetAttr("stringLiteral", ir.StringAttr(p.Quoted()))
			case p.Accept("punctuation"):
				if p.Peek("#") {
					op.SetAttr("punctuation", p.Attr())
				} else {
					op.SetAttr("punctuation", punctuationAttr(p.AngleText()))
				}
			default:
				p.Attrs(op)
				return
			}
		}
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		if op.NumArgs() > 0 {
			p.Printf(" %v : %v", op.Arg(0), op.Arg(0).Type())
		}
		text := op.Attr("stringLiteral")
		if text != nil {
			p.Printf(" str %v", text)
		}
		if mark := Punctuation(op); mark != "newline" || text == nil && op.NumArgs() == 0 {
			p.Printf(" punctuation <%s>", mark)
		}
		p.Attrs(op, "punctuation", "stringLiteral")
	},
	Check: func(op *ir.Op) error {
		if !slices.Contains(punctuations, Punctuation(op)) {
			return errors.New("has an unknown punctuation")
		}
		if op.NumArgs() > 0 && !op.Arg(0).Type().IsScalar() && !op.Arg(0).Type().IsVector() {
			return errors.New("can only print a scalar or a vector")
		}
		return nil
	},
})

func punctuationAttr(mark string) ir.Attr {
	return ir.DialectAttr{Name: "vector.punctuation", Body: mark}
}

// Punctuation returns "no_punctuation", "newline", "comma", "open" or "close".
func Punctuation(op *ir.Op) string {
	if a, ok := op.Attr("punctuation").(ir.DialectAttr); ok {
		return a.Body
	}
	return "newline"
}

// NewPrint creates a vector.print of one value or of none.
func NewPrint(b *ir.Builder, punctuation string, source ...*ir.Value) *ir.Op {
	return b.New(Print, nil, source...).SetAttr("punctuation", punctuationAttr(punctuation))
}
