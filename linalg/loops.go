package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/linear"
	"github.com/spvgen/spvgen/internal/view"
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
	for op := range root.WalkPost() {
		if s, ok := AsStructured(op); ok && op.NumResults() == 0 {
			lowerToLoops(s, views)
			op.Erase()
		}
	}
}

// nest builds the loops of one op.
type nest struct {
	*Structured
	sizes, at  []*ir.Value
	sequential []int
	// carry is set if the sequential loops all update the same output elements, which nothing else touches.
	carry bool
}

func lowerToLoops(s *Structured, views *view.Cache) {
	b := ir.Before(s.Op)
	n := &nest{Structured: s, sizes: s.ranges(b), at: make([]*ir.Value, len(s.Iterators))}
	independent := !s.readsOwnOutput(views)
	var parallel []int
	var lo, hi, step []*ir.Value
	for loop := range s.Iterators {
		if independent && s.separates(loop) {
			parallel = append(parallel, loop)
			lo, hi, step = append(lo, arith.Idx(b, 0)), append(hi, n.sizes[loop]), append(step, arith.Idx(b, 1))
		} else {
			n.sequential = append(n.sequential, loop)
		}
	}
	n.carry = independent && !slices.ContainsFunc(n.sequential, s.movesOutput)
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
	return memref.NewLoad(b, v, n.subscripts(b, operand)...)
}

func (n *nest) store(b *ir.Builder, values []*ir.Value) {
	for i, out := range n.Outputs {
		memref.NewStore(b, values[i], out, n.subscripts(b, len(n.Inputs)+i)...)
	}
}

// Inline emits the body for one point and returns what it yields. args are the operands' elements, of which those
// that the body does not read may be nil. index gives the value for each linalg.index.
func (s *Structured) Inline(b *ir.Builder, args []*ir.Value, index func(loop int) *ir.Value) []*ir.Value {
	body, m := s.Body(), ir.Mapping{}
	m.SetAll(body.Args(), args)
	for op := body.First(); op != body.Last(); op = op.Next() {
		if op.Is(Index) {
			m[op.Result(0)] = index(int(op.IntAttr("dim")))
			continue
		}
		c := b.Clone(op, m)
		if len(c.Regions()) == 0 || c.Def.Dialect() == "linalg" {
			continue
		}
		for _, nested := range ownIndices(c) {
			// What index emits must come before the copy that uses it.
			v := index(int(nested.IntAttr("dim")))
			nested.ReplaceWith(v)
			b.Insert(c)
		}
	}
	return m.GetAll(body.Last().Args())
}

// ownIndices returns the linalg.index ops under root that belong to no structured op below it.
func ownIndices(root *ir.Op) (indices []*ir.Op) {
	for op := range root.Walk() {
		if !op.Is(Index) {
			continue
		}
		owner := op.Parent()
		for owner != root && owner.Def.Dialect() != "linalg" {
			owner = owner.Parent()
		}
		if owner == root {
			indices = append(indices, op)
		}
	}
	return indices
}
