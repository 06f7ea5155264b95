package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// table has the elements of one access in one tile. Knowing all of them before the first is loaded lets loads be wide.
type table struct {
	access   *kernel.Access
	axes     []axis
	loops    []int // those that move the address
	cells    []cell
	transfer *schedule.Transfer
}

type cell struct {
	stream *stream
	offset int64
}

func (e *emitter) table(a *kernel.Access, axes []axis) *table {
	return e.tableIn(e.packings[a], a, axes)
}

// tableIn takes the elements from a copy, unless that is nil.
func (e *emitter) tableIn(packed *packing, a *kernel.Access, axes []axis) *table {
	t := &table{access: a, axes: axes, transfer: e.plan.Of(a)}
	terms := make([][]linear.Expr, len(axes))
	root, origin, overhangs := a.Root, a.Offset, a.Strays
	if packed != nil {
		root, origin = packed.root, linear.Const(0)
	}
	for loop, axis := range axes {
		if !a.Uses(loop) {
			continue
		}
		padded := packed != nil && e.s.Abreast && loop == e.s.Across[0]
		t.loops = append(t.loops, loop)
		for _, c := range axis {
			if c.inside != nil && packed == nil && e.s.OwnRows(a) {
				c = coord{at: linear.Atom(c.inside)}
			}
			overhangs = overhangs || c.guard != nil && !padded
			if packed != nil {
				terms[loop] = append(terms[loop], e.offsetIn(packed, loop, c.at))
			} else {
				terms[loop] = append(terms[loop], e.times(c.at, a.Strides[loop]))
			}
		}
	}
	each(axes, t.loops, func(point []int) {
		address := origin
		for _, loop := range t.loops {
			address = address.Add(terms[loop][point[loop]])
		}
		s := e.stream(root, address)
		s.overhangs = s.overhangs || overhangs
		s.unchecked = s.unchecked || !a.InBounds
		s.needed[address.C] = true
		t.cells = append(t.cells, cell{stream: s, offset: address.C})
	})
	return t
}

// times returns at * stride, multiplied out. Each product of two values is made once, so that equal addresses look equal.
func (e *emitter) times(at, stride linear.Expr) linear.Expr {
	product := at.Scale(stride.C).Add(stride.Plus(-stride.C).Scale(at.C))
	for _, x := range at.Terms {
		for _, y := range stride.Terms {
			key := [2]*ir.Value{x.V, y.V}
			if e.products[key] == nil {
				e.products[key] = arith.Binary(e.home(linear.Atom(x.V)).b, arith.MulI, x.V, y.V)
			}
			product = product.Add(linear.Atom(e.products[key]).Scale(x.K * y.K))
		}
	}
	return product
}

// home returns the outermost open scope in which x can be computed.
func (e *emitter) home(x linear.Expr) *scope {
	for _, s := range slices.Backward(e.scopes) {
		if slices.ContainsFunc(x.Terms, func(t linear.Term) bool { return t.V.Block() == s.b.Block() }) {
			return s
		}
	}
	return e.scopes[0]
}

func (t *table) cell(point []int) cell { return t.cells[position(t.axes, t.loops, point)] }

func (t *table) read(point []int) *ir.Value {
	c := t.cell(point)
	return c.stream.read(c.offset, t.transfer)
}

func (e *emitter) write(t *table, point []int, v *ir.Value) {
	p := pending{value: v}
	for _, loop := range t.loops {
		if c := t.axes[loop][point[loop]]; t.access.Strides[loop].Is(1) && p.columns.Is(0) {
			p.column, p.columns = c, e.k.Loops[loop].Size
		} else if c.guard != nil {
			p.guards = append(p.guards, c.guard)
		}
	}
	if e.s.Rows(e.k) && (e.s.Share < 0 || !t.access.Uses(e.s.Share)) && !t.access.Uses(e.s.Across[0]) {
		// All lanes have this value.
		p.guards = append(p.guards, e.less(e.lane, linear.Const(1)))
	} else if e.attention != nil {
		p.guards = append(p.guards, e.attention.owns(t.access)...)
	}
	c := t.cell(point)
	c.stream.written[c.offset] = p
}
