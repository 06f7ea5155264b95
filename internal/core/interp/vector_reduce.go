package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

func init() {
	register(map[*ir.OpDef]handler{
		vector.Reduction:         (*machine).reduceVector,
		vector.MultiDimReduction: (*machine).reduceVector,
		vector.Contraction:       (*machine).contract,
		vector.OuterProduct:      (*machine).outerProduct,
		vector.Scan:              (*machine).scan,
		vector.Mask:              (*machine).scope,
	})
}

func vectorCombiner(op *ir.Op, kind string) ir.ScalarFunc {
	t := op.Result(0).Type().Elem()
	return scalarFunc(op, vector.Combiner(kind, t), t)
}

// outerMask returns the mask of the vector.mask around op, or one that is true everywhere.
func (m *machine) outerMask(op *ir.Op) *cell {
	if op.Parent().Is(vector.Mask) {
		return m.cell(op.Parent().Arg(0))
	}
	return &cell{bits: 1}
}

func project(at []int64, dims []int) []int64 {
	chosen := make([]int64, len(dims))
	for i, d := range dims {
		chosen[i] = at[d]
	}
	return chosen
}

// accumulate combines term at each active point of a space into the element of op's result that the kept dimensions name.
func (m *machine) accumulate(op *ir.Op, space []int64, kept []int, start *cell, term func(at []int64) uint64) step {
	combine, mask, result := vectorCombiner(op, vector.Kind(op)), m.outerMask(op), m.cell(op.Result(0))
	begin := m.tabulate(op.Result(0), start.element)
	return func() {
		begin()
		eachPoint(space, func(at []int64) {
			if mask.element(at) == 0 {
				return
			}
			if v := result.view; v == nil {
				result.bits = combine(result.bits, term(at), 0)
			} else {
				place := dot(project(at, kept), v.strides)
				v.set(place, combine(v.get(place), term(at), 0))
			}
		})
	}
}

func (m *machine) reduceVector(op *ir.Op) step {
	t, source := op.Arg(0).Type(), m.cell(op.Arg(0))
	var kept []int
	for d := range t.Rank() {
		if op.Is(vector.MultiDimReduction) && !slices.Contains(ir.Ints(op.Attr("reduction_dims")), int64(d)) {
			kept = append(kept, d)
		}
	}
	if op.NumArgs() > 1 {
		return m.accumulate(op, t.Shape(), kept, m.cell(op.Arg(1)), source.element)
	}
	elem := t.Elem()
	if elem == ir.Index {
		elem = ir.I64
	}
	start := constant(op, arith.Identity(vector.Combiner(vector.Kind(op), elem), elem))
	return m.accumulate(op, t.Shape(), kept, &start, source.element)
}

// products returns the function that multiplies elements of op's first two operands, in the type of its result.
func (m *machine) products(op *ir.Op, left, right []int) func(at []int64) uint64 {
	multiply, to, args := vectorCombiner(op, "mul"), op.Result(0).Type().Elem(), m.cells(op.Args())
	factor := func(i int, at []int64) uint64 {
		from, bits := op.Arg(i).Type().Elem(), args[i].element(at)
		if to.IsFloat() {
			return to.FloatBits(from.FloatValue(bits))
		}
		return to.IntBits(from.IntValue(bits))
	}
	return func(at []int64) uint64 {
		return multiply(factor(0, project(at, left)), factor(1, project(at, right)), 0)
	}
}

func (m *machine) contract(op *ir.Op) step {
	maps, space := vector.ContractionLoops(op)
	var dims [3][]int
	for i, operandMap := range maps {
		dims[i], _ = operandMap.Projected()
	}
	return m.accumulate(op, space, dims[2], m.cell(op.Arg(2)), m.products(op, dims[0], dims[1]))
}

func (m *machine) outerProduct(op *ir.Op) step {
	t := op.Result(0).Type()
	dims := []int{0, 1}[:t.Rank()]
	term := m.products(op, dims[:1], dims[1:])
	if op.NumArgs() == 2 {
		return m.tabulate(op.Result(0), term)
	}
	return m.accumulate(op, t.Shape(), dims, m.cell(op.Arg(2)), term)
}

func (m *machine) scan(op *ir.Op) step {
	args, results, combine := m.cells(op.Args()), m.cells(op.Results()), vectorCombiner(op, vector.Kind(op))
	dim, inclusive := op.IntAttr("reduction_dim"), op.IntAttr("inclusive") != 0
	return func() {
		source := args[0].view
		all, last := source.clone(op), args[1].view.clone(op)
		eachPoint(all.sizes, func(at []int64) {
			place, row := dot(at, all.strides), dot(slices.Concat(at[:dim], at[dim+1:]), last.strides)
			switch {
			case inclusive && at[dim] == 0:
				last.set(row, source.get(place))
			case inclusive:
				last.set(row, combine(last.get(row), source.get(place), 0))
			case at[dim] > 0:
				last.set(row, combine(last.get(row), source.get(place-all.strides[dim]), 0))
			}
			all.set(place, last.get(row))
		})
		results[0].view, results[1].view = all, last
	}
}
