// Package atomicfile replaces files so that a failure leaves the old content whole.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// File is a path and the function that writes its content.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// Bytes returns the File with the given content.
func Bytes(path string, data []byte) File {
	return File{path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}}
}

// Write writes each file beside its path, and renames them only once all are complete.
// A path that is a device or a pipe is written in place.
func Write(files ...File) error {
	var pending []staged
	defer func() {
		for _, s := range pending {
			_ = os.Remove(s.temporary) // the error that led here is the one to report
		}
	}()
	for _, file := range files {
		s, err := stage(file)
		if s.temporary != "" {
			pending = append(pending, s)
		}
		if err != nil {
			return failure(file.Path, err)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if err := os.Rename(pending[0].temporary, pending[0].path); err != nil {
			return failure(pending[0].path, err)
		}
	}
	return nil
}

type staged struct{ temporary, path string }

func stage(file File) (staged, error) {
	s := staged{path: file.Path}
	mode := fs.FileMode(0o666)
	if info, err := os.Stat(file.Path); err == nil {
		if !info.Mode().IsRegular() {
			f, err := os.OpenFile(file.Path, os.O_WRONLY, 0)
			if err != nil {
				return s, err
			}
			return s, fill(f, file)
		}
		mode = info.Mode().Perm()
		if s.path, err = filepath.EvalSymlinks(file.Path); err != nil {
			return s, err
		}
	}
	name := filepath.Join(filepath.Dir(s.path), fmt.Sprintf(".spvgen-%016x.tmp", rand.Uint64()))
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return s, err
	}
	s.temporary = name
	return s, fill(f, file)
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
