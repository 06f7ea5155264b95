package target

// Portable returns the target "vulkan1.1": no optional feature, the limits that Vulkan guarantees,
// and the faults of every known device.
func Portable() *Target {
	return &Target{
		Name: "vulkan1.1",
		Limits: Limits{
			MaxWorkgroupSize:        [3]int{128, 128, 64},
			MaxWorkgroupInvocations: 128,
			MaxWorkgroupCount:       [3]int{65535, 65535, 65535},
			MaxSharedBytes:          16 << 10,
			MaxPushConstantBytes:    128,
			MaxStorageBuffers:       4,
			MaxUniformTexelBuffers:  16,
			MaxStorageTexelBuffers:  4,
			MaxBindingBytes:         128 << 20,
			MaxTexelElements:        65536,
			OffsetAlignment:         256,
		},
		Faults: Faults{LoopBudget: 65535},
		Costs:  Costs{TexelReads: TexelNone, Prices: gpuPrices},
	}
}

// OpenGL returns the target "opengl": SPIR-V 1.0 with no optional feature, no push constants and no
// texel views. Its limits are those that OpenGL 4.5 guarantees, but for Mesa's 16 storage buffers.
func OpenGL() *Target {
	t := Portable()
	t.Name, t.API = "opengl", APIOpenGL
	t.Limits = Limits{
		MaxWorkgroupSize:        [3]int{1024, 1024, 64},
		MaxWorkgroupInvocations: 1024,
		MaxWorkgroupCount:       [3]int{65535, 65535, 65535},
		MaxSharedBytes:          32 << 10,
		MaxStorageBuffers:       16,
		MaxBindingBytes:         128 << 20,
		OffsetAlignment:         256,
	}
	return t
}

// webGPU returns the target "webgpu": no optional feature, no push constants, and the default limits of WebGPU.
func webGPU() *Target {
	t := Portable()
	t.Name, t.API, t.Faults = "webgpu", APIWebGPU, Faults{}
	t.Limits = Limits{
		MaxWorkgroupSize:        [3]int{256, 256, 64},
		MaxWorkgroupInvocations: 256,
		MaxWorkgroupCount:       [3]int{65535, 65535, 65535},
		MaxSharedBytes:          16 << 10,
		MaxStorageBuffers:       8,
		MaxBindingBytes:         128 << 20,
		OffsetAlignment:         256,
	}
	return t
}

// SwiftShader returns the target "swiftshader".
func SwiftShader() *Target {
	features := commonFeatures(4)
	features.ExactDivision = true
	features.Capabilities = capabilities(commonCapabilities + indexingCapabilities)
	return &Target{
		Name:     "swiftshader",
		Features: features,
		Limits: Limits{
			MaxWorkgroupSize:        [3]int{256, 256, 64},
			MaxWorkgroupInvocations: 256,
			MaxWorkgroupCount:       [3]int{65535, 65535, 65535},
			MaxSharedBytes:          32 << 10,
			MaxPushConstantBytes:    128,
			MaxStorageBuffers:       30,
			MaxUniformTexelBuffers:  200,
			MaxStorageTexelBuffers:  16,
			MaxBindingBytes:         1 << 30,
			MaxTexelElements:        65536,
			OffsetAlignment:         256,
		},
		Costs: Costs{CPU: true, TexelReads: TexelUniform, QuadSwaps: true, Prices: Prices{
			Load: 42, VectorLoad: 115, TexelLoad: 80, Store: 27, VectorStore: 110,
			Line: 4, Jump: 400, Shuffle: 2, Select: 9, Shift: 12, Function: 70, Carry: 2.5, Trip: 30, Group: 6000, LoadCode: 8, Registers: 800, Groups: 4,
		}},
	}
}

// Lavapipe returns the target "lavapipe", which suits Mesa 22 and later.
func Lavapipe() *Target {
	features := withAllTypes(commonFeatures(8))
	features.AtomicFloat32MinMax, features.ExpKeepsNaN, features.RobustAtomics, features.ExactDivision = true, true, true, true
	features.Capabilities = capabilities(commonCapabilities + mesaCapabilities)
	return &Target{
		Name:     "lavapipe",
		Features: features,
		Limits: Limits{
			MaxWorkgroupSize:        [3]int{1024, 1024, 1024},
			MaxWorkgroupInvocations: 1024,
			MaxWorkgroupCount:       [3]int{65535, 65535, 65535},
			MaxSharedBytes:          32 << 10,
			MaxPushConstantBytes:    128,
			MaxStorageBuffers:       32,
			MaxUniformTexelBuffers:  128,
			MaxStorageTexelBuffers:  16,
			MaxBindingBytes:         128 << 20,
			MaxTexelElements:        128 << 20,
			OffsetAlignment:         16,
		},
		Faults: Faults{LoopBudget: 65535},
		Costs: Costs{CPU: true, TexelReads: TexelStorage, PackedStores: true, Prices: Prices{
			Load: 170, VectorLoad: 620, TexelLoad: 32, Store: 80, VectorStore: 130, PackedStore: 140,
			Line: 4, Jump: 600, Shuffle: 1.5, Select: 1.25, Function: 20, Carry: 2, Trip: 20, Group: 800, LoadCode: 24, Sums: 16, Registers: 1150, Groups: 4,
		}},
	}
}

// gpuPrices are estimates from how GPUs are built. They have not been measured.
var gpuPrices = Prices{
	Load: 4, VectorLoad: 6, Store: 4, VectorStore: 6,
	Line: 2, Shuffle: 2, Select: 1, Function: 8, Trip: 3, Group: 20, LoadCode: 4, Registers: 96, Groups: 256,
}

// commonFeatures returns what every preset but the portable one has.
func commonFeatures(subgroupSize int) Features {
	return Features{
		SubgroupSize:               subgroupSize,
		SubgroupBasic:              true,
		SubgroupVote:               true,
		SubgroupArithmetic:         true,
		SubgroupBallot:             true,
		SubgroupShuffle:            true,
		SubgroupShuffleRelative:    true,
		SubgroupQuad:               true,
		SignedZeroInfNanPreserve32: true,
	}
}

func withAllTypes(f Features) Features {
	f.Int8, f.Int16, f.Int64 = true, true, true
	f.Float16, f.Float64 = true, true
	f.Storage8, f.Storage16 = true, true
	f.AtomicInt64, f.AtomicFloat32Add = true, true
	f.SignedZeroInfNanPreserve16, f.SignedZeroInfNanPreserve64 = true, true
	return f
}

// Presets returns the built-in targets, the portable one first.
func Presets() []*Target {
	return []*Target{Portable(), SwiftShader(), Lavapipe(), OpenGL(), nvidia(), webGPU(), amd(), intel(), apple()}
}
