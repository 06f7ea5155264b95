package schedule

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
)

// What a processor's caches hold of one operand, in bytes.
const firstCache, secondCache = 24 << 10, 640 << 10

// laneStride returns how many elements lie between those of neighbouring lanes. It is far apart if that is not a constant.
func (m *model) laneStride(o *pattern, t *Transfer) int64 {
	s := m.latest.Schedule
	switch {
	case !slices.ContainsFunc(s.Across, o.Uses) && (s.Share < 0 || o.whole || !o.Uses(s.Share)):
		return 0
	case t.Packed:
		return 1
	case len(s.Across) > 1:
		return farApart
	}
	stride := o.Strides[s.Across[0]]
	if s.Rows(m.k) && !o.Uses(s.Across[0]) {
		stride = o.Strides[s.Share].Scale(s.Tile[s.Share] / s.Lanes)
	}
	if !stride.IsConst() {
		return farApart
	}
	return max(stride.C, -stride.C)
}

// overhangs reports whether the last tile along a loop reaches past its end.
func (m *model) overhangs(loop int) bool {
	return !m.k.Loops[loop].Size.MultipleOf(m.latest.extent(m.k, loop))
}

// accessAbreast prices the loads or the stores of a tile, where each is one instruction if the lanes' elements are neighbours. Otherwise
// four neighbours of each lane's element come at the price of a vector, and any others lane by lane.
func (m *model) accessAbreast(o *pattern, t *Transfer, one, four float64) tally {
	s, p, bytes := m.latest.Schedule, &m.prices, int64(o.Root.Type().Elem().Bytes())
	ragged := !t.Packed && slices.ContainsFunc(s.Across, func(loop int) bool { return o.Uses(loop) && !m.k.Loops[loop].Inner && m.overhangs(loop) })
	each, together := tally{time: one, code: 1}, float64(min(m.neighbours(o), VectorBytes/bytes))
	switch stride := m.laneStride(o, t); {
	case stride == 0 && bytes < 4, stride == 2:
		each = tally{time: one + 2*p.Shuffle, code: 3}
	case stride == 1 && ragged:
		each = tally{time: one + 3*p.Select, code: 6}
	case stride <= 1:
	case stride == farApart || ragged:
		// Neighbours still come together, after one look at the places of the lanes for each run of them.
		const look = 30
		if each = (tally{time: p.Gather, code: 10}); m.inRuns(o, together) {
			run := float64(min(m.neighbours(o), max(s.Lanes, VectorBytes/bytes)))
			each = tally{time: 1.25*four/together + look/run, code: 24/together + 24/run}
		}
	default:
		each = tally{time: four / together, code: 24 / together}
	}
	if bytes == 8 {
		each.time = 2*each.time + 8*p.Shuffle
	}
	if each.loads = 1; !o.Whole && m.laneStride(o, t) == 1 {
		each.loads = 1 + float64(s.Lanes)/lineWords // the vectors of windows straddle lines
	}
	var cost tally
	cost.add(m.values(o, t), m.values(o, t), each)
	// Each row whose distance from the first is not a constant has a bounds check of its own.
	checks := 1.0
	for _, l := range o.levels {
		if l.unit > 0 && !t.Packed || s.Clamps(m.k, l.loop) || !m.k.Loops[l.loop].Inner && !slices.Contains(s.Across, l.loop) && m.overhangs(l.loop) {
			checks *= float64(s.Tile[l.loop])
		}
	}
	cost.add(checks, checks, tally{time: 1, code: 5})
	cost.traffic = m.trafficAbreast(o, t)
	return cost
}

// inRuns reports whether so many neighbours of an access move together, wherever the lanes are. A tile that may overhang
// their row has a clamp or a condition for each, and stores need whole vectors of words.
func (m *model) inRuns(o *pattern, together float64) bool {
	bytes := float64(o.Root.Type().Elem().Bytes())
	return together > 1 && m.latest.OwnRows(o.Access) && (!o.Write || together*bytes == VectorBytes && bytes >= 4) &&
		!slices.ContainsFunc(m.outer, func(loop int) bool { return o.Strides[loop].Is(1) && m.overhangs(loop) })
}

// values returns the accesses of a tile. Overlapping windows load their elements again.
func (m *model) values(o *pattern, t *Transfer) float64 {
	if m.latest.Share >= 0 {
		return t.elements
	}
	n := 1.0
	for _, l := range o.levels {
		n *= float64(m.latest.Tile[l.loop])
	}
	return n
}

// neighbours returns how many consecutive elements a lane's tile has, as far as a clamp does not hide that.
func (m *model) neighbours(o *pattern) int64 {
	n := int64(1)
	for _, l := range o.levels {
		if l.stride() == n && !slices.Contains(m.latest.Across, l.loop) && !m.latest.Clamps(m.k, l.loop) {
			n *= m.latest.Tile[l.loop]
		}
	}
	return n
}

// trafficAbreast returns the time to bring the lines of one trip to the first cache, from the nearest that can keep them until their next use.
func (m *model) trafficAbreast(o *pattern, t *Transfer) float64 {
	// restart is the lines that a processor would read in the time that it takes to follow a jump.
	const line, page, restart = 64, 4096, 6
	s, size := m.latest.Schedule, float64(o.Root.Type().Elem().Bytes())
	// A trip takes pieces of so many consecutive elements.
	piece, pieces, whole, trips, reuses := 1.0, 1.0, size, 1.0, 1.0
	var step level
	for _, l := range o.levels {
		n := min(float64(s.Tile[l.loop]), m.size[l.loop])
		if slices.Contains(s.Across, l.loop) {
			n = min(n*float64(s.Lanes), m.size[l.loop])
		}
		if t.Packed || float64(l.stride()) <= max(piece, 2) {
			piece += float64(min(l.stride(), int64(piece)+1)) * (n - 1)
		} else {
			pieces *= n
		}
		if whole *= m.size[l.loop]; m.k.Loops[l.loop].Inner && n < m.size[l.loop] {
			if trips *= m.size[l.loop] / n; step.factor == 0 {
				step = l
			}
		}
	}
	lines, crowding := pieces*math.Ceil(piece*size/line), 1.0
	switch jump := step.stride() * int64(size); {
	case t.Packed:
		lines = m.values(o, t) * float64(s.Lanes) * size / line
	case step.factor != 0 && float64(step.stride()) <= piece:
		lines = pieces * piece * size / line
		// Rows that are whole pages apart compete for one set of the first cache.
		if last := o.levels[len(o.levels)-1]; pieces > prefetched && last.stride()*int64(size)%page == 0 {
			lines *= max(2, 2*line/(piece*size))
		}
	case step.factor != 0 && !o.Whole:
		lines = pieces * max(piece*size/line, 0.5)
	case step.factor != 0:
		// So do the pieces of successive trips, in any cache. A dynamic stride may well be such.
		crowding = max(1, float64(linear.GCD(jump, page))/max(piece*size, line))
		if jump > int64(2*piece*size) && whole > secondCache && o.Whole {
			lines += pieces * restart
		}
	case step.factor == 0 && pieces > prefetched && o.levels[len(o.levels)-1].stride()*int64(size)%(page/4) == 0:
		// A line that a tile takes only a part of is gone before the next comes for the rest.
		lines += pieces * restart / 2
	}
	if t.Packed && (s.Steps == 1 || !o.Uses(s.Serial)) {
		for _, loop := range m.outer {
			if !o.Uses(loop) {
				reuses *= math.Ceil(m.size[loop] / float64(s.Tile[loop]))
			}
		}
	} else if s.Steps > 1 && !o.Uses(s.Serial) {
		reuses = min(float64(s.Steps), math.Ceil(m.size[s.Serial]/float64(s.extent(m.k, s.Serial))))
	}
	near, far, panel := m.prices.Line, m.prices.Jump, lines*line*trips*crowding
	switch {
	case whole <= firstCache:
		return 0
	case whole <= secondCache, !o.Whole && panel <= secondCache: // the windows of the next tile overlap these
		far = near
	}
	switch {
	case panel <= firstCache:
		near = 0
	case panel > secondCache:
		near = far
	}
	return lines * (near + (far-near)/reuses)
}

// overlapped returns the time that the slowest part of a processor takes, or else a wait, and a little for the others.
func (t tally) overlapped(wait float64) tally {
	const port = 1.25
	slowest := max(t.time, port*t.loads, t.traffic, wait)
	return tally{time: slowest + (t.time+2*t.traffic+wait)/10, code: t.code}
}

const (
	// latency is the time from the start of a multiply-add to its result.
	latency = 8
	// nearby is the longest sum that a processor overlaps with those of the next tile.
	nearby = 32
)

// tripAbreast returns the real time of a trip. In a reduction each sum waits for its last update, and those without a register pass through memory.
func (m *model) tripAbreast(stage *stageModel, sh *shape, trip tally) tally {
	const spill = 6
	if !stage.Reduces {
		return trip.overlapped(0)
	}
	sums, atHand := sh.outerPoints*float64(len(stage.Outputs)), 2.0
	if len(sh.Across) > 0 && 2*sums > float64(m.prices.Sums) {
		_, kept := sh.Sides(m.k, stage.Stage)
		atHand = 1 + sh.points(m.k, stage.Stage, kept)
	}
	for _, u := range stage.uses {
		if u.operand != nil && len(u.operand.Decoder) > 0 {
			atHand += float64(len(u.operand.Sources))
		}
	}
	trip.time += max(0, sums+atHand-float64(m.prices.Sums)) * spill * sh.innerPoints
	chain := sh.innerPoints
	if stage.Combiner != nil && sums < EnoughSums {
		chain = math.Ceil(chain / 16)
	}
	return trip.overlapped(chain * latency)
}

// passAbreast returns the real time of a trip of attention. Its scores are the sums that do not wait for each other, and its state passes through memory.
func (m *model) passAbreast(sh *shape, pass tally) tally {
	const enough, spill = 12, 2
	if m.k.IsChain() {
		pass.time *= math.Sqrt(max(1, enough/(sh.outerPoints*sh.innerPoints)))
	}
	pass.time += spill * max(0, float64(sh.State(m.k)-int64(m.prices.Sums/2)))
	return pass.overlapped(0)
}

// repacking returns the time to copy the operands that are packed when the program runs.
func (m *model) repacking() (time float64) {
	s := m.latest.Schedule
	for i := range m.patterns {
		if o := &m.patterns[i]; m.latest.transfers[i].Late {
			vectors, each := 1/float64(s.Lanes), m.prices.Store+2*m.prices.Jump
			for _, l := range o.levels {
				vectors *= m.size[l.loop]
			}
			if !o.Strides[s.Across[0]].Is(1) {
				each += m.prices.VectorLoad / 2
			}
			time += vectors*each + m.launchPrice()
		}
	}
	return time
}
