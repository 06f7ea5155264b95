package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spv/texel"
	"github.com/spvgen/spvgen/internal/sys/atomicfile"
	"github.com/spvgen/spvgen/internal/tools/outputs"
)

// output is a result or a memref argument. It has its array once the call is over.
type output struct {
	outputs.Output
	// aliases are the names of a shader's binding, or of a model's output.
	aliases []string
	// main is set for a result, and for a binding that a shader can write.
	main bool
	// format and width are those of an image.
	format *texel.Format
	width  int
}

func (o *output) label() string {
	if len(o.aliases) == 0 {
		return o.Name
	}
	return fmt.Sprintf("%s (%s)", o.Name, o.aliases[0])
}

type outputList []*output

func (list outputList) String() string {
	labels := make([]string, len(list))
	for i, o := range list {
		labels[i] = o.label()
	}
	return cmp.Or(strings.Join(labels, ", "), "none")
}

func (list outputList) find(name string) (*output, error) {
	if at := slices.IndexFunc(list, func(o *output) bool { return o.Name == name }); at >= 0 {
		return list[at], nil
	}
	switch found := slices.DeleteFunc(slices.Clone(list), func(o *output) bool { return !slices.Contains(o.aliases, name) }); len(found) {
	case 0:
		return nil, fmt.Errorf("there is no output %q; the outputs are: %v", name, list)
	case 1:
		return found[0], nil
	default:
		return nil, fmt.Errorf("%q names several outputs: %v", name, found)
	}
}

// inOrder returns the outputs that n values without names stand for: all that have not been named, or else the main ones among them.
func (list outputList) inOrder(n int, named outputList) (outputList, error) {
	rest := slices.DeleteFunc(slices.Clone(list), func(o *output) bool { return slices.Contains(named, o) })
	if n == 0 || n == len(rest) {
		return rest[:n], nil
	}
	if main := slices.DeleteFunc(slices.Clone(rest), func(o *output) bool { return !o.main }); n == len(main) {
		return main, nil
	}
	return nil, fmt.Errorf("%d without a name do not match the outputs; put NAME= before each, out of: %v", n, list)
}

// picture returns the output in a form that a .png can show.
func (o *output) picture() (*array.Array, error) {
	f, a := o.format, o.Array
	switch {
	case f == nil:
		return a, nil
	case f.Scalar() != array.F32 && (f.DType.Size() > 2 || f.Kind == texel.SInt):
		return nil, fmt.Errorf("a .png cannot hold the integers of %s; use .npy", f.Name)
	}
	shape := []int{len(a.Data) / f.Bytes() / o.width, o.width, f.Components()}
	if f.Fields == nil && f.Kind != texel.SNorm {
		return &array.Array{DType: f.DType, Shape: shape, Data: a.Data}, nil
	}
	decoded, err := array.New(array.F32, shape...)
	for i := 0; err == nil && i < decoded.Len(); i++ {
		at, c := i/f.Components(), i%f.Components()
		decoded.SetBits(i, uint64(f.Decode(c, uint32(a.Bits(at*f.Channels+f.Element(c))))))
	}
	return decoded, err
}

// destination is a file that an output goes to.
type destination struct {
	*output
	path string
}

func (d destination) write(w io.Writer) error {
	switch {
	case hasExtension(d.path, ".npy"):
		return d.WriteNPY(w)
	case hasExtension(d.path, ".png"):
		picture, err := d.picture()
		if err == nil {
			err = picture.WritePNG(w)
		}
		return err
	}
	_, err := w.Write(d.Data)
	return err
}

// destinations reads --output and --output-dir.
func destinations(list outputList, texts []string, dir string) ([]destination, error) {
	var files []destination
	var named outputList
	var unnamed []string
	for _, text := range texts {
		name, path, hasName := strings.Cut(text, "=")
		if !hasName || strings.ContainsAny(name, `/\`) {
			path, hasName = text, false
		}
		path = strings.TrimPrefix(path, "@")
		if !hasExtension(path, append(rawExtensions, ".npy", ".png")...) && !isStream(path) || path == standardStream {
			return nil, fmt.Errorf("--output %s: the file's name must end in .npy, .png or .bin", text)
		}
		if !hasName {
			unnamed = append(unnamed, path)
			continue
		}
		o, err := list.find(name)
		if err != nil {
			return nil, fmt.Errorf("--output %s: %w", text, err)
		}
		files, named = append(files, destination{o, path}), append(named, o)
	}
	rest, err := list.inOrder(len(unnamed), named)
	if err != nil {
		return nil, fmt.Errorf("--output: %w", err)
	}
	for i, o := range rest {
		files = append(files, destination{o, unnamed[i]})
	}
	for _, o := range list {
		if dir != "" {
			files = append(files, destination{o, filepath.Join(dir, o.Name+".npy")})
		}
		if dir != "" && o.main && o.format != nil && o.format.Scalar() == array.F32 {
			files = append(files, destination{o, filepath.Join(dir, o.Name+".png")})
		}
	}
	return files, nil
}

// checkDestinations refuses, before the run, files that cannot be written or would replace an input or each other.
func checkDestinations(files []destination, dir string, inputs []string) error {
	_, err := os.Stat(filepath.Clean(dir))
	var paths, all []string
	for _, d := range files {
		absolute, absErr := filepath.Abs(d.path)
		if absErr == nil && slices.Contains(all, absolute) && !isStream(d.path) {
			return fmt.Errorf("two outputs go to %s", d.path)
		}
		all = append(all, absolute)
		// In a folder that is still to be made, nothing can be lost.
		if !errors.Is(err, os.ErrNotExist) || filepath.Dir(d.path) != filepath.Clean(dir) {
			paths = append(paths, d.path)
		}
	}
	return checkOutputs(inputs, paths...)
}

func saveOutputs(files []destination, dir string) error {
	if dir != "" {
		if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
			return err
		}
	}
	list := make([]atomicfile.File, len(files))
	for i, d := range files {
		list[i] = atomicfile.File{Path: d.path, Write: d.write}
	}
	return atomicfile.Write(list...)
}

func printOutputs(list outputList) error {
	var text []byte
	add := func(name string, a *array.Array) {
		separator := " "
		if len(a.Shape) > 1 {
			separator = "\n"
		}
		text = fmt.Appendf(text, "%s: %s =%s%s\n", name, a.Type(), separator, a)
	}
	for _, o := range list {
		if o.Record == nil {
			add(o.Name, o.Array)
			continue
		}
		for i, f := range o.Record.Fields {
			add(o.Name+"."+f.Name(), o.Column(i))
		}
	}
	return writeOutput(standardStream, text)
}
