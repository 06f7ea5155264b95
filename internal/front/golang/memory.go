package golang

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// A buffer holds values as Go lays them out, so a slice is passed as it is.
// A scalar that is wider than the buffer's elements takes several, the low bits first.

func (t *translator) bufferType(typ types.Type) *ir.Type {
	l := t.layout(typ)
	return ir.MemRefType(signless(l.unit), l.bytes/int64(l.unit.Bytes()))
}

// allocate returns the buffer of a variable, which holds first or else zeros.
func (t *translator) allocate(typ types.Type, first value) *ir.Value {
	buffer := memref.NewAlloca(t.b, t.bufferType(typ))
	if first == nil {
		t.clearBuffer(buffer, t.index(0), 1)
	} else {
		t.storeIn(buffer, place{buffer, t.index(0), typ}, first)
	}
	return buffer
}

// clearBuffer stores zero in one element out of each step, from a start.
func (t *translator) clearBuffer(buffer, start *ir.Value, step int64) {
	zero := t.constant(ir.ScalarAttr{Type: buffer.Type().Elem()})
	scf.NewFor(t.b, start, t.index(buffer.Type().NumElements()), t.index(step), nil, func(b *ir.Builder, i *ir.Value, _ []*ir.Value) []*ir.Value {
		memref.NewStore(b, zero, buffer, i)
		return nil
	})
	t.size += 4
}

// table returns a buffer that is part of the program.
func (t *translator) table(typ types.Type, content value) *ir.Value {
	buffer := t.bufferType(typ)
	elems := make([]uint64, buffer.NumElements())
	t.eachUnit(buffer.Elem(), typ, content, func(at int64, unit *ir.Value) { elems[at] = unit.Constant().(ir.ScalarAttr).Bits })
	name := fmt.Sprint("table.", len(slices.Collect(t.module.Body(0).Ops())))
	ir.AtEnd(t.module.Body(0), t.b.Loc).New(memref.Global, nil).SetAttr("sym_name", ir.StringAttr(name)).
		SetAttr("sym_visibility", ir.StringAttr("private")).SetAttr("type", buffer).SetAttr("constant", ir.UnitAttr{}).
		SetAttr("initial_value", ir.Dense(ir.TensorType(buffer.Elem(), buffer.Shape()...), elems...))
	return t.b.New(memref.GetGlobal, []*ir.Type{buffer}).SetAttr("name", ir.SymbolAttr{Name: name}).Result(0)
}

// snapshot is each leaf of a large value, and says where a copy of that is. Loops can then move it.
type snapshot struct{ place }

func (t *translator) loadFrom(buffer *ir.Value, p place) value {
	n := t.count(p.typ)
	if n <= mostCells {
		return t.loadLeaves(buffer, p)
	}
	copied := &snapshot{place{memref.NewAlloca(t.b, t.bufferType(p.typ)), t.index(0), p.typ}}
	t.inPieces(copied.place, p, func(to, from place) { t.store(to, t.load(from)) })
	return slices.Repeat(value{copied}, n)
}

// spelled returns a value with the scalars of its snapshots.
func (t *translator) spelled(v value) (plain value) {
	for len(plain) < len(v) {
		if s, ok := v[len(plain)].(*snapshot); ok {
			plain = append(plain, t.loadLeaves(s.base.(*ir.Value), s.place)...)
		} else {
			plain = append(plain, v[len(plain)])
		}
	}
	return plain
}

// inPieces visits the like parts of two large places, with a loop for each array.
func (t *translator) inPieces(x, y place, visit func(x, y place)) {
	switch u := x.typ.Underlying().(type) {
	case *types.Array:
		t.frame.site.at([2]any{"pieces", "loop"}).rolled = true
		t.repeat("pieces", t.index(u.Len()), func(i *ir.Value) { visit(t.element(t.arraySpan(x), i), t.element(t.arraySpan(y), i)) })
	case *types.Struct:
		for i := range u.NumFields() {
			visit(t.field(x, i), t.field(y, i))
		}
	}
}

func (t *translator) loadLeaves(buffer *ir.Value, p place) (v value) {
	unit := buffer.Type().Elem()
	size := int64(unit.Bytes())
	for _, part := range t.parts(part{typ: p.typ}) {
		var bits *ir.Value
		for i, n := int64(0), t.layout(part.typ).bytes/size; i < n; i++ {
			next := memref.NewLoad(t.b, buffer, t.offset(p.at, t.index(1), part.offset/size+i))
			if t.size++; n > 1 {
				whole := ir.IntType(int(8*n*size), ir.Signless)
				next = t.op(arith.ShLI, t.resize(next, whole, true), t.integer(whole, 8*i*size))
			}
			if i > 0 {
				next = t.op(arith.OrI, bits, next)
			}
			bits = next
		}
		v = append(v, t.reinterpret(bits, scalarType(basic(part.typ))))
	}
	return v
}

func (t *translator) storeIn(buffer *ir.Value, p place, v value) {
	if len(v) > mostCells {
		if s, ok := v[0].(*snapshot); ok && types.IdenticalIgnoreTags(s.typ.Underlying(), p.typ.Underlying()) {
			t.inPieces(p, s.place, func(to, from place) { t.store(to, t.load(from)) })
			return
		}
		if fields, ok := p.typ.Underlying().(*types.Struct); ok {
			for i := range fields.NumFields() {
				n := t.count(fields.Field(i).Type())
				t.store(t.field(p, i), v[:n])
				v = v[n:]
			}
			return
		}
		if slices.Equal(v, t.zero(p.typ)) {
			t.inPieces(p, p, func(to, _ place) { t.store(to, t.zero(to.typ)) })
			return
		}
	}
	t.eachUnit(buffer.Type().Elem(), p.typ, t.spelled(v), func(at int64, unit *ir.Value) {
		memref.NewStore(t.b, unit, buffer, t.offset(p.at, t.index(1), at))
		t.size++
	})
}

// eachUnit cuts a value into the elements of a buffer.
func (t *translator) eachUnit(unit *ir.Type, typ types.Type, v value, put func(at int64, unit *ir.Value)) {
	size := int64(unit.Bytes())
	for i, part := range t.parts(part{typ: typ}) {
		n := t.layout(part.typ).bytes / size
		if n == 1 {
			put(part.offset/size, t.reinterpret(v.scalar(i), unit))
			continue
		}
		bits := t.reinterpret(v.scalar(i), ir.IntType(int(8*n*size), ir.Signless))
		for j := range n {
			put(part.offset/size+j, t.resize(t.op(arith.ShRUI, bits, t.integer(bits.Type(), 8*j*size)), unit, true))
		}
	}
}

// reinterpret gives a scalar another type that takes as many bytes.
func (t *translator) reinterpret(v *ir.Value, to *ir.Type) *ir.Value {
	switch from := v.Type(); {
	case from == to:
		return v
	case from.IsFloat() || to.IsFloat():
		return t.cast(arith.Bitcast, to, v)
	}
	return t.resize(v, to, true)
}

// fill stores a value in each element of a span.
func (t *translator) fill(key any, s span, v value) {
	t.repeat(key, s.len, func(i *ir.Value) { t.store(t.element(s, i), v) })
}

// move copies n elements, as the built-in copy does.
func (t *translator) move(key any, to, from span, n *ir.Value) {
	// Where the two overlap they are in one base. Elsewhere either direction is right.
	backward := t.truth(false)
	if a, b := to.first.base, from.first.base; a == b || t.owner(a) == nil || t.owner(b) == nil {
		backward = t.compare(arith.SGT, to.first.at, from.first.at)
	}
	step := func(i *ir.Value) { t.store(t.element(to, i), t.load(t.element(from, i))) }
	t.branch(backward, func() {
		last := t.op(arith.SubI, n, t.index(1))
		t.repeat([2]any{key, "backward"}, n, func(i *ir.Value) { step(t.op(arith.SubI, last, i)) })
	}, func() { t.repeat(key, n, step) })
}
