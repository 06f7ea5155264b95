package transform

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/ir"
)

// Yield ends a block of a script.
var Yield = Define(Def{OpDef: ir.OpDef{
	Name:     "transform.yield",
	Operands: "operands:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{operands} {attrs} {?}: {type operands}{/}",
}})

var namedSequence = Define(Def{OpDef: ir.OpDef{
	Name:    "transform.named_sequence",
	Regions: 1,
	Traits:  ir.Isolated | ir.SingleBlock,
	Props:   append([]string{"sym_visibility"}, funcs.SignatureAttrs...),
	Parse:   funcs.Func.Parse,
	Print:   funcs.Func.Print,
	Check:   checkNamedSequence,
}})

func checkNamedSequence(op *ir.Op) error {
	if err := funcs.CheckSignature(op); err != nil {
		return err
	}
	t := funcs.Type(op)
	for _, t := range slices.Concat(t.Inputs(), t.Outputs()) {
		if KindOf(t) == "" {
			return fmt.Errorf("needs types of the transform dialect, not %v", t)
		}
	}
	body := op.Body(0)
	if body == nil {
		return nil
	}
	if !slices.Equal(ir.TypesOf(body.Args()), t.Inputs()) {
		return fmt.Errorf("has type %v, but its body takes %v", t, ir.TypesOf(body.Args()))
	}
	return checkYield(body, t.Outputs())
}

func checkYield(b *ir.Block, want []*ir.Type) error {
	if b == nil || !b.Last().Is(Yield) {
		return errors.New("needs a body that ends in transform.yield")
	}
	if got := ir.TypesOf(b.Last().Args()); !slices.Equal(got, want) {
		return b.Last().Errorf("needs operands of types %v, not %v", want, got)
	}
	return nil
}
