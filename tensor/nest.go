package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// unknown is the size of a loop that no operand has been read along.
const unknown = -2

// nest describes a linalg.generic: its loops, and the element of each operand that a point reads.
type nest struct {
	c     *call
	sizes []int
	// broadcast counts the first loops, along which an axis of size 1 is repeated.
	broadcast int
	operands  []*node
	indices   [][]*ir.AffineExpr
	// tables are further operands, which the body reads at indices of its own.
	tables []*node
	// frame, if set, is an empty tensor of the result's shape, for a result whose sizes the operands do not give.
	frame *node
}

// body computes an element of the result from an element of each operand, which the tables follow whole.
type body func(b *ir.Builder, elems []*ir.Value) *ir.Value

func (c *call) nest(loops int) *nest {
	return &nest{c: c, sizes: slices.Repeat([]int{unknown}, loops)}
}

// read adds an operand whose axes follow the given loops.
func (n *nest) read(x *node, loops ...int) {
	index := make([]*ir.AffineExpr, len(loops))
	for axis, loop := range loops {
		index[axis] = ir.Dim(loop)
	}
	n.readAt(x, index)
}

// readAt adds an operand with any affine index. An axis that follows one loop must have that loop's size.
func (n *nest) readAt(x *node, index []*ir.AffineExpr) {
	for axis, e := range index {
		loop, ok := e.AsDim()
		if !ok {
			continue
		}
		switch have, size := n.sizes[loop], x.shape[axis]; {
		case have == unknown, have == 1 && loop < n.broadcast:
			n.sizes[loop] = size
		case size == 1 && loop < n.broadcast:
		default:
			n.sizes[loop] = n.c.agree(have, size)
		}
	}
	n.operands, n.indices = append(n.operands, x), append(n.indices, index)
}

// agree returns the size of two axes that must be equal.
func (c *call) agree(a, b int) int {
	if a != b && a != Dynamic && b != Dynamic {
		c.fail("the sizes %d and %d do not match", a, b)
	}
	return max(a, b)
}

// yield returns the node whose axes follow the loops out. The other loops are reduced by combine, which may
// be nil if there are none.
func (n *nest) yield(dtype array.DType, out []int, combine *ir.OpDef, element body) *node {
	shape := make([]int, len(out))
	iterators := slices.Repeat([]linalg.Iterator{linalg.Reduction}, len(n.sizes))
	for axis, loop := range out {
		shape[axis], iterators[loop] = n.sizes[loop], linalg.Parallel
	}
	operands := slices.Concat(n.operands, n.tables)
	if n.frame != nil {
		shape, operands = n.frame.shape, append(operands, n.frame)
	}
	if len(out) == len(n.sizes) {
		combine = nil
	}
	return n.c.node(dtype, shape, func(b *ir.Builder, values []*ir.Value) *ir.Value {
		ins, tables := values[:len(n.operands)], values[len(n.operands):][:len(n.tables)]
		var init *ir.Value
		if n.frame != nil {
			init = values[len(values)-1]
		} else {
			init = empty(b, tensorType(dtype, shape), func(axis int) *ir.Value { return n.dynamicSize(b, ins, out[axis]) })
		}
		if combine != nil {
			init = fill(b, init, combine)
		}
		maps := append(n.maps(), ir.Projection(len(n.sizes), out...))
		return linalg.NewGeneric(b, ins, []*ir.Value{init}, maps, iterators, func(b *ir.Builder, elems []*ir.Value) []*ir.Value {
			result := element(b, slices.Concat(elems[:len(ins)], tables))
			if combine != nil {
				result = arith.Binary(b, combine, elems[len(ins)], result)
			}
			return []*ir.Value{result}
		}).Result(0)
	}, operands...)
}

func (n *nest) maps() []*ir.AffineMap {
	maps := make([]*ir.AffineMap, len(n.operands))
	for i, x := range n.operands {
		index := slices.Clone(n.indices[i])
		for axis, e := range index {
			if loop, ok := e.AsDim(); ok && x.shape[axis] == 1 && n.sizes[loop] != 1 {
				index[axis] = ir.Const(0)
			}
		}
		maps[i] = ir.Map(len(n.sizes), 0, index...)
	}
	return maps
}

// dynamicSize returns the size of the first dynamic axis that follows a loop.
func (n *nest) dynamicSize(b *ir.Builder, values []*ir.Value, loop int) *ir.Value {
	for i, x := range n.operands {
		for axis, e := range n.indices[i] {
			if follows, ok := e.AsDim(); ok && follows == loop && x.shape[axis] == Dynamic {
				return tensorop.Size(b, values[i], axis)
			}
		}
	}
	panic("a dynamic loop has no dynamic axis")
}

func empty(b *ir.Builder, t *ir.Type, size func(axis int) *ir.Value) *ir.Value {
	return tensorop.NewEmpty(b, t, build.DynamicSizes(t, size)...)
}

func emptyLike(b *ir.Builder, v *ir.Value, elem *ir.Type) *ir.Value {
	return empty(b, v.Type().WithElem(elem), func(axis int) *ir.Value { return tensorop.Size(b, v, axis) })
}

// fill sets every element to the start of a reduction by combine.
func fill(b *ir.Builder, init *ir.Value, combine *ir.OpDef) *ir.Value {
	elem := init.Type().Elem()
	return build.Elementwise(b, nil, init, func(b *ir.Builder, _ []*ir.Value) *ir.Value {
		if combine == arith.AddF {
			return arith.Zero(b, elem) // the identity is -0, which an empty sum should not show
		}
		return arith.Const(b, arith.Identity(combine, elem))
	}).Result(0)
}

func first(_ *ir.Builder, elems []*ir.Value) *ir.Value { return elems[0] }

// span returns from, from+1, ..., to-1.
func span(from, to int) []int {
	numbers := make([]int, 0, to-from)
	for i := from; i < to; i++ {
		numbers = append(numbers, i)
	}
	return numbers
}
