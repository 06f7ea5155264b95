package scf2spirv_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

func intOperands(t *ir.Type) [][3]uint64 {
	top := int64(1) << (t.Width() - 1)
	var edges []uint64
	// The last three lie just above a tie of bf16, and of f32 at two sizes.
	for _, v := range []int64{0, 1, -1, 2, -2, 3, -7, 31, 32, 33, 1<<32 - 1, 1 << 32, top, top - 1, top + 1,
		1<<30 + 1<<22 + 1, 1<<31 + 1<<7 + 1, 1<<62 + 1<<38 + 1} {
		edges = append(edges, t.IntBits(v))
	}
	return operandsOf(edges, 3000, func(r *rand.Rand) uint64 { return t.IntBits(int64(r.Uint64()) >> r.IntN(64)) })
}

func cast(name string, to *ir.Type) probe {
	return probe{name: fmt.Sprint(name, " to ", to), text: fmt.Sprintf("%%r = arith.%s %%x : $T to %v", name, to), result: to}
}

func intProbes(t *ir.Type, floats []*ir.Type) (probes []probe) {
	add := func(names, text string, result *ir.Type, defined func(x, y uint64) bool) {
		for name := range strings.FieldsSeq(names) {
			probes = append(probes, probe{name: name, text: strings.ReplaceAll(text, "NAME", name), result: result, defined: defined})
		}
	}
	lowest := uint64(1) << (t.Width() - 1)
	const binary = "%r = arith.NAME %x, %y : $T"
	add("addi subi muli andi ori xori minsi minui maxsi maxui", binary, t, nil)
	add("divui remui ceildivui", binary, t, func(_, y uint64) bool { return y != 0 })
	add("divsi remsi floordivsi ceildivsi", binary, t, func(x, y uint64) bool { return y != 0 && (x != lowest || t.IntValue(y) != -1) })
	add("shli shrui shrsi", binary, t, func(_, y uint64) bool { return y < uint64(t.Width()) })
	add("absi ctlz cttz ctpop", "%r = math.NAME %x : $T", t, nil)
	add("ipowi", "%r = math.NAME %x, %y : $T", t, func(x, y uint64) bool { return x != 0 || t.IntValue(y) >= 0 })
	add("mului_extended mulsi_extended", "%t, %r = arith.NAME %x, %y : $T", t, nil)
	add("addui_extended", "%t, %r = arith.NAME %x, %y : $T, i1", ir.I1, nil)
	add(arith.Predicates, "%r = arith.cmpi NAME, %x, %y : $T", ir.I1, nil)
	add("index_cast", "%r = arith.NAME %x : $T to index", ir.Index, func(x, _ uint64) bool { return t.IntValue(x) == int64(int32(t.IntValue(x))) })
	for _, to := range []*ir.Type{ir.I1, ir.I8, ir.I32, ir.I64} {
		if to.Width() < t.Width() {
			probes = append(probes, cast("trunci", to))
		} else if to != t {
			probes = append(probes, cast("extsi", to), cast("extui", to))
		}
	}
	for _, to := range floats {
		probes = append(probes, cast("sitofp", to), cast("uitofp", to))
	}
	return probes
}

func TestIntegers(t *testing.T) {
	onAllTargets(t, func(t *testing.T, m machine) {
		floats := floatTypes(m, ir.F16, ir.BF16, ir.F32)
		for _, width := range []int{1, 8, 13, 32, 61, 64} {
			in := ir.IntType(width, ir.Signless)
			t.Run(in.String(), func(t *testing.T) { m.check(t, in, intOperands(in), intProbes(in, floats)) })
		}
	})
}
