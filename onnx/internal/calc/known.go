package calc

import (
	"fmt"
	"math"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

const (
	// maxFolded is the number of elements up to which a result of known operands is computed at once.
	maxFolded = 64
	// maxList bounds a tensor that is taken as a list of sizes or axes.
	maxList = 4096
	// These bound the steps that are spent on one element.
	foldFuel, demandFuel = 1 << 8, 1 << 12
)

// Known reports whether the elements of x are constants, or formulas of sizes.
func (x *Tensor) Known() bool { return x.known }

// positions lists those of a small tensor of static shape.
func positions(shape []int64, most int64) (all [][]int64, ok bool) {
	count := int64(1)
	for _, n := range shape {
		if count *= n; n == ir.Dynamic || count > most {
			return nil, false
		}
	}
	for i := range count {
		all = append(all, unflatten(i, shape))
	}
	return all, true
}

// Fold returns a known tensor in place of a small one that was computed from known ones, if it can.
func (x *Tensor) Fold() *Tensor {
	all, ok := positions(x.value.Type().Shape(), maxFolded)
	if !ok || x.known {
		return x
	}
	elements := make([]size.Size, len(all))
	for i, at := range all {
		elements[i], ok = x.G.known.element(x.value, at, foldFuel)
		if _, constant := elements[i].Const(); !ok || !constant && !isSigned(x.Type) && x.Type != array.Bool {
			return x
		}
	}
	return x.G.FromSizes(x.Type, elements, staticDims(x.Shape)...)
}

func (x *Tensor) list() [][]int64 {
	all, ok := positions(x.value.Type().Shape(), maxList)
	Check(ok, "%v must be a short list whose length is known when compiling", x)
	return all
}

// Sizes returns the elements of a short list of integers or booleans. What does not follow from constants and sizes,
// the host reads from the device.
func (x *Tensor) Sizes() Shape {
	Check(!x.Type.IsFloat(), "%v must hold integers", x)
	if x.Type != array.Bool && !isSigned(x.Type) {
		x = x.To(array.I64)
	}
	all := x.list()
	sizes := make(Shape, len(all))
	for i, at := range all {
		var ok bool
		if sizes[i], ok = x.G.known.element(x.value, at, demandFuel); !ok {
			sizes[i] = x.G.known.readBack(x.value, at, math.MinInt64, math.MaxInt64)
		}
	}
	return sizes
}

// Only returns x, which must have one element, with no axes.
func (x *Tensor) Only() *Tensor { return x.Reshape() }

// Size is Sizes for a tensor of one element.
func (x *Tensor) Size() size.Size { return x.Only().Sizes()[0] }

// Values returns the elements of a short list, or nil if they are not known when compiling.
func (x *Tensor) Values() *array.Array {
	all := x.list()
	a := &array.Array{DType: x.Type, Shape: []int{len(all)}, Data: make([]byte, len(all)*x.Type.Size())}
	for i, at := range all {
		s, ok := x.G.known.element(x.value, at, demandFuel)
		bits, constant := s.Const()
		if !ok || !constant {
			return nil
		}
		a.SetBits(i, uint64(bits))
	}
	return a
}

func (x *Tensor) needValues(what string) *array.Array {
	a := x.Values()
	if a == nil {
		if name, ok := x.G.known.inputOf(x.value); ok {
			Fail("its %s must be known when compiling; give the value of the input %.200q", what, name)
		}
		Fail("its %s must be known when compiling; fix the model's dimensions", what)
	}
	return a
}

// Ints returns the elements of a short list that must be known when compiling. An error calls them what.
func (x *Tensor) Ints(what string) []int64 {
	Check(IsInt(x.Type), "its %s must be integers, not %v", what, x)
	a := x.needValues(what)
	ints := make([]int64, a.Len())
	for i := range ints {
		ints[i] = a.Int(i)
	}
	return ints
}

// Floats is Ints for any numbers.
func (x *Tensor) Floats(what string) []float64 {
	a := x.needValues(what)
	values := make([]float64, a.Len())
	for i := range values {
		values[i] = a.Float(i)
	}
	return values
}

// offer is an argument, and the value that it will have if that was given.
type offer struct {
	name  string
	x     *Tensor
	value *array.Array
}

func (e *evaluator) offer(name string, x *Tensor, value *array.Array) {
	if value != nil && (value.Len() > maxList || !x.value.Type().IsStatic()) {
		value = nil
	}
	e.offers[x.value] = &offer{name, x, value}
}

// checkOffers makes a call fail if an argument differs from the value that the program was built on.
func (e *evaluator) checkOffers() {
	for _, o := range e.taken {
		e.g.Label = fmt.Sprintf("input %.200q", o.name)
		o.x.Zip(e.g.Constant(o.value.Clone()), func(got, want Scalar) Scalar {
			same := got.Equal(want).Or(got.IsNaN().And(want.IsNaN()))
			same.Assert("the program was compiled for another value")
			return same
		})
	}
}

// inputOf returns the name of an argument without a given value on whose elements v depends.
func (e *evaluator) inputOf(v *ir.Value) (string, bool) {
	seen := map[*ir.Value]bool{}
	for work := []*ir.Value{v}; len(work) > 0; work = work[1:] {
		v := work[0]
		if o := e.offers[v]; o != nil && o.value == nil {
			return o.name, true
		}
		if op := v.Op(); !seen[v] && op != nil && !op.Is(tensor.Dim) {
			seen[v], work = true, append(append(work, op.Args()...), op.Captures()...)
		}
	}
	return "", false
}

// readBack returns an element that the host must read from the device.
func (e *evaluator) readBack(v *ir.Value, at []int64, lo, hi int64) size.Size {
	if v.Type().Elem() == ir.I1 {
		lo, hi = 0, 1
	}
	at = slices.Clone(at)
	s := e.g.table.Read("", v, lo, hi, func(b *ir.Builder) *ir.Value {
		indices := make([]*ir.Value, len(at))
		for axis, i := range at {
			indices[axis] = arith.Idx(b, i)
		}
		element := tensor.NewExtract(b, v, indices...)
		if element.Type() == ir.I1 {
			return element
		}
		return b.Value(arith.IndexCast, ir.Index, element)
	})
	e.elements[placeOf(v, at)] = result{s, true}
	return s
}
