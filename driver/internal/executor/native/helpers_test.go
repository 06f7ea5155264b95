package native

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/machine"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

func eachMachine(t *testing.T, test func(t *testing.T, m low.Machine)) {
	if len(Machines()) == 0 {
		t.Skip("no code is compiled for this processor")
	}
	for _, m := range Machines() {
		t.Run(fmt.Sprint(m.Lanes, " lanes"), func(t *testing.T) { test(t, m) })
	}
}

// maker writes the executor's code by hand.
type maker struct {
	*code.Program
	at *code.Block
}

func newMaker(size [3]int, subgroup int) *maker {
	m := &maker{Program: &code.Program{WorkgroupSize: size, SubgroupSize: subgroup, Regs: make([]code.RegInfo, 1)}}
	m.start(&code.Block{})
	return m
}

func (m *maker) start(b *code.Block) { m.at, m.Blocks = b, append(m.Blocks, b) }

func (m *maker) region(space code.Space, position int, size uint64) *code.Region {
	m.Regions = append(m.Regions, &code.Region{Index: len(m.Regions), Space: space, Position: position, Size: size})
	return m.Regions[len(m.Regions)-1]
}

func (m *maker) input(source code.Source, value uint64) code.Reg {
	return m.NewReg(code.RegInfo{Source: source, Value: value, Width: 32})
}

func (m *maker) constant(x uint64, width int) code.Reg {
	return m.NewReg(code.RegInfo{Source: code.Constant, Value: x & alu.Mask(width), Width: width})
}

func (m *maker) word(x int) code.Reg { return m.constant(uint64(x), 32) }

func (m *maker) emit(in code.Inst, width int) code.Reg {
	if width != 0 {
		in.Dst = m.NewReg(code.RegInfo{Width: width})
	}
	in.Args = slices.Clone(in.Args)
	m.at.Insts = append(m.at.Insts, in)
	return in.Dst
}

func (m *maker) apply(op alu.Op, args ...code.Reg) code.Reg {
	return m.emit(code.Inst{Op: op, Args: args}, op.Width)
}

func (m *maker) op(op spec.Op, args ...code.Reg) code.Reg {
	return m.apply(alu.Core(op, m.Regs[args[len(args)-1]].Width), args...)
}

func (m *maker) resized(x code.Reg, width int) code.Reg {
	if m.Regs[x].Width == width {
		return x
	}
	return m.apply(alu.Convert(spec.OpUConvert, m.Regs[x].Width, width), x)
}

// linear returns x * factor + y.
func (m *maker) linear(x code.Reg, factor int, y code.Reg) code.Reg {
	return m.op(spec.OpIAdd, m.op(spec.OpIMul, x, m.word(factor)), y)
}

func (m *maker) global() code.Reg {
	return m.linear(m.input(code.GroupID, 0), m.Invocations(), m.input(code.LocalIndex, 0))
}

func (m *maker) load(r *code.Region, index code.Reg, stride, offset, bytes int) code.Reg {
	a := &code.Access{Region: r, Stride: uint64(stride), Offset: uint64(offset), Bytes: bytes}
	return m.emit(code.Inst{Kind: code.Load, Args: []code.Reg{index}, Access: a}, 8*bytes)
}

func (m *maker) store(r *code.Region, index code.Reg, stride, offset int, x code.Reg) {
	r.Written = true
	a := &code.Access{Region: r, Stride: uint64(stride), Offset: uint64(offset), Bytes: m.Regs[x].Width / 8}
	m.emit(code.Inst{Kind: code.Store, Args: []code.Reg{index, x}, Access: a}, 0)
}

// atomic takes as many of the operands as it needs.
func (m *maker) atomic(op spec.Op, r *code.Region, index code.Reg, stride int, x, y code.Reg) code.Reg {
	width, args := m.Regs[x].Width, []code.Reg{index, x, y}
	if r.Written = true; op == spec.OpAtomicLoad {
		args = args[:1]
	} else if op != spec.OpAtomicCompareExchange {
		args = args[:2]
	}
	a := &code.Access{Region: r, Stride: uint64(stride), Bytes: width / 8, Atomic: op}
	return m.emit(code.Inst{Kind: code.Atomic, Op: alu.Atomic(op, width), Args: args, Access: a, Collective: &code.Collective{}}, width)
}

// guard is the bytes round each buffer, which no kernel may change.
const guard = 128

// both returns what the buffers hold after the interpreter, and after the machine code.
func both(t *testing.T, m *maker, on low.Machine, groups uint32, buffers ...[]byte) (want, got [][]byte) {
	t.Helper()
	m.Finish(false)
	interpreted, err := machine.NewKernel(m.Program)
	require.NoError(t, err)
	compiled, err := Compile(m.Program, on)
	require.NoError(t, err)
	defer compiled.Release()
	run := func(kernel func(*machine.Launch)) (after [][]byte) {
		l := &machine.Launch{Groups: [3]uint32{groups, 1, 1}, PushConstants: []byte{3, 0, 0, 0, 40, 0, 0, 0}}
		for _, data := range buffers {
			around := slices.Repeat([]byte{0xa5}, guard)
			after = append(after, slices.Concat(around, data, around))
			b := machine.NewBuffer(int64(len(data)+2*guard), false)
			b.Write(0, after[len(after)-1])
			l.Ranges = append(l.Ranges, machine.Range{Buffer: b, Offset: guard, Size: int64(len(data))})
		}
		kernel(l)
		for i, r := range l.Ranges {
			r.Buffer.Read(0, after[i])
		}
		return after
	}
	return run(func(l *machine.Launch) { require.NoError(t, interpreted.Run(l)) }), run(func(l *machine.Launch) { new(Crew).Run(compiled, l) })
}
