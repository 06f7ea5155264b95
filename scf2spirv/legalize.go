package scf2spirv

import (
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/internal/device/legal"
	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/builtin"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// needs lists the rewriting that a kernel calls for.
type needs struct {
	flatten, structure, memory, types, math bool
}

// Prepare is the first step of [Convert], for the compiler's table of passes. It checks the types in the gpu.func fn,
// flattens its buffers, simplifies its loops and reductions, and notes which emulation it needs.
func Prepare(fn *ir.Op, t *target.Target) (err error) {
	defer pass.Recover("prepare-kernels", &err)
	if !fn.Is(gpu.Func) || len(fn.Region(0).Blocks()) != 1 {
		return fn.Errorf("is not a gpu.func of one block")
	}
	n := survey(fn, t)
	if n.flatten {
		flatten(fn)
	}
	if n.structure {
		simplifyStructure(fn, t)
	}
	legal.Kernel{Func: fn}.Close()
	switch {
	case n.types:
		legal.Ask(fn, legal.All()...)
	case n.memory:
		legal.Ask(fn, legal.Memory, legal.Math)
	case n.math || n.structure:
		legal.Ask(fn, legal.Math)
	default:
		legal.Ask(fn)
	}
	return nil
}

func survey(fn *ir.Op, t *target.Target) (n needs) {
	_, shared, private := gpu.Params(fn)
	n.flatten = len(shared)+len(private) > 0
	note := func(op *ir.Op, v *ir.Value) {
		vt := v.Type()
		if vt == ir.F32 || vt == ir.Index || vt == ir.I32 {
			return
		}
		if m, ok := vt.Data().(gpu.Matrix); ok {
			checkMatrix(op, m, t)
			return
		}
		elem := vt.Elem()
		checkType(op, elem, t)
		stored := vt.IsMemRef() || v.Op() == nil && v.Block().Parent() == fn
		n.types = n.types || elem != ir.F32 && elem != ir.I32 && (stored || elem != ir.I1 && elem != ir.Index)
		if vt.IsMemRef() {
			isRoot := v.Op().Is(memref.Alloca) || v.Block().Parent() == fn && v.Op() == nil
			n.flatten = n.flatten || !isRoot || vt.Rank() != 1 || vt.Layout() != nil || v.Op() != nil && !vt.IsStatic()
		}
	}
	for op := range fn.WalkPost() {
		if op.Is(arith.Constant) && op.Unused() {
			continue
		}
		for i := range op.NumArgs() {
			note(op, op.Arg(i))
		}
		if !op.Is(arith.Constant) {
			for _, v := range op.Results() {
				note(op, v)
			}
		}
		if op.Is(builtin.UnrealizedConversionCast) {
			panic(op.Errorf("is not supported in a kernel"))
		}
		if op.Has(ir.Elementwise) && !op.Result(0).Type().IsScalar() {
			panic(op.Errorf("must work on scalars in a kernel, not on %v", op.Result(0).Type()))
		}
		n.math = n.math || mathlib.Expands(op, t)
		n.types = n.types || emulate.Promotes(op) || op.Is(gpu.AllReduce, gpu.SubgroupReduce, scf.For) && isOddlyTyped(op)
		n.memory = n.memory || op.Is(memref.AtomicRMW, memref.GenericAtomicRMW)
		n.structure = n.structure || isCompound(op)
	}
	return n
}

// isOddlyTyped reports whether a compound op expands to arithmetic on i1 or to an array of index.
func isOddlyTyped(op *ir.Op) bool {
	return op.Arg(0).Type() == ir.I1 || op.Arg(0).Type() == ir.Index && op.Is(gpu.AllReduce)
}

func checkType(op *ir.Op, elem *ir.Type, t *target.Target) {
	switch {
	case elem == ir.F64 && (!t.Float64 || !t.Int64):
		panic(op.Loc.Errorf("f64 is not supported by the target %s; use f32, --demote-f64, or a device that has f64", t.Name))
	case !arith.Computable(elem):
		panic(op.Errorf("has the type %v, which is not supported in a kernel", elem))
	}
}
