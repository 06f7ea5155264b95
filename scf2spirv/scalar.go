package scf2spirv

import (
	gomath "math"
	"sync"

	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// instruction is the one instruction that an op becomes.
type instruction struct {
	op      spec.Op
	gl      spec.GL
	logical spec.Op // for i1
	// strict instructions must not be merged with their neighbours, as in (1+y)-y = 1, or with the opposite cast.
	strict bool
}

// The signed remainders and floor divisions that mathlib leaves have no negative operand.
var instructions = map[*ir.OpDef]instruction{
	arith.AddI:       {op: spec.OpIAdd},
	arith.SubI:       {op: spec.OpISub},
	arith.MulI:       {op: spec.OpIMul},
	arith.DivSI:      {op: spec.OpSDiv},
	arith.DivUI:      {op: spec.OpUDiv},
	arith.FloorDivSI: {op: spec.OpUDiv},
	arith.RemSI:      {op: spec.OpUMod},
	arith.RemUI:      {op: spec.OpUMod},
	arith.AndI:       {op: spec.OpBitwiseAnd, logical: spec.OpLogicalAnd},
	arith.OrI:        {op: spec.OpBitwiseOr, logical: spec.OpLogicalOr},
	arith.XOrI:       {op: spec.OpBitwiseXor, logical: spec.OpLogicalNotEqual},
	arith.ShLI:       {op: spec.OpShiftLeftLogical},
	arith.ShRUI:      {op: spec.OpShiftRightLogical},
	arith.ShRSI:      {op: spec.OpShiftRightArithmetic},
	arith.MinSI:      {gl: spec.GLSMin},
	arith.MinUI:      {gl: spec.GLUMin},
	arith.MaxSI:      {gl: spec.GLSMax},
	arith.MaxUI:      {gl: spec.GLUMax},
	math.CtPop:       {op: spec.OpBitCount},
	arith.Select:     {op: spec.OpSelect},

	arith.AddF:    {op: spec.OpFAdd, strict: true},
	arith.SubF:    {op: spec.OpFSub, strict: true},
	arith.MulF:    {op: spec.OpFMul, strict: true},
	arith.DivF:    {op: spec.OpFDiv, strict: true},
	math.Fma:      {gl: spec.GLFma, strict: true},
	arith.NegF:    {op: spec.OpFNegate},
	arith.MaxNumF: {gl: spec.GLFMax},
	arith.MinNumF: {gl: spec.GLFMin},
	math.AbsF:     {gl: spec.GLFAbs},
	math.Floor:    {gl: spec.GLFloor},
	math.Ceil:     {gl: spec.GLCeil},
	math.Sqrt:     {gl: spec.GLSqrt},
	math.Rsqrt:    {gl: spec.GLInverseSqrt},
	math.Exp2:     {gl: spec.GLExp2},

	arith.ExtF:   {op: spec.OpFConvert},
	arith.TruncF: {op: spec.OpFConvert, strict: true},
	arith.SIToFP: {op: spec.OpConvertSToF},
	arith.FPToSI: {op: spec.OpConvertFToS, strict: true},
	arith.FPToUI: {op: spec.OpConvertFToU, strict: true},
}

var intComparisons = [...]spec.Op{
	arith.EQ: spec.OpIEqual, arith.NE: spec.OpINotEqual,
	arith.SLT: spec.OpSLessThan, arith.SLE: spec.OpSLessThanEqual,
	arith.SGT: spec.OpSGreaterThan, arith.SGE: spec.OpSGreaterThanEqual,
	arith.ULT: spec.OpULessThan, arith.ULE: spec.OpULessThanEqual,
	arith.UGT: spec.OpUGreaterThan, arith.UGE: spec.OpUGreaterThanEqual,
}

var floatComparisons = [...]spec.Op{
	arith.OEQ: spec.OpFOrdEqual, arith.ONE: spec.OpFOrdNotEqual,
	arith.OLT: spec.OpFOrdLessThan, arith.OLE: spec.OpFOrdLessThanEqual,
	arith.OGT: spec.OpFOrdGreaterThan, arith.OGE: spec.OpFOrdGreaterThanEqual,
	arith.UEQ: spec.OpFUnordEqual, arith.UNE: spec.OpFUnordNotEqual,
	arith.FULT: spec.OpFUnordLessThan, arith.FULE: spec.OpFUnordLessThanEqual,
	arith.FUGT: spec.OpFUnordGreaterThan, arith.FUGE: spec.OpFUnordGreaterThanEqual,
}

var memberIndices = sync.OnceValue(func() [4]ir.Attr {
	return [4]ir.Attr{spirv.Literals(0), spirv.Literals(1), spirv.Literals(2), spirv.Literals(3)}
})

func (c *converter) instruction(op *ir.Op, inst instruction) {
	var room [3]*ir.Value
	args := room[:op.NumArgs()]
	for i := range args {
		args[i] = c.arg(op, i)
	}
	if op.Def == arith.Select && op.Attr(mathlib.IfExactAttr) != nil {
		if c.isStandalone() || c.isWebGPU() { // whose hosts would not know
			c.define(op, args[2])
			return
		}
		args[0] = c.dividesExactly()
	}
	t := scalarType(op.Result(0).Type())
	c.noteFloat(t)
	var result *ir.Value
	switch {
	case inst.gl != 0:
		result = c.emitGL(inst.gl, t, args...)
	case t == ir.I1 && inst.logical != 0:
		result = c.emit(inst.logical, t, args...)
	case op.Def == arith.DivSI && mathlib.InRange(op):
		result = c.emit(spec.OpUDiv, t, args...)
	default:
		result = c.emit(inst.op, t, args...)
	}
	if inst.strict && !mayContract(op) && !mathlib.Allows(op, "reassoc") {
		strict(result)
	}
	c.define(op, result)
}

// dividesExactly returns the constant that [spvbin.ExactDivision] describes.
func (c *converter) dividesExactly() *ir.Value {
	if c.exactDivision == nil {
		name := c.kernel.Name + spvbin.ExactDivision
		ir.Before(c.function).New(spirv.SpecConstant, nil).SetAttr("sym_name", ir.StringAttr(name)).SetAttr("default_value", ir.BoolAttr(false))
		c.exactDivision = c.prologue.Value(spirv.ReferenceOf, ir.I1)
		c.exactDivision.Op().SetAttr("spec_const", ir.SymbolAttr{Name: name})
	}
	return c.exactDivision
}

// mayContract reports whether op is a multiply-add that may be fused, or a half of one. No other op with the flag
// contract goes without NoContraction, since Mesa then also reorders it.
func mayContract(op *ir.Op) bool {
	is := func(op *ir.Op, defs ...*ir.OpDef) bool { return op.Is(defs...) && mathlib.Allows(op, "contract") }
	if is(op, arith.MulF) {
		for use := range op.Result(0).Uses() {
			if is(use.Op, arith.AddF, arith.SubF) {
				return true
			}
		}
	}
	return is(op, math.Fma) || is(op, arith.AddF, arith.SubF) && (is(op.Arg(0).Op(), arith.MulF) || is(op.Arg(1).Op(), arith.MulF))
}

// strict forbids the driver to merge the instruction that gives v with its neighbours.
func strict(v *ir.Value) *ir.Value {
	v.Op().SetAttr("no_contraction", ir.UnitAttr{})
	return v
}

func (c *converter) noteFloat(t *ir.Type) {
	c.usesF32 = c.usesF32 || t == ir.F32
	c.usesF64 = c.usesF64 || t == ir.F64
}

// scalarOp converts the arith and math ops that need more than a table, and reports whether op is one.
func (c *converter) scalarOp(op *ir.Op) bool {
	switch op.Def {
	case arith.CmpI:
		c.define(op, c.emit(intComparisons[op.IntAttr("predicate")], ir.I1, c.arg(op, 0), c.arg(op, 1)))
	case arith.CmpF:
		c.define(op, c.compareFloats(arith.FloatPredicate(op.IntAttr("predicate")), c.arg(op, 0), c.arg(op, 1)))
	case arith.ExtSI, arith.ExtUI, arith.TruncI, arith.IndexCast, arith.IndexCastUI, arith.Bitcast, arith.UIToFP:
		c.define(op, c.cast(op.Def, c.arg(op, 0), scalarType(op.Result(0).Type())))
	case arith.MulUIExtended, arith.MulSIExtended:
		if op.Arg(0).Type() != ir.I32 {
			return false
		}
		if c.isTranslated() || c.isStandalone() && op.Is(arith.MulSIExtended) {
			c.bind(op.Results(), c.multiplyInHalves(c.arg(op, 0), c.arg(op, 1), op.Is(arith.MulSIExtended)))
			break
		}
		inst := spec.OpUMulExtended
		if op.Is(arith.MulSIExtended) {
			inst = spec.OpSMulExtended
		}
		both := c.emit(inst, spirv.Struct([]*ir.Type{ir.I32, ir.I32}), c.arg(op, 0), c.arg(op, 1))
		c.bind(op.Results(), []*ir.Value{c.member(both, 0), c.member(both, 1)})
	case math.Trunc:
		c.define(op, c.truncate(c.arg(op, 0)))
	case math.RoundEven:
		c.define(op, c.roundEven(c.arg(op, 0)))
	case math.CountLeadingZeros:
		top := c.emitGL(spec.GLFindUMsb, ir.I32, c.arg(op, 0))
		c.define(op, c.emit(spec.OpISub, ir.I32, c.word(31), top))
	case math.CountTrailingZeros:
		bottom := c.emitGL(spec.GLFindILsb, ir.I32, c.arg(op, 0))
		c.define(op, c.emitGL(spec.GLUMin, ir.I32, bottom, c.word(32)))
	default:
		return false
	}
	return true
}

func (c *converter) compareFloats(p arith.FloatPredicate, x, y *ir.Value) *ir.Value {
	if c.noteFloat(x.Type()); !c.keepsSpecials(x.Type()) {
		if byBits := c.compareByBits(p, x, y); byBits != nil {
			return byBits
		}
	}
	if c.isTranslated() {
		if plain := c.comparePlainly(p, x, y); plain != nil {
			return plain
		}
	}
	switch p {
	case arith.AlwaysFalse, arith.AlwaysTrue:
		return c.constant(ir.BoolAttr(p == arith.AlwaysTrue))
	case arith.ORD:
		return c.emit(spec.OpLogicalNot, ir.I1, c.compareFloats(arith.UNO, x, y))
	case arith.UNO:
		unordered := c.emit(spec.OpIsNan, ir.I1, x)
		if x == y {
			return unordered
		}
		return c.emit(spec.OpLogicalOr, ir.I1, unordered, c.emit(spec.OpIsNan, ir.I1, y))
	}
	return c.emit(floatComparisons[p], ir.I1, x, y)
}

func (c *converter) cast(def *ir.OpDef, x *ir.Value, to *ir.Type) *ir.Value {
	switch from := x.Type(); {
	case from == to:
		return x
	case def == arith.Bitcast:
		return c.emit(spec.OpBitcast, to, x)
	case def == arith.UIToFP && from == ir.I32 && to == ir.F32:
		return c.unsignedToF32(x)
	case def == arith.UIToFP:
		return c.emit(spec.OpConvertUToF, to, x)
	case to == ir.I1:
		one := c.constant(ir.IntAttr(from, 1))
		return c.emit(spec.OpIEqual, to, c.emit(spec.OpBitwiseAnd, from, x, one), one)
	case from == ir.I1:
		truth := ir.IntAttr(to, 1)
		if def == arith.ExtSI {
			truth = ir.IntAttr(to, -1)
		}
		return c.emit(spec.OpSelect, to, x, c.constant(truth), c.constant(ir.IntAttr(to, 0)))
	case def == arith.ExtSI:
		return c.extendSign(x, to)
	}
	return c.emit(spec.OpUConvert, to, x)
}

func (c *converter) constantOp(op *ir.Op) {
	scalar := func(attr ir.ScalarAttr) *ir.Value {
		if attr.Type != ir.Index {
			return c.constant(attr)
		}
		if n := attr.Int(); n < gomath.MinInt32 || n > gomath.MaxInt32 {
			panic(op.Errorf("has the index %d, but an index has 32 bits in a kernel", n))
		}
		return c.word(attr.Int())
	}
	switch value := op.Attr("value").(type) {
	case ir.ScalarAttr:
		c.define(op, scalar(value))
	case *ir.DenseAttr:
		elements := make([]*ir.Value, value.Type.NumElements())
		for i := range elements {
			elements[i] = scalar(value.At(i))
		}
		c.vectors[op.Result(0)] = elements
	}
}

func (c *converter) extract(op *ir.Op) {
	elements := c.vectors[op.Arg(0)]
	if op.Arg(0).Type().Rank() != 1 || !op.Result(0).Type().IsScalar() {
		panic(op.Errorf("must take one element of a vector of rank 1 in a kernel"))
	}
	if op.NumArgs() == 1 {
		c.define(op, elements[max(ir.Ints(op.Attr("static_position"))[0], 0)])
		return
	}
	result := elements[0]
	for i := 1; i < len(elements); i++ {
		here := c.emit(spec.OpIEqual, ir.I1, c.arg(op, 1), c.word(int64(i)))
		result = c.emit(spec.OpSelect, result.Type(), here, elements[i], result)
	}
	c.define(op, result)
}
