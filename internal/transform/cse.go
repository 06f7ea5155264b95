package transform

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// IsPure reports whether op has no effects. Unlike [ir.Op.Effects], it sees none in a vector's read of a tensor.
func IsPure(op *ir.Op) bool {
	for inner := range op.Walk() {
		onTensor := inner.Is(vector.TransferRead, vector.Gather) && inner.Arg(0).Type().IsTensor()
		if !onTensor && !inner.Has(ir.NoEffects) && (!inner.Has(ir.ViaMemRefs) || slices.ContainsFunc(ir.TypesOf(inner.Args()), (*ir.Type).IsMemRef)) {
			return false
		}
	}
	return true
}

// CSE is [rewrite.CSE] and the removal of dead ops, and also merges reads of tensors and equal ops with regions.
func CSE(root *ir.Op) {
	for merged := true; merged; {
		rewrite.RemoveDead(root)
		rewrite.CSE(root)
		merged = false
		type key struct {
			def   *ir.OpDef
			first *ir.Value
		}
		seen := map[key][]*ir.Op{}
		for op := range root.Walk() {
			if op.NumArgs() == 0 || op.NumResults() == 0 || len(op.Regions()) == 0 && op.Effects() == ir.Pure || !IsPure(op) || op.Parent().Is(vector.Mask) {
				continue
			}
			k := key{op.Def, op.Arg(0)}
			i := slices.IndexFunc(seen[k], func(other *ir.Op) bool {
				user := other.Block().Ancestor(op)
				return user != nil && other.Before(user) && equivalent(other, op, ir.Mapping{})
			})
			if i < 0 {
				seen[k] = append(seen[k], op)
			} else {
				op.ReplaceWith(seen[k][i].Results()...)
				merged = true
			}
		}
	}
}

// equivalent reports whether y is x but for the values that m maps. It adds to m those that x defines.
func equivalent(x, y *ir.Op, m ir.Mapping) bool {
	if x.Def != y.Def || !slices.Equal(m.GetAll(x.Args()), y.Args()) || !slices.Equal(x.Attrs(), y.Attrs()) ||
		!slices.Equal(ir.TypesOf(x.Results()), ir.TypesOf(y.Results())) {
		return false
	}
	m.SetAll(x.Results(), y.Results())
	return slices.EqualFunc(x.Regions(), y.Regions(), func(r, s *ir.Region) bool {
		return len(r.Blocks()) <= 1 && slices.EqualFunc(r.Blocks(), s.Blocks(), func(a, b *ir.Block) bool {
			if !slices.Equal(ir.TypesOf(a.Args()), ir.TypesOf(b.Args())) {
				return false
			}
			m.SetAll(a.Args(), b.Args())
			return slices.EqualFunc(slices.Collect(a.Ops()), slices.Collect(b.Ops()), func(x, y *ir.Op) bool { return equivalent(x, y, m) })
		})
	})
}
