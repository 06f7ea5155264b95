// Package auto opens a device by name, among all backends. It does not link the compiler, so it suits
// a binary whose programs were compiled ahead of time.
package auto

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/target"
)

// Open opens a device. The name is "auto" for the best one, "swiftshader", "lavapipe", "go" for the
// built-in executor, an index in the list of Devices, or a part of a device's name. Where there is
// no Vulkan device, the best is "go". With the build tag opengl there is also "opengl", which
// Devices does not list.
func Open(name string) (*driver.Device, error) {
	switch name {
	case soft.Name:
		return soft.Open(soft.Options{})
	case "opengl":
		return openOpenGL()
	}
	var options vulkan.Options
	if dir, err := os.UserCacheDir(); err == nil {
		options.CacheDir = filepath.Join(dir, "spvgen")
	}
	device, err := vulkan.Open(name, options)
	if errors.Is(err, vulkan.ErrNoDevice) && (name == "auto" || isLastIndex(name)) {
		return soft.Open(soft.Options{})
	}
	return device, err
}

func isLastIndex(name string) bool {
	index, err := strconv.Atoi(name)
	if err != nil {
		return false
	}
	devices, err := Devices()
	return err == nil && index == len(devices)-1
}

// Devices describes the devices of this machine, the best first. The last is the built-in executor.
func Devices() ([]*target.Target, error) {
	devices, err := vulkan.Devices()
	if err != nil && !errors.Is(err, vulkan.ErrNoDevice) {
		return nil, err
	}
	return append(devices, soft.Target()), nil
}
