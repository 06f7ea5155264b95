// Package vector removes vectors from a program, leaving the choice of wide accesses to the compiler.
//
// Each op is described by how to compute one element of its result. For a small vector that
// is repeated for every element; for a large one it becomes the body of a linalg.generic.
package vector

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/ub"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// The most elements that a vector may have and still become scalars. A script that makes large vectors means them to be unrolled.
const (
	maxScalars         = 128
	maxScriptedScalars = 2048
)

// Lower replaces every vector under root by scalars or a tensor, and every memref of vectors by one of scalars.
// Calls must have been inlined, and branches structured. Of the vector dialect, only prints of scalars and text remain.
func Lower(root *ir.Op) (err error) {
	defer pass.Recover("lower-vectors", &err)
	lower(root, maxScalars)
	return nil
}

// lowering holds what stands for each vector: its elements in row-major order, or one tensor.
type lowering struct {
	limit    int64
	scripted bool
	parts    map[*ir.Value][]*ir.Value
}

func lower(root *ir.Op, limit int64) {
	l := &lowering{limit: limit, parts: map[*ir.Value][]*ir.Value{}}
	for op := range root.Walk() {
		if op.Has(ir.Isolated) {
			if l.scripted, l.limit = op.Attr(pass.ScriptedAttr) != nil, limit; l.scripted {
				l.limit = maxScriptedScalars
			}
		}
		if !touchesVectors(op) {
			continue
		}
		if op.Is(scf.For, scf.While, scf.If, scf.IndexSwitch, scf.ExecuteRegion, scf.Yield, scf.Condition) {
			l.carry(op)
		} else if !flattenBuffer(op) {
			l.replace(ir.Before(op), op, nil)
			op.Erase()
		}
	}
}

func holdsVectors(v *ir.Value) bool { return v.Type().IsVector() || v.Type().Elem().IsVector() }

func touchesVectors(op *ir.Op) bool {
	for i := range op.NumArgs() {
		if holdsVectors(op.Arg(i)) {
			return true
		}
	}
	return op.Is(vector.Mask, vector.TypeCast) || slices.ContainsFunc(op.Results(), holdsVectors)
}

// replace emits what op computes. mask is that of the vector.mask around op, or nil.
func (l *lowering) replace(b *ir.Builder, op *ir.Op, mask *ir.Value) {
	switch op.Def {
	case vector.Mask:
		l.masked(b, op)
	case gpu.Shuffle, gpu.SubgroupReduce, gpu.AllReduce:
		l.collective(b, op)
	case vector.Print:
		l.print(b, op)
	case vector.FromElements:
		l.fromElements(b, op)
	case vector.ToElements:
		for i, at := range points(op.Arg(0).Type().Shape()) {
			op.Result(i).ReplaceUses(l.read(b, op.Arg(0), at))
		}
	case memref.Store, vector.Store, vector.MaskedStore, vector.CompressStore, vector.Scatter, vector.TransferWrite:
		l.write(b, op, mask)
	default:
		if dense, ok := op.Attr("value").(*ir.DenseAttr); ok && op.Is(arith.Constant) {
			l.constant(b, op, dense)
			return
		}
		if op.NumResults() == 0 {
			panic(op.Errorf("is not supported on vectors"))
		}
		for _, result := range op.Results() {
			l.define(b, result, l.elementOf(b, result, mask))
		}
	}
}

func (l *lowering) elementOf(b *ir.Builder, result, mask *ir.Value) element {
	switch op := result.Op(); op.Def {
	case ub.Poison:
		return func(b *ir.Builder, _ point) *ir.Value { return arith.Zero(b, result.Type().Elem()) }
	case memref.Load, vector.Load, vector.MaskedLoad, vector.ExpandLoad, vector.Gather, vector.TransferRead:
		return l.loaded(b, op, mask)
	case vector.Reduction, vector.MultiDimReduction:
		return l.reduced(op, mask)
	case vector.Contraction:
		return l.contracted(op, mask)
	case vector.OuterProduct:
		return l.outerProduct(op, mask)
	case vector.Scan:
		return l.scanned(result)
	default:
		if op.Has(ir.Elementwise) || op.Is(arith.Select) {
			return l.elementwise(result)
		}
		return l.rearranged(result)
	}
}

func (l *lowering) masked(b *ir.Builder, op *ir.Op) {
	body := op.Body(0)
	if inner := body.First(); inner != body.Last() {
		l.replace(b, inner, op.Arg(0))
	}
	for i, result := range op.Results() {
		if yielded := body.Last().Arg(i); result.Type().IsVector() {
			l.parts[result] = l.partsOf(op, yielded)
		} else {
			result.ReplaceUses(yielded)
		}
	}
}

// partsOf returns what stands for v, an operand of op.
func (l *lowering) partsOf(op *ir.Op, v *ir.Value) []*ir.Value {
	if !v.Type().IsVector() {
		return []*ir.Value{v}
	}
	if l.parts[v] == nil {
		panic(op.Errorf("uses a %v that is an argument of a function or block, which is not supported", v.Type()))
	}
	return l.parts[v]
}

// carry gives an op that passes values on one operand, result or block argument for each part of a vector.
func (l *lowering) carry(op *ir.Op) {
	var operands []*ir.Value
	for _, v := range op.Args() {
		operands = append(operands, l.partsOf(op, v)...)
	}
	op.SetArgs(operands...)
	l.expand(op, op.Results(), op.RemoveResult, func(t *ir.Type) *ir.Value {
		op.AddResults(t)
		return op.Result(op.NumResults() - 1)
	})
	for i := range op.Regions() {
		if block := op.Body(i); block != nil {
			l.expand(op, block.Args(), block.RemoveArg, block.AddArg)
		}
	}
}

func (l *lowering) expand(op *ir.Op, values []*ir.Value, remove func(int), add func(*ir.Type) *ir.Value) {
	for _, v := range values {
		switch t := v.Type(); {
		case t.Elem().IsVector():
			panic(op.Errorf("cannot carry %v", t))
		case !t.IsVector():
			v.ReplaceUses(add(t))
		case l.small(t.Shape()):
			for range t.NumElements() {
				l.parts[v] = append(l.parts[v], add(t.Elem()))
			}
		default:
			l.parts[v] = []*ir.Value{add(tensorFor(t))}
		}
		remove(0)
	}
}

// flattenBuffer handles the ops that make a memref of vectors, by adding the vector's dimensions to the memref's.
func flattenBuffer(op *ir.Op) bool {
	if !op.Is(memref.Alloc, memref.Alloca, memref.Cast, memref.View, vector.TypeCast) {
		return false
	}
	if elem := op.Result(0).Type().Elem(); op.Is(memref.View) && (elem.NumElements()&(elem.NumElements()-1) != 0 || elem.Elem().Width()%8 != 0) {
		panic(op.Errorf("cannot see bytes as elements of %v, which MLIR pads or packs", elem))
	}
	t := op.Result(0).Type()
	if t.Layout() != nil || t.IsUnranked() {
		panic(op.Errorf("is not supported for %v: a buffer of vectors must be ranked and have no layout", t))
	}
	op.Result(0).SetType(t.WithElem(t.Elem().Elem()).WithShape(slices.Concat(t.Shape(), t.Elem().Shape())...))
	if op.Is(vector.TypeCast) {
		op.ReplaceWith(op.Arg(0))
	}
	return true
}
