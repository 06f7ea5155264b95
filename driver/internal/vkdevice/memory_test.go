package vkdevice

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/target"
)

func TestBlockHandsOutEachByteOnce(t *testing.T) {
	const size = 1000
	k := &block{gaps: []extent{{0, size}}}
	random := rand.New(rand.NewPCG(1, 2))
	var held []extent
	for range 5000 {
		want, alignment := 1+random.Int64N(60), int64(1)<<random.IntN(5)
		room, ok := k.take(want, alignment)
		if !ok {
			at := random.IntN(len(held))
			k.give(held[at])
			held = slices.Delete(held, at, at+1)
			continue
		}
		require.True(t, room.start%alignment == 0 && room.end == room.start+want && room.end <= size)
		require.False(t, slices.ContainsFunc(held, func(e extent) bool { return e.start < room.end && room.start < e.end }))
		held = append(held, room)
	}
	for _, room := range held {
		k.give(room)
	}
	require.Equal(t, []extent{{0, size}}, k.gaps)
}

// A discrete GPU whose own memory is full, over a Vulkan that has only the commands for memory.
func TestHostMemoryServesOnceTheDevicesIsFull(t *testing.T) {
	const deviceType, hostType = 1, 3
	host := make([]byte, minBlockBytes)
	commands := map[string]uintptr{
		"vkAllocateMemory": purego.NewCallback(func(_ uintptr, info *vk.MemoryAllocateInfo, _ uintptr, memory *vk.Handle) int {
			if *memory = 1; info.MemoryTypeIndex == deviceType {
				return vk.ErrorOutOfDeviceMemory
			}
			return 0
		}),
		"vkMapMemory": purego.NewCallback(func(_, _, _, _, _ uintptr, address **byte) int {
			*address = &host[0]
			return 0
		}),
	}
	library := vk.Library{GetInstanceProcAddr: purego.NewCallback(func(_ uintptr, name *byte) uintptr { return commands[vk.StringAt(name)] })}
	p := &physicalDevice{target: target.Portable()}
	p.properties.Limits.MaxMemoryAllocationCount, p.maintenance.MaxMemoryAllocationSize, p.bufferLimits.MaxBufferSize = 4096, 4<<30, 1<<30
	p.memory.MemoryHeaps[0].Size, p.memory.MemoryHeaps[1].Size = 8<<30, 8<<30
	p.memory.MemoryTypeCount = uint32(copy(p.memory.MemoryTypes[:], []vk.MemoryType{
		{HeapIndex: 1}, {PropertyFlags: deviceLocal}, {PropertyFlags: mappable, HeapIndex: 1},
		{PropertyFlags: mappable | hostCached, HeapIndex: 1}, {PropertyFlags: deviceLocal | mappable},
	}))
	b := &backend{Commands: library.Commands(1), physical: p}
	assert.Equal(t, []memoryKind{{deviceType, false}, {hostType, true}}, b.memoryKinds(0b11111, false))

	k, _, err := b.allocate(&vk.MemoryRequirements{Size: 100, MemoryTypeBits: 0b11111}, false)
	require.NoError(t, err)
	assert.Equal(t, memoryKind{hostType, true}, k.kind)
	_, _, err = b.allocate(&vk.MemoryRequirements{Size: 100, MemoryTypeBits: 1 << deviceType}, false)
	require.ErrorIs(t, err, hal.ErrOutOfMemory)
	_, err = b.newBuffer(2<<30, false)
	assert.ErrorContains(t, err, "maxBufferSize")
}
