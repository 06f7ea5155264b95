package driver

import (
	"context"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/internal/hal"
)

// Buffer is an array that stays on a device. Any executable of that device takes it as an argument
// or as a result. It holds its memory until it or the device is closed.
type Buffer struct {
	device *Device
	header array.Array // with no Data
	data   span
}

// NewBuffer returns a buffer of zeros.
func (d *Device) NewBuffer(ctx context.Context, dtype array.DType, shape ...int) (*Buffer, error) {
	return d.makeBuffer(dtype, shape, func(work func() error) error { return d.do(ctx, work) }, func(s span) error {
		batch, err := d.backend.Record([]hal.Command{{Kind: hal.Zero, Ranges: []hal.Range{{Buffer: s.buffer, Size: s.capacity}}}}, false)
		if err != nil {
			return err
		}
		defer d.whenIdle(batch.Release)
		return d.submit(ctx, batch)
	})
}

// Upload returns a buffer that holds a copy of an array.
func (d *Device) Upload(ctx context.Context, from *array.Array) (*Buffer, error) {
	if err := checkArray(from); err != nil {
		return nil, err
	}
	soon := func(work func() error) error { return d.doSoon(ctx, nil, work) }
	return d.makeBuffer(from.DType, from.Shape, soon, func(s span) error { return s.buffer.Write(0, from.Data) })
}

func (d *Device) makeBuffer(dtype array.DType, shape []int, inTurn func(work func() error) error, fill func(span) error) (*Buffer, error) {
	size, err := array.ByteSize(dtype, shape)
	if err != nil {
		return nil, hal.Mark(ErrArgument, err)
	}
	var made *Buffer
	err = inTurn(func() error {
		b, err := d.allocateBuffer(int64(size))
		if err != nil {
			return err
		}
		if err := fill(b.data); err != nil {
			d.whenIdle(b.release)
			return err
		}
		b.header, made = array.Array{DType: dtype, Shape: slices.Clone(shape)}, b
		return nil
	})
	return made, err
}

// allocateBuffer returns a buffer that has no type yet.
func (d *Device) allocateBuffer(size int64) (*Buffer, error) {
	a, err := newAllocation(d.backend, size, false)
	if err != nil {
		return nil, err
	}
	b := &Buffer{device: d, data: span{a, 0, size}}
	d.buffers[b] = true
	return b, nil
}

// DType returns the type of the elements.
func (b *Buffer) DType() array.DType { return b.header.DType }

// Shape returns the size of each dimension.
func (b *Buffer) Shape() []int { return slices.Clone(b.header.Shape) }

// Type spells the shape and the element type, like "2x3xf32".
func (b *Buffer) Type() string { return b.header.Type() }

// Write replaces the content with that of an array of the same type.
func (b *Buffer) Write(ctx context.Context, from *array.Array) error {
	if err := b.checkLike(from); err != nil {
		return err
	}
	return b.device.doSoon(ctx, b, func() error { return b.transfer(from, hal.Buffer.Write) })
}

// Read copies the content to an array of the same type.
func (b *Buffer) Read(ctx context.Context, into *array.Array) error {
	if err := b.checkLike(into); err != nil {
		return err
	}
	return b.device.do(ctx, func() error { return b.transfer(into, hal.Buffer.Read) })
}

// Download returns the content as a new array.
func (b *Buffer) Download(ctx context.Context) (*array.Array, error) {
	a, err := array.New(b.header.DType, b.header.Shape...)
	if err != nil {
		return nil, err
	}
	if err := b.Read(ctx, a); err != nil {
		return nil, err
	}
	return a, nil
}

func (b *Buffer) checkLike(a *array.Array) error {
	if err := checkArray(a); err != nil {
		return err
	}
	if a.DType != b.header.DType || !slices.Equal(a.Shape, b.header.Shape) {
		return badArgument("the buffer is %s, but the array is %s", b.Type(), a.Type())
	}
	return nil
}

func (b *Buffer) transfer(a *array.Array, move func(hal.Buffer, int64, []byte) error) error {
	if !b.device.buffers[b] {
		return ErrClosed
	}
	return move(b.data.buffer, b.data.offset, a.Data)
}

// Close releases the memory, unless that belongs to the application.
func (b *Buffer) Close() {
	b.device.lock()
	defer b.device.unlock()
	b.release()
}

func (b *Buffer) release() {
	d := b.device
	if !d.buffers[b] {
		return
	}
	delete(d.buffers, b)
	for e := range d.executables {
		if e.last != nil {
			e.last.forget(b)
		}
	}
	b.data.buffer.Release()
	b.data = span{}
}
