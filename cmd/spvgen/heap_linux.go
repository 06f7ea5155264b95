package main

import (
	"runtime"
	"syscall"
)

// preferHugePages asks for huge pages for the next size bytes of the heap: page faults otherwise take a third of the time
// of compiling a model. The advice stays with the addresses of a block that is never touched, and is freed at once.
func preferHugePages(size int64) {
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
