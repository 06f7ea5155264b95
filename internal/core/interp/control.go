package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/builtin"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/ub"
	"github.com/spvgen/spvgen/ir"
)

func init() {
	register(map[*ir.OpDef]handler{
		funcs.Call:         (*machine).call,
		cf.Assert:          (*machine).assert,
		arith.Select:       (*machine).choose,
		ub.Poison:          (*machine).poison,
		scf.If:             (*machine).ifElse,
		scf.IndexSwitch:    (*machine).indexSwitch,
		scf.ExecuteRegion:  (*machine).scope,
		memref.AllocaScope: (*machine).scope,
		scf.For:            (*machine).forLoop,
		scf.While:          (*machine).whileLoop,
		scf.Parallel:       (*machine).parallel,
		scf.Forall:         (*machine).forall,

		builtin.UnrealizedConversionCast: (*machine).retype,
	})
}

type function struct {
	args, results []*cell
	run           step // nil while the body is being compiled
}

func (m *machine) function(fn, user *ir.Op) *function {
	if f := m.functions[fn]; f != nil {
		if f.run == nil {
			panic(user.Errorf("is recursive, which is not supported"))
		}
		return f
	}
	f := &function{args: m.cells(fn.Body(0).Args())}
	for range funcs.Type(fn).Outputs() {
		f.results = append(f.results, &cell{})
	}
	m.functions[fn] = f
	f.run = m.region(fn.Region(0), f.results)
	return f
}

func (m *machine) call(op *ir.Op) step {
	callee := funcs.Callee(op)
	if callee.Body(0) == nil {
		return m.hostCall(op, callee.StringAttr("sym_name"))
	}
	f := m.function(callee, op)
	enter, leave := assign(f.args, m.cells(op.Args())), assign(m.cells(op.Results()), f.results)
	return func() {
		enter()
		f.run()
		leave()
	}
}

// region compiles a region whose exits give their operands to results.
func (m *machine) region(r *ir.Region, results []*cell) step {
	type node struct {
		body *block
		exit func() *ir.Block
	}
	nodes := map[*ir.Block]node{}
	for _, b := range r.Blocks() {
		nodes[b] = node{m.block(b), m.exit(b.Last(), results)}
	}
	first := nodes[r.Blocks()[0]]
	return func() {
		for n := first; ; m.tick(r.Op()) {
			n.body.run()
			following := n.exit()
			if following == nil {
				return
			}
			n = nodes[following]
		}
	}
}

// exit compiles a terminator to a function that returns the next block, if there is one.
func (m *machine) exit(op *ir.Op, results []*cell) func() *ir.Block {
	if len(op.Successors) == 0 {
		leave := assign(results, m.cells(op.Args()))
		return func() *ir.Block {
			leave()
			return nil
		}
	}
	pick := func() int { return 0 }
	switch op.Def {
	case cf.CondBranch:
		condition := m.cell(op.Arg(0))
		pick = func() int { return int(1 - condition.bits) }
	case cf.Switch:
		flag, t, cases := m.cell(op.Arg(0)), op.Arg(0).Type(), ir.Ints(op.Attr("case_values"))
		pick = func() int { return 1 + slices.Index(cases, t.IntValue(flag.bits)) }
	}
	var enter []step
	for i, b := range op.Successors {
		enter = append(enter, assign(m.cells(b.Args()), m.cells(cf.Passed(op, i))))
	}
	return func() *ir.Block {
		i := pick()
		enter[i]()
		return op.Successors[i]
	}
}

func (m *machine) assert(op *ir.Op) step {
	condition := m.cell(op.Arg(0))
	return func() {
		if condition.bits == 0 {
			panic(op.Loc.Errorf("assertion failed: %s", op.StringAttr("msg")))
		}
	}
}

func (m *machine) choose(op *ir.Op) step {
	args, result := m.cells(op.Args()), m.cell(op.Result(0))
	if !op.Arg(0).Type().IsShaped() {
		return func() { *result = *args[2-args[0].bits] }
	}
	return m.produce(op, func() *view {
		where, chosen, v := args[0].view.dense(op), args[1].view.dense(op), args[2].view.clone(op)
		sameSizes(op, where.sizes, chosen.sizes)
		sameSizes(op, where.sizes, v.sizes)
		for place := range v.count() {
			if where.get(place) != 0 {
				v.store(place, chosen.load(place))
			}
		}
		return v
	})
}

func (m *machine) poison(op *ir.Op) step {
	if t := op.Result(0).Type(); t.IsShaped() {
		return m.produce(op, func() *view { return allocate(op, t.Elem(), t.Shape()) })
	}
	return nil
}

// retype runs the casts that only change the signedness of integers.
func (m *machine) retype(op *ir.Op) step {
	if !slices.EqualFunc(ir.TypesOf(op.Args()), ir.TypesOf(op.Results()), func(t, u *ir.Type) bool {
		return t == u || t.Elem().IsIntOrIndex() && u.Elem().IsIntOrIndex() && t.Elem().Width() == u.Elem().Width() && t.WithElem(u.Elem()) == u
	}) {
		panic(op.Errorf("has no meaning between these types"))
	}
	return assign(m.cells(op.Results()), m.cells(op.Args()))
}

func (m *machine) scope(op *ir.Op) step { return m.region(op.Region(0), m.cells(op.Results())) }

func (m *machine) branches(op *ir.Op) (steps []step) {
	for i, r := range op.Regions() {
		if op.Body(i) == nil {
			steps = append(steps, func() {})
		} else {
			steps = append(steps, m.region(r, m.cells(op.Results())))
		}
	}
	return steps
}

func (m *machine) ifElse(op *ir.Op) step {
	condition, branches := m.cell(op.Arg(0)), m.branches(op)
	return func() { branches[1-condition.bits]() }
}

func (m *machine) indexSwitch(op *ir.Op) step {
	flag, cases, branches := m.cell(op.Arg(0)), ir.Ints(op.Attr("cases")), m.branches(op)
	return func() { branches[1+slices.Index(cases, flag.index())]() }
}

// trips returns how often a loop runs. Its bounds are in unsigned order.
func trips(op *ir.Op, lo, hi uint64, step int64) uint64 {
	if lo >= hi {
		return 0
	}
	if step <= 0 {
		panic(op.Errorf("needs a positive step, not %d", step))
	}
	return (hi-lo-1)/uint64(step) + 1
}

func (m *machine) forLoop(op *ir.Op) step {
	args, body, t := m.cells(op.Args()), m.block(op.Body(0)), op.Arg(0).Type()
	counter, carried := body.args[0], body.args[1:]
	enter, again, leave := assign(carried, args[3:]), assign(carried, body.yields), assign(m.cells(op.Results()), carried)
	unsigned := op.Attr("unsignedCmp") != nil
	return func() {
		flip, stride := uint64(1)<<(t.Width()-1), t.IntValue(args[2].bits)
		if unsigned {
			flip, stride = 0, args[2].index()
		}
		enter()
		for trip := range trips(op, args[0].bits^flip, args[1].bits^flip, stride) {
			m.tick(op)
			counter.bits = t.IntBits(args[0].index() + int64(trip)*stride)
			body.run()
			again()
		}
		leave()
	}
}

func (m *machine) whileLoop(op *ir.Op) step {
	before, after := m.block(op.Body(0)), m.block(op.Body(1))
	enter, again := assign(before.args, m.cells(op.Args())), assign(before.args, after.yields)
	forward, leave := assign(after.args, before.yields[1:]), assign(m.cells(op.Results()), before.yields[1:])
	return func() {
		enter()
		for before.run(); before.yields[0].bits != 0; before.run() {
			m.tick(op)
			forward()
			after.run()
			again()
		}
		leave()
	}
}

// grid returns the step that sets counters to each point of a parallel loop, and calls body.
func (m *machine) grid(op *ir.Op, lo, hi, strides []shaped.Mixed, counters []*cell, body func()) step {
	lows, highs, steps := m.mixed(lo), m.mixed(hi), m.mixed(strides)
	return func() {
		lo, sizes, steps := lows(), highs(), steps()
		for dim, hi := range sizes {
			sizes[dim] = int64(trips(op, uint64(lo[dim])^1<<63, uint64(hi)^1<<63, steps[dim]))
		}
		eachPoint(sizes, func(at []int64) {
			m.tick(op)
			for dim, i := range at {
				counters[dim].bits = uint64(lo[dim] + i*steps[dim])
			}
			body()
		})
	}
}

func (m *machine) parallel(op *ir.Op) step {
	body, results := m.block(op.Body(0)), m.cells(op.Results())
	reduce, first, last := op.Body(0).Last(), []step{assign(results, m.cells(op.Group("initVals")))}, []step(nil)
	for i, r := range reduce.Regions() {
		if sum.InCombiner(reduce.Body(i)) != nil {
			begin, add, end := m.loopSum(op.Result(i), reduce.Arg(i))
			first, body.steps, last = append(first, begin), append(body.steps, add), append(last, end)
			continue
		}
		enter := assign(m.cells(r.Blocks()[0].Args()), []*cell{results[i], body.yields[i]})
		body.steps = append(body.steps, enter, m.region(r, results[i:i+1]))
	}
	group := func(name string) (list []shaped.Mixed) {
		for _, v := range op.Group(name) {
			list = append(list, shaped.Dynamic(v))
		}
		return list
	}
	loop := m.grid(op, group("lowerBound"), group("upperBound"), group("step"), body.args, body.run)
	return (&block{steps: slices.Concat(first, []step{loop}, last)}).run
}

// forall gives each trip the tensors as they were before the loop, and gathers the slices in copies.
func (m *machine) forall(op *ir.Op) step {
	lo, hi, steps := scf.ForallBounds(op)
	body, outputs, results := m.block(op.Body(0)), m.cells(op.Group("outputs")), m.cells(op.Results())
	for insert := range op.Body(0).Last().Body(0).Ops() {
		part, whole, slice := m.cell(insert.Arg(0)), results[insert.Arg(1).Index()-len(lo)], m.slice(insert, insert.Arg(0).Type())
		body.steps = append(body.steps, func() { copyElements(insert, slice(whole.view), part.view) })
	}
	loop := m.grid(op, lo, hi, steps, body.args, body.run)
	return func() {
		for i, output := range outputs {
			output.view.shared = true
			body.args[len(lo)+i].view, results[i].view = output.view, output.view.clone(op)
		}
		loop()
	}
}
