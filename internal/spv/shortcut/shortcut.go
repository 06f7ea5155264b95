// Package shortcut keeps SwiftShader's compile time from doubling with each if/else in a loop.
//
// That driver searches a loop breadth first, and visits each block once for every shortest path to it.
// A selection with a branch straight from its header to its merge block has only one such path. So where the paths
// grow too many, [Add] puts the op at fault in a selection of that kind, whose condition is always true.
// SwiftShader runs both sides of any branch under a mask, and other drivers fold the condition, so this costs next to nothing.
package shortcut

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// maxPaths is few enough for the search to take milliseconds.
const maxPaths = 256

// Add bounds the number of shortest paths through the loops of a spirv.module, and reports whether it changed anything.
func Add(module *ir.Op) bool {
	c := counter{arriving: map[*ir.Block]int{}, returns: map[*ir.Op]int{}, call: spirv.Inst(spec.OpFunctionCall)}
	for op := range module.Body(0).Ops() {
		if op.Is(spirv.Func) {
			c.region(op, 0)
		}
	}
	return c.changed
}

// counter overestimates paths, as it cannot know which blocks the driver merges. Outside loops their number is 0.
type counter struct {
	arriving map[*ir.Block]int
	// returns has, for each function that is called in a loop, the number of its blocks that return.
	returns map[*ir.Op]int
	call    *ir.OpDef
	changed bool
}

// region returns the paths that leave a function or a construct by its last block, given those that enter.
func (c *counter) region(op *ir.Op, entering int) int {
	blocks := op.Region(0).Blocks()
	if len(blocks) == 0 {
		return entering
	}
	merge, direct := blocks[len(blocks)-1], 0
	for _, b := range blocks {
		delete(c.arriving, b)
	}
	for i, b := range blocks {
		paths, end := c.block(b, min(max(c.arriving[b], entering), maxPaths)), b.Last()
		targets := end.Successors
		if end.Is(spirv.Break, spirv.Continue) {
			targets = []*ir.Block{spirv.ExitTarget(end)}
		}
		for _, to := range targets {
			c.arriving[to] = min(c.arriving[to]+paths, maxPaths+1)
		}
		if isHeader := i == 0 || i == 1 && op.Is(spirv.Loop); isHeader && slices.Contains(targets, merge) {
			direct = paths
		}
	}
	if direct != 0 {
		return direct
	}
	return max(c.arriving[merge], entering)
}

func (c *counter) block(b *ir.Block, paths int) int {
	for op := b.First(); op != nil; op = op.Next() {
		after := paths
		switch {
		case op.Is(spirv.Loop) && paths == 0:
			c.region(op, 1)
		case op.Is(spirv.Loop, spirv.Selection):
			after = c.region(op, paths)
		case op.Is(c.call) && paths > 0:
			after *= c.called(op)
		}
		if after > maxPaths && !slices.ContainsFunc(op.Results(), isOpaque) {
			op, c.changed = enclose(op), true
		} else {
			paths = min(after, maxPaths)
		}
	}
	return paths
}

// called prepares a function to be inlined any number of times, and returns how many ways lead out of it.
func (c *counter) called(call *ir.Op) int {
	callee := call.Resolve(call.Attr("callee").(ir.SymbolAttr))
	if c.returns[callee] == 0 {
		returns := 0
		for op := range callee.Walk() {
			if op.Is(spirv.Inst(spec.OpReturn), spirv.Inst(spec.OpReturnValue)) {
				returns++
			}
		}
		c.returns[callee] = max(returns, 1)
		c.region(callee, maxPaths)
	}
	return c.returns[callee]
}

// isOpaque reports whether v cannot pass through a phi.
func isOpaque(v *ir.Value) bool {
	info := spirv.InfoOf(v.Type())
	return info != nil && slices.Contains([]spec.Op{spec.OpTypePointer, spec.OpTypeImage, spec.OpTypeSampler, spec.OpTypeSampledImage, spec.OpTypeVoid}, info.Op)
}

// enclose moves op into a new selection, and returns that.
func enclose(op *ir.Op) *ir.Op {
	for inner := range op.Walk() {
		if inner.Is(spirv.Break) && !op.Contains(spirv.ExitTarget(inner).Parent()) {
			inner.SetAttr("depth", ir.IntAttr(ir.I64, inner.IntAttr("depth")+1))
		}
	}
	b, types := ir.Before(op), ir.TypesOf(op.Results())
	// The optimizer that SwiftShader runs first does not fold a count of bits.
	one := spirv.NewConstant(b, ir.I32, ir.IntAttr(ir.I32, 1))
	always := b.Value(spirv.Inst(spec.OpIEqual), ir.I1, b.Value(spirv.Inst(spec.OpBitCount), ir.I32, one), one)
	var never []*ir.Value
	for _, t := range types {
		never = append(never, b.Value(spirv.Inst(spec.OpUndef), t))
	}
	outer := spirv.NewSelection(b, spec.SelectionControlNone, types...)
	region := outer.Region(0)
	header, body, merge := region.AddBlock(), region.AddBlock(), region.AddBlock(types...)
	for i, v := range op.Results() {
		v.ReplaceUses(outer.Result(i))
	}
	spirv.NewBranchConditional(ir.AtEnd(header, op.Loc), always, spirv.Edge{To: body}, spirv.Edge{To: merge, Args: never})
	op.MoveBefore(spirv.NewBranch(ir.AtEnd(body, op.Loc), merge, op.Results()...))
	ir.AtEnd(merge, op.Loc).New(spirv.Merge, nil, merge.Args()...)
	return outer
}
