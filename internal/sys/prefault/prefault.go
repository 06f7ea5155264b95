// Package prefault asks the system for the pages of new memory in one call, which is cheaper than a fault for each.
package prefault

import "unsafe"

// worthBytes is the size from which a system call pays.
const worthBytes = 64 << 10

// ForWriting prepares memory that the caller is about to fill. It changes no content.
func ForWriting[T any](data []T) {
	var element T
	if size := uintptr(len(data)) * unsafe.Sizeof(element); size >= worthBytes {
		populate(unsafe.Pointer(unsafe.SliceData(data)), size)
	}
}
