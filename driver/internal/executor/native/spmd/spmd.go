// Package spmd turns the executor's code, which says what one invocation does, into the code of a wave. It runs the program on
// symbols, and so learns which values are the same in all lanes, or a constant apart. Those stay in scalar registers, their
// branches stay jumps, and their loads become broadcasts and plain vector loads.
package spmd

import (
	"errors"
	"math"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// maxWork bounds the instructions and the values that cross branches, and with them the time and memory of a compilation.
const maxWork = 1 << 21

// maxDepth bounds the nesting of loops, which multiplies that time.
const maxDepth = 32

var errTooLarge = errors.New("it is too large")

// Wave is the code of a wave, and what the host must know to run it.
type Wave struct {
	*low.Func
	// Services has the instruction that each request from [low.Services] on stands for. The exchange holds the halves of its
	// arguments in turn, and last the mask; the result replaces the first argument.
	Services []*code.Inst
	// Sizes has the bytes of each region that is not bound at launch: for a workgroup if it is shared, or else for a wave.
	Sizes    []int64
	Barriers bool
}

// lowering is one attempt at a wave.
type lowering struct {
	*low.Builder
	wave    Wave
	program *code.Program
	*graph
	// words has the low and the high half of each register.
	words []word
	// running is set in the lanes that run the current block.
	running word
	sums    map[*low.Node]sum
	// divisions has the halves of the quotient and the remainder, for some pairs of wide numbers.
	divisions map[[2]value][]word
	flow
	memory
}

// Lower returns the code of a program's waves, or the reason why it must be interpreted.
func Lower(p *code.Program, m low.Machine) (*Wave, error) {
	if err := supported(p, m); err != nil {
		return nil, err
	}
	g := newGraph(p)
	if g == nil {
		return nil, errTooLarge
	}
	// Each attempt takes the values of loops to be as regular as the last has left them.
	for learned := newLessons(); ; learned.attempts++ {
		l := &lowering{Builder: low.NewBuilder(m), program: p, graph: g, words: make([]word, 2*len(p.Regs)),
			sums: map[*low.Node]sum{}, divisions: map[[2]value][]word{}}
		l.lessons, learned.more = learned, false
		l.layOutRegions()
		l.defineInputs()
		l.run()
		if learned.work += l.Nodes; learned.work > 8*maxWork {
			return nil, errTooLarge
		}
		if !learned.more {
			l.Finish()
			wave := l.wave
			wave.Func = &l.Func
			return &wave, nil
		}
	}
}

func supported(p *code.Program, m low.Machine) error {
	work := 0
	for _, b := range p.Blocks {
		work += 8 * (1 + len(b.Insts))
		for l, depth := b.Loop, 1; l != nil; l, depth = l.Parent, depth+1 {
			if depth > maxDepth {
				return errTooLarge
			}
		}
		for i := range b.Insts {
			switch in := &b.Insts[i]; {
			case in.Access != nil && (in.Bytes > 8 || in.Bytes&(in.Bytes-1) != 0):
				return errors.New("it has numbers of an odd width")
			case in.Kind == code.Dot:
				return errors.New("it has cooperative matrices")
			case in.Kind == code.Atomic && in.Region.Space == code.Private:
				return errors.New("it has atomics on private memory")
			case p.SubgroupSize > m.Lanes && p.Invocations() > m.Lanes && (in.Kind == code.Shuffle || in.Kind == code.Scan):
				return errors.New("its subgroups are wider than a register")
			}
		}
	}
	switch {
	case work > maxWork:
		return errTooLarge
	case p.MayWait():
		return errors.New("its invocations may wait for each other")
	}
	return nil
}

func (l *lowering) waves() int { return (l.program.Invocations() + l.Lanes - 1) / l.Lanes }

func (l *lowering) lane() word { return l.pattern(func(lane int) uint32 { return uint32(lane) }) }

func (l *lowering) input(offset int, most uint32) word {
	if most == 0 {
		return l.constant(0)
	}
	return l.wordOf(l.Input(offset, most), true)
}

func (l *lowering) defineInputs() {
	size, count := l.program.WorkgroupSize, uint32(l.program.Invocations())
	index := l.add(l.mul(l.input(low.FrameWave, uint32(l.waves()-1)), l.constant(uint32(l.Lanes))), l.lane())
	if l.running = l.compare(low.ULess, index, l.constant(count)); count == 1 {
		index = l.constant(0)
	}
	for r, info := range l.program.Regs {
		x := value{l.constant(0), l.constant(0)}
		switch axis := int(info.Value); info.Source {
		case code.Constant:
			x = l.wideConstant(info.Value)
		case code.RegionSize:
			x[0] = l.regionSize(l.program.Regions[info.Value])
		case code.GroupCount:
			x[0] = l.input(low.FrameGrid+4*axis, math.MaxUint32)
		case code.GroupID:
			x[0] = l.input(low.FrameGroup+4*axis, math.MaxUint32)
		case code.LocalIndex:
			x[0] = index
		case code.LocalID:
			below := [3]int{1, size[0], size[0] * size[1]}[axis]
			// The idle lanes of the last wave go on counting, which keeps them neighbours.
			if x[0] = l.udiv(index, l.constant(uint32(below))); below*size[axis] < int(count) || size[axis] == 1 {
				x[0] = l.urem(x[0], l.constant(uint32(size[axis])))
			}
		}
		l.set(code.Reg(r), x)
	}
}

// value is the low and the high half of a register. The high half of a narrow one is 0.
type value [2]word

func (l *lowering) get(r code.Reg) value { return value(l.words[2*r:]) }

func (l *lowering) set(r code.Reg, x value) { copy(l.words[2*r:], x[:]) }

func (l *lowering) narrow(x word) value { return value{x, l.constant(0)} }

func (l *lowering) instruction(in *code.Inst) {
	var args [3]value
	for i, r := range in.Args {
		args[i] = l.get(r)
	}
	switch in.Kind {
	case code.Move:
		l.set(in.Dst, args[0])
	case code.Compute:
		l.set(in.Dst, l.compute(in.Op, args[:len(in.Args)]...))
	case code.Load:
		l.set(in.Dst, l.load(in, args[0]))
	case code.Store:
		l.store(in, args[0], args[1])
	case code.Atomic:
		l.set(in.Dst, l.atomic(in, args[:len(in.Args)]))
	case code.Shuffle:
		l.set(in.Dst, l.shuffle(args[0], args[1][0]))
	case code.Scan:
		l.set(in.Dst, l.scan(in, args[0]))
	case code.Barrier:
		l.barrier(in)
	}
}

// serve leaves an instruction to the host.
func (l *lowering) serve(in *code.Inst, width int, args []value) value {
	l.closeWindows()
	for i, x := range args {
		l.put(i, x[:])
	}
	if in.Access != nil {
		l.NewN(low.Put, low.None, low.ExchangeVectors-1, l.vector(l.running))
	}
	l.NewN(low.Call, low.None, low.Services+int64(len(l.wave.Services)))
	l.wave.Services = append(l.wave.Services, in)
	return l.answer(width, in.Access == nil && allUniform(args))
}

// put sets an argument in the exchange.
func (l *lowering) put(arg int, halves []word) {
	for i, x := range halves {
		l.NewN(low.Put, low.None, int64(2*arg+i), l.vector(x))
	}
}

// answer returns the result in the exchange.
func (l *lowering) answer(width int, uniform bool) value {
	result := l.wideConstant(0)
	for half := 0; 32*half < width; half++ {
		result[half] = l.wordOf(l.NewN(low.Get, low.Vector, int64(half)), uniform)
	}
	return result
}

func allUniform(values []value) bool {
	for _, x := range values {
		if !x[0].uniform || !x[1].uniform {
			return false
		}
	}
	return true
}
