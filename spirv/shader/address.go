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

func (r *rewriter) loadEntry(index uint32) uint32 {
	return r.value(spec.OpLoad, r.table.entry, r.value(spec.OpAccessChain, r.table.entryPointer, r.table.variable, r.number(0), index))
}

// openTable sets the table's own address before the instruction that follows the variables of the entry point.
func (r *rewriter) openTable(in *spvbin.Inst) {
	if r.table == nil || in.Block != r.functions[r.entry.inst.Args[1]].Blocks[0] {
		return
	}
	first := slices.IndexFunc(in.Block.Insts, func(in spvbin.Inst) bool { return in.Op != spec.OpVariable && !spvbin.IsLine(in.Op) && !r.drops(&in) })
	if in == &in.Block.Insts[first] {
		r.emit(spec.OpStore, r.table.own, r.loadEntry(r.number(int64(len(r.bytes)))))
	}
}

// locate returns the device's address for an access of some bytes.
func (r *rewriter) locate(a address, bytes int64, writes bool) address {
	word, boolean, number := r.word(), r.scalarType(spec.OpTypeBool), r.number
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
	return r.add(address{either(base.low, table.low), either(base.high, table.high)}, address{offset, number(0)})
}
