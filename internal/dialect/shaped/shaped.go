// Package shaped holds what the ops on tensors and on memrefs have in common: sizes, slices and reshapes.
package shaped

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// Mixed is an index that is either a constant or a value. With a value, Static is [ir.Dynamic].
type Mixed struct {
	Static int64
	Value  *ir.Value
}

// Static returns the constant n.
func Static(n int64) Mixed { return Mixed{Static: n} }

// Statics returns the constants ns.
func Statics(ns ...int64) []Mixed { return Join(ns, nil) }

// Dynamic returns v, even if it is a constant.
func Dynamic(v *ir.Value) Mixed { return Mixed{ir.Dynamic, v} }

// Of returns v, or the constant that defines it.
func Of(v *ir.Value) Mixed {
	if n, ok := v.ConstantInt(); ok && n != ir.Dynamic {
		return Static(n)
	}
	return Dynamic(v)
}

// Emit returns m as a value.
func (m Mixed) Emit(b *ir.Builder) *ir.Value {
	if m.Value != nil {
		return m.Value
	}
	return arith.Idx(b, m.Static)
}

// Join gives each Dynamic entry of static the next of values.
func Join(static []int64, values []*ir.Value) []Mixed {
	list := make([]Mixed, len(static))
	for i, n := range static {
		if list[i].Static = n; n == ir.Dynamic {
			list[i].Value, values = values[0], values[1:]
		}
	}
	return list
}

// Split is the inverse of [Join].
func Split(list []Mixed) (static []int64, values []*ir.Value) {
	for _, m := range list {
		static = append(static, m.Static)
		if m.Value != nil {
			values = append(values, m.Value)
		}
	}
	return static, values
}

// List returns the entries of op's array attribute attr, with the operands of group for the dynamic ones.
func List(op *ir.Op, group, attr string) []Mixed {
	return Join(ir.Ints(op.Attr(attr)), op.Group(group))
}

// CountDynamic returns how many of sizes are Dynamic.
func CountDynamic(sizes []int64) (n int) {
	for _, size := range sizes {
		if size == ir.Dynamic {
			n++
		}
	}
	return n
}

// Mul multiplies sizes or strides, either of which may be Dynamic.
func Mul(x, y int64) int64 {
	switch {
	case x == 0 || y == 0:
		return 0
	case x == ir.Dynamic || y == ir.Dynamic:
		return ir.Dynamic
	}
	return x * y
}

// Add adds sizes or offsets, either of which may be Dynamic.
func Add(x, y int64) int64 {
	if x == ir.Dynamic || y == ir.Dynamic {
		return ir.Dynamic
	}
	return x + y
}

// Agree reports whether two sizes may be equal at run time.
func Agree(x, y int64) bool { return x == y || x == ir.Dynamic || y == ir.Dynamic }

// Compatible reports whether two shaped types may have the same elements and shape at run time.
func Compatible(t, u *ir.Type) bool {
	return t.Elem() == u.Elem() && (t.IsUnranked() || u.IsUnranked() || slices.EqualFunc(t.Shape(), u.Shape(), Agree))
}

// CheckIndices verifies that n indices name one element of a value of type t.
func CheckIndices(t *ir.Type, n int) error {
	if t.IsUnranked() || t.Rank() != n {
		return fmt.Errorf("has %d indices for %v", n, t)
	}
	return nil
}

// CheckDynamicSizes verifies that n values give the sizes that t lacks.
func CheckDynamicSizes(t *ir.Type, n int) error {
	if t.IsUnranked() || CountDynamic(t.Shape()) != n {
		return fmt.Errorf("has %d dynamic sizes for %v", n, t)
	}
	return nil
}

// CheckDim is the Check of tensor.dim and memref.dim.
func CheckDim(op *ir.Op) error {
	if t := op.Arg(0).Type(); !t.IsUnranked() && t.Rank() == 0 {
		return fmt.Errorf("needs a rank above 0, not %v", t)
	}
	return nil
}

// FoldCast folds a tensor.cast or memref.cast that, with those before it, leads back to the same type.
func FoldCast(op *ir.Op) *ir.Value {
	for cast := op; cast != nil; cast = cast.Arg(0).DefinedBy(op.Def) {
		if cast.Arg(0).Type() == op.Result(0).Type() {
			return cast.Arg(0)
		}
	}
	return nil
}

// Size returns size dim of v: a constant if it is static, and else the result of a new op of def.
func Size(b *ir.Builder, def *ir.OpDef, v *ir.Value, dim int) *ir.Value {
	if n := v.Type().Shape()[dim]; n != ir.Dynamic {
		return arith.Idx(b, n)
	}
	return b.Value(def, ir.Index, v, arith.Idx(b, int64(dim)))
}

// Sizes returns all sizes of v, with new ops of def for the dynamic ones.
func Sizes(b *ir.Builder, def *ir.OpDef, v *ir.Value) []Mixed {
	var values []*ir.Value
	for dim, n := range v.Type().Shape() {
		if n == ir.Dynamic {
			values = append(values, Size(b, def, v, dim))
		}
	}
	return Join(v.Type().Shape(), values)
}

// CheckBody verifies that a block takes args, and ends in an op called terminator whose operands have the types yields.
func CheckBody(block *ir.Block, args []*ir.Type, terminator string, yields []*ir.Type) error {
	if block == nil {
		return fmt.Errorf("needs a body")
	}
	if got := ir.TypesOf(block.Args()); !slices.Equal(got, args) {
		return fmt.Errorf("needs a body that takes %v, not %v", args, got)
	}
	last := block.Last()
	if last.Name() != terminator {
		return last.Errorf("cannot end a region of '%s', which needs '%s'", block.Parent().Name(), terminator)
	}
	if got := ir.TypesOf(last.Args()); !slices.Equal(got, yields) {
		return last.Errorf("gives %v, but the '%s' around it needs %v", got, block.Parent().Name(), yields)
	}
	return nil
}

// IndexTypes returns n times the type index.
func IndexTypes(n int) []*ir.Type { return slices.Repeat([]*ir.Type{ir.Index}, n) }

// SizeOf is [Size] for a value that may be a tensor or a memref.
func SizeOf(b *ir.Builder, v *ir.Value, dim int) *ir.Value {
	if v.Type().IsTensor() {
		return Size(b, ir.LookupOp("tensor.dim"), v, dim)
	}
	return Size(b, ir.LookupOp("memref.dim"), v, dim)
}

// CastTo returns the tensor or memref v with a type that states other sizes.
func CastTo(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case v.Type() == t:
		return v
	case t.IsTensor():
		return b.Value(ir.LookupOp("tensor.cast"), t, v)
	}
	return b.Value(ir.LookupOp("memref.cast"), t, v)
}

// Written returns the tensor or memref that holds the one output of op: its result, or else its last operand.
func Written(op *ir.Op) *ir.Value {
	if op.NumResults() > 0 {
		return op.Result(0)
	}
	return op.Arg(op.NumArgs() - 1)
}
