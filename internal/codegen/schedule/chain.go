package schedule

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

const (
	// fewScores is how many scores are cheap enough to store.
	fewScores = 1 << 14
	// cachedScores is how many stay in a processor's cache.
	cachedScores = 1 << 18
)

// Chain makes attention one kernel, unless its scores are few and several kernels are faster.
func Chain(root *ir.Op, t *target.Target) {
	known := map[string]bool{}
	kernel.Chain(root, func(whole *kernel.Kernel, parts []*kernel.Kernel) bool {
		key := fmt.Sprint(whole.Signature(), whole.Online() != nil)
		if _, ok := known[key]; !ok {
			known[key] = chainWins(whole, parts, t)
		}
		return known[key]
	})
}

func chainWins(whole *kernel.Kernel, parts []*kernel.Kernel, t *target.Target) bool {
	if !t.CPU {
		// Cooperative matrices gain more than the scores cost.
		s, first := byRule(whole, t), byRule(parts[0], t)
		return s != nil && (s.Blocked() || first == nil || !first.Block.Cooperative())
	}
	best, m := Choose(whole, t), newModel(whole, t)
	together, apart := m.cost(best), 0.0
	rows := slices.DeleteFunc(slices.Concat(whole.Outer(), whole.Inner()), func(loop int) bool { return whole.Loops[loop].Local })
	// Where a driver keeps no sums in registers, a lane for each query pays only once the scores outgrow the cache.
	if best.Online(whole) != nil && !best.Rows(whole) && pricesOf(t).Sums == 0 && whole.Points(rows, cachedScores) < cachedScores {
		return false
	}
	if together >= hopeless || whole.Online() != nil && whole.Points(rows, fewScores) >= fewScores {
		return together < hopeless
	}
	for _, part := range parts {
		apart += leastCost(part, t) + m.launchPrice()
	}
	return together+m.launchPrice() < apart
}

// launchPrice is that of one more launch on a CPU device.
func (m *model) launchPrice() float64 {
	if m.target.Abreast {
		return 1e4
	}
	return 3e5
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

// Online returns how the stages run in one pass, or nil if they do not. Those of a chain do if they can, unless a whole row fits in registers.
func (s *Schedule) Online(k *kernel.Kernel) *kernel.Online {
	if s.OnePass && !k.IsChain() && !s.InRegisters(k) {
		return k.Totals()
	}
	if k.Online() == nil || !s.Blocked() && s.InRegisters(k) && s.Share != k.Inner()[0] {
		return nil
	}
	return k.Online()
}

// State returns how many values an invocation carries through that pass.
func (s *Schedule) State(k *kernel.Kernel) (values int64) {
	for _, stage := range k.Stages {
		if stage.Reduces {
			values += int64(s.points(k, stage, k.Outer())) * int64(len(stage.Outputs))
		}
	}
	return values
}

// LongRow returns the length from which a row is worth the second launch that Parts takes.
func LongRow(t *target.Target) int64 {
	if t.CPU {
		return 2048
	}
	return 512
}

func (s *Schedule) checkParts(k *kernel.Kernel) error {
	const most = 256
	if s.Parts == 0 || s.Parts == 1 {
		return nil
	}
	if s.Parts < 0 || s.Parts > most || s.Online(k) == nil || !k.IsChain() || s.Steps > 1 || !k.StateFitsWords() {
		return errors.New("the rows cannot be cut into parts")
	}
	return nil
}
