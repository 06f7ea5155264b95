package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// term is what a point contributes to a reduction, if inside holds or is nil.
type term struct {
	values []*ir.Value
	inside *ir.Value
}

// accumulate returns the outputs of a reduction after some more points.
func (e *emitter) accumulate(c *kernel.Combiner, outputs []*ir.Value, terms []term) []*ir.Value {
	b, states := e.b(), make([][]*ir.Value, len(terms))
	if c.Ordered() && slices.ContainsFunc(terms, func(t term) bool { return t.inside != nil }) {
		// The identity may win a tie, so it cannot stand for a missing point.
		for _, t := range terms {
			outputs = chooseAll(b, t.inside, c.Merge(b, outputs, c.Start(b, t.values)), outputs)
		}
		return outputs
	}
	for i, t := range terms {
		if states[i] = c.Start(b, t.values); t.inside != nil {
			states[i] = chooseAll(b, t.inside, states[i], identity(b, c))
		}
	}
	if c.Ordered() {
		return c.Merge(b, outputs, c.MergeAll(b, states))
	}
	outputs = slices.Clone(outputs)
	for i, op := range c.Ops {
		var values []*ir.Value
		for _, state := range states {
			values = append(values, state[i])
		}
		outputs[i] = e.combineAll(op, append(values, outputs[i]))
	}
	return outputs
}

func identity(b *ir.Builder, c *kernel.Combiner) (state []*ir.Value) {
	for _, value := range c.Identity() {
		state = append(state, arith.Const(b, value))
	}
	return state
}

// combineAll reduces values by an associative op.
func (e *emitter) combineAll(combine *ir.OpDef, values []*ir.Value) *ir.Value {
	switch b := e.b(); {
	case combine == arith.AddF && values[0].Type() == ir.F32:
		return tree(b, combine, chains(b, values))
	case combine != arith.MaximumF && combine != arith.MinimumF || values[0].Type() != ir.F32 || len(values) <= 2:
		return tree(b, combine, values)
	case e.target.Prices.Select > 2:
		// There an integer maximum is a comparison and a select.
		return extremeOfFloats(b, combine == arith.MaximumF, values)
	default:
		return extreme(b, combine == arith.MaximumF, values)
	}
}

// chains adds runs of unused products by multiply-adds, and returns the other values as they are.
func chains(b *ir.Builder, values []*ir.Value) (sums []*ir.Value) {
	const length = 4
	run := 0
	for _, v := range values {
		product := v.DefinedBy(arith.MulF)
		switch {
		case product == nil || !v.Unused():
			sums, run = append(sums, v), 0
		case run%length == 0:
			sums, run = append(sums, v), run+1
		default:
			sums[len(sums)-1], run = multiplyAdd(b, product.Arg(0), product.Arg(1), sums[len(sums)-1]), run+1
		}
	}
	return sums
}

func unary(b *ir.Builder, def *ir.OpDef, t *ir.Type, values []*ir.Value) (results []*ir.Value) {
	for _, v := range values {
		results = append(results, b.Value(def, t, v))
	}
	return results
}

// extremeOfFloats is [extreme] in four instructions for each value, none of them a select. The built-in gives the magnitude,
// a maximum is negative only if all values are, and the sum of the magnitudes is NaN only if one of them is.
func extremeOfFloats(b *ir.Builder, greatest bool, values []*ir.Value) *ir.Value {
	pick, signs := arith.MinNumF, arith.OrI
	if greatest {
		pick, signs = arith.MaxNumF, arith.AndI
	}
	found := values[0]
	for _, v := range values[1:] {
		found = arith.Binary(b, pick, found, v)
		found.Op().SetAttr("fastmath", ir.DialectAttr{Name: "arith.fastmath", Body: "nnan,nsz"})
	}
	sign := b.Value(arith.Bitcast, ir.F32, tree(b, signs, unary(b, arith.Bitcast, ir.I32, values)))
	sum := tree(b, arith.AddF, unary(b, math.AbsF, ir.F32, values))
	return arith.Choose(b, arith.CompareF(b, arith.UNO, sum, sum), sum, arith.Binary(b, math.CopySign, found, sign))
}

// tree combines pairwise, which waits less on each result than a chain does, and rounds less.
func tree(b *ir.Builder, combine *ir.OpDef, values []*ir.Value) *ir.Value {
	if len(values) == 1 {
		return values[0]
	}
	half := len(values) / 2
	return arith.Binary(b, combine, tree(b, combine, values[:half]), tree(b, combine, values[half:]))
}

// extreme returns the IEEE maximum or minimum of f32 values with three integer instructions for each,
// a third of what comparing them with care for NaN and signed zeros takes.
//
// As signed integers, the greatest is the most positive float or a positive NaN, if there is any. As unsigned integers,
// the greatest is likewise the most negative float, and the least is the one nearest zero if all have one sign.
func extreme(b *ir.Builder, greatest bool, values []*ir.Value) *ir.Value {
	bits := unary(b, arith.Bitcast, ir.I32, values)
	positive, negative, nearZero := tree(b, arith.MaxSI, bits), tree(b, arith.MaxUI, bits), tree(b, arith.MinUI, bits)
	const infinity, minusInfinity = 0x7F800000, 0xFF800000
	zero := arith.Int(b, ir.I32, 0)
	if greatest {
		found := arith.Choose(b, arith.Compare(b, arith.SGE, positive, zero), positive, nearZero)
		isNaN := arith.Compare(b, arith.UGT, negative, arith.Int(b, ir.I32, minusInfinity))
		return b.Value(arith.Bitcast, ir.F32, arith.Choose(b, isNaN, negative, found))
	}
	found := arith.Choose(b, arith.Compare(b, arith.SLT, negative, zero), negative, nearZero)
	isNaN := arith.Compare(b, arith.SGT, positive, arith.Int(b, ir.I32, infinity))
	return b.Value(arith.Bitcast, ir.F32, arith.Choose(b, isNaN, positive, found))
}
