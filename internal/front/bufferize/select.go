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
		switch {
		case op.Is(scf.If) && inKernel(op):
			selectYieldedBuffers(op)
		case op.Is(scf.For, scf.While) && inKernel(op):
			numberCarriedBuffers(op)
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

// numberCarriedBuffers makes a loop that only shuffles memrefs from outside carry their numbers, and select by those.
func numberCarriedBuffers(loop *ir.Op) {
	senders, receivers := []*ir.Op{loop}, slices.Clone(loop.Results())
	for i := range loop.Regions() {
		senders, receivers = append(senders, loop.Body(i).Last()), append(receivers, loop.Body(i).Args()...)
	}
	receivers = slices.DeleteFunc(receivers, func(v *ir.Value) bool { return !v.Type().IsMemRef() })
	var buffers []*ir.Value
	var collect func(v *ir.Value) bool
	collect = func(v *ir.Value) bool {
		switch {
		case !v.Type().IsMemRef() || slices.Contains(receivers, v) || slices.Contains(buffers, v):
			return true
		case !v.DefinedIn(loop):
			buffers = append(buffers, v)
			return true
		}
		choice := v.DefinedBy(arith.Select)
		return choice != nil && collect(choice.Arg(1)) && collect(choice.Arg(2))
	}
	for _, op := range senders {
		if slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return !collect(v) }) {
			return
		}
	}
	for _, v := range receivers {
		b := ir.After(loop)
		if v.Op() == nil {
			b = ir.AtStart(v.Block(), loop.Loc)
		}
		selectByNumber(b, v, buffers)
	}
	for _, op := range senders {
		for i, v := range op.Args() {
			if v.Type().IsMemRef() {
				op.SetArg(i, numberOf(ir.Before(op), v, buffers))
			}
		}
	}
}

// selectByNumber turns the memref v into a position in buffers, and gives its uses the buffer that is there.
func selectByNumber(b *ir.Builder, v *ir.Value, buffers []*ir.Value) {
	t, uses := v.Type(), slices.Collect(v.Uses())
	v.SetType(ir.I32)
	var selected *ir.Value
	for i, buffer := range buffers {
		switch {
		case buffer.Type() != t:
		case selected == nil:
			selected = buffer
		default:
			selected = arith.Choose(b, arith.Compare(b, arith.EQ, v, arith.Int(b, ir.I32, int64(i))), buffer, selected)
		}
	}
	for _, use := range uses {
		use.Set(selected)
	}
}

// numberOf returns the position in buffers of v, which is one of them or selects among them.
func numberOf(b *ir.Builder, v *ir.Value, buffers []*ir.Value) *ir.Value {
	if i := slices.Index(buffers, v); i >= 0 {
		return arith.Int(b, ir.I32, int64(i))
	}
	choice := v.Op()
	return arith.Choose(b, choice.Arg(0), numberOf(b, choice.Arg(1), buffers), numberOf(b, choice.Arg(2), buffers))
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
		if !user.Has(ir.ViewLike) || user.NumResults() > 1 {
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
