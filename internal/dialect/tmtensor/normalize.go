package tmtensor

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// DropsAttr on a Scatter makes it leave out the updates that do not lie wholly in its output, as StableHLO's does.
// IREE leaves those undefined, and JAX programs count on it.
const DropsAttr = "spvgen.drops_outside"

// Normalize replaces the ops of iree_linalg_ext under root by those of tm_tensor.
func Normalize(root *ir.Op) {
	for op := range root.WalkPost() {
		if s, ok := op.Def.Info.(spelling); ok {
			normalize(ir.Before(op), op, s.of)
		}
	}
}

func normalize(b *ir.Builder, op *ir.Op, def *ir.OpDef) {
	sources, targets := operandsOf(op)
	ins, outs := asTensors(b, sources), asTensors(b, targets)
	switch {
	case op.Is(ireeSort) && len(ins) > 0:
		ins, outs = nil, ins
	case op.Is(ireeScatter):
		ins = inRows(b, ins, batchRank(op), depth(op))
	}
	plain := b.NewGrouped(def, ir.TypesOf(outs), ins, outs)
	for _, name := range []string{"dimension", "inclusive", "dimension_map", "unique_indices"} {
		plain.SetAttr(name, op.Attr(name))
	}
	if def == Scatter {
		plain.SetAttr(DropsAttr, ir.UnitAttr{})
	}
	body := op.Region(0).TakeBlocks()[0]
	body.Last().Def = Yield
	plain.AddRegion().Append(body)
	for i, result := range plain.Results() {
		if op.NumResults() == 0 {
			b.New(bufferization.MaterializeInDestination, nil, result, targets[i]).SetAttr("writable", ir.UnitAttr{})
		} else {
			op.Result(i).ReplaceUses(b.Value(tensor.Cast, op.Result(i).Type(), result))
		}
	}
	op.Erase()
}

func asTensors(b *ir.Builder, values []*ir.Value) []*ir.Value {
	values = slices.Clone(values)
	for i, v := range values {
		if t := v.Type(); t.IsMemRef() {
			values[i] = b.Value(bufferization.ToTensor, ir.TensorType(t.Elem(), t.Shape()...), v)
		}
	}
	return values
}

// inRows turns the updates, indices and optional mask of a scatter into updates and indices with one batch dimension.
// An update that is masked off gets an index outside the output.
func inRows(b *ir.Builder, ins []*ir.Value, batch int, depth int64) []*ir.Value {
	for _, other := range ins[1:] {
		for dim := range batch {
			if other.Type().Shape()[dim] == ir.Dynamic || ins[0].Type().Shape()[dim] == ir.Dynamic {
				same := arith.Compare(b, arith.EQ, tensor.Size(b, other, dim), tensor.Size(b, ins[0], dim))
				cf.NewAssert(b, same, fmt.Sprintf("the operands of the scatter differ in size in dimension %d", dim))
			}
		}
	}
	updates, indices := joinFirst(b, ins[0], batch), joinFirst(b, ins[1], batch)
	t := indices.Type().WithShape(indices.Type().Shape()[0], depth)
	sizes := append(tensor.Sizes(b, indices)[:1], shaped.Static(depth))
	if indices.Type().Rank() == 1 {
		indices = shaped.NewExpand(b, tensor.ExpandShape, t, indices, [][]int{{0, 1}}, sizes)
	}
	if len(ins) == 2 {
		return []*ir.Value{updates, indices}
	}
	mask := joinFirst(b, ins[2], batch)
	_, dynamic := shaped.Split(sizes)
	masked := b.New(tensor.Generate, []*ir.Type{t}, dynamic...)
	body := masked.AddRegion().AddBlock(ir.Index, ir.Index)
	in := ir.AtEnd(body, b.Loc)
	counts := arith.Compare(in, arith.NE, tensor.NewExtract(in, mask, body.Arg(0)), arith.Zero(in, mask.Type().Elem()))
	in.New(tensor.Yield, nil, arith.Choose(in, counts, tensor.NewExtract(in, indices, body.Args()...), arith.Int(in, t.Elem(), -1)))
	return []*ir.Value{updates, masked.Result(0)}
}

// joinFirst makes one dimension of the first n.
func joinFirst(b *ir.Builder, v *ir.Value, n int) *ir.Value {
	if n == 1 {
		return v
	}
	groups := [][]int{nil}
	for dim := range v.Type().Rank() {
		if dim < n {
			groups[0] = append(groups[0], dim)
		} else {
			groups = append(groups, []int{dim})
		}
	}
	return shaped.NewCollapse(b, tensor.CollapseShape, v.Type().WithShape(shaped.Collapsed(v.Type().Shape(), groups)...), v, groups)
}
