package vkdevice

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/ebitengine/purego"

	"github.com/spvgen/spvgen/driver/internal/vk"
)

const portabilityEnumeration = "VK_KHR_portability_enumeration"

// instance is a VkInstance and its functions.
type instance struct {
	*vk.Commands
	library   vk.Library
	handle    vk.Handle
	messenger vk.Handle
	// version is the latest that may be used, whatever a device offers.
	version uint32

	mu       sync.Mutex
	messages []error // from the validation layer
}

func newInstance(libraryPath string, validate bool) (*instance, error) {
	library, err := vk.OpenLibrary(libraryPath)
	if err != nil {
		return nil, err
	}
	return instanceOf(library, validate)
}

func instanceOf(library vk.Library, validate bool) (*instance, error) {
	info := vk.InstanceCreateInfo{
		SType: vk.TypeInstanceCreateInfo,
		PApplicationInfo: &vk.ApplicationInfo{
			SType:       vk.TypeApplicationInfo,
			PEngineName: vk.CString("spvgen"),
			ApiVersion:  vk.Version13,
		},
	}
	global := library.Commands(0)
	offered, err := vk.List(func(count *uint32, items *vk.ExtensionProperties) error {
		return global.EnumerateInstanceExtensionProperties(nil, count, items)
	})
	var extensions []string
	// The loader hides MoltenVK from those who do not ask for it.
	if err == nil && lists(offered, portabilityEnumeration) {
		extensions, info.Flags = append(extensions, portabilityEnumeration), vk.InstanceCreateEnumeratePortabilityBitKhr
	}
	if validate {
		info.EnabledLayerCount, info.PpEnabledLayerNames = 1, vk.CStrings("VK_LAYER_KHRONOS_validation")
		extensions = append(extensions, "VK_EXT_debug_utils", "VK_EXT_validation_features")
		vk.Chain(&info.PNext, vk.TypeValidationFeaturesEXT, &vk.ValidationFeaturesEXT{
			EnabledValidationFeatureCount: 1,
			PEnabledValidationFeatures:    new(uint32(vk.ValidationFeatureEnableSynchronizationValidationExt)),
		})
	}
	info.EnabledExtensionCount, info.PpEnabledExtensionNames = uint32(len(extensions)), vk.CStrings(extensions...)
	inst := &instance{version: vk.Version13}
	if err := global.CreateInstance(&info, nil, &inst.handle); err != nil {
		return nil, err
	}
	inst.Commands, inst.library = library.Commands(inst.handle), library
	if validate {
		if err := inst.listen(); err != nil {
			inst.destroy()
			return nil, err
		}
	}
	return inst, nil
}

// listeners maps the user data of a messenger to its instance.
var listeners sync.Map

// debugCallback is made once, since a process can have only so many callbacks.
var debugCallback = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(_, _ uintptr, data *vk.DebugUtilsMessengerCallbackDataEXT, key uintptr) uintptr {
		message := vk.StringAt(data.PMessage)
		// A layer that is older than the driver does not know all of its features.
		isNews := strings.Contains(message, "unknown VkStructureType") || strings.Contains(message, "is not supported by this layer")
		if listener, ok := listeners.Load(key); ok && !isNews {
			inst := listener.(*instance)
			inst.mu.Lock()
			defer inst.mu.Unlock()
			inst.messages = append(inst.messages, fmt.Errorf("validation layer: %s", message))
		}
		return 0
	})
})

func (inst *instance) listen() error {
	listeners.Store(uintptr(inst.handle), inst)
	return inst.CreateDebugUtilsMessengerEXT(inst.handle, &vk.DebugUtilsMessengerCreateInfoEXT{
		SType:           vk.TypeDebugUtilsMessengerCreateInfoEXT,
		MessageSeverity: vk.DebugUtilsMessageSeverityWarningBitExt | vk.DebugUtilsMessageSeverityErrorBitExt,
		MessageType:     vk.DebugUtilsMessageTypeValidationBitExt | vk.DebugUtilsMessageTypePerformanceBitExt,
		PfnUserCallback: debugCallback(),
		PUserData:       inst.handle.Pointer(),
	}, nil, &inst.messenger)
}

// complaints returns what the validation layer has said since the last call.
func (inst *instance) complaints() error {
	inst.mu.Lock()
	defer inst.mu.Unlock()
	err := errors.Join(inst.messages...)
	inst.messages = nil
	return err
}

func (inst *instance) destroy() {
	if inst.messenger != 0 {
		inst.DestroyDebugUtilsMessengerEXT(inst.handle, inst.messenger, nil)
	}
	listeners.Delete(uintptr(inst.handle))
	inst.DestroyInstance(inst.handle, nil)
}

// physicalDevices returns the devices that can run kernels, and an error for those that cannot.
func (inst *instance) physicalDevices() ([]*physicalDevice, error) {
	handles, err := vk.List(func(count *uint32, items *vk.Handle) error {
		return inst.EnumeratePhysicalDevices(inst.handle, count, items)
	})
	if err != nil {
		return nil, err
	}
	var devices []*physicalDevice
	for _, handle := range handles {
		if d, problem := inspect(inst, handle); problem == nil {
			devices = append(devices, d)
		} else {
			err = problem
		}
	}
	return devices, err
}
