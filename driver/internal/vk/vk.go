// Package vk calls the part of Vulkan that the driver needs, without cgo, on 64-bit systems.
package vk

//go:generate go run ./gen /usr/share/vulkan/registry/vk.xml

import (
	"bytes"
	"errors"
	"fmt"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/spvgen/spvgen/driver/internal/hal"
)

// Handle is any Vulkan object. 0 is the null handle.
type Handle uintptr

// Bool is VkBool32.
type Bool uint32

// API versions.
const (
	Version11 = 1<<22 | 1<<12
	Version12 = 1<<22 | 2<<12
	Version13 = 1<<22 | 3<<12
)

// Error is a failed call.
type Error struct {
	Command string
	Result  int32
}

func (e *Error) Error() string {
	reason := "error"
	switch e.Result {
	case ErrorOutOfHostMemory:
		reason = "out of host memory"
	case ErrorOutOfDeviceMemory:
		reason = "out of device memory"
	case ErrorInitializationFailed:
		reason = "initialization failed"
	case ErrorDeviceLost:
		reason = "the device was lost"
	case ErrorLayerNotPresent:
		reason = "a layer is not installed"
	case ErrorExtensionNotPresent:
		reason = "an extension is missing"
	case ErrorIncompatibleDriver:
		reason = "no Vulkan driver is installed"
	case ErrorUnknown:
		reason = "the driver refused"
	}
	return fmt.Sprintf("%s: %s (VkResult %d)", e.Command, reason, e.Result)
}

// Is gives the error its kind.
func (e *Error) Is(kind error) bool {
	switch e.Result {
	case ErrorOutOfHostMemory, ErrorOutOfDeviceMemory, ErrorOutOfPoolMemory, ErrorTooManyObjects, ErrorMemoryMapFailed:
		return kind == hal.ErrOutOfMemory
	case ErrorDeviceLost:
		return kind == hal.ErrDeviceLost
	}
	return false
}

// ErrTimeout is the result of a wait that has run out of time.
var ErrTimeout = errors.New("timeout")

func check(command string, result uintptr) error {
	if int32(result) == Timeout {
		return ErrTimeout
	}
	if int32(result) >= 0 {
		return nil
	}
	return &Error{command, int32(result)}
}

// Library is the Vulkan loader, or a driver that is used without it. It is never unloaded.
type Library struct {
	GetInstanceProcAddr uintptr
}

// OpenLibrary loads a shared library.
func OpenLibrary(path string) (Library, error) {
	address, err := loadSymbol(path, "vkGetInstanceProcAddr")
	return Library{address}, err
}

// Commands returns the functions of an instance. For instance 0, only those that need none are usable.
func (l Library) Commands(instance Handle) *Commands {
	c := &Commands{}
	c.load(func(name string) uintptr {
		if (instance == 0) != (name == "vkCreateInstance" || name == "vkEnumerateInstanceExtensionProperties") {
			return 0
		}
		address, _, _ := purego.SyscallN(l.GetInstanceProcAddr, uintptr(instance), uintptr(unsafe.Pointer(CString(name))))
		return address
	})
	return c
}

// CString returns text as C wants it.
func CString(text string) *byte { return &append([]byte(text), 0)[0] }

// CStrings returns a C array of strings.
func CStrings(texts ...string) **byte {
	var list []*byte
	for _, text := range texts {
		list = append(list, CString(text))
	}
	return unsafe.SliceData(list)
}

// String reads a string from a fixed array.
func String(text []byte) string {
	before, _, _ := bytes.Cut(text, []byte{0})
	return string(before)
}

// StringAt reads the C string at an address.
func StringAt(text *byte) string {
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}

// List calls a command twice, first for the count and then for the items.
func List[T any](command func(count *uint32, items *T) error) ([]T, error) {
	var count uint32
	if err := command(&count, nil); err != nil || count == 0 {
		return nil, err
	}
	items := make([]T, count)
	err := command(&count, &items[0])
	return items[:count], err
}

// Chain sets the type of a struct, and puts it at the front of the list that *head points to.
func Chain[T any](head *unsafe.Pointer, sType uint32, s *T) {
	header := (*struct {
		sType uint32
		next  unsafe.Pointer
	})(unsafe.Pointer(s))
	header.sType, header.next = sType, *head
	*head = unsafe.Pointer(s)
}

// Pointer returns a dispatchable handle, which is an address in C memory, as a pointer.
func (h Handle) Pointer() unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&h)) }
