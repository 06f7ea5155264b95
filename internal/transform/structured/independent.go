package structured

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = define(rewriter{
	name: "transform.tensor.make_loop_independent", ints: "num_loops",
	run: func(s *step) error {
		loops := loopsAround(s.target, s.Op.IntAttr("num_loops"))
		if !s.target.Is(tensor.Empty, tensor.Pad) || len(loops) == 0 || int64(len(loops)) < s.Op.IntAttr("num_loops") {
			return errors.New("needs a tensor.empty or a tensor.pad, inside as many scf.for ops as it names")
		}
		var low []shaped.Mixed
		given, sizes := linalg.Sizes(s.b, s.target.Result(0)), linalg.Sizes(s.b, s.target.Result(0))
		if t, _ := linalg.AsTileable(s.target); s.target.Is(tensor.Pad) {
			low, given = tensor.Padding(s.target)
			sizes = linalg.Sizes(s.b, t.Dests(s.b)[0])
		}
		bounds := slices.Clone(given)
		for i, m := range slices.Concat(given, low) {
			if m.Value == nil || invariant(loops[0], m.Value) {
				continue
			}
			if i >= len(given) || bounding(m) == m {
				return errors.New("cannot find a bound that is the same on all trips")
			}
			bounds[i] = bounding(m)
		}
		if slices.Equal(bounds, given) {
			s.AddOps(0, s.target)
			return nil
		}
		larger := tensor.EmptyOf(s.b, s.target.Result(0).Type().Elem(), bounds)
		if s.target.Is(tensor.Pad) {
			value := uniformPadding(s.b, s.target)
			if value == nil {
				return errors.New("needs a pad with one padding value")
			}
			unknown := slices.Repeat([]int64{ir.Dynamic}, len(low))
			larger = tensor.NewPad(s.b, s.target.Arg(0), low, bounds, unknown, func(*ir.Builder, []*ir.Value) *ir.Value { return value }).Result(0)
		}
		part := corner(s.b, larger, sizes)
		s.target.ReplaceWith(part)
		s.AddOps(0, part.Op())
		return nil
	},
})
