package compiler

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/codegen/share"
	"github.com/spvgen/spvgen/internal/codegen/tile"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/complexes"
	"github.com/spvgen/spvgen/internal/device/convert"
	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/internal/device/legal"
	"github.com/spvgen/spvgen/internal/device/wide"
	"github.com/spvgen/spvgen/internal/front/bufferize"
	"github.com/spvgen/spvgen/internal/front/checks"
	"github.com/spvgen/spvgen/internal/front/fold"
	"github.com/spvgen/spvgen/internal/front/lower"
	"github.com/spvgen/spvgen/internal/front/lower/affine"
	"github.com/spvgen/spvgen/internal/front/lower/byteview"
	"github.com/spvgen/spvgen/internal/front/lower/openacc"
	"github.com/spvgen/spvgen/internal/front/lower/tmtensor"
	"github.com/spvgen/spvgen/internal/front/lower/vector"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/internal/front/untile"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
	"github.com/spvgen/spvgen/scf2gpu"
	"github.com/spvgen/spvgen/target"
)

var clean = pass.Pass{Name: "clean", Help: "canonicalize and cse", Run: pass.Simple(simplify.Clean)}

// pipeline returns the passes from a parsed module to kernels in the spirv dialect.
func pipeline() []pass.Pass {
	return slices.Concat(normalizing(), scheduling(), outlining(), Converting())
}

// normalizing leaves one function, in which every linalg op is a generic on buffers.
func normalizing() []pass.Pass {
	return []pass.Pass{
		{Name: "unwrap-kernels", Help: "free the stages of kernel ops, keeping their schedules", Run: pass.Plain(kernel.Unwrap)},
		{Name: "apply-script", Help: "apply the transform script, if there is one, and remove it", Run: applyScript},
		{Name: "inline", Help: "inline all calls into the entry function, and drop the rest", Run: inline},
		{Name: "lift-cf-to-scf", Help: "turn branches and switches into ifs and loops", Run: pass.Plain(lower.Branches)},
		{Name: "lower-affine", Help: "turn affine ops into scf, arith and memref ops", Run: pass.Simple(affine.Lower), Removes: "affine.*"},
		{Name: "lower-basics", Help: "remove the index and ub dialects, integer signs and unranked types", Run: pass.Plain(lower.Basics)},
		{Name: "lower-openacc", Help: "turn OpenACC's constructs into loops, and its data clauses into copies", Run: pass.Simple(openacc.Lower), Removes: "acc.*"},
		{Name: "inline-gpu-launches", Help: "turn gpu.launch_func into gpu.launch", Run: pass.Plain(scf2gpu.Inline)},
		{Name: "lower-vectors", Help: "turn small vectors into scalars and large ones into tensors", Run: pass.Plain(vector.Lower)},
		{Name: "lower-tm-tensor", Help: "turn attention, scan, scatter, sort and topk into linalg and loops", Run: pass.Simple(tmtensor.Lower), Removes: "tm_tensor.* iree_linalg_ext.*"},
		{Name: "linalg-decompose", Help: "expand softmax, pack and unpack", Run: pass.Simple(linalg.Decompose)},
		{Name: "linalg-generalize-named-ops", Help: "turn named linalg ops into generics", Run: pass.Simple(linalg.Generalize)},
		{Name: "split-complex", Help: "replace complex numbers by their two parts", Run: pass.Simple(complexes.Split), Removes: "complex.*"},
		{Name: "lower-byte-views", Help: "give each buffer that memref.view shows one element type", Run: pass.Simple(byteview.Lower)},
		{Name: "lower-tensor-ops", Help: "turn pad, concat and their kin into generics", Run: pass.Plain(lower.TensorOps)},
		{Name: "expand-float-casts", Help: "turn the casts that scale, or have a rounding mode, into plain ones", Run: pass.Simple(emulate.Casts)},
		{Name: "demote-f64", Help: "compute f64 as f32, if that was asked for and the target lacks f64", Run: demoteF64},
		{Name: "assert-shapes", Help: "check dynamic casts, reshapes and slices at run time", Run: pass.Simple(lower.AssertShapes)},
		{Name: "linalg-assert-sizes", Help: "check dynamic sizes at run time", Run: pass.Simple(linalg.AssertSizes)},
		{Name: "order-repeats", Help: "add a version in order for ops whose outputs may repeat elements", Run: pass.Simple(lower.OrderRepeats)},
		{Name: "widen-sums", Help: "keep sums of f16 and bf16 in f32", Run: pass.Simple(lower.WidenSums)},
		{Name: "unify-sizes", Help: "give one value to dynamic sizes that are asserted to be equal", Run: pass.Simple(simplify.UnifySizes), Optional: true},
		clean,
		{Name: "count-flops", Help: "note the floating-point work, for bench", Run: countFlops},
		{Name: "linalg-fuse-elementwise-ops", Help: "fold producers into their consumers", Run: pass.Simple(linalg.FuseElementwise), Optional: true},
		clean,
		{Name: "fold-constants", Help: "compute what depends on constant tensors alone", Run: pass.Simple(fold.Constants), Optional: true},
		{Name: "bufferize", Help: "replace tensors by buffers", Run: pass.Plain(bufferize.Run), Removes: "tensor.* bufferization.*"},
		{Name: "distribute-loops", Help: "turn mapped scf.forall into gpu.launch, and the others and a script's tiles into scf.parallel",
			Run: distributeLoops, Removes: "scf.forall"},
		clean,
	}
}

// scheduling turns linalg ops into loops.
func scheduling() []pass.Pass {
	return slices.Concat([]pass.Pass{
		{Name: "hoist-checks", Help: "make before a loop from Go the checks that all its trips make", Run: pass.Simple(checks.Hoist)},
		{Name: "version-checks", Help: "add a version of each kernel from Go without the checks that the host can prove", Run: pass.Simple(checks.Version), Optional: true},
		{Name: "linalg-untile", Help: "turn loops over the tiles of generics into whole generics", Run: pass.Simple(untile.Run), Optional: true},
		{Name: "raise-loops", Help: "turn long loops that carry sums into generics, where they may be regrouped", Run: pass.Simple(kernel.RaiseLoops), Optional: true},
		{Name: "parallelize", Help: "make loops parallel where no trip depends on another", Run: pass.Simple(affine.Parallelize), Optional: true},
		{Name: "widen-index", Help: "compute in i64 the indices that may not fit in 32 bits", Run: pass.Simple(lower.WidenIndex)},
		{Name: "fuse-attention", Help: "make attention one kernel", Run: fuseAttention, Optional: true},
		{Name: "split-reductions", Help: "spread long reductions over workgroups", Run: splitReductions, Optional: true},
		{Name: "form-kernels", Help: "group generics on buffers into kernel ops", Run: pass.Simple(kernel.Form), Optional: true},
		{Name: "split-few-rows", Help: "add a split version of reductions for when dynamic rows are few and long", Run: splitFewRows, Optional: true},
		{Name: "share-kernels", Help: "move each distinct kernel into a function", Run: pass.Simple(share.Extract), Optional: true},
		{Name: "weigh-kernels", Help: "price each kernel's code by its share of the run", Run: pass.Simple(schedule.Weigh), Optional: true},
	}, repacking(perKernel([]pass.Pass{
		{Name: "version-kernels", Help: "add a version for when dynamic rows are whole vectors", Run: versionKernels, Optional: true},
		{Name: "schedule", Help: "attach a schedule to each kernel", Run: attachSchedules, Optional: true},
		{Name: "tile", Help: "apply the schedules: tile, unroll and vectorize", Run: targeted(tile.Run), Optional: true},
	})), perKernel([]pass.Pass{
		{Name: "convert-linalg-to-parallel-loops", Help: "lower linalg ops on buffers to loops",
			Run: pass.Simple(linalg.LowerToParallelLoops), Removes: "linalg.*"},
		{Name: "flatten-memrefs", Help: "address every buffer by one index", Run: pass.Simple(view.Flatten)},
		{Name: "gather-through-texels", Help: "read single elements through texel views where that is cheaper", Run: gatherThroughTexels, Optional: true},
		clean,
		{Name: "loop-invariant-code-motion", Help: "hoist arithmetic out of loops", Run: pass.Simple(simplify.HoistInvariants), Optional: true},
	}))
}

// outlining turns parallel loops into kernels.
func outlining() []pass.Pass {
	return slices.Concat(perKernel([]pass.Pass{
		{Name: "gpu-map-parallel-loops", Help: "map parallel loops to workgroups and invocations", Run: targeted(scf2gpu.Map)},
		{Name: "convert-parallel-loops-to-gpu", Help: "turn mapped loops into gpu.launch", Run: targeted(scf2gpu.Convert), Removes: "scf.parallel"},
		{Name: "widen-accesses", Help: "load and store as vectors the neighbouring elements in the kernels of a script or of Go", Run: pass.Simple(wide.Join)},
	}), []pass.Pass{
		{Name: "gpu-legalize", Help: "fit launches to the device's limits", Run: targeted(scf2gpu.Legalize)},
		{Name: "gpu-kernel-outlining", Help: "move the body of each launch into a gpu.func", Run: pass.Plain(scf2gpu.Outline), Removes: "gpu.launch"},
		{Name: "inline-shared-kernels", Help: "put the launches of shared kernels in place of their calls", Run: pass.Simple(share.Inline), Optional: true},
	})
}

// Converting returns the last passes, which add a spirv.module for each outlined kernel.
func Converting() []pass.Pass {
	step := func(s legal.Step, help string) pass.Pass {
		return pass.Pass{Name: s.Name, Help: help, Run: convert.Each(s)}
	}
	return []pass.Pass{
		{Name: "prepare-kernels", Help: "check the types in kernels, and simplify their loops and reductions", Run: targeted(convert.Prepare)},
		step(legal.Memory, "access buffers and scalar arguments in the types, and with the atomics, that the device has"),
		step(legal.Promote, "compute ops on narrow types in wider ones"),
		step(legal.Math, "expand the arith and math ops that drivers lack"),
		step(legal.Types, "hold narrow values in words, and i64 in two where the device lacks it"),
		{Name: "convert-to-spirv", Help: "add a spirv.module for each kernel, working round the faults of drivers", Run: targeted(convert.ToSPIRV)},
	}
}

// Passes returns the passes from a parsed module to kernels in the spirv dialect, in order.
func Passes() []pass.Pass { return pipeline() }

func targeted(run func(*ir.Op, *target.Target) error) func(*pass.Context, *ir.Op) error {
	return func(c *pass.Context, module *ir.Op) error { return run(module, c.Target) }
}

func inline(c *pass.Context, module *ir.Op) error {
	entry, err := lower.SelectEntry(module, c.Entry)
	if err != nil {
		return err
	}
	c.Entry = entry.StringAttr("sym_name")
	return lower.Inline(module, entry)
}

func gatherThroughTexels(c *pass.Context, module *ir.Op) error {
	tile.GatherThroughTexels(module, c.Target)
	return nil
}

func splitReductions(c *pass.Context, module *ir.Op) error {
	kernel.SplitReductions(module, schedule.Splitting(c.Target))
	return nil
}

func splitFewRows(c *pass.Context, module *ir.Op) error {
	kernel.SplitFewRows(module, schedule.Splitting(c.Target))
	return nil
}

func fuseAttention(c *pass.Context, module *ir.Op) error {
	schedule.Chain(module, c.Target)
	return nil
}

func versionKernels(c *pass.Context, module *ir.Op) error {
	kernel.Version(module, func(elem *ir.Type) int64 { return schedule.RowWidth(elem, c.Target) })
	return nil
}

func demoteF64(c *pass.Context, module *ir.Op) error {
	if c.DemoteF64 && (!c.Target.Float64 || !c.Target.Int64) {
		lower.DemoteF64(module)
	}
	return nil
}

func attachSchedules(c *pass.Context, module *ir.Op) error {
	schedule.Attach(module, c.Target, c.Tuned)
	return nil
}
