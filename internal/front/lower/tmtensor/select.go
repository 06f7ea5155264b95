package tmtensor

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// selection finds the first k elements of each sorted row without sorting the rest. Those lie in the k blocks
// whose own first elements come first, which is the same task on a shorter row:
//
//	winners[b]  = the first of x[b, 0], ..., x[b, block-1]
//	chosen      = the first k of winners
//	candidates  = the elements of the chosen blocks, and those after the last whole block
//	rank[i]     = how many candidates come before candidate i
//	result[r]   = the position of the candidate with rank r
type selection struct {
	dim      int
	k, block int64
}

// Costs are counted in the comparisons of a rank.
const (
	launchCost, gatherCost, exchangeCost = 1e5, 20, 60
	guessedRows, guessedLength           = 4, 1 << 17
)

// newSelection chooses the size of the blocks for keys of type t. It reports false if sorting the rows costs less.
func newSelection(t *ir.Type, dim int, k int64) (best selection, ok bool) {
	rows, length := 1.0, float64(guessedLength)
	for d, n := range t.Shape() {
		switch {
		case d == dim && n != ir.Dynamic:
			length = float64(n)
		case d != dim && n == ir.Dynamic:
			rows *= guessedRows
		case d != dim:
			rows *= float64(n)
		}
	}
	if k < 1 || float64(k) > length {
		return best, false
	}
	steps := math.Ceil(math.Log2(length))
	least := steps * (steps + 1) / 2 * (launchCost + rows*length*exchangeCost)
	for block := int64(4); block <= 256; block *= 2 {
		s := selection{dim, k, block}
		if cost := s.cost(rows, length); cost < least {
			best, least, ok = s, cost, true
		}
	}
	return best, ok
}

func (s selection) cost(rows, length float64) float64 {
	n := min(length, float64(s.candidates()))
	cost := 3*launchCost + rows*n*(n+float64(s.k)+gatherCost)
	if shorter := math.Floor(length / float64(s.block)); length > n {
		cost += launchCost + rows*shorter*gatherCost + s.cost(rows, shorter)
	}
	return cost
}

func (s selection) candidates() int64 { return (s.k + 1) * s.block }

// positions returns k for each row, as i32. In a row shorter than that, the last ones are 0. No row is longer than longest.
func (s selection) positions(b *ir.Builder, r row, longest int64) *ir.Value {
	length := tensor.Size(b, r.keys[0], s.dim)
	direct := func(b *ir.Builder) []*ir.Value {
		return []*ir.Value{s.rank(b, r, linear.Of(length), func(_ *ir.Builder, at []*ir.Value) *ir.Value { return at[s.dim] }, nil)}
	}
	inBlocks := func(b *ir.Builder) []*ir.Value { return []*ir.Value{s.fromBlocks(b, r, length, longest)} }
	switch {
	case longest <= s.candidates():
		return direct(b)[0]
	case r.keys[0].Type().Shape()[s.dim] != ir.Dynamic:
		return inBlocks(b)[0]
	}
	return scf.NewIf(b, arith.Compare(b, arith.SLE, length, arith.Idx(b, s.candidates())), direct, inBlocks).Result(0)
}

func (s selection) fromBlocks(b *ir.Builder, r row, length *ir.Value, longest int64) *ir.Value {
	count := linear.FloorDiv(b, linear.Of(length), linear.Const(s.block))
	chosen := s.choose(b, r, count, longest/s.block)
	n, end, blocks := s.candidates(), length, arith.Binary(b, arith.MaxSI, count.Emit(b), arith.Idx(b, s.k))
	if count.Scale(s.block).Equal(linear.Of(length)) {
		n, end = n-s.block, nil
	}
	return s.rank(b, r, linear.Const(n), func(b *ir.Builder, at []*ir.Value) *ir.Value {
		size := arith.Idx(b, s.block)
		slot, place := arith.Binary(b, arith.DivUI, at[s.dim], size), arith.Binary(b, arith.RemUI, at[s.dim], size)
		block := arith.CastIndex(b, tensor.NewExtract(b, chosen, with(at, s.dim, arith.Binary(b, arith.MinSI, slot, arith.Idx(b, s.k-1)))...), ir.Index)
		block = arith.Choose(b, arith.Compare(b, arith.SLT, slot, arith.Idx(b, s.k)), block, blocks)
		return arith.Binary(b, arith.AddI, arith.Binary(b, arith.MulI, block, size), place)
	}, end)
}

// choose returns the k best of count blocks, of which there are at most so many. If there are no more than k, it returns the first k.
func (s selection) choose(b *ir.Builder, r row, count linear.Expr, most int64) *ir.Value {
	if count.IsConst() {
		return s.positions(b, s.winners(b, r, count), count.C)
	}
	all := func(b *ir.Builder) []*ir.Value {
		return build.Elementwise(b, nil, s.empty(b, r.keys[0], linear.Const(s.k), ir.I32), func(b *ir.Builder, _ []*ir.Value) *ir.Value {
			return arith.CastIndex(b, linalg.NewIndex(b, s.dim), ir.I32)
		}).Results()
	}
	if most <= s.k {
		return all(b)[0]
	}
	// Every round then has the same kernels.
	return scf.NewIf(b, arith.Compare(b, arith.SLE, count.Emit(b), arith.Idx(b, s.k)), all, func(b *ir.Builder) []*ir.Value {
		return []*ir.Value{s.fromBlocks(b, s.winners(b, r, count), count.Emit(b), most)}
	}).Result(0)
}

// winners returns the row of the first elements of count blocks.
func (s selection) winners(b *ir.Builder, r row, count linear.Expr) row {
	rank := r.keys[0].Type().Rank()
	var ins, outs []*ir.Value
	for _, key := range r.keys {
		ins = append(ins, s.blocks(b, key, count))
	}
	for _, t := range r.types() {
		outs = append(outs, s.filled(b, r.keys[0], count, ir.ScalarAttr{Type: t}))
	}
	if r.decide == nil {
		outs[0] = s.filled(b, r.keys[0], count, arith.Identity(arith.MaxSI, ir.I32))
	}
	loops := ir.IdentityMap(rank + 1).Results
	maps := slices.Concat(slices.Repeat([]*ir.AffineMap{ir.Map(rank+1, 0, slices.Insert(slices.Clone(loops[:rank]), s.dim+1, loops[rank])...)}, len(ins)),
		slices.Repeat([]*ir.AffineMap{ir.Map(rank+1, 0, loops[:rank]...)}, len(outs)))
	op := linalg.NewGeneric(b, ins, outs, maps, lastReduces(rank), func(b *ir.Builder, v []*ir.Value) (kept []*ir.Value) {
		xs, best := r.encode(b, v[:len(ins)]), v[len(ins):]
		if r.decide == nil {
			return []*ir.Value{arith.Binary(b, arith.MaxSI, xs[0], best[0])}
		}
		first := arith.Compare(b, arith.EQ, linalg.NewIndex(b, rank), arith.Idx(b, 0))
		wins := arith.Binary(b, arith.OrI, first, r.decide(b, xs, best, arith.Zero(b, ir.I1)))
		for i, x := range xs {
			kept = append(kept, arith.Choose(b, wins, x, best[i]))
		}
		return kept
	})
	return row{op.Results(), asIs, r.decide}
}

// rank returns the positions of the first k among n candidates, which position names. Those from end on do not exist.
func (s selection) rank(b *ir.Builder, r row, n linear.Expr, position func(b *ir.Builder, at []*ir.Value) *ir.Value, end *ir.Value) *ir.Value {
	like, rank := r.keys[0], r.keys[0].Type().Rank()
	var outs []*ir.Value
	for _, t := range append(r.types(), ir.I32) {
		outs = append(outs, s.empty(b, like, n, t))
	}
	const missing = math.MaxInt32
	last := len(outs) - 1
	candidates := linalg.NewGeneric(b, nil, outs, slices.Repeat([]*ir.AffineMap{ir.IdentityMap(rank)}, len(outs)), make([]linalg.Iterator, rank),
		func(b *ir.Builder, _ []*ir.Value) (elems []*ir.Value) {
			at := build.Indices(b, rank)
			from := position(b, at)
			label, exists := arith.CastIndex(b, from, ir.I32), arith.Int(b, ir.I1, 1)
			if end != nil {
				exists = arith.Compare(b, arith.SLT, from, end)
				from, label = arith.Choose(b, exists, from, arith.Idx(b, 0)), arith.Choose(b, exists, label, arith.Int(b, ir.I32, missing))
			}
			for _, key := range r.keys {
				elems = append(elems, tensor.NewExtract(b, key, with(at, s.dim, from)...))
			}
			if elems = r.encode(b, elems); r.decide == nil {
				elems[0] = arith.Choose(b, exists, elems[0], arith.Int(b, ir.I32, math.MinInt32))
			}
			return append(elems, label)
		}).Results()

	loops := ir.IdentityMap(rank + 1).Results
	own, other := ir.Map(rank+1, 0, loops[:rank]...), ir.Map(rank+1, 0, slices.Replace(slices.Clone(loops[:rank]), s.dim, s.dim+1, loops[rank])...)
	maps := append(slices.Repeat([]*ir.AffineMap{other}, len(outs)), slices.Repeat([]*ir.AffineMap{own}, len(outs)+1)...)
	zero := ir.IntAttr(ir.I32, 0)
	ranks := linalg.NewGeneric(b, slices.Concat(candidates, candidates), []*ir.Value{s.filled(b, like, n, zero)}, maps, lastReduces(rank),
		func(b *ir.Builder, v []*ir.Value) []*ir.Value {
			xs, ys := v[:last+1], v[last+1:]
			earlier := arith.Compare(b, arith.SLT, xs[last], ys[last])
			before := r.precedes(b, xs[:last], ys[:last], earlier)
			if end != nil && r.decide != nil {
				absent := arith.Compare(b, arith.EQ, arith.Binary(b, arith.MaxSI, xs[last], ys[last]), arith.Int(b, ir.I32, missing))
				before = arith.Choose(b, absent, earlier, before)
			}
			return []*ir.Value{arith.Binary(b, arith.AddI, v[len(v)-1], b.Value(arith.ExtUI, ir.I32, before))}
		}).Result(0)

	// A body that is no order may give two candidates one rank. The greater position is still inside the row.
	return linalg.NewGeneric(b, []*ir.Value{ranks, candidates[last]}, []*ir.Value{s.filled(b, like, linear.Const(s.k), zero)},
		[]*ir.AffineMap{other, other, own}, lastReduces(rank), func(b *ir.Builder, v []*ir.Value) []*ir.Value {
			here := arith.Compare(b, arith.EQ, v[0], arith.CastIndex(b, linalg.NewIndex(b, s.dim), ir.I32))
			return []*ir.Value{arith.Binary(b, arith.MaxSI, v[2], arith.Choose(b, here, v[1], arith.Zero(b, ir.I32)))}
		}).Result(0)
}

func lastReduces(parallel int) []linalg.Iterator {
	return append(make([]linalg.Iterator, parallel), linalg.Reduction)
}

// blocks returns the start of each row of x, with a new dimension for the place in a block.
func (s selection) blocks(b *ir.Builder, x *ir.Value, count linear.Expr) *ir.Value {
	sizes := tensor.Sizes(b, x)
	if sizes[s.dim] = shaped.Of(count.Scale(s.block).Emit(b)); sizes[s.dim].Static == ir.Dynamic || sizes[s.dim].Static != x.Type().Shape()[s.dim] {
		slice := shaped.Box(shaped.Statics(make([]int64, len(sizes))...), sizes)
		x = slice.New(b, tensor.ExtractSlice, []*ir.Type{x.Type().WithShape(slice.Shape()...)}, x).Result(0)
	}
	groups := make([][]int, len(sizes))
	for d := range len(sizes) + 1 {
		group := d
		if d > s.dim {
			group--
		}
		groups[group] = append(groups[group], d)
	}
	sizes = slices.Replace(slices.Clone(sizes), s.dim, s.dim+1, shaped.Of(count.Emit(b)), shaped.Static(s.block))
	shape, _ := shaped.Split(sizes)
	return shaped.NewExpand(b, tensor.ExpandShape, x.Type().WithShape(shape...), x, groups, sizes)
}

// empty returns a tensor with the rows of like, each of length n.
func (s selection) empty(b *ir.Builder, like *ir.Value, n linear.Expr, elem *ir.Type) *ir.Value {
	sizes := tensor.Sizes(b, like)
	sizes[s.dim] = shaped.Of(n.Emit(b))
	return tensor.EmptyOf(b, elem, sizes)
}

func (s selection) filled(b *ir.Builder, like *ir.Value, n linear.Expr, value ir.Attr) *ir.Value {
	return build.Elementwise(b, nil, s.empty(b, like, n, arith.TypeOf(value)), func(b *ir.Builder, _ []*ir.Value) *ir.Value {
		return arith.Const(b, value)
	}).Result(0)
}
