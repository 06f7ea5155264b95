package openacc

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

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
