package structured

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// subscript is offset + stride * the index of a wide loop. If the stride is 0, it is the same in all lanes.
type subscript struct {
	offset linear.Expr
	loop   int
	stride int64
}

// access has the subscripts of a strided box, each with a loop of its own. It is nil for elements that form no box.
type access []subscript

// loops returns the loops of the access in the order of the array's dimensions.
func (a access) loops() (loops []int) {
	for _, s := range a {
		if s.stride != 0 {
			loops = append(loops, s.loop)
		}
	}
	return loops
}

func (a access) strided() bool {
	return slices.ContainsFunc(a, func(s subscript) bool { return s.stride > 1 })
}

// dims returns the dimension of the array for each of loops.
func (a access) dims(loops []int) []int {
	dims := make([]int, len(loops))
	for i, loop := range loops {
		if dims[i] = slices.IndexFunc(a, func(s subscript) bool { return s.stride != 0 && s.loop == loop }); dims[i] < 0 {
			dims[i] = vector.Repeated
		}
	}
	return dims
}

func (a access) offsets(b *ir.Builder) []shaped.Mixed {
	offsets := make([]shaped.Mixed, len(a))
	for dim, s := range a {
		offsets[dim] = mixed(b, s.offset)
	}
	return offsets
}

// with returns the access with a last subscript offset + weights * loops, or nil.
func (v *vectorizer) with(a access, offset linear.Expr, weights []int64) access {
	s := subscript{offset: offset}
	for loop, w := range weights {
		switch {
		case w == 0 || slices.Contains(v.unrolled, loop):
			s.offset = s.offset.Plus(w * v.at[loop])
		case w < 0 || s.stride != 0 || slices.Contains(a.loops(), loop):
			return nil
		default:
			s.loop, s.stride = loop, w
		}
	}
	return append(a, s)
}

// operand returns how the current point reaches an operand.
func (v *vectorizer) operand(i int) access {
	a := access{}
	for _, e := range v.Maps[i].Results {
		weights, constant, ok := e.Linear(v.Loops())
		if a = v.with(a, linear.Const(constant), weights); !ok || a == nil {
			return nil
		}
	}
	return a
}

func (v *vectorizer) input(i int) (*ir.Value, error) {
	if a := v.operand(i); a != nil {
		return v.loadWide(v.Inputs[i], a), nil
	}
	var indices []*ir.Value
	for _, e := range v.Maps[i].Results {
		indices = append(indices, v.evaluate(e, func(e *ir.AffineExpr) *ir.Value { return v.index(int(e.N)) }))
	}
	return v.gather(v.Inputs[i], indices)
}

// lookUp emits a tensor.extract or memref.load of the body.
func (v *vectorizer) lookUp(op *ir.Op) (*ir.Value, error) {
	a, base := access{}, v.values.Get(op.Arg(0))
	for _, index := range op.Args()[1:] {
		sum := linear.Of(index)
		offset, weights, even := linear.Const(sum.C), make([]int64, v.Loops()), true
		for _, t := range sum.Terms {
			if own := t.V.DefinedBy(linalg.Index); own != nil && own.Parent() == v.Op {
				weights[own.IntAttr("dim")] += t.K
			} else if value := v.values.Get(t.V); !value.Type().IsVector() {
				offset = offset.Add(linear.Atom(value).Scale(t.K))
			} else {
				even = false
			}
		}
		if a = v.with(a, offset, weights); a == nil || !even {
			return v.gather(base, v.values.GetAll(op.Args()[1:]))
		}
	}
	return v.loadWide(base, a), nil
}

// loadWide reads a vector along all wide loops, or a scalar if the access moves with none.
func (v *vectorizer) loadWide(base *ir.Value, a access) *ir.Value {
	// When a loop has no trips, an index that does not move with it may be outside the array.
	var runs *ir.Value
	for _, loop := range v.wide {
		if size := v.all.sizes[loop]; linalg.Bounds(size).Lo > 0 || len(a.loops()) == len(a) {
			continue
		}
		positive := arith.Compare(v.b, arith.SGT, v.all.sizes[loop].Emit(v.b), arith.Idx(v.b, 0))
		if runs != nil {
			positive = arith.Binary(v.b, arith.AndI, runs, positive)
		}
		runs = positive
	}
	loops := v.wide
	if a.loops() == nil {
		loops = nil
	}
	if runs == nil {
		return v.load(base, a, loops)
	}
	inner := *v
	var t *ir.Type
	return scf.NewIf(v.b, runs, func(b *ir.Builder) []*ir.Value {
		inner.b = b
		value := inner.load(base, a, loops)
		t = value.Type()
		return []*ir.Value{value}
	}, func(b *ir.Builder) []*ir.Value { return []*ir.Value{arith.Zero(b, t)} }).Result(0)
}

// load reads a vector with a dimension for each of loops, or a scalar.
func (v *vectorizer) load(base *ir.Value, a access, loops []int) *ir.Value {
	b, at := v.b, a.offsets(v.b)
	switch {
	case len(loops) == 0 && base.Type().IsTensor():
		return tensor.NewExtract(b, base, emitAll(b, at)...)
	case len(loops) == 0:
		return memref.NewLoad(b, base, emitAll(b, at)...)
	case a.strided():
		box := shaped.Box(at, slices.Repeat(shaped.Statics(1), len(a)))
		for dim, s := range a {
			if s.stride != 0 {
				box.Sizes[dim], box.Strides[dim] = v.all.sizes[s.loop], shaped.Static(s.stride)
			}
		}
		base, at = linalg.NewSlice(b, base, box, box.Shape()), make([]shaped.Mixed, len(a))
	}
	return v.all.only(loops).read(b, base, at, a.dims(loops), arith.Zero(b, base.Type().Elem()))
}

// store returns the array that holds value afterwards.
func (v *vectorizer) store(value, base *ir.Value, a access, loops []int) *ir.Value {
	b, at := v.b, a.offsets(v.b)
	switch {
	case len(loops) > 0:
		return v.all.only(loops).write(b, v.spread(value, loops), base, at, a.dims(loops))
	case base.Type().IsTensor():
		return tensor.NewInsert(b, value, base, emitAll(b, at)...)
	}
	memref.NewStore(b, value, base, emitAll(b, at)...)
	return base
}

// gather reads an element of base for each lane. It makes base flat first, as a gather follows no strides but the last.
func (v *vectorizer) gather(base *ir.Value, indices []*ir.Value) (*ir.Value, error) {
	b, all, t := v.b, v.all.only(v.wide), base.Type()
	if len(v.wide) == 0 {
		a := access{}
		for _, index := range indices {
			a = append(a, subscript{offset: linear.Atom(index)})
		}
		return v.load(base, a, nil), nil
	}
	if strides, _, _ := t.Strides(); t.IsMemRef() && t.Layout() != nil && !slices.Equal(strides, []int64{1}) {
		return nil, fmt.Errorf("it gathers from %v, whose elements are not contiguous", t)
	}
	place := v.spread(indices[0], v.wide)
	for dim, index := range indices[1:] {
		place = arith.Binary(b, arith.MulI, place, v.spread(linalg.Size(b, base, dim+1).Emit(b), v.wide))
		place = arith.Binary(b, arith.AddI, place, v.spread(index, v.wide))
	}
	if t.Rank() > 1 {
		base = collapse(b, base, consecutive(t.Rank()))
	}
	result := all.of(t.Elem())
	return b.NewGrouped(vector.Gather, []*ir.Type{result}, []*ir.Value{base}, []*ir.Value{arith.Idx(b, 0)},
		[]*ir.Value{place}, []*ir.Value{all.mask(b)}, []*ir.Value{arith.Zero(b, result)}).Result(0), nil
}
