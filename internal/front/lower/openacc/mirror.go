package openacc

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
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

// sides gives each buffer of the host that a clause names a second one, which stands for the device's memory.
type sides struct {
	toDevice, toHost, toNumber mirror
	buffers                    []*pair
	pairs                      map[*ir.Value]*pair // by either buffer
}

// pair is the two buffers of a variable, and what could show that they are two.
type pair struct {
	host, device *ir.Value
	copies       []*ir.Op
	// The host's accesses count while the variable is present. lost means that it may cease to be without being copied out.
	hostRead, hostWritten, deviceWritten, lost bool
}

func newSides() *sides {
	s := &sides{pairs: map[*ir.Value]*pair{}}
	s.toDevice = mirror{made: map[*ir.Value]*ir.Value{}, of: func(buffer *ir.Value) *ir.Value { return s.pairOf(buffer).device }}
	s.toHost = mirror{made: map[*ir.Value]*ir.Value{}, of: func(buffer *ir.Value) *ir.Value {
		if p := s.pairs[buffer]; p != nil {
			return p.host
		}
		return buffer
	}}
	s.toNumber = mirror{made: map[*ir.Value]*ir.Value{}, numbers: true, of: func(buffer *ir.Value) *ir.Value {
		return arith.Idx(linear.AfterDefinition(buffer), int64(slices.Index(s.buffers, s.pairOf(buffer))))
	}}
	return s
}

// device returns the device's counterpart of a memref of the host.
func (s *sides) device(host *ir.Value) *ir.Value {
	v := s.toDevice.get(host)
	s.toHost.made[v] = host
	return v
}

func (s *sides) pairOf(buffer *ir.Value) *pair {
	if s.pairs[buffer] == nil {
		p := &pair{host: buffer, device: allocLike(linear.AfterDefinition(buffer), buffer)}
		s.pairs[buffer], s.pairs[base(p.device)], s.buffers = p, p, append(s.buffers, p)
	}
	return s.pairs[buffer]
}

// each calls f for the pairs of the buffers in which v may lie.
func (s *sides) each(v *ir.Value, f func(p *pair)) {
	for _, buffer := range origins(v) {
		f(s.pairOf(buffer))
	}
}

func allocLike(b *ir.Builder, v *ir.Value) *ir.Value {
	t := v.Type()
	sizes := build.DynamicSizes(t, func(d int) *ir.Value { return memref.Size(b, v, d) })
	strides, offset, strided := t.Strides()
	switch {
	case t.Layout() == nil || strided && !slices.Contains(append(strides, offset), ir.Dynamic):
		return memref.NewAlloc(b, t, sizes...)
	case memref.CanCast(t.WithLayout(nil), t):
		return b.Value(memref.Cast, t, memref.NewAlloc(b, t.WithLayout(nil), sizes...))
	}
	panic(b.Loc.Errorf("a data clause cannot take a buffer of type %v: its layout is neither row-major nor static strides", t))
}

// unite makes one buffer of each pair for which no program could tell, and drops the copies between them.
func (s *sides) unite() {
	// A copy between chosen buffers belongs to several pairs, and can only go if all are united.
	apart := map[*ir.Op]bool{}
	seen := func(p *pair) bool {
		return p.hostWritten || p.deviceWritten && (p.hostRead || p.lost) || slices.ContainsFunc(p.copies, func(op *ir.Op) bool { return apart[op] })
	}
	for before := -1; before < len(apart); {
		before = len(apart)
		for _, p := range s.buffers {
			if seen(p) {
				for _, op := range p.copies {
					apart[op] = true
				}
			}
		}
	}
	for _, p := range s.buffers {
		if !seen(p) {
			for _, op := range p.copies {
				op.Erase()
			}
			p.device.ReplaceUses(p.host)
		}
	}
}
