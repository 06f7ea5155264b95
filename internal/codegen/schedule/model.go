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
	// Dynamic sizes are guessed to be equal, and such that a kernel has this many points, or that many if it reuses its operands.
	streamedPoints, reusedPoints = 2e6, 3e7
	leastGuess                   = 15
	// maxCode bounds the instructions of a kernel: drivers take about a second for this many, and ever longer beyond.
	maxCode = 12000
	// The code that drivers generate for a texel, a math function and a condition.
	texelCode, functionCode, branchCode = 12, 12, 48
	// crowdedCode is the size at which code runs half as fast, for want of cache.
	crowdedCode = 40000
	// codePrice charges each instruction its compile time, spread over some thousand runs, so that small work gets small code.
	codePrice = 150
	// maxBranches bounds the points of a body that may need a condition at each. SwiftShader takes minutes to compile 32 of them in a loop.
	maxBranches = 8
	// hopeless is the cost of a schedule past a limit.
	hopeless = 1e30
)

// model estimates how long a kernel takes under a schedule, by counting what package tile would emit.
type model struct {
	k                   *kernel.Kernel
	target              *target.Target
	codePrice, maxCode  float64
	prices              target.Prices
	outer, inner, tiled []int
	size                []float64
	contiguous          []bool
	tileSizes           [][]int64
	stages              []stageModel
	packable            bool
}

type stageModel struct {
	*kernel.Stage
	work         tally
	recomputable bool
	branches     bool
	operands     []*operand
	outer        []int // the outer loops that it runs over
}

// Prices returns those of t, or those of the portable target if t lacks them.
func Prices(t *target.Target) target.Prices {
	if t.Prices.Registers <= 0 || t.Prices.Groups <= 0 {
		return target.Portable().Prices
	}
	return t.Prices
}

func newModel(k *kernel.Kernel, t *target.Target) *model {
	m := &model{k: k, target: t, prices: Prices(t), outer: k.Outer(), inner: k.Inner()}
	m.tiled = slices.DeleteFunc(slices.Clone(m.outer), func(loop int) bool { return k.Loops[loop].Local })
	m.tiled = m.tiled[max(0, len(m.tiled)-tiledLoops):]
	// The first of several dynamic loops is most often a batch, which may well be 1.
	isDynamic := func(loop int) bool { return !k.Loops[loop].Size.IsConst() }
	batched := len(m.outer) > 2 && isDynamic(m.outer[0])
	guessed := slices.Concat(m.outer, m.inner)
	if batched && slices.ContainsFunc(m.outer[1:], isDynamic) {
		guessed = guessed[1:]
	}
	guess := guessSize(k, guessed)
	for loop, l := range k.Loops {
		if m.size = append(m.size, 1); slices.Contains(guessed, loop) {
			m.size[loop] = k.Points([]int{loop}, guess)
		}
		m.contiguous = append(m.contiguous, k.Contiguous(loop))
		m.tileSizes = append(m.tileSizes, tileSizes(int64(m.size[loop]), l.Size.IsConst()))
	}
	if batched {
		m.tileSizes[m.outer[0]] = []int64{1}
	}
	// A guess is weak grounds for much code, unless the code reuses what it loads.
	if m.codePrice, m.maxCode = codePrice, maxCode; slices.ContainsFunc(guessed, isDynamic) && k.Kind() < linalg.KindContraction {
		m.codePrice, m.maxCode = 5*codePrice, maxCode/4
	}
	texels := (&Schedule{Texel: true}).TexelRoots(k, t)
	var seen, stored []*ir.Value
	var all []*operand
	for i, stage := range k.Stages {
		work, functions := stage.Work()
		sm := stageModel{Stage: stage, work: tally{time: float64(work) + float64(functions)*m.prices.Function, code: float64(work + functions*functionCode)}, recomputable: k.Recomputable(i), branches: !stage.Harmless()}
		sm.outer = slices.DeleteFunc(slices.Clone(m.outer), func(loop int) bool { return k.Skips(stage, loop) })
		for _, a := range stage.Accesses() {
			o := newOperand(k, a)
			o.texel = slices.Contains(texels, a.Root)
			m.packable = m.packable || o.packable
			o.again = slices.Contains(seen, a.Root)
			o.temporary = k.Temporary(a.Root)
			o.stores = a.Write && !slices.Contains(stored, a.Root)
			if seen = append(seen, a.Root); a.Write {
				stored = append(stored, a.Root)
			}
			o.whole = stage.Inner && (!o.Write || !stage.Reduces)
			sm.operands, all = append(sm.operands, o), append(all, o)
			o.twin = all[slices.IndexFunc(all, o.sameFootprint)]
		}
		m.stages = append(m.stages, sm)
	}
	return m
}

func guessSize(k *kernel.Kernel, loops []int) int64 {
	static := k.Points(loops, 1)
	dynamic := math.Log2(k.Points(loops, 2) / static)
	points := streamedPoints
	if k.Kind() >= linalg.KindContraction {
		points = reusedPoints
	}
	// An odd size has edges, as a real one may.
	return int64(max(leastGuess, math.Pow(points/static, 1/max(dynamic, 1)))) | 1
}

// tally adds up what an invocation does for one tile.
type tally struct {
	time, code, live float64
}

func (t *tally) add(times, copies float64, u tally) {
	t.time += times * u.time
	t.code += copies * u.code
}

// shape is what follows from a schedule for all stages.
type shape struct {
	*Schedule
	rows, inRegisters bool
	lead              *kernel.Access
	outerPoints       float64
	innerPoints       float64
	trips             float64 // of the innermost inner loop
	copies            float64 // of its body in the code, with the tail
	tiles             float64 // that subgroups compute, idle lanes included
	groups            float64
	steps             float64
}

func (m *model) shape(s *Schedule) shape {
	sh := shape{Schedule: s, rows: s.Rows(m.k), inRegisters: s.InRegisters(m.k),
		outerPoints: 1, innerPoints: 1, trips: 1, copies: 1, tiles: 1, steps: 1}
	if s.Align {
		sh.lead = s.Lead(m.k)
	}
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
		if slices.Contains(s.Across, loop) {
			unit = float64(s.Run)
		} else if size := m.k.Loops[loop].Size; !size.IsConst() {
			unit = float64(linear.GCD(size.Factor(), s.Tile[loop]))
		}
		// A tail takes whole units, but no more of them than it needs.
		if s.Align {
			unit = tile
		}
		trips := math.Ceil((m.size[loop]+float64(s.Slack(loop)))/float64(s.extent(m.k, loop))*tile/unit) * unit / tile
		sh.innerPoints *= tile
		sh.trips *= trips
		if size := m.k.Loops[loop].Size; size.MultipleOf(s.extent(m.k, loop)) {
			continue
		} else if !size.IsConst() && !s.Align {
			sh.copies *= 1 + unit/tile
		} else if trips > 1 {
			sh.copies *= 1 + trips - math.Floor(trips)
		}
	}
	return sh
}

// cost returns the estimated time of the whole kernel.
func (m *model) cost(s *Schedule) float64 {
	sh, p := m.shape(s), &m.prices
	total := tally{live: sh.outerPoints}
	var recomputed tally
	for i := range m.stages {
		stage := &m.stages[i]
		body := m.stage(stage, &sh, &total)
		switch {
		case !stage.Inner:
			total.add(1, 1, body)
		case stage.recomputable && !sh.inRegisters:
			recomputed.add(1, 1, body)
		default:
			body.add(1, 1, recomputed)
			if !sh.inRegisters {
				body.time += p.Trip
			}
			if !sh.inRegisters {
				body.time = m.crowded(body.time)
			}
			total.add(sh.trips, sh.copies, body)
		}
	}
	if sh.inRegisters {
		total.time = m.crowded(total.time)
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
	excess := max(total.code/m.maxCode, total.live/float64(p.Registers))
	for i := range m.stages {
		if points := sh.outerPoints; m.stages[i].branches {
			if m.stages[i].Inner {
				points *= sh.innerPoints
			}
			excess = max(excess, points/maxBranches)
		}
	}
	if budget := m.target.LoopBudget; budget > 0 && sh.steps*(sh.trips+1)*float64(len(m.stages)) > float64(budget) {
		time *= 4
	}
	if excess > 1 {
		return hopeless * excess
	}
	return time
}

// crowded returns the real time of a loop body: a long one no longer runs from a processor's cache of decoded instructions.
func (m *model) crowded(time float64) float64 {
	const penalty, long = 0.2, 2500
	if !m.target.CPU {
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
	for _, o := range stage.operands {
		inLoop := stage.Inner && !sh.inRegisters && slices.ContainsFunc(m.inner, func(loop int) bool { return o.Uses(loop) && !sh.unrolled(m.k, loop) })
		inMemory := !o.temporary || inLoop && !m.recomputed(o)
		if o.twin == o {
			o.last = m.footprint(o, sh)
		}
		f := o.twin.last
		var cost tally
		if o.Read && inMemory && (!o.again || inLoop) {
			cost = m.load(o, sh, f)
		}
		if o.stores && inMemory {
			cost.add(1, 1, m.store(o, f))
		}
		switch {
		case inLoop:
			trip.add(1, 1, cost)
			// A sum that a loop carries is there twice: the old and the new.
			total.live = max(total.live, 2*sh.outerPoints+f.elements/2)
		case sh.Steps > 1 && !m.movesWithSteps(o, sh):
			total.add(1/sh.steps, 1, cost)
			total.live += f.elements
		default:
			total.add(1, 1, cost)
			if stage.Inner && !o.again && !o.temporary {
				total.live += f.elements / 2
			}
		}
	}
	return trip
}

func (m *model) recomputed(o *operand) bool {
	return slices.ContainsFunc(m.stages, func(s stageModel) bool {
		return s.recomputable && slices.ContainsFunc(s.operands, func(w *operand) bool { return w.Write && w.Root == o.Root })
	})
}

func (m *model) movesWithSteps(o *operand, sh *shape) bool {
	return o.Uses(sh.Serial) || slices.Contains(sh.Across, sh.Serial) && slices.ContainsFunc(sh.Across, o.Uses)
}
