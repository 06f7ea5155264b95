// Package stub is what the files that "spvgen generate" writes are built on. Other code has no need of it.
package stub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/sys/govalue"
	"github.com/spvgen/spvgen/program"
)

// Kernel is one that is loaded on a device.
type Kernel struct {
	*driver.Executable
	program *program.Program
}

// Load loads the first of some compiled forms of a kernel that a device can run.
func Load(device *driver.Device, files fs.FS, paths ...string) (k Kernel, err error) {
	for _, path := range paths {
		if k.program, err = program.LoadFS(files, path); err != nil {
			break
		}
		if k.Executable, err = device.Load(k.program); !errors.Is(err, errors.ErrUnsupported) {
			break
		}
	}
	return k, err
}

// Call runs a kernel. args points to a struct of its arguments, and each of results to a result.
func Call(ctx context.Context, k Kernel, args any, results ...any) error {
	p := k.program
	var in []*array.Array
	var names []string
	var err error
	govalue.Walk(reflect.ValueOf(args).Elem(), "", func(part reflect.Value, path string) {
		if names = append(names, strings.TrimPrefix(path, ".")); part.Kind() == reflect.Pointer && part.IsNil() {
			err = fmt.Errorf("%w: %s of %s is nil", driver.ErrArgument, names[len(in)], p.Entry)
		}
		in = append(in, asArray(part, p.Args, len(in)))
	})
	var out []*array.Array
	for _, result := range results {
		govalue.Walk(reflect.ValueOf(result).Elem(), "", func(part reflect.Value, _ string) { out = append(out, asArray(part, p.Results, len(out))) })
	}
	if err != nil {
		return err
	}
	if len(in) != len(p.Args) || len(out) != len(p.Results) || slices.Contains(in, nil) || slices.Contains(out, nil) {
		return fmt.Errorf("%w: %s was compiled for other types, or for a system of 64 bits; run go generate", driver.ErrArgument, p.Entry)
	}
	// The device would not see through one what is written through the other.
	for i, written := range p.Args {
		for j := range in {
			if written.Kind == program.MemRef && i != j && govalue.Overlap(in[i].Data, in[j].Data) {
				return fmt.Errorf("%w: %s writes to %s, which shares memory with %s; pass a copy of one", driver.ErrArgument, p.Entry, names[i], names[j])
			}
		}
	}
	return k.CallInto(ctx, values(out), values(in)...)
}

// asArray returns the memory of a part as types[i], or nil if it does not have that size.
func asArray(part reflect.Value, types []program.Type, i int) *array.Array {
	if i >= len(types) {
		return nil
	}
	a := &array.Array{DType: types[i].DType, Shape: slices.Clone(types[i].Shape), Data: govalue.Bytes(part)}
	if part.Kind() == reflect.Slice && len(a.Shape) > 0 {
		a.Shape[0] = part.Len()
	}
	if a.Check() != nil {
		return nil
	}
	return a
}

func values(arrays []*array.Array) []driver.Value {
	list := make([]driver.Value, len(arrays))
	for i, a := range arrays {
		list[i] = a
	}
	return list
}
