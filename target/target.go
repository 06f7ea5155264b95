// Package target describes devices to the compiler: what they can do, what they get wrong, and what
// is cheap on them. Passes read these properties, never a device's name.
package target

// Target describes a device, or a class of devices. It is plain data.
type Target struct {
	Name     string `json:"name"`
	API      API    `json:"api,omitempty"`
	Features `json:"features"`
	Limits   `json:"limits"`
	Faults   `json:"faults"`
	Costs    `json:"costs"`
}

// API is the interface that a device is driven through.
type API string

// The APIs. A program for OpenGL also runs on Vulkan, but not the other way round.
const (
	APIVulkan API = ""
	APIOpenGL API = "opengl"
	// APIWebGPU is SPIR-V that naga can translate to WGSL. It also runs on Vulkan.
	APIWebGPU API = "webgpu"
)

// Features are the optional abilities of a device.
type Features struct {
	Int8    bool `json:"int8"`
	Int16   bool `json:"int16"`
	Int64   bool `json:"int64"`
	Float16 bool `json:"float16"`
	Float64 bool `json:"float64"`

	// Storage8 and Storage16 allow narrow elements in storage buffers.
	Storage8  bool `json:"storage8"`
	Storage16 bool `json:"storage16"`

	// Atomics on storage buffers, beyond those on 32-bit integers.
	AtomicInt64         bool `json:"atomic_int64"`
	AtomicFloat32Add    bool `json:"atomic_float32_add"`
	AtomicFloat32MinMax bool `json:"atomic_float32_min_max"`

	// IntegerDot is set where one fast instruction sums the products of the bytes of two words.
	IntegerDot bool `json:"integer_dot,omitempty"`

	// SubgroupSize is the one that kernels are compiled for. It is 0 where none can be counted on.
	SubgroupSize int `json:"subgroup_size"`
	// MinSubgroupSize and MaxSubgroupSize are set where the driver would choose a size itself. A pipeline must then ask for
	// one between them. If they are equal, it does so by asking for full subgroups.
	MinSubgroupSize int `json:"min_subgroup_size,omitempty"`
	MaxSubgroupSize int `json:"max_subgroup_size,omitempty"`

	SubgroupBasic           bool `json:"subgroup_basic"`
	SubgroupVote            bool `json:"subgroup_vote"`
	SubgroupArithmetic      bool `json:"subgroup_arithmetic"`
	SubgroupBallot          bool `json:"subgroup_ballot"`
	SubgroupShuffle         bool `json:"subgroup_shuffle"`
	SubgroupShuffleRelative bool `json:"subgroup_shuffle_relative"`
	SubgroupClustered       bool `json:"subgroup_clustered"`
	SubgroupQuad            bool `json:"subgroup_quad"`

	// The execution modes of SPV_KHR_float_controls, by the width of the float.
	SignedZeroInfNanPreserve16 bool `json:"signed_zero_inf_nan_preserve16"`
	SignedZeroInfNanPreserve32 bool `json:"signed_zero_inf_nan_preserve32"`
	SignedZeroInfNanPreserve64 bool `json:"signed_zero_inf_nan_preserve64"`
	DenormPreserve16           bool `json:"denorm_preserve16,omitempty"`
	DenormPreserve32           bool `json:"denorm_preserve32"`
	RoundingModeRTE16          bool `json:"rounding_mode_rte16,omitempty"`

	// ExpKeepsNaN is set where the built-in Exp2 is known to give NaN for NaN, which Vulkan does not promise.
	ExpKeepsNaN bool `json:"exp_keeps_nan"`

	// ExactDivision is set where FDiv and Sqrt are known to round correctly, and ExactFma where Fma is known to round once.
	// Vulkan promises neither.
	ExactDivision bool `json:"exact_division,omitempty"`
	ExactFma      bool `json:"exact_fma,omitempty"`

	// RobustAtomics is set where the driver keeps a stray atomic inside its buffer, as it does a load or a store.
	RobustAtomics bool `json:"robust_atomics,omitempty"`
	// Sanitized is set where the device reports stray accesses, so no guard should hide them.
	Sanitized bool `json:"sanitized,omitempty"`

	// Matrices are the cooperative matrix products of subgroup scope.
	Matrices []MatrixShape `json:"matrices,omitempty"`

	// Capabilities are the further ones of SPIR-V that shaders from other compilers may use. The compiler needs none.
	Capabilities []string `json:"capabilities,omitempty"`
}

// Limits are the sizes that a program must stay within.
type Limits struct {
	MaxWorkgroupSize        [3]int `json:"max_workgroup_size"`
	MaxWorkgroupInvocations int    `json:"max_workgroup_invocations"`
	MaxWorkgroupCount       [3]int `json:"max_workgroup_count"`
	MaxSharedBytes          int    `json:"max_shared_bytes"`
	MaxPushConstantBytes    int    `json:"max_push_constant_bytes"`

	// The bindings of each kind that one kernel may have.
	MaxStorageBuffers      int `json:"max_storage_buffers"`
	MaxUniformTexelBuffers int `json:"max_uniform_texel_buffers"`
	MaxStorageTexelBuffers int `json:"max_storage_texel_buffers"`

	// MaxBindingBytes bounds the range of a storage buffer, and MaxTexelElements that of a texel view.
	MaxBindingBytes  int64 `json:"max_binding_bytes"`
	MaxTexelElements int64 `json:"max_texel_elements"`

	// OffsetAlignment divides the offset of a binding of any kind. It is a power of two.
	OffsetAlignment int `json:"offset_alignment"`
}

// Faults are the known defects that the compiler must work round.
type Faults struct {
	// LoopBudget is the number of loop iterations, summed over all loops, after which the device
	// silently ends the loops of a subgroup. It is 0 where there is no such limit.
	LoopBudget int `json:"loop_budget"`
}

// Costs say which of several correct ways is the fast one.
type Costs struct {
	// CPU is set where the invocations of a subgroup are the SIMD lanes of a processor core.
	CPU bool `json:"cpu"`
	// Abreast is set where the lanes load or store neighbouring elements in one instruction, so that no lane needs wide accesses of its own.
	Abreast bool `json:"abreast,omitempty"`
	// TexelReads names the texel view that reads faster than a storage buffer.
	TexelReads TexelView `json:"texel_reads"`
	// FusedMultiplyAdd is set where a multiply and an add take one instruction.
	FusedMultiplyAdd bool `json:"fused_multiply_add"`
	// PackedStores is set where a 64-bit store is cheaper than two 32-bit stores.
	PackedStores bool `json:"packed_stores"`
	// QuadSwaps is set where quad swaps are cheaper than shuffles.
	QuadSwaps bool `json:"quad_swaps"`
	// SlowMatrices is set where cooperative matrices are slower than plain arithmetic, so that no schedule uses them.
	SlowMatrices bool `json:"slow_matrices,omitempty"`
	// Prices rank the schedules of a kernel. If they are all zero, those of the portable target are used.
	Prices Prices `json:"prices"`
}

// Prices are the times that a subgroup takes for things, with one multiply-add as the unit.
type Prices struct {
	// Loads of one 32-bit element, of four, and of four through a texel view.
	Load       float64 `json:"load"`
	VectorLoad float64 `json:"vector_load"`
	TexelLoad  float64 `json:"texel_load"`
	// Stores of one element, of four, and of eight where stores are packed.
	Store       float64 `json:"store"`
	VectorStore float64 `json:"vector_store"`
	PackedStore float64 `json:"packed_store"`
	// Gather is for a load or a store whose lanes are at no constant distances, where they are abreast. VectorLoad and VectorStore are then for lanes far apart.
	Gather float64 `json:"gather,omitempty"`
	// Line is for each 64 bytes of memory that an access touches.
	Line float64 `json:"line"`
	// Jump is for each move to another page of a large buffer that is read once. Where lanes are abreast, it is for each line from beyond the core's own caches.
	Jump float64 `json:"jump"`
	// Turn is for each load from such a buffer that does not follow the last at an even step. It is set where the driver
	// makes all loads through one function, so that the processor can read ahead in only one row at a time.
	Turn    float64 `json:"turn,omitempty"`
	Shuffle float64 `json:"shuffle"`
	Select  float64 `json:"select"`
	// Shift is for a shift to the right, where that costs more than other arithmetic.
	Shift float64 `json:"shift,omitempty"`
	// Function is for a math function such as exp.
	Function float64 `json:"function"`
	// Carry is for each value that a loop carries through a trip, Trip for the trip itself, and Group for starting a workgroup.
	Carry float64 `json:"carry"`
	Trip  float64 `json:"trip"`
	Group float64 `json:"group"`

	// LoadCode is how many instructions the driver makes of each element of a storage load. A store takes twice that.
	LoadCode float64 `json:"load_code"`

	// Sums is how many running sums stay in the registers of the processor itself, where a driver keeps any there.
	Sums int `json:"sums,omitempty"`
	// Registers is how many values an invocation can keep at hand, and Groups how many workgroups run at once.
	Registers int `json:"registers"`
	Groups    int `json:"groups"`
}

// TexelView is a way to read a buffer as rgba32f texels.
type TexelView string

// The texel views.
const (
	TexelNone    TexelView = "none"
	TexelUniform TexelView = "uniform"
	TexelStorage TexelView = "storage"
)
