package scf2gpu

import (
	"math"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

const (
	// minSplit is the number of iterations from which a reduction is worth two launches.
	minSplit = 1024
	// maxPartials bounds the partial results, which one invocation combines.
	maxPartials = 4096
)

// expandReduction replaces an outermost parallel loop that has results. A large one whose combiners
// may be reordered gets a kernel of partial results and a loop over those; any other runs in order.
func expandReduction(l loop, t *target.Target) {
	host := launch.Math{Builder: ir.Before(l.Op)}
	trips := l.trips(host)
	total := host.Mul(trips...)
	n, static := total.ConstantInt()
	neutrals := neutralElements(host.Builder, l)
	if neutrals == nil || static && n < minSplit {
		sequentialize(l)
		return
	}
	count := host.Min(total, host.Const(maxPartials/4))
	if static {
		count = host.Const(min(roundUp(int64(math.Sqrt(float64(n))), launch.GroupSize), maxPartials))
	}
	partials := make([]*ir.Value, len(neutrals))
	for i, v := range neutrals {
		partials[i] = host.Alloc(v.Type(), count)
	}

	first, m := newLoop(host, sequential, count)
	first.SetAttr(launch.NameAttr, ir.StringAttr("reduce"))
	part := first.Body(0).Arg(0)
	sums := scf.NewFor(m.Builder, part, total, count, neutrals, func(b *ir.Builder, id *ir.Value, carried []*ir.Value) []*ir.Value {
		m := launch.Math{Builder: b}
		return moveIteration(b, l, l.ivs(m, m.Delinearize(id, trips)), carried)
	})
	for i, sum := range sums.Results() {
		memref.NewStore(m.Builder, sum, partials[i], part)
	}
	tile(first, t)

	reduce := l.Body(0).Last()
	second := scf.NewFor(host.Builder, host.Const(0), count, host.Const(1), l.inits(), func(b *ir.Builder, part *ir.Value, carried []*ir.Value) []*ir.Value {
		combined := make([]*ir.Value, len(carried))
		for i := range combined {
			combined[i] = b.CloneBody(reduce.Body(i), carried[i], memref.NewLoad(b, partials[i], part))[0]
		}
		return combined
	})
	l.ReplaceWith(second.Results()...)
}

// neutralElements returns the identity of each reduction of l, or nil unless all of them may be reordered.
func neutralElements(b *ir.Builder, l loop) []*ir.Value {
	var neutrals []*ir.Value
	for i, init := range l.inits() {
		step := arith.OnlyStep(l.Body(0).Last().Body(i))
		if step == nil {
			return nil
		}
		neutrals = append(neutrals, arith.Const(b, arith.Identity(step, init.Type())))
	}
	return neutrals
}
