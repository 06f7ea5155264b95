package memref

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// Cast changes what a type says about a memref, and not the memref.
var Cast = ir.Define(ir.OpDef{
	Name:     "memref.cast",
	Operands: "source:memref",
	Results:  "dest:memref",
	Traits:   ir.NoEffects | ir.ViewLike,
	Syntax:   "{source} {attrs} : {type source} to {type dest}",
	Fold:     shaped.FoldCast,
	Check: func(op *ir.Op) error {
		if from, to := op.Arg(0).Type(), op.Result(0).Type(); !CanCast(from, to) {
			return fmt.Errorf("cannot turn %v into %v", from, to)
		}
		return nil
	},
})

// CanCast reports whether one memref may have both types.
func CanCast(t, u *ir.Type) bool {
	if !shaped.Compatible(t, u) || t.Space() != u.Space() {
		return false
	}
	if t.IsUnranked() || u.IsUnranked() || t.Layout() == u.Layout() {
		return true
	}
	strides, offset, ok := t.Strides()
	otherStrides, otherOffset, otherOK := u.Strides()
	if !ok || !otherOK || !shaped.Agree(offset, otherOffset) {
		return false
	}
	for dim, stride := range strides {
		if t.Shape()[dim] != 1 && u.Shape()[dim] != 1 && !shaped.Agree(stride, otherStrides[dim]) {
			return false
		}
	}
	return true
}

// MemorySpaceCast changes the memory space in a type.
var MemorySpaceCast = ir.Define(ir.OpDef{
	Name:     "memref.memory_space_cast",
	Operands: "source:memref",
	Results:  "dest:memref",
	Traits:   ir.NoEffects | ir.ViewLike,
	Syntax:   "{source} {attrs} : {type source} to {type dest}",
	Fold:     shaped.FoldCast,
	Check: func(op *ir.Op) error {
		if from, to := op.Arg(0).Type(), op.Result(0).Type(); from.WithSpace(to.Space()) != to {
			return fmt.Errorf("cannot turn %v into %v", from, to)
		}
		return nil
	},
})

// AssumeAlignment returns its operand, whose address it promises to be aligned.
var AssumeAlignment = ir.Define(ir.OpDef{
	Name:     "memref.assume_alignment",
	Operands: "memref:memref",
	Results:  "result:same(memref)",
	Traits:   ir.NoEffects | ir.ViewLike,
	Syntax:   "{memref}, {int alignment i32} {attrs} : {type memref}",
	Fold:     func(op *ir.Op) *ir.Value { return op.Arg(0) },
})

// SubView is a slice of a memref; see [shaped.SliceOf].
var SubView = ir.Define(ir.OpDef{
	Name:     "memref.subview",
	Operands: "source:memref" + shaped.SliceOperands,
	Results:  "result:memref",
	Traits:   ir.NoEffects | ir.ViewLike,
	Syntax:   "{source}" + shaped.SliceSyntax + " {attrs} : {type source} to {type result}",
	Check: func(op *ir.Op) error {
		s, from, to := shaped.SliceOf(op), op.Arg(0).Type(), op.Result(0).Type()
		if err := s.Check(from, to); err != nil {
			return err
		}
		if _, _, ok := from.Strides(); !ok {
			return fmt.Errorf("needs a strided memref, not %v", from)
		}
		return checkResult(op, SubViewType(from, s, to.Shape()))
	},
	Fold: func(op *ir.Op) *ir.Value {
		if t := op.Arg(0).Type(); t == op.Result(0).Type() && shaped.SliceOf(op).Covers(t) {
			return op.Arg(0)
		}
		return nil
	},
})

func checkResult(op *ir.Op, want *ir.Type) error {
	if t := op.Result(0).Type(); t.IsUnranked() || !CanCast(t, want) {
		return fmt.Errorf("gives %v, not %v", want, t)
	}
	return nil
}

// SubViewType returns the type of slice s of a memref of type t. Its shape is that of s, less any sizes of 1.
func SubViewType(t *ir.Type, s shaped.Slice, shape []int64) *ir.Type {
	strides, offset, _ := t.Strides()
	for dim, stride := range strides {
		offset = shaped.Add(offset, shaped.Mul(stride, s.Offsets[dim].Static))
	}
	var kept []int64
	for _, dim := range s.Kept(shape) {
		kept = append(kept, shaped.Mul(strides[dim], s.Strides[dim].Static))
	}
	return t.WithShape(shape...).WithLayout(ir.Strided(kept, offset))
}

// NewSubView returns slice s of m. Its shape is that of s, less any sizes of 1.
func NewSubView(b *ir.Builder, m *ir.Value, s shaped.Slice, shape []int64) *ir.Value {
	return s.New(b, SubView, []*ir.Type{SubViewType(m.Type(), s, shape)}, m).Result(0)
}

// ReinterpretCast views the buffer of a memref with a new offset, sizes and strides; see [shaped.SliceOf].
var ReinterpretCast = ir.Define(ir.OpDef{
	Name:     "memref.reinterpret_cast",
	Operands: "source:memref" + shaped.SliceOperands,
	Results:  "result:memref",
	Traits:   ir.NoEffects | ir.ViewLike,
	Syntax: "{source} to offset: {mixed offsets static_offsets}, sizes: {mixed sizes static_sizes}, " +
		"strides: {mixed strides static_strides} {attrs} : {type source} to {type result}",
	Check: func(op *ir.Op) error {
		s := shaped.SliceOf(op)
		if len(s.Offsets) != 1 || len(s.Sizes) != len(s.Strides) {
			return fmt.Errorf("needs one offset, and a stride for each size")
		}
		if slices.ContainsFunc(s.Shape(), func(n int64) bool { return n < 0 && n != ir.Dynamic }) {
			return fmt.Errorf("has a negative size")
		}
		strides, _ := shaped.Split(s.Strides)
		return checkResult(op, op.Arg(0).Type().WithShape(s.Shape()...).WithLayout(ir.Strided(strides, s.Offsets[0].Static)))
	},
})

// CollapseShape joins dimensions, and ExpandShape splits them; see [shaped.Groups].
var (
	CollapseShape = shaped.DefineCollapse("memref")
	ExpandShape   = shaped.DefineExpand(Dim)
)

// Transpose permutes the dimensions of a memref.
var Transpose = ir.Define(ir.OpDef{
	Name:     "memref.transpose",
	Operands: "in:memref",
	Results:  "result:memref",
	Traits:   ir.NoEffects | ir.ViewLike,
	Syntax:   "{in} {permutation} {attrs} : {type in} to {type result}",
	Fields:   map[string]ir.Field{"permutation": {Attrs: []string{"permutation"}, Parse: parsePermutation, Print: printPermutation}},
	Check: func(op *ir.Op) error {
		t, m := op.Arg(0).Type(), op.Attr("permutation").(*ir.AffineMap)
		order, ok := m.Projected()
		strides, offset, strided := t.Strides()
		if !ok || !strided || m.Dims != t.Rank() || len(slices.Compact(slices.Sorted(slices.Values(order)))) != t.Rank() {
			return fmt.Errorf("needs a permutation of the dimensions of a strided memref")
		}
		var shape, steps []int64
		for _, dim := range order {
			shape, steps = append(shape, t.Shape()[dim]), append(steps, strides[dim])
		}
		return checkResult(op, t.WithShape(shape...).WithLayout(ir.Strided(steps, offset)))
	},
})

func parsePermutation(p *ir.Parser, op *ir.Op) {
	var names []string
	var order []int
	p.List("(", ")", func() { names = append(names, p.Word()) })
	p.Expect("->")
	p.List("(", ")", func() { order = append(order, p.OneOf(names...)) })
	op.SetAttr("permutation", ir.Projection(len(names), order...))
}

func printPermutation(p *ir.Printer, op *ir.Op) {
	text := op.Attr("permutation").String()
	p.Printf("%s", text[len("affine_map<"):len(text)-1])
}

// View sees a buffer of bytes, from an offset on, as a memref of another type.
var View = ir.Define(ir.OpDef{
	Name:     "memref.view",
	Operands: "source:memref byte_shift:index sizes:index...",
	Results:  "result:memref",
	Traits:   ir.NoEffects | ir.ViewLike,
	Syntax:   "{source}[{byte_shift}][{sizes}] {attrs} : {type source} to {type result}",
	Check: func(op *ir.Op) error {
		from, to := op.Arg(0).Type(), op.Result(0).Type()
		if from.Rank() != 1 || from.Elem() != ir.I8 || from.Space() != to.Space() || !isRowMajor(from) || !isRowMajor(to) {
			return fmt.Errorf("needs a flat buffer of i8, and a result without a layout in the same memory space")
		}
		return shaped.CheckDynamicSizes(to, op.NumArgs()-2)
	},
})

// Reshape gives a row-major memref the sizes that another holds.
var Reshape = ir.Define(ir.OpDef{
	Name:     "memref.reshape",
	Operands: "source:memref shape:memref",
	Results:  "result:memref",
	Traits:   ir.ReadOnly | ir.ViewLike,
	Syntax:   "{source}({shape}) {attrs} : {functype}",
	Check: func(op *ir.Op) error {
		if op.Arg(0).Type().Layout() != nil || op.Result(0).Type().Layout() != nil {
			return fmt.Errorf("needs memrefs without a layout")
		}
		return shaped.CheckReshapeBy(op)
	},
})

// isRowMajor reports whether a memref of type t is known to have offset 0 and the strides that it would have without a layout.
func isRowMajor(t *ir.Type) bool {
	if t.Layout() == nil {
		return !t.IsUnranked()
	}
	strides, offset, ok := t.Strides()
	plain, _, _ := t.WithLayout(nil).Strides()
	return ok && offset == 0 && slices.Equal(strides, plain) && !slices.Contains(strides, ir.Dynamic)
}
