package memref

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// AtomicKinds lists the words for the values of the attribute "kind" of AtomicRMW, in order.
const AtomicKinds = "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"

// Combiner returns the op that one of [AtomicKinds] applies. It is nil for assign.
func Combiner(kind int64) *ir.OpDef {
	return [...]*ir.OpDef{
		arith.AddF, arith.AddI, arith.AndI, nil, arith.MaximumF, arith.MaxNumF, arith.MaxSI, arith.MaxUI,
		arith.MinimumF, arith.MinNumF, arith.MinSI, arith.MinUI, arith.MulF, arith.MulI, arith.OrI, arith.XOrI,
	}[kind]
}

// AtomicRMW combines a value with an element, in one step, and returns the element as it was.
var AtomicRMW = ir.Define(ir.OpDef{
	Name:     "memref.atomic_rmw",
	Operands: "value:elem(memref) memref:memref indices:index...",
	Results:  "result:elem(memref)",
	Traits:   ir.Indexed,
	Syntax:   "{enum kind " + AtomicKinds + "} {value}, {memref}[{indices}] {attrs} : ({type value}, {type memref}) -> {type result}",
	Check: func(op *ir.Op) error {
		t, def := op.Arg(0).Type(), Combiner(op.IntAttr("kind"))
		if !t.IsScalar() || def != nil && t.IsFloat() != (def.Results == arith.AddF.Results) {
			return fmt.Errorf("cannot apply this kind of update to %v", t)
		}
		return indexed(1)(op)
	},
})

// NewAtomicRMW builds an AtomicRMW of one of [AtomicKinds].
func NewAtomicRMW(b *ir.Builder, kind string, value, m *ir.Value, at ...*ir.Value) *ir.Value {
	old := b.Value(AtomicRMW, value.Type(), append([]*ir.Value{value, m}, at...)...)
	old.Op().SetAttr("kind", ir.IntAttr(ir.I64, int64(slices.Index(strings.Fields(AtomicKinds), kind))))
	return old
}

// GenericAtomicRMW replaces an element by what its body computes from it, in one step.
var GenericAtomicRMW = ir.Define(ir.OpDef{
	Name:     "memref.generic_atomic_rmw",
	Operands: "memref:memref indices:index...",
	Results:  "result:elem(memref)",
	Regions:  1,
	Traits:   ir.SingleBlock | ir.Indexed,
	Syntax:   "{memref}[{indices}] : {type memref} {region} {attrs}",
	Check: func(op *ir.Op) error {
		ts := ir.TypesOf(op.Results())
		if err := shaped.CheckBody(op.Body(0), ts, AtomicYield.Name, ts); err != nil {
			return err
		}
		for inner := range op.Body(0).Ops() {
			if inner.Effects() != ir.Pure {
				return inner.Errorf("has effects, and so cannot be in an atomic update")
			}
		}
		return indexed(0)(op)
	},
})

// AtomicYield ends a GenericAtomicRMW.
var AtomicYield = ir.Define(ir.OpDef{
	Name:     "memref.atomic_yield",
	Operands: "result:any",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{result} {attrs} : {type result}",
})
