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
		if _, _, clamped := l.unclamped(a); !clamped && l.scattered(a) {
			x[i] = l.loadScattered(in, a)
		} else {
			x[i] = l.loadWord(a)
		}
	}
	return x
}

// unclamped returns the two addresses that a is the lesser of, if the lanes of the first are neighbours and the second is uniform.
func (l *lowering) unclamped(a address) (free, last address, ok bool) {
	clamp, ok := l.clamps[a.index.vec]
	if !ok || !l.Sees(clamp[0].base) || !l.Sees(clamp[1].base) {
		return a, a, false
	}
	free, last = a, a
	free.index, last.index = clamp[0], clamp[1]
	spread, ok := l.spread(free)
	return free, last, ok && inSteps(spread, a.bytes)
}

// loadWord needs no mask except to gather: a window makes it safe to load for idle lanes too.
func (l *lowering) loadWord(a address) word {
	if n, ok := a.index.known(); ok && a.region.Space == code.PushConstants && a.bytes == 4 {
		if at := int64(n)*a.stride + a.offset; at < low.PushBytes {
			return l.input(low.FramePush+int(at), math.MaxUint32)
		}
	}
	if free, last, ok := l.unclamped(a); ok {
		return l.choose(l.compare(low.ULess, last.index, free.index), l.loadWord(last), l.loadWord(free))
	}
	switch spread, ok := l.spread(a); {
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
	default:
		return l.loadFar(a, spread)
	}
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
	return l.field(x[0], l.constant(uint32(within%4)), a.bytes)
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
