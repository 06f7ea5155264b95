package onnx

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/onnx/internal/file"
	"github.com/spvgen/spvgen/onnx/internal/ops"
	"github.com/spvgen/spvgen/program"
)

// Fixed says what is known of the inputs when compiling. Static sizes give faster kernels.
type Fixed struct {
	// Dims has the sizes of symbolic dimensions, by their names. program.Dynamic keeps one open, whatever Shapes says.
	Dims map[string]int
	// Shapes has the shapes of inputs, by their names.
	Shapes map[string][]int
	// Values has the values of inputs, by their names, which fix their shapes too. They are used where an op needs axes, a
	// shape or a condition. Such an input is still an argument, and a call with another value then fails.
	Values map[string]*array.Array
}

// Fix returns the same model with more known of its inputs.
func (m *Model) Fix(fixed Fixed) (*Model, error) {
	next := *m
	next.inputs = slices.Clone(m.inputs)
	for i := range next.inputs {
		next.inputs[i].Dims = slices.Clone(next.inputs[i].Dims)
	}
	for _, name := range slices.Sorted(maps.Keys(fixed.Dims)) {
		if err := next.fixDim(name, fixed.Dims[name]); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(fixed.Shapes)), slices.Sorted(maps.Keys(fixed.Values))) {
		i, err := m.input(name)
		if err != nil {
			return nil, err
		}
		if shape, ok := fixed.Shapes[name]; ok {
			err = fixShape(&next.inputs[i], shape, fixed.Dims)
		}
		if value := fixed.Values[name]; value != nil {
			err = cmp.Or(err, value.Check(), fixValue(&next.inputs[i], value), fixShape(&next.inputs[i], value.Shape, fixed.Dims))
		}
		if err != nil {
			return nil, fmt.Errorf("the input %q of %s: %w", name, m.name, err)
		}
	}
	return &next, nil
}

func (m *Model) fixDim(name string, size int) error {
	if size < program.Dynamic {
		return fmt.Errorf("the dimension %s cannot have the size %d", name, size)
	}
	var names []string
	for _, in := range m.inputs {
		for axis, d := range in.Dims {
			if d.Name == name && name != "" {
				in.Dims[axis].Size = int64(size)
			}
			if d.Name != "" {
				names = append(names, d.Name)
			}
		}
	}
	if slices.Sort(names); !slices.Contains(names, name) {
		return fmt.Errorf("%s has no dimension %q; it has %.200q", m.name, name, slices.Compact(names))
	}
	return nil
}

func fixShape(in *ops.Input, shape []int, dims map[string]int) error {
	if !in.Ranked {
		in.Ranked, in.Dims = true, slices.Repeat([]file.Dim{{Size: program.Dynamic}}, len(shape))
	}
	if !slices.EqualFunc(in.Dims, shape, func(d file.Dim, size int) bool { return d.Size < 0 || d.Size == int64(size) }) {
		return fmt.Errorf("its shape must be %v, not %v", spell(in.Dims), shape)
	}
	for axis, d := range in.Dims {
		if dims[d.Name] != program.Dynamic {
			in.Dims[axis].Size = int64(shape[axis])
		}
	}
	return nil
}

// spell gives each dimension as its name, its size or both, and as ? if it has neither.
func spell(dims []file.Dim) (words []string) {
	for _, d := range dims {
		switch {
		case d.Size < 0:
			words = append(words, cmp.Or(d.Name, "?"))
		case d.Name == "":
			words = append(words, strconv.FormatInt(d.Size, 10))
		default:
			words = append(words, fmt.Sprintf("%s=%d", d.Name, d.Size))
		}
	}
	return words
}

func fixValue(in *ops.Input, value *array.Array) error {
	dtype, _ := in.Type.DType()
	if dtype != 0 && !value.DType.PassesFor(dtype) {
		return fmt.Errorf("it holds %s, not %s", dtype.NumpyName(), value.DType.NumpyName())
	}
	in.Known = &array.Array{DType: dtype, Shape: value.Shape, Data: value.Data}
	return nil
}
