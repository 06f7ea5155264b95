package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/front/golang"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/onnx"
	"github.com/spvgen/spvgen/program"
)

// source is MLIR text, a kernel in Go and the text of its file, or an ONNX model and the listing of its nodes.
type source struct {
	name   string
	text   []byte
	model  *onnx.Model
	kernel *golang.Kernel
}

func (s *source) parse() (*ir.Op, error) {
	if s.model != nil {
		return s.model.Module()
	}
	if s.kernel != nil {
		return s.kernel.Module()
	}
	return ir.Parse(s.name, s.text)
}

func isGo(path string) bool    { return hasExtension(path, ".go") }
func isModel(path string) bool { return hasExtension(path, ".onnx") }

// sourceFiles returns the paths that are read for the source at path.
func sourceFiles(path string) []string {
	if isModel(path) {
		if model, err := onnx.Open(path); err == nil { // reading the source reports any failure
			defer model.Close()
			return model.Files()
		}
	}
	return []string{path}
}

// modelFlags fix what an ONNX model leaves open.
type modelFlags struct{ dims, values []string }

func (f *modelFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.dims, "dim", nil, "fix a symbolic dimension of an ONNX model, as `NAME=SIZE`, or keep it open with NAME=?")
	cmd.Flags().StringArrayVar(&f.values, "value", nil, "compile an ONNX model for one value of an input that holds axes or a shape, as `NAME=VALUE`")
}

func (f *modelFlags) files() (files []string) {
	for _, text := range f.values {
		files = append(files, splitValue(text, true).path())
	}
	return files
}

// read returns the source at path. A model is fitted to the values of --input, which are returned in its order.
func (f *compileFlags) read(path string, inputs []string) (s source, args []*array.Array, err error) {
	if isModel(path) {
		return f.readModel(path, inputs)
	}
	if err = f.checkUnused(path); err != nil {
		return s, nil, err
	}
	if s.name, s.text, err = readInput(path); err == nil && isGo(path) {
		s, err = readKernel(path, f.entry)
	}
	return s, nil, err
}

// readKernel returns a kernel of the package that the file at path is in.
func readKernel(path, name string) (s source, err error) {
	folder := filepath.Dir(path)
	pkg, err := golang.Load(folder, folder)
	if err != nil {
		return s, err
	}
	if s.kernel, err = pkg.Choose(name, path); err != nil {
		return s, err
	}
	s.name = s.kernel.File
	s.text, err = os.ReadFile(s.name)
	return s, err
}

func (f *modelFlags) readModel(path string, inputs []string) (s source, args []*array.Array, err error) {
	model, err := onnx.Open(path) // weights refer to it until the process ends
	if err != nil {
		return s, nil, err
	}
	fixed := onnx.Fixed{Dims: map[string]int{}}
	for _, text := range f.dims {
		name, size, _ := strings.Cut(text, "=")
		n, err := strconv.ParseUint(size, 10, 31)
		if fixed.Dims[name] = int(n); size == "?" {
			fixed.Dims[name] = program.Dynamic
		} else if err != nil {
			return s, nil, fmt.Errorf("--dim %.60s: expected NAME=SIZE or NAME=?", text)
		}
	}
	given, inputsErr := namedInputs(model, inputs)
	values, valuesErr := namedInputs(model, f.values)
	if err := cmp.Or(inputsErr, valuesErr); err != nil {
		return s, nil, err
	}
	fixed.Values = maps.Clone(given)
	if maps.Copy(fixed.Values, values); len(inputs) > 0 {
		maps.Copy(values, given)
		if args, err = model.Args(values); err != nil {
			return s, nil, err
		}
	}
	if model, err = model.Fix(fixed); err != nil {
		return s, nil, err
	}
	return source{name: path, text: []byte(model.String()), model: model}, args, nil
}

func (f *modelFlags) checkUnused(path string) error {
	if len(f.dims)+len(f.values) > 0 {
		return fmt.Errorf("--dim and --value are for a .onnx file, and %s is not one", path)
	}
	return nil
}

// namedInputs reads values for a model. Those without a name go to the inputs that none names, in order.
func namedInputs(model *onnx.Model, texts []string) (map[string]*array.Array, error) {
	inputs, err := readInputs(texts, nil)
	if err != nil {
		return nil, err
	}
	declared, named := model.Inputs(), map[string]*array.Array{}
	free := slices.DeleteFunc(model.Inputs(), func(v onnx.Value) bool {
		return slices.ContainsFunc(inputs, func(in input) bool { return in.name == v.Name })
	})
	for _, in := range inputs {
		if in.name == "" {
			if len(free) == 0 {
				return nil, fmt.Errorf("the model takes %d input(s), and got %d", len(declared), len(inputs))
			}
			in.name, free = free[0].Name, free[1:]
		}
		at := slices.IndexFunc(declared, func(v onnx.Value) bool { return v.Name == in.name })
		switch {
		case named[in.name] != nil:
			err = errors.New("it is given twice")
		case in.Record != nil:
			err = errors.New("a structured array is for a shader's buffer")
		case at >= 0 && in.form != typed && declared[at].DType != 0:
			in.Array, err = fit(in.Array, in.form, program.Type{Kind: program.Tensor, DType: declared[at].DType, Shape: declared[at].Shape})
		}
		if named[in.name] = in.Array; err != nil {
			return nil, fmt.Errorf("the input %q: %w", in.name, err)
		}
	}
	return named, nil
}
