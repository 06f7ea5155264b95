package toolbox

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/convert"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/front/lower"
	"github.com/spvgen/spvgen/internal/transform/loops"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/scf2gpu"
	"github.com/spvgen/spvgen/spirv"
)

// mapParallelLoops takes a nest as tiled already, and leaves the choice for a single loop to the compiler.
func mapParallelLoops(c *pass.Context, root *ir.Op, s settings) error {
	policy := s["mapping-policy"]
	for op := range root.Walk() {
		unmapped := op.Is(scf.Parallel) && op.Attr("mapping") == nil && op.Enclosing(scf.Parallel, gpu.Launch, gpu.Func) == nil
		if unmapped && (policy != "" || loops.HoldsParallel(op)) {
			loops.MapNest(op, policy == "innermost-first")
		}
	}
	return scf2gpu.Map(root, c.Target)
}

func launchParallelLoops(c *pass.Context, root *ir.Op, s settings) error {
	if err := scf2gpu.Map(root, c.Target); err != nil {
		return err
	}
	if s.flag("launch-serial-code") {
		return scf2gpu.Convert(root, c.Target)
	}
	return scf2gpu.Launch(root, c.Target)
}

func outline(c *pass.Context, module *ir.Op, _ settings) error {
	// A kernel cannot name the symbols of the host's module.
	for _, l := range launch.All(module) {
		if err := lower.InlineCalls(l.Op); err != nil {
			return err
		}
	}
	if holds(module, isIrregularLaunch) {
		if err := inlineKernels(c, module); err != nil {
			return err
		}
	}
	for _, l := range launch.All(module) {
		for op := range l.Walk() {
			if op.Is(memref.GetGlobal) {
				op.MoveBefore(l.Op)
			} else if op.Is(funcs.Call) {
				return op.Errorf("cannot be inlined, and a kernel cannot call the host")
			}
		}
	}
	return scf2gpu.Outline(module)
}

// isIrregularLaunch reports whether op is a gpu.launch with more to it than those that the compiler makes.
func isIrregularLaunch(op *ir.Op) bool {
	if !op.Is(gpu.Launch) {
		return false
	}
	_, shared, private := gpu.Params(op)
	const sizes = 6
	return len(shared)+len(private)+op.NumResults() > 0 || op.NumArgs() > sizes || len(op.Region(0).Blocks()) > 1
}

func inlineKernels(c *pass.Context, module *ir.Op) error {
	if err := lower.InlineCalls(module); err != nil {
		return err
	}
	return steps(c, module, "lift-cf-to-scf", "inline-gpu-launches")
}

func isKernel(op *ir.Op) bool { return op.Is(gpu.Func) && op.Attr(gpu.KernelAttr) != nil }

func gpuToSPIRV(c *pass.Context, module *ir.Op, s settings) error {
	if !holds(module, isKernel) {
		return nil
	}
	return addSPIRV(c, module, s)
}

// addSPIRV compiles a copy of module, and adds the SPIR-V of its kernels. The host code needs their sources, so those stay.
// Each step of the copy is shown and timed like a pass.
func addSPIRV(c *pass.Context, module *ir.Op, _ settings) error {
	scratch := module.Clone(ir.Mapping{})
	for op := range scratch.Walk() {
		if op.Is(spirv.Module) {
			op.Erase()
		}
	}
	launchUnusedKernels(scratch)
	if err := lower.InlineCalls(scratch); err != nil {
		return err
	}
	plain := *c
	plain.NoOpt, plain.Verify = true, false
	// The first passes choose and measure one entry function, where this takes all.
	passes := slices.DeleteFunc(compiler.Passes(), func(p pass.Pass) bool {
		return slices.Contains([]string{"apply-script", "inline", "count-flops"}, p.Name)
	})
	if err := pass.Run(&plain, scratch, passes...); err != nil {
		return err
	}
	converted := convert.Modules(scratch)
	for _, op := range converted {
		if _, err := convert.Take(op); err != nil {
			return err
		}
	}
	convert.Add(module, converted)
	return nil
}

// launchUnusedKernels adds a function that launches each kernel that nothing else does.
func launchUnusedKernels(module *ir.Op) {
	launched := map[*ir.Op]bool{}
	for op := range module.Walk() {
		if op.Is(gpu.LaunchFunc) {
			launched[gpu.Kernel(op)] = true
		}
	}
	for i, kernel := range slices.Collect(module.Walk()) {
		if !isKernel(kernel) || launched[kernel] {
			continue
		}
		// The sizes are arguments, so that no position is taken for a constant.
		types := append(slices.Clone(gpu.FuncType(kernel).Inputs()), ir.Index, ir.Index, ir.Index)
		host := ir.AtEnd(module.Body(0), kernel.Loc).New(funcs.Func, nil).
			SetAttr("sym_name", ir.StringAttr(fmt.Sprint("launch.", i))).SetAttr("function_type", ir.FuncType(types, nil))
		body := host.AddRegion().AddBlock(types...)
		b, args := ir.AtEnd(body, kernel.Loc), body.Args()
		one := arith.Idx(b, 1)
		threads := [3]*ir.Value{one, one, one}
		for axis, n := range gpu.DeclaredSize(kernel) {
			threads[axis] = arith.Idx(b, n)
		}
		gpu.NewLaunchFunc(b, kernel, [3]*ir.Value(args[len(args)-3:]), threads, args[:len(args)-3]...)
		b.New(funcs.Return, nil)
	}
}
