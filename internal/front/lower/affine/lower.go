// Package affine lowers the affine dialect, and finds the loops that may run in parallel.
package affine

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/shorthand"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// Lower turns every affine op under root into scf, arith, memref and vector ops.
// Outer ops come first, so that the ranges of loop indices simplify the divisions inside.
func Lower(root *ir.Op) {
	for op := range root.Walk() {
		b := ir.Before(op)
		switch op.Def {
		case affine.Apply, affine.Max:
			op.ReplaceWith(extreme(b, arith.MaxSI, affine.Applied(op)))
		case affine.Min:
			op.ReplaceWith(extreme(b, arith.MinSI, affine.Applied(op)))
		case affine.DelinearizeIndex:
			op.ReplaceWith(linear.EmitAll(b, linear.Delinearize(b, sums(op.Arg(0))[0], basis(op, op.NumResults())))...)
		case affine.LinearizeIndex:
			op.ReplaceWith(linearize(b, op))
		case affine.Load:
			lowerAccess(b, op, memref.Load)
		case affine.Store:
			lowerAccess(b, op, memref.Store)
		case affine.VectorLoad:
			lowerAccess(b, op, vector.Load)
		case affine.VectorStore:
			lowerAccess(b, op, vector.Store)
		case affine.Prefetch:
			op.Erase()
		case affine.DMAStart, affine.DMAWait:
			shorthand.ApplyMaps(op)
		case affine.For:
			lo, hi, step := bounds(b, op)
			become(op, scf.For, lo, hi, step, op.Group("inits"))
		case affine.Parallel:
			lowerParallel(b, op)
		case affine.If:
			become(op, scf.If, []*ir.Value{condition(b, op)})
		case affine.Yield:
			op.Def = scf.Yield
		}
	}
}

// become changes an op in place, keeping its results and regions.
func become(op *ir.Op, def *ir.OpDef, groups ...[]*ir.Value) {
	for _, name := range op.Def.Props {
		op.SetAttr(name, nil)
	}
	op.Def = def
	op.SetAttr("operandSegmentSizes", nil).SetGroups(groups...)
}

// sums returns the operands of a map. Those that arith ops compute may have wrapped, which a division must not undo.
func sums(operands ...*ir.Value) []linear.Expr {
	exprs := make([]linear.Expr, len(operands))
	for i, v := range operands {
		exprs[i] = linear.Glance().Sum(v)
	}
	return exprs
}

func evaluate(b *ir.Builder, bound affine.Bound) []*ir.Value {
	dims, symbols := sums(bound.Dims...), sums(bound.Symbols...)
	values := make([]*ir.Value, len(bound.Exprs))
	for i, e := range bound.Exprs {
		values[i] = linear.Affine(b, e, dims, symbols).Emit(b)
	}
	return values
}

func extreme(b *ir.Builder, pick *ir.OpDef, bound affine.Bound) *ir.Value {
	values := evaluate(b, bound)
	result := values[0]
	for _, v := range values[1:] {
		result = arith.Binary(b, pick, result, v)
	}
	return result
}

// basis returns one size for each coordinate. The first, which the op may leave out, never matters.
func basis(op *ir.Op, coordinates int) []linear.Expr {
	sizes := linear.Mixed(op, "basis")
	return append(make([]linear.Expr, coordinates-len(sizes)), sizes...)
}

func linearize(b *ir.Builder, op *ir.Op) *ir.Value {
	at := linear.OfAll(op.Group("multi_index"))
	var position linear.Expr
	for d, size := range basis(op, len(at)) {
		position = linear.Mul(b, position, size).Add(at[d])
	}
	return position.Emit(b)
}

func lowerAccess(b *ir.Builder, op *ir.Op, def *ir.OpDef) {
	operands := append(op.Args()[:op.NumArgs()-len(op.Group("indices"))], evaluate(b, affine.Applied(op))...)
	op.ReplaceWith(b.New(def, ir.TypesOf(op.Results()), operands...).Results()...)
}

func bounds(b *ir.Builder, op *ir.Op) (lo, hi, step []*ir.Value) {
	for _, r := range affine.Ranges(op) {
		lo = append(lo, extreme(b, arith.MaxSI, r.Lower))
		hi = append(hi, extreme(b, arith.MinSI, r.Upper))
		step = append(step, arith.Idx(b, r.Step))
	}
	return lo, hi, step
}

func lowerParallel(b *ir.Builder, op *ir.Op) {
	lo, hi, step := bounds(b, op)
	if len(lo) == 0 {
		// An scf.parallel needs an index.
		op.Body(0).AddArg(ir.Index)
		lo, hi, step = append(lo, arith.Idx(b, 0)), append(hi, arith.Idx(b, 1)), append(step, arith.Idx(b, 1))
	}
	reduce := op.Body(0).Last()
	reduce.Def = scf.Reduce
	var inits []*ir.Value
	for i, t := range ir.TypesOf(op.Results()) {
		combine, identity := affine.Reduction(op, i)
		inits = append(inits, arith.Bits(b, t, identity.(ir.ScalarAttr).Bits))
		block := reduce.AddRegion().AddBlock(t, t)
		inner := ir.AtEnd(block, op.Loc)
		inner.New(scf.ReduceReturn, nil, arith.Binary(inner, combine, block.Arg(0), block.Arg(1)))
	}
	become(op, scf.Parallel, lo, hi, step, inits)
}

func condition(b *ir.Builder, op *ir.Op) *ir.Value {
	set, operands := affine.Condition(op), sums(op.Args()...)
	all := arith.Int(b, ir.I1, 1)
	for _, c := range set.Constraints {
		predicate := arith.SGE
		if c.Equal {
			predicate = arith.EQ
		}
		value := linear.Affine(b, c.Expr, operands[:set.Dims], operands[set.Dims:]).Emit(b)
		all = arith.Binary(b, arith.AndI, all, arith.Compare(b, predicate, value, arith.Idx(b, 0)))
	}
	return all
}
