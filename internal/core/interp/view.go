package interp

import (
	"encoding/binary"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

type buffer struct {
	data []byte
	// shared is set once several tensors may need the data. Until then, an op may reuse its operand's buffer.
	shared   bool
	constant bool
	freed    bool
}

// view is a strided array in a buffer. Only its elements ever change. A tensor is always dense: row-major, from offset 0.
type view struct {
	*buffer
	width          int // of an element, in bytes
	offset         int64
	sizes, strides []int64
}

func rowMajor(sizes []int64) []int64 {
	strides, stride := make([]int64, len(sizes)), int64(1)
	for dim, size := range slices.Backward(sizes) {
		strides[dim] = stride
		stride *= size
	}
	return strides
}

// maxBytes bounds one buffer. A larger one would take many minutes to compute, and the interpreter
// holds every intermediate tensor, even those that fusion keeps off the device.
const maxBytes = 2 << 30

// allocate returns a dense view of zeros.
func allocate(op *ir.Op, elem *ir.Type, sizes []int64) *view {
	if elem.IsShaped() || !arith.Computable(elem.Part()) {
		panic(op.Errorf("has elements of type %v, which the interpreter does not support", elem))
	}
	return allocateBytes(op, elem.Bytes(), sizes)
}

func allocateBytes(op *ir.Op, width int, sizes []int64) *view {
	if slices.ContainsFunc(sizes, func(n int64) bool { return n < 0 }) {
		panic(op.Errorf("has a negative size in %v", sizes))
	}
	bytes := int64(width)
	if slices.Contains(sizes, 0) {
		bytes = 0
	}
	for _, n := range sizes {
		if bytes > maxBytes/max(n, 1) {
			panic(op.Errorf("needs more than the reference interpreter's %d GiB for the sizes %v", maxBytes>>30, sizes))
		}
		bytes *= n
	}
	return &view{buffer: &buffer{data: make([]byte, bytes)}, width: width, sizes: slices.Clone(sizes), strides: rowMajor(sizes)}
}

// with returns another view of v's buffer.
func (v *view) with(offset int64, sizes, strides []int64) *view {
	return &view{v.buffer, v.width, offset, sizes, strides}
}

func (v *view) count() int64 { return product(v.sizes) }

func product(sizes []int64) int64 {
	n := int64(1)
	for _, size := range sizes {
		n *= size
	}
	return n
}

// get returns the element at a place in the buffer, which is counted in elements.
func (v *view) get(place int64) uint64 {
	switch v.width {
	case 4:
		return uint64(binary.LittleEndian.Uint32(v.data[4*place:]))
	case 1:
		return uint64(v.data[place])
	case 2:
		return uint64(binary.LittleEndian.Uint16(v.data[2*place:]))
	}
	var word [8]byte
	copy(word[:v.width], v.data[int64(v.width)*place:])
	return binary.LittleEndian.Uint64(word[:])
}

func (v *view) set(place int64, bits uint64) {
	switch v.width {
	case 4:
		binary.LittleEndian.PutUint32(v.data[4*place:], uint32(bits))
	case 1:
		v.data[place] = byte(bits)
	default:
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], bits)
		copy(v.data[int64(v.width)*place:], word[:v.width])
	}
}

// load is get for any element, a complex<f64> too.
func (v *view) load(place int64) cell {
	if v.width <= 8 {
		return cell{bits: v.get(place)}
	}
	return cell{bits: binary.LittleEndian.Uint64(v.data[16*place:]), high: binary.LittleEndian.Uint64(v.data[16*place+8:])}
}

// store is set for any element.
func (v *view) store(place int64, c cell) {
	if v.width <= 8 {
		v.set(place, c.bits)
		return
	}
	binary.LittleEndian.PutUint64(v.data[16*place:], c.bits)
	binary.LittleEndian.PutUint64(v.data[16*place+8:], c.high)
}

// place returns the place of the element at the given indices, which it checks.
func (v *view) place(op *ir.Op, at []int64) int64 {
	place := v.offset
	for dim, i := range at {
		if i < 0 || i >= v.sizes[dim] {
			panic(op.Errorf("is out of bounds: the indices are %v, and the sizes %v", at, v.sizes))
		}
		place += i * v.strides[dim]
	}
	v.checkPlaces(op, place, place)
	return place
}

func (v *view) checkPlaces(op *ir.Op, low, high int64) {
	if v.freed {
		panic(op.Errorf("uses a buffer that has been freed"))
	}
	if low < 0 || low > high || high > array.MaxBytes || (high+1)*int64(v.width) > int64(len(v.data)) {
		panic(op.Errorf("is out of bounds: it reaches places %d to %d of a buffer of %d", low, high, len(v.data)/v.width))
	}
}

// check verifies that all elements of v are in its buffer.
func (v *view) check(op *ir.Op) {
	if slices.Contains(v.sizes, 0) {
		return
	}
	low, high := v.offset, v.offset
	for dim, size := range v.sizes {
		reach := (size - 1) * v.strides[dim]
		low, high = low+min(reach, 0), high+max(reach, 0)
	}
	v.checkPlaces(op, low, high)
}

func (v *view) checkWritable(op *ir.Op) {
	if v.constant {
		panic(op.Errorf("writes to a constant"))
	}
}

func sameSizes(op *ir.Op, a, b []int64) {
	if !slices.Equal(a, b) {
		panic(op.Errorf("needs equal sizes, not %v and %v", a, b))
	}
}

// next steps at to the following point of a box, in row-major order. It reports false after the last.
func next(at, sizes []int64) bool {
	for dim := len(at) - 1; dim >= 0; dim-- {
		if at[dim]++; at[dim] < sizes[dim] {
			return true
		}
		at[dim] = 0
	}
	return false
}

// eachPoint calls f for the points of a box, in row-major order.
func eachPoint(sizes []int64, f func(at []int64)) {
	at := make([]int64, len(sizes))
	for more := !slices.Contains(sizes, 0); more; more = next(at, sizes) {
		f(at)
	}
}

// zip calls f with the places of each element in two views of the same sizes.
func zip(v, w *view, f func(inV, inW int64)) {
	eachPoint(v.sizes, func(at []int64) { f(v.offset+dot(at, v.strides), w.offset+dot(at, w.strides)) })
}

func dot(x, y []int64) (sum int64) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

func copyElements(op *ir.Op, to, from *view) {
	sameSizes(op, to.sizes, from.sizes)
	from.check(op)
	to.check(op)
	to.checkWritable(op)
	if to.isDense() && from.isDense() {
		copy(to.data, from.data[:from.count()*int64(from.width)])
		return
	}
	zip(to, from, func(i, j int64) { to.store(i, from.load(j)) })
}

func (v *view) isDense() bool { return v.offset == 0 && slices.Equal(v.strides, rowMajor(v.sizes)) }

// clone returns a dense copy.
func (v *view) clone(op *ir.Op) *view {
	w := allocateBytes(op, v.width, v.sizes)
	copyElements(op, w, v)
	return w
}

// dense returns v if it is dense, and else a copy.
func (v *view) dense(op *ir.Op) *view {
	if v.isDense() {
		return v
	}
	return v.clone(op)
}

// own returns a tensor with the elements of v that may be changed.
func (v *view) own(op *ir.Op) *view {
	if v.shared {
		return v.clone(op)
	}
	return v
}
