//go:build unix

package native

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// text is executable memory. It is written first, and is never writable again.
type text struct {
	start  uintptr
	mapped []byte
}

func newText(code []byte) (*text, error) {
	mapped, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("no memory for its code: %w", err)
	}
	t := &text{uintptr(unsafe.Pointer(&mapped[0])), mapped}
	copy(mapped, code)
	if err := unix.Mprotect(mapped, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		t.release()
		return nil, fmt.Errorf("executable memory is forbidden: %w", err)
	}
	return t, nil
}

func (t *text) release() { _ = unix.Munmap(t.mapped) } // it only fails if that has been done
