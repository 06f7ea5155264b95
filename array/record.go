package array

import (
	"fmt"
	"slices"
	"strings"
)

// Record gives fields to the bytes of an array, as a structured dtype of numpy does. Such an array is a row of ui8.
type Record struct {
	// Shape is that of the array of records.
	Shape []int
	// Fields are the scalars and subarrays. Those of nested records are listed in their place.
	Fields []Field
	// Size is that of one record in its file.
	Size  int
	descr string
	// saved is the layout of the file, if this is another.
	saved *Record
}

// Field is one field of all records.
type Field struct {
	// Path leads through nested records to the field.
	Path  []Step
	DType DType
	// Offset is that of the first element. Strides are the bytes from record to record, and then along each axis in Path.
	Offset  int
	Strides []int
}

// Step is a field of a record, and its shape if it is a subarray.
type Step struct {
	Name  string
	Shape []int
}

// Len returns the number of records.
func (r *Record) Len() int {
	n := 1
	for _, size := range r.Shape {
		n *= size
	}
	return n
}

func (r *Record) find(name string) int {
	return slices.IndexFunc(r.Fields, func(f Field) bool { return f.Name() == name })
}

// Name joins the steps of the path with dots.
func (f *Field) Name() string {
	names := make([]string, len(f.Path))
	for i, step := range f.Path {
		names[i] = step.Name
	}
	return strings.Join(names, ".")
}

// Shape returns the axes that the field has in one record.
func (f *Field) Shape() (shape []int) {
	for _, step := range f.Path {
		shape = append(shape, step.Shape...)
	}
	return shape
}

// Offsets calls visit with the place of each of the field's elements in the first n records.
func (f *Field) Offsets(n int, visit func(offset int)) {
	shape := append([]int{n}, f.Shape()...)
	var walk func(axis, offset int)
	walk = func(axis, offset int) {
		if axis == len(shape) {
			visit(offset)
			return
		}
		for i := range shape[axis] {
			walk(axis+1, offset+i*f.Strides[axis])
		}
	}
	if !slices.Contains(shape, 0) {
		walk(0, f.Offset)
	}
}

// Column returns a copy of field i of a structured array, as a plain one.
func (a *Array) Column(i int) *Array {
	f := &a.Record.Fields[i]
	column := &Array{DType: f.DType, Shape: slices.Concat(a.Record.Shape, f.Shape())}
	f.Offsets(a.Record.Len(), func(offset int) { column.Data = append(column.Data, a.Data[offset:][:f.DType.Size()]...) })
	return column
}

// CopyFields sets the fields of a to those of like name in another layout of the same records.
func (a *Array) CopyFields(from *Array) {
	for _, f := range a.Record.Fields {
		i := from.Record.find(f.Name())
		if i < 0 {
			continue
		}
		data := from.Column(i).Data
		f.Offsets(a.Record.Len(), func(offset int) { data = data[copy(a.Data[offset:], data[:f.DType.Size()]):] })
	}
}

// Rearranged returns a copy of a structured array in size bytes, with its fields at other places. It is still saved as a is.
func (a *Array) Rearranged(size int, fields []Field) (*Array, error) {
	moved, err := New(U8, size)
	if err != nil {
		return nil, err
	}
	record := *a.Record
	if record.Fields = fields; record.saved == nil {
		record.saved = a.Record
	}
	moved.Record = &record
	moved.CopyFields(a)
	return moved, nil
}

// AsSaved returns an array in the layout of its file.
func (a *Array) AsSaved() *Array {
	if a.Record == nil || a.Record.saved == nil {
		return a
	}
	size := a.Record.Len() * a.Record.Size
	saved := &Array{DType: U8, Shape: []int{size}, Data: make([]byte, size), Record: a.Record.saved}
	saved.CopyFields(a)
	return saved
}

// check returns an error unless the fields lie within size bytes.
func (r *Record) check(size int) error {
	for _, f := range r.Fields {
		shape, end := append([]int{r.Len()}, f.Shape()...), f.Offset+f.DType.Size()
		for axis, n := range shape {
			end += (n - 1) * f.Strides[axis]
		}
		if end > size && !slices.Contains(shape, 0) {
			return fmt.Errorf("the field %s ends at byte %d, and the data has %d", f.Name(), end, size)
		}
	}
	return nil
}
