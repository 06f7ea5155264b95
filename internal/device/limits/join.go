package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Join makes one launch, in place of the last, of several that may run in any order. Each gets a range of its workgroups.
// It reports whether it could: those whose invocations work together must agree on the size of a workgroup.
func Join(all []launch.Launch, t *target.Target) bool {
	size, fixed := [3]int{1, 1, 1}, false
	for _, l := range all {
		fitWorkgroup(l, t)
		sizes := l.WorkgroupSize()
		own := [3]int{int(sizes[0]), int(sizes[1]), int(sizes[2])}
		switch together := seesWorkgroup(l); {
		case together && fixed && own != size, t.API == target.APIWebGPU && launch.Cooperates(l.Op): // see dismissSpare
			return false
		case together || !fixed && l.Invocations() > int64(size[0]*size[1]*size[2]):
			size, fixed = own, together
		}
	}
	last := all[len(all)-1]
	for _, l := range all {
		l.MoveBefore(last.Op)
		resize(l, size)
	}
	host := last.Host()
	starts := []*ir.Value{host.Const(0)}
	for i, l := range all {
		starts = append(starts, host.Add(starts[i], count(l, l.Grid())))
	}
	joined := launch.New(host.Builder, []*ir.Value{starts[len(all)], host.Const(1), host.Const(1)}, last.Threads())
	for i, l := range all {
		m := joined.End()
		id := m.Sub(joined.BlockIDs()[0], starts[i])
		own := launch.If(m.Builder, arith.Compare(m.Builder, arith.ULT, id, m.Sub(starts[i+1], starts[i])))
		ids := reversed(own.Delinearize(id, reversed(l.Grid())))
		own.MoveBody(l.Body(0), slices.Concat(ids, joined.ThreadIDs(), l.Args())...)
		l.Erase()
	}
	return true
}
