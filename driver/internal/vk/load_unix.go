//go:build !windows

package vk

import "github.com/ebitengine/purego"

func loadSymbol(path, name string) (uintptr, error) {
	library, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return 0, err
	}
	return purego.Dlsym(library, name)
}
