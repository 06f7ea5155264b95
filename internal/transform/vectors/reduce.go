package vectors

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

const strategyAttr = "lowering_strategy"

var (
	// The strategies that name an intrinsic of LLVM get the plainest form.
	_ = transform.DefineChoice("vector.lower_contraction", strategyAttr, []string{"dot", "llvmintr", "outerproduct", "parallelarith"}, "outerproduct", "",
		func(strategy string) []rewrite.Pattern {
			return masked("lower-contraction", func(b *ir.Builder, op *ir.Op, mask *ir.Value) *ir.Value {
				return contractionOf(op, mask).lower(b, strategy == "dot", strategy == "outerproduct")
			}, vector.Contraction)
		})
	_ = transform.DefineChoice("vector.lower_multi_reduction", strategyAttr, []string{"innerparallel", "innerreduction"}, "innerparallel", "",
		func(strategy string) []rewrite.Pattern {
			return masked("lower-multi-reduction", func(b *ir.Builder, op *ir.Op, mask *ir.Value) *ir.Value {
				return reductionOf(op, mask).lower(b, strategy == "innerreduction", false)
			}, vector.MultiDimReduction)
		})
	_ = set("lower_outerproduct", masked("lower-outerproduct", lowerOuterProduct, vector.OuterProduct))
	_ = set("reduction_to_contract", ReductionToContract())
	_ = set("fold_arith_extension", on("fold-extension", foldExtension, vector.Contraction))
)

// reduction combines into acc, along some loops, one factor or the product of two.
type reduction struct {
	kind    string
	sizes   []int64
	factors []*ir.Value
	// loops has the loop of each dimension of each factor, and kept those of acc.
	loops     [][]int
	kept      []int
	acc, mask *ir.Value
}

func contractionOf(op *ir.Op, mask *ir.Value) reduction {
	maps, sizes := vector.ContractionLoops(op)
	var loops [][]int
	for _, m := range maps {
		dims, _ := m.Projected()
		loops = append(loops, dims)
	}
	return reduction{vector.Kind(op), sizes, op.Args()[:2], loops[:2], loops[2], op.Arg(2), mask}
}

func reductionOf(op *ir.Op, mask *ir.Value) reduction {
	shape := op.Arg(0).Type().Shape()
	kept := slices.DeleteFunc(perm.UpTo(len(shape)), func(d int) bool { return slices.Contains(ir.Ints(op.Attr("reduction_dims")), int64(d)) })
	return reduction{vector.Kind(op), shape, op.Args()[:1], [][]int{perm.UpTo(len(shape))}, kept, op.Arg(1), mask}
}

func (r reduction) reduced() []int {
	return slices.DeleteFunc(perm.UpTo(len(r.sizes)), func(loop int) bool { return slices.Contains(r.kept, loop) })
}

// lower returns the result, by one vector.reduction for each element if dots is set, and else by one step on the whole
// of acc for each point of the reduced loops. With outer, such a step is a vector.outerproduct if it can be.
func (r reduction) lower(b *ir.Builder, dots, outer bool) *ir.Value {
	reduced, t := r.reduced(), r.acc.Type()
	// Elements of f16 are summed in f32, which steps in the type of acc would lose.
	wide := sum.Type(vector.Combiner(r.kind, t.Elem()), t.Elem())
	if dots = len(reduced) > 0 && (dots || len(r.kept) == 0); count(perm.Pick(r.sizes, map[bool][]int{true: r.kept, false: reduced}[dots])) > maxPieces {
		return nil
	}
	r.factors = slices.Clone(r.factors)
	for i, v := range r.factors {
		r.factors[i] = extend(b, v, wide)
	}
	acc := extend(b, r.acc, wide)
	if dots {
		acc = r.byDots(b, acc)
	} else if outer && r.mask == nil && r.isOuter() {
		acc = r.byOuterProducts(b, acc)
	} else {
		acc = r.bySteps(b, acc)
	}
	if acc.Type() != t {
		return b.Value(arith.TruncF, t, acc)
	}
	return acc
}

func extend(b *ir.Builder, v *ir.Value, elem *ir.Type) *ir.Value {
	switch {
	case v.Type().Elem() == elem:
		return v
	case elem.IsFloat():
		return b.Value(arith.ExtF, v.Type().WithElem(elem), v)
	}
	return b.Value(arith.ExtSI, v.Type().WithElem(elem), v)
}

// arranged returns the factors, and the mask if there is one, with a dimension for each of the given loops.
func (r reduction) arranged(b *ir.Builder, order []int) (factors []*ir.Value, mask *ir.Value) {
	for i, v := range r.factors {
		factors = append(factors, arrange(b, v, r.loops[i], order, r.sizes))
	}
	if r.mask != nil {
		mask = arrange(b, r.mask, perm.UpTo(len(r.sizes)), order, r.sizes)
	}
	return factors, mask
}

func product(b *ir.Builder, factors []*ir.Value, at []int64) *ir.Value {
	x := extract(b, factors[0], at...)
	if len(factors) == 1 {
		return x
	}
	return arith.Binary(b, vector.Combiner("mul", x.Type().Elem()), x, extract(b, factors[1], at...))
}

func (r reduction) bySteps(b *ir.Builder, acc *ir.Value) *ir.Value {
	factors, mask := r.arranged(b, append(r.reduced(), r.kept...))
	for _, at := range points(perm.Pick(r.sizes, r.reduced())) {
		term := product(b, factors, at)
		if acc.Type().IsVector() {
			term = convert(b, vector.Broadcast, term, acc.Type().Shape()...)
		}
		next := arith.Binary(b, vector.Combiner(r.kind, acc.Type().Elem()), acc, term)
		if len(factors) == 2 {
			sum.Fusable(next)
		}
		if mask != nil {
			next = arith.Choose(b, extract(b, mask, at...), next, acc)
		}
		acc = next
	}
	return acc
}

func (r reduction) byDots(b *ir.Builder, acc *ir.Value) *ir.Value {
	factors, mask := r.arranged(b, append(slices.Clone(r.kept), r.reduced()...))
	length := count(perm.Pick(r.sizes, r.reduced()))
	return assemble(b, acc.Type(), len(r.kept), func(at []int64) *ir.Value {
		terms, start := convert(b, vector.ShapeCast, product(b, factors, at), length), acc
		if acc.Type().IsVector() {
			start = extract(b, acc, at...)
		}
		if mask == nil {
			return vector.NewReduction(b, r.kind, terms, start)
		}
		row := convert(b, vector.ShapeCast, extract(b, mask, at...), length)
		return vector.NewMask(vector.NewReduction(b, r.kind, terms, start).Op(), row).Result(0)
	})
}

// isOuter reports whether each factor has all the reduced loops, and the result's one or two loops are in a factor each.
func (r reduction) isOuter() bool {
	n := len(r.reduced())
	for _, loop := range r.reduced() {
		if !slices.Contains(r.loops[0], loop) || !slices.Contains(r.loops[1], loop) {
			return false
		}
	}
	return len(r.kept) > 0 && len(r.loops[0]) <= n+1 && len(r.loops[1]) <= n+1 && len(r.loops[0])+len(r.loops[1]) == 2*n+len(r.kept)
}

func (r reduction) byOuterProducts(b *ir.Builder, acc *ir.Value) *ir.Value {
	var factors []*ir.Value
	rows := slices.IndexFunc(r.loops, func(loops []int) bool { return slices.Contains(loops, r.kept[0]) })
	for j, i := range []int{rows, 1 - rows} {
		factors = append(factors, arrange(b, r.factors[i], r.loops[i], append(r.reduced(), r.kept[min(j, len(r.kept)):min(j+1, len(r.kept))]...), r.sizes))
	}
	for _, at := range points(perm.Pick(r.sizes, r.reduced())) {
		acc = b.Value(vector.OuterProduct, acc.Type(), extract(b, factors[0], at...), extract(b, factors[1], at...), acc)
		acc.Op().SetAttr("kind", vector.KindAttr(r.kind))
	}
	return acc
}

// lowerOuterProduct scales the second operand for each row.
func lowerOuterProduct(b *ir.Builder, op *ir.Op, mask *ir.Value) *ir.Value {
	t := op.Result(0).Type()
	if t.Shape()[0] > maxPieces {
		return nil
	}
	row := func(x, y *ir.Value, at ...int64) *ir.Value {
		x = convert(b, vector.Broadcast, x, y.Type().Shape()...)
		if op.NumArgs() == 2 {
			return arith.Binary(b, vector.Combiner("mul", t.Elem()), x, y)
		}
		var next *ir.Value
		acc := extract(b, op.Arg(2), at...)
		if vector.Kind(op) == "add" && t.Elem().IsFloat() {
			next = sum.Fusable(b.Value(vector.FMA, y.Type(), x, y, acc))
		} else {
			next = arith.Binary(b, vector.Combiner(vector.Kind(op), t.Elem()), acc, arith.Binary(b, vector.Combiner("mul", t.Elem()), x, y))
		}
		if mask != nil {
			return arith.Choose(b, extract(b, mask, at...), next, acc)
		}
		return next
	}
	if t.Rank() == 1 {
		return row(op.Arg(1), op.Arg(0))
	}
	return assemble(b, t, 1, func(at []int64) *ir.Value { return row(extract(b, op.Arg(0), at...), op.Arg(1), at...) })
}

// ReductionToContract returns patterns that make a vector.contract of a sum of products, and fold into it the
// broadcasts and transposes of its factors.
func ReductionToContract() []rewrite.Pattern {
	return append(masked("sum-of-products", func(b *ir.Builder, op *ir.Op, mask *ir.Value) *ir.Value {
		r, terms := reductionOf(op, mask), op.Arg(0).Op()
		if r.kind != "add" || !terms.Is(arith.MulF, arith.MulI) {
			return nil
		}
		r.factors, r.loops = terms.Args(), [][]int{r.loops[0], r.loops[0]}
		return r.contract(b)
	}, vector.MultiDimReduction), masked("fold-into-contraction", foldIntoContraction, vector.Contraction)...)
}

func (r reduction) contract(b *ir.Builder) *ir.Value {
	n := len(r.sizes)
	op := vector.NewContraction(b, r.kind, r.factors[0], r.factors[1], r.acc,
		ir.Projection(n, r.loops[0]...), ir.Projection(n, r.loops[1]...), ir.Projection(n, r.kept...))
	if r.mask != nil {
		op = vector.NewMask(op, r.mask)
	}
	return op.Result(0)
}

func foldIntoContraction(b *ir.Builder, op *ir.Op, mask *ir.Value) *ir.Value {
	r := contractionOf(op, mask)
	for i, v := range r.factors {
		switch from := v.Op(); {
		case from.Is(vector.Transpose):
			loops := slices.Clone(r.loops[i])
			for j, d := range ir.Ints(from.Attr("permutation")) {
				loops[d] = r.loops[i][j]
			}
			r.factors[i], r.loops[i] = from.Arg(0), loops
		case from.Is(vector.Broadcast) && from.Arg(0).Type().Rank() > 0:
			source := from.Arg(0).Type()
			lead := v.Type().Rank() - source.Rank()
			// A loop that is dropped must be a parallel one that the other factor has.
			if !slices.Equal(source.Shape(), v.Type().Shape()[lead:]) || slices.ContainsFunc(r.loops[i][:lead], func(loop int) bool {
				return !slices.Contains(r.loops[1-i], loop) || !slices.Contains(r.kept, loop)
			}) {
				continue
			}
			r.factors[i], r.loops[i] = from.Arg(0), r.loops[i][lead:]
		default:
			continue
		}
		return r.contract(b)
	}
	return nil
}

// foldExtension lets a contraction extend its factors itself.
func foldExtension(_ *ir.Builder, op *ir.Op) bool {
	x, y := op.Arg(0).Op(), op.Arg(1).Op()
	if !x.Is(arith.ExtF, arith.ExtSI) || !y.Is(x.Def) || x.Arg(0).Type().Elem() != y.Arg(0).Type().Elem() {
		return false
	}
	op.SetArgs(x.Arg(0), y.Arg(0), op.Arg(2))
	return true
}
