package vkdevice

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"
	"unsafe"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/driver/internal/workers"
	"github.com/spvgen/spvgen/target"
)

// pollInterval is how often a wait for the device looks at its context.
const pollInterval = 5 * time.Millisecond

// backend is an open device. It implements hal.Backend.
type backend struct {
	*vk.Commands
	physical *physicalDevice
	options  Options

	device      vk.Handle
	queue       vk.Handle
	fence       vk.Handle
	commandPool vk.Handle
	cache       pipelineCache

	// borrowed is set if the instance, the device and the queue belong to the application.
	borrowed  bool
	queueLock sync.Locker // or nil

	blocks  []*block
	staging *buffer // made on first use
	helpers sync.WaitGroup
	// While overlapping, the copies out of staging memory are postponed.
	overlapping bool
	postponed   []hal.Command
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
	if b.options.ActAsGPU {
		p.features.Features.RobustBufferAccess, p.robustness.PipelineRobustness = 0, 0
	}
	var device vk.Handle
	info := &vk.DeviceCreateInfo{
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
	}
	var err error
	if create := func() { err = b.CreateDevice(p.handle, info, nil, &device) }; p.isLavapipe() {
		workers.Spread(create)
	} else {
		create()
	}
	if err != nil {
		return err
	}
	b.device = device
	b.GetDeviceQueue(device, p.queueFamily, 0, &b.queue)
	return b.prepare()
}

// prepare makes the objects that last as long as the backend.
func (b *backend) prepare() error {
	pool := vk.CommandPoolCreateInfo{SType: vk.TypeCommandPoolCreateInfo, QueueFamilyIndex: b.physical.queueFamily}
	if err := b.CreateCommandPool(b.device, &pool, nil, &b.commandPool); err != nil {
		return err
	}
	return b.openCache()
}

func (b *backend) Target() *target.Target { return b.physical.target }

// Pace implements hal.Watched.
func (b *backend) Pace() hal.Pace {
	switch p := b.physical; {
	case p.isCPU():
		return b.options.Pace
	case p.properties.DeviceType == vk.PhysicalDeviceTypeDiscreteGpu:
		return hal.DiscretePace
	}
	return hal.IntegratedPace
}

// Identity implements hal.Doubted.
func (b *backend) Identity() (identity, cacheDir string) {
	p := &b.physical.properties
	return fmt.Sprintf("%s %s %x %x %x %x", b.Target().Name, vk.String(b.physical.driver.DriverInfo[:]),
		p.VendorID, p.DeviceID, p.DriverVersion, p.PipelineCacheUUID), b.options.CacheDir
}

func (b *backend) Close() error {
	b.helpers.Wait()
	if b.device != 0 {
		if b.staging != nil {
			b.staging.Release()
		}
		b.closeCache()
		b.DestroyCommandPool(b.device, b.commandPool, nil)
		b.DestroyFence(b.device, b.fence, nil)
	}
	if b.borrowed {
		return nil
	}
	if b.device != 0 {
		b.DestroyDevice(b.device, nil)
	}
	err := b.complaints()
	b.physical.instance.destroy()
	return err
}

func (b *backend) complaints() error { return b.physical.instance.complaints() }

// submit runs commands, and waits until they are done or ctx ends.
func (b *backend) submit(ctx context.Context, info *vk.SubmitInfo) error {
	// The fence is made late, since RADV without a GPU can make pipelines but no fence.
	if b.fence == 0 {
		if err := b.CreateFence(b.device, &vk.FenceCreateInfo{SType: vk.TypeFenceCreateInfo}, nil, &b.fence); err != nil {
			return err
		}
	}
	if b.queueLock != nil {
		b.queueLock.Lock()
	}
	err := b.QueueSubmit(b.queue, 1, info, b.fence)
	if b.queueLock != nil {
		b.queueLock.Unlock()
	}
	if err != nil {
		return err
	}
	return b.wait(ctx)
}

func (b *backend) Wait() error { return b.wait(context.Background()) }

func (b *backend) wait(ctx context.Context) error {
	timeout := uint64(math.MaxUint64)
	if ctx.Done() != nil {
		timeout = uint64(pollInterval)
	}
	err := b.WaitForFences(b.device, 1, &b.fence, 1, timeout)
	for errors.Is(err, vk.ErrTimeout) {
		if err := ctx.Err(); err != nil {
			return err
		}
		err = b.WaitForFences(b.device, 1, &b.fence, 1, timeout)
	}
	if err == nil {
		err = b.ResetFences(b.device, 1, &b.fence)
	}
	if err != nil {
		// Whatever the cause, the state of the queue is now unknown.
		return hal.Mark(hal.ErrDeviceLost, err)
	}
	return b.complaints()
}
