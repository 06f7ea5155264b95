package vkdevice

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// emptyDraw is a draw that makes nothing. SwiftShader filters across the edges of a cube by a border round each
// face, which it fills only for the descriptors of a draw. A dispatch alone would read what the memory held before.
type emptyDraw struct{ pass, framebuffer, pipeline vk.Handle }

func (p *pipeline) createEmptyDraw() error {
	b, d := p.backend, &p.draw
	if !b.physical.isSwiftShader() || !slices.ContainsFunc(p.ranges, func(r program.Binding) bool {
		return r.Image != nil && r.Image.Dim == "cube" && r.Kind != program.StorageImage
	}) {
		return nil
	}
	pass := vk.RenderPassCreateInfo{SType: vk.TypeRenderPassCreateInfo, SubpassCount: 1, PSubpasses: &vk.SubpassDescription{}}
	if err := b.CreateRenderPass(b.device, &pass, nil, &d.pass); err != nil {
		return err
	}
	framebuffer := vk.FramebufferCreateInfo{SType: vk.TypeFramebufferCreateInfo, RenderPass: d.pass, Width: 1, Height: 1, Layers: 1}
	if err := b.CreateFramebuffer(b.device, &framebuffer, nil, &d.framebuffer); err != nil {
		return err
	}
	module, err := b.newModule(spvbin.Empty(spec.ExecutionModelVertex))
	if err != nil {
		return err
	}
	defer b.DestroyShaderModule(b.device, module, nil)
	return b.CreateGraphicsPipelines(b.device, 0, 1, &vk.GraphicsPipelineCreateInfo{
		SType:      vk.TypeGraphicsPipelineCreateInfo,
		Layout:     p.layout,
		RenderPass: d.pass,
		StageCount: 1,
		PStages: &vk.PipelineShaderStageCreateInfo{
			SType: vk.TypePipelineShaderStageCreateInfo, Stage: vk.ShaderStageVertexBit, Module: module, PName: vk.CString(spvbin.EmptyEntry),
		},
		PVertexInputState: &vk.PipelineVertexInputStateCreateInfo{SType: vk.TypePipelineVertexInputStateCreateInfo},
		PInputAssemblyState: &vk.PipelineInputAssemblyStateCreateInfo{
			SType: vk.TypePipelineInputAssemblyStateCreateInfo, Topology: vk.PrimitiveTopologyTriangleList,
		},
		PRasterizationState: &vk.PipelineRasterizationStateCreateInfo{
			SType: vk.TypePipelineRasterizationStateCreateInfo, RasterizerDiscardEnable: 1, LineWidth: 1,
		},
	}, nil, &d.pipeline)
}

// drawNothing records the pipeline's empty draw, if it has one.
func (r *batch) drawNothing(p *pipeline, set *vk.Handle) {
	b, d := r.backend, &p.draw
	if d.pipeline == 0 {
		return
	}
	b.CmdBeginRenderPass(r.commandBuffer, &vk.RenderPassBeginInfo{
		SType: vk.TypeRenderPassBeginInfo, RenderPass: d.pass, Framebuffer: d.framebuffer, RenderArea: vk.Rect2D{Extent: vk.Extent2D{Width: 1, Height: 1}},
	}, vk.SubpassContentsInline)
	b.CmdBindPipeline(r.commandBuffer, vk.PipelineBindPointGraphics, d.pipeline)
	b.CmdBindDescriptorSets(r.commandBuffer, vk.PipelineBindPointGraphics, p.layout, 0, 1, set, 0, nil)
	b.CmdDraw(r.commandBuffer, 3, 1, 0, 0)
	b.CmdEndRenderPass(r.commandBuffer)
	r.barrier(vk.PipelineStageAllCommandsBit, 0)
}

func (d *emptyDraw) release(b *backend) {
	b.DestroyPipeline(b.device, d.pipeline, nil)
	b.DestroyFramebuffer(b.device, d.framebuffer, nil)
	b.DestroyRenderPass(b.device, d.pass, nil)
}
