// Package strided rearranges the elements of large arrays, on all cores.
package strided

import (
	"slices"
	"unsafe"

	"github.com/spvgen/spvgen/internal/sys/parallel"
	"github.com/spvgen/spvgen/internal/sys/prefault"
)

// Layout picks elements of an array. Element (i, j, ...) of the result is the one at
// Offset + i*Strides[0] + j*Strides[1] + ... in row-major order, or zero if that is outside the array.
type Layout struct {
	Offset  int64   `json:"offset"`
	Sizes   []int64 `json:"sizes"`
	Strides []int64 `json:"strides"`
}

// Count returns the number of elements that l picks.
func (l Layout) Count() int64 {
	count := int64(1)
	for _, n := range l.Sizes {
		count *= n
	}
	return count
}

// Consecutive reports whether l picks one run of an array of count elements.
func (l Layout) Consecutive(count int64) bool {
	l = l.Merged()
	return l.Strides[1] == 1 && l.Sizes[1] == l.Count() && l.Offset >= 0 && l.Offset+l.Sizes[1] <= count
}

// Gather puts in to the elements that l picks of from, and leaves the places of those outside it as they are.
// An element has 1, 2, 4 or 8 bytes, unless l is [Layout.Consecutive].
func (l Layout) Gather(to, from []byte, size int) {
	switch l = l.Merged(); {
	case len(to) == 0:
	case l.Consecutive(int64(len(from) / size)):
		copy(to, from[l.Offset*int64(size):])
	case size == 1:
		gather(l, to, from)
	case size == 2:
		gather(l, elements[[2]byte](to), elements[[2]byte](from))
	case size == 4:
		gather(l, elements[[4]byte](to), elements[[4]byte](from))
	default:
		gather(l, elements[[8]byte](to), elements[[8]byte](from))
	}
}

// Merged returns the same layout in as few dimensions as can be, but at least two.
func (l Layout) Merged() Layout {
	m := Layout{Offset: l.Offset}
	for d, n := range l.Sizes {
		switch last := len(m.Sizes) - 1; {
		case n == 1:
		case last >= 0 && m.Strides[last] == n*l.Strides[d]:
			m.Sizes[last], m.Strides[last] = m.Sizes[last]*n, l.Strides[d]
		default:
			m.Sizes, m.Strides = append(m.Sizes, n), append(m.Strides, l.Strides[d])
		}
	}
	for len(m.Sizes) < 2 {
		m.Sizes, m.Strides = slices.Insert(m.Sizes, 0, 1), slices.Insert(m.Strides, 0, 1)
	}
	return m
}

func elements[T any](data []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(element)))
}

const (
	// jobElements is about how many elements a thread takes at a time.
	jobElements = 1 << 16
	// A transpose goes in blocks of these rows and columns, so that it uses each cache line that it reads in full.
	blockRows, blockColumns = 16, 64
)

func gather[T any](l Layout, to, from []T) {
	last := len(l.Sizes) - 1
	width, step := int(l.Sizes[last]), int(l.Strides[last])
	columns := blockColumns
	if step == 1 {
		columns = width
	}
	parallel.Ranges(len(to)/width, max(blockRows, jobElements/width), func(lo, hi int) {
		prefault.ForWriting(to[lo*width : hi*width])
		var starts [blockRows]int
		next := l.cursorAt(lo)
		for ; lo < hi; lo += blockRows {
			rows := starts[:min(blockRows, hi-lo)]
			for i := range rows {
				rows[i] = next.start
				next.advance()
			}
			for column := 0; column < width; column += columns {
				for i, start := range rows {
					row := to[(lo+i)*width:][:width]
					gatherRun(row[column:min(width, column+columns)], from, start+column*step, step)
				}
			}
		}
	})
}

// cursor steps through the rows of a layout without dividing, since a row may be only a few elements.
type cursor struct {
	Layout
	index []int64 // in each dimension but the last
	start int
}

func (l Layout) cursorAt(row int) cursor {
	c := cursor{l, make([]int64, len(l.Sizes)-1), int(l.Offset)}
	for d := range slices.Backward(c.index) {
		c.index[d] = int64(row) % l.Sizes[d]
		c.start += int(c.index[d] * l.Strides[d])
		row /= int(l.Sizes[d])
	}
	return c
}

func (c *cursor) advance() {
	for d := len(c.index) - 1; d >= 0; d-- {
		c.start += int(c.Strides[d])
		if c.index[d]++; c.index[d] < c.Sizes[d] {
			return
		}
		c.index[d], c.start = 0, c.start-int(c.Sizes[d]*c.Strides[d])
	}
}

func gatherRun[T any](to, from []T, at, step int) {
	if step == 1 && uint(at) < uint(len(from)) {
		copy(to, from[at:])
		return
	}
	for i := range to {
		if uint(at) < uint(len(from)) {
			to[i] = from[at]
		}
		at += step
	}
}
