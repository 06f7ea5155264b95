package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/ir"
)

// TileAndFuse is [Tile], but each tile first computes the parts of its operands that it needs, so that the
// ops that produced them whole go away. Reduction loops are tiled inside, around the consumer alone.
//
// On tensors it takes the producers that have no other use, and fills. On memrefs it takes the ops just before
// the consumer, for as long as the tiles depend on nothing but the same tile of the ops before.
func TileAndFuse(root *ir.Op, t Tiling) error {
	return t.apply(root, func(t *tiler) {
		switch {
		case len(t.independentLoops()) == 0:
			t.run()
		case t.Op.NumResults() > 0:
			t.fuseTensors()
		default:
			t.fuseBuffers()
		}
	})
}

func (t *tiler) fuseTensors() {
	// The loops start from the tensor that the first producer of each output updates.
	dests := slices.Clone(t.Outputs)
	for i := range dests {
		if _, projected := t.Maps[len(t.Inputs)+i].Projected(); projected {
			for p := t.fusable(dests[i]); p != nil; p = t.fusable(dests[i]) {
				dests[i] = p.Outputs[0]
			}
		}
	}
	origins, producers := slices.Clone(dests), t.Operands()
	t.independentFirst(dests, func(b *ir.Builder, dests []*ir.Value) *ir.Op {
		parts := t.Operands()
		for i := range parts {
			if output := i - len(t.Inputs); output >= 0 {
				parts[i] = t.produce(b, t.Structured, i, t.tile, &carried{origins[output], dests[output]})
			} else {
				parts[i] = t.produce(b, t.Structured, i, t.tile, nil)
			}
		}
		return t.cloneOn(b, parts, t.tile)
	})
	eraseUnused(producers)
}

// carried says which value stands, inside the loops, for the tensor that they start from.
type carried struct{ origin, current *ir.Value }

// fusable returns the op that makes v, if any box of v can be computed alone in the loops.
func (t *tiler) fusable(v *ir.Value) *Structured {
	p, ok := AsStructured(v.Op())
	if !ok || len(p.Outputs) != 1 || p.Op.Block() != t.Op.Block() || !p.reorderable(t.views) || !p.movable() {
		return nil
	}
	if v.OnlyUse() == nil && p.Kind() != KindFill {
		return nil
	}
	loops, projected := p.Maps[len(p.Inputs)].Projected()
	if !projected || slices.ContainsFunc(loops, func(loop int) bool { return !p.sliceable(loop) }) {
		return nil
	}
	return p
}

// produce returns the part of an operand of s that a tile reaches, and computes it in place if it can.
func (t *tiler) produce(b *ir.Builder, s *Structured, operand int, tile []*span, dest *carried) *ir.Value {
	v := s.Op.Arg(operand)
	if dest != nil && v == dest.origin {
		return s.part(b, operand, dest.current, tile)
	}
	p := t.fusable(v)
	if p == nil || !s.cutsOperand(operand, tile) {
		return s.part(b, operand, v, tile)
	}
	box, own := s.box(b, operand, v, tile), make([]*span, len(p.Iterators))
	loops, _ := p.Maps[len(p.Inputs)].Projected()
	for dim, e := range s.Maps[operand].Results {
		if cuts(tile, e) {
			own[loops[dim]] = &span{box.Offsets[dim], box.Sizes[dim]}
		}
	}
	parts := make([]*ir.Value, p.Op.NumArgs())
	for i := range p.Inputs {
		parts[i] = t.produce(b, p, i, own, nil)
	}
	parts[len(p.Inputs)] = t.produce(b, p, len(p.Inputs), own, dest)
	return p.cloneOn(b, parts, own).Result(0)
}

// eraseUnused erases the structured ops that made values, and their producers in turn, if nothing uses them now.
func eraseUnused(values []*ir.Value) {
	for _, v := range values {
		if op := v.Op(); op != nil && op.Block() != nil && op.Unused() && op.Effects() == ir.Pure {
			if _, ok := op.Def.Info.(indexer); ok {
				operands := op.Args()
				op.Erase()
				eraseUnused(operands)
			}
		}
	}
}

// member is an op on memrefs that runs in the consumer's loops.
type member struct {
	*Structured
	// follows has, for each loop of the op, the consumer's tiled loop whose span it takes, or -1.
	follows []int
}

func (t *tiler) fuseBuffers() {
	loops := t.independentLoops()
	consumer := member{t.Structured, slices.Repeat([]int{-1}, len(t.Iterators))}
	for _, loop := range loops {
		consumer.follows[loop] = loop
	}
	group := []member{consumer}
	for op := t.Op.Prev(); op != nil && len(group) < maxFusedOperands; op = op.Prev() {
		if op.Effects() == ir.Pure || isAllocation(op) {
			continue
		}
		p, ok := AsStructured(op)
		if !ok || !p.reorderable(t.views) || !p.movable() {
			break
		}
		m, ok := join(p, group, len(loops), t.views)
		if !ok {
			break
		}
		group = append(group, m)
	}
	t.independentFirst(t.Outputs, func(b *ir.Builder, _ []*ir.Value) (last *ir.Op) {
		for _, m := range slices.Backward(group) {
			tile := make([]*span, len(m.follows))
			for loop, leader := range m.follows {
				if leader >= 0 {
					tile[loop] = t.tile[leader]
				}
			}
			last = m.sliced(b, m.Outputs, tile)
		}
		return last
	})
	for _, m := range group[1:] {
		m.Op.Erase()
	}
}

// partition returns, for each dimension of an operand, the tiled loop that cuts it, or -1.
// It returns nil unless each element is in exactly one tile of the given number of loops.
func (m member) partition(operand, loops int) []int {
	if operand >= m.Op.NumArgs() {
		return nil
	}
	dims, projected := m.Maps[operand].Projected()
	for d, loop := range dims {
		if dims[d] = m.follows[loop]; dims[d] >= 0 {
			loops--
		}
	}
	if !projected || loops != 0 {
		return nil
	}
	return dims
}

// join tiles p like the buffer by which the group depends on it, if each tile then touches only its own part of all that they share.
func join(p *Structured, group []member, loops int, views *view.Cache) (m member, ok bool) {
	for _, other := range group {
		for _, d := range conflicts(p, other.Structured, views) {
			cut := other.partition(d.ToOperand, loops)
			if cut == nil || d.FromOperand >= p.Op.NumArgs() || p.Op.Arg(d.FromOperand) != other.Op.Arg(d.ToOperand) {
				return m, false
			}
			if !ok {
				if m, ok = following(p, d.FromOperand, cut); !ok {
					return m, false
				}
			}
			if !slices.Equal(m.partition(d.FromOperand, loops), cut) {
				return m, false
			}
		}
	}
	return m, ok
}

// following returns p with the loops that index an operand tiled as cut says.
func following(p *Structured, operand int, cut []int) (member, bool) {
	m := member{p, slices.Repeat([]int{-1}, len(p.Iterators))}
	loops, projected := p.Maps[operand].Projected()
	for d, loop := range loops {
		if m.follows[loop] = cut[d]; cut[d] >= 0 && (!p.separates(loop) || !p.sliceable(loop)) {
			return m, false
		}
	}
	return m, projected
}
