package tile

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// pending is a value that is to be stored if its guards hold, and that of its column.
type pending struct {
	value  *ir.Value
	guards []*guard
	// column is its place in the loop that walks along the buffer's rows, if there is one, and columns is the size of that loop.
	column  coord
	columns linear.Expr
}

// store is an aligned run of elements.
type store struct {
	stream *stream
	offset int64
	first  pending
	values []*ir.Value
	// ragged is set if the row may start or end within the run.
	ragged bool
}

func (st store) guards() []*guard {
	if st.ragged || st.first.column.guard == nil {
		return st.first.guards
	}
	return append(slices.Clip(st.first.guards), st.first.column.guard)
}

// flush stores what the streams of a scope have held back, with one scf.if for each set of guards.
func (e *emitter) flush(sc *scope) {
	var keys []string
	batches := map[string][]store{}
	for _, s := range sc.streams {
		delete(e.streams, s.key)
		if len(s.written) == 0 || !e.mustStore(s) {
			continue
		}
		for offsets := slices.Sorted(maps.Keys(s.written)); len(offsets) > 0; {
			st := e.widest(s, offsets[0])
			offsets = offsets[len(st.values):]
			var key []byte
			for _, g := range st.guards() {
				key = binary.AppendVarint(key, int64(g.id))
			}
			if batches[string(key)] == nil {
				keys = append(keys, string(key))
			}
			batches[string(key)] = append(batches[string(key)], st)
			s.over(int64(len(st.values))) // outside the conditions, where all can use it
		}
	}
	for _, key := range keys {
		onlyIf(sc.b, condition(sc.b, batches[key][0].guards()), func(b *ir.Builder) {
			for _, st := range batches[key] {
				st.emit(b)
			}
		})
	}
}

// onlyIf emits code under a condition, which may be nil.
func onlyIf(b *ir.Builder, cond *ir.Value, emit func(b *ir.Builder)) {
	if cond == nil {
		emit(b)
		return
	}
	scf.NewIf(b, cond, func(b *ir.Builder) []*ir.Value {
		emit(b)
		return nil
	}, nil)
}

// mustStore reports whether anything will look for the values of a stream in memory.
func (e *emitter) mustStore(s *stream) bool {
	if !e.k.Temporary(s.root) {
		return true
	}
	return s.home.inner && e.online == nil && !slices.ContainsFunc(e.recomputed, func(stage *kernel.Stage) bool {
		return slices.ContainsFunc(stage.Accesses(), func(a *kernel.Access) bool { return a.Write && a.Root == s.root })
	})
}

// widest returns the widest store that can start at offset.
func (e *emitter) widest(s *stream, offset int64) store {
	first := s.written[offset]
	for size := schedule.StoreWidth(first.value.Type(), e.target); size >= schedule.LeastStore(first.value.Type()); size /= 2 {
		st, oneRow := store{stream: s, offset: offset, first: first}, true
		for i := range size {
			if p, ok := s.written[offset+i]; ok && slices.Equal(p.guards, first.guards) {
				st.values = append(st.values, p.value)
				st.ragged = st.ragged || p.column.guard != first.column.guard
				oneRow = oneRow && p.column.at.Equal(first.column.at.Plus(i))
			}
		}
		if int64(len(st.values)) == size && s.base.Plus(offset).MultipleOf(size) && (oneRow || !st.ragged) {
			return st
		}
	}
	return store{stream: s, offset: offset, first: first, values: []*ir.Value{first.value}}
}

func (st store) emit(b *ir.Builder) {
	s, size := st.stream, int64(len(st.values))
	index := linear.Atom(s.at(b, size, st.offset)).Scale(size)
	whole := func(b *ir.Builder) {
		if size == 1 {
			s.mark(memref.NewStore(b, st.values[0], s.flat, index.Emit(b)))
			return
		}
		alignTo(s.mark(vector.NewStore(b, vector.NewFromElements(b, st.values...), s.flat, index.Emit(b))), size*int64(s.flat.Type().Elem().Bytes()))
	}
	if !st.ragged {
		whole(b)
		return
	}
	// The unsigned comparison also rejects columns before the first.
	inRow := func(b *ir.Builder, i linear.Expr) *ir.Value {
		return arith.Compare(b, arith.ULT, st.first.column.at.Add(i).Emit(b), st.first.columns.Emit(b))
	}
	starts, ends := inRow(b, linear.Const(0)), inRow(b, linear.Const(size-1))
	onlyIf(b, arith.Binary(b, arith.AndI, starts, ends), whole)

	// Drivers that run both sides of every condition still leave a loop early, so the rare case is a loop.
	column := st.first.column.at
	touches := arith.Compare(b, arith.ULT, column.Plus(size-1).Emit(b), st.first.columns.Plus(size-1).Emit(b))
	partly := arith.Binary(b, arith.XOrI, touches, arith.Binary(b, arith.AndI, starts, ends))
	trips := arith.Choose(b, partly, arith.Idx(b, size), arith.Idx(b, 0))
	scf.NewFor(b, arith.Idx(b, 0), trips, arith.Idx(b, 1), st.values, func(b *ir.Builder, i *ir.Value, values []*ir.Value) []*ir.Value {
		onlyIf(b, inRow(b, linear.Atom(i)), func(b *ir.Builder) {
			s.mark(memref.NewStore(b, values[0], s.flat, index.Add(linear.Atom(i)).Emit(b)))
		})
		return slices.Concat(values[1:], values[:1])
	})
}
