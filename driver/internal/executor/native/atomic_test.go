package native

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

// atomics ends with the floatAtomics.
var atomics = []spec.Op{spec.OpAtomicLoad, spec.OpAtomicExchange, spec.OpAtomicCompareExchange, spec.OpAtomicIAdd, spec.OpAtomicISub,
	spec.OpAtomicAnd, spec.OpAtomicOr, spec.OpAtomicXor, spec.OpAtomicUMin, spec.OpAtomicUMax, spec.OpAtomicSMin, spec.OpAtomicSMax,
	spec.OpAtomicFAddEXT, spec.OpAtomicFMinEXT, spec.OpAtomicFMaxEXT}

const floatAtomics = 3

// Each workgroup is one wave with places of its own, so the old values are those of lanes that go in order.
func TestAtomicsAgreeWithTheInterpreter(t *testing.T) {
	eachMachine(t, func(t *testing.T, on low.Machine) {
		r := rand.New(rand.NewPCG(9, 10))
		for i, op := range atomics {
			for variant := range 8 {
				width, shared, uniform := 32<<(variant&1), variant&2 != 0, variant&4 != 0
				t.Run(fmt.Sprint(op, " ", width, " shared ", shared, " uniform ", uniform), func(t *testing.T) {
					checkAtomic(t, on, r, op, operation{Op: alu.Op{Width: width}, gives: i >= len(atomics)-floatAtomics}, shared, uniform)
				})
			}
		}
	})
}

func checkAtomic(t *testing.T, on low.Machine, r *rand.Rand, op spec.Op, o operation, shared, uniform bool) {
	const groups, places = 64, 3
	m := newMaker([3]int{on.Lanes - 1, 1, 1}, on.Lanes)
	in, out, cells := m.region(code.Buffer, 0, 0), m.region(code.Buffer, 1, 0), m.region(code.Buffer, 2, 0)
	argument := func(i int) code.Reg { return m.load(in, m.global(), 24, 8*i, o.Width/8) }
	choice, group := m.resized(argument(2), 32), m.input(code.GroupID, 0)
	at := m.op(spec.OpUMod, choice, m.word(places))
	if uniform {
		at = m.op(spec.OpUMod, group, m.word(places))
	}
	if shared {
		cells = m.region(code.Shared, code.Nowhere, 8*(places-1))
		cells.Zeroed = true
	} else {
		at = m.linear(group, places, at)
	}
	some, end := &code.Block{}, &code.Block{}
	m.at.Cond, m.at.Next = m.op(spec.OpINotEqual, m.op(spec.OpUMod, choice, m.word(5)), m.word(0)), [2]*code.Block{some, end}
	m.start(some)
	seen := m.op(spec.OpSelect, m.op(spec.OpULessThan, choice, m.word(1<<30)), argument(1), m.load(cells, at, 8, 0, o.Width/8))
	m.store(out, m.global(), 16, 0, m.atomic(op, cells, at, 8, argument(0), seen))
	m.store(out, m.global(), 16, 8, m.load(cells, at, 8, 0, o.Width/8))
	m.at.Next[0] = end
	m.start(end)

	var data []byte
	for i := range 3 * on.Lanes * groups {
		data = binary.LittleEndian.AppendUint64(data, []uint64{awkward(r, o.Width, o.gives) & alu.Mask(o.Width), r.Uint64()}[i%3/2])
	}
	// The last places are out of bounds.
	want, got := both(t, m, on, groups, data, make([]byte, 16*on.Lanes*groups), slices.Concat(data[:8*places*groups-64]))
	for buffer := range want {
		for i := 0; i < len(want[buffer]); i += 8 {
			w, g := binary.LittleEndian.Uint64(want[buffer][i:]), binary.LittleEndian.Uint64(got[buffer][i:])
			require.True(t, w == g || o.gives && near(o, w, g), "buffer %d at %d: want %#x, got %#x", buffer, i-guard, w, g)
		}
	}
	require.False(t, slices.ContainsFunc(lowered(t, m, on), func(n *low.Node) bool { return n.Op == low.Call }), "it leaves for the host")
}

func TestAtomicsOfAllCoresAddUp(t *testing.T) {
	eachMachine(t, func(t *testing.T, on low.Machine) {
		m := newMaker([3]int{50, 1, 1}, on.Lanes)
		var buffers [][]byte
		for _, op := range []spec.Op{spec.OpAtomicIAdd, spec.OpAtomicXor, spec.OpAtomicUMax, spec.OpAtomicFAddEXT} {
			for _, width := range []int{32, 64} {
				x := m.resized(m.linear(m.global(), 77777, m.word(1)), width)
				if op == spec.OpAtomicFAddEXT {
					x = m.constant(alu.Encode(1, width), width)
				}
				for _, at := range []code.Reg{m.word(1), m.op(spec.OpUMod, m.op(spec.OpUDiv, m.global(), m.word(3)), m.word(11))} {
					m.atomic(op, m.region(code.Buffer, len(buffers), 0), at, 8, x, x)
					buffers = append(buffers, make([]byte, 64))
				}
			}
		}
		want, got := both(t, m, on, 3000, buffers...)
		require.Equal(t, want, got)
	})
}
