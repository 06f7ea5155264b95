package linalg

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// maxLanes bounds the code that a strided access becomes.
const maxLanes = 1024

// Vectorization says which vectors [Vectorize] makes.
type Vectorization struct {
	// Width is the most elements in a vector.
	Width int
	// Transfers reads and writes with vector.transfer_read and transfer_write, which need passes of their own on the way
	// to LLVM. Without it a memref takes vector.load and store, and a tensor is accessed element by element.
	Transfers bool
}

// Vectorize replaces each structured op under root whose body is elementwise by loops, one of which
// takes several points at once, in vectors of rank 1. That is the loop along which most operands are
// contiguous. The points that are left over follow in a shorter vector, or for a dynamic size, one by one.
//
//	scf.for %i = 0 to 100 step 4 {
//	  %x = vector.load %a[%i] : memref<100xf32>, vector<4xf32>
//	  vector.store math.exp(%x), %b[%i]
//	}
func Vectorize(root *ir.Op, how Vectorization) error {
	if how.Width < 1 || how.Width > maxLanes {
		return fmt.Errorf("a vector's width must be from 1 to %d, not %d", maxLanes, how.Width)
	}
	return transformEach("linalg-vectorize", root, func(s *Structured) {
		if along := s.vectorLoop(); along >= 0 && s.isElementwise() {
			b := ir.Before(s.Op)
			v := vectorizer{Structured: s, Vectorization: how, along: along, sizes: s.ranges(b), at: make([]linear.Expr, len(s.Iterators))}
			s.Op.ReplaceWith(v.loops(b, 0, s.Outputs)...)
		}
	})
}

// isElementwise reports whether the body means the same on vectors as on scalars.
func (s *Structured) isElementwise() bool {
	isVector := func(v *ir.Value) bool { return !v.Type().IsScalar() }
	for op := range s.Body().Ops() {
		if !op.Has(ir.Elementwise) && !op.Is(Index, Yield, arith.Constant) || slices.ContainsFunc(op.Args(), isVector) {
			return false
		}
	}
	return !slices.ContainsFunc(s.Body().Args(), isVector)
}

// vectorLoop returns the loop to take in vectors, or -1.
func (s *Structured) vectorLoop() int {
	best, most := -1, 0
	for loop, n := range s.StaticRanges() {
		if n == 0 {
			return -1
		}
		if n == 1 || !s.Separates(loop) && (s.movesOutput(loop) || !s.reducesVectors()) {
			continue
		}
		count := 0
		for operand := range s.Maps {
			if s.contiguous(operand, loop) {
				count++
			}
		}
		if count >= most {
			best, most = loop, count
		}
	}
	return best
}

// reducesVectors reports whether a vector.reduction can update each output.
func (s *Structured) reducesVectors() bool {
	for output, out := range s.Outputs {
		if combiner, _ := s.Combiner(output); vector.KindOf(combiner, out.Type().Elem()) == "" {
			return false
		}
	}
	return true
}

// contiguous reports whether the steps of a loop reach neighbours in the memory of an operand.
func (s *Structured) contiguous(operand, loop int) bool {
	t, subscripts := s.Op.Arg(operand).Type(), s.Maps[operand].Results
	last := len(subscripts) - 1
	// A vector of i1 is packed into bits, and an array is not.
	if last < 0 || t.Elem() == ir.I1 || slices.ContainsFunc(subscripts[:last], func(e *ir.AffineExpr) bool { return e.UsesDim(loop) }) {
		return false
	}
	if t.IsMemRef() {
		if strides, _, ok := t.Strides(); !ok || strides[last] != 1 {
			return false
		}
	}
	weights, _, ok := subscripts[last].Linear(len(s.Iterators))
	return ok && weights[loop] == 1
}

// vectorizer builds the loops of one op.
type vectorizer struct {
	*Structured
	Vectorization
	along int
	sizes []*ir.Value
	// at is the point in the first lane, of as many as there are lanes.
	at    []linear.Expr
	lanes int64
}

// loops emits the loops from the given one inwards, and returns the tensors that dests become.
func (v *vectorizer) loops(b *ir.Builder, loop int, dests []*ir.Value) []*ir.Value {
	if loop == len(v.Iterators) {
		return v.point(b, dests)
	}
	zero, size := arith.Idx(b, 0), v.sizes[loop]
	if loop != v.along {
		return v.steps(b, loop, zero, size, 1, dests)
	}
	var split *ir.Value
	width, rest := int64(v.Width), int64(1)
	if n, static := size.ConstantInt(); static {
		split, rest = arith.Idx(b, n-n%width), max(n%width, 1)
	} else {
		split = arith.Binary(b, arith.SubI, size, arith.Binary(b, arith.RemUI, size, arith.Idx(b, width)))
	}
	if results := v.steps(b, loop, zero, split, width, dests); len(results) > 0 {
		dests = results
	}
	return v.steps(b, loop, split, size, rest, dests)
}

// steps emits one loop, unless it is known to run at most once.
func (v *vectorizer) steps(b *ir.Builder, loop int, lo, hi *ir.Value, step int64, dests []*ir.Value) []*ir.Value {
	body := func(b *ir.Builder, iv *ir.Value, dests []*ir.Value) []*ir.Value {
		if v.at[loop] = linear.Of(iv); loop == v.along {
			v.lanes = step
		}
		return v.loops(b, loop+1, dests)
	}
	switch length := linear.Of(hi).Sub(linear.Of(lo)); {
	case length.Is(0):
		return dests[:v.Op.NumResults()]
	case length.Is(step):
		return body(b, lo, dests)
	}
	return forEach(b, lo, hi, arith.Idx(b, step), dests, body).Results()
}

// point emits the body for all lanes. What is the same in each stays a scalar for as long as it can.
func (v *vectorizer) point(b *ir.Builder, dests []*ir.Value) (results []*ir.Value) {
	body, values := v.Body(), ir.Mapping{}
	reduces := !v.Separates(v.along)
	for i, operand := range slices.Concat(v.Inputs, dests) {
		if v.Reads(i) {
			values[body.Arg(i)] = v.read(b, i, operand)
		}
	}
	for op := body.First(); op != body.Last(); op = op.Next() {
		if op.Is(Index) {
			values[op.Result(0)] = v.index(b, int(op.IntAttr("dim")))
		} else {
			v.widen(b, op, values, reduces)
		}
	}
	for i, dest := range dests {
		if written := v.write(b, len(v.Inputs)+i, values.Get(body.Last().Arg(i)), dest); written != nil {
			results = append(results, written)
		}
	}
	return results
}

// widen emits op on the values that stand for its operands.
func (v *vectorizer) widen(b *ir.Builder, op *ir.Op, values ir.Mapping, reduces bool) {
	if output := slices.IndexFunc(v.Body().Last().Args(), func(y *ir.Value) bool { return y.Op() == op }); reduces && output >= 0 {
		combiner, term := v.Combiner(output)
		sum := values[v.Body().Arg(len(v.Inputs)+output)]
		values[op.Result(0)] = vector.NewReduction(b, vector.KindOf(combiner, sum.Type()), v.spread(b, values.Get(term)), sum)
		return
	}
	args := values.GetAll(op.Args())
	wide := slices.ContainsFunc(args, func(x *ir.Value) bool { return x.Type().IsVector() })
	// MLIR's way to LLVM computes a vector's expm1 as exp(x) - 1, which cancels near zero. Scalars can go to libm.
	if wide && op.Is(math.ExpM1) {
		values[op.Result(0)] = v.gather(b, func(lane int64) *ir.Value {
			return b.Clone(op, ir.Mapping{op.Arg(0): vector.NewExtract(b, args[0], int(lane))}).Result(0)
		})
		return
	}
	for i := 0; wide && i < len(args); i++ {
		args[i] = v.spread(b, args[i])
	}
	copied := b.Clone(op, values)
	copied.SetArgs(args...)
	for i := 0; wide && i < copied.NumResults(); i++ {
		copied.Result(i).SetType(ir.VectorType(op.Result(i).Type(), v.lanes))
	}
}

// spread returns x as a vector.
func (v *vectorizer) spread(b *ir.Builder, x *ir.Value) *ir.Value {
	if x.Type().IsVector() {
		return x
	}
	return b.Value(vector.Broadcast, ir.VectorType(x.Type(), v.lanes), x)
}

func (v *vectorizer) index(b *ir.Builder, loop int) *ir.Value {
	if loop != v.along {
		return v.at[loop].Emit(b)
	}
	return v.gather(b, func(lane int64) *ir.Value { return v.at[loop].Plus(lane).Emit(b) })
}

func (v *vectorizer) gather(b *ir.Builder, element func(lane int64) *ir.Value) *ir.Value {
	elements := make([]*ir.Value, v.lanes)
	for lane := range v.lanes {
		elements[lane] = element(lane)
	}
	return vector.NewFromElements(b, elements...)
}

func (v *vectorizer) subscripts(b *ir.Builder, operand int, lane int64) []*ir.Value {
	at := slices.Clone(v.at)
	at[v.along] = at[v.along].Plus(lane)
	return linear.EmitAll(b, linear.AffineAll(b, v.Maps[operand], at))
}

func (v *vectorizer) read(b *ir.Builder, operand int, from *ir.Value) *ir.Value {
	element := func(lane int64) *ir.Value {
		if from.Type().IsTensor() {
			return tensor.NewExtract(b, from, v.subscripts(b, operand, lane)...)
		}
		return memref.NewLoad(b, from, v.subscripts(b, operand, lane)...)
	}
	switch {
	case !isIndexed(from.Type()):
		return from
	case !v.Maps[operand].UsesDim(v.along):
		return element(0)
	case v.contiguous(operand, v.along) && v.Transfers:
		return vector.NewTransferRead(b, v.lanes, from, v.subscripts(b, operand, 0))
	case v.contiguous(operand, v.along) && from.Type().IsMemRef():
		return vector.NewLoad(b, ir.VectorType(from.Type().Elem(), v.lanes), from, v.subscripts(b, operand, 0)...)
	}
	return v.gather(b, element)
}

// write returns the new value of dest if that is a tensor.
func (v *vectorizer) write(b *ir.Builder, operand int, value, dest *ir.Value) (written *ir.Value) {
	element := func(value *ir.Value, lane int64) {
		if at := v.subscripts(b, operand, lane); dest.Type().IsTensor() {
			dest = tensor.NewInsert(b, value, dest, at...)
			written = dest
		} else {
			memref.NewStore(b, value, dest, at...)
		}
	}
	switch {
	case !v.Maps[operand].UsesDim(v.along):
		element(value, 0)
	case v.contiguous(operand, v.along) && v.Transfers:
		return vector.NewTransferWrite(b, v.spread(b, value), dest, v.subscripts(b, operand, 0))
	case v.contiguous(operand, v.along) && dest.Type().IsMemRef():
		vector.NewStore(b, v.spread(b, value), dest, v.subscripts(b, operand, 0)...)
	default:
		value = v.spread(b, value)
		for lane := range v.lanes {
			element(vector.NewExtract(b, value, int(lane)), lane)
		}
	}
	return written
}
