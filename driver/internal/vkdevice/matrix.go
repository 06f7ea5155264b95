package vkdevice

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/target"
)

// matrixTypes names the operand and result types of the products that the compiler can use.
var matrixTypes = map[[2]uint32][2]string{
	{vk.ComponentFloat16, vk.ComponentFloat16}: {"f16", "f16"},
	{vk.ComponentFloat16, vk.ComponentFloat32}: {"f16", "f32"},
	{vk.ComponentSint8, vk.ComponentSint32}:    {"si8", "i32"},
	{vk.ComponentUint8, vk.ComponentUint32}:    {"ui8", "i32"},
}

// describeMatrices returns the cooperative matrices, if the device has all that a kernel with them needs.
func (d *physicalDevice) describeMatrices() (shapes []target.MatrixShape) {
	if d.matrices.CooperativeMatrix == 0 || d.memoryModel.VulkanMemoryModel == 0 || d.memoryModel.VulkanMemoryModelDeviceScope == 0 ||
		d.float16Int8.ShaderFloat16 == 0 || d.float16Int8.ShaderInt8 == 0 {
		return nil
	}
	if size, _, _ := d.describeSubgroups(); size == 0 || d.sizeControl.ComputeFullSubgroups == 0 {
		return nil
	}
	// A device that cannot list them is still of use without.
	offered, err := d.instance.library.CooperativeMatrices(d.instance.handle, d.handle)
	if err != nil {
		return nil
	}
	for _, p := range offered {
		types, known := matrixTypes[[2]uint32{p.AType, p.CType}]
		shape := target.MatrixShape{M: int64(p.MSize), N: int64(p.NSize), K: int64(p.KSize), Operand: types[0], Result: types[1]}
		plain := p.Scope == vk.ScopeSubgroup && p.SaturatingAccumulation == 0 && p.BType == p.AType && p.ResultType == p.CType
		if known && plain && !slices.Contains(shapes, shape) {
			shapes = append(shapes, shape)
		}
	}
	return shapes
}
