package shader

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// A valid module may still break Vulkan's own rules or ask for what a device lacks, and a driver
// may then kill the process. So a shader runs only if all that it uses is known to be allowed.

// maxPrivateBytes bounds the variables of one invocation, which software devices keep on the stack.
const maxPrivateBytes = 1 << 16

func offers(t *target.Target, c spec.Capability) bool {
	switch c {
	case spec.CapabilityShader, spec.CapabilityMatrix, spec.CapabilitySampledBuffer, spec.CapabilityImageBuffer,
		spec.CapabilityImageQuery, spec.CapabilitySampled1D, spec.CapabilityImage1D, spec.CapabilityDerivativeControl,
		spec.CapabilityStorageImageExtendedFormats, spec.CapabilityInputAttachment:
		return true
	}
	return map[spec.Capability]bool{
		spec.CapabilityInt8:                               t.Int8,
		spec.CapabilityInt16:                              t.Int16,
		spec.CapabilityInt64:                              t.Int64,
		spec.CapabilityFloat16:                            t.Float16,
		spec.CapabilityFloat64:                            t.Float64,
		spec.CapabilityStorageBuffer8BitAccess:            t.Storage8,
		spec.CapabilityUniformAndStorageBuffer8BitAccess:  t.Storage8,
		spec.CapabilityStorageBuffer16BitAccess:           t.Storage16,
		spec.CapabilityUniformAndStorageBuffer16BitAccess: t.Storage16,
		spec.CapabilityInt64Atomics:                       t.AtomicInt64,
		spec.CapabilityAtomicFloat32AddEXT:                t.AtomicFloat32Add,
		spec.CapabilityAtomicFloat32MinMaxEXT:             t.AtomicFloat32MinMax,
		spec.CapabilityGroupNonUniform:                    t.SubgroupBasic,
		spec.CapabilityGroupNonUniformVote:                t.SubgroupVote,
		spec.CapabilityGroupNonUniformArithmetic:          t.SubgroupArithmetic,
		spec.CapabilityGroupNonUniformBallot:              t.SubgroupBallot,
		spec.CapabilityGroupNonUniformShuffle:             t.SubgroupShuffle,
		spec.CapabilityGroupNonUniformShuffleRelative:     t.SubgroupShuffleRelative,
		spec.CapabilityGroupNonUniformClustered:           t.SubgroupClustered,
		spec.CapabilityGroupNonUniformQuad:                t.SubgroupQuad,
		spec.CapabilitySignedZeroInfNanPreserve:           t.SignedZeroInfNanPreserve32,
		spec.CapabilityDenormPreserve:                     t.DenormPreserve32,
	}[c]
}

// knownExtensions need nothing of a device beyond the capabilities that they bring.
var knownExtensions = []string{
	"SPV_KHR_storage_buffer_storage_class", "SPV_KHR_8bit_storage", "SPV_KHR_16bit_storage", "SPV_KHR_float_controls",
	"SPV_KHR_no_integer_wrap_decoration", "SPV_KHR_variable_pointers", "SPV_EXT_shader_atomic_float_add",
	"SPV_EXT_shader_atomic_float_min_max",
}

// strippedExtensions only describe the program, and are removed before it runs.
var strippedExtensions = []string{
	"SPV_KHR_non_semantic_info", "SPV_KHR_relaxed_extended_instruction", "SPV_GOOGLE_decorate_string",
	"SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type",
}

// usage is what one entry point reaches.
type usage struct {
	*module
	target       *target.Target
	variables    map[*spvbin.Inst]bool
	functions    map[uint32]*spvbin.Func
	entered      map[*spvbin.Func]bool // false once left
	laidOut      map[*spvbin.Inst]bool
	sharedBytes  int64
	privateBytes int64
}

// checkEntry returns what an entry point uses, if the target can run it.
func (m *module) checkEntry(entry *spvbin.Inst, t *target.Target) (*usage, error) {
	u := &usage{
		module: m, target: t, variables: map[*spvbin.Inst]bool{}, functions: map[uint32]*spvbin.Func{},
		entered: map[*spvbin.Func]bool{}, laidOut: map[*spvbin.Inst]bool{},
	}
	for _, f := range m.Funcs {
		u.functions[f.Def.Result] = f
	}
	// A missing capability is the cause of most other faults, and comes first in the module.
	for i := range m.Insts {
		if in := &m.Insts[i]; in.Block == nil {
			if err := u.checkDeclaration(in, entry); err != nil {
				return nil, err
			}
		}
	}
	main := u.functions[entry.Args[1]]
	if len(main.Params) > 0 || m.Def(main.Def.Type).Op != spec.OpTypeVoid {
		return nil, main.Def.Errorf("an entry point can have neither parameters nor a result")
	}
	for _, o := range entry.Operands[3:] {
		if err := u.useVariable(m.Def(entry.Word(o))); err != nil {
			return nil, err
		}
	}
	if err := u.enter(main); err != nil {
		return nil, err
	}
	return u, m.fault
}

func (u *usage) checkDeclaration(in, entry *spvbin.Inst) error {
	switch in.Op {
	case spec.OpCapability:
		if c := spec.Capability(in.Args[0]); !offers(u.target, c) {
			return in.Errorf("the capability %v is not available on %s", c, u.target.Name)
		}
	case spec.OpExtension:
		if name := in.Text(in.Operands[0]); !slices.Contains(knownExtensions, name) && !slices.Contains(strippedExtensions, name) {
			return in.Errorf("the extension %s is not available on %s", name, u.target.Name)
		}
	case spec.OpExtInstImport:
		if name := in.Text(in.Operands[0]); name != "GLSL.std.450" && !spvbin.IsDebugSet(name) {
			return in.Errorf("the instruction set %q is not available on %s", name, u.target.Name)
		}
	case spec.OpMemoryModel:
		if spec.AddressingModel(in.Args[0]) != spec.AddressingModelLogical || !u.Has(spec.CapabilityShader) ||
			spec.MemoryModel(in.Args[1]) > spec.MemoryModelGLSL450 {
			return in.Errorf("only shaders with Logical addressing and the GLSL450 memory model can run")
		}
	case spec.OpExecutionMode, spec.OpExecutionModeId:
		if in.Args[0] == entry.Args[1] && !u.allowsMode(in) {
			return in.Errorf("the mode %v is not available to a compute shader on %s", spec.ExecutionMode(in.Args[1]), u.target.Name)
		}
	case spec.OpTypeArray:
		if n := u.length(in); n < 1 || n >= 1<<31 {
			return in.Errorf("the length %d is not between 1 and 2^31", n)
		}
	case spec.OpTypeInt, spec.OpTypeFloat:
		return u.checkScalarType(in)
	case spec.OpSpecConstantOp:
		if _, ok := u.values[in.Result]; !ok && u.width(in.Result) != 0 && isDivision(spec.Op(in.Args[0])) {
			return in.Errorf("divides by zero")
		}
	}
	return u.checkEnumerants(in)
}

func isDivision(op spec.Op) bool {
	return slices.Contains([]spec.Op{spec.OpUDiv, spec.OpSDiv, spec.OpUMod, spec.OpSRem, spec.OpSMod}, op)
}

func (u *usage) checkScalarType(in *spvbin.Inst) error {
	width := in.Args[0]
	narrow := u.Has(spec.CapabilityStorageBuffer16BitAccess) || u.Has(spec.CapabilityFloat16) && in.Op == spec.OpTypeFloat ||
		u.Has(spec.CapabilityInt16) && in.Op == spec.OpTypeInt
	if width == 16 && !narrow || !slices.Contains([]uint32{8, 16, 32, 64}, width) {
		return in.Errorf("the module declares no capability for %d bits", width)
	}
	return nil
}

// checkEnumerants refuses operands whose capability the module does not declare.
func (u *usage) checkEnumerants(in *spvbin.Inst) error {
	for _, o := range in.Operands {
		if !o.Kind.IsEnum() || o.Kind == spec.KindCapability || o.Kind == spec.KindBuiltIn {
			continue
		}
		list, _ := o.Kind.Split(nil, in.Word(o))
		for _, e := range list {
			if len(e.Capabilities) > 0 && !slices.ContainsFunc(e.Capabilities, u.Has) {
				return in.Errorf("%s needs the capability %v, which the module does not declare", e.Name, e.Capabilities[0])
			}
		}
	}
	return nil
}

func (u *usage) allowsMode(in *spvbin.Inst) bool {
	switch t := u.target; spec.ExecutionMode(in.Args[1]) {
	case spec.ExecutionModeLocalSize, spec.ExecutionModeLocalSizeId:
		return true
	case spec.ExecutionModeSignedZeroInfNanPreserve:
		return map[uint32]bool{16: t.SignedZeroInfNanPreserve16, 32: t.SignedZeroInfNanPreserve32, 64: t.SignedZeroInfNanPreserve64}[in.Args[2]]
	case spec.ExecutionModeDenormPreserve:
		return in.Args[2] == 32 && t.DenormPreserve32
	}
	return false
}

func (u *usage) enter(f *spvbin.Func) error {
	switch open, seen := u.entered[f]; {
	case open:
		return f.Def.Errorf("the function calls itself, which Vulkan forbids")
	case seen:
		return nil
	case len(f.Blocks) == 0:
		return f.Def.Errorf("the function has no body")
	}
	u.entered[f] = true
	for _, b := range f.Blocks {
		for i := range b.Insts {
			if err := u.checkInst(&b.Insts[i]); err != nil {
				return err
			}
		}
	}
	u.entered[f] = false
	return nil
}

func (u *usage) checkInst(in *spvbin.Inst) error {
	if u.IsDebug(in) {
		return nil
	}
	isImageOp := in.Grammar.Class == "Image" && !slices.Contains([]spec.Op{spec.OpImageRead, spec.OpImageWrite, spec.OpImageFetch,
		spec.OpImageQuerySize, spec.OpImage}, in.Op)
	interpolates := in.IsExt() && spec.GL(in.Args[1]) >= spec.GLInterpolateAtCentroid && spec.GL(in.Args[1]) <= spec.GLInterpolateAtOffset
	if !u.HasRules(in) || isImageOp || interpolates || in.Grammar.Class == "Derivative" {
		return in.Errorf("is not supported in a compute shader")
	}
	if in.Op == spec.OpVariable {
		return u.useVariable(in)
	}
	if problem := u.pointerProblem(in); problem != "" {
		return in.Errorf("%s", problem)
	}
	for _, o := range in.Operands {
		if !o.Kind.IsID() {
			continue
		}
		var err error
		switch def := u.Def(in.Word(o)); {
		case o.Kind != spec.KindIdRef:
			err = u.checkSynchronization(in, o)
		case def.Op == spec.OpVariable:
			err = u.useVariable(def)
		case def.Op == spec.OpFunction:
			err = u.enter(u.functions[def.Result])
		case u.IsDebug(def):
			err = in.Errorf("uses the result of a non-semantic instruction")
		}
		if err != nil {
			return err
		}
	}
	return u.checkEnumerants(in)
}

// pointerProblem applies the rules of logical addressing, under which every pointer is known to
// lead into one variable.
func (u *usage) pointerProblem(in *spvbin.Inst) string {
	if in.Type != 0 && u.Def(in.Type).Op == spec.OpTypePointer && !slices.Contains([]spec.Op{spec.OpAccessChain,
		spec.OpInBoundsAccessChain, spec.OpCopyObject, spec.OpFunctionParameter}, in.Op) {
		return "cannot make a pointer without variable pointers"
	}
	for id := range in.IDs() {
		if def := u.Def(id); def.IsValue() && u.Def(def.Type).Op == spec.OpTypePointer && def.Block == nil && def.Op != spec.OpVariable {
			return fmt.Sprintf("the pointer %%%d leads into no variable", id)
		}
	}
	if in.Op == spec.OpStore || in.Op == spec.OpCopyMemory || in.Grammar.Class == "Atomic" && in.Op != spec.OpAtomicLoad {
		switch class := spec.StorageClass(u.Def(u.Def(in.Args[0]).Type).Args[0]); class {
		case spec.StorageClassInput, spec.StorageClassPushConstant, spec.StorageClassUniformConstant:
			return fmt.Sprintf("the storage class %v cannot be written", class)
		case spec.StorageClassFunction, spec.StorageClassPrivate:
			if in.Grammar.Class == "Atomic" {
				return fmt.Sprintf("the storage class %v has no atomics", class)
			}
		}
	}
	return ""
}

// checkSynchronization checks a scope or memory semantics.
func (u *usage) checkSynchronization(in *spvbin.Inst, o spvbin.Operand) error {
	value, known := u.values[in.Word(o)]
	scope := spec.Scope(value)
	isExecution := o.Slot == 0 && o.Kind == spec.KindIdScope && in.Op != spec.OpMemoryBarrier
	switch {
	case !known:
		return in.Errorf("a scope or memory semantics must be a constant")
	case o.Kind != spec.KindIdScope:
	case isExecution && scope != spec.ScopeSubgroup && (scope != spec.ScopeWorkgroup || in.Op != spec.OpControlBarrier),
		scope < spec.ScopeDevice || scope > spec.ScopeInvocation:
		return in.Errorf("Vulkan does not allow the scope %v here", scope)
	}
	return nil
}

func (u *usage) useVariable(in *spvbin.Inst) error {
	if u.variables[in] {
		return nil
	}
	u.variables[in] = true
	t := u.Pointee(in.Type)
	if t == nil {
		return in.Errorf("is not supported in a compute shader")
	}
	switch class := spec.StorageClass(in.Args[0]); class {
	case spec.StorageClassInput:
		return u.checkBuiltIn(in, t)
	case spec.StorageClassWorkgroup:
		if len(in.Args) > 1 {
			return in.Errorf("workgroup variables with initializers are not supported")
		}
		u.sharedBytes = min(u.sharedBytes+u.size(t), huge)
		return u.checkLayout(t, false)
	case spec.StorageClassFunction, spec.StorageClassPrivate:
		if u.privateBytes += u.size(t); u.privateBytes > maxPrivateBytes {
			return in.Errorf("the variables of an invocation take more than %d bytes", maxPrivateBytes)
		}
		return u.checkLayout(t, false)
	case spec.StorageClassPushConstant, spec.StorageClassUniform, spec.StorageClassStorageBuffer, spec.StorageClassUniformConstant:
		return u.checkResource(in, t, class)
	default:
		return in.Errorf("a compute shader has no storage class %v", class)
	}
}

func (u *usage) checkResource(in, t *spvbin.Inst, class spec.StorageClass) error {
	_, isBound := u.decoration(in.Result, spec.DecorationBinding)
	_, isBlock := u.decoration(t.Result, spec.DecorationBlock)
	_, isBufferBlock := u.decoration(t.Result, spec.DecorationBufferBlock)
	switch {
	case isBound == (class == spec.StorageClassPushConstant):
		return in.Errorf("a resource needs a Binding decoration, and push constants have none")
	case len(in.Args) > 1:
		return in.Errorf("a resource cannot have an initializer")
	case t.Op == spec.OpTypeArray || t.Op == spec.OpTypeRuntimeArray:
		return in.Errorf("arrays of descriptors are not supported")
	case class == spec.StorageClassUniformConstant:
		return u.checkTexels(in, t)
	case t.Op != spec.OpTypeStruct || isBlock == isBufferBlock || len(t.Args) == 0:
		return in.Errorf("a buffer must be a structure with members, decorated Block or BufferBlock")
	}
	return u.checkLayout(t, true)
}

func (u *usage) checkTexels(in, t *spvbin.Inst) error {
	kind := u.kind(spec.StorageClassUniformConstant, t)
	if kind != storageTexels && kind != uniformTexels {
		return in.Errorf("only buffers can be bound, and this is of kind %s", kind)
	}
	if t.Op == spec.OpTypeSampledImage {
		t = u.Def(t.Args[0])
	}
	format := spec.ImageFormat(t.Args[6])
	if u.Def(t.Args[0]).Op != spec.OpTypeFloat || format != spec.ImageFormatRgba32f && (format != spec.ImageFormatUnknown || kind == storageTexels) {
		return in.Errorf("texel buffers must have the format rgba32f")
	}
	return nil
}

// checkLayout checks that a variable's type holds only data and, if it is explicit, how that is laid out.
func (u *usage) checkLayout(t *spvbin.Inst, explicit bool) error {
	if strict, ok := u.laidOut[t]; ok && (strict || !explicit) {
		return nil
	}
	u.laidOut[t] = explicit
	switch t.Op {
	case spec.OpTypeInt, spec.OpTypeFloat:
	case spec.OpTypeBool:
		if explicit {
			return t.Errorf("a buffer cannot hold Booleans")
		}
	case spec.OpTypeVector, spec.OpTypeMatrix:
		return u.checkLayout(u.Def(t.Args[0]), explicit)
	case spec.OpTypeArray, spec.OpTypeRuntimeArray:
		element := u.Def(t.Args[0])
		stride, _ := u.decoration(t.Result, spec.DecorationArrayStride)
		if explicit && (stride == 0 || int64(stride)%u.scalarSize(element) != 0) || !explicit && t.Op == spec.OpTypeRuntimeArray {
			return t.Errorf("an array needs an aligned ArrayStride in a buffer, and a length elsewhere")
		}
		return u.checkLayout(element, explicit)
	case spec.OpTypeStruct:
		return u.checkMembers(t, explicit)
	default:
		return t.Errorf("a variable of this type is not supported")
	}
	return nil
}

func (u *usage) checkMembers(t *spvbin.Inst, explicit bool) error {
	for i, id := range t.Args {
		at, member := place{t.Result, i}, u.Def(id)
		inner := member
		for inner.Op == spec.OpTypeArray || inner.Op == spec.OpTypeRuntimeArray {
			inner = u.Def(inner.Args[0])
		}
		offset, hasOffset := u.decorationAt(at, spec.DecorationOffset)
		stride, _ := u.decorationAt(at, spec.DecorationMatrixStride)
		if explicit && (!hasOffset || int64(offset)%u.scalarSize(member) != 0 || inner.Op == spec.OpTypeMatrix && stride == 0) {
			return t.Errorf("member %d needs an aligned Offset and, for a matrix, a MatrixStride", i)
		}
		if member.Op == spec.OpTypeRuntimeArray && i != len(t.Args)-1 {
			return t.Errorf("only the last member can be an array without a length")
		}
		if err := u.checkLayout(member, explicit); err != nil {
			return err
		}
	}
	return nil
}

// firstScalar returns the type that the memory of a type starts with.
func (m *module) firstScalar(t *spvbin.Inst) *spvbin.Inst {
	for len(t.Args) > 0 && slices.Contains([]spec.Op{spec.OpTypeVector, spec.OpTypeMatrix, spec.OpTypeArray,
		spec.OpTypeRuntimeArray, spec.OpTypeStruct}, t.Op) {
		t = m.Def(t.Args[0])
	}
	return t
}

func (m *module) scalarSize(t *spvbin.Inst) int64 { return max(m.size(m.firstScalar(t)), 1) }

func (u *usage) checkBuiltIn(in, t *spvbin.Inst) error {
	value, ok := u.decoration(in.Result, spec.DecorationBuiltIn)
	components := int64(0)
	switch spec.BuiltIn(value) {
	case spec.BuiltInLocalInvocationIndex, spec.BuiltInSubgroupSize, spec.BuiltInNumSubgroups, spec.BuiltInSubgroupId,
		spec.BuiltInSubgroupLocalInvocationId:
		components = 1
	case spec.BuiltInNumWorkgroups, spec.BuiltInWorkgroupId, spec.BuiltInLocalInvocationId, spec.BuiltInGlobalInvocationId:
		components = 3
	case spec.BuiltInSubgroupEqMask, spec.BuiltInSubgroupGeMask, spec.BuiltInSubgroupGtMask, spec.BuiltInSubgroupLeMask,
		spec.BuiltInSubgroupLtMask:
		components = 4
	}
	scalar := u.firstScalar(t)
	if !ok || t != scalar && t.Op != spec.OpTypeVector || scalar.Op != spec.OpTypeInt || u.size(scalar) != 4 || u.size(t) != 4*components {
		return in.Errorf("an input of a compute shader must be one of its built-ins, with that built-in's type")
	}
	return nil
}
