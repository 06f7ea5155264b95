package schedule

import (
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

func leastCost(k *kernel.Kernel, t *target.Target) float64 {
	return newModel(k, t).cost(Choose(k, t))
}

// ChainAll makes attention one kernel wherever that has a schedule, even if several would be faster.
func ChainAll(root *ir.Op, t *target.Target) {
	kernel.Chain(root, func(whole *kernel.Kernel, _ []*kernel.Kernel) bool {
		return byRule(whole, t) != nil || len(Seeds(whole, t)) > 0
	})
}
