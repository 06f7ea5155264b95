// Package compiler takes a module through all passes to a program.
package compiler

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/plan"
	"github.com/spvgen/spvgen/internal/device/standalone"
	"github.com/spvgen/spvgen/internal/sys/progress"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"

	_ "github.com/spvgen/spvgen/internal/dialect/all" // the ops that a program may use
)

// Options steer a compilation.
type Options = pass.Context

// Kernels runs the passes up to the choice of schedules, and returns the kernels that would get one.
func Kernels(module *ir.Op, opts Options) ([]*kernel.Kernel, error) {
	passes := pipeline()
	passes = passes[:slices.IndexFunc(passes, func(p pass.Pass) bool { return p.Name == "schedule" })]
	if err := pass.Run(&opts, module, passes...); err != nil {
		return nil, err
	}
	return kernel.All(module, view.NewCache()), nil
}

// CompileText parses a source, whose name is for errors, and compiles it.
func CompileText(name string, source []byte, opts Options) (*program.Program, error) {
	module, err := ir.Parse(name, source)
	if err != nil {
		return nil, err
	}
	return Compile(module, opts)
}

// Compile compiles the entry function of module, which it uses up.
func Compile(module *ir.Op, opts Options) (*program.Program, error) {
	if kernel, _ := standalone.Kernel(module, opts.Entry); kernel != nil {
		return nil, kernel.Errorf("is launched by no function that could be compiled to a plan; compile it as a standalone shader")
	}
	if opts.Target == nil {
		opts.Target = target.Portable()
	}
	return compile(module, opts, pipeline())
}

func compile(module *ir.Op, opts Options, passes []pass.Pass) (p *program.Program, err error) {
	bar := progress.Start()
	defer bar.Clear()
	for i, step := range passes {
		bar.Show(float64(i)/float64(len(passes)+1), "compiling: "+step.Name)
		if err := pass.Run(&opts, module, step); err != nil {
			return nil, err
		}
		if opts.Verify {
			if err := kernel.Verify(module); err != nil {
				return nil, fmt.Errorf("internal error: a kernel is invalid after pass %s: %w", step.Name, err)
			}
		}
	}
	bar.Show(float64(len(passes))/float64(len(passes)+1), "compiling: SPIR-V and the plan")
	defer pass.Recover("plan", &err)
	entry := module.Lookup(opts.Entry)
	if opts.Lines {
		entry.SetAttr(plan.LinesAttr, ir.UnitAttr{})
	}
	return plan.Build(module, entry, opts.Target)
}
