package shader

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

func (r *rewriter) emit(op spec.Op, operands ...uint32) {
	r.words = spvbin.AppendInst(r.words, op, operands...)
}

func (r *rewriter) newID() uint32 {
	r.words[3]++
	return r.words[3] - 1
}

// value emits an instruction with a new result of type t.
func (r *rewriter) value(op spec.Op, t uint32, operands ...uint32) uint32 {
	id := r.newID()
	r.emit(op, append([]uint32{t, id}, operands...)...)
	return id
}

func (r *rewriter) declare(op spec.Op, operands ...uint32) {
	r.declarations = spvbin.AppendInst(r.declarations, op, operands...)
}

func (r *rewriter) annotate(op spec.Op, operands ...uint32) {
	r.annotations = spvbin.AppendInst(r.annotations, op, operands...)
}

// scalarType finds or declares a type that has at most two operands, and no decoration.
func (r *rewriter) scalarType(op spec.Op, operands ...uint32) uint32 {
	key := [3]uint32{uint32(op)}
	if copy(key[1:], operands); r.types[key] != 0 {
		return r.types[key]
	}
	isUnique := op != spec.OpTypePointer && op != spec.OpTypeStruct
	if i := slices.IndexFunc(r.Insts, func(in spvbin.Inst) bool { return in.Op == op && slices.Equal(in.Args, operands) }); i >= 0 && isUnique {
		r.types[key] = r.Insts[i].Result
	} else {
		r.types[key] = r.newID()
		r.declare(op, append([]uint32{r.types[key]}, operands...)...)
	}
	return r.types[key]
}

// constant returns n in the integer type t, which has the given width.
func (r *rewriter) constant(t, width uint32, n uint64) uint32 {
	key := [2]uint64{uint64(t), n}
	if r.constants[key] == 0 {
		r.constants[key] = r.newID()
		r.declare(spec.OpConstant, []uint32{t, r.constants[key], uint32(n), uint32(n >> 32)}[:2+(width+31)/32]...)
	}
	return r.constants[key]
}

func (r *rewriter) word() uint32 { return r.scalarType(spec.OpTypeInt, 32, 0) }

func (r *rewriter) number(n int64) uint32 { return r.constant(r.word(), 32, uint64(uint32(n))) }

func (r *rewriter) wordVector(n uint32) uint32 { return r.scalarType(spec.OpTypeVector, r.word(), n) }
