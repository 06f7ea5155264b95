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

// Reorderable says why the points of the op must run as they do and on the same memory, if they must.
func (s *Structured) Reorderable() error {
	switch {
	case s.hasEffects():
		return errors.New("its body has effects")
	case s.Op.NumResults() > 0:
		return nil
	case s.readsOwnOutput(view.NewCache()):
		return errors.New("its output may overlap itself or another operand")
	case view.GivenAliases(s.Op)[s.Op.Enclosing(funcs.Func)]:
		return errors.New("its function is called with buffers that may overlap")
	}
	return nil
}
