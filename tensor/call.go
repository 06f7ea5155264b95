package tensor

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
)

// call is one call into this package. Its methods make nodes, and refuse by a panic that apply recovers.
type call struct {
	op       string
	file     string
	line     int
	operands []*node
}

// newCall finds the closest caller outside this package.
func newCall(op string) *call {
	var pcs [8]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	inside := reflect.TypeFor[call]().PkgPath() + "."
	frame, more := frames.Next()
	for more && strings.HasPrefix(frame.Function, inside) {
		frame, more = frames.Next()
	}
	return &call{op: op, file: frame.File, line: frame.Line}
}

// apply runs the body of the operation op, unless an operand has a fault.
func apply[T array.Element](op string, body func(c *call) *node, operands ...Any) (result Expr[T]) {
	c := newCall(op)
	if err := c.take(operands); err != nil {
		return Expr[T]{&node{err: err}}
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			result.n = &node{err: r}
		default:
			panic(r)
		}
	}()
	return Expr[T]{body(c)}
}

// take sets the operands, and returns the first fault among them.
func (c *call) take(operands []Any) *Error {
	nodes := make([]*node, len(operands))
	for i, x := range operands {
		if x == nil || x.node() == nil {
			return c.errorf("operand %d is an Expr that was never set", i)
		}
		if nodes[i] = x.node(); nodes[i].err != nil {
			return nodes[i].err
		}
	}
	c.operands = nodes
	return nil
}

func anys[T array.Element](exprs []Expr[T]) []Any {
	operands := make([]Any, len(exprs))
	for i, x := range exprs {
		operands[i] = x
	}
	return operands
}

func (c *call) errorf(format string, args ...any) *Error {
	err := &Error{File: c.file, Line: c.line, Op: c.op, Reason: fmt.Sprintf(format, args...)}
	for _, x := range c.operands {
		err.Shapes = append(err.Shapes, slices.Clone(x.shape))
	}
	return err
}

func (c *call) fail(format string, args ...any) { panic(c.errorf(format, args...)) }

// axis checks an axis, and counts a negative one from the end.
func (c *call) axis(axis, rank int) int {
	if axis < -rank || axis >= rank {
		c.fail("there is no axis %d among %d", axis, rank)
	}
	return (axis + rank) % rank
}

// axes is axis for a list, which must name none twice.
func (c *call) axes(axes []int, rank int) []int {
	var checked []int
	for _, axis := range axes {
		axis = c.axis(axis, rank)
		if slices.Contains(checked, axis) {
			c.fail("axis %d is named twice", axis)
		}
		checked = append(checked, axis)
	}
	return checked
}

// count checks a stride, a padding or the like. The upper bound keeps sums and products from overflowing.
func (c *call) count(name string, value, least int) int {
	if value < least || value > math.MaxInt32 {
		c.fail("the %s must be from %d to %d, not %d", name, least, math.MaxInt32, value)
	}
	return value
}

func (c *call) needFloats(x *node) {
	if !x.dtype.IsFloat() {
		c.failOnType(x.dtype)
	}
}

func (c *call) failOnType(dtype array.DType) {
	c.fail("it is not defined for %s; Cast converts elements", dtype.NumpyName())
}
