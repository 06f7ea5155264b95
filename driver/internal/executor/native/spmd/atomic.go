package spmd

import (
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

var changes = map[spec.Op]low.Change{
	spec.OpAtomicLoad: low.Keep, spec.OpAtomicStore: low.Replace, spec.OpAtomicExchange: low.Replace,
	spec.OpAtomicCompareExchange: low.ReplaceIfEqual, spec.OpAtomicCompareExchangeWeak: low.ReplaceIfEqual,
	spec.OpAtomicIAdd: low.Sum, spec.OpAtomicIIncrement: low.Sum, spec.OpAtomicISub: low.Sum, spec.OpAtomicIDecrement: low.Sum,
	spec.OpAtomicAnd: low.BitsAnd, spec.OpAtomicOr: low.BitsOr, spec.OpAtomicXor: low.BitsXor,
	spec.OpAtomicUMin: low.LeastUnsigned, spec.OpAtomicUMax: low.MostUnsigned, spec.OpAtomicSMin: low.LeastSigned, spec.OpAtomicSMax: low.MostSigned,
	spec.OpAtomicFAddEXT: low.FloatSum, spec.OpAtomicFMinEXT: low.LeastFloat, spec.OpAtomicFMaxEXT: low.MostFloat,
}

// atomic leaves those that are narrow or not aligned to the host.
func (l *lowering) atomic(in *code.Inst, args []value) value {
	clear(l.runs)
	if _, known := changes[in.Atomic]; known && in.Bytes >= 4 && (in.Choice != nil || (in.Stride|in.Offset)%uint64(in.Bytes) == 0) {
		if fewChoices(in) {
			return l.byAddress(in, args...)
		}
		if halves := l.addresses(in, args[0]); halves != nil {
			return l.update(in, halves[0], args[1:])
		}
	}
	return l.serve(in, 8*in.Bytes, args)
}

// update runs an atomic whose low half is at a. Lanes that are idle or out of bounds get 0.
func (l *lowering) update(in *code.Inst, a address, operands []value) value {
	l.closeWindows()
	a.bytes = int64(in.Bytes)
	zero, change, inside := l.wideConstant(0), changes[in.Atomic], l.and(l.running, l.fits(a))
	apply := func(lanes word, operands ...value) value {
		for i, x := range operands {
			l.put(1+i, x[:in.Bytes/4])
		}
		l.Add(low.Node{Op: low.Atomic, Bytes: uint8(in.Bytes), N: int64(a.region.Index), Change: change, Locked: a.region.Space != code.Shared,
			Args: []*low.Node{l.vector(l.counted(a, 1)), l.mask(lanes)}})
		return l.answer(8*in.Bytes, false)
	}
	if change != low.Sum {
		return l.chooseBoth(inside, apply(inside, operands...), zero)
	}
	// The high half of a word's sum is never used, and so is never computed.
	term := operands[0]
	if in.Op.Core == spec.OpISub {
		term = l.wideSub(zero, term)
	}
	var old value
	if a.index.uniform {
		// The last lane adds the terms of all.
		last := l.constant(uint32(l.Lanes - 1))
		term = l.chooseBoth(l.running, term, zero)
		sums := l.prefixes(term, l.Lanes, l.wideAdd)
		old = l.wideAdd(l.permute(apply(l.and(l.fits(a), l.compare(low.Equal, l.lane(), last)), sums), last), l.wideSub(sums, term))
	} else {
		old = apply(inside, term)
	}
	if in.Bytes == 4 {
		old = l.narrow(old[0])
	}
	return l.chooseBoth(inside, old, zero)
}
