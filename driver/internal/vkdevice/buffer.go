package vkdevice

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vk"
)

const (
	stagingBytes = 4 << 20

	everyUsage = vk.BufferUsageTransferSrcBit | vk.BufferUsageTransferDstBit | vk.BufferUsageStorageBufferBit |
		vk.BufferUsageUniformTexelBufferBit | vk.BufferUsageStorageTexelBufferBit
)

// buffer is a VkBuffer. It implements hal.Buffer.
type buffer struct {
	backend *backend
	handle  vk.Handle
	usage   uint32
	block   *block // nil if the buffer belongs to the application
	room    extent
	mapped  []byte // nil if data goes through the staging buffer
}

func (b *backend) NewBuffer(size int64, shared bool) (hal.Buffer, error) {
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
		return nil, hal.Mark(hal.ErrOutOfMemory, fmt.Errorf("%s allows %d (maxMemoryAllocationSize)", p.target.Name, limit))
	}
	if limit := p.bufferLimits.MaxBufferSize; limit != 0 && uint64(size) > limit {
		return nil, hal.Mark(hal.ErrOutOfMemory, fmt.Errorf("%s allows %d (maxBufferSize)", p.target.Name, limit))
	}
	buf := &buffer{backend: b, usage: everyUsage}
	if p.hasAddresses() {
		buf.usage |= vk.BufferUsageShaderDeviceAddressBit
	}
	err := b.CreateBuffer(b.device, &vk.BufferCreateInfo{SType: vk.TypeBufferCreateInfo, Size: uint64(size), Usage: buf.usage}, nil, &buf.handle)
	if err != nil {
		return nil, err
	}
	var needs vk.MemoryRequirements
	b.GetBufferMemoryRequirements(b.device, buf.handle, &needs)
	if buf.block, buf.room, err = b.allocate(&needs, shared); err != nil {
		b.DestroyBuffer(b.device, buf.handle, nil)
		return nil, err
	}
	if err := b.BindBufferMemory(b.device, buf.handle, buf.block.handle, uint64(buf.room.start)); err != nil {
		buf.Release()
		return nil, err
	}
	if buf.block.kind.mapped {
		buf.mapped = buf.block.mapped[buf.room.start:][:size]
	}
	return buf, nil
}

func (buf *buffer) Write(offset int64, data []byte) error {
	if buf.mapped != nil {
		copy(buf.mapped[offset:], data)
		return nil
	}
	if buf.backend.overlapping {
		return buf.backend.postpone(hal.Range{Buffer: buf, Offset: offset, Size: int64(len(data))}, data)
	}
	return buf.stage(offset, data, func(own, staged hal.Range, chunk []byte) error {
		copy(buf.backend.staging.mapped, chunk)
		return buf.backend.copyNow(own, staged)
	})
}

func (buf *buffer) Read(offset int64, data []byte) error {
	if buf.mapped != nil {
		copy(data, buf.mapped[offset:])
		return nil
	}
	return buf.stage(offset, data, func(own, staged hal.Range, chunk []byte) error {
		err := buf.backend.copyNow(staged, own)
		copy(chunk, buf.backend.staging.mapped)
		return err
	})
}

// stage calls transfer for each chunk of data that fits the staging buffer.
func (buf *buffer) stage(offset int64, data []byte, transfer func(own, staged hal.Range, chunk []byte) error) (err error) {
	b := buf.backend
	if b.staging == nil {
		if b.staging, err = b.newBuffer(stagingBytes, true); err != nil {
			return err
		}
	}
	for chunk := range slices.Chunk(data, stagingBytes) {
		size := int64(len(chunk))
		own := hal.Range{Buffer: buf, Offset: offset, Size: size}
		if err := transfer(own, hal.Range{Buffer: b.staging, Size: size}, chunk); err != nil {
			return err
		}
		offset += size
	}
	return nil
}

func (b *backend) copyNow(to, from hal.Range) error {
	return b.runOnce(hal.Command{Kind: hal.Copy, Ranges: []hal.Range{to, from}})
}

func (buf *buffer) Release() {
	buf.backend.forget(buf)
	if b := buf.backend; buf.block != nil {
		b.DestroyBuffer(b.device, buf.handle, nil)
		b.free(buf.block, buf.room)
	}
}

func handleOf(r hal.Range) vk.Handle { return r.Buffer.(*buffer).handle }

// Address implements hal.Addresser.
func (b *backend) Address(_ int, r hal.Range) (uint64, error) {
	if !b.physical.hasAddresses() {
		return 0, unsupported("%s has no buffer device addresses", b.Target().Name)
	}
	info := vk.BufferDeviceAddressInfo{SType: vk.TypeBufferDeviceAddressInfo, Buffer: handleOf(r)}
	return b.GetBufferDeviceAddress(b.device, &info) + uint64(r.Offset), nil
}
