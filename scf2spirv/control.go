package scf2spirv

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// loop is a spirv.mlir.loop under construction.
type loop struct {
	op                        *ir.Op
	header, body, next, merge *ir.Block
}

// newLoop makes the blocks of a loop whose header starts with the values inits.
func (c *converter) newLoop(inits []*ir.Value, results []*ir.Type) loop {
	l := loop{op: spirv.NewLoop(c.b, spec.LoopControlNone, results...)}
	region := l.op.Region(0)
	entry := region.AddBlock()
	l.header, l.body = region.AddBlock(ir.TypesOf(inits)...), region.AddBlock()
	l.next, l.merge = ir.NewBlock(), ir.NewBlock()
	spirv.NewBranch(ir.AtEnd(entry, c.b.Loc), l.header, inits...)
	return l
}

// in runs emit at the end of block.
func (c *converter) in(block *ir.Block, emit func()) { c.at(ir.AtEnd(block, c.b.Loc), emit) }

// finish adds the branch back to the header, which passes carried, and the merge of results.
func (c *converter) finish(l loop, carried, results []*ir.Value) {
	l.op.Region(0).Append(l.next)
	l.op.Region(0).Append(l.merge)
	spirv.NewBranch(ir.AtEnd(l.next, c.b.Loc), l.header, carried...)
	ir.AtEnd(l.merge, c.b.Loc).New(spirv.Merge, nil, results...)
}

// forLoop converts scf.for:
//
//	spirv.mlir.loop {
//	  spirv.Branch ^header(%low, %inits...)
//	^header(%i, %carried...):
//	  spirv.BranchConditional %i < %high, ^body, ^merge
//	^body:
//	  ... spirv.Branch ^continue
//	^continue:
//	  spirv.Branch ^header(%i + %step, %yielded...)
//	^merge:
//	  spirv.mlir.merge %carried...
//	}
func (c *converter) forLoop(op *ir.Op) {
	inits := slices.Insert(c.operands(op, 3), 0, c.arg(op, 0))
	l := c.newLoop(inits, types(op.Results()))
	i := l.header.Arg(0)
	c.bind(op.Body(0).Args(), l.header.Args())
	c.in(l.header, func() {
		more := c.emit(spec.OpSLessThan, ir.I1, i, c.arg(op, 1))
		spirv.NewBranchConditional(c.b, more, spirv.Edge{To: l.body}, spirv.Edge{To: l.merge})
	})
	c.in(l.body, func() {
		c.block(op.Body(0))
		spirv.NewBranch(c.b, l.next)
	})
	following := ir.AtEnd(l.next, op.Loc).Value(spirv.Inst(spec.OpIAdd), i.Type(), i, c.arg(op, 2))
	c.finish(l, slices.Insert(c.operands(op.Body(0).Last(), 0), 0, following), l.header.Args()[1:])
	c.bind(op.Results(), l.op.Results())
}

// whileLoop converts scf.while.
func (c *converter) whileLoop(op *ir.Op) {
	before, after := op.Body(0), op.Body(1)
	l := c.newLoop(c.operands(op, 0), types(op.Results()))
	rest := l.op.Region(0).AddBlock()
	c.bind(before.Args(), l.header.Args())
	spirv.NewBranch(ir.AtEnd(l.header, op.Loc), l.body)
	var forwarded []*ir.Value
	c.in(l.body, func() {
		c.block(before)
		forwarded = c.operands(before.Last(), 1)
		c.bind(after.Args(), forwarded)
		spirv.NewBranchConditional(c.b, c.arg(before.Last(), 0), spirv.Edge{To: rest}, spirv.Edge{To: l.merge})
	})
	c.in(rest, func() {
		c.block(after)
		spirv.NewBranch(c.b, l.next)
	})
	c.finish(l, c.operands(after.Last(), 0), forwarded)
	c.bind(op.Results(), l.op.Results())
}

// selection converts scf.if. A side without instructions gets no block, which spares SwiftShader a path; see package shortcut.
func (c *converter) selection(op *ir.Op) {
	results := types(op.Results())
	selection := spirv.NewSelection(c.b, spec.SelectionControlNone, results...)
	region := selection.Region(0)
	header, merge := region.AddBlock(), ir.NewBlock(results...)
	sides := [2]spirv.Edge{{To: merge}, {To: merge}}
	for i := range sides {
		body, block := op.Body(i), ir.NewBlock()
		if body == nil {
			continue
		}
		c.in(block, func() {
			c.block(body)
			sides[i].Args = c.operands(body.Last(), 0)
			if isOnlySide := op.Body(1) == nil || i == 1 && sides[0].To == merge; block.First() != nil || isOnlySide {
				region.Append(block)
				spirv.NewBranch(c.b, merge, sides[i].Args...)
				sides[i] = spirv.Edge{To: block}
			}
		})
	}
	region.Append(merge)
	spirv.NewBranchConditional(ir.AtEnd(header, op.Loc), c.arg(op, 0), sides[0], sides[1])
	ir.AtEnd(merge, op.Loc).New(spirv.Merge, nil, merge.Args()...)
	c.bind(op.Results(), selection.Results())
}
