package view

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// rootAttr marks a view that counts as a root of its own.
const rootAttr = "spvgen.root"

// Window returns a root of rank 1 that stands for size elements of a static root, from offset on.
// A kernel that uses it binds only that range, so the offset must be aligned for the target.
func Window(b *ir.Builder, root *ir.Value, offset, size int64) *ir.Value {
	root, base := Owner(root)
	flat := flatten(b, ofRoot(b, root))
	// The offset is not in the type, so that the kernels for two windows can be the same.
	t := flat.Type().WithShape(size).WithLayout(ir.Strided([]int64{1}, ir.Dynamic))
	return b.NewGrouped(memref.SubView, []*ir.Type{t}, []*ir.Value{flat}, []*ir.Value{arith.Idx(b, base+offset)}, nil, nil).
		SetAttr("static_offsets", ir.Array(ir.I64, ir.Dynamic)).SetAttr("static_sizes", ir.Array(ir.I64, size)).
		SetAttr("static_strides", ir.Array(ir.I64, 1)).SetAttr(rootAttr, ir.UnitAttr{}).Result(0)
}

// IsWindow reports whether v was made by [Window].
func IsWindow(v *ir.Value) bool { return v.Op().Is(memref.SubView) && v.Op().Attr(rootAttr) != nil }

// Owner returns the root that a window lies in, and its offset there. Any other root is its own owner.
func Owner(root *ir.Value) (owner *ir.Value, offset int64) {
	if !IsWindow(root) {
		return root, 0
	}
	offset, _ = root.Op().Arg(1).ConstantInt()
	return Root(root.Op().Arg(0)), offset
}

// Sized returns a root that stands for all of buffer, and whose dynamic sizes are known to be the given ones, as those of
// an allocation are. It carries that knowledge into a function that gets the allocation as an argument.
func Sized(b *ir.Builder, buffer *ir.Value, dynamic []*ir.Value) *ir.Value {
	sizes := sizesOf(b, buffer, dynamic)
	sized := View{Root: buffer, Sizes: sizes, Strides: rowMajor(b, sizes, linear.Const(1))}.Emit(b, buffer.Type())
	return sized.Op().SetAttr(rootAttr, ir.UnitAttr{}).Result(0)
}

// IsSized reports whether v was made by [Sized].
func IsSized(v *ir.Value) bool {
	return v.Op().Is(memref.ReinterpretCast) && v.Op().Attr(rootAttr) != nil
}
