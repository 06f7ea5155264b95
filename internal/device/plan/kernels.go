package plan

import (
	"github.com/spvgen/spvgen/internal/device/convert"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/scf2spirv"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/serialize"
	"github.com/spvgen/spvgen/spirv/spec"
)

// FlopsAttr on the entry function has the number of its floating-point operations.
const FlopsAttr = "spvgen.flops"

// LinesAttr on the entry function asks for source lines in the SPIR-V.
const LinesAttr = "spvgen.lines"

// VersionAttr on the entry function has the least version of the SPIR-V.
const VersionAttr = "spvgen.version"

// kernel is a converted gpu.func and its position in the program.
type kernel struct {
	*scf2spirv.Kernel
	index int
}

// serializeKernels adds the kernels that entry launches to p, in the order of their first launch.
func serializeKernels(module, entry *ir.Op, p *program.Program) (_ map[ir.Attr]*kernel, err error) {
	converted := convert.ByName(module)
	bySymbol := map[ir.Attr]*kernel{}
	var modules []*ir.Op
	for op := range entry.Walk() {
		symbol, _ := op.Attr("kernel").(ir.SymbolAttr)
		if !op.Is(gpu.LaunchFunc) || bySymbol[symbol] != nil {
			continue
		}
		k, err := convert.Take(converted[convert.ModuleName(symbol.Nested)])
		if err != nil {
			return nil, err
		}
		bySymbol[symbol] = &kernel{k, len(modules)}
		p.Kernels, modules = append(p.Kernels, k.Kernel), append(modules, k.Module)
	}
	scf2spirv.ShareMemoryModel(modules)
	if version := entry.IntAttr(VersionAttr); version != 0 && len(modules) > 0 {
		// Linking takes the newest version that a module declares.
		empty := spirv.NewModule(entry.Loc).SetAttr("memory_model", modules[0].Attr("memory_model"))
		modules = append(modules, empty.SetAttr("vce_triple", spvop.VCE{Version: spec.Version(version)}.Attr()))
	}
	switch {
	case len(modules) == 0:
	case entry.Attr(LinesAttr) != nil:
		p.SPIRV, err = serialize.WithLines(modules...)
	default:
		p.SPIRV, err = serialize.Modules(modules...)
	}
	return bySymbol, err
}
