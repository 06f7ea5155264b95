//go:build !windows

package vk

import "github.com/ebitengine/purego"

func loadSymbol(path, name string) (uintptr, error) {
	// lavapipe's code for 16-bit floats calls sinf and its kin, which it seeks among the global symbols. A Go
	// program has none of them there, and would jump to address 0. Other systems have no such library, and no need.
	_, _ = purego.Dlopen("libm.so.6", purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	library, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return 0, err
	}
	return purego.Dlsym(library, name)
}
