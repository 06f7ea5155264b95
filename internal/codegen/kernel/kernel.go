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

// Accesses returns the operands of all stages that have linear addresses.
func (k *Kernel) Accesses() []*Access {
	n := 0
	for _, s := range k.Stages {
		n += len(s.loads) + len(s.Operands)
	}
	all := make([]*Access, 0, n)
	for _, s := range k.Stages {
		all = appendPresent(all, s.loads, s.Operands)
	}
	return all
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
