package machine

import "bytes"

// Buffer is device memory.
type Buffer struct {
	// data is the memory in use: nil, own, or some that is borrowed. own is made when it is first needed.
	data, own []byte
	size      int64
	readOnly  bool
	// The rest is for the sanitizer. undefined has a bit set for each bit that was never written.
	undefined []byte
	history   history
}

// NewBuffer allocates a buffer, with what the sanitizer needs if it is to be sanitized.
func NewBuffer(size int64, sanitize bool) *Buffer {
	b := &Buffer{size: size}
	if sanitize {
		b.undefined, b.history = bytes.Repeat([]byte{0xff}, int(size)), newHistory(uint64(size))
	}
	return b
}

// Borrow makes the buffer use other memory of its size, or with nil its own again.
func (b *Buffer) Borrow(data []byte, writable bool) { b.data, b.readOnly = data, !writable }

// Prepare must come before a command that uses the buffer.
func (b *Buffer) Prepare(writes bool) {
	if b.data != nil && (!b.readOnly || !writes) {
		return
	}
	if b.own == nil {
		// Go aligns such sizes to cache lines.
		const line = 64
		b.own = make([]byte, b.size, (b.size+line-1)/line*line)
	}
	copy(b.own, b.data)
	b.data, b.readOnly = b.own, false
}

// Write stores data from the host.
func (b *Buffer) Write(offset int64, data []byte) {
	b.Prepare(true)
	copy(b.data[offset:], data)
	if b.undefined != nil {
		clear(b.undefined[offset:][:len(data)])
	}
}

// Read fetches data for the host.
func (b *Buffer) Read(offset int64, data []byte) {
	if b.Prepare(false); len(data) > 0 && &data[0] != &b.data[offset] {
		copy(data, b.data[offset:])
	}
}

// Copy copies between two ranges of one size.
func Copy(to, from Range) {
	copy(to.bytes(), from.bytes())
	copy(to.undefined(), from.undefined())
}

// Zero clears a range.
func Zero(r Range) {
	clear(r.bytes())
	clear(r.undefined())
}

func (r Range) undefined() []byte {
	if r.Buffer.undefined == nil {
		return nil
	}
	return r.Buffer.undefined[r.Offset:][:r.Size]
}
