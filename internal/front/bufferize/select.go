package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// branchOnSelectedBuffers removes the choices between memrefs from kernels, which cannot hold a buffer in a variable.
// Each access branches instead. Strided views must have been split, so that only roots are chosen.
//
//	%m = arith.select %p, %a, %b
//	%x = memref.load %m[%i]      =>  %x = scf.if %p { memref.load %a[%i] } else { memref.load %b[%i] }
func branchOnSelectedBuffers(fn *ir.Op) {
	for op := range fn.WalkPost() {
		if !op.Is(scf.If, scf.For, scf.While) || !inKernel(op) {
			continue
		}
		if op.Is(scf.If) {
			selectYieldedBuffers(op)
		}
		numberCarriedBuffers(op)
	}
	choices := choicesIn(fn)
	if len(choices) == 0 {
		return
	}
	numbers := numbering{of: ir.Mapping{}, among: map[*ir.Value][]*ir.Value{}}
	for _, op := range choices {
		numbers.add(op)
	}
	numbers.rebuild()
	for op := range fn.WalkPost() {
		// Its accesses have one memref each, while the op would be copied for every combination.
		if _, ok := linalg.AsStructured(op); ok && len(slices.DeleteFunc(op.Args(), isFixed)) > 2 {
			linalg.LowerToLoops(op)
		}
	}
	rewrite.RemoveDead(fn)
	for _, op := range slices.Backward(choicesIn(fn)) {
		distribute(op)
	}
}

func isChoice(op *ir.Op) bool {
	return op.Is(arith.Select) && op.Result(0).Type().IsMemRef() && inKernel(op)
}

func isFixed(v *ir.Value) bool { return !isChoice(view.Root(v).Op()) }

func choicesIn(fn *ir.Op) (choices []*ir.Op) {
	for op := range fn.Walk() {
		if isChoice(op) {
			choices = append(choices, op)
		}
	}
	return choices
}

// numbering replaces selects of selects, which may have exponentially many paths to a few memrefs, by a select of numbers.
type numbering struct {
	buffers []*ir.Value
	nested  []*ir.Op
	// of has the position in buffers that a memref has at run time, and among the buffers that it may be.
	of    ir.Mapping
	among map[*ir.Value][]*ir.Value
}

func (n *numbering) add(choice *ir.Op) {
	b, result := ir.Before(choice), choice.Result(0)
	var numbers []*ir.Value
	for _, v := range choice.Args()[1:] {
		number, among := n.of[v], n.among[v]
		if number == nil {
			if !slices.Contains(n.buffers, v) {
				n.buffers = append(n.buffers, v)
			}
			number, among = n.constant(b, v), []*ir.Value{v}
		}
		numbers = append(numbers, number)
		for _, buffer := range among {
			if !slices.Contains(n.among[result], buffer) {
				n.among[result] = append(n.among[result], buffer)
			}
		}
	}
	if n.of[choice.Arg(1)] != nil || n.of[choice.Arg(2)] != nil {
		n.nested = append(n.nested, choice)
	}
	n.of[result] = arith.Choose(b, choice.Arg(0), numbers[0], numbers[1])
}

func (n *numbering) constant(b *ir.Builder, buffer *ir.Value) *ir.Value {
	return arith.Int(b, ir.I32, int64(slices.Index(n.buffers, buffer)))
}

// rebuild makes each nested select that something else uses ask for one buffer after another.
func (n *numbering) rebuild() {
	for _, choice := range slices.Backward(n.nested) {
		b, result := ir.Before(choice), choice.Result(0)
		if result.Unused() {
			choice.Erase()
			continue
		}
		selected := n.among[result][0]
		for _, buffer := range n.among[result][1:] {
			selected = arith.Choose(b, arith.Compare(b, arith.EQ, n.of[result], n.constant(b, buffer)), buffer, selected)
		}
		choice.ReplaceWith(selected)
	}
}

// selectYieldedBuffers turns a result of an scf.if into a select, if it is one of two memrefs from outside.
func selectYieldedBuffers(op *ir.Op) {
	for i, v := range slices.Backward(op.Results()) {
		ends := [...]*ir.Op{op.Body(0).Last(), op.Body(1).Last()}
		x, y := ends[0].Arg(i), ends[1].Arg(i)
		if !v.Type().IsMemRef() || !moveOut(x, op) || !moveOut(y, op) {
			continue
		}
		v.ReplaceUses(arith.Choose(ir.Before(op), op.Arg(0), x, y))
		op.RemoveResult(i)
		for _, end := range ends {
			end.SetArgs(slices.Delete(end.Args(), i, i+1)...)
		}
	}
}

// moveOut reports whether v is from outside op, or is a view of such values that it has now moved there.
func moveOut(v *ir.Value, op *ir.Op) bool {
	if !v.DefinedIn(op) {
		return true
	}
	def := v.Op()
	isFree := def != nil && (def.Has(ir.ViewLike) || def.Is(memref.Dim) || !v.Type().IsMemRef() && simplify.Speculatable(def))
	if !isFree || slices.ContainsFunc(def.Args(), func(arg *ir.Value) bool { return !moveOut(arg, op) }) {
		return false
	}
	def.MoveBefore(op)
	return true
}

// numberCarriedBuffers makes a loop or a branch that only shuffles memrefs from outside carry their numbers, and select by those.
func numberCarriedBuffers(loop *ir.Op) {
	senders, receivers := []*ir.Op{loop}, slices.Clone(loop.Results())
	for i := range loop.Regions() {
		if loop.Body(i) == nil {
			continue
		}
		senders, receivers = append(senders, loop.Body(i).Last()), append(receivers, loop.Body(i).Args()...)
	}
	receivers = slices.DeleteFunc(receivers, func(v *ir.Value) bool { return !v.Type().IsMemRef() })
	var buffers []*ir.Value
	seen := map[*ir.Value]bool{}
	var collect func(v *ir.Value) bool
	collect = func(v *ir.Value) bool {
		if !v.Type().IsMemRef() || slices.Contains(receivers, v) || seen[v] {
			return true
		}
		if seen[v] = true; moveOut(v, loop) {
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
				op.SetArg(i, numberOf(ir.Before(op), v, buffers, ir.Mapping{}))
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
func numberOf(b *ir.Builder, v *ir.Value, buffers []*ir.Value, known ir.Mapping) *ir.Value {
	if i := slices.Index(buffers, v); i >= 0 {
		return arith.Int(b, ir.I32, int64(i))
	}
	if choice := v.Op(); known[v] == nil {
		known[v] = arith.Choose(b, choice.Arg(0), numberOf(b, choice.Arg(1), buffers, known), numberOf(b, choice.Arg(2), buffers, known))
	}
	return known[v]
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
		if !user.Has(ir.ViewLike) {
			user.ReplaceWith(scf.NewIf(b, cond, side(1), side(2)).Results()...)
			continue
		}
		results, others := side(1)(b), side(2)(b)
		chosen := make([]*ir.Value, len(results))
		for i, v := range results {
			chosen[i] = arith.Choose(b, cond, v, others[i])
		}
		user.ReplaceWith(chosen...)
		distribute(chosen[0].Op())
	}
	if choice.Unused() {
		choice.Erase()
	}
}
