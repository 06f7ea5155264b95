package tile

import (
	gomath "math"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// onePass runs the stages of a tile as [kernel.Online] describes.
type onePass struct {
	*emitter
	*kernel.Online
	axes, own []axis
	// slots says what each value of the state is: the running outputs of all reductions, in the order of their stages.
	slots []slot
	// peaks is the table of the maximum, and starts has what it held before the loop.
	peaks  *table
	starts map[int]*ir.Value
	// spoilt has, for each row, NaN if one of its weights is, and otherwise 0.
	spoilt map[int]*ir.Value
}

// slot is an output of a reduction at an outer point.
type slot struct {
	stage  *kernel.Stage
	output *kernel.Access
	point  []int
	// row numbers the point among those of the loops that are not local.
	row     int
	combine *ir.OpDef
	// index is the output's place among those of the stage, and sum is nil unless it sums weights.
	index int
	sum   *kernel.Sum
}

func (e *emitter) inOnePass(axes, own []axis) {
	p := &onePass{emitter: e, Online: e.online, axes: axes, own: own, starts: map[int]*ir.Value{}, spoilt: map[int]*ir.Value{}}
	for _, stage := range e.k.UpToTotals() {
		if p.Early[stage] {
			e.block(stage, e.without(stage, own), nil)
		}
	}
	if state := p.sweep(p.start()); state != nil {
		p.finish(state)
	}
}

// start returns the state of no points.
func (p *onePass) start() (state []*ir.Value) {
	p.peaks = p.table(p.Peak, p.axes)
	for _, stage := range p.k.UpToTotals() {
		if !stage.Reduces {
			continue
		}
		each(p.without(stage, p.axes), p.k.Outer(), func(point []int) {
			for i, v := range identity(p.b(), stage.Combiner) {
				s := slot{stage: stage, output: stage.Operands[len(stage.Inputs)+i], point: slices.Clone(point), row: p.row(point),
					combine: stage.Combiner.Ops[i], index: i}
				s.sum = p.Sums[s.output]
				if s.output == p.Peak {
					v = p.peaks.read(point)
					p.starts[s.row] = v
				}
				p.slots, state = append(p.slots, s), append(state, v)
			}
		})
	}
	return state
}

func (p *onePass) row(point []int) int {
	return position(p.axes, slices.DeleteFunc(p.k.Outer(), func(loop int) bool { return p.k.Loops[loop].Local }), point)
}

// of returns the part of the state that belongs to a stage.
func (p *onePass) of(stage *kernel.Stage, state []*ir.Value) []*ir.Value {
	from := slices.IndexFunc(p.slots, func(s slot) bool { return s.stage == stage })
	to := from
	for to < len(p.slots) && p.slots[to].stage == stage {
		to++
	}
	return state[from:to]
}

// peaksOf returns the maximum of each row.
func (p *onePass) peaksOf(state []*ir.Value) (peaks []*ir.Value) {
	for i, s := range p.slots {
		if s.output == p.Peak {
			peaks = append(peaks, state[i])
		}
	}
	return peaks
}

// bases returns what is subtracted from the scores of each row. It is never -∞, so that a start of masked scores weighs 0 and not NaN.
func (p *onePass) bases(state []*ir.Value) []*ir.Value {
	b, bases := p.b(), p.peaksOf(state)
	lowest := arith.Float(b, ir.F32, -gomath.MaxFloat32)
	for row, v := range bases {
		bases[row] = arith.Choose(b, arith.CompareF(b, arith.OGT, v, lowest), v, lowest)
	}
	return bases
}

// factors returns, for each row, what changes the base of a weight. It is 1 unless the rise compares with zero as given.
func (p *onePass) factors(from, to []*ir.Value, changes arith.FloatPredicate) (factors []*ir.Value) {
	for row := range from {
		// A device's exp(0) need not be just 1, and its error would add up over the trips.
		b, rise := p.b(), arith.Binary(p.b(), arith.SubF, from[row], to[row])
		changed := arith.CompareF(b, changes, rise, arith.Zero(b, ir.F32))
		factors = append(factors, arith.Choose(b, changed, b.Value(math.Exp, ir.F32, rise), arith.Float(b, ir.F32, 1)))
	}
	return factors
}

// raise is factors for bases that can only rise. They are finite even in a row that has a NaN.
func (p *onePass) raise(from, to []*ir.Value) []*ir.Value { return p.factors(from, to, arith.OLT) }

// rescale multiplies some of the sums of weights by the factors of their rows.
func (p *onePass) rescale(state, factors []*ir.Value, which func(*kernel.Sum) bool) {
	for i, s := range p.slots {
		if s.sum != nil && which(s.sum) {
			state[i] = arith.Binary(p.b(), arith.MulF, state[i], factors[s.row])
		}
	}
}

func anySum(*kernel.Sum) bool { return true }

// sharePeaks replaces the maximum of each row by what combine makes of those of the lanes.
func (p *onePass) sharePeaks(state []*ir.Value, combine func(ops []*ir.OpDef, values []*ir.Value) []*ir.Value) {
	peaks, top := p.peaksOf(state), slices.IndexFunc(p.slots, func(s slot) bool { return s.output == p.Peak })
	peaks = combine(slices.Repeat([]*ir.OpDef{p.slots[top].combine}, len(peaks)), peaks)
	for i, s := range p.slots {
		if s.output == p.Peak {
			state[i] = peaks[s.row]
		}
	}
}

// show lets the stages that follow read a value for the maximum of each row.
func (p *onePass) show(value func(row int) *ir.Value) {
	for _, s := range p.slots {
		if s.output == p.Peak {
			p.write(p.peaks, s.point, value(s.row))
		}
	}
}

// trip takes the points of axes into the state. It sums their weights from zero, and adds the old sums last, which spills less.
func (p *onePass) trip(axes []axis, old []*ir.Value) []*ir.Value {
	state := slices.Clone(old)
	for i, s := range p.slots {
		if s.sum != nil {
			state[i] = identity(p.b(), s.stage.Combiner)[s.index]
		}
	}
	for _, stage := range p.k.UpToTotals() {
		switch axes := p.without(stage, axes); {
		case stage.Reduces:
			copy(p.of(stage, state), p.block(stage, axes, p.of(stage, state)))
		case stage.Inner:
			p.block(stage, axes, nil)
		}
		if slices.Contains(stage.Operands, p.Peak) {
			bases := p.bases(state)
			p.show(func(row int) *ir.Value { return bases[row] })
		}
	}
	p.show(func(row int) *ir.Value { return p.starts[row] })
	factors := p.raise(p.bases(old), p.bases(state))
	for i, s := range p.slots {
		if s.sum != nil {
			state[i] = multiplyAdd(p.b(), old[i], factors[s.row], state[i])
		}
	}
	return state
}

// merge returns the state of two runs.
func (p *onePass) merge(x, y []*ir.Value) []*ir.Value {
	x, y = slices.Clone(x), slices.Clone(y)
	combine := func(keep func(slot) bool) (state []*ir.Value) {
		state = slices.Clone(x)
		for i, s := range p.slots {
			if keep(s) {
				state[i] = arith.Binary(p.b(), s.combine, x[i], y[i])
			}
		}
		return state
	}
	bases := p.bases(combine(func(s slot) bool { return s.output == p.Peak }))
	for _, state := range [][]*ir.Value{x, y} {
		p.rescale(state, p.raise(p.bases(state), bases), anySum)
	}
	return combine(func(slot) bool { return true })
}

// finish turns the state into the outputs of the reductions, and runs the stages that wait for them.
func (p *onePass) finish(state []*ir.Value) {
	state, peaks, bases := slices.Clone(state), p.peaksOf(state), p.bases(state)
	if p.s.Rows(p.k) {
		shared := slices.Clone(state)
		p.sharePeaks(shared, func(ops []*ir.OpDef, values []*ir.Value) []*ir.Value {
			return p.acrossLanes(&kernel.Combiner{Ops: ops}, [][]*ir.Value{values}, p.s.Lanes)
		})
		peaks = p.peaksOf(shared)
		p.rescale(state, p.raise(bases, p.bases(shared)), (*kernel.Sum).Zeroes)
	}
	// The true maximum may be -∞, which makes the sums NaN, as they are in several passes.
	p.rescale(state, p.factors(bases, peaks, arith.UNE), func(s *kernel.Sum) bool { return !s.Zeroes() })
	for _, stage := range p.k.UpToTotals() {
		switch axes, own := p.without(stage, p.axes), p.without(stage, p.own); {
		case stage.Reduces:
			p.concludeSums(stage, axes, own, p.of(stage, state))
		case !stage.Inner && !p.Early[stage]:
			p.block(stage, own, nil)
		}
	}
}

func (p *onePass) concludeSums(stage *kernel.Stage, axes, own []axis, acc []*ir.Value) {
	b, steps := p.b(), map[kernel.Step]*feed{}
	var filled *ir.Value
	if size := p.k.Loops[p.k.Inner()[0]].Size; !size.IsConst() {
		filled = arith.Compare(b, arith.NE, size.Emit(b), arith.Idx(b, 0))
	}
	p.conclude(stage, axes, own, acc, func(point []int, old, state []*ir.Value) []*ir.Value {
		for i, a := range stage.Operands[len(stage.Inputs):] {
			sum := p.Sums[a]
			if sum == nil {
				continue
			}
			// Weights of zero give this, which is NaN if a value is not finite.
			void := arith.Binary(b, arith.SubF, state[i], state[i])
			if a == p.Total {
				p.spoilt[p.row(point)] = void
			} else if sum.Zeroes() {
				state[i] = arith.Binary(b, arith.AddF, state[i], p.spoilt[p.row(point)])
			}
			for _, step := range sum.Steps {
				if steps[step] == nil {
					steps[step] = p.stepFeed(step, own)
				}
				state[i] = steps[step].decode(b, append(steps[step].elements(point), state[i], void), point)
			}
			if sum.Large {
				state[i] = arith.Binary(b, arith.MulF, state[i], p.headroom)
			}
		}
		return chooseAll(b, filled, stage.Combiner.Merge(b, old, state), old)
	})
	for _, f := range steps {
		f.decoder.Op.Erase()
	}
}

// stepFeed returns a feed whose decoder applies a step to a sum. It takes what the stage reads for a whole row,
// the sum, and the sum that weights of zero give.
func (p *onePass) stepFeed(step kernel.Step, own []axis) *feed {
	f := &feed{stage: step.Stage, axes: own}
	var given []*ir.Value
	for _, a := range step.Stage.Accesses() {
		if a.Read && p.k.PerRow(a) {
			f.sources, given = append(f.sources, p.table(a, own)), append(given, a.Element)
		}
	}
	f.decoder = step.Stage.Excerpt(append(given, step.Weight), []*ir.Value{step.Result}, false)
	body := f.decoder.Body()
	if void := body.AddArg(ir.F32); step.Zeroes() {
		choice := body.Last().Arg(0).Op()
		choice.SetArg(3-slices.Index(choice.Args(), body.Arg(len(given))), void)
	}
	return f
}
