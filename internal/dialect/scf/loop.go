package scf

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// For counts from its lower bound to below its upper bound, and carries values from each trip to the next.
// With the attribute unsignedCmp the bounds are unsigned.
var For = ir.Define(ir.OpDef{
	Name:     "scf.for",
	Operands: "lowerBound:int upperBound:same(lowerBound) step:same(lowerBound) initArgs:any...",
	Results:  "results:any...",
	Regions:  1,
	Traits:   structured,
	Yield:    Yield,
	Props:    []string{"unsignedCmp"},
	Parse:    parseFor,
	Print:    printFor,
	Check: func(op *ir.Op) error {
		counter, carried := op.Arg(0).Type(), resultTypes(op)
		if !counter.IsScalar() {
			return fmt.Errorf("cannot count in %v", counter)
		}
		if err := checkInits(op, "initArgs"); err != nil {
			return err
		}
		return shaped.CheckBody(op.Body(0), append([]*ir.Type{counter}, carried...), Yield.Name, carried)
	},
})

func checkInits(op *ir.Op, group string) error {
	if inits := ir.TypesOf(op.Group(group)); !slices.Equal(inits, resultTypes(op)) {
		return fmt.Errorf("starts with %v, but has results %v", inits, resultTypes(op))
	}
	return nil
}

func parseFor(p *ir.Parser, op *ir.Op) {
	if p.Accept("unsigned") {
		op.SetAttr("unsignedCmp", ir.UnitAttr{})
	}
	counter := ir.Param{Ref: p.Ref(), Type: ir.Index}
	var bounds []ir.Ref
	for _, word := range []string{"=", "to", "step"} {
		p.Expect(word)
		bounds = append(bounds, p.Ref())
	}
	carried, inits := parseCarried(p, op, "iter_args")
	if p.Accept(":") {
		counter.Type = p.Type()
	}
	op.SetGroups(p.ResolveAs(bounds, counter.Type), inits)
	p.Region(op, append([]ir.Param{counter}, carried...))
	p.Attrs(op)
}

func printFor(p *ir.Printer, op *ir.Op) {
	if op.Attr("unsignedCmp") != nil {
		p.Printf(" unsigned")
	}
	p.Printf(" %v = %v to %v step %v", op.Body(0).Arg(0), op.Arg(0), op.Arg(1), op.Arg(2))
	printCarried(p, op, "iter_args", op.Args()[3:])
	if t := op.Arg(0).Type(); t != ir.Index {
		p.Printf(" : %v", t)
	}
	p.Region(op.Region(0), ir.HideArgs|ir.HideYield)
	p.Attrs(op, "unsignedCmp")
}

// parseCarried reads "keyword(%a = %x) -> (t)", if it comes next, and gives op these results.
func parseCarried(p *ir.Parser, op *ir.Op, keyword string) ([]ir.Param, []*ir.Value) {
	if !p.Accept(keyword) {
		return nil, nil
	}
	names, refs := parseAssignments(p)
	parseResults(p, op)
	inits := p.ResolveAll(refs, resultTypes(op))
	return params(names, resultTypes(op)), inits
}

func printCarried(p *ir.Printer, op *ir.Op, keyword string, inits []*ir.Value) {
	if len(inits) > 0 {
		args := op.Body(0).Args()
		p.Printf(" %s", keyword)
		printAssignments(p, args[len(args)-len(inits):], inits)
		p.Printf(" -> (%v)", resultTypes(op))
	}
}

func parseAssignments(p *ir.Parser) (names, values []ir.Ref) {
	p.List("(", ")", func() {
		names = append(names, p.Ref())
		p.Expect("=")
		values = append(values, p.Ref())
	})
	return names, values
}

func printAssignments(p *ir.Printer, names, values []*ir.Value) {
	separator := "("
	for i, name := range names {
		p.Printf("%s%v = %v", separator, name, values[i])
		separator = ", "
	}
	p.Printf(")")
}

func params(names []ir.Ref, ts []*ir.Type) []ir.Param {
	list := make([]ir.Param, len(names))
	for i, name := range names {
		list[i] = ir.Param{Ref: name, Type: ts[i]}
	}
	return list
}

// While runs its first region, which ends in a Condition, and while that holds, its second and the first again.
var While = ir.Define(ir.OpDef{
	Name:     "scf.while",
	Operands: "inits:any...",
	Results:  "results:any...",
	Regions:  2,
	Traits:   structured,
	Parse: func(p *ir.Parser, op *ir.Op) {
		var names, refs []ir.Ref
		if p.Peek("(") {
			names, refs = parseAssignments(p)
		}
		p.Expect(":")
		t := p.FuncType()
		op.AddArgs(p.ResolveAll(refs, t.Inputs())...)
		op.AddResults(t.Outputs()...)
		p.Region(op, params(names, t.Inputs()))
		p.Expect("do")
		p.Region(op, nil)
		p.KeywordAttrs(op)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		if op.NumArgs() > 0 {
			p.Printf(" ")
			printAssignments(p, op.Body(0).Args(), op.Args())
		}
		p.Printf(" : %v", ir.FuncType(ir.TypesOf(op.Args()), resultTypes(op)))
		p.Region(op.Region(0), ir.HideArgs)
		p.Printf(" do")
		p.Region(op.Region(1), 0)
		p.KeywordAttrs(op)
	},
	Check: func(op *ir.Op) error {
		inits, results := ir.TypesOf(op.Args()), resultTypes(op)
		if err := shaped.CheckBody(op.Body(0), inits, Condition.Name, append([]*ir.Type{ir.I1}, results...)); err != nil {
			return err
		}
		return shaped.CheckBody(op.Body(1), results, Yield.Name, inits)
	},
})

// Condition ends the first region of a While. Its other operands go to the second region, or become the results.
var Condition = ir.Define(ir.OpDef{
	Name:     "scf.condition",
	Operands: "condition:i1 args:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "({condition}) {attrs} {?}{args} : {type args}{/}",
})
