package golang

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/ir"
)

// A leaf is an *ir.Value, or something that is known while compiling: a *variable, a *closure, a *snapshot, or nil for no such thing.
type leaf any

// A value is the leaves of a Go value, in the order of its fields and elements.
type value []leaf

func (v value) scalar(i int) *ir.Value { return v[i].(*ir.Value) }

// variable is one execution of a declaration. It is in cells or in a buffer.
type variable struct {
	typ    types.Type
	site   *site
	home   *region
	cells  []cell
	buffer *ir.Value
	// constant is set if nothing can write to it.
	constant bool
}

// cell holds a leaf as it is at the current point of the translation.
type cell struct {
	leaf
	slot
	home *region
}

// region is a branch, or the body of a loop. It notes the cells from outside that it changes.
type region struct {
	outer            *region
	parallel, closed bool
	changed          []*cell
	before           map[*cell]leaf
}

func (t *translator) set(c *cell, v leaf) {
	if r := t.region; c.home != r && c.leaf != v {
		if _, noted := r.before[c]; !noted {
			r.changed, r.before[c] = append(r.changed, c), c.leaf
		}
	}
	c.leaf = v
}

// changes are what a region has left in the cells outside it.
type changes struct {
	cells []*cell
	after map[*cell]leaf
}

func (ch changes) of(c *cell) leaf {
	if v, ok := ch.after[c]; ok {
		return v
	}
	return c.leaf
}

// inside emits a region at the end of a block, and puts the cells back as they were.
func (t *translator) inside(block *ir.Block, parallel bool, emit func()) changes {
	b, declared := t.b, len(t.variables)
	r := &region{outer: t.region, parallel: parallel, before: map[*cell]leaf{}}
	t.b, t.region = ir.AtEnd(block, b.Loc), r
	emit()
	t.b, t.region, t.variables, r.closed = b, r.outer, t.variables[:declared], true
	ch := changes{after: map[*cell]leaf{}}
	for _, c := range r.changed {
		if c.leaf != r.before[c] {
			ch.cells, ch.after[c] = append(ch.cells, c), c.leaf
		}
		c.leaf = r.before[c]
	}
	t.spend(len(r.changed) / 4)
	return ch
}

// crossesParallel reports whether a parallel loop lies between the current point and a region round it, or the function if that is nil.
func (t *translator) crossesParallel(home *region) bool {
	for r := t.region; r != nil && r != home; r = r.outer {
		if r.parallel {
			return true
		}
	}
	return false
}

func (t *translator) inKernel() bool { return t.crossesParallel(nil) }

// branch emits a choice between two pieces of code, of which either may be nil.
func (t *translator) branch(cond *ir.Value, then, otherwise func()) {
	sides := [2]func(){then, otherwise}
	for i, side := range sides {
		if side == nil {
			sides[i] = func() {}
		}
	}
	if n, known := cond.ConstantInt(); known {
		sides[1-n&1]()
		return
	}
	op := t.b.New(scf.If, nil, cond)
	var ends [2]changes
	for i, side := range sides {
		ends[i] = t.inside(op.AddRegion().AddBlock(), false, side)
	}
	cells := slices.Concat(ends[0].cells, slices.DeleteFunc(ends[1].cells, func(c *cell) bool { _, ok := ends[0].after[c]; return ok }))
	if flatten(op) {
		for _, c := range cells {
			t.set(c, t.merge(cond, ends[0].of(c), ends[1].of(c)))
		}
		return
	}
	var yields [2][]*ir.Value
	for _, c := range cells {
		x, y := ends[0].of(c), ends[1].of(c)
		if same, ok := t.agree(x, y); ok {
			v, isValue := same.(*ir.Value)
			if !isValue || !v.DefinedIn(op) {
				t.set(c, same)
				continue
			}
			// One side has chosen among buffers. Where the reference is nil, any of those will do.
			for v.DefinedIn(op) && (v.Op().Is(arith.Select, memref.Cast, scf.If)) {
				if v.Op().Is(scf.If) {
					v = v.Op().Body(0).Last().Arg(v.Index())
				} else {
					v = v.Op().Arg(v.Op().NumArgs() - 1)
				}
			}
			if v.DefinedIn(op) {
				panic(t.outlives())
			}
			x, y = cmp.Or[leaf](x, v), cmp.Or[leaf](y, v)
		}
		typ := commonType(x.(*ir.Value), y.(*ir.Value))
		for i, v := range []leaf{x, y} {
			t.checkEscape(op, v.(*ir.Value), map[*ir.Value]bool{})
			yields[i] = append(yields[i], castTo(ir.AtEnd(op.Body(i), op.Loc), v.(*ir.Value), typ))
		}
		op.AddResults(typ)
		t.set(c, op.Result(op.NumResults()-1))
	}
	for i, values := range yields {
		ir.AtEnd(op.Body(i), op.Loc).New(scf.Yield, nil, values...)
	}
	t.size++
}

// flatten replaces an scf.if with both its sides, if those are a little arithmetic, and reports whether it did.
func flatten(op *ir.Op) bool {
	const most = 16
	ops := slices.Concat(slices.Collect(op.Body(0).Ops()), slices.Collect(op.Body(1).Ops()))
	cost := 0
	for _, inner := range ops {
		if !simplify.Speculatable(inner) || inner.Def.Dialect() != "arith" || inner.Is(arith.RemF) {
			return false
		}
		if !inner.Has(ir.ConstantLike) {
			cost++
		}
	}
	if cost > most {
		return false
	}
	for _, inner := range ops {
		inner.MoveBefore(op)
	}
	op.Erase()
	return true
}

// merge returns x where cond holds, and y elsewhere.
func (t *translator) merge(cond *ir.Value, x, y leaf) leaf {
	if same, ok := t.agree(x, y); ok {
		return same
	}
	a, b := x.(*ir.Value), y.(*ir.Value)
	typ := commonType(a, b)
	return t.choose(cond, castTo(t.b, a, typ), castTo(t.b, b, typ))
}

// agree returns the leaf that serves for both x and y. If there is none, they are values that a device can choose between.
// A nil reference agrees with any other, since the leaves beside it keep it from being followed.
func (t *translator) agree(x, y leaf) (leaf, bool) {
	switch {
	case x == y || y == nil:
		return x, true
	case x == nil:
		return y, true
	}
	a, _ := x.(*ir.Value)
	b, _ := y.(*ir.Value)
	if a == nil || b == nil || commonType(a, b) == nil {
		panic(t.cannotChoose(x, y))
	}
	return nil, false
}

// cannotChoose returns the error for a reference that is x or y, and sees to it that the next attempt has both in memory.
func (t *translator) cannotChoose(x, y leaf) *ir.Error {
	for _, l := range []leaf{x, y} {
		switch l := l.(type) {
		case *variable:
			t.spill(l)
		case *closure:
			return t.refuse("which function a variable holds must be known when compiling; choose with if or switch where it is called")
		}
	}
	return t.refuse("a pointer or a slice cannot change here to memory of another kind; keep an index instead, or choose with if where it is used")
}

func (t *translator) outlives() *ir.Error {
	return t.refuse("a pointer, a slice or a closure leaves the branch or the loop that made what it refers to; declare that outside, or copy the value")
}

// checkEscape refuses a value that leaves op in a kernel and may be a variable that op declares. A kernel has one of those for all trips.
func (t *translator) checkEscape(op *ir.Op, v *ir.Value, seen map[*ir.Value]bool) {
	if !v.Type().IsMemRef() || !t.inKernel() {
		return
	}
	if v = view.Base(v); seen[v] || v.Op() == nil || !v.DefinedIn(op) {
		return
	}
	if seen[v] = true; v.Op().Is(memref.Alloca) {
		panic(t.outlives())
	}
	for _, choice := range view.Choices(v) {
		t.checkEscape(op, choice, seen)
	}
}

// commonType returns the type in which two values can be chosen between, or nil. Buffers may differ in length.
func commonType(x, y *ir.Value) *ir.Type {
	a, b := x.Type(), y.Type()
	switch {
	case a == b:
		return a
	case a.IsMemRef() && b.IsMemRef() && a.WithShape(ir.Dynamic) == b.WithShape(ir.Dynamic):
		return a.WithShape(ir.Dynamic)
	}
	return nil
}

func castTo(b *ir.Builder, v *ir.Value, typ *ir.Type) *ir.Value {
	if v.Type() == typ {
		return v
	}
	return b.Value(memref.Cast, typ, v)
}

// spill has later attempts keep a variable in memory, and reports whether it can be.
func (t *translator) spill(v *variable) bool {
	l := t.layout(v.typ)
	if l.plain && l.leaves > 0 {
		t.learn(&v.site.spilled)
	}
	return v.site.spilled
}

// flag returns a new boolean that is false.
func (t *translator) flag(key any) *cell { return &t.declare(key, boolType, nil).cells[0] }

// mostCells bounds a variable that is kept out of memory, and a value that is moved without a loop.
const mostCells = 64

// inMemory reports whether a variable gets a buffer.
func (t *translator) inMemory(s *site, typ types.Type) bool {
	l := t.layout(typ)
	return l.plain && l.leaves > 0 && (s.spilled || l.leaves > mostCells)
}

// declare makes a variable, with a first value or else zeros. key tells it from the others of the current call.
func (t *translator) declare(key any, typ types.Type, first value) *variable {
	s := t.frame.site.at(key)
	if t.inMemory(s, typ) {
		return t.inBuffer(s, typ, t.allocate(typ, first))
	}
	if first == nil {
		first = t.zero(typ)
	}
	v := &variable{typ: typ, site: s, home: t.region, cells: make([]cell, len(first))}
	for i, l := range t.spelled(first) {
		v.cells[i] = cell{l, slot{s, i}, t.region}
	}
	t.variables = append(t.variables, v)
	return v
}

func (t *translator) inBuffer(s *site, typ types.Type, buffer *ir.Value) *variable {
	v := &variable{typ: typ, site: s, home: t.region, buffer: buffer}
	t.variables = append(t.variables, v)
	return v
}

// owner returns the variable that is the base of a reference. It is nil if control flow chooses that, or if its region has ended.
func (t *translator) owner(base leaf) *variable {
	return t.latest(func(v *variable) bool { return t.placeOf(v).base == base })
}

func (t *translator) latest(match func(*variable) bool) *variable {
	t.spend(len(t.variables) / 16)
	for _, v := range slices.Backward(slices.Concat(t.statics, t.variables)) {
		if match(v) {
			return v
		}
	}
	return nil
}
