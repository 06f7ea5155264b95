package schedule

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

const (
	// codePriceAttr holds what an instruction of a kernel is charged for the time that a driver takes to compile it.
	codePriceAttr = "spvgen.code_price"
	// leastCodePrice spreads that time over some thousand runs, so that small work gets small code.
	leastCodePrice = 150
	// An instruction must also save one part in so many of the whole program's time.
	wholeParts = 4e5
)

// Weigh sets the price of code in each kernel of a module by that kernel's share of the run. The kernels of a large
// program then get less code than each would alone, unless they are launched many times.
func Weigh(module *ir.Op) {
	calls := map[string]float64{}
	for op := range module.Walk() {
		if op.Is(funcs.Call) {
			calls[op.Attr("callee").(ir.SymbolAttr).Name] += repeats(op)
		}
	}
	kernels, total := kernel.All(module, view.NewCache()), 0.0
	launches := make([]float64, len(kernels))
	for i, k := range kernels {
		launches[i] = repeats(k.Op)
		if fn := k.Op.Enclosing(funcs.Func); fn != nil {
			launches[i] *= max(calls[fn.StringAttr("sym_name")], 1)
		}
		total += launches[i] * roughTime(k)
	}
	for i, k := range kernels {
		// The price is for each launch. A kernel that takes most of the run still gets all the code that speeds it up.
		if price := total / wholeParts / launches[i]; price > leastCodePrice {
			k.Op.SetAttr(codePriceAttr, ir.IntAttr(ir.I64, int64(min(price, math.MaxInt32))))
		}
	}
}

// repeats returns how often the loops round op run it.
func repeats(op *ir.Op) float64 {
	const unknown = 100
	n := 1.0
	for loop := op.Parent(); loop != nil; loop = loop.Parent() {
		if loop.Is(scf.For, scf.While) {
			trips := float64(unknown)
			if loop.Is(scf.For) && !slices.ContainsFunc(loop.Args()[:3], func(v *ir.Value) bool { return v.Constant() == nil }) {
				bounds := linear.OfAll(loop.Args()[:3])
				trips = float64(linear.CountTrips(bounds[0].C, bounds[1].C, max(bounds[2].C, 1)))
			}
			n *= max(trips, 1)
		}
	}
	return n
}

// roughTime estimates the cost of a kernel without a schedule: the points of its stages, and the elements that they move.
func roughTime(k *kernel.Kernel) (time float64) {
	const perPoint, perElement = 0.3, 1
	size := guessSizes(k).size
	count := func(uses func(loop int) bool) float64 {
		n := 1.0
		for loop := range size {
			if uses(loop) {
				n *= size[loop]
			}
		}
		return n
	}
	for _, stage := range k.Stages {
		time += perPoint * count(func(loop int) bool { return (stage.Inner || !k.Loops[loop].Inner) && !k.Skips(stage, loop) })
		for _, a := range stage.Accesses() {
			if !a.Whole || k.Temporary(a.Root) {
				continue
			}
			time += perElement * count(a.Uses)
		}
	}
	return time
}

func codePrice(k *kernel.Kernel) float64 {
	if k.Op == nil {
		return leastCodePrice
	}
	price, _ := k.Op.Attr(codePriceAttr).(ir.ScalarAttr)
	return max(float64(price.Bits), leastCodePrice)
}
