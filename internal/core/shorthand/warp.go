package shorthand

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// warp is a gpu.warp_execute_on_lane_0. Its lanes trade values by shuffles, so each warp of a workgroup keeps its own.
type warp struct {
	op   *ir.Op
	size int64
}

// onFirstLane returns the results of op. It has barriers where MLIR's lowering has, since the body may count on them for memory.
func onFirstLane(op *ir.Op) []*ir.Value {
	b, w := ir.Before(op), warp{op, op.IntAttr("warp_size")}
	args, yields := op.Args()[1:], ir.TypesOf(op.Body(0).Last().Args())
	for i, v := range args {
		if whole := op.Body(0).Arg(i).Type(); whole != v.Type() {
			args[i] = w.gather(b, v, whole)
		}
	}
	if len(args) > 0 {
		b.New(gpu.Barrier, nil)
	}
	if at := slices.IndexFunc(yields, func(t *ir.Type) bool { return !t.IsScalar() && !t.IsVector() }); at >= 0 {
		panic(op.Errorf("cannot hand %v to the other lanes", yields[at]))
	}
	results := scf.NewIf(b, arith.Compare(b, arith.EQ, op.Arg(0), arith.Idx(b, 0)),
		func(b *ir.Builder) []*ir.Value { return b.MoveBody(op.Body(0), args...) },
		func(b *ir.Builder) (zeros []*ir.Value) {
			for _, t := range yields {
				zeros = append(zeros, arith.Zero(b, t))
			}
			return zeros
		}).Results()
	if len(results) > 0 {
		b.New(gpu.Barrier, nil)
	}
	results = slices.Clone(results)
	for i, v := range results {
		results[i] = w.deal(b, v, op.Result(i).Type())
	}
	return results
}

func (w warp) gather(b *ir.Builder, share *ir.Value, whole *ir.Type) *ir.Value {
	return w.eachElement(b, whole, share.Type(), arith.Zero(b, whole), func(b *ir.Builder, into, lane *ir.Value, at, within []*ir.Value) *ir.Value {
		return insert(b, w.shuffle(b, extract(b, share, within), lane), into, at)
	})
}

// deal gives each lane its share of what the first one has, or all of that if t is its type.
func (w warp) deal(b *ir.Builder, whole *ir.Value, t *ir.Type) *ir.Value {
	if t.IsScalar() {
		return w.shuffle(b, whole, arith.Idx(b, 0))
	}
	return w.eachElement(b, whole.Type(), t, arith.Zero(b, t), func(b *ir.Builder, into, lane *ir.Value, at, within []*ir.Value) *ir.Value {
		x := w.shuffle(b, extract(b, whole, at), arith.Idx(b, 0))
		if t != whole.Type() {
			x = arith.Choose(b, arith.Compare(b, arith.EQ, lane, w.op.Arg(0)), x, extract(b, into, within))
		}
		return insert(b, x, into, within)
	})
}

// eachElement carries a vector through a loop over the elements of whole. body gets the lane that has each, and its place in whole and in that share.
func (w warp) eachElement(b *ir.Builder, whole, share *ir.Type, start *ir.Value,
	body func(b *ir.Builder, carried, lane *ir.Value, at, within []*ir.Value) *ir.Value) *ir.Value {
	var sizes []linear.Expr
	for _, n := range whole.Shape() {
		sizes = append(sizes, linear.Const(n))
	}
	return scf.NewFor(b, arith.Idx(b, 0), arith.Idx(b, whole.NumElements()), arith.Idx(b, 1), []*ir.Value{start},
		func(b *ir.Builder, i *ir.Value, carried []*ir.Value) []*ir.Value {
			var lane linear.Expr
			var at, within []linear.Expr
			if len(sizes) > 0 {
				at = linear.Delinearize(b, linear.Atom(i), sizes)
			}
			for dim, n := range share.Shape() {
				lane = lane.Scale(whole.Shape()[dim] / n).Add(linear.FloorDiv(b, at[dim], linear.Const(n)))
				within = append(within, linear.Mod(b, at[dim], linear.Const(n)))
			}
			return []*ir.Value{body(b, carried[0], lane.Emit(b), linear.EmitAll(b, at), linear.EmitAll(b, within))}
		}).Result(0)
}

func (w warp) shuffle(b *ir.Builder, x, lane *ir.Value) *ir.Value {
	if x.Type() == ir.Index {
		return b.Value(arith.IndexCast, ir.Index, w.shuffle(b, b.Value(arith.IndexCast, ir.I64, x), lane))
	}
	return gpu.NewShuffle(b, "idx", x, b.Value(arith.IndexCast, ir.I32, lane), arith.Int(b, ir.I32, w.size))
}

func extract(b *ir.Builder, v *ir.Value, at []*ir.Value) *ir.Value {
	return positioned(b.New(vector.Extract, []*ir.Type{v.Type().Elem()}, v), at)
}

func insert(b *ir.Builder, x, into *ir.Value, at []*ir.Value) *ir.Value {
	return positioned(b.New(vector.Insert, []*ir.Type{into.Type()}, x, into), at)
}

func positioned(op *ir.Op, at []*ir.Value) *ir.Value {
	op.AddArgs(at...)
	return op.SetAttr("static_position", ir.Array(ir.I64, slices.Repeat([]int64{ir.Dynamic}, len(at))...)).Result(0)
}
