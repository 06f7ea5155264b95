package spvbin

import (
	"github.com/spvgen/spvgen/spirv/spec"
)

// Func is a function; a declaration has no blocks.
type Func struct {
	Def, End *Inst
	Params   []*Inst
	Blocks   []*Block
	Body     *Construct // the root of the tree of constructs
}

// Block is a basic block.
type Block struct {
	Func         *Func
	Label        *Inst
	Index        int
	Insts        []Inst // after the label, to the terminator
	Phis         []*Inst
	Merge        *Inst    // its OpLoopMerge or OpSelectionMerge, if any
	Succs, Preds []*Block // each once

	// In is the innermost construct that control is in on arrival. A header and a merge block are
	// both outside their own construct.
	In *Construct
	// Heads, Closes and Continues are the constructs of which this is the header, the merge block
	// and the continue target. A loop header that is its own continue target has no Continues.
	Heads, Closes, Continues *Construct

	enter, leave int32 // interval in a walk of the dominator tree; 0 when unreachable
}

// Terminator returns the block's last instruction.
func (b *Block) Terminator() *Inst { return &b.Insts[len(b.Insts)-1] }

// Reachable reports whether some path of branches leads here from the entry block.
func (b *Block) Reachable() bool { return b.enter != 0 }

// Dominates reports whether both blocks are reachable and every path to other passes through b.
func (b *Block) Dominates(other *Block) bool {
	return b.enter != 0 && b.enter <= other.enter && other.leave <= b.leave
}

// Targets returns the operands of a terminator that are labels.
func (in *Inst) Targets() []uint32 {
	switch in.Op {
	case spec.OpBranch:
		return in.Args
	case spec.OpBranchConditional:
		return in.Args[1:3]
	case spec.OpSwitch:
		labels := make([]uint32, 0, len(in.Operands)/2)
		for i := 1; i < len(in.Operands); i += 2 {
			labels = append(labels, in.Word(in.Operands[i]))
		}
		return labels
	}
	return nil
}

func (m *Module) checkFlow() error {
	for _, f := range m.Funcs {
		if len(f.Blocks) == 0 {
			continue
		}
		for _, b := range f.Blocks {
			if err := m.link(b); err != nil {
				return err
			}
		}
		numberDominators(f.Blocks)
		var err error
		sideBySide(int(f.End.Index-f.Def.Index), func() { m.structure(f) }, func() { err = m.checkAllUses(f) })
		if err != nil {
			return err
		}
	}
	return nil
}

// target returns the block that an instruction names as a destination.
func (m *Module) target(in *Inst, id uint32) (*Block, error) {
	def := m.Def(id)
	if def.Op != spec.OpLabel || def.Block.Func != in.Block.Func {
		return nil, in.Errorf("%%%d is not a block of this function", id)
	}
	if def.Block.Index == 0 {
		return nil, in.Errorf("the entry block %%%d cannot be a destination", id)
	}
	return def.Block, nil
}

// link finds a block's phis, merge instruction and successors.
func (m *Module) link(b *Block) error {
	started := b.Index == 0
	for i := range b.Insts {
		in := &b.Insts[i]
		switch in.Op {
		case spec.OpPhi:
			if started {
				return in.Errorf("must be at the start of a block other than the entry block")
			}
			b.Phis = m.phis.Append(b.Phis, in)
		case spec.OpLoopMerge, spec.OpSelectionMerge:
			at := i + 1
			for m.IsDebug(&b.Insts[at]) {
				at++
			}
			next := b.Insts[at].Op
			fits := next == spec.OpBranch && in.Op == spec.OpLoopMerge || next == spec.OpSwitch && in.Op == spec.OpSelectionMerge
			if !fits && next != spec.OpBranchConditional {
				return in.Errorf("cannot be followed by %v", next)
			}
			b.Merge = in
		default:
			started = started || !IsLine(in.Op) && !m.IsDebug(in)
		}
	}
	for _, id := range b.Terminator().Targets() {
		to, err := m.target(b.Terminator(), id)
		if err != nil {
			return err
		}
		if n := len(to.Preds); n == 0 || to.Preds[n-1] != b {
			b.Succs, to.Preds = m.links.Append(b.Succs, to), m.links.Append(to.Preds, b)
		}
	}
	return nil
}

func (m *Module) checkAllUses(f *Func) error {
	seen := make([]*Inst, len(f.Blocks))
	for _, b := range f.Blocks {
		if err := m.checkUses(b, seen); err != nil {
			return err
		}
	}
	return nil
}

// checkUses checks that definitions dominate uses. seen is scratch space for checkPhi.
func (m *Module) checkUses(b *Block, seen []*Inst) error {
	for i := range b.Insts {
		in := &b.Insts[i]
		if in.Op == spec.OpPhi {
			if err := m.checkPhi(in, seen); err != nil {
				return err
			}
			continue
		}
		for id := range in.IDs() {
			def := m.Def(id)
			switch {
			case def.Op == spec.OpFunction, def.Op == spec.OpLabel && (in == b.Merge || IsTerminator(in.Op)):
			case def.Op == spec.OpLabel:
				return in.Errorf("the label %%%d cannot be an operand", id)
			case def.Index >= in.Index:
				return in.Errorf("%%%d is used before its definition", id)
			default:
				if err := checkDominance(in, def, b); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func checkDominance(in, def *Inst, at *Block) error {
	switch {
	case def.Block == nil && def.Op != spec.OpFunctionParameter:
	case def.Block == nil || def.Block.Func != at.Func:
		return in.Errorf("%%%d belongs to another function", def.Result)
	case at.Reachable() && !def.Block.Dominates(at):
		return in.Errorf("the definition of %%%d does not dominate this use", def.Result)
	}
	return nil
}

func (m *Module) checkPhi(in *Inst, waiting []*Inst) error {
	b := in.Block
	if len(in.Args) != 2*len(b.Preds) {
		return in.Errorf("has %d incoming values for %d predecessors", len(in.Args)/2, len(b.Preds))
	}
	for _, pred := range b.Preds {
		waiting[pred.Index] = in
	}
	for i := 0; i < len(in.Args); i += 2 {
		value, parent := m.Def(in.Args[i]), m.Def(in.Args[i+1])
		if parent.Op != spec.OpLabel || parent.Block.Func != b.Func || waiting[parent.Block.Index] != in {
			return in.Errorf("%%%d is not a predecessor, or is named twice", parent.Result)
		}
		waiting[parent.Block.Index] = nil
		if !value.IsValue() || value.Type != in.Type {
			return in.Errorf("the incoming %%%d is not a value of the result's type", value.Result)
		}
		if err := checkDominance(in, value, parent.Block); err != nil {
			return err
		}
	}
	return nil
}
