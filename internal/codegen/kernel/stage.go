package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Stage is one linalg.generic of a kernel.
type Stage struct {
	*linalg.Structured
	Kind linalg.Kind
	// Operands has an entry for each operand, which is nil for a scalar, an unread input, or one whose map is not linear.
	Operands []*Access
	// loads are those in the body that have linear addresses.
	loads []*Access
	// Indices gives each of the op's own loops in terms of the kernel's, where the stage needs its value.
	Indices []*Access
	// gathers are the roots that the stage reads at addresses that are not linear.
	gathers []*ir.Value
	// Inner stages run over all inner loops, the others over none. Reduces tells whether they are reductions for this one.
	Inner, Reduces bool
	// Combiner is nil unless the op is a reduction that may be regrouped.
	Combiner *Combiner

	// agreed pairs dynamic sizes that differ in form but must be equal, since one of the op's loops runs over both.
	agreed [][2]linear.Expr
}

func simpleOperands(s *linalg.Structured) bool {
	return len(s.Outputs) > 0 && !slices.ContainsFunc(s.Body().Args(), func(v *ir.Value) bool { return !v.Type().IsScalar() })
}

func (s *Stage) addOperand(i int, views *view.Cache) {
	s.Operands = append(s.Operands, nil)
	operand, output := s.Op.Arg(i), i >= len(s.Inputs)
	if !operand.Type().IsMemRef() || !output && !s.Reads(i) {
		return
	}
	v := views.Of(operand)
	a := &Access{Root: v.Root, Element: s.Body().Arg(i), Offset: v.Offset, Strides: make([]linear.Expr, len(s.Iterators)),
		Read: s.Reads(i), Write: output}
	a.Whole = projects(s.Maps[i], operand.Type().Shape())
	for d, e := range s.Maps[i].Results {
		weights, constant, ok := e.Linear(len(s.Iterators))
		if !ok {
			s.gathers = append(s.gathers, v.Root)
			for loop := range s.Iterators {
				if s.Maps[i].UsesDim(loop) {
					s.needIndex(loop)
				}
			}
			return
		}
		a.Offset = a.Offset.Add(v.Strides[d].Scale(constant))
		for loop, w := range weights {
			a.Strides[loop] = a.Strides[loop].Add(v.Strides[d].Scale(w))
		}
	}
	a.InBounds = a.Whole && isWholeRoot(operand) || a.within(s.StaticRanges())
	s.Operands[i] = a
}

// projects reports whether each subscript is a loop of its own, but for the 0 of a dimension of size 1.
func projects(m *ir.AffineMap, shape []int64) bool {
	var kept []*ir.AffineExpr
	for d, e := range m.Results {
		if shape[d] != 1 || e.Kind != ir.AffineConst || e.N != 0 {
			kept = append(kept, e)
		}
	}
	_, ok := ir.Map(m.Dims, 0, kept...).Projected()
	return ok
}

// isWholeRoot reports whether v has just the elements of its root, by no sizes or offsets that could be wrong.
func isWholeRoot(v *ir.Value) bool {
	for ; v != view.Root(v); v = v.Op().Arg(0) {
		if !v.Op().Is(memref.CollapseShape) && v.Op().Attr(wholeAttr) == nil {
			return false
		}
	}
	return true
}

func (a *Access) within(ranges []int64) bool {
	r := a.Offset.Bounds()
	if !r.Within(0, a.Root.Type().NumElements()) {
		return false
	}
	for loop, stride := range a.Strides {
		if a.Uses(loop) && (!stride.IsConst() || ranges[loop] == ir.Dynamic) {
			return false
		}
		reach := stride.C * (ranges[loop] - 1)
		r.Lo, r.Hi = r.Lo+min(reach, 0), r.Hi+max(reach, 0)
	}
	return r.Within(0, a.Root.Type().NumElements()-1)
}

func (s *Stage) needIndex(loop int) {
	s.Indices[loop] = &Access{Strides: make([]linear.Expr, len(s.Iterators))}
	s.Indices[loop].Strides[loop] = linear.Const(1)
}

// scanBody notes what the body reads besides its arguments. It fails if the body does more than read and assert.
func (s *Stage) scanBody(views *view.Cache) bool {
	for op := range s.Op.Walk() {
		switch {
		case op == s.Op:
		case op.Is(linalg.Index):
			s.needIndex(int(op.IntAttr("dim")))
		case op.Is(memref.Load):
			if a := s.linearLoad(op, views); a != nil {
				s.loads = append(s.loads, a)
			} else {
				s.gathers = append(s.gathers, view.Root(op.Arg(0)))
			}
		case op.Def.Dialect() == "linalg" && !op.Is(linalg.Yield):
			return false
		case len(op.Regions()) == 0 && op.Effects() != ir.Pure && !op.Has(ir.Terminator) && !op.Is(cf.Assert):
			return false
		}
	}
	return true
}

// Harmless reports whether the body may run on any values at all: it gathers nothing, has no loop and cannot fail.
func (s *Stage) Harmless() bool {
	for op := range s.Body().Ops() {
		if len(op.Regions()) > 0 || op.Effects() != ir.Pure && !op.Has(ir.Terminator) && !s.isOperand(op) {
			return false
		}
	}
	return len(s.gathers) == 0
}

// Accesses returns the operands that have linear addresses.
func (s *Stage) Accesses() []*Access {
	return appendPresent(make([]*Access, 0, len(s.loads)+len(s.Operands)), s.loads, s.Operands)
}
