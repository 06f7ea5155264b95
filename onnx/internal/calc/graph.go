// Package calc builds linalg on tensors for a graph whose types and shapes are found as it is read. Unlike package
// tensor it has element types as data, and sizes that are formulas. A misuse panics with a [Failure].
package calc

import (
	"fmt"
	"math"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/floats"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

// Failure says why a graph cannot be built.
type Failure string

// Fail panics with a Failure.
func Fail(format string, args ...any) { panic(Failure(fmt.Sprintf(format, args...))) }

// Check fails unless ok.
func Check(ok bool, format string, args ...any) {
	if !ok {
		Fail(format, args...)
	}
}

// Shape has the size of each axis.
type Shape = []size.Size

// Tensor is a value of the graph. In its IR type, just the constant sizes are static.
type Tensor struct {
	G     *Graph
	Type  array.DType
	Shape Shape
	value *ir.Value
	// known is set if the elements are constants, or formulas of sizes.
	known bool
}

// Rank returns the number of axes.
func (x *Tensor) Rank() int { return len(x.Shape) }

func (x *Tensor) String() string { return fmt.Sprint(x.Type.NumpyName(), x.Shape) }

// Graph builds the function main of a module.
type Graph struct {
	// Label starts the message of each check at run time.
	Label   string
	module  *ir.Op
	fn      *ir.Op
	scope   *size.Scope
	table   size.Table
	known   evaluator
	globals int
}

// New starts a graph.
func New(loc ir.Loc) *Graph {
	g := &Graph{module: ir.NewModule(loc)}
	g.fn = ir.AtEnd(g.module.Body(0), loc).New(funcs.Func, nil).SetAttr("sym_name", ir.StringAttr("main"))
	g.scope = size.Enter(nil, g.fn.AddRegion().AddBlock(), loc)
	g.known = evaluator{g: g, sizes: map[*ir.Value]size.Size{}, elements: map[place]result{}, offers: map[*ir.Value]*offer{}}
	return g
}

// At sets the place of the ops that follow.
func (g *Graph) At(loc ir.Loc, label string) { g.scope.Loc, g.Label = loc, label }

func (g *Graph) b() *ir.Builder { return g.scope.Builder }

// Input adds an argument, in whose shape a negative size is open. If its value is given, what must be known when
// compiling is taken from that, and each call then checks it.
func (g *Graph) Input(name string, dtype array.DType, dims []int64, dimNames []string, value *array.Array) *Tensor {
	static := slices.Clone(dims)
	for axis, n := range dims {
		if n < 0 {
			static[axis] = ir.Dynamic
		}
	}
	t := ir.TensorType(elemType(dtype), static...)
	arg := g.fn.Body(0).AddArg(outerType(t, dtype))
	shape := make(Shape, len(dims))
	for axis, n := range dims {
		if shape[axis] = size.Of(n); n < 0 {
			shape[axis] = g.dim(dimNames[axis], arg, axis)
		}
	}
	x := g.tensor(dtype, shape, g.bitcast(arg, t))
	g.known.offer(name, x, value)
	return x
}

// dim returns a size that is known only as that of an axis of v.
func (g *Graph) dim(name string, v *ir.Value, axis int) size.Size {
	return g.table.Read(name, v, 0, math.MaxInt32, func(b *ir.Builder) *ir.Value { return tensor.Size(b, v, axis) })
}

// Finish returns the module.
func (g *Graph) Finish(results []*Tensor) (*ir.Op, error) {
	g.known.checkOffers()
	values := make([]*ir.Value, len(results))
	for i, x := range results {
		values[i] = g.bitcast(x.value, outerType(x.value.Type(), x.Type))
	}
	g.b().New(funcs.Return, nil, values...)
	g.fn.SetAttr("function_type", ir.FuncType(ir.TypesOf(g.fn.Body(0).Args()), ir.TypesOf(values)))
	rewrite.RemoveDead(g.fn)
	return g.module, ir.Verify(g.module)
}

// Index is the type of a position in a tensor. No tensor holds it.
const Index array.DType = 0

func isSigned(t array.DType) bool { return t == Index || !t.IsFloat() && t.IsSigned() }

// IsInt reports whether t is a signed or unsigned integer.
func IsInt(t array.DType) bool { return t != array.Bool && !t.IsFloat() }

// Wide returns the type in which formulas on t are computed.
func Wide(t array.DType) array.DType {
	if t.IsFloat() && t.Size() < 4 {
		return array.F32
	}
	return t
}

var floatTypes = map[array.DType]*ir.Type{array.F16: ir.F16, array.BF16: ir.BF16, array.F32: ir.F32, array.F64: ir.F64}

// elemType returns a type without its sign, which MLIR keeps in the ops.
func elemType(t array.DType) *ir.Type {
	switch {
	case t == Index:
		return ir.Index
	case t == array.Bool:
		return ir.I1
	case t.IsSmallFloat():
		return ir.FloatType(floats.Named(t.String()))
	case t.IsFloat():
		return floatTypes[t]
	}
	return ir.IntType(8*t.Size(), ir.Signless)
}

// outerType returns the type of an argument or result.
func outerType(t *ir.Type, dtype array.DType) *ir.Type {
	if IsInt(dtype) && !isSigned(dtype) {
		return t.WithElem(ir.IntType(8*dtype.Size(), ir.Unsigned))
	}
	return t
}

func (g *Graph) bitcast(v *ir.Value, t *ir.Type) *ir.Value {
	if v.Type() == t {
		return v
	}
	return g.b().Value(tensor.Bitcast, t, v)
}

// maxRank is the IR's.
const maxRank = 64

func tensorType(dtype array.DType, shape Shape) *ir.Type {
	Check(len(shape) <= maxRank, "a tensor would have more than %d axes", maxRank)
	static, count := make([]int64, len(shape)), int64(1)
	for axis, s := range shape {
		n, ok := s.Const()
		if static[axis] = n; !ok {
			static[axis] = ir.Dynamic
			continue
		}
		Check(n >= 0, "a tensor would have the shape %v", shape)
		count *= min(max(n, 1), math.MaxInt32+1)
		Check(count <= math.MaxInt32, "a tensor of shape %v is over the limit of 2^31 - 1 elements", shape)
	}
	return ir.TensorType(elemType(dtype), static...)
}

// tensor returns v as a tensor of the given shape, which it must have when it runs.
func (g *Graph) tensor(dtype array.DType, shape Shape, v *ir.Value) *Tensor {
	return &Tensor{G: g, Type: dtype, Shape: slices.Clip(slices.Clone(shape)), value: g.cast(v, tensorType(dtype, shape))}
}

func (g *Graph) cast(v *ir.Value, t *ir.Type) *ir.Value {
	if v.Type() == t {
		return v
	}
	return g.b().Value(tensor.Cast, t, v)
}

// Require fails now if holds is false, and makes a call fail if it turns out to be.
func (g *Graph) Require(holds size.Size, format string, args ...any) {
	if Check(!holds.Is(0), format, args...); !holds.Is(1) {
		g.scope.Assert(holds, g.Label+": "+fmt.Sprintf(format, args...))
	}
}

// Same requires two sizes to be equal, and returns the one that says more.
func (g *Graph) Same(s, t size.Size) size.Size {
	g.Require(s.Equal(t), "the sizes %v and %v must be equal", s, t)
	if _, ok := t.Const(); ok {
		return t
	}
	return s
}

// As requires x to have a shape, and returns it with that one.
func (x *Tensor) As(shape ...size.Size) *Tensor {
	if slices.Equal(x.Shape, shape) {
		return x
	}
	Check(x.Rank() == len(shape), "%v must have the shape %v", x, shape)
	for axis, s := range shape {
		x.G.Require(s.Equal(x.Shape[axis]), "%v must have the shape %v", x, shape)
	}
	return x.G.tensor(x.Type, shape, x.value)
}

// Ranked returns x, which must have the given number of axes.
func (x *Tensor) Ranked(rank int) *Tensor {
	Check(x.Rank() == rank, "%v must have %d axes", x, rank)
	return x
}

func (g *Graph) index(s size.Size) *ir.Value {
	v := g.scope.Index(s)
	g.known.sizes[v] = s
	return v
}

func (g *Graph) mixed(sizes Shape) []shaped.Mixed {
	list := make([]shaped.Mixed, len(sizes))
	for i, s := range sizes {
		if n, ok := s.Const(); ok {
			list[i] = shaped.Static(n)
		} else {
			list[i] = shaped.Dynamic(g.index(s))
		}
	}
	return list
}

func (g *Graph) requireShape(shape Shape) {
	for _, s := range shape {
		g.Require(size.Of(0).AtMost(s), "a size in %v is negative", shape)
	}
}

func (g *Graph) empty(dtype array.DType, shape Shape) *ir.Value {
	t := tensorType(dtype, shape)
	g.requireShape(shape)
	_, dynamic := shaped.Split(g.mixed(shape))
	return tensor.NewEmpty(g.b(), t, dynamic...)
}

func isEmpty(shape Shape) bool { return slices.Contains(shape, size.Of(0)) }

// Dims returns a shape of constants.
func Dims[N int | int64](sizes ...N) Shape {
	shape := make(Shape, len(sizes))
	for axis, n := range sizes {
		shape[axis] = size.Of(n)
	}
	return shape
}

// Constant returns a tensor that shares the data of a.
func (g *Graph) Constant(a *array.Array) *Tensor {
	shape, data := Dims(a.Shape...), a.Data
	if data == nil {
		data = []byte{}
	}
	x := g.tensor(a.DType, shape, arith.Const(g.b(), &ir.DenseAttr{Type: tensorType(a.DType, shape), Data: data}))
	x.known = true
	return x
}

// Data returns the elements of a constant, or nil.
func (x *Tensor) Data() *array.Array {
	dense, ok := x.value.Constant().(*ir.DenseAttr)
	if !ok {
		return nil
	}
	a := &array.Array{DType: x.Type, Data: dense.Data}
	for _, n := range dense.Type.Shape() {
		a.Shape = append(a.Shape, int(n))
	}
	return a
}

// Number returns a constant with no axes.
func (g *Graph) Number(dtype array.DType, value float64) *Tensor {
	return g.Constant(array.FromBits(dtype, bitsOf(dtype, value)))
}

// FromSizes returns the tensor of a signed type or of booleans that has the given elements.
func (g *Graph) FromSizes(dtype array.DType, elements []size.Size, shape ...int) *Tensor {
	a := &array.Array{DType: dtype, Shape: shape, Data: make([]byte, len(elements)*dtype.Size())}
	constant := true
	for i, s := range elements {
		n, ok := s.Const()
		a.SetBits(i, uint64(n))
		constant = constant && ok
	}
	if constant {
		return g.Constant(a)
	}
	values := make([]*ir.Value, len(elements))
	for i, s := range elements {
		if dtype == array.Bool {
			values[i] = g.scope.Truth(s)
		} else {
			values[i] = g.b().Value(arith.IndexCast, elemType(dtype), g.index(s))
		}
		g.known.sizes[values[i]] = s
	}
	x := g.tensor(dtype, Dims(shape...), g.b().Value(tensor.FromElements, tensorType(dtype, Dims(shape...)), values...))
	x.known = true
	return x
}
