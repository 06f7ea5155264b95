package lower

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/ir"
)

// retyping replaces one scalar type by another, in values, constants and the types of symbols.
type retyping struct {
	elem func(t *ir.Type) *ir.Type
	// bits converts a constant. If it is nil, the bits stay.
	bits func(bits uint64) uint64
	// storedOnly limits the change to the elements of tensors and memrefs.
	storedOnly bool
}

func (r retyping) of(t *ir.Type) *ir.Type {
	if t.IsFunc() {
		return ir.FuncType(r.ofAll(t.Inputs()), r.ofAll(t.Outputs()))
	}
	if elem := r.elem(t.Elem()); elem != t.Elem() && (!r.storedOnly || t.IsTensor() || t.IsMemRef()) {
		return t.WithElem(elem)
	}
	return t
}

func (r retyping) ofAll(ts []*ir.Type) []*ir.Type {
	ts = slices.Clone(ts)
	for i, t := range ts {
		ts[i] = r.of(t)
	}
	return ts
}

func (r retyping) apply(root *ir.Op) {
	for op := range root.Walk() {
		if op.Is(funcs.Func) && op.Body(0) != nil {
			funcs.KeepSourceType(op)
		}
		for _, v := range op.Results() {
			v.SetType(r.of(v.Type()))
		}
		for _, region := range op.Regions() {
			for _, block := range region.Blocks() {
				for _, v := range block.Args() {
					v.SetType(r.of(v.Type()))
				}
			}
		}
		for _, attr := range op.Attrs() {
			switch attr.Name {
			case "value", "initial_value", "type", "function_type":
				if changed := r.attr(attr.Value); changed != attr.Value {
					op.SetAttr(attr.Name, changed)
				}
			}
		}
	}
}

func (r retyping) attr(a ir.Attr) ir.Attr {
	switch a := a.(type) {
	case *ir.Type:
		return r.of(a)
	case ir.ScalarAttr:
		if t := r.of(a.Type); t != a.Type && r.bits != nil {
			return ir.ScalarAttr{Type: t, Bits: r.bits(a.Bits)}
		}
		return ir.ScalarAttr{Type: r.of(a.Type), Bits: a.Bits}
	case *ir.DenseAttr:
		t := r.of(a.Type)
		if t == a.Type {
			return a
		}
		if r.bits == nil || a.Data == nil {
			same := *a
			same.Type = t
			return &same
		}
		elems := make([]uint64, len(a.Data)/a.Type.Elem().Bytes())
		for i := range elems {
			elems[i] = r.bits(a.At(i).Bits)
		}
		return ir.Dense(t, elems...)
	}
	return a
}
