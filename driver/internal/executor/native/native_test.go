package native

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/machine"
	"github.com/spvgen/spvgen/driver/internal/executor/native/amd64"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/driver/internal/executor/native/regalloc"
	"github.com/spvgen/spvgen/driver/internal/executor/native/spmd"
	"github.com/spvgen/spvgen/spirv/spec"
)

// repeat writes a loop over a counter, while that is below a bound.
func (m *maker) repeat(bound code.Reg, step int, body func(i code.Reg)) {
	counter := m.region(code.Private, code.Nowhere, 4)
	header, inside, merge := &code.Block{}, &code.Block{}, &code.Block{}
	m.store(counter, m.word(0), 0, 0, m.word(0))
	m.at.Next[0] = header
	m.start(header)
	i := m.load(counter, m.word(0), 0, 0, 4)
	header.Cond, header.Next = m.op(spec.OpULessThan, i, bound), [2]*code.Block{inside, merge}
	m.start(inside)
	body(i)
	m.store(counter, m.word(0), 0, 0, m.op(spec.OpIAdd, i, m.word(step)))
	m.at.Next[0] = header
	m.start(merge)
}

func TestTheLoopOfAProductIsLoadsAndMultiplyAdds(t *testing.T) {
	for _, on := range []low.Machine{amd64.AVX2, amd64.AVX512} {
		const rows = 6
		vectors := on.Lanes / 4
		m := newMaker([3]int{on.Lanes, 1, 1}, on.Lanes)
		a, b, c := m.region(code.Buffer, 0, 0), m.region(code.Buffer, 1, 0), m.region(code.Buffer, 2, 0)
		sums, lane := m.region(code.Private, code.Nowhere, uint64(4*rows*vectors)), m.input(code.LocalIndex, 0)
		m.repeat(m.input(code.GroupCount, 1), 1, func(k code.Reg) {
			for i := range rows * vectors {
				x := m.load(a, m.op(spec.OpIAdd, k, m.word(i/vectors*1000)), 4, 0, 4)
				y := m.load(b, m.op(spec.OpIAdd, m.linear(k, 64, lane), m.word(i%vectors*on.Lanes)), 4, 0, 4)
				m.store(sums, m.word(0), 0, 4*i, m.apply(alu.GLSL(spec.GLFma, 32), x, y, m.load(sums, m.word(0), 0, 4*i, 4)))
			}
		})
		for i := range rows * vectors {
			m.store(c, m.linear(m.word(i), on.Lanes, lane), 4, 0, m.load(sums, m.word(0), 0, 4*i, 4))
		}
		m.Finish(false)
		wave, err := spmd.Lower(m.Program, on)
		require.NoError(t, err)
		counts, inLoop := map[low.Op]int{}, false
		for _, s := range amd64.Allocate(wave.Func, on).Steps {
			switch {
			case s.Kind == regalloc.Label:
				inLoop = s.Block.Loop != nil && s.Block.Loop.Latch == s.Block
			case inLoop && s.Kind == regalloc.Run:
				counts[s.To.Op]++
			case inLoop && s.Kind == regalloc.Move:
				require.Equal(t, low.Scalar, s.Class, "a vector is moved")
			}
		}
		require.Equal(t, map[low.Op]int{low.Fma: rows * vectors, low.LoadSplat: rows, low.Load: vectors, low.Open: 2, low.ShlN: 1, low.Add: 1}, counts)
	}
}

// The loads and stores of a row are quads, wherever the row is. Gathers and scatters are left for the edge of the buffer.
func TestNeighboursInRowsOfDynamicLengthMoveTogether(t *testing.T) {
	const neighbours = 8
	m := newMaker([3]int{16, 1, 1}, 16)
	in, out := m.region(code.Buffer, 0, 0), m.region(code.Buffer, 1, 0)
	first := m.op(spec.OpIMul, m.global(), m.input(code.GroupCount, 1))
	m.repeat(m.input(code.GroupCount, 1), neighbours, func(k code.Reg) {
		var at, values []code.Reg
		for i := range neighbours {
			at = append(at, m.op(spec.OpIAdd, first, m.op(spec.OpIAdd, k, m.word(i))))
			values = append(values, m.load(in, at[i], 4, 0, 4))
		}
		for i, x := range values {
			m.store(out, at[i], 4, 0, x)
		}
	})
	m.Finish(false)
	nodes := lowered(t, m, amd64.AVX512)
	count := func(op low.Op, bytes uint8) int {
		return len(slices.DeleteFunc(slices.Clone(nodes), func(n *low.Node) bool { return n.Op != op || n.Bytes != bytes }))
	}
	require.Equal(t, neighbours, count(low.GatherQuads, 0))
	require.Equal(t, neighbours/4, count(low.Scatter, 16))
}

func lowered(t *testing.T, m *maker, on low.Machine) (nodes []*low.Node) {
	wave, err := spmd.Lower(m.Program, on)
	require.NoError(t, err)
	for _, b := range wave.Blocks {
		nodes = append(nodes, b.Nodes...)
	}
	return nodes
}

func endless(t *testing.T, on low.Machine) *Kernel {
	m := newMaker([3]int{64, 1, 1}, on.Lanes)
	out := m.region(code.Buffer, 0, 0)
	m.repeat(m.input(code.GroupCount, 0), 0, func(i code.Reg) { m.store(out, m.global(), 4, 0, i) })
	m.Finish(false)
	k, err := Compile(m.Program, on)
	require.NoError(t, err)
	t.Cleanup(k.Release)
	return k
}

// Each of these would hang or crash if the code did not give way, or if a signal found it in a state that Go cannot bear.
func TestAnEndlessLoopLetsGoWorkAndCanBeStopped(t *testing.T) {
	eachMachine(t, func(t *testing.T, on low.Machine) {
		stop, done, k := make(chan struct{}), make(chan struct{}), endless(t, on)
		var profile bytes.Buffer
		if pprof.StartCPUProfile(&profile) == nil {
			defer func() {
				pprof.StopCPUProfile()
				require.NotZero(t, profile.Len())
			}()
		}
		go func() {
			defer close(done)
			ranges := []machine.Range{{Buffer: machine.NewBuffer(1<<16, false), Size: 1 << 16}}
			ranges[0].Buffer.Prepare(true)
			new(Crew).Run(k, &machine.Launch{Groups: [3]uint32{1 << 30, 1000, 1}, Ranges: ranges, Stop: stop})
		}()
		for range 10 {
			runtime.GC()
			require.Positive(t, runtime.Stack(make([]byte, 1<<16), true))
		}
		close(stop)
		<-done
	})
}

func TestCodeIsNeverWritable(t *testing.T) {
	eachMachine(t, func(t *testing.T, on low.Machine) {
		k := endless(t, on)
		maps, err := os.ReadFile("/proc/self/maps")
		if err != nil {
			t.Skip(err)
		}
		require.True(t, slices.ContainsFunc(strings.Split(string(maps), "\n"), func(line string) bool {
			var from, to uintptr
			var rights string
			_, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &rights)
			return err == nil && from <= k.text.start && k.text.start < to && rights == "r-xp"
		}))
	})
}

func TestAccessesByAddressAgreeWithTheInterpreter(t *testing.T) {
	eachMachine(t, func(t *testing.T, on low.Machine) {
		const invocations, groups, each = 20, 30, 16
		r := rand.New(rand.NewPCG(3, 4))
		for _, bytes := range []int{1, 2, 4, 8} {
			m := newMaker([3]int{invocations, 1, 1}, on.Lanes)
			list, out := m.region(code.Buffer, 0, 0), m.region(code.Buffer, 1, 0)
			all := &code.Choice{First: 3, Regions: []*code.Region{m.region(code.Buffer, 2, 0), nil, m.region(code.Buffer, 3, 0)}}
			all.Regions[0].Written, all.Regions[2].Written = true, true
			// Each invocation has a place of its own. Some are in no region, beyond their region, or misaligned.
			var addresses, data []byte
			for i := range invocations * groups {
				addresses = binary.LittleEndian.AppendUint64(addresses, uint64(3+r.IntN(5))<<32+uint64(each*i+r.IntN(2)*bytes*(1-bytes/8)+r.IntN(50)/49))
			}
			for range each * invocations * groups {
				data = append(data, byte(r.Uint32()))
			}
			at := m.load(list, m.global(), 8, 0, 8)
			access := &code.Access{Region: m.region(code.Buffer, code.Nowhere, 0), Stride: 1, Bytes: bytes, Choice: all}
			x := m.emit(code.Inst{Kind: code.Load, Args: []code.Reg{at}, Access: access}, 8*bytes)
			m.store(out, m.global(), 8, 0, m.resized(x, 64))
			m.emit(code.Inst{Kind: code.Store, Args: []code.Reg{at, m.op(spec.OpNot, x)}, Access: access}, 0)
			for _, op := range []spec.Op{spec.OpAtomicISub, spec.OpAtomicUMax} {
				atomic := *access
				atomic.Atomic = op
				x = m.emit(code.Inst{Kind: code.Atomic, Op: alu.Atomic(op, 8*bytes), Args: []code.Reg{at, x}, Access: &atomic, Collective: &code.Collective{}}, 8*bytes)
			}
			m.store(list, m.global(), 8, 0, m.resized(x, 64))
			want, got := both(t, m, on, groups, addresses, addresses, data, data[:len(data)/2])
			require.Equal(t, want, got, "%d bytes", bytes)
		}
	})
}
