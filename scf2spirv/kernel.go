// Package scf2spirv converts a gpu.func, whose body is made of scf, arith, math, memref, vector and
// gpu ops, to a spirv.module with one entry point.
package scf2spirv

import (
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// Kernel is a converted gpu.func, and what a host must know to launch it.
type Kernel struct {
	// Kernel is the interface of the entry point, which has the name of the gpu.func.
	program.Kernel
	// Module is the spirv.module. It is in no block.
	Module *ir.Op
	// BindingArgs holds, for each of Bindings, the index of the argument that is bound there.
	// An argument may have a storage binding and a texel binding, or none if it is unused.
	BindingArgs []int
	// ParamArgs holds, for each of Params, the index of its scalar argument. Unused ones are left out.
	ParamArgs []int
}
