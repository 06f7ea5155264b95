// Package regalloc gives the values of a function their registers. It walks the blocks in order, and where registers run out
// it gives up the value whose next use is furthest. A value that is ever given up is stored once, where it is made.
package regalloc

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// Reg numbers the registers of one bank.
type Reg int8

// Memory stands for a value's place in memory: a constant, a word of the frame, or a slot.
const Memory Reg = -1

const (
	banks   = 3
	maxRegs = 32
	never   = math.MaxInt
)

// Machine describes a processor's registers.
type Machine struct {
	// Regs lists those that are free for each class. If there are none for masks, those of vectors serve.
	Scalars, Vectors, Masks []Reg
	// TakesMemory reports whether an instruction can take an argument from memory. It gets at most one vector there.
	TakesMemory func(n *low.Node, arg int) bool
	// WritesEarly reports whether it cannot share a register with its arguments.
	WritesEarly func(n *low.Node) bool
}

// Place is where a value is. Without a Node it is the machine's spare place in memory.
type Place struct {
	*low.Node
	Reg Reg
}

// Kind is what a step does.
type Kind uint8

// The kinds of steps.
const (
	Run    Kind = iota // the instruction of To
	Move               // Args[0] to To, as the Class
	Label              // Block starts
	Branch             // the test of Block, on Args
	Jump               // Block ends
)

// Step is a piece of the code.
type Step struct {
	Kind  Kind
	Class low.Class
	To    Place
	Args  []Place
	Block *low.Block
}

// Code is a function with registers.
type Code struct {
	*low.Func
	Steps []Step
	// Slots has, for the ID of each spilled value, 1 more than its offset among the slots. Whatever makes it in a register must store it there.
	Slots     []int
	SlotBytes int
	// Used has a bit for each register in use, for scalars, vectors and masks.
	Used [banks]uint32
}

// state has the value in each register.
type state [banks][maxRegs]*low.Node

// entry is the state at the start of a block, as the first way there has set it.
type entry struct {
	state
	at int
}

type allocator struct {
	Code
	Machine
	regs         [banks][]Reg
	values       []value
	loops        map[*low.Loop]*loopFacts
	starts, ends []int
	entries      []*entry
	spills       []*low.Node

	at int
	state
	// pinned has the registers that the current instruction reads.
	pinned [banks]uint32
	places []Place
}

// Allocate returns the steps of a function.
func Allocate(f *low.Func, m Machine) *Code {
	a := &allocator{Code: Code{Func: f}, Machine: m, regs: [banks][]Reg{m.Scalars, m.Vectors, m.Masks},
		values: make([]value, f.Nodes), loops: map[*low.Loop]*loopFacts{}, entries: make([]*entry, len(f.Blocks))}
	for i := range a.values {
		a.values[i].reg, a.values[i].home = Memory, Memory
	}
	a.measure()
	a.entries[0], a.Steps = &entry{}, make([]Step, 0, 5*a.ends[len(a.ends)-1]/4)
	for _, b := range f.Blocks {
		a.block(b)
	}
	a.assignSlots()
	return &a.Code
}

func (a *allocator) bank(n *low.Node) int {
	if n.Class == low.Mask && len(a.Masks) == 0 {
		return int(low.Vector - low.Scalar)
	}
	return int(n.Class - low.Scalar)
}

func (a *allocator) place(n *low.Node) Place { return Place{n, a.values[n.ID].reg} }

func (a *allocator) hold(n *low.Node, r Reg) {
	a.state[a.bank(n)][r], a.values[n.ID].reg = n, r
	a.Used[a.bank(n)] |= 1 << r
}

func (a *allocator) drop(n *low.Node) {
	if v := &a.values[n.ID]; v.reg != Memory {
		a.state[a.bank(n)][v.reg], v.reg = nil, Memory
	}
}

// spill notes that n must be in memory. Constants and inputs are already.
func (a *allocator) spill(n *low.Node) {
	if v := &a.values[n.ID]; !v.spilled && n.Block != nil {
		v.spilled, a.spills = true, append(a.spills, n)
	}
}

func (a *allocator) free(bank int) Reg {
	for _, r := range a.regs[bank] {
		if a.state[bank][r] == nil && a.pinned[bank]&(1<<r) == 0 {
			return r
		}
	}
	return Memory
}

// obtain returns a register, at the cost of the value that is needed last.
func (a *allocator) obtain(bank int) Reg {
	if r := a.free(bank); r != Memory {
		return r
	}
	r, _ := a.furthest(bank)
	victim := a.state[bank][r]
	a.spill(victim)
	a.drop(victim)
	return r
}

// isWorthLoading reports whether a value in memory is needed again soon, and far sooner than what would have to give way.
func (a *allocator) isWorthLoading(n *low.Node) bool {
	const soon = 32
	distance := a.nextUse(n) - a.at
	if distance >= soon || n.Op == low.Const && n.Class != low.Vector {
		return false
	}
	if a.free(a.bank(n)) != Memory {
		return true
	}
	_, other := a.furthest(a.bank(n))
	return other > 16*distance
}

func (a *allocator) furthest(bank int) (best Reg, furthest int) {
	furthest = -1
	for _, r := range a.regs[bank] {
		if n := a.state[bank][r]; a.pinned[bank]&(1<<r) == 0 {
			distance := min(a.nextUse(n)-a.at, 1<<28)
			if n.Block == nil || a.values[n.ID].spilled {
				distance *= 2 // it costs no store
			}
			if distance > furthest {
				best, furthest = r, distance
			}
		}
	}
	return best, furthest
}

func (a *allocator) move(class low.Class, to, from Place) {
	a.Steps = append(a.Steps, Step{Kind: Move, Class: class, To: to, Args: []Place{from}})
}

// operands puts the arguments where an instruction can take them, and then lets go of those that die.
func (a *allocator) operands(args []*low.Node, takesMemory func(arg int) bool) []Place {
	a.pinned = [banks]uint32{}
	for _, n := range args {
		if r := a.values[n.ID].reg; r != Memory {
			a.pinned[a.bank(n)] |= 1 << r
		}
	}
	inMemory := false
	for i, n := range slices.Backward(args) {
		if a.values[n.ID].reg != Memory {
			continue
		}
		bank := a.bank(n)
		worth := a.isWorthLoading(n)
		if !worth && (n.Class == low.Scalar || !inMemory) && takesMemory(i) {
			inMemory = inMemory || n.Class != low.Scalar
			continue
		}
		r := a.obtain(bank)
		a.move(n.Class, Place{n, r}, Place{n, Memory})
		a.hold(n, r)
		a.pinned[bank] |= 1 << r
	}
	if len(a.places) < len(args) {
		a.places = make([]Place, 512)
	}
	places := a.places[:len(args):len(args)]
	a.places = a.places[len(args):]
	for i, n := range args {
		places[i] = a.place(n)
	}
	for _, n := range args {
		if a.nextUse(n) == never {
			a.drop(n)
		}
	}
	return places
}

func (a *allocator) instruction(n *low.Node) {
	step := Step{To: Place{n, Memory}, Args: a.operands(n.Args, func(arg int) bool { return a.TakesMemory(n, arg) })}
	if n.Class != low.None {
		bank := a.bank(n)
		if !a.WritesEarly(n) {
			a.pinned[bank] = 0
		}
		step.To.Reg = a.result(n, bank, step.Args)
		a.hold(n, step.To.Reg)
	}
	a.pinned, a.Steps = [banks]uint32{}, append(a.Steps, step)
}

// result prefers the register that the value must be in at the end of a trip, or else that of an argument which dies. A sum thus stays in one.
func (a *allocator) result(n *low.Node, bank int, args []Place) Reg {
	isFree := func(r Reg) bool { return r != Memory && a.state[bank][r] == nil && a.pinned[bank]&(1<<r) == 0 }
	if p := a.values[n.ID].flowsTo; p != nil && isFree(a.values[p.ID].home) {
		return a.values[p.ID].home
	}
	for i := range args {
		if n.Class != low.Scalar {
			i = len(args) - 1 - i
		}
		if a.bank(args[i].Node) == bank && isFree(args[i].Reg) {
			return args[i].Reg
		}
	}
	return a.obtain(bank)
}

func (a *allocator) block(b *low.Block) {
	a.at = a.starts[b.Index]
	for bank := range a.state {
		for _, n := range a.state[bank] {
			if n != nil {
				a.drop(n)
			}
		}
	}
	for _, regs := range &a.entries[b.Index].state {
		for r, n := range regs {
			if n != nil && a.nextUse(n) != never {
				a.hold(n, Reg(r))
			}
		}
	}
	label := Step{Kind: Label, Block: b}
	for _, p := range b.Params {
		label.Args = append(label.Args, Place{p, a.values[p.ID].home})
	}
	a.Steps = append(a.Steps, label)
	for _, n := range b.Nodes {
		a.at++
		a.instruction(n)
	}
	if a.at++; b.Test != nil {
		args := a.operands(b.Test.Args, func(arg int) bool { return b.Test.Args[arg].Class == low.Scalar })
		a.pinned, a.Steps = [banks]uint32{}, append(a.Steps, Step{Kind: Branch, Block: b, Args: args})
		both := &entry{a.state, a.at}
		a.entries[b.Side.Index], a.entries[b.Next.Index] = both, both
		return
	}
	if b.Next != nil {
		a.jump(b)
	}
	a.Steps = append(a.Steps, Step{Kind: Jump, Block: b})
}
