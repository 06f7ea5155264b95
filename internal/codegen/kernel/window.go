package kernel

import (
	"iter"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/ir"
)

// maxPieces bounds the launches that one kernel becomes.
const maxPieces = 256

// Pieces yields kernels that together do the work of k, and that bind at most limit bytes of each buffer. It cuts one
// outer loop, at multiples of its tile, and gives each piece windows of the large roots, at multiples of alignment bytes.
// A root that no such cut makes small enough, such as a table that is gathered from, stays whole.
func (k *Kernel) Pieces(b *ir.Builder, tile []int64, limit, alignment int64) iter.Seq[*Kernel] {
	c := k.bestCut(tile, limit, alignment)
	return func(yield func(*Kernel) bool) {
		if len(c.roots) == 0 {
			yield(k)
			return
		}
		for i := range c.count() {
			if !yield(c.piece(b, i)) {
				return
			}
		}
	}
}

// bestCut returns the cut that makes the most large roots fit, in the fewest pieces.
func (k *Kernel) bestCut(tile []int64, limit, alignment int64) cut {
	var large []*ir.Value
	for _, a := range k.Accesses() {
		t := a.Root.Type()
		if t.IsStatic() && t.NumElements() > limit/int64(t.Elem().Bytes()) && !slices.Contains(large, a.Root) && !k.Temporary(a.Root) && k.onlyLinear(a.Root) {
			large = append(large, a.Root)
		}
	}
	best := cut{kernel: k, loop: -1, limit: limit, alignment: alignment}
	whole := best
	best.roots = whole.fitting(large)
	for _, loop := range k.Outer() {
		for _, root := range large {
			c := whole
			if c.loop = loop; k.Loops[loop].Local || !c.shorten(root, tile[loop]) {
				continue
			}
			if c.roots = c.fitting(large); len(c.roots) > len(best.roots) || len(c.roots) == len(best.roots) && c.count() < best.count() {
				best = c
			}
		}
	}
	return best
}

// onlyLinear reports whether the kernel reaches a buffer only at linear addresses in root.
func (k *Kernel) onlyLinear(root *ir.Value) bool {
	overlaps := func(other *ir.Value) bool { return view.MayOverlap(root, other) }
	return !slices.ContainsFunc(k.Stages, func(s *Stage) bool { return slices.ContainsFunc(s.gathers, overlaps) }) &&
		!slices.ContainsFunc(k.Accesses(), func(a *Access) bool { return a.Root != root && overlaps(a.Root) })
}

// cut divides a loop of a kernel into pieces of a length, but for the last. With loop -1 there is one piece.
type cut struct {
	kernel           *Kernel
	loop             int
	length           int64
	limit, alignment int64
	roots            []*ir.Value // those that get windows
}

func (c cut) count() int64 {
	if c.loop < 0 {
		return 1
	}
	return (c.kernel.Loops[c.loop].Size.C + c.length - 1) / c.length
}

// shorten finds the fewest pieces, of about the same length, for which root fits.
func (c *cut) shorten(root *ir.Value, tile int64) bool {
	// Lengths that are a multiple of this keep workgroups full and addresses aligned.
	const round = 64
	size := c.kernel.Loops[c.loop].Size
	for n := int64(2); size.IsConst() && n <= min(size.C, maxPieces); n++ {
		for _, unit := range []int64{round * tile, tile, 1} {
			if c.length = ((size.C+n-1)/n + unit - 1) / unit * unit; c.fits(root) {
				return true
			}
		}
	}
	return false
}

func (c cut) fitting(roots []*ir.Value) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(roots), func(root *ir.Value) bool { return !c.fits(root) })
}

func (c cut) fits(root *ir.Value) bool {
	if c.loop >= 0 && (c.kernel.Loops[c.loop].Size.C-1)%c.length == 0 {
		return false // no loop may have the size 1
	}
	for i := range c.count() {
		if start, end, ok := c.window(root, i); !ok || end-start > c.limit/int64(root.Type().Elem().Bytes()) {
			return false
		}
	}
	return true
}

// loops returns those of piece i, and where it starts.
func (c cut) loops(i int64) (loops []Loop, start int64) {
	loops = slices.Clone(c.kernel.Loops)
	if c.loop >= 0 {
		loops[c.loop].Size = linear.Const(min(c.length, loops[c.loop].Size.C-i*c.length))
	}
	return loops, i * c.length
}

// window returns the elements of root that piece i binds, if they are known.
func (c cut) window(root *ir.Value, i int64) (start, end int64, ok bool) {
	loops, first := c.loops(i)
	count := root.Type().NumElements()
	start = count
	for _, a := range c.kernel.Accesses() {
		if a.Root != root {
			continue
		}
		if !a.Offset.IsConst() {
			return 0, 0, false
		}
		lo, hi := a.Offset.C, a.Offset.C
		for loop, stride := range a.Strides {
			if a.Uses(loop) && (!stride.IsConst() || !loops[loop].Size.IsConst()) {
				return 0, 0, false
			}
			reach := stride.C * (loops[loop].Size.C - 1)
			if lo, hi = lo+min(reach, 0), hi+max(reach, 0); loop == c.loop {
				lo, hi = lo+first*stride.C, hi+first*stride.C
			}
		}
		start, end = min(start, lo), max(end, hi+1)
	}
	unit := max(1, c.alignment/int64(root.Type().Elem().Bytes()))
	return start / unit * unit, min(count, (end+unit-1)/unit*unit), start >= 0 && end <= count
}

func (c cut) piece(b *ir.Builder, i int64) *Kernel {
	loops, first := c.loops(i)
	windows, starts := ir.Mapping{}, map[*ir.Value]int64{}
	for _, root := range c.roots {
		start, end, _ := c.window(root, i)
		windows[root], starts[root] = view.Window(b, root, start, end-start), start
	}
	piece := c.kernel.clone()
	piece.Op, piece.Loops = c.kernel.Op, loops
	for _, a := range piece.functions() {
		a.Root, a.Offset = windows.Get(a.Root), a.Offset.Plus(-starts[a.Root])
		if c.loop >= 0 {
			a.Offset = a.Offset.Add(a.Strides[c.loop].Scale(first))
		}
	}
	return piece
}
