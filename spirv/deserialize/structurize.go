package deserialize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spvbin"
	"github.com/spvgen/spvgen/internal/spvop"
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
	landing *ir.Block // receives the edges from outside the loop that the block may head
	header  *ir.Block // of that loop
	end     *ir.Block // gets the branch; nil if the block ends otherwise
	inlined bool      // a loop header whose loop is in its only predecessor's block
	late    bool      // in a loop's continue construct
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
	if f.regions[c] == nil {
		f.regions[c] = &region{}
	}
	return f.regions[c]
}

func (f *function) edge(from, to *spvbin.Block) *edgeArgs {
	key := [2]int{from.Index, to.Index}
	if f.edges[key] == nil {
		f.edges[key] = &edgeArgs{}
	}
	return f.edges[key]
}

func (f *function) structurize(body *ir.Region) {
	blocks := f.fn.Blocks
	for _, b := range blocks[1:] {
		f.nodes[b.Index].inlined = startsInPredecessor(b)
		if b.Closes == nil && !f.nodes[b.Index].inlined {
			r := f.region(b.In)
			r.members = append(r.members, b)
		}
	}
	f.nodes[0].landing = f.entry
	root := f.region(f.fn.Body)
	root.early = append(root.early, f.entry)
	f.chain(blocks[0], f.entry)
	f.members(f.fn.Body)

	selectors := make([]*ir.Value, len(blocks))
	for _, b := range blocks {
		in := b.Terminator()
		if f.nodes[b.Index].landing == nil {
			panic(b.Label.Errorf("unreachable loops lead only to one another"))
		}
		if in.Op == spec.OpBranchConditional || in.Op == spec.OpSwitch {
			selectors[b.Index] = f.use(in, in.Args[0], b, b.Out())
		}
		f.passPhis(b)
	}
	for _, b := range blocks {
		if f.nodes[b.Index].end != nil {
			f.branch(b, selectors[b.Index])
		}
	}
	for _, b := range blocks {
		if b.Heads != nil {
			f.finish(b.Heads)
		}
	}
	for _, b := range blocks {
		f.annotateBlock(b)
	}
	for _, block := range slices.Concat(root.early, root.extra) {
		body.Append(block)
	}
}

// startsInPredecessor reports whether b heads a loop that one plain branch enters.
func startsInPredecessor(b *spvbin.Block) bool {
	entries := 0
	for _, pred := range b.Preds {
		if edge := pred.EdgeTo(b); edge != spvbin.Back {
			if entries++; edge != spvbin.Forward || pred.Heads != nil || pred.Terminator().Op != spec.OpBranch {
				return false
			}
		}
	}
	return b.Heads.IsLoop() && entries == 1
}

// members converts the blocks that start IR blocks in a construct's region.
func (f *function) members(c *spvbin.Construct) {
	r := f.region(c)
	start := func(b *spvbin.Block, list *[]*ir.Block) {
		landing := f.land(b, c)
		*list = append(*list, landing)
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
		f.ids[phi.Index].value = &value{block.AddArg(f.typeOf(phi.Type)), b, scope}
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
			r.early = []*ir.Block{ir.NewBlock()}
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
	f.setLiterals(r.op, "loop_control_literals", b.Merge, b.Merge.Operands[3:])
	entry := ir.NewBlock()
	n.header = f.withPhis(b, b.Heads)
	n.end, r.early = n.header, []*ir.Block{entry, n.header}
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
			edge.phis = append(edge.phis, v)
		}
	}
}

func (f *function) branch(b *spvbin.Block, selector *ir.Value) {
	in, at := b.Terminator(), ir.AtEnd(f.nodes[b.Index].end, ir.Loc{})
	if in.Op == spec.OpBranch && f.leave(at, b, b.Succs[0]) != nil {
		return
	}
	made := make(map[*spvbin.Block]spirv.Edge, len(b.Succs))
	for _, to := range b.Succs {
		made[to] = f.destination(b, to)
	}
	var edges []spirv.Edge
	for _, label := range in.Targets() {
		edges = append(edges, made[f.m.Def(label).Block])
	}
	switch in.Op {
	case spec.OpBranch:
		spirv.NewBranch(at, edges[0].To, edges[0].Args...)
	case spec.OpBranchConditional:
		if op := spirv.NewBranchConditional(at, selector, edges[0], edges[1]); len(in.Args) > 3 {
			op.SetAttr("branch_weights", f.literals(in.Args[3:]))
		}
	default:
		var literals []uint64
		for i := 2; i < len(in.Operands); i += 2 {
			literals = append(literals, selector.Type().IntBits(int64(in.Number(in.Operands[i]))))
		}
		spirv.NewSwitch(at, selector, edges[0], literals, edges[1:])
	}
}

func (f *function) argsOf(from, to *spvbin.Block) []*ir.Value {
	if edge := f.edges[[2]int{from.Index, to.Index}]; edge != nil {
		return slices.Concat(edge.phis, edge.carried)
	}
	return nil
}

// leave makes the op for an edge that does not stay in its region, and returns nil for one that does.
func (f *function) leave(at *ir.Builder, from, to *spvbin.Block) *ir.Op {
	switch scope := from.Out(); from.EdgeTo(to) {
	case spvbin.Invalid: // never taken, as it is from unreachable code
		return at.New(spirv.Inst(spec.OpUnreachable), nil)
	case spvbin.Break:
		if depth := scope.Depth - to.Closes.Depth; depth > 0 {
			return at.New(spirv.Break, nil, f.argsOf(from, to)...).SetAttr("depth", ir.IntAttr(ir.I64, int64(depth)))
		}
	case spvbin.Continue:
		if scope != to.Continues {
			return at.New(spirv.Continue, nil, f.argsOf(from, to)...)
		}
	}
	return nil
}

// destination returns the successor, in from's own region, that stands for the edge.
func (f *function) destination(from, to *spvbin.Block) spirv.Edge {
	r, between := f.region(from.Out()), ir.NewBlock()
	at := ir.AtEnd(between, ir.Loc{})
	if op := f.leave(at, from, to); op != nil {
		if op.Is(spirv.Break, spirv.Continue) {
			op.SetAttr("edge", ir.UnitAttr{})
		}
		r.extra = append(r.extra, between)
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
	spirv.NewBranch(at, back.To, back.Args...)
	r.late = append(r.late, between)
	return spirv.Edge{To: between}
}

// finish puts a construct's blocks into its region.
func (f *function) finish(c *spvbin.Construct) {
	r := f.region(c)
	ir.AtEnd(r.merge, ir.Loc{}).New(spirv.Merge, nil, r.yields...)
	if c.IsLoop() && len(r.early)+len(r.extra)+len(r.late) == 2 { // a header that never branches back
		r.late = []*ir.Block{ir.NewBlock()}
		ir.AtEnd(r.late[0], ir.Loc{}).New(spirv.Inst(spec.OpUnreachable), nil)
	}
	if len(r.late) > 1 {
		r.op.SetAttr(spvop.ContinueBlock, ir.IntAttr(ir.I64, int64(len(r.early)+len(r.extra))))
	} else if c.IsLoop() && len(r.late) == 0 {
		r.op.SetAttr(spvop.ContinueBlock, ir.IntAttr(ir.I64, 1))
	}
	for _, block := range slices.Concat(r.early, r.extra, r.late, []*ir.Block{r.merge}) {
		r.op.Region(0).Append(block)
	}
}

func (f *function) annotateBlock(b *spvbin.Block) {
	n := f.nodes[b.Index]
	if n.header != nil {
		n.landing = n.header
	}
	if attrs := f.dictionaries(append([]*spvbin.Inst{b.Label}, b.Phis...)); attrs != nil {
		n.landing.Last().SetAttr(spvop.BlockAttrs, attrs)
	}
}
