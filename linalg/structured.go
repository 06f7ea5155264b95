package linalg

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// Iterator says how the iterations of one loop of a structured op relate.
type Iterator uint8

// The kinds of loop.
const (
	// Parallel iterations are independent.
	Parallel Iterator = iota
	// Reduction iterations accumulate into the same elements.
	Reduction
)

func (it Iterator) String() string {
	if it == Reduction {
		return "reduction"
	}
	return "parallel"
}

// Structured describes an op as a loop nest around a scalar body. It is a snapshot: changing it does not change Op.
type Structured struct {
	Op              *ir.Op
	Inputs, Outputs []*ir.Value
	// Maps take the loop indices to the element of each input, then of each output.
	Maps      []*ir.AffineMap
	Iterators []Iterator
}

// indexer is the Info of a structured op's definition. It fills in all but Op.
type indexer func(s *Structured)

// AsStructured describes op if it is a linalg.generic or a named op that stands for one.
func AsStructured(op *ir.Op) (*Structured, bool) {
	if op == nil {
		return nil, false
	}
	index, ok := op.Def.Info.(indexer)
	if !ok {
		return nil, false
	}
	s := &Structured{Op: op}
	index(s)
	return s, true
}

// Operands returns the inputs, then the outputs, in a new slice.
func (s *Structured) Operands() []*ir.Value { return slices.Concat(s.Inputs, s.Outputs) }

// Body returns the block that takes one element of each operand and yields one for each output.
func (s *Structured) Body() *ir.Block { return s.Op.Body(0) }

// Reads reports whether the body uses the element of an operand.
func (s *Structured) Reads(operand int) bool { return !s.Body().Arg(operand).Unused() }

// RangeSource returns an operand and a dimension of it whose size is the trip count of a loop.
// It prefers a static size.
func (s *Structured) RangeSource(loop int) (operand, dim int) {
	operand, dim = -1, -1
	for i, m := range s.Maps {
		for j, e := range m.Results {
			if d, ok := e.AsDim(); !ok || d != loop {
				continue
			}
			if s.Op.Arg(i).Type().Shape()[j] != ir.Dynamic {
				return i, j
			}
			if operand < 0 {
				operand, dim = i, j
			}
		}
	}
	return operand, dim
}

// StaticRanges returns the trip count of each loop, or [ir.Dynamic].
func (s *Structured) StaticRanges() []int64 {
	ranges := make([]int64, len(s.Iterators))
	for loop := range ranges {
		operand, dim := s.RangeSource(loop)
		ranges[loop] = s.Op.Arg(operand).Type().Shape()[dim]
	}
	return ranges
}

// isIndexed tells tensors and memrefs from the operands that the body takes whole.
func isIndexed(t *ir.Type) bool { return t.IsTensor() || t.IsMemRef() }

// bodyTypes returns the type that the body sees of each operand.
func bodyTypes(operands []*ir.Value) []*ir.Type {
	types := ir.TypesOf(operands)
	for i, t := range types {
		if isIndexed(t) {
			types[i] = t.Elem()
		}
	}
	return types
}

// tensorTypes returns the result types of an op with the given outputs.
func tensorTypes(outputs []*ir.Value) []*ir.Type {
	return slices.DeleteFunc(ir.TypesOf(outputs), func(t *ir.Type) bool { return !t.IsTensor() })
}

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
