package spmd

import (
	"maps"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

func (l *lowering) store(in *code.Inst, index, x value) {
	maps.DeleteFunc(l.runs, func(r row, _ []run) bool { return mayAlias(r.region, in.Region) })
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

// apart reports whether the lanes store words, and may have room for a quad each.
func (l *lowering) apart(a address) bool {
	spread, _ := l.spread(a)
	return a.bytes == 4 && (l.scattered(a) || max(spread[1], -spread[1]) >= quadBytes)
}

// continues reports whether a is the word after the held ones.
func (l *lowering) continues(a address) bool {
	if len(l.held) == 0 {
		return false
	}
	own, at := l.rowOf(a)
	held, start := l.rowOf(l.heldAt)
	return own == held && at.offset/a.stride == start.offset/a.stride && at.from(start).bytes(a.stride) == 4*int64(len(l.held))
}

func (l *lowering) flush() {
	held, a := l.held, l.heldAt
	if l.held = nil; len(held) == 4 && l.apart(a) {
		l.storeQuads(a, held)
		return
	}
	for _, x := range held {
		l.storeWord(a, x)
		a = l.nextWord(a)
	}
}

func (l *lowering) nextWord(a address) address {
	if a.offset%a.stride+4 < a.stride {
		a.offset += 4
	} else {
		a.index, a.offset = l.add(a.index, l.constant(1)), a.offset+4-a.stride
	}
	return a
}

func (l *lowering) storeWord(a address, x word) {
	spread, _ := l.spread(a)
	lanes := l.mask(l.running)
	switch {
	case a.mayBeInOrder():
		ordered := a
		ordered.index = l.add(l.wordOf(l.scalar(a.index), true), l.lane())
		l.eitherWords(l.strays(a, ordered.index), func() []word {
			l.scatter(a, l.vector(x))
			return nil
		}, func() []word {
			l.storeVector(ordered, 0, a.bytes, lanes, l.vector(x))
			return nil
		})
	case l.scattered(a):
		l.scatter(a, l.vector(x))
	case inSteps(spread, a.bytes):
		l.storeVector(a, 0, a.bytes, lanes, l.vector(x))
	case a.index.uniform && x.uniform:
		l.storeLanes(a, spread, a.bytes, l.Bits(1), l.vector(x))
	default:
		l.storeLanes(a, spread, a.bytes, lanes, l.vector(x))
	}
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
	scattered := l.scattered(a)
	dense := !scattered && l.running.is(1) && inSteps(spread, quadBytes)
	rows := make([]*low.Node, 4)
	for i, x := range words {
		if dense {
			x = l.permute(l.narrow(x), l.pattern(func(lane int) uint32 { return uint32(lane%4*(l.Lanes/4) + lane/4) }))[0]
		}
		rows[i] = l.vector(x)
	}
	if scattered {
		l.scatterQuads(a, rows)
		return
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
