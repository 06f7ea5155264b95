// Package compiler takes a module through all passes to a program.
package compiler

import (
	"github.com/spvgen/spvgen/internal/pass"
	"github.com/spvgen/spvgen/internal/plan"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"

	_ "github.com/spvgen/spvgen/internal/dialect/all" // the ops that a program may use
)

// Options steer a compilation.
type Options = pass.Context

// Compile compiles the entry function of module, which it uses up.
func Compile(module *ir.Op, opts Options) (p *program.Program, err error) {
	if opts.Target == nil {
		opts.Target = target.Portable()
	}
	if err := pass.Run(&opts, module, pipeline()...); err != nil {
		return nil, err
	}
	defer pass.Recover("plan", &err)
	return plan.Build(module, module.Lookup(opts.Entry), opts.Target)
}
