// Package kernel groups linalg ops on buffers into kernels: ops that one launch can run, each
// invocation taking its part of the parallel space through all of them.
//
// It looks at addresses rather than shapes, so transposes, slices and reshapes between two ops need no rules of their own.
package kernel

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Kernel is a list of stages over one set of loops.
type Kernel struct {
	// Op holds the kernel in the IR. It is nil while stages are still being grouped.
	Op     *ir.Op
	Loops  []Loop
	Stages []*Stage

	// online is known once traced is set.
	online *Online
	traced bool
}

// Loop is a dimension of a kernel's iteration space. None has the size 1.
type Loop struct {
	Size linear.Expr
	// Inner loops are those that some stage reduces. The others are outer.
	Inner bool
	// Local loops are short outer ones that only some stages run over: see [Chain].
	Local bool
}

// Stage is one linalg.generic of a kernel.
type Stage struct {
	*linalg.Structured
	Kind linalg.Kind
	// Operands has an entry for each operand, which is nil for a scalar, an unread input, or one whose map is not linear.
	Operands []*Access
	// Loads are those in the body that have linear addresses.
	Loads []*Access
	// Indices gives each of the op's own loops in terms of the kernel's, where the stage needs its value.
	Indices []*Access
	// Gathers are the roots that the stage reads at addresses that are not linear.
	Gathers []*ir.Value
	// Inner stages run over all inner loops, the others over none. Reduces tells whether they are reductions for this one.
	Inner, Reduces bool
	// Combiner is nil unless the op is a reduction that may be regrouped.
	Combiner *Combiner

	// agreed pairs dynamic sizes that differ in form but must be equal, since one of the op's loops runs over both.
	agreed [][2]linear.Expr
}

// Access is the address of an operand's element in its root, as a linear function of the kernel's loops.
type Access struct {
	Root *ir.Value
	// Element is the value that the body reads there.
	Element     *ir.Value
	Offset      linear.Expr
	Strides     []linear.Expr
	Read, Write bool
	// InBounds is set if the address is known to be inside the root at every point.
	InBounds bool
	// Strays is set for a load in a body. Its address may leave the root where its value is unused, and must be clamped.
	Strays bool
	// Whole is set if each subscript is a loop of its own.
	Whole bool
}

// Uses reports whether the address moves with a loop.
func (a *Access) Uses(loop int) bool { return !a.Strides[loop].Is(0) }

func (a *Access) sameAddress(b *Access) bool {
	return a.Offset.Equal(b.Offset) && slices.EqualFunc(a.Strides, b.Strides, linear.Expr.Equal)
}

// New returns the kernel of one op, or nil if the op cannot be tiled.
func New(op *ir.Op, views *view.Cache) *Kernel {
	s, ok := linalg.AsStructured(op)
	if !ok || !op.Is(linalg.Generic) || op.NumResults() > 0 || !s.Independent() && !s.Scans() || !simpleOperands(s) {
		return nil
	}
	stage := &Stage{Structured: s, Kind: s.Kind(), Indices: make([]*Access, len(s.Iterators))}
	k := &Kernel{Stages: []*Stage{stage}}
	for loop, it := range s.Iterators {
		operand, dim := s.RangeSource(loop)
		k.Loops = append(k.Loops, Loop{Size: views.Of(op.Arg(operand)).Sizes[dim], Inner: it == linalg.Reduction})
	}
	for i := range s.Maps {
		stage.addOperand(i, views)
		stage.noteSizes(i, k.Loops, views)
	}
	if slices.Contains(stage.Operands[len(s.Inputs):], nil) || !stage.scanBody(views) {
		return nil
	}
	for loop := len(k.Loops) - 1; loop >= 0; loop-- {
		if k.Loops[loop].Size.Is(0) {
			return nil
		}
		if k.Loops[loop].Size.Is(1) {
			k.removeLoop(loop)
		}
	}
	stage.Inner = len(k.Inner()) > 0
	stage.Reduces = stage.Inner
	if stage.Kind >= linalg.KindReduction {
		stage.Combiner = combinerOf(s)
	}
	k.collapse()
	return k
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
			s.Gathers = append(s.Gathers, v.Root)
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
				s.Loads = append(s.Loads, a)
			} else {
				s.Gathers = append(s.Gathers, view.Root(op.Arg(0)))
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
	return len(s.Gathers) == 0
}

// Accesses returns the operands of all stages that have linear addresses.
func (k *Kernel) Accesses() []*Access {
	n := 0
	for _, s := range k.Stages {
		n += len(s.Loads) + len(s.Operands)
	}
	all := make([]*Access, 0, n)
	for _, s := range k.Stages {
		all = appendPresent(all, s.Loads, s.Operands)
	}
	return all
}

// Accesses returns the operands that have linear addresses.
func (s *Stage) Accesses() []*Access {
	return appendPresent(make([]*Access, 0, len(s.Loads)+len(s.Operands)), s.Loads, s.Operands)
}

func appendPresent(all []*Access, lists ...[]*Access) []*Access {
	for _, list := range lists {
		for _, a := range list {
			if a != nil {
				all = append(all, a)
			}
		}
	}
	return all
}

// functions returns all that is a function of the loops.
func (k *Kernel) functions() []*Access {
	all := k.Accesses()
	for _, s := range k.Stages {
		all = appendPresent(all, s.Indices)
	}
	return all
}

// Contiguous reports whether a loop walks along the rows of some operand that a stage with inner loops uses, if there is one.
func (k *Kernel) Contiguous(loop int) bool {
	inner := k.Inner()
	return slices.ContainsFunc(k.Accesses(), func(a *Access) bool {
		return a.Strides[loop].Is(1) && (len(inner) == 0 || slices.ContainsFunc(inner, a.Uses))
	})
}

// Outer returns the loops that are not inner.
func (k *Kernel) Outer() []int { return k.loops(false) }

// Inner returns the inner loops, in the order that an ordered reduction runs them.
func (k *Kernel) Inner() []int { return k.loops(true) }

func (k *Kernel) loops(inner bool) (loops []int) {
	for i, l := range k.Loops {
		if l.Inner == inner {
			loops = append(loops, i)
		}
	}
	return loops
}

// Points returns the number of points of some loops, taking guess for each dynamic size.
func (k *Kernel) Points(loops []int, guess int64) float64 {
	points := 1.0
	for _, loop := range loops {
		if size := k.Loops[loop].Size; size.IsConst() {
			points *= float64(size.C)
		} else {
			points *= float64(guess)
		}
	}
	return points
}

// Heaviest returns the stage that gives the kernel its name and its place in the source.
func (k *Kernel) Heaviest() *Stage {
	return slices.MaxFunc(k.Stages, func(s, t *Stage) int { return int(s.Kind) - int(t.Kind) })
}

// Name returns what the entry point is to be called.
func (k *Kernel) Name() string {
	if k.IsChain() {
		return cmp.Or(k.Op.StringAttr(launch.NameAttr), "attention")
	}
	return cmp.Or(k.Op.StringAttr(launch.NameAttr), k.Kind().String())
}

// Kind returns the kind of the heaviest stage.
func (k *Kernel) Kind() linalg.Kind { return k.Heaviest().Kind }

// Writes reports whether a stage may write to root.
func (k *Kernel) Writes(root *ir.Value) bool {
	return slices.ContainsFunc(k.Accesses(), func(a *Access) bool { return a.Write && view.MayOverlap(a.Root, root) })
}

// Temporary reports whether root only takes values from one stage to another, so that it need not exist.
func (k *Kernel) Temporary(root *ir.Value) bool {
	if !root.Op().Is(memref.Alloc) {
		return false
	}
	accesses := k.Accesses()
	first := slices.IndexFunc(accesses, func(a *Access) bool { return a.Root == root })
	return first >= 0 && !accesses[first].Read && k.onlyUser(root)
}

func (k *Kernel) onlyUser(v *ir.Value) bool {
	for use := range v.Uses() {
		switch op := use.Op; {
		case slices.ContainsFunc(k.Stages, func(s *Stage) bool { return s.Op == op }), op.Is(memref.Dim):
		case op.NumResults() == 1 && view.Root(op.Result(0)) == view.Root(v) && k.onlyUser(op.Result(0)):
		default:
			return false
		}
	}
	return true
}

// Recomputable reports whether inner stage i only fills temporaries, from data that no later stage changes.
// Where a row is too long for registers, running such a stage again is cheaper than storing its results.
func (k *Kernel) Recomputable(i int) bool {
	s := k.Stages[i]
	if !s.Inner || s.Reduces || !s.Harmless() || k.IsChain() {
		return false
	}
	later := Kernel{Stages: k.Stages[i+1:]}
	return !slices.ContainsFunc(s.Accesses(), func(a *Access) bool {
		return later.Writes(a.Root) || a.Write && (a.Read || !k.Temporary(a.Root) || k.writers(a.Root) > 1)
	})
}

func (k *Kernel) writers(root *ir.Value) (n int) {
	for _, a := range k.Accesses() {
		if a.Write && a.Root == root {
			n++
		}
	}
	return n
}
