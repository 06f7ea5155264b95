package structured

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/transform"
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
			tile = newTranspose(s.b, tile, nil, perm.Inverse(p.order)).Result(0)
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

// packing computes a pad ahead of some loops, for all their trips.
type packing struct {
	pad, outermost *ir.Op
	// loops are those on which the pad depends. Each adds a dimension in front.
	loops []*ir.Op
	// skipping are the other loops that may have no trips, in which case the pad must not run.
	skipping []*ir.Op
	// order transposes each tile, which then has shape.
	order []int
	shape []int64
	// needed has the values in the loops that are computed anew.
	needed map[*ir.Value]bool
	// copied is the pad in the new loops.
	copied *ir.Op
}

func (s *step) packing(loops []*ir.Op) (*packing, error) {
	if !s.target.Is(tensor.Pad) || !s.target.Result(0).Type().IsStatic() || len(loops) == 0 {
		return nil, errors.New("needs a tensor.pad with a static shape, directly inside an scf.for")
	}
	p := &packing{pad: s.target, outermost: loops[0], needed: map[*ir.Value]bool{}, shape: s.target.Result(0).Type().Shape()}
	if order := s.list("transpose"); len(order) > 0 {
		var err error
		if p.order, err = permutation("its transposition", order, len(p.shape)); err != nil {
			return nil, err
		}
		p.shape = perm.Pick(p.shape, p.order)
	}
	mayFail, err := p.need(p.pad.Results())
	for _, loop := range slices.Backward(loops) {
		if err == nil && mayFail && !p.needed[loop.Body(0).Arg(0)] && !transform.Runs(loop) {
			p.skipping = slices.Insert(p.skipping, 0, loop)
			_, err = p.need(loop.Args()[:2])
		}
	}
	if err != nil {
		return nil, err
	}
	for _, loop := range loops {
		if !p.needed[loop.Body(0).Arg(0)] {
			continue
		}
		if p.loops = append(p.loops, loop); !invariant(p.outermost, loop.Args()[:3]...) && mostTrips(loop) < 0 {
			return nil, fmt.Errorf("cannot bound the trips of the loop at %v", loop.Loc)
		}
	}
	return p, nil
}

// need notes what it takes to compute some values, and reports whether any of that may fail.
func (p *packing) need(work []*ir.Value) (mayFail bool, err error) {
	for ; len(work) > 0; work = work[1:] {
		v := work[0]
		if p.needed[v] || !v.DefinedIn(p.outermost) {
			continue
		}
		p.needed[v] = true
		switch loop := v.Block().Parent(); {
		case v.Op() != nil && v.Op().Effects() == ir.Pure:
			work, mayFail = slices.Concat(work, v.Op().Inputs()), mayFail || transform.MayFail(v.Op())
		case v.Op() == nil && v.Index() == 0 && v.Type() == ir.Index:
			work = slices.Concat(work, loop.Args()[:3])
		default:
			return false, errors.New("cannot hoist a pad that depends on memory, or on what the loops carry")
		}
	}
	return mayFail, nil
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
	return p.fill(b, p.loops, tensor.EmptyOf(b, p.pad.Result(0).Type().Elem(), append(sizes, shaped.Statics(p.shape...)...)), m)
}

func (p *packing) fill(b *ir.Builder, loops []*ir.Op, packed *ir.Value, m ir.Mapping) *ir.Value {
	if len(loops) > 0 {
		bound := func(i int) *ir.Value { return p.copy(b, loops[0].Arg(i), m) }
		return scf.NewFor(b, bound(0), bound(1), bound(2), []*ir.Value{packed}, func(b *ir.Builder, iv *ir.Value, carried []*ir.Value) []*ir.Value {
			m[loops[0].Body(0).Arg(0)] = iv
			return []*ir.Value{p.fill(b, loops[1:], carried[0], m)}
		}).Result(0)
	}
	return p.add(b, p.skipping, packed, m)
}

// add puts the current tile in packed, unless one of skipping has no trips.
func (p *packing) add(b *ir.Builder, skipping []*ir.Op, packed *ir.Value, m ir.Mapping) *ir.Value {
	if len(skipping) > 0 {
		p.copy(b, skipping[0].Arg(0), m)
		p.copy(b, skipping[0].Arg(1), m)
		return scf.NewIf(b, transform.HasTrips(b, skipping[0], m),
			func(b *ir.Builder) []*ir.Value { return []*ir.Value{p.add(b, skipping[1:], packed, m)} },
			func(*ir.Builder) []*ir.Value { return []*ir.Value{packed} }).Result(0)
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
		for _, input := range v.Op().Inputs() {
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
