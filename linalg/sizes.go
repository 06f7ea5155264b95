package linalg

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// ranges returns the trip count of each loop.
func (s *Structured) ranges(b *ir.Builder) []*ir.Value {
	sizes := make([]*ir.Value, len(s.Iterators))
	for loop := range sizes {
		operand, dim := s.RangeSource(loop)
		sizes[loop] = shaped.SizeOf(b, s.Op.Arg(operand), dim)
	}
	return sizes
}

// AssertSizes puts before each structured op the checks of its dynamic sizes that the verifier makes of static ones.
func AssertSizes(root *ir.Op) {
	for op := range root.Walk() {
		s, ok := AsStructured(op)
		if ok && slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return !v.Type().IsStatic() }) {
			s.assertSizes(ir.Before(op))
		}
	}
}

func (s *Structured) assertSizes(b *ir.Builder) {
	ranges := s.ranges(b)
	for i, m := range s.Maps {
		for j, e := range m.Results {
			size := shaped.SizeOf(b, s.Op.Arg(i), j)
			if loop, ok := e.AsDim(); ok {
				if operand, dim := s.RangeSource(loop); operand != i || dim != j {
					cf.NewGuard(b, arith.Compare(b, arith.EQ, size, ranges[loop]),
						fmt.Sprintf("dimension %d of operand %d differs in size from dimension %d of operand %d", j, i, dim, operand))
				}
				continue
			}
			weights, constant, ok := e.Linear(len(ranges))
			if !ok {
				continue
			}
			first, last := linear.Const(constant), linear.Const(constant)
			empty := arith.Int(b, ir.I1, 0)
			for loop, w := range weights {
				end := linear.Atom(ranges[loop]).Plus(-1)
				first, last = first.Add(end.Scale(min(w, 0))), last.Add(end.Scale(max(w, 0)))
				empty = arith.Binary(b, arith.OrI, empty, arith.Compare(b, arith.EQ, ranges[loop], arith.Idx(b, 0)))
			}
			cf.NewAssert(b, arith.Binary(b, arith.OrI, empty, arith.Compare(b, arith.SLT, last.Emit(b), size)),
				fmt.Sprintf("dimension %d of operand %d is too small for the loops", j, i))
			if !first.IsConst() || first.C < 0 {
				cf.NewAssert(b, arith.Binary(b, arith.OrI, empty, arith.Compare(b, arith.SGE, first.Emit(b), arith.Idx(b, 0))),
					fmt.Sprintf("the loops reach a negative index in dimension %d of operand %d", j, i))
			}
		}
	}
}
