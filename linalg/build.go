package linalg

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// NewSlice returns a box of a tensor or memref. Its shape is that of the box, less any sizes of 1.
func NewSlice(b *ir.Builder, v *ir.Value, box shaped.Slice, shape []int64) *ir.Value {
	if v.Type().IsMemRef() {
		return memref.NewSubView(b, v, box, shape)
	}
	return box.New(b, tensor.ExtractSlice, []*ir.Type{v.Type().WithShape(shape...)}, v).Result(0)
}

// Sub returns x - y, in the form by which [Size] knows the size of a pad.
func Sub(b *ir.Builder, x, y shaped.Mixed) shaped.Mixed {
	if resolve(x) == resolve(y) {
		return shaped.Static(0)
	}
	if difference := Expr(x).Sub(Expr(y)); difference.IsConst() {
		return linear.EmitMixed(b, difference)[0]
	}
	return shaped.Dynamic(arith.Binary(b, arith.SubI, x.Emit(b), y.Emit(b)))
}

// NewNamed creates a named op with one output, such as "fill" or "transpose", whose body is implied.
func NewNamed(b *ir.Builder, name string, ins []*ir.Value, out *ir.Value, attrs ...ir.NamedAttr) *ir.Op {
	outs := []*ir.Value{out}
	op := b.New(ir.LookupOp("linalg."+name), tensorTypes(outs))
	for _, a := range attrs {
		op.SetAttr(a.Name, a.Value)
	}
	if r := rowOf(name); r != nil {
		op.SetGroups(ins, outs)
		r.finish(op)
		return op
	}
	op.AddArgs(ins[0], out)
	addBody(op, func(_ *ir.Builder, args []*ir.Value) []*ir.Value { return args[:1] })
	return op
}

// NewReduce creates a linalg.reduce that combines some dimensions of in into out.
func NewReduce(b *ir.Builder, in, out *ir.Value, dims []int64, combine func(b *ir.Builder, x, sum *ir.Value) *ir.Value) *ir.Op {
	op := b.New(ir.LookupOp("linalg.reduce"), tensorTypes([]*ir.Value{out}), in, out).SetAttr("dimensions", ir.Array(ir.I64, dims...))
	addBody(op, func(b *ir.Builder, args []*ir.Value) []*ir.Value { return []*ir.Value{combine(b, args[0], args[1])} })
	return op
}

// Over creates a generic with the body of s and the operands, maps and iterators of like. loops gives each old loop in terms of the new ones.
// like may have more inputs than s, which the body ignores.
func (s *Structured) Over(b *ir.Builder, like *Structured, loops []*ir.AffineExpr) *ir.Op {
	return s.OverIndices(b, like, func(b *ir.Builder, loop int) *ir.Value { return indexAt(b, loops[loop], like.Loops()) })
}

// OverIndices is [Structured.Over] for old loops that index computes.
func (s *Structured) OverIndices(b *ir.Builder, like *Structured, index func(b *ir.Builder, loop int) *ir.Value) *ir.Op {
	return NewGeneric(b, like.Inputs, like.Outputs, like.Maps, like.Iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		args = append(args[:len(s.Inputs):len(s.Inputs)], args[len(like.Inputs):]...)
		return s.Inline(b, args, func(loop int) *ir.Value { return index(b, loop) })
	})
}
