package vk

import (
	"unsafe"

	"github.com/ebitengine/purego"
)

// VK_KHR_cooperative_matrix is newer than the registry that vk_gen.go comes from.

// Constants of VK_KHR_cooperative_matrix.
const (
	TypePhysicalDeviceCooperativeMatrixFeatures = 1000506000
	typeCooperativeMatrixProperties             = 1000506001

	ComponentFloat16, ComponentFloat32 = 0, 1
	ComponentSint8, ComponentSint32    = 3, 5
	ComponentUint8, ComponentUint32    = 7, 9

	ScopeSubgroup = 3
)

// PhysicalDeviceCooperativeMatrixFeatures is VkPhysicalDeviceCooperativeMatrixFeaturesKHR.
type PhysicalDeviceCooperativeMatrixFeatures struct {
	SType                               uint32
	PNext                               unsafe.Pointer
	CooperativeMatrix                   Bool
	CooperativeMatrixRobustBufferAccess Bool
}

// CooperativeMatrixProperties is VkCooperativeMatrixPropertiesKHR.
type CooperativeMatrixProperties struct {
	SType                           uint32
	PNext                           unsafe.Pointer
	MSize, NSize, KSize             uint32
	AType, BType, CType, ResultType uint32
	SaturatingAccumulation          Bool
	Scope                           uint32
}

// CooperativeMatrices lists the matrix products of a physical device that has the extension.
func (l Library) CooperativeMatrices(instance, physicalDevice Handle) ([]CooperativeMatrixProperties, error) {
	const name = "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"
	command, _, _ := purego.SyscallN(l.GetInstanceProcAddr, uintptr(instance), uintptr(unsafe.Pointer(CString(name))))
	if command == 0 {
		return nil, nil
	}
	return List(func(count *uint32, items *CooperativeMatrixProperties) error {
		if items != nil {
			list := unsafe.Slice(items, *count)
			for i := range list {
				list[i].SType = typeCooperativeMatrixProperties
			}
		}
		r, _, _ := purego.SyscallN(command, uintptr(physicalDevice), uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)))
		return check(name, r)
	})
}
