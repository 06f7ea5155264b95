package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/view"
	"github.com/spvgen/spvgen/ir"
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
	for i := len(run) - 1; i >= max(0, len(run)-window); i-- {
		siblings := i == len(run)-1 && next.Stages[0].Reduces && len(run[i].Inner()) > 0
		if !siblings && !conflicts(run[i], next) || bestKernel != nil && run[i].Kind() <= bestKernel.Kind() {
			continue
		}
		before, after, ok := reorder(run[i], run[i+1:], next)
		if !ok {
			continue
		}
		if merged := merge(run[i], next); merged != nil {
			best, bestKernel = slices.Concat(run[:i], before, []*Kernel{merged}, after), run[i]
		}
	}
	if best == nil {
		return append(run, next)
	}
	return best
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
		var last *ir.Op
		for op := range block.Ops() {
			k := New(op, views)
			if k == nil {
				continue
			}
			if op.Attr(continues) != nil && last != nil && last == op.Prev() {
				if merged := merge(kernels[len(kernels)-1], k); merged != nil {
					k, kernels = merged, kernels[:len(kernels)-1]
				}
			}
			kernels, last = append(kernels, k), op
		}
	}
	return kernels
}
