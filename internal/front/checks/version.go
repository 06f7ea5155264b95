package checks

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/ir"
)

// small is the most that an argument may be for the version without checks, which can then count in 32 bits.
const small = 1<<30 - 1

// Version gives each kernel a copy without the checks that the host can prove from its arguments, and has the host choose:
//
//	For(n) { if i > 0 { check(i-1 < len(x)) ... } }    =>    if n-2 < len(x) { For(n) { if i > 0 { ... } } } else { as before }
func Version(module *ir.Op) {
	for _, fn := range fromGo(module) {
		for _, op := range slices.Collect(fn.Walk()) {
			if op.Is(scf.Parallel, gpu.Launch) && op.Block() != nil && op.Enclosing(scf.Parallel, gpu.Launch) == nil {
				version(op)
			}
		}
		simplify.Clean(fn)
	}
}

func version(kernel *ir.Op) {
	b := ir.Before(kernel)
	h := &host{Builder: b, kernel: kernel, sound: arith.Int(b, ir.I1, 1), scopes: map[*ir.Block]*scope{}, copies: ir.Mapping{}}
	proved := map[int]bool{}
	for i, check := range checksIn(kernel) {
		if holds := h.scope(check.Block()).proves(check.Arg(0)); holds != nil {
			h.sound, proved[i] = h.and(h.sound, holds), true
		}
	}
	if len(proved) == 0 {
		return
	}
	masked := ir.Mapping{}
	for _, v := range kernel.Inputs() {
		masked[v] = cmp.Or(h.value(v), v)
	}
	kernel.ReplaceWith(scf.NewIf(b, h.sound, func(b *ir.Builder) []*ir.Value {
		bare := b.Clone(kernel, masked)
		for i, check := range checksIn(bare) {
			if proved[i] {
				check.Erase()
			}
		}
		return bare.Results()
	}, func(b *ir.Builder) []*ir.Value { return b.Clone(kernel, ir.Mapping{}).Results() }).Results()...)
}

func checksIn(kernel *ir.Op) []*ir.Op {
	return slices.DeleteFunc(slices.Collect(kernel.Walk()), func(op *ir.Op) bool { return !op.Is(cf.Assert) })
}

// proves returns a condition of the host under which cond holds throughout the scope, or nil.
func (s *scope) proves(cond *ir.Value) *ir.Value {
	op := cond.DefinedBy(arith.CmpI)
	if op == nil {
		return nil
	}
	x, y := s.of(op.Arg(0)), s.of(op.Arg(1))
	switch p := arith.Predicate(op.IntAttr("predicate")); {
	case x.lo == nil || y.lo == nil:
	case (p == arith.ULT || p == arith.ULE) && x.hi != nil:
		signed := map[arith.Predicate]arith.Predicate{arith.ULT: arith.SLT, arith.ULE: arith.SLE}[p]
		return s.and(arith.Compare(s.Builder, arith.SGE, x.lo, arith.Idx(s.Builder, 0)), arith.Compare(s.Builder, signed, x.hi, y.lo))
	case p == arith.SGE && y.hi != nil:
		return arith.Compare(s.Builder, p, x.lo, y.hi)
	case p == arith.NE && y.hi != nil:
		return arith.Compare(s.Builder, arith.SGT, x.lo, y.hi) // a divisor is nearly always positive
	}
	return nil
}

// host computes, before a kernel, the intervals of its indices.
type host struct {
	*ir.Builder
	kernel *ir.Op
	// sound is the condition for the version without checks, which includes that none of this arithmetic overflows.
	sound  *ir.Value
	ranges linear.Ranges
	scopes map[*ir.Block]*scope
	// copies holds what [host.value] has found, nil too.
	copies ir.Mapping
	steps  int
}

func (h *host) and(x, y *ir.Value) *ir.Value { return arith.Binary(h.Builder, arith.AndI, x, y) }

// value returns v as the host has it without waiting for the device, or nil. It is computed anew from
// arguments that are required to be small, with masks that change nothing then but state their range.
func (h *host) value(v *ir.Value) *ir.Value {
	if copied, seen := h.copies[v]; seen {
		return copied
	}
	h.copies[v] = nil
	switch op := v.Op(); {
	case v.DefinedIn(h.kernel) || !v.Type().IsIntOrIndex():
	case op == nil && v.Type() == ir.Index && !h.ranges.Of(v).Fits32():
		h.sound = h.and(h.sound, arith.Compare(h.Builder, arith.ULE, v, arith.Idx(h.Builder, small)))
		h.copies[v] = arith.Binary(h.Builder, arith.AndI, v, arith.Idx(h.Builder, small))
	case op == nil || op.Is(memref.Dim):
		h.copies[v] = v
	case op.Def.Dialect() != "arith" || slices.ContainsFunc(op.Args(), func(arg *ir.Value) bool { return h.value(arg) == nil }):
	case op.Has(ir.Divides) && !simplify.Speculatable(op):
		h.copies[v] = v // a masked divisor may be 0
	default:
		h.Clone(op, h.copies)
	}
	return h.copies[v]
}
