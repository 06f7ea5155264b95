package spvgentest

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/sys/govalue"
)

// Compare calls a kernel as a Go function and on a device, each with its own copy of the arguments. It marks the test as failed unless
// both return the same and leave the same in their slices, or the function panics and the device fails. It reports whether they agree.
// load is the function that "spvgen generate" has written for the kernel:
//
//	spvgentest.Compare(t, spvgentest.SwiftShader(t), Saxpy, LoadSaxpy, 2, x, y)
//
// Integers must be equal. A float may differ by 1e-4 times the sum of its own magnitude and the median of the
// distinct magnitudes in its slice, or in its field of that slice.
// An [array.Tolerance] after the arguments sets other limits.
func Compare[K interface{ Close() }](t testing.TB, device *driver.Device, kernel any, load func(*driver.Device) (K, error), args ...any) bool {
	t.Helper()
	loaded, err := load(device)
	if err != nil {
		t.Fatal(err)
	}
	defer loaded.Close()
	var c comparison
	if len(args) > 0 {
		if given, ok := args[len(args)-1].(array.Tolerance); ok {
			c.tolerance, args = &given, args[:len(args)-1]
		}
	}
	if err := c.run(reflect.ValueOf(kernel), reflect.ValueOf(loaded).MethodByName("Call"), reflect.ValueOf(t.Context()), args); err != nil {
		t.Error(fmt.Errorf("on %s: %w", device.Target().Name, err))
		return false
	}
	return true
}

type comparison struct {
	tolerance *array.Tolerance
	// first describes the first scalar that differs.
	first         string
	differ, total int
}

func (c *comparison) run(kernel, call, ctx reflect.Value, args []any) error {
	if kernel.Kind() != reflect.Func || !call.IsValid() || !isCallOf(call.Type(), kernel.Type()) {
		return errors.New("the kernel and what was loaded are not the same function")
	}
	if len(args) != kernel.Type().NumIn() {
		return fmt.Errorf("the kernel takes %d arguments, and got %d", kernel.Type().NumIn(), len(args))
	}
	var forGo, forDevice []reflect.Value
	for i, arg := range args {
		v, ok := convert(arg, kernel.Type().In(i))
		if !ok {
			return fmt.Errorf("argument %d of the kernel is of type %v, and this %T does not fit that", i+1, kernel.Type().In(i), arg)
		}
		forGo, forDevice = append(forGo, clone(v)), append(forDevice, clone(v))
	}
	want, panicked := try(kernel, forGo)
	got := callWith(call, append([]reflect.Value{ctx}, forDevice...))
	switch failed, _ := got[len(got)-1].Interface().(error); {
	case panicked != nil && failed == nil:
		return fmt.Errorf("the call succeeds, but the Go function panics: %v", panicked)
	case panicked != nil && (errors.Is(failed, driver.ErrAssertion) || errors.As(failed, new(*driver.Error))):
		return nil
	case failed != nil:
		return failed
	}
	for i := range want {
		c.values(clone(got[i]), clone(want[i]), fmt.Sprintf("result %d: ", i+1))
	}
	for i := range forGo {
		c.values(forDevice[i], forGo[i], fmt.Sprintf("argument %d: ", i+1))
	}
	if c.differ > 0 {
		return fmt.Errorf("%s (%d of %d numbers differ). If the kernel has changed, run go generate", c.first, c.differ, c.total)
	}
	return nil
}

// isCallOf reports whether call has a context before the kernel's arguments, and an error after its results.
func isCallOf(call, kernel reflect.Type) bool {
	return call.NumIn() > 0 && call.NumOut() > 0 && slices.Equal(slices.Collect(call.Ins())[1:], slices.Collect(kernel.Ins())) &&
		slices.Equal(slices.Collect(call.Outs())[:call.NumOut()-1], slices.Collect(kernel.Outs()))
}

// convert does what an assignment would, had a number been a constant.
func convert(arg any, to reflect.Type) (reflect.Value, bool) {
	v, zero := reflect.ValueOf(arg), reflect.Zero(to)
	switch {
	case arg == nil:
		return zero, to.Kind() == reflect.Slice
	case v.Type().AssignableTo(to), v.Kind() == to.Kind() && v.CanConvert(to):
	case v.CanInt() && (zero.CanInt() && !zero.OverflowInt(v.Int()) || zero.CanUint() && v.Int() >= 0 && !zero.OverflowUint(uint64(v.Int()))):
	case (v.CanInt() || v.CanFloat()) && zero.CanFloat(), v.CanComplex() && zero.CanComplex():
	default:
		return v, false
	}
	return v.Convert(to), true
}

// clone returns an addressable copy that shares no memory with v. Its slices have no room beyond their length, as on a device.
func clone(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	govalue.Walk(copied, "", func(part reflect.Value, _ string) {
		elems, ok := govalue.Elements(part)
		if !ok || part.IsNil() {
			return
		}
		own := reflect.MakeSlice(elems.Type(), elems.Len(), elems.Len())
		if reflect.Copy(own, elems); part.Kind() == reflect.Pointer {
			own = own.Index(0).Addr()
		}
		part.Set(own)
	})
	return copied
}

func callWith(fn reflect.Value, args []reflect.Value) []reflect.Value {
	if fn.Type().IsVariadic() {
		return fn.CallSlice(args)
	}
	return fn.Call(args)
}

func try(fn reflect.Value, args []reflect.Value) (results []reflect.Value, panicked any) {
	defer func() { panicked = recover() }()
	return callWith(fn, args), nil
}

type scalar struct {
	reflect.Value
	path string
}

func scalarsOf(v reflect.Value, into []scalar) []scalar {
	govalue.Walk(v, "", func(part reflect.Value, path string) { into = append(into, scalar{part, path}) })
	return into
}

// values compares two addressable values, and what they refer to.
func (c *comparison) values(got, want reflect.Value, name string) {
	gotParts := scalarsOf(got, nil)
	for i, part := range scalarsOf(want, nil) {
		wantElems, refers := govalue.Elements(part.Value)
		if !refers {
			c.scalars(gotParts[i], part, 0, func() string { return name + part.path })
			continue
		}
		gotElems, _ := govalue.Elements(gotParts[i].Value)
		usual := usualSizes(wantElems)
		var x, y []scalar
		for j := range wantElems.Len() {
			x, y = scalarsOf(gotElems.Index(j), x[:0]), scalarsOf(wantElems.Index(j), y[:0])
			for k := range y {
				c.scalars(x[k], y[k], usual[fieldOf(y[k].path)], func() string {
					if part.Kind() == reflect.Pointer {
						return name + part.path + y[k].path
					}
					return fmt.Sprintf("%s%s[%d]%s", name, part.path, j, y[k].path)
				})
			}
		}
	}
}

var indices = regexp.MustCompile(`\[\d+\]`)

// fieldOf leaves the indices out of a path.
func fieldOf(path string) string {
	if !strings.Contains(path, "[") {
		return path
	}
	return indices.ReplaceAllString(path, "")
}

// usualSizes returns, for each field of a slice, the median of its distinct finite magnitudes. A mean would let one huge value excuse all the others.
func usualSizes(elems reflect.Value) map[string]float64 {
	all := map[string][]float64{}
	for j := range elems.Len() {
		govalue.Walk(elems.Index(j), "", func(part reflect.Value, path string) {
			if part.CanFloat() && math.Abs(part.Float()) <= math.MaxFloat64 {
				all[fieldOf(path)] = append(all[fieldOf(path)], math.Abs(part.Float()))
			}
		})
	}
	usual := map[string]float64{}
	for field, sizes := range all {
		slices.Sort(sizes)
		sizes = slices.Compact(sizes)
		usual[field] = sizes[(len(sizes)-1)/2]
	}
	return usual
}

func (c *comparison) scalars(got, want scalar, usual float64, name func() string) {
	const relative = 1e-4
	tolerance := array.Tolerance{Abs: relative * usual, Rel: relative}
	if c.tolerance != nil {
		tolerance = *c.tolerance
	}
	c.total++
	switch {
	case got.Equal(want.Value), strings.Contains(want.path+".", "._."):
		return
	case want.CanFloat() && array.Compare(array.Of([]float64{got.Float()}), array.Of([]float64{want.Float()}), tolerance) == nil,
		want.CanInt() && array.Compare(array.Of([]int64{got.Int()}), array.Of([]int64{want.Int()}), tolerance) == nil,
		want.CanUint() && array.Compare(array.Of([]uint64{got.Uint()}), array.Of([]uint64{want.Uint()}), tolerance) == nil:
		return
	}
	if c.differ++; c.first == "" {
		c.first = fmt.Sprintf("%s is %v, and Go gives %v", strings.TrimSuffix(name(), ": "), got.Value, want.Value)
	}
}
