package scf2spirv

import (
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// guarded emits an access that the driver may not check, which op makes to count elements of buf from its
// operand index on. Unless they are inside the buffer, the access is skipped and gives zero. emit may return nil.
func (c *converter) guarded(op *ir.Op, buf *buffer, index *ir.Value, count int64, emit func() *ir.Value) *ir.Value {
	at, known := index.ConstantInt()
	if !buf.isArgument() || c.target.Sanitized || op.Attr(launch.InBoundsAttr) != nil || known && at >= 0 && at+count <= buf.root.Type().NumElements() {
		return emit()
	}
	first, length := c.scalars[index], c.length(buf)
	inside := c.emit(spec.OpULessThan, ir.I1, first, length)
	if count > 1 {
		room := c.emit(spec.OpISub, ir.I32, length, first)
		inside = c.emit(spec.OpLogicalAnd, ir.I1, inside, c.emit(spec.OpULessThanEqual, ir.I1, c.word(min(count, 1<<32-1)), room))
	}
	results := c.branch(inside, types(op.Results()), func() []*ir.Value {
		if result := emit(); result != nil {
			return []*ir.Value{result}
		}
		return nil
	}, func() (zeros []*ir.Value) {
		for _, t := range types(op.Results()) {
			zeros = append(zeros, c.zero(t))
		}
		return zeros
	})
	if len(results) == 0 {
		return nil
	}
	return results[0]
}

// length returns the number of elements of an argument. Where only the driver knows it, that includes the padding.
func (c *converter) length(buf *buffer) *ir.Value {
	if t := buf.root.Type(); t.IsStatic() {
		return c.word(t.NumElements())
	}
	if buf.length == nil {
		buf.length = c.prologue.Value(spirv.Inst(spec.OpArrayLength), ir.I32, c.view(buf, buf.elem()).base)
		buf.length.Op().SetAttr("array_member", ir.IntAttr(ir.I32, 0))
	}
	return buf.length
}

// zero returns that of a scalar or a cooperative matrix.
func (c *converter) zero(t *ir.Type) *ir.Value {
	if matrix := spirv.InfoOf(t); matrix != nil {
		return c.emit(spec.OpCompositeConstruct, t, c.zero(matrix.Args[0].(*ir.Type)))
	}
	return c.constant(ir.ScalarAttr{Type: t})
}
