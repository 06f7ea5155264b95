package vk

import "unsafe"

// The types of feature structs that are newer than the registry that vk_gen.go comes from.
const (
	TypePhysicalDeviceShaderSubgroupRotateFeatures       = 1000416000
	TypePhysicalDeviceShaderMaximalReconvergenceFeatures = 1000434000
	TypePhysicalDeviceShaderFloatControls2Features       = 1000528000
	TypePhysicalDeviceShaderExpectAssumeFeatures         = 1000544000
)

// SimpleFeatures serves for each of them, since they have one or two features and nothing else.
type SimpleFeatures struct {
	SType uint32
	PNext unsafe.Pointer
	On    [2]Bool
}
