package openacc

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// base returns the memref that v shows a part of, on whichever side.
func base(v *ir.Value) *ir.Value {
	for view.IsView(v) || acc.IsEntry(v.Op()) && !acc.IsPrivate(v.Op()) {
		v = v.Op().Arg(0)
	}
	return v
}

// origins returns the buffers in which v may lie.
func origins(v *ir.Value) (buffers []*ir.Value) {
	seen := map[*ir.Value]bool{}
	for work := []*ir.Value{v}; len(work) > 0; work = work[1:] {
		if v := base(work[0]); !seen[v] {
			seen[v] = true
			from := view.Choices(v)
			if work = append(work, from...); from == nil {
				buffers = append(buffers, v)
			}
		}
	}
	return buffers
}

// mirror repeats, for a counterpart of each buffer, the views and choices that lead from buffers to a memref.
type mirror struct {
	of func(buffer *ir.Value) *ir.Value
	// numbers is set if the counterparts are indices, which have no views.
	numbers bool
	made    map[*ir.Value]*ir.Value
}

func (m *mirror) get(v *ir.Value) *ir.Value {
	if m.made[v] == nil {
		m.made[v] = m.make(v)
	}
	return m.made[v]
}

func (m *mirror) make(v *ir.Value) *ir.Value {
	op, s, t := v.Op(), scf.SlotOf(v), v.Type()
	if m.numbers {
		t = ir.Index
	}
	switch {
	case acc.IsEntry(op) && !acc.IsPrivate(op), m.numbers && view.IsView(v):
		return m.get(op.Arg(0))
	case view.IsView(v):
		if source := m.get(op.Arg(0)); source != op.Arg(0) {
			return ir.After(op).Clone(op, ir.Mapping{op.Arg(0): source}).Result(0)
		}
		return v
	case view.Choices(v) == nil:
		return m.of(v)
	case !slices.ContainsFunc(origins(v), func(buffer *ir.Value) bool { return m.get(buffer) != buffer }):
		return v
	case op.Is(arith.Select):
		x, y := m.get(op.Arg(1)), m.get(op.Arg(2))
		return ir.After(op).Value(arith.Select, t, op.Arg(0), x, y)
	}
	for _, w := range s.Values {
		if owner := w.Op(); owner != nil {
			owner.AddResults(t)
			m.made[w] = owner.Result(owner.NumResults() - 1)
		} else {
			m.made[w] = w.Block().AddArg(t)
		}
	}
	// All places are taken before any is filled, since a loop's feeds may add slots of their own.
	var places []int
	for _, feed := range s.Feeds {
		places = append(places, feed.Op.NumArgs())
		feed.Op.AddArgs(feed.Op.Arg(feed.Index))
	}
	for i, feed := range s.Feeds {
		feed.Op.SetArg(places[i], m.get(feed.Op.Arg(feed.Index)))
	}
	return m.made[v]
}
