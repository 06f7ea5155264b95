// Package spvgentest runs kernels under go test on machines without a GPU. It does not link the compiler.
//
// A test that lacks its device is skipped. If the environment variable CI is set, as most CI services set it,
// the test fails instead, so that a broken set-up cannot pass unseen.
package spvgentest

import (
	"errors"
	"testing"
	"time"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/internal/spvtest/testenv"
)

const closeAfterFailure = 5 * time.Second

// SwiftShader opens the SwiftShader device until the end of the test.
func SwiftShader(t testing.TB) *driver.Device {
	t.Helper()
	device := Open(t, "swiftshader", vulkan.Options{})
	t.Cleanup(func() {
		closed := make(chan error, 1)
		go func() { closed <- device.Close() }()
		var giveUp <-chan time.Time
		if t.Failed() { // perhaps by a shader that never ends, which Close would wait for
			giveUp = time.After(closeAfterFailure)
		}
		select {
		case err := <-closed:
			if err != nil {
				t.Errorf("closing SwiftShader: %v", err)
			}
		case <-giveUp:
			t.Log("SwiftShader is still running a shader, and is left open")
		}
	})
	return device
}

// Open opens any Vulkan device, such as "lavapipe". The caller closes it, so tests may share it.
func Open(t testing.TB, name string, options vulkan.Options) *driver.Device {
	t.Helper()
	device, err := vulkan.Open(name, options)
	if errors.Is(err, driver.ErrNoDevice) {
		testenv.Missing(t, "%v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return device
}

// Near marks the test as failed unless got has the type and shape of want, and elements within the tolerance,
// as [array.Compare] judges them. It reports whether they do.
func Near(t testing.TB, got, want *array.Array, tolerance array.Tolerance) bool {
	t.Helper()
	err := errors.Join(got.Check(), want.Check())
	if err == nil {
		err = array.Compare(got, want, tolerance)
	}
	if mismatch, ok := errors.AsType[*array.Mismatch](err); ok {
		t.Error(err.Error() + mismatch.Detail())
	} else if err != nil {
		t.Error(err)
	}
	return err == nil
}
