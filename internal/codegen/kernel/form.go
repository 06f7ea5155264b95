package kernel

import (
	"iter"
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Form groups the generics under root into kernel ops.
func Form(root *ir.Op) {
	views := view.NewCache()
	for _, block := range hostBlocks(root) {
		formIn(block, views)
	}
}

func formIn(block *ir.Block, views *view.Cache) {
	for run, end := range runs(block, views) {
		for _, k := range run {
			k.place(end, views)
		}
	}
}

// runs yields the kernels that the generics of a block can form, in an order in which they can run just before some op.
func runs(block *ir.Block, views *view.Cache) iter.Seq2[[]*Kernel, *ir.Op] {
	return func(yield func([]*Kernel, *ir.Op) bool) {
		var run []*Kernel
		for op := range block.Ops() {
			if k := New(op, views); k != nil {
				run = add(run, k)
			} else if !transparent(op) {
				if !yield(run, op) {
					return
				}
				run = nil
			}
		}
	}
}

// transparent reports whether a generic may be delayed until after op.
func transparent(op *ir.Op) bool {
	return op.Is(memref.Alloc, memref.Alloca, memref.GetGlobal, cf.Assert) || op.Effects() == ir.Pure && !op.Has(ir.Terminator)
}

// place puts the stages into a kernel op.
func (k *Kernel) place(before *ir.Op, views *view.Cache) {
	b, op := ir.Before(before), k.wrap(before)
	if len(k.Stages) == 1 {
		return
	}
	// Merging may have taken the stages in another order than they run in, and only the second is kept.
	if _, err := Of(op, views); err != nil {
		unwrap(op)
		for _, s := range k.Stages {
			b.Loc = s.Op.Loc
			wrap(b, []*ir.Op{s.Op})
		}
	}
}

func (k *Kernel) wrap(before *ir.Op) *ir.Op {
	var ops []*ir.Op
	for _, s := range k.Stages {
		ops = append(ops, s.Op)
	}
	b := ir.Before(before)
	b.Loc = k.Heaviest().Op.Loc
	return wrap(b, ops)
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
			(!slices.ContainsFunc(run[i+1:], func(k *Kernel) bool { return k.Kind() > linalg.KindFill }) || run[i].projects() && next.projects())
		if !siblings && !conflicts(run[i], next) || bestKernel != nil && run[i].Kind() <= bestKernel.Kind() {
			continue
		}
		before, after, ok := reorder(run[i], run[i+1:], next)
		if !ok {
			continue
		}
		if merged := merge(run[i], next); merged != nil {
			merged, before = absorb(merged, before)
			earlier := run[first:i]
			if len(next.Stages[0].Outputs) > 1 {
				merged, earlier = absorbInits(merged, earlier, slices.Concat(before, run[i:i+1]), next)
			}
			best, bestKernel = slices.Concat(earlier, before, []*Kernel{merged}, after), run[i]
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
		if init.onlyMoves() && !slices.ContainsFunc(rest, func(r *Kernel) bool { return conflicts(init, r) }) {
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

// absorbInits is [absorb] for the last of the earlier kernels, as far as they prepare next and may pass those between.
// A reduction with several outputs has a fill for each, and joins only one of them.
func absorbInits(k *Kernel, earlier, between []*Kernel, next *Kernel) (*Kernel, []*Kernel) {
	at := len(earlier)
	for at > 0 && conflicts(earlier[at-1], next) && !slices.ContainsFunc(between, func(other *Kernel) bool { return conflicts(earlier[at-1], other) }) {
		at--
	}
	k, rest := absorb(k, earlier[at:])
	return k, slices.Concat(earlier[:at], rest)
}

// onlyMoves reports whether the kernel is one fill, one copy, or one copy that widens.
func (k *Kernel) onlyMoves() bool {
	body := k.Stages[0].Body()
	return len(k.Stages) == 1 && (k.Kind() <= linalg.KindCopy || body.First().Is(arith.ExtF) && body.First().Next() == body.Last())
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

// join merges the kernels of consecutive ops into one, or returns nil.
func join(group []*Kernel) *Kernel {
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
		return nil
	}
	return k
}
