package openacc

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/ub"
	"github.com/spvgen/spvgen/internal/front/lower/affine"
	"github.com/spvgen/spvgen/ir"
)

// fewTrips is the size below which a nest is a poor grid for a kernel.
const fewTrips = 32

// nest is a perfect nest of loops that may run as one grid.
type nest struct {
	loops []*ir.Op
	// reductions are for the variables outside the nest to which its trips add.
	reductions []recipe
	// scratch has the private variables from outside the nest that each trip needs a copy of.
	scratch []*ir.Value
}

// parallelizeIn makes the outermost suitable loops inside op parallel. repeated says that a sequential loop is around them.
func (s *loops) parallelizeIn(construct, op *ir.Op, repeated bool) {
	for _, inner := range children(op) {
		if inner.Block() == nil {
			continue
		}
		n := s.nestAt(construct, inner)
		if n != nil && n.isSmall() && (repeated || n.reductions != nil || holds(n.innermost(), func(op *ir.Op) bool { return s.modes[op] != acc.Seq })) {
			n = nil
		}
		if n != nil {
			n.replace()
		} else {
			s.parallelizeIn(construct, inner, repeated || inner.Is(scf.For, scf.While))
		}
	}
}

func (n *nest) innermost() *ir.Op { return n.loops[len(n.loops)-1] }

func (n *nest) isSmall() bool {
	trips := 1.0
	for _, loop := range n.loops {
		step, _ := loop.Arg(2).ConstantInt()
		trips *= float64(linear.CountTrips(0, linear.Glance().Span(loop.Arg(0), loop.Arg(1)), max(step, 1)))
	}
	return trips < fewTrips
}

// nestAt returns the nest that starts at top, or nil if top must stay in order.
func (s *loops) nestAt(construct, top *ir.Op) *nest {
	if s.modes[top] == acc.Seq {
		return nil
	}
	n := &nest{}
	for op := range top.Walk() {
		if op.Is(acc.Reduction) {
			hoist(op.Arg(0), top)
		}
	}
	var owned []*ir.Value
	for _, v := range top.Captures() {
		if !v.Type().IsMemRef() || !writtenBy(top, func(w *ir.Value) bool { return shareOrigin(v, w) }) {
			continue
		}
		uses, trusted := usesIn(top, v), s.modes[top] == acc.Independent
		switch {
		// Only its own clause tells that an auto loop does nothing to a variable but add to it.
		case v.Op().Is(acc.Reduction) && (trusted || slices.Contains(s.listed[top], v.Op())):
			r := recipeOf(v.Op())
			r.variable = v
			n.reductions = append(n.reductions, r)
		case isOneReduction(uses, top) && (trusted || !hasAlias(v, top)):
			n.reductions = append(n.reductions, recipeOf(uses[0].Op))
		case slices.ContainsFunc(origins(v), func(buffer *ir.Value) bool { return buffer.DefinedIn(construct) }):
			owned = append(owned, v)
		case slices.ContainsFunc(uses, func(u *ir.Use) bool { return u.Op.Is(acc.Reduction) }):
			return nil
		}
	}
	// Trips that add to different elements need no copies.
	if n.reductions != nil && !holds(top, func(op *ir.Op) bool { return op.Is(acc.Reduction) }) && new(nest).proves(top) {
		for _, r := range n.reductions {
			owned = append(owned, r.variable)
		}
		n.reductions = nil
	}
	// An independent loop may share what belongs to a gang, and is then only independent between gangs.
	if (s.modes[top] == acc.Auto || owned != nil) && !n.proves(top) {
		oneGang := len(s.gangs[construct]) > 0 && !slices.ContainsFunc(s.gangs[construct], func(v *ir.Value) bool { return !linear.Atom(v).Is(1) })
		if s.modes[top] == acc.Auto || oneGang || slices.ContainsFunc(owned, func(v *ir.Value) bool { return !isScratch(v, top) }) {
			return nil
		}
		n.scratch = owned
	}
	n.loops = []*ir.Op{top}
	for loop := onlyLoopIn(top); loop != nil && n.scratch == nil && s.modes[loop] != acc.Seq; loop = onlyLoopIn(loop) {
		varies := func(v *ir.Value) bool { return !hoist(v, top) }
		local := func(op *ir.Op) bool { return op.Is(acc.Reduction) && !n.reduces(op.Arg(0)) }
		if slices.ContainsFunc(loop.Args(), varies) || slices.ContainsFunc(children(loop.Parent()), local) ||
			(s.modes[loop] == acc.Auto || owned != nil) && !n.proves(loop) {
			break
		}
		n.loops = append(n.loops, loop)
	}
	return n
}

// isOneReduction reports whether uses are all reduction clauses with one recipe and one section, the same in each trip of loop.
func isOneReduction(uses []*ir.Use, loop *ir.Op) bool {
	first := uses[0].Op
	return !slices.ContainsFunc(uses, func(u *ir.Use) bool {
		return !u.Op.Is(acc.Reduction) || recipeOf(u.Op).regions != recipeOf(first).regions || !slices.Equal(u.Op.Group("bounds"), first.Group("bounds"))
	}) && !slices.ContainsFunc(first.Group("bounds"), func(v *ir.Value) bool { return !hoist(v, loop) })
}

// hasAlias reports whether loop may reach the memory of v by another name.
func hasAlias(v *ir.Value, loop *ir.Op) bool {
	return slices.ContainsFunc(loop.Captures(), func(w *ir.Value) bool { return w != v && w.Type().IsMemRef() && shareOrigin(v, w) })
}

// reduces reports whether v is one of the nest's reduction variables, or comes from one through inner reduction clauses.
func (n *nest) reduces(v *ir.Value) bool {
	return slices.ContainsFunc(n.reductions, func(r recipe) bool { return r.variable == v }) || v.Op().Is(acc.Reduction) && n.reduces(v.Op().Arg(0))
}

// hoist moves the computation of v before loop, if it is the same in each trip and cannot fail, and reports whether v is now outside.
func hoist(v *ir.Value, loop *ir.Op) bool {
	op := v.Op()
	if !v.DefinedIn(loop) {
		return true
	}
	if op == nil || len(op.Regions()) > 0 || op.Effects() != ir.Pure || op.Has(ir.Divides) && op.Arg(1).Constant() == nil ||
		slices.ContainsFunc(op.Args(), func(arg *ir.Value) bool { return !hoist(arg, loop) }) {
		return false
	}
	op.MoveBefore(loop)
	return true
}

// proves reports whether the trips of one of the nest's loops are proved to be independent, but for the reductions.
func (n *nest) proves(loop *ir.Op) bool {
	trial := ir.Before(loop).Clone(loop, ir.Mapping{})
	defer trial.Erase()
	for _, v := range trial.Captures() {
		if n.reduces(v) {
			replaceIn(trial, v, standIn(ir.AtStart(trial.Body(0), loop.Loc), v))
		} else if v.Op().Is(acc.Reduction) {
			// The proof knows only buffers that own their memory.
			replaceIn(trial, v, standIn(ir.Before(trial), v))
		}
	}
	for op := range trial.Walk() {
		if op.Is(acc.Reduction) {
			if op.Arg(0).Type().Rank() > 0 && !base(op.Arg(0)).DefinedIn(trial) {
				return false // its combiner writes all elements, whichever the loop adds to
			}
			op.ReplaceWith(op.Arg(0))
		}
	}
	return affine.Independent(trial, view.NewCache())
}

// standIn returns a buffer of v's type, with dynamic sizes about which nothing is known. It is dead once the proof is done.
func standIn(b *ir.Builder, v *ir.Value) *ir.Value {
	return memref.NewAlloca(b, v.Type(), build.DynamicSizes(v.Type(), func(int) *ir.Value { return b.Value(ub.Poison, ir.Index) })...)
}

func (n *nest) replace() {
	top := n.loops[0]
	for _, buffer := range n.scratch {
		copyForEachTrip(buffer, top, top.Body(0))
	}
	if n.reductions != nil {
		n.reduce()
		return
	}
	var bounds [3][]*ir.Value
	for _, loop := range n.loops {
		for i, v := range loop.Args() {
			bounds[i] = append(bounds[i], v)
		}
	}
	scf.NewParallel(ir.Before(top), bounds[0], bounds[1], bounds[2], n.moveBody)
}

// moveBody moves one trip of the nest to b, and erases the loops.
func (n *nest) moveBody(b *ir.Builder, ivs []*ir.Value) {
	for i, loop := range n.loops {
		b.MoveBody(loop.Body(0), ivs[i])
		loop.Erase()
	}
}
