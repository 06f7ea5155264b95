// Package pages lets code that has copied a weight give back the pages of the file that it came from, without knowing of that file.
package pages

import (
	"sync"
	"unsafe"
)

type file struct {
	content []byte
	forget  func(offset, size int)
}

var (
	mutex sync.RWMutex
	files = map[*file]bool{}
)

// Track has [Done] call forget for parts of content, until stop is called.
func Track(content []byte, forget func(offset, size int)) (stop func()) {
	f := &file{content, forget}
	mutex.Lock()
	defer mutex.Unlock()
	files[f] = true
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		delete(files, f)
	}
}

// Done says that data will not be read again soon. It stays valid.
func Done(data []byte) {
	address := func(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }
	mutex.RLock()
	defer mutex.RUnlock()
	for f := range files {
		if offset := address(data) - address(f.content); offset < uintptr(len(f.content)) {
			f.forget(int(offset), len(data))
		}
	}
}
