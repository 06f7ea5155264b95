package ops

import (
	gomath "math"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

var detectionOps = table{"NonMaxSuppression": nonMaxSuppression}

// nonMaxSuppression takes in each trip the best box that is left of every class, and drops those that overlap it.
func nonMaxSuppression(n *node) tensor {
	scores := n.floats(1, 3).Ranked(3).To(array.F32)
	boxes, centred := n.floats(0, 3).To(array.F32).As(scores.Shape[0], scores.Shape[2], size.Of(4)), n.flag("center_point_box", false)
	number := func(i int, otherwise float64) tensor {
		if given := n.opt(i); given != nil {
			return given.To(array.F32).Only()
		}
		return n.Number(array.F32, otherwise)
	}
	most, overlap, gone := zero, number(3, 0), gomath.Inf(-1)
	if given := n.opt(2); given != nil {
		most = given.Size().Min(scores.Shape[2])
	}
	if most.Is(0) {
		return n.Fill(array.I64, calc.Dims(0, 3), 0)
	}
	extent := func(p point, box scalar, axis int) (lo, hi scalar) {
		a, b := p.At(boxes, p.Out[0], box, p.Index(axis)), p.At(boxes, p.Out[0], box, p.Index(axis+2))
		if centred {
			a, b = a.Sub(b.Div(2)), a.Add(b.Div(2))
		}
		return a.Min(b), a.Max(b)
	}
	live := scores.Zip(number(4, gone), func(score, least scalar) scalar { return score.Greater(least).Select(score, gone) })
	_, picks := n.Loop(most, []tensor{live}, func(_ size.Size, state []tensor) calc.Trip {
		live := state[0]
		best := locate(live, calc.Max, 2, false)
		next := n.Generate(live.Shape, func(p point) scalar {
			box := p.Spread(best, p.Out...).To(calc.Index)
			shared, own, other := p.Of(array.F32, 1), p.Of(array.F32, 1), p.Of(array.F32, 1)
			for axis := range 2 {
				lo, hi := extent(p, p.Out[2], axis)
				bestLo, bestHi := extent(p, box, axis)
				shared, own, other = shared.Mul(hi.Min(bestHi).Sub(lo.Max(bestLo)).Max(0)), own.Mul(hi.Sub(lo)), other.Mul(bestHi.Sub(bestLo))
			}
			return box.Equal(p.Out[2]).Or(shared.Div(own.Add(other).Sub(shared)).Greater(p.At(overlap))).Select(gone, p.At(live, p.Out...))
		})
		pick := live.Reduce(calc.Max, 2).Zip(best, func(score, box scalar) scalar { return score.Greater(gone).Select(box, -1) })
		more := next.Reduce(calc.Max, 0, 1, 2).Map(func(score scalar) scalar { return score.Greater(gone) })
		return calc.Trip{More: more.Size(), State: []tensor{next}, Rows: []tensor{pick.Squeeze(2)}}
	})
	ranked := picks[0].Move(0, 2)
	found := nonZero(ranked.Map(func(box scalar) scalar { return box.AtLeast(0) }))
	return n.Generate(shape{found.Shape[1], size.Of(3)}, func(p point) scalar {
		part := func(axis int) scalar { return p.At(found, p.Index(axis), p.Out[0]).To(calc.Index) }
		return p.Out[1].Equal(2).Select(p.At(ranked, part(0), part(1), part(2)).To(calc.Index), p.Out[1].Equal(0).Select(part(0), part(1)))
	})
}
