//go:build novulkan

package driver

import (
	"fmt"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/target"
)

// Loading Vulkan needs the system's dynamic loader, even where there is no Vulkan. Without that code a binary is static.

func openVulkan(name string, _ bool) (hal.Backend, error) {
	return nil, hal.Mark(ErrNoDevice, fmt.Errorf("no device matches %q: this build has the tag novulkan", name))
}

func vulkanDevices() []*target.Target { return nil }
