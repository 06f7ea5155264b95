package shader

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// Uniform buffers become storage buffers, and so their capabilities do.
var rewrittenCapabilities = map[spec.Capability]spec.Capability{
	spec.CapabilityUniformAndStorageBuffer8BitAccess:    spec.CapabilityStorageBuffer8BitAccess,
	spec.CapabilityUniformAndStorageBuffer16BitAccess:   spec.CapabilityStorageBuffer16BitAccess,
	spec.CapabilityUniformBufferArrayDynamicIndexing:    spec.CapabilityStorageBufferArrayDynamicIndexing,
	spec.CapabilityUniformBufferArrayNonUniformIndexing: spec.CapabilityStorageBufferArrayNonUniformIndexing,
}

// hasFeature tells of the capabilities that every device has, or that the compiler uses too.
func hasFeature(t *target.Target, c spec.Capability) (has, known bool) {
	switch c {
	case spec.CapabilityShader, spec.CapabilityMatrix, spec.CapabilitySampledBuffer, spec.CapabilityImageBuffer,
		spec.CapabilityImageQuery, spec.CapabilitySampled1D, spec.CapabilityImage1D, spec.CapabilityDerivativeControl,
		spec.CapabilityStorageImageExtendedFormats, spec.CapabilityInputAttachment,
		// These are judged by their uses.
		spec.CapabilityStorageImageReadWithoutFormat, spec.CapabilityStorageImageWriteWithoutFormat:
		return true, true
	}
	anyWidth := slices.ContainsFunc([]string{"16", "32", "64"}, func(width string) bool { return slices.Contains(t.Capabilities, c.String()+width) })
	has, known = map[spec.Capability]bool{
		spec.CapabilityInt8:                           t.Int8,
		spec.CapabilityInt16:                          t.Int16,
		spec.CapabilityInt64:                          t.Int64,
		spec.CapabilityFloat16:                        t.Float16,
		spec.CapabilityFloat64:                        t.Float64,
		spec.CapabilityStorageBuffer8BitAccess:        t.Storage8,
		spec.CapabilityStorageBuffer16BitAccess:       t.Storage16,
		spec.CapabilityInt64Atomics:                   t.AtomicInt64,
		spec.CapabilityAtomicFloat32AddEXT:            t.AtomicFloat32Add,
		spec.CapabilityAtomicFloat32MinMaxEXT:         t.AtomicFloat32MinMax,
		spec.CapabilityGroupNonUniform:                t.SubgroupBasic,
		spec.CapabilityGroupNonUniformVote:            t.SubgroupVote,
		spec.CapabilityGroupNonUniformArithmetic:      t.SubgroupArithmetic,
		spec.CapabilityGroupNonUniformBallot:          t.SubgroupBallot,
		spec.CapabilityGroupNonUniformShuffle:         t.SubgroupShuffle,
		spec.CapabilityGroupNonUniformShuffleRelative: t.SubgroupShuffleRelative,
		spec.CapabilityGroupNonUniformClustered:       t.SubgroupClustered,
		spec.CapabilityGroupNonUniformQuad:            t.SubgroupQuad,
		spec.CapabilitySignedZeroInfNanPreserve:       t.SignedZeroInfNanPreserve16 || t.SignedZeroInfNanPreserve32 || t.SignedZeroInfNanPreserve64,
		spec.CapabilityDenormPreserve:                 t.DenormPreserve32 || anyWidth,
		spec.CapabilityDenormFlushToZero:              anyWidth,
		spec.CapabilityRoundingModeRTE:                anyWidth,
		spec.CapabilityRoundingModeRTZ:                anyWidth,
	}[c]
	return has, known
}

func (u *usage) checkCapability(in *spvbin.Inst) error {
	declared := spec.Capability(in.Args[0])
	c := cmp.Or(rewrittenCapabilities[declared], declared)
	switch has, known := hasFeature(u.target, c); {
	case has || !known && u.need(c.String()):
		return nil
	case known || slices.Contains(target.AllCapabilities(), c.String()):
		return in.Errorf("the capability %v is not available on %s", c, u.target.Name)
	}
	return in.Errorf("spvgen does not run shaders with the capability %v", c)
}

// need reports whether the target lists a capability, and if so notes that the kernel needs it.
func (u *usage) need(name string) bool {
	has := slices.Contains(u.target.Capabilities, name)
	if has && !slices.Contains(u.needs, name) {
		u.needs = append(u.needs, name)
	}
	return has
}

// knownExtensions need nothing of a device beyond the capability that each has here, if any, and those that they bring.
var knownExtensions = map[string]string{
	"SPV_KHR_storage_buffer_storage_class": "", "SPV_KHR_8bit_storage": "", "SPV_KHR_16bit_storage": "", "SPV_KHR_float_controls": "",
	"SPV_KHR_no_integer_wrap_decoration": "", "SPV_KHR_variable_pointers": "", "SPV_EXT_shader_atomic_float_add": "",
	"SPV_EXT_shader_atomic_float_min_max": "",
	"SPV_KHR_vulkan_memory_model":         "VulkanMemoryModel",
	addressExtension:                      "PhysicalStorageBufferAddresses",
	"SPV_EXT_descriptor_indexing":         "RuntimeDescriptorArray",
	"SPV_KHR_integer_dot_product":         "DotProduct",
	"SPV_KHR_subgroup_rotate":             "GroupNonUniformRotateKHR",
	"SPV_KHR_expect_assume":               "ExpectAssumeKHR",
	"SPV_KHR_maximal_reconvergence":       "MaximallyReconvergesKHR",
	"SPV_KHR_float_controls2":             "FloatControls2",
}

// addressExtension takes the place of its forerunner, which is among the stripped ones.
const addressExtension = "SPV_KHR_physical_storage_buffer"

// strippedExtensions only describe the program, and are removed before it runs.
var strippedExtensions = []string{
	"SPV_KHR_non_semantic_info", "SPV_KHR_relaxed_extended_instruction", "SPV_GOOGLE_decorate_string",
	"SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type", "SPV_EXT_physical_storage_buffer",
}

func (u *usage) checkExtension(in *spvbin.Inst) error {
	name := in.Text(in.Operands[0])
	switch capability, known := knownExtensions[name]; {
	case slices.Contains(strippedExtensions, name):
	case !known:
		return in.Errorf("spvgen does not run shaders with the extension %s", name)
	case capability != "" && !u.need(capability):
		return in.Errorf("the extension %s is not available on %s", name, u.target.Name)
	}
	return nil
}

func (u *usage) checkMode(in *spvbin.Inst) error {
	t, mode := u.target, spec.ExecutionMode(in.Args[1])
	name, has := mode.String(), false
	switch mode {
	case spec.ExecutionModeLocalSize, spec.ExecutionModeLocalSizeId, spec.ExecutionModeFPFastMathDefault:
		return nil
	case spec.ExecutionModeMaximallyReconvergesKHR:
	case spec.ExecutionModeSignedZeroInfNanPreserve, spec.ExecutionModeDenormPreserve, spec.ExecutionModeDenormFlushToZero,
		spec.ExecutionModeRoundingModeRTE, spec.ExecutionModeRoundingModeRTZ:
		name += fmt.Sprint(in.Args[2])
		has = map[string]bool{
			"SignedZeroInfNanPreserve16": t.SignedZeroInfNanPreserve16, "SignedZeroInfNanPreserve32": t.SignedZeroInfNanPreserve32,
			"SignedZeroInfNanPreserve64": t.SignedZeroInfNanPreserve64, "DenormPreserve32": t.DenormPreserve32,
		}[name]
	default:
		return in.Errorf("spvgen does not run compute shaders with the mode %v", mode)
	}
	if !has && !u.need(name) {
		return in.Errorf("the mode %s is not available on %s", name, t.Name)
	}
	return nil
}
