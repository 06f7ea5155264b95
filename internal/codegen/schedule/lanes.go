package schedule

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// SetLanes replaces each schedule under root by one that can run in workgroups of the given size: it has that
// many lanes, or its lanes do not work together and so can be grouped anew.
func SetLanes(root *ir.Op, t *target.Target, lanes int64) error {
	for _, k := range kernel.All(root, view.NewCache()) {
		s, err := Attached(k, t)
		if err != nil {
			return err
		}
		if s != nil && s.Lanes != lanes {
			k.Op.SetAttr(kernel.ScheduleAttr, ir.StringAttr(withLanes(k, t, s, lanes).String()))
		}
	}
	return nil
}

func withLanes(k *kernel.Kernel, t *target.Target, best *Schedule, lanes int64) *Schedule {
	if best.Blocked() {
		if s := blockWithLanes(k, t, lanes); s != nil {
			return s
		}
	}
	for _, s := range append([]*Schedule{best}, Seeds(k, t)...) {
		c := s.clone()
		if c.Lanes = lanes; c.Check(k, t) == nil {
			return c
		}
		if !s.Blocked() && !s.Rows(k) && s.Share < 0 {
			return s
		}
	}
	return best
}

// blockWithLanes returns the cheapest block that has the given number of lanes, or nil.
func blockWithLanes(k *kernel.Kernel, t *target.Target, lanes int64) (best *Schedule) {
	g, p, least := newGPU(k, t), k.Product(), math.Inf(1)
	if a := k.Attention(); a != nil {
		return g.cheapestAttention(a, slices.DeleteFunc(g.attentionBlocks(a), func(b Block) bool { return b.Workers[0]*b.Workers[1] != lanes }))
	}
	for _, b := range g.blocks(p) {
		workers := lanes * b.Workers[0] * b.Workers[1] / b.lanes(t)
		for rows := int64(1); rows <= workers; rows *= 2 {
			b.Workers = [2]int64{rows, workers / rows}
			s := g.blocked(p, b)
			if cost := g.blockCost(p, &b); s.Lanes == lanes && cost < least && s.Check(k, t) == nil {
				best, least = s, cost
			}
		}
	}
	return best
}
