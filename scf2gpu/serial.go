package scf2gpu

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/device/hostop"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// maxRepeated bounds the float ops that a kernel repeats in every invocation to spare a launch.
const maxRepeated = 8

// splitSerialCode moves the code of fn that the host cannot run into launches of one invocation.
func splitSerialCode(fn *ir.Op) {
	for op := range fn.Walk() {
		if op.Is(memref.Dealloc) {
			op.Erase() // the plan frees a buffer after its last use
		}
	}
	p := place(fn)
	if len(p.onDevice) == 0 {
		return
	}
	for _, l := range launch.All(fn) {
		p.repeatCheapOps(l)
	}
	rewrite.RemoveDead(fn)

	p = place(fn)
	var runs []launch.Launch
	for _, block := range p.blocks() {
		runs = append(runs, p.formRuns(block)...)
	}
	c := cells{}
	for _, run := range runs {
		c.storeResults(run)
	}
	c.carry(p)
	c.loadAtUses()
}

// repeatCheapOps copies into l the few device ops that compute its scalars from those of the host.
func (p *placement) repeatCheapOps(l launch.Launch) {
	var chain []*ir.Op
	var gather func(v *ir.Value, depth int) bool
	gather = func(v *ir.Value, depth int) bool {
		op := v.Op()
		if !p.remote[v] || slices.Contains(chain, op) {
			return true
		}
		if op == nil || depth > maxRepeated || len(op.Regions()) > 0 || op.Effects() != ir.Pure {
			return false
		}
		for _, arg := range op.Args() {
			if !gather(arg, depth+1) {
				return false
			}
		}
		chain = append(chain, op)
		return len(chain) <= maxRepeated
	}
	captures := l.Captures()
	for _, v := range captures {
		if kept := len(chain); !gather(v, 0) {
			chain = chain[:kept]
		}
	}
	b, copies := l.Start(), ir.Mapping{}
	for _, op := range chain {
		b.Clone(op, copies)
	}
	for _, v := range captures {
		if copied, ok := copies[v]; ok {
			launch.Replace(l.Op, v, copied)
		}
	}
}

// blocks returns the blocks that hold ops for the device.
func (p *placement) blocks() []*ir.Block {
	var blocks []*ir.Block
	seen := map[*ir.Block]bool{}
	for _, op := range p.ops {
		if p.onDevice[op] && !seen[op.Block()] {
			seen[op.Block()] = true
			blocks = append(blocks, op.Block())
		}
	}
	return blocks
}

// formRuns gathers the device ops of block into launches. A host op does not end a run if it can go before it.
func (p *placement) formRuns(block *ir.Block) []launch.Launch {
	var runs []launch.Launch
	var open launch.Launch
	for op := range block.Ops() {
		switch {
		case p.onDevice[op]:
			if open.Op == nil {
				b := ir.Before(op)
				ones := slices.Repeat([]*ir.Value{launch.Math{Builder: b}.Const(1)}, 3)
				open = launch.New(b, ones, ones)
				open.SetAttr(launch.NameAttr, ir.StringAttr("serial"))
				runs = append(runs, open)
			}
			open.End().Insert(op)
		case open.Op == nil:
		case isMovable(op) && !slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return v.DefinedIn(open.Op) }):
			op.MoveBefore(open.Op)
		default:
			open.Op = nil
		}
	}
	return runs
}

func isMovable(op *ir.Op) bool {
	return hostop.IsScalar(op) || op.Has(ir.ViewLike) || op.Has(ir.ConstantLike) ||
		op.Is(memref.Dim, memref.Alloc, memref.Alloca, memref.GetGlobal)
}
