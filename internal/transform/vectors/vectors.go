// Package vectors has the sets of patterns that a script may apply to vector ops.
//
// The compiler needs none of them, as it takes every vector op. They change the order of the work, and the form of the text.
package vectors

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

// maxPieces bounds the ops that one op is unrolled into. A larger op stays as it is.
const maxPieces = 4096

type run = func(b *ir.Builder, op *ir.Op) bool

// on returns one pattern for each of defs. It passes over the ops in a vector.mask, which must stay alone there.
func on(name string, f run, defs ...*ir.OpDef) (patterns []rewrite.Pattern) {
	for _, def := range defs {
		patterns = append(patterns, rewrite.On(def, name, func(b *ir.Builder, op *ir.Op) bool { return !op.Parent().Is(vector.Mask) && f(b, op) }))
	}
	return patterns
}

// masked returns patterns for ops that may be in a vector.mask. f gets its mask, or nil, and returns the result, or nil to decline.
func masked(name string, f func(b *ir.Builder, op *ir.Op, mask *ir.Value) *ir.Value, def *ir.OpDef) []rewrite.Pattern {
	replace := func(b *ir.Builder, whole, op *ir.Op, mask *ir.Value) bool {
		v := f(b, op, mask)
		if v != nil {
			whole.ReplaceWith(v)
		}
		return v != nil
	}
	return append(on(name, func(b *ir.Builder, op *ir.Op) bool { return replace(b, op, op, nil) }, def),
		rewrite.On(vector.Mask, name, func(b *ir.Builder, op *ir.Op) bool {
			inner := op.Body(0).First()
			return inner.Is(def) && replace(b, op, inner, op.Arg(0))
		}))
}

func set(name string, patterns ...[]rewrite.Pattern) *ir.OpDef {
	return transform.DefineSet("vector."+name, func() []rewrite.Pattern { return slices.Concat(patterns...) })
}

// extract returns the part of v at a position in its leading dimensions.
func extract(b *ir.Builder, v *ir.Value, at ...int64) *ir.Value {
	t := v.Type()
	part := t.WithShape(t.Shape()[len(at):]...)
	if len(at) == t.Rank() {
		part = t.Elem()
	}
	if part == t {
		return v
	}
	return b.New(vector.Extract, []*ir.Type{part}, v).SetAttr("static_position", ir.Array(ir.I64, at...)).Result(0)
}

func insert(b *ir.Builder, part, whole *ir.Value, at ...int64) *ir.Value {
	return b.New(vector.Insert, []*ir.Type{whole.Type()}, part, whole).SetAttr("static_position", ir.Array(ir.I64, at...)).Result(0)
}

// points returns the positions in a shape, in row-major order.
func points(shape []int64) [][]int64 {
	all := [][]int64{nil}
	for _, size := range shape {
		var longer [][]int64
		for _, at := range all {
			for i := range size {
				longer = append(longer, append(slices.Clip(at), i))
			}
		}
		all = longer
	}
	return all
}

func count(shape []int64) int64 { return ir.VectorType(ir.I1, shape...).NumElements() }

// assemble returns a value of type t, a vector or a scalar, from its parts at each position in the first dimensions.
func assemble(b *ir.Builder, t *ir.Type, dims int, part func(at []int64) *ir.Value) *ir.Value {
	if !t.IsVector() {
		return part(nil)
	}
	whole := arith.Zero(b, t)
	for _, at := range points(t.Shape()[:dims]) {
		whole = insert(b, part(at), whole, at...)
	}
	return whole
}

func convert(b *ir.Builder, def *ir.OpDef, v *ir.Value, shape ...int64) *ir.Value {
	if t := ir.VectorType(v.Type().Elem(), shape...); t != v.Type() {
		return b.Value(def, t, v)
	}
	return v
}

// transpose is [vector.NewTranspose], unless that would change nothing.
func transpose(b *ir.Builder, v *ir.Value, order []int) *ir.Value {
	if slices.IsSorted(order) {
		return v
	}
	return vector.NewTranspose(b, v, order)
}

// arrange takes a vector whose dimensions run along the loops have, and returns one for the loops want, repeated along those it lacks.
func arrange(b *ir.Builder, v *ir.Value, have, want []int, sizes []int64) *ir.Value {
	lacking := slices.DeleteFunc(slices.Clone(want), func(loop int) bool { return slices.Contains(have, loop) })
	have = append(lacking, have...)
	var order []int
	for _, loop := range want {
		order = append(order, slices.Index(have, loop))
	}
	return transpose(b, convert(b, vector.Broadcast, v, perm.Pick(sizes, have)...), order)
}
