// Package tensor defines MLIR's tensor dialect.
package tensor

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// Empty is a tensor whose elements are not defined.
var Empty = ir.Define(ir.OpDef{
	Name:     "tensor.empty",
	Operands: "dynamicSizes:index...",
	Results:  "result:tensor",
	Traits:   ir.NoEffects,
	Syntax:   "({dynamicSizes}) {attrs} : {type result}",
	Check:    func(op *ir.Op) error { return shaped.CheckDynamicSizes(op.Result(0).Type(), op.NumArgs()) },
})

// Splat is a tensor whose elements are all one value.
var Splat = ir.Define(ir.OpDef{
	Name:     "tensor.splat",
	Operands: "input:elem(aggregate) dynamicSizes:index...",
	Results:  "aggregate:tensor",
	Traits:   ir.NoEffects,
	Syntax:   "{input}{?}[{dynamicSizes}]{/} {attrs} : {type aggregate}",
	Check:    func(op *ir.Op) error { return shaped.CheckDynamicSizes(op.Result(0).Type(), op.NumArgs()-1) },
})

// FromElements is the tensor of its operands, in row-major order.
var FromElements = ir.Define(ir.OpDef{
	Name:     "tensor.from_elements",
	Operands: "elements:elem(result)...",
	Results:  "result:tensor",
	Traits:   ir.NoEffects,
	Syntax:   "{elements} {attrs} : {type result}",
	Check: func(op *ir.Op) error {
		if t := op.Result(0).Type(); t.NumElements() != int64(op.NumArgs()) {
			return fmt.Errorf("has %d elements for %v", op.NumArgs(), t)
		}
		return nil
	},
})

// Generate computes each element from its indices.
var Generate = ir.Define(ir.OpDef{
	Name:     "tensor.generate",
	Operands: "dynamicExtents:index...",
	Results:  "result:tensor",
	Regions:  1,
	Traits:   ir.NoEffects | ir.SingleBlock,
	Syntax:   "{dynamicExtents} {region} {attrs} : {type result}",
	Check: func(op *ir.Op) error {
		if err := shaped.CheckDynamicSizes(op.Result(0).Type(), op.NumArgs()); err != nil {
			return err
		}
		return checkElementBody(op)
	},
})

func checkElementBody(op *ir.Op) error {
	t := op.Result(0).Type()
	return shaped.CheckBody(op.Body(0), shaped.IndexTypes(t.Rank()), Yield.Name, []*ir.Type{t.Elem()})
}

// Yield ends the body of a Generate or Pad.
var Yield = ir.Define(ir.OpDef{
	Name:     "tensor.yield",
	Operands: "value:any",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{value} {attrs} : {type value}",
})

// Dim returns one size of a tensor.
var Dim = ir.Define(ir.OpDef{
	Name:     "tensor.dim",
	Operands: "source:tensor index:index",
	Results:  "result:index",
	Traits:   ir.NoEffects,
	Syntax:   "{attrs} {source}, {index} : {type source}",
	Check:    shaped.CheckDim,
})

// Rank returns the number of dimensions of a tensor.
var Rank = ir.Define(ir.OpDef{
	Name:     "tensor.rank",
	Operands: "tensor:tensor",
	Results:  "result:index",
	Traits:   ir.NoEffects,
	Syntax:   "{tensor} {attrs} : {type tensor}",
})

// Extract reads one element.
var Extract = ir.Define(ir.OpDef{
	Name:     "tensor.extract",
	Operands: "tensor:tensor indices:index...",
	Results:  "result:elem(tensor)",
	Traits:   ir.NoEffects,
	Syntax:   "{tensor}[{indices}] {attrs} : {type tensor}",
	Check:    func(op *ir.Op) error { return shaped.CheckIndices(op.Arg(0).Type(), op.NumArgs()-1) },
	Fold:     foldExtract,
})

func foldExtract(op *ir.Op) *ir.Value {
	from, at := op.Arg(0).Op(), op.Args()[1:]
	if from.Is(Splat) || from.Is(Insert) && slices.Equal(from.Args()[2:], at) {
		return from.Arg(0)
	}
	if !from.Is(FromElements) {
		return nil
	}
	var place int64
	for dim, size := range op.Arg(0).Type().Shape() {
		i, ok := at[dim].ConstantInt()
		if !ok || i < 0 || i >= size {
			return nil
		}
		place = place*size + i
	}
	return from.Arg(int(place))
}

// Insert returns a tensor with one element replaced.
var Insert = ir.Define(ir.OpDef{
	Name:     "tensor.insert",
	Operands: "scalar:elem(dest) dest:tensor indices:index...",
	Results:  "result:same(dest)",
	Traits:   ir.NoEffects,
	Syntax:   "{scalar} into {dest}[{indices}] {attrs} : {type dest}",
	Check:    func(op *ir.Op) error { return shaped.CheckIndices(op.Arg(1).Type(), op.NumArgs()-2) },
})

// Cast changes which sizes a type states, and Bitcast the type of the elements.
var (
	Cast    = cast("tensor.cast", ir.ViewLike, shaped.Compatible)
	Bitcast = cast("tensor.bitcast", 0, func(from, to *ir.Type) bool {
		return from.Elem().IsScalar() && from.Elem().Width() == to.Elem().Width() && shaped.Compatible(from.WithElem(to.Elem()), to)
	})
)

func cast(name string, traits ir.Traits, allows func(from, to *ir.Type) bool) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "source:tensor",
		Results:  "dest:tensor",
		Traits:   ir.NoEffects | traits,
		Syntax:   "{source} {attrs} : {type source} to {type dest}",
		Fold:     shaped.FoldCast,
		Check: func(op *ir.Op) error {
			if from, to := op.Arg(0).Type(), op.Result(0).Type(); !allows(from, to) {
				return fmt.Errorf("cannot turn %v into %v", from, to)
			}
			return nil
		},
	})
}

// CollapseShape joins dimensions, and ExpandShape splits them; see [shaped.Groups].
var (
	CollapseShape = shaped.DefineCollapse("tensor")
	ExpandShape   = shaped.DefineExpand(Dim)
)

// Reshape gives a tensor the sizes that another holds.
var Reshape = ir.Define(ir.OpDef{
	Name:     "tensor.reshape",
	Operands: "source:tensor shape:tensor",
	Results:  "result:tensor",
	Traits:   ir.NoEffects,
	Syntax:   "{source}({shape}) {attrs} : {functype}",
	Check:    shaped.CheckReshapeBy,
})
