package vector

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// Load is vector.load, which reads a block that starts at indices and extends along the last dimensions.
var Load = ir.Define(ir.OpDef{
	Name:     "vector.load",
	Operands: "base:memref indices:index...",
	Results:  "result:vector",
	Traits:   ir.ReadOnly | ir.Indexed,
	Props:    []string{"alignment", "nontemporal"},
	Syntax:   "{base}[{indices}] {attrs} : {type base}, {type result}",
	Check:    func(op *ir.Op) error { return checkAccess(op, "indices", op.Result(0).Type()) },
})

// Store is vector.store, the counterpart of [Load].
var Store = ir.Define(ir.OpDef{
	Name:     "vector.store",
	Operands: "valueToStore:vector base:memref indices:index...",
	Traits:   ir.Indexed,
	Props:    []string{"alignment", "nontemporal"},
	Syntax:   "{valueToStore}, {base}[{indices}] {attrs} : {type base}, {type valueToStore}",
	Check:    func(op *ir.Op) error { return checkAccess(op, "indices", op.Arg(0).Type()) },
})

// NewLoad creates a vector.load of the vector type t.
func NewLoad(b *ir.Builder, t *ir.Type, m *ir.Value, at ...*ir.Value) *ir.Value {
	return b.Value(Load, t, append([]*ir.Value{m}, at...)...)
}

// NewStore creates a vector.store.
func NewStore(b *ir.Builder, value, m *ir.Value, at ...*ir.Value) *ir.Op {
	return b.New(Store, nil, append([]*ir.Value{value, m}, at...)...)
}

// The loads that take pass_thru where the mask is false. An expanding one reads consecutive elements into the true places.
var (
	MaskedLoad = maskedLoad("vector.maskedload")
	ExpandLoad = maskedLoad("vector.expandload")
)

// The stores that skip where the mask is false. A compressing one writes consecutive elements.
var (
	MaskedStore   = maskedStore("vector.maskedstore")
	CompressStore = maskedStore("vector.compressstore")
)

func maskedLoad(name string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "base:memref indices:index... mask:bools(result) pass_thru:same(result)",
		Results:  "result:vector",
		Traits:   ir.ReadOnly,
		Props:    []string{"alignment"},
		Syntax:   "{base}[{indices}], {mask}, {pass_thru} {attrs} : {type base}, {type mask}, {type pass_thru} into {type result}",
		Check:    func(op *ir.Op) error { return checkAccess(op, "indices", op.Result(0).Type()) },
	})
}

func maskedStore(name string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "base:memref indices:index... mask:bools(valueToStore) valueToStore:vector",
		Props:    []string{"alignment"},
		Syntax:   "{base}[{indices}], {mask}, {valueToStore} {attrs} : {type base}, {type mask}, {type valueToStore}",
		Check:    func(op *ir.Op) error { return checkAccess(op, "indices", op.Group("valueToStore")[0].Type()) },
	})
}

// Gather is vector.gather, which reads the elements that lie indices after offsets.
var Gather = ir.Define(ir.OpDef{
	Name:     "vector.gather",
	Operands: "base:shaped offsets:index... indices:int mask:bools(result) pass_thru:same(result)",
	Results:  "result:vector",
	Traits:   ir.ReadOnly,
	Props:    []string{"alignment"},
	Syntax: "{base}[{offsets}] [{indices}], {mask}, {pass_thru} {attrs} : " +
		"{type base}, {type indices}, {type mask}, {type pass_thru} into {type result}",
	Check: func(op *ir.Op) error { return checkScattered(op, op.Result(0).Type()) },
})

// Scatter is vector.scatter, the counterpart of [Gather]. It has a result if base is a tensor.
var Scatter = ir.Define(ir.OpDef{
	Name:     "vector.scatter",
	Operands: "base:shaped offsets:index... indices:int mask:bools(valueToStore) valueToStore:vector",
	Results:  "result:same(base)?",
	Traits:   ir.ViaMemRefs,
	Props:    []string{"alignment"},
	Syntax: "{base}[{offsets}] [{indices}], {mask}, {valueToStore} {attrs} : " +
		"{type base}, {type indices}, {type mask}, {type valueToStore}{?} -> {type result}{/}",
	Check: func(op *ir.Op) error {
		if err := checkWriteResult(op); err != nil {
			return err
		}
		return checkScattered(op, op.Group("valueToStore")[0].Type())
	},
})

// TypeCast is vector.type_cast, which views the last dimensions of a buffer as one vector.
var TypeCast = ir.Define(ir.OpDef{
	Name:     "vector.type_cast",
	Operands: "memref:memref",
	Results:  "result:memref",
	Traits:   ir.NoEffects,
	Syntax:   "{memref} {attrs} : {type memref} to {type result}",
	Check: func(op *ir.Op) error {
		from, to := op.Arg(0).Type(), op.Result(0).Type()
		same := slices.Equal(slices.Concat(from.Shape(), from.Elem().Shape()), slices.Concat(to.Shape(), to.Elem().Shape()))
		if !same || !from.IsStatic() || from.Elem().Elem() != to.Elem().Elem() || from.Space() != to.Space() {
			return fmt.Errorf("cannot view %v as %v", from, to)
		}
		return nil
	},
})

func checkIndices(op *ir.Op, group string) error {
	base := op.Group("base")[0].Type()
	if base.IsVector() || base.IsUnranked() || len(op.Group(group)) != base.Rank() {
		return fmt.Errorf("needs a ranked memref or tensor and one index for each dimension, not %d for %v", len(op.Group(group)), base)
	}
	return nil
}

func checkAccess(op *ir.Op, indices string, t *ir.Type) error {
	base := op.Group("base")[0].Type()
	if base.Elem() != t && (base.Elem() != t.Elem() || t.Rank() > base.Rank() && t.NumElements() > 1) {
		return fmt.Errorf("cannot access %v as %v", base, t)
	}
	return checkIndices(op, indices)
}

func checkScattered(op *ir.Op, t *ir.Type) error {
	base, indices := op.Arg(0).Type(), op.Group("indices")[0].Type()
	if !indices.IsVector() || !slices.Equal(indices.Shape(), t.Shape()) || base.Elem() != t.Elem() || base.Rank() == 0 {
		return fmt.Errorf("cannot access %v as %v through %v", base, t, indices)
	}
	return checkIndices(op, "offsets")
}

func checkWriteResult(op *ir.Op) error {
	if op.Group("base")[0].Type().IsTensor() != (op.NumResults() == 1) {
		return fmt.Errorf("needs a result if it writes to a tensor, and only then")
	}
	return nil
}
