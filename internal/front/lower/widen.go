package lower

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// WidenIndex rewrites to i64 the index arithmetic that could give another answer in the 32 bits of a kernel.
//
// Sums and products are right in their low bits, which is all that an address needs. So only a value that is
// compared, divided, extended or stored is widened, with all that it is computed from, and only if its
// range is not proved to fit. Buffers of index become those of i64.
// It needs inlined calls, structured control flow without scf.forall, and scalar arithmetic.
func WidenIndex(module *ir.Op) {
	retyping{storedOnly: true, elem: func(t *ir.Type) *ir.Type {
		if t == ir.Index {
			return ir.I64
		}
		return t
	}}.apply(module)
	for fn := range module.Body(0).Ops() {
		if fn.Is(funcs.Func) && fn.Body(0) != nil {
			widenIn(fn)
		}
	}
}

func widenIn(fn *ir.Op) {
	r, p := &linear.Ranges{Given: ofLoopIndex, Loops: true}, parameters{}
	views := view.NewCache()
	for op := range fn.Walk() {
		if op.Is(memref.ExtractStridedMetadata) {
			views.ResolveMetadata(op) // the offset and the strides are products like any other
		}
		for _, v := range op.Results() {
			if v.Type().IsIntOrIndex() {
				_, _ = r.Of(v), p.has(v) // going in program order keeps the recursion shallow
			}
		}
	}
	changed := false
	for _, kernel := range kernelsIn(fn) {
		changed = version(kernel, r, p) || changed
	}
	for _, op := range slices.Collect(fn.Walk()) {
		if op.Is(scf.Parallel) {
			for _, d := range wideDimensions(op, r) {
				countInChunks(op, d, r)
				r, changed = &linear.Ranges{Given: ofLoopIndex, Loops: true}, true // the induction variable has a new meaning
			}
		}
	}
	if changed = dropWideForms(fn, r) || changed; changed {
		r = &linear.Ranges{Given: ofLoopIndex, Loops: true}
	}
	w := findWide(fn, r, p)
	w.rewrite()
	if changed || len(w.wide) > 0 {
		rewrite.Apply(fn)
		rewrite.CSE(fn)
	}
}

// dropWideForms replaces what asks for 64 bits of an index only by its form, and reports whether there was any:
// a comparison that is decided, and a conversion to a float through i64.
func dropWideForms(fn *ir.Op, r *linear.Ranges) (changed bool) {
	for op := range fn.Walk() {
		b := ir.Before(op)
		if holds, known := r.Decides(op); known && op.Arg(0).Type() == ir.Index && (!r.Of(op.Arg(0)).Fits32() || !r.Of(op.Arg(1)).Fits32()) {
			op.ReplaceWith(arith.Const(b, ir.BoolAttr(holds)))
			changed = true
		} else if op.Is(arith.SIToFP) && op.Arg(0).Type() == ir.I64 && op.Arg(0).Op().Is(arith.IndexCast) && r.Of(op.Arg(0)).Fits32() {
			op.SetArg(0, b.Value(arith.IndexCast, ir.I32, op.Arg(0).Op().Arg(0)))
			changed = true
		}
	}
	return changed
}

// ofLoopIndex gives the range of a linalg.index whose loop is static.
func ofLoopIndex(v *ir.Value) (linear.Bounds, bool) {
	op := v.DefinedBy(linalg.Index)
	for outer := op; outer != nil; outer = outer.Parent() {
		if s, ok := linalg.AsStructured(outer); ok {
			n := s.StaticRanges()[op.IntAttr("dim")]
			return linear.Below(n), n != ir.Dynamic
		}
	}
	return linear.Bounds{}, false
}

// findWide returns the groups under root that must be i64.
func findWide(root *ir.Op, r *linear.Ranges, p parameters) *widener {
	w := &widener{ranges: r, parameters: p, groupOf: map[*ir.Value]*group{}, delivered: map[*ir.Value]bool{}}
	for op := range root.Walk() {
		w.visit(op)
	}
	for i := 0; i < len(w.wide); i++ {
		for _, o := range w.wide[i].operands {
			if v := o.Value(); !w.fits(v) {
				w.widen(w.groupOf[v])
			}
		}
	}
	return w
}

// group holds the index values and operands that must have one type.
type group struct {
	values   []*ir.Value
	operands []scf.Operand
	wide     bool
}

type widener struct {
	ranges     *linear.Ranges
	parameters parameters
	groupOf    map[*ir.Value]*group
	delivered  map[*ir.Value]bool
	wide       []*group
}

func (w *widener) fits(v *ir.Value) bool { return w.ranges.Of(v).Fits32() }

// tie makes a group of those of values and operands that have type index. It returns nil if there are none.
func (w *widener) tie(values []*ir.Value, operands ...scf.Operand) *group {
	var g group
	for _, v := range values {
		if v.Type() == ir.Index {
			g.values = append(g.values, v)
			w.groupOf[v] = &g
		}
	}
	for _, o := range operands {
		if o.Value().Type() == ir.Index {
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
		w.wide = append(w.wide, g)
	}
}

func operandsOf(op *ir.Op) []scf.Operand {
	operands := make([]scf.Operand, op.NumArgs())
	for i := range operands {
		operands[i] = scf.Operand{Op: op, Index: i}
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
		w.widen(w.tie(op.Results(), scf.Operand{Op: op, Index: 0}))
	case memref.GenericAtomicRMW:
		w.widen(w.tie(append(op.Results(), op.Body(0).Args()...)))
	case funcs.Return, vector.Print, memref.Alloc, memref.Alloca, gpu.Launch:
		if op.Enclosing(scf.Parallel, gpu.Launch) == nil {
			w.deliver(op.Args())
		}
	case gpu.Printf:
		for _, o := range operandsOf(op) {
			if g := w.tie(nil, o); g != nil && !w.fits(op.Arg(o.Index)) {
				w.widen(g)
			}
		}
	case scf.For, scf.While, scf.If, scf.Parallel:
		w.visitControl(op)
	default:
		if op.Has(ir.Elementwise|ir.ConstantLike) && !w.parameters.onHost(op.Result(0)) {
			if g := w.tie(op.Results(), operandsOf(op)...); g != nil && w.needsHighBits(op) {
				w.widen(g)
			}
		}
	}
}

// deliver sees to it that the host gets all of each index. It does their arithmetic itself, but not their control flow.
func (w *widener) deliver(values []*ir.Value) {
	for _, v := range values {
		if v.Type() != ir.Index || w.delivered[v] || w.fits(v) {
			continue
		}
		w.delivered[v] = true
		if op := v.Op(); op != nil && op.Def.Dialect() == "arith" {
			w.deliver(op.Args())
		} else {
			w.widen(w.groupOf[v])
		}
	}
}

func (w *widener) visitControl(op *ir.Op) {
	first := op.Body(0)
	if op.Is(scf.Parallel) {
		for i, result := range op.Results() {
			reduce := first.Last()
			init := scf.Operand{Op: op, Index: op.NumArgs() - op.NumResults() + i}
			w.tie(append(reduce.Body(i).Args(), result), init, scf.Operand{Op: reduce, Index: i}, scf.Operand{Op: reduce.Body(i).Last(), Index: 0})
		}
		return
	}
	for _, slot := range scf.Slots(op) {
		w.tie(slot.Values, slot.Feeds...)
	}
	if op.Is(scf.For) {
		least := int64(math.MinInt32)
		if op.Attr("unsignedCmp") != nil {
			least = 0
		}
		tooLarge := func(v *ir.Value) bool { return !w.ranges.Of(v).Within(least, math.MaxInt32) }
		if g := w.tie(first.Args()[:1], operandsOf(op)[:3]...); g != nil && slices.ContainsFunc(op.Args()[:3], tooLarge) {
			w.widen(g)
		}
	}
}

// needsHighBits reports whether the low 32 bits of op's index operands may not decide those of its result.
func (w *widener) needsHighBits(op *ir.Op) bool {
	const most = math.MaxInt32
	within := func(operand int, lo, hi int64) bool { return w.ranges.Of(op.Arg(operand)).Within(lo, hi) }
	signed := func(operand int) bool { return w.fits(op.Arg(operand)) }
	unsigned := func(operand int) bool { return within(operand, 0, most) }
	if op.NumArgs() == 0 || linear.LowBitsSuffice(op, op.NumArgs()-1) {
		return false
	}
	switch op.Def {
	case arith.IndexCast:
		return !signed(0)
	case arith.IndexCastUI:
		return !unsigned(0)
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
		return !signed(0) || !signed(1) || !within(0, -most, most) && !unsigned(1)
	case arith.CmpI:
		_, decided := w.ranges.Decides(op)
		return (!signed(0) || !signed(1)) && !decided
	case arith.MinSI, arith.MaxSI, arith.MinUI, arith.MaxUI:
		return !signed(0) || !signed(1)
	}
	return true
}

// rewrite changes the types of the wide groups, and casts where they meet the rest.
func (w *widener) rewrite() {
	wideOperands := map[scf.Operand]bool{}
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
			var narrow *ir.Value
			for use := range v.Uses() {
				if wideOperands[scf.Operand{Op: use.Op, Index: use.Index}] {
					continue
				}
				if narrow == nil {
					narrow = linear.AfterDefinition(v).Value(arith.IndexCast, ir.Index, v)
				}
				use.Set(narrow)
			}
		}
		for _, o := range g.operands {
			casts = append(casts, o.Op)
			if v := o.Value(); v.Type() == ir.Index {
				b := ir.Before(o.Op)
				if !w.fits(v) {
					b = linear.AfterDefinition(v) // on the host, which has all of it
				}
				o.Op.SetArg(o.Index, b.Value(arith.IndexCast, ir.I64, v))
			}
		}
	}
	for _, op := range casts {
		if op.Is(arith.IndexCast, arith.IndexCastUI) && op.Block() != nil {
			castIntegers(op)
		}
	}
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
