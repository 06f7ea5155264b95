package weights

import (
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// ParametersAttr, on a module, is a dictionary with the type of each named parameter. A dense_resource of that name, whose data
// is not in the file, is bound when the program is loaded. A mutable global of that name, with no value, is state that programs share.
const ParametersAttr = "spvgen.parameters"

// These, on the global of a parameter, are the rest of the layout that its type gives the sizes of.
const offsetAttr, stridesAttr = "spvgen.offset", "spvgen.strides"

// Declaration returns the name and the type of the parameter that a memref.global is, or a nil type.
func Declaration(global *ir.Op) (name string, t *ir.Type) {
	if global == nil || global.Parent() == nil {
		return "", nil
	}
	declared, ok := global.Parent().Attr(ParametersAttr).(*ir.DictAttr)
	if !ok {
		return "", nil
	}
	switch value, isDense := global.Attr("initial_value").(*ir.DenseAttr); {
	case global.Attr("constant") == nil && !isDense:
		name = global.StringAttr("sym_name")
	case global.Attr("constant") != nil && isDense && value.Data == nil && value.Resource != "":
		name = value.Resource
	default:
		return "", nil
	}
	t, _ = declared.Get(name).(*ir.Type)
	return name, t
}

// isPlainParameter reports whether a global is a constant parameter that may yet be rearranged.
func isPlainParameter(global *ir.Op) bool {
	_, declared := Declaration(global)
	return declared != nil && usualSize(declared) && global.Attr("constant") != nil && global.Attr(stridesAttr) == nil &&
		declared.IsStatic() && declared.NumElements() == global.Attr("type").(*ir.Type).NumElements()
}

// IsParameter reports whether a root that [IsConstant] is known only when the program is loaded.
func IsParameter(root *ir.Value) bool {
	root, _ = view.Owner(root)
	if root.Op() == nil {
		return marked(root, parameterArgs)
	}
	return root.Op().Is(memref.GetGlobal) && isPlainParameter(memref.GlobalOf(root.Op()))
}

// IsParameter reports whether v gets a constant parameter that may yet be rearranged.
func (t Table) IsParameter(v *ir.Value) bool { return isPlainParameter(t.Global(v)) }

// rearrangeAtLoad leaves a layout to the loader. The global has the type of its result already.
func rearrangeAtLoad(global *ir.Op, l Layout) {
	old := global.Attr("initial_value").(*ir.DenseAttr)
	global.SetAttr("initial_value", &ir.DenseAttr{Type: old.Type.WithShape(l.Sizes...), Resource: old.Resource}).
		SetAttr(offsetAttr, ir.IntAttr(ir.I64, l.Offset)).SetAttr(stridesAttr, ir.Array(ir.I64, l.Strides...))
}

// LayoutAtLoad returns how the global of a parameter is made from it, or nil if it is a plain copy.
func LayoutAtLoad(global *ir.Op) *Layout {
	if global.Attr(stridesAttr) == nil {
		return nil
	}
	return &Layout{global.IntAttr(offsetAttr), global.Attr("type").(*ir.Type).Shape(), ir.Ints(global.Attr(stridesAttr))}
}
