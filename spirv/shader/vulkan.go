package shader

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// A valid module may still break Vulkan's own rules or ask for what a device lacks, and a driver
// may then kill the process. So a shader runs only if all that it uses is known to be allowed.

// maxPrivateBytes bounds the variables of one invocation, which software devices keep on the stack.
const maxPrivateBytes = 1 << 16

// usage is what one entry point reaches.
type usage struct {
	*module
	target    *target.Target
	variables map[*spvbin.Inst]bool
	functions map[uint32]*spvbin.Func
	entered   map[*spvbin.Func]bool // false once left
	laidOut   map[layoutCheck]bool
	// insts are those of the functions that it calls, without the debug ones.
	insts []*spvbin.Inst
	// flow has the arguments of each parameter, the results of each function, and the stored pointers of each type.
	flow map[uint32][]uint32
	// needs are those of the target's Capabilities that it uses.
	needs        []string
	sharedBytes  int64
	privateBytes int64
}

// checkEntry returns what an entry point uses, if the target can run it.
func (m *module) checkEntry(entry *spvbin.Inst, t *target.Target) (*usage, error) {
	u := &usage{
		module: m, target: t, variables: map[*spvbin.Inst]bool{}, functions: map[uint32]*spvbin.Func{},
		entered: map[*spvbin.Func]bool{}, laidOut: map[layoutCheck]bool{}, flow: map[uint32][]uint32{},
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
		return u.checkCapability(in)
	case spec.OpExtension:
		return u.checkExtension(in)
	case spec.OpExtInstImport:
		if name := in.Text(in.Operands[0]); name != "GLSL.std.450" && !spvbin.IsDebugSet(name) {
			return in.Errorf("spvgen does not run shaders with the instruction set %q", name)
		}
	case spec.OpMemoryModel:
		addressing, model := spec.AddressingModel(in.Args[0]), spec.MemoryModel(in.Args[1])
		if addressing != spec.AddressingModelLogical && !u.hasAddresses() || !u.Has(spec.CapabilityShader) || model == spec.MemoryModelOpenCL ||
			u.Has(spec.CapabilityVulkanMemoryModel) != (model == spec.MemoryModelVulkan) {
			return in.Errorf("Vulkan does not allow the models %v and %v with these capabilities", addressing, model)
		}
	case spec.OpExecutionMode, spec.OpExecutionModeId:
		if in.Args[0] != entry.Args[1] {
			return nil
		}
		if err := u.checkMode(in); err != nil {
			return err
		}
	case spec.OpTypePointer:
		if isPhysical(in) && !u.hasAddresses() {
			return in.Errorf("needs the addressing model PhysicalStorageBuffer64")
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

func (m *module) hasAddresses() bool {
	for in := range m.Outline() {
		if in.Op == spec.OpMemoryModel {
			return spec.AddressingModel(in.Args[0]) == spec.AddressingModelPhysicalStorageBuffer64
		}
	}
	return false
}

func isDivision(op spec.Op) bool {
	return slices.Contains([]spec.Op{spec.OpUDiv, spec.OpSDiv, spec.OpUMod, spec.OpSRem, spec.OpSMod}, op)
}

func (u *usage) checkScalarType(in *spvbin.Inst) error {
	width := in.Args[0]
	narrow := u.Has(spec.CapabilityStorageBuffer16BitAccess) || u.Has(spec.CapabilityStoragePushConstant16) ||
		u.Has(spec.CapabilityFloat16) && in.Op == spec.OpTypeFloat ||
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
	interpolates := in.IsExt() && spec.GL(in.Args[1]) >= spec.GLInterpolateAtCentroid && spec.GL(in.Args[1]) <= spec.GLInterpolateAtOffset
	if !u.HasRules(in) || interpolates || in.Grammar.Class == "Derivative" || in.Op == spec.OpCopyMemorySized {
		return in.Errorf("is not supported in a compute shader")
	}
	if u.insts = append(u.insts, in); in.Op == spec.OpVariable {
		return u.useVariable(in)
	}
	if err := u.checkPointers(in); err != nil {
		return err
	}
	if u.traceFlow(in); in.Grammar.Class == "Image" || in.Op == spec.OpImageTexelPointer {
		if err := u.checkImageInst(in); err != nil {
			return err
		}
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
		scope < spec.ScopeDevice || scope > spec.ScopeQueueFamily, scope == spec.ScopeQueueFamily && !u.Has(spec.CapabilityVulkanMemoryModel):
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
	if len(in.Args) > 1 && u.Def(in.Args[1]).Op == spec.OpVariable {
		if err := u.useVariable(u.Def(in.Args[1])); err != nil {
			return err
		}
	}
	u.traceFlow(in)
	switch class := spec.StorageClass(in.Args[0]); class {
	case spec.StorageClassInput:
		return u.checkBuiltIn(in, t)
	case spec.StorageClassWorkgroup:
		if len(in.Args) > 1 && u.Def(in.Args[1]).Op != spec.OpConstantNull {
			return in.Errorf("Vulkan lets a workgroup variable start only with zeros")
		}
		if len(in.Args) > 1 && !u.need("ZeroInitializeWorkgroupMemory") {
			return in.Errorf("workgroup variables with initializers are not available on %s", u.target.Name)
		}
		u.sharedBytes = min(u.sharedBytes+u.size(t), huge)
		return u.checkLayout(t, false)
	case spec.StorageClassFunction, spec.StorageClassPrivate:
		if u.privateBytes += u.size(t); u.privateBytes > maxPrivateBytes {
			return in.Errorf("the variables of an invocation take more than %d bytes", maxPrivateBytes)
		}
		if u.mayVary(t) {
			return nil
		}
		return u.checkLayout(t, false)
	case spec.StorageClassPushConstant, spec.StorageClassUniform, spec.StorageClassStorageBuffer, spec.StorageClassUniformConstant:
		return u.checkResource(in, t, class)
	default:
		return in.Errorf("a compute shader has no storage class %v", class)
	}
}

func (u *usage) checkResource(in, t *spvbin.Inst, class spec.StorageClass) error {
	if t.Op == spec.OpTypeRuntimeArray && !u.Has(spec.CapabilityRuntimeDescriptorArray) {
		return in.Errorf("an array of descriptors without a length needs the capability RuntimeDescriptorArray")
	}
	if isArray(t) && class != spec.StorageClassPushConstant {
		t = u.Def(t.Args[0])
	}
	_, isBound := u.decoration(in.Result, spec.DecorationBinding)
	_, isBlock := u.decoration(t.Result, spec.DecorationBlock)
	_, isBufferBlock := u.decoration(t.Result, spec.DecorationBufferBlock)
	switch {
	case isBound == (class == spec.StorageClassPushConstant):
		return in.Errorf("a resource needs a Binding decoration, and push constants have none")
	case len(in.Args) > 1:
		return in.Errorf("a resource cannot have an initializer")
	case isArray(t):
		return in.Errorf("Vulkan has no arrays of push constants, nor arrays of arrays of descriptors")
	case class == spec.StorageClassUniformConstant && u.imageType(t) != nil:
		return u.checkImageType(t)
	case class == spec.StorageClassUniformConstant && t.Op == spec.OpTypeSampler:
		return nil
	case class == spec.StorageClassUniformConstant:
		return in.Errorf("spvgen cannot bind a resource of the kind %s", u.kind(class, t))
	case t.Op != spec.OpTypeStruct || isBlock == isBufferBlock || len(t.Args) == 0:
		return in.Errorf("a buffer must be a structure with members, decorated Block or BufferBlock")
	}
	return u.checkLayout(t, true)
}

type layoutCheck struct {
	t        *spvbin.Inst
	explicit bool
}

// checkLayout checks that a variable's type holds only data and, if it is explicit, how that is laid out.
func (u *usage) checkLayout(t *spvbin.Inst, explicit bool) (err error) {
	check := layoutCheck{t, explicit}
	if u.laidOut[check] {
		return nil
	}
	u.laidOut[check] = true
	defer func() {
		if err != nil {
			delete(u.laidOut, check) // the fault may be forgiven where the type is not used
		}
	}()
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
	case spec.OpTypePointer:
		if !isPhysical(t) {
			return t.Errorf("a pointer of this storage class cannot be kept here")
		}
		return u.checkLayout(u.Def(t.Args[1]), true)
	default:
		return t.Errorf("a variable or a value of this type is not supported")
	}
	return nil
}

func (u *usage) checkMembers(t *spvbin.Inst, explicit bool) error {
	for i, id := range t.Args {
		at, member := place{t.Result, i}, u.Def(id)
		inner := member
		for isArray(inner) {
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
