package lower

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// WidenIndex rewrites to i64 the index arithmetic that would give another answer in the 32 bits of a kernel.
//
// Sums and products are right in their low bits, which is all that an address needs. So only a value that is
// compared, divided, extended, stored or returned is widened, with all that it is computed from, and
// only if its range may not fit. Tensors and memrefs of index become those of i64.
// It needs inlined calls, structured control flow, and scalar arithmetic.
func WidenIndex(module *ir.Op) {
	retyping{storedOnly: true, elem: func(t *ir.Type) *ir.Type {
		if t == ir.Index {
			return ir.I64
		}
		return t
	}}.apply(module)
	w := &widener{ranges: ranges{}, groupOf: map[*ir.Value]*group{}}
	for op := range module.Walk() {
		w.visit(op)
	}
	for len(w.pending) > 0 {
		g := w.pending[0]
		w.pending = w.pending[1:]
		for _, o := range g.operands {
			if v := o.op.Arg(o.index); !w.fits(v) {
				w.widen(w.groupOf[v])
			}
		}
	}
	w.rewrite()
	for fn := range module.Body(0).Ops() {
		if fn.Is(funcs.Func) && fn.Body(0) != nil {
			updateType(fn)
		}
	}
}

type operand struct {
	op    *ir.Op
	index int
}

// group holds the index values and operands that must have one type.
type group struct {
	values   []*ir.Value
	operands []operand
	wide     bool
}

type widener struct {
	ranges
	groupOf       map[*ir.Value]*group
	wide, pending []*group
}

// tie makes a group of those of values and operands that have type index. It returns nil if there are none.
func (w *widener) tie(values []*ir.Value, operands ...operand) *group {
	var g group
	for _, v := range values {
		if v.Type() == ir.Index {
			g.values = append(g.values, v)
			w.groupOf[v] = &g
			w.of(v) // Going in program order keeps the recursion shallow.
		}
	}
	for _, o := range operands {
		if o.op.Arg(o.index).Type() == ir.Index {
			g.operands = append(g.operands, o)
		}
	}
	if len(g.values)+len(g.operands) == 0 {
		return nil
	}
	return &g
}

func (w *widener) widen(g *group) {
	if g != nil && !g.wide {
		g.wide = true
		w.wide, w.pending = append(w.wide, g), append(w.pending, g)
	}
}

func operandsOf(op *ir.Op) []operand {
	operands := make([]operand, op.NumArgs())
	for i := range operands {
		operands[i] = operand{op, i}
	}
	return operands
}

func (w *widener) visit(op *ir.Op) {
	if s, ok := linalg.AsStructured(op); ok {
		w.widen(w.tie(s.Body().Args(), slices.Concat(operandsOf(op), operandsOf(s.Body().Last()))...))
		return
	}
	switch op.Def {
	case tensor.Extract, memref.Load:
		w.widen(w.tie(op.Results()))
	case tensor.Insert, memref.Store, memref.AtomicRMW, memref.AtomicYield:
		w.widen(w.tie(op.Results(), operand{op, 0}))
	case memref.GenericAtomicRMW:
		w.widen(w.tie(append(op.Results(), op.Body(0).Args()...)))
	case funcs.Func:
		if body := op.Body(0); body != nil {
			for _, arg := range body.Args() {
				w.tie([]*ir.Value{arg})
			}
		}
	case funcs.Return, vector.Print:
		for _, o := range operandsOf(op) {
			if g := w.tie(nil, o); g != nil && !w.fits(op.Arg(o.index)) {
				w.widen(g)
			}
		}
	case scf.For, scf.While, scf.If, scf.Parallel:
		w.visitControl(op)
	default:
		if op.Has(ir.Elementwise | ir.ConstantLike) {
			if g := w.tie(op.Results(), operandsOf(op)...); g != nil && w.needsHighBits(op) {
				w.widen(g)
			}
		}
	}
}

func (w *widener) visitControl(op *ir.Op) {
	first := op.Body(0)
	for i, result := range op.Results() {
		switch op.Def {
		case scf.For:
			w.tie([]*ir.Value{result, first.Arg(i + 1)}, operand{op, 3 + i}, operand{first.Last(), i})
		case scf.If:
			w.tie([]*ir.Value{result}, operand{first.Last(), i}, operand{op.Body(1).Last(), i})
		case scf.While:
			w.tie([]*ir.Value{result, op.Body(1).Arg(i)}, operand{first.Last(), i + 1})
		case scf.Parallel:
			reduce := first.Last()
			init := operand{op, op.NumArgs() - op.NumResults() + i}
			w.tie(append(reduce.Body(i).Args(), result), init, operand{reduce, i}, operand{reduce.Body(i).Last(), 0})
		}
	}
	switch op.Def {
	case scf.While:
		for i, arg := range first.Args() {
			w.tie([]*ir.Value{arg}, operand{op, i}, operand{op.Body(1).Last(), i})
		}
	case scf.For:
		if g := w.tie(first.Args()[:1], operandsOf(op)[:3]...); g != nil && !w.fits(first.Arg(0)) {
			w.widen(g)
		}
	}
}

// needsHighBits reports whether the low 32 bits of op's index operands may not decide those of its result.
func (w *widener) needsHighBits(op *ir.Op) bool {
	within := func(operand int, lo, hi int64) bool { return w.of(op.Arg(operand)).Within(lo, hi) }
	signed := func(operand int) bool { return w.fits(op.Arg(operand)) }
	unsigned := func(operand int) bool { return within(operand, 0, maxIndex) }
	switch op.Def {
	case arith.Constant, arith.AddI, arith.SubI, arith.MulI, arith.AndI, arith.OrI, arith.XOrI, arith.Select:
		return false
	case arith.IndexCast:
		return op.Result(0).Type().IsInt() && op.Result(0).Type().Width() > 32 && !signed(0)
	case arith.IndexCastUI:
		return op.Result(0).Type().IsInt() && op.Result(0).Type().Width() > 32 && !unsigned(0)
	case arith.ShLI:
		return !within(1, 0, 31)
	case arith.ShRSI:
		return !signed(0) || !within(1, 0, 31)
	case arith.ShRUI:
		return !unsigned(0) || !within(1, 0, 31)
	case arith.DivUI, arith.RemUI, arith.CeilDivUI:
		return !unsigned(0) || !unsigned(1)
	case arith.DivSI, arith.RemSI, arith.CeilDivSI, arith.FloorDivSI:
		// The least i32 divided by -1 overflows.
		return !signed(0) || !signed(1) || !within(0, -maxIndex, maxIndex) && !unsigned(1)
	case arith.CmpI, arith.MinSI, arith.MaxSI, arith.MinUI, arith.MaxUI:
		return !signed(0) || !signed(1)
	}
	return true
}

// rewrite changes the types of the wide groups, and casts where they meet the rest.
func (w *widener) rewrite() {
	wideOperands := map[operand]bool{}
	for _, g := range w.wide {
		for _, o := range g.operands {
			wideOperands[o] = true
		}
		for _, v := range g.values {
			v.SetType(ir.I64)
			if c, ok := v.Constant().(ir.ScalarAttr); ok {
				v.Op().SetAttr("value", ir.IntAttr(ir.I64, c.Int()))
			}
		}
	}
	var casts []*ir.Op
	for _, g := range w.wide {
		for _, v := range g.values {
			casts = append(casts, v.Op())
			for use := range v.Uses() {
				if !wideOperands[operand{use.Op, use.Index}] {
					use.Set(beforeUser(use.Op).Value(arith.IndexCast, ir.Index, v))
				}
			}
		}
		for _, o := range g.operands {
			casts = append(casts, o.op)
			if v := o.op.Arg(o.index); v.Type() == ir.Index {
				o.op.SetArg(o.index, beforeUser(o.op).Value(arith.IndexCast, ir.I64, v))
			}
		}
	}
	for _, op := range casts {
		if op.Is(arith.IndexCast, arith.IndexCastUI) && op.Block() != nil {
			castIntegers(op)
		}
	}
}

func beforeUser(op *ir.Op) *ir.Builder {
	if op.Parent().Is(scf.InParallel) {
		op = op.Parent()
	}
	return ir.Before(op)
}

// castIntegers repairs an index cast whose index has become i64.
func castIntegers(op *ir.Op) {
	switch from, to := op.Arg(0).Type().Width(), op.Result(0).Type().Width(); {
	case from == to:
		op.ReplaceWith(op.Arg(0))
	case from > to:
		op.Def = arith.TruncI
	case op.Is(arith.IndexCast):
		op.Def = arith.ExtSI
	default:
		op.Def = arith.ExtUI
	}
}
