package translate

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// literal translates a constant or an undefined value.
func (t *translator) literal(in *spvbin.Inst, result *typ) []code.Reg {
	source := code.Constant
	switch in.Op {
	case spec.OpConstant, spec.OpSpecConstant:
		return []code.Reg{t.constant(in.Number(in.Operands[0]), result.width)}
	case spec.OpConstantTrue, spec.OpSpecConstantTrue:
		return []code.Reg{t.constant(1, 1)}
	case spec.OpConstantComposite, spec.OpSpecConstantComposite:
		return t.composite(spec.OpCompositeConstruct, result, in.Args)
	case spec.OpUndef:
		source = code.Undefined
	case spec.OpConstantFalse, spec.OpSpecConstantFalse, spec.OpConstantNull:
	default:
		t.unsupported("this instruction")
	}
	widths := t.widths(nil, result)
	return each(len(widths), func(i int) code.Reg { return t.input(source, 0, widths[i]) })
}

func (t *translator) composite(op spec.Op, result *typ, args []uint32) []code.Reg {
	switch op {
	case spec.OpCompositeConstruct:
		if result.op == spec.OpTypeCooperativeMatrixKHR {
			return slices.Repeat([]code.Reg{t.scalar(args[0])}, result.scalars)
		}
		return t.concat(args)
	case spec.OpCompositeExtract:
		at := t.position(t.typeOf(args[0]), args[1:])
		return t.scalars(args[0])[at : at+result.scalars]
	case spec.OpCompositeInsert:
		regs := slices.Clone(t.scalars(args[1]))
		copy(regs[t.position(result, args[2:]):], t.scalars(args[0]))
		return regs
	case spec.OpVectorShuffle:
		both := t.concat(args[:2])
		return each(result.scalars, func(i int) code.Reg {
			if from := args[2+i]; from != ^uint32(0) {
				return both[from]
			}
			return t.input(code.Undefined, 0, result.width)
		})
	case spec.OpVectorExtractDynamic:
		vector, index := t.scalars(args[0]), t.scalar(args[1])
		found := t.input(code.Undefined, 0, result.width)
		for i, x := range vector {
			found = t.choose(t.op(spec.OpIEqual, index, t.intLike(index, i)), x, found)
		}
		return []code.Reg{found}
	case spec.OpVectorInsertDynamic:
		vector, x, index := t.scalars(args[0]), t.scalar(args[1]), t.scalar(args[2])
		return each(len(vector), func(i int) code.Reg {
			return t.choose(t.op(spec.OpIEqual, index, t.intLike(index, i)), x, vector[i])
		})
	case spec.OpTranspose:
		return transpose(t.scalars(args[0]), result.count)
	}
	t.unsupported("this instruction")
	return nil
}

func (t *translator) concat(ids []uint32) (regs []code.Reg) {
	for _, id := range ids {
		regs = append(regs, t.scalars(id)...)
	}
	return regs
}

// position returns where the scalars of a part of a composite start.
func (t *translator) position(ty *typ, path []uint32) (at int) {
	for _, index := range path {
		if uint64(index) >= uint64(ty.parts()) {
			t.refuse("an index is outside the composite")
		}
		part, first := ty.part(int(index))
		ty, at = part, at+first
	}
	return at
}

// Matrices are lists of scalars, one column after another.

func transpose(matrix []code.Reg, rows int) []code.Reg {
	columns := len(matrix) / rows
	return each(len(matrix), func(i int) code.Reg { return matrix[i%columns*rows+i/columns] })
}

func (t *translator) dot(x, y []code.Reg) code.Reg {
	return t.fold(spec.OpFAdd, each(len(x), func(i int) code.Reg { return t.fmul(x[i], y[i]) }))
}

// product multiplies a matrix that has inner columns by one that has inner rows.
func (t *translator) product(left, right []code.Reg, inner int) []code.Reg {
	rows := len(left) / inner
	byRows := transpose(left, rows)
	return each(rows*len(right)/inner, func(i int) code.Reg {
		return t.dot(byRows[i%rows*inner:][:inner], right[i/rows*inner:])
	})
}

func (t *translator) determinant(matrix []code.Reg, n int) code.Reg {
	if n == 1 {
		return matrix[0]
	}
	return t.dot(matrix[:n], each(n, func(row int) code.Reg { return t.cofactor(matrix, n, row, 0) }))
}

func (t *translator) cofactor(matrix []code.Reg, n, row, column int) code.Reg {
	var minor []code.Reg
	for i, x := range matrix {
		if i%n != row && i/n != column {
			minor = append(minor, x)
		}
	}
	d := t.determinant(minor, n-1)
	if (row+column)%2 == 1 {
		return t.op(spec.OpFNegate, d)
	}
	return d
}

func (t *translator) inverse(matrix []code.Reg, n int) []code.Reg {
	d := t.determinant(matrix, n)
	return each(n*n, func(i int) code.Reg { return t.op(spec.OpFDiv, t.cofactor(matrix, n, i/n, i%n), d) })
}
