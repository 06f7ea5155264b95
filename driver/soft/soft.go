// Package soft opens the built-in executor with options. That device runs SPIR-V in pure Go, on all
// cores. It needs no library, and can report faults that other devices forgive. docs/executor.md describes it.
package soft

import (
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/executor"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/target"
)

// Name is the name of the device.
const Name = executor.Name

// Options configure the device. The zero value is valid.
type Options struct {
	// Target, if set, gives the device its features, its limits and its subgroup size.
	Target *target.Target
	// Sanitize makes a call fail at the first access out of bounds, use of uninitialized memory, data
	// race, missing barrier or divergent barrier. Kernels then run on one core.
	Sanitize bool
	// Strict makes the device take every freedom that Vulkan allows and that neither the kernel nor Target rules
	// out: inexact division and built-ins, flushed denormals, idle lanes, and unusual orders of execution.
	Strict bool
	// Interpret keeps the device from making machine code. Sanitize and Strict do so too.
	Interpret bool
}

// Open opens the device.
func Open(options Options) (*driver.Device, error) {
	backend, err := executor.Open(executor.Options(options))
	if err != nil {
		return nil, err
	}
	return hal.NewDevice(backend).(*driver.Device), nil
}
