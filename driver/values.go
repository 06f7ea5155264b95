package driver

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/internal/sys/govalue"
	"github.com/spvgen/spvgen/program"
)

// Value is an argument or a result of a call: an *array.Array on the host, or a *Buffer on the device.
type Value interface {
	// Type spells the shape and the element type, like "2x3xf32".
	Type() string
}

func asValues(arrays []*array.Array) []Value {
	values := make([]Value, len(arrays))
	for i, a := range arrays {
		values[i] = a
	}
	return values
}

// headerOf returns an array with the type of a value that has been checked.
func headerOf(v Value) *array.Array {
	if b, ok := v.(*Buffer); ok {
		return &b.header
	}
	return v.(*array.Array)
}

func checkArray(a *array.Array) error {
	if a == nil {
		return badArgument("the array is nil")
	}
	return hal.Mark(ErrArgument, a.Check())
}

func (d *Device) checkValue(v Value) error {
	switch v := v.(type) {
	case *array.Array:
		return checkArray(v)
	case *Buffer:
		switch {
		case v == nil:
			return badArgument("the buffer is nil")
		case v.device != d:
			return badArgument("the buffer is on another device")
		case !d.buffers[v]:
			return ErrClosed
		}
		return nil
	}
	return badArgument("%T is neither an *array.Array nor a *driver.Buffer", v)
}

// checkArgs returns an error unless the function can be called with args.
func (e *Executable) checkArgs(args []Value) error {
	if e.closed {
		return ErrClosed
	}
	p := e.program
	headers := make([]*array.Array, len(args))
	for i, v := range args {
		if err := e.device.checkValue(v); err != nil {
			return fmt.Errorf("argument %d of @%s: %w", i, p.Entry, err)
		}
		headers[i] = headerOf(v)
	}
	if err := p.CheckArgs(headers); err != nil {
		return hal.Mark(ErrArgument, err)
	}
	for i, t := range p.Args {
		if slices.Contains(t.Shape, program.Dynamic) && headers[i].Len() > math.MaxInt32 {
			return unsupported("argument %d of @%s is over the limit of 2^31 - 1 elements that 32-bit indices can reach", i, p.Entry)
		}
		if t.Kind != program.MemRef {
			continue
		}
		// A host array is copied, so as a tensor it does not see what is written through a memref.
		_, onDevice := args[i].(*Buffer)
		for j, other := range p.Args {
			if j != i && (onDevice || other.Kind == program.MemRef) && overlap(args[i], args[j]) {
				return badArgument("arguments %d and %d of @%s share memory; memref arguments must not overlap", min(i, j), max(i, j), p.Entry)
			}
		}
	}
	return nil
}

// checkResults checks the values that are to take the results, as far as is possible before the run.
func (e *Executable) checkResults(results, args []Value) error {
	p := e.program
	if len(results) != len(p.Results) {
		return badArgument("@%s has %d result(s), and got room for %d", p.Entry, len(p.Results), len(results))
	}
	for i, v := range results {
		err := e.device.checkValue(v)
		if err == nil {
			err = checkResult(p.Results[i], p.Results[i].Shape, headerOf(v))
		}
		if err == nil && e.isShared(v, results[:i], args) {
			err = hal.Mark(ErrArgument, errors.New("it overlaps another result or a memref argument"))
		}
		if err != nil {
			return fmt.Errorf("result %d of @%s: %w", i, p.Entry, err)
		}
	}
	return nil
}

func (e *Executable) isShared(result Value, others, args []Value) bool {
	for i, t := range e.program.Args {
		if t.Kind == program.MemRef && overlap(result, args[i]) {
			return true
		}
	}
	return slices.ContainsFunc(others, func(other Value) bool { return overlap(result, other) })
}

// checkResult returns an error unless a result of type t with the given shape fits into.
func checkResult(t program.Type, shape []int, into *array.Array) error {
	fits := func(want, got int) bool { return want == program.Dynamic || want == got }
	if into.DType == t.DType && slices.EqualFunc(shape, into.Shape, fits) {
		return nil
	}
	t.Shape = shape
	return badArgument("it is %s, but the room for it is %s", t, into.Type())
}

// overlap reports whether two values share memory.
func overlap(x, y Value) bool {
	switch x := x.(type) {
	case *Buffer:
		y, ok := y.(*Buffer)
		return ok && x.data.withPadding().overlaps(y.data.withPadding())
	case *array.Array:
		y, ok := y.(*array.Array)
		return ok && govalue.Overlap(x.Data, y.Data)
	}
	return false
}
