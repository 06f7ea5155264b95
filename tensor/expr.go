// Package tensor builds computations from typed tensor expressions, for spvgen.Compile and spvgen.Load.
//
// Start from [Input] and [Const], combine expressions, and name the arguments and results with [Func].
// Nothing is computed until the function is compiled and called, and the compiler fuses what it can.
//
// Shapes and axes follow numpy: a negative axis counts from the last. A size may be [Dynamic], and is
// then checked at each call. No operation panics or returns an error. A misuse, such as shapes that do
// not fit or Exp of integers, is carried by all that is built on it, and compiling reports it as an [*Error].
package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// Dynamic stands in a shape for a size that is known only at the call.
const Dynamic = -1

// Expr is an expression whose value is a tensor with elements of type T. It is immutable, so any
// number of functions and goroutines may share it.
type Expr[T array.Element] struct{ n *node }

// Any is an Expr of any element type.
type Any interface{ node() *node }

func (x Expr[T]) node() *node { return x.n }

// Input returns an argument of a function. With no shape it is a scalar.
func Input[T array.Element](shape ...int) Expr[T] {
	return apply[T]("Input", func(c *call) *node {
		return c.node(array.DTypeOf[T](), slices.Clone(shape), nil)
	})
}

// Const returns a constant that holds a copy of data, in row-major order.
func Const[T array.Element](data []T, shape ...int) Expr[T] {
	return apply[T]("Const", func(c *call) *node { return c.constant(array.Of(data, shape...)) })
}

// Scalar returns a constant with no axes, which broadcasts to any shape.
func Scalar[T array.Element](value T) Expr[T] { return Const([]T{value}) }

// Shape returns the size of each axis. It is nil after a misuse.
func (x Expr[T]) Shape() []int {
	if x.n == nil {
		return nil
	}
	return slices.Clone(x.n.shape)
}

// Err returns the first misuse in the making of x, as an [*Error], or nil.
func (x Expr[T]) Err() error {
	if failed := apply[T]("Err", func(*call) *node { return x.n }, x).n.err; failed != nil {
		return failed
	}
	return nil
}

// node is one operation, or with err set the lack of one.
type node struct {
	dtype    array.DType
	shape    []int
	operands []*node
	emit     emitter // nil for an input
	origin   *call
	// name is that of a parameter or a state.
	name    string
	isState bool
	err     *Error
}

// emitter creates the ops of a node, given the values of its operands.
type emitter func(b *ir.Builder, operands []*ir.Value) *ir.Value

func (c *call) node(dtype array.DType, shape []int, emit emitter, operands ...*node) *node {
	if _, err := array.ByteSize(dtype, leastShape(shape)); err != nil {
		c.fail("%v", err)
	}
	return &node{dtype: dtype, shape: shape, operands: operands, emit: emit, origin: c}
}

// leastShape replaces dynamic sizes by 1.
func leastShape(shape []int) []int {
	least := slices.Clone(shape)
	for axis, size := range least {
		if size == Dynamic {
			least[axis] = 1
		}
	}
	return least
}

func (c *call) constant(a *array.Array) *node {
	size, err := array.ByteSize(a.DType, a.Shape)
	if err != nil {
		c.fail("%v", err)
	}
	if size != len(a.Data) {
		c.fail("the shape %s takes %d elements, but there are %d", formatShape(a.Shape), size/a.DType.Size(), a.Len())
	}
	data := append([]byte{}, a.Data...)
	return c.node(a.DType, a.Shape, func(b *ir.Builder, _ []*ir.Value) *ir.Value {
		return arith.Const(b, &ir.DenseAttr{Type: tensorType(a.DType, a.Shape), Data: data})
	})
}

func (x *node) rank() int { return len(x.shape) }

func isUnsigned(dtype array.DType) bool {
	return dtype != array.Bool && !dtype.IsFloat() && !dtype.IsSigned()
}

// elemType returns the type that elements are computed in. MLIR keeps signs in the ops, not in the types.
func elemType(dtype array.DType) *ir.Type {
	switch dtype {
	case array.Bool:
		return ir.I1
	case array.F16:
		return ir.F16
	case array.BF16:
		return ir.BF16
	case array.F32:
		return ir.F32
	case array.F64:
		return ir.F64
	}
	return bitsType(dtype)
}

func tensorType(dtype array.DType, shape []int) *ir.Type {
	sizes := make([]int64, len(shape))
	for axis, size := range shape {
		sizes[axis] = int64(size)
		if size == Dynamic {
			sizes[axis] = ir.Dynamic
		}
	}
	return ir.TensorType(elemType(dtype), sizes...)
}
