package tensor

import (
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
	Check:    checkGather,
})

func checkGather(op *ir.Op) error {
	source, indices, result := op.Arg(0).Type(), op.Arg(1).Type(), op.Result(0).Type()
	dims, batch := ir.Ints(op.Attr("gather_dims")), indices.Rank()-1
	if len(dims) == 0 || batch < 0 || indices.Shape()[batch] != int64(len(dims)) || !indices.Elem().IsIntOrIndex() {
		return fmt.Errorf("needs integer indices with one coordinate for each of its gather_dims")
	}
	for i, dim := range dims {
		if dim < 0 || dim >= int64(source.Rank()) || i > 0 && dim <= dims[i-1] {
			return fmt.Errorf("needs increasing dimensions of its source as gather_dims")
		}
	}
	full, reduced := slices.Clone(indices.Shape()[:batch]), slices.Clone(indices.Shape()[:batch])
	for dim, n := range source.Shape() {
		if slices.Contains(dims, int64(dim)) {
			full = append(full, 1)
		} else {
			full, reduced = append(full, n), append(reduced, n)
		}
	}
	if result != source.WithShape(full...) && result != source.WithShape(reduced...) {
		return fmt.Errorf("needs %v for its result, not %v", source.WithShape(full...), result)
	}
	return nil
}
