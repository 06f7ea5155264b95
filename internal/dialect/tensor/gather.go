package tensor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// Gather reads a slice of its source for each tuple of coordinates in the last dimension of its indices.
var Gather = ir.Define(ir.OpDef{
	Name:     "tensor.gather",
	Operands: "source:tensor indices:tensor",
	Results:  "result:tensor",
	Traits:   ir.NoEffects,
	Syntax:   "{source}[{indices}] gather_dims({ints gather_dims}) {?}{flag unique unique}{/} {attrs} : {functype}",
	Check: func(op *ir.Op) error {
		return checkSlices(op, "gather_dims", op.Arg(0).Type(), op.Arg(1).Type(), op.Result(0).Type())
	},
})

// Scatter writes a slice of its destination for each tuple of coordinates, of which no two may be equal.
var Scatter = ir.Define(ir.OpDef{
	Name:     "tensor.scatter",
	Operands: "source:tensor dest:tensor indices:tensor",
	Results:  "result:tensor",
	Traits:   ir.NoEffects,
	Syntax:   "{source} into {dest}[{indices}] scatter_dims({ints scatter_dims}) {?}{flag unique unique}{/} {attrs} : {functype}",
	Check: func(op *ir.Op) error {
		if op.Attr("unique") == nil || op.Result(0).Type() != op.Arg(1).Type() {
			return errors.New("needs the keyword unique, and a result of the type of its destination")
		}
		return checkSlices(op, "scatter_dims", op.Arg(1).Type(), op.Arg(2).Type(), op.Arg(0).Type())
	},
})

// checkSlices checks that parts holds a slice of whole for each tuple in indices. attr lists the indexed dimensions.
func checkSlices(op *ir.Op, attr string, whole, indices, parts *ir.Type) error {
	dims, batch := ir.Ints(op.Attr(attr)), indices.Rank()-1
	if len(dims) == 0 || batch < 0 || indices.Shape()[batch] != int64(len(dims)) || !indices.Elem().IsIntOrIndex() {
		return fmt.Errorf("needs integer indices with one coordinate for each of its %s", attr)
	}
	for i, dim := range dims {
		if dim < 0 || dim >= int64(whole.Rank()) || i > 0 && dim <= dims[i-1] {
			return fmt.Errorf("needs increasing dimensions of %v as %s", whole, attr)
		}
	}
	full, reduced := slices.Clone(indices.Shape()[:batch]), slices.Clone(indices.Shape()[:batch])
	for dim, n := range whole.Shape() {
		if slices.Contains(dims, int64(dim)) {
			full = append(full, 1)
		} else {
			full, reduced = append(full, n), append(reduced, n)
		}
	}
	if parts != whole.WithShape(full...) && parts != whole.WithShape(reduced...) {
		return fmt.Errorf("needs %v for its slices, not %v", whole.WithShape(full...), parts)
	}
	return nil
}
