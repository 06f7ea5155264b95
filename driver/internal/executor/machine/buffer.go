package machine

import "bytes"

// Buffer is device memory.
type Buffer struct {
	data []byte
	// The rest is for the sanitizer. undefined has a bit set for each bit that was never written.
	undefined []byte
	history   history
}

// NewBuffer allocates a buffer, with what the sanitizer needs if it is to be sanitized.
func NewBuffer(size int64, sanitize bool) *Buffer {
	b := &Buffer{data: make([]byte, size)}
	if sanitize {
		b.undefined, b.history = bytes.Repeat([]byte{0xff}, int(size)), newHistory(uint64(size))
	}
	return b
}

// Write stores data from the host.
func (b *Buffer) Write(offset int64, data []byte) {
	copy(b.data[offset:], data)
	if b.undefined != nil {
		clear(b.undefined[offset:][:len(data)])
	}
}

// Read fetches data for the host.
func (b *Buffer) Read(offset int64, data []byte) { copy(data, b.data[offset:]) }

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
