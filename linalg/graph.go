package linalg

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/cplx"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// Hazard is the reason why one op must run after another.
type Hazard uint8

// The hazards.
const (
	ReadAfterWrite Hazard = iota
	WriteAfterRead
	WriteAfterWrite
)

func (h Hazard) String() string { return [...]string{"RAW", "WAR", "WAW"}[h] }

// Dependence says that the structured op To must run after From.
type Dependence struct {
	Hazard   Hazard
	From, To *ir.Op
	// FromOperand and ToOperand are the operands that may share elements.
	// Positions past an op's operands count the values that its body captures.
	FromOperand, ToOperand int
}

// Dependences lists, in program order, what the structured ops of each function under root depend on.
// On tensors that follows values through slices and reshapes. On memrefs it is every earlier op that may touch the
// same elements, if either writes them. The arguments of a function are taken not to overlap.
func Dependences(root *ir.Op) (all []Dependence, err error) {
	defer pass.Recover("linalg-print-dependences", &err)
	// Comparing views emits index arithmetic, so that is done on a copy.
	scratch := root.Clone(ir.Mapping{})
	originals, ops := map[*ir.Op]*ir.Op{}, slices.Collect(root.Walk())
	copies := slices.Collect(scratch.Walk())
	views := view.NewCache()
	var earlier []*Structured
	for i, op := range copies {
		originals[op] = ops[i]
		if op.Has(ir.Isolated) {
			earlier = nil
		}
		s, ok := AsStructured(op)
		if !ok {
			continue
		}
		all = append(all, s.flows()...)
		for _, e := range earlier {
			all = append(all, conflicts(e, s, views)...)
		}
		if op.NumResults() == 0 {
			earlier = append(earlier, s)
		}
	}
	for i, d := range all {
		all[i].From, all[i].To = originals[d.From], originals[d.To]
	}
	return all, nil
}

// touched returns the operands, then what the body captures.
func (s *Structured) touched() []*ir.Value { return append(s.Operands(), s.Op.Captures()...) }

// access says how the op uses one of [Structured.touched].
func (s *Structured) access(i int) (reads, writes bool) {
	if i >= s.Op.NumArgs() {
		return true, s.hasEffects()
	}
	return s.Reads(i), i >= len(s.Inputs)
}

// flows returns the dependences of s on the ops that made its tensors.
func (s *Structured) flows() (found []Dependence) {
	for i, v := range s.touched() {
		for v.Type().IsTensor() && view.IsView(v) {
			v = v.Op().Arg(0)
		}
		p, ok := AsStructured(v.Op())
		if !ok {
			continue
		}
		if reads, writes := s.access(i); reads {
			found = append(found, Dependence{ReadAfterWrite, p.Op, s.Op, len(p.Inputs) + v.Index(), i})
		} else if writes {
			found = append(found, Dependence{WriteAfterWrite, p.Op, s.Op, len(p.Inputs) + v.Index(), i})
		}
	}
	return found
}

// conflicts returns the dependences of second on first through memrefs.
func conflicts(first, second *Structured, views *view.Cache) (found []Dependence) {
	later := second.touched()
	for i, x := range first.touched() {
		for j, y := range later {
			if !mayShare(x, y, views) {
				continue
			}
			read, wrote := first.access(i)
			reads, writes := second.access(j)
			for hazard, holds := range [...]bool{wrote && reads, read && writes, wrote && writes} {
				if holds {
					found = append(found, Dependence{Hazard(hazard), first.Op, second.Op, i, j})
				}
			}
		}
	}
	return found
}

func mayShare(x, y *ir.Value, views *view.Cache) bool {
	if !x.Type().IsMemRef() || !y.Type().IsMemRef() {
		return false
	}
	if view.Root(x) != view.Root(y) {
		return view.MayOverlap(x, y)
	}
	return x == y || !views.Of(x).Disjoint(views.Of(y))
}

func isAllocation(op *ir.Op) bool { return op.Is(memref.Alloc, memref.Alloca, memref.GetGlobal) }

// hasEffects reports whether the body does more than read.
func (s *Structured) hasEffects() bool {
	for op := range s.Body().Ops() {
		if op.Effects() == ir.Writes && writes(op, maxCallDepth) {
			return true
		}
	}
	return false
}

const maxCallDepth = 4

// writes reports whether root may change what the program sees. Checks do not, nor functions that only compute.
// One without a body is taken to, if it is given memory.
func writes(root *ir.Op, depth int) bool {
	for op := range root.Walk() {
		switch {
		case op.Is(funcs.Call):
			callee := op.Resolve(op.Attr("callee").(ir.SymbolAttr))
			if depth == 0 || slices.ContainsFunc(ir.TypesOf(op.Args()), (*ir.Type).IsMemRef) || callee != nil && writes(callee, depth-1) {
				return true
			}
		case op.Is(funcs.Func, cf.Assert) || op.Has(ir.NoEffects) || op.Has(ir.Terminator):
		case op.Is(memref.GetGlobal) || op.Effects() == ir.Writes:
			return true
		}
	}
	return false
}

// reorderable reports whether the points of the op affect each other only by updating the same output elements.
func (s *Structured) reorderable(views *view.Cache) bool {
	return !s.hasEffects() && (s.Op.NumResults() > 0 || !s.readsOwnOutput(views))
}

// commutes reports whether the updates of each output element may come in any order.
func (s *Structured) commutes() bool {
	for output := range s.Outputs {
		if combiner, _ := s.Combiner(output); combiner == nil && !s.updater(output).Is(cplx.Add, cplx.Mul) {
			return false
		}
	}
	return true
}

// keepsOrder reports whether the result stays the same if blocks of a loop become the outermost loop.
func (s *Structured) keepsOrder(loop int) bool {
	if s.Separates(loop) || s.commutes() {
		return true
	}
	for outer := range loop {
		if !s.Separates(outer) {
			return false
		}
	}
	return true
}

// CanInterchange says why the loops cannot be nested in another order, if they cannot. order has the outermost first.
func (s *Structured) CanInterchange(order []int) error {
	if slices.IsSorted(order) {
		return nil
	}
	if !s.commutes() && !slices.IsSorted(slices.DeleteFunc(slices.Clone(order), s.Separates)) {
		return errors.New("that would reorder a reduction that is not known to be associative and commutative")
	}
	return s.Reorderable()
}

// transformEach applies a transform to the structured ops under root whose points may be reordered.
func transformEach(name string, root *ir.Op, transform func(s *Structured)) (err error) {
	defer pass.Recover(name, &err)
	views, aliased := view.NewCache(), view.GivenAliases(root)
	for op := range root.WalkPost() {
		if s, ok := AsStructured(op); ok && s.reorderable(views) && (op.NumResults() > 0 || !aliased[op.Enclosing(funcs.Func)]) {
			transform(s)
		}
	}
	rewrite.RemoveDead(root)
	return nil
}
