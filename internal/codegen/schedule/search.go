package schedule

import (
	"cmp"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/linalg"
	"github.com/spvgen/spvgen/target"
)

// Choose returns the schedule that a rule for GPUs gives, or else the one with the least estimated time.
func Choose(k *kernel.Kernel, t *target.Target) *Schedule {
	if s := byRule(k, t); s != nil {
		return s
	}
	return Seeds(k, t)[0]
}

// Seeds returns the best schedule for each way of spreading the lanes, the best of all first.
func Seeds(k *kernel.Kernel, t *target.Target) []*Schedule {
	m := newModel(k, t)
	type ranked struct {
		*Schedule
		cost float64
	}
	var all []ranked
	for _, s := range m.families() {
		if s.Check(k, t) == nil {
			s, cost := m.descend(s)
			all = append(all, ranked{m.unpacked(m.inTurns(s)), cost})
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.cost, b.cost) })
	seeds := make([]*Schedule, len(all))
	for i, r := range all {
		seeds[i] = r.Schedule
	}
	return gpuSeeds(k, t, seeds)
}

// Neighbours returns the schedules that differ from s in one choice and whose code is not too large, the most promising first.
func Neighbours(k *kernel.Kernel, t *target.Target, s *Schedule) (near []*Schedule) {
	if s.Blocked() {
		return blockNeighbours(k, t, s)
	}
	m := newModel(k, t)
	cost := map[*Schedule]float64{}
	visit := func(c *Schedule) {
		if cost[c] = m.cost(c); cost[c] < hopeless && c.Check(k, t) == nil {
			near = append(near, c)
		}
	}
	m.moves(s, func(c *Schedule) { visit(c.clone()) })
	for _, c := range resized(t, s) {
		visit(c)
	}
	if len(m.inner) > 0 {
		c := s.clone()
		if s.Abreast {
			c.Repack = !c.Repack
		} else {
			c.Interleave = !c.Interleave
		}
		visit(c)
	}
	if m.packable() {
		c := s.clone()
		c.Pack = !c.Pack
		visit(c)
	}
	slices.SortStableFunc(near, func(a, b *Schedule) int { return cmp.Compare(cost[a], cost[b]) })
	return near
}

// gpuLanes is the workgroup size where subgroups play no part.
const gpuLanes = 64

// tiledLoops is how many of the last outer loops are considered for tiles and lanes.
const tiledLoops = 4

// families returns a starting point for each way of spreading the lanes and sharing work among them.
func (m *model) families() (starts []*Schedule) {
	subgroup := int64(m.target.SubgroupSize)
	lanes := subgroup
	if !m.target.CPU || subgroup == 0 {
		lanes = int64(min(gpuLanes, m.target.MaxWorkgroupInvocations))
	}
	add := func(lanes int64, across []int) {
		s := &Schedule{Tile: slices.Repeat([]int64{1}, len(m.k.Loops)), Lanes: lanes, Across: across, Run: 1, Share: -1, Steps: 1,
			Interleave: !m.target.QuadSwaps && len(m.outer) > 1, Texel: launch.TexelViews(m.target) > 0, Pack: m.packable()}
		for loop, l := range m.k.Loops {
			if l.Local {
				s.Tile[loop] = l.Size.C
			}
		}
		m.suitShared(s)
		if m.target.Abreast {
			if starts = append(starts, m.abreast(s)...); !s.Rows(m.k) {
				return
			}
		} else if starts = append(starts, s); m.alignedFamily(s) != nil {
			starts = append(starts, m.alignedFamily(s))
		}
		if m.k.Online() != nil && !s.Rows(m.k) && s.Shuffles(m.target) {
			shared := s.clone()
			shared.Share, shared.Tile[m.inner[0]] = m.inner[0], lanes
			starts = append(starts, shared)
		}
		for _, loop := range m.outer {
			local := m.k.Loops[loop].Local
			if len(m.inner) > 0 && (local || slices.Contains(m.tiled, loop)) && len(m.tileSizes[loop]) > 1 && s.Shuffles(m.target) && !slices.Contains(across, loop) {
				shared := s.clone()
				if shared.Share = loop; !local {
					shared.Tile[loop] = lanes
				}
				starts = append(starts, shared)
			}
		}
	}
	for from := range m.tiled {
		for to := from + 1; to <= len(m.tiled); to++ {
			add(lanes, m.tiled[from:to])
		}
	}
	if len(m.outer) > len(m.tiled) && !m.k.IsChain() {
		add(lanes, m.outer)
	}
	if len(m.tiled) == 0 {
		add(1, nil)
	}
	if len(m.inner) > 0 {
		if m.target.SubgroupShuffle && subgroup > 0 {
			lanes = subgroup
		}
		// The blocks of quantized weights are too short to share, so the lanes may take turns at whole ones.
		const block = 64
		for i := len(m.inner) - 1; i >= 0 && m.k.Points(m.inner[i+1:], block+1) <= block; i-- {
			if i == len(m.inner)-1 || m.size[m.inner[i]] >= float64(lanes) && m.k.Kind() == linalg.KindContraction {
				add(lanes, m.inner[i:i+1])
			}
		}
	}
	for _, s := range starts {
		if m.k.Totals() != nil && s.Share < 0 {
			s = s.clone()
			s.OnePass, s.Tile[m.inner[0]] = true, max(s.Tile[m.inner[0]], VectorWidth)
			starts = append(starts, s)
		}
	}
	return starts
}

// inTurns interleaves long tiles of a streamed operand, so that the lanes read it in order. The model cannot tell the difference.
func (m *model) inTurns(s *Schedule) *Schedule {
	streams := slices.ContainsFunc(m.patterns, func(o pattern) bool {
		return o.streamed && len(s.Across) == 1 && o.Strides[s.Across[0]].Is(1)
	})
	c := s.clone()
	if c.Run = 2 * VectorWidth; !streams || s.Rows(m.k) || s.Align || s.Tile[s.Across[0]] <= c.Run || c.Check(m.k, m.target) != nil {
		return s
	}
	return c
}

// descend takes the best move until none helps. Keeping operands in registers only pays once several choices
// agree, so it also starts from the inner loops unrolled.
func (m *model) descend(start *Schedule) (best *Schedule, least float64) {
	if len(m.inner) == 0 {
		return m.improve(start)
	}
	if start.Abreast {
		best, least = m.improve(m.fullest(start))
	} else {
		best, least = m.improve(start)
	}
	unrolled := start.clone()
	for _, loop := range m.inner {
		if !m.k.Loops[loop].Size.IsConst() || m.size[loop] > maxPoints {
			return best, least
		}
		if unrolled.Rows(m.k) && unrolled.Across[0] == m.inner[len(m.inner)-1] && !start.Abreast {
			unrolled.Run = max(unrolled.Run, VectorWidth)
		}
		unrolled.Tile[loop] = m.whole(unrolled, loop)
	}
	if m.cost(unrolled) < hopeless && unrolled.Check(m.k, m.target) == nil {
		if s, cost := m.improve(unrolled); cost < least {
			return s, cost
		}
	}
	return best, least
}

func (m *model) improve(s *Schedule) (*Schedule, float64) {
	least := m.cost(s)
	for from := (*Schedule)(nil); from != s; {
		from = s
		m.moves(from, func(c *Schedule) {
			if least < hopeless && m.overflows(c) {
				return
			}
			if cost := m.cost(c); cost < least && c.Check(m.k, m.target) == nil {
				s, least = c.clone(), cost
			}
		})
	}
	return s, least
}

// overflows is a quick test for some of the schedules whose cost is hopeless.
func (m *model) overflows(s *Schedule) bool {
	points := int64(1)
	for _, loop := range m.tiled {
		points *= s.Tile[loop]
	}
	return points > int64(m.prices.Registers)
}

// whole returns the tile size that unrolls an inner loop.
func (m *model) whole(s *Schedule, loop int) int64 {
	if slices.Contains(s.Across, loop) {
		return int64(math.Ceil((m.size[loop]+float64(s.Slack(loop)))/float64(s.Run*s.Lanes))) * s.Run
	}
	return int64(m.size[loop])
}

// moves calls try with each schedule that differs from s in one choice. try must not keep its argument.
func (m *model) moves(s *Schedule, try func(*Schedule)) {
	c := s.clone()
	attempt := func() {
		try(c)
		tile := c.Tile
		*c = *s
		c.Tile = append(tile[:0], s.Tile...)
	}
	for _, loop := range m.tiled {
		for _, n := range m.tileSizes[loop] {
			if n != s.Tile[loop] && (loop != s.Share || n%s.Lanes == 0) {
				c.Tile[loop] = n
				attempt()
			}
		}
		// Trading between two loops keeps the tile's area, which a limit may have frozen.
		for other := range s.Tile {
			if other != loop && s.Tile[other]%2 == 0 && slices.Contains(m.tileSizes[loop], 2*s.Tile[loop]) {
				c.Tile[loop], c.Tile[other] = 2*s.Tile[loop], s.Tile[other]/2
				attempt()
			}
		}
		for steps := int64(1); steps <= 512; steps *= 4 {
			if m.target.CPU && (steps != s.Steps || loop != s.Serial && steps > 1) {
				c.Serial, c.Steps = loop, steps
				attempt()
			}
		}
	}
	if launch.TexelViews(m.target) > 0 {
		c.Texel = !s.Texel
		attempt()
	}
	for parts := int64(1); parts <= 8 && m.k.Online() != nil && m.size[m.inner[0]] >= float64(LongRow(m.target)); parts *= 2 {
		if c.Parts = parts; parts == 1 {
			c.Parts = 0
		}
		attempt()
	}
	for i, loop := range m.inner {
		runs := []int64{s.Run}
		if slices.Contains(s.Across, loop) && i == len(m.inner)-1 && !s.Abreast {
			runs = []int64{1, VectorWidth, 2 * VectorWidth, 4 * VectorWidth}
			if m.k.Loops[loop].Size.IsConst() && m.size[loop] <= maxPoints {
				// One run for each lane has the fewest ends, which cost a load each where rows are not aligned.
				runs = append(runs, int64(math.Ceil(m.size[loop]/float64(VectorWidth*s.Lanes)))*VectorWidth)
			}
		}
		for _, run := range runs {
			for n := int64(1); n <= 32; n *= 2 {
				c.Run = run
				size := n
				if slices.Contains(s.Across, loop) {
					size *= run
				}
				if whole := m.whole(c, loop); m.k.Loops[loop].Size.IsConst() && (n == 32 || size >= whole) {
					size, n = whole, 32
				}
				m.unroll(c, i, size)
				attempt()
			}
		}
	}
}

// unroll sets the tile of inner loop i, with the loops before it rolled and those after it unrolled.
func (m *model) unroll(s *Schedule, i int, size int64) {
	for j, loop := range m.inner {
		switch {
		case j < i:
			s.Tile[loop] = 1
		case j == i:
			s.Tile[loop] = size
		default:
			s.Tile[loop] = m.whole(s, loop)
		}
	}
}

// tileSizes returns the powers of two that make sense for a loop of the given size, and its small divisors. For lanes abreast, some more fill the registers.
func tileSizes(size int64, static, abreast bool) (sizes []int64) {
	for n := int64(1); n <= 128; n++ {
		power := n&(n-1) == 0
		fills := abreast && n < size && (n == 3 || n == 6 || n == 12)
		if power && n < 2*size && (static && !abreast || n <= 32) || static && size%n == 0 && n <= 16 || fills {
			sizes = append(sizes, n)
		}
	}
	return sizes
}
