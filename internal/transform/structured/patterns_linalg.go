package structured

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/internal/transform/cleanup"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

func init() {
	for name, slicing := range map[string]bool{"reshapes": false, "slices": true} {
		patternSet("linalg.fold_unit_extent_dims_via_"+name, on("fold-unit-dims", func(_ *ir.Builder, op *ir.Op) bool {
			generic, _ := linalg.AsStructured(op)
			return generic.FoldUnitDims(slicing)
		}, linalg.Generic))
	}
	transform.DefineSet("linalg.tiling_canonicalization", cleanup.Canonical)
	patternSet("linalg.erase_unnecessary_inputs", on("erase-input", eraseInput, linalg.Generic))
	patternSet("linalg.pad_vectorization", padVectorization())
	patternSet("linalg.decompose_pad", on("decompose-pad", func(b *ir.Builder, op *ir.Op) bool {
		if op.Effects() == ir.Writes {
			return false
		}
		filled, box := fillPadding(b, op, emptyFor(b, op))
		op.ReplaceWith(tensor.NewInsertSlice(b, op.Arg(0), filled, box))
		return true
	}, tensor.Pad))
	patternSet("linalg.decompose_pack_unpack", on("decompose-tile", decomposeTile, linalg.Pack, linalg.Unpack))
	patternSet("tensor.fold_into_pack_and_unpack", on("pack-of-view", foldIntoPack, linalg.Pack), on("unpack-of-transpose", foldIntoUnpack, linalg.Unpack),
		on("slice-of-unpack", sliceOfUnpack, tensor.ExtractSlice), on("transpose-of-pack", transposeOfPacking, linalg.Generic, ir.LookupOp("linalg.transpose")))
	transform.DefineSet("linalg.fold_add_into_dest", func() []rewrite.Pattern {
		return on("add-into-dest", addIntoDest, ir.LookupOp("linalg.add"))
	})
	transform.DefinePatterns("linalg.fold_pack_unpack_into_empty", "", func(set *ir.Op) []rewrite.Pattern {
		return on("pack-of-empty", func(_ *ir.Builder, op *ir.Op) bool {
			if !isEmpty(op.Arg(0), set) || op.Is(linalg.Pack) && len(op.Group("padding_value")) > 0 {
				return false
			}
			op.ReplaceWith(op.Arg(1))
			return true
		}, linalg.Pack, linalg.Unpack)
	})
}

// eraseInput removes an input that repeats another, or that is not read and gives no loop its range.
func eraseInput(_ *ir.Builder, generic *ir.Op) bool {
	op, _ := linalg.AsStructured(generic)
	for i, v := range op.Inputs {
		for j, earlier := range op.Inputs[:i] {
			if earlier == v && op.Maps[j] == op.Maps[i] {
				op.Body().Arg(i).ReplaceUses(op.Body().Arg(j))
			}
		}
		others := slices.Delete(slices.Clone(op.Maps), i, i+1)
		needed := slices.ContainsFunc(perm.UpTo(op.Loops()), func(loop int) bool {
			return !slices.ContainsFunc(others, func(m *ir.AffineMap) bool { return bareDims(m, loop) != nil })
		})
		if !op.Reads(i) && !needed && len(others) > 0 {
			op.RemoveInput(i)
			return true
		}
	}
	return false
}

// addIntoDest starts a contraction from what is added to it, in place of zero.
func addIntoDest(b *ir.Builder, add *ir.Op) bool {
	for i := 0; i < 2 && add.NumResults() > 0; i++ {
		sum, other := add.Arg(i), add.Arg(1-i)
		op, ok := linalg.AsStructured(sum.Op())
		if !ok || op.Kind() != linalg.KindContraction || sum.OnlyUse() == nil || other.Type() != sum.Type() || !transform.Available(other, op.Op) || !isZero(op.Outputs[0]) {
			continue
		}
		op.Op.SetArg(len(op.Inputs), other)
		replace(b, add, sum)
		return true
	}
	return false
}

func isZero(v *ir.Value) bool {
	if op, ok := linalg.AsStructured(v.Op()); ok && op.Kind() == linalg.KindFill && overwrites(useOf(op.Op, len(op.Inputs))) {
		if v = op.Body().Last().Arg(0); v.Op() == nil && v.Block() == op.Body() {
			v = op.Op.Arg(v.Index())
		}
	}
	value, ok := arith.Splat(v)
	return ok && (value.Bits == 0 || value.Type.IsFloat() && value.Float() == 0)
}
