package serialize

import (
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// recursion encodes upstream's way to write a structure that points to itself: within its body,
// !spirv.struct<name> stands for it. Such a type has many spellings, so its name identifies it.
// The pointers inside it are declared ahead, and defined once the outermost structure is.
type recursion struct {
	depth    int
	structs  map[string]uint32
	pointers map[[2]string]uint32 // by storage class and pointee
	deferred []*ir.Type
}

func (e *encoder) recursiveStruct(t *ir.Type, info *spirv.TypeInfo) (id uint32, isNew bool) {
	r := &e.recursion
	if id, ok := r.structs[info.Name]; ok {
		return id, false
	}
	if info.NameOnly {
		e.failf("uses %v other than through a pointer inside that structure", t)
	}
	if r.structs == nil {
		r.structs, r.pointers = map[string]uint32{}, map[[2]string]uint32{}
	}
	r.depth++
	id, isNew = e.dialectType(t, info)
	r.structs[info.Name] = id
	for ; r.depth == 1 && len(r.deferred) > 0; r.deferred = r.deferred[1:] {
		pointer := r.deferred[0]
		words := e.arguments([]uint32{0}, spec.OpTypePointer.Inst().Operands, spirv.InfoOf(pointer).Args)
		e.interned[internKey{spec.OpTypePointer, string(spvbin.Bytes(words)), nil}] = e.types[pointer]
		words[0] = e.types[pointer]
		e.emit(spec.OpTypePointer, words...)
	}
	r.depth--
	return id, isNew
}

func (e *encoder) recursivePointer(t *ir.Type, info *spirv.TypeInfo) uint32 {
	r := &e.recursion
	pointee := spirv.InfoOf(info.Args[1].(*ir.Type))
	key := [2]string{info.Args[0].String(), pointee.Name}
	if pointee.Name == "" {
		key[1] = info.Args[1].String()
	}
	if r.pointers[key] != 0 {
		return r.pointers[key]
	}
	if r.structs[pointee.Name] != 0 {
		id, _ := e.dialectType(t, info)
		return id
	}
	r.pointers[key], r.deferred = e.newID(), append(r.deferred, t)
	e.emit(spec.OpTypeForwardPointer, e.enum([]uint32{r.pointers[key]}, spec.KindStorageClass, info.Args[0])...)
	return r.pointers[key]
}
