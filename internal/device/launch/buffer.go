package launch

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// Len returns the number of elements of the memref v.
func (m Math) Len(v *ir.Value) *ir.Value {
	if t := v.Type(); t.IsStatic() {
		return m.Const(t.NumElements())
	}
	sizes := make([]*ir.Value, v.Type().Rank())
	for d := range sizes {
		sizes[d] = memref.Size(m.Builder, v, d)
	}
	return m.Mul(sizes...)
}

// Flat returns a view of rank 1 that covers root.
func (m Math) Flat(root *ir.Value) *ir.Value {
	t := root.Type()
	if t.Rank() == 1 && t.Layout() == nil || view.IsWindow(root) {
		return root
	}
	flat := view.View{Root: root, Sizes: []linear.Expr{linear.Atom(m.Len(root))}, Strides: []linear.Expr{linear.Const(1)}}
	return flat.Emit(m.Builder, t.WithShape(t.NumElements()))
}

// Windows returns the most bytes that a window of a buffer can have on t, and the number that divides its offset.
func Windows(t *target.Target) (limit, alignment int64) {
	alignment = int64(max(t.OffsetAlignment, program.Padding))
	return t.MaxBindingBytes / alignment * alignment, alignment
}

// TexelViews returns how many texel views a kernel should have at most.
func TexelViews(t *target.Target) int {
	switch t.TexelReads {
	case target.TexelUniform:
		return t.MaxUniformTexelBuffers
	case target.TexelStorage:
		return t.MaxStorageTexelBuffers
	}
	return 0
}

// FlatType returns the type of a buffer of n elements, and its dynamic sizes.
func FlatType(elem *ir.Type, n *ir.Value) (*ir.Type, []*ir.Value) {
	if size, ok := n.ConstantInt(); ok {
		return ir.MemRefType(elem, size), nil
	}
	return ir.MemRefType(elem, ir.Dynamic), []*ir.Value{n}
}

// Alloc returns a new buffer of n elements.
func (m Math) Alloc(elem *ir.Type, n *ir.Value) *ir.Value {
	t, sizes := FlatType(elem, n)
	return memref.NewAlloc(m.Builder, t, sizes...)
}

// Access is a memref operand through which a kernel reads or writes. The next operand is the index.
type Access struct {
	Op      *ir.Op
	Operand int
}

// Root returns the buffer that is accessed.
func (a Access) Root() *ir.Value { return view.Root(a.Op.Arg(a.Operand)) }

// Index returns the position of the first element that is accessed.
func (a Access) Index() *ir.Value {
	if a.Op.Arg(a.Operand).Type().Rank() == 0 {
		return Math{ir.Before(a.Op)}.Const(0)
	}
	return a.Op.Arg(a.Operand + 1)
}

// Redirect makes the access go to element index of a flat buffer.
func (a Access) Redirect(buffer, index *ir.Value) {
	args := a.Op.Args()
	rest := args[a.Operand+1+args[a.Operand].Type().Rank():]
	a.Op.SetArgs(append(args[:a.Operand:a.Operand], buffer, index)...)
	a.Op.AddArgs(rest...)
}

// Accesses returns the loads, stores and atomics under op.
func Accesses(op *ir.Op) []Access {
	var all []Access
	for inner := range op.Walk() {
		if inner.Has(ir.NoEffects) {
			continue
		}
		for i := range inner.NumArgs() {
			if inner.Arg(i).Type().IsMemRef() {
				all = append(all, Access{inner, i})
			}
		}
	}
	return all
}
