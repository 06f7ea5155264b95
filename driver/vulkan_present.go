//go:build !novulkan

package driver

import (
	"os"
	"path/filepath"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vkdevice"
	"github.com/spvgen/spvgen/target"
)

func openVulkan(name string, onlyGPUs bool) (hal.Backend, error) {
	options := vkdevice.Options{OnlyGPUs: onlyGPUs}
	if dir, err := os.UserCacheDir(); err == nil {
		options.CacheDir = filepath.Join(dir, "spvgen")
	}
	return vkdevice.Open(name, options)
}

func vulkanDevices() []*target.Target { return vkdevice.Devices() }
