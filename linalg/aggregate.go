package linalg

import (
	"github.com/spvgen/spvgen/ir"
)

// aggregate is the Info of an op that is not one loop nest over affine maps.
// It emits structured ops with the same meaning, and returns the last, whose results replace the op's.
type aggregate func(b *ir.Builder, op *ir.Op) *ir.Op

// Decompose expands every linalg.softmax, linalg.pack and linalg.unpack under root into linalg.generic ops.
func Decompose(root *ir.Op) {
	for op := range root.Walk() {
		Expand(op)
	}
}

// Expand is [Decompose] for one op. It returns the last op of those that replace it, or nil if it is not of that kind.
func Expand(op *ir.Op) (last *ir.Op) {
	if expand, ok := op.Def.Info.(aggregate); ok {
		last = expand(ir.Before(op), op)
		op.ReplaceWith(last.Results()...)
	}
	return last
}

// newSingle creates a linalg.generic with one output, which reduces the loops that the output's map leaves out.
func newSingle(b *ir.Builder, ins []*ir.Value, out *ir.Value, maps []*ir.AffineMap, body func(*ir.Builder, []*ir.Value) *ir.Value) *ir.Op {
	return NewGeneric(b, ins, []*ir.Value{out}, maps, iteratorsOf(maps[len(ins)]), func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return []*ir.Value{body(b, args)}
	})
}
