package shader

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/spirv/spec"
)

const (
	// maxMadeBytes bounds an input that the user did not ask for.
	maxMadeBytes = 1 << 28
	// An array of zeros has leastZeros elements, if they fit in leastZeroBytes, since an invocation often takes several.
	leastZeros     = 1024
	leastZeroBytes = 1 << 20
	// An image of zeros has at least leastZeroSide texels on each axis.
	leastZeroSide = 16
)

// newInput makes zeros or random data for a slot, with an element for each invocation.
func (k *kernel) newInput(slot int, d *dispatch, zeros bool) (*array.Array, error) {
	dtype, shape := k.newType(slot, d, zeros)
	size := int64(dtype.Size())
	for _, n := range shape {
		size = product(size, int64(n))
	}
	if size = product(size, int64(k.slots[slot][0].resource.count)); size > maxMadeBytes {
		return nil, fmt.Errorf("%s would take %d bytes of made-up data; give the input", k.slots[slot][0].label(), size)
	}
	if zeros {
		return array.New(dtype, shape...)
	}
	return array.Random(uint64(slot), dtype, shape...)
}

func (k *kernel) newType(slot int, d *dispatch, zeros bool) (array.DType, []int) {
	first := &k.slots[slot][0]
	if first.resource.kind().IsImage() {
		return k.newImageType(slot, d, leastZeroSide*count(zeros))
	}
	invocations := int64(1)
	for axis, n := range d.grid {
		invocations = product(product(invocations, int64(n)), int64(k.entry.WorkgroupSize[axis]))
	}
	elements := func(stride int64) int64 {
		if zeros {
			return product(max(invocations, min(leastZeros, leastZeroBytes/stride)), stride)
		}
		return product(invocations, stride)
	}
	if first.Image != nil {
		format := first.defaultFormat()
		return format.DType, []int{int(elements(1)), format.Channels}
	}
	dtype, size := array.F32, int64(0)
	for _, b := range slices.Backward(k.slots[slot]) {
		last, own := k.module.Def(b.data.Args[len(b.data.Args)-1]), b.Size
		if last.Op == spec.OpTypeRuntimeArray {
			own += elements(b.Members[len(b.Members)-1].Stride)
		}
		dtype, size = k.module.dtype(last), max(size, own)
	}
	return dtype, []int{(int(size) + dtype.Size() - 1) / dtype.Size()}
}

// newImageType returns the type of a made-up input for an image: that which follows from the level before it,
// or else one with a texel for each invocation, and at least least on each axis.
func (k *kernel) newImageType(slot int, d *dispatch, least int) (array.DType, []int) {
	b := &k.slots[slot][0]
	m, format := b.Image, b.defaultFormat()
	shape := make([]int, m.rank())
	for axis := range shape {
		extent := int(min(product(int64(d.grid[axis]), int64(k.entry.WorkgroupSize[axis])), maxMadeBytes))
		shape[m.rank()-1-axis] = max(extent, least, 1<<min(b.resource.levels-1, 30)*count(axis == 0))
	}
	if m.Dim == "cube" {
		side, cubes := max(shape[1], shape[2]), 1
		if m.Arrayed {
			cubes = (shape[0] + 5) / 6
		}
		shape = []int{6 * cubes, side, side}
	}
	dtype, shape := format.DType, append(shape, format.Channels)
	if b.level == 0 {
		return dtype, shape
	}
	if before := headerOf(d.inputs[slot-1]); len(before.shape) >= m.rank() {
		dtype, shape = before.dtype, before.shape
	}
	for axis := m.rank() - m.axes(); axis < m.rank(); axis++ {
		shape[axis] = max(shape[axis]/2, 1)
	}
	return dtype, shape
}
