package affine

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

const (
	// fewTrips is the size below which a nest is a poor grid for a kernel.
	fewTrips = 32
	// launchWork is about how many ops one invocation runs in the time that a launch takes.
	launchWork = 2048
)

// Parallelize turns the outermost scf.for loops that are [Independent] into scf.parallel loops, one for each perfect nest.
// It leaves alone what is in a kernel already. For affine.for, run [Lower] first.
func Parallelize(root *ir.Op) {
	aliased := view.GivenAliases(root)
	for _, n := range findNests(root, view.NewCache(), false) {
		if !aliased[n[0].Enclosing(funcs.Func)] {
			n.replace()
		}
	}
	rewrite.RemoveDead(root)
}

// nest is a list of independent loops, each of which holds only the next and some arithmetic.
type nest []*ir.Op

// findNests returns the nests to replace in op's regions. repeated says that a sequential loop is around them.
func findNests(op *ir.Op, views *view.Cache, repeated bool) (nests []nest) {
	if op.Is(scf.Parallel, scf.Forall) || op.Def.Dialect() == "gpu" || op.Def.Dialect() == "linalg" {
		return nil
	}
	n := nestAt(op, views)
	if n != nil && n.trips() >= fewTrips && (!repeated || work(op) >= launchWork) {
		return []nest{n}
	}
	for _, r := range op.Regions() {
		for _, block := range r.Blocks() {
			for inner := range block.Ops() {
				nests = append(nests, findNests(inner, views, repeated || op.Is(scf.For, scf.While))...)
			}
		}
	}
	// A small nest is worth a launch only if it happens once, and holds nothing better.
	if n != nil && nests == nil && !repeated && !holdsParallel(op) {
		return []nest{n}
	}
	return nests
}

// work estimates how many ops run in op. It is infinite for a loop with no known bound.
func work(op *ir.Op) float64 {
	total := 1.0
	for _, r := range op.Regions() {
		for _, block := range r.Blocks() {
			for inner := range block.Ops() {
				total += work(inner)
			}
		}
	}
	if countsIndices(op) {
		return total * nest{op}.trips()
	}
	return total
}

func holdsParallel(loop *ir.Op) bool {
	for op := range loop.Walk() {
		if op.Is(scf.Parallel, scf.Forall) {
			return true
		}
	}
	return false
}

// fitsKernel reports whether a loop needs nothing that only the host can do.
func fitsKernel(loop *ir.Op) bool {
	for op := range loop.Walk() {
		if op.Is(memref.Alloc) || op.Is(memref.Alloca) && op.NumArgs() > 0 {
			return false
		}
		carries := op.Def.Dialect() != "memref"
		if slices.ContainsFunc(ir.TypesOf(op.Results()), func(t *ir.Type) bool { return t.IsTensor() || t.IsMemRef() && carries }) {
			return false
		}
	}
	return true
}

func nestAt(op *ir.Op, views *view.Cache) (n nest) {
	if !op.Is(scf.For) || !fitsKernel(op) {
		return nil
	}
	for loop := op; loop != nil && Independent(loop, views); loop = onlyLoopIn(loop, op) {
		n = append(n, loop)
	}
	return n
}

// onlyLoopIn returns the loop that is all but arithmetic in the body of outer, if its bounds are known before top.
func onlyLoopIn(outer, top *ir.Op) (loop *ir.Op) {
	for op := range outer.Body(0).Ops() {
		switch {
		case op.Is(scf.For) && loop == nil:
			loop = op
		case len(op.Regions()) > 0 || op.Effects() != ir.Pure:
			return nil
		}
	}
	if loop == nil || slices.ContainsFunc(loop.Args(), func(v *ir.Value) bool { return v.DefinedIn(top) && v.Constant() == nil }) {
		return nil
	}
	return loop
}

// trips returns the greatest size that the nest can have.
func (n nest) trips() float64 {
	total := 1.0
	for _, loop := range n {
		_, steps := tripsOf(loop)
		total *= steps.hi + 1
	}
	return total
}

func (n nest) replace() {
	b := ir.Before(n[0])
	var bounds [3][]*ir.Value
	for _, loop := range n {
		for i, v := range loop.Args() {
			if v.DefinedIn(n[0]) {
				v = b.Clone(v.Op(), ir.Mapping{}).Result(0)
			}
			bounds[i] = append(bounds[i], v)
		}
	}
	scf.NewParallel(b, bounds[0], bounds[1], bounds[2], func(b *ir.Builder, ivs []*ir.Value) {
		for i, loop := range n {
			b.MoveBody(loop.Body(0), ivs[i])
			loop.Erase()
		}
	})
}
