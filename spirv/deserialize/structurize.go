package deserialize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// The decoder has already found which construct each block is in, so every instruction is converted
// once, straight into its final region. A construct does not end the IR block that it starts in:
//
//	%a: ...                       ^a: ...
//	    OpSelectionMerge %m           %x = spirv.mlir.selection {
//	    OpBranchConditional ...         spirv.BranchConditional ...
//	%m: %x = OpPhi ...                ^m(%arg): spirv.mlir.merge %arg
//	    ...                           }
//	                                  ...
//
// Branches are made last, when it is known which values they must carry out of regions.

// node is where one block of the binary went.
type node struct {
	landing  *ir.Block  // receives the edges from outside the loop that the block may head
	header   *ir.Block  // of that loop
	end      *ir.Block  // gets the branch; nil if the block ends otherwise
	selector *ir.Value  // of that branch
	region   *region    // of the construct that the block heads
	edges    []edgeArgs // by successor; nil if there are no arguments
	inlined  bool       // a loop header whose loop is in its only predecessor's block
	late     bool       // in a loop's continue construct
}

// region is what becomes of a construct.
type region struct {
	op      *ir.Op
	members []*spvbin.Block // that start an IR block, in the binary's order
	// The region's blocks are early, extra, late and merge.
	early, extra, late []*ir.Block
	merge              *ir.Block
	yields             []*ir.Value
}

type edgeArgs struct{ phis, carried []*ir.Value }

func (f *function) region(c *spvbin.Construct) *region {
	if c.Header == nil {
		return &f.root
	}
	n := &f.nodes[c.Header.Index]
	if n.region == nil {
		n.region = f.regions.New(region{})
	}
	return n.region
}

// edge returns the arguments that one block passes to another.
func (f *function) edge(from, to *spvbin.Block) *edgeArgs {
	n := &f.nodes[from.Index]
	if n.edges == nil {
		n.edges = f.edges.Take(len(from.Succs))
	}
	return &n.edges[f.position(from, to)]
}

// position returns the place of to among from's successors.
func (f *function) position(from, to *spvbin.Block) int {
	if len(from.Succs) <= 8 {
		return slices.Index(from.Succs, to)
	}
	if f.positions[from] == nil {
		f.positions[from] = map[*spvbin.Block]int{}
		for i, succ := range from.Succs {
			f.positions[from][succ] = i
		}
	}
	return f.positions[from][to]
}

func (f *function) structurize(body *ir.Region) {
	blocks := f.fn.Blocks
	for _, b := range blocks[1:] {
		f.nodes[b.Index].inlined = startsInPredecessor(b)
		if b.Closes == nil && !f.nodes[b.Index].inlined {
			r := f.region(b.In)
			r.members = f.memberLists.Append(r.members, b)
		}
	}
	f.nodes[0].landing = f.entry
	root := f.region(f.fn.Body)
	root.early = append(root.early, f.entry)
	f.chain(blocks[0], f.entry)
	f.members(f.fn.Body)

	for _, b := range blocks {
		in := b.Terminator()
		if f.nodes[b.Index].landing == nil {
			panic(b.Label.Errorf("unreachable loops lead only to one another"))
		}
		if in.Op == spec.OpBranchConditional || in.Op == spec.OpSwitch {
			f.nodes[b.Index].selector = f.use(in, in.Args[0], b, b.Out())
		}
		f.passPhis(b)
	}
	for _, b := range blocks {
		if f.nodes[b.Index].end != nil {
			f.branch(b)
		}
	}
	for i := range f.nodes {
		if r := f.nodes[i].region; r != nil {
			r.finish()
		}
	}
	if f.annotatesBlocks {
		for _, b := range blocks {
			f.annotateBlock(b)
		}
	}
	for _, block := range slices.Concat(root.early, root.extra) {
		body.Append(block)
	}
}

// startsInPredecessor reports whether b heads a loop that one plain branch enters.
func startsInPredecessor(b *spvbin.Block) bool {
	if !b.Heads.IsLoop() {
		return false
	}
	entries := 0
	for _, pred := range b.Preds {
		if edge := pred.EdgeTo(b); edge != spvbin.Back {
			if entries++; edge != spvbin.Forward || pred.Heads != nil || pred.Terminator().Op != spec.OpBranch {
				return false
			}
		}
	}
	return entries == 1
}

// members converts the blocks that start IR blocks in a construct's region.
func (f *function) members(c *spvbin.Construct) {
	r := f.region(c)
	start := func(b *spvbin.Block, list *[]*ir.Block) {
		landing := f.land(b, c)
		*list = f.blockLists.Append(*list, landing)
		f.chain(b, landing)
	}
	hasTarget := c.IsLoop() && c.Continue != c.Header
	if hasTarget {
		f.markLate(c.Continue, c)
	}
	for _, b := range r.members {
		if !f.nodes[b.Index].late {
			start(b, &r.early)
		}
	}
	if hasTarget {
		start(c.Continue, &r.late)
	}
	for _, b := range r.members {
		if f.nodes[b.Index].late && b != c.Continue {
			start(b, &r.late)
		}
	}
}

func (f *function) markLate(b *spvbin.Block, loop *spvbin.Construct) {
	if n := &f.nodes[b.Index]; b.In == loop && !n.late && (!b.Reachable() || loop.Continue.Dominates(b)) {
		if n.late = true; b.Heads != nil {
			f.markLate(b.Heads.Merge, loop)
		}
		for _, to := range b.Succs {
			f.markLate(to, loop)
		}
	}
}

// withPhis returns a block, in the region of scope, whose arguments now stand for b's phis.
func (f *function) withPhis(b *spvbin.Block, scope *spvbin.Construct) *ir.Block {
	block := ir.NewBlock()
	for _, phi := range b.Phis {
		f.values[phi.Index] = f.newValue(block.AddArg(f.typeOf(phi.Type)), b, scope)
	}
	return block
}

func (f *function) land(b *spvbin.Block, scope *spvbin.Construct) *ir.Block {
	f.nodes[b.Index].landing = f.withPhis(b, scope)
	return f.nodes[b.Index].landing
}

// chain converts b into block and, past each construct, its merge block too.
func (f *function) chain(b *spvbin.Block, block *ir.Block) {
	at := ir.AtEnd(block, ir.Loc{})
	var entering *spvbin.Block
	for {
		c := b.Heads
		if c.IsLoop() {
			f.loop(at, b, entering)
		} else {
			f.body(at, b)
		}
		switch {
		case c == nil && len(b.Succs) == 1 && f.nodes[b.Succs[0].Index].inlined && b.EdgeTo(b.Succs[0]) == spvbin.Forward:
			entering, b = b, b.Succs[0]
			continue
		case c == nil:
			if len(b.Succs) > 0 {
				f.nodes[b.Index].end = block
			}
			return
		case !c.IsLoop():
			r := f.region(c)
			r.op = spirv.NewSelection(at, spec.SelectionControl(b.Merge.Args[1]))
			r.early = append(f.blockLists.Take(4)[:0], ir.NewBlock())
			f.nodes[b.Index].end = r.early[0]
		}
		f.members(c)
		f.region(c).merge = f.land(c.Merge, c)
		entering, b = nil, c.Merge
	}
}

// loop makes the op, the entry block and the header of the loop that b heads. The entry block holds
// the branch of the block entering, if there is one, and else passes on the arguments of b's landing.
func (f *function) loop(at *ir.Builder, b, entering *spvbin.Block) {
	var args []*ir.Value
	if entering == nil {
		for _, phi := range b.Phis {
			args = append(args, f.use(phi, phi.Result, b, b.In))
		}
	}
	n, r := &f.nodes[b.Index], f.region(b.Heads)
	r.op = spirv.NewLoop(at, spec.LoopControl(b.Merge.Args[2]))
	if literals := f.paramLiterals(b.Merge, b.Merge.Operands[3:]); literals != nil {
		r.op.SetAttr("loop_control_literals", literals)
	}
	entry := ir.NewBlock()
	n.header = f.withPhis(b, b.Heads)
	n.end, r.early = n.header, append(f.blockLists.Take(4)[:0], entry, n.header)
	if entering == nil {
		spirv.NewBranch(ir.AtEnd(entry, ir.Loc{}), n.header, args...)
	} else {
		f.nodes[entering.Index].end, n.landing = entry, n.header
	}
	f.body(ir.AtEnd(n.header, ir.Loc{}), b)
}

func (f *function) passPhis(b *spvbin.Block) {
	for _, phi := range b.Phis {
		for i := 0; i < len(phi.Args); i += 2 {
			pred := f.m.Def(phi.Args[i+1]).Block
			v, edge := f.use(phi, phi.Args[i], pred, pred.Out()), f.edge(pred, b)
			if b.Heads.IsLoop() && v.Op().Is(spirv.Loop, spirv.Selection) && pred.EdgeTo(b) == spvbin.Back {
				v = f.viaContinue(phi, f.values[f.m.Def(phi.Args[i]).Index], b.Heads, v)
			}
			edge.phis = f.valueLists.Append(edge.phis, v)
		}
	}
}

func (f *function) branch(b *spvbin.Block) {
	selector := f.nodes[b.Index].selector
	in, at := b.Terminator(), ir.AtEnd(f.nodes[b.Index].end, ir.Loc{})
	if in.Op == spec.OpBranch {
		if to := b.Succs[0]; leaves(b, to) {
			f.leave(at, b, to)
		} else {
			edge := f.destination(b, to)
			spirv.NewBranch(at, edge.To, edge.Args...)
		}
		return
	}
	made, edges := make([]spirv.Edge, 0, 4), make([]spirv.Edge, 0, 4)
	for _, to := range b.Succs {
		made = append(made, f.destination(b, to))
	}
	if labels := in.Targets(); len(labels) == len(made) {
		edges = made // no label is repeated
	} else {
		for _, label := range labels {
			edges = append(edges, made[f.position(b, f.m.Def(label).Block)])
		}
	}
	switch in.Op {
	case spec.OpBranchConditional:
		if op := spirv.NewBranchConditional(at, selector, edges[0], edges[1]); len(in.Args) > 3 {
			op.SetAttr("branch_weights", f.literals(in.Args[3:]))
		}
	default:
		literals := make([]uint64, 0, 8)
		for i := 2; i < len(in.Operands); i += 2 {
			literals = append(literals, selector.Type().IntBits(int64(in.Number(in.Operands[i]))))
		}
		spirv.NewSwitch(at, selector, edges[0], literals, edges[1:])
	}
}

func (f *function) argsOf(from, to *spvbin.Block) []*ir.Value {
	if f.nodes[from.Index].edges == nil {
		return nil
	}
	edge := f.edge(from, to)
	return append(slices.Clip(edge.phis), edge.carried...)
}

// leaves reports whether an edge does not stay in its region.
func leaves(from, to *spvbin.Block) bool {
	switch from.EdgeTo(to) {
	case spvbin.Break:
		return from.Out() != to.Closes
	case spvbin.Continue:
		return from.Out() != to.Continues
	case spvbin.Invalid:
		return true
	}
	return false
}

// leave makes the op for such an edge.
func (f *function) leave(at *ir.Builder, from, to *spvbin.Block) *ir.Op {
	switch from.EdgeTo(to) {
	case spvbin.Break:
		depth := ir.IntAttr(ir.I64, int64(from.Out().Depth-to.Closes.Depth))
		return at.New(spirv.Break, nil, f.argsOf(from, to)...).SetAttr("depth", depth)
	case spvbin.Continue:
		return at.New(spirv.Continue, nil, f.argsOf(from, to)...)
	}
	return at.New(spirv.Inst(spec.OpUnreachable), nil) // an invalid edge is from unreachable code
}

// destination returns the successor, in from's own region, that stands for the edge.
func (f *function) destination(from, to *spvbin.Block) spirv.Edge {
	r := f.region(from.Out())
	if leaves(from, to) {
		between := ir.NewBlock()
		if op := f.leave(ir.AtEnd(between, ir.Loc{}), from, to); op.Is(spirv.Break, spirv.Continue) {
			op.SetAttr("edge", ir.UnitAttr{})
		}
		r.extra = f.blockLists.Append(r.extra, between)
		return spirv.Edge{To: between}
	}
	if from.EdgeTo(to) != spvbin.Back {
		return spirv.Edge{To: f.nodes[to.Index].landing, Args: f.argsOf(from, to)}
	}
	back := spirv.Edge{To: f.nodes[to.Index].header, Args: f.argsOf(from, to)}
	if from != to || len(r.late) > 0 {
		return back
	}
	// A loop of one block gets the continue block that upstream requires.
	between := ir.NewBlock()
	spirv.NewBranch(ir.AtEnd(between, ir.Loc{}), back.To, back.Args...)
	r.late = append(r.late, between)
	return spirv.Edge{To: between}
}

// finish puts a construct's blocks into its region.
func (r *region) finish() {
	isLoop := r.op.Def == spirv.Loop
	ir.AtEnd(r.merge, ir.Loc{}).New(spirv.Merge, nil, r.yields...)
	if isLoop && len(r.early)+len(r.extra)+len(r.late) == 2 { // a header that never branches back
		r.late = []*ir.Block{ir.NewBlock()}
		ir.AtEnd(r.late[0], ir.Loc{}).New(spirv.Inst(spec.OpUnreachable), nil)
	}
	if len(r.late) > 1 {
		r.op.SetAttr(spvop.ContinueBlock, ir.IntAttr(ir.I64, int64(len(r.early)+len(r.extra))))
	} else if isLoop && len(r.late) == 0 {
		r.op.SetAttr(spvop.ContinueBlock, ir.IntAttr(ir.I64, 1))
	}
	for _, blocks := range [...][]*ir.Block{r.early, r.extra, r.late, {r.merge}} {
		for _, block := range blocks {
			r.op.Region(0).Append(block)
		}
	}
}

func (f *function) annotateBlock(b *spvbin.Block) {
	n := f.nodes[b.Index]
	if n.header != nil {
		n.landing = n.header
	}
	insts := append(append(make([]*spvbin.Inst, 0, 8), b.Label), b.Phis...)
	if attrs := f.dictionaries(insts); attrs != nil {
		n.landing.Last().SetAttr(spvop.BlockAttrs, attrs)
	}
}
