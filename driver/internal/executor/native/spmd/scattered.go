package spmd

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// An access is scattered if no window can hold the places of its lanes, as when each walks along a row of dynamic length.
// A gather or a scatter takes about as long as moving a quad for each lane, so the neighbours of an element go with it.

// row is what the addresses have in common that are a constant apart in every lane.
type row struct {
	region           *code.Region
	vec, base, steps *low.Node
	stride, bytes    int64
}

// spot is a place in a row, or the distance between two.
type spot struct {
	index  uint32
	offset int64
}

func (s spot) from(t spot) spot { return spot{s.index - t.index, s.offset - t.offset} }

func (s spot) bytes(stride int64) int64 { return int64(int32(s.index))*stride + s.offset }

// leader is the first scattered load of a run. An attempt learns which others follow it, and the next loads them all there.
type leader struct {
	in     *code.Inst
	offset int64
}

// run is the words that a leader has loaded, at its own spot and at those of its followers.
type run struct {
	leader
	start spot
	words []word
}

// rowOf takes the constants out of an index.
func (l *lowering) rowOf(a address) (row, spot) {
	vec, rest := l.terms(a.index)
	return row{a.region, vec, rest.base, l.steps(rest), a.stride, a.bytes}, spot{rest.offsets.Lanes[0], a.offset}
}

// scattered reports whether the lanes of an access are at no constant distances, or some that are far away may be idle.
func (l *lowering) scattered(a address) bool {
	spread, ok := l.spread(a)
	return !ok || far(spread) && !l.running.constant()
}

// loadScattered also loads the followers of a leader.
func (l *lowering) loadScattered(in *code.Inst, a address) word {
	r, at := l.rowOf(a)
	for _, earlier := range slices.Backward(l.runs[r]) {
		distance := at.from(earlier.start)
		i := slices.Index(l.followers[earlier.leader], distance)
		switch bytes := distance.bytes(a.stride); {
		case bytes <= 0 || bytes >= max(quadBytes, int64(l.Lanes)*a.bytes):
		case i < 0:
			l.followers[earlier.leader], l.more = append(l.followers[earlier.leader], distance), true
			return l.gather(a)
		case 1+i < len(earlier.words):
			return earlier.words[1+i]
		}
	}
	first := leader{in, a.offset}
	words := l.loadRun(a, append([]spot{{}}, l.followers[first]...))
	const recent = 8
	l.runs[r] = append(l.runs[r][max(0, len(l.runs[r])-recent):], run{first, at, words})
	return words[0]
}

// loadRun loads at some distances from a. It first looks whether the lanes are more regular than is known.
func (l *lowering) loadRun(a address, distances []spot) []word {
	each := func(index word, load func(address) word) func() []word {
		return func() (words []word) {
			for _, d := range distances {
				next := a
				next.index, next.offset = l.add(index, l.constant(d.index)), a.offset+d.offset
				words = append(words, load(next))
			}
			return words
		}
	}
	anywhere := each(a.index, l.gather)
	if gathers := anywhere; len(distances) > 1 {
		anywhere = func() []word { return l.gatherQuads(a, distances, gathers) }
	}
	if a.mayBeInOrder() {
		same := l.wordOf(l.scalar(a.index), true)
		ordered := l.add(same, l.lane())
		return l.eitherWords(l.strays(a, ordered), func() []word {
			return l.eitherWords(l.strays(a, same), anywhere, each(same, l.loadWord))
		}, each(ordered, l.loadWord))
	}
	if _, ok := l.spread(a); ok {
		return l.eitherWords(l.not(l.running), anywhere, each(a.index, l.loadWord))
	}
	return anywhere()
}

// gatherQuads takes the elements from the quads that start at each lane's place. If one of those is not wholly in bounds, it leaves them to gathers.
func (l *lowering) gatherQuads(a address, distances []spot, gathers func() []word) []word {
	whole := a
	whole.index = l.choose(l.running, a.index, l.constant(0))
	for _, d := range distances {
		whole.bytes = max(whole.bytes, (d.bytes(a.stride)/quadBytes+1)*quadBytes)
	}
	return l.eitherWords(l.not(l.fits(whole)), gathers, func() (words []word) {
		columns := map[int64][]*low.Node{}
		for _, d := range distances {
			bytes := d.bytes(a.stride)
			start := bytes - bytes%quadBytes
			if columns[start] == nil {
				at, rows := l.vector(l.add(l.counted(whole, 1), l.constant(uint32(start)))), make([]*low.Node, 4)
				for i := range rows {
					lanes := l.Each(func(quad int) uint32 { return uint32(4*quad + i) }).Lanes
					rows[i] = l.Add(low.Node{Op: low.GatherQuads, Class: low.Vector, N: int64(a.region.Index), Lanes: lanes, Args: []*low.Node{at}})
				}
				columns[start] = l.transposed(rows)
			}
			words = append(words, l.field(word{vec: columns[start][(bytes-start)/4]}, l.constant(uint32(bytes%4)), a.bytes))
		}
		return words
	})
}

// gather reads whole words. That of a narrow element lies in the same page.
func (l *lowering) gather(a address) word {
	words := func(at word) word {
		return word{vec: l.NewN(low.Gather, low.Vector, int64(a.region.Index), l.vector(at), l.inBounds(a))}
	}
	if a.bytes == 4 {
		return words(l.counted(a, 4))
	}
	at := l.counted(a, 1)
	return l.field(words(l.shr(at, l.constant(2))), l.and(at, l.constant(3)), a.bytes)
}

// field returns so many bytes of a word, from the byte at on.
func (l *lowering) field(x, at word, bytes int64) word {
	return l.truncated(l.shr(x, l.shl(at, l.constant(3))), int(8*bytes))[0]
}

func (l *lowering) scatter(a address, values ...*low.Node) {
	l.closeWriting()
	l.access(low.Scatter, low.None, a.bytes, int64(a.region.Index), append([]*low.Node{l.vector(l.counted(a, 1)), l.inBounds(a)}, values...)...)
}

// scatterQuads stores four neighbouring words. It does so one by one if only some of them may be in bounds.
func (l *lowering) scatterQuads(a address, rows []*low.Node) {
	whole := a
	whole.bytes = quadBytes
	l.eitherWords(l.andNot(l.fits(whole), l.running), func() []word {
		for _, x := range rows {
			l.scatter(a, x)
			a = l.nextWord(a)
		}
		return nil
	}, func() []word {
		l.scatter(whole, l.transposed(rows)...)
		return nil
	})
}
