package golang

import (
	"go/types"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// place is where a value is kept: among the cells of a *variable, or the elements of a memref.
// The base is nil behind a check that always fails.
type place struct {
	base leaf
	at   *ir.Value
	typ  types.Type
}

func (t *translator) placeOf(v *variable) place {
	if v.buffer != nil {
		return place{v.buffer, t.index(0), v.typ}
	}
	return place{v, t.index(0), v.typ}
}

// stride returns the cells or the elements that a type takes in a base.
func (t *translator) stride(base leaf, typ types.Type) int64 {
	if buffer, ok := base.(*ir.Value); ok {
		return t.layout(typ).bytes / int64(buffer.Type().Elem().Bytes())
	}
	return t.layout(typ).leaves
}

func (t *translator) field(p place, i int) place {
	fields, offset := slices.Collect(p.typ.Underlying().(*types.Struct).Fields()), int64(0)
	t.layout(p.typ)
	if buffer, ok := p.base.(*ir.Value); ok {
		offset = sizes.Offsetsof(fields)[i] / int64(buffer.Type().Elem().Bytes())
	} else {
		for _, f := range fields[:i] {
			offset += t.layout(f.Type()).leaves
		}
	}
	return place{p.base, t.offset(p.at, t.index(1), offset), fields[i].Type()}
}

// span is the elements of an array or a slice.
type span struct {
	first    place
	len, cap *ir.Value
}

func (t *translator) arraySpan(p place) span {
	a := p.typ.Underlying().(*types.Array)
	return span{place{p.base, p.at, a.Elem()}, t.index(a.Len()), t.index(a.Len())}
}

func sliceSpan(v value, typ types.Type) span {
	return span{place{v[baseLeaf], v.scalar(atLeaf), typ.Underlying().(*types.Slice).Elem()}, v.scalar(lenLeaf), v.scalar(capLeaf)}
}

func (s span) slice() value { return value{s.first.base, s.first.at, s.len, s.cap} }

// element does not check i.
func (t *translator) element(s span, i *ir.Value) place {
	if _, inCells := s.first.base.(*variable); inCells && i.Constant() != nil {
		t.known++
	}
	return place{s.first.base, t.offset(s.first.at, i, t.stride(s.first.base, s.first.typ)), s.first.typ}
}

func (t *translator) pointerTo(p place) value { return value{p.base, p.at, t.truth(true)} }

func (t *translator) follow(pointer value, typ types.Type) place {
	t.check(pointer.scalar(lenLeaf), "nil pointer dereference")
	return place{pointer[baseLeaf], pointer.scalar(atLeaf), typ.Underlying().(*types.Pointer).Elem()}
}

// through follows the pointer at p, if there is one.
func (t *translator) through(p place) place {
	if _, ok := p.typ.Underlying().(*types.Pointer); ok {
		return t.follow(t.load(p), p.typ)
	}
	return p
}

func (t *translator) load(p place) value {
	switch base := p.base.(type) {
	case *ir.Value:
		return t.loadFrom(base, p)
	case *variable:
		var v value
		for _, start := range t.starts(base, p) {
			cells, first := base.cells[start:][:t.count(p.typ)], v == nil
			if first {
				v = make(value, len(cells))
			}
			here := t.compare(arith.EQ, p.at, t.index(start))
			for i, c := range cells {
				if first {
					v[i] = c.leaf
				} else {
					v[i] = t.merge(here, c.leaf, v[i])
				}
			}
		}
		if v != nil {
			return v
		}
	}
	return t.zero(p.typ)
}

func (t *translator) store(p place, v value) {
	switch base := p.base.(type) {
	case *ir.Value:
		t.storeIn(base, p, v)
	case *variable:
		if t.crossesParallel(base.home) && len(v) > 0 && (!hasArray(base.typ) || !t.spill(base)) {
			panic(t.refuse("this writes to a variable that all trips of the parallel loop share, which is a data race; " +
				"use gpu.Sum, gpu.Reduce or an atomic function, or give each trip an element of a slice"))
		}
		starts, v := t.starts(base, p), t.spelled(v)
		for _, start := range starts {
			here := t.compare(arith.EQ, p.at, t.index(start))
			for i, l := range v {
				if c := &base.cells[start+int64(i)]; len(starts) == 1 {
					t.set(c, l)
				} else {
					t.set(c, t.merge(here, l, c.leaf))
				}
			}
		}
	}
}

func hasArray(typ types.Type) bool {
	switch u := typ.Underlying().(type) {
	case *types.Array:
		return true
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return hasArray(f.Type()) })
	}
	return false
}

// starts returns the cells of v at which p may start. Where they are many, the next attempt has v in memory.
func (t *translator) starts(v *variable, p place) (starts []int64) {
	const mostChoices = 4
	if v.home.closed {
		panic(t.outlives())
	}
	bounds := linear.Atom(p.at).Bounds()
	var visit func(typ types.Type, start int64)
	visit = func(typ types.Type, start int64) {
		if n := t.layout(typ).leaves; n == 0 || start > bounds.Hi || start+n <= bounds.Lo {
			return
		}
		t.spend(1)
		if types.IdenticalIgnoreTags(typ.Underlying(), p.typ.Underlying()) {
			if start >= bounds.Lo {
				starts = append(starts, start)
			}
			return
		}
		switch u := typ.Underlying().(type) {
		case *types.Array:
			n := t.layout(u.Elem()).leaves
			for i := (max(bounds.Lo, start) - start) / n; i < u.Len() && start+i*n <= bounds.Hi; i++ {
				visit(u.Elem(), start+i*n)
			}
		case *types.Struct:
			for f := range u.Fields() {
				visit(f.Type(), start)
				start += t.layout(f.Type()).leaves
			}
		}
	}
	if visit(v.typ, 0); len(starts) > mostChoices && t.spill(v) {
		return starts[:2] // this attempt is void, and need only see that the value varies
	}
	return starts
}
