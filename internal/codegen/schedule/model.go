package schedule

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
	"github.com/spvgen/spvgen/target"
)

const (
	// maxCode bounds the instructions of a kernel: drivers take about a second for this many, and ever longer beyond.
	maxCode = 12000
	// The code that drivers generate for a texel, a math function and a condition.
	texelCode, functionCode, branchCode = 12, 12, 48
	// crowdedCode is the size at which code runs half as fast, for want of cache.
	crowdedCode = 40000
	// decodedProducts is how many multiplies and adds apart fit in a processor's cache of decoded instructions.
	decodedProducts = 2048
	// spilled is how much slower a loop runs that outgrows that cache, or the registers.
	spilled = 1.5
	// maxBranches bounds the points of a body that may need a condition at each. Its loads are single, so more would save none.
	maxBranches = 8
	// hopeless is the cost of a schedule past a limit.
	hopeless = 1e30
)

// model estimates how long a kernel takes under a schedule, by pricing its plan and its arithmetic.
type model struct {
	*planner
	codePrice, maxCode float64
	prices             target.Prices
	tiled              []int
	tileSizes          [][]int64
	stages             []stageModel
	// totals is how many of them one pass would take.
	totals int
}

type stageModel struct {
	*kernel.Stage
	work         tally
	recomputable bool
	branches     bool
	uses         []use
	outer        []int // the outer loops that it runs over
}

// use is an access, in its place among the stages.
type use struct {
	*kernel.Access
	pattern int
	// operand is set for the first source of one, which bears the cost of its decoder.
	operand *kernel.Operand
	decoder tally
	home    home
	// again is set if an earlier access walks the same root in the same way, and stores if this is the first that writes it.
	again, stores bool
}

// home is where the elements of a root are between stages.
type home uint8

const (
	inMemory home = iota
	// A temporary stays in registers unless a loop comes between the stages. A recomputed one is then made anew.
	temporary
	recomputed
)

// pricesOf returns those of t, or those of the portable target if t lacks them.
func pricesOf(t *target.Target) target.Prices {
	if t.Prices.Registers <= 0 || t.Prices.Groups <= 0 {
		return target.Portable().Prices
	}
	return t.Prices
}

func newModel(k *kernel.Kernel, t *target.Target) *model {
	m := &model{planner: newPlanner(k, t), prices: pricesOf(t), codePrice: codePrice(k), maxCode: maxCode, totals: len(k.UpToTotals())}
	m.tiled = slices.DeleteFunc(slices.Clone(m.outer), func(loop int) bool { return k.Loops[loop].Local })
	m.tiled = m.tiled[max(0, len(m.tiled)-tiledLoops):]
	for loop, l := range k.Loops {
		m.tileSizes = append(m.tileSizes, tileSizes(int64(m.size[loop]), l.Size.IsConst(), t.Abreast))
	}
	if m.batched {
		m.tileSizes[m.outer[0]] = []int64{1}
	}
	if t.Abreast {
		m.codePrice, m.maxCode = max(leastCodePrice, m.codePrice/float64(max(t.SubgroupSize, 1))), decodedProducts
	}
	// A guess is weak grounds for much code, unless the code reuses what it loads.
	if m.guessed && k.Kind() < linalg.KindContraction {
		m.codePrice, m.maxCode = max(m.codePrice, 5*leastCodePrice), min(m.maxCode, maxCode/4)
	}
	// Its code is that of three kernels.
	if k.Online() != nil {
		m.maxCode = 1.75 * maxCode
	}
	homes, stored := map[*ir.Value]home{}, map[*ir.Value]bool{}
	var earlier []*kernel.Access
	for i, stage := range k.Stages {
		sm := stageModel{Stage: stage, work: m.work(stage.Work(m.operands[i])), recomputable: k.Recomputable(i), branches: !stage.Harmless()}
		sm.outer = slices.DeleteFunc(slices.Clone(m.outer), func(loop int) bool { return k.Skips(stage, loop) })
		for _, a := range stage.Accesses() {
			u := use{Access: a, pattern: m.latest.patternOf[a], stores: a.Write && !stored[a.Root]}
			u.again = slices.ContainsFunc(earlier, func(b *kernel.Access) bool {
				return b.Root == a.Root && slices.EqualFunc(a.Strides, b.Strides, linear.Expr.Equal)
			})
			if _, known := homes[a.Root]; a.Write && sm.recomputable {
				homes[a.Root] = recomputed
			} else if !known && k.Temporary(a.Root) {
				homes[a.Root] = temporary
			}
			u.home, stored[a.Root], earlier = homes[a.Root], stored[a.Root] || a.Write, append(earlier, a)
			if o := operandOf(m.operands[i], a); o != nil && o.Sources[0] == a {
				u.operand, u.decoder = o, m.work(o.Work())
			}
			sm.uses = append(sm.uses, u)
		}
		m.stages = append(m.stages, sm)
	}
	return m
}

// tally adds up what an invocation does for one tile.
type tally struct {
	time, code, live float64
	// loads counts those of lanes abreast, and traffic the time of the caches. Both go on beside the rest.
	loads, traffic float64
}

func (t *tally) add(times, copies float64, u tally) {
	t.time += times * u.time
	t.code += copies * u.code
	t.loads += times * u.loads
	t.traffic += times * u.traffic
}

// shape is what follows from a schedule for all stages.
type shape struct {
	*Schedule
	rows, inRegisters, online bool
	// together is set while a stage of that one pass is priced.
	together    bool
	outerPoints float64
	innerPoints float64
	trips       float64 // of the innermost inner loop
	copies      float64 // of its body in the code, with the tail
	tiles       float64 // that subgroups compute, idle lanes included
	groups      float64
	steps       float64
}

func (m *model) shape(s *Schedule) shape {
	sh := shape{Schedule: s, rows: s.Rows(m.k), inRegisters: s.InRegisters(m.k),
		online: s.Online(m.k) != nil, outerPoints: 1, innerPoints: 1, trips: 1, copies: 1, tiles: 1, steps: 1}
	spread, along := 1.0, 0.0
	for _, loop := range m.outer {
		count := math.Ceil((m.size[loop] + float64(s.Slack(loop))) / float64(s.Tile[loop]))
		if !m.k.Loops[loop].Local {
			sh.outerPoints *= float64(s.Tile[loop])
		}
		if slices.Contains(s.Across, loop) {
			spread *= count
			continue
		}
		if sh.tiles *= count; loop == s.Serial {
			along = count
		}
	}
	if !sh.rows {
		spread = math.Ceil(spread / float64(s.Lanes))
		sh.tiles *= spread
	}
	if along == 0 {
		along = spread
	}
	// The workgroups with the most steps set the pace, since drivers deal out equal numbers of them.
	parts := math.Ceil(along / float64(s.Steps))
	sh.steps, sh.groups = math.Ceil(along/parts), sh.tiles/along*parts
	for _, loop := range m.inner {
		tile, unit := float64(s.Tile[loop]), 1.0
		if slices.Contains(s.Across, loop) || !m.k.Loops[loop].Size.IsConst() {
			unit = float64(s.LastTile(m.k, loop))
		}
		if s.Align && sh.inRegisters {
			unit = tile
		}
		// A tail takes whole units, but no more of them than it needs.
		trips := math.Ceil((m.size[loop]+float64(s.Slack(loop)))/float64(s.extent(m.k, loop))*tile/unit) * unit / tile
		if s.Align && !sh.inRegisters {
			// The trips at the ends of a row take about twice as long.
			trips += 3 * unit / tile
		}
		sh.innerPoints *= tile
		sh.trips *= trips
		if size := m.k.Loops[loop].Size; size.MultipleOf(s.extent(m.k, loop)) && !s.Align {
			continue
		} else if !size.IsConst() || sh.online || s.Align && !sh.inRegisters {
			sh.copies *= 1 + unit/tile
		} else if trips > 1 {
			sh.copies *= 1 + trips - math.Floor(trips)
		}
	}
	if parts := float64(s.Parts); parts > 1 {
		sh.groups, sh.trips = sh.groups*parts, math.Ceil(sh.trips/parts)
	}
	return sh
}

// cost returns the estimated time of the whole kernel.
func (m *model) cost(s *Schedule) float64 {
	m.plan(s)
	sh, p := m.shape(s), &m.prices
	total := tally{live: sh.outerPoints}
	var again, pass tally
	for i := range m.stages {
		stage := &m.stages[i]
		if sh.together = sh.online && stage.Inner && i < m.totals; sh.together {
			pass.add(1, 1, m.stage(stage, &sh, &total))
			if sh.together = false; !stage.recomputable {
				continue
			}
		}
		body := m.stage(stage, &sh, &total)
		switch {
		case !stage.Inner:
			total.add(1, 1, body)
		case stage.recomputable && !sh.inRegisters:
			again.add(1, 1, body)
		default:
			if body.add(1, 1, again); !sh.inRegisters {
				body.time = m.crowded(body.time + p.Trip)
			}
			if s.Abreast && !sh.inRegisters {
				body = m.tripAbreast(stage, &sh, body)
			} else if s.Abreast && stage.Kind >= linalg.KindContraction && stage.Reduces && !sh.rows && sh.innerPoints > nearby {
				body.time = max(body.time, sh.innerPoints*latency)
			}
			if p.Sums > 0 && !m.target.FusedMultiplyAdd && !sh.inRegisters && sh.outerPoints*sh.innerPoints > decodedProducts {
				body.time *= spilled
			}
			total.add(sh.trips, sh.copies, body)
		}
	}
	if sh.online {
		// Each trip rescales the state.
		state := float64(s.State(m.k))
		pass.add(1, 1, tally{time: state + sh.outerPoints*(p.Function+4*p.Select), code: state + sh.outerPoints*functionCode})
		if s.Abreast {
			pass = m.passAbreast(&sh, pass)
		}
		if pass.time = m.crowded(pass.time + p.Trip); m.spills(&sh) {
			pass.time *= spilled
		}
		total.add(sh.trips, sh.copies, pass)
		if total.live += state; s.Parts > 1 {
			total.add(state, state, tally{time: (p.VectorStore + 2*p.TexelLoad) / VectorWidth, code: p.LoadCode})
		}
	} else if sh.inRegisters {
		total.time = m.crowded(total.time)
	}
	if s.Abreast {
		total = total.overlapped(0)
	}
	perGroup := total.time*(1+total.code/crowdedCode)*sh.steps + p.Group
	if s.Steps > 1 {
		perGroup += p.Trip * sh.steps
	}
	// An index along loops that share the lanes takes a division for each.
	perGroup += float64(max(len(s.Across)-1, 0)) * p.Trip * sh.steps
	// Workgroups run in waves, and the last to finish keeps the others waiting.
	wave := float64(p.Groups)
	time := perGroup*wave*(math.Ceil(sh.groups/wave)+0.25) + total.code*m.codePrice
	if s.Parts > 1 {
		time += m.launchPrice()
	}
	if s.Repack {
		time += m.repacking()
	}
	excess := max(total.code/m.maxCode, total.live/float64(p.Registers))
	for i := range m.stages {
		if points := sh.outerPoints; m.stages[i].branches {
			if m.stages[i].Inner {
				points *= sh.innerPoints
			}
			excess = max(excess, points/maxBranches)
		}
	}
	if budget := m.target.LoopBudget; budget > 0 && sh.steps*(sh.trips+1)*m.passes(&sh) > float64(budget) {
		time *= 4
	}
	if m.strays() {
		time *= 16
	}
	if excess > 1 {
		return hopeless * excess
	}
	return time
}

// spills reports whether a trip of attention has more at hand than fits in registers: its scores, or a second key of a lane's own.
func (m *model) spills(sh *shape) bool {
	sums := float64(m.prices.Sums)
	return m.k.IsChain() && sums > 0 && (sh.outerPoints*sh.innerPoints > sums || sh.rows && sh.innerPoints > 1)
}

// passes bounds how many times the inner loops run.
func (m *model) passes(sh *shape) float64 {
	if sh.online {
		return float64(1 + len(m.stages) - m.totals)
	}
	return float64(len(m.stages))
}

// crowded returns the real time of a loop body: a long one no longer runs from a processor's cache of decoded instructions.
func (m *model) crowded(time float64) float64 {
	const penalty, long = 0.2, 2500
	if !m.target.CPU || m.target.Abreast {
		return time
	}
	return time * (1 + penalty*min(1, time/long))
}

// stage returns the cost of one trip through a stage. It adds to total what is done once for a tile, or less often.
func (m *model) stage(stage *stageModel, sh *shape, total *tally) (trip tally) {
	outerPoints, p := 1.0, &m.prices
	for _, loop := range stage.outer {
		outerPoints *= float64(sh.Tile[loop])
	}
	points, finished, divided := outerPoints, outerPoints, sh.rows && slices.Contains(stage.outer, sh.Share)
	if divided {
		finished /= float64(sh.Lanes)
	}
	if !stage.Inner {
		points = finished
	} else {
		points *= sh.innerPoints
	}
	trip.add(points, points, stage.work)
	if stage.Reduces {
		outputs := float64(len(stage.Outputs))
		if !sh.inRegisters {
			trip.time += p.Carry * points / sh.innerPoints * outputs
		}
		trades := 0.0
		if divided {
			trades = outerPoints - finished
		} else if sh.rows {
			trades = outerPoints * math.Log2(float64(sh.Lanes))
		}
		if !sh.Shuffles(m.target) {
			trades *= 8 // through workgroup memory, with barriers
		}
		total.add(trades*outputs, trades*outputs, tally{time: p.Shuffle + 3, code: 4})
	}
	for i := range stage.uses {
		m.transfer(&stage.uses[i], stage.Inner, sh, &trip, total)
	}
	return trip
}

// transfer adds the cost of an access to that of a trip, or to the total if it can be done outside the inner loops.
func (m *model) transfer(u *use, inner bool, sh *shape, trip, total *tally) {
	o, t := &m.patterns[u.pattern], &m.latest.transfers[u.pattern]
	inLoop := inner && !sh.inRegisters && slices.ContainsFunc(m.inner, func(loop int) bool { return u.moves(loop) && !sh.unrolled(m.k, loop) })
	stored := u.home == inMemory || inLoop && u.home == temporary && !sh.together
	var cost tally
	if u.Read && stored && (!u.again || inLoop && !sh.together) {
		cost = m.load(o, t)
	}
	if u.operand != nil {
		cost.add(1, 1, m.decode(u, t))
	}
	if u.stores && stored {
		cost.add(1, 1, m.store(o, t))
	}
	switch {
	case inLoop:
		trip.add(1, 1, cost)
		// A sum that a loop carries is there twice: the old and the new.
		total.live = max(total.live, 2*sh.outerPoints+t.elements/2)
	case sh.Steps > 1 && !u.movesWithSteps(sh.Schedule):
		if total.add(1/sh.steps, 1, cost); sh.Abreast {
			total.time += max(0, t.elements-float64(m.prices.Sums)/2) // they are spilled, and loaded from there
		}
		total.live += t.elements
	default:
		if total.add(1, 1, cost); inner && !u.again && u.home == inMemory {
			total.live += t.elements / 2
		}
	}
}

// moves reports whether the access, or the operand that it leads, changes along a loop.
func (u *use) moves(loop int) bool { return u.Uses(loop) || u.operand != nil && u.operand.Uses(loop) }

func (u *use) movesWithSteps(s *Schedule) bool {
	return u.moves(s.Serial) || slices.Contains(s.Across, s.Serial) && slices.ContainsFunc(s.Across, u.moves)
}
