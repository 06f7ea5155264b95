// Package scf defines MLIR's scf dialect: structured control flow.
package scf

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

const structured = ir.NoEffects | ir.SingleBlock

// Yield ends a region, and gives values to the op around it.
var Yield = ir.Define(ir.OpDef{
	Name:     "scf.yield",
	Operands: "results:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{attrs} {?}{results} : {type results}{/}",
})

// If runs one of its two regions. The second may be empty if there are no results.
var If = ir.Define(ir.OpDef{
	Name:     "scf.if",
	Operands: "condition:i1",
	Results:  "results:any...",
	Regions:  2,
	Traits:   structured,
	Yield:    Yield,
	Parse: func(p *ir.Parser, op *ir.Op) {
		op.AddArgs(p.Resolve(p.Ref(), ir.I1))
		parseResults(p, op)
		p.Region(op, nil)
		if p.Accept("else") {
			p.Region(op, nil)
		} else {
			op.AddRegion()
		}
		p.Attrs(op)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v", op.Arg(0))
		p.ResultTypes(resultTypes(op))
		p.Region(op.Region(0), ir.HideYield)
		if op.Body(1) != nil {
			p.Printf(" else")
			p.Region(op.Region(1), ir.HideYield)
		}
		p.Attrs(op)
	},
	Check: func(op *ir.Op) error {
		switch {
		case op.Body(1) != nil:
			return checkBranches(op)
		case op.NumResults() > 0:
			return fmt.Errorf("needs an else region, as it has results")
		}
		return shaped.CheckBody(op.Body(0), nil, Yield.Name, nil)
	},
})

// IndexSwitch runs region i+1 if its operand equals cases[i], and else region 0.
var IndexSwitch = ir.Define(ir.OpDef{
	Name:     "scf.index_switch",
	Operands: "arg:index",
	Results:  "results:any...",
	Regions:  -1,
	Traits:   structured,
	Yield:    Yield,
	Props:    []string{"cases"},
	Parse:    parseSwitch,
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v", op.Arg(0))
		p.Attrs(op, "cases")
		if op.NumResults() > 0 {
			p.Printf(" -> %v", resultTypes(op))
		}
		for i, value := range ir.Ints(op.Attr("cases")) {
			p.Newline()
			p.Printf("case %d", value)
			p.Region(op.Region(i+1), 0)
		}
		p.Newline()
		p.Printf("default")
		p.Region(op.Region(0), 0)
	},
	Check: func(op *ir.Op) error {
		cases := slices.Compact(slices.Sorted(slices.Values(ir.Ints(op.Attr("cases")))))
		if len(op.Regions()) != len(cases)+1 || len(cases) != len(ir.Ints(op.Attr("cases"))) {
			return fmt.Errorf("needs a default, and one region for each of its cases, which must differ")
		}
		return checkBranches(op)
	},
})

func parseSwitch(p *ir.Parser, op *ir.Op) {
	op.AddArgs(p.Resolve(p.Ref(), ir.Index))
	p.Attrs(op)
	if p.Accept("->") {
		op.AddResults(p.Types()...)
	}
	otherwise := op.AddRegion()
	var cases []int64
	for p.Accept("case") {
		cases = append(cases, p.Int())
		p.Region(op, nil)
	}
	op.SetAttr("cases", ir.Array(ir.I64, cases...))
	p.Expect("default")
	// The default is written last, but is the first region.
	for _, block := range p.Region(ir.NewOp(op.Def, op.Loc, nil), nil).TakeBlocks() {
		otherwise.Append(block)
	}
}

// ExecuteRegion runs its region, which may have several blocks, once.
var ExecuteRegion = ir.Define(ir.OpDef{
	Name:    "scf.execute_region",
	Results: "results:any...",
	Regions: 1,
	Traits:  ir.NoEffects,
	Props:   []string{"no_inline"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		parseResults(p, op)
		if p.Accept("no_inline") {
			op.SetAttr("no_inline", ir.UnitAttr{})
		}
		p.Region(op, nil)
		p.Attrs(op)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.ResultTypes(resultTypes(op))
		if op.Attr("no_inline") != nil {
			p.Printf(" no_inline")
		}
		p.Region(op.Region(0), 0)
		p.Attrs(op, "no_inline")
	},
	Check: func(op *ir.Op) error {
		if body := op.Body(0); body == nil || len(body.Args()) > 0 {
			return fmt.Errorf("needs a body without arguments")
		}
		for _, block := range op.Region(0).Blocks() {
			if len(block.Last().Successors) > 0 {
				continue
			}
			if err := shaped.CheckBody(block, ir.TypesOf(block.Args()), Yield.Name, resultTypes(op)); err != nil {
				return err
			}
		}
		return nil
	},
})

func resultTypes(op *ir.Op) []*ir.Type { return ir.TypesOf(op.Results()) }

func parseResults(p *ir.Parser, op *ir.Op) {
	if p.Accept("->") {
		op.AddResults(p.ResultTypes()...)
	}
}

func checkBranches(op *ir.Op) error {
	for i := range op.Regions() {
		if err := shaped.CheckBody(op.Body(i), nil, Yield.Name, resultTypes(op)); err != nil {
			return err
		}
	}
	return nil
}
