package machine

import (
	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
)

// machine holds the state of one batch. Lane l is invocation l%n of the batch's workgroup l/n.
type machine struct {
	kernel  *Kernel
	program *code.Program
	launch  *Launch
	slots   [][]uint64
	blocks  []block
	regions []region
	// inputs are the registers that change with the launch or the batch.
	inputs []code.RegInfo

	// active lists the lanes that are running, in order. They lie from lo up to hi.
	active []int32
	lo, hi int
	// all lists every lane. The others are scratch space.
	all, taken, merged []int32
	scalar             alu.Scalar
	// These serve eachChoice.
	served, unserved []int32
	offsets          []uint64
	chosen           map[chosen]*step

	blocksRun uint
	polls     int // since all lanes last polled together
	allPolls  int // in this batch
	// handOver leaves the workgroups that have not started to another machine. It is nil once it has.
	handOver func()
	shadow   *shadow // nil unless sanitizing
}

// block is a code.Block whose registers have been looked up.
type block struct {
	*code.Block
	steps   []step
	cond    []uint64
	uniform bool
	waiting []int32
}

// step is an instruction whose registers have been looked up.
type step struct {
	alu.Operands
	*code.Inst
	// run is nil unless the kind is Compute.
	run             alu.Kernel
	region          *region
	uniform, spread bool
}

func newMachine(k *Kernel, groups int) *machine {
	p := k.program
	lanes := groups * p.Invocations()
	m := &machine{kernel: k, program: p, all: make([]int32, lanes), slots: make([][]uint64, p.Slots)}
	m.offsets, m.chosen = make([]uint64, lanes), map[chosen]*step{}
	for l := range m.all {
		m.all[l] = int32(l)
	}
	storage := make([]uint64, p.Slots*lanes)
	for i := range m.slots {
		m.slots[i] = storage[i*lanes:][:lanes:lanes]
	}
	for _, r := range p.Regions {
		m.regions = append(m.regions, newRegion(r, p.Invocations(), lanes))
	}
	for _, info := range p.Regs {
		if info.Slot != 0 {
			m.prepareInput(info)
		}
	}
	for _, b := range p.Blocks {
		bound := block{Block: b, steps: make([]step, len(b.Insts)), cond: m.reg(b.Cond), uniform: p.Regs[b.Cond].Uniform}
		for i := range b.Insts {
			bound.steps[i] = m.newStep(&b.Insts[i])
		}
		m.blocks = append(m.blocks, bound)
	}
	return m
}

func (m *machine) reg(r code.Reg) []uint64 { return m.slots[m.program.Regs[r].Slot] }

func (m *machine) newStep(in *code.Inst) step {
	var args [3]code.Reg
	copy(args[:], in.Args)
	dst := m.program.Regs[in.Dst]
	s := step{Inst: in, uniform: dst.Uniform, spread: dst.Spread}
	s.Operands = alu.Operands{D: m.reg(in.Dst), A: m.reg(args[0]), B: m.reg(args[1]), C: m.reg(args[2])}
	if in.Kind == code.Compute {
		s.run = in.Op.Run
	}
	if in.Access != nil {
		s.region = &m.regions[in.Region.Index]
	}
	return s
}

func (m *machine) localID(lane int) [3]int {
	size := m.program.WorkgroupSize
	return [3]int{lane % size[0], lane / size[0] % size[1], lane / size[0] / size[1] % size[2]}
}

func (m *machine) prepareInput(info code.RegInfo) {
	switch lanes := m.slots[info.Slot]; info.Source {
	case code.Constant:
		fill(lanes, info.Value)
	case code.LocalID:
		for l := range lanes {
			lanes[l] = uint64(m.localID(l)[info.Value])
		}
	case code.LocalIndex:
		for l := range lanes {
			lanes[l] = uint64(l % m.program.Invocations())
		}
	case code.RegionSize, code.GroupCount, code.GroupID:
		m.inputs = append(m.inputs, info)
	}
}

func fill(lanes []uint64, x uint64) {
	for ; len(lanes) >= 4; lanes = lanes[4:] {
		lanes[0], lanes[1], lanes[2], lanes[3] = x, x, x, x
	}
	for i := range lanes {
		lanes[i] = x
	}
}

func (m *machine) bind(l *Launch) {
	m.launch = l
	for i := range m.regions {
		m.regions[i].bind(l)
	}
	for _, info := range m.inputs {
		switch info.Source {
		case code.RegionSize:
			fill(m.slots[info.Slot], m.regions[info.Value].size)
		case code.GroupCount:
			fill(m.slots[info.Slot], uint64(l.Groups[info.Value]))
		}
	}
}

// unbind lets go of the launch's buffers, and of any lanes that a fault has stopped.
func (m *machine) unbind() {
	m.bind(&Launch{})
	for i := range m.blocks {
		m.blocks[i].waiting = m.blocks[i].waiting[:0]
	}
}

// runBatch runs count workgroups, from the one with the number first.
func (m *machine) runBatch(first uint64, count int) {
	n := m.program.Invocations()
	for g := range count {
		id := m.launch.GroupID(first + uint64(g))
		for i := range m.inputs {
			if info := &m.inputs[i]; info.Source == code.GroupID {
				fill(m.slots[info.Slot][g*n:][:n], id[info.Value])
			}
		}
	}
	for i := range m.regions {
		if r := &m.regions[i]; r.Zeroed {
			clear(r.data)
		}
	}
	m.activate(append(m.active[:0], m.all[:count*n]...))
	m.polls, m.allPolls = 0, 0
	if m.launch.Strict && m.shadow == nil {
		m.runApart()
		return
	}
	for b := &m.blocks[0]; b != nil; b = m.branch(b) {
		m.poll()
		if b.Polls && m.isStuck(count*n) {
			m.takeTurns(b)
			return
		}
		m.runSteps(b, 0, len(b.steps))
	}
}

func (m *machine) runSteps(b *block, from, to int) {
	if m.shadow != nil {
		m.shadow.runSteps(b, from, to)
		return
	}
	steps := b.steps[from:to]
	for i := range steps {
		switch s := &steps[i]; {
		case s.uniform:
			m.runUniform(s)
		case s.run != nil:
			s.run(alu.Span{Operands: &s.Operands, Lo: m.lo, Hi: m.hi})
		default:
			m.runMasked(s)
		}
	}
}

func (m *machine) runUniform(s *step) {
	switch {
	case s.run != nil:
		s.run(alu.Span{Operands: &s.Operands, Hi: 1})
	case s.Kind == code.Move:
		s.D[0] = s.A[0]
	default:
		s.D[0] = decode(s.place(0))
	}
	if s.spread {
		fill(s.D[m.lo:m.hi], s.D[0])
	}
}

func (m *machine) runMasked(s *step) {
	if s.Access != nil && s.Choice != nil {
		m.eachChoice(s, m.runMasked)
		return
	}
	switch s.Kind {
	case code.Move:
		m.move(s.D, s.A)
	case code.Load:
		m.load(s)
	case code.Store:
		m.store(s)
	case code.Atomic:
		m.atomic(s)
	case code.Shuffle:
		if m.shuffle(s); m.launch.Strict {
			m.spoilIdle(s)
		}
	case code.Scan:
		m.scan(s)
	case code.Dot:
		m.dot(s)
	}
}

// dense reports whether every lane from lo up to hi is running.
func (m *machine) dense() bool { return len(m.active) == m.hi-m.lo }

func (m *machine) move(to, from []uint64) {
	if m.dense() {
		copy(to[m.lo:m.hi], from[m.lo:m.hi])
		return
	}
	for _, l := range m.active {
		to[l] = from[l]
	}
}
