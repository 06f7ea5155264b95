package vkdevice

import (
	"os"
	"path/filepath"
	"sync"
)

// libraries returns the names under which a system may have Vulkan, the best first.
func libraries(system string) (names []string) {
	switch system {
	case "windows":
		return []string{"vulkan-1.dll"}
	case "darwin":
		// For a bare name, macOS looks in none of the folders that the SDK, Homebrew and MacPorts install to.
		dirs := []string{"", "/opt/homebrew/lib", "/usr/local/lib", "/opt/local/lib"}
		if sdk := os.Getenv("VULKAN_SDK"); sdk != "" {
			dirs = append([]string{filepath.Join(sdk, "lib")}, dirs...)
		}
		for _, name := range []string{"libvulkan.1.dylib", "libMoltenVK.dylib"} { // MoltenVK also works with no loader
			for _, dir := range dirs {
				names = append(names, filepath.Join(dir, name))
			}
		}
		return names
	}
	return []string{"libvulkan.so.1"}
}

// limitFastMath makes MoltenVK heed a kernel that forbids fast math. Before version 1.4 it would not.
var limitFastMath = sync.OnceFunc(func() {
	const name, never, onDemand = "MVK_CONFIG_FAST_MATH_ENABLED", "0", "2"
	if os.Getenv(name) != never {
		_ = os.Setenv(name, onDemand) // it fails only for a bad name
	}
})
