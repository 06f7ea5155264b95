package serialize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// needs gathers the requirements of what the modules without a vce_triple use.
type needs struct {
	requirements []*spec.Requirement
	seen         map[*spec.Requirement]bool
	capabilities []spec.Capability
	deviceScope  bool
}

var (
	nonSemantic     = spec.Requirement{Version: spec.V1_6, Extensions: []string{"SPV_KHR_non_semantic_info"}}
	compositeSelect = spec.Requirement{Version: spec.V1_4}
)

// declare adds a module's own vce_triple to the binary's.
func (e *encoder) declare(a ir.Attr) {
	vce, err := spvop.ParseVCE(a)
	if err != nil {
		e.failf("%v", err)
	}
	e.vce.Version = max(e.vce.Version, vce.Version)
	e.vce.Capabilities = appendNew(e.vce.Capabilities, vce.Capabilities...)
	e.vce.Extensions = appendNew(e.vce.Extensions, vce.Extensions...)
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (e *encoder) require(r *spec.Requirement) {
	n := &e.needs
	if !e.deducing || r.Version == spec.V1_0 && r.Capabilities == nil || n.seen[r] {
		return
	}
	if n.seen == nil {
		n.seen = map[*spec.Requirement]bool{}
	}
	n.seen[r], n.requirements = true, append(n.requirements, r)
}

func (e *encoder) requireCapability(c spec.Capability) {
	if e.deducing {
		e.needs.capabilities = appendNew(e.needs.capabilities, c)
	}
}

// byWidth picks the capability for 8, 16, 32 or 64 bits. Matrix, which is 0, stands for none.
func (e *encoder) byWidth(width int, c8, c16, c32, c64 spec.Capability) {
	if at := slices.Index([]int{8, 16, 32, 64}, width); at >= 0 {
		if c := [...]spec.Capability{c8, c16, c32, c64}[at]; c != 0 {
			e.requireCapability(c)
		}
	}
}

// requireType adds the capabilities that the specification's prose, not its grammar, asks of a type.
func (e *encoder) requireType(t *ir.Type, info *spirv.TypeInfo) {
	switch {
	case !e.deducing:
	case t.IsInt():
		e.byWidth(t.Width(), spec.CapabilityInt8, spec.CapabilityInt16, 0, spec.CapabilityInt64)
	case t.IsFloat() && t != ir.BF16:
		e.byWidth(t.Width(), 0, spec.CapabilityFloat16, 0, spec.CapabilityFloat64)
	case t.IsVector() && t.NumElements() > 4:
		e.requireCapability(spec.CapabilityVector16)
	case info == nil:
	case info.Op == spec.OpTypeImage:
		if info.Args[1] == spirv.Enum(spec.DimBuffer) && info.Args[5].(ir.ScalarAttr).Bits == 2 {
			e.requireCapability(spec.CapabilityImageBuffer)
		}
	case info.Op == spec.OpTypePointer:
		e.requireStorage(spirv.Pointee(t))
	}
}

func (e *encoder) requireStorage(t *ir.Type, class spec.StorageClass) {
	if info := spirv.InfoOf(t); info != nil {
		for _, a := range info.Args {
			if element, ok := a.(*ir.Type); ok && info.Op != spec.OpTypePointer {
				e.requireStorage(element, class)
			}
		}
		return
	}
	switch width := t.Elem().Width(); class {
	case spec.StorageClassStorageBuffer, spec.StorageClassPhysicalStorageBuffer:
		e.byWidth(width, spec.CapabilityStorageBuffer8BitAccess, spec.CapabilityStorageBuffer16BitAccess, 0, 0)
	case spec.StorageClassUniform:
		e.byWidth(width, spec.CapabilityUniformAndStorageBuffer8BitAccess, spec.CapabilityUniformAndStorageBuffer16BitAccess, 0, 0)
	case spec.StorageClassPushConstant:
		e.byWidth(width, spec.CapabilityStoragePushConstant8, spec.CapabilityStoragePushConstant16, 0, 0)
	case spec.StorageClassInput, spec.StorageClassOutput:
		e.byWidth(width, 0, spec.CapabilityStorageInputOutput16, 0, 0)
	}
}

// requireInst adds what an instruction needs because of the types that it works on.
func (e *encoder) requireInst(op *ir.Op, info *spvop.Info) {
	if !e.deducing || info.Set != nil {
		return
	}
	switch info.Op {
	case spec.OpSelect:
		if t := op.Result(0).Type(); !t.IsScalar() && !op.Arg(0).Type().IsVector() {
			e.require(&compositeSelect)
		}
	case spec.OpAtomicFAddEXT:
		e.byWidth(op.Result(0).Type().Width(), 0, spec.CapabilityAtomicFloat16AddEXT, spec.CapabilityAtomicFloat32AddEXT, spec.CapabilityAtomicFloat64AddEXT)
	case spec.OpAtomicFMinEXT, spec.OpAtomicFMaxEXT:
		e.byWidth(op.Result(0).Type().Width(), 0, spec.CapabilityAtomicFloat16MinMaxEXT, spec.CapabilityAtomicFloat32MinMaxEXT, spec.CapabilityAtomicFloat64MinMaxEXT)
	case spec.OpSDot, spec.OpUDot, spec.OpSUDot, spec.OpSDotAccSat, spec.OpUDotAccSat, spec.OpSUDotAccSat:
		switch t := op.Arg(0).Type(); {
		case t.IsScalar():
			e.requireCapability(spec.CapabilityDotProductInput4x8BitPacked)
		case t.NumElements() == 4 && t.Elem().Width() == 8:
			e.requireCapability(spec.CapabilityDotProductInput4x8Bit)
		default:
			e.requireCapability(spec.CapabilityDotProductInputAll)
		}
	case spec.OpImageRead:
		e.requireFormat(op, spec.CapabilityStorageImageReadWithoutFormat)
	case spec.OpImageWrite:
		e.requireFormat(op, spec.CapabilityStorageImageWriteWithoutFormat)
	default:
		if info.Grammar.Class != "Atomic" {
			return
		}
		if t, _ := spirv.Pointee(op.Arg(0).Type()); t != nil && t.IsInt() && t.Width() == 64 {
			e.requireCapability(spec.CapabilityInt64Atomics)
		}
	}
}

func (e *encoder) requireFormat(op *ir.Op, without spec.Capability) {
	if image := spirv.InfoOf(op.Arg(0).Type()); image.Args[6] == spirv.Enum(spec.ImageFormatUnknown) {
		e.requireCapability(without)
	}
}

// resolve adds to vce enough to meet the needs. The version is raised only for what no extension provides.
func (n *needs) resolve(vce *spvop.VCE, module *ir.Op) {
	has := map[spec.Capability]bool{}
	for _, c := range vce.Capabilities {
		spvbin.Imply(has, c)
	}
	requirements := n.requirements
	add := func(c spec.Capability) {
		if !slices.Contains(vce.Capabilities, c) {
			vce.Capabilities = append(vce.Capabilities, c)
			spvbin.Imply(has, c)
			requirements = append(requirements, &spec.KindCapability.Enumerant(uint32(c)).Requirement)
		}
	}
	for _, r := range n.requirements {
		if len(r.Capabilities) == 1 && !has[r.Capabilities[0]] {
			add(r.Capabilities[0])
		}
	}
	for _, c := range n.capabilities {
		add(c)
	}
	for _, r := range n.requirements {
		if len(r.Capabilities) > 1 && !slices.ContainsFunc(r.Capabilities, func(c spec.Capability) bool { return has[c] }) {
			add(r.Capabilities[slices.IndexFunc(r.Capabilities, func(c spec.Capability) bool { return c != spec.CapabilityKernel })])
		}
	}
	if n.deviceScope && module.Attr("memory_model") == spirv.Enum(spec.MemoryModelVulkan) {
		add(spec.CapabilityVulkanMemoryModelDeviceScope)
	}
	vce.Version = max(vce.Version, spec.V1_0)
	for _, r := range requirements {
		if len(r.Extensions) == 0 {
			vce.Version = max(vce.Version, r.Version)
		}
	}
	for _, r := range requirements {
		inCore := r.Version != 0 && r.Version <= vce.Version
		if !inCore && len(r.Extensions) > 0 && !slices.ContainsFunc(r.Extensions, func(name string) bool { return slices.Contains(vce.Extensions, name) }) {
			vce.Extensions = append(vce.Extensions, r.Extensions[0])
		}
	}
}
