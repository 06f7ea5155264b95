package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// maxLocal bounds the size of a local loop.
const maxLocal = 128

// Chain joins a product, reductions over the rows of its result, and a product of those rows, where wins says that one kernel is faster.
// Attention is such a chain:
//
//	s[i, j] += q[i, k] * key[j, k];   p[i, j] = softmax of s over j;   out[i, d] += p[i, j] * v[j, d]
//
// The inner loop is j, while k and d become local. Each row of scores then stays in registers.
func Chain(root *ir.Op, wins func(whole *Kernel, parts []*Kernel) bool) {
	views := view.NewCache()
	ops := allOps(root)
	for i := 0; i+3 <= len(ops); i++ {
		if kindOf(ops[i]) != linalg.KindContraction || kindOf(ops[i+1]) != linalg.KindReduction {
			continue
		}
		parts := readAll(ops[i:i+3], views)
		// The values may well be computed after the softmax.
		if between := parts[2]; adjacent(parts) && !conflicts(between, parts[0]) && !conflicts(between, parts[1]) {
			between.Op.MoveBefore(parts[0].Op)
			ops[i], ops[i+1], ops[i+2] = between.Op, ops[i], ops[i+1]
			continue
		}
		if whole := chain(parts, views); whole != nil && wins(whole, parts) {
			wrap(ir.Before(ops[i]), ops[i:i+3])
			i += 2
		}
	}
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

// chain returns consecutive kernels as one, or nil.
func chain(parts []*Kernel, views *view.Cache) *Kernel {
	k := parts[0].clone()
	if !adjacent(parts) || parts[len(parts)-1].Kind() != linalg.KindContraction || !k.localize() {
		return nil
	}
	group := []*Kernel{k}
	for _, part := range parts[1:] {
		for _, s := range part.Stages {
			group = append(group, New(s.Op, views))
		}
	}
	if k = join(group); k == nil || slices.ContainsFunc(k.Loops, func(l Loop) bool { return !l.Size.IsConst() }) {
		return nil
	}
	return k
}

// adjacent reports whether no other op stands between some kernels.
func adjacent(kernels []*Kernel) bool {
	for i, k := range kernels[1:] {
		if kernels[i].Op.Next() != k.Op {
			return false
		}
	}
	return true
}

// localize makes the only inner loop of a product local, which leaves room for another.
func (k *Kernel) localize() bool {
	inner := k.Inner()
	if k.Product() == nil || len(inner) != 1 || !k.Loops[inner[0]].canBeLocal() {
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
	if j >= 0 && k.IsChain() && next.Product() != nil && !next.Loops[j].Inner && next.Loops[j].canBeLocal() {
		match[j] = k.addLoop(Loop{Size: next.Loops[j].Size, Local: true})
	}
}
