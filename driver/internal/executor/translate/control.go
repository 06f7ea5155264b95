package translate

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// frame is one inlined call.
type frame struct {
	values map[uint32]value
	blocks map[*spvbin.Block]*code.Block
	// exit follows the call, and result is its phis. A function of one block needs neither.
	exit   *code.Block
	result value
}

func (t *translator) call(args []uint32) value {
	defer t.descend()()
	values := make([]value, len(args)-1)
	for i, id := range args[1:] {
		values[i] = t.value(id)
	}
	loc := t.loc
	result := t.inline(t.functions[args[0]], values)
	t.loc = loc
	return result
}

func (t *translator) inline(f *spvbin.Func, args []value) value {
	if len(f.Blocks) == 0 {
		t.refuse("the function has no body")
	}
	t.spend(callWork + len(f.Blocks))
	caller := t.frame
	callee := &frame{values: map[uint32]value{}, blocks: map[*spvbin.Block]*code.Block{}}
	t.frame = callee
	for i, param := range f.Params {
		callee.values[param.Result] = args[i]
	}
	if len(f.Blocks) > 1 || !isReturn(f.Blocks[0].Terminator().Op) {
		callee.exit = &code.Block{}
		callee.result.regs = t.phis(callee.exit, f.Def.Type)
	}
	order := structuredOrder(f)
	joined := true // the block goes on in the code of the one before
	for i, b := range order {
		if !joined {
			t.start(t.target(b))
		}
		t.body(b)
		next := order[min(i+1, len(order)-1)]
		joined = len(b.Succs) == 1 && b.Succs[0] == next && len(next.Preds) == 1 && len(next.Phis) == 0
		if !joined {
			t.terminator(b)
		}
	}
	if callee.exit != nil {
		t.start(callee.exit)
	}
	t.frame = caller
	return callee.result
}

func isReturn(op spec.Op) bool { return op == spec.OpReturn || op == spec.OpReturnValue }

// structuredOrder lists the reachable blocks so that a construct's continue target and merge block
// come after its other blocks.
func structuredOrder(f *spvbin.Func) []*spvbin.Block {
	var order []*spvbin.Block
	seen := make([]bool, len(f.Blocks))
	var visit func(b *spvbin.Block)
	visit = func(b *spvbin.Block) {
		if b == nil || seen[b.Index] || !b.Reachable() {
			return
		}
		seen[b.Index] = true
		if c := b.Heads; c != nil {
			visit(c.Merge)
			visit(c.Continue)
		}
		for _, next := range slices.Backward(b.Succs) {
			visit(next)
		}
		order = append(order, b)
	}
	visit(f.Blocks[0])
	slices.Reverse(order)
	return order
}

func (t *translator) body(b *spvbin.Block) {
	t.loc = ""
	for i := range b.Insts {
		in := &b.Insts[i]
		if t.at(in); in.Op == spec.OpPhi || in == b.Terminator() {
			continue
		}
		if v := t.evaluate(in); in.Result != 0 {
			t.frame.values[in.Result] = v
		}
	}
}

// target returns the code for a block, and defines its phis.
func (t *translator) target(b *spvbin.Block) *code.Block {
	if t.frame.blocks[b] == nil {
		t.frame.blocks[b] = &code.Block{}
		for _, phi := range b.Phis {
			t.frame.values[phi.Result] = value{regs: t.phis(t.frame.blocks[b], phi.Type)}
		}
	}
	return t.frame.blocks[b]
}

func (t *translator) phis(home *code.Block, typeID uint32) []code.Reg {
	widths := t.widths(nil, t.dataType(typeID))
	return each(len(widths), func(i int) code.Reg {
		return t.program.NewReg(code.RegInfo{Source: code.Phi, Width: widths[i], Home: home})
	})
}

func (t *translator) terminator(b *spvbin.Block) {
	in := b.Terminator()
	label := func(id uint32) *spvbin.Block { return t.module.Def(id).Block }
	switch {
	case len(b.Succs) == 1:
		t.jump(b, b.Succs[0])
	case in.Op == spec.OpBranchConditional:
		t.fork(t.scalar(in.Args[0]), b, label(in.Args[1]), label(in.Args[2]))
	case in.Op == spec.OpSwitch:
		selector, fallback := t.scalar(in.Args[0]), label(in.Args[1])
		matches := map[*spvbin.Block][]code.Reg{}
		for i := 2; i < len(in.Operands); i += 2 {
			to := label(in.Word(in.Operands[i+1]))
			literal := t.constant(in.Number(in.Operands[i]), t.width(selector))
			matches[to] = append(matches[to], t.op(spec.OpIEqual, selector, literal))
		}
		for _, to := range b.Succs {
			if to != fallback {
				t.fork(t.fold(spec.OpLogicalOr, matches[to]), b, to, nil)
			}
		}
		t.jump(b, fallback)
	case isReturn(in.Op):
		var result value
		if in.Op == spec.OpReturnValue {
			result.regs = t.scalars(in.Args[0])
		}
		if t.frame.exit == nil {
			t.frame.result = result
		} else {
			t.leave(t.frame.exit, t.frame.result.regs, result.regs)
		}
	}
}

// fork ends the block with a choice. If otherwise is nil, those lanes go on in a new block.
func (t *translator) fork(condition code.Reg, from, then, otherwise *spvbin.Block) {
	head := t.block
	head.Cond, head.Site = condition, t.currentSite()
	for i, to := range []*spvbin.Block{then, otherwise} {
		if to != nil && len(to.Phis) == 0 {
			head.Next[i] = t.target(to)
			continue
		}
		head.Next[i] = &code.Block{}
		if t.start(head.Next[i]); to != nil {
			t.jump(from, to)
		}
	}
}

func (t *translator) jump(from, to *spvbin.Block) {
	next := t.target(to)
	var phis, values []code.Reg
	for _, phi := range to.Phis {
		t.spend(len(phi.Args) / 64)
		for i := 0; i < len(phi.Args); i += 2 {
			if phi.Args[i+1] == from.Label.Result {
				phis, values = append(phis, t.scalars(phi.Result)...), append(values, t.scalars(phi.Args[i])...)
			}
		}
	}
	t.leave(next, phis, values)
}

// leave ends the block with a branch that sets all phis at once.
func (t *translator) leave(to *code.Block, phis, values []code.Reg) {
	values = each(len(phis), func(i int) code.Reg {
		// Promotion may reveal a load to be a phi too.
		info := t.program.Regs[values[i]]
		if len(phis) > 1 && (info.Home == to && values[i] != phis[i] || t.privateLoads[values[i]]) {
			return t.op(spec.OpCopyObject, values[i])
		}
		return values[i]
	})
	for i, phi := range phis {
		if values[i] != phi {
			t.emit(code.Inst{Kind: code.Move, Dst: phi, Args: values[i : i+1]}, 0)
		}
	}
	t.block.Next[0], t.block.Site = to, t.currentSite()
}

func (t *translator) barrier(op spec.Op, args []uint32) {
	c := &code.Collective{Scope: spec.ScopeInvocation, Semantics: spec.MemorySemantics(t.number(args[len(args)-1]))}
	c.MemoryScope = spec.Scope(t.number(args[len(args)-2]))
	if op == spec.OpControlBarrier {
		c.Scope = spec.Scope(t.number(args[0]))
	}
	t.emit(code.Inst{Kind: code.Barrier, Collective: c}, 0)
}
