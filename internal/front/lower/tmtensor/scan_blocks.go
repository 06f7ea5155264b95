package tmtensor

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

const (
	// Rows that are at least longRow long, and fewer than manyRows, leave a device idle if each has one invocation.
	longRow, manyRows = 2048, 64
	// Each element of a block is computed from all before it, so blocks are short. Where the work no longer outweighs
	// a launch, they are longer, which saves rounds.
	shortBlock, longBlock, littleWork = 8, 32, 4096
)

// regroupable returns the associative op that is the whole body of a scan over few long rows, or nil.
func regroupable(op *ir.Op) *ir.OpDef {
	t, body := op.Arg(0).Type(), op.Body(0)
	length, step := t.Shape()[tmtensor.Dimension(op)], body.First()
	if !t.IsStatic() || !op.Arg(2).Type().IsStatic() || length < longRow || t.NumElements() == 0 || t.NumElements()/length >= manyRows {
		return nil
	}
	takesBoth := step.NumArgs() == 2 && slices.Contains(step.Args(), body.Arg(0)) && slices.Contains(step.Args(), body.Arg(1))
	if !takesBoth || step.Next() != body.Last() || body.Last().Arg(0).Op() != step || arith.Identity(step.Def, t.Elem()) == nil {
		return nil
	}
	if step.Is(arith.MulF) {
		return nil // the product of a block soon overflows, and a carry of 0 would make that NaN
	}
	return step.Def
}

// blockScan scans tensors of shape [before, length, after] along their middle, with generics alone:
//
//	totals[b]  = x[b, 0] + ... + x[b, R-1]
//	carries[b] = start + totals[0] + ... + totals[b-1]      a scan again, R times as short
//	y[b, i]    = carries[b] + x[b, 0] + ... + x[b, i]
type blockScan struct {
	*ir.Builder
	combine *ir.OpDef
	elem    *ir.Type
}

func scanInBlocks(b *ir.Builder, op *ir.Op, combine *ir.OpDef) []*ir.Value {
	t, dim, inclusive := op.Arg(0).Type(), tmtensor.Dimension(op), tmtensor.Flag(op, "inclusive")
	before, length := t.WithShape(t.Shape()[:dim]...).NumElements(), t.Shape()[dim]
	after := t.NumElements() / before / length
	s := blockScan{b, combine, t.Elem()}
	if combine == arith.AddF && sum.Narrow(s.elem) {
		s.elem = ir.F32
	}
	start := s.identities(before, 1, after)
	if !inclusive {
		start = s.converted(s.reshaped(op.Arg(2), before, 1, after), s.elem)
	}
	x := s.converted(s.reshaped(op.Arg(0), before, length, after), s.elem)
	y := s.converted(s.scan(x, start, inclusive), t.Elem())
	out := s.reshaped(y, t.Shape()...)
	if out.Type() != op.Result(0).Type() {
		out = b.Value(tensor.Cast, op.Result(0).Type(), out)
	}
	return []*ir.Value{out, s.reshaped(s.part(y, length-1, 1), op.Result(1).Type().Shape()...)}
}

// scan continues from start, which has the length 1.
func (s blockScan) scan(x, start *ir.Value, inclusive bool) *ir.Value {
	length, block := x.Type().Shape()[1], int64(shortBlock)
	if x.Type().NumElements() <= littleWork {
		block = longBlock
	}
	if length <= block {
		return s.withinBlocks(s.blocks(x, length), start, inclusive)
	}
	count, rest := length/block, length%block
	blocks := s.blocks(s.part(x, 0, count*block), block)
	totals := s.totals(blocks)
	carries := s.scan(totals, start, false)
	head := s.withinBlocks(blocks, carries, inclusive)
	if rest == 0 {
		return head
	}
	last := []*ir.Value{s.part(carries, count-1, 1), s.part(totals, count-1, 1)}
	carry := build.Elementwise(s.Builder, last, tensor.NewEmpty(s.Builder, start.Type()), func(b *ir.Builder, v []*ir.Value) *ir.Value {
		return arith.Binary(b, s.combine, v[0], v[1])
	}).Result(0)
	tail := s.scan(s.part(x, count*block, rest), carry, inclusive)
	whole := tensor.NewInsertSlice(s.Builder, head, tensor.NewEmpty(s.Builder, x.Type()), box(x, 0, count*block))
	return tensor.NewInsertSlice(s.Builder, tail, whole, box(x, count*block, rest))
}

// Blocks have the dimensions [before, block, place in the block, after].
var blockGroups = [][]int{{0}, {1, 2}, {3}}

func (s blockScan) blocks(x *ir.Value, size int64) *ir.Value {
	shape := x.Type().Shape()
	shape = []int64{shape[0], shape[1] / size, size, shape[2]}
	return shaped.NewExpand(s.Builder, tensor.ExpandShape, x.Type().WithShape(shape...), x, blockGroups, shaped.Statics(shape...))
}

func (s blockScan) totals(blocks *ir.Value) *ir.Value {
	shape := blocks.Type().Shape()
	return linalg.NewGeneric(s.Builder, []*ir.Value{blocks}, []*ir.Value{s.identities(shape[0], shape[1], shape[3])},
		[]*ir.AffineMap{ir.Projection(4, 0, 1, 3, 2), ir.Projection(4, 0, 1, 2)}, append(make([]linalg.Iterator, 3), linalg.Reduction),
		func(b *ir.Builder, v []*ir.Value) []*ir.Value {
			return []*ir.Value{arith.Binary(b, s.combine, v[1], v[0])}
		}).Result(0)
}

// withinBlocks scans each block from its carry. Once a tile is unrolled, the choices between an element and the identity fold.
func (s blockScan) withinBlocks(blocks, carries *ir.Value, inclusive bool) *ir.Value {
	t, counts := blocks.Type(), arith.SLT
	if inclusive {
		counts = arith.SLE
	}
	sums := linalg.NewGeneric(s.Builder, []*ir.Value{blocks}, []*ir.Value{s.identities(t.Shape()...)},
		[]*ir.AffineMap{ir.Projection(5, 0, 1, 4, 3), ir.Projection(5, 0, 1, 2, 3)}, append(make([]linalg.Iterator, 4), linalg.Reduction),
		func(b *ir.Builder, v []*ir.Value) []*ir.Value {
			earlier := arith.Compare(b, counts, linalg.NewIndex(b, 4), linalg.NewIndex(b, 2))
			return []*ir.Value{arith.Binary(b, s.combine, v[1], arith.Choose(b, earlier, v[0], s.identity(b)))}
		})
	carried := linalg.NewGeneric(s.Builder, []*ir.Value{carries, sums.Result(0)}, []*ir.Value{tensor.NewEmpty(s.Builder, t)},
		[]*ir.AffineMap{ir.Projection(4, 0, 1, 3), ir.IdentityMap(4), ir.IdentityMap(4)}, make([]linalg.Iterator, 4),
		func(b *ir.Builder, v []*ir.Value) []*ir.Value {
			return []*ir.Value{arith.Binary(b, s.combine, v[0], v[1])}
		})
	return shaped.NewCollapse(s.Builder, tensor.CollapseShape, t.WithShape(shaped.Collapsed(t.Shape(), blockGroups)...), carried.Result(0), blockGroups)
}

func (s blockScan) identity(b *ir.Builder) *ir.Value {
	return arith.Const(b, arith.Identity(s.combine, s.elem))
}

func (s blockScan) identities(shape ...int64) *ir.Value {
	return build.Elementwise(s.Builder, nil, tensor.NewEmpty(s.Builder, ir.TensorType(s.elem, shape...)),
		func(b *ir.Builder, _ []*ir.Value) *ir.Value { return s.identity(b) }).Result(0)
}

func box(x *ir.Value, from, length int64) shaped.Slice {
	shape := x.Type().Shape()
	return shaped.Box(shaped.Statics(0, from, 0), shaped.Statics(shape[0], length, shape[2]))
}

func (s blockScan) part(x *ir.Value, from, length int64) *ir.Value {
	if length == x.Type().Shape()[1] {
		return x
	}
	slice := box(x, from, length)
	return slice.New(s.Builder, tensor.ExtractSlice, []*ir.Type{x.Type().WithShape(slice.Shape()...)}, x).Result(0)
}

func (s blockScan) converted(x *ir.Value, elem *ir.Type) *ir.Value {
	if x.Type().Elem() == elem {
		return x
	}
	return build.Elementwise(s.Builder, []*ir.Value{x}, emptyLike(s.Builder, x, elem), func(b *ir.Builder, v []*ir.Value) *ir.Value {
		return sum.Convert(b, v[0], elem)
	}).Result(0)
}

// reshaped goes by way of one dimension, or of none for a single element.
func (s blockScan) reshaped(x *ir.Value, shape ...int64) *ir.Value {
	t := x.Type()
	flat := t.WithShape(t.NumElements())
	if t.NumElements() == 1 {
		flat = t.WithShape()
	}
	groups := func(rank int) [][]int {
		dims, _ := ir.IdentityMap(rank).Projected()
		return [][]int{dims}[:flat.Rank()]
	}
	if t != flat {
		x = shaped.NewCollapse(s.Builder, tensor.CollapseShape, flat, x, groups(t.Rank()))
	}
	if to := t.WithShape(shape...); to != flat {
		x = shaped.NewExpand(s.Builder, tensor.ExpandShape, to, x, groups(len(shape)), shaped.Statics(shape...))
	}
	return x
}
