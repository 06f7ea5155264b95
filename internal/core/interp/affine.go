package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

func init() {
	register(map[*ir.OpDef]handler{
		affine.Apply:            (*machine).affineExtreme,
		affine.Min:              (*machine).affineExtreme,
		affine.Max:              (*machine).affineExtreme,
		affine.DelinearizeIndex: (*machine).delinearize,
		affine.LinearizeIndex:   (*machine).linearize,
		affine.Load:             (*machine).affineLoad,
		affine.Store:            (*machine).affineStore,
		affine.VectorLoad:       (*machine).affineLoad,
		affine.VectorStore:      (*machine).affineStore,
		affine.Prefetch:         ignore,
		affine.For:              (*machine).affineFor,
		affine.Parallel:         (*machine).affineParallel,
		affine.If:               (*machine).affineIf,
	})
}

// evaluate returns a function that computes the expressions of a bound into one slice, which each call reuses.
func (m *machine) evaluate(bound affine.Bound) func() []int64 {
	dimList, symbolList, results := m.indices(bound.Dims), m.indices(bound.Symbols), make([]int64, len(bound.Exprs))
	return func() []int64 {
		dims, symbols := dimList(), symbolList()
		for i, e := range bound.Exprs {
			results[i] = e.Eval(dims, symbols)
		}
		return results
	}
}

func (m *machine) affineExtreme(op *ir.Op) step {
	values, result, pick := m.evaluate(affine.Applied(op)), m.cell(op.Result(0)), slices.Max[[]int64]
	if op.Is(affine.Min) {
		pick = slices.Min
	}
	return func() { result.bits = uint64(pick(values())) }
}

// basis returns a function that gives the sizes of all coordinates but the first.
func (m *machine) basis(op *ir.Op, coordinates int) func() []int64 {
	sizes := shaped.List(op, "basis", "static_basis")
	return m.mixed(sizes[len(sizes)+1-coordinates:])
}

func (m *machine) delinearize(op *ir.Op) step {
	source, results, sizes := m.cell(op.Arg(0)), m.cells(op.Results()), m.basis(op, op.NumResults())
	return func() {
		rest := source.index()
		for i, size := range slices.Backward(sizes()) {
			if size <= 0 {
				panic(op.Errorf("needs positive sizes, not %d", size))
			}
			coordinate := (rest%size + size) % size
			results[1+i].bits, rest = uint64(coordinate), (rest-coordinate)/size
		}
		results[0].bits = uint64(rest)
	}
}

func (m *machine) linearize(op *ir.Op) step {
	at, result := m.cells(op.Group("multi_index")), m.cell(op.Result(0))
	sizes := m.basis(op, len(at))
	return func() {
		result.bits = at[0].bits
		for i, size := range sizes() {
			result.bits = result.bits*uint64(size) + at[1+i].bits
		}
	}
}

func (m *machine) affineLoad(op *ir.Op) step {
	if op.Result(0).Type().IsVector() {
		return m.vectorLoad(op)
	}
	from, at, result := m.cell(op.Arg(0)), m.evaluate(affine.Applied(op)), m.cell(op.Result(0))
	return func() { *result = from.view.load(from.view.place(op, at())) }
}

func (m *machine) affineStore(op *ir.Op) step {
	if op.Arg(0).Type().IsVector() {
		return m.vectorStore(op)
	}
	value, to, at := m.cell(op.Arg(0)), m.cell(op.Arg(1)), m.evaluate(affine.Applied(op))
	return func() {
		to.view.checkWritable(op)
		to.view.store(to.view.place(op, at()), *value)
	}
}

// affineLoops returns the step that runs body for each value of op's indices.
func (m *machine) affineLoops(op *ir.Op, body step) step {
	for i, r := range slices.Backward(affine.Ranges(op)) {
		inner, counter, lower, upper := body, m.cell(op.Body(0).Arg(i)), m.evaluate(r.Lower), m.evaluate(r.Upper)
		body = func() {
			lo := slices.Max(lower())
			for trip := range trips(op, uint64(lo)^1<<63, uint64(slices.Min(upper()))^1<<63, r.Step) {
				m.tick(op)
				counter.bits = uint64(lo + int64(trip)*r.Step)
				inner()
			}
		}
	}
	return body
}

func (m *machine) affineFor(op *ir.Op) step {
	body := m.block(op.Body(0))
	carried := body.args[1:]
	body.steps = append(body.steps, assign(carried, body.yields))
	enter, leave := assign(carried, m.cells(op.Group("inits"))), assign(m.cells(op.Results()), carried)
	return (&block{steps: []step{enter, m.affineLoops(op, body.run), leave}}).run
}

func (m *machine) affineParallel(op *ir.Op) step {
	body, whole, last := m.block(op.Body(0)), &block{}, []step(nil)
	for i, v := range op.Results() {
		if v.Type().IsShaped() {
			panic(op.Errorf("reduces %v, which the interpreter does not support", v.Type()))
		}
		def, identity := affine.Reduction(op, i)
		combine, result := scalarFunc(op, def, v.Type()), m.cell(v)
		whole.steps = append(whole.steps, func() { *result = constant(op, identity) })
		if sum.Type(def, v.Type()) != v.Type() {
			begin, add, end := m.loopSum(v, op.Body(0).Last().Arg(i))
			whole.steps, body.steps, last = append(whole.steps, begin), append(body.steps, add), append(last, end)
			continue
		}
		body.steps = append(body.steps, func() { result.bits = combine(result.bits, body.yields[i].bits, 0) })
	}
	whole.steps = slices.Concat(whole.steps, []step{m.affineLoops(op, body.run)}, last)
	return whole.run
}

func (m *machine) affineIf(op *ir.Op) step {
	set, operands, branches := affine.Condition(op), m.indices(op.Args()), m.branches(op)
	return func() {
		values := operands()
		for _, c := range set.Constraints {
			if v := c.Expr.Eval(values[:set.Dims], values[set.Dims:]); v < 0 || c.Equal && v != 0 {
				branches[1]()
				return
			}
		}
		branches[0]()
	}
}
