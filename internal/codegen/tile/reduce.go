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
	outer, rows := e.k.Outer(), e.s.Rows(e.k)
	var tables []*table
	for _, a := range stage.Operands[len(stage.Inputs):] {
		tables = append(tables, e.table(a, own))
	}
	var acc []*ir.Value
	each(axes, outer, func(point []int) {
		for i, t := range tables {
			if rows {
				acc = append(acc, arith.Const(e.b(), arith.Identity(stage.Combiners[i], t.access.Root.Type().Elem())))
			} else {
				acc = append(acc, e.read(t, point))
			}
		}
	})
	acc = e.innerLoops(stage, axes, e.k.Inner(), acc)
	for i, t := range tables {
		partial := func(point []int) *ir.Value { return acc[position(axes, outer, point)*len(tables)+i] }
		each(own, outer, func(point []int) {
			if !rows {
				e.write(t, point, partial(point))
				return
			}
			// Every lane reads the old value before the lanes meet, since one of them overwrites it afterwards.
			old := e.read(t, point)
			total := e.acrossLanes(stage.Combiners[i], e.parts(stage, own, point, partial))
			e.write(t, point, arith.Binary(e.b(), stage.Combiners[i], old, total))
		})
	}
}

// updatesCommonValue reports whether all lanes of a row load a value from memory that one of them then replaces.
// That store must wait for the loads, except on a CPU, where a subgroup runs in step, if only that lane uses the value.
func (e *emitter) updatesCommonValue() bool {
	first := slices.IndexFunc(e.k.Stages, func(s *kernel.Stage) bool { return s.Inner })
	usedByAll := slices.ContainsFunc(e.k.Stages[first+1:], func(s *kernel.Stage) bool { return s.Inner })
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
func (e *emitter) parts(stage *kernel.Stage, own []axis, point []int, partial func([]int) *ir.Value) (parts []*ir.Value) {
	if !e.s.Divides(e.k, stage) {
		return []*ir.Value{partial(point)}
	}
	point = slices.Clone(point)
	for range e.s.Lanes {
		parts = append(parts, partial(point))
		point[e.s.Share] += len(own[e.s.Share])
	}
	return parts
}

// acrossLanes combines partial results over the workgroup. Given one, it returns the total in every lane. Given one for
// each lane, it returns the total of part i in lane i: at each step a lane keeps half of its parts and trades the rest.
func (e *emitter) acrossLanes(combine *ir.OpDef, parts []*ir.Value) *ir.Value {
	b := e.b()
	if !e.s.Shuffles(e.target) {
		return gpu.NewAllReduce(b, reduceKinds[combine], parts[0])
	}
	for mask := e.s.Lanes / 2; mask > 0; mask /= 2 {
		if len(parts) == 1 {
			parts[0] = arith.Binary(b, combine, parts[0], e.shuffle(b, parts[0], mask))
			continue
		}
		upper := arith.Compare(b, arith.NE, arith.Binary(b, arith.AndI, e.lane.Emit(b), arith.Idx(b, mask)), arith.Idx(b, 0))
		for i := range mask {
			low, high := parts[i], parts[i+mask]
			parts[i] = arith.Binary(b, combine, arith.Choose(b, upper, high, low), e.shuffle(b, arith.Choose(b, upper, low, high), mask))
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
