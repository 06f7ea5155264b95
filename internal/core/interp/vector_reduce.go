package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/core/sum"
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

// accumulated returns the type in which op combines elements.
func accumulated(op *ir.Op) *ir.Type {
	t := op.Result(0).Type().Elem()
	return sum.Type(vector.Combiner(vector.Kind(op), t), t)
}

func vectorCombiner(op *ir.Op, kind string, t *ir.Type) ir.ScalarFunc {
	return scalarFunc(op, vector.Combiner(kind, t), t)
}

// outerMask returns the mask of the vector.mask around op, or one that is true everywhere.
func (m *machine) outerMask(op *ir.Op) *cell {
	if op.Parent().Is(vector.Mask) {
		return m.cell(op.Parent().Arg(0))
	}
	return &cell{bits: 1}
}

// accumulate combines term at each active point of a space into the element of op's result that the kept dimensions name.
// Terms have the type that [accumulated] gives.
func (m *machine) accumulate(op *ir.Op, space []int64, kept []int, start *cell, term func(at []int64) uint64) step {
	t, wide, mask := op.Result(0).Type(), accumulated(op), m.outerMask(op)
	combine, totals := vectorCombiner(op, vector.Kind(op), wide), allocate(op, wide, t.Shape())
	end := m.tabulate(op.Result(0), func(at []int64) uint64 { return convertFloat(totals.get(dot(at, totals.strides)), wide, t.Elem()) })
	return func() {
		eachPoint(totals.sizes, func(at []int64) { totals.set(dot(at, totals.strides), convertFloat(start.element(at), t.Elem(), wide)) })
		eachPoint(space, func(at []int64) {
			if mask.element(at) != 0 {
				place := dot(perm.Pick(at, kept), totals.strides)
				totals.set(place, combine(totals.get(place), term(at), 0))
			}
		})
		end()
	}
}

func (m *machine) reduceVector(op *ir.Op) step {
	t, source, wide := op.Arg(0).Type(), m.cell(op.Arg(0)), accumulated(op)
	term := func(at []int64) uint64 { return convertFloat(source.element(at), t.Elem(), wide) }
	var kept []int
	for d := range t.Rank() {
		if op.Is(vector.MultiDimReduction) && !slices.Contains(ir.Ints(op.Attr("reduction_dims")), int64(d)) {
			kept = append(kept, d)
		}
	}
	if op.NumArgs() > 1 {
		return m.accumulate(op, t.Shape(), kept, m.cell(op.Arg(1)), term)
	}
	elem := t.Elem()
	if elem == ir.Index {
		elem = ir.I64
	}
	start := constant(op, arith.Identity(vector.Combiner(vector.Kind(op), elem), elem))
	return m.accumulate(op, t.Shape(), kept, &start, term)
}

// products returns the function that multiplies elements of op's first two operands, in the type to.
func (m *machine) products(op *ir.Op, to *ir.Type, left, right []int) func(at []int64) uint64 {
	multiply, args := vectorCombiner(op, "mul", to), m.cells(op.Args())
	factor := func(i int, at []int64) uint64 {
		from, bits := op.Arg(i).Type().Elem(), args[i].element(at)
		if to.IsFloat() {
			return to.FloatBits(from.FloatValue(bits))
		}
		return to.IntBits(from.IntValue(bits))
	}
	return func(at []int64) uint64 {
		return multiply(factor(0, perm.Pick(at, left)), factor(1, perm.Pick(at, right)), 0)
	}
}

func (m *machine) contract(op *ir.Op) step {
	maps, space := vector.ContractionLoops(op)
	var dims [3][]int
	for i, operandMap := range maps {
		dims[i], _ = operandMap.Projected()
	}
	return m.accumulate(op, space, dims[2], m.cell(op.Arg(2)), m.products(op, accumulated(op), dims[0], dims[1]))
}

func (m *machine) outerProduct(op *ir.Op) step {
	t := op.Result(0).Type()
	dims := []int{0, 1}[:t.Rank()]
	if op.NumArgs() == 2 {
		return m.tabulate(op.Result(0), m.products(op, t.Elem(), dims[:1], dims[1:]))
	}
	return m.accumulate(op, t.Shape(), dims, m.cell(op.Arg(2)), m.products(op, accumulated(op), dims[:1], dims[1:]))
}

func (m *machine) scan(op *ir.Op) step {
	t, wide := op.Arg(0).Type().Elem(), accumulated(op)
	args, results, combine := m.cells(op.Args()), m.cells(op.Results()), vectorCombiner(op, vector.Kind(op), wide)
	dim, inclusive := op.IntAttr("reduction_dim"), op.IntAttr("inclusive") != 0
	return func() {
		source := args[0].view
		all, last := source.clone(op), args[1].view.clone(op)
		totals, term := make([]uint64, last.count()), func(place int64) uint64 { return convertFloat(source.get(place), t, wide) }
		eachPoint(all.sizes, func(at []int64) {
			place, row := dot(at, all.strides), dot(slices.Concat(at[:dim], at[dim+1:]), last.strides)
			switch {
			case inclusive && at[dim] == 0:
				totals[row] = term(place)
			case inclusive:
				totals[row] = combine(totals[row], term(place), 0)
			case at[dim] == 0:
				totals[row] = convertFloat(last.get(row), t, wide)
			default:
				totals[row] = combine(totals[row], term(place-all.strides[dim]), 0)
			}
			last.set(row, convertFloat(totals[row], wide, t))
			all.set(place, last.get(row))
		})
		results[0].view, results[1].view = all, last
	}
}
