package affine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// Parallel is affine.parallel; see [Ranges]. Each result combines what the iterations yield; see [Reduction].
var Parallel = ir.Define(ir.OpDef{
	Name:     "affine.parallel",
	Operands: "mapOperands:index...",
	Results:  "results:any...",
	Regions:  1,
	Traits:   ir.NoEffects | ir.SingleBlock,
	Props:    []string{"lowerBoundsMap", "lowerBoundsGroups", "upperBoundsMap", "upperBoundsGroups", "steps", "reductions"},
	Yield:    Yield,
	Parse:    parseParallel,
	Print:    printParallel,
	Check:    checkParallel,
})

var reductionNames = strings.Fields(memref.AtomicKinds)

// Reduction returns the op that combines the values for result i of an affine.parallel, and its identity.
// The identity is nil if the result cannot be reduced.
func Reduction(op *ir.Op, i int) (combine *ir.OpDef, identity ir.Attr) {
	t, kind := op.Result(i).Type(), ir.Ints(op.Attr("reductions"))[i]
	if strings.HasSuffix(reductionNames[kind], "f") != t.Elem().IsFloat() {
		return nil, nil
	}
	combine = memref.Combiner(kind)
	return combine, arith.Identity(combine, t.Elem())
}

func parallelRanges(op *ir.Op) []Range {
	steps, operands := ir.Ints(op.Attr("steps")), op.Args()
	var bounds [2][]Bound
	for i, end := range []string{"lower", "upper"} {
		m := op.Attr(end + "BoundsMap").(*ir.AffineMap)
		rest := m.Results
		for _, n := range ir.Ints(op.Attr(end + "BoundsGroups")) {
			bound := boundOf(m, operands)
			bound.Exprs, rest = rest[:n], rest[n:]
			bounds[i] = append(bounds[i], bound)
		}
		operands = operands[m.Dims+m.Symbols:]
	}
	ranges := make([]Range, len(steps))
	for i, step := range steps {
		ranges[i] = Range{bounds[0][i], bounds[1][i], step}
	}
	return ranges
}

// parseBounds reads (a, max(b, c), ...).
func parseBounds(p *ir.Parser, op *ir.Op, end, keyword string) {
	var m inlineMap
	var groups []uint64
	p.List("(", ")", func() {
		before := len(m.results)
		if p.Accept(keyword) {
			p.List("(", ")", func() { m.parseResult(p) })
		} else {
			m.parseResult(p)
		}
		groups = append(groups, uint64(len(m.results)-before))
	})
	op.SetAttr(end+"BoundsGroups", ir.Dense(ir.TensorType(ir.I32, int64(len(groups))), groups...))
	op.AddArgs(m.finish(p, op, end+"BoundsMap")...)
}

func parseParallel(p *ir.Parser, op *ir.Op) {
	params := []ir.Param{}
	var steps, reductions []ir.Attr
	p.List("(", ")", func() {
		params, steps = append(params, ir.Param{Ref: p.Ref(), Type: ir.Index}), append(steps, ir.IntAttr(ir.I64, 1))
	})
	p.Expect("=")
	parseBounds(p, op, "lower", "max")
	p.Expect("to")
	parseBounds(p, op, "upper", "min")
	if p.Accept("step") {
		steps = nil
		p.List("(", ")", func() { steps = append(steps, p.ScalarOf(ir.I64)) })
	}
	if p.Accept("reduce") {
		p.List("(", ")", func() { reductions = append(reductions, ir.IntAttr(ir.I64, int64(p.OneOf(reductionNames...)))) })
	}
	op.SetAttr("steps", ir.List(steps...)).SetAttr("reductions", ir.List(reductions...))
	if p.Accept("->") {
		op.AddResults(p.ResultTypes()...)
	}
	p.Region(op, params)
	p.Attrs(op)
}

func printParallel(p *ir.Printer, op *ir.Op) {
	text := func(bound Bound, keyword string) string {
		exprs := inlineText(p, bound.Exprs, len(bound.Dims), slices.Concat(bound.Dims, bound.Symbols))
		if len(bound.Exprs) > 1 {
			return keyword + "(" + exprs + ")"
		}
		return exprs
	}
	var lower, upper, reductions []string
	for _, r := range Ranges(op) {
		lower, upper = append(lower, text(r.Lower, "max")), append(upper, text(r.Upper, "min"))
	}
	p.Printf(" (%v) = (%s) to (%s)", op.Body(0).Args(), strings.Join(lower, ", "), strings.Join(upper, ", "))
	p.Printf(" step (%v)", ir.Ints(op.Attr("steps")))
	for _, kind := range ir.Ints(op.Attr("reductions")) {
		reductions = append(reductions, ir.StringAttr(reductionNames[kind]).String())
	}
	if len(reductions) > 0 {
		p.Printf(" reduce (%s) -> (%v)", strings.Join(reductions, ", "), ir.TypesOf(op.Results()))
	}
	p.Region(op.Region(0), ir.HideArgs|ir.HideYield)
	p.Attrs(op, op.Def.Props...)
}

func checkParallel(op *ir.Op) error {
	operands := 0
	for _, end := range []string{"lower", "upper"} {
		m, groups := op.Attr(end+"BoundsMap").(*ir.AffineMap), ir.Ints(op.Attr(end+"BoundsGroups"))
		results := int64(0)
		for _, n := range groups {
			results += n
		}
		if len(groups) != len(ir.Ints(op.Attr("steps"))) || results != int64(len(m.Results)) {
			return fmt.Errorf("needs one %s bound and one step for each index", end)
		}
		if err := checkDivisors(m.Results...); err != nil {
			return err
		}
		operands += m.Dims + m.Symbols
	}
	if operands != op.NumArgs() || len(ir.Ints(op.Attr("reductions"))) != op.NumResults() {
		return errors.New("needs an operand for each input of its bounds, and a reduction for each result")
	}
	for i, v := range op.Results() {
		if _, identity := Reduction(op, i); identity == nil {
			return fmt.Errorf("cannot reduce %v by %q", v.Type(), reductionNames[ir.Ints(op.Attr("reductions"))[i]])
		}
	}
	return checkLoop(op, nil)
}
