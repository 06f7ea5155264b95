package serialize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Each block of the IR starts one of SPIR-V, except that the first block of a loop or a selection
// carries on the block around the op, and the ops after it carry on its merge block. So regions
// add no blocks, and the deserializer's work is undone exactly.

type block struct {
	ir       *ir.Block
	id       uint32
	incoming []incoming
	latest   incoming // the last edge that came by no detour
	written  bool
	queue    *[]*ir.Block // set while the block waits for its first predecessor
	phis     []phi
	patch    int // of its phis, among the function's
}

// patch is the place in the body of a block's phis, and their place in phiWords.
type patch struct{ at, start, end int32 }

type incoming struct {
	from uint32
	args []uint32
}

type phi struct {
	typeID, id uint32
	arg        int
}

func (f *function) state(b *ir.Block) *block {
	s := f.blocks[b]
	if s == nil {
		if n := len(f.spare); n > 0 {
			s, f.spare = f.spare[n-1], f.spare[:n-1]
		} else {
			s = &block{}
		}
		*s = block{ir: b, incoming: s.incoming[:0], phis: s.phis[:0]}
		f.blocks[b] = s
	}
	return s
}

// closeRegion writes the phis of a region that is done, and then forgets its blocks and values: nothing
// outside refers to them, and tables that stay small are much faster.
func (f *function) closeRegion(blocks []*ir.Block) {
	user := f.op
	for _, b := range blocks {
		if s := f.blocks[b]; s != nil {
			f.writePhis(s)
			delete(f.blocks, b)
			f.spare = append(f.spare, s)
		}
		for _, arg := range b.Args() {
			delete(f.values, arg)
		}
		for op := b.First(); op != nil; op = op.Next() {
			for _, result := range op.Results() {
				delete(f.values, result)
			}
		}
	}
	f.op = user
}

func (f *function) writePhis(s *block) {
	if len(s.phis) == 0 {
		return
	}
	f.op = s.ir.Last()
	p := &f.patches[s.patch]
	p.start = int32(len(f.phiWords))
	for _, phi := range s.phis {
		words := append(f.scratch[:0], phi.typeID, phi.id)
		for _, edge := range s.incoming {
			words = append(words, edge.args[phi.arg], edge.from)
		}
		f.phiWords, f.scratch = f.appendInst(f.phiWords, spec.OpPhi, words...), words
	}
	p.end = int32(len(f.phiWords))
}

func (f *function) labelOf(s *block) uint32 {
	if s.id == 0 {
		s.id = f.newID()
	}
	return s.id
}

func (f *function) startBlock(id uint32) {
	f.write(spec.OpLabel, id)
	f.label, f.loc = id, ir.Loc{}
}

// place writes blocks in their order, but holds back any until a predecessor has been written,
// which puts dominators first as SPIR-V requires. Unreachable blocks come last.
func (f *function) place(blocks []*ir.Block) {
	if len(blocks) == 0 {
		return
	}
	var ready []*ir.Block
	for _, force := range []bool{false, true} {
		for _, b := range blocks {
			s := f.state(b)
			if s.written || isEdge(b) {
				continue
			}
			if len(s.incoming) == 0 && !force {
				s.queue = &ready
				continue
			}
			s.queue = nil
			f.open(b, false)
			f.ops(b, nil)
			for ; len(ready) > 0; ready = ready[1:] {
				f.open(ready[0], false)
				f.ops(ready[0], nil)
			}
		}
	}
}

func isEdge(b *ir.Block) bool {
	return b.First().Is(spirv.Break, spirv.Continue) && b.First().Attr("edge") != nil
}

// open writes a block's label and makes its arguments phis. If all its predecessors have been
// written, the block is complete.
func (f *function) open(b *ir.Block, complete bool) {
	s := f.state(b)
	s.written = true
	f.startBlock(f.labelOf(s))
	ids := make([]uint32, len(b.Args()))
	for i, arg := range b.Args() {
		// A pointer or an image that a break carries out of its region cannot go through a phi.
		if complete && isOpaque(arg.Type()) && f.values[arg] == 0 {
			if ids[i] = f.onlyIncoming(s, i); ids[i] != 0 {
				f.values[arg] = ids[i]
				continue
			}
		}
		ids[i] = f.value(arg)
		s.phis = append(s.phis, phi{f.typeID(arg.Type()), ids[i], i})
	}
	if len(s.phis) > 0 {
		s.patch, f.patches = len(f.patches), append(f.patches, patch{at: int32(len(f.body))})
	}
	f.annotateBlock(b, ids)
}

func isOpaque(t *ir.Type) bool {
	info := spirv.InfoOf(t)
	return info != nil && !slices.Contains([]spec.Op{spec.OpTypeStruct, spec.OpTypeArray, spec.OpTypeMatrix}, info.Op)
}

// onlyIncoming returns the one defined value that an argument receives, or 0.
func (f *function) onlyIncoming(s *block, arg int) (only uint32) {
	for _, edge := range s.incoming {
		if id := edge.args[arg]; !f.undefs[id] {
			if only != 0 && id != only {
				return 0
			}
			only = id
		}
	}
	// With an undefined value among them, a phi that SPIR-V allows may be all that makes it dominate.
	if len(s.incoming) > 1 && slices.ContainsFunc(s.incoming, func(e incoming) bool { return e.args[arg] != only }) && f.allowsPhi(s.ir.Arg(arg).Type()) {
		return 0
	}
	return only
}

func (f *function) allowsPhi(t *ir.Type) bool {
	switch spirv.InfoOf(t).Op {
	case spec.OpTypeImage, spec.OpTypeSampler, spec.OpTypeSampledImage, spec.OpTypeVoid:
		return false
	case spec.OpTypePointer:
		_, class := spirv.Pointee(t)
		return class == spec.StorageClassPhysicalStorageBuffer || slices.ContainsFunc(f.vce.Capabilities, func(c spec.Capability) bool {
			return c == spec.CapabilityVariablePointers || c == spec.CapabilityVariablePointersStorageBuffer || c == spec.CapabilityAddresses
		})
	}
	return true
}

func (f *function) annotateBlock(b *ir.Block, args []uint32) {
	for i, attrs := range ir.Elems(b.Last().Attr(spvop.BlockAttrs)) {
		if i == 0 {
			f.annotateDict(f.label, attrs)
		} else {
			f.annotateDict(args[i-1], attrs)
		}
	}
}

// ops writes a block's ops. If the block is a header, construct is its loop or selection.
func (f *function) ops(b *ir.Block, construct *ir.Op) {
	for op := b.First(); op != nil; op = op.Next() {
		f.op = op
		if info, ok := op.Def.Info.(*spvop.Info); ok {
			if !isLazy(op) {
				f.instruction(op, info)
			}
			continue
		}
		switch op.Def {
		case spirv.Constant, spirv.AddressOf, spirv.ReferenceOf, spirv.SpecConstantOperation:
		case spirv.Loop, spirv.Selection:
			f.construct(op)
		case spirv.Branch, spirv.BranchConditional, spirv.Switch, spirv.Break, spirv.Continue:
			f.endVariables()
			f.line(op.Loc)
			if construct != nil {
				f.mergeInst(construct, op)
			}
			f.branch(op)
		default:
			f.failf("is not an op that a SPIR-V function can hold")
		}
	}
}

func (f *function) construct(op *ir.Op) {
	blocks := op.Region(0).Blocks()
	if len(blocks) == 0 {
		return
	}
	merge := blocks[len(blocks)-1]
	if op.Def == spirv.Selection {
		f.ops(blocks[0], op)
		f.place(blocks[1 : len(blocks)-1])
	} else {
		f.loop(op, blocks)
	}
	f.op = op
	f.open(merge, true)
	for i, result := range op.Results() {
		id := f.value(merge.Last().Arg(i))
		if early, ok := f.values[result]; ok { // used by unreachable code that was written first
			f.write(spec.OpCopyObject, f.typeID(result.Type()), early, id)
		} else {
			f.values[result] = id
		}
	}
	f.closeRegion(blocks)
}

func (f *function) loop(op *ir.Op, blocks []*ir.Block) {
	header, target := blocks[1], spirv.ContinueTarget(op)
	f.ops(blocks[0], nil)
	f.open(header, false)
	if staysOneBlock(header) {
		f.ops(header, op)
	} else {
		// OpLoopMerge belongs in the block that the back edge leads to.
		f.mergeInst(op, nil)
		rest := f.newID()
		f.write(spec.OpBranch, rest)
		f.startBlock(rest)
		f.ops(header, nil)
	}
	at := slices.Index(blocks, target)
	if target != header {
		f.place(blocks[2:at])
		f.open(target, true)
		f.ops(target, nil)
	}
	f.place(blocks[at+1 : len(blocks)-1])
}

func staysOneBlock(b *ir.Block) bool {
	for op := b.First(); op != nil; op = op.Next() {
		if op.Is(spirv.Loop, spirv.Selection) {
			return false
		}
	}
	return b.Last().Is(spirv.Branch, spirv.BranchConditional)
}

func (f *function) mergeInst(construct, branch *ir.Op) {
	blocks := construct.Region(0).Blocks()
	merge := f.labelOf(f.state(blocks[len(blocks)-1]))
	f.op = construct
	switch {
	case construct.Def == spirv.Loop:
		words := append(f.scratch[:0], merge, f.labelOf(f.state(spirv.ContinueTarget(construct))))
		control, literals := construct.Attr("loop_control"), construct.Attr("loop_control_literals")
		f.write(spec.OpLoopMerge, f.enumWithParams(words, spec.KindLoopControl, control, literals, nil)...)
	case branch.Def != spirv.Branch:
		f.write(spec.OpSelectionMerge, f.enum(append(f.scratch[:0], merge), spec.KindSelectionControl, construct.Attr("selection_control"))...)
	}
	if branch != nil {
		f.op = branch
	}
}

func (f *function) branch(op *ir.Op) {
	// The operands are the selector, if any, and then the arguments of each destination in turn.
	destinations, next := op.Successors, 0
	if len(destinations) == 0 {
		destinations = []*ir.Block{spirv.ExitTarget(op)}
	} else if op.Def != spirv.Branch {
		next = 1
	}
	// A phi tells its incoming values apart by block, so a second edge with other values needs one.
	var detours [][2]uint32
	labels := make([]uint32, len(destinations))
	for i, destination := range destinations {
		source, first := op, next
		if next += len(destination.Args()); isEdge(destination) {
			source, first = destination.First(), 0
			destination = spirv.ExitTarget(source)
		}
		to, from := f.state(destination), f.label
		args := f.ids.Take(len(destination.Args()))
		for j := range args {
			args[j] = f.value(source.Arg(first + j))
		}
		labels[i] = f.labelOf(to)
		if to.latest.from != from {
			to.latest = incoming{from, args}
		} else if slices.Equal(to.latest.args, args) {
			continue
		} else {
			from = f.newID()
			detours, labels[i] = append(detours, [2]uint32{from, labels[i]}), from
		}
		if to.incoming = append(to.incoming, incoming{from, args}); to.queue != nil {
			*to.queue, to.queue = append(*to.queue, to.ir), nil
		}
	}
	f.terminator(op, labels)
	for _, detour := range detours {
		f.startBlock(detour[0])
		f.write(spec.OpBranch, detour[1])
	}
}

func (f *function) terminator(op *ir.Op, labels []uint32) {
	switch op.Def {
	case spirv.BranchConditional:
		words := []uint32{f.value(op.Arg(0)), labels[0], labels[1]}
		for _, weight := range ir.Ints(op.Attr("branch_weights")) {
			words = append(words, uint32(weight))
		}
		f.write(spec.OpBranchConditional, words...)
	case spirv.Switch:
		selector := op.Arg(0)
		words := append(make([]uint32, 0, 16), f.value(selector), labels[0])
		for i, label := range labels[1:] {
			bits := op.Attr("literals").(*ir.DenseAttr).At(i).Bits
			_, words = f.scalarInst(words, ir.ScalarAttr{Type: selector.Type(), Bits: bits}, selector.Type())
			words = append(words, label)
		}
		f.write(spec.OpSwitch, words...)
	default:
		f.write(spec.OpBranch, labels[0])
	}
}
