package shader

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Physical pointers become pairs of words, and a pointer is made only for the access itself. SwiftShader's compiler
// crashes on one that passes through a phi, a select or a composite.

// address is 64 bits as two words, since a device may have no wider integers.
type address struct{ low, high uint32 }

func (r *rewriter) lowersPointers() bool { return !r.target.Sanitized && r.hasAddresses() }

// replacePointerTypes decides on the types that give way to others, and returns the declarations that must then come first.
func (r *rewriter) replacePointerTypes() (first []uint32) {
	if !r.lowersPointers() {
		return nil
	}
	word, pair := r.word(), r.wordVector(2)
	r.declarations, r.replaced = nil, map[uint32]uint32{word: word, pair: pair}
	signatures := map[string]uint32{}
	for in := range r.Outline() {
		if isPhysical(in) {
			r.replaced[in.Result] = pair
		}
	}
	for in := range r.Outline() {
		if in.Op != spec.OpTypeFunction {
			continue
		}
		var key string
		for _, id := range in.Args {
			key += fmt.Sprint(" ", r.lowered(id))
		}
		if signatures[key] != 0 {
			r.replaced[in.Result] = signatures[key]
		} else {
			signatures[key] = in.Result
		}
	}
	return spvbin.AppendInst(spvbin.AppendInst(nil, spec.OpTypeInt, word, 32, 0), spec.OpTypeVector, pair, word, 2)
}

func (r *rewriter) lowered(id uint32) uint32 { return cmp.Or(r.replaced[id], id) }

// dropsPointer reports whether an instruction only serves a type or a value that is no longer a pointer.
func (r *rewriter) dropsPointer(in *spvbin.Inst) bool {
	switch {
	case r.replaced == nil:
		return false
	case in.Op == spec.OpDecorate:
		target, d := r.Def(in.Args[0]), spec.Decoration(in.Args[1])
		return r.replaced[target.Result] != 0 || target.Type != 0 && isPhysical(r.Def(target.Type)) ||
			d == spec.DecorationAliasedPointer || d == spec.DecorationRestrictPointer
	}
	return in.Op == spec.OpTypeForwardPointer || r.replaced[in.Result] != 0
}

// lowerPointers emits an instruction of a function, and reports false if that has nothing to do with physical pointers.
func (r *rewriter) lowerPointers(in *spvbin.Inst) bool {
	if r.replaced == nil || in.Block == nil {
		return false
	}
	givesPointer := in.Type != 0 && isPhysical(r.Def(in.Type))
	define := func(a address) { r.emit(spec.OpCompositeConstruct, r.wordVector(2), in.Result, a.low, a.high) }
	switch {
	case givesPointer && isChain(in):
		define(r.follow(in))
	case givesPointer && in.Op == spec.OpConvertUToPtr:
		define(r.extend(in.Args[0], false))
	case givesPointer && in.Op == spec.OpSelect:
		both := r.value(spec.OpCompositeConstruct, r.scalarType(spec.OpTypeVector, r.scalarType(spec.OpTypeBool), 2), in.Args[0], in.Args[0])
		r.emit(spec.OpSelect, r.wordVector(2), in.Result, both, in.Args[1], in.Args[2])
	case in.Op == spec.OpConvertPtrToU && r.width(in.Result) == 64:
		r.emit(spec.OpBitcast, in.Type, in.Result, in.Args[0])
	case in.Op == spec.OpConvertPtrToU:
		low := r.split(in.Args[0]).low
		r.emit(r.conversion(r.word(), in.Type, spec.OpSConvert), in.Type, in.Result, low)
	case in.Op == spec.OpBitcast && r.lowered(in.Type) == r.lowered(r.Def(in.Args[0]).Type):
		r.emit(spec.OpCopyObject, r.lowered(in.Type), in.Result, in.Args[0])
	default:
		uses := slices.DeleteFunc(memoryUses(in), func(use memoryUse) bool { return !isPhysical(r.typeOf(in.Args[use.arg])) })
		if len(uses) == 0 {
			return false
		}
		changed := *in
		changed.Args = slices.Clone(in.Args)
		for _, use := range uses {
			pointer := in.Args[use.arg]
			a := r.split(pointer)
			if r.isEntered(in) {
				a = r.locate(a, r.accessBytes(pointer), use.writes)
			}
			changed.Args[use.arg] = r.pointerTo(pointer, a)
		}
		r.copy(&changed)
	}
	return true
}

// conversion returns the instruction between two types of integers, of which one is a word.
func (r *rewriter) conversion(from, to uint32, resize spec.Op) spec.Op {
	other := from
	if from == r.word() {
		other = to
	}
	switch {
	case from == to:
		return spec.OpCopyObject
	case r.Def(other).Args[0] == 32:
		return spec.OpBitcast
	}
	return resize
}

func (r *rewriter) split(pair uint32) address {
	return address{r.value(spec.OpCompositeExtract, r.word(), pair, 0), r.value(spec.OpCompositeExtract, r.word(), pair, 1)}
}

// extend gives one of the shader's integers 64 bits.
func (r *rewriter) extend(id uint32, isSigned bool) address {
	if r.width(id) == 64 {
		return r.split(r.value(spec.OpBitcast, r.wordVector(2), id))
	}
	if !isSigned {
		return address{r.value(r.conversion(r.Def(id).Type, r.word(), spec.OpUConvert), r.word(), id), r.number(0)}
	}
	low := r.value(r.conversion(r.Def(id).Type, r.word(), spec.OpSConvert), r.word(), id)
	return address{low, r.value(spec.OpShiftRightArithmetic, r.word(), low, r.number(31))}
}

func (r *rewriter) add(a, b address) address {
	word := r.word()
	low := r.value(spec.OpIAdd, word, a.low, b.low)
	carry := r.value(spec.OpSelect, word, r.value(spec.OpULessThan, r.scalarType(spec.OpTypeBool), low, a.low), r.number(1), r.number(0))
	return address{low, r.value(spec.OpIAdd, word, r.value(spec.OpIAdd, word, a.high, b.high), carry)}
}

// follow returns the address that an access chain gives.
func (r *rewriter) follow(chain *spvbin.Inst) address {
	a, base := r.split(chain.Args[0]), r.typeOf(chain.Args[0])
	var offset int64
	step := func(index uint32, stride int64) {
		if n, known := r.values[index]; known {
			offset += signed(n, r.width(index)) * stride
			return
		}
		i := r.extend(index, true)
		low := r.split(r.value(spec.OpUMulExtended, r.scalarType(spec.OpTypeStruct, r.word(), r.word()), i.low, r.number(stride)))
		a = r.add(a, address{low.low, r.value(spec.OpIAdd, r.word(), low.high, r.value(spec.OpIMul, r.word(), i.high, r.number(stride)))})
	}
	if stride, _ := r.decoration(base.Result, spec.DecorationArrayStride); chain.Op == spec.OpPtrAccessChain {
		step(chain.Args[1], int64(stride))
	}
	t, member := r.Def(base.Args[1]), r.memberOf(chain.Args[0])
	for _, index := range indices(chain) {
		if t.Op == spec.OpTypeStruct {
			member = place{t.Result, int(r.values[index])}
			start, _ := r.decorationAt(member, spec.DecorationOffset)
			offset, t = offset+int64(start), r.Def(t.Args[member.member])
			continue
		}
		step(index, r.stride(t, member))
		t = r.Def(t.Args[0])
	}
	if offset == 0 {
		return a
	}
	return r.add(a, address{r.number(offset), r.number(offset >> 32)})
}

// pointerTo returns a pointer like one of the shader's, with another address.
func (r *rewriter) pointerTo(original uint32, a address) uint32 {
	const class = uint32(spec.StorageClassPhysicalStorageBuffer)
	pointer := func(t uint32) uint32 { return r.scalarType(spec.OpTypePointer, class, t) }
	t, member := r.Pointee(r.Def(original).Type), r.memberOf(original)
	pair := r.value(spec.OpCompositeConstruct, r.wordVector(2), a.low, a.high)
	stride, isMatrix := r.decorationAt(member, spec.DecorationMatrixStride)
	_, byRows := r.decorationAt(member, spec.DecorationRowMajor)
	if !isMatrix || r.firstScalar(t) == t || t.Op == spec.OpTypeVector && !byRows {
		return r.value(spec.OpBitcast, pointer(r.lowered(t.Result)), pair)
	}
	// Only a member of a structure has the layout of a matrix. A column is taken as the first of one.
	held, path := t, []uint32{r.number(0)}
	if t.Op == spec.OpTypeVector {
		for held = r.Def(r.Def(member.id).Args[member.member]); isArray(held); {
			held = r.Def(held.Args[0])
		}
		path = append(path, r.number(0))
	}
	block, order := r.newID(), spec.DecorationColMajor
	if byRows {
		order = spec.DecorationRowMajor
	}
	r.declare(spec.OpTypeStruct, block, held.Result)
	r.annotate(spec.OpDecorate, block, uint32(spec.DecorationBlock))
	r.annotate(spec.OpMemberDecorate, block, 0, uint32(spec.DecorationOffset), 0)
	r.annotate(spec.OpMemberDecorate, block, 0, uint32(spec.DecorationMatrixStride), stride)
	r.annotate(spec.OpMemberDecorate, block, 0, uint32(order))
	return r.value(spec.OpAccessChain, pointer(t.Result), append([]uint32{r.value(spec.OpBitcast, pointer(block), pair)}, path...)...)
}

// memberOf returns the last member of a structure on the way to a pointer, whose decorations lay out a matrix.
func (m *module) memberOf(pointer uint32) (at place) {
	root, chains := m.origin(pointer)
	t := m.Pointee(root.Type)
	for _, chain := range slices.Backward(chains) {
		for _, index := range indices(chain) {
			part := 0
			if t.Op == spec.OpTypeStruct {
				part = int(m.values[index])
				at = place{t.Result, part}
			}
			t = m.Def(t.Args[part])
		}
	}
	return at
}

// stride returns the distance between the parts of an array, a matrix or a vector that is a member, or is in one.
func (m *module) stride(t *spvbin.Inst, member place) int64 {
	stride, _ := m.decorationAt(member, spec.DecorationMatrixStride)
	_, byRows := m.decorationAt(member, spec.DecorationRowMajor)
	if isArray(t) {
		stride, _ = m.decoration(t.Result, spec.DecorationArrayStride)
	} else if stride == 0 || byRows == (t.Op == spec.OpTypeMatrix) {
		return m.scalarSize(t)
	}
	return int64(stride)
}

func (m *module) accessBytes(pointer uint32) int64 {
	return m.extent(m.Pointee(m.Def(pointer).Type), m.memberOf(pointer))
}

// extent returns the distance from the first byte of a value to past its last.
func (m *module) extent(t *spvbin.Inst, member place) int64 {
	switch t.Op {
	case spec.OpTypeStruct:
		if m.extents[t] == 0 {
			for i, id := range t.Args {
				offset, _ := m.decorationAt(place{t.Result, i}, spec.DecorationOffset)
				m.extents[t] = max(m.extents[t], min(int64(offset)+m.extent(m.Def(id), place{t.Result, i}), huge), 1)
			}
		}
		return m.extents[t]
	case spec.OpTypeArray:
		return product(m.stride(t, member), m.length(t)-1) + m.extent(m.Def(t.Args[0]), member)
	case spec.OpTypeMatrix, spec.OpTypeVector:
		return int64(t.Args[1]-1)*m.stride(t, member) + m.extent(m.Def(t.Args[0]), member)
	}
	return m.size(t)
}
