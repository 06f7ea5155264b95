package vkdevice

import (
	"encoding/binary"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vk"
)

// descriptors owns the descriptor sets of a batch, and the texel views in them.
type descriptors struct {
	backend *backend
	pool    vk.Handle
	views   map[hal.Range]vk.Handle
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
		if c.Kind != hal.Launch || len(c.Ranges) == 0 {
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
			sizes[at].DescriptorCount++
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
	writes := make([]vk.WriteDescriptorSet, len(launch.Ranges))
	for i, binding := range launch.Pipeline.(*pipeline).bindings {
		r := launch.Ranges[i]
		writes[i] = vk.WriteDescriptorSet{
			SType:           vk.TypeWriteDescriptorSet,
			DstSet:          set,
			DstBinding:      binding.Binding,
			DescriptorCount: 1,
			DescriptorType:  binding.DescriptorType,
		}
		if binding.DescriptorType == vk.DescriptorTypeStorageBuffer {
			writes[i].PBufferInfo = &vk.DescriptorBufferInfo{Buffer: handleOf(r), Offset: uint64(r.Offset), Range: uint64(r.Size)}
			continue
		}
		view, err := d.view(r)
		if err != nil {
			return err
		}
		writes[i].PTexelBufferView = &view
	}
	d.backend.UpdateDescriptorSets(d.backend.device, uint32(len(writes)), &writes[0], 0, nil)
	return nil
}

func (d *descriptors) view(r hal.Range) (vk.Handle, error) {
	view, ok := d.views[r]
	if ok {
		return view, nil
	}
	err := d.backend.CreateBufferView(d.backend.device, &vk.BufferViewCreateInfo{
		SType:  vk.TypeBufferViewCreateInfo,
		Buffer: handleOf(r),
		Format: vk.FormatR32g32b32a32Sfloat,
		Offset: uint64(r.Offset),
		Range:  uint64(r.Size),
	}, nil, &view)
	if err != nil {
		return 0, err
	}
	if d.views == nil {
		d.views = map[hal.Range]vk.Handle{}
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
}
