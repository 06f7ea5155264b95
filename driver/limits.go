package driver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// within returns an error that names a limit of the device, if got is over it.
func within[T int | int64](t *target.Target, what string, got T, limitName string, limit T) error {
	if got <= limit {
		return nil
	}
	return unsupported("it needs %d %s, and %s allows %d (%s)", got, what, t.Name, limit, limitName)
}

// checkKernel checks the limits that do not depend on a launch. Software devices forgive most
// breaches, and others crash.
func checkKernel(t *target.Target, k *program.Kernel) error {
	invocations := 1
	for axis, size := range k.WorkgroupSize {
		if err := within(t, "invocations on an axis", size, "maxComputeWorkGroupSize", t.MaxWorkgroupSize[axis]); err != nil {
			return err
		}
		invocations *= size
	}
	count := map[program.BindingKind]int{}
	for _, b := range k.Bindings {
		if b.Level == 0 {
			count[b.Kind]++
		}
	}
	for _, name := range k.Capabilities {
		if !slices.Contains(t.Capabilities, name) {
			return unsupported("it needs %s, which %s lacks", name, t.Name)
		}
	}
	sampled := count[program.UniformTexel] + count[program.SampledImage] + count[program.CombinedImage]
	storage := count[program.StorageTexel] + count[program.StorageImage]
	pushBytes := 4 * k.ParamWords()
	if k.ParamBinding != nil {
		count[program.StorageBuffer]++
		pushBytes = 0
	}
	return cmp.Or(
		within(t, "invocations in a workgroup", invocations, "maxComputeWorkGroupInvocations", t.MaxWorkgroupInvocations),
		within(t, "bytes of shared memory", k.SharedBytes, "maxComputeSharedMemorySize", t.MaxSharedBytes),
		within(t, "bytes of push constants", pushBytes, "maxPushConstantsSize", t.MaxPushConstantBytes),
		within(t, "storage buffers", count[program.StorageBuffer]+count[program.AddressTable], "maxPerStageDescriptorStorageBuffers", t.MaxStorageBuffers),
		within(t, "uniform texel buffers and sampled images", sampled, "maxPerStageDescriptorSampledImages", t.MaxUniformTexelBuffers),
		within(t, "storage texel buffers and images", storage, "maxPerStageDescriptorStorageImages", t.MaxStorageTexelBuffers),
	)
}

// checkGrid checks the workgroup counts of a launch.
func checkGrid(t *target.Target, counts [3]int64) error {
	for axis, n := range counts {
		if n < 0 {
			return fmt.Errorf("its grid %v has a negative size", counts)
		}
		if err := within(t, "workgroups on an axis", n, "maxComputeWorkGroupCount", int64(t.MaxWorkgroupCount[axis])); err != nil {
			return err
		}
	}
	return nil
}

// bindable pads a span to the range that is bound, and checks it, but for the size of a storage buffer, which may be split.
func bindable(t *target.Target, b *program.Binding, s span) (span, error) {
	if s.size == 0 {
		s.offset = 0 // an empty slice may lie at the very end of its buffer
	}
	if alignment := bindingAlignment(t); s.offset%alignment != 0 {
		return s, fmt.Errorf("its offset %d is not a multiple of %d (minStorageBufferOffsetAlignment)", s.offset, alignment)
	}
	size := s.size
	s.size = padded(size)
	switch {
	case b.Kind.IsImage() && size != b.ImageBytes():
		return s, badArgument("it has %d bytes, and its image takes %d", size, b.ImageBytes())
	case !b.Kind.IsTexelBuffer():
		return s, nil
	case b.Format == "":
		size = s.size
	}
	texelBytes := int64(b.TexelFormat().Bytes())
	if size == 0 || size%texelBytes != 0 {
		return s, badArgument("its %d bytes are not one or more texels of %s", size, b.Format)
	}
	return s, within(t, "texels in one buffer", size/texelBytes, "maxTexelBufferElements", t.MaxTexelElements)
}

func bindingAlignment(t *target.Target) int64 { return int64(max(t.OffsetAlignment, program.Padding)) }
