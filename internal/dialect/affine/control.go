package affine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// Yield is affine.yield, which ends the body of a loop or condition.
var Yield = ir.Define(ir.OpDef{
	Name:     "affine.yield",
	Operands: "operands:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{attrs}{?} {operands} : {type operands}{/}",
	Check: func(op *ir.Op) error {
		if op.Parent().Def.Yield != op.Def {
			return errors.New("must end an affine.for, affine.if or affine.parallel")
		}
		if want, got := ir.TypesOf(op.Parent().Results()), ir.TypesOf(op.Args()); !slices.Equal(want, got) {
			return fmt.Errorf("must yield %v, not %v", want, got)
		}
		return nil
	},
})

// For is affine.for; see [Ranges]. Its body takes the index, then the values carried from the group "inits".
var For = ir.Define(ir.OpDef{
	Name:     "affine.for",
	Operands: "lowerBoundOperands:index... upperBoundOperands:index... inits:any...",
	Results:  "results:any...",
	Regions:  1,
	Traits:   ir.NoEffects | ir.SingleBlock,
	Props:    []string{"lowerBoundMap", "upperBoundMap", "step"},
	Yield:    Yield,
	Parse:    parseFor,
	Print:    printFor,
	Check:    checkFor,
})

// If is affine.if, which runs its first region where its operands are in [Condition], and elsewhere the second, which may be empty.
var If = ir.Define(ir.OpDef{
	Name:     "affine.if",
	Operands: "operands:index...",
	Results:  "results:any...",
	Regions:  2,
	Traits:   ir.NoEffects | ir.SingleBlock,
	Props:    []string{"condition"},
	Yield:    Yield,
	Parse:    parseIf,
	Print:    printIf,
	Check:    checkIf,
})

// Bound is a list of expressions with their operands. A loop starts at the greatest of one, and ends at the least of another.
type Bound struct {
	Exprs         []*ir.AffineExpr
	Dims, Symbols []*ir.Value
}

// Range is the half-open range of one loop index.
type Range struct {
	Lower, Upper Bound
	Step         int64
}

func boundOf(m *ir.AffineMap, operands []*ir.Value) Bound {
	return Bound{m.Results, operands[:m.Dims], operands[m.Dims : m.Dims+m.Symbols]}
}

// Ranges returns the range of an affine.for, or those of an affine.parallel.
func Ranges(op *ir.Op) []Range {
	if op.Name() != "affine.for" {
		return parallelRanges(op)
	}
	bound := func(end string) Bound {
		return boundOf(op.Attr(end+"BoundMap").(*ir.AffineMap), op.Group(end+"BoundOperands"))
	}
	return []Range{{bound("lower"), bound("upper"), op.IntAttr("step")}}
}

// Condition returns the set of an affine.if.
func Condition(op *ir.Op) *ir.AffineSet { return op.Attr("condition").(*ir.AffineSet) }

func parseBound(p *ir.Parser, op *ir.Op, name, keyword string) []*ir.Value {
	several := p.Accept(keyword)
	switch {
	case p.PeekInt():
		op.SetAttr(name, ir.Map(0, 0, ir.Const(p.Int())))
		return nil
	case p.Peek("%"):
		op.SetAttr(name, ir.Map(0, 1, ir.Symbol(0)))
		return []*ir.Value{p.Resolve(p.Ref(), ir.Index)}
	}
	loc := p.Loc()
	a, operands := parseApplied(p)
	if m, ok := a.(*ir.AffineMap); ok && len(m.Results) > 1 && !several {
		panic(loc.Errorf("a bound with several results needs '%s' before it", keyword))
	}
	op.SetAttr(name, a)
	return operands
}

func printBound(p *ir.Printer, op *ir.Op, end, keyword string) {
	m, operands := op.Attr(end+"BoundMap").(*ir.AffineMap), op.Group(end+"BoundOperands")
	switch e := m.Results[0]; {
	case len(m.Results) > 1:
		p.Printf(" %s", keyword)
	case e.Kind == ir.AffineConst && len(operands) == 0:
		p.Printf(" %d", e.N)
		return
	case e.Kind == ir.AffineSymbol && len(operands) == 1:
		p.Printf(" %v", operands)
		return
	}
	printApplied(p, m, m.Dims, operands)
}

func parseFor(p *ir.Parser, op *ir.Op) {
	params := []ir.Param{{Ref: p.Ref(), Type: ir.Index}}
	p.Expect("=")
	lower := parseBound(p, op, "lowerBoundMap", "max")
	p.Expect("to")
	upper := parseBound(p, op, "upperBoundMap", "min")
	op.SetAttr("step", ir.IntAttr(ir.Index, 1))
	if p.Accept("step") {
		op.SetAttr("step", p.ScalarOf(ir.Index))
	}
	var inits []ir.Ref
	if p.Accept("iter_args") {
		p.List("(", ")", func() {
			params = append(params, ir.Param{Ref: p.Ref()})
			p.Expect("=")
			inits = append(inits, p.Ref())
		})
		p.Expect("->")
		op.AddResults(p.ResultTypes()...)
	}
	op.SetGroups(lower, upper, p.ResolveAll(inits, ir.TypesOf(op.Results())))
	for i, v := range op.Results() {
		params[1+i].Type = v.Type()
	}
	p.Region(op, params)
	p.Attrs(op)
}

func printFor(p *ir.Printer, op *ir.Op) {
	p.Printf(" %v =", op.Body(0).Arg(0))
	printBound(p, op, "lower", "max")
	p.Printf(" to")
	printBound(p, op, "upper", "min")
	if step := op.IntAttr("step"); step != 1 {
		p.Printf(" step %d", step)
	}
	separator := " iter_args("
	for i, v := range op.Group("inits") {
		p.Printf("%s%v = %v", separator, op.Body(0).Arg(1+i), v)
		separator = ", "
	}
	if op.NumResults() > 0 {
		p.Printf(") -> (%v)", ir.TypesOf(op.Results()))
	}
	p.Region(op.Region(0), ir.HideArgs|ir.HideYield)
	p.Attrs(op, op.Def.Props...)
}

func checkFor(op *ir.Op) error {
	for _, end := range []string{"lower", "upper"} {
		if err := checkMap(op, end+"BoundMap", len(op.Group(end+"BoundOperands"))); err != nil {
			return err
		}
	}
	carried := ir.TypesOf(op.Group("inits"))
	if !slices.Equal(carried, ir.TypesOf(op.Results())) {
		return errors.New("needs one result for each value that it carries")
	}
	return checkLoop(op, carried)
}

func checkLoop(op *ir.Op, carried []*ir.Type) error {
	ranges := Ranges(op)
	for _, r := range ranges {
		if r.Step <= 0 || len(r.Lower.Exprs) == 0 || len(r.Upper.Exprs) == 0 {
			return errors.New("needs two bounds and a positive step for each index")
		}
	}
	return checkBody(op.Body(0), append(slices.Repeat([]*ir.Type{ir.Index}, len(ranges)), carried...))
}

func checkBody(body *ir.Block, args []*ir.Type) error {
	if body == nil || !slices.Equal(ir.TypesOf(body.Args()), args) || !body.Last().Is(Yield) {
		return fmt.Errorf("needs a body that takes %v and ends in affine.yield", args)
	}
	return nil
}

func parseIf(p *ir.Parser, op *ir.Op) {
	set, operands := parseApplied(p)
	op.SetAttr("condition", set).AddArgs(operands...)
	if p.Accept("->") {
		op.AddResults(p.ResultTypes()...)
	}
	p.Region(op, []ir.Param{})
	if p.Accept("else") {
		p.Region(op, []ir.Param{})
	} else {
		op.AddRegion()
	}
	p.Attrs(op)
}

func printIf(p *ir.Printer, op *ir.Op) {
	printApplied(p, Condition(op), Condition(op).Dims, op.Args())
	p.ResultTypes(ir.TypesOf(op.Results()))
	p.Region(op.Region(0), ir.HideArgs|ir.HideYield)
	if op.Body(1) != nil {
		p.Printf(" else")
		p.Region(op.Region(1), ir.HideArgs|ir.HideYield)
	}
	p.Attrs(op, "condition")
}

func checkIf(op *ir.Op) error {
	set, ok := op.Attr("condition").(*ir.AffineSet)
	if !ok || set.Dims+set.Symbols != op.NumArgs() {
		return errors.New("needs an affine set, and an operand for each of its dimensions and symbols")
	}
	for _, c := range set.Constraints {
		if err := checkDivisors(c.Expr); err != nil {
			return err
		}
	}
	if err := checkBody(op.Body(0), nil); err != nil || op.Body(1) == nil && op.NumResults() == 0 {
		return err
	}
	return checkBody(op.Body(1), nil)
}
