package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// branchOnSelectedBuffers removes the choices between memrefs from kernels, which cannot hold a buffer in a variable.
// Each access branches instead:
//
//	%m = arith.select %p, %a, %b
//	%x = memref.load %m[%i]      =>  %x = scf.if %p { memref.load %a[%i] } else { memref.load %b[%i] }
func branchOnSelectedBuffers(fn *ir.Op) {
	for op := range fn.WalkPost() {
		if op.Is(scf.If) && inKernel(op) {
			selectYieldedBuffers(op)
		}
	}
	var choices []*ir.Op
	for op := range fn.Walk() {
		if op.Is(arith.Select) && op.Result(0).Type().IsMemRef() && inKernel(op) {
			choices = append(choices, op)
		}
	}
	for _, op := range slices.Backward(choices) {
		distribute(op)
	}
}

// selectYieldedBuffers turns a result of an scf.if into a select, if it is one of two memrefs from outside.
func selectYieldedBuffers(op *ir.Op) {
	for i, v := range slices.Backward(op.Results()) {
		ends := [...]*ir.Op{op.Body(0).Last(), op.Body(1).Last()}
		x, y := ends[0].Arg(i), ends[1].Arg(i)
		if !v.Type().IsMemRef() || x.DefinedIn(op) || y.DefinedIn(op) {
			continue
		}
		v.ReplaceUses(arith.Choose(ir.Before(op), op.Arg(0), x, y))
		op.RemoveResult(i)
		for _, end := range ends {
			end.SetArgs(slices.Delete(end.Args(), i, i+1)...)
		}
	}
}

// distribute moves a select of memrefs past its users.
func distribute(choice *ir.Op) {
	cond, selected := choice.Arg(0), choice.Result(0)
	for use := range selected.Uses() {
		user := use.Op
		if user.Has(ir.Terminator) || user.Is(arith.Select, scf.For, scf.While) {
			continue
		}
		side := func(operand int) func(*ir.Builder) []*ir.Value {
			return func(b *ir.Builder) []*ir.Value {
				return b.Clone(user, ir.Mapping{selected: choice.Arg(operand)}).Results()
			}
		}
		b := ir.Before(user)
		if !isView(user) {
			user.ReplaceWith(scf.NewIf(b, cond, side(1), side(2)).Results()...)
			continue
		}
		view := arith.Choose(b, cond, side(1)(b)[0], side(2)(b)[0])
		user.ReplaceWith(view)
		distribute(view.Op())
	}
	if choice.Unused() {
		choice.Erase()
	}
}
