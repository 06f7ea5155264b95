package spmd

import (
	"maps"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

func (l *lowering) store(in *code.Inst, index, x value) {
	if fewChoices(in) {
		l.byAddress(in, index, x)
		return
	}
	halves := l.addresses(in, index)
	if halves == nil {
		l.serve(in, 0, []value{index, x})
		return
	}
	maps.DeleteFunc(l.reading, func(key windowKey, _ *low.Node) bool { return mayAlias(key.region, in.Region) })
	for i, a := range halves {
		if !l.continues(a) {
			l.flush()
			l.heldAt = a
		}
		if l.held = append(l.held, x[i]); len(l.held) == 4 || !l.apart(a) {
			l.flush()
		}
	}
}

// apart reports whether the lanes store words, and have room for a quad each.
func (l *lowering) apart(a address) bool {
	spread, ok := l.spread(a)
	return ok && a.bytes == 4 && (!far(spread) || l.running.constant()) && max(spread[1], -spread[1]) >= quadBytes
}

// continues reports whether a is the word after the held ones.
func (l *lowering) continues(a address) bool {
	first := l.heldAt
	if len(l.held) == 0 || a.region != first.region || a.stride != first.stride || a.bytes != 4 || !a.index.linear() ||
		a.offset/a.stride != first.offset/a.stride {
		return false
	}
	steps, ok := l.sub(a.index, first.index).known()
	return ok && int64(steps)*a.stride+a.offset-first.offset == 4*int64(len(l.held))
}

func (l *lowering) flush() {
	held, a := l.held, l.heldAt
	if l.held = nil; len(held) == 4 && l.apart(a) {
		l.storeQuads(a, held)
		return
	}
	for _, x := range held {
		l.storeWord(a, x)
		if a.offset%a.stride+4 < a.stride {
			a.offset += 4
		} else {
			a.index, a.offset = l.add(a.index, l.constant(1)), a.offset+4-a.stride
		}
	}
}

func (l *lowering) storeWord(a address, x word) {
	spread, ok := l.spread(a)
	lanes := l.mask(l.running)
	switch {
	case a.mayBeInOrder():
		ordered := a
		ordered.index = l.add(l.wordOf(l.scalar(a.index), true), l.lane())
		l.either(l.strays(a, ordered), func() word {
			l.scatter(a, x)
			return x
		}, func() word {
			l.storeVector(ordered, 0, a.bytes, lanes, l.vector(x))
			return x
		})
	case !ok || far(spread) && !l.running.constant():
		l.scatter(a, x)
	case inSteps(spread, a.bytes):
		l.storeVector(a, 0, a.bytes, lanes, l.vector(x))
	case a.index.uniform && x.uniform:
		l.storeLanes(a, spread, a.bytes, l.Bits(1), l.vector(x))
	default:
		l.storeLanes(a, spread, a.bytes, lanes, l.vector(x))
	}
}

func (l *lowering) scatter(a address, x word) {
	l.closeWriting()
	l.access(low.Scatter, low.None, a.bytes, int64(a.region.Index), l.vector(l.counted(a, 1)), l.inBounds(a), l.vector(x))
}

func (l *lowering) storeVector(a address, distance, bytes int64, lanes, x *low.Node) {
	open, at := l.window(a, true, bytes*int64(l.Lanes), distance)
	l.access(low.Store, low.None, bytes, at+distance, open, lanes, x)
}

func (l *lowering) storeLanes(a address, spread []int64, bytes int64, args ...*low.Node) {
	open, at := l.window(a, true, bytes, spread...)
	l.Add(low.Node{Op: low.StoreLanes, Bytes: uint8(bytes), N: at, Lanes: l.offsets(spread), Args: append([]*low.Node{open}, args...)})
}

func (l *lowering) storeQuads(a address, words []word) {
	spread, _ := l.spread(a)
	dense := l.running.is(1) && inSteps(spread, quadBytes)
	rows := make([]*low.Node, 4)
	for i, x := range words {
		if dense {
			x = l.permute(l.narrow(x), l.pattern(func(lane int) uint32 { return uint32(lane%4*(l.Lanes/4) + lane/4) }))[0]
		}
		rows[i] = l.vector(x)
	}
	columns, lanes := l.transposed(rows), l.mask(l.running)
	if !dense {
		l.storeLanes(a, spread, quadBytes, append([]*low.Node{lanes}, columns...)...)
		return
	}
	for i, x := range columns {
		l.storeVector(a, int64(4*i*l.Lanes), 4, lanes, x)
	}
}

// atomic leaves all but the sums of words to the host.
func (l *lowering) atomic(in *code.Inst, args []value) value {
	halves := l.addresses(in, args[0])
	if in.Op.Core != spec.OpIAdd || in.Bytes != 4 || halves == nil {
		return l.serve(in, 8*in.Bytes, args)
	}
	l.closeWindows()
	a, locked := halves[0], int64(4)
	if a.region.Space == code.Shared {
		locked = 0
	}
	inside := l.inBounds(a)
	old := l.access(low.FetchAdd, low.Vector, locked, int64(a.region.Index), l.vector(l.counted(a, 1)), inside, l.vector(args[1][0]))
	return l.narrow(word{vec: l.New(low.Select, low.Vector, inside, old, l.All(0))})
}
