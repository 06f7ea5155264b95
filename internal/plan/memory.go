package plan

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/hostop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// maxArena keeps an arena within what any device can allocate at once.
const maxArena = 256 << 20

// temporary is a static allocation that is not returned or carried, and so has a fixed place in an arena.
type temporary struct {
	size int64
	// first and last are the times between which its content matters.
	first, last int
	arena       int
	offset      int64
}

// memoryPlan places the allocations of a host function.
type memoryPlan struct {
	// arenas holds the size of each arena.
	arenas      []int64
	temporaries map[*ir.Op]*temporary
	// deadAfter lists, for an op, the other buffers that nothing uses after it.
	deadAfter map[*ir.Op][]*ir.Value
}

func planMemory(entry *ir.Op, t *target.Target) *memoryPlan {
	m := &memoryPlan{temporaries: map[*ir.Op]*temporary{}, deadAfter: map[*ir.Op][]*ir.Value{}}
	// Each op is at a time of its own, which is after that of the ops in it.
	times := map[*ir.Op]int{}
	for op := range entry.WalkPost() {
		times[op] = len(times)
	}
	alignment := int64(max(t.OffsetAlignment, program.Padding))
	var temporaries []*temporary
	for op := range entry.Walk() {
		if !op.Is(memref.Alloc, memref.Alloca, memref.View) {
			continue
		}
		buffer := op.Result(0)
		first, last, escapes := lifetime(buffer)
		if escapes || op.Is(memref.View) || !buffer.Type().IsStatic() {
			m.deadAfter[last] = append(m.deadAfter[last], buffer)
			continue
		}
		for len(first.Regions()) > 0 {
			first = first.Body(0).First()
		}
		size := (max(staticBytes(buffer.Type()), 1) + alignment - 1) / alignment * alignment
		m.temporaries[op] = &temporary{size: size, first: times[first], last: times[last]}
		temporaries = append(temporaries, m.temporaries[op])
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
			if hostop.IsView(u.Op) {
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
	slices.SortStableFunc(temporaries, func(a, b *temporary) int { return cmp.Compare(b.size, a.size) })
	var sizes []int64
	var arenas [][]*temporary // each by offset
	for _, temp := range temporaries {
		for temp.arena = 0; ; temp.arena++ {
			if temp.arena == len(arenas) {
				sizes, arenas = append(sizes, temp.size), append(arenas, nil)
			}
			temp.offset = bestGap(arenas[temp.arena], temp)
			if temp.offset+temp.size <= max(limit, sizes[temp.arena]) {
				break
			}
		}
		placed := arenas[temp.arena]
		at, _ := slices.BinarySearchFunc(placed, temp, func(a, b *temporary) int { return cmp.Compare(a.offset, b.offset) })
		arenas[temp.arena] = slices.Insert(placed, at, temp)
		sizes[temp.arena] = max(sizes[temp.arena], temp.offset+temp.size)
	}
	return sizes
}

func bestGap(placed []*temporary, temp *temporary) int64 {
	var end, best, bestSize int64
	for _, other := range placed {
		if other.last < temp.first || temp.last < other.first {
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
