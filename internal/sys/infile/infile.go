// Package infile takes in files as people save them: it bounds their size, turns their text into UTF-8,
// and names the ones that were given in place of another kind.
package infile

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

// checkSize returns an error if a file of the given size is over a limit.
func checkSize(name string, size, limit int64) error {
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
		if err := checkSize(f.Name(), info.Size(), limit); err != nil {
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
	return data, checkSize(f.Name(), int64(len(data)), limit)
}

// HasContent reports whether path is a regular file that is not empty.
func HasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// Text returns text as UTF-8 with no byte order mark.
func Text(data []byte) []byte {
	if len(data) == 0 || data[0] < 0xFE {
		return bytes.TrimPrefix(data, []byte("\ufeff")) // UTF-8 is not copied: it may be gigabytes of mapped weights
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad units become U+FFFD, not errors
	return text
}
