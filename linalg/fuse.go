package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// RepeatAttr lets fusion copy a generic into readers that take each of its elements several times.
const RepeatAttr = "spvgen.repeat"

const maxRepeatedOps = 8 * maxFusedOps

// FuseElementwise folds generics on tensors that have only parallel loops into the generics that read them,
// wherever that repeats no work but the widening of narrow factors. It also gives each op that accumulates onto a fill or a broadcast
// a copy of its own, just before it, so that the two can become one kernel.
func FuseElementwise(root *ir.Op) {
	rewrite.Apply(root,
		rewrite.On(Generic, "forget-unread-init", forgetUnreadInit),
		rewrite.On(Generic, "fuse-producers", fuseProducers),
		rewrite.On(Generic, "split-depth", splitDepth),
		rewrite.On(tensor.Extract, "decode-element", decodeElement),
		rewrite.On(Generic, "sink-init", sinkInit))
}

// forgetUnreadInit cuts the false dependence on a tensor that an op only overwrites.
func forgetUnreadInit(b *ir.Builder, op *ir.Op) (changed bool) {
	s, _ := AsStructured(op)
	for i, out := range s.Outputs {
		operand := len(s.Inputs) + i
		if out.DefinedBy(Generic) == nil || s.Reads(operand) || !s.coversOutput(operand) {
			continue
		}
		_, dynamic := shaped.Split(tensor.Sizes(b, out))
		op.SetArg(operand, tensor.NewEmpty(b, out.Type(), dynamic...))
		changed = true
	}
	return changed
}

// coversOutput reports whether the loops and the elements of an output correspond one to one.
func (s *Structured) coversOutput(operand int) bool {
	dims, ok := s.Maps[operand].Projected()
	return ok && len(dims) == len(s.Iterators) && !slices.Contains(s.Iterators, Reduction)
}

// producerOf returns the generic that computes v if its body can stand for any one element of v.
func producerOf(v *ir.Value) *Structured {
	p, ok := AsStructured(v.DefinedBy(Generic))
	if !ok || len(p.Outputs) != 1 || !p.coversOutput(len(p.Inputs)) || p.Op.Effects() != ir.Pure {
		return nil
	}
	return p
}

func sinkInit(b *ir.Builder, op *ir.Op) (changed bool) {
	s, _ := AsStructured(op)
	for i, out := range s.Outputs {
		operand, p := len(s.Inputs)+i, producerOf(out)
		if p == nil || !s.Reads(operand) || p.Kind() > KindCopy {
			continue
		}
		if out.OnlyUse() == nil || p.Op.Block() != op.Block() {
			op.SetArg(operand, b.Clone(p.Op, ir.Mapping{}).Result(0))
			changed = true
		} else {
			b.Insert(p.Op)
		}
	}
	return changed
}

// maxFusedOperands keeps a kernel within the buffers that devices allow, and fusion linear in time.
const maxFusedOperands = 12

// maxFusedOps bounds the body that is copied at each step of a long chain.
const maxFusedOps = 128

// maxMapTerms bounds a subscript, which may double with each permutation that is folded into it.
const maxMapTerms = 64

// fuseProducers folds into op all that it can. That may leave a producer with one reader less, so those are tried again at once:
// a chain in which each op reads the two before it can only be fused from its end.
func fuseProducers(_ *ir.Builder, op *ir.Op) (changed bool) {
	for work := []*ir.Op{op}; len(work) > 0; {
		op, work = work[len(work)-1], work[:len(work)-1]
		if !op.Is(Generic) || op.Block() == nil {
			continue
		}
		fused := fuseProducer(op)
		if fused == nil {
			continue
		}
		for _, v := range fused.Group("inputs") {
			work = append(work, v.Op())
		}
		work, changed = append(work, fused), true
	}
	return changed
}

// fuseProducer folds one producer into op, and returns the op that replaces it, or nil.
func fuseProducer(op *ir.Op) *ir.Op {
	c, _ := AsStructured(op)
	for i, in := range c.Inputs {
		if p := producerOf(in); p != nil && worthFusing(p, c, i) {
			if fused := fuse(ir.Before(op), p, c, i); fused != nil {
				return fused
			}
		}
	}
	return nil
}

func countOps(root *ir.Op) (n int) {
	for range root.Walk() {
		n++
	}
	return n
}

func countTerms(e *ir.AffineExpr) int {
	if e.L == nil {
		return 1
	}
	return countTerms(e.L) + countTerms(e.R)
}

func worthFusing(p, c *Structured, operand int) bool {
	kind := p.Kind()
	switch {
	case !c.Reads(operand):
		return false
	case kind == KindFill:
		return true
	case p.Op.Block() != c.Op.Block() || p.Op.NumArgs()+c.Op.NumArgs() > maxFusedOperands:
		return false
	case p.Op.Attr(RepeatAttr) != nil: // it may not have a kernel of its own
		return countOps(p.Op)+countOps(c.Op) <= maxRepeatedOps
	case kind == KindCopy, p.decodesFor(c), p.widens() && c.Kind() <= KindReduction:
		return true
	}
	for use := range p.Op.Result(0).Uses() {
		if use.Op != c.Op || use.Index >= len(c.Inputs) || c.Maps[use.Index] != c.Maps[operand] {
			return false
		}
	}
	// Each element must be read once, or its computation would be repeated.
	dims, ok := c.Maps[operand].Projected()
	for loop, n := range c.StaticRanges() {
		ok = ok && (n == 1 || slices.Contains(dims, loop))
	}
	return ok && countOps(p.Op) <= maxFusedOps && countOps(c.Op) <= 2*maxFusedOps
}

// operandList collects inputs, each with its map, once.
type operandList struct {
	values []*ir.Value
	maps   []*ir.AffineMap
}

func (l *operandList) add(v *ir.Value, m *ir.AffineMap) int {
	for i := range l.values {
		if l.values[i] == v && l.maps[i] == m {
			return i
		}
	}
	l.values, l.maps = append(l.values, v), append(l.maps, m)
	return len(l.values) - 1
}

// fuse replaces c by a generic that computes its input in place of reading it from p, and returns that, or nil.
func fuse(b *ir.Builder, p, c *Structured, operand int) *ir.Op {
	// toProducer gives p's loops in terms of c's.
	order, _ := p.Maps[len(p.Inputs)].Projected()
	loops := make([]*ir.AffineExpr, len(order))
	for d, loop := range order {
		loops[loop] = c.Maps[operand].Results[d]
	}
	toProducer := ir.Map(len(c.Iterators), 0, loops...)

	var ins operandList
	fromP, fromC := slices.Repeat([]int{-1}, p.Op.NumArgs()), slices.Repeat([]int{-1}, len(c.Inputs))
	for i, v := range c.Inputs {
		if v != c.Inputs[operand] || c.Maps[i] != c.Maps[operand] {
			fromC[i] = ins.add(v, c.Maps[i])
		}
	}
	for i, v := range p.Operands() {
		if !p.Reads(i) {
			continue
		}
		composed := p.Maps[i].Compose(toProducer)
		if gainsRange(p.Maps[i], composed) || slices.ContainsFunc(composed.Results, func(e *ir.AffineExpr) bool { return countTerms(e) > maxMapTerms }) {
			return nil
		}
		fromP[i] = ins.add(v, composed)
	}
	if !definesLoops(len(c.Iterators), slices.Concat(ins.maps, c.Maps[len(c.Inputs):])) {
		// An empty tensor of the same shape still gives the loops their ranges.
		if p.Outputs[0].DefinedBy(tensor.Empty) == nil {
			return nil
		}
		ins.add(p.Outputs[0], c.Maps[operand])
	}

	maps := slices.Concat(ins.maps, c.Maps[len(c.Inputs):])
	fused := NewGeneric(b, ins.values, c.Outputs, maps, c.Iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		pick := func(from []int, absent *ir.Value) []*ir.Value {
			picked := slices.Repeat([]*ir.Value{absent}, len(from))
			for i, position := range from {
				if position >= 0 {
					picked[i] = args[position]
				}
			}
			return picked
		}
		element := p.Inline(b, pick(fromP, nil), func(loop int) *ir.Value { return indexAt(b, loops[loop], len(c.Iterators)) })[0]
		own := append(pick(fromC, element), args[len(ins.values):]...)
		return c.Inline(b, own, func(loop int) *ir.Value { return NewIndex(b, loop) })
	})
	c.Op.ReplaceWith(fused.Results()...)
	if p.Op.Unused() {
		p.Op.Erase()
	}
	return fused
}

// gainsRange reports whether composing m with another map has left a bare loop where there was a sum, as in (i + j) with j = 0.
// That would claim that the loop spans the dimension, which may be longer.
func gainsRange(m, composed *ir.AffineMap) bool {
	for i, e := range composed.Results {
		_, was := m.Results[i].AsDim()
		if _, is := e.AsDim(); is && !was {
			return true
		}
	}
	return false
}

func indexAt(b *ir.Builder, e *ir.AffineExpr, loops int) *ir.Value {
	indices := make([]linear.Expr, loops)
	for loop := range indices {
		if e.UsesDim(loop) {
			indices[loop] = linear.Atom(NewIndex(b, loop))
		}
	}
	return linear.Affine(b, e, indices, nil).Emit(b)
}

// definesLoops reports whether every loop is a whole result of some map, and so has a range.
func definesLoops(loops int, maps []*ir.AffineMap) bool {
	defined := make([]bool, loops)
	for _, m := range maps {
		for _, e := range m.Results {
			if d, ok := e.AsDim(); ok {
				defined[d] = true
			}
		}
	}
	return !slices.Contains(defined, false)
}
