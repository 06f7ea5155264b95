package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
)

func (k *Kernel) clone() *Kernel {
	cloneAll := func(list []*Access) []*Access {
		list = slices.Clone(list)
		for i, a := range list {
			if a != nil {
				c := *a
				c.Strides = slices.Clone(a.Strides)
				list[i] = &c
			}
		}
		return list
	}
	c := &Kernel{Loops: slices.Clone(k.Loops)}
	for _, s := range k.Stages {
		stage := *s
		stage.Operands, stage.loads, stage.Indices = cloneAll(s.Operands), cloneAll(s.loads), cloneAll(s.Indices)
		c.Stages = append(c.Stages, &stage)
	}
	return c
}

// addLoop appends a loop that no address moves with yet, and returns its position.
func (k *Kernel) addLoop(l Loop) int {
	k.Loops = append(k.Loops, l)
	for _, a := range k.functions() {
		a.Strides = append(a.Strides, linear.Expr{})
	}
	return len(k.Loops) - 1
}

func (k *Kernel) removeLoop(loop int) {
	k.Loops = slices.Delete(k.Loops, loop, loop+1)
	for _, a := range k.functions() {
		a.Strides = slices.Delete(a.Strides, loop, loop+1)
	}
}

// splitLoop turns a loop into one over several blocks, followed by one within a block of the given size, if it can.
func (k *Kernel) splitLoop(loop int, size linear.Expr) bool {
	blocks := k.Loops[loop]
	if blocks.Size, _ = blocks.Size.Split(size.Factor()); !size.IsConst() {
		blocks.Size = linear.Const(k.Loops[loop].Size.Factor() / size.Factor())
	}
	whole, _ := product(blocks.Size, size)
	if !whole.Equal(k.Loops[loop].Size) || blocks.Size.Is(1) || slices.ContainsFunc(k.functions(), func(a *Access) bool {
		_, ok := product(a.Strides[loop], size)
		return !ok
	}) || !size.IsConst() && k.needsIndex(loop) {
		return false
	}
	k.Loops[loop].Size = size
	k.Loops = slices.Insert(k.Loops, loop, blocks)
	for _, a := range k.functions() {
		stride, _ := product(a.Strides[loop], size)
		a.Strides = slices.Insert(a.Strides, loop, stride)
	}
	return true
}

// needsIndex reports whether a body asks for the value of a loop, whose factors must then stay constant.
func (k *Kernel) needsIndex(loop int) bool {
	return slices.ContainsFunc(k.Stages, func(s *Stage) bool {
		return slices.ContainsFunc(s.Indices, func(index *Access) bool { return index != nil && index.Uses(loop) })
	})
}

// collapse joins neighbouring loops that walk every operand as one loop would.
func (k *Kernel) collapse() {
	for _, inner := range []bool{false, true} {
		for i := len(k.loops(inner)) - 1; i > 0; i-- {
			loops := k.loops(inner)
			slow, fast := loops[i-1], loops[i]
			size, ok := product(k.Loops[slow].Size, k.Loops[fast].Size)
			if ok && !k.Loops[slow].Local && !k.Loops[fast].Local && !slices.ContainsFunc(k.functions(), func(a *Access) bool {
				span, ok := product(a.Strides[fast], k.Loops[fast].Size)
				return !ok || !span.Equal(a.Strides[slow])
			}) {
				k.Loops[fast].Size = size
				k.removeLoop(slow)
			}
		}
	}
}

// product fails if x * y is not linear.
func product(x, y linear.Expr) (linear.Expr, bool) {
	if x.IsConst() {
		return y.Scale(x.C), true
	}
	return x.Scale(y.C), y.IsConst()
}
