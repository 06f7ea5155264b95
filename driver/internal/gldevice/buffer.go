//go:build opengl

package gldevice

import (
	"bytes"
	"unsafe"

	"github.com/go-gl/gl/v4.5-core/gl"

	"github.com/spvgen/spvgen/driver/internal/hal"
)

// buffer is a buffer object. It implements hal.Buffer.
type buffer struct {
	thread *thread
	name   uint32
}

func (b *backend) NewBuffer(size int64, _ bool) (hal.Buffer, error) {
	var name uint32
	err := b.do(func() error {
		gl.CreateBuffers(1, &name)
		gl.NamedBufferStorage(name, int(size), nil, gl.DYNAMIC_STORAGE_BIT)
		return nil
	})
	made := &buffer{b.thread, name}
	if err != nil {
		made.Release()
		return nil, err
	}
	return made, nil
}

func (b *buffer) Write(offset int64, data []byte) error {
	return b.transfer(gl.NamedBufferSubData, offset, bytes.Clone(data))
}

func (b *buffer) Read(offset int64, data []byte) error {
	own := make([]byte, len(data))
	err := b.transfer(gl.GetNamedBufferSubData, offset, own)
	copy(data, own)
	return err
}

// transfer needs data to be an allocation of its own: cgo panics on a part of an object that also holds pointers.
func (b *buffer) transfer(move func(name uint32, offset, size int, data unsafe.Pointer), offset int64, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	return b.thread.do(func() error {
		move(b.name, int(offset), len(data), unsafe.Pointer(&data[0]))
		return nil
	})
}

func (b *buffer) Release() {
	name := b.name
	b.thread.release(func() { gl.DeleteBuffers(1, &name) })
}
