package structured

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// confine prepares op for longer loops, so that the added points cannot fail and leave the real elements as they are.
// ends has the range of each loop that will grow, or nil. fills has the value that each input will have at the added points, or nil.
//
// Where the fills make each term the identity of its reduction, there is nothing to do. Elsewhere op becomes a generic that tests its indices.
func confine(op *linalg.Structured, ends []*shaped.Mixed, fills []ir.Attr) {
	risky := false
	for inner := range op.Body().Ops() {
		risky = risky || !speculatable(inner)
	}
	var tested []int
	for loop, end := range ends {
		if end != nil && (risky || !op.Separates(loop) && !neutral(op, loop, fills)) {
			tested = append(tested, loop)
		}
	}
	if tested == nil {
		return
	}
	op.Generalize()
	body, yield := op.Body(), op.Body().Last()
	ops, olds := slices.Collect(body.Ops()), body.Args()[len(op.Inputs):]
	b := ir.AtStart(body, op.Op.Loc)
	var inside *ir.Value
	for _, loop := range tested {
		below := arith.Compare(b, arith.SLT, linalg.NewIndex(b, loop), ends[loop].Emit(b))
		if inside != nil {
			below = arith.Binary(b, arith.AndI, inside, below)
		}
		inside = below
	}
	if risky {
		yield.SetArgs(scf.NewIf(ir.Before(yield), inside, func(b *ir.Builder) []*ir.Value {
			for _, inner := range ops {
				if !inner.Is(linalg.Index, linalg.Yield) {
					b.Insert(inner)
				}
			}
			return yield.Args()
		}, func(*ir.Builder) []*ir.Value { return olds }).Results()...)
		return
	}
	for i, old := range olds {
		// A reduction that keeps its form can still be regrouped and vectorized.
		if combiner, term := op.Combiner(i); combiner != nil {
			use := old.OnlyUse()
			b := ir.Before(use.Op)
			use.Op.SetArg(1-use.Index, arith.Choose(b, inside, term, arith.Const(b, arith.Identity(combiner, old.Type()))))
		} else {
			yield.SetArg(i, arith.Choose(ir.Before(yield), inside, yield.Arg(i), old))
		}
	}
}

// speculatable reports whether op may run on any operands.
func speculatable(op *ir.Op) bool {
	if arith.UnsafeDivision(op) {
		return false
	}
	return op.Has(ir.Elementwise) || op.Has(ir.Terminator) ||
		op.Effects() == ir.Pure && len(op.Regions()) == 0 && !slices.ContainsFunc(ir.TypesOf(op.Args()), (*ir.Type).IsShaped)
}

// neutral reports whether the points past the end of a loop add only identities to the outputs.
func neutral(op *linalg.Structured, loop int, fills []ir.Attr) bool {
	known := map[*ir.Value]uint64{}
	for i := range op.Inputs {
		if fill, ok := fills[i].(ir.ScalarAttr); ok && bareDims(op.Maps[i], loop) != nil {
			known[op.Body().Arg(i)] = fill.Bits
		}
	}
	value := func(v *ir.Value) (uint64, bool) {
		if c, ok := v.Constant().(ir.ScalarAttr); ok {
			return c.Bits, true
		}
		bits, ok := known[v]
		return bits, ok
	}
	for inner := range op.Body().Ops() {
		if inner.Def.Eval == nil || inner.NumResults() != 1 || inner.NumArgs() > 3 || !inner.Result(0).Type().IsScalar() {
			continue
		}
		var args [3]uint64
		all, zero := true, false
		for i, v := range inner.Args() {
			bits, ok := value(v)
			args[i], all, zero = bits, all && ok, zero || ok && bits == 0
		}
		if eval := inner.Def.Eval(inner, 0); all && eval != nil {
			known[inner.Result(0)] = eval(args[0], args[1], args[2])
		} else if zero && inner.Is(arith.MulI, arith.AndI) {
			known[inner.Result(0)] = 0
		}
	}
	for i := range op.Outputs {
		combiner, term := op.Combiner(i)
		if combiner == nil {
			return false
		}
		bits, ok := value(term)
		if !ok || bits != arith.Identity(combiner, term.Type()).(ir.ScalarAttr).Bits && (combiner != arith.AddF || bits != 0) {
			return false
		}
	}
	return true
}
