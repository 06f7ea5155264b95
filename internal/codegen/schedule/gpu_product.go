package schedule

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/target"
)

// product takes the largest block that wastes little at the edges and leaves a workgroup for each multiprocessor.
func (g gpu) product() (best *Schedule) {
	p := g.k.Product()
	if p == nil || g.points(p.Depth...) < leastDepth ||
		min(g.points(p.Factors[kernel.Rows].Side...), g.points(p.Factors[kernel.Columns].Side...)) < leastSide {
		return nil
	}
	least := math.Inf(1)
	for _, b := range g.blocks(p) {
		if cost := g.blockCost(p, &b); cost < least {
			if s := g.deepened(p, b); s != nil {
				best, least = s, cost
			}
		}
	}
	return best
}

// deepened returns the schedule for a block with the depth that takes the fewest instructions, or nil if none fits the device.
func (g gpu) deepened(p *kernel.Product, b Block) (best *Schedule) {
	least := math.Inf(1)
	for _, b := range g.depths(p, b) {
		s := g.blocked(p, b)
		if s.Check(g.k, g.target) != nil {
			continue
		}
		panels := s.Panels(g.k, p, g.target)
		if cost := g.depthCost(p, s); cost < least && s.Block.registers(panels[:], g.target) <= int64(pricesOf(g.target).Registers) {
			best, least = s, cost
		}
	}
	return best
}

// depths returns a block with other depths: half, twice, whole windows, or along another loop. Each also comes with one buffer.
func (g gpu) depths(p *kernel.Product, b Block) (blocks []Block) {
	usual := b.Depth
	add := func(along int, depth int64) {
		c := b
		if c.Along, c.Depth, c.Unroll = along, depth, depth; g.modest {
			c.Unroll = linear.GCD(depth, b.Unroll)
		}
		if blocks = append(blocks, c); c.Double {
			c.Double = false
			blocks = append(blocks, c)
		}
	}
	add(0, usual)
	add(0, usual/2)
	add(0, 2*usual)
	for along := 1; along < len(p.Depth); along++ {
		add(along, usual)
		for depth := g.points(p.Depth[len(p.Depth)-along:]...); depth < 3*usual+usual/2; depth *= 2 {
			if 2*depth > usual {
				add(0, depth)
			}
		}
	}
	return blocks
}

// depthCost estimates the instructions of an invocation over the whole depth. Workgroup memory counts too, as it limits the workgroups that run together.
func (g gpu) depthCost(p *kernel.Product, s *Schedule) float64 {
	const (
		perTrip, perPiece, perDivision, perLoad, perStray = 20, 3, 8, 4, 6
		sharedPerLane, sectorBytes                        = 1536, 32
	)
	b, cut := &s.Block, s.Block.Cut(g.k, p)
	// With one buffer, all subgroups wait for each other a second time.
	trip := perTrip + (2-b.Copies())*s.Lanes/8
	if fragments := b.Fragments[0]*b.Fragments[1]*VectorWidth*VectorWidth + 2*(b.Fragments[0]+b.Fragments[1]); b.Cooperative() {
		trip += fragments * b.Depth / b.Matrix.K
	} else {
		trip += fragments * b.Depth / b.PerElement()
	}
	for side, panel := range s.Panels(g.k, p, g.target) {
		loads, _ := panel.loads(s.Lanes)
		trip += loads*perLoad + ceilDiv(panel.Pieces, s.Lanes)*(perPiece+perDivision*int64(len(cut.Loops)-1))
		// Memory is read in sectors, which neighbouring lanes should use up.
		if source := p.Factors[side].Sources[0]; panel.ReadsDeep && (b.Along > 0 || b.Depth*int64(source.Root.Type().Elem().Bytes()) < sectorBytes) {
			trip += loads * perStray
		}
	}
	trips := float64(g.points(cut.Slow...)) * float64(ceilDiv(g.points(cut.Loops...), cut.Points))
	return trips * float64(trip) * (1 + float64(s.sharedBytes(g.k, p, g.target))/float64(sharedPerLane*s.Lanes))
}

// blocks returns the blocks that are worth a try.
func (g gpu) blocks(p *kernel.Product) (blocks []Block) {
	type pair = [2]int64
	if g.modest {
		for _, workers := range []pair{{8, 16}, {16, 8}, {8, 8}} {
			blocks = append(blocks, Block{Workers: workers, Fragments: pair{1, 1}, Depth: 8, Unroll: 2})
		}
		return blocks
	}
	layouts := [][2]pair{{{16, 16}, {2, 2}}, {{16, 8}, {2, 2}}, {{8, 16}, {2, 2}}, {{16, 16}, {2, 1}}, {{16, 16}, {1, 1}},
		{{32, 4}, {1, 1}}, {{4, 32}, {1, 1}}, {{8, 8}, {1, 1}}}
	for _, l := range layouts {
		// A deeper panel would take the registers that let two such workgroups run together.
		depth := 16 / l[1][0]
		blocks = append(blocks, Block{Workers: l[0], Fragments: l[1], Depth: depth, Unroll: depth, Double: true})
	}
	if g.target.IntegerDot && multipliesBytes(p) {
		for _, b := range slices.Clone(blocks) {
			b.Words, b.Depth, b.Unroll = true, 4*b.Depth, 4*b.Unroll
			blocks = append(blocks, b)
		}
	}
	layouts = [][2]pair{{{2, 4}, {4, 2}}, {{2, 2}, {4, 2}}, {{2, 2}, {2, 2}}, {{2, 2}, {1, 1}}}
	for _, m := range matrixShapes(p, g.target) {
		for _, l := range layouts {
			blocks = append(blocks, Block{Workers: l[0], Fragments: l[1], Depth: 2 * m.K, Unroll: 2 * m.K, Double: true, Matrix: m})
		}
	}
	return blocks
}

func (g gpu) blocked(p *kernel.Product, b Block) *Schedule {
	s := g.plain(b.lanes(g.target), nil)
	s.Block = b
	for side, f := range p.Factors {
		// A loop is padded to whole tiles, which a short one cannot afford.
		size := g.points(f.Fastest())
		if (size%VectorWidth == 0 || size >= 64 || len(f.Side) == 1) && (side == kernel.Columns || !b.Cooperative()) {
			s.Tile[f.Fastest()] = VectorWidth
		}
	}
	if s.Pack = true; !b.validDepth() || min(b.Extent(kernel.Rows), b.Extent(kernel.Columns)) < 1 {
		return s
	}
	panels := s.Panels(g.k, p, g.target)
	s.Pack = panels[kernel.Rows].Packed || panels[kernel.Columns].Packed
	return s
}

func (g gpu) blockCount(p *kernel.Product, extents [2]int64) float64 {
	count := float64(g.points(p.Batch...))
	for side, f := range p.Factors {
		count *= float64(ceilDiv(g.points(f.Side...), extents[side]))
	}
	return count
}

// blockCost estimates the time for one step of the depth.
func (g gpu) blockCost(p *kernel.Product, b *Block) float64 {
	return b.work() * max(g.blockCount(p, [2]int64{b.Extent(kernel.Rows), b.Extent(kernel.Columns)}), float64(pricesOf(g.target).Groups)/2)
}

// work is that of a block in one step: the multiply-adds, and the traffic that small blocks add.
func (b *Block) work() float64 {
	const loadCost, matrixGain = 32, 8
	rows, columns := b.Extent(kernel.Rows), b.Extent(kernel.Columns)
	work := float64(rows*columns+loadCost*(rows+columns)) / float64(b.PerElement())
	if b.Cooperative() {
		work /= matrixGain
	}
	return work
}

// depthParts returns into how many parts to cut the depth of a product whose blocks are too few for a GPU.
func depthParts(k *kernel.Kernel, t *target.Target) int64 {
	const leastPart, usualExtent = 256, 64
	if t.CPU || slices.ContainsFunc(k.Loops, func(l kernel.Loop) bool { return !l.Size.IsConst() }) {
		return 1
	}
	g, p := newGPU(k, t), k.Product()
	if g.product() == nil {
		return 1
	}
	idle := int64(float64(pricesOf(t).Groups) / g.blockCount(p, [2]int64{usualExtent, usualExtent}))
	// Fewer parts do not pay for the second kernel.
	if parts := floorPower(min(idle, g.points(p.Depth...)/leastPart)); parts >= 4 {
		return parts
	}
	return 1
}

// blockNeighbours returns the valid schedules whose block differs from that of s in one choice.
func blockNeighbours(k *kernel.Kernel, t *target.Target, s *Schedule) (near []*Schedule) {
	g, p := newGPU(k, t), k.Product()
	if k.IsChain() {
		return g.attentionNeighbours(s)
	}
	for _, b := range slices.Concat(varied(s.Block), g.blocks(p), g.depths(p, s.Block)) {
		isKnown := func(c *Schedule) bool { return c.Block == b }
		if c := g.blocked(p, b); b != s.Block && !slices.ContainsFunc(near, isKnown) && c.Check(k, t) == nil {
			near = append(near, c)
		}
	}
	return near
}

// varied returns b with each of its sizes halved and doubled, and with the other number of buffers.
func varied(b Block) (blocks []Block) {
	vary := func(change func(b *Block)) {
		blocks = append(blocks, b)
		change(&blocks[len(blocks)-1])
	}
	for _, scale := range []func(int64) int64{func(n int64) int64 { return n * 2 }, func(n int64) int64 { return n / 2 }} {
		vary(func(b *Block) { b.Depth, b.Unroll = scale(b.Depth), scale(b.Unroll) })
		vary(func(b *Block) { b.Unroll = scale(b.Unroll) })
		for side := range b.Workers {
			vary(func(b *Block) { b.Fragments[side] = scale(b.Fragments[side]) })
			vary(func(b *Block) { b.Workers[side] = scale(b.Workers[side]) })
		}
	}
	vary(func(b *Block) { b.Double = !b.Double })
	return blocks
}
