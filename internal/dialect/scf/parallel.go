package scf

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// Parallel runs its body for each point of a grid, in any order. The body ends in a Reduce.
var Parallel = ir.Define(ir.OpDef{
	Name:     "scf.parallel",
	Operands: "lowerBound:index... upperBound:index... step:index... initVals:any...",
	Results:  "results:any...",
	Regions:  1,
	Traits:   structured,
	Yield:    Reduce,
	Parse:    parseParallel,
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" (%v) = (%v) to (%v) step (%v)", op.Body(0).Args(), op.Group("lowerBound"), op.Group("upperBound"), op.Group("step"))
		if inits := op.Group("initVals"); len(inits) > 0 {
			p.Printf(" init (%v)", inits)
		}
		p.ResultTypes(resultTypes(op))
		p.Region(op.Region(0), ir.HideArgs|ir.HideYield)
		p.Attrs(op)
	},
	Check: func(op *ir.Op) error {
		rank := len(op.Group("step"))
		if rank == 0 || len(op.Group("lowerBound")) != rank || len(op.Group("upperBound")) != rank {
			return fmt.Errorf("needs at least one loop, and two bounds and a step for each")
		}
		for _, step := range op.Group("step") {
			if n, ok := step.ConstantInt(); ok && n <= 0 {
				return fmt.Errorf("needs a positive step, not %d", n)
			}
		}
		if err := checkInits(op, "initVals"); err != nil {
			return err
		}
		return shaped.CheckBody(op.Body(0), shaped.IndexTypes(rank), Reduce.Name, resultTypes(op))
	},
})

func parseRefs(p *ir.Parser) []ir.Ref {
	p.Expect("(")
	refs := p.Refs()
	p.Expect(")")
	return refs
}

func parseParallel(p *ir.Parser, op *ir.Op) {
	names := parseRefs(p)
	var groups [][]*ir.Value
	for _, word := range []string{"=", "to", "step"} {
		p.Expect(word)
		groups = append(groups, p.ResolveAs(parseRefs(p), ir.Index))
	}
	var inits []ir.Ref
	if p.Accept("init") {
		inits = parseRefs(p)
	}
	parseResults(p, op)
	op.SetGroups(append(groups, p.ResolveAll(inits, resultTypes(op)))...)
	p.Region(op, params(names, shaped.IndexTypes(len(names))))
	p.Attrs(op)
	gatherReductions(op.Body(0))
}

// gatherReductions updates the older form of a body, which has a Reduce for each result, anywhere, and ends in a Yield.
func gatherReductions(body *ir.Block) {
	last := body.Last()
	if last.Is(Yield) && last.NumArgs() == 0 {
		last.Def = Reduce
	}
	var parts []*ir.Op
	for op := range body.Ops() {
		if op.Is(Reduce) {
			parts = append(parts, op)
		}
	}
	if len(parts) < 2 || !last.Is(Reduce) {
		return
	}
	whole := ir.AtEnd(body, parts[0].Loc).New(Reduce, nil)
	for _, part := range parts {
		whole.AddArgs(part.Args()...)
		for _, r := range part.Regions() {
			region := whole.AddRegion()
			for _, block := range r.TakeBlocks() {
				region.Append(block)
			}
		}
		part.Erase()
	}
}

// Reduce ends the body of a Parallel. Region i combines operand i with the value so far.
var Reduce = ir.Define(ir.OpDef{
	Name:     "scf.reduce",
	Operands: "operands:any...",
	Regions:  -1,
	Traits:   structured | ir.Terminator,
	Parse:    parseReduce,
	Print: func(p *ir.Printer, op *ir.Op) {
		if op.NumArgs() > 0 {
			p.Printf("(%v : %v)", op.Args(), ir.TypesOf(op.Args()))
		}
		for i, r := range op.Regions() {
			if i > 0 {
				p.Printf(",")
			}
			p.Region(r, 0)
		}
		p.Attrs(op)
	},
	Check: func(op *ir.Op) error {
		if len(op.Regions()) != op.NumArgs() {
			return fmt.Errorf("needs one region for each operand")
		}
		for i, t := range ir.TypesOf(op.Args()) {
			if err := shaped.CheckBody(op.Body(i), []*ir.Type{t, t}, ReduceReturn.Name, []*ir.Type{t}); err != nil {
				return err
			}
		}
		return nil
	},
})

func parseReduce(p *ir.Parser, op *ir.Op) {
	if p.Accept("(") {
		refs := p.Refs()
		older := p.Accept(")")
		p.Expect(":")
		op.AddArgs(p.ResolveAll(refs, p.Types())...)
		if !older {
			p.Expect(")")
		}
		for p.Region(op, nil); p.Accept(","); {
			p.Region(op, nil)
		}
	}
	p.Attrs(op)
}

// ReduceReturn ends a region of a Reduce.
var ReduceReturn = ir.Define(ir.OpDef{
	Name:     "scf.reduce.return",
	Operands: "result:any",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{result} {attrs} : {type result}",
})

var (
	forallGroups = [3]string{"dynamicLowerBound", "dynamicUpperBound", "dynamicStep"}
	forallAttrs  = [3]string{"staticLowerBound", "staticUpperBound", "staticStep"}
)

// Forall is a parallel loop whose trips each write a slice of its tensors. The body ends in an InParallel.
var Forall = ir.Define(ir.OpDef{
	Name:     "scf.forall",
	Operands: "dynamicLowerBound:index... dynamicUpperBound:index... dynamicStep:index... outputs:tensor...",
	Results:  "results:any...",
	Regions:  1,
	Traits:   structured,
	Yield:    InParallel,
	Props:    append([]string{"mapping"}, forallAttrs[:]...),
	Parse:    parseForall,
	Print:    printForall,
	Check: func(op *ir.Op) error {
		rank := len(ir.Ints(op.Attr("staticStep")))
		for i, name := range forallAttrs {
			static := ir.Ints(op.Attr(name))
			if len(static) != rank || shaped.CountDynamic(static) != len(op.Group(forallGroups[i])) {
				return fmt.Errorf("needs two bounds and a step for each loop")
			}
		}
		if slices.ContainsFunc(ir.Ints(op.Attr("staticStep")), func(n int64) bool { return n <= 0 && n != ir.Dynamic }) {
			return fmt.Errorf("needs positive steps")
		}
		if err := checkInits(op, "outputs"); err != nil {
			return err
		}
		return shaped.CheckBody(op.Body(0), append(shaped.IndexTypes(rank), resultTypes(op)...), InParallel.Name, nil)
	},
})

// ForallBounds returns the bounds and steps of a Forall.
func ForallBounds(op *ir.Op) (lo, hi, step []shaped.Mixed) {
	list := func(i int) []shaped.Mixed { return shaped.List(op, forallGroups[i], forallAttrs[i]) }
	return list(0), list(1), list(2)
}

func parseForall(p *ir.Parser, op *ir.Op) {
	names := parseRefs(p)
	var refs [3][]ir.Ref
	static := [3][]int64{make([]int64, len(names)), nil, slices.Repeat([]int64{1}, len(names))}
	if p.Accept("in") {
		refs[1], static[1] = p.Mixed("(", ")")
	} else {
		for i, word := range []string{"=", "to", "step"} {
			p.Expect(word)
			refs[i], static[i] = p.Mixed("(", ")")
		}
	}
	var groups [][]*ir.Value
	for i, name := range forallAttrs {
		op.SetAttr(name, ir.Array(ir.I64, static[i]...))
		groups = append(groups, p.ResolveAs(refs[i], ir.Index))
	}
	shared, outputs := parseCarried(p, op, "shared_outs")
	op.SetGroups(append(groups, outputs)...)
	p.Region(op, append(params(names, shaped.IndexTypes(len(names))), shared...))
	if last := op.Body(0).Last(); last.Is(InParallel) && len(last.Regions()) == 0 {
		last.AddRegion().AddBlock()
	}
	p.Attrs(op)
}

func printForall(p *ir.Printer, op *ir.Op) {
	p.Printf(" (%v)", op.Body(0).Args()[:len(ir.Ints(op.Attr("staticStep")))])
	for i, word := range []string{"=", "to", "step"} {
		p.Printf(" %s (", word)
		p.Mixed(op.Group(forallGroups[i]), ir.Ints(op.Attr(forallAttrs[i])))
		p.Printf(")")
	}
	printCarried(p, op, "shared_outs", op.Group("outputs"))
	style := ir.HideArgs
	if op.Body(0).Last().Body(0).First() == nil {
		style |= ir.HideYield
	}
	p.Region(op.Region(0), style)
	p.Attrs(op, forallAttrs[:]...)
}

// InParallel ends the body of a Forall, and holds its tensor.parallel_insert_slice ops.
var InParallel = ir.Define(ir.OpDef{
	Name:    "scf.forall.in_parallel",
	Regions: 1,
	Traits:  structured | ir.Terminator | ir.NoTerminator,
	Parse: func(p *ir.Parser, op *ir.Op) {
		p.Region(op, []ir.Param{})
		p.Attrs(op)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Region(op.Region(0), ir.HideArgs)
		p.Attrs(op)
	},
	Check: func(op *ir.Op) error {
		if op.Body(0) == nil {
			return fmt.Errorf("needs a body")
		}
		for inner := range op.Body(0).Ops() {
			if inner.Name() != "tensor.parallel_insert_slice" || inner.Arg(1).Op() != nil || inner.Arg(1).Block() != op.Block() {
				return inner.Errorf("is not a tensor.parallel_insert_slice into one of the loop's shared_outs")
			}
		}
		return nil
	},
})
