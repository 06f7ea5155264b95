package vk

import (
	"fmt"
	"syscall"
)

func loadSymbol(path, name string) (uintptr, error) {
	library, err := syscall.LoadLibrary(path)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return syscall.GetProcAddress(library, name)
}
