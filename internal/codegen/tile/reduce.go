package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/ir"
)

// reduction runs a reducing stage over the tile axes, of which this lane finishes the part own.
func (e *emitter) reduction(stage *kernel.Stage, axes, own []axis) {
	rows, outputs := e.s.Rows(e.k), e.outputs(stage, own)
	var acc []*ir.Value
	each(axes, e.k.Outer(), func(point []int) {
		if rows {
			acc = append(acc, identity(e.b(), stage.Combiner)...)
		} else {
			acc = append(acc, e.starts(stage, outputs, point)...)
		}
	})
	acc = e.innerLoops(axes, e.k.Inner(), acc, e.trip(stage))
	e.conclude(stage, axes, own, acc, func(_ []int, old, state []*ir.Value) []*ir.Value {
		if rows {
			return stage.Combiner.Merge(e.b(), old, state)
		}
		return state
	})
}

// conclude writes the outputs of a reduction at the points own. result makes them of the old ones and the state of a whole row.
func (e *emitter) conclude(stage *kernel.Stage, axes, own []axis, acc []*ir.Value, result func(point []int, old, state []*ir.Value) []*ir.Value) {
	outer, outputs := e.k.Outer(), e.outputs(stage, own)
	partial := func(point []int) []*ir.Value { return acc[position(axes, outer, point)*len(outputs):][:len(outputs)] }
	each(own, outer, func(point []int) {
		// Every lane reads the old values before the lanes meet, since one of them overwrites them afterwards.
		old, state := e.starts(stage, outputs, point), slices.Clone(partial(point))
		if e.s.Rows(e.k) {
			state = e.acrossLanes(stage.Combiner, e.parts(stage, own, point, partial), e.s.Lanes)
		} else if a := e.attention; a != nil && stage != a.values.Stage {
			state = a.acrossRow(stage.Combiner.Ops, state)
		}
		for i, v := range result(point, old, state) {
			if !stage.IsTrail(i) {
				e.write(outputs[i], point, v)
			}
		}
	})
}

func (e *emitter) outputs(stage *kernel.Stage, axes []axis) (tables []*table) {
	for _, a := range stage.Operands[len(stage.Inputs):] {
		tables = append(tables, e.table(a, axes))
	}
	return tables
}

// starts returns the old outputs of a reduction at a point. A trail has none, and carries a zero that nothing uses.
func (e *emitter) starts(stage *kernel.Stage, outputs []*table, point []int) (values []*ir.Value) {
	for i, t := range outputs {
		if stage.IsTrail(i) {
			values = append(values, arith.Zero(e.b(), t.access.Root.Type().Elem()))
		} else {
			values = append(values, t.read(point))
		}
	}
	return values
}

// trails returns a table for each output of a reduction that is a trail, and nil for the others.
func (e *emitter) trails(stage *kernel.Stage, axes []axis) []*table {
	tables := make([]*table, len(stage.Outputs))
	for i, a := range stage.Operands[len(stage.Inputs):] {
		if stage.IsTrail(i) {
			tables[i] = e.table(a, axes)
		}
	}
	return tables
}

// updatesCommonValue reports whether all lanes of a row load a value from memory that one of them then replaces.
// That store must wait for the loads, except on a CPU, where a subgroup runs in step, if only that lane uses the value.
func (e *emitter) updatesCommonValue() bool {
	first := slices.IndexFunc(e.k.Stages, func(s *kernel.Stage) bool { return s.Inner })
	usedByAll := slices.ContainsFunc(e.k.Stages[first+1:], func(s *kernel.Stage) bool { return s.Inner || !s.Harmless() })
	usedByAll = usedByAll || first >= 0 && slices.ContainsFunc(e.k.Stages[first].Accesses(), func(a *kernel.Access) bool {
		return !a.Write && e.k.Writes(a.Root) && !slices.ContainsFunc(e.k.Inner(), a.Uses)
	})
	if !e.s.Rows(e.k) || e.s.Share >= 0 && !e.k.IsChain() || e.target.CPU && e.s.Shuffles(e.target) && !usedByAll {
		return false
	}
	seen := map[*ir.Value]bool{}
	for _, a := range e.k.Accesses() {
		if !seen[a.Root] && a.Read && !a.Uses(e.s.Across[0]) && e.k.Writes(a.Root) {
			return true
		}
		seen[a.Root] = true
	}
	return false
}

// parts returns this lane's partial results for the point that each lane finishes, or just one if all finish the same.
func (e *emitter) parts(stage *kernel.Stage, own []axis, point []int, partial func([]int) []*ir.Value) (parts [][]*ir.Value) {
	if !e.s.Divides(e.k, stage) {
		return append(parts, partial(point))
	}
	point = slices.Clone(point)
	for range e.s.Lanes {
		parts = append(parts, partial(point))
		point[e.s.Share] += len(own[e.s.Share])
	}
	return parts
}

// acrossLanes combines partial results over the workgroup, or over fewer neighbours in a subgroup. Given one, it returns the total in every lane. Given one for
// each lane, it returns the total of part i in lane i: at each step a lane keeps half of its parts and trades the rest.
func (e *emitter) acrossLanes(c *kernel.Combiner, parts [][]*ir.Value, lanes int64) (total []*ir.Value) {
	b := e.b()
	if lanes == e.s.Lanes && !e.s.Shuffles(e.target) {
		for i, v := range parts[0] {
			total = append(total, gpu.NewAllReduce(b, reduceKinds[c.Ops[i]], v))
		}
		return total
	}
	for mask := lanes / 2; mask > 0; mask /= 2 {
		trade := func(kept, given []*ir.Value) []*ir.Value {
			var got []*ir.Value
			for _, v := range given {
				got = append(got, e.shuffle(b, v, mask))
			}
			return c.Merge(b, kept, got)
		}
		if len(parts) == 1 {
			parts[0] = trade(parts[0], parts[0])
			continue
		}
		upper := hasBit(b, e.lane.Emit(b), mask)
		for i := range mask {
			low, high := parts[i], parts[i+mask]
			parts[i] = trade(chooseAll(b, upper, high, low), chooseAll(b, upper, low, high))
		}
		parts = parts[:mask]
	}
	return parts[0]
}

// shuffle returns the v of lane (lane xor mask).
func (e *emitter) shuffle(b *ir.Builder, v *ir.Value, mask int64) *ir.Value {
	if v.Type() == ir.I1 {
		return b.Value(arith.TruncI, ir.I1, e.shuffle(b, b.Value(arith.ExtUI, ir.I32, v), mask))
	}
	return gpu.NewShuffle(b, "xor", v, arith.Int(b, ir.I32, mask), arith.Int(b, ir.I32, int64(e.target.SubgroupSize)))
}

var reduceKinds = map[*ir.OpDef]string{
	arith.AddF: "add", arith.AddI: "add", arith.MulF: "mul", arith.MulI: "mul",
	arith.AndI: "and", arith.OrI: "or", arith.XOrI: "xor",
	arith.MinSI: "minsi", arith.MinUI: "minui", arith.MinNumF: "minnumf", arith.MinimumF: "minimumf",
	arith.MaxSI: "maxsi", arith.MaxUI: "maxui", arith.MaxNumF: "maxnumf", arith.MaximumF: "maximumf",
}
