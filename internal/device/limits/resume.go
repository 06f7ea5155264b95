package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// widestSubgroup is the most lanes that a device with a loop budget is taken to have.
const widestSubgroup = 16

// resumer rewrites a kernel so that an invocation can stop at the head of a long loop, and go on from
// there in a later launch. All that it needs across such a point is in private variables, and the
// variable at says what it is doing:
//
//	at == 0   it runs
//	at < 0    it has stopped at loop -at, and skips the rest
//	at > 0    it skips all that comes before loop at, or everything if that is finished
//
// So each run of plain ops gets the condition at == 0, and each op that holds long loops the condition
// that at is 0 or one of them.
type resumer struct {
	counter
	// long holds the long loops and the ops around them.
	long map[*ir.Op]*extent
	// order lists the same ops, each after those in it.
	order []*ir.Op
	loops int64

	at, fuel *ir.Value
	// arrays are the variables and the other memory that an invocation must save.
	arrays []*ir.Value
	// runs are the conditions that hold plain ops.
	runs []*ir.Op
}

// extent describes an op that is or holds long loops.
type extent struct {
	// first and last are the numbers of those loops. The first is that of the op itself, if it is one.
	first, last int64
	// weight bounds the trips of one pass through its regions, less those that long loops count themselves.
	weight int64
}

// makeResumable rewrites l so that each launch stays within budget, and has the host repeat it until
// all invocations have finished. It leaves the kernel alone if that cannot be done.
func makeResumable(l launch.Launch, t *target.Target, budget int64) {
	r := &resumer{counter: counter{l, t}, long: map[*ir.Op]*extent{}}
	lanes := int64(t.SubgroupSize)
	if lanes == 0 {
		lanes = widestSubgroup
	}
	// Lanes that part ways are charged for each other's trips.
	share := budget / min(lanes, l.Invocations())
	// Stopping and resuming each take one more pass through the loops.
	overhead := 3 * r.findLongLoops(l.Op, share/16)
	for _, op := range r.order {
		overhead += 3 * r.long[op].weight
	}
	together := launch.Cooperates(l.Op)
	for op := range l.Walk() {
		if op.Is(memref.Alloca) {
			together = together || gpu.IsShared(op.Result(0).Type())
			// It is cleared or restored, and saved. The loop that is skipped takes a trip too.
			overhead += 2*(r.slotsOf(op.Result(0))+1) + 1
		}
	}
	switch {
	case r.isUniform():
		share = budget
	case together:
		return
	}
	if overhead > share*3/4 {
		return
	}

	fixed := r.hoistInvariants()
	r.at, r.fuel = r.variable(ir.Index), r.variable(ir.Index)
	for i, op := range r.order {
		r.order[i] = r.withoutValues(op)
		r.long[r.order[i]] = r.long[op]
	}
	start := launch.Math{Builder: ir.After(fixed)}
	entry := store(start, start.Const(share-overhead), r.fuel)
	r.guard(entry.Next())
	for _, op := range r.order {
		r.instrument(op)
	}
	r.keepInVariables()
	r.relaunch(entry)
	l.SetAttr(launch.NameAttr, ir.StringAttr(l.KernelName()+"_resumable"))
}

// findLongLoops records the long loops inside op: those that may take more than short trips, or hold
// one that may. It returns the weight of op's regions.
func (r *resumer) findLongLoops(op *ir.Op, short int64) (weight int64) {
	children(op, func(inner *ir.Op) {
		if !inner.Is(scf.For, scf.While, scf.If) {
			weight += r.idle(inner)
			return
		}
		if trips := r.of(inner); trips != nil {
			if n, ok := trips.ConstantInt(); ok && n <= short {
				weight += n
				return
			}
		}
		e := &extent{first: r.loops + 1}
		if isLoop(inner) {
			r.loops++
			e.weight = 1 + r.findLongLoops(inner, short)
			weight += r.idle(inner)
		} else {
			weight += r.findLongLoops(inner, short)
		}
		if e.last = r.loops; e.last >= e.first {
			r.long[inner], r.order = e, append(r.order, inner)
		}
	})
	return weight
}

// isUniform reports whether all invocations of a workgroup take the same way through the long loops.
func (r *resumer) isUniform() bool {
	varies := varying(r.Launch)
	return !slices.ContainsFunc(r.order, func(op *ir.Op) bool {
		return slices.ContainsFunc(decider(op), func(v *ir.Value) bool { return varies[v] })
	})
}

// hoistInvariants moves to the start of the kernel its arrays, and the values that are the same whenever
// they are computed, which then need no saving. It returns the last op of that start.
func (r *resumer) hoistInvariants() *ir.Op {
	last := r.Start().Const(0).Op()
	hoisted := map[*ir.Op]bool{last: true}
	changes := func(v *ir.Value) bool {
		return v.DefinedIn(r.Op) && !hoisted[v.Op()] && (v.Op() != nil || v.Block() != r.Body(0))
	}
	var visit func(op *ir.Op)
	visit = func(op *ir.Op) {
		plain := op.Has(ir.NoEffects) && !op.Has(ir.Terminator) && len(op.Regions()) == 0 && op.Def.Dialect() != "gpu"
		switch {
		case r.long[op] != nil:
			children(op, visit)
		case op != last && (op.Is(memref.Alloca) || (plain || op.Has(ir.ViewLike)) && !slices.ContainsFunc(op.Args(), changes)):
			if op.Is(memref.Alloca) {
				r.arrays = append(r.arrays, op.Result(0))
			}
			last, hoisted[op] = ir.After(last).Insert(op), true
		}
	}
	children(r.Op, visit)
	return last
}

// variable returns a private array that can hold a scalar or a vector of type t.
// Each has an array of its own, so that the driver keeps it in registers.
func (r *resumer) variable(t *ir.Type) *ir.Value {
	if !t.IsScalar() && !t.IsVector() {
		panic(r.Errorf("keeps a %v across a loop that may exceed the loop budget of %s", t, r.target.Name))
	}
	v := memref.NewAlloca(r.Start().Builder, ir.MemRefType(t.Elem(), t.NumElements()))
	r.arrays = append(r.arrays, v)
	return v
}

// variables gives each of values a variable, which b loads for all of its uses.
func (r *resumer) variables(b *ir.Builder, values []*ir.Value) []*ir.Value {
	vars := make([]*ir.Value, len(values))
	for i, v := range values {
		vars[i] = r.variable(v.Type())
	}
	loadAll(b, vars, values)
	return vars
}

func loadAll(b *ir.Builder, vars, values []*ir.Value) {
	for i, v := range values {
		v.ReplaceUses(load(launch.Math{Builder: b}, vars[i], v.Type()))
	}
}

// storeOperands stores the operands of op from position first on in vars, and takes them from op.
func storeOperands(op *ir.Op, first int, vars []*ir.Value) {
	args := op.Args()
	for i, v := range args[first:] {
		store(launch.Math{Builder: ir.Before(op)}, v, vars[i])
	}
	op.SetArgs(args[:first]...)
}

// withoutValues returns op, or an op in its place, that has no results and no block arguments.
func (r *resumer) withoutValues(op *ir.Op) *ir.Op {
	results := r.variables(ir.After(op), op.Results())
	switch op.Def {
	case scf.For:
		return r.forAsWhile(op, results)
	case scf.While:
		before, after := op.Body(0), op.Body(1)
		carried := r.variables(ir.AtStart(before, op.Loc), before.Args())
		loadAll(ir.AtStart(after, op.Loc), results, after.Args())
		storeOperands(op, 0, carried)
		storeOperands(after.Last(), 0, carried)
		storeOperands(before.Last(), 1, results)
	}
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			if op.Is(scf.If) {
				storeOperands(block.Last(), 0, results)
			}
			for len(block.Args()) > 0 {
				block.RemoveArg(0)
			}
		}
	}
	for op.NumResults() > 0 {
		op.RemoveResult(0)
	}
	return op
}

func (r *resumer) forAsWhile(op *ir.Op, carried []*ir.Value) *ir.Op {
	body, m := op.Body(0), launch.Math{Builder: ir.Before(op)}
	lo, hi, step := op.Arg(0), op.Arg(1), op.Arg(2)
	counter, more, less := r.variable(lo.Type()), r.variable(ir.I1), arith.SLT
	if op.Attr("unsignedCmp") != nil {
		less = arith.ULT
	}
	store(m, lo, counter)
	store(m, arith.Compare(m.Builder, less, lo, hi), more)
	storeOperands(op, 3, carried)
	storeOperands(body.Last(), 0, carried)
	loop := scf.NewWhile(m.Builder, nil, func(b *ir.Builder, _ []*ir.Value) (*ir.Value, []*ir.Value) {
		return load(launch.Math{Builder: b}, more, ir.I1), nil
	}, func(b *ir.Builder, _ []*ir.Value) []*ir.Value {
		m := launch.Math{Builder: b}
		loadAll(b, slices.Concat([]*ir.Value{counter}, carried), body.Args())
		launch.MoveFrom(b, body.First())
		iv := load(m, counter, lo.Type())
		// Comparing the distance that is left cannot overflow, as comparing the next value could.
		store(m, arith.Compare(b, arith.ULT, step, arith.Binary(b, arith.SubI, hi, iv)), more)
		store(m, arith.Binary(b, arith.AddI, iv, step), counter)
		return nil
	})
	op.Erase()
	return loop
}

// position compares at with n.
func (r *resumer) position(m launch.Math, p arith.Predicate, n int64) *ir.Value {
	return arith.Compare(m.Builder, p, load(m, r.at, ir.Index), m.Const(n))
}

// guard puts first and the ops that follow it, less their terminator, under their conditions.
func (r *resumer) guard(first *ir.Op) {
	var run launch.Math
	for op, next := first, first.Next(); next != nil; op, next = next, next.Next() {
		m := launch.Math{Builder: ir.Before(op)}
		if e := r.long[op]; e != nil {
			inside := arith.Binary(m.Builder, arith.AndI, r.position(m, arith.SGE, e.first), r.position(m, arith.SLE, e.last))
			launch.If(m.Builder, arith.Binary(m.Builder, arith.OrI, r.position(m, arith.EQ, 0), inside)).Insert(op)
			run.Builder = nil
			continue
		}
		if run.Builder == nil {
			run = launch.If(m.Builder, r.position(m, arith.EQ, 0))
			r.runs = append(r.runs, run.Block().Parent())
		}
		run.Insert(op)
	}
}

// instrument guards the regions of op, and makes the head of a loop a place to stop and to resume.
func (r *resumer) instrument(op *ir.Op) {
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			r.guard(block.First())
		}
	}
	if !isLoop(op) {
		return
	}
	e, head := r.long[op], op.Body(0)
	m := launch.Math{Builder: ir.AtStart(head, op.Loc)}
	fuel := load(m, r.fuel, ir.Index)
	stops := arith.Binary(m.Builder, arith.AndI, r.position(m, arith.EQ, 0), arith.Compare(m.Builder, arith.SLE, fuel, m.Const(0)))
	at := arith.Choose(m.Builder, stops, m.Const(-e.first), load(m, r.at, ir.Index))
	store(m, arith.Choose(m.Builder, r.position(m, arith.EQ, e.first), m.Const(0), at), r.at)
	store(m, m.Sub(fuel, m.Const(e.weight)), r.fuel)

	condition := head.Last()
	m = launch.Math{Builder: ir.Before(condition)}
	condition.SetArg(0, arith.Binary(m.Builder, arith.AndI, r.position(m, arith.SGE, 0), condition.Arg(0)))
}

// keepInVariables sends each value that is used outside its run through a variable.
func (r *resumer) keepInVariables() {
	for _, run := range r.runs {
		for op := range run.Body(0).Ops() {
			for _, v := range op.Results() {
				var variable *ir.Value
				for u := range v.Uses() {
					if run.Contains(u.Op) {
						continue
					}
					if variable == nil {
						variable = r.variable(v.Type())
						store(launch.Math{Builder: ir.After(op)}, v, variable)
					}
					u.Set(load(launch.Math{Builder: ir.Before(u.Op)}, variable, v.Type()))
				}
			}
		}
	}
}
