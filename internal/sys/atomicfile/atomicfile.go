// Package atomicfile replaces files so that a failure leaves the old content whole.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
)

// File is a path and the function that writes its content.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// Bytes returns the File whose content is the pieces in a row.
func Bytes(path string, pieces ...[]byte) File {
	return File{path, func(w io.Writer) error {
		for _, piece := range pieces {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	}}
}

// Write writes each file beside its path, and renames them only once all are complete.
// It follows links, and refuses a read-only file. A stream is written in place.
func Write(files ...File) error {
	var b batch
	defer b.watch()()
	defer b.discard()
	for _, file := range files {
		if err := b.stage(file); err != nil {
			return failure(file.Path, err)
		}
	}
	return b.commit()
}

// batch holds the files that are not renamed yet.
type batch struct {
	mu      sync.Mutex // an interrupt takes it, and so comes before all renames or after them
	pending []staged
}

type staged struct {
	temporary *os.File
	path      string
}

func (b *batch) stage(file File) (err error) {
	var f *os.File
	if IsStream(file.Path) {
		f, err = os.OpenFile(file.Path, os.O_WRONLY|os.O_APPEND, 0)
	} else {
		f, err = b.create(file.Path)
	}
	if err != nil {
		return err
	}
	return fill(f, file)
}

// create makes the temporary file for a path.
func (b *batch) create(path string) (*os.File, error) {
	path, mode, err := destination(path)
	if err != nil {
		return nil, err
	}
	folder, name := filepath.Split(path)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, other := range b.pending {
		if otherFolder, otherName := filepath.Split(other.path); name == otherName && sameFolder(folder, otherFolder) {
			return nil, fmt.Errorf("it leads to %s, which is another output", other.path)
		}
	}
	f, err := os.OpenFile(fmt.Sprintf("%s.spvgen-%016x.tmp", folder, rand.Uint64()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		b.pending = append(b.pending, staged{f, path})
	}
	return f, err
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a + ".")
	second, secondErr := os.Stat(b + ".")
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (b *batch) commit() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ; len(b.pending) > 0; b.pending = b.pending[1:] {
		if err := os.Rename(b.pending[0].temporary.Name(), b.pending[0].path); err != nil {
			return failure(b.pending[0].path, err)
		}
	}
	return nil
}

func (b *batch) discard() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.removePending()
}

// removePending drops its own errors, since the one that led here is the one to report.
func (b *batch) removePending() {
	for _, s := range b.pending {
		_ = s.temporary.Close() // Windows removes no open file
		_ = os.Remove(s.temporary.Name())
	}
}

func fill(f *os.File, file File) error {
	err := file.Write(f)
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return err
}

// failure names the path that was asked for, in place of the temporary one.
func failure(path string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
