package array

import (
	"bytes"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
)

// Tolerance allows a float or a complex number to differ from the expected value want by Abs + Rel*|want|, and an integer by Int.
type Tolerance struct {
	Abs, Rel float64
	Int      uint64
}

// listed is the number of wrong elements that a Mismatch shows.
const listed = 8

// Mismatch is the error for two arrays of one type whose elements differ.
type Mismatch struct {
	got, want *Array
	count     int
	first     []int
	// worst is the position of the largest difference, and low and high bound the indices of them all.
	worst     int
	largest   float64
	low, high []int
}

// Compare returns an error that names the first element of got that is not close to want.
// Infinities must be equal, and NaN equals NaN. Structured arrays are compared field by field.
func Compare(got, want *Array, tolerance Tolerance) error {
	if got.Record != nil && want.Record != nil {
		return EachField(got, want, func(got, want *Array) error { return Compare(got, want, tolerance) })
	}
	if want.DType.PassesFor(got.DType) {
		want = &Array{DType: got.DType, Shape: want.Shape, Data: want.Data}
	}
	if got.DType != want.DType || !slices.Equal(got.Shape, want.Shape) {
		return fmt.Errorf("type is %s, expected %s", got.Type(), want.Type())
	}
	m := Mismatch{got: got, want: want, largest: -1}
	size := want.DType.Size()
	for i := range want.Len() {
		if !bytes.Equal(got.Data[i*size:][:size], want.Data[i*size:][:size]) && !tolerance.allows(got, want, i) {
			m.add(i)
		}
	}
	if m.count == 0 {
		return nil
	}
	return &m
}

// EachField returns the first error that compare finds in the fields of like name in two structured arrays.
func EachField(got, want *Array, compare func(got, want *Array) error) error {
	for i, f := range want.Record.Fields {
		at := got.Record.find(f.Name())
		if at < 0 {
			return fmt.Errorf("the field %s is missing", f.Name())
		}
		if err := compare(got.Column(at), want.Column(i)); err != nil {
			return fmt.Errorf("field %s: %w", f.Name(), err)
		}
	}
	return nil
}

func (t Tolerance) allows(gots, wants *Array, i int) bool {
	switch {
	case wants.DType.IsComplex():
		got, want := gots.Complex(i), wants.Complex(i)
		if size := cmplx.Abs(want / 2); size <= math.MaxFloat64 {
			return cmplx.Abs(got-want) <= t.Abs+2*t.Rel*size
		}
		return t.allowsFloat(real(got), real(want)) && t.allowsFloat(imag(got), imag(want))
	case wants.DType.IsFloat():
		return t.allowsFloat(gots.Float(i), wants.Float(i))
	}
	return distance(gots, wants, i) <= t.Int
}

func (t Tolerance) allowsFloat(got, want float64) bool {
	if math.IsNaN(want) {
		return math.IsNaN(got)
	}
	if math.IsInf(want, 0) {
		return got == want
	}
	return math.Abs(got-want) <= t.Abs+t.Rel*math.Abs(want)
}

// distance returns that between the integers at position i of two arrays.
func distance(a, b *Array, i int) uint64 {
	if a.DType.IsSigned() {
		return uint64(max(a.Int(i), b.Int(i)) - min(a.Int(i), b.Int(i)))
	}
	return max(a.Bits(i), b.Bits(i)) - min(a.Bits(i), b.Bits(i))
}

func (m *Mismatch) index(i int) []int {
	index := make([]int, len(m.want.Shape))
	for d, n := range slices.Backward(m.want.Shape) {
		index[d], i = i%n, i/n
	}
	return index
}

func (m *Mismatch) add(i int) {
	index := m.index(i)
	if m.count++; m.count == 1 {
		m.low, m.high = slices.Clone(index), slices.Clone(index)
	}
	if m.count <= listed {
		m.first = append(m.first, i)
	}
	for d, n := range index {
		m.low[d], m.high[d] = min(m.low[d], n), max(m.high[d], n)
	}
	difference := cmplx.Abs(m.got.Complex(i) - m.want.Complex(i))
	if !m.want.DType.Part().IsFloat() {
		difference = float64(distance(m.got, m.want, i))
	} else if math.IsNaN(difference) {
		difference = math.Inf(1)
	}
	if difference > m.largest {
		m.worst, m.largest = i, difference
	}
}

func (m *Mismatch) element(i int) string {
	return fmt.Sprintf("%v is %s, expected %s", m.index(i), m.got.element(i), m.want.element(i))
}

func (m *Mismatch) Error() string {
	return fmt.Sprintf("element %s (%d of %d differ)", m.element(m.first[0]), m.count, m.want.Len())
}

// Detail goes on from Error, in indented lines that each follow a newline: further elements, the worst, and where they all lie.
func (m *Mismatch) Detail() string {
	if m.count == 1 {
		return ""
	}
	var text strings.Builder
	for _, i := range m.first[1:] {
		fmt.Fprintf(&text, "\n  %s", m.element(i))
	}
	fmt.Fprintf(&text, "\n  the largest difference is %.6g, where %s", m.largest, m.element(m.worst))
	fmt.Fprintf(&text, "\n  all lie from %v to %v", m.low, m.high)
	return text.String()
}
