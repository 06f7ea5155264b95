package scf2spirv

import (
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/internal/device/legal"
	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/builtin"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/spv/shortcut"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// Convert turns the gpu.func fn into a kernel for t. The size of a workgroup is fn's
// known_block_size, or else 1. Convert only reads fn, so several calls may run at once.
func Convert(fn *ir.Op, t *target.Target) (kernel *Kernel, err error) {
	defer pass.Recover("scf2spirv", &err)
	fn = fn.Clone(ir.Mapping{})
	if err := Prepare(fn, t); err != nil {
		return nil, err
	}
	for _, step := range legal.All() {
		step.Run(fn, t)
	}
	return Emit(fn, t)
}

// Emit is the last step of [Convert], for the compiler's table of passes.
func Emit(fn *ir.Op, t *target.Target) (kernel *Kernel, err error) {
	defer pass.Recover("convert-to-spirv", &err)
	legal.MustBeDone(fn)
	source := legal.Open(fn)
	defer source.Close()
	return newConverter(source, t).run(), nil
}

// ExtraTrips bounds the loop trips that converting op adds to each run of it, not counting the ops
// in its regions. For an atomic it is an estimate, since other subgroups can force any number of retries.
func ExtraTrips(op *ir.Op, t *target.Target) int {
	if emulate.Retries(op, t) {
		const unknownSubgroupSize = 8 // that of the devices that have a loop budget
		return 2*max(t.SubgroupSize, unknownSubgroupSize) + 1
	}
	if op.Is(scf.While) && isCompound(op) {
		return 1
	}
	return mathlib.Trips(op)
}

// converter builds the module of one kernel, in one walk over its legal form.
type converter struct {
	fn        *ir.Op
	highWords map[*ir.Value]*ir.Value
	target    *target.Target
	kernel    *Kernel

	// b is where the next instruction goes. The prologue holds those that are needed once.
	b, prologue *ir.Builder
	function    *ir.Op

	// A vector is held as its elements.
	scalars   map[*ir.Value]*ir.Value
	vectors   map[*ir.Value][]*ir.Value
	buffers   map[*ir.Value]*buffer
	constants map[ir.ScalarAttr]*ir.Value
	quotients map[quotientKey]*ir.Value
	builtIns  map[spec.BuiltIn]*ir.Value
	extended  map[spec.GL]*ir.OpDef

	inputs           []*ir.Op // the variables of the built-ins
	exactDivision    *ir.Value
	texelViews       int
	sharedArrays     int
	hasBarrier       bool
	usesSubgroups    bool
	usesMatrices     bool
	usesF32, usesF64 bool
}

func newConverter(source legal.Kernel, t *target.Target) *converter {
	size := 0
	for range source.Func.Walk() {
		size++
	}
	return &converter{
		fn:        source.Func,
		highWords: source.HighWords,
		target:    t,
		kernel:    &Kernel{Module: spirv.NewModule(source.Func.Loc)},
		scalars:   make(map[*ir.Value]*ir.Value, size),
		vectors:   map[*ir.Value][]*ir.Value{},
		buffers:   map[*ir.Value]*buffer{},
		constants: map[ir.ScalarAttr]*ir.Value{},
		quotients: map[quotientKey]*ir.Value{},
		builtIns:  map[spec.BuiltIn]*ir.Value{},
		extended:  map[spec.GL]*ir.OpDef{},
	}
}

func (c *converter) run() *Kernel {
	k, loc := c.kernel, c.fn.Loc
	k.Name, k.Loc, k.WorkgroupSize = c.fn.StringAttr("sym_name"), loc.String(), workgroupSize(c.fn)
	top := ir.AtEnd(k.Module.Body(0), loc)
	c.function = spirv.NewFunc(top, k.Name, nil)
	body := c.function.Region(0).AddBlock()
	c.prologue, c.b = ir.AtEnd(c.function.Body(0), loc), ir.AtEnd(body, loc)

	params := c.declareArguments()
	c.block(c.fn.Body(0))
	c.b.New(spirv.Inst(spec.OpReturn), nil)
	c.hideZeros()
	spirv.NewBranch(c.prologue, body)
	c.assignBindings(params)
	rewrite.RemoveDead(c.function)
	if c.isWebGPU() {
		c.showSigns()
	}
	shortcut.Add(k.Module)
	if c.usesMatrices {
		useVulkanModel(k.Module)
	}

	if size := c.target.SubgroupSize; size != 0 && (c.usesSubgroups || c.usesMatrices) {
		k.SubgroupSize, k.FullSubgroups = size, k.WorkgroupSize[0]%size == 0
	}
	spirv.NewEntryPoint(top, spec.ExecutionModelGLCompute, c.function, c.inputs...)
	spirv.NewExecutionMode(top, c.function, spec.ExecutionModeLocalSize, k.WorkgroupSize[:]...)
	if c.usesF32 && c.keepsSpecials(ir.F32) {
		spirv.NewExecutionMode(top, c.function, spec.ExecutionModeSignedZeroInfNanPreserve, 32)
	}
	if c.usesF64 && c.keepsSpecials(ir.F64) {
		spirv.NewExecutionMode(top, c.function, spec.ExecutionModeSignedZeroInfNanPreserve, 64)
	}
	if widens, narrows := convertsF16(c.fn); !c.target.CPU && (widens || narrows) {
		spirv.NewExecutionMode(top, c.function, spec.ExecutionModeSignedZeroInfNanPreserve, 16)
		spirv.NewExecutionMode(top, c.function, spec.ExecutionModeDenormPreserve, 16)
		if narrows {
			spirv.NewExecutionMode(top, c.function, spec.ExecutionModeRoundingModeRTE, 16)
		}
	}
	return k
}

// convertsF16 reports which conversions emulation has left to the device.
func convertsF16(fn *ir.Op) (widens, narrows bool) {
	for op := range fn.Walk() {
		widens = widens || op.Is(arith.ExtF) && op.Arg(0).Type() == ir.F16
		narrows = narrows || op.Is(arith.TruncF) && op.Result(0).Type() == ir.F16
	}
	return widens, narrows
}

func workgroupSize(fn *ir.Op) [3]int {
	size := [3]int{1, 1, 1}
	for i, n := range gpu.KnownSizes(fn, gpu.KnownBlockSize) {
		size[i] = int(n)
	}
	return size
}

// block converts the ops of a block, but for its terminator.
func (c *converter) block(block *ir.Block) {
	for op := block.First(); op != block.Last(); op = op.Next() {
		c.b.Loc = op.Loc
		c.op(op)
	}
}

func (c *converter) op(op *ir.Op) {
	if inst, ok := instructions[op.Def]; ok {
		c.instruction(op, inst)
		return
	}
	switch op.Def {
	case arith.Constant:
		if !op.Unused() {
			c.constantOp(op)
		}
	case builtin.UnrealizedConversionCast: // of a word to the narrow value that it holds
		c.define(op, c.arg(op, 0))
	case memref.Load:
		c.define(op, c.load(c.buffer(op, 0), op.Arg(1), 0))
	case memref.Store:
		c.store(c.buffer(op, 1), op.Arg(2), 0, c.arg(op, 0))
	case vector.Load:
		c.vectorLoad(op)
	case vector.Store:
		c.vectorStore(op)
	case vector.Extract:
		c.extract(op)
	case vector.FromElements:
		c.vectors[op.Result(0)] = c.operands(op, 0)
	case scf.For:
		c.forLoop(op)
	case scf.If:
		c.selection(op)
	case scf.While:
		c.whileLoop(op)
	case memref.Alloca:
		c.alloca(op)
	case memref.AtomicRMW:
		c.atomic(op)
	case memref.GenericAtomicRMW:
		c.compareAndSwap(op)
	default:
		if !c.scalarOp(op) && !c.gpuOp(op) && !c.matrixOp(op) {
			panic(op.Errorf("is not supported in a kernel"))
		}
	}
}

// scalarType returns the type that holds values of t.
func scalarType(t *ir.Type) *ir.Type {
	if t == ir.Index {
		return ir.I32
	}
	if m, ok := t.Data().(gpu.Matrix); ok {
		return matrixType(m)
	}
	return t
}

// types returns the types of the scalars that hold values.
func types(values []*ir.Value) []*ir.Type {
	var list []*ir.Type
	for _, t := range ir.TypesOf(values) {
		for range t.NumElements() {
			list = append(list, scalarType(t.Elem()))
		}
	}
	return list
}

// arg returns what holds operand i of op, which is a scalar.
func (c *converter) arg(op *ir.Op, i int) *ir.Value {
	v := c.scalars[op.Arg(i)]
	if v == nil {
		panic(op.Errorf("cannot take %v in a kernel", op.Arg(i).Type()))
	}
	return v
}

// operands returns the scalars that hold the operands of op, from the first'th on.
func (c *converter) operands(op *ir.Op, first int) []*ir.Value {
	list := make([]*ir.Value, 0, op.NumArgs()-first)
	for i := first; i < op.NumArgs(); i++ {
		if v := op.Arg(i); v.Type().IsVector() {
			list = append(list, c.vectors[v]...)
		} else {
			list = append(list, c.arg(op, i))
		}
	}
	return list
}

// bind says that scalars hold values.
func (c *converter) bind(values, scalars []*ir.Value) {
	for _, v := range values {
		n := v.Type().NumElements()
		if v.Type().IsVector() {
			c.vectors[v] = scalars[:n:n]
		} else {
			c.scalars[v] = scalars[0]
		}
		scalars = scalars[n:]
	}
}

func (c *converter) define(op *ir.Op, v *ir.Value) { c.scalars[op.Result(0)] = v }

func (c *converter) emit(op spec.Op, t *ir.Type, args ...*ir.Value) *ir.Value {
	return c.b.Value(spirv.Inst(op), t, args...)
}

func (c *converter) emitGL(inst spec.GL, t *ir.Type, args ...*ir.Value) *ir.Value {
	def := c.extended[inst]
	if def == nil {
		def = spirv.GL(inst)
		c.extended[inst] = def
	}
	return c.b.Value(def, t, args...)
}

// at runs emit with b as the place for instructions.
func (c *converter) at(b *ir.Builder, emit func()) {
	outer := c.b
	c.b = b
	emit()
	c.b = outer
}

func (c *converter) constant(attr ir.ScalarAttr) *ir.Value {
	v := c.constants[attr]
	if v == nil {
		v = spirv.NewConstant(ir.AtStart(c.function.Body(0), c.fn.Loc), attr.Type, attr)
		c.constants[attr] = v
	}
	return v
}

func (c *converter) word(n int64) *ir.Value { return c.constant(ir.IntAttr(ir.I32, n)) }

// member extracts part i of a vector or a structure.
func (c *converter) member(composite *ir.Value, i int) *ir.Value {
	v := c.emit(spec.OpCompositeExtract, spirv.Element(composite.Type(), i), composite)
	v.Op().SetAttr("indices", memberIndices()[i])
	return v
}

// global declares a variable, and returns it and the pointer to it. Its name starts with the
// kernel's, so that the modules of different kernels can be merged.
func (c *converter) global(name string, t *ir.Type, class spec.StorageClass) (*ir.Op, *ir.Value) {
	variable := spirv.NewGlobal(ir.Before(c.function), c.kernel.Name+"."+name, t, class)
	return variable, spirv.NewAddressOf(c.prologue, variable)
}
