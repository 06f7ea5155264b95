//go:build unix

package infile

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// mapFile returns nil if the file cannot be mapped.
func mapFile(path string) (content []byte, release func()) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil
	}
	defer func() { _ = file.Close() }() // it was only read
	info, err := file.Stat()
	if err != nil {
		return nil, nil
	}
	// With a private mapping, a stray write changes a copy of its page, as it would had the file been read.
	content, err = syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE)
	if err != nil {
		return nil, nil
	}
	return content, func() { _ = syscall.Munmap(content) } // it fails only for a range that is not mapped
}

func forget(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) } // it is only advice
