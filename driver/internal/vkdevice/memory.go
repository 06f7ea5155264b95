package vkdevice

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vk"
)

// A GPU may allow only 4,096 allocations, so buffers share blocks of memory. A new block has at least
// an eighth of the size of those before it, within these bounds. That wastes little, and 4,096
// blocks hold 250 GiB.
const (
	minBlockBytes = 256 << 10
	maxBlockBytes = 64 << 20
	// placeAlignment keeps buffers off each other's cache lines.
	placeAlignment = 256
)

const (
	deviceLocal = vk.MemoryPropertyDeviceLocalBit
	mappable    = vk.MemoryPropertyHostVisibleBit | vk.MemoryPropertyHostCoherentBit
	hostCached  = vk.MemoryPropertyHostCachedBit
	// Other properties need features of their own.
	ordinary = deviceLocal | mappable | hostCached
)

// memoryKind is a memory type, and whether it is used mapped.
type memoryKind struct {
	index  uint32
	mapped bool
}

// extent is a part of a block.
type extent struct{ start, end int64 }

// block is a VkDeviceMemory.
type block struct {
	kind   memoryKind
	handle vk.Handle
	size   int64
	mapped []byte
	gaps   []extent // in order, and never adjacent
}

// take returns the first room for size bytes.
func (k *block) take(size, alignment int64) (extent, bool) {
	for i, gap := range k.gaps {
		start := (gap.start + alignment - 1) / alignment * alignment
		if start+size > gap.end {
			continue
		}
		rest := []extent{{gap.start, start}, {start + size, gap.end}}
		rest = slices.DeleteFunc(rest, func(e extent) bool { return e.start == e.end })
		k.gaps = slices.Replace(k.gaps, i, i+1, rest...)
		return extent{start, start + size}, true
	}
	return extent{}, false
}

// give takes room back.
func (k *block) give(room extent) {
	first, _ := slices.BinarySearchFunc(k.gaps, room, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	last := first
	if first > 0 && k.gaps[first-1].end == room.start {
		first--
		room.start = k.gaps[first].start
	}
	if last < len(k.gaps) && k.gaps[last].start == room.end {
		room.end = k.gaps[last].end
		last++
	}
	k.gaps = slices.Replace(k.gaps, first, last, room)
}

// allocate finds room for a buffer, in the best kind of memory that is not full.
func (b *backend) allocate(needs *vk.MemoryRequirements, shared bool) (k *block, room extent, err error) {
	err = errors.New("no memory type suits a buffer")
	for _, kind := range b.memoryKinds(needs.MemoryTypeBits, shared) {
		if k, room, err = b.allocateIn(kind, needs); !errors.Is(err, hal.ErrOutOfMemory) {
			break
		}
	}
	return k, room, err
}

func (b *backend) allocateIn(kind memoryKind, needs *vk.MemoryRequirements) (*block, extent, error) {
	size, alignment := int64(needs.Size), max(int64(needs.Alignment), placeAlignment)
	size = (size + placeAlignment - 1) / placeAlignment * placeAlignment // so that no slivers are left between buffers
	var total int64
	for _, k := range b.blocks {
		if k.kind != kind {
			continue
		}
		if room, ok := k.take(size, alignment); ok {
			return k, room, nil
		}
		total += k.size
	}
	roomy := min(max(total/8, minBlockBytes), maxBlockBytes)
	k, err := b.newBlock(kind, max(size, roomy))
	if errors.Is(err, hal.ErrOutOfMemory) && size < roomy {
		k, err = b.newBlock(kind, size)
	}
	if err != nil {
		return nil, extent{}, err
	}
	room, _ := k.take(size, alignment)
	return k, room, nil
}

func (b *backend) newBlock(kind memoryKind, size int64) (*block, error) {
	p := b.physical
	if limit := p.properties.Limits.MaxMemoryAllocationCount; uint32(len(b.blocks)) >= limit {
		return nil, hal.Mark(hal.ErrOutOfMemory, fmt.Errorf("%s allows %d allocations (maxMemoryAllocationCount)", p.target.Name, limit))
	}
	if heap := p.memory.MemoryHeaps[p.memory.MemoryTypes[kind.index].HeapIndex].Size; uint64(size) > heap {
		return nil, hal.Mark(hal.ErrOutOfMemory, fmt.Errorf("%s has %d bytes of that kind of memory", p.target.Name, heap))
	}
	k := &block{kind: kind, size: size, gaps: []extent{{0, size}}}
	info := vk.MemoryAllocateInfo{SType: vk.TypeMemoryAllocateInfo, AllocationSize: uint64(size), MemoryTypeIndex: kind.index}
	if p.hasAddresses() {
		vk.Chain(&info.PNext, vk.TypeMemoryAllocateFlagsInfo, &vk.MemoryAllocateFlagsInfo{Flags: vk.MemoryAllocateDeviceAddressBit})
	}
	if err := b.AllocateMemory(b.device, &info, nil, &k.handle); err != nil {
		return nil, err
	}
	if kind.mapped {
		var address unsafe.Pointer
		if err := b.MapMemory(b.device, k.handle, 0, uint64(size), 0, &address); err != nil {
			b.FreeMemory(b.device, k.handle, nil)
			return nil, err
		}
		k.mapped = unsafe.Slice((*byte)(address), size)
	}
	b.blocks = append(b.blocks, k)
	return k, nil
}

// free takes back the room of a buffer, and frees its block if that is left empty.
func (b *backend) free(k *block, room extent) {
	if k.give(room); k.gaps[0] == (extent{0, k.size}) {
		b.FreeMemory(b.device, k.handle, nil)
		b.blocks = slices.DeleteFunc(b.blocks, func(other *block) bool { return other == k })
	}
}

// memoryKinds picks among the allowed types, the best first, and one for each heap.
func (b *backend) memoryKinds(allowed uint32, shared bool) (kinds []memoryKind) {
	// A discrete GPU's memory may be mappable too, but the host reads it slowly and it may be small.
	// Once it is full, the GPU works on the host's, which is slower than its own but better than failing.
	choices := []uint32{deviceLocal | mappable | hostCached, deviceLocal, mappable | hostCached, mappable}
	switch {
	case shared:
		choices = choices[2:]
	case b.options.ActAsGPU:
		choices = choices[1:]
	}
	types := b.physical.memory.MemoryTypes[:b.physical.memory.MemoryTypeCount]
	for _, want := range choices {
		for i, t := range types {
			inSameHeap := func(k memoryKind) bool { return types[k.index].HeapIndex == t.HeapIndex }
			if allowed>>i&1 != 0 && t.PropertyFlags&want == want && t.PropertyFlags&^ordinary == 0 && !slices.ContainsFunc(kinds, inSameHeap) {
				kinds = append(kinds, memoryKind{uint32(i), want&mappable == mappable})
			}
		}
	}
	return kinds
}
