package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Check returns the error that Write would meet in making or replacing the files, so that no work is spent on them.
func Check(paths ...string) error {
	var b batch
	defer b.watch()()
	defer b.discard()
	for _, path := range paths {
		if IsStream(path) {
			continue
		}
		if _, err := b.create(path); err != nil {
			return failure(path, err)
		}
	}
	return nil
}

// IsStream reports whether a path is written in place: it is a device or a pipe, or a link to standard output.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	if !info.Mode().IsRegular() {
		return true
	}
	// Behind /dev/stdout may be a file that the shell appends to.
	link, linkErr := os.Lstat(path)
	stdout, err := os.Stdout.Stat()
	return linkErr == nil && err == nil && !link.Mode().IsRegular() && os.SameFile(info, stdout)
}

// destination returns the file that a path leads to, which need not exist, and the mode to give it.
func destination(path string) (string, fs.FileMode, error) {
	info, err := os.Stat(path)
	switch {
	case path == "":
		return "", 0, errors.New("the path is empty")
	case errors.Is(err, fs.ErrNotExist):
		return followLinks(path), 0o666, nil
	case err != nil:
		return "", 0, err
	case info.IsDir():
		return "", 0, errors.New("it is a folder")
	case info.Mode()&0o200 == 0:
		return "", 0, errors.New("it is read-only")
	}
	// A rename would replace another user's file without asking for the right to write it.
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return "", 0, err
	}
	return followLinks(path), info.Mode().Perm(), f.Close()
}

// followLinks also follows a link to a missing file. It cleans no path, since ".." may come after a link.
func followLinks(path string) string {
	for {
		next, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(next) {
			next = folder + next
		}
		path = next
	}
}
