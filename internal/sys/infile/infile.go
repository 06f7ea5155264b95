// Package infile takes in files as people save them: it bounds their size, turns their text into UTF-8,
// and names the ones that were given in place of another kind.
package infile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"unicode/utf16"
	"unicode/utf8"
)

// Limits on the size of a file, in bytes. docs/limits.md states them.
const (
	// MaxMapped is for a file on disk that may hold a model's weights.
	MaxMapped = 64 << 30
	// MaxStream is for a pipe or a device, whose content must all be kept in memory.
	MaxStream = 4 << 30
	// MaxSmall is for a file that holds no weights.
	MaxSmall = 1 << 30
)

// CheckSize returns an error if a file of the given size is over a limit.
func CheckSize(name string, size, limit int64) error {
	if size > limit {
		return fmt.Errorf("%s is over the limit of %d GiB for such a file", name, limit>>30)
	}
	return nil
}

// Read returns the content of a file of at most limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	return ReadOpen(f, limit)
}

// ReadOpen is Read for the rest of an open file.
func ReadOpen(f *os.File, limit int64) ([]byte, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	var data []byte
	if info.Mode().IsRegular() {
		if err := CheckSize(f.Name(), info.Size(), limit); err != nil {
			return nil, err
		}
		content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		_, err = content.ReadFrom(io.LimitReader(f, limit+1))
		data = content.Bytes()
	} else {
		limit = min(limit, MaxStream)
		data, err = io.ReadAll(io.LimitReader(f, limit+1))
	}
	if err != nil {
		return nil, err
	}
	return data, CheckSize(f.Name(), int64(len(data)), limit)
}

// Text returns text as UTF-8 with no byte order mark. Only UTF-16, known by its mark, is copied.
func Text(data []byte) []byte {
	switch {
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		return fromUTF16(data[2:], binary.LittleEndian)
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		return fromUTF16(data[2:], binary.BigEndian)
	}
	return bytes.TrimPrefix(data, []byte("\ufeff"))
}

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	text := make([]byte, 0, len(data)/2)
	for len(data) >= 2 {
		r := rune(order.Uint16(data))
		data = data[2:]
		if utf16.IsSurrogate(r) && len(data) >= 2 {
			if pair := utf16.DecodeRune(r, rune(order.Uint16(data))); pair != utf8.RuneError {
				r, data = pair, data[2:]
			}
		}
		text = utf8.AppendRune(text, r)
	}
	if len(data) > 0 {
		text = utf8.AppendRune(text, utf8.RuneError)
	}
	return text
}
