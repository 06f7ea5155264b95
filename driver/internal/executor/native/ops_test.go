package native

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

// operation is one to compare. Its floats may be so many units in the last place apart.
type operation struct {
	alu.Op
	args         int
	takes, gives bool // floats
	ulps         int64
}

func operations() (all []operation) {
	add := func(o operation) {
		if o.Run != nil {
			all = append(all, o)
		}
	}
	for _, width := range []int{8, 16, 32, 64} {
		for _, op := range []spec.Op{spec.OpSNegate, spec.OpNot, spec.OpBitCount, spec.OpBitReverse, spec.OpIAdd, spec.OpISub, spec.OpIMul, spec.OpUDiv,
			spec.OpSDiv, spec.OpUMod, spec.OpSRem, spec.OpSMod, spec.OpUMulExtended, spec.OpSMulExtended, spec.OpShiftLeftLogical, spec.OpShiftRightLogical,
			spec.OpShiftRightArithmetic, spec.OpBitwiseAnd, spec.OpBitwiseOr, spec.OpBitwiseXor, spec.OpSDot, spec.OpUDot, spec.OpSUDot} {
			add(operation{Op: alu.Core(op, width), args: 2})
		}
		for op := spec.OpIEqual; op <= spec.OpSLessThanEqual; op++ {
			add(operation{Op: alu.Core(op, width), args: 2})
		}
		for _, op := range []spec.GL{spec.GLUMin, spec.GLUMax, spec.GLSMin, spec.GLSMax, spec.GLSAbs, spec.GLSSign, spec.GLFindILsb, spec.GLFindUMsb, spec.GLFindSMsb} {
			add(operation{Op: alu.GLSL(op, width), args: 2})
		}
		for _, to := range []int{8, 16, 32, 64} {
			add(operation{Op: alu.Convert(spec.OpUConvert, width, to), args: 1})
			add(operation{Op: alu.Convert(spec.OpSConvert, width, to), args: 1})
			if to > 8 {
				add(operation{Op: alu.Convert(spec.OpConvertSToF, width, to), args: 1, gives: true})
				add(operation{Op: alu.Convert(spec.OpConvertUToF, width, to), args: 1, gives: true})
				add(operation{Op: alu.Convert(spec.OpConvertFToS, to, width), args: 1, takes: true})
				add(operation{Op: alu.Convert(spec.OpConvertFToU, to, width), args: 1, takes: true})
			}
			if to > 8 && width > 8 {
				add(operation{Op: alu.Convert(spec.OpFConvert, width, to), args: 1, takes: true, gives: true})
			}
		}
		if width == 8 {
			continue
		}
		for _, op := range []spec.Op{spec.OpFAdd, spec.OpFSub, spec.OpFMul, spec.OpFDiv, spec.OpFRem, spec.OpFMod} {
			add(operation{alu.Core(op, width), 2, true, true, 0})
		}
		for op := spec.OpFOrdEqual; op <= spec.OpFUnordGreaterThanEqual; op++ {
			add(operation{Op: alu.Core(op, width), args: 2, takes: true})
		}
		add(operation{Op: alu.Core(spec.OpIsNan, width), args: 1, takes: true})
		add(operation{Op: alu.Core(spec.OpIsInf, width), args: 1, takes: true})
		add(operation{Op: alu.GLSL(spec.GLFrexpStruct, width), args: 1, takes: true})
		add(operation{alu.Core(spec.OpFNegate, width), 1, true, true, 0})
		add(operation{alu.GLSL(spec.GLFma, width), 3, true, true, 0})
		for _, op := range []spec.GL{spec.GLFMin, spec.GLNMax, spec.GLStep, spec.GLLdexp} {
			add(operation{alu.GLSL(op, width), 2, true, true, 0})
		}
		for _, op := range []spec.GL{spec.GLFAbs, spec.GLFSign, spec.GLSqrt, spec.GLRoundEven, spec.GLFloor, spec.GLCeil, spec.GLTrunc, spec.GLFract,
			spec.GLModf, spec.GLFrexp, spec.GLRadians, spec.GLDegrees} {
			add(operation{alu.GLSL(op, width), 1, true, true, 0})
		}
		for _, op := range []spec.GL{spec.GLExp, spec.GLExp2, spec.GLLog, spec.GLLog2, spec.GLTanh, spec.GLSin, spec.GLCos, spec.GLInverseSqrt,
			spec.GLTan, spec.GLAsin, spec.GLAcos, spec.GLAtan, spec.GLSinh, spec.GLCosh, spec.GLAsinh, spec.GLAcosh, spec.GLAtanh} {
			add(operation{alu.GLSL(op, width), 1, true, true, 4})
		}
		add(operation{alu.GLSL(spec.GLPow, width), 2, true, true, 4})
		add(operation{alu.GLSL(spec.GLAtan2, width), 2, true, true, 4})
	}
	return all
}

// awkward returns a value that is often at an edge.
func awkward(r *rand.Rand, width int, float bool) uint64 {
	switch kind := r.IntN(6); {
	case kind == 0:
		return r.Uint64() & alu.Mask(width)
	case !float && kind < 3:
		return uint64(r.IntN(80)-10) & alu.Mask(width)
	case !float:
		return (uint64(r.IntN(3)-1)<<r.IntN(width) + uint64(r.IntN(3)-1)) & alu.Mask(width)
	case kind == 1:
		edges := []float64{0, 1, 0.5, 2.5, 3, math.Inf(1), math.NaN(), 0x1p-149, 0x1p-24, 88.7, 104, 127.5, 150, math.Pi}
		return alu.Encode(edges[r.IntN(len(edges))]*float64(1-2*r.IntN(2)), width)
	case kind == 2:
		return alu.Encode(math.Ldexp(float64(1-2*r.IntN(2)), r.IntN(66)), width) + uint64(r.IntN(3)-1)
	}
	return alu.Encode(math.Ldexp(r.NormFloat64(), r.IntN(24)-8), width)
}

func near(o operation, want, got uint64) bool {
	if !o.gives {
		return want == got
	}
	if math.IsNaN(alu.Decode(want, o.Width)) || math.IsNaN(alu.Decode(got, o.Width)) {
		return math.IsNaN(alu.Decode(want, o.Width)) && math.IsNaN(alu.Decode(got, o.Width))
	}
	return int64(max(want, got)-min(want, got)) <= o.ulps && want>>(o.Width-1) == got>>(o.Width-1)
}

// Each operation is tried on every mix of arguments that differ from lane to lane, are uniform, are constant, or count the lanes.
func TestOperationsAgreeWithTheInterpreter(t *testing.T) {
	const lanes, groups, kinds = 32, 12, 5
	eachMachine(t, func(t *testing.T, on low.Machine) {
		r := rand.New(rand.NewPCG(1, 2))
		for _, o := range operations() {
			data := make([]byte, 0, 8*3*lanes*groups)
			for range 3 * lanes * groups {
				data = binary.LittleEndian.AppendUint64(data, awkward(r, o.From, o.takes))
			}
			m := newMaker([3]int{lanes, 1, 1}, on.Lanes)
			in, out := m.region(code.Buffer, 0, 0), m.region(code.Buffer, 1, 0)
			argument := func(i, kind int) code.Reg {
				uniform := func(bytes int) code.Reg { return m.load(in, m.input(code.GroupID, 0), 24, 8*i, bytes) }
				switch kind {
				case 0:
					return m.load(in, m.global(), 24, 8*i, o.From/8)
				case 1:
					return uniform(o.From / 8)
				case 2:
					return m.constant(awkward(r, o.From, o.takes), o.From)
				case 3:
					return m.resized(m.linear(uniform(4), 16<<r.IntN(3), m.input(code.LocalIndex, 0)), o.From)
				}
				return m.resized(m.linear(m.input(code.LocalIndex, 0), 1+r.IntN(4), m.word(r.IntN(3)*16)), o.From)
			}
			mixes := 2 * kinds * kinds
			for mix := range mixes {
				args := []code.Reg{argument(0, mix%kinds), argument(1, mix/kinds%kinds), argument(2, r.IntN(3))}[:o.args]
				for i, x := range args {
					m.store(out, m.global(), 32*mixes, 32*mix+8+8*i, m.resized(x, 64))
				}
				m.store(out, m.global(), 32*mixes, 32*mix, m.resized(m.apply(o.Op, args...), 64))
			}
			want, got := both(t, m, on, groups, data, make([]byte, 32*mixes*lanes*groups))
			word := func(data []byte, i int) uint64 { return binary.LittleEndian.Uint64(data[guard+8*i:]) }
			for i := 0; i < 4*mixes*lanes*groups; i += 4 {
				if w, g := word(want[1], i), word(got[1], i); w != g && !near(o, w, g) {
					t.Errorf("%s, mix %d, of %#x, %#x, %#x: want %#x, got %#x",
						fmt.Sprint(o.Name, " to ", o.Width), i/4%mixes, word(want[1], i+1), word(want[1], i+2), word(want[1], i+3), w, g)
					break
				}
			}
		}
	})
}

// The way of dividing depends on the divisor if that is a constant, and else on the largest number in the wave.
func TestWideDivisionsOfEverySize(t *testing.T) {
	const lanes, groups = 16, 64 * 64
	r := rand.New(rand.NewPCG(7, 8))
	below := func(bits int) uint64 {
		return []uint64{r.Uint64(), math.MaxUint64 - r.Uint64N(3)}[r.IntN(2)] >> (64 - bits)
	}
	var data []byte
	for i := range lanes * groups {
		x, y := below(1+i/lanes%64), below(1+i/lanes/64)
		// The floor is hardest to find next to a multiple.
		if y != 0 && x/y > 0 && r.IntN(2) == 0 {
			x -= x%y + r.Uint64N(2)
		}
		if i/lanes%3 == 0 {
			x, y = x*uint64(1-2*r.IntN(2)), y*uint64(1-2*r.IntN(2))
		}
		data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, x), y)
	}
	eachMachine(t, func(t *testing.T, on low.Machine) {
		for i, n := range []uint64{0, 0, 1, 2, 3, 10, 1_000_000_007, 1 << 32, 1<<32 + 1, 1 << 45, 1<<52 - 1, 1 << 63, 1<<63 + 1, 1<<64 - 7, 1<<64 - 1} {
			m := newMaker([3]int{lanes, 1, 1}, on.Lanes)
			in, out := m.region(code.Buffer, 0, 0), m.region(code.Buffer, 1, 0)
			x, y := m.load(in, m.global(), 16, 0, 8), m.constant(n, 64)
			if i == 0 {
				y = m.load(in, m.global(), 16, 8, 8)
			}
			for j, op := range []spec.Op{spec.OpUDiv, spec.OpUMod, spec.OpSDiv, spec.OpSRem, spec.OpSMod} {
				m.store(out, m.global(), 40, 8*j, m.op(op, x, y))
			}
			if want, got := both(t, m, on, groups, data, make([]byte, 40*lanes*groups)); !bytes.Equal(want[1], got[1]) {
				t.Errorf("divisor %d, %#x, differs", i, n)
			}
		}
	})
}

var sweep = flag.Int("sweep", 1<<16, "how many floats each math function is tried on")

func TestFunctionsAreAccurateOverAllFloats(t *testing.T) {
	eachMachine(t, func(t *testing.T, on low.Machine) {
		r := rand.New(rand.NewPCG(5, 6))
		var data []byte
		for i := range uint64(*sweep) {
			data = binary.LittleEndian.AppendUint32(data, uint32((i<<32+uint64(r.Uint32()))/uint64(*sweep)))
			data = binary.LittleEndian.AppendUint32(data, uint32(awkward(r, 32, true)))
		}
		for _, o := range operations() {
			if o.ulps == 0 || o.From != 32 {
				continue
			}
			m := newMaker([3]int{64, 1, 1}, on.Lanes)
			in := m.region(code.Buffer, 0, 0)
			m.store(m.region(code.Buffer, 1, 0), m.global(), 4, 0, m.apply(o.Op, m.load(in, m.global(), 8, 0, 4), m.load(in, m.global(), 8, 4, 4)))
			want, got := both(t, m, on, uint32(*sweep/64), data, make([]byte, len(data)/2))
			for i := 0; i < len(data)/2; i += 4 {
				w, g := binary.LittleEndian.Uint32(want[1][guard+i:]), binary.LittleEndian.Uint32(got[1][guard+i:])
				if !near(o, uint64(w), uint64(g)) {
					t.Errorf("%v of % x: want %#x, got %#x", o.GL, data[2*i:][:8], w, g)
					break
				}
			}
		}
	})
}
