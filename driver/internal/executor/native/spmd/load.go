package spmd

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

func (l *lowering) load(in *code.Inst, index value) value {
	if fewChoices(in) {
		return l.byAddress(in, index)
	}
	halves := l.addresses(in, index)
	if halves == nil {
		return l.serve(in, 8*in.Bytes, []value{index})
	}
	if len(l.held) > 0 && mayAlias(in.Region, l.heldAt.region) {
		l.flush()
	}
	if mayAlias(in.Region, l.writingKey.region) {
		l.closeWriting()
	}
	x := l.wideConstant(0)
	for i, a := range halves {
		x[i] = l.loadWord(a)
	}
	return x
}

// loadWord needs no mask except to gather: a window makes it safe to load for idle lanes too.
func (l *lowering) loadWord(a address) word {
	if n, ok := a.index.known(); ok && a.region.Space == code.PushConstants && a.bytes == 4 {
		if at := int64(n)*a.stride + a.offset; at < low.PushBytes {
			return l.input(low.FramePush+int(at), math.MaxUint32)
		}
	}
	if clamp, ok := l.clamps[a.index.vec]; ok && l.Sees(clamp[0].base) && l.Sees(clamp[1].base) {
		free, last := a, a
		free.index, last.index = clamp[0], clamp[1]
		if spread, ok := l.spread(free); ok && inSteps(spread, a.bytes) {
			return l.choose(l.compare(low.ULess, clamp[1], clamp[0]), l.loadWord(last), l.loadWord(free))
		}
	}
	spread, ok := l.spread(a)
	switch {
	case a.mayBeInOrder():
		same, ordered := a, a
		same.index = l.wordOf(l.scalar(a.index), true)
		ordered.index = l.add(same.index, l.lane())
		return l.either(l.strays(a, ordered), func() word {
			return l.either(l.strays(a, same), func() word { return l.gather(a) }, func() word { return l.loadWord(same) })
		}, func() word { return l.loadWord(ordered) })
	case !ok:
		return l.gather(a)
	case a.index.uniform:
		open, at := l.window(a, false, a.bytes, 0)
		x := l.wordOf(l.access(low.Load, low.Scalar, a.bytes, at, open), true)
		if a.bytes == 4 {
			x.vec = l.access(low.LoadSplat, low.Vector, 4, at, open)
		}
		return x
	case slices.Max(spread)-slices.Min(spread) < 2*a.bytes*int64(l.Lanes):
		return l.loadNear(a, spread)
	case slices.ContainsFunc(spread, func(bytes int64) bool { return bytes%4 != 0 }):
		return l.gather(a)
	case far(spread) && !l.running.constant():
		return l.either(l.not(l.running), func() word { return l.gather(a) }, func() word { return l.loadFar(a, spread) })
	}
	return l.loadFar(a, spread)
}

func (l *lowering) access(op low.Op, class low.Class, bytes, at int64, args ...*low.Node) *low.Node {
	return l.Add(low.Node{Op: op, Class: class, Bytes: uint8(bytes), N: at, Args: args})
}

func (l *lowering) loadVector(a address, distance, bytes int64) *low.Node {
	open, at := l.window(a, false, bytes*int64(l.Lanes), distance)
	return l.access(low.Load, low.Vector, bytes, at+distance, open)
}

// loadNear picks the lanes out of one vector or two.
func (l *lowering) loadNear(a address, spread []int64) word {
	size, least := a.bytes*int64(l.Lanes), slices.Min(spread)
	from := func(start int64) word {
		order := l.pattern(func(lane int) uint32 { return uint32((spread[lane]-start)/a.bytes) % uint32(l.Lanes) })
		return l.permute(l.narrow(word{vec: l.loadVector(a, start, a.bytes)}), order)[0]
	}
	second := l.pattern(func(lane int) uint32 { return uint32((spread[lane] - least) / size) })
	if second.is(0) {
		return from(least)
	}
	return l.choose(second, from(slices.Max(spread)+a.bytes-size), from(least))
}

// loadFar loads the quad of words round each lane's place, which is faster than a gather even if the other three go unused.
func (l *lowering) loadFar(a address, spread []int64) word {
	within := (int64(a.index.offsets.Lanes[0])*a.stride + a.offset) % quadBytes
	rows, quads, dense := make([]*low.Node, 4), l.Lanes/4, inSteps(spread, quadBytes)
	for row := range rows {
		if dense {
			rows[row] = l.loadVector(a, int64(4*row*l.Lanes)-within, 4)
			continue
		}
		starts := make([]int64, quads)
		for quad := range starts {
			starts[quad] = spread[4*quad+row] - within
		}
		open, at := l.window(a, false, quadBytes, starts...)
		for quad := range starts {
			starts[quad] += within
		}
		rows[row] = l.Add(low.Node{Op: low.LoadQuads, Class: low.Vector, N: at - within, Lanes: l.offsets(starts), Args: []*low.Node{open}})
	}
	x := l.narrow(word{vec: l.transposed(rows)[within/4]})
	if dense {
		x = l.permute(x, l.pattern(func(lane int) uint32 { return uint32(lane%quads*4 + lane/quads) }))
	}
	return l.truncated(l.shr(x[0], l.constant(uint32(within%4*8))), int(8*a.bytes))[0]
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
	return l.truncated(l.shr(words(l.shr(at, l.constant(2))), l.shl(l.and(at, l.constant(3)), l.constant(3))), int(8*a.bytes))[0]
}

// reload makes a load anew with a conversion, if x is a narrow one whose memory cannot have changed since.
func (l *lowering) reload(x word, width int, op low.Op) (word, bool) {
	n := x.vec
	if n == nil || n.Op != low.Load || 8*int(n.Bytes) != width {
		return x, false
	}
	w, base := n.Args[0].Window, n.Args[0].Args[0]
	if base.Op == low.Const {
		base = nil
	}
	if l.reading[windowKey{l.program.Regions[w.Region], base, w.Stride, w.Header}] != n.Args[0] {
		return x, false
	}
	return word{vec: l.access(op, low.Vector, int64(n.Bytes), n.N, n.Args[0])}, true
}
