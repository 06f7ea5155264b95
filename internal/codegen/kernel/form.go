package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// continues marks an op that belongs to the same kernel as the one before it.
const continues = "spvgen.same_kernel"

// hostBlocks returns the blocks under root whose code does not yet run inside a kernel.
func hostBlocks(root *ir.Op) (blocks []*ir.Block) {
	switch root.Name() {
	case "scf.parallel", "scf.forall", "gpu.launch", "gpu.module", "linalg.generic":
		return nil
	}
	for _, r := range root.Regions() {
		for _, block := range r.Blocks() {
			blocks = append(blocks, block)
			for op := range block.Ops() {
				blocks = append(blocks, hostBlocks(op)...)
			}
		}
	}
	return blocks
}

// Form groups the generics under root into kernels. It moves the ops of each together, and marks all but the first.
func Form(root *ir.Op) {
	views := view.NewCache()
	for _, block := range hostBlocks(root) {
		var run []*Kernel
		for op := range block.Ops() {
			if k := New(op, views); k != nil {
				run = add(run, k)
			} else if !transparent(op) {
				place(run, op)
				run = nil
			}
		}
	}
}

// transparent reports whether a generic may be delayed until after op.
func transparent(op *ir.Op) bool {
	switch op.Name() {
	case "memref.alloc", "memref.alloca", "memref.get_global", "cf.assert":
		return true
	}
	return op.Effects() == ir.Pure && !op.Has(ir.Terminator)
}

func place(run []*Kernel, before *ir.Op) {
	for _, k := range run {
		for i, s := range k.Stages {
			s.Op.MoveBefore(before)
			s.Op.SetAttr(ChainedAttr, nil)
			if s.Op.SetAttr(continues, nil); i > 0 {
				s.Op.SetAttr(continues, ir.UnitAttr{})
			}
		}
	}
}

// window is how far back an op looks for a kernel to join.
const window = 8

// add appends the kernel of one op to run, or merges it into an earlier kernel.
func add(run []*Kernel, next *Kernel) []*Kernel {
	var best []*Kernel
	var bestKernel *Kernel
	first := max(0, len(run)-window)
	for i := len(run) - 1; i >= first; i-- {
		siblings := next.Stages[0].Reduces && len(run[i].Inner()) > 0 &&
			!slices.ContainsFunc(run[i+1:], func(k *Kernel) bool { return k.Kind() > linalg.KindFill })
		if !siblings && !conflicts(run[i], next) || bestKernel != nil && run[i].Kind() <= bestKernel.Kind() {
			continue
		}
		before, after, ok := reorder(run[i], run[i+1:], next)
		if !ok {
			continue
		}
		if merged := merge(run[i], next); merged != nil {
			merged, before = absorb(merged, before)
			best, bestKernel = slices.Concat(run[first:i], before, []*Kernel{merged}, after), run[i]
		}
	}
	if best == nil {
		return append(run, next)
	}
	return append(run[:first], best...)
}

// absorb takes into k the fills and copies that prepare its last stage, and returns the other kernels.
// They could not join before that stage did, since only it ties their loops to those of k.
func absorb(k *Kernel, earlier []*Kernel) (*Kernel, []*Kernel) {
	var rest []*Kernel
	at := len(k.Stages) - 1
	for _, init := range slices.Backward(earlier) {
		var merged *Kernel
		if len(init.Stages) == 1 && init.Kind() <= linalg.KindCopy && !slices.ContainsFunc(rest, func(r *Kernel) bool { return conflicts(init, r) }) {
			merged = merge(k, init)
		}
		if merged == nil {
			rest = slices.Insert(rest, 0, init)
			continue
		}
		last := len(merged.Stages) - 1
		k, merged.Stages = merged, slices.Insert(merged.Stages[:last:last], at, merged.Stages[last])
	}
	return k, rest
}

// reorder sorts the kernels between k and next into those that next needs, which must be able to run before k, and the rest.
func reorder(k *Kernel, between []*Kernel, next *Kernel) (before, after []*Kernel, ok bool) {
	for _, other := range slices.Backward(between) {
		needs := func(later *Kernel) bool { return conflicts(other, later) }
		switch {
		case !needs(next) && !slices.ContainsFunc(before, needs):
			after = slices.Insert(after, 0, other)
		case needs(k):
			return nil, nil, false
		default:
			before = slices.Insert(before, 0, other)
		}
	}
	return before, after, true
}

// All returns the kernels under root, as [Form] has marked them.
func All(root *ir.Op, views *view.Cache) (kernels []*Kernel) {
	for _, block := range hostBlocks(root) {
		var group []*Kernel
		for op := range block.Ops() {
			k := New(op, views)
			if k == nil || op.Attr(continues) == nil {
				kernels, group = append(kernels, join(group)...), nil
			}
			if k != nil {
				group = append(group, k)
			}
		}
	}
	return joinChains(kernels, views)
}

func joinChains(kernels []*Kernel, views *view.Cache) (joined []*Kernel) {
	for len(kernels) > 0 {
		n := 1
		for n < len(kernels) && kernels[n].Stages[0].Op.Attr(ChainedAttr) != nil {
			n++
		}
		parts := kernels[:n]
		if kernels = kernels[n:]; n > 1 {
			if whole := chain(parts, views); whole != nil {
				parts = []*Kernel{whole}
			}
		}
		joined = append(joined, parts...)
	}
	return joined
}

// join merges the kernels of consecutive ops into one. If that fails, as the marks may be stale, it leaves them all apart.
func join(group []*Kernel) []*Kernel {
	if len(group) < 2 {
		return group
	}
	k := group[0]
	var waiting []*Kernel
	for _, next := range group[1:] {
		merged := merge(k, next)
		if merged == nil {
			waiting = append(waiting, next)
			continue
		}
		if k, waiting = absorb(merged, waiting); len(waiting) > 0 {
			break
		}
	}
	if len(waiting) > 0 {
		return group
	}
	return []*Kernel{k}
}
