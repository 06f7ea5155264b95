package plan

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// maxArena keeps an arena within what any device can allocate at once.
const maxArena = 256 << 20

// temporary is an allocation that is not returned or carried, and so has a place in an arena.
type temporary struct {
	alloc *ir.Op
	// size is a guess if the allocation is dynamic.
	size int64
	// first and last are the times between which its content matters.
	first, last int
	// neighbours are the temporaries whose content matters at some of the same times.
	neighbours []*temporary
	placed     bool
	arena      int
	offset     int64
}

// memoryPlan places the allocations of a host function.
type memoryPlan struct {
	// arenas holds the size of each arena.
	arenas      []int64
	temporaries map[*ir.Op]*temporary
	// dynamic holds the temporaries that are placed when the plan runs, from early scalars.
	dynamic []*temporary
	early   earlyScalars
	// deadAfter lists, for an op, the other buffers that nothing uses after it.
	deadAfter map[*ir.Op][]*ir.Value
}

func planMemory(entry *ir.Op, t *target.Target) *memoryPlan {
	m := &memoryPlan{temporaries: map[*ir.Op]*temporary{}, deadAfter: map[*ir.Op][]*ir.Value{}}
	m.early = earlyScalars{entry: entry, guesses: map[*ir.Value]uint64{}, late: map[*ir.Value]bool{}}
	// Each op is at a time of its own, which is after that of the ops in it.
	times := map[*ir.Op]int{}
	for op := range entry.WalkPost() {
		times[op] = len(times)
	}
	_, alignment := launch.Windows(t)
	var temporaries []*temporary
	for op := range entry.Walk() {
		if !op.Is(memref.Alloc, memref.Alloca, memref.View) {
			continue
		}
		buffer := op.Result(0)
		first, last, escapes := lifetime(buffer)
		size, static, sized := staticBytes(buffer.Type()), buffer.Type().IsStatic(), !escapes && !op.Is(memref.View)
		if !sized || !static {
			m.deadAfter[last] = append(m.deadAfter[last], buffer)
		}
		if sized && !static {
			// Code that may not run gets no room.
			if sized = op.Parent() == entry; sized {
				size, sized = m.early.bytes(op)
			}
		}
		if !sized {
			continue
		}
		for len(first.Regions()) > 0 {
			first = first.Body(0).First()
		}
		temp := &temporary{alloc: op, size: (max(size, 1) + alignment - 1) / alignment * alignment, first: times[first], last: times[last]}
		if m.temporaries[op] = temp; static {
			temporaries = append(temporaries, temp)
		} else {
			m.dynamic = append(m.dynamic, temp)
		}
	}
	m.arenas = layOut(temporaries, min(t.MaxBindingBytes, maxArena))
	return m
}

// lifetime returns the first and the last op of buffer's own block that use it or a view of it,
// and whether it may live on under another name.
func lifetime(buffer *ir.Value) (first, last *ir.Op, escapes bool) {
	last = buffer.Op()
	for views := []*ir.Value{buffer}; len(views) > 0; views = views[1:] {
		for u := range views[0].Uses() {
			user := buffer.Block().Ancestor(u.Op)
			if last.Before(user) {
				last = user
			}
			if u.Op.Has(ir.ViewLike) {
				views = append(views, u.Op.Result(0))
				continue
			}
			escapes = escapes || u.Op.Has(ir.Terminator) || u.Op.Is(scf.For, scf.While, arith.Select)
			if first == nil || user.Before(first) {
				first = user
			}
		}
	}
	return cmp.Or(first, last), last, escapes
}

// layOut places temporaries, the largest first, each in the tightest gap that the others leave during
// its life. It returns the sizes of the arenas, which pass limit only to hold one buffer that does.
func layOut(temporaries []*temporary, limit int64) []int64 {
	findNeighbours(temporaries)
	slices.SortStableFunc(temporaries, func(a, b *temporary) int { return cmp.Compare(b.size, a.size) })
	var sizes []int64
	for _, temp := range temporaries {
		slices.SortStableFunc(temp.neighbours, func(a, b *temporary) int { return cmp.Compare(a.offset, b.offset) })
		for temp.arena = 0; ; temp.arena++ {
			if temp.arena == len(sizes) {
				sizes = append(sizes, temp.size)
			}
			temp.offset = bestGap(temp)
			if temp.offset+temp.size <= max(limit, sizes[temp.arena]) {
				break
			}
		}
		temp.placed, sizes[temp.arena] = true, max(sizes[temp.arena], temp.offset+temp.size)
	}
	return sizes
}

func findNeighbours(temporaries []*temporary) {
	var live []*temporary
	for _, temp := range slices.SortedStableFunc(slices.Values(temporaries), func(a, b *temporary) int { return cmp.Compare(a.first, b.first) }) {
		live = slices.DeleteFunc(live, func(other *temporary) bool { return other.last < temp.first })
		for _, other := range live {
			temp.neighbours, other.neighbours = append(temp.neighbours, other), append(other.neighbours, temp)
		}
		live = append(live, temp)
	}
}

func bestGap(temp *temporary) int64 {
	var end, best, bestSize int64
	for _, other := range temp.neighbours {
		if !other.placed || other.arena != temp.arena {
			continue
		}
		if gap := other.offset - end; gap >= temp.size && (bestSize == 0 || gap < bestSize) {
			best, bestSize = end, gap
		}
		end = max(end, other.offset+other.size)
	}
	if bestSize == 0 {
		return end
	}
	return best
}
