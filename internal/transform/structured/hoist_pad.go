package structured

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

const transposeSyntax = "{?}, transpose by {ints transpose}{/} {attrs} : {functype}"

var _ = define(rewriter{
	name: "hoist_pad", syntax: "{target} by {int num_loops i64} loops" + transposeSyntax,
	run: func(s *step) error {
		loops := loopsAround(s.target, s.Op.IntAttr("num_loops"))
		if s.target.Is(tensor.Pad) && len(s.list("transpose")) == 0 {
			pad := s.target
			for _, loop := range slices.Backward(loops) {
				if next := carryPadded(pad, loop); next != nil {
					pad = next
				}
			}
			if pad != s.target {
				s.AddOps(0, pad)
				return nil
			}
		}
		p, err := s.packing(loops)
		if err != nil {
			return err
		}
		tile := p.build()
		if len(p.loops) > 0 {
			tile = linalg.NewSlice(s.b, tile, p.box(s.b, ir.Mapping{}), p.shape)
		}
		if p.order != nil {
			tile = newTranspose(s.b, tile, nil, inverse(p.order)).Result(0)
		}
		s.target.ReplaceWith(tile)
		s.AddOps(0, p.copied)
		return nil
	},
})

var _ = define(rewriter{
	name: "hoist_pad.build_packing_loop_nest", operands: "loop:ops", results: "packing_loop:ops", reads: true,
	syntax: "{target} above {loop}" + transposeSyntax,
	run: func(s *step) error {
		loops, above := loopsAround(s.target, linalg.Unbounded), s.Ops(s.Op.Arg(1))
		if len(above) != 1 || !slices.Contains(loops, above[0]) {
			return errors.New("needs one scf.for around the pad")
		}
		p, err := s.packing(loops[slices.Index(loops, above[0]):])
		if err == nil {
			s.AddOps(0, p.build().Op())
		}
		return err
	},
})

// loopsAround returns up to n scf.for ops that directly nest around op, the outermost first.
func loopsAround(op *ir.Op, n int64) (loops []*ir.Op) {
	for op = op.Parent(); op.Is(scf.For) && int64(len(loops)) < n; op = op.Parent() {
		loops = slices.Insert(loops, 0, op)
	}
	return loops
}

// inputsOf returns the operands of op, and what its regions use from outside.
func inputsOf(op *ir.Op) []*ir.Value { return append(op.Args(), op.Captures()...) }

// packing computes a pad ahead of some loops, for all their trips.
type packing struct {
	pad, outermost *ir.Op
	// loops are those on which the pad depends. Each adds a dimension in front.
	loops []*ir.Op
	// order transposes each tile, which then has shape.
	order []int
	shape []int64
	// copied is the pad in the new loops.
	copied *ir.Op
}

func (s *step) packing(loops []*ir.Op) (*packing, error) {
	if !s.target.Is(tensor.Pad) || !s.target.Result(0).Type().IsStatic() || len(loops) == 0 {
		return nil, errors.New("needs a tensor.pad with a static shape, directly inside an scf.for")
	}
	p := &packing{pad: s.target, outermost: loops[0], shape: s.target.Result(0).Type().Shape()}
	if order := s.list("transpose"); len(order) > 0 {
		var err error
		if p.order, err = permutation("its transposition", order, len(p.shape)); err != nil {
			return nil, err
		}
		p.shape = permuted(p.shape, p.order)
	}
	seen := map[*ir.Value]bool{}
	for work := slices.Clone(p.pad.Results()); len(work) > 0; work = work[1:] {
		v := work[0]
		if seen[v] || !v.DefinedIn(p.outermost) {
			continue
		}
		seen[v] = true
		switch loop := v.Block().Parent(); {
		case v.Op() != nil && v.Op().Effects() == ir.Pure:
			work = append(work, inputsOf(v.Op())...)
		case v.Op() == nil && v.Index() == 0 && v.Type() == ir.Index:
			work = append(work, loop.Args()[:3]...)
		default:
			return nil, errors.New("cannot hoist a pad that depends on memory, or on what the loops carry")
		}
	}
	for _, loop := range loops {
		if !seen[loop.Body(0).Arg(0)] {
			continue
		}
		if p.loops = append(p.loops, loop); !invariant(p.outermost, loop.Args()[:3]...) && mostTrips(loop) < 0 {
			return nil, fmt.Errorf("cannot bound the trips of the loop at %v", loop.Loc)
		}
	}
	return p, nil
}

// mostTrips bounds the trips of an scf.for, or returns -1.
func mostTrips(loop *ir.Op) int64 {
	bounds := func(i int) linear.Bounds { return linalg.Bounds(shaped.Dynamic(loop.Arg(i))) }
	if bounds(0).Lo < 0 || bounds(1).Hi >= linalg.Unbounded || bounds(2).Lo < 1 {
		return -1
	}
	return linear.CountTrips(bounds(0).Lo, bounds(1).Hi, bounds(2).Lo)
}

// build returns the tensor of all tiles.
func (p *packing) build() *ir.Value {
	b, m := ir.Before(p.outermost), ir.Mapping{}
	var sizes []shaped.Mixed
	for _, loop := range p.loops {
		trips := shaped.Static(mostTrips(loop))
		if trips.Static < 0 {
			bound := func(i int) *ir.Value { return p.copy(b, loop.Arg(i), m) }
			trips = shaped.Dynamic(linear.Trips(b, bound(0), bound(1), bound(2)))
		}
		sizes = append(sizes, trips)
	}
	return p.fill(b, p.loops, linalg.NewEmpty(b, p.pad.Result(0).Type().Elem(), append(sizes, shaped.Statics(p.shape...)...)), m)
}

func (p *packing) fill(b *ir.Builder, loops []*ir.Op, packed *ir.Value, m ir.Mapping) *ir.Value {
	if len(loops) > 0 {
		bound := func(i int) *ir.Value { return p.copy(b, loops[0].Arg(i), m) }
		return scf.NewFor(b, bound(0), bound(1), bound(2), []*ir.Value{packed}, func(b *ir.Builder, iv *ir.Value, carried []*ir.Value) []*ir.Value {
			m[loops[0].Body(0).Arg(0)] = iv
			return []*ir.Value{p.fill(b, loops[1:], carried[0], m)}
		}).Result(0)
	}
	tile := p.copy(b, p.pad.Result(0), m)
	if p.copied = tile.Op(); p.order != nil {
		tile = newTranspose(b, tile, nil, p.order).Result(0)
	}
	if len(p.loops) == 0 {
		return tile
	}
	return tensor.NewInsertSlice(b, tile, packed, p.box(b, m))
}

// copy computes v anew, with all in the loops that it needs.
func (p *packing) copy(b *ir.Builder, v *ir.Value, m ir.Mapping) *ir.Value {
	if m[v] == nil && v.DefinedIn(p.outermost) {
		for _, input := range inputsOf(v.Op()) {
			p.copy(b, input, m)
		}
		b.Clone(v.Op(), m)
	}
	return m.Get(v)
}

// box returns the place of the current trip's tile.
func (p *packing) box(b *ir.Builder, m ir.Mapping) shaped.Slice {
	offsets := make([]shaped.Mixed, len(p.loops)+len(p.shape))
	for i, loop := range p.loops {
		done := linear.Atom(m.Get(loop.Body(0).Arg(0))).Sub(linear.Atom(m.Get(loop.Arg(0))))
		offsets[i] = shaped.Dynamic(arith.Binary(b, arith.DivUI, done.Emit(b), m.Get(loop.Arg(2))))
	}
	return shaped.Box(offsets, shaped.Statics(append(slices.Repeat([]int64{1}, len(p.loops)), p.shape...)...))
}

// carryPadded makes a loop carry the padded form of what it pads, updates and unpads on each trip. It returns the new pad, or nil.
//
//	for acc { yield insert(unpad(update(pad(extract(acc))))) }    =>    insert(unpad(for padded = pad(extract(acc)) { yield update(padded) }))
func carryPadded(pad, loop *ir.Op) *ir.Op {
	head, source := []*ir.Op{pad}, pad.Arg(0)
	arg := source
	if slice := source.DefinedBy(tensor.ExtractSlice); slice != nil {
		head, arg = []*ir.Op{slice, pad}, slice.Arg(0)
	}
	updated := updateOf(pad.Result(0))
	if low, _ := tensor.Padding(pad); pad.Block() != loop.Body(0) || arg.Op() != nil || arg.Block() != pad.Block() || updated == nil || !allAre(low, 0) {
		return nil
	}
	i, yield := arg.Index()-1, loop.Body(0).Last()
	tail := unpadding(updated, source, arg)
	if result := append([]*ir.Op{updated.Op()}, tail...)[len(tail)]; yield.Arg(i).Op() != result || yield.Arg(i).OnlyUse() == nil ||
		len(tail) == 0 && yield.Arg(i) != updated || (arg != source) != result.Is(tensor.InsertSlice) {
		return nil
	}
	moved := slices.Concat(head, tail)
	for _, v := range []*ir.Value{arg, source} {
		for use := range v.Uses() {
			if !slices.Contains(moved, use.Op) {
				return nil
			}
		}
	}
	var outside []*ir.Value
	for _, op := range moved {
		outside = append(outside, slices.DeleteFunc(inputsOf(op), func(v *ir.Value) bool { return v.Type().IsTensor() })...)
	}
	if !invariant(loop, outside...) {
		return nil
	}
	lift(loop, outside...)
	before, after, result := ir.Before(loop), ir.After(loop), loop.Result(i)
	users, m := slices.Collect(result.Uses()), ir.Mapping{arg: loop.Arg(3 + i), updated: result}
	for _, op := range head {
		before.Clone(op, m)
	}
	padded := m[pad.Result(0)]
	loop.SetArg(3+i, padded)
	result.SetType(padded.Type())
	for _, op := range tail {
		after.Clone(op, m)
	}
	for _, use := range users {
		use.Set(m[yield.Arg(i)])
	}
	yield.SetArg(i, updated)
	pad.Result(0).ReplaceUses(arg)
	for _, op := range slices.Backward(moved) {
		op.Erase()
	}
	arg.SetType(padded.Type())
	return padded.Op()
}

// updateOf returns what becomes of v if it is only the output of one op, or of a loop around one, so that its elements stay apart.
func updateOf(v *ir.Value) *ir.Value {
	use := v.OnlyUse()
	if use == nil || use.Op.Block() != v.Block() {
		return nil
	}
	if s, ok := linalg.AsStructured(use.Op); ok && use.Index >= len(s.Inputs) && len(s.Outputs) == 1 {
		return use.Op.Result(0)
	}
	if i := use.Index - 3; use.Op.Is(scf.For) {
		if inner := updateOf(use.Op.Body(0).Arg(1 + i)); inner == use.Op.Body(0).Last().Arg(i) && inner.OnlyUse() != nil {
			return use.Op.Result(i)
		}
	}
	return nil
}

// unpadding returns the ops that take v back to the shape of source, and then put it in source's place in whole.
func unpadding(v, source, whole *ir.Value) (ops []*ir.Op) {
	steps := []func(op *ir.Op) bool{
		func(op *ir.Op) bool { return op.Is(tensor.ExtractSlice) && isWhole(shaped.SliceOf(op), source) },
		func(op *ir.Op) bool {
			return (op.Is(bufferization.MaterializeInDestination) || op.Name() == "linalg.copy") && op.Arg(1) == source
		},
		func(op *ir.Op) bool {
			return op.Is(tensor.InsertSlice) && op.Arg(1) == whole && whole != source && shaped.SliceOf(op).Equal(shaped.SliceOf(source.Op()))
		},
	}
	for _, fits := range steps {
		if use := v.OnlyUse(); use != nil && use.Index == 0 && use.Op.Block() == v.Block() && fits(use.Op) {
			ops, v = append(ops, use.Op), use.Op.Result(0)
		}
	}
	return ops
}

// isWhole reports whether box starts at zero and has the sizes of v.
func isWhole(box shaped.Slice, v *ir.Value) bool {
	if len(box.Sizes) != v.Type().Rank() {
		return false
	}
	for dim, size := range box.Sizes {
		if !linalg.SameSize(size, v, dim) {
			return false
		}
	}
	return allAre(box.Offsets, 0) && allAre(box.Strides, 1)
}

var _ = define(rewriter{
	name: "transform.tensor.make_loop_independent", ints: "num_loops",
	run: func(s *step) error {
		loops := loopsAround(s.target, s.Op.IntAttr("num_loops"))
		if !s.target.Is(tensor.Empty, tensor.Pad) || len(loops) == 0 || int64(len(loops)) < s.Op.IntAttr("num_loops") {
			return errors.New("needs a tensor.empty or a tensor.pad, inside as many scf.for ops as it names")
		}
		var low []shaped.Mixed
		given, sizes := linalg.Sizes(s.b, s.target.Result(0)), linalg.Sizes(s.b, s.target.Result(0))
		if t, _ := linalg.AsTileable(s.target); s.target.Is(tensor.Pad) {
			low, given = tensor.Padding(s.target)
			sizes = linalg.Sizes(s.b, t.Dests(s.b)[0])
		}
		bounds := slices.Clone(given)
		for i, m := range slices.Concat(given, low) {
			if m.Value == nil || invariant(loops[0], m.Value) {
				continue
			}
			if i >= len(given) || bounding(m) == m {
				return errors.New("cannot find a bound that is the same on all trips")
			}
			bounds[i] = bounding(m)
		}
		if slices.Equal(bounds, given) {
			s.AddOps(0, s.target)
			return nil
		}
		larger := linalg.NewEmpty(s.b, s.target.Result(0).Type().Elem(), bounds)
		if s.target.Is(tensor.Pad) {
			value := uniformPadding(s.b, s.target)
			if value == nil {
				return errors.New("needs a pad with one padding value")
			}
			unknown := slices.Repeat([]int64{ir.Dynamic}, len(low))
			larger = linalg.NewPad(s.b, s.target.Arg(0), low, bounds, unknown, func(*ir.Builder, []*ir.Value) *ir.Value { return value }).Result(0)
		}
		part := corner(s.b, larger, sizes)
		s.target.ReplaceWith(part)
		s.AddOps(0, part.Op())
		return nil
	},
})
