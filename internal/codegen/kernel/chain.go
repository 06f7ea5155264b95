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
		for run, end := range runs(block, views) {
			for len(run) > 0 {
				loose, parts, rest := chainFrom(run)
				if whole := chain(parts, views); whole == nil || !wins(whole, parts) {
					loose, parts, rest = run[:1], nil, run[1:]
				}
				for _, k := range loose {
					for _, s := range k.Stages {
						s.Op.MoveBefore(end)
					}
				}
				placeChain(parts, end, views)
				run = rest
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

// chainFrom returns the kernels that may make a chain with the first of a run, those that must then precede it, and the rest.
func chainFrom(run []*Kernel) (before, parts, rest []*Kernel) {
	if run[0].Kind() != linalg.KindContraction ||
		!slices.ContainsFunc(run[:min(len(run), 4)], func(k *Kernel) bool { return k.Kind() == linalg.KindReduction }) {
		return nil, nil, run
	}
	// Other kernels may stand between the parts: the values may well be computed after the softmax.
	parts = slices.Clone(run[:1])
	for _, k := range run[1:min(len(run), maxReach)] {
		if !slices.ContainsFunc(parts, func(part *Kernel) bool { return conflicts(part, k) }) {
			before = append(before, k)
		} else if parts = append(parts, k); k.Kind() >= linalg.KindContraction {
			break
		}
	}
	return before, parts, run[len(before)+len(parts):]
}

// placeChain puts the parts into one kernel op, or leaves their stages loose if they cannot be read back as a chain.
func placeChain(parts []*Kernel, before *ir.Op, views *view.Cache) {
	if len(parts) == 0 {
		return
	}
	var ops []*ir.Op
	for _, k := range parts {
		ops = append(ops, k.wrap(before))
	}
	op := wrap(ir.Before(ops[0]), ops)
	if _, err := Of(op, views); err != nil {
		unwrap(op)
		for _, part := range ops {
			unwrap(part)
		}
	}
}

// chain returns some kernels as one, or nil.
func chain(parts []*Kernel, views *view.Cache) *Kernel {
	if len(parts) < 3 || parts[len(parts)-1].Kind() != linalg.KindContraction {
		return nil
	}
	k := parts[0].clone()
	if !k.localize() {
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
	s := k.onlySum()
	return s != nil && s.Kind == linalg.KindContraction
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
	return slices.ContainsFunc(s.Operands, moves) || slices.ContainsFunc(s.loads, moves)
}

// adoptLocal gives a chain a local loop for the columns of the product next, which has no other loop that the chain lacks.
func (k *Kernel) adoptLocal(next *Kernel, match []int) {
	j := slices.Index(match, -1)
	if j >= 0 && k.IsChain() && next.multiplies() && !next.Loops[j].Inner && next.Loops[j].canBeLocal() {
		match[j] = k.addLoop(Loop{Size: next.Loops[j].Size, Local: true})
	}
}
