package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// maxLocal bounds the size of a local loop.
const maxLocal = 256

// maxReach bounds the kernels from the first product of a chain to its second.
const maxReach = 12

// Chain joins a product, reductions over the rows of its result, and a product of those rows, where wins says that one kernel is better.
// Attention is such a chain:
//
//	s[i, j] += q[i, k] * key[j, k];   p[i, j] = softmax of s over j;   out[i, d] += p[i, j] * v[j, d]
//
// The inner loop is j, while k and d become local. The scores then stay in registers: a whole row, or a few at a time, as [Online] says.
// It takes loose generics, since a long reduction must join its chain before it is split, and leaves the others loose.
func Chain(root *ir.Op, wins func(whole *Kernel, parts []*Kernel) bool) {
	views := view.NewCache()
	for _, block := range hostBlocks(root) {
		if !mayChain(block) {
			continue
		}
		formIn(block, views)
		for op := block.First(); op != nil; {
			if IsOp(op) && kindOf(op) == linalg.KindContraction {
				op = chainFrom(op, views, wins)
			}
			op = op.Next()
		}
		for _, op := range slices.Collect(block.Ops()) {
			if IsOp(op) && !IsOp(op.Body(0).First()) {
				unwrap(op)
			}
		}
	}
}

// mayChain reports whether a block has a reduction between two products.
func mayChain(block *ir.Block) bool {
	wanted := []linalg.Kind{linalg.KindContraction, linalg.KindReduction, linalg.KindContraction}
	for op := range block.Ops() {
		if s, ok := linalg.AsStructured(op); ok && len(wanted) > 0 && s.Kind() == wanted[0] {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// chainFrom makes a chain that starts at the kernel op first if it can, and returns the op that then stands there.
func chainFrom(first *ir.Op, views *view.Cache, wins func(whole *Kernel, parts []*Kernel) bool) *ir.Op {
	var ops []*ir.Op
	for op := first; IsOp(op) && len(ops) < maxReach; op = op.Next() {
		ops = append(ops, op)
	}
	if !slices.ContainsFunc(ops[:min(len(ops), 4)], func(op *ir.Op) bool { return kindOf(op) == linalg.KindReduction }) {
		return first
	}
	// Other kernels may stand between the parts: the values may well be computed after the softmax.
	parts, others := readAll(ops[:1], views), []*Kernel(nil)
	for _, op := range ops[1:] {
		k := readAll([]*ir.Op{op}, views)[0]
		if !slices.ContainsFunc(parts, func(part *Kernel) bool { return conflicts(part, k) }) {
			others = append(others, k)
		} else if parts = append(parts, k); k.Kind() >= linalg.KindContraction {
			break
		}
	}
	if whole := chain(parts, views); whole == nil || !wins(whole, parts) {
		return first
	}
	for _, k := range others {
		k.Op.MoveBefore(first)
	}
	ops = nil
	for _, k := range parts {
		ops = append(ops, k.Op)
	}
	return wrap(ir.Before(first), ops)
}

// kindOf returns that of the heaviest stage in a kernel op, without the work of reading it.
func kindOf(op *ir.Op) (kind linalg.Kind) {
	for part := range op.Walk() {
		if s, ok := linalg.AsStructured(part); ok {
			kind = max(kind, s.Kind())
		}
	}
	return kind
}

// chain returns some kernels as one, or nil.
func chain(parts []*Kernel, views *view.Cache) *Kernel {
	k := parts[0].clone()
	if len(parts) < 3 || parts[len(parts)-1].Kind() != linalg.KindContraction || !k.localize() {
		return nil
	}
	group := []*Kernel{k}
	for _, part := range parts[1:] {
		for _, s := range part.Stages {
			group = append(group, New(s.Op, views))
		}
	}
	if k = join(group); k == nil || k.Online() == nil && slices.ContainsFunc(k.Loops, func(l Loop) bool { return !l.Size.IsConst() }) {
		return nil
	}
	return k
}

// localize makes the only inner loop of a product local, which leaves room for another.
func (k *Kernel) localize() bool {
	inner := k.Inner()
	if !k.multiplies() || len(inner) != 1 || !k.Loops[inner[0]].canBeLocal() {
		return false
	}
	k.Loops[inner[0]].Inner, k.Loops[inner[0]].Local = false, true
	for _, s := range k.Stages {
		if s.Inner && !s.uses(inner[0]) {
			return false
		}
		s.Inner, s.Reduces = false, false
	}
	return true
}

// multiplies reports whether just one stage has inner loops, and it sums products.
func (k *Kernel) multiplies() bool {
	stages := slices.DeleteFunc(slices.Clone(k.Stages), func(s *Stage) bool { return !s.Inner })
	return len(stages) == 1 && stages[0].Kind == linalg.KindContraction && stages[0].Combiner != nil && len(stages[0].Outputs) == 1
}

func (l Loop) canBeLocal() bool { return l.Size.IsConst() && l.Size.C <= maxLocal }

// IsChain reports whether the kernel has local loops.
func (k *Kernel) IsChain() bool {
	return slices.ContainsFunc(k.Loops, func(l Loop) bool { return l.Local })
}

// Skips reports whether a loop is local to other stages than s.
func (k *Kernel) Skips(s *Stage, loop int) bool { return k.Loops[loop].Local && !s.uses(loop) }

func (s *Stage) uses(loop int) bool {
	moves := func(a *Access) bool { return a != nil && a.Uses(loop) }
	return slices.ContainsFunc(s.Operands, moves) || slices.ContainsFunc(s.Loads, moves)
}

// adoptLocal gives a chain a local loop for the columns of the product next, which has no other loop that the chain lacks.
func (k *Kernel) adoptLocal(next *Kernel, match []int) {
	j := slices.Index(match, -1)
	if j >= 0 && k.IsChain() && next.multiplies() && !next.Loops[j].Inner && next.Loops[j].canBeLocal() {
		match[j] = k.addLoop(Loop{Size: next.Loops[j].Size, Local: true})
	}
}
