package machine

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
)

// detour is the code that a branch decides on, where that code only computes values. It is then
// like a select: a tainted condition taints the values and is no fault by itself.
type detour struct {
	// join is the block at which all lanes come out, and results are the registers set on the way.
	join    int
	results []code.Reg
	// lanes has the origin for each lane that is on its way with a tainted condition.
	lanes map[int32]originID
}

// findDetour returns nil if the branch that ends b decides on more than values.
func findDetour(b *code.Block) *detour {
	d := &detour{lanes: map[int32]originID{}}
	seen := map[*code.Block]bool{}
	open := []*code.Block{b.Next[0], b.Next[1]}
	for {
		// The blocks are taken in order, until only one way is left, and that leads forward.
		if slices.Contains(open, nil) {
			return nil
		}
		slices.SortFunc(open, func(x, y *code.Block) int { return x.Index - y.Index })
		next := open[0]
		open = open[1:]
		switch {
		case len(open) == 0 && seen[next]:
			return nil
		case len(open) == 0:
			d.join = next.Index
			return d
		case seen[next] || slices.Contains(open, next):
			continue
		}
		seen[next] = true
		for _, in := range next.Insts {
			if in.Kind == code.Move {
				d.results = append(d.results, in.Dst)
			} else if in.Kind != code.Compute {
				return nil
			}
		}
		if open = append(open, next.Next[0]); next.Cond != 0 {
			open = append(open, next.Next[1])
		}
	}
}

// checkBranch deals with the lanes in which b's condition is tainted.
func (s *shadow) checkBranch(b *block) {
	condition := s.of(b.Cond)
	for _, l := range s.m.active {
		if !condition.dirty || condition.bits[l] == 0 {
			continue
		}
		if s.detours[b.Index] == nil {
			d := findDetour(b.Block)
			if d == nil {
				s.failOnUse(b.Site, l, condition.origins[l], "branches on")
			}
			s.detours[b.Index], s.joins[d.join] = d, append(s.joins[d.join], d)
		}
		s.detours[b.Index].lanes[l] = condition.origins[l]
	}
}

// join taints the results of the detours that end at b.
func (s *shadow) join(b *block) {
	for _, d := range s.joins[b.Index] {
		for l, from := range d.lanes {
			for _, r := range d.results {
				s.of(r).set(l, alu.Mask(s.m.program.Regs[r].Width), from)
			}
		}
		clear(d.lanes)
	}
}
