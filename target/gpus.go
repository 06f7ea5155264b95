package target

// These targets have not been tried on a GPU. The figures of amd and intel are what Mesa's drivers report, less
// what only some of the devices have. Those of nvidia and apple are published ones.

// nvidia describes Turing and later, with the largest cooperative matrices that they report for each type.
func nvidia() *Target {
	t := vendorGPU("nvidia", 32)
	t.IntegerDot = true
	t.Matrices = []MatrixShape{
		{16, 16, 16, "f16", "f16"},
		{16, 16, 16, "f16", "f32"},
		{16, 16, 32, "si8", "i32"},
		{16, 16, 32, "ui8", "i32"},
	}
	t.MaxWorkgroupCount[0], t.MaxSharedBytes, t.MaxPushConstantBytes = 1<<31-1, 48<<10, 256
	return t
}

// amd describes RDNA 3 and later, with subgroups of 32.
func amd() *Target {
	t := vendorGPU("amd", 32)
	t.MinSubgroupSize, t.MaxSubgroupSize = 32, 64
	t.DenormPreserve16, t.RoundingModeRTE16 = true, true
	t.IntegerDot, t.AtomicFloat32MinMax = true, true
	t.Matrices = []MatrixShape{
		{16, 16, 16, "f16", "f16"},
		{16, 16, 16, "f16", "f32"},
		{16, 16, 16, "si8", "i32"},
		{16, 16, 16, "ui8", "i32"},
	}
	return t
}

// intel describes Tiger Lake, Arc and later, with subgroups of 16. They have no shape of cooperative matrix in common.
func intel() *Target {
	t := vendorGPU("intel", 16)
	t.MinSubgroupSize, t.MaxSubgroupSize = 16, 32
	t.DenormPreserve16 = true
	t.IntegerDot, t.AtomicFloat32MinMax = true, true
	t.Float64, t.SignedZeroInfNanPreserve64, t.AtomicFloat32Add = false, false, false
	t.MaxBindingBytes = 2 << 30
	// A subgroup has 4 KiB of registers, which is 64 for each invocation, addresses included.
	t.Prices.Registers = 52
	return t
}

// apple describes the M1 and later, under MoltenVK.
func apple() *Target {
	t := vendorGPU("apple", 32)
	t.MinSubgroupSize, t.MaxSubgroupSize = 32, 32
	t.Float64, t.SignedZeroInfNanPreserve64, t.AtomicInt64, t.RobustAtomics = false, false, false, false
	t.SubgroupClustered, t.Capabilities = false, nil
	t.MaxSharedBytes, t.MaxBindingBytes = 32<<10, 2<<30
	t.MaxStorageBuffers, t.MaxUniformTexelBuffers, t.MaxStorageTexelBuffers = 29, 16, 8
	t.MaxTexelElements = 64 << 20
	return t
}

func vendorGPU(name string, subgroupSize int) *Target {
	features := withAllTypes(commonFeatures(subgroupSize))
	features.SubgroupClustered, features.RobustAtomics, features.ExactFma = true, true, true
	features.Capabilities = capabilities(commonCapabilities + indexingCapabilities + mesaCapabilities)
	return &Target{
		Name:     name,
		Features: features,
		Limits: Limits{
			MaxWorkgroupSize:        [3]int{1024, 1024, 64},
			MaxWorkgroupInvocations: 1024,
			MaxWorkgroupCount:       [3]int{65535, 65535, 65535},
			MaxSharedBytes:          64 << 10,
			MaxPushConstantBytes:    128,
			MaxStorageBuffers:       1 << 20,
			MaxUniformTexelBuffers:  1 << 20,
			MaxStorageTexelBuffers:  1 << 20,
			MaxBindingBytes:         1<<32 - 1,
			MaxTexelElements:        128 << 20,
			OffsetAlignment:         16,
		},
		Costs: Costs{TexelReads: TexelNone, FusedMultiplyAdd: true, Prices: gpuPrices},
	}
}
