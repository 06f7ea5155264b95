package vkdevice

import (
	"encoding/binary"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vk"
)

// descriptors owns the descriptor sets of a batch, and the texel views and images in them.
type descriptors struct {
	backend *backend
	pool    vk.Handle
	views   map[texelView]vk.Handle
	images  map[imageKey]*image
}

type texelView struct {
	hal.Range
	format uint32
}

// imageKey is a position among the ranges of a pipeline. All its launches in a batch share the image.
type imageKey struct {
	pipeline *pipeline
	position int
}

// build returns the set of each command, or 0. Launches that bind the same ranges, as those of a
// loop do, share a set.
func (d *descriptors) build(commands []hal.Command) ([]vk.Handle, error) {
	var distinct []*hal.Command
	setOf := make([]int, len(commands)) // 1 + an index in distinct
	numbers := map[string]int{}
	var key []byte
	for i := range commands {
		c := &commands[i]
		if c.Kind != hal.Launch || len(c.Pipeline.(*pipeline).bindings) == 0 {
			continue
		}
		key = appendKey(key[:0], c)
		if setOf[i] = numbers[string(key)]; setOf[i] == 0 {
			distinct = append(distinct, c)
			setOf[i], numbers[string(key)] = len(distinct), len(distinct)
		}
	}
	sets := make([]vk.Handle, len(commands))
	if len(distinct) == 0 {
		return sets, nil
	}
	handles, err := d.allocate(distinct)
	if err != nil {
		return nil, err
	}
	for i, c := range distinct {
		if err := d.write(handles[i], c); err != nil {
			return nil, err
		}
	}
	for i, number := range setOf {
		if number > 0 {
			sets[i] = handles[number-1]
		}
	}
	return sets, nil
}

func appendKey(key []byte, c *hal.Command) []byte {
	key = binary.AppendUvarint(key, uint64(c.Pipeline.(*pipeline).setLayout))
	for _, r := range c.Ranges {
		key = binary.AppendUvarint(key, uint64(handleOf(r)))
		key = binary.AppendVarint(key, r.Offset)
		key = binary.AppendVarint(key, r.Size)
	}
	for _, size := range c.Unpadded {
		key = binary.AppendVarint(key, size)
	}
	return key
}

// allocate makes a pool of just the right size, and a set for each launch.
func (d *descriptors) allocate(launches []*hal.Command) ([]vk.Handle, error) {
	var sizes []vk.DescriptorPoolSize
	layouts := make([]vk.Handle, len(launches))
	for i, c := range launches {
		p := c.Pipeline.(*pipeline)
		layouts[i] = p.setLayout
		for _, binding := range p.bindings {
			at := slices.IndexFunc(sizes, func(s vk.DescriptorPoolSize) bool { return s.Type == binding.DescriptorType })
			if at < 0 {
				at, sizes = len(sizes), append(sizes, vk.DescriptorPoolSize{Type: binding.DescriptorType})
			}
			sizes[at].DescriptorCount += binding.DescriptorCount
		}
	}
	b := d.backend
	err := b.CreateDescriptorPool(b.device, &vk.DescriptorPoolCreateInfo{
		SType:         vk.TypeDescriptorPoolCreateInfo,
		MaxSets:       uint32(len(launches)),
		PoolSizeCount: uint32(len(sizes)),
		PPoolSizes:    &sizes[0],
	}, nil, &d.pool)
	if err != nil {
		return nil, err
	}
	sets := make([]vk.Handle, len(launches))
	return sets, b.AllocateDescriptorSets(b.device, &vk.DescriptorSetAllocateInfo{
		SType:              vk.TypeDescriptorSetAllocateInfo,
		DescriptorPool:     d.pool,
		DescriptorSetCount: uint32(len(layouts)),
		PSetLayouts:        &layouts[0],
	}, &sets[0])
}

func (d *descriptors) write(set vk.Handle, launch *hal.Command) error {
	p := launch.Pipeline.(*pipeline)
	writes := make([]vk.WriteDescriptorSet, 0, len(launch.Ranges))
	for i, r := range launch.Ranges {
		b := &p.ranges[i]
		if !hasDescriptor(b) {
			continue
		}
		w := vk.WriteDescriptorSet{
			SType:           vk.TypeWriteDescriptorSet,
			DstSet:          set,
			DstBinding:      uint32(b.Binding),
			DstArrayElement: uint32(b.Element),
			DescriptorCount: 1,
			DescriptorType:  descriptorTypes[b.Kind],
		}
		switch {
		case b.Kind.IsImage():
			m, err := d.image(imageKey{p, i})
			if err != nil {
				return err
			}
			w.PImageInfo = &vk.DescriptorImageInfo{ImageView: m.view, ImageLayout: vk.ImageLayoutGeneral}
		case b.Kind.IsTexelBuffer():
			if b.Format != "" {
				r.Size = launch.Unpadded[i]
			}
			view, err := d.view(texelView{r, b.TexelFormat().Vulkan})
			if err != nil {
				return err
			}
			w.PTexelBufferView = &view
		default:
			w.PBufferInfo = &vk.DescriptorBufferInfo{Buffer: handleOf(r), Offset: uint64(r.Offset), Range: uint64(r.Size)}
		}
		writes = append(writes, w)
	}
	if len(writes) > 0 {
		d.backend.UpdateDescriptorSets(d.backend.device, uint32(len(writes)), &writes[0], 0, nil)
	}
	return nil
}

func (d *descriptors) image(key imageKey) (_ *image, err error) {
	if d.images == nil {
		d.images = map[imageKey]*image{}
	}
	if d.images[key] == nil {
		d.images[key] = &image{backend: d.backend, levels: key.pipeline.kernel.Levels(key.position)}
		err = d.images[key].create()
	}
	return d.images[key], err
}

func (d *descriptors) view(r texelView) (vk.Handle, error) {
	view, ok := d.views[r]
	if ok {
		return view, nil
	}
	err := d.backend.CreateBufferView(d.backend.device, &vk.BufferViewCreateInfo{
		SType:  vk.TypeBufferViewCreateInfo,
		Buffer: handleOf(r.Range),
		Format: r.format,
		Offset: uint64(r.Offset),
		Range:  uint64(r.Size),
	}, nil, &view)
	if err != nil {
		return 0, err
	}
	if d.views == nil {
		d.views = map[texelView]vk.Handle{}
	}
	d.views[r] = view
	return view, nil
}

func (d *descriptors) release() {
	b := d.backend
	b.DestroyDescriptorPool(b.device, d.pool, nil)
	for _, view := range d.views {
		b.DestroyBufferView(b.device, view, nil)
	}
	for _, m := range d.images {
		m.release()
	}
}
