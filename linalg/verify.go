package linalg

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

func checkStructured(op *ir.Op) error {
	s, _ := AsStructured(op)
	if err := checkDestinations(op, s.Outputs); err != nil {
		return err
	}
	for _, check := range []func() error{s.checkMaps, s.checkBounds, s.checkBody} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func checkDestinations(op *ir.Op, outputs []*ir.Value) error {
	var tensors, memrefs bool
	for _, t := range ir.TypesOf(op.Args()) {
		if t.IsUnranked() {
			return fmt.Errorf("needs ranked operands, not %v", t)
		}
		tensors, memrefs = tensors || t.IsTensor(), memrefs || t.IsMemRef()
	}
	if tensors && memrefs {
		return fmt.Errorf("cannot mix tensors and memrefs")
	}
	for _, v := range outputs {
		if !isIndexed(v.Type()) {
			return fmt.Errorf("needs a tensor or memref for each output, not %v", v.Type())
		}
	}
	if want, got := tensorTypes(outputs), ir.TypesOf(op.Results()); !slices.Equal(want, got) {
		return fmt.Errorf("needs the types of its tensor outputs, %v, as results, not %v", want, got)
	}
	return nil
}

func (s *Structured) checkMaps() error {
	if len(s.Maps) != s.Op.NumArgs() {
		return fmt.Errorf("has %d indexing maps for %d operands", len(s.Maps), s.Op.NumArgs())
	}
	for i, m := range s.Maps {
		rank := 0
		if t := s.Op.Arg(i).Type(); isIndexed(t) {
			rank = t.Rank()
		}
		switch {
		case m.Symbols != 0:
			return fmt.Errorf("cannot have symbols in indexing map %d", i)
		case m.Dims != len(s.Iterators):
			return fmt.Errorf("has %d loops, but indexing map %d has %d dimensions", len(s.Iterators), i, m.Dims)
		case len(m.Results) != rank:
			return fmt.Errorf("has rank %d for operand %d, but its indexing map has %d results", rank, i, len(m.Results))
		}
	}
	for loop := range s.Iterators {
		if operand, _ := s.RangeSource(loop); operand < 0 {
			return fmt.Errorf("has no range for loop d%d: no indexing map has it as a whole result", loop)
		}
	}
	return nil
}

// checkBounds verifies, as far as sizes are static, that every access is inside its operand.
func (s *Structured) checkBounds() error {
	ranges := s.StaticRanges()
	runs := !slices.Contains(ranges, 0)
	for i, m := range s.Maps {
		for j, e := range m.Results {
			size := s.Op.Arg(i).Type().Shape()[j]
			if d, ok := e.AsDim(); ok && size != ir.Dynamic && size != ranges[d] {
				return fmt.Errorf("needs size %d in dimension %d of operand %d, as loop d%d has that range, not %d", ranges[d], j, i, d, size)
			}
			low, high, known := extremes(e, ranges)
			switch {
			case !known || !runs:
			case low < 0:
				return fmt.Errorf("reaches index %d in dimension %d of operand %d", low, j, i)
			case size != ir.Dynamic && high >= size:
				return fmt.Errorf("needs a size of at least %d in dimension %d of operand %d, not %d", high+1, j, i, size)
			}
		}
	}
	return nil
}

// extremes returns two values that e takes: its least and greatest, if it is linear or monotonic.
func extremes(e *ir.AffineExpr, ranges []int64) (low, high int64, known bool) {
	from, to := make([]int64, len(ranges)), make([]int64, len(ranges))
	weights, _, linear := e.Linear(len(ranges))
	for d, n := range ranges {
		switch {
		case !e.UsesDim(d):
		case n == ir.Dynamic:
			return 0, 0, false
		case linear && weights[d] < 0:
			from[d] = n - 1
		default:
			to[d] = n - 1
		}
	}
	x, y := e.Eval(from, nil), e.Eval(to, nil)
	return min(x, y), max(x, y), true
}

func (s *Structured) checkBody() error {
	body := s.Body()
	if body == nil || !body.Last().Is(Yield) {
		return fmt.Errorf("needs a body that ends in linalg.yield")
	}
	if want, got := bodyTypes(s.Operands()), ir.TypesOf(body.Args()); !slices.Equal(want, got) {
		return fmt.Errorf("needs the element types of its operands, %v, as body arguments, not %v", want, got)
	}
	if want, got := bodyTypes(s.Outputs), ir.TypesOf(body.Last().Args()); !slices.Equal(want, got) {
		return body.Last().Errorf("needs the element types of the outputs, %v, not %v", want, got)
	}
	return nil
}
