package structured

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// contract updates the one sum by a vector.contract, if the body is a product of its two inputs, perhaps converted.
func (v *vectorizer) contract(sums []*ir.Value) bool {
	if !v.contracts && len(v.unrolled) == 0 || len(v.Inputs) != 2 || v.Kind() < linalg.KindContraction || len(v.loopsOf(2)) == len(v.wide) {
		return false
	}
	_, term := v.Combiner(0)
	var casts [2]*ir.Op
	var taken []*ir.Value
	for _, factor := range term.Op().Args() {
		cast := factor.Op()
		if cast != nil && cast.NumArgs() == 1 && cast.Has(ir.Elementwise) {
			factor = cast.Arg(0)
		}
		i := slices.Index(v.Body().Args()[:2], factor)
		if i < 0 || slices.Contains(taken, factor) || v.operand(i) == nil || len(v.loopsOf(i)) == 0 {
			return false
		}
		casts[i], taken = cast, append(taken, factor)
	}
	for _, loop := range v.wide {
		in, kept := [2]bool{v.Maps[0].UsesDim(loop), v.Maps[1].UsesDim(loop)}, v.Maps[2].UsesDim(loop)
		if kept && !in[0] && !in[1] || !kept && (!in[0] || !in[1]) {
			return false
		}
	}
	widens := v.mixed && casts[0].Is(arith.ExtF, arith.ExtSI) && casts[1].Is(casts[0].Def) && taken[0].Type() == taken[1].Type()
	operands := []*ir.Value{nil, nil, sums[0]}
	var maps []*ir.AffineMap
	for i := range operands {
		loops := v.loopsOf(i)
		if i < 2 {
			loops = v.operand(i).loops()
			operands[i] = v.load(v.Inputs[i], v.operand(i), loops)
		}
		if i < 2 && casts[i] != nil && !widens {
			operands[i] = v.b.Clone(casts[i], ir.Mapping{casts[i].Arg(0): operands[i]}).Result(0)
			operands[i].SetType(v.all.only(loops).of(term.Type()))
		}
		maps = append(maps, ir.Projection(len(v.wide), positions(v.wide, loops)...))
	}
	op := vector.NewContraction(v.b, "add", operands[0], operands[1], operands[2], maps...)
	sums[0] = v.all.only(v.wide).masked(op)
	return true
}
