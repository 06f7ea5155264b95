package transform

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// Word returns the field of an attribute that is spelled as one of words, and held as its position.
func Word(attr string, t *ir.Type, first int64, words ...string) ir.Field {
	return ir.Field{
		Attrs: []string{attr},
		Parse: func(p *ir.Parser, op *ir.Op) { op.SetAttr(attr, ir.IntAttr(t, first+int64(p.OneOf(words...)))) },
		Print: func(p *ir.Printer, op *ir.Op) {
			word := words[min(max(op.IntAttr(attr)-first, 0), int64(len(words)-1))]
			if strings.Contains(word, "-") {
				word = strconv.Quote(word)
			}
			p.Printf("%s", word)
		},
	}
}

// Braced returns a field that is written in braces.
func Braced(f ir.Field) ir.Field {
	return ir.Field{
		Attrs: f.Attrs,
		Parse: func(p *ir.Parser, op *ir.Op) { p.Expect("{"); f.Parse(p, op); p.Expect("}") },
		Print: func(p *ir.Printer, op *ir.Op) { p.Printf("{"); f.Print(p, op); p.Printf("}") },
	}
}

// Flag returns the value of a boolean or unit attribute, or otherwise if op lacks it.
func Flag(op *ir.Op, name string, otherwise bool) bool {
	switch a := op.Attr(name).(type) {
	case nil:
		return otherwise
	case ir.ScalarAttr:
		return a.Bits != 0
	}
	return true
}

// Number returns the value of an integer attribute, or otherwise if op lacks it.
func Number(op *ir.Op, name string, otherwise int64) int64 {
	if op.Attr(name) == nil {
		return otherwise
	}
	return op.IntAttr(name)
}

// Positive returns a Check that op has an integer attribute above zero.
func Positive(name string) func(op *ir.Op) error {
	return func(op *ir.Op) error {
		if op.IntAttr(name) < 1 {
			return op.Errorf("needs a positive integer for %s", name)
		}
		return nil
	}
}

const modeAttr = "failure_propagation_mode"

var failureMode = Word(modeAttr, ir.I32, 1, "propagate", "suppress")

func suppresses(op *ir.Op) bool { return op.IntAttr(modeAttr) == 2 }

// positions is the field [0, -1], [except(0)] or [all], without its brackets.
func positions(list string) ir.Field {
	return ir.Field{
		Attrs: []string{list, "is_inverted", "is_all"},
		Parse: func(p *ir.Parser, op *ir.Op) {
			var listed []int64
			switch {
			case p.Accept("all"):
				op.SetAttr("is_all", ir.UnitAttr{})
			case p.Accept("except"):
				op.SetAttr("is_inverted", ir.UnitAttr{})
				p.List("(", ")", func() { listed = append(listed, p.Int()) })
			default:
				for listed = append(listed, p.Int()); p.Accept(","); {
					listed = append(listed, p.Int())
				}
			}
			op.SetAttr(list, ir.Array(ir.I64, listed...))
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			switch {
			case op.Attr("is_all") != nil:
				p.Printf("all")
			case op.Attr("is_inverted") != nil:
				p.Printf("except(%v)", ir.Ints(op.Attr(list)))
			default:
				p.Printf("%v", ir.Ints(op.Attr(list)))
			}
		},
	}
}

// chosen returns the positions among n that the call's op lists. Negative ones count from the end.
func (c *Call) chosen(payload *ir.Op, list string, n int) ([]int, error) {
	var listed, others []int
	for _, given := range ir.Ints(c.Op.Attr(list)) {
		i := given
		if i < 0 {
			i += int64(n)
		}
		if i < 0 || i >= int64(n) || slices.Contains(listed, int(i)) {
			return nil, c.Fail(payload, "has position %d, which is repeated or not among the %d that there are", given, n)
		}
		listed = append(listed, int(i))
	}
	if c.Op.Attr("is_all") == nil && c.Op.Attr("is_inverted") == nil {
		return listed, nil
	}
	for i := range n {
		if !slices.Contains(listed, i) {
			others = append(others, i)
		}
	}
	return others, nil
}

// ParseSignature reads ": (operands) -> results", or ": type" for an op with one operand and no results.
// It adds the results to op, and returns the values of refs.
func ParseSignature(p *ir.Parser, op *ir.Op, refs ...ir.Ref) []*ir.Value {
	p.Expect(":")
	if !p.Peek("(") {
		return p.ResolveAll(refs, []*ir.Type{p.Type()})
	}
	t := p.FuncType()
	op.AddResults(t.Outputs()...)
	return p.ResolveAll(refs, t.Inputs())
}

// PrintSignature writes " : (operands) -> results".
func PrintSignature(p *ir.Printer, op *ir.Op) {
	p.Printf(" : %v", ir.FuncType(ir.TypesOf(op.Args()), ir.TypesOf(op.Results())))
}

// printShortSignature leaves out the arrow if there are no results.
func printShortSignature(p *ir.Printer, op *ir.Op) {
	if op.NumResults() == 0 {
		p.Printf(" : %v", op.Arg(0).Type())
	} else {
		PrintSignature(p, op)
	}
}

// parseArrow reads "-> t, u", if it comes next, as op's results.
func parseArrow(p *ir.Parser, op *ir.Op) {
	if p.Accept("->") {
		op.AddResults(p.Types()...)
	}
}

func printArrow(p *ir.Printer, op *ir.Op) {
	if op.NumResults() > 0 {
		p.Printf(" -> %v", ir.TypesOf(op.Results()))
	}
}

func checkLists(op *ir.Op, names ...string) error {
	for _, name := range names {
		if a := op.Attr(name); a != nil && !is[*ir.ListAttr](a) {
			return op.Errorf("needs a list for %s, not %v", name, a)
		}
	}
	return nil
}
