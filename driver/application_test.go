package driver_test

import (
	"math"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/testenv"
)

const (
	storageUsage  = vk.BufferUsageStorageBufferBit
	transferUsage = vk.BufferUsageTransferSrcBit | vk.BufferUsageTransferDstBit
	fullUsage     = storageUsage | transferUsage | vk.BufferUsageUniformTexelBufferBit | vk.BufferUsageStorageTexelBufferBit
)

// application makes a Vulkan 1.1 device by its own calls. The test fails if the validation layer
// complains, as it does of an object that is destroyed twice or never.
type application struct {
	*vk.Commands
	t       *testing.T
	library vk.Library

	instance, physical, device, queue, pool vk.Handle
}

var layerMessages sync.Map

var layerCallback = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(_, _ uintptr, data *vk.DebugUtilsMessengerCallbackDataEXT, _ uintptr) uintptr {
		layerMessages.Store(vk.StringAt(data.PMessage), true)
		return 0
	})
})

func newApplication(t *testing.T, name string, features vk.PhysicalDeviceFeatures) *application {
	wanted := devices.Get(t, name).Target().Name // this also shows SwiftShader to the loader
	library, err := vk.OpenLibrary("libvulkan.so.1")
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	a := &application{t: t, library: library}
	a.createInstance()
	all, err := vk.List(func(count *uint32, items *vk.Handle) error {
		return a.EnumeratePhysicalDevices(a.instance, count, items)
	})
	require.NoError(t, err)
	for _, handle := range all {
		var properties vk.PhysicalDeviceProperties
		if a.GetPhysicalDeviceProperties(handle, &properties); vk.String(properties.DeviceName[:]) == wanted {
			a.physical = handle
		}
	}
	require.NoError(t, a.CreateDevice(a.physical, &vk.DeviceCreateInfo{
		SType:                vk.TypeDeviceCreateInfo,
		QueueCreateInfoCount: 1,
		PQueueCreateInfos:    &vk.DeviceQueueCreateInfo{SType: vk.TypeDeviceQueueCreateInfo, QueueCount: 1, PQueuePriorities: new(float32(1))},
		PEnabledFeatures:     &features,
	}, nil, &a.device))
	a.GetDeviceQueue(a.device, 0, 0, &a.queue)
	require.NoError(t, a.CreateCommandPool(a.device, &vk.CommandPoolCreateInfo{SType: vk.TypeCommandPoolCreateInfo}, nil, &a.pool))
	t.Cleanup(func() {
		a.DestroyCommandPool(a.device, a.pool, nil)
		a.DestroyDevice(a.device, nil)
	})
	return a
}

func (a *application) createInstance() {
	info := vk.InstanceCreateInfo{
		SType:             vk.TypeInstanceCreateInfo,
		PApplicationInfo:  &vk.ApplicationInfo{SType: vk.TypeApplicationInfo, ApiVersion: vk.Version11},
		EnabledLayerCount: 1, PpEnabledLayerNames: vk.CStrings("VK_LAYER_KHRONOS_validation"),
		EnabledExtensionCount: 2, PpEnabledExtensionNames: vk.CStrings("VK_EXT_debug_utils", "VK_EXT_validation_features"),
	}
	vk.Chain(&info.PNext, vk.TypeValidationFeaturesEXT, &vk.ValidationFeaturesEXT{
		EnabledValidationFeatureCount: 1,
		PEnabledValidationFeatures:    new(uint32(vk.ValidationFeatureEnableSynchronizationValidationExt)),
	})
	require.NoError(a.t, a.library.Commands(0).CreateInstance(&info, nil, &a.instance))
	a.Commands = a.library.Commands(a.instance)
	var messenger vk.Handle
	require.NoError(a.t, a.CreateDebugUtilsMessengerEXT(a.instance, &vk.DebugUtilsMessengerCreateInfoEXT{
		SType:           vk.TypeDebugUtilsMessengerCreateInfoEXT,
		MessageSeverity: vk.DebugUtilsMessageSeverityWarningBitExt | vk.DebugUtilsMessageSeverityErrorBitExt,
		MessageType:     vk.DebugUtilsMessageTypeValidationBitExt,
		PfnUserCallback: layerCallback(),
	}, nil, &messenger))
	a.t.Cleanup(func() {
		a.DestroyDebugUtilsMessengerEXT(a.instance, messenger, nil)
		a.DestroyInstance(a.instance, nil)
		for message := range layerMessages.Range {
			a.t.Error(message)
		}
		layerMessages.Clear()
	})
}

func (a *application) handles() vulkan.Handles {
	return vulkan.Handles{
		Instance: uintptr(a.instance), PhysicalDevice: uintptr(a.physical), Device: uintptr(a.device), Queue: uintptr(a.queue),
		APIVersion: vk.Version11,
	}
}

func (a *application) attach(handles vulkan.Handles) *driver.Device {
	device, err := vulkan.Attach(handles)
	require.NoError(a.t, err)
	a.t.Cleanup(func() { assert.NoError(a.t, device.Close()) })
	return device
}

// newBuffer returns a VkBuffer and its mapped memory. A software device has one memory type.
func (a *application) newBuffer(size int, usage uint32) (handle vk.Handle, mapped []byte) {
	require.NoError(a.t, a.CreateBuffer(a.device, &vk.BufferCreateInfo{SType: vk.TypeBufferCreateInfo, Size: uint64(size), Usage: usage}, nil, &handle))
	var needs vk.MemoryRequirements
	a.GetBufferMemoryRequirements(a.device, handle, &needs)
	var memory vk.Handle
	require.NoError(a.t, a.AllocateMemory(a.device, &vk.MemoryAllocateInfo{SType: vk.TypeMemoryAllocateInfo, AllocationSize: needs.Size}, nil, &memory))
	require.NoError(a.t, a.BindBufferMemory(a.device, handle, memory, 0))
	var address unsafe.Pointer
	require.NoError(a.t, a.MapMemory(a.device, memory, 0, uint64(size), 0, &address))
	a.t.Cleanup(func() {
		a.DestroyBuffer(a.device, handle, nil)
		a.FreeMemory(a.device, memory, nil)
	})
	return handle, unsafe.Slice((*byte)(address), size)
}

// fill submits the filling of a buffer with a word, with no barrier, and does not wait for it.
func (a *application) fill(buffer vk.Handle, size uint64, word uint32) {
	var commands vk.Handle
	allocate := vk.CommandBufferAllocateInfo{SType: vk.TypeCommandBufferAllocateInfo, CommandPool: a.pool, CommandBufferCount: 1}
	assert.NoError(a.t, a.AllocateCommandBuffers(a.device, &allocate, &commands))
	assert.NoError(a.t, a.BeginCommandBuffer(commands, &vk.CommandBufferBeginInfo{SType: vk.TypeCommandBufferBeginInfo}))
	a.CmdFillBuffer(commands, buffer, 0, size, word)
	assert.NoError(a.t, a.EndCommandBuffer(commands))
	assert.NoError(a.t, a.QueueSubmit(a.queue, 1, &vk.SubmitInfo{SType: vk.TypeSubmitInfo, CommandBufferCount: 1, PCommandBuffers: &commands}, 0))
}

// spy stands between the driver and Vulkan. It counts calls and objects, and makes commands fail.
var spy struct {
	sync.Mutex
	calls map[string]int
	live  int
	// fail, unless it is nil, returns the VkResult that a command is to fail with, or 0.
	fail func(command string) int32

	wrappers map[string]uintptr
}

// spyOn returns a device whose calls go through the spy. It must leave no object behind.
func (a *application) spyOn() *driver.Device {
	spy.calls, spy.live, spy.fail = map[string]int{}, 0, nil
	a.t.Cleanup(func() { assert.Zero(a.t, spy.live, "Vulkan objects are left") })
	handles := a.handles()
	handles.GetInstanceProcAddr = wrapOnce("vkGetInstanceProcAddr", func(instance uintptr, cName *byte) uintptr {
		address, _, _ := purego.SyscallN(a.library.GetInstanceProcAddr, instance, uintptr(unsafe.Pointer(cName)))
		name := vk.StringAt(cName)
		if !hasPrefix(name, "vkCreate", "vkAllocate", "vkDestroy", "vkFree", "vkBind", "vkMap", "vkBegin", "vkQueue", "vkWait", "vkCmdCopy") {
			return address
		}
		// The loader's entry points are the same for every instance.
		return wrapOnce(name, func(a, b, c, d, e, f uintptr) uintptr { return intercept(name, address, a, b, c, d, e, f) })
	})
	return a.attach(handles)
}

// wrapOnce makes a callback, of which a process can have only so many.
func wrapOnce(name string, function any) uintptr {
	if spy.wrappers == nil {
		spy.wrappers = map[string]uintptr{}
	}
	if spy.wrappers[name] == 0 {
		spy.wrappers[name] = purego.NewCallback(function)
	}
	return spy.wrappers[name]
}

func intercept(name string, address uintptr, args ...uintptr) uintptr {
	spy.Lock()
	defer spy.Unlock()
	spy.calls[name]++
	var failure int32
	if spy.fail != nil && !hasPrefix(name, "vkDestroy", "vkFree", "vkCmd") {
		failure = spy.fail(name)
	}
	var result uintptr
	if failure == 0 {
		result, _, _ = purego.SyscallN(address, args...)
	} else if name == "vkWaitForFences" {
		// The device is not really lost, so its work must end, however short the caller's timeout.
		purego.SyscallN(address, append(args[:4:4], math.MaxUint64)...)
	}
	switch {
	case failure != 0:
		return uintptr(failure)
	case hasPrefix(name, "vkCreate", "vkAllocateMemory", "vkAllocateCommandBuffers"):
		spy.live++
	case hasPrefix(name, "vkDestroy", "vkFree") && args[1] != 0:
		spy.live--
	}
	return result
}

func hasPrefix(name string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
