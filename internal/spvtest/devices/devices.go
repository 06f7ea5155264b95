// Package devices opens devices for tests: the software Vulkan devices under the validation layer, and
// the built-in executor. It imports nothing of the compiler.
package devices

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/spvgentest"
)

// Names lists the Vulkan devices that tests run on.
var Names = []string{"swiftshader", "lavapipe"}

var (
	mu     sync.Mutex
	opened = map[string]*driver.Device{}
)

// Get returns a Vulkan device that the tests of the process share, or the executor. They must not close it.
func Get(t testing.TB, name string) *driver.Device {
	t.Helper()
	if name == soft.Name {
		return Soft(t, soft.Options{})
	}
	mu.Lock()
	defer mu.Unlock()
	if opened[name] == nil {
		opened[name] = spvgentest.Open(t, name, vulkan.Options{Validate: true})
	}
	return opened[name]
}

// Soft opens the built-in executor until the end of a test.
func Soft(t testing.TB, options soft.Options) *driver.Device {
	t.Helper()
	device, err := soft.Open(options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, device.Close()) })
	return device
}

// Each runs a subtest on each device.
func Each(t *testing.T, test func(t *testing.T, device *driver.Device)) {
	t.Helper()
	for _, name := range slices.Concat(Names, []string{soft.Name}) {
		t.Run(name, func(t *testing.T) { test(t, Get(t, name)) })
	}
}
