package structured

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// maxUnrolled bounds the copies of a body that one op becomes.
const maxUnrolled = 1024

// vectorizing are the choices that a script has.
type vectorizing struct {
	// shape has the lanes of each loop. If it is empty, the ranges must be numbers.
	shape []int64
	// exact promises that dynamic ranges fill their lanes.
	exact bool
	// contracts makes a vector.contract of a sum of products, and mixed leaves the widening of its factors to it.
	contracts, mixed bool
}

// vectorizer computes all points of a structured op at once, in vectors with a dimension for each loop.
// Loops over a window, and reductions that must keep their order, are unrolled instead.
type vectorizer struct {
	*linalg.Structured
	vectorizing
	b *ir.Builder
	// all has the lanes of each loop, and wide lists the loops that are dimensions of the vectors.
	all            lanes
	wide, unrolled []int
	// at has the current index of each unrolled loop.
	at []int64
	// values has a vector for each value of the body, or a scalar if it is the same in all lanes.
	values ir.Mapping
}

func vectorizeStructured(op *linalg.Structured, how vectorizing) error {
	if err := op.Reorderable(); err != nil {
		return err
	}
	if slices.ContainsFunc(op.Body().Args(), func(v *ir.Value) bool { return !v.Type().IsScalar() }) {
		return errors.New("its elements are not integers or floats")
	}
	dests := slices.Clone(op.Outputs)
	err := attempt(op.Op, func(b *ir.Builder) error {
		v := &vectorizer{Structured: op, vectorizing: how, b: b, at: make([]int64, op.Loops())}
		if err := v.plan(); err != nil {
			return err
		}
		return v.run(dests)
	})
	if err == nil {
		op.Op.ReplaceWith(dests[:op.Op.NumResults()]...)
	}
	return err
}

func (v *vectorizer) plan() (err error) {
	sizes := make([]shaped.Mixed, v.Loops())
	for loop := range sizes {
		if sizes[loop] = v.Range(v.b, loop); v.exact && sizes[loop].Value != nil && entry(v.shape, loop) > 0 {
			cf.NewAssert(v.b, arith.Compare(v.b, arith.EQ, sizes[loop].Value, arith.Idx(v.b, v.shape[loop])), "a size differs from that of its vector")
			sizes[loop] = shaped.Static(v.shape[loop])
		}
	}
	if v.all, err = fit(v.b, sizes, v.shape); err != nil {
		return err
	}
	ordered, copies := keepsOrder(v.Structured), int64(1)
	for loop, size := range sizes {
		window := size.Value == nil && slices.ContainsFunc(v.Maps, func(m *ir.AffineMap) bool { return slides(m, loop) })
		switch {
		case v.Separates(loop) || !ordered && !window:
			v.wide = append(v.wide, loop)
		case size.Static <= 0 || size.Static > maxUnrolled/copies:
			return fmt.Errorf("loop %d has to be unrolled, but its range is dynamic or too long", loop)
		default:
			v.unrolled, copies = append(v.unrolled, loop), copies*size.Static
		}
	}
	return nil
}

// keepsOrder reports whether op reduces an output in a way that vectors have no kind for.
func keepsOrder(op *linalg.Structured) bool {
	for i, m := range op.Maps[len(op.Inputs):] {
		combiner, _ := op.Combiner(i)
		reduced := slices.ContainsFunc(perm.UpTo(op.Loops()), func(loop int) bool { return bareDims(m, loop) == nil })
		if reduced && vector.KindOf(combiner, op.Outputs[i].Type().Elem()) == "" {
			return true
		}
	}
	return false
}

// slides reports whether a subscript of m has loop and another one.
func slides(m *ir.AffineMap, loop int) bool {
	return slices.ContainsFunc(m.Results, func(e *ir.AffineExpr) bool {
		return e.UsesDim(loop) && slices.ContainsFunc(perm.UpTo(m.Dims), func(other int) bool { return other != loop && e.UsesDim(other) })
	})
}

// next goes to the following point of the unrolled loops, and reports whether there is one.
func (v *vectorizer) next() bool {
	for _, loop := range slices.Backward(v.unrolled) {
		if v.at[loop]++; v.at[loop] < v.all.sizes[loop].Static {
			return true
		}
		v.at[loop] = 0
	}
	return false
}

// loopsOf returns the wide loops along which an operand moves.
func (v *vectorizer) loopsOf(operand int) []int {
	return slices.DeleteFunc(slices.Clone(v.wide), func(loop int) bool { return !v.Maps[operand].UsesDim(loop) })
}

// run turns dests into the arrays that hold the outputs. An output stays in a vector for as long as the unrolled loops do not move it.
func (v *vectorizer) run(dests []*ir.Value) error {
	sums := make([]*ir.Value, len(dests))
	for more := true; more; {
		places := make([]access, len(dests))
		for i, dest := range dests {
			operand := len(v.Inputs) + i
			if places[i] = v.operand(operand); places[i] == nil || places[i].strided() {
				return fmt.Errorf("it writes through the map %v", v.Maps[operand])
			}
			if sums[i] == nil && v.Reads(operand) {
				sums[i] = v.load(dest, places[i], v.loopsOf(operand))
			}
		}
		if err := v.point(sums); err != nil {
			return err
		}
		more = v.next()
		for i, dest := range dests {
			if operand := len(v.Inputs) + i; !more || slices.ContainsFunc(v.unrolled, v.Maps[operand].UsesDim) {
				dests[i], sums[i] = v.store(sums[i], dest, places[i], v.loopsOf(operand)), nil
			}
		}
	}
	return nil
}

// point updates sums for the current point of the unrolled loops.
func (v *vectorizer) point(sums []*ir.Value) error {
	if v.contract(sums) {
		return nil
	}
	body := v.Body()
	v.values = ir.Mapping{}
	for i, in := range v.Inputs {
		var err error
		if v.values[body.Arg(i)] = in; !in.Type().IsScalar() && v.Reads(i) {
			v.values[body.Arg(i)], err = v.input(i)
		}
		if err != nil {
			return err
		}
	}
	v.values.SetAll(body.Args()[len(v.Inputs):], sums)
	yielded := body.Last().Args()
	for op := body.First(); op != body.Last(); op = op.Next() {
		i := slices.IndexFunc(yielded, func(y *ir.Value) bool { return y.Op() == op })
		if i >= 0 && len(v.loopsOf(len(v.Inputs)+i)) < len(v.wide) {
			v.values[op.Result(0)] = v.reduce(i, sums[i])
		} else if err := v.widen(op); err != nil {
			return err
		}
	}
	copy(sums, v.values.GetAll(yielded))
	return nil
}

func (v *vectorizer) reduce(output int, sum *ir.Value) *ir.Value {
	var dims []int64
	for dim, loop := range v.wide {
		if !v.Maps[len(v.Inputs)+output].UsesDim(loop) {
			dims = append(dims, int64(dim))
		}
	}
	combiner, term := v.Combiner(output)
	op := v.b.New(vector.MultiDimReduction, []*ir.Type{sum.Type()}, v.spread(v.values.Get(term), v.wide), sum)
	op.SetAttr("kind", vector.KindAttr(vector.KindOf(combiner, term.Type()))).SetAttr("reduction_dims", ir.Array(ir.I64, dims...))
	return v.all.only(v.wide).masked(op)
}

// widen emits an op of the body on what stands for its operands.
func (v *vectorizer) widen(op *ir.Op) (err error) {
	args := v.values.GetAll(op.Args())
	wide := slices.ContainsFunc(ir.TypesOf(args), (*ir.Type).IsVector)
	switch {
	case slices.ContainsFunc(ir.TypesOf(slices.Concat(op.Args(), op.Results())), (*ir.Type).IsVector) || len(op.Regions()) > 0:
		return fmt.Errorf("its body has a %s", op.Name())
	case op.Is(linalg.Index):
		v.values[op.Result(0)] = v.index(int(op.IntAttr("dim")))
	case op.Is(tensor.Extract, memref.Load):
		v.values[op.Result(0)], err = v.lookUp(op)
	case !wide && op.Effects() == ir.Pure:
		v.b.Clone(op, v.values)
	case op.Is(affine.Apply):
		applied := affine.Applied(op)
		v.values[op.Result(0)] = v.evaluate(applied.Exprs[0], func(e *ir.AffineExpr) *ir.Value {
			if e.Kind == ir.AffineSymbol {
				return args[len(applied.Dims)+int(e.N)]
			}
			return args[e.N]
		})
	case !op.Has(ir.Elementwise) || slices.ContainsFunc(op.Results(), func(r *ir.Value) bool { return !r.Type().IsScalar() }):
		return fmt.Errorf("its body has a %s", op.Name())
	default:
		all := v.all.only(v.wide)
		for i := range args {
			args[i] = v.spread(args[i], v.wide)
		}
		if !speculatable(op) && !all.full() {
			args[1] = arith.Choose(v.b, all.mask(v.b), args[1], arith.Int(v.b, args[1].Type(), 1))
		}
		copied := v.b.Clone(op, v.values)
		copied.SetArgs(args...)
		for _, result := range copied.Results() {
			result.SetType(all.of(result.Type()))
		}
	}
	return err
}

// spread returns x as a vector along loops, if there are any.
func (v *vectorizer) spread(x *ir.Value, loops []int) *ir.Value {
	if x.Type().IsVector() || len(loops) == 0 {
		return x
	}
	return v.b.Value(vector.Broadcast, v.all.only(loops).of(x.Type()), x)
}

func (v *vectorizer) index(loop int) *ir.Value {
	dim := slices.Index(v.wide, loop)
	if dim < 0 {
		return arith.Idx(v.b, v.at[loop])
	}
	shape := slices.Repeat([]int64{1}, len(v.wide)-dim)
	shape[0] = v.all.shape[loop]
	steps := v.b.Value(vector.Step, ir.VectorType(ir.Index, shape[0]))
	if len(shape) > 1 {
		steps = v.b.Value(vector.ShapeCast, ir.VectorType(ir.Index, shape...), steps)
	}
	if len(v.wide) == 1 {
		return steps
	}
	return v.b.Value(vector.Broadcast, v.all.only(v.wide).of(ir.Index), steps)
}

// evaluate computes an affine expression in every lane. leaf gives its dimensions and symbols.
func (v *vectorizer) evaluate(e *ir.AffineExpr, leaf func(e *ir.AffineExpr) *ir.Value) *ir.Value {
	switch e.Kind {
	case ir.AffineConst:
		return v.spread(linear.Const(e.N).Emit(v.b), v.wide)
	case ir.AffineDim, ir.AffineSymbol:
		return v.spread(leaf(e), v.wide)
	}
	x, y := v.evaluate(e.L, leaf), v.evaluate(e.R, leaf)
	if e.Kind == ir.AffineMod {
		return arith.Binary(v.b, arith.SubI, x, arith.Binary(v.b, arith.MulI, arith.Binary(v.b, arith.FloorDivSI, x, y), y))
	}
	defs := map[ir.AffineKind]*ir.OpDef{ir.AffineAdd: arith.AddI, ir.AffineMul: arith.MulI, ir.AffineFloorDiv: arith.FloorDivSI, ir.AffineCeilDiv: arith.CeilDivSI}
	return arith.Binary(v.b, defs[e.Kind], x, y)
}
