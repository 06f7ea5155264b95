package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/mlprogram"
	"github.com/spvgen/spvgen/ir"
)

// Parameter returns a constant that the program knows only by name and type.
// Its elements are bound when the program is loaded, by a driver.Parameters.
func Parameter[T array.Element](name string, shape ...int) Expr[T] {
	return apply[T]("Parameter", func(c *call) *node { return c.parameter(name, array.DTypeOf[T](), shape) })
}

// State returns the value that a tensor on the device has when a call starts. That is zeros at first, and then what [Function.Sets]
// last gave it. Functions that one driver.Parameters has loaded share the states that have one name.
func State[T array.Element](name string, shape ...int) Expr[T] {
	return apply[T]("State", func(c *call) *node {
		x := c.named(name, array.DTypeOf[T](), shape, func(b *ir.Builder, t *ir.Type) *ir.Value {
			return b.New(mlprogram.GlobalLoad, []*ir.Type{t}).SetAttr("global", ir.SymbolAttr{Name: name}).Result(0)
		})
		if name == entryName {
			c.fail("%q is the name of the function", name)
		}
		x.isState = true
		return x
	})
}

func (c *call) parameter(name string, dtype array.DType, shape []int) *node {
	return c.named(name, dtype, shape, func(b *ir.Builder, t *ir.Type) *ir.Value {
		return arith.Const(b, &ir.DenseAttr{Type: t, Resource: name})
	})
}

func (c *call) named(name string, dtype array.DType, shape []int, get func(*ir.Builder, *ir.Type) *ir.Value) *node {
	if name == "" || slices.Contains(shape, Dynamic) {
		c.fail("it needs a name and a static shape, not %q and %s", name, formatShape(shape))
	}
	shape = slices.Clone(shape)
	x := c.node(dtype, shape, func(b *ir.Builder, _ []*ir.Value) *ir.Value { return get(b, tensorType(dtype, shape)) })
	x.name = name
	return x
}
