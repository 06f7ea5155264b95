package acc

import (
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// The atomics work on x, a memref of one element. They are atomic whatever their condition is.
var (
	AtomicRead = ir.Define(ir.OpDef{
		Name: "acc.atomic.read", Operands: "x:memref v:memref if:i1?", Check: checkAtomic,
		Syntax: "{?} if({if}){/} {v} = {x} : {type v}, {type x}, {attr element_type} {attrs}",
	})
	AtomicWrite = ir.Define(ir.OpDef{
		Name: "acc.atomic.write", Operands: "x:memref value:elem(x) if:i1?", Check: checkAtomic,
		Syntax: "{?} if({if}){/} {x} = {value} : {type x}, {type value} {attrs}",
	})
	AtomicUpdate = ir.Define(ir.OpDef{
		Name: "acc.atomic.update", Operands: "x:memref if:i1?", Regions: 1, Traits: ir.SingleBlock,
		Syntax: "{?} if({if}){/} {x} : {type x} {region} {attrs}",
		Check: func(op *ir.Op) error {
			elem := []*ir.Type{op.Arg(0).Type().Elem()}
			return errors.Join(shaped.CheckBody(op.Body(0), elem, Yield.Name, elem), checkAtomic(op))
		},
	})
	// AtomicCapture does two of the others, one of them a read, as one step.
	AtomicCapture = ir.Define(ir.OpDef{
		Name: "acc.atomic.capture", Operands: "if:i1?", Regions: 1, Traits: ir.SingleBlock, Yield: Terminator,
		Syntax: "{?} if({if}){/} {region} {attrs}", Check: checkCapture,
	})
)

func checkAtomic(op *ir.Op) error {
	for _, v := range op.Args() {
		if t := v.Type(); t.IsMemRef() && (t.NumElements() != 1 || t.Elem() != op.Arg(0).Type().Elem()) {
			return fmt.Errorf("needs a memref of one %v, not %v", op.Arg(0).Type().Elem(), t)
		}
	}
	return nil
}

func checkCapture(op *ir.Op) error {
	if body := op.Body(0); body != nil && body.First() != body.Last() && body.First().Next().Next() == body.Last() {
		first, second := body.First(), body.First().Next()
		paired := first.Is(AtomicRead) && second.Is(AtomicUpdate, AtomicWrite) || first.Is(AtomicUpdate) && second.Is(AtomicRead)
		if paired && first.Arg(0) == second.Arg(0) {
			return nil
		}
	}
	return errors.New("must hold a read and an update, or a read and then a write, of one variable")
}
