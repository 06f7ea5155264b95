package lower

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// slicing relates a whole tensor to a batch of its slices, one for each tuple in the last dimension of indices.
type slicing struct {
	indices *ir.Value
	// indexed lists the dimensions of the whole that a tuple fixes, and kept the one for each dimension of a slice.
	indexed     []int64
	kept        []int
	batch, rank int
}

func newSlicing(whole, parts *ir.Type, indices *ir.Value, dims ir.Attr) slicing {
	s := slicing{indices: indices, indexed: ir.Ints(dims), batch: indices.Type().Rank() - 1, rank: whole.Rank()}
	for dim := range s.rank {
		if parts.Rank() == s.batch+s.rank || !slices.Contains(s.indexed, int64(dim)) {
			s.kept = append(s.kept, dim)
		}
	}
	return s
}

// inWhole returns the position in the whole of an element of the batch.
func (s slicing) inWhole(b *ir.Builder, here []*ir.Value) []*ir.Value {
	at := make([]*ir.Value, s.rank)
	for i, dim := range s.kept {
		at[dim] = here[s.batch+i]
	}
	for i, dim := range s.indexed {
		at[dim] = arith.AsIndex(b, tensor.NewExtract(b, s.indices, append(here[:s.batch:s.batch], arith.Idx(b, int64(i)))...))
	}
	return at
}

func lowerGather(b *ir.Builder, op *ir.Op) []*ir.Value {
	source, t := op.Arg(0), op.Result(0).Type()
	s := newSlicing(source.Type(), t, op.Arg(1), op.Attr("gather_dims"))
	sizes := build.DynamicSizes(t, func(dim int) *ir.Value {
		if dim < s.batch {
			return tensor.Size(b, s.indices, dim)
		}
		return tensor.Size(b, source, s.kept[dim-s.batch])
	})
	return generate(b, t, sizes, func(b *ir.Builder) *ir.Value {
		return tensor.NewExtract(b, source, s.inWhole(b, build.Indices(b, t.Rank()))...)
	})
}

// lowerScatter stores into a copy of the destination, in parallel, since the tuples are unique.
func lowerScatter(b *ir.Builder, op *ir.Op) []*ir.Value {
	source, dest, t := op.Arg(0), op.Arg(1), op.Result(0).Type()
	s := newSlicing(t, source.Type(), op.Arg(2), op.Attr("scatter_dims"))
	sizes := build.DynamicSizes(t, func(dim int) *ir.Value { return tensor.Size(b, dest, dim) })
	buffer := memref.NewAlloc(b, ir.MemRefType(t.Elem(), t.Shape()...), sizes...)
	b.New(bufferization.MaterializeInDestination, nil, dest, buffer).SetAttr("writable", ir.UnitAttr{})
	store := func(b *ir.Builder, here []*ir.Value) {
		memref.NewStore(b, tensor.NewExtract(b, source, here...), buffer, s.inWhole(b, here)...)
	}
	var lo, hi, step []*ir.Value
	for dim := range source.Type().Rank() {
		lo, hi, step = append(lo, arith.Idx(b, 0)), append(hi, tensor.Size(b, source, dim)), append(step, arith.Idx(b, 1))
	}
	if len(hi) == 0 {
		store(b, nil)
	} else {
		scf.NewParallel(b, lo, hi, step, store)
	}
	return b.New(bufferization.ToTensor, []*ir.Type{t}, buffer).SetAttr("restrict", ir.UnitAttr{}).Results()
}
