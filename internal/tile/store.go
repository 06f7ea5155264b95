package tile

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/kernel"
	"github.com/spvgen/spvgen/internal/linear"
	"github.com/spvgen/spvgen/internal/schedule"
	"github.com/spvgen/spvgen/ir"
)

// pending is a value that is to be stored if its guards hold.
type pending struct {
	value  *ir.Value
	guards []*guard
}

// store is an aligned run of elements.
type store struct {
	stream *stream
	offset int64
	values []*ir.Value
}

// flush stores what the streams of a scope have held back, with one scf.if for each set of guards.
func (e *emitter) flush(sc *scope) {
	type batch struct {
		guards []*guard
		stores []store
	}
	var batches []*batch
	byGuards := map[string]*batch{}
	for _, s := range sc.streams {
		delete(e.streams, s.key)
		if len(s.written) == 0 || !e.mustStore(s) {
			continue
		}
		offsets := slices.Sorted(maps.Keys(s.written))
		for len(offsets) > 0 {
			st, guards := e.widest(s, offsets[0]), s.written[offsets[0]].guards
			offsets = offsets[len(st.values):]
			var key []byte
			for _, g := range guards {
				key = binary.AppendVarint(key, int64(g.id))
			}
			if byGuards[string(key)] == nil {
				byGuards[string(key)] = &batch{guards: guards}
				batches = append(batches, byGuards[string(key)])
			}
			byGuards[string(key)].stores = append(byGuards[string(key)].stores, st)
			s.over(int64(len(st.values))) // outside the conditions, where all can use it
		}
	}
	for _, batch := range batches {
		emit := func(b *ir.Builder) []*ir.Value {
			for _, st := range batch.stores {
				st.emit(b)
			}
			return nil
		}
		if len(batch.guards) == 0 {
			emit(sc.b)
		} else {
			scf.NewIf(sc.b, condition(sc.b, batch.guards), emit, nil)
		}
	}
}

// mustStore reports whether anything will look for the values of a stream in memory.
func (e *emitter) mustStore(s *stream) bool {
	if !e.k.Temporary(s.root) {
		return true
	}
	return s.home.inner && !slices.ContainsFunc(e.recomputed, func(stage *kernel.Stage) bool {
		return slices.ContainsFunc(stage.Accesses(), func(a *kernel.Access) bool { return a.Write && a.Root == s.root })
	})
}

// widest returns the widest store that can start at offset.
func (e *emitter) widest(s *stream, offset int64) store {
	first := s.written[offset]
	for size := schedule.StoreWidth(first.value.Type(), e.target); size >= width; size /= 2 {
		st := store{stream: s, offset: offset}
		for i := range size {
			if p, ok := s.written[offset+i]; ok && slices.Equal(p.guards, first.guards) {
				st.values = append(st.values, p.value)
			}
		}
		if int64(len(st.values)) == size && s.base.Plus(offset).MultipleOf(size) {
			return st
		}
	}
	return store{s, offset, []*ir.Value{first.value}}
}

func (st store) emit(b *ir.Builder) {
	size := int64(len(st.values))
	index := linear.Atom(st.stream.at(b, size, st.offset)).Scale(size).Emit(b)
	if size == 1 {
		memref.NewStore(b, st.values[0], st.stream.flat, index)
		return
	}
	vector.NewStore(b, vector.NewFromElements(b, st.values...), st.stream.flat, index).SetAttr("alignment", ir.IntAttr(ir.I64, size*4))
}
