package plan

import (
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/sys/parallel"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/scf2spirv"
	"github.com/spvgen/spvgen/spirv/serialize"
	"github.com/spvgen/spvgen/target"
)

// LinesAttr on the entry function asks for source lines in the SPIR-V.
const LinesAttr = "spvgen.lines"

// kernel is a converted gpu.func and its position in the program.
type kernel struct {
	*scf2spirv.Kernel
	index int
}

// compileKernels adds the kernels that entry launches to p, in the order of their first launch.
func compileKernels(entry *ir.Op, p *program.Program) (map[ir.Attr]*kernel, error) {
	bySymbol := map[ir.Attr]*kernel{}
	var kernels []*kernel
	var functions []*ir.Op
	for op := range entry.Walk() {
		if op.Is(gpu.LaunchFunc) && bySymbol[op.Attr("kernel")] == nil {
			k := &kernel{index: len(kernels)}
			bySymbol[op.Attr("kernel")] = k
			kernels, functions = append(kernels, k), append(functions, gpu.Kernel(op))
		}
	}
	err := parallel.Each(len(kernels), func(i int) (err error) {
		kernels[i].Kernel, err = convert(functions[i], p.Target)
		return err
	})
	if err != nil {
		return nil, err
	}

	var modules []*ir.Op
	for _, k := range kernels {
		p.Kernels, modules = append(p.Kernels, k.Kernel.Kernel), append(modules, k.Module)
	}
	scf2spirv.ShareMemoryModel(modules)
	switch {
	case len(modules) == 0:
	case entry.Attr(LinesAttr) != nil:
		p.SPIRV, err = serialize.WithLines(modules...)
	default:
		p.SPIRV, err = serialize.Modules(modules...)
	}
	return bySymbol, err
}

// inBounds reports whether every access of a kernel to a buffer is known to stay inside it.
func inBounds(fn *ir.Op) bool {
	args, _, _ := gpu.Params(fn)
	for _, arg := range args {
		for use := range arg.Uses() {
			if arg.Type().IsMemRef() && use.Op.Attr(launch.InBoundsAttr) == nil {
				return false
			}
		}
	}
	return true
}

func convert(fn *ir.Op, t *target.Target) (_ *scf2spirv.Kernel, err error) {
	defer pass.Recover("scf2spirv", &err)
	// Only a window has a layout, and its offset is that of the binding.
	for _, arg := range fn.Body(0).Args() {
		if arg.Type().IsMemRef() {
			arg.SetType(arg.Type().WithLayout(nil))
		}
	}
	k, err := scf2spirv.Convert(fn, t)
	if err == nil {
		k.InBounds = inBounds(fn)
		fn.Region(0).TakeBlocks() // so that a model's kernels are not all in memory in two forms
	}
	return k, err
}
