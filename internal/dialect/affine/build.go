package affine

import "github.com/spvgen/spvgen/ir"

// NewFor creates a loop from 0 to count, which must be a constant or a valid symbol.
func NewFor(b *ir.Builder, count *ir.Value, body func(b *ir.Builder, iv *ir.Value)) *ir.Op {
	upper, symbols := ir.Map(0, 1, ir.Symbol(0)), []*ir.Value{count}
	if n, ok := count.ConstantInt(); ok {
		upper, symbols = ir.Map(0, 0, ir.Const(n)), nil
	}
	op := b.NewGrouped(For, nil, nil, symbols, nil).
		SetAttr("lowerBoundMap", ir.Map(0, 0, ir.Const(0))).SetAttr("upperBoundMap", upper).SetAttr("step", ir.IntAttr(ir.Index, 1))
	block := op.AddRegion().AddBlock(ir.Index)
	inner := ir.AtEnd(block, op.Loc)
	body(inner, block.Arg(0))
	inner.New(Yield, nil)
	return op
}

// NewLoad reads the element of buffer that m gives for dims.
func NewLoad(b *ir.Builder, buffer *ir.Value, m *ir.AffineMap, dims []*ir.Value) *ir.Value {
	return b.NewGrouped(Load, []*ir.Type{buffer.Type().Elem()}, []*ir.Value{buffer}, dims).SetAttr("map", m).Result(0)
}

// NewStore writes the element of buffer that m gives for dims.
func NewStore(b *ir.Builder, value, buffer *ir.Value, m *ir.AffineMap, dims []*ir.Value) *ir.Op {
	return b.NewGrouped(Store, nil, []*ir.Value{value}, []*ir.Value{buffer}, dims).SetAttr("map", m)
}
