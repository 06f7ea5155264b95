package spirv

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// TypeInfo describes a !spirv type by the instruction that declares it. Booleans, integers, floats
// and vectors are MLIR's builtin types instead: i32 and ui32 are unsigned, si32 is signed.
type TypeInfo struct {
	Op spec.Op
	// Args are the instruction's operands: types, enumerants, literals as i64, and for other ids a
	// constant or a symbol. OpTypeForwardPointer has the symbol of a [ForwardPointer] op.
	Args []ir.Attr
	// Decorations go by their SPIR-V names. Each has a unit, its one parameter, or a list.
	Decorations []ir.NamedAttr
	// Name and MemberDecorations are for structures.
	Name              string
	MemberDecorations [][]ir.NamedAttr
	// NameOnly marks !spirv.struct<name>, which stands for a structure around it. Type sets Recursive
	// on it and on every type that contains it.
	NameOnly, Recursive bool
}

// InfoOf describes a !spirv type, and returns nil for any other. The caller must not change the result.
func InfoOf(t *ir.Type) *TypeInfo {
	info, _ := t.Data().(*TypeInfo)
	return info
}

// Type returns the type that info describes.
func (info TypeInfo) Type() *ir.Type {
	// The text shows these first, and equal text must mean equal data.
	info.Decorations = leadWith(info.Decorations, "ArrayStride")
	members := make([][]ir.NamedAttr, len(info.Args))
	for i, list := range info.MemberDecorations {
		members[i] = leadWith(list, "Offset")
	}
	info.Args, info.MemberDecorations = slices.Clone(info.Args), members
	info.Recursive = info.NameOnly || slices.ContainsFunc(info.Args, func(a ir.Attr) bool {
		t, ok := a.(*ir.Type)
		return ok && InfoOf(t) != nil && InfoOf(t).Recursive
	})
	return ir.DialectType(info.text(), &info)
}

func leadWith(list []ir.NamedAttr, name string) []ir.NamedAttr {
	at := slices.IndexFunc(list, func(e ir.NamedAttr) bool { return e.Name == name })
	if at < 0 {
		return slices.Clone(list)
	}
	return slices.Concat(list[at:at+1], list[:at], list[at+1:])
}

func literal(n int) ir.Attr { return ir.IntAttr(ir.I64, int64(n)) }

func strided(stride int) []ir.NamedAttr {
	if stride == 0 {
		return nil
	}
	return []ir.NamedAttr{{Name: "ArrayStride", Value: literal(stride)}}
}

// Pointer returns !spirv.ptr<pointee, class>.
func Pointer(pointee *ir.Type, class spec.StorageClass) *ir.Type {
	return TypeInfo{Op: spec.OpTypePointer, Args: []ir.Attr{Enum(class), pointee}}.Type()
}

// Pointee returns what a !spirv.ptr points to, and where. For any other type it returns nil.
func Pointee(t *ir.Type) (*ir.Type, spec.StorageClass) {
	info := InfoOf(t)
	if info == nil || info.Op != spec.OpTypePointer {
		return nil, 0
	}
	class, _ := spvop.EnumValue(spec.KindStorageClass, info.Args[0])
	return info.Args[1].(*ir.Type), spec.StorageClass(class)
}

// Array returns !spirv.array<length x elem>. The stride is in bytes; 0 leaves the layout open.
func Array(elem *ir.Type, length, stride int) *ir.Type {
	args := []ir.Attr{elem, ir.IntAttr(ir.I32, int64(length))}
	return TypeInfo{Op: spec.OpTypeArray, Args: args, Decorations: strided(stride)}.Type()
}

// RuntimeArray returns !spirv.rtarray<elem>, with a stride as for [Array].
func RuntimeArray(elem *ir.Type, stride int) *ir.Type {
	return TypeInfo{Op: spec.OpTypeRuntimeArray, Args: []ir.Attr{elem}, Decorations: strided(stride)}.Type()
}

// Struct returns a structure. With an offset for each member it is a Block, as buffers and push
// constants need; with none it has no layout.
func Struct(members []*ir.Type, offsets ...int) *ir.Type {
	info := TypeInfo{Op: spec.OpTypeStruct}
	for _, t := range members {
		info.Args = append(info.Args, t)
	}
	for _, offset := range offsets {
		info.MemberDecorations = append(info.MemberDecorations, []ir.NamedAttr{{Name: "Offset", Value: literal(offset)}})
		info.Decorations = []ir.NamedAttr{{Name: "Block", Value: ir.UnitAttr{}}}
	}
	return info.Type()
}

// TexelBuffer returns the image type of a storage texel buffer, for ImageRead and ImageWrite, or
// else of a uniform one, for ImageFetch.
func TexelBuffer(sampled *ir.Type, format spec.ImageFormat, storage bool) *ir.Type {
	use := literal(1)
	if storage {
		use = literal(2)
	}
	no := literal(0)
	return TypeInfo{Op: spec.OpTypeImage, Args: []ir.Attr{sampled, Enum(spec.DimBuffer), no, no, no, use, Enum(format)}}.Type()
}

// Element returns the type of element i of a composite type, or nil if there is none.
func Element(t *ir.Type, i int) *ir.Type {
	info := InfoOf(t)
	switch {
	case t.IsVector():
		return t.Elem()
	case info == nil:
		return nil
	case info.Op != spec.OpTypeStruct:
		i = 0
	}
	if i < 0 || i >= len(info.Args) {
		return nil
	}
	element, _ := info.Args[i].(*ir.Type)
	return element
}
