package vulkan

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/vulkan/internal/vk"
)

const (
	stagingBytes = 4 << 20

	deviceLocal = vk.MemoryPropertyDeviceLocalBit
	mappable    = vk.MemoryPropertyHostVisibleBit | vk.MemoryPropertyHostCoherentBit
	hostCached  = vk.MemoryPropertyHostCachedBit
)

// buffer is a VkBuffer with memory of its own. It implements driver.Buffer.
type buffer struct {
	backend *backend
	handle  vk.Handle
	memory  vk.Handle
	mapped  []byte // nil if data goes through the staging buffer
}

func (b *backend) NewBuffer(size int64, shared bool) (driver.Buffer, error) {
	buf, err := b.newBuffer(size, shared)
	if err != nil {
		return nil, err
	}
	if b.options.Validate {
		if err := buf.Write(0, bytes.Repeat([]byte{0xff}, int(size))); err != nil {
			buf.Release()
			return nil, err
		}
	}
	return buf, nil
}

func (b *backend) newBuffer(size int64, shared bool) (*buffer, error) {
	p := b.physical
	if limit := p.maintenance.MaxMemoryAllocationSize; uint64(size) > limit {
		return nil, fmt.Errorf("%s allows %d (maxMemoryAllocationSize)", p.target.Name, limit)
	}
	if limit := p.properties.Limits.MaxMemoryAllocationCount; b.allocations >= limit && !p.isCPU() {
		return nil, fmt.Errorf("%s allows %d buffers (maxMemoryAllocationCount)", p.target.Name, limit)
	}
	buf := &buffer{backend: b}
	err := b.CreateBuffer(b.device, &vk.BufferCreateInfo{
		SType: vk.TypeBufferCreateInfo,
		Size:  uint64(size),
		Usage: vk.BufferUsageTransferSrcBit | vk.BufferUsageTransferDstBit | vk.BufferUsageStorageBufferBit |
			vk.BufferUsageUniformTexelBufferBit | vk.BufferUsageStorageTexelBufferBit,
	}, nil, &buf.handle)
	if err != nil {
		return nil, err
	}
	b.allocations++
	if err := buf.allocate(size, shared); err != nil {
		buf.Release()
		return nil, err
	}
	return buf, nil
}

func (buf *buffer) allocate(size int64, shared bool) error {
	b := buf.backend
	var needs vk.MemoryRequirements
	b.GetBufferMemoryRequirements(b.device, buf.handle, &needs)
	index, flags, ok := b.memoryType(needs.MemoryTypeBits, shared)
	if !ok {
		return errors.New("no memory type suits a buffer")
	}
	var memory vk.Handle
	info := vk.MemoryAllocateInfo{SType: vk.TypeMemoryAllocateInfo, AllocationSize: needs.Size, MemoryTypeIndex: index}
	if err := b.AllocateMemory(b.device, &info, nil, &memory); err != nil {
		return err
	}
	buf.memory = memory
	if err := b.BindBufferMemory(b.device, buf.handle, memory, 0); err != nil || flags&mappable != mappable {
		return err
	}
	var address unsafe.Pointer
	if err := b.MapMemory(b.device, memory, 0, uint64(size), 0, &address); err != nil {
		return err
	}
	buf.mapped = unsafe.Slice((*byte)(address), size)
	return nil
}

// memoryType picks among the allowed types, and returns the flags that it was picked for.
func (b *backend) memoryType(allowed uint32, shared bool) (index, flags uint32, ok bool) {
	// A discrete GPU's memory may be mappable too, but the host reads it slowly and it may be small.
	choices := []uint32{deviceLocal | mappable | hostCached, deviceLocal}
	switch {
	case shared:
		choices = []uint32{mappable | hostCached, mappable}
	case b.options.actAsGPU:
		choices = []uint32{deviceLocal}
	}
	memory := &b.physical.memory
	for _, want := range choices {
		for i, t := range memory.MemoryTypes[:memory.MemoryTypeCount] {
			if allowed>>i&1 != 0 && t.PropertyFlags&want == want {
				return uint32(i), want, true
			}
		}
	}
	return 0, 0, false
}

func (buf *buffer) Write(offset int64, data []byte) error {
	if buf.mapped != nil {
		copy(buf.mapped[offset:], data)
		return nil
	}
	return buf.stage(offset, data, func(own, staged driver.Range, chunk []byte) error {
		copy(buf.backend.staging.mapped, chunk)
		return buf.backend.copyNow(own, staged)
	})
}

func (buf *buffer) Read(offset int64, data []byte) error {
	if buf.mapped != nil {
		copy(data, buf.mapped[offset:])
		return nil
	}
	return buf.stage(offset, data, func(own, staged driver.Range, chunk []byte) error {
		err := buf.backend.copyNow(staged, own)
		copy(chunk, buf.backend.staging.mapped)
		return err
	})
}

// stage calls transfer for each chunk of data that fits the staging buffer.
func (buf *buffer) stage(offset int64, data []byte, transfer func(own, staged driver.Range, chunk []byte) error) (err error) {
	b := buf.backend
	if b.staging == nil {
		if b.staging, err = b.newBuffer(stagingBytes, true); err != nil {
			return err
		}
	}
	for chunk := range slices.Chunk(data, stagingBytes) {
		size := int64(len(chunk))
		own := driver.Range{Buffer: buf, Offset: offset, Size: size}
		if err := transfer(own, driver.Range{Buffer: b.staging, Size: size}, chunk); err != nil {
			return err
		}
		offset += size
	}
	return nil
}

func (b *backend) copyNow(to, from driver.Range) error {
	batch, err := b.Record([]driver.Command{{Kind: driver.Copy, Ranges: []driver.Range{to, from}}}, false)
	if err != nil {
		return err
	}
	defer batch.Release()
	return batch.Submit()
}

func (buf *buffer) Release() {
	b := buf.backend
	b.DestroyBuffer(b.device, buf.handle, nil)
	b.FreeMemory(b.device, buf.memory, nil)
	b.allocations--
}

func handleOf(r driver.Range) vk.Handle { return r.Buffer.(*buffer).handle }
