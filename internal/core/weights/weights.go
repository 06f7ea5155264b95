// Package weights reads and rearranges the constant buffers of a module, with as few copies of their bytes as can be.
package weights

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// constantArgs, on a function, lists the arguments for which every call passes a constant.
const constantArgs = "spvgen.constant_args"

// Movable reports whether a [Layout] can be applied to a constant: its elements are all in the file, and have a usual size.
func Movable(value *ir.DenseAttr) bool {
	size := value.Type.Elem().Bytes()
	return slices.Contains([]int{1, 2, 4, 8}, size) && int64(len(value.Data)/size) == value.Type.NumElements() && value.Data != nil
}

// valueOf returns the content of a memref.global, or nil if that may change or is not in the file.
func valueOf(global *ir.Op) *ir.DenseAttr {
	if global == nil || global.Attr("constant") == nil {
		return nil
	}
	value, ok := global.Attr("initial_value").(*ir.DenseAttr)
	if !ok || !Movable(value) {
		return nil
	}
	return value
}

// IsConstant reports whether the content of a root is known when compiling, so that [Gather] can take it.
func IsConstant(root *ir.Value) bool {
	root, _ = view.Owner(root)
	switch op := root.Op(); {
	case op == nil:
		return slices.Contains(ir.Ints(root.Block().Parent().Attr(constantArgs)), int64(root.Index()))
	case op.Is(memref.GetGlobal):
		return valueOf(memref.GlobalOf(op)) != nil
	default:
		return op.Is(request)
	}
}

// MarkConstants notes the arguments of a function for which every call passes a constant global.
func MarkConstants(fn *ir.Op, args []*ir.Value) {
	var positions []int64
	for _, arg := range args {
		positions = append(positions, int64(arg.Index()))
	}
	if fn.SetAttr(constantArgs, nil); len(positions) > 0 {
		fn.SetAttr(constantArgs, ir.Array(ir.I64, positions...))
	}
}

// request stands for a rearranged constant until [Settle] makes it. It never outlasts a pass.
var request = &ir.OpDef{Name: "spvgen.gather", Traits: ir.NoEffects}

// Gather returns a new constant root of shape l.Sizes, with the elements of a constant root that l picks.
// It changes nothing outside the root's function, and copies nothing yet: the pass must end with [Settle].
func Gather(b *ir.Builder, root *ir.Value, l Layout) *ir.Value {
	root, offset := view.Owner(root)
	return b.New(request, []*ir.Type{ir.MemRefType(root.Type().Elem(), l.Sizes...)}, root).
		SetAttr("offset", ir.IntAttr(ir.I64, l.Offset+offset)).SetAttr("strides", ir.Array(ir.I64, l.Strides...)).Result(0)
}

func layoutOf(op *ir.Op) Layout {
	return Layout{op.IntAttr("offset"), op.Result(0).Type().Shape(), ir.Ints(op.Attr("strides"))}
}
