package vector

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// ConstantMask is vector.constant_mask, which is true where each coordinate is below its entry of mask_dim_sizes.
var ConstantMask = ir.Define(ir.OpDef{
	Name:    "vector.constant_mask",
	Results: "result:vector",
	Traits:  ir.NoEffects,
	Syntax:  "{ints mask_dim_sizes} {attrs} : {type result}",
	Check:   func(op *ir.Op) error { return checkMaskSizes(op, len(ir.Ints(op.Attr("mask_dim_sizes")))) },
})

// CreateMask is vector.create_mask, which is true where each coordinate is below its operand.
var CreateMask = ir.Define(ir.OpDef{
	Name:     "vector.create_mask",
	Operands: "sizes:index...",
	Results:  "result:vector",
	Traits:   ir.NoEffects,
	Syntax:   "{sizes} {attrs} : {type result}",
	Check:    func(op *ir.Op) error { return checkMaskSizes(op, op.NumArgs()) },
})

func checkMaskSizes(op *ir.Op, n int) error {
	if t := op.Result(0).Type(); t.Elem() != ir.I1 || n != max(t.Rank(), 1) {
		return fmt.Errorf("needs a vector of i1 and one size for each dimension, not %d for %v", n, t)
	}
	return nil
}

// Yield is vector.yield, which ends the body of a vector.mask.
var Yield = ir.Define(ir.OpDef{
	Name:     "vector.yield",
	Operands: "operands:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{attrs}{?} {operands} : {type operands}{/}",
})

// Mask is vector.mask, which runs the one transfer or reduction in its body only where mask is true.
// Elsewhere, a result has the elements of passthru.
var Mask = ir.Define(ir.OpDef{
	Name:     "vector.mask",
	Operands: "mask:vector passthru:any?",
	Results:  "results:any...",
	Regions:  1,
	Traits:   ir.NoEffects | ir.SingleBlock,
	Parse:    parseMask,
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v", op.Args())
		p.Region(op.Region(0), ir.HideArgs)
		p.Attrs(op)
		p.Printf(" : %v", op.Arg(0).Type())
		p.ResultTypes(ir.TypesOf(op.Results()))
	},
	Check: checkMask,
})

func parseMask(p *ir.Parser, op *ir.Op) {
	refs := p.Refs()
	body := p.Region(op, []ir.Param{}).Blocks()[0]
	if last := body.Last(); last == nil {
		ir.AtEnd(body, op.Loc).New(Yield, nil)
	} else if !last.Is(Yield) {
		ir.AtEnd(body, op.Loc).New(Yield, nil, last.Results()...)
	}
	p.Attrs(op)
	p.Expect(":")
	types := []*ir.Type{p.Type()}
	if p.Accept("->") {
		op.AddResults(p.ResultTypes()...)
	}
	types = append(types, ir.TypesOf(op.Results())...)
	op.AddArgs(p.ResolveAll(refs, types[:min(len(types), len(refs))])...)
}

func checkMask(op *ir.Op) error {
	body := op.Body(0)
	if body == nil || !body.Last().Is(Yield) || !slices.Equal(ir.TypesOf(body.Last().Args()), ir.TypesOf(op.Results())) {
		return errors.New("needs a body that yields its results")
	}
	inner := body.First()
	if inner == body.Last() {
		return nil
	}
	if inner.Next() != body.Last() || !slices.Equal(inner.Results(), body.Last().Args()) {
		return errors.New("needs just one op in its body, and must yield that op's results")
	}
	if inner.Def.Check != nil {
		if err := inner.Def.Check(inner); err != nil {
			return inner.Errorf("%v", err)
		}
	}
	var shape []int64
	switch {
	case inner.Is(TransferRead, TransferWrite) && len(inner.Group("mask")) == 0:
		shape = TransferOf(inner).MaskType().Shape()
	case inner.Is(Reduction, MultiDimReduction):
		shape = inner.Arg(0).Type().Shape()
	case inner.Is(OuterProduct, Gather):
		shape = inner.Result(0).Type().Shape()
	case inner.Is(Contraction):
		_, shape = ContractionLoops(inner)
	default:
		return fmt.Errorf("cannot mask this %s", inner.Name())
	}
	if want := ir.VectorType(ir.I1, shape...); op.Arg(0).Type() != want {
		return fmt.Errorf("needs a mask of type %v", want)
	}
	if op.NumArgs() > 1 && (!inner.Is(TransferRead, Gather) || op.Arg(1).Type() != op.Result(0).Type()) {
		return errors.New("can only have a passthru for a read, with the type of its result")
	}
	return nil
}
