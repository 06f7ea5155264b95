package shader

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// A shader computes with the addresses that [Address] gives, which are the same on every device and can be put in a file.
// Only at an access is one exchanged for the device's own, from a table. One that is in no input would
// crash a software device, so it is led to spare memory after the table: zeros for a load, and a sink for a store.

// addressTable is the buffer that is bound after the inputs.
type addressTable struct {
	variable, block, entry, entryPointer uint32
	// own is a private variable that gets the table's own address at the start. lavapipe may load
	// by address where no lane is running, and there a buffer reads as zeros.
	own uint32
	// spare is the size of the zeros, and of the sink.
	spare int64
}

// zerosAt returns where the zeros start. It leaves room for the entries of the bindings that follow the table.
func (r *rewriter) zerosAt() int64 {
	const alignment = 256
	return (int64(len(r.bytes)+ownBindings)*program.AddressEntryBytes + alignment - 1) / alignment * alignment
}

func (r *rewriter) tableBytes() int64 { return r.zerosAt() + 2*r.table.spare }

// newAddressTable returns nil if the shader needs none. The sanitizer knows the addresses itself.
func (r *rewriter) newAddressTable() (*addressTable, error) {
	var spare int64
	for _, in := range r.insts {
		for _, use := range memoryUses(in) {
			if pointer := in.Args[use.arg]; isPhysical(r.typeOf(pointer)) {
				if spare = max(spare, r.accessBytes(pointer), 1); spare > maxPrivateBytes {
					return nil, in.Errorf("spvgen runs no access by address of more than %d bytes", maxPrivateBytes)
				}
			}
		}
	}
	if spare == 0 || r.target.Sanitized {
		return nil, nil
	}
	const storage = uint32(spec.StorageClassStorageBuffer)
	t := &addressTable{variable: r.newID(), block: r.newID(), entry: r.wordVector(4), entryPointer: r.newID(), spare: (spare + 255) &^ 255}
	entries, blockPointer := r.newID(), r.newID()
	r.declare(spec.OpTypeRuntimeArray, entries, t.entry)
	r.declare(spec.OpTypeStruct, t.block, entries)
	r.declare(spec.OpTypePointer, blockPointer, storage, t.block)
	r.declare(spec.OpTypePointer, t.entryPointer, storage, t.entry)
	r.declare(spec.OpVariable, blockPointer, t.variable, storage)
	r.annotate(spec.OpDecorate, entries, uint32(spec.DecorationArrayStride), program.AddressEntryBytes)
	r.annotate(spec.OpDecorate, t.block, uint32(spec.DecorationBlock))
	r.annotate(spec.OpMemberDecorate, t.block, 0, uint32(spec.DecorationOffset), 0)
	r.annotate(spec.OpMemberDecorate, t.block, 0, uint32(spec.DecorationNonWritable))
	r.bindAt(t.variable, len(r.bytes))
	ownPointer := r.newID()
	t.own = r.newID()
	r.declare(spec.OpTypePointer, ownPointer, uint32(spec.StorageClassPrivate), t.entry)
	r.declare(spec.OpVariable, ownPointer, t.own, uint32(spec.StorageClassPrivate))
	r.added = append(r.added, t.variable, t.own)
	return t, nil
}

func (r *rewriter) wordVector(n uint32) uint32 {
	return r.scalarType(spec.OpTypeVector, r.scalarType(spec.OpTypeInt, 32, 0), n)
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

func (m *module) accessBytes(pointer uint32) int64 {
	return m.extent(m.Pointee(m.Def(pointer).Type), m.memberOf(pointer))
}

// extent returns the distance from the first byte of a value to past its last, where that is a member or a part of one.
func (m *module) extent(t *spvbin.Inst, member place) (bytes int64) {
	stride, _ := m.decorationAt(member, spec.DecorationMatrixStride)
	_, byRows := m.decorationAt(member, spec.DecorationRowMajor)
	switch {
	case t.Op == spec.OpTypeStruct:
		if m.extents[t] == 0 {
			for i, id := range t.Args {
				offset, _ := m.decorationAt(place{t.Result, i}, spec.DecorationOffset)
				m.extents[t] = max(m.extents[t], min(int64(offset)+m.extent(m.Def(id), place{t.Result, i}), huge), 1)
			}
		}
		return m.extents[t]
	case t.Op == spec.OpTypeArray:
		step, _ := m.decoration(t.Result, spec.DecorationArrayStride)
		return product(int64(step), m.length(t)-1) + m.extent(m.Def(t.Args[0]), member)
	case stride != 0 && t.Op == spec.OpTypeMatrix && byRows:
		return int64(t.Args[1]-1)*m.scalarSize(t) + m.extent(m.Def(t.Args[0]), member)
	case stride != 0 && t.Op == spec.OpTypeMatrix:
		return int64(t.Args[1]-1)*int64(stride) + m.size(m.Def(t.Args[0]))
	case stride != 0 && t.Op == spec.OpTypeVector && byRows:
		return int64(t.Args[1]-1)*int64(stride) + m.scalarSize(t)
	}
	return m.size(t)
}

// address is 64 bits as two words, since a device may have no wider integers.
type address struct{ low, high uint32 }

func (r *rewriter) addressOf(pointer uint32) address {
	word, pair := r.scalarType(spec.OpTypeInt, 32, 0), r.value(spec.OpBitcast, r.wordVector(2), pointer)
	return address{r.value(spec.OpCompositeExtract, word, pair, 0), r.value(spec.OpCompositeExtract, word, pair, 1)}
}

func (r *rewriter) pointerTo(t uint32, a address) uint32 {
	return r.value(spec.OpBitcast, t, r.value(spec.OpCompositeConstruct, r.wordVector(2), a.low, a.high))
}

// combine adds or subtracts.
func (r *rewriter) combine(op spec.Op, a, b address) address {
	word := r.scalarType(spec.OpTypeInt, 32, 0)
	low, wrapped := r.value(op, word, a.low, b.low), spec.OpULessThan
	if op == spec.OpISub {
		wrapped = spec.OpUGreaterThan
	}
	carry := r.value(spec.OpSelect, word, r.value(wrapped, r.scalarType(spec.OpTypeBool), low, a.low), r.constant(word, 32, 1), r.constant(word, 32, 0))
	return address{low, r.value(op, word, r.value(op, word, a.high, b.high), carry)}
}

func (r *rewriter) loadEntry(index uint32) uint32 {
	first := r.constant(r.scalarType(spec.OpTypeInt, 32, 0), 32, 0)
	return r.value(spec.OpLoad, r.table.entry, r.value(spec.OpAccessChain, r.table.entryPointer, r.table.variable, first, index))
}

// openTable sets the table's own address before the instruction that follows the variables of the entry point.
func (r *rewriter) openTable(in *spvbin.Inst) {
	if r.table == nil || in.Block != r.functions[r.entry.inst.Args[1]].Blocks[0] {
		return
	}
	first := slices.IndexFunc(in.Block.Insts, func(in spvbin.Inst) bool { return in.Op != spec.OpVariable && !spvbin.IsLine(in.Op) && !r.drops(&in) })
	if in == &in.Block.Insts[first] {
		r.emit(spec.OpStore, r.table.own, r.loadEntry(r.constant(r.scalarType(spec.OpTypeInt, 32, 0), 32, uint64(len(r.bytes)))))
	}
}

// locate returns the device's address for an access of some bytes.
func (r *rewriter) locate(a address, bytes int64, writes bool) address {
	word, boolean := r.scalarType(spec.OpTypeInt, 32, 0), r.scalarType(spec.OpTypeBool)
	number := func(n int64) uint32 { return r.constant(word, 32, uint64(n)) }
	entry := func(loaded uint32) (address, uint32) {
		part := func(i uint32) uint32 { return r.value(spec.OpCompositeExtract, word, loaded, i) }
		return address{part(0), part(1)}, part(2)
	}
	inputs, index := number(int64(len(r.bytes))), r.value(spec.OpISub, word, a.high, number(1))
	ok := r.value(spec.OpULessThan, boolean, index, inputs)
	base, size := entry(r.loadEntry(r.value(spec.OpSelect, word, ok, index, inputs)))
	ok = r.value(spec.OpLogicalAnd, boolean, ok, r.value(spec.OpULessThan, boolean, a.low, size))
	ok = r.value(spec.OpLogicalAnd, boolean, ok, r.value(spec.OpULessThanEqual, boolean, number(bytes), r.value(spec.OpISub, word, size, a.low)))
	table, _ := entry(r.value(spec.OpLoad, r.table.entry, r.table.own))
	either := func(inside, astray uint32) uint32 { return r.value(spec.OpSelect, word, ok, inside, astray) }
	offset := either(a.low, number(r.zerosAt()+int64(count(writes))*r.table.spare))
	return r.combine(spec.OpIAdd, address{either(base.low, table.low), either(base.high, table.high)}, address{offset, number(0)})
}

// redirect returns the pointer that an access is to go through in place of one of the shader's.
func (r *rewriter) redirect(pointer uint32, writes bool) uint32 {
	t, own := r.Def(pointer).Type, r.addressOf(pointer)
	actual := r.locate(own, r.accessBytes(pointer), writes)
	if _, isMatrix := r.decorationAt(r.memberOf(pointer), spec.DecorationMatrixStride); !isMatrix {
		return r.pointerTo(t, actual)
	}
	// Only the way to a matrix tells its layout, so that is taken again, from a start that has moved as far.
	root, chains := r.origin(pointer)
	moved := r.pointerTo(root.Type, r.combine(spec.OpIAdd, r.addressOf(root.Result), r.combine(spec.OpISub, actual, own)))
	for _, chain := range slices.Backward(chains) {
		moved = r.value(chain.Op, chain.Type, append([]uint32{moved}, chain.Args[1:]...)...)
	}
	return moved
}

// redirectAll returns an instruction with each of its accesses by address redirected.
func (r *rewriter) redirectAll(in *spvbin.Inst) *spvbin.Inst {
	changed := *in
	changed.Args = slices.Clone(in.Args)
	for _, use := range memoryUses(in) {
		if pointer := in.Args[use.arg]; isPhysical(r.typeOf(pointer)) {
			changed.Args[use.arg] = r.redirect(pointer, use.writes)
		}
	}
	return &changed
}
