package vkdevice

import (
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/program"
)

// image is a VkImage that stands in for buffers during a launch. Between launches the texels are in the
// buffers, so that images are transferred, ordered and passed to other kernels as all other data is.
type image struct {
	backend      *backend
	levels       []program.Binding
	handle, view vk.Handle
	block        *block
	room         extent
}

func imageInfo(levels []program.Binding) *vk.ImageCreateInfo {
	b := &levels[0]
	size := b.Image.Size
	info := &vk.ImageCreateInfo{
		SType:       vk.TypeImageCreateInfo,
		ImageType:   map[string]uint32{"1d": vk.ImageType1d, "2d": vk.ImageType2d, "3d": vk.ImageType3d, "cube": vk.ImageType2d}[b.Image.Dim],
		Format:      b.TexelFormat().Vulkan,
		Extent:      vk.Extent3D{Width: uint32(size[0]), Height: uint32(size[1]), Depth: uint32(size[2])},
		MipLevels:   uint32(len(levels)),
		ArrayLayers: uint32(b.Image.Layers),
		Samples:     vk.SampleCount1Bit,
		Tiling:      vk.ImageTilingOptimal,
		Usage:       vk.ImageUsageTransferDstBit | vk.ImageUsageSampledBit,
	}
	if b.Kind == program.StorageImage {
		info.Usage = vk.ImageUsageTransferDstBit | vk.ImageUsageTransferSrcBit | vk.ImageUsageStorageBit
	}
	if b.Image.Dim == "cube" {
		info.Flags = vk.ImageCreateCubeCompatibleBit
	}
	return info
}

// checkFormats returns an error unless the device has the images and the texel buffers of a kernel.
func (b *backend) checkFormats(k *program.Kernel) error {
	for i := range k.Bindings {
		if binding := &k.Bindings[i]; binding.Level == 0 && binding.Format != "" {
			if err := b.checkFormat(k.Levels(i)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *backend) checkFormat(levels []program.Binding) error {
	first, p := &levels[0], b.physical
	var features vk.FormatProperties
	b.GetPhysicalDeviceFormatProperties(p.handle, first.TexelFormat().Vulkan, &features)
	switch {
	case first.Kind == program.UniformTexel && features.BufferFeatures&vk.FormatFeatureUniformTexelBufferBit == 0:
		return unsupported("%s has no uniform texel buffers of the format %s", p.target.Name, first.Format)
	case first.Kind == program.StorageTexel && features.BufferFeatures&vk.FormatFeatureStorageTexelBufferBit == 0:
		return unsupported("%s has no storage texel buffers of the format %s", p.target.Name, first.Format)
	case first.Image == nil:
		return nil
	case first.Filtered && features.OptimalTilingFeatures&vk.FormatFeatureSampledImageFilterLinearBit == 0:
		return unsupported("%s cannot filter the format %s", p.target.Name, first.Format)
	case first.TexelFormat().Depth && p.queueFamilies[p.queueFamily].QueueFlags&vk.QueueGraphicsBit == 0:
		return unsupported("only a graphics queue can fill an image of the format %s", first.Format)
	}
	what := fmt.Sprintf("%s %s images of the format %s", first.Image.Dim,
		map[bool]string{true: "storage", false: "sampled"}[first.Kind == program.StorageImage], first.Format)
	info := imageInfo(levels)
	var most vk.ImageFormatProperties
	err := b.GetPhysicalDeviceImageFormatProperties(p.handle, info.Format, info.ImageType, info.Tiling, info.Usage, info.Flags, &most)
	if failed, ok := errors.AsType[*vk.Error](err); ok && failed.Result == vk.ErrorFormatNotSupported {
		return unsupported("%s has no %s", p.target.Name, what)
	} else if err != nil {
		return err
	}
	size, limit := first.Image.Size, [3]int{int(most.MaxExtent.Width), int(most.MaxExtent.Height), int(most.MaxExtent.Depth)}
	if size[0] > limit[0] || size[1] > limit[1] || size[2] > limit[2] || first.Image.Layers > int(most.MaxArrayLayers) ||
		len(levels) > int(most.MaxMipLevels) || uint64(first.ImageBytes()) > min(most.MaxResourceSize, p.maintenance.MaxMemoryAllocationSize) {
		return unsupported("an image has the size %v and %d layers; on %s, %s have at most the size %v, %d layers and %d bytes",
			size, first.Image.Layers, p.target.Name, what, limit, most.MaxArrayLayers, min(most.MaxResourceSize, p.maintenance.MaxMemoryAllocationSize))
	}
	return nil
}

func (m *image) create() (err error) {
	b, first := m.backend, &m.levels[0]
	if err := b.CreateImage(b.device, imageInfo(m.levels), nil, &m.handle); err != nil {
		return err
	}
	var needs vk.MemoryRequirements
	b.GetImageMemoryRequirements(b.device, m.handle, &needs)
	// An image must not share a page with a buffer.
	page := b.physical.properties.Limits.BufferImageGranularity
	needs.Alignment, needs.Size = max(needs.Alignment, page), (needs.Size+page-1)/page*page
	if m.block, m.room, err = b.allocate(&needs, false); err != nil {
		return err
	}
	if err := b.BindImageMemory(b.device, m.handle, m.block.handle, uint64(m.room.start)); err != nil {
		return err
	}
	viewTypes := map[string]uint32{"1d": vk.ImageViewType1d, "2d": vk.ImageViewType2d, "3d": vk.ImageViewType3d, "cube": vk.ImageViewTypeCube}
	if first.Image.Arrayed {
		viewTypes = map[string]uint32{"1d": vk.ImageViewType1dArray, "2d": vk.ImageViewType2dArray, "cube": vk.ImageViewTypeCubeArray}
	}
	return b.CreateImageView(b.device, &vk.ImageViewCreateInfo{
		SType: vk.TypeImageViewCreateInfo, Image: m.handle, ViewType: viewTypes[first.Image.Dim],
		Format: first.TexelFormat().Vulkan, SubresourceRange: m.whole(),
	}, nil, &m.view)
}

func (m *image) whole() vk.ImageSubresourceRange {
	all := vk.ImageSubresourceRange{AspectMask: vk.ImageAspectColorBit, LevelCount: uint32(len(m.levels)), LayerCount: uint32(m.levels[0].Image.Layers)}
	if m.levels[0].TexelFormat().Depth {
		all.AspectMask = vk.ImageAspectDepthBit
	}
	return all
}

func (m *image) region(level int, r hal.Range) *vk.BufferImageCopy {
	all := m.whole()
	return &vk.BufferImageCopy{
		BufferOffset:     uint64(r.Offset),
		ImageSubresource: vk.ImageSubresourceLayers{AspectMask: all.AspectMask, MipLevel: uint32(level), LayerCount: all.LayerCount},
		ImageExtent:      imageInfo(m.levels[level:]).Extent,
	}
}

func (m *image) release() {
	b := m.backend
	b.DestroyImageView(b.device, m.view, nil)
	b.DestroyImage(b.device, m.handle, nil)
	if m.block != nil {
		b.free(m.block, m.room)
	}
}

// move orders the commands so far before those that follow, and changes an image's layout between them.
func (r *batch) move(m *image, from, to uint32) {
	const stages, anyFamily = vk.PipelineStageComputeShaderBit | vk.PipelineStageTransferBit, ^uint32(0)
	r.backend.CmdPipelineBarrier(r.commandBuffer, stages, stages, 0, 0, nil, 0, nil, 1, &vk.ImageMemoryBarrier{
		SType: vk.TypeImageMemoryBarrier, SrcAccessMask: vk.AccessMemoryWriteBit, DstAccessMask: vk.AccessMemoryReadBit | vk.AccessMemoryWriteBit,
		OldLayout: from, NewLayout: to, SrcQueueFamilyIndex: anyFamily, DstQueueFamilyIndex: anyFamily,
		Image: m.handle, SubresourceRange: m.whole(),
	})
}

// fillImages copies the buffers of a launch to its images.
func (r *batch) fillImages(c *hal.Command) {
	for i := range c.Ranges {
		m := r.descriptors.images[imageKey{c.Pipeline.(*pipeline), i}]
		if m == nil {
			continue
		}
		r.move(m, vk.ImageLayoutUndefined, vk.ImageLayoutTransferDstOptimal)
		for level, from := range c.Ranges[i:][:len(m.levels)] {
			r.backend.CmdCopyBufferToImage(r.commandBuffer, handleOf(from), m.handle, vk.ImageLayoutTransferDstOptimal, 1, m.region(level, from))
		}
		r.move(m, vk.ImageLayoutTransferDstOptimal, vk.ImageLayoutGeneral)
	}
}

// saveImages copies back those that it may have written.
func (r *batch) saveImages(c *hal.Command) {
	for i, to := range c.Ranges {
		if m := r.descriptors.images[imageKey{c.Pipeline.(*pipeline), i}]; m != nil && m.levels[0].Kind == program.StorageImage && m.levels[0].Write {
			r.move(m, vk.ImageLayoutGeneral, vk.ImageLayoutTransferSrcOptimal)
			r.backend.CmdCopyImageToBuffer(r.commandBuffer, m.handle, vk.ImageLayoutTransferSrcOptimal, handleOf(to), 1, m.region(0, to))
		}
	}
}
