package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/memref"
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
	block, tiled := t.Op.Block(), t.independent(nil)
	Fusion{Accept: func(v *ir.Value) bool {
		p, ok := AsStructured(v.Op())
		return ok && len(p.Outputs) == 1 && p.Op.Block() == block && (len(elementUses(v)) == 1 || p.Kind() == KindFill)
	}}.Run(tiled)
	t.rest(tiled)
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
	t.rest(t.independent(func(b *ir.Builder, _ []*ir.Value, spans []*Span) (last Piece) {
		for _, m := range slices.Backward(group) {
			tile := make([]*Span, len(m.follows))
			for loop, leader := range m.follows {
				if leader >= 0 {
					tile[loop] = spans[leader]
				}
			}
			last = m.Tile(b, m.Outputs, tile)
		}
		return last
	}))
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
		if m.follows[loop] = cut[d]; cut[d] >= 0 && (!p.Separates(loop) || !p.sliceable(loop)) {
			return m, false
		}
	}
	return m, projected
}

func isAllocation(op *ir.Op) bool { return op.Is(memref.Alloc, memref.Alloca, memref.GetGlobal) }
