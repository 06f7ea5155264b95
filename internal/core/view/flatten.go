package view

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// Flatten makes every load and store under root address the flat view of its buffer.
// A view with any other use becomes one memref.reinterpret_cast of its root.
//
//	%v = memref.subview %a[1, 2] [7, 9] [1, 1] : memref<21x31xf32> to ...
//	%x = memref.load %v[%i, %j]    =>    %x = memref.load %flat[%i * 31 + %j + 33]
func Flatten(root *ir.Op) {
	c := NewCache()
	var ops []*ir.Op
	for op := range root.Walk() {
		ops = append(ops, op)
	}
	// The cache holds the sizes that it reads, so the ops that it replaces stay until the end.
	for _, op := range ops {
		b := ir.Before(op)
		switch {
		case op.Has(ir.Indexed):
			c.flattenAccess(b, op)
		case op.Is(memref.Prefetch):
			op.Erase()
		case op.Is(memref.Rank):
			op.Result(0).ReplaceUses(arith.Idx(b, int64(len(c.Of(op.Arg(0)).Sizes))))
		case op.Is(memref.Dim):
			op.Result(0).ReplaceUses(pick(b, c.Of(op.Arg(0)).Sizes, op.Arg(1)))
		case op.Is(memref.ExtractStridedMetadata):
			c.ResolveMetadata(op)
		default:
			if op.NumResults() == 0 || source(op.Result(0)) == nil {
				c.simplifyOperands(b, op)
			}
		}
	}
	rewrite.RemoveDead(root)
}

// ResolveMetadata replaces the offset, sizes and strides that a memref.extract_strided_metadata gives by their arithmetic.
func (c *Cache) ResolveMetadata(op *ir.Op) {
	v := c.Of(op.Arg(0))
	for i, e := range append(append([]linear.Expr{v.Offset}, v.Sizes...), v.Strides...) {
		op.Result(1 + i).ReplaceUses(e.Emit(ir.Before(op)))
	}
}

func (c *Cache) flattenAccess(b *ir.Builder, op *ir.Op) {
	args := op.Args()
	at := slices.IndexFunc(args, func(v *ir.Value) bool { return v.Type().IsMemRef() })
	v := c.Of(args[at])
	if len(v.Sizes) == 1 && v.Offset.Is(0) && v.Strides[0].Is(1) {
		op.SetArg(at, c.Flat(v.Root))
		return
	}
	address := v.Address(b, linear.OfAll(args[at+1:]))
	op.SetArgs(append(args[:at], c.Flat(v.Root), address.Emit(b))...)
}

func pick(b *ir.Builder, sizes []linear.Expr, index *ir.Value) *ir.Value {
	if d, ok := index.ConstantInt(); ok && d >= 0 && int(d) < len(sizes) {
		return sizes[d].Emit(b)
	}
	size := arith.Idx(b, 0)
	for d, e := range sizes {
		size = arith.Choose(b, arith.Compare(b, arith.EQ, index, arith.Idx(b, int64(d))), e.Emit(b), size)
	}
	return size
}

func (c *Cache) simplifyOperands(b *ir.Builder, op *ir.Op) {
	for i, operand := range op.Args() {
		if !operand.Type().IsMemRef() {
			continue
		}
		ranked := operand
		for ranked.Op().Is(memref.Cast) {
			ranked = ranked.Op().Arg(0)
		}
		if source(ranked) == nil {
			continue
		}
		simple := c.Of(ranked).Emit(b, ranked.Type())
		if ranked.Type() != operand.Type() {
			simple = b.Value(memref.Cast, operand.Type(), simple)
		}
		op.SetArg(i, simple)
	}
}
