package randgo_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing/fstest"
	"time"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/gpu/stub"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/randgo/sample"
	"github.com/spvgen/spvgen/internal/tools/generate"
	"github.com/spvgen/spvgen/program"
)

// patience is far longer than any of these kernels takes, unless it hangs.
const patience = 5 * time.Minute

const sanitizer = "sanitizer"

type device struct {
	name string
	*driver.Device
}

// fault says at which stage a program went wrong, and how.
type fault struct {
	stage string
	error
}

// check compiles a kernel as "spvgen generate" does, and calls it as the generated code does.
// The executor runs each form, and a driver the first that it can. ran is told of each device that has agreed with Go.
func (want trial) check(ctx context.Context, devices []device, ran func(name string)) *fault {
	module, err := want.kernel.Module()
	if err != nil {
		return &fault{"translation", err}
	}
	forms, err := generate.Compile(module, compiler.Options{}, nil)
	if err != nil {
		return &fault{"compilation", err}
	}
	files, paths := fstest.MapFS{}, []string{}
	for _, form := range forms {
		encoded, err := form.Encode()
		if err != nil {
			return &fault{"encoding", err}
		}
		path := form.Target.Name + ".spv"
		paths, files[path] = append(paths, path), &fstest.MapFile{Data: encoded.SPIRV}
		files[program.PlanPath(path)], files[program.DataPath(path)] = &fstest.MapFile{Data: encoded.Plan}, &fstest.MapFile{Data: encoded.Data}
	}
nextDevice:
	for _, d := range devices {
		for i := 0; i == 0 || i < len(paths) && d.name == soft.Name; i++ {
			k, err := stub.Load(d.Device, files, paths[i:]...)
			if errors.Is(err, errors.ErrUnsupported) {
				if want.Float64 && !d.Target().Float64 {
					continue nextDevice
				}
				_, why := compiler.Compile(module, compiler.Options{Target: d.Target()})
				err = errors.Join(err, why)
			}
			if err != nil {
				return &fault{"loading on " + d.name, err}
			}
			for call := range sample.Calls {
				if f := want.call(ctx, k, call, d.name == sanitizer); f != nil {
					return &fault{f.stage + " on " + d.name, fmt.Errorf("call %d of the first of %v: %w", call, paths[i:], f.error)}
				}
			}
			k.Close()
		}
		ran(d.name)
	}
	return nil
}

func (want trial) call(ctx context.Context, k stub.Kernel, call int, sanitized bool) *fault {
	args := sample.Arguments(want.Signature, want.Seed, call)
	var fields []reflect.StructField
	for i, arg := range args {
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("Arg", i), Type: arg.Type()})
	}
	all := reflect.New(reflect.StructOf(fields))
	for i, arg := range args {
		all.Elem().Field(i).Set(arg)
	}
	var values []reflect.Value
	var results []any
	for typ := range want.Signature.Outs() {
		result := reflect.New(typ)
		values, results = append(values, result), append(results, result.Interface())
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	outcome := want.want[call]
	switch err := stub.Call(ctx, k, all.Interface(), results...); {
	case outcome.Panic != "" && err == nil:
		return &fault{"a missed panic", errors.New(outcome.Panic)}
	case outcome.Panic != "" && errors.Is(err, driver.ErrAssertion):
		return nil
	case outcome.Panic != "" && sanitized: // a kernel with barriers goes on after a failure, and the sanitizer may stop it first
		return nil
	case err != nil:
		return &fault{"a failed call", err}
	}
	var first *fault
	values = append(values, args...)
	for i, v := range values {
		name := fmt.Sprint("argument ", i-len(results))
		if i < len(results) {
			name = fmt.Sprint("result ", i)
		}
		sample.Scalars(v, name, func(v reflect.Value, path string) {
			got, right := sample.Text(v), outcome.Scalars[0]
			if outcome.Scalars = outcome.Scalars[1:]; first == nil && got != right && (i < len(values)-1 || !sample.Near(got, right)) {
				first = &fault{"a wrong answer", fmt.Errorf("%s is %s, and Go gives %s", path, got, right)}
			}
		})
	}
	return first
}
