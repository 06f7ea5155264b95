package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// maxStages bounds a kernel's code, and the time spent on merging.
const maxStages = 32

// link is a pair of accesses to one root: by the kernel so far, and by the stage that is to join it.
type link struct{ old, new *Access }

func (l link) hazard() bool { return l.old.Write || l.new.Write }

// links returns the pairs with a hazard first.
func links(k, next *Kernel) (all []link) {
	for _, a := range k.Accesses() {
		for _, b := range next.Accesses() {
			if l := (link{a, b}); a.Root == b.Root && l.hazard() {
				all = slices.Insert(all, 0, l)
			} else if a.Root == b.Root {
				all = append(all, l)
			}
		}
	}
	return all
}

// conflicts reports whether the order of two kernels matters.
func conflicts(k, other *Kernel) bool {
	touchesWritten := func(k, by *Kernel) bool { return slices.ContainsFunc(k.Roots(), by.Writes) }
	return touchesWritten(k, other) || touchesWritten(other, k)
}

// Roots returns the buffers that the kernel reads or writes, some of them more than once.
func (k *Kernel) Roots() (roots []*ir.Value) {
	for _, s := range k.Stages {
		roots = append(roots, s.gathers...)
		for _, a := range s.Accesses() {
			roots = append(roots, a.Root)
		}
	}
	return roots
}

// hiddenHazard reports whether what k writes may be touched by other at an address that cannot be compared.
func hiddenHazard(k, other *Kernel) bool {
	for _, s := range other.Stages {
		if slices.ContainsFunc(s.gathers, k.Writes) {
			return true
		}
	}
	return slices.ContainsFunc(k.Accesses(), func(a *Access) bool {
		return a.Write && slices.ContainsFunc(other.Roots(), func(r *ir.Value) bool { return r != a.Root && view.MayOverlap(r, a.Root) })
	})
}

// merge returns k with the only stage of next appended, or nil if that would be wrong or slow.
// It is right if, with the loops matched up, all accesses to a buffer that either writes have the same address:
// then an invocation only sees its own writes.
func merge(k, next *Kernel) *Kernel {
	if len(k.Stages) >= maxStages || len(links(k, next)) == 0 || hiddenHazard(k, next) || hiddenHazard(next, k) {
		return nil
	}
	k, next = k.clone(), next.clone()
	for refine(k, next) {
	}
	match := matchLoops(k, next)
	if !k.adoptLoops(next, match) {
		return nil
	}
	for _, a := range next.functions() {
		strides := make([]linear.Expr, len(k.Loops))
		for loop, stride := range a.Strides {
			strides[match[loop]] = stride
		}
		a.Strides = strides
	}
	if slices.ContainsFunc(links(k, next), func(l link) bool { return l.hazard() && !l.old.sameAddress(l.new) }) {
		return nil
	}
	k.Stages = append(k.Stages, next.Stages[0])
	if !k.profitable() {
		return nil
	}
	k.collapse()
	return k
}

// refine splits one loop of either kernel where the other walks the same buffer with more loops.
func refine(k, next *Kernel) bool {
	splits := func(of *Kernel, loop int, size linear.Expr) bool {
		return slices.ContainsFunc(formsOf(size, k, next), func(form linear.Expr) bool { return of.splitLoop(loop, form) })
	}
	for _, l := range links(k, next) {
		if !l.old.Whole || !l.new.Whole {
			continue
		}
		for i, old := range k.Loops {
			for j, loop := range next.Loops {
				if l.old.Uses(i) && l.old.Strides[i].Equal(l.new.Strides[j]) && (splits(k, i, loop.Size) || splits(next, j, old.Size)) {
					return true
				}
			}
		}
	}
	return false
}

// matchLoops returns, for each loop of next, the loop of k that walks a common buffer in the same way, or -1.
func matchLoops(k, next *Kernel) []int {
	match := slices.Repeat([]int{-1}, len(next.Loops))
	for _, l := range links(k, next) {
		for j, loop := range next.Loops {
			for i, old := range k.Loops {
				if match[j] < 0 && !slices.Contains(match, i) && l.old.Uses(i) &&
					l.old.Strides[i].Equal(l.new.Strides[j]) && equalSizes(old.Size, loop.Size, k, next) {
					match[j] = i
				}
			}
		}
	}
	return match
}

// adoptLoops completes match, adding or changing loops of k as needed, and notes which stages are inner.
func (k *Kernel) adoptLoops(next *Kernel, match []int) bool {
	stage, hadInner := next.Stages[0], len(k.Inner()) > 0
	for j, loop := range next.Loops {
		for _, i := range k.Inner() {
			if hadInner && match[j] < 0 && !slices.Contains(match, i) && k.Loops[i].Size.Equal(loop.Size) {
				match[j] = i
			}
		}
	}
	if k.projects() && next.projects() {
		if i, j := k.Outer()[0], next.Outer()[0]; match[j] < 0 && k.Loops[i].Size.Equal(next.Loops[j].Size) && !slices.Contains(match, i) {
			match[j] = i
		}
	}
	k.adoptLocal(next, match)
	if !hadInner && stage.Reduces && !k.openInner(next, match) || slices.Contains(match, -1) {
		return false
	}
	var inner []int
	for j, loop := range next.Loops {
		if k.Loops[match[j]].Inner {
			inner = append(inner, match[j])
		}
		if stage.Reduces && loop.Inner != k.Loops[match[j]].Inner {
			return false
		}
	}
	stage.Inner = len(inner) > 0
	for _, loop := range k.Outer() {
		if !k.Loops[loop].Local && !slices.Contains(match, loop) {
			return false
		}
	}
	return !stage.Inner || len(inner) == len(k.Inner()) && (!stage.Reduces || slices.IsSorted(inner))
}

// openInner gives k, which has no inner loops, those that next reduces. Either its stages already run over all of them, or over none.
func (k *Kernel) openInner(next *Kernel, match []int) bool {
	known := 0
	for _, j := range next.Inner() {
		if match[j] >= 0 {
			if k.Loops[match[j]].Inner = true; k.Loops[match[j]].Local {
				return false
			}
			known++
			continue
		}
		match[j] = k.addLoop(next.Loops[j])
	}
	for _, s := range k.Stages {
		s.Inner = known > 0
	}
	return known == 0 || known == len(next.Inner())
}

// profitable rejects several inner stages where one of them wants a schedule of its own, or where few rows would share the work.
func (k *Kernel) profitable() bool {
	inner := 0
	for _, s := range k.Stages {
		if s.Inner {
			inner++
		}
	}
	const enoughRows, shortRow = 8, 1 << 14
	return inner <= 1 || k.IsChain() || inner <= 3 && k.projects() || k.Kind() <= linalg.KindReduction &&
		(k.Points(k.Outer(), enoughRows) >= enoughRows || k.Points(k.Inner(), shortRow) <= shortRow)
}

// projects reports whether the kernel multiplies a vector by constant matrices. Those of one size are merged, as a layer's
// keys and values are, since a launch takes about as long as such a product.
func (k *Kernel) projects() bool {
	return len(k.Outer()) == 1 && k.Kind() == linalg.KindContraction && !slices.ContainsFunc(k.Stages, func(s *Stage) bool {
		isMatrix := func(a *Access) bool {
			return a.Uses(k.Outer()[0]) && slices.ContainsFunc(k.Inner(), a.Uses) && weights.IsConstant(a.Root)
		}
		return s.Inner && (s.Kind != linalg.KindContraction || !slices.ContainsFunc(s.Accesses(), isMatrix))
	})
}
