package scf2spirv

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// ShareMemoryModel prepares the modules of several kernels to be serialized as one. If any has the Vulkan
// memory model, which cooperative matrices need, it gives that to all.
func ShareMemoryModel(modules []*ir.Op) {
	if slices.ContainsFunc(modules, hasVulkanModel) {
		for _, module := range modules {
			useVulkanModel(module)
		}
	}
}

func hasVulkanModel(module *ir.Op) bool {
	return module.Attr("memory_model") == spirv.Enum(spec.MemoryModelVulkan)
}

// useVulkanModel says on each access and barrier what the GLSL model implies: that a barrier shows
// workgroup memory and coherent buffers to the other invocations.
func useVulkanModel(module *ir.Op) {
	if hasVulkanModel(module) {
		return
	}
	module.SetAttr("memory_model", spirv.Enum(spec.MemoryModelVulkan))
	coherent := false
	share := func(op *ir.Op, attr string) {
		if _, class := spirv.Pointee(op.Arg(0).Type()); class == spec.StorageClassWorkgroup || class == spec.StorageClassStorageBuffer && coherent {
			op.SetAttr(attr, spirv.Enum(spec.MemoryAccessNonPrivatePointer))
		}
	}
	for op := range module.Walk() {
		switch {
		case op.Attr("coherent") != nil: // the variables come before the function
			op.SetAttr("coherent", nil)
			coherent = true
		case op.Is(spirv.Inst(spec.OpLoad), spirv.Inst(spec.OpStore)):
			share(op, "memory_access")
		case op.Is(spirv.Inst(spec.OpCooperativeMatrixLoadKHR), spirv.Inst(spec.OpCooperativeMatrixStoreKHR)):
			share(op, "memory_operand")
		case op.Is(spirv.Inst(spec.OpControlBarrier)):
			op.SetAttr("memory_semantics", spirv.Enum(barrierSemantics|spec.MemorySemanticsMakeAvailable|spec.MemorySemanticsMakeVisible))
		}
	}
}
