// Package vulkan opens Vulkan devices with options, and runs programs on the device and the buffers
// of an application that has its own. It needs Vulkan 1.1, loads it at run time, and needs no cgo.
package vulkan

import (
	"sync"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vkdevice"
)

// Options say how a device is opened.
type Options struct {
	// Validate is for tests. It turns the Khronos validation layer on, makes each of its messages an
	// error, and fills new memory with a pattern that reads as NaN.
	Validate bool
	// CacheDir is a folder that keeps compiled pipelines, and the verdict on the driver, between runs. Empty means none.
	CacheDir string
}

// Open is like driver.Open, but opens only Vulkan devices.
func Open(name string, options Options) (*driver.Device, error) {
	backend, err := vkdevice.Open(name, vkdevice.Options{Validate: options.Validate, CacheDir: options.CacheDir})
	if err != nil {
		return nil, err
	}
	device, err := hal.NewTestedDevice(backend)
	return device.(*driver.Device), err
}

// Handles describe a device that an application has made, with any binding of Vulkan.
type Handles struct {
	// The VkInstance, VkPhysicalDevice, VkDevice and VkQueue.
	Instance, PhysicalDevice, Device, Queue uintptr
	// QueueFamily is the index of the queue's family, which must support compute.
	QueueFamily uint32
	// APIVersion is the apiVersion that the instance was made with: 1.1 or later.
	APIVersion uint32
	// Features and Extensions are those that were enabled on the device, spelled as in Vulkan:
	// "shaderInt64", "VK_KHR_shader_float_controls". None is required, and names that kernels have no
	// use for are ignored. docs/devices.md lists those that count.
	Features, Extensions []string
	// QueueLock, unless it is nil, is held during each vkQueueSubmit. Set it if the application may use
	// the queue while a call is running.
	QueueLock sync.Locker
	// GetInstanceProcAddr is the address of the vkGetInstanceProcAddr that the instance came from.
	// 0 stands for that of the system's loader.
	GetInstanceProcAddr uintptr
}

// Attach returns a device that works on the application's. Its Target has only the features that
// were enabled. It never destroys the handles, and must be closed before the application does.
//
// Its work is ordered, by barriers, after all that was submitted to the queue before and ahead of all
// that is submitted later.
func Attach(handles Handles) (*driver.Device, error) {
	backend, err := vkdevice.Attach(vkdevice.Handles(handles))
	if err != nil {
		return nil, err
	}
	return hal.NewDevice(backend).(*driver.Device), nil
}

// Range is a part of a VkBuffer that an application has made and bound to memory.
type Range struct {
	// Buffer is the VkBuffer. If it is exclusive, the attached queue's family must own it.
	Buffer uint64
	// Offset and Size are in bytes. Nothing outside them is read or written.
	Offset, Size int64
	// Usage is the VkBufferUsageFlags that it was made with.
	Usage uint32
}

// Import returns a buffer on an attached device for an array that starts a range. Closing it does not
// destroy the VkBuffer, and must come before the application does.
//
// A kernel uses the range in place if three things hold: Offset is a multiple of program.Padding and
// of the target's OffsetAlignment; Size covers the array rounded up to program.Padding, and that
// padding may be overwritten; and Usage allows a storage buffer, or the texel buffer that the kernel
// reads. Otherwise the array is copied on the device around each launch, which needs the usage
// TRANSFER_SRC and, if the kernel writes, TRANSFER_DST.
func Import(device *driver.Device, r Range, dtype array.DType, shape ...int) (*driver.Buffer, error) {
	buffer, err := hal.Import(device, dtype, shape, vkdevice.Range(r).Wrap)
	if err != nil {
		return nil, err
	}
	return buffer.(*driver.Buffer), nil
}
