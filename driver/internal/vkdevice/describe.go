package vkdevice

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/target"
)

// describe tells the compiler about the device. Faults and costs cannot be queried, so this is the
// one place where a device is known by its maker.
func (d *physicalDevice) describe(name string) *target.Target {
	t := &target.Target{Name: name, Features: d.describeFeatures(), Limits: d.describeLimits()}
	t.RobustAtomics, t.ExactDivision, t.ExactFma = !d.isSwiftShader(), d.isSwiftShader() || d.isLavapipe(), d.fusesFma()
	if t.MinSubgroupSize < t.MaxSubgroupSize {
		t.MaxWorkgroupInvocations = min(t.MaxWorkgroupInvocations, t.SubgroupSize*int(d.subgroupSizes.MaxComputeWorkgroupSubgroups))
	}
	switch {
	case d.isSwiftShader():
		t.Costs = target.SwiftShader().Costs
	case d.isLavapipe():
		t.Costs, t.ExpKeepsNaN = target.Lavapipe().Costs, true
		// Mesa 22 cuts loops short and Mesa 26 does not. Those between have not been tried.
		if mesaVersion(vk.String(d.driver.DriverInfo[:])) < 26 {
			t.Faults = target.Lavapipe().Faults
			// There, 64-bit stores gain up to a third on Zen 3 and Zen 5, and lose as much on a Xeon with AVX-512.
			t.PackedStores = !cpu.X86.HasAVX512F || isAMD()
		} else {
			t.FusedMultiplyAdd, t.ExactFma = true, true
			t.Prices.Load, t.Prices.VectorLoad, t.Prices.TexelLoad = 30, 110, 33
			t.Prices.Store, t.Prices.VectorStore, t.Prices.PackedStore = 33, 120, 116
			t.Prices.Carry, t.Prices.Turn, t.Prices.Trip = 1.5, 50, 40
		}
	case d.isCPU():
		t.Costs = target.Costs{CPU: true, TexelReads: target.TexelNone}
	default:
		t.Costs = d.gpuCosts()
	}
	if t.Prices.Groups > 0 && t.CPU {
		t.Prices.Groups = runtime.NumCPU()
	}
	return t
}

// gpuCosts takes the GPUs of phones, and of unknown makers, to have as few registers as Intel's.
func (d *physicalDevice) gpuCosts() target.Costs {
	like := map[uint32]string{vendorNVIDIA: "nvidia", vendorAMD: "amd", vendorApple: "apple"}[d.properties.VendorID]
	preset, _ := target.Load(cmp.Or(like, "intel")) // a preset always loads
	// Before Xe2, whose least subgroup has 16 lanes, Intel's driver emulates matrices or spills round them.
	preset.SlowMatrices = d.properties.VendorID == vendorIntel && d.subgroupSizes.MinSubgroupSize < 16
	return preset.Costs
}

// fusesFma reports whether a GPU's compiler is known to keep an Fma whole.
func (d *physicalDevice) fusesFma() bool {
	switch d.properties.VendorID {
	case vendorNVIDIA, vendorIntel, vendorApple:
		return true
	case vendorAMD: // from RDNA2 on, which this extension tells
		return lists(d.offered, "VK_KHR_fragment_shading_rate")
	}
	return false
}

var isAMD = sync.OnceValue(func() bool {
	text, _ := os.ReadFile("/proc/cpuinfo")
	return bytes.Contains(text, []byte("AuthenticAMD"))
})

// mesaVersion returns the major version in a text like "Mesa 22.3.6 (LLVM 15.0.6)", or 0.
func mesaVersion(driverInfo string) int {
	var major int
	if _, err := fmt.Sscanf(driverInfo, "Mesa %d", &major); err != nil {
		return 0
	}
	return major
}

func (d *physicalDevice) describeFeatures() target.Features {
	const oneModeForAll = 2 // VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE
	core := &d.features.Features
	// Kernels use subgroup operations on any type that the target has.
	extraTypes := d.float16Int8.ShaderInt8|d.float16Int8.ShaderFloat16|core.ShaderInt16|core.ShaderInt64 != 0
	anyType := !extraTypes || d.subgroupTypes.ShaderSubgroupExtendedTypes != 0
	subgroup := func(bit uint32) bool {
		return (anyType || bit == vk.SubgroupFeatureBasicBit) &&
			d.subgroup.SupportedStages&vk.ShaderStageComputeBit != 0 && d.subgroup.SupportedOperations&bit != 0
	}
	f := target.Features{
		Int8:      d.float16Int8.ShaderInt8 != 0,
		Int16:     core.ShaderInt16 != 0,
		Int64:     core.ShaderInt64 != 0,
		Float16:   d.float16Int8.ShaderFloat16 != 0,
		Float64:   core.ShaderFloat64 != 0,
		Storage8:  d.storage8.StorageBuffer8BitAccess != 0,
		Storage16: d.storage16.StorageBuffer16BitAccess != 0,

		AtomicInt64:         d.atomicInt64.ShaderBufferInt64Atomics != 0,
		AtomicFloat32Add:    d.atomicFloat.ShaderBufferFloat32AtomicAdd != 0,
		AtomicFloat32MinMax: d.atomicFloat2.ShaderBufferFloat32AtomicMinMax != 0,

		IntegerDot: d.foreign.dotProduct.ShaderIntegerDotProduct != 0 && d.dotProducts.IntegerDotProduct4x8BitPackedSignedAccelerated != 0,

		SubgroupBasic:           subgroup(vk.SubgroupFeatureBasicBit),
		SubgroupVote:            subgroup(vk.SubgroupFeatureVoteBit),
		SubgroupArithmetic:      subgroup(vk.SubgroupFeatureArithmeticBit),
		SubgroupBallot:          subgroup(vk.SubgroupFeatureBallotBit),
		SubgroupShuffle:         subgroup(vk.SubgroupFeatureShuffleBit),
		SubgroupShuffleRelative: subgroup(vk.SubgroupFeatureShuffleRelativeBit),
		SubgroupClustered:       subgroup(vk.SubgroupFeatureClusteredBit),
		SubgroupQuad:            subgroup(vk.SubgroupFeatureQuadBit),

		SignedZeroInfNanPreserve16: d.floatControls.ShaderSignedZeroInfNanPreserveFloat16 != 0,
		SignedZeroInfNanPreserve32: d.floatControls.ShaderSignedZeroInfNanPreserveFloat32 != 0,
		SignedZeroInfNanPreserve64: d.floatControls.ShaderSignedZeroInfNanPreserveFloat64 != 0,
		DenormPreserve16:           d.floatControls.ShaderDenormPreserveFloat16 != 0 && d.floatControls.DenormBehaviorIndependence != oneModeForAll,
		DenormPreserve32:           d.floatControls.ShaderDenormPreserveFloat32 != 0,
		RoundingModeRTE16:          d.floatControls.ShaderRoundingModeRTEFloat16 != 0 && d.floatControls.RoundingModeIndependence != oneModeForAll,

		Matrices:     d.describeMatrices(),
		Capabilities: d.describeCapabilities(),
	}
	f.SubgroupSize, f.MinSubgroupSize, f.MaxSubgroupSize = d.describeSubgroups()
	return f
}

func (d *physicalDevice) describeLimits() target.Limits {
	l := &d.properties.Limits
	axes := func(v [3]uint32) [3]int { return [3]int{int(v[0]), int(v[1]), int(v[2])} }
	return target.Limits{
		MaxWorkgroupSize:        axes(l.MaxComputeWorkGroupSize),
		MaxWorkgroupInvocations: int(l.MaxComputeWorkGroupInvocations),
		MaxWorkgroupCount:       axes(l.MaxComputeWorkGroupCount),
		MaxSharedBytes:          int(l.MaxComputeSharedMemorySize),
		MaxPushConstantBytes:    int(l.MaxPushConstantsSize),
		MaxStorageBuffers:       int(min(l.MaxPerStageDescriptorStorageBuffers, l.MaxDescriptorSetStorageBuffers)),
		MaxUniformTexelBuffers:  int(min(l.MaxPerStageDescriptorSampledImages, l.MaxDescriptorSetSampledImages)),
		MaxStorageTexelBuffers:  int(min(l.MaxPerStageDescriptorStorageImages, l.MaxDescriptorSetStorageImages)),
		MaxBindingBytes:         int64(l.MaxStorageBufferRange),
		MaxTexelElements:        int64(l.MaxTexelBufferElements),
		OffsetAlignment:         int(max(l.MinStorageBufferOffsetAlignment, l.MinTexelBufferOffsetAlignment)),
	}
}
