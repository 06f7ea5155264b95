package spirv

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// NewModule returns an empty spirv.module for Vulkan, in no block. It has no vce_triple, so the
// serializer deduces its version, capabilities, extensions and entry point interfaces.
func NewModule(loc ir.Loc) *ir.Op {
	op := ir.NewOp(Module, loc, nil)
	op.SetAttr("addressing_model", Enum(spec.AddressingModelLogical)).SetAttr("memory_model", Enum(spec.MemoryModelGLSL450))
	op.AddRegion().AddBlock()
	return op
}

// NewFunc adds a function with an empty entry block. A nil result means none.
func NewFunc(b *ir.Builder, name string, result *ir.Type, params ...*ir.Type) *ir.Op {
	var results []*ir.Type
	if result != nil {
		results = []*ir.Type{result}
	}
	op := b.New(Func, nil).SetAttr("sym_name", ir.StringAttr(name)).SetAttr("function_type", ir.FuncType(params, results))
	op.SetAttr("function_control", Enum(spec.FunctionControlNone)).AddRegion().AddBlock(params...)
	return op
}

// NewGlobal adds a global variable. Decorate it with attributes: descriptor_set and binding are
// i32, built_in is a string, and aliased, non_writable and the like are units.
func NewGlobal(b *ir.Builder, name string, pointee *ir.Type, class spec.StorageClass) *ir.Op {
	return b.New(GlobalVariable, nil).SetAttr("sym_name", ir.StringAttr(name)).SetAttr("type", Pointer(pointee, class))
}

// NewAddressOf returns the pointer to a global variable.
func NewAddressOf(b *ir.Builder, global *ir.Op) *ir.Value {
	v := b.Value(AddressOf, global.Attr("type").(*ir.Type))
	v.Op().SetAttr("variable", symbolOf(global))
	return v
}

func symbolOf(op *ir.Op) ir.SymbolAttr { return ir.SymbolAttr{Name: op.StringAttr("sym_name")} }

// NewVariable returns the pointer to a new variable of the Function class. It may be made anywhere
// in a function: the serializer moves it to the start.
func NewVariable(b *ir.Builder, pointee *ir.Type) *ir.Value {
	v := b.Value(Inst(spec.OpVariable), Pointer(pointee, spec.StorageClassFunction))
	v.Op().SetAttr("storage_class", Enum(spec.StorageClassFunction))
	return v
}

// NewConstant returns a constant of type t: a scalar, dense elements for a vector or an array, or
// a list for any composite. The serializer merges equal constants.
func NewConstant(b *ir.Builder, t *ir.Type, value ir.Attr) *ir.Value {
	v := b.Value(Constant, t)
	v.Op().SetAttr("value", value)
	return v
}

// NewEntryPoint makes a function an entry point, whose interface is the given global variables.
func NewEntryPoint(b *ir.Builder, model spec.ExecutionModel, fn *ir.Op, globals ...*ir.Op) *ir.Op {
	symbols := make([]ir.SymbolAttr, len(globals))
	for i, global := range globals {
		symbols[i] = symbolOf(global)
	}
	op := b.New(EntryPoint, nil).SetAttr("execution_model", Enum(model))
	return op.SetAttr("fn", symbolOf(fn)).SetAttr("interface", ir.List(symbols...))
}

// NewExecutionMode gives an entry point a mode, such as LocalSize with its three values.
func NewExecutionMode(b *ir.Builder, fn *ir.Op, mode spec.ExecutionMode, values ...int) *ir.Op {
	op := b.New(ExecutionMode, nil).SetAttr("execution_mode", Enum(mode))
	return op.SetAttr("fn", symbolOf(fn)).SetAttr("values", Literals(values...))
}

// NewLoop adds a [Loop] with an empty region.
func NewLoop(b *ir.Builder, control spec.LoopControl, results ...*ir.Type) *ir.Op {
	op := b.New(Loop, results).SetAttr("loop_control", Enum(control))
	op.AddRegion()
	return op
}

var noSelectionControl = Enum(spec.SelectionControlNone)

// NewSelection adds a [Selection] with an empty region.
func NewSelection(b *ir.Builder, control spec.SelectionControl, results ...*ir.Type) *ir.Op {
	hint := noSelectionControl
	if control != spec.SelectionControlNone {
		hint = Enum(control)
	}
	op := b.New(Selection, results).SetAttr("selection_control", hint)
	op.AddRegion()
	return op
}

// Edge is a destination of a branch, with the values for its arguments.
type Edge struct {
	To   *ir.Block
	Args []*ir.Value
}

// NewBranch adds an unconditional branch.
func NewBranch(b *ir.Builder, to *ir.Block, args ...*ir.Value) *ir.Op {
	op := b.New(Branch, nil, args...)
	op.Successors = []*ir.Block{to}
	return op
}

// NewBranchConditional adds a two-way branch.
func NewBranchConditional(b *ir.Builder, condition *ir.Value, ifTrue, ifFalse Edge) *ir.Op {
	op := b.New(BranchConditional, nil)
	setConditional(op, condition, ifTrue, ifFalse)
	return op
}

func setConditional(op *ir.Op, condition *ir.Value, ifTrue, ifFalse Edge) {
	op.SetGroups([]*ir.Value{condition}, ifTrue.Args, ifFalse.Args)
	op.Successors = []*ir.Block{ifTrue.To, ifFalse.To}
}

// NewSwitch adds a branch to the case whose literal has the bits of the selector, or else to fallback.
func NewSwitch(b *ir.Builder, selector *ir.Value, fallback Edge, literals []uint64, cases []Edge) *ir.Op {
	op := b.New(Switch, nil)
	setSwitch(op, selector, fallback, literals, cases)
	return op
}

func setSwitch(op *ir.Op, selector *ir.Value, fallback Edge, literals []uint64, cases []Edge) {
	op.Successors = append(make([]*ir.Block, 0, 1+len(cases)), fallback.To)
	args, counts := make([]*ir.Value, 0, 8), make([]int64, 0, len(cases))
	for _, c := range cases {
		op.Successors = append(op.Successors, c.To)
		args, counts = append(args, c.Args...), append(counts, int64(len(c.Args)))
	}
	op.SetGroups([]*ir.Value{selector}, fallback.Args, args)
	op.SetAttr("case_operand_segments", ir.Array(ir.I32, counts...))
	if len(cases) > 0 {
		op.SetAttr("literals", ir.Dense(ir.VectorType(selector.Type(), int64(len(cases))), literals...))
	}
}

// switchEdges returns the destinations of a verified switch, the default first.
func switchEdges(op *ir.Op) []Edge {
	args := op.Args()[1:]
	edges := make([]Edge, len(op.Successors))
	for i, to := range op.Successors {
		n := len(to.Args())
		edges[i], args = Edge{to, slices.Clip(args[:n])}, args[n:]
	}
	return edges
}

// ContinueTarget returns the block of a [Loop] at which its continue construct starts.
func ContinueTarget(loop *ir.Op) *ir.Block {
	blocks := loop.Region(0).Blocks()
	if at := loop.IntAttr(spvop.ContinueBlock); at != 0 {
		return blocks[at]
	}
	return blocks[len(blocks)-2]
}
