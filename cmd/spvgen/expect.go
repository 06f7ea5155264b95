package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/program"
)

// expectFlags compare the outputs of a run with known ones.
type expectFlags struct {
	values     []string
	atol, rtol float64
	// tolerant is set if either was given.
	tolerant bool
}

func (f *expectFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.values, "expect", nil,
		"fail unless the outputs match this `value`: [NAME=] and a value as for --input, or a folder that --output-dir wrote")
	cmd.Flags().Float64Var(&f.atol, "atol", 0, "the absolute tolerance of --expect; for integers and .png files, in whole steps")
	cmd.Flags().Float64Var(&f.rtol, "rtol", 0, "the relative tolerance of --expect, for floats (default, if neither is given: that of --check)")
}

func (f *expectFlags) check(cmd *cobra.Command) error {
	f.tolerant = cmd.Flags().Changed("atol") || cmd.Flags().Changed("rtol")
	if !(f.atol >= 0 && f.rtol >= 0) {
		return errors.New("--atol and --rtol must be 0 or more")
	}
	if f.tolerant && len(f.values) == 0 {
		return errors.New("--atol and --rtol are for --expect")
	}
	return nil
}

// expectation is what an output should be.
type expectation struct {
	output *output
	want   *array.Array
	form   form
	// source is the text that gave it, and path its file, if it has one.
	source, path string
}

var outputFile = regexp.MustCompile(`^((?:result|arg)\d+)\.(?:npy|png|bin)$`)

// spelledOut returns the values of --expect, with one for each output that a folder has.
func (f *expectFlags) spelledOut() (values []value, err error) {
	for _, text := range f.values {
		dir := strings.TrimPrefix(text, "@")
		entries, err := os.ReadDir(dir)
		if err != nil {
			v := splitValue(text, true)
			if _, err := os.Stat(text); err == nil {
				v = splitValue("@"+text, true)
			} else if _, err := os.Stat(v.text); err == nil {
				v = value{name: v.name, file: v.text, text: "@" + v.text}
			}
			values = append(values, v)
			continue
		}
		found := map[string]int{}
		for _, entry := range entries {
			m, path := outputFile.FindStringSubmatch(entry.Name()), filepath.Join(dir, entry.Name())
			if m == nil {
				continue
			}
			v := value{name: m[1], file: path, text: "@" + path}
			if at, ok := found[m[1]]; !ok {
				found[m[1]], values = len(values), append(values, v)
			} else if hasExtension(path, ".npy") { // it is the most exact
				values[at] = v
			}
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("--expect %s: the folder has no file such as result0.npy or arg0.npy", text)
		}
	}
	return values, nil
}

// read loads what the outputs should be, so that a bad file is found before the run.
func (f *expectFlags) read(list outputList) (all []expectation, err error) {
	values, err := f.spelledOut()
	if err != nil {
		return nil, err
	}
	var named outputList
	var unnamed []int
	for _, v := range values {
		e := expectation{source: strings.TrimPrefix(v.text, "@"), path: v.path()}
		arrays, err := v.expected(&e.form)
		if err == nil && v.name != "" {
			if e.output, err = list.find(v.name); len(arrays) != 1 {
				err = fmt.Errorf("a name is for one array, and the file has %d", len(arrays))
			}
			named = append(named, e.output)
		}
		if err != nil {
			return nil, fmt.Errorf("--expect %.60s: %w", v.text, err)
		}
		for _, e.want = range arrays {
			if all = append(all, e); e.output == nil {
				unnamed = append(unnamed, len(all)-1)
			}
		}
	}
	rest, err := list.inOrder(len(unnamed), named)
	if err != nil {
		return nil, fmt.Errorf("--expect: %w", err)
	}
	for i, o := range rest {
		all[unnamed[i]].output = o
	}
	return all, nil
}

func (v value) expected(f *form) (arrays []*array.Array, err error) {
	if v.file != "" {
		if arrays, *f, err = v.load(); err == nil && len(arrays) == 0 {
			err = errors.New("the archive is empty")
		}
		return arrays, err
	}
	if _, _, err := array.ParseType(v.spelled); err != nil {
		return nil, fmt.Errorf("there is no such file or folder, and as a value: %w", err)
	}
	if !strings.Contains(v.text, "=") {
		return nil, fmt.Errorf("the elements are missing, as in %s=0", v.text)
	}
	a, err := array.Parse(v.text, 0)
	return []*array.Array{a}, err
}

// compare returns an error that shows where each output differs.
func (f *expectFlags) compare(all []expectation) error {
	var reports []string
	for _, e := range all {
		if err := f.compareOne(e); err != nil {
			report := fmt.Sprintf("%s differs from %.80s: %v", e.output.label(), e.source, err)
			if mismatch, ok := errors.AsType[*array.Mismatch](err); ok {
				report += mismatch.Detail()
			}
			reports = append(reports, report)
		}
	}
	if len(reports) == 0 {
		return nil
	}
	return errors.New(strings.Join(reports, "\n"))
}

func (f *expectFlags) compareOne(e expectation) (err error) {
	got, want := e.output.Array, e.want
	switch {
	case e.form == picture:
		got, want, err = asPictures(e.output, want)
	case got.Record != nil && want.Record == nil && len(want.Data) == len(got.Data):
		want = &array.Array{DType: got.DType, Shape: got.Shape, Data: want.Data, Record: got.Record}
	case e.form == rawBytes:
		want, err = fit(want, rawBytes, program.Type{DType: got.DType, Shape: got.Shape})
	case got.Record == nil && len(want.Data) == len(got.Data) && (want.Record != nil || got.DType == array.U8 && len(got.Shape) == 1):
		// Raw bytes have no type but the one that is expected.
		got = &array.Array{DType: want.DType, Shape: want.Shape, Data: got.Data, Record: want.Record}
	}
	switch {
	case err != nil:
		return err
	case got.Record != nil && want.Record != nil:
		return array.EachField(got, want, f.compareValues)
	case got.Record != nil || want.Record != nil:
		return fmt.Errorf("it has %d bytes, expected %d, and only one of the two is structured", len(got.Data), len(want.Data))
	}
	return f.compareValues(got, want)
}

// asPictures returns an output and a .png in the smaller of their depths, so that either may be that of the file.
func asPictures(o *output, file *array.Array) (got, want *array.Array, err error) {
	if got, err = o.picture(); err != nil {
		return nil, nil, err
	}
	if o.format == nil && len(got.Shape) == 1 && len(got.Data) == len(file.Data) { // a buffer of pixels
		got = &array.Array{DType: file.DType, Shape: file.Shape, Data: got.Data}
	}
	dtype := array.U8
	if got.DType == array.U16 || got.DType == array.I16 {
		dtype = file.DType
	}
	if got, err = got.Picture(dtype); err == nil {
		want, err = file.Picture(dtype)
	}
	return got, want, err
}

// compareValues overlooks what a reference from numpy often has: wider elements, axes of size 1, or a flat shape.
func (f *expectFlags) compareValues(got, want *array.Array) error {
	squeezed := func(a *array.Array) []int {
		return slices.DeleteFunc(slices.Clone(a.Shape), func(n int) bool { return n == 1 })
	}
	shape := got.Shape
	if len(got.Shape) == 1 {
		shape = want.Shape
	}
	if got.Len() != want.Len() || !slices.Equal(squeezed(got), squeezed(want)) && len(got.Shape) != 1 && len(want.Shape) != 1 {
		return fmt.Errorf("type is %s, expected %s", got.Type(), want.Type())
	}
	dtype := got.DType
	switch {
	case want.DType.PassesFor(got.DType):
		want = &array.Array{DType: got.DType, Shape: want.Shape, Data: want.Data}
	case want.DType == array.SmallFloat || want.DType.IsComplex() && !got.DType.IsComplex():
		return fmt.Errorf("type is %s, expected %s", got.Type(), want.Type())
	case got.DType.Part().IsFloat():
	case want.DType.IsFloat():
		dtype = array.F64
	case got.DType.Size() == want.DType.Size() && want.DType != array.Bool: // MLIR's integers have no sign
		dtype = want.DType
	case got.DType != want.DType:
		dtype = array.I64
	}
	tolerance := array.Tolerance{Abs: f.atol, Rel: f.rtol, Int: uint64(min(f.atol, math.MaxInt64))}
	if want = converted(want, dtype, shape); !f.tolerant && got.DType.Part().IsFloat() {
		tolerance = outputs.ReorderedSums(want)
	}
	return array.Compare(converted(got, dtype, shape), want, tolerance)
}

func converted(a *array.Array, dtype array.DType, shape []int) *array.Array {
	if a.DType == dtype {
		return &array.Array{DType: dtype, Shape: shape, Data: a.Data}
	}
	c := &array.Array{DType: dtype, Shape: shape, Data: make([]byte, a.Len()*dtype.Size())}
	for i := range a.Len() {
		if dtype.Part().IsFloat() {
			c.SetComplex(i, a.Complex(i))
		} else {
			c.SetBits(i, uint64(a.Int(i)))
		}
	}
	return c
}
