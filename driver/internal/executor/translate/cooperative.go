package translate

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

// The bits of the Cooperative Matrix Operands.
const (
	signedA = 1 << iota
	signedB
	signedC
	signedResult
	saturating
)

// columnMajor is the last of the standard layouts, after row-major.
const columnMajor = 1

// cooperativeType deals the elements of a matrix to the lanes of a subgroup in turn.
func (t *translator) cooperativeType(ty *typ, args []uint32) {
	const maxSide = 256
	rows, columns, lanes := t.number(args[2]), t.number(args[3]), uint64(t.SubgroupSize)
	switch {
	case spec.Scope(t.number(args[1])) != spec.ScopeSubgroup:
		t.unsupported("cooperative matrices with a scope other than Subgroup")
	case min(rows, columns) == 0 || max(rows, columns) > maxSide || rows*columns%lanes != 0:
		t.refuse("a cooperative matrix of %dx%d cannot be shared among %d invocations", rows, columns, lanes)
	case t.program.Invocations()%t.SubgroupSize != 0:
		t.refuse("cooperative matrices need whole subgroups of %d, and the workgroup has %d invocations", lanes, t.program.Invocations())
	}
	ty.rows, ty.columns = int(rows), int(columns)
	ty.repeat(t.typ(args[0]), rows*columns/lanes)
}

// cooperativePlaces returns where a lane's elements lie in memory. args are the layout and the stride.
func (t *translator) cooperativePlaces(matrix *typ, base *pointer, args []uint32) []pointer {
	layout := t.number(args[0])
	if matrix.rows == 0 || layout > columnMajor || len(args) < 2 || base.region.Space == code.Private {
		t.unsupported("this layout of a cooperative matrix")
	}
	t.checkBounds(base)
	stride, lane := t.convert(spec.OpUConvert, t.scalar(args[1]), 32), t.lane()
	places := make([]pointer, matrix.count)
	for i := range places {
		number := t.op(spec.OpIAdd, lane, t.word(i*t.SubgroupSize))
		major, minor := t.op(spec.OpUDiv, number, t.word(matrix.columns)), t.op(spec.OpUMod, number, t.word(matrix.columns))
		if layout == columnMajor {
			major, minor = minor, major
		}
		line := t.advance(*base, t.op(spec.OpIMul, major, stride), uint64(base.typ.size))
		places[i] = t.advance(line, minor, uint64(matrix.elem.size))
	}
	return places
}

func (t *translator) loadCooperative(matrix *typ, args []uint32) []code.Reg {
	places := t.cooperativePlaces(matrix, t.pointer(args[0]), args[1:])
	return each(len(places), func(i int) code.Reg { return t.loadScalar(places[i], matrix.width) })
}

func (t *translator) storeCooperative(args []uint32) {
	elements := t.scalars(args[1])
	for i, place := range t.cooperativePlaces(t.typeOf(args[1]), t.pointer(args[0]), args[2:]) {
		t.storeScalar(place, elements[i])
	}
}

// mulAddCooperative sums in 64 bits, and rounds or saturates once.
func (t *translator) mulAddCooperative(result *typ, args []uint32) []code.Reg {
	a, b, c := t.typeOf(args[0]), t.typeOf(args[1]), t.typeOf(args[2])
	if a.rows != result.rows || a.columns != b.rows || b.columns != result.columns || c.rows != result.rows ||
		c.columns != result.columns || a.float != result.float || b.float != result.float || c.float != result.float {
		t.refuse("the sizes or the types of the matrices do not agree")
	}
	var flags uint32
	if len(args) > 3 {
		flags = args[3]
	}
	wide := func(id, signed uint32) []code.Reg {
		return t.zip(t.typeOf(id).count, []uint32{id}, func(x ...code.Reg) code.Reg {
			if result.float {
				return t.convert(spec.OpFConvert, x[0], 64)
			}
			return t.widen(x[0], flags&signed != 0)
		})
	}
	factors, addends := slices.Concat(wide(args[0], signedA), wide(args[1], signedB)), wide(args[2], signedC)
	return each(result.count, func(i int) code.Reg {
		shape := &code.Collective{M: a.rows, N: b.columns, K: a.columns, Element: i, Float: result.float}
		total := t.emit(code.Inst{Kind: code.Dot, Args: append(factors, addends[i]), Collective: shape}, 64)
		if result.float {
			return t.convert(spec.OpFConvert, total, result.width)
		}
		if flags&saturating != 0 {
			total = t.saturate(total, result.width, flags&signedResult != 0)
		}
		return t.convert(spec.OpUConvert, total, result.width)
	})
}
