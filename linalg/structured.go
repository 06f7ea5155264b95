package linalg

import (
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
