package scf2spirv

import (
	"cmp"
	"math/bits"
	"strings"

	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

type val = formula.Val

// combine applies the operator of a reduction.
func combine(op *ir.Op, x, y val) val {
	if kind := gpu.ReduceKind(op); kind != "" {
		return x.Binary(vector.Combiner(kind, x.Type().Elem()), y)
	}
	return x.B.Of(x.B.CloneBody(op.Body(0), x.Value, y.Value)[0])
}

// allReduce expands gpu.all_reduce. Where a GPU's workgroup is some whole subgroups, each reduces its own
// lanes and all read the few results, which takes two barriers at any size.
func allReduce(b *formula.Builder, op *ir.Op, size [3]int, t *target.Target) val {
	x, kind := b.Of(op.Arg(0)), gpu.ReduceKind(op)
	if t.CPU || !t.SubgroupArithmetic || t.SubgroupSize == 0 || size[0]%t.SubgroupSize != 0 || kind == "" || x.Type() != ir.F32 && x.Type() != ir.I32 {
		return reduceWorkgroup(b, op, size)
	}
	x = reduceSubgroup(b, op, t)
	subgroups := size[0] * size[1] * size[2] / t.SubgroupSize
	if subgroups == 1 {
		return x
	}
	scratch := memref.NewAlloca(b.Builder, ir.MemRefType(x.Type(), int64(subgroups)).WithSpace(gpu.WorkgroupSpace))
	scf.NewIf(b.Builder, b.Of(b.Value(gpu.LaneID, ir.Index)).Eq(0).Value, func(b *ir.Builder) []*ir.Value {
		memref.NewStore(b, x.Value, scratch, b.Value(gpu.SubgroupID, ir.Index))
		return nil
	}, nil)
	b.New(gpu.Barrier, nil)
	load := func(i int) val { return b.Of(memref.NewLoad(b.Builder, scratch, b.Const(ir.Index, i).Value)) }
	x = load(0)
	for i := 1; i < subgroups; i++ {
		x = combine(op, x, load(i))
	}
	b.New(gpu.Barrier, nil) // the op may run again
	return x
}

// reduceWorkgroup expands gpu.all_reduce to a tree in workgroup memory, which needs no subgroups.
func reduceWorkgroup(b *formula.Builder, op *ir.Op, size [3]int) val {
	n := size[0] * size[1] * size[2]
	scratch := memref.NewAlloca(b.Builder, ir.MemRefType(op.Arg(0).Type(), int64(n)).WithSpace(gpu.WorkgroupSpace))
	load := func(at val) val { return b.Of(memref.NewLoad(b.Builder, scratch, at.Value)) }
	self := b.Const(ir.Index, 0)
	for axis := 2; axis >= 0; axis-- {
		self = self.Mul(size[axis]).Add(b.Of(gpu.NewID(b.Builder, gpu.ThreadID, axis)))
	}
	memref.NewStore(b.Builder, op.Arg(0), scratch, self.Value)
	b.New(gpu.Barrier, nil)
	for step := 1 << bits.Len(uint(n-1)) / 2; step > 0; step /= 2 {
		scf.NewIf(b.Builder, self.Less(min(step, n-step)).Value, func(inner *ir.Builder) []*ir.Value {
			b.Inside(inner, func() {
				memref.NewStore(inner, combine(op, load(self), load(self.Add(step))).Value, scratch, self.Value)
			})
			return nil
		}, nil)
		b.New(gpu.Barrier, nil)
	}
	result := load(self.Like(0))
	b.New(gpu.Barrier, nil) // the op may run again
	return result
}

// reduceSubgroup expands a gpu.subgroup_reduce that has no instruction.
func reduceSubgroup(b *formula.Builder, op *ir.Op, t *target.Target) val {
	x, kind := b.Of(op.Arg(0)), gpu.ReduceKind(op)
	xt := x.Type()
	reduce := func(kind string, x val) val { return b.Of(gpu.NewSubgroupReduce(b.Builder, kind, x.Value)) }
	switch {
	case !xt.IsScalar():
		panic(op.Errorf("needs a scalar in a kernel, not %v", xt))
	case op.Attr("cluster_size") != nil || xt.Width() > 32 && xt != ir.Index:
		return butterfly(op, x, t)
	case !xt.IsFloat() && strings.HasSuffix(kind, "ui"):
		return reduce(kind, x.Unsigned(ir.I32)).Unsigned(xt)
	case !xt.IsFloat():
		return reduce(kind, x.Signed(ir.I32)).Signed(xt)
	}
	x = x.Cast(arith.ExtF, ir.F32)
	if kind == "add" || kind == "mul" {
		return reduce(kind, x).Cast(arith.TruncF, xt)
	}
	// Floats are reduced as integers in the same order, with NaN at the end where it wins or loses.
	ordered := func(word val) val { return word.Xor(word.Sar(31).Shr(1)) }
	nan := 1<<31 - 1
	if kind == "minimumf" || kind == "maxnumf" {
		nan = -1 << 31
	}
	key := reduce(kind[:3]+"si", x.IsNaN().Select(nan, ordered(x.Bits())))
	return ordered(key).As(ir.F32).Cast(arith.TruncF, xt)
}

// maxLanes is the largest subgroup that Vulkan allows.
const maxLanes = 128

// butterfly reduces by shuffles, and leaves out inactive lanes. Before each step, the active lanes
// of the other half of a block all hold that half's result, so any one of them serves.
func butterfly(op *ir.Op, x val, t *target.Target) val {
	const word = 32
	b, stride, lanes := x.B, max(op.IntAttr("cluster_stride"), 1), int64(cmp.Or(t.SubgroupSize, maxLanes))
	span, _ := gpu.Span(op)
	if span > lanes {
		panic(op.Errorf("has a cluster of %d lanes, and the subgroups of %s have %d", span, t.Name, lanes))
	}
	lane := subgroupValue(b, gpu.LaneID)
	var active []val // a bit for each lane
	for first := int64(0); first < lanes; first += word {
		bit := lane.Sub(first).Below(word).Select(lane.Like(1).Shl(lane.And(word-1)), 0)
		active = append(active, b.Of(gpu.NewSubgroupReduce(b.Builder, "or", bit.Value)))
	}
	half := int64(1) // the bits of a half that starts a word
	for offset := stride; offset < cmp.Or(span, lanes); offset *= 2 {
		source := lane
		for part := int64(0); part < offset; part += max(word, stride) {
			first, others := lane.Xor(offset).And(^(offset - stride)).Add(part), active[0]
			for i := 1; i < len(active); i++ {
				others = first.Below(i*word).Select(others, active[i])
			}
			others = others.And(lane.Like(half).Shl(first.And(word - 1)))
			source = others.Eq(0).Select(source, first.And(-word).Add(others.Unary(math.CountTrailingZeros)))
		}
		other := gpu.NewShuffle(b.Builder, "idx", x.Value, source.Value, lane.Like(lanes).Value)
		x = source.Eq(lane).Select(x, combine(op, x, b.Of(other)))
		if offset < word {
			half |= half << offset
		}
	}
	return x
}

func subgroupValue(b *formula.Builder, id *ir.OpDef) val {
	return b.Of(b.Value(id, ir.Index)).Signed(ir.I32)
}

// isSwap reports whether a shuffle only trades values between pairs of lanes within its width, which takes one instruction.
func isSwap(op *ir.Op) bool {
	offset, known := op.Arg(1).ConstantInt()
	width, _ := op.Arg(2).ConstantInt()
	return gpu.ShuffleMode(op) == "xor" && known && 0 <= offset && offset < width && width&(width-1) == 0 && op.Result(1).Unused()
}

// shuffleByIndex expands any shuffle to a read from a lane that exists.
func shuffleByIndex(b *formula.Builder, op *ir.Op, size [3]int, t *target.Target) {
	lanes := subgroupValue(b, gpu.SubgroupSize)
	if n := size[0] * size[1] * size[2]; t.SubgroupSize != 0 && n%t.SubgroupSize != 0 {
		lanes = subgroupValue(b, gpu.SubgroupID).Mul(t.SubgroupSize).From(n).Min(lanes)
	}
	emulate.Shuffle(op, subgroupValue(b, gpu.LaneID), lanes, func(source val) val {
		return b.Of(gpu.NewShuffle(b.Builder, "idx", op.Arg(0), source.Value, op.Arg(2)))
	})
}
