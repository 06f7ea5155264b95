package scf2spirv

import (
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

const barrierSemantics = spec.MemorySemanticsAcquireRelease | spec.MemorySemanticsUniformMemory | spec.MemorySemanticsWorkgroupMemory

var axisBuiltIns = map[*ir.OpDef]spec.BuiltIn{
	gpu.ThreadID: spec.BuiltInLocalInvocationId,
	gpu.BlockID:  spec.BuiltInWorkgroupId,
	gpu.GlobalID: spec.BuiltInGlobalInvocationId,
	gpu.GridDim:  spec.BuiltInNumWorkgroups,
}

var subgroupBuiltIns = map[*ir.OpDef]spec.BuiltIn{
	gpu.LaneID:       spec.BuiltInSubgroupLocalInvocationId,
	gpu.SubgroupID:   spec.BuiltInSubgroupId,
	gpu.SubgroupSize: spec.BuiltInSubgroupSize,
	gpu.NumSubgroups: spec.BuiltInNumSubgroups,
}

// intReductions and floatReductions are the subgroup reductions that take one instruction.
var (
	intReductions = map[string]spec.Op{
		"add": spec.OpGroupNonUniformIAdd, "mul": spec.OpGroupNonUniformIMul,
		"minsi": spec.OpGroupNonUniformSMin, "minui": spec.OpGroupNonUniformUMin,
		"maxsi": spec.OpGroupNonUniformSMax, "maxui": spec.OpGroupNonUniformUMax,
		"and": spec.OpGroupNonUniformBitwiseAnd, "or": spec.OpGroupNonUniformBitwiseOr, "xor": spec.OpGroupNonUniformBitwiseXor,
	}
	floatReductions = map[string]spec.Op{"add": spec.OpGroupNonUniformFAdd, "mul": spec.OpGroupNonUniformFMul}
)

// reduction returns the instruction for a gpu.subgroup_reduce, if there is one.
func reduction(op *ir.Op) (inst spec.Op, ok bool) {
	switch t := op.Arg(0).Type(); {
	case op.Attr("cluster_size") != nil:
	case t == ir.I32:
		inst, ok = intReductions[gpu.ReduceKind(op)]
	case t == ir.F32:
		inst, ok = floatReductions[gpu.ReduceKind(op)]
	}
	return inst, ok
}

// gpuOp converts an op of the gpu dialect, and reports whether op is one that it knows.
func (c *converter) gpuOp(op *ir.Op) bool {
	switch op.Def {
	case gpu.ThreadID, gpu.BlockID, gpu.GlobalID, gpu.GridDim:
		c.define(op, c.member(c.builtIn(axisBuiltIns[op.Def], ir.VectorType(ir.I32, 3)), gpu.Axis(op)))
	case gpu.BlockDim:
		c.define(op, c.word(int64(c.kernel.WorkgroupSize[gpu.Axis(op)])))
	case gpu.LaneID, gpu.SubgroupID, gpu.SubgroupSize, gpu.NumSubgroups:
		c.require(op, c.target.SubgroupBasic, "subgroups")
		c.usesSubgroups = true
		c.define(op, c.builtIn(subgroupBuiltIns[op.Def], ir.I32))
	case gpu.Barrier:
		c.hasBarrier = true
		barrier := c.b.New(spirv.Inst(spec.OpControlBarrier), nil).SetAttr("memory_semantics", spirv.Enum(barrierSemantics))
		barrier.SetAttr("execution_scope", spirv.Enum(spec.ScopeWorkgroup)).SetAttr("memory_scope", spirv.Enum(spec.ScopeWorkgroup))
	case gpu.Shuffle:
		c.shuffle(op)
	case gpu.SubgroupReduce:
		c.require(op, c.target.SubgroupArithmetic, "subgroup arithmetic")
		inst, _ := reduction(op)
		result := c.inSubgroup(inst, c.arg(op, 0))
		result.Op().SetAttr("group_operation", spirv.Enum(spec.GroupOperationReduce))
		c.define(op, result)
	default:
		return false
	}
	return true
}

func (c *converter) require(op *ir.Op, present bool, feature string) {
	if !present {
		panic(op.Loc.Errorf("this needs %s, which the target %s lacks", feature, c.target.Name))
	}
}

func (c *converter) builtIn(which spec.BuiltIn, t *ir.Type) *ir.Value {
	if c.builtIns[which] == nil {
		name := spirv.Enum(which).(ir.DialectAttr).Body
		variable, pointer := c.global(name, t, spec.StorageClassInput)
		c.inputs = append(c.inputs, variable.SetAttr("built_in", ir.StringAttr(name)))
		c.builtIns[which] = c.prologue.Value(spirv.Inst(spec.OpLoad), t, pointer)
	}
	return c.builtIns[which]
}

func (c *converter) inSubgroup(inst spec.Op, args ...*ir.Value) *ir.Value {
	c.usesSubgroups = true
	result := c.emit(inst, args[0].Type(), args...)
	result.Op().SetAttr("execution_scope", spirv.Enum(spec.ScopeSubgroup))
	return result
}

// shuffle converts what [shuffleByIndex] leaves: a swap, or a read from a lane of the subgroup.
func (c *converter) shuffle(op *ir.Op) {
	c.require(op, c.target.SubgroupShuffle, "subgroup shuffles")
	width, _ := gpu.Span(op)
	c.require(op, c.target.SubgroupSize == 0 || width <= int64(c.target.SubgroupSize), "wider subgroups")
	value, offset := c.arg(op, 0), c.arg(op, 1)
	known, _ := offset.ConstantInt()
	switch {
	case gpu.ShuffleMode(op) != "xor":
		c.define(op, c.inSubgroup(spec.OpGroupNonUniformShuffle, value, offset))
	case c.target.QuadSwaps && c.target.SubgroupQuad && known >= 1 && known <= 3:
		c.define(op, c.inSubgroup(spec.OpGroupNonUniformQuadSwap, value, c.word(known-1)))
	default:
		c.define(op, c.inSubgroup(spec.OpGroupNonUniformShuffleXor, value, offset))
	}
}
