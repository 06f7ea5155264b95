package spvgen

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/target"
)

// Open opens a device. The name is "auto" for the best one, "swiftshader", "lavapipe", an index in
// the list of Devices, or a part of a device's name.
func Open(name string) (*driver.Device, error) {
	if name == "go" || name == "opengl" {
		return nil, fmt.Errorf("there is no device %q: spvgen runs only on Vulkan", name)
	}
	var options vulkan.Options
	if dir, err := os.UserCacheDir(); err == nil {
		options.CacheDir = filepath.Join(dir, "spvgen")
	}
	return vulkan.Open(name, options)
}

// Devices describes the devices of this machine, the best first.
func Devices() ([]*target.Target, error) { return vulkan.Devices() }
