// Package interp is the reference interpreter. It runs a function on the CPU, with every loop in order.
//
// Each op is compiled once, to a closure that reads and writes the cells of its values.
// Memory that a program has not written holds zeros.
package interp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/shorthand"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Run calls fn, a function of a verified module, and returns its results. Memref arguments are updated in place.
// What the program prints goes to out, which may be nil. A fault of the program is an [*ir.Error].
func Run(ctx context.Context, fn *ir.Op, args []*array.Array, out io.Writer) (results []*array.Array, err error) {
	if !fn.Is(funcs.Func) || fn.Parent() == nil || fn.Body(0) == nil {
		return nil, errors.New("the interpreter needs a function with a body")
	}
	t := funcs.Type(fn)
	if len(args) != len(t.Inputs()) {
		return nil, fn.Errorf("takes %d arguments, not %d", len(t.Inputs()), len(args))
	}
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = ctx.Err()
		}
	}()
	defer pass.Recover("interpret", &err)
	module := fn.Parent().Clone(ir.Mapping{})
	linalg.Decompose(module)
	tmtensor.Normalize(module)
	shorthand.Expand(module)
	inlineNarrowArithmetic(module)
	fn = module.Lookup(fn.StringAttr("sym_name"))

	if out == nil {
		out = io.Discard
	}
	m := &machine{ctx: ctx, out: out, values: map[*ir.Value]*cell{}, functions: map[*ir.Op]*function{}, globals: map[*ir.Op]*cell{}}
	entry := m.function(fn, fn)
	for i, arg := range args {
		if err := bind(entry.args[i], t.Inputs()[i], arg); err != nil {
			return nil, fn.Errorf("cannot take %s as argument %d: %v", arg.Type(), i, err)
		}
	}
	passed := make([]cell, len(args))
	for i, c := range entry.args {
		passed[i] = *c
	}
	entry.run()
	for i, arg := range args {
		if t.Inputs()[i].IsMemRef() && t.Inputs()[i].Layout() != nil {
			copyElements(fn, wrap(arg, t.Inputs()[i].Elem()), passed[i].view)
		}
	}
	for i, c := range entry.results {
		results = append(results, export(fn, c, t.Outputs()[i]))
	}
	return results, nil
}

// bind puts a into the cell of an argument of type t.
func bind(c *cell, t *ir.Type, a *array.Array) error {
	if err := a.Check(); err != nil {
		return err
	}
	dtype, err := array.ParseDType(t.Elem().String())
	isInt := func(d array.DType) bool { return d >= array.I8 && d <= array.U64 }
	sameInts := isInt(dtype) && isInt(a.DType) && dtype.Size() == a.DType.Size()
	fits := t.IsUnranked() || slices.EqualFunc(t.Shape(), a.Shape, func(size int64, n int) bool { return shaped.Agree(size, int64(n)) })
	if err != nil || !a.DType.PassesFor(dtype) && !sameInts || !fits {
		return fmt.Errorf("its type is %v", t)
	}
	if !t.IsShaped() {
		*c = wrap(a, t).load(0)
		return nil
	}
	c.view = wrap(a, t.Elem())
	if t.IsMemRef() && t.Layout() != nil {
		c.view, err = withLayout(c.view, t)
	}
	return err
}

// withLayout copies v to a buffer that has the strides and offset which t states.
func withLayout(v *view, t *ir.Type) (*view, error) {
	strides, offset, ok := t.Strides()
	if !ok {
		return v, nil // no op can see where such a map puts the elements
	}
	if offset == ir.Dynamic {
		offset = 0
	}
	w := &view{offset: offset, sizes: v.sizes, strides: strides}
	span := int64(1)
	for dim, size := range slices.Backward(v.sizes) {
		if strides[dim] == ir.Dynamic {
			strides[dim] = span
		}
		ok = ok && strides[dim] >= 0 && strides[dim] <= maxBytes/max(size, 1)
		span += max(size-1, 0) * strides[dim]
	}
	if !ok || offset < 0 || offset > maxBytes/int64(v.width)-span {
		return nil, fmt.Errorf("the layout of %v is not supported", t)
	}
	w.buffer, w.width = &buffer{data: make([]byte, (offset+span)*int64(v.width))}, v.width
	zip(w, v, func(to, from int64) { w.store(to, v.load(from)) })
	return w, nil
}

func wrap(a *array.Array, elem *ir.Type) *view {
	sizes := make([]int64, len(a.Shape))
	for i, n := range a.Shape {
		sizes[i] = int64(n)
	}
	return &view{buffer: &buffer{data: a.Data, shared: true}, width: elem.Bytes(), sizes: sizes, strides: rowMajor(sizes)}
}

// export copies a value of type t to a new array.
func export(op *ir.Op, c *cell, t *ir.Type) *array.Array {
	dtype, err := array.ParseDType(t.Elem().String())
	if err != nil {
		panic(op.Errorf("has a value of type %v, which no array can hold", t))
	}
	if !t.IsShaped() {
		scalar := allocate(op, t, nil)
		scalar.store(0, *c)
		return &array.Array{DType: dtype, Data: scalar.data}
	}
	a := &array.Array{DType: dtype, Data: c.view.clone(op).data}
	for _, n := range c.view.sizes {
		a.Shape = append(a.Shape, int(n))
	}
	return a
}
