package schedule

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Chain makes attention one kernel where the model finds that faster. It has been measured on CPU devices only, so GPUs do without.
func Chain(root *ir.Op, t *target.Target) {
	if !t.CPU {
		return
	}
	known := map[string]bool{}
	kernel.Chain(root, func(whole *kernel.Kernel, parts []*kernel.Kernel) bool {
		key := whole.Signature()
		if _, ok := known[key]; !ok {
			together, apart := leastCost(whole, t), 0.0
			for i := 0; i < len(parts) && together < hopeless; i++ {
				apart += leastCost(parts[i], t)
			}
			known[key] = together < apart
		}
		return known[key]
	})
}

func leastCost(k *kernel.Kernel, t *target.Target) float64 {
	return newModel(k, t).cost(Choose(k, t))
}

// points returns how many points of some loops a stage has in a tile.
func (s *Schedule) points(k *kernel.Kernel, stage *kernel.Stage, loops []int) float64 {
	points := 1.0
	for _, loop := range loops {
		if !k.Skips(stage, loop) {
			points *= float64(max(s.Tile[loop], 0))
		}
	}
	return points
}

// Divides reports whether the lanes, which share rows, divide the results of a stage among them.
func (s *Schedule) Divides(k *kernel.Kernel, stage *kernel.Stage) bool {
	return s.Share >= 0 && s.Rows(k) && !k.Skips(stage, s.Share)
}

func (s *Schedule) checkLocal(k *kernel.Kernel) error {
	for loop, l := range k.Loops {
		if !l.Local {
			continue
		}
		if s.Tile[loop] != l.Size.C || slices.Contains(s.Across, loop) || s.Steps > 1 && s.Serial == loop {
			return errors.New("a local loop must be unrolled")
		}
		if loop == s.Share && (!s.Rows(k) || slices.ContainsFunc(k.Stages, func(stage *kernel.Stage) bool {
			sums := func(a *kernel.Access) bool { return a.Write && !a.Uses(loop) }
			return !k.Skips(stage, loop) && (stage.Inner && !stage.Reduces || slices.ContainsFunc(stage.Accesses(), sums))
		})) {
			return errors.New("the lanes can share a local loop only for its results")
		}
	}
	return nil
}
