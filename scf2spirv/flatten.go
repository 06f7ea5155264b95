package scf2spirv

import (
	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// flatten makes every buffer an argument or an alloca of rank 1, and every access use it directly.
func flatten(fn *ir.Op) {
	body := fn.Body(0)
	args, shared, _ := gpu.Params(fn)
	for len(body.Args()) > len(args) {
		buffer := body.Arg(len(body.Args()) - 1)
		t := buffer.Type().WithSpace(nil)
		if buffer.Index() < len(args)+len(shared) {
			t = t.WithSpace(gpu.WorkgroupSpace)
		}
		buffer.ReplaceUses(memref.NewAlloca(ir.AtStart(body, fn.Loc), t))
		body.RemoveArg(buffer.Index())
	}
	b := formula.In(fn)
	for _, arg := range args {
		if arg.Type().IsMemRef() {
			flattenRoot(b, arg)
		}
	}
	for op := range fn.Walk() {
		if op.Is(memref.Alloca) {
			if !op.Result(0).Type().IsStatic() {
				panic(op.Errorf("needs a size that is known at compile time in a kernel"))
			}
			flattenRoot(b, op.Result(0))
		}
	}
}

func flattenRoot(b *formula.Builder, root *ir.Value) {
	redirect(b, root, root)
	root.SetType(root.Type().WithShape(root.Type().NumElements()))
}

// redirect makes the accesses through view go to root.
func redirect(b *formula.Builder, view, root *ir.Value) {
	for use := range view.Uses() {
		op := use.Op
		switch {
		case op.Is(memref.Cast, memref.ReinterpretCast, memref.MemorySpaceCast):
			redirect(b, op.Result(0), root)
			op.Erase()
		case op.Has(ir.Indexed):
			strides, offset, ok := view.Type().Strides()
			b.Before(op)
			index := b.Const(ir.Index, offset)
			for i, stride := range strides {
				ok = ok && stride != ir.Dynamic
				index = b.Of(op.Arg(use.Index + 1 + i)).Mul(stride).Add(index)
			}
			if !ok || offset == ir.Dynamic {
				panic(op.Errorf("needs a buffer whose strides and offset are known in a kernel, not %v", view.Type()))
			}
			op.SetArgs(append(op.Args()[:use.Index], root, index.Value)...)
		default:
			panic(op.Errorf("cannot take a buffer in a kernel"))
		}
	}
}
