package driver

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spvgen/spvgen/driver/internal/executor"
	"github.com/spvgen/spvgen/driver/internal/gldevice"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vkdevice"
	"github.com/spvgen/spvgen/target"
)

// Open opens a device. The name is "auto" for the best one, "swiftshader", "lavapipe", "go" for the
// built-in executor, an index in the list of Devices, or a part of a device's name. Where there is
// no Vulkan device, the best is "go". With the build tag opengl there is also "opengl", which
// Devices does not list.
func Open(name string) (*Device, error) {
	backend, err := openBackend(name)
	if err != nil {
		return nil, err
	}
	return newTestedDevice(backend)
}

func openBackend(name string) (hal.Backend, error) {
	switch name {
	case executor.Name:
		return executor.Open(executor.Options{})
	case "opengl":
		return gldevice.Open()
	}
	var options vkdevice.Options
	if dir, err := os.UserCacheDir(); err == nil {
		options.CacheDir = filepath.Join(dir, "spvgen")
	}
	backend, err := vkdevice.Open(name, options)
	if errors.Is(err, ErrNoDevice) && (name == "auto" || isLastIndex(name)) {
		return executor.Open(executor.Options{})
	}
	return backend, err
}

func isLastIndex(name string) bool {
	index, err := strconv.Atoi(name)
	return err == nil && index == len(vkdevice.Devices())
}

// Devices describes the devices of this machine, the best first. The last is the built-in executor.
func Devices() []*target.Target {
	return append(vkdevice.Devices(), executor.Target())
}
