package vkdevice

import (
	"unsafe"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/program"
)

// pipeline is a compiled kernel and its layouts. It implements hal.Pipeline.
type pipeline struct {
	backend   *backend
	bindings  []vk.DescriptorSetLayoutBinding // in the order of a launch's ranges
	setLayout vk.Handle
	layout    vk.Handle
	handle    vk.Handle
}

func (b *backend) NewPipeline(kernel *program.Kernel, module []uint32) (hal.Pipeline, error) {
	p := &pipeline{backend: b}
	for _, binding := range kernel.Bindings {
		p.addBinding(binding.Binding, binding.Kind)
	}
	if kernel.ParamBinding != nil {
		p.addBinding(*kernel.ParamBinding, program.StorageBuffer)
	}
	err := p.createLayouts()
	if err == nil {
		err = p.compile(kernel, module)
	}
	if err != nil {
		p.Release()
		return nil, err
	}
	return p, nil
}

func (p *pipeline) addBinding(number int, kind program.BindingKind) {
	binding := vk.DescriptorSetLayoutBinding{Binding: uint32(number), DescriptorCount: 1, StageFlags: vk.ShaderStageComputeBit}
	switch kind {
	case program.StorageBuffer:
		binding.DescriptorType = vk.DescriptorTypeStorageBuffer
	case program.UniformTexel:
		binding.DescriptorType = vk.DescriptorTypeUniformTexelBuffer
	case program.StorageTexel:
		binding.DescriptorType = vk.DescriptorTypeStorageTexelBuffer
	}
	p.bindings = append(p.bindings, binding)
}

func (p *pipeline) createLayouts() error {
	b := p.backend
	err := b.CreateDescriptorSetLayout(b.device, &vk.DescriptorSetLayoutCreateInfo{
		SType:        vk.TypeDescriptorSetLayoutCreateInfo,
		BindingCount: uint32(len(p.bindings)),
		PBindings:    unsafe.SliceData(p.bindings),
	}, nil, &p.setLayout)
	if err != nil {
		return err
	}
	// The widest range covers whatever block the module declares.
	return b.CreatePipelineLayout(b.device, &vk.PipelineLayoutCreateInfo{
		SType:                  vk.TypePipelineLayoutCreateInfo,
		SetLayoutCount:         1,
		PSetLayouts:            &p.setLayout,
		PushConstantRangeCount: 1,
		PPushConstantRanges:    &vk.PushConstantRange{StageFlags: vk.ShaderStageComputeBit, Size: uint32(b.Target().MaxPushConstantBytes)},
	}, nil, &p.layout)
}

func (p *pipeline) compile(kernel *program.Kernel, code []uint32) error {
	b := p.backend
	var module vk.Handle
	info := vk.ShaderModuleCreateInfo{SType: vk.TypeShaderModuleCreateInfo, CodeSize: uintptr(4 * len(code)), PCode: &code[0]}
	if err := b.CreateShaderModule(b.device, &info, nil, &module); err != nil {
		return err
	}
	defer b.DestroyShaderModule(b.device, module, nil)
	// A module that the layer objects to might crash the driver's compiler.
	if err := b.complaints(); err != nil {
		return err
	}
	create := vk.ComputePipelineCreateInfo{
		SType:  vk.TypeComputePipelineCreateInfo,
		Layout: p.layout,
		Stage: vk.PipelineShaderStageCreateInfo{
			SType:  vk.TypePipelineShaderStageCreateInfo,
			Stage:  vk.ShaderStageComputeBit,
			Module: module,
			PName:  vk.CString(kernel.Name),
		},
	}
	// On SwiftShader, bounds checks make a kernel that streams memory 1.2 to 1.5 times slower.
	if kernel.InBounds && b.physical.robustness.PipelineRobustness != 0 {
		vk.Chain(&create.PNext, vk.TypePipelineRobustnessCreateInfoEXT, &vk.PipelineRobustnessCreateInfoEXT{
			StorageBuffers: vk.PipelineRobustnessBufferBehaviorDisabledExt,
			UniformBuffers: vk.PipelineRobustnessBufferBehaviorDisabledExt,
			VertexInputs:   vk.PipelineRobustnessBufferBehaviorDisabledExt,
		})
	}
	err := b.CreateComputePipelines(b.device, b.cache.handle, 1, &create, nil, &p.handle)
	if complaint := b.complaints(); complaint != nil {
		return complaint
	}
	return err
}

func (p *pipeline) Release() {
	b := p.backend
	b.DestroyPipeline(b.device, p.handle, nil)
	b.DestroyPipelineLayout(b.device, p.layout, nil)
	b.DestroyDescriptorSetLayout(b.device, p.setLayout, nil)
}
