package scf2spirv

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// The values of CooperativeMatrixUse, CooperativeMatrixLayout and CooperativeMatrixOperands.
var matrixUses = map[string]uint32{"AOp": 0, "BOp": 1, "COp": 2}

const (
	rowMajor, columnMajor = 0, 1
	allSigned             = 0xF
)

// matrixFunctions are those that SPIR-V applies to whole matrices.
var matrixFunctions = map[string]spec.Op{
	"addf": spec.OpFAdd, "subf": spec.OpFSub, "mulf": spec.OpFMul, "divf": spec.OpFDiv, "negatef": spec.OpFNegate,
	"addi": spec.OpIAdd, "subi": spec.OpISub, "muli": spec.OpIMul, "divs": spec.OpSDiv, "divu": spec.OpUDiv, "negates": spec.OpSNegate,
	"extf": spec.OpFConvert, "truncf": spec.OpFConvert,
}

// matrixType returns the cooperative matrix for m. The sign of its integers goes on the multiplication instead.
func matrixType(m gpu.Matrix) *ir.Type {
	elem := m.Elem
	if elem.IsInt() {
		elem = ir.IntType(elem.Width(), ir.Signless)
	}
	return spirv.TypeInfo{Op: spec.OpTypeCooperativeMatrixKHR, Args: []ir.Attr{elem, spirv.Enum(spec.ScopeSubgroup),
		ir.IntAttr(ir.I32, m.Rows), ir.IntAttr(ir.I32, m.Columns), spvop.EnumAttr(spec.KindCooperativeMatrixUse, matrixUses[m.Use])}}.Type()
}

// checkMatrix refuses a matrix that is part of no product of t.
func checkMatrix(op *ir.Op, m gpu.Matrix, t *target.Target) {
	if !slices.ContainsFunc(t.Matrices, func(s target.MatrixShape) bool {
		switch m.Use {
		case "AOp":
			return m.Rows == s.M && m.Columns == s.K && m.Elem.String() == s.Operand
		case "BOp":
			return m.Rows == s.K && m.Columns == s.N && m.Elem.String() == s.Operand
		}
		return m.Rows == s.M && m.Columns == s.N && m.Elem.String() == s.Result
	}) {
		panic(op.Errorf("needs the cooperative matrix %v, and those of the target %s are %v", m.Type(), t.Name, t.Matrices))
	}
}

// matrixOp converts a gpu.subgroup_mma op, and reports whether op is one.
func (c *converter) matrixOp(op *ir.Op) bool {
	switch op.Def {
	case gpu.SubgroupMmaLoadMatrix:
		c.buffer(op, 0).read = true
		pointer, stride := c.matrixAddress(op, 0)
		c.define(op, c.emit(spec.OpCooperativeMatrixLoadKHR, scalarType(op.Result(0).Type()), pointer, stride))
		setLayout(c.scalars[op.Result(0)].Op(), op)
	case gpu.SubgroupMmaStoreMatrix:
		c.buffer(op, 1).written = true
		pointer, stride := c.matrixAddress(op, 1)
		setLayout(c.b.New(spirv.Inst(spec.OpCooperativeMatrixStoreKHR), nil, pointer, c.arg(op, 0), stride), op)
	case gpu.SubgroupMmaCompute:
		c.matrixProduct(op)
	case gpu.SubgroupMmaConstantMatrix:
		c.define(op, c.emit(spec.OpCompositeConstruct, scalarType(op.Result(0).Type()), c.matrixElement(op)))
	case gpu.SubgroupMmaElementwise:
		c.matrixFunction(op)
	case spirv.Inst(spec.OpSDot), spirv.Inst(spec.OpUDot), spirv.Inst(spec.OpSUDot): // the least of matrix products
		c.define(op, c.b.New(op.Def, []*ir.Type{ir.I32}, c.arg(op, 0), c.arg(op, 1)).SetAttr("format", op.Attr("format")).Result(0))
		return true
	default:
		return false
	}
	c.usesMatrices = true
	return true
}

func setLayout(inst, op *ir.Op) {
	layout := uint32(rowMajor)
	if op.Attr("transpose") != nil {
		layout = columnMajor
	}
	inst.SetAttr("matrix_layout", spvop.EnumAttr(spec.KindCooperativeMatrixLayout, layout))
}

// matrixAddress returns where a matrix starts in the buffer that is operand i, and its stride in the units of that pointer.
func (c *converter) matrixAddress(op *ir.Op, i int) (pointer, stride *ir.Value) {
	buf, lead := c.buffer(op, i), op.IntAttr("leadDimension")
	lines, lineBytes := gpu.MatrixLines(op)
	cell := int64(buf.elem().Bytes())
	switch alignment := min(lineBytes, 16); {
	case buf.class == spec.StorageClassFunction:
		panic(op.Errorf("needs a buffer or workgroup memory, not an array of one invocation"))
	case lead < 0 || lead*cell%alignment != 0:
		panic(op.Errorf("needs a leadDimension that is a multiple of %d bytes", alignment))
	case buf.quads:
		return c.address(buf, buf.views[0].elem, c.quotient(op.Arg(i+1), 2)), c.word(lead / 4)
	case buf.isArgument() || buf.trusted:
		return c.element(buf, op.Arg(i+1), 0), c.word(lead)
	}
	last := buf.root.Type().NumElements() - (lines-1)*lead - lineBytes/cell
	if last < 0 {
		panic(op.Errorf("reaches past the end of its workgroup memory"))
	}
	return c.address(buf, buf.elem(), c.emitGL(spec.GLUMin, ir.I32, c.arg(op, i+1), c.word(last))), c.word(lead)
}

func (c *converter) matrixProduct(op *ir.Op) {
	a, b, sum := gpu.MatrixOf(op.Arg(0)), gpu.MatrixOf(op.Arg(1)), gpu.MatrixOf(op.Arg(2))
	shape := target.MatrixShape{M: a.Rows, N: b.Columns, K: a.Columns, Operand: a.Elem.String(), Result: sum.Elem.String()}
	if a.Elem != b.Elem || !slices.Contains(c.target.Matrices, shape) {
		panic(op.Errorf("multiplies %v by %v, and the products of the target %s are %v", a.Type(), b.Type(), c.target.Name, c.target.Matrices))
	}
	// a_transpose and b_transpose only repeat how the operands were loaded.
	result := c.emit(spec.OpCooperativeMatrixMulAddKHR, matrixType(sum), c.operands(op, 0)...)
	if shape.Operand == "si8" {
		result.Op().SetAttr("matrix_operands", spvop.EnumAttr(spec.KindCooperativeMatrixOperands, allSigned))
	}
	c.define(op, result)
}

// matrixElement returns the operand of a constant matrix. A narrow one has become the low bits of a word.
func (c *converter) matrixElement(op *ir.Op) *ir.Value {
	switch v, elem := c.arg(op, 0), gpu.MatrixOf(op.Result(0)).Elem; {
	case elem == ir.F16:
		return c.member(c.emit(spec.OpBitcast, ir.VectorType(ir.F16, 2), v), 0)
	case elem.Width() == 8:
		return c.emit(spec.OpUConvert, ir.I8, v)
	default:
		return v
	}
}

func (c *converter) matrixFunction(op *ir.Op) {
	name, result := gpu.MatrixFunction(op), gpu.MatrixOf(op.Result(0))
	inst, ok := matrixFunctions[name]
	if !ok {
		panic(op.Errorf("cannot apply %s to a cooperative matrix; store the matrix and work on its elements", name))
	}
	operands := 2
	if inst == spec.OpFNegate || inst == spec.OpSNegate || inst == spec.OpFConvert {
		operands = 1
	}
	misfit := func(v *ir.Value) bool {
		m := gpu.MatrixOf(v)
		if inst == spec.OpFConvert && m.Elem != result.Elem && m.Elem != nil && m.Elem.IsFloat() {
			m.Elem = result.Elem
		} else if inst == spec.OpFConvert {
			return true
		}
		return m != result
	}
	if op.NumArgs() != operands || result.Elem == nil || slices.ContainsFunc(op.Args(), misfit) || result.Elem.IsFloat() != (name[len(name)-1] == 'f') {
		panic(op.Errorf("has operands that do not suit %s", name))
	}
	c.define(op, c.emit(inst, matrixType(result), c.operands(op, 0)...))
}
