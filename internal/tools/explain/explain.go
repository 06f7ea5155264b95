// Package explain compiles a program while watching every pass, and describes what happened in one HTML page.
package explain

import (
	"cmp"
	"fmt"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/standalone"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/sys/infile"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// limits bound a page, whatever the program. The page says where one was reached.
type limits struct {
	lineBytes     int // of a line of source or IR
	sourceBytes   int
	sourceLines   int
	passBytes     int // of the IR after one pass
	irBytes       int // of the IR after all passes together
	steps         int // in the graph of kernels
	blocks        int // in the control flow of one kernel
	allBlocks     int
	assemblyBytes int // of the SPIR-V text of all kernels
}

var pageLimits = limits{
	lineBytes: 600, sourceBytes: 3 << 20, sourceLines: 20_000, passBytes: 1 << 20, irBytes: 6 << 20,
	steps: 1500, blocks: 400, allBlocks: 10_000, assemblyBytes: 3 << 20,
}

// report is all that a page shows.
type report struct {
	limits  limits
	name    string
	source  listing
	noOpt   bool
	program *program.Program
	host    *host
	passes  []snapshot
	// functions has the SPIR-V of each kernel, by name.
	functions map[string]*spvbin.Func
	// modules has each kernel by itself.
	modules [][]uint32
	// shader is set if the program is a standalone one.
	shader *abi.Shader
}

// Source is what a page shows as the origin of a module. The lines in the module's locations are those of Text.
type Source struct {
	Name string
	Text []byte // may be empty
}

// Page compiles a module, which it uses up, and returns the page. With choices it compiles a standalone shader.
func Page(module *ir.Op, source Source, options compiler.Options, choices *standalone.Options) ([]byte, error) {
	r, err := observe(module, source, options, choices, pageLimits)
	if err != nil {
		return nil, err
	}
	return r.page(), nil
}

func observe(module *ir.Op, source Source, options compiler.Options, choices *standalone.Options, bounds limits) (_ *report, err error) {
	defer pass.Recover("explain", &err)
	r := &report{limits: bounds, name: source.Name, noOpt: options.NoOpt}
	r.source = list(infile.Text(source.Text), bounds.lineBytes, bounds.sourceBytes)
	r.source.keep(bounds.sourceLines)

	origins := newTracer(module, source.Name, r.source.lines)
	options.After = func(name string, module *ir.Op) {
		r.record(name, module)
		origins.follow(module)
	}
	options.After("parse", module)
	if choices == nil {
		r.program, err = compiler.Compile(module, options)
	} else if r.shader, err = compiler.Standalone(module, options, *choices); err == nil {
		r.program = r.shader.Program
	}
	if err != nil {
		return nil, err
	}
	if r.modules, err = r.program.KernelModules(); err != nil {
		return nil, fmt.Errorf("internal error: %w", err)
	}
	r.host = readPlan(r.program, origins.launches(), bounds.steps)
	r.functions, err = entryPoints(r.program.SPIRV)
	return r, err
}

func entryPoints(words []uint32) (map[string]*spvbin.Func, error) {
	if len(words) == 0 {
		return nil, nil
	}
	m, unfit, err := spvbin.DecodeWords(words)
	if err = cmp.Or(err, unfit); err != nil {
		return nil, fmt.Errorf("internal error: the SPIR-V is invalid: %w", err)
	}
	byID := map[uint32]*spvbin.Func{}
	for _, f := range m.Funcs {
		byID[f.Def.Result] = f
	}
	byName := map[string]*spvbin.Func{}
	for in := range m.Outline() {
		if in.Op == spec.OpEntryPoint {
			byName[in.Text(in.Operands[2])] = byID[in.Word(in.Operands[1])]
		}
	}
	return byName, nil
}
