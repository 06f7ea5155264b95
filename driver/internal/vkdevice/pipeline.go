package vkdevice

import (
	"slices"
	"unsafe"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/patch"
	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/program"
)

// pipeline is a compiled kernel and its layouts. It implements hal.Pipeline.
type pipeline struct {
	backend *backend
	kernel  *program.Kernel
	// module is kept until the first launch.
	module []uint32
	// ranges describes each of a launch's, and bindings is the layout of the set.
	ranges    []program.Binding
	bindings  []vk.DescriptorSetLayoutBinding
	samplers  []vk.Handle // for each of the kernel's
	draw      emptyDraw
	setLayout vk.Handle
	layout    vk.Handle
	handle    vk.Handle
}

func (b *backend) NewPipeline(kernel *program.Kernel, module []uint32) (hal.Pipeline, error) {
	p := &pipeline{backend: b, kernel: kernel, module: module, ranges: kernel.Bindings}
	if kernel.ParamBinding != nil {
		p.ranges = append(slices.Clip(p.ranges), program.Binding{Binding: *kernel.ParamBinding, Kind: program.StorageBuffer})
	}
	err := b.checkFormats(kernel)
	if err == nil {
		err = p.createSamplers()
	}
	if err == nil {
		err = p.createLayouts()
	}
	if err == nil {
		err = p.compile(kernel, module)
	}
	if err == nil {
		err = p.createEmptyDraw()
	}
	if err != nil {
		p.Release()
		return nil, err
	}
	return p, nil
}

var descriptorTypes = map[program.BindingKind]uint32{
	program.StorageBuffer: vk.DescriptorTypeStorageBuffer,
	program.AddressTable:  vk.DescriptorTypeStorageBuffer,
	program.UniformTexel:  vk.DescriptorTypeUniformTexelBuffer,
	program.StorageTexel:  vk.DescriptorTypeStorageTexelBuffer,
	program.StorageImage:  vk.DescriptorTypeStorageImage,
	program.SampledImage:  vk.DescriptorTypeSampledImage,
	program.CombinedImage: vk.DescriptorTypeCombinedImageSampler,
}

// hasDescriptor reports whether a range is a descriptor, or the first level of one.
func hasDescriptor(b *program.Binding) bool { return b.Kind != program.Unbound && b.Level == 0 }

func (p *pipeline) listBindings() {
	positions := map[int]int{}
	add := func(number, element int, descriptorType uint32) *vk.DescriptorSetLayoutBinding {
		if _, ok := positions[number]; !ok {
			positions[number] = len(p.bindings)
			p.bindings = append(p.bindings, vk.DescriptorSetLayoutBinding{
				Binding: uint32(number), DescriptorType: descriptorType, StageFlags: vk.ShaderStageComputeBit,
			})
		}
		binding := &p.bindings[positions[number]]
		if binding.DescriptorType == descriptorType {
			binding.DescriptorCount = uint32(element + 1)
		}
		return binding
	}
	for _, b := range p.ranges {
		if hasDescriptor(&b) {
			add(b.Binding, b.Element, descriptorTypes[b.Kind])
		}
	}
	for i, s := range p.kernel.Samplers {
		add(s.Binding, s.Element, vk.DescriptorTypeSampler).PImmutableSamplers = &p.samplers[i-s.Element]
	}
}

func (p *pipeline) createLayouts() error {
	b := p.backend
	p.listBindings()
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

func (b *backend) newModule(code []uint32) (module vk.Handle, err error) {
	info := vk.ShaderModuleCreateInfo{SType: vk.TypeShaderModuleCreateInfo, CodeSize: uintptr(4 * len(code)), PCode: &code[0]}
	err = b.CreateShaderModule(b.device, &info, nil, &module)
	return module, err
}

// fit makes up in a module for what the driver lacks.
func (b *backend) fit(kernel *program.Kernel, code []uint32) (_ []uint32, err error) {
	if !kernel.InBounds && !b.physical.confines() {
		code, err = patch.Confine(code)
	}
	// An application may have told MoltenVK to use fast math regardless.
	if err == nil && b.physical.driver.DriverID == vk.DriverIdMoltenvk && !b.borrowed {
		code, err = patch.ForMetal(code)
	}
	return code, err
}

func (p *pipeline) compile(kernel *program.Kernel, code []uint32) error {
	b := p.backend
	code, err := b.fit(kernel, code)
	if err != nil {
		return err
	}
	module, err := b.newModule(code)
	if err != nil {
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
	if err := b.physical.requireSubgroups(&create.Stage, kernel); err != nil {
		return err
	}
	// On SwiftShader, bounds checks make a kernel that streams memory 1.2 to 1.5 times slower.
	if kernel.InBounds && b.physical.robustness.PipelineRobustness != 0 {
		vk.Chain(&create.PNext, vk.TypePipelineRobustnessCreateInfoEXT, &vk.PipelineRobustnessCreateInfoEXT{
			StorageBuffers: vk.PipelineRobustnessBufferBehaviorDisabledExt,
			UniformBuffers: vk.PipelineRobustnessBufferBehaviorDisabledExt,
			VertexInputs:   vk.PipelineRobustnessBufferBehaviorDisabledExt,
		})
	}
	err = b.CreateComputePipelines(b.device, b.cache.handle, 1, &create, nil, &p.handle)
	if complaint := b.complaints(); complaint != nil {
		return complaint
	}
	return err
}

func (p *pipeline) Release() {
	b := p.backend
	p.draw.release(b)
	b.DestroyPipeline(b.device, p.handle, nil)
	b.DestroyPipelineLayout(b.device, p.layout, nil)
	b.DestroyDescriptorSetLayout(b.device, p.setLayout, nil)
	for _, sampler := range p.samplers {
		b.DestroySampler(b.device, sampler, nil)
	}
}
