// Package devices opens the software Vulkan devices for tests, under the validation layer.
// It imports nothing of the compiler.
package devices

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/internal/spvtest"
)

// Names lists the devices that tests run on.
var Names = []string{"swiftshader", "lavapipe"}

var (
	mu     sync.Mutex
	opened = map[string]*driver.Device{}
)

// Get returns a device that the tests of the process share. They must not close it.
func Get(t testing.TB, name string) *driver.Device {
	t.Helper()
	mu.Lock()
	defer mu.Unlock()
	if opened[name] == nil {
		opened[name] = Open(t, name, vulkan.Options{Validate: true})
	}
	return opened[name]
}

// Open opens a device for one test, which closes it.
func Open(t testing.TB, name string, options vulkan.Options) *driver.Device {
	t.Helper()
	device, err := vulkan.Open(name, options)
	if errors.Is(err, vulkan.ErrNoDevice) {
		spvtest.Missing(t, "%v", err)
	}
	require.NoError(t, err)
	return device
}

// Each runs a subtest on each device.
func Each(t *testing.T, test func(t *testing.T, device *driver.Device)) {
	t.Helper()
	for _, name := range Names {
		t.Run(name, func(t *testing.T) { test(t, Get(t, name)) })
	}
}
