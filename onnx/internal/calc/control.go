package calc

import (
	"fmt"
	"math"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/mlprogram"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

// A region is built in a block of its own before its op, since only then are the op's types known.
func (g *Graph) region() *size.Scope { return size.Enter(g.scope, ir.NewBlock(), g.b().Loc) }

func (g *Graph) in(region *size.Scope, build func()) {
	outer, label := g.scope, g.Label
	g.scope = region
	build()
	g.scope, g.Label = outer, label
}

// open stands in a shape for a size that differs between branches or trips.
var open = size.Of(-1)

// common returns a shape that is open wherever it differs from that of y.
func common(x *Tensor, shape Shape, y *Tensor) Shape {
	Check(x.Type == y.Type && x.Rank() == y.Rank(), "a value is %v on one path and %v on another", x, y)
	shape = slices.Clone(shape)
	for axis, s := range y.Shape {
		if s != shape[axis] {
			shape[axis] = open
		}
	}
	return shape
}

func openType(x *Tensor, shape Shape) *ir.Type {
	static := slices.Clone(x.value.Type().Shape())
	for axis, s := range shape {
		if s == open {
			static[axis] = ir.Dynamic
		}
	}
	return x.value.Type().WithShape(static...)
}

// opened returns v as a tensor whose open sizes are its own.
func (g *Graph) opened(dtype array.DType, shape Shape, v *ir.Value) *Tensor {
	shape = slices.Clone(shape)
	for axis, s := range shape {
		if s == open {
			shape[axis] = g.dim("", v, axis)
		}
	}
	return g.tensor(dtype, shape, v)
}

// If returns the results of the branch that cond picks.
func (g *Graph) If(cond size.Size, then, otherwise func() []*Tensor) []*Tensor {
	switch {
	case cond.Is(1):
		return then()
	case cond.Is(0):
		return otherwise()
	}
	regions, results := [2]*size.Scope{g.region(), g.region()}, [2][]*Tensor{}
	g.in(regions[0], func() { results[0] = then() })
	g.in(regions[1], func() { results[1] = otherwise() })
	Check(len(results[0]) == len(results[1]), "its branches give %d and %d results", len(results[0]), len(results[1]))
	shapes, types := make([]Shape, len(results[0])), make([]*ir.Type, len(results[0]))
	for i, x := range results[0] {
		shapes[i] = common(x, x.Shape, results[1][i])
		types[i] = openType(x, shapes[i])
	}
	op := g.b().New(scf.If, types, g.scope.Truth(cond))
	for side, region := range regions {
		g.in(region, func() { g.b().New(scf.Yield, nil, g.castAll(results[side], types)...) })
		op.AddRegion().Append(region.Block())
	}
	merged := make([]*Tensor, len(types))
	for i, x := range results[0] {
		merged[i] = g.opened(x.Type, shapes[i], op.Result(i))
	}
	return merged
}

func (g *Graph) castAll(xs []*Tensor, types []*ir.Type) []*ir.Value {
	values := make([]*ir.Value, len(xs))
	for i, x := range xs {
		values[i] = g.cast(x.value, types[i])
	}
	return values
}

// Trip is what the body of a loop gives: whether to go on, the next state, and one row of each stacked result.
type Trip struct {
	More        size.Size
	State, Rows []*Tensor
}

// Forever is the number of trips of a loop that only its body ends.
var Forever = size.Of(int64(math.MaxInt64))

// Loop runs body for at most the given number of trips. It returns the last state, and the rows of all trips along a new first axis.
func (g *Graph) Loop(trips size.Size, state []*Tensor, body func(trip size.Size, state []*Tensor) Trip) (last, stacked []*Tensor) {
	l := loop{g: g, trips: trips.Max(size.Of(0)), state: state}
	for _, x := range state {
		l.shapes = append(l.shapes, x.Shape)
	}
	for !l.try(body) {
		discard(l.region.Block())
	}
	counted := l.next.More.Is(1) && !trips.Within(math.MaxInt32, math.MaxInt64)
	inits := g.castAll(state, l.types)
	var yields []*ir.Value
	g.in(l.region, func() { yields = g.castAll(l.next.State, l.types) })
	var shapes []Shape
	for _, row := range l.next.Rows {
		shape, init, yield := l.stack(row, counted)
		shapes, inits, yields = append(shapes, shape), append(inits, init), append(yields, yield)
	}
	results := l.emit(counted, inits, yields)
	for i, x := range state {
		last = append(last, g.opened(x.Type, l.shapes[i], results[i]))
	}
	for i, row := range l.next.Rows {
		stacked = append(stacked, g.opened(row.Type, shapes[i], results[len(state)+i]))
	}
	return last, stacked
}

type loop struct {
	g      *Graph
	trips  size.Size
	state  []*Tensor
	shapes []Shape
	// The rest is set by try.
	types  []*ir.Type
	region *size.Scope
	trip   size.Size
	next   Trip
}

// try builds the body for the shapes so far, and reports whether it keeps them. If not, it opens those that change.
func (l *loop) try(body func(size.Size, []*Tensor) Trip) (kept bool) {
	g := l.g
	l.region, l.types = g.region(), nil
	block := l.region.Block()
	counter := block.AddArg(ir.Index)
	l.trip = g.table.Read("trip", counter, 0, math.MaxInt64>>2, func(*ir.Builder) *ir.Value { return counter })
	carried := make([]*Tensor, len(l.state))
	g.in(l.region, func() {
		for i, x := range l.state {
			l.types = append(l.types, openType(x, l.shapes[i]))
			carried[i] = g.opened(x.Type, l.shapes[i], block.AddArg(l.types[i]))
		}
		l.next = body(l.trip, carried)
	})
	Check(len(l.next.State) == len(l.state), "its body takes %d values and gives %d", len(l.state), len(l.next.State))
	kept = true
	for i, x := range l.state {
		shape := common(x, l.shapes[i], l.next.State[i])
		kept, l.shapes[i] = kept && slices.Equal(shape, l.shapes[i]), shape
	}
	return kept
}

// stack adds a carried tensor that collects a row of each trip. Unless its shape is known before the loop, it grows by one each time.
func (l *loop) stack(row *Tensor, counted bool) (shape Shape, init, yield *ir.Value) {
	g := l.g
	shape = slices.Concat(Shape{l.trips}, row.Shape)
	first := slices.Clone(shape)
	for axis, s := range shape {
		if s.DependsOn(l.region.Block()) {
			shape[axis], first[axis], counted = open, size.Of(0), false
		}
	}
	if !counted {
		shape[0], first[0] = open, size.Of(0)
	}
	start := g.Fill(row.Type, first, 0)
	t := openType(start, shape)
	g.in(l.region, func() {
		rows, row := g.opened(row.Type, shape, g.b().Block().AddArg(t)), row.Unsqueeze(0)
		if yield = rows.value; counted && !isEmpty(shape) {
			yield = tensor.NewInsertSlice(g.b(), row.value, yield, shaped.Box(g.mixed(With(make(Shape, len(shape)), 0, l.trip)), g.mixed(row.Shape)))
		} else if !counted {
			for _, axis := range row.Others(0) {
				g.Require(rows.Shape[axis].Equal(row.Shape[axis]).Or(l.trip.Equal(size.Of(0))), "the results that it stacks differ in shape")
			}
			yield = g.cast(Concat(0, rows.Reshape(With(row.Shape, 0, rows.Shape[0])...), row).value, t)
		}
	})
	return shape, g.cast(start.value, t), yield
}

// emit creates the op, and returns the last values of what it carries.
func (l *loop) emit(counted bool, inits, yields []*ir.Value) []*ir.Value {
	g, block := l.g, l.region.Block()
	zero, trips := g.index(size.Of(0)), g.index(l.trips)
	if counted {
		l.region.New(scf.Yield, nil, yields...)
		op := g.b().New(scf.For, ir.TypesOf(inits), slices.Concat([]*ir.Value{zero, trips, g.index(size.Of(1))}, inits)...)
		op.AddRegion().Append(block)
		return op.Results()
	}
	l.region.New(scf.Yield, nil, slices.Concat([]*ir.Value{l.region.Truth(l.next.More), l.region.Index(l.trip.Plus(1))}, yields)...)
	return scf.NewWhile(g.b(), slices.Concat([]*ir.Value{arith.Int(g.b(), ir.I1, 1), zero}, inits),
		func(b *ir.Builder, args []*ir.Value) (*ir.Value, []*ir.Value) {
			return arith.Binary(b, arith.AndI, args[0], arith.Compare(b, arith.SLT, args[1], trips)), args[1:]
		},
		func(b *ir.Builder, args []*ir.Value) []*ir.Value { return b.MoveBody(block, args...) }).Results()[1:]
}

// Counter returns how often it has been evaluated before, in this call and in earlier ones.
func (g *Graph) Counter() *Tensor {
	name, t := fmt.Sprint("counter", g.globals), tensorType(array.U32, nil)
	g.globals++
	ir.AtStart(g.module.Body(0), g.b().Loc).New(mlprogram.Global, nil).SetAttr("sym_name", ir.StringAttr(name)).SetAttr("type", t).
		SetAttr("is_mutable", ir.UnitAttr{}).SetAttr("value", ir.Dense(t, 0)).SetAttr("sym_visibility", ir.StringAttr("private"))
	count := g.tensor(array.U32, nil, g.b().New(mlprogram.GlobalLoad, []*ir.Type{t}).SetAttr("global", ir.SymbolAttr{Name: name}).Result(0))
	next := count.Map(func(n Scalar) Scalar { return n.Add(1) })
	g.b().New(mlprogram.GlobalStore, nil, next.value).SetAttr("global", ir.SymbolAttr{Name: name})
	return count
}
