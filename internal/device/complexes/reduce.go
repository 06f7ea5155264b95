package complexes

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cplx"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// splitReductions makes two sums of each complex one of an scf.parallel. Any other reduction mixes the parts,
// which an scf.reduce cannot, and then the loop runs in order.
func splitReductions(loop *ir.Op) {
	reduce := loop.Body(0).Last()
	for i, v := range loop.Results() {
		if isComplex(v.Type()) && !isSum(reduce.Body(i)) {
			inOrder(loop)
			return
		}
	}
	inits := slices.Clone(loop.Group("initVals"))
	for i, v := range loop.Results() {
		t := v.Type()
		if !isComplex(t) {
			continue
		}
		halves := []*ir.Type{t.Part(), t.Part()}
		start, term := pairs{}.Split(ir.Before(loop), inits[i], halves), pairs{}.Split(ir.Before(reduce), reduce.Arg(i), halves)
		inits[i] = start[0]
		inits = append(inits, start[1])
		reduce.SetArg(i, term[0])
		reduce.AddArgs(term[1])

		body := reduce.Body(i)
		add := body.First()
		for _, inner := range []*ir.Value{body.Arg(0), body.Arg(1), add.Result(0), v} {
			inner.SetType(t.Part())
		}
		add.Def = arith.AddF
		twin := reduce.AddRegion().AddBlock(halves...)
		at := ir.AtEnd(twin, add.Loc)
		at.New(body.Last().Def, nil, at.CloneBody(body, twin.Args()...)...)

		loop.AddResults(t.Part())
		whole := ir.After(loop).New(cplx.Create, []*ir.Type{t})
		v.ReplaceUses(whole.Result(0))
		whole.AddArgs(v, loop.Result(loop.NumResults()-1))
	}
	loop.SetGroups(loop.Group("lowerBound"), loop.Group("upperBound"), loop.Group("step"), inits)
}

func isSum(body *ir.Block) bool {
	add := body.First()
	return add.Is(cplx.Add) && add.Next() == body.Last() && body.Last().Arg(0) == add.Result(0) &&
		slices.Contains(add.Args(), body.Arg(0)) && slices.Contains(add.Args(), body.Arg(1))
}

func inOrder(loop *ir.Op) {
	lo, hi, step, reduce := loop.Group("lowerBound"), loop.Group("upperBound"), loop.Group("step"), loop.Body(0).Last()
	var nest func(b *ir.Builder, at, totals []*ir.Value) []*ir.Value
	nest = func(b *ir.Builder, at, totals []*ir.Value) []*ir.Value {
		if d := len(at); d < len(lo) {
			return scf.NewFor(b, lo[d], hi[d], step[d], totals, func(b *ir.Builder, i *ir.Value, totals []*ir.Value) []*ir.Value {
				return nest(b, append(at, i), totals)
			}).Results()
		}
		terms := b.CloneBody(loop.Body(0), at...)
		for i, term := range terms {
			terms[i] = b.CloneBody(reduce.Body(i), totals[i], term)[0]
		}
		return terms
	}
	loop.ReplaceWith(nest(ir.Before(loop), nil, loop.Group("initVals"))...)
}
