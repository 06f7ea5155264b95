package distribute

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// Blocks spreads an scf.forall that is mapped to blocks over the grid of the launch that it is in, or of a new one,
// and returns that launch. Without a grid, it gives each trip a workgroup. If it fails, it has changed nothing.
func Blocks(forall *ir.Op, grid []int64) (*ir.Op, error) {
	n, rest := nestAt(forall, isOverBlocks)
	if err := n.checkBlocks(rest, grid); err != nil {
		return nil, err
	}
	l := enclose(forall)
	host := l.Host()
	sizes := slices.Repeat([]*ir.Value{host.Const(1)}, 3)
	for axis, size := range grid {
		sizes[axis] = host.Const(size)
	}
	var claims [][]claim
	for _, inner := range n {
		m := launch.Math{Builder: ir.Before(inner.Op)}
		if grid == nil {
			m = host
			for _, v := range inner.Args() {
				hoist(v, l.Op)
			}
		}
		claims = append(claims, inner.claims(m))
		for _, c := range claims[len(claims)-1] {
			if grid == nil {
				sizes[c.slot] = c.count
			}
		}
	}
	setSizes(l, 0, sizes)
	slots := []slot{{l.BlockIDs()[0], sizes[0]}, {l.BlockIDs()[1], sizes[1]}, {l.BlockIDs()[2], sizes[2]}}
	if n[0].linear && grid != nil {
		slots = []slot{{l.Start().Linear(l.BlockIDs(), sizes), host.Mul(sizes...)}}
	}
	n.spread(slots, claims)
	return l.Op, nil
}

func (n nest) checkBlocks(rest []*ir.Op, grid []int64) error {
	top, around := n[0], n[0].Enclosing(gpu.Launch)
	switch {
	case top.level != block:
		return top.Errorf("needs a mapping to blocks, such as [#gpu.block<x>]")
	case top.fault != nil:
		return top.fault
	case len(rest) > 0:
		return rest[0].Errorf("is mapped to blocks inside another such loop, so it needs other axes, and nothing but arithmetic beside it")
	case top.Enclosing(gpu.Func) != nil || around != nil && !isAlone(top.Op, around):
		return top.Errorf("shares its kernel with a loop around it or with code that writes memory, for which blocks cannot wait")
	case around == nil && top.Enclosing(scf.Forall) != nil && loopOf(top.Enclosing(scf.Forall)).level != "":
		return top.Errorf("is mapped to blocks inside a loop that is mapped too")
	}
	if around == nil {
		around = top.Op
	} else if was, _ := gpu.Sizes(around); dependsOn(around, was[:], grid, gpu.BlockID, 0) {
		return top.Errorf("is in a launch whose other code depends on the grid that it has")
	}
	for _, l := range n {
		if grid == nil && slices.ContainsFunc(l.Args(), func(v *ir.Value) bool { return !canHoist(v, around) }) {
			return l.Errorf("has a number of trips that is not known before the launch")
		}
	}
	if grid != nil {
		return n.checkRoom(grid, "grid_dims")
	}
	return nil
}

// dependsOn reports whether a launch that is to get other sizes on one level is spread over those that it has.
// id reads a position on that level, as do the three arguments of the body from first on.
func dependsOn(kernel *ir.Op, was []*ir.Value, sizes []int64, id *ir.OpDef, first int) bool {
	if slices.EqualFunc(was, sizes, launch.Is) || slices.EqualFunc(was, []int64{1, 1, 1}, launch.Is) {
		return false
	}
	return slices.ContainsFunc(kernel.Body(0).Args()[first:first+3], func(v *ir.Value) bool { return !v.Unused() }) ||
		holds(kernel, func(op *ir.Op) bool { return op.Is(id, gpu.GlobalID) })
}

// checkRoom refuses constant numbers of trips that exceed the extents of their slots.
func (n nest) checkRoom(extents []int64, name string) error {
	for _, l := range n {
		lo, hi, step := scf.ForallBounds(l.Op)
		needed, room := int64(1), extents[0]*extents[1]*extents[2]
		for d, axis := range l.axes {
			if lo[d].Value != nil || hi[d].Value != nil || step[d].Value != nil {
				continue
			}
			if count := linear.CountTrips(lo[d].Static, hi[d].Static, step[d].Static); l.linear {
				needed = min(needed*min(count, linear.MaxSize), linear.MaxSize)
			} else {
				needed, room = count, extents[axis]
			}
			if needed > room && l.level != lane {
				return l.Errorf("needs %d places where %s leaves it %d", needed, name, room)
			}
		}
	}
	return nil
}

// isAlone reports whether op runs once in a launch, and holds all of its writes.
func isAlone(op, kernel *ir.Op) bool {
	for other := range kernel.Body(0).Ops() {
		if other != op && other.Effects() == ir.Writes && !other.Is(memref.Dealloc, gpu.Barrier) {
			return false
		}
	}
	return op.Parent() == kernel
}

// enclose returns the launch around op, which it makes, for one invocation, if there is none.
func enclose(op *ir.Op) launch.Launch {
	if around := op.Enclosing(gpu.Launch); around != nil {
		return launch.Launch{Op: around}
	}
	m := launch.Math{Builder: ir.Before(op)}
	ones := slices.Repeat([]*ir.Value{m.Const(1)}, 3)
	l := launch.New(m.Builder, ones, ones)
	l.End().Insert(op)
	return l
}

// setSizes sets the grid, from position 0, or the size of a workgroup, from position 3.
func setSizes(l launch.Launch, position int, sizes []*ir.Value) {
	position += len(l.Group("asyncDependencies"))
	for axis, size := range sizes {
		l.SetArg(position+axis, size)
	}
}

// canHoist reports whether v can be computed before an op that may hold it.
func canHoist(v *ir.Value, around *ir.Op) bool {
	const deepest = 16
	var visit func(v *ir.Value, depth int) bool
	visit = func(v *ir.Value, depth int) bool {
		op := v.Op()
		return !v.DefinedIn(around) || op != nil && depth < deepest && (op.Def.Eval != nil || op.Has(ir.ConstantLike) ||
			op.Is(memref.Dim, affine.Apply, affine.Min, affine.Max)) && !slices.ContainsFunc(op.Args(), func(arg *ir.Value) bool { return !visit(arg, depth+1) })
	}
	return visit(v, 0)
}

func hoist(v *ir.Value, around *ir.Op) {
	if v.DefinedIn(around) {
		for _, arg := range v.Op().Args() {
			hoist(arg, around)
		}
		v.Op().MoveBefore(around)
	}
}
