package prefault

import (
	"syscall"
	"unsafe"
)

// populateWrite is MADV_POPULATE_WRITE. Linux before 5.14 refuses it, and the pages then come one by one.
const populateWrite = 23

func populate(start unsafe.Pointer, size uintptr) {
	before := uintptr(start) % uintptr(syscall.Getpagesize())
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, uintptr(start)-before, before+size, populateWrite)
}
