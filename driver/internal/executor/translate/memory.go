package translate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// pointer is a place in a region: offset + index*stride bytes from its start.
type pointer struct {
	region         *code.Region
	typ            *typ
	offset, stride uint64
	index          code.Reg
	// A matrix has the layout of the member that holds it. Both are 0 where that is tight.
	columnStride, componentStride uint64
	// bounds are the indices into arrays of known length, which the sanitizer checks at each access.
	bounds []bound
	choice
	// descriptor is set for an array of descriptors, an image and a sampler.
	descriptor *descriptor
}

type bound struct {
	index  code.Reg
	length int
}

func (t *translator) pointer(id uint32) *pointer {
	if p := t.value(id).pointer; p != nil {
		return p
	}
	return t.pointerAt(t.module.Def(id).Type, t.scalar(id))
}

// defineGlobals sets the module's variables in the first block, before any branch.
func (t *translator) defineGlobals() {
	for i := range t.module.Insts {
		if in := &t.module.Insts[i]; in.Op == spec.OpVariable && in.Block == nil && in.Used {
			t.value(in.Result)
		}
	}
}

func (t *translator) variable(in *spvbin.Inst) *pointer {
	ty := t.typ(t.module.Pointee(in.Type).Result)
	name, class := cmp.Or(t.names[in.Result], t.names[ty.id], fmt.Sprint("%", in.Result)), spec.StorageClass(in.Args[0])
	if class == spec.StorageClassStorageBuffer || class == spec.StorageClassUniform || class == spec.StorageClassUniformConstant {
		binding, ok := t.decoration(in.Result, noMember, spec.DecorationBinding)
		if !ok {
			t.unsupported("a resource without a binding")
		}
		return t.resource(name, int(binding), ty)
	}
	region := t.newRegion(name, code.Private, code.Nowhere)
	p := &pointer{region: region, typ: ty}
	switch class {
	case spec.StorageClassPushConstant:
		region.Space = code.PushConstants
	case spec.StorageClassWorkgroup:
		if _, aliased := t.decoration(ty.id, noMember, spec.DecorationBlock); aliased {
			t.unsupported("workgroup memory with an explicit layout")
		}
		region.Space, region.Size = code.Shared, uint64(ty.size)
	case spec.StorageClassFunction, spec.StorageClassPrivate, spec.StorageClassInput:
		region.Space, region.Size = code.Private, uint64(ty.size)
	default:
		t.unsupported("the storage class " + class.String())
	}
	switch {
	case class == spec.StorageClassInput:
		builtIn, _ := t.decoration(in.Result, noMember, spec.DecorationBuiltIn)
		t.store(p, t.builtIn(spec.BuiltIn(builtIn)))
	case len(in.Args) > 1 && region.Space == code.Shared:
		region.Zeroed = true
	case len(in.Args) > 1:
		t.store(p, t.scalars(in.Args[1]))
	case t.Sanitize && region.Space == code.Private:
		t.emit(code.Inst{Kind: code.Forget, Access: &code.Access{Region: region}}, 0)
	}
	return p
}

func (t *translator) accessChain(p pointer, indices []uint32) *pointer {
	for _, id := range indices {
		index := t.scalar(id)
		if p.descriptor != nil {
			p = t.chooseDescriptor(p, index, p.typ.elem)
			continue
		}
		if p.typ.op == spec.OpTypeStruct {
			p = t.member(p, int(t.number(id)))
			continue
		}
		if n, ok := t.known(index); t.Sanitize && p.typ.count != 0 && (!ok || n >= uint64(p.typ.count)) {
			p.bounds = append(slices.Clip(p.bounds), bound{index, p.typ.count})
		}
		p = t.element(p, index)
	}
	return &p
}

// layout returns a decoration that places data. Only buffers and push constants heed them.
func (t *translator) layout(p pointer, member uint32, d spec.Decoration) (uint64, bool) {
	if p.region.Space >= code.Shared {
		return 0, false
	}
	n, ok := t.decoration(p.typ.id, member, d)
	return uint64(n), ok
}

func (t *translator) member(p pointer, i int) pointer {
	m := p.typ.members[i]
	offset, ok := t.layout(p, uint32(i), spec.DecorationOffset)
	if !ok {
		offset = uint64(m.bytesBefore)
	}
	p.columnStride, _ = t.layout(p, uint32(i), spec.DecorationMatrixStride)
	p.componentStride = 0
	if _, byRows := t.layout(p, uint32(i), spec.DecorationRowMajor); byRows {
		p.columnStride, p.componentStride = uint64(m.width/8), p.columnStride
	}
	p.typ, p.offset = m.typ, p.offset+offset
	return p
}

func (t *translator) elementStride(p pointer) uint64 {
	stride, _ := t.layout(p, noMember, spec.DecorationArrayStride)
	switch p.typ.op {
	case spec.OpTypeMatrix:
		stride = p.columnStride
	case spec.OpTypeVector:
		stride = p.componentStride
	}
	return cmp.Or(stride, uint64(p.typ.elem.size))
}

func (t *translator) element(p pointer, index code.Reg) pointer {
	p = t.advance(p, index, t.elementStride(p))
	p.typ = p.typ.elem
	return p
}

// advance moves a pointer. A negative index is taken as a large one, which is out of bounds too.
func (t *translator) advance(p pointer, index code.Reg, stride uint64) pointer {
	const beyond = 1 << 32 // no region has as many elements, and products with it do not wrap
	if p.Choice != nil && !p.confined {
		p.base = t.op(spec.OpIAdd, p.base, t.op(spec.OpIMul, t.widen(index, true), t.wide(stride)))
		return p
	}
	if t.width(index) == 64 {
		index = t.gl(spec.GLUMin, index, t.constant(beyond, 64))
	}
	// Two indices are summed in the largest unit that suits both, which shows a compiler that the place is aligned.
	unit := max(gcd(p.stride, stride), 1)
	scaled := func(index code.Reg, stride uint64, width int) code.Reg {
		return t.op(spec.OpIMul, t.convert(spec.OpUConvert, index, width), t.constant(stride/unit, width))
	}
	switch n, ok := t.known(index); {
	case ok:
		p.offset += n * stride
	case p.index == 0:
		p.index, p.stride = index, stride
	case !t.Sanitize && p.region.Space >= code.Shared && t.width(index) == 32 && t.width(p.index) == 32:
		// A sum that wraps still stays in the variable, and shows a compiler which lanes are neighbours.
		p.index, p.stride = t.op(spec.OpIAdd, scaled(p.index, p.stride, 32), scaled(index, stride, 32)), unit
	default:
		p.index, p.stride = t.op(spec.OpIAdd, scaled(p.index, p.stride, 64), scaled(index, stride, 64)), unit
	}
	return p
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// leaves calls visit with a pointer to each scalar.
func (t *translator) leaves(p pointer, visit func(pointer)) {
	defer t.descend()()
	t.spend(1)
	if p.typ.elem == nil && p.typ.width != 0 {
		visit(p)
	}
	for i := range p.typ.members {
		t.leaves(t.member(p, i), visit)
	}
	for i := range p.typ.count {
		t.leaves(t.element(p, t.word(i)), visit)
	}
}

func (t *translator) checkBounds(p *pointer) {
	for _, b := range p.bounds {
		t.checkBelow(p.region, b.index, t.word(b.length), "elements")
	}
}

// access starts an instruction on a scalar of the given width.
func (t *translator) access(kind code.Kind, p pointer, width int, operands ...code.Reg) code.Inst {
	if kind != code.Load {
		if p.region.Space == code.PushConstants {
			t.refuse("push constants cannot be written")
		}
		p.region.Written = true
	}
	if p.Choice != nil {
		t.spend(len(p.Regions) / 64)
		for _, r := range p.Regions {
			if r != nil && kind != code.Load {
				r.Written = true
			}
		}
		p.index, p.offset, p.stride = t.address(&p), 0, 1
	}
	return code.Inst{
		Kind:   kind,
		Args:   append([]code.Reg{cmp.Or(p.index, t.word(0))}, operands...),
		Access: &code.Access{Region: p.region, Offset: p.offset, Stride: p.stride, Bytes: (width + 7) / 8, Choice: p.Choice},
	}
}

func (t *translator) loadScalar(p pointer, width int) code.Reg {
	loaded := t.emit(t.access(code.Load, p, width), width)
	if width == 1 { // whatever the memory holds, a Boolean is 0 or 1
		return t.op(spec.OpLogicalAnd, loaded, t.constant(1, 1))
	}
	if p.region.Space == code.Private {
		t.privateLoads[loaded] = true
	}
	return loaded
}

func (t *translator) storeScalar(p pointer, x code.Reg) {
	t.emit(t.access(code.Store, p, t.width(x), x), 0)
}

func (t *translator) load(p *pointer) value {
	switch p.typ.op {
	case spec.OpTypeSampler:
		return value{sampler: p.descriptor}
	case spec.OpTypeImage, spec.OpTypeSampledImage:
		return value{image: p.descriptor, sampler: p.descriptor}
	}
	t.checkBounds(p)
	regs := make([]code.Reg, 0, t.dataType(p.typ.id).scalars)
	t.leaves(*p, func(leaf pointer) { regs = append(regs, t.loadScalar(leaf, leaf.typ.width)) })
	return value{regs: regs}
}

func (t *translator) store(p *pointer, regs []code.Reg) {
	if len(regs) != p.typ.scalars {
		t.refuse("the value does not fit the variable")
	}
	t.checkBounds(p)
	t.leaves(*p, func(leaf pointer) {
		t.storeScalar(leaf, t.convert(spec.OpUConvert, regs[0], leaf.typ.width))
		regs = regs[1:]
	})
}

// regionSize returns that of a buffer that p may lead into.
func (t *translator) regionSize(p pointer) code.Reg {
	sizeOf := func(r *code.Region) code.Reg { return t.input(code.RegionSize, uint64(r.Index), 64) }
	size := sizeOf(p.region)
	if p.Choice == nil {
		return size
	}
	chosen := t.op(spec.OpShiftRightLogical, p.base, t.word(32))
	for i, r := range p.Regions {
		if r != nil {
			size = t.choose(t.op(spec.OpIEqual, chosen, t.wide(uint64(p.First+i+1))), sizeOf(r), size)
		}
	}
	return size
}

// length counts the elements from p to the end of its region.
func (t *translator) length(p *pointer, stride uint64) code.Reg {
	size, start := t.regionSize(*p), t.constant(p.offset, 64)
	return t.op(spec.OpUDiv, t.op(spec.OpISub, t.gl(spec.GLUMax, size, start), start), t.constant(stride, 64))
}

func (t *translator) arrayLength(args []uint32) code.Reg {
	array := t.member(*t.pointer(args[0]), int(args[1]))
	return t.length(&array, t.elementStride(array))
}

func (t *translator) atomic(op spec.Op, args []uint32) code.Reg {
	p := t.pointer(args[0])
	if p.typ.elem != nil || p.typ.width < 8 {
		t.unsupported("atomics on anything but a number")
	}
	width := p.typ.width
	var operands []code.Reg
	switch op {
	case spec.OpAtomicLoad:
	case spec.OpAtomicIIncrement, spec.OpAtomicIDecrement:
		operands = []code.Reg{t.constant(1, width)}
	case spec.OpAtomicCompareExchange, spec.OpAtomicCompareExchangeWeak:
		operands = []code.Reg{t.scalar(args[4]), t.scalar(args[5])}
	default:
		operands = []code.Reg{t.scalar(args[len(args)-1])}
	}
	t.checkBounds(p)
	in := t.access(code.Atomic, *p, width, operands...)
	in.Collective = &code.Collective{MemoryScope: spec.Scope(t.number(args[1])), Semantics: spec.MemorySemantics(t.number(args[2]))}
	if in.Atomic, in.Op = op, alu.Atomic(op, width); in.Op.Run == nil {
		t.unsupported("this instruction")
	}
	return t.emit(in, width)
}
