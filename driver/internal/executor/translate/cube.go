package translate

import (
	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

// signedAxis is a direction in space.
type signedAxis struct{ axis, sign int }

// faces has, for each face of a cube, the directions of its columns and its rows, and that in which it lies.
var faces = [6][3]signedAxis{
	{{2, -1}, {1, -1}, {0, 1}},
	{{2, 1}, {1, -1}, {0, -1}},
	{{0, 1}, {2, 1}, {1, 1}},
	{{0, 1}, {2, -1}, {1, -1}},
	{{0, 1}, {1, -1}, {2, 1}},
	{{0, -1}, {1, -1}, {2, -1}},
}

// chooseFace turns a direction and its derivatives into a face and coordinates on it.
func (s *sampling) chooseFace() {
	var longest code.Reg
	for axis, x := range s.at {
		length := s.gl(spec.GLFAbs, x)
		face := s.choose(s.op(spec.OpFOrdLessThan, x, s.float(0)), s.word(2*axis+1), s.word(2*axis))
		if axis > 0 {
			wins := s.op(spec.OpFOrdGreaterThanEqual, length, longest)
			length, face = s.choose(wins, length, longest), s.choose(wins, face, s.face)
		}
		longest, s.face = length, face
	}
	onFace := func(v []code.Reg) []code.Reg {
		return each(3, func(i int) code.Reg {
			found := s.float(0)
			for face, directions := range faces {
				along := s.fmul(v[directions[i].axis], s.float(float64(directions[i].sign)))
				found = s.choose(s.op(spec.OpIEqual, s.face, s.word(face)), along, found)
			}
			return found
		})
	}
	at := onFace(s.at)
	half := func(x code.Reg) code.Reg { return s.fmul(s.op(spec.OpFDiv, x, longest), s.float(0.5)) }
	s.at = each(2, func(i int) code.Reg { return s.fadd(half(at[i]), s.float(0.5)) })
	for i, slope := range s.slopes {
		if slope != nil {
			d := onFace(slope)
			s.slopes[i] = each(2, func(j int) code.Reg { return half(s.fsub(d[j], s.op(spec.OpFDiv, s.fmul(at[j], d[2]), longest))) })
		}
	}
}

// overEdge returns the column, the row and the face of a texel that may lie one past an edge of its face.
func overEdge(column, row, face, side int64) [3]int64 {
	// In half texels from the cube's centre, the texel folds down onto the next face.
	var at [3]int64
	own := faces[face]
	for i, n := range []int64{2*column + 1 - side, 2*row + 1 - side, side - 1} {
		at[own[i].axis] = n * int64(own[i].sign)
	}
	for next, directions := range faces {
		along := func(i int) int64 { return at[directions[i].axis] * int64(directions[i].sign) }
		if along(2) > side {
			return [3]int64{(along(0) + side - 1) / 2, (along(1) + side - 1) / 2, int64(next)}
		}
	}
	return [3]int64{column, row, face}
}

// seamless returns four texels of a cube. One past a corner does not exist, and is the mean of the others.
func (s *sampling) seamless(l level, places [][]code.Reg) [][]code.Reg {
	side := l.size[0]
	faceAndSide := s.op(spec.OpIAdd, s.op(spec.OpIMul, s.widen(side, false), s.wide(6)), s.widen(s.face, false))
	taps, isCorner := make([][]code.Reg, len(places)), make([]code.Reg, len(places))
	for i, at := range places {
		moved := each(3, func(part int) code.Reg {
			return s.apply(alu.Func(32, func(column, row, both uint64) uint64 {
				return uint64(uint32(overEdge(alu.Signed(column, 32), alu.Signed(row, 32), int64(both%6), int64(both/6))[part]))
			}), at[0], at[1], faceAndSide)
		})
		taps[i] = s.tap(l, moved[:2], moved[2])
		isCorner[i] = s.op(spec.OpLogicalAnd, s.op(spec.OpUGreaterThanEqual, at[0], side), s.op(spec.OpUGreaterThanEqual, at[1], side))
	}
	if !s.format.Scalar().IsFloat() {
		return taps
	}
	for c := range taps[0] {
		sum := s.fold(spec.OpFAdd, each(len(taps), func(i int) code.Reg { return s.choose(isCorner[i], s.float(0), taps[i][c]) }))
		for i := range taps {
			taps[i][c] = s.choose(isCorner[i], s.op(spec.OpFDiv, sum, s.float(3)), taps[i][c])
		}
	}
	return taps
}
