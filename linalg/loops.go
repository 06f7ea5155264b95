package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// LowerToParallelLoops turns each structured op on memrefs into an scf.parallel over the loops that can run at
// once, around an scf.for for each of the others. Where it can, it carries the outputs in values:
//
//	scf.parallel (%i, %j) {
//	  %init = memref.load %c[%i, %j]
//	  %sum = scf.for %k iter_args(%acc = %init) { ... }
//	  memref.store %sum, %c[%i, %j]
//	}
func LowerToParallelLoops(root *ir.Op) {
	views := view.NewCache()
	lowerEach(root, func(n *nest, b *ir.Builder) { n.parallel(b, views) })
}

// LowerToLoops turns each structured op on memrefs into an scf.for for each of its loops, in their order.
func LowerToLoops(root *ir.Op) {
	lowerEach(root, (*nest).inOrder)
}

// LowerToAffineLoops is [LowerToLoops] with affine.for, affine.load and affine.store.
// An op whose sizes are not valid affine symbols gets scf.for all the same.
func LowerToAffineLoops(root *ir.Op) {
	lowerEach(root, func(n *nest, b *ir.Builder) {
		n.affine = n.hasSymbolicRanges()
		n.inOrder(b)
	})
}

func lowerEach(root *ir.Op, lower func(n *nest, b *ir.Builder)) {
	for op := range root.WalkPost() {
		if s, ok := AsStructured(op); ok && op.NumResults() == 0 {
			s.lower(lower)
		}
	}
}

func (s *Structured) lower(lower func(n *nest, b *ir.Builder)) *nest {
	b := ir.Before(s.Op)
	n := &nest{Structured: s, sizes: s.ranges(b), at: make([]*ir.Value, len(s.Iterators))}
	lower(n, b)
	s.Op.Erase()
	return n
}

// ToLoops is [LowerToLoops] for one op on memrefs. It returns the loops, the outermost first.
func (s *Structured) ToLoops() (loops []*ir.Op) {
	for _, iv := range s.lower((*nest).inOrder).at {
		loops = append(loops, iv.Block().Parent())
	}
	return loops
}

// hasSymbolicRanges reports whether each dynamic range is the size of a value at the top level of a function.
func (s *Structured) hasSymbolicRanges() bool {
	for loop, n := range s.StaticRanges() {
		operand, _ := s.RangeSource(loop)
		if n == ir.Dynamic && !s.Op.Arg(operand).Block().Parent().Is(funcs.Func) {
			return false
		}
	}
	return true
}

// nest builds the loops of one op.
type nest struct {
	*Structured
	sizes, at  []*ir.Value
	sequential []int
	// carry is set if the sequential loops all update the same output elements, which nothing else touches.
	carry bool
	// affine chooses the loops and accesses of the affine dialect.
	affine bool
}

func (n *nest) inOrder(b *ir.Builder) {
	for loop := range n.Iterators {
		n.sequential = append(n.sequential, loop)
	}
	n.inner(b)
}

func (n *nest) parallel(b *ir.Builder, views *view.Cache) {
	independent := !n.readsOwnOutput(views)
	var parallel []int
	var lo, hi, step []*ir.Value
	for loop := range n.Iterators {
		if independent && n.Separates(loop) {
			parallel = append(parallel, loop)
			lo, hi, step = append(lo, arith.Idx(b, 0)), append(hi, n.sizes[loop]), append(step, arith.Idx(b, 1))
		} else {
			n.sequential = append(n.sequential, loop)
		}
	}
	n.carry = independent && !slices.ContainsFunc(n.sequential, n.movesOutput)
	if len(parallel) == 0 {
		n.inner(b)
		return
	}
	scf.NewParallel(b, lo, hi, step, func(b *ir.Builder, ivs []*ir.Value) {
		for i, loop := range parallel {
			n.at[loop] = ivs[i]
		}
		n.inner(b)
	})
}

func (n *nest) inner(b *ir.Builder) {
	if !n.carry || len(n.sequential) == 0 {
		n.carry = false
		n.loops(b, n.sequential, nil)
		return
	}
	inits := make([]*ir.Value, len(n.Outputs))
	for i := range inits {
		inits[i] = n.load(b, len(n.Inputs)+i)
	}
	n.store(b, n.loops(b, n.sequential, inits))
}

func (n *nest) loops(b *ir.Builder, loops []int, carried []*ir.Value) []*ir.Value {
	if len(loops) > 0 && n.affine {
		affine.NewFor(b, n.sizes[loops[0]], func(b *ir.Builder, iv *ir.Value) {
			n.at[loops[0]] = iv
			n.loops(b, loops[1:], nil)
		})
		return nil
	}
	if len(loops) > 0 {
		return scf.NewFor(b, arith.Idx(b, 0), n.sizes[loops[0]], arith.Idx(b, 1), carried,
			func(b *ir.Builder, iv *ir.Value, carried []*ir.Value) []*ir.Value {
				n.at[loops[0]] = iv
				return n.loops(b, loops[1:], carried)
			}).Results()
	}
	args := make([]*ir.Value, n.Op.NumArgs())
	copy(args[len(n.Inputs):], carried)
	for i := range args {
		if args[i] == nil && n.Reads(i) {
			args[i] = n.load(b, i)
		}
	}
	results := n.Inline(b, args, func(loop int) *ir.Value { return n.at[loop] })
	if n.carry {
		return results
	}
	n.store(b, results)
	return nil
}

func (n *nest) subscripts(b *ir.Builder, operand int) []*ir.Value {
	at := make([]linear.Expr, len(n.at))
	for loop, iv := range n.at {
		if n.Maps[operand].UsesDim(loop) {
			at[loop] = linear.Atom(iv)
		}
	}
	return linear.EmitAll(b, linear.AffineAll(b, n.Maps[operand], at))
}

func (n *nest) load(b *ir.Builder, operand int) *ir.Value {
	v := n.Op.Arg(operand)
	if !v.Type().IsMemRef() {
		return v
	}
	if n.affine {
		return affine.NewLoad(b, v, n.Maps[operand], n.at)
	}
	return memref.NewLoad(b, v, n.subscripts(b, operand)...)
}

func (n *nest) store(b *ir.Builder, values []*ir.Value) {
	for i, out := range n.Outputs {
		if operand := len(n.Inputs) + i; n.affine {
			affine.NewStore(b, values[i], out, n.Maps[operand], n.at)
		} else {
			memref.NewStore(b, values[i], out, n.subscripts(b, operand)...)
		}
	}
}
