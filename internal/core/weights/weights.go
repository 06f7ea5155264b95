// Package weights reads and rearranges the constant buffers of a module, with as few copies of their bytes as can be.
package weights

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// On a function, these list the arguments for which every call passes a constant, and a constant that is a parameter.
const constantArgs, parameterArgs = "spvgen.constant_args", "spvgen.parameter_args"

// Movable reports whether a [Layout] can be applied to a constant: its elements are all in the file, and have a usual size.
func Movable(value *ir.DenseAttr) bool {
	return usualSize(value.Type) && int64(len(value.Data)/value.Type.Elem().Bytes()) == value.Type.NumElements() && value.Data != nil
}

func usualSize(t *ir.Type) bool { return slices.Contains([]int{1, 2, 4, 8}, t.Elem().Bytes()) }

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

// IsConstant reports whether the content of a root is known when compiling or loading, so that [Gather] can take it.
func IsConstant(root *ir.Value) bool {
	root, _ = view.Owner(root)
	switch op := root.Op(); {
	case op == nil:
		return marked(root, constantArgs)
	case op.Is(memref.GetGlobal):
		global := memref.GlobalOf(op)
		return valueOf(global) != nil || isPlainParameter(global)
	default:
		return op.Is(request)
	}
}

// MarkConstants notes the arguments of a function for which every call passes a constant global, and those of them that are parameters.
func MarkConstants(fn *ir.Op, constants, parameters []*ir.Value) {
	mark(fn, constantArgs, constants)
	mark(fn, parameterArgs, parameters)
}

func mark(fn *ir.Op, attr string, args []*ir.Value) {
	var positions []int64
	for _, arg := range args {
		positions = append(positions, int64(arg.Index()))
	}
	if fn.SetAttr(attr, nil); len(positions) > 0 {
		fn.SetAttr(attr, ir.Array(ir.I64, positions...))
	}
}

func marked(arg *ir.Value, attr string) bool {
	return slices.Contains(ir.Ints(arg.Block().Parent().Attr(attr)), int64(arg.Index()))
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
