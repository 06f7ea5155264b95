package lower

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// OrderRepeats gives a linalg op or a copy a version that runs in order, if only the run can tell whether two indices
// of an output name one element. Later passes then need only ask [view.Repeats], which reads the type.
//
//	scf.if %repeats { scf.for ... } else { linalg.generic ... }
func OrderRepeats(root *ir.Op) {
	ops := slices.Collect(root.WalkPost())
	if !slices.ContainsFunc(ops, setsStrides) {
		return
	}
	for _, op := range ops {
		if op.Is(memref.Copy, bufferization.MaterializeInDestination) && op.NumResults() == 0 && op.Arg(0).Type().Rank() > 0 && mayRepeat(op.Arg(1)) {
			op = copyAsGeneric(op)
		}
		s, ok := linalg.AsStructured(op)
		if !ok || op.NumResults() > 0 || !slices.ContainsFunc(s.Outputs, mayRepeat) {
			continue
		}
		b := ir.Before(op)
		repeats := arith.Int(b, ir.I1, 0)
		for _, out := range s.Outputs {
			if mayRepeat(out) {
				repeats = either(b, repeats, emitRepeats(b, out))
			}
		}
		versions := scf.NewIf(b, repeats, cloning(op), cloning(op))
		linalg.LowerToLoops(versions.Body(0).First())
		op.Erase()
	}
}

// copyAsGeneric replaces a copy of a tensor or memref into a memref, as bufferizing would.
func copyAsGeneric(op *ir.Op) *ir.Op {
	b, from := ir.Before(op), op.Arg(0)
	if t := from.Type(); t.IsTensor() {
		from = b.New(bufferization.ToBuffer, []*ir.Type{ir.MemRefType(t.Elem(), t.Shape()...)}, from).SetAttr("read_only", ir.UnitAttr{}).Result(0)
	}
	generic := build.Copy(b, from, op.Arg(1))
	op.Erase()
	return generic
}

func cloning(op *ir.Op) func(*ir.Builder) []*ir.Value {
	return func(b *ir.Builder) []*ir.Value { return b.Clone(op, ir.Mapping{}).Results() }
}

// hasDynamicLayout reports whether t has strides of its own, and the type does not tell how far apart they keep the elements.
func hasDynamicLayout(t *ir.Type) bool {
	if t.Layout() == nil {
		return false
	}
	strides, _, strided := t.Strides()
	return strided && (!t.IsStatic() || slices.Contains(strides, ir.Dynamic))
}

// setsStrides reports whether op may make a view that repeats elements out of one that does not.
func setsStrides(op *ir.Op) bool {
	if op.Is(memref.ReinterpretCast) {
		t := op.Result(0).Type()
		return hasDynamicLayout(t) || view.Repeats(t)
	}
	return op.Is(memref.SubView) && slices.Contains(ir.Ints(op.Attr("static_strides")), ir.Dynamic)
}

func mayRepeat(v *ir.Value) bool {
	if !hasDynamicLayout(v.Type()) {
		return false
	}
	for ; view.IsView(v); v = v.Op().Arg(0) {
		if setsStrides(v.Op()) {
			return true
		}
	}
	// An argument is passed row-major. A memref that control flow chooses may be any view.
	return v.Type().Layout() != nil && (v.Op() != nil || !v.Block().Parent().Is(funcs.Func))
}

// emitRepeats is [view.Repeats] at run time: some stride is within the reach of those that are no longer.
func emitRepeats(b *ir.Builder, v *ir.Value) *ir.Value {
	_, sizes, strides, _ := layoutOf(b, v)
	zero, one := arith.Idx(b, 0), arith.Idx(b, 1)
	steps := make([]*ir.Value, len(strides))
	for d, stride := range strides {
		steps[d] = arith.Binary(b, arith.MaxSI, stride, arith.Binary(b, arith.SubI, zero, stride))
	}
	repeats := arith.Int(b, ir.I1, 0)
	for d, step := range steps {
		reach := zero
		for e, other := range steps {
			if e != d {
				span := arith.Binary(b, arith.MulI, other, arith.Binary(b, arith.SubI, sizes[e], one))
				reach = arith.Binary(b, arith.AddI, reach, arith.Choose(b, arith.Compare(b, arith.SLE, other, step), span, zero))
			}
		}
		repeats = either(b, repeats, both(b, arith.Compare(b, arith.SGT, sizes[d], one), arith.Compare(b, arith.SLE, step, reach)))
	}
	return repeats
}
