package native

import (
	"fmt"

	"golang.org/x/sys/windows"
)

// text is executable memory. It is written first, and is never writable again.
type text struct{ start uintptr }

func newText(code []byte) (*text, error) {
	size := uintptr(len(code))
	start, err := windows.VirtualAlloc(0, size, windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, fmt.Errorf("no memory for its code: %w", err)
	}
	t := &text{start}
	if err = windows.WriteProcessMemory(windows.CurrentProcess(), start, &code[0], size, nil); err == nil {
		err = windows.VirtualProtect(start, size, windows.PAGE_EXECUTE_READ, new(uint32))
	}
	if err != nil {
		t.release()
		return nil, fmt.Errorf("executable memory is forbidden: %w", err)
	}
	return t, nil
}

func (t *text) release() { _ = windows.VirtualFree(t.start, 0, windows.MEM_RELEASE) } // it only fails if that has been done
