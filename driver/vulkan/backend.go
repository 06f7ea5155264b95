package vulkan

import (
	"math"
	"unsafe"

	"github.com/spvgen/spvgen/driver/vulkan/internal/vk"
	"github.com/spvgen/spvgen/target"
)

// backend is an open device. It implements driver.Backend.
type backend struct {
	*vk.Commands
	physical *physicalDevice
	options  Options

	device      vk.Handle
	queue       vk.Handle
	fence       vk.Handle
	commandPool vk.Handle
	cache       pipelineCache

	staging     *buffer // made on first use
	allocations uint32
	// failed is the error of a submission, after which nothing more is submitted.
	failed error
}

// newBackend opens a device, and takes over its instance.
func newBackend(physical *physicalDevice, options Options) (*backend, error) {
	b := &backend{Commands: physical.instance.Commands, physical: physical, options: options}
	if err := b.open(); err != nil {
		_ = b.Close() // err is the cause of anything that this reports
		return nil, err
	}
	return b, nil
}

func (b *backend) open() error {
	p := b.physical
	var device vk.Handle
	err := b.CreateDevice(p.handle, &vk.DeviceCreateInfo{
		SType:                vk.TypeDeviceCreateInfo,
		PNext:                unsafe.Pointer(&p.features),
		QueueCreateInfoCount: 1,
		PQueueCreateInfos: &vk.DeviceQueueCreateInfo{
			SType:            vk.TypeDeviceQueueCreateInfo,
			QueueFamilyIndex: p.queueFamily,
			QueueCount:       1,
			PQueuePriorities: new(float32(1)),
		},
		EnabledExtensionCount:   uint32(len(p.extensions)),
		PpEnabledExtensionNames: vk.CStrings(p.extensions...),
	}, nil, &device)
	if err != nil {
		return err
	}
	b.device = device
	b.GetDeviceQueue(device, p.queueFamily, 0, &b.queue)
	if err := b.CreateFence(device, &vk.FenceCreateInfo{SType: vk.TypeFenceCreateInfo}, nil, &b.fence); err != nil {
		return err
	}
	pool := vk.CommandPoolCreateInfo{SType: vk.TypeCommandPoolCreateInfo, QueueFamilyIndex: p.queueFamily}
	if err := b.CreateCommandPool(device, &pool, nil, &b.commandPool); err != nil {
		return err
	}
	return b.openCache()
}

func (b *backend) Target() *target.Target { return b.physical.target }

func (b *backend) Close() error {
	if b.device != 0 {
		if b.staging != nil {
			b.staging.Release()
		}
		b.closeCache()
		b.DestroyCommandPool(b.device, b.commandPool, nil)
		b.DestroyFence(b.device, b.fence, nil)
		b.DestroyDevice(b.device, nil)
	}
	err := b.complaints()
	b.physical.instance.destroy()
	return err
}

func (b *backend) complaints() error { return b.physical.instance.complaints() }

// submit runs commands and waits for them.
func (b *backend) submit(info *vk.SubmitInfo) error {
	if b.failed == nil {
		b.failed = b.QueueSubmit(b.queue, 1, info, b.fence)
	}
	if b.failed == nil {
		b.failed = b.WaitForFences(b.device, 1, &b.fence, 1, math.MaxUint64)
	}
	if b.failed == nil {
		b.failed = b.ResetFences(b.device, 1, &b.fence)
	}
	if b.failed != nil {
		return b.failed
	}
	return b.complaints()
}
