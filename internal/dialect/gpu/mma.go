package gpu

import (
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/ir"
)

// Matrix is the [ir.Type.Data] of !gpu.mma_matrix, a matrix that a subgroup holds together.
type Matrix struct {
	Rows, Columns int64
	Elem          *ir.Type
	// Use is "AOp", "BOp" or "COp".
	Use string
}

// Type returns the type that m describes.
func (m Matrix) Type() *ir.Type {
	return ir.DialectType(fmt.Sprintf("!gpu.mma_matrix<%dx%dx%v, %q>", m.Rows, m.Columns, m.Elem, m.Use), m)
}

func parseType(p *ir.Parser, name string) *ir.Type {
	if name != "gpu.mma_matrix" {
		return nil
	}
	p.Expect("<")
	shape := p.Shape()
	if len(shape) != 2 || min(shape[0], shape[1]) <= 0 {
		p.Failf("a matrix needs two static sizes")
	}
	m := Matrix{Rows: shape[0], Columns: shape[1], Elem: p.Type()}
	p.Expect(",")
	uses := []string{"AOp", "BOp", "COp"}
	m.Use = uses[p.OneOf(uses...)]
	p.Expect(">")
	return m.Type()
}

// SubgroupMmaLoadMatrix is gpu.subgroup_mma_load_matrix.
var SubgroupMmaLoadMatrix = ir.Define(ir.OpDef{
	Name:     "gpu.subgroup_mma_load_matrix",
	Operands: "srcMemref:memref indices:index...",
	Results:  "res:any",
	Traits:   ir.ReadOnly | ir.Indexed,
	Props:    []string{"leadDimension", "transpose"},
	Syntax:   "{srcMemref}[{indices}] {attrs} : {type srcMemref} -> {type res}",
	Check:    func(op *ir.Op) error { return checkMatrixAccess(op, op.Result(0), op.Arg(0)) },
})

// SubgroupMmaStoreMatrix is gpu.subgroup_mma_store_matrix.
var SubgroupMmaStoreMatrix = ir.Define(ir.OpDef{
	Name:     "gpu.subgroup_mma_store_matrix",
	Operands: "src:any dstMemref:memref indices:index...",
	Traits:   ir.Indexed,
	Props:    []string{"leadDimension", "transpose"},
	Syntax:   "{src}, {dstMemref}[{indices}] {attrs} : {type src}, {type dstMemref}",
	Check:    func(op *ir.Op) error { return checkMatrixAccess(op, op.Arg(0), op.Arg(1)) },
})

// SubgroupMmaCompute is gpu.subgroup_mma_compute, which returns opA * opB + opC.
var SubgroupMmaCompute = ir.Define(ir.OpDef{
	Name:     "gpu.subgroup_mma_compute",
	Operands: "opA:any opB:any opC:any",
	Results:  "res:same(opC)",
	Traits:   ir.NoEffects,
	Props:    []string{"a_transpose", "b_transpose"},
	Syntax:   "{opA}, {opB}, {opC} {attrs} : {type opA}, {type opB} -> {type res}",
	Check: func(op *ir.Op) error {
		a, b, c := MatrixOf(op.Arg(0)), MatrixOf(op.Arg(1)), MatrixOf(op.Arg(2))
		if a.Use != "AOp" || b.Use != "BOp" || c.Use != "COp" {
			return errors.New("needs matrices for AOp, BOp and COp, in that order")
		}
		if a.Columns != b.Rows || a.Rows != c.Rows || b.Columns != c.Columns {
			return errors.New("has matrices whose sizes do not match")
		}
		return nil
	},
})

// SubgroupMmaConstantMatrix is gpu.subgroup_mma_constant_matrix, whose elements are all value.
var SubgroupMmaConstantMatrix = ir.Define(ir.OpDef{
	Name:     "gpu.subgroup_mma_constant_matrix",
	Operands: "value:any",
	Results:  "res:any",
	Traits:   ir.NoEffects,
	Syntax:   "{value} {attrs} : {type res}",
	Check: func(op *ir.Op) error {
		if MatrixOf(op.Result(0)).Elem != op.Arg(0).Type() {
			return fmt.Errorf("needs a matrix of %v as its result", op.Arg(0).Type())
		}
		return nil
	},
})

var matrixFunctions = enum{"opType", "mma_element_wise", "addf mulf subf maxf minf divf addi muli subi divs divu negatef negates extf truncf"}

// SubgroupMmaElementwise is gpu.subgroup_mma_elementwise.
var SubgroupMmaElementwise = ir.Define(ir.OpDef{
	Name:     "gpu.subgroup_mma_elementwise",
	Operands: "args:any...",
	Results:  "res:any",
	Traits:   ir.NoEffects,
	Syntax:   "{word} {args} {attrs} : {functype}",
	Fields:   matrixFunctions.fields(),
	Check:    matrixFunctions.check,
})

// MatrixFunction returns the function that a gpu.subgroup_mma_elementwise applies.
func MatrixFunction(op *ir.Op) string { return matrixFunctions.get(op) }

// MatrixOf describes the type of v. It returns the zero Matrix if v is no matrix.
func MatrixOf(v *ir.Value) Matrix {
	m, _ := v.Type().Data().(Matrix)
	return m
}

func checkMatrixAccess(op *ir.Op, matrix, buffer *ir.Value) error {
	switch {
	case MatrixOf(matrix).Use == "":
		return fmt.Errorf("needs a !gpu.mma_matrix, not %v", matrix.Type())
	case op.Attr("leadDimension") == nil:
		return errors.New("needs the attribute leadDimension")
	case len(op.Group("indices")) != buffer.Type().Rank():
		return fmt.Errorf("needs one index for each dimension of %v", buffer.Type())
	}
	return nil
}

// MatrixLines returns how many lines of how many bytes a load or a store of a matrix accesses.
func MatrixLines(op *ir.Op) (lines, bytes int64) {
	m := MatrixOf(op.Arg(0))
	if op.Is(SubgroupMmaLoadMatrix) {
		m = MatrixOf(op.Result(0))
	}
	if op.Attr("transpose") != nil {
		m.Rows, m.Columns = m.Columns, m.Rows
	}
	return m.Rows, m.Columns * int64(m.Elem.Bytes())
}
