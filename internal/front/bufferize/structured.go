package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// structured changes a linalg op in place.
func (c *converter) structured(s *linalg.Structured) {
	op, b := s.Op, ir.Before(s.Op)
	for k := range s.Outputs {
		operand := len(s.Inputs) + k
		init := c.tensors[op.Arg(operand)]
		var p *placement
		if overwrites(s, operand) {
			if p = c.finalSlice(b, s, operand); p == nil {
				p = owned(newBufferLike(b, init.buffer))
			}
		} else if p = init; !c.canCompute(s, operand, p) {
			p = c.copyOf(b, init)
		}
		c.place(op.Result(k), p.written())
	}
	c.regions(op)
	for i, v := range s.Operands() {
		if i >= len(s.Inputs) {
			v = op.Result(i - len(s.Inputs))
		}
		if c.isTensor(v) {
			op.SetArg(i, c.buffer(v))
		}
	}
	c.cleanups = append(c.cleanups, func() {
		for op.NumResults() > 0 {
			op.RemoveResult(op.NumResults() - 1)
		}
	})
}

// canCompute reports whether s may write an output at p. An input may be there too
// if each element is read by the one iteration that writes it.
func (c *converter) canCompute(s *linalg.Structured, output int, p *placement) bool {
	loops, projected := s.Maps[output].Projected()
	oneToOne := projected && len(loops) == len(s.Iterators)
	return c.canWrite(p, s.Op, func(i int) bool {
		return i == output || i < len(s.Inputs) && oneToOne && s.Maps[i] == s.Maps[output] && c.buffer(s.Op.Arg(i)) == p.buffer
	})
}

// finalSlice returns the slice into which an output is to be inserted, if s can write there at once.
func (c *converter) finalSlice(b *ir.Builder, s *linalg.Structured, output int) *placement {
	insert := finalInsert(s.Op.Result(output - len(s.Inputs)))
	if insert == nil {
		return nil
	}
	for _, v := range insert.Args()[1:] {
		if def := v.Op(); def != nil && def.Block() == s.Op.Block() && !def.Before(s.Op) {
			return nil
		}
	}
	dest := insert.Arg(1)
	var p *placement
	for _, v := range s.Operands() {
		if q := c.tensors[v]; p == nil && q != nil && q.fills(dest, insert) {
			p = q
		}
	}
	if p == nil {
		p = c.sliceOf(b, dest, insert)
	}
	if !c.canCompute(s, output, p) {
		return nil
	}
	return p
}

// finalInsert returns the op of the same block that inserts v, after any updates, if nothing else uses v.
func finalInsert(v *ir.Value) *ir.Op {
	for use := v.OnlyUse(); use != nil; use = v.OnlyUse() {
		block := use.Op.Block()
		if use.Op.Is(tensor.ParallelInsertSlice) {
			block = use.Op.Parent().Block()
		}
		if block != v.Block() {
			return nil
		}
		if use.Op.Is(tensor.InsertSlice, tensor.ParallelInsertSlice) && use.Index == 0 {
			return use.Op
		}
		s, ok := linalg.AsStructured(use.Op)
		if !ok || !slices.Contains(s.Outputs, v) || overwrites(s, use.Index) {
			return nil
		}
		v = use.Op.Result(use.Index - len(s.Inputs))
	}
	return nil
}
