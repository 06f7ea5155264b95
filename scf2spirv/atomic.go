package scf2spirv

import (
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// atomics goes by [memref.Combiner].
var atomics = map[*ir.OpDef]spec.Op{
	nil:         spec.OpAtomicExchange,
	arith.AddF:  spec.OpAtomicFAddEXT,
	arith.AddI:  spec.OpAtomicIAdd,
	arith.AndI:  spec.OpAtomicAnd,
	arith.OrI:   spec.OpAtomicOr,
	arith.XOrI:  spec.OpAtomicXor,
	arith.MaxSI: spec.OpAtomicSMax,
	arith.MaxUI: spec.OpAtomicUMax,
	arith.MinSI: spec.OpAtomicSMin,
	arith.MinUI: spec.OpAtomicUMin,
}

// atomicOn emits an atomic instruction. The attributes called semantics are set to relaxed.
func (c *converter) atomicOn(buf *buffer, inst spec.Op, args []*ir.Value, semantics ...string) *ir.Value {
	buf.read, buf.written = true, true
	scope := spec.ScopeWorkgroup
	if buf.isArgument() {
		scope = spec.ScopeDevice
	}
	old := c.emit(inst, buf.elem(), args...)
	old.Op().SetAttr("memory_scope", spirv.Enum(scope))
	for _, name := range semantics {
		old.Op().SetAttr(name, spirv.Enum(spec.MemorySemantics(0)))
	}
	return old
}

func (c *converter) atomic(op *ir.Op) {
	buf, inst := c.buffer(op, 1), atomics[memref.Combiner(op.IntAttr("kind"))]
	c.define(op, c.atomicOn(buf, inst, []*ir.Value{c.element(buf, op.Arg(2), 0), c.arg(op, 0)}, "semantics"))
}

// compareAndSwap converts a generic atomic on an integer to a loop that tries until no one has come between.
func (c *converter) compareAndSwap(op *ir.Op) {
	buf, body := c.buffer(op, 0), op.Body(0)
	t := buf.elem()
	load, args := spec.OpAtomicLoad, []*ir.Value{c.element(buf, op.Arg(1), 0)}
	if !c.target.CPU { // MLIR's spirv dialect has no atomic load
		load, args = spec.OpAtomicOr, append(args, c.constant(ir.IntAttr(t, 0)))
	}
	first := c.atomicOn(buf, load, args, "semantics")
	l := c.newLoop([]*ir.Value{first}, []*ir.Type{t})
	expected := l.header.Arg(0)
	c.scalars[body.Arg(0)] = expected
	spirv.NewBranch(ir.AtEnd(l.header, op.Loc), l.body)
	var found *ir.Value
	c.in(l.body, func() {
		c.block(body)
		args := []*ir.Value{c.element(buf, op.Arg(1), 0), c.arg(body.Last(), 0), expected}
		found = c.atomicOn(buf, spec.OpAtomicCompareExchange, args, "equal_semantics", "unequal_semantics")
		failed := c.emit(spec.OpINotEqual, ir.I1, found, expected)
		spirv.NewBranchConditional(c.b, failed, spirv.Edge{To: l.next}, spirv.Edge{To: l.merge})
	})
	c.finish(l, []*ir.Value{found}, []*ir.Value{expected})
	c.define(op, l.op.Result(0))
}
