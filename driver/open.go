package driver

import (
	"errors"
	"strconv"

	"github.com/spvgen/spvgen/driver/internal/executor"
	"github.com/spvgen/spvgen/driver/internal/gldevice"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/target"
)

// Open opens a device. The name is "auto" for the best one, "swiftshader", "lavapipe", "go" for the
// built-in executor, an index in the list of Devices, or a part of a device's name. Where there is
// no GPU, the best is "go", unless that could only interpret and there is a software driver. With the build tag opengl there is also "opengl", which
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
	backend, err := openVulkan(name, name == "auto" && executor.Target().Abreast)
	if errors.Is(err, ErrNoDevice) && (name == "auto" || isLastIndex(name)) {
		return executor.Open(executor.Options{})
	}
	return backend, err
}

func isLastIndex(name string) bool {
	index, err := strconv.Atoi(name)
	return err == nil && index == len(vulkanDevices())
}

// Devices describes the Vulkan devices of this machine, the best first. The last is the built-in executor.
func Devices() []*target.Target {
	return append(vulkanDevices(), executor.Target())
}
