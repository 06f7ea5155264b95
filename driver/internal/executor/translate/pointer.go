package translate

import (
	"cmp"
	"fmt"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

// A pointer that is data has 64 bits: the number of a region plus one, and then an offset of 32.
// A physical pointer numbers the kernel's bindings, and any other the program's regions.

// choice makes a pointer's region one that is known only at run time. The pointer's own region then stands for all, and is empty.
type choice struct {
	*code.Choice
	// base is the address that the pointer's offset and index are added to.
	base code.Reg
	// confined keeps them from reaching the next region.
	confined bool
}

func (t *translator) newRegion(name string, space code.Space, position int) *code.Region {
	t.spend(1)
	region := &code.Region{Index: len(t.program.Regions), Name: name, Space: space, Position: position}
	t.program.Regions = append(t.program.Regions, region)
	return region
}

// anywhere returns a pointer, with no base yet, that may lead into all the memory of a storage class.
func (t *translator) anywhere(class spec.StorageClass) pointer {
	if p, ok := t.classes[class]; ok {
		return p
	}
	space, all := code.Buffer, &code.Choice{}
	if class == spec.StorageClassWorkgroup {
		space = code.Shared
	}
	switch class {
	case spec.StorageClassPhysicalStorageBuffer:
		all.Regions = make([]*code.Region, len(t.Kernel.Bindings))
		for i, b := range t.Kernel.Bindings {
			if b.Image == nil {
				all.Regions[i] = t.newRegion(fmt.Sprint("input ", i), space, i)
			}
		}
	case spec.StorageClassStorageBuffer, spec.StorageClassWorkgroup:
		all.Regions = make([]*code.Region, len(t.program.Regions))
		for i, r := range t.program.Regions {
			if r.Space == space {
				all.Regions[i] = r
			}
		}
	default:
		t.unsupported("variable pointers of the storage class " + class.String())
	}
	t.classes[class] = pointer{region: t.newRegion("memory", space, code.Nowhere), choice: choice{Choice: all}}
	return t.classes[class]
}

// pointerAt returns the pointer of a type that has an address.
func (t *translator) pointerAt(typeID uint32, address code.Reg) *pointer {
	def := t.module.Def(typeID)
	if def.Op != spec.OpTypePointer {
		t.unsupported("an image that does not come from a variable")
	}
	p := t.anywhere(spec.StorageClass(def.Args[0]))
	p.typ, p.base = t.typ(def.Args[1]), address
	return &p
}

func (t *translator) wide(n uint64) code.Reg { return t.constant(n, 64) }

// address returns a pointer as data.
func (t *translator) address(p *pointer) code.Reg {
	offset := t.wide(p.offset)
	if p.index != 0 {
		offset = t.op(spec.OpIAdd, offset, t.op(spec.OpIMul, t.widen(p.index, false), t.wide(p.stride)))
	}
	if p.Choice == nil || p.confined {
		offset = t.gl(spec.GLUMin, offset, t.wide(1<<32-1))
	}
	if p.Choice == nil {
		return t.op(spec.OpIAdd, t.wide(uint64(p.region.Index+1)<<32), offset)
	}
	return t.op(spec.OpIAdd, p.base, offset)
}

// among returns a pointer to the start of one of some regions that follow each other, or to none if the index is too large.
func (t *translator) among(all *code.Region, regions []*code.Region, index code.Reg) pointer {
	if n, ok := t.known(index); ok && n < uint64(len(regions)) {
		return pointer{region: regions[n]}
	}
	index = t.widen(index, false)
	base := t.op(spec.OpShiftLeftLogical, t.op(spec.OpIAdd, index, t.wide(uint64(regions[0].Index+1))), t.word(32))
	base = t.choose(t.op(spec.OpULessThan, index, t.wide(uint64(len(regions)))), base, t.wide(0))
	return pointer{region: all, choice: choice{&code.Choice{Regions: regions, First: regions[0].Index}, base, true}}
}

// stepBytes returns the distance between the values that a pointer steps through.
func (t *translator) stepBytes(id uint32) uint64 {
	p := t.pointer(id)
	stride, _ := t.decoration(t.module.Def(id).Type, noMember, spec.DecorationArrayStride)
	if p.region.Space == code.Shared {
		stride = 0
	}
	return cmp.Or(uint64(stride), uint64(p.typ.size))
}

// step moves a pointer by a signed number of values.
func (t *translator) step(id, count uint32) *pointer {
	p := t.pointer(id)
	if n, ok := t.known(t.scalar(count)); ok && n == 0 {
		return p
	}
	t.checkBounds(p)
	moved := t.pointerAt(t.module.Def(id).Type, t.op(spec.OpIAdd, t.address(p), t.op(spec.OpIMul, t.widen(t.scalar(count), true), t.wide(t.stepBytes(id)))))
	moved.columnStride, moved.componentStride = p.columnStride, p.componentStride
	return moved
}

// comparePointers translates the instructions that take two.
func (t *translator) comparePointers(op spec.Op, width int, args []uint32) code.Reg {
	x, y := t.scalar(args[0]), t.scalar(args[1])
	switch op {
	case spec.OpPtrEqual:
		return t.op(spec.OpIEqual, x, y)
	case spec.OpPtrNotEqual:
		return t.op(spec.OpINotEqual, x, y)
	}
	return t.convert(spec.OpSConvert, t.op(spec.OpSDiv, t.op(spec.OpISub, x, y), t.wide(t.stepBytes(args[0]))), width)
}

// aligned returns the pointer of a load or a store, and has the sanitizer check that an address suits its scalars.
// glslang promises more than that of some addresses which are right.
func (t *translator) aligned(id uint32) *pointer {
	p := t.pointer(id)
	isPhysical := spec.StorageClass(t.module.Def(t.module.Def(id).Type).Args[0]) == spec.StorageClassPhysicalStorageBuffer
	if t.Sanitize && isPhysical && p.typ.width > 8 {
		t.emit(code.Inst{Kind: code.Aligned, Args: []code.Reg{t.address(p)}, Access: &code.Access{Region: p.region, Stride: uint64(p.typ.width / 8)}}, 0)
	}
	return p
}
