// Package fold computes at compile time what depends on constants alone. The reference interpreter does the
// arithmetic, op by op as written, so no result changes. What fails there, or takes long, is left to the device.
package fold

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

const (
	// maxWork bounds the scalar ops that are interpreted for one constant, to about a tenth of a second.
	maxWork = 1 << 23
	// freeBytes is the size up to which a constant may be larger than those that it is made from.
	freeBytes = 256 << 10
)

// Constants replaces the generics on tensors under root whose operands are all constant, and takes out of
// the others the terms that are. It runs after fusion, which has made index arithmetic of most transposes and broadcasts.
// A function without arguments is left alone: it is all constant, and exists to be run.
func Constants(root *ir.Op) {
	for fn := range root.Walk() {
		if !fn.Is(funcs.Func) || fn.Body(0) == nil || len(fn.Body(0).Args()) == 0 {
			continue
		}
		f := folder{known: map[*ir.Op]recipe{}}
		f.regions(fn)
		rewrite.RemoveDead(fn)
	}
}

// recipe says what it takes to compute the results of an op from constants.
type recipe struct {
	work  float64 // in scalar ops
	bytes int64   // of the largest constant
}

type folder struct{ known map[*ir.Op]recipe }

// regions visits the ops that the host runs.
func (f *folder) regions(parent *ir.Op) {
	for _, region := range parent.Regions() {
		for _, block := range region.Blocks() {
			for op := range block.Ops() {
				if op.Is(scf.For, scf.If, scf.While) {
					f.regions(op)
				} else {
					f.visit(op)
				}
			}
		}
	}
}

func (f *folder) visit(op *ir.Op) {
	r, ok := f.recipeOf(op)
	if ok {
		f.known[op] = r
	}
	s, structured := linalg.AsStructured(op)
	switch {
	case !structured || !op.Is(linalg.Generic) || op.NumResults() == 0:
	case !ok:
		f.hoistTerms(s)
	case worthFolding(s, r):
		f.fold(s, r)
	}
}

func sizeOf(t *ir.Type) int64 { return min(t.NumElements(), 1<<40) * int64(t.Elem().Bytes()) }

// recipeOf reports whether op depends on constants alone.
func (f *folder) recipeOf(op *ir.Op) (r recipe, ok bool) {
	unknown := func(v *ir.Value) bool {
		_, ok := f.known[v.Op()]
		return !ok
	}
	odd := func(v *ir.Value) bool { return !v.Type().IsScalar() && (!v.Type().IsTensor() || !v.Type().IsStatic()) }
	if op.NumResults() == 0 || slices.ContainsFunc(op.Results(), odd) || slices.ContainsFunc(op.Args(), unknown) {
		return r, false
	}
	inputs := op.Inputs()
	if slices.ContainsFunc(inputs, unknown) {
		return r, false
	}
	for _, v := range inputs {
		r.work, r.bytes = r.work+f.known[v.Op()].work, max(r.bytes, f.known[v.Op()].bytes)
	}
	switch dense, isDense := op.Result(0).Constant().(*ir.DenseAttr); {
	case isDense:
		return recipe{bytes: int64(len(dense.Data))}, dense.Data != nil
	case op.Is(linalg.Generic):
		work, bounded := workOf(op)
		r.work += work
		return r, bounded
	case op.Is(tensor.Empty, tensor.Cast, tensor.CollapseShape, tensor.ExpandShape):
	case op.Def.Dialect() == "tensor" && len(op.Regions()) == 0:
		r.work += float64(op.Result(0).Type().NumElements())
	default:
		r.work++
		return r, op.Def.Eval != nil || op.Is(arith.Constant)
	}
	return r, true
}

// workOf counts the scalar ops of a generic, if it has no loop and no effect but failing.
func workOf(generic *ir.Op) (work float64, ok bool) {
	for op := range generic.Walk() {
		if len(op.Regions()) > 0 && op != generic && !op.Is(scf.If) || len(op.Regions()) == 0 && op.Effects() != ir.Pure && !op.Is(cf.Assert) {
			return 0, false
		}
		work++
	}
	s, _ := linalg.AsStructured(generic)
	for _, n := range s.StaticRanges() {
		work *= float64(n)
	}
	return work, true
}

// worthFolding keeps fills and broadcasts, which cost a kernel nothing, from becoming data.
func worthFolding(s *linalg.Structured, r recipe) bool {
	limit := max(r.bytes, freeBytes)
	switch s.Kind() {
	case linalg.KindFill:
		return false
	case linalg.KindCopy:
		limit = r.bytes
	}
	return !slices.ContainsFunc(s.Op.Results(), func(v *ir.Value) bool { return sizeOf(v.Type()) > limit || sizeOf(v.Type()) == 0 })
}

// fold replaces an op by constants, if they can be computed.
func (f *folder) fold(s *linalg.Structured, r recipe) bool {
	values := rearrange(s)
	if values == nil && r.work <= maxWork {
		values = interpret(s.Op)
	}
	if values == nil {
		return false
	}
	for i, value := range values {
		constant := arith.Const(ir.Before(s.Op), value)
		f.known[constant.Op()] = recipe{bytes: int64(len(value.Data))}
		s.Op.Result(i).ReplaceUses(constant)
	}
	f.erase(s.Op)
	return true
}

// erase removes a known op and those that only it used, so that their data can be freed.
func (f *folder) erase(op *ir.Op) {
	inputs := op.Inputs()
	delete(f.known, op)
	op.SetAttr("value", nil).Erase()
	for _, v := range inputs {
		if producer := v.Op(); producer.Block() != nil && producer.Unused() && producer.Effects() == ir.Pure {
			f.erase(producer)
		}
	}
}
