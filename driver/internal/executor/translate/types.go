package translate

import (
	"github.com/spvgen/spvgen/spirv/spec"
)

// huge is where the sizes of types saturate.
const huge = 1 << 30

// typ is a type.
type typ struct {
	id uint32
	op spec.Op
	// width and float describe the scalars of a scalar, a vector or a matrix.
	width int
	float bool
	// elem and count describe every composite but a structure. A runtime array has a count of 0.
	elem    *typ
	count   int
	members []member
	// rows and columns are those of a cooperative matrix. Its count is one invocation's share.
	rows, columns int
	// scalars and size, in bytes, are those of a value that is packed tightly.
	scalars, size int
}

// member is a member of a structure, with the scalars and the bytes that come before it.
type member struct {
	*typ
	scalarsBefore, bytesBefore int
}

func (t *translator) typ(id uint32) *typ {
	if known := t.types[id]; known != nil {
		return known
	}
	defer t.descend()()
	def := t.module.Def(id)
	ty := &typ{id: id, op: def.Op}
	switch def.Op {
	case spec.OpTypeVoid, spec.OpTypeImage, spec.OpTypeSampledImage, spec.OpTypeSampler:
	case spec.OpTypeBool:
		ty.width, ty.scalars, ty.size = 1, 1, 1
	case spec.OpTypeInt, spec.OpTypeFloat:
		ty.width, ty.float = int(def.Args[0]), def.Op == spec.OpTypeFloat
		if ty.width < 8 || ty.width&(ty.width-1) != 0 || ty.float && len(def.Args) > 1 {
			t.unsupported("numbers of this width or encoding")
		}
		ty.scalars, ty.size = 1, ty.width/8
	case spec.OpTypeVector, spec.OpTypeMatrix:
		ty.repeat(t.typ(def.Args[0]), uint64(def.Args[1]))
	case spec.OpTypeArray:
		count := t.number(def.Args[1])
		if count == 0 {
			t.refuse("an array has no elements")
		}
		ty.repeat(t.typ(def.Args[0]), count)
	case spec.OpTypeRuntimeArray:
		ty.repeat(t.typ(def.Args[0]), 0)
	case spec.OpTypeStruct:
		for _, memberID := range def.Args {
			m := t.typ(memberID)
			ty.members = append(ty.members, member{m, ty.scalars, ty.size})
			ty.scalars, ty.size = sum(ty.scalars, m.scalars), sum(ty.size, m.size)
		}
	case spec.OpTypeCooperativeMatrixKHR:
		t.cooperativeType(ty, def.Args)
	case spec.OpTypePointer:
		ty.width, ty.scalars, ty.size = 64, 1, 8
	default:
		t.unsupported(def.Op.String())
	}
	t.types[id] = ty
	return ty
}

func sum(x, y int) int { return int(min(int64(x)+int64(y), huge)) }

func (ty *typ) repeat(elem *typ, count uint64) {
	count = min(count, huge)
	ty.elem, ty.count, ty.width, ty.float = elem, int(count), elem.width, elem.float
	ty.scalars, ty.size = int(min(count*uint64(elem.scalars), huge)), int(min(count*uint64(elem.size), huge))
}

// dataType returns a type whose values fit in registers.
func (t *translator) dataType(id uint32) *typ {
	ty := t.typ(id)
	if ty.scalars > maxScalars {
		t.refuse("the built-in executor holds at most %d scalars in one value", maxScalars)
	}
	return ty
}

func (t *translator) typeOf(value uint32) *typ { return t.typ(t.module.Def(value).Type) }

// parts returns the number of members or elements.
func (ty *typ) parts() int { return max(ty.count, len(ty.members)) }

// part returns a member or an element, and the position of its first scalar.
func (ty *typ) part(index int) (*typ, int) {
	if ty.op == spec.OpTypeStruct {
		return ty.members[index].typ, ty.members[index].scalarsBefore
	}
	return ty.elem, index * ty.elem.scalars
}

// widths lists the widths of a type's scalars.
func (t *translator) widths(list []int, ty *typ) []int {
	defer t.descend()()
	t.spend(1)
	if ty.elem == nil && ty.width != 0 {
		return append(list, ty.width)
	}
	for i := range ty.parts() {
		part, _ := ty.part(i)
		list = t.widths(list, part)
	}
	return list
}
