package vkdevice

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/program"
)

func (p *pipeline) createSamplers() error {
	b, list := p.backend, p.kernel.Samplers
	if limit := b.physical.properties.Limits.MaxPerStageDescriptorSamplers; len(list) > int(limit) {
		return unsupported("it needs %d samplers, and %s allows %d (maxPerStageDescriptorSamplers)", len(list), b.Target().Name, limit)
	}
	p.samplers = make([]vk.Handle, len(list))
	for i, s := range list {
		wrap := func(axis int) uint32 { return uint32(slices.Index(program.Wraps, s.Wrap[axis])) }
		const noClamp = 1000
		info := vk.SamplerCreateInfo{
			SType: vk.TypeSamplerCreateInfo, AddressModeU: wrap(0), AddressModeV: wrap(1), AddressModeW: wrap(2),
			MaxLod: noClamp, BorderColor: uint32(2 * slices.Index(program.Borders, s.Border)),
		}
		if s.Linear {
			info.MagFilter, info.MinFilter = vk.FilterLinear, vk.FilterLinear
		}
		if s.MipLinear {
			info.MipmapMode = vk.SamplerMipmapModeLinear
		}
		if s.Integer {
			info.BorderColor++ // each colour of floats is followed by that of integers
		}
		if s.Compare != "" {
			info.CompareEnable, info.CompareOp = 1, uint32(slices.Index(program.Comparisons, s.Compare))
		}
		if s.Unnormalized {
			info.UnnormalizedCoordinates, info.MaxLod = 1, 0
		}
		if err := b.CreateSampler(b.device, &info, nil, &p.samplers[i]); err != nil {
			return err
		}
	}
	return nil
}
