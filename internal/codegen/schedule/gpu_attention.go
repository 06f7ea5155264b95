package schedule

import (
	"cmp"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
)

// attention takes blocks of queries, unless they are few and an invocation has room for a query and its result.
func (g gpu) attention() *Schedule {
	// No invocation has more registers, and those that it lacks are better spilled than the scores stored.
	const mostHeld = 256
	held := int64(0)
	for _, l := range g.k.Loops {
		if l.Local {
			held += l.Size.C
		}
	}
	a := g.k.Attention()
	if a != nil && (g.queries(a) >= leastSide || 3*held > 4*int64(pricesOf(g.target).Registers)) {
		if s := g.cheapestAttention(a, g.attentionBlocks(a)); s != nil {
			return s
		}
	}
	if g.k.Online() == nil || held > mostHeld {
		return nil
	}
	return g.lanePerQuery()
}

// likely is points for loops that may be marked as few.
func (g gpu) likely(loops ...int) int64 {
	points := int64(1)
	for _, loop := range loops {
		points = min(points*cmp.Or(g.k.Loops[loop].Few(), min(g.points(loop), 1<<20)), 1<<40)
	}
	return points
}

func (g gpu) queries(a *kernel.Attention) int64 {
	return g.likely(a.Scores.Factors[kernel.Rows].Side...)
}

// lanePerQuery has all lanes read one key at a time. A few queries get a subgroup for each part of their keys instead.
func (g gpu) lanePerQuery() *Schedule {
	const manyQueries = 2048
	s, keys := g.plain(gpuLanes, nil), g.k.Inner()[0]
	for _, loop := range g.k.Outer() {
		if g.k.Loops[loop].Local {
			s.Tile[loop] = g.k.Loops[loop].Size.C
		} else {
			s.Across = append(s.Across, loop)
		}
	}
	queries := g.likely(s.Across...)
	switch {
	case queries >= manyQueries:
		s.Tile[keys] = VectorWidth
		return s
	case !g.target.SubgroupShuffle || g.target.SubgroupSize == 0:
		return nil
	}
	s.Lanes, s.Across = int64(g.target.SubgroupSize), []int{keys}
	s.Parts = g.parts(4*int64(pricesOf(g.target).Groups)/queries, 4*s.Lanes)
	return s
}

// parts returns about as many as are wanted, each with so many keys at least, or 0 for one.
func (g gpu) parts(wanted, least int64) int64 {
	keys, parts := g.k.Inner()[0], min(wanted, 64)
	if size := g.k.Loops[keys].Size; size.IsConst() {
		parts = min(parts, size.C/least)
	}
	if parts < 2 || g.points(keys) < LongRow(g.target) {
		return 0
	}
	return floorPower(parts)
}

// attentionBlocks returns the blocks that are worth a try.
func (g gpu) attentionBlocks(a *kernel.Attention) (blocks []Block) {
	const fewRegisters = 64
	type pair = [2]int64
	for _, l := range [][2]pair{{{16, 8}, {1, 2}}, {{16, 16}, {1, 1}}, {{8, 16}, {1, 1}}, {{8, 8}, {1, 1}}, {{4, 16}, {1, 1}},
		{{8, 32}, {1, 1}}, {{4, 32}, {1, 1}}, {{2, 16}, {1, 1}}, {{1, 32}, {1, 1}}} {
		for _, depth := range []int64{16, 8, 4} {
			b := Block{Workers: l[0], Fragments: l[1], Depth: depth, Unroll: depth}
			switch {
			case g.modest:
				b.Unroll = 2
			case pricesOf(g.target).Registers < fewRegisters:
				// Many turns at two buffers keep a driver from holding each address of a panel in a register.
				b.Depth, b.Unroll, b.Double = min(depth, 8), min(depth, 8), true
			}
			blocks = append(blocks, b)
		}
		for _, m := range matrixShapes(a.Scores, g.target) {
			for _, depth := range []int64{2 * m.K, m.K} {
				blocks = append(blocks, Block{Workers: l[0], Fragments: l[1], Depth: depth, Unroll: depth, Matrix: m})
			}
		}
	}
	return blocks
}

// attentionIn returns the schedule for a block, or nil if there is none.
func (g gpu) attentionIn(a *kernel.Attention, b Block) *Schedule {
	if !b.validDepth() || min(b.Workers[0], b.Workers[1], b.Fragments[0], b.Fragments[1]) < 1 {
		return nil
	}
	s := g.plain(b.Workers[0]*b.Workers[1], nil)
	s.Block = b
	h := s.Halves(g.k, a, g.target)
	if s.Tile = h.tile(g.k, a, false); s.Check(g.k, g.target) != nil {
		return nil
	}
	if s.Parts = g.parts(int64(pricesOf(g.target).Groups)/g.attentionGroups(a, &h), 2*h.Scores.Held.Extent(kernel.Columns)); s.Check(g.k, g.target) != nil {
		s.Parts = 0
	}
	return s
}

func (g gpu) attentionGroups(a *kernel.Attention, h *Halves) int64 {
	return g.likely(a.Scores.Batch...) * ceilDiv(g.queries(a), h.Table.Extent)
}

// cheapestAttention prices both products as [gpu.blockCost] does, with their loads and barriers, and each register too many.
func (g gpu) cheapestAttention(a *kernel.Attention, blocks []Block) (best *Schedule) {
	const perTurn, perLoad, perSpill = 40, 12, 0.02
	least := math.Inf(1)
	for _, b := range blocks {
		s := g.attentionIn(a, b)
		if s == nil {
			continue
		}
		h := s.Halves(g.k, a, g.target)
		work := func(half *Half, depth int64) float64 {
			turn := int64(perTurn)
			for _, panel := range half.Panels {
				if panel.Pieces > 0 {
					loads, _ := panel.loads(s.Lanes)
					turn += perLoad * loads
				}
			}
			return float64(ceilDiv(depth, half.Block.Depth)) * (half.Block.work()*float64(half.Block.Depth) + float64(turn*s.Lanes))
		}
		keys := h.Scores.Held.Extent(kernel.Columns)
		cost := (work(&h.Scores, g.points(a.Scores.Depth...)) + work(&h.Values, keys)) * float64(ceilDiv(g.points(a.Keys), keys))
		cost *= max(float64(g.attentionGroups(a, &h)), float64(pricesOf(g.target).Groups)/2/float64(max(s.Parts, 1)))
		if cost *= 1 + perSpill*float64(max(h.registers(g.target)-int64(pricesOf(g.target).Registers), 0)); cost < least {
			best, least = s, cost
		}
	}
	return best
}

// attentionNeighbours returns the valid schedules with other blocks, or other parts.
func (g gpu) attentionNeighbours(s *Schedule) (near []*Schedule) {
	a := g.k.Attention()
	for _, parts := range []int64{s.Parts / 2, max(2*s.Parts, 2)} {
		c := s.clone()
		if c.Parts = parts; parts != s.Parts && c.Check(g.k, g.target) == nil {
			near = append(near, c)
		}
	}
	for _, b := range slices.Concat(varied(s.Block), g.attentionBlocks(a)) {
		if c := g.attentionIn(a, b); c != nil && b != s.Block && !slices.ContainsFunc(near, func(c *Schedule) bool { return c.Block == b }) {
			near = append(near, c)
		}
	}
	return near
}
