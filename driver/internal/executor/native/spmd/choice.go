package spmd

import (
	"math/bits"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// maxChoices is the most regions that an access by address tries in turn. The host is quicker with more.
const maxChoices = 12

func fewChoices(in *code.Inst) bool {
	if in.Choice == nil {
		return false
	}
	n := 0
	for _, r := range in.Choice.Regions {
		if r != nil {
			n++
		}
	}
	return n <= maxChoices
}

// byAddress makes an access in each region, for the lanes whose address leads there. It leaves misaligned ones to the host.
func (l *lowering) byAddress(in *code.Inst, args ...value) value {
	at, unit, width := args[0], min(in.Bytes, 4), 0
	if in.Kind != code.Store {
		width = 8 * in.Bytes
	}
	if in.Kind == code.Atomic {
		unit = in.Bytes
	}
	misaligned := l.compare(low.NotEqual, l.and(at[0], l.constant(uint32(unit-1))), l.constant(0))
	return l.either(l.and(l.running, misaligned), func() value { return l.serve(in, width, args) }, func() value {
		all, loaded := l.running, l.wideConstant(0)
		index := l.shr(at[0], l.constant(uint32(bits.TrailingZeros(uint(unit)))))
		for i, r := range in.Choice.Regions {
			if r == nil {
				continue
			}
			l.running = l.and(all, l.compare(low.Equal, at[1], l.constant(uint32(in.Choice.First+i+1))))
			loaded = both(l.or, loaded, l.either(l.running, func() value {
				x, a := l.wideConstant(0), address{r, index, int64(unit), 0, int64(unit)}
				if in.Kind == code.Atomic {
					return l.update(in, a, args[1:])
				}
				for half := 0; 4*half < in.Bytes; half++ {
					if a.offset = 4 * int64(half); in.Kind == code.Load {
						x[half] = l.gather(a)
					} else {
						l.scatter(a, l.vector(args[1][half]))
					}
				}
				return x
			}, func() value { return l.wideConstant(0) }))
		}
		l.running = all
		return loaded
	})
}
