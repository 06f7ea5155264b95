package vkdevice

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/program"
)

// Handles are those of package vulkan.
type Handles struct {
	Instance, PhysicalDevice, Device, Queue uintptr
	QueueFamily                             uint32
	APIVersion                              uint32
	Features, Extensions                    []string
	QueueLock                               sync.Locker
	GetInstanceProcAddr                     uintptr
}

func badArgument(format string, args ...any) error {
	return hal.Mark(hal.ErrArgument, fmt.Errorf(format, args...))
}

func unsupported(format string, args ...any) error {
	return hal.Mark(errors.ErrUnsupported, fmt.Errorf(format, args...))
}

// Attach makes a backend of a device that belongs to the application.
func Attach(h Handles) (hal.Backend, error) {
	physical, err := h.inspect()
	if err != nil {
		return nil, fmt.Errorf("cannot attach to the Vulkan device: %w", err)
	}
	b := &backend{
		Commands: physical.instance.Commands, physical: physical,
		device: vk.Handle(h.Device), queue: vk.Handle(h.Queue), queueLock: h.QueueLock, borrowed: true,
	}
	if err := b.prepare(); err != nil {
		_ = b.Close() // err is the cause of anything that this reports
		return nil, fmt.Errorf("cannot attach to %s: %w", physical.target.Name, err)
	}
	return b, nil
}

func (h *Handles) inspect() (d *physicalDevice, err error) {
	if h.Instance == 0 || h.PhysicalDevice == 0 || h.Device == 0 || h.Queue == 0 {
		return nil, badArgument("Instance, PhysicalDevice, Device and Queue must all be set")
	}
	if h.APIVersion < vk.Version11 {
		return nil, badArgument("APIVersion is %#x, and must be that of Vulkan 1.1 (%#x) or later", h.APIVersion, vk.Version11)
	}
	library := vk.Library{GetInstanceProcAddr: h.GetInstanceProcAddr}
	if h.GetInstanceProcAddr == 0 {
		for _, name := range libraries(runtime.GOOS) {
			if library, err = vk.OpenLibrary(name); err == nil {
				break
			}
		}
		if err != nil {
			return nil, hal.Mark(hal.ErrNoDevice, err)
		}
	}
	inst := &instance{Commands: library.Commands(vk.Handle(h.Instance)), library: library, handle: vk.Handle(h.Instance), version: h.APIVersion}
	all, problem := inst.physicalDevices()
	at := slices.IndexFunc(all, func(d *physicalDevice) bool { return d.handle == vk.Handle(h.PhysicalDevice) })
	if at < 0 {
		return nil, errors.Join(badArgument("PhysicalDevice is not a usable device of Instance"), problem)
	}
	d = all[at]
	if !d.useQueueFamily(h.QueueFamily) {
		return nil, badArgument("queue family %d of %s cannot compute", h.QueueFamily, d.target.Name)
	}
	d.restrict(h.Features, h.Extensions)
	return d, nil
}

// restrict describes the device anew, without what the application has not enabled.
func (d *physicalDevice) restrict(features, extensions []string) {
	for _, f := range d.featureTable() {
		if !slices.Contains(features, f.name) {
			*f.on = 0
		}
	}
	if d.properties.ApiVersion < vk.Version12 && !slices.Contains(extensions, floatControlsExtension) {
		d.floatControls = vk.PhysicalDeviceFloatControlsProperties{}
	}
	d.target = d.describe(d.target.Name)
}

// Range is that of package vulkan.
type Range struct {
	Buffer       uint64
	Offset, Size int64
	Usage        uint32
}

// Wrap describes a range of an application's buffer to the driver.
func (r Range) Wrap(device hal.Backend) (*hal.Outside, error) {
	b, ok := device.(*backend)
	if !ok || !b.borrowed {
		return nil, badArgument("only a device from vulkan.Attach can import a buffer")
	}
	if r.Buffer == 0 {
		return nil, badArgument("the VkBuffer is null")
	}
	// Vulkan does not tell the size of a buffer, but this bounds it.
	var needs vk.MemoryRequirements
	b.GetBufferMemoryRequirements(b.device, vk.Handle(r.Buffer), &needs)
	if r.Offset < 0 || r.Size < 0 || uint64(r.Offset)+uint64(r.Size) > needs.Size {
		return nil, badArgument("%d bytes at offset %d are outside the VkBuffer", r.Size, r.Offset)
	}
	wrapped := &buffer{backend: b, handle: vk.Handle(r.Buffer), usage: r.Usage}
	outside := &hal.Outside{Range: hal.Range{Buffer: wrapped, Offset: r.Offset, Size: r.Size}, Handle: r.Buffer}
	for _, use := range []struct {
		bit  uint32
		kind program.BindingKind
	}{
		{vk.BufferUsageStorageBufferBit, program.StorageBuffer},
		{vk.BufferUsageUniformTexelBufferBit, program.UniformTexel},
		{vk.BufferUsageStorageTexelBufferBit, program.StorageTexel},
	} {
		if r.Usage&use.bit != 0 {
			outside.Kinds = append(outside.Kinds, use.kind)
		}
	}
	return outside, nil
}

// checkTransfer returns an error if a command copies or clears a buffer whose usage forbids it.
func checkTransfer(c *hal.Command) error {
	const advice = "a VkBuffer lacks VK_BUFFER_USAGE_TRANSFER_%s_BIT, which it needs to be copied %s; " +
		"it is copied for the host, and where a kernel cannot bind it for its offset, its padding or its usage"
	switch {
	case c.Kind != hal.Launch && c.Ranges[0].Buffer.(*buffer).usage&vk.BufferUsageTransferDstBit == 0:
		return badArgument(advice, "DST", "to")
	case c.Kind == hal.Copy && c.Ranges[1].Buffer.(*buffer).usage&vk.BufferUsageTransferSrcBit == 0:
		return badArgument(advice, "SRC", "from")
	}
	return nil
}
