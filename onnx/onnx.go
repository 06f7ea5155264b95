// Package onnx reads ONNX models, as sources for spvgen.Compile and spvgen.Load:
//
//	model, err := spvgen.Load(device, onnx.File("model.onnx"), spvgen.Options{})
//
// The function takes the model's inputs and gives its outputs, in their order. [Open] also tells their names and types,
// and can fix their sizes. docs/onnx.md is the manual.
package onnx

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/sys/infile"
	"github.com/spvgen/spvgen/internal/sys/pages"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/onnx/internal/file"
	"github.com/spvgen/spvgen/onnx/internal/ops"
	"github.com/spvgen/spvgen/program"
)

// File is the model at a path, as a spvgen.Source. Its weights stay mapped until the process ends.
type File string

// Module reads the model and translates it.
func (f File) Module() (*ir.Op, error) {
	m, err := Open(string(f))
	if err != nil {
		return nil, err
	}
	module, err := m.Module()
	if err != nil {
		m.Close()
	}
	return module, err
}

// Model is an ONNX model, and a spvgen.Source. It does not change, so goroutines may share it.
type Model struct {
	name   string
	model  *file.Model
	folder *file.Folder
	inputs []ops.Input
}

// Open reads the model at a path. Large files are mapped, so replace them rather than change them while it is open.
func Open(path string) (*Model, error) {
	folder := &file.Folder{}
	data, err := folder.Map(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data, folder)
}

// Parse reads a model that has no external data. The data must not change while the model or a program compiled from it is in use.
func Parse(name string, data []byte) (*Model, error) { return parse(name, data, &file.Folder{}) }

func parse(name string, data []byte, folder *file.Folder) (*Model, error) {
	model, err := file.Decode(data)
	if err == nil {
		err = folder.Attach(model)
	} else if other := infile.Expect(data, "an ONNX model"); other != nil {
		err = other
	}
	if err != nil {
		folder.Close()
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	pages.Done(data) // reading a weight's name has brought in the pages round it
	m := &Model{name: name, model: model, folder: folder}
	for _, v := range ops.Arguments(model.Graph) {
		m.inputs = append(m.inputs, ops.Input{Value: v})
	}
	return m, nil
}

// Close releases the files. Call it once nothing that was made from the model is in use: no other Model, program or executable.
func (m *Model) Close() { m.folder.Close() }

// Files returns the paths of the model and of its external data.
func (m *Model) Files() []string { return slices.Clone(m.folder.Paths) }

// Module returns a new module, whose function main computes the model.
func (m *Model) Module() (*ir.Op, error) { return ops.Translate(m.name, m.model, m.inputs) }

// String lists the nodes, one on each line. Locations in the module, and so in errors, are lines of this text.
func (m *Model) String() string { return m.model.Listing() }

// Value describes an input or an output.
type Value struct {
	Name string
	// DType is 0 if the type is not supported.
	DType array.DType
	// Shape has program.Dynamic for a size that is open. It is nil if even the number of axes is.
	Shape []int
	// Dims has the name of each symbolic dimension, and "" for other axes.
	Dims []string
}

func describe(v file.Value) Value {
	described := Value{Name: v.Name}
	if described.DType, _ = v.Type.DType(); v.Ranked {
		described.Shape = []int{}
	}
	for _, d := range v.Dims {
		described.Shape, described.Dims = append(described.Shape, int(max(d.Size, program.Dynamic))), append(described.Dims, d.Name)
	}
	return described
}

// Inputs describes the arguments, in order. An input that has an initializer is a constant, and not among them.
func (m *Model) Inputs() (inputs []Value) {
	for _, in := range m.inputs {
		inputs = append(inputs, describe(in.Value))
	}
	return inputs
}

// Outputs describes the results, in order, as the file declares them.
func (m *Model) Outputs() (outputs []Value) {
	for _, v := range m.model.Graph.Outputs {
		outputs = append(outputs, describe(v))
	}
	return outputs
}

func (m *Model) input(name string) (int, error) {
	var names []string
	for i, in := range m.inputs {
		if in.Name == name {
			return i, nil
		}
		names = append(names, in.Name)
	}
	return 0, fmt.Errorf("%s has no input %q; it has %.200q", m.name, name, names)
}

// Args puts inputs that are given by name in the order of a call.
func (m *Model) Args(named map[string]*array.Array) ([]*array.Array, error) {
	args := make([]*array.Array, len(m.inputs))
	for _, name := range slices.Sorted(maps.Keys(named)) {
		i, err := m.input(name)
		if err != nil {
			return nil, err
		}
		args[i] = named[name]
	}
	if i := slices.Index(args, nil); i >= 0 {
		return nil, fmt.Errorf("the input %.200q of %s is missing", m.inputs[i].Name, m.name)
	}
	return args, nil
}
