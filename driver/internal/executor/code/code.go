// Package code is the form in which the executor holds a kernel: one function of scalar
// instructions on registers, each of which has a lane for every invocation of a batch.
package code

import (
	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Program is a translated kernel.
type Program struct {
	WorkgroupSize [3]int
	SubgroupSize  int
	// Blocks are in structured order: every branch goes forward, but for one at the end of each loop.
	// Always running the first block that lanes wait at makes them meet again as early as they can.
	Blocks  []*Block
	Regs    []RegInfo
	Regions []*Region
	// Slots counts the places for registers. Those that are never live together share one.
	Slots int
}

// Invocations returns the size of a workgroup.
func (p *Program) Invocations() int {
	return p.WorkgroupSize[0] * p.WorkgroupSize[1] * p.WorkgroupSize[2]
}

// Reg is a position in Regs. The zero Reg is none.
type Reg int32

// NewReg adds a register.
func (p *Program) NewReg(info RegInfo) Reg {
	p.Regs = append(p.Regs, info)
	return Reg(len(p.Regs) - 1)
}

// RegInfo describes a register.
type RegInfo struct {
	Source Source
	Width  int
	// Value is the bits of a Constant, the index of a region, or the axis of an id.
	Value uint64
	// Home is the block of a Phi, and after Finish also that of a Result.
	Home *Block
	Slot int
	// Uniform is set if all running lanes have the same value, which is then computed in lane 0 only.
	// Spread is set if it must also be copied to the others.
	Uniform, Spread bool
}

// Source says what gives a register its value.
type Source uint8

// The sources. Those from Variable on have a slot of their own.
const (
	Result   Source = iota // one instruction
	Phi                    // a Move on each way into its block
	Kept                   // a Move of a Result, for lanes that leave its loop before the others
	Variable               // any Moves
	Constant
	Undefined
	RegionSize // in bytes
	GroupCount
	GroupID
	LocalID
	LocalIndex
)

// Block is a run of instructions. Lanes in which Cond is false go on to Next[1] and all others to
// Next[0]. If that is nil they are finished.
type Block struct {
	Index int
	Insts []Inst
	Cond  Reg
	Next  [2]*Block
	Site  *Site // of the branch
	// Polls is set if Cond depends on memory that other invocations may write.
	Polls bool

	Dominator *Block
	entries   int   // branches that come forward to this block
	Loop      *Loop // the innermost
}

// Site is the origin of an instruction.
type Site struct {
	Kernel string
	// Loc is FILE:LINE:COL, or empty. Word is the offset in the kernel's module.
	Loc  string
	Word int
}

// Kind says what an instruction does.
type Kind uint8

// The kinds of instructions. Those from Store on have effects.
const (
	// Compute applies Op to Args. It may also write lanes that are not running.
	Compute Kind = iota
	// Move copies Args[0] in the running lanes only.
	Move
	// Load reads the place that Args[0] and Access give.
	Load
	// Shuffle reads Args[0] in lane Args[1] of the subgroup.
	Shuffle
	// Scan combines Args[0] over a subgroup with Op.
	Scan
	// Dot gives one element of a product of cooperative matrices. Args are the 64-bit elements of A,
	// those of B, and the one of C.
	Dot
	// Store writes Args[1].
	Store
	// Atomic replaces a value by Op of it, Args[1] and Args[2], and gives the old one.
	Atomic
	// The next three are only for the sanitizer. Check wants Args[0] to be below Args[1], Aligned wants
	// it to be a multiple of Access.Stride, and Forget makes a region uninitialized.
	Check
	Aligned
	Forget
	// Barrier does nothing while lanes run in step.
	Barrier
)

// Inst is an instruction.
type Inst struct {
	Kind Kind
	Dst  Reg
	Args []Reg
	Op   alu.Op
	Site *Site
	*Access
	*Collective
}

// Access is a place in memory, at Offset plus Stride times an index. All count bytes.
type Access struct {
	Region         *Region
	Offset, Stride uint64
	Bytes          int
	// Atomic is the instruction that an Atomic stands for.
	Atomic spec.Op
	// Choice, if it is set, makes the index an address. Region then only gives the space.
	Choice *Choice
	// Things are what a Check counts.
	Things string
}

// Choice lists the regions that an address may lead into. The high half of one that leads into
// Regions[i] is First+i+1, and its low half is the offset.
type Choice struct {
	Regions []*Region // some may be nil
	First   int
}

// At returns the region that an address leads into, or nil.
func (c *Choice) At(address uint64) *Region {
	if i := address>>32 - 1 - uint64(c.First); i < uint64(len(c.Regions)) {
		return c.Regions[i]
	}
	return nil
}

// Collective holds the details of an instruction in which lanes work together.
type Collective struct {
	// For a Scan. Cluster is the number of lanes that are combined.
	Operation spec.GroupOperation
	Cluster   int
	Identity  uint64

	// For a Dot, of M×K by K×N. A lane's element i is number i*SubgroupSize+lane in row-major order.
	M, N, K, Element int
	Float            bool

	// For a Barrier. Scope is Invocation if it only orders memory.
	Scope spec.Scope
	// For a Barrier and an Atomic.
	MemoryScope spec.Scope
	Semantics   spec.MemorySemantics
}

// Space says who shares a region.
type Space uint8

// The spaces.
const (
	Buffer Space = iota
	PushConstants
	Shared
	Private
)

// Region is a variable in memory.
type Region struct {
	Index int
	Name  string
	Space Space
	// Position is that of a Buffer among a launch's ranges. Size is in bytes, for each owner of a Shared or Private region.
	Position int
	Size     uint64
	Written  bool
	// Zeroed is set if a Shared region starts with zeros.
	Zeroed bool
}

// Nowhere is the Position of a region that is empty.
const Nowhere = -1

// Finish optimizes the program and gives registers their slots. For the sanitizer it keeps every
// access to memory, and computes everything in all lanes.
func (p *Program) Finish(sanitize bool) {
	p.linkBlocks()
	if !sanitize {
		p.promoteVariables()
	}
	p.removeDead(sanitize)
	p.markPolls()
	if !sanitize {
		p.findUniform()
	}
	p.keepEscaping()
	p.markSpread()
	p.assignSlots()
}
