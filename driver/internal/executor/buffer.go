package executor

import (
	"fmt"

	"github.com/spvgen/spvgen/driver/internal/executor/machine"
	"github.com/spvgen/spvgen/driver/internal/hal"
)

// buffer implements hal.Buffer and hal.Borrower.
type buffer struct {
	memory *machine.Buffer
	// checked is set if it must keep to its own memory.
	checked bool
}

func (b *backend) NewBuffer(size int64, _ bool) (hal.Buffer, error) {
	if size > maxBufferBytes {
		return nil, hal.Mark(hal.ErrOutOfMemory, fmt.Errorf("the built-in executor's buffers have at most %d", int64(maxBufferBytes)))
	}
	memory := machine.NewBuffer(size, b.sanitizer != nil)
	if b.strict != nil {
		memory.Spoil()
	}
	return &buffer{memory, b.sanitizer != nil || b.strict != nil}, nil
}

func (b *buffer) Write(offset int64, data []byte) error {
	b.memory.Write(offset, data)
	return nil
}

func (b *buffer) Read(offset int64, data []byte) error {
	b.memory.Read(offset, data)
	return nil
}

func (b *buffer) Borrow(data []byte, writable bool) bool {
	if !b.checked {
		b.memory.Borrow(data, writable)
	}
	return !b.checked
}

func (b *buffer) GiveBack() { b.memory.Borrow(nil, true) }

func (b *buffer) Release() {}
