package plan

import (
	"runtime"
	"sync"

	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/launch"
	"github.com/spvgen/spvgen/internal/pass"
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
	errs := make([]error, len(kernels))
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for i, k := range kernels {
		slots <- struct{}{}
		group.Go(func() {
			k.Kernel, errs[i] = convert(functions[i], p.Target)
			<-slots
		})
	}
	group.Wait()

	var modules []*ir.Op
	for i, k := range kernels {
		if errs[i] != nil {
			return nil, errs[i]
		}
		k.InBounds = inBounds(functions[i])
		p.Kernels, modules = append(p.Kernels, k.Kernel.Kernel), append(modules, k.Module)
	}
	scf2spirv.ShareMemoryModel(modules)
	var err error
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
	return scf2spirv.Convert(fn, t)
}
