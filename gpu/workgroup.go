package gpu

import (
	"iter"
	"slices"
)

// Dim is a position or a size in three dimensions.
type Dim struct{ X, Y, Z int }

// X returns a size of one dimension.
func X(x int) Dim { return Dim{x, 1, 1} }

// XY returns a size of two dimensions.
func XY(x, y int) Dim { return Dim{x, y, 1} }

// Invocation is one of the calls that [Workgroups] makes.
type Invocation struct {
	// Group is the position of the workgroup in the grid, and Local that of the invocation in the workgroup.
	Group, Local Dim
	// Global is Group * size + Local.
	Global Dim
	// Index numbers the invocations of a workgroup from 0, along X first.
	Index int

	group *workgroup
}

// Workgroups calls body for each invocation of each workgroup in a grid. The size of a workgroup must be constant.
// Workgroups run in any order, as the calls of [For] do. The invocations of one can wait for each other, and
// share one S, which starts as zeros.
func Workgroups[S any](grid, size Dim, body func(at Invocation, shared *S)) {
	if min(size.X, size.Y, size.Z) < 1 {
		panic("gpu: a workgroup needs at least one invocation along each axis")
	}
	For3(grid.Z, grid.Y, grid.X, func(z, y, x int) {
		var shared S
		g := &workgroup{members: make([]member, size.X*size.Y*size.Z)}
		g.run(func(i int) {
			local := Dim{i % size.X, i / size.X % size.Y, i / size.X / size.Y}
			global := Dim{x*size.X + local.X, y*size.Y + local.Y, z*size.Z + local.Z}
			body(Invocation{Dim{x, y, z}, local, global, i, g}, &shared)
		})
	})
}

// Barrier waits until every invocation of the workgroup has come to it. Each then sees what the others have written.
func (at Invocation) Barrier() { at.meet(len(at.group.members), nil) }

// SubgroupSum returns the sum of v over a subgroup: the run of width invocations, by Index, that this one is in.
// The width is a constant power of two, at most 128, that divides the size of the workgroup. All of the subgroup must make the call.
func SubgroupSum[T Number](at Invocation, width int, v T) T {
	return across(at, width, v, func(a, b T) T { return a + b })
}

// SubgroupMin is [SubgroupSum] for the least value.
func SubgroupMin[T Number](at Invocation, width int, v T) T {
	return across(at, width, v, func(a, b T) T { return min(a, b) })
}

// SubgroupMax is [SubgroupSum] for the greatest value.
func SubgroupMax[T Number](at Invocation, width int, v T) T {
	return across(at, width, v, func(a, b T) T { return max(a, b) })
}

// Shuffle returns the v of the invocation at position from in the subgroup, modulo its width. See [SubgroupSum].
func Shuffle[T Number](at Invocation, width int, v T, from int) T {
	return at.subgroup(width, v)[from&(width-1)].(T)
}

func across[T Number](at Invocation, width int, v T, combine func(a, b T) T) T {
	values := at.subgroup(width, v)
	return fold(1, width, values[0].(T), func(i int) T { return values[i].(T) }, combine)
}

func (at Invocation) subgroup(width int, v any) []any {
	const widest = 128
	if width < 1 || width > widest || width&(width-1) != 0 || len(at.group.members)%width != 0 {
		panic("gpu: the width of a subgroup must be a power of two, at most 128, that divides the size of the workgroup")
	}
	return at.meet(width, v)
}

// workgroup runs its invocations in turns, as coroutines, so that a run can be repeated and stepped through.
type workgroup struct{ members []member }

type member struct {
	yield func(struct{}) bool
	// width is not 0 while the member waits for a run of so many, to which it offers a value.
	width   int
	offered any
	// got is what all of them offered.
	got []any
}

// abandoned unwinds the invocations that are still waiting when another has panicked.
type abandoned struct{}

// meet waits for the run of width invocations that this one is in, and returns the value of each.
func (at Invocation) meet(width int, v any) []any {
	m := &at.group.members[at.Index]
	if m.width, m.offered = width, v; !m.yield(struct{}{}) {
		panic(abandoned{})
	}
	return m.got
}

func (g *workgroup) run(invoke func(i int)) {
	resume := make([]func() (struct{}, bool), len(g.members))
	for i := range g.members {
		next, stop := iter.Pull(func(yield func(struct{}) bool) {
			defer func() {
				if value := recover(); value != nil && value != (abandoned{}) {
					panic(carry(value))
				}
			}()
			g.members[i].yield = yield
			invoke(i)
		})
		defer stop()
		resume[i] = next
	}
	for {
		for i, next := range resume {
			if g.members[i].width == 0 {
				next()
			}
		}
		if !slices.ContainsFunc(g.members, func(m member) bool { return m.width > 0 }) {
			return
		}
		if !g.release() {
			panic("gpu: only some invocations have come to a barrier or a subgroup operation")
		}
	}
}

// release lets each run that is complete go on, and reports whether there was one.
func (g *workgroup) release() (some bool) {
	for i := range g.members {
		first := g.members[i]
		if first.width == 0 || i%first.width != 0 {
			continue
		}
		run := g.members[i : i+first.width]
		if slices.ContainsFunc(run, func(m member) bool { return m.width != first.width || (m.offered == nil) != (first.offered == nil) }) {
			continue
		}
		got := make([]any, len(run))
		for j := range run {
			got[j], run[j].got, run[j].width = run[j].offered, got, 0
		}
		some = true
	}
	return some
}
