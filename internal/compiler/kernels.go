package compiler

import (
	"github.com/spvgen/spvgen/internal/codegen/share"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/ir"
)

// perKernel makes passes take the functions of shared kernels in parallel.
func perKernel(passes []pass.Pass) (parallel []pass.Pass) {
	for _, p := range passes {
		run := p.Run
		p.Run = func(c *pass.Context, module *ir.Op) error {
			return share.Each(module, func(root *ir.Op) (err error) {
				defer pass.Recover(p.Name, &err)
				return run(c, root)
			})
		}
		parallel = append(parallel, p)
	}
	return parallel
}

// repacking lets passes ask for rearranged constants.
func repacking(passes []pass.Pass) (settling []pass.Pass) {
	for _, p := range passes {
		run := p.Run
		p.Run = func(c *pass.Context, module *ir.Op) error {
			if err := run(c, module); err != nil {
				return err
			}
			weights.Settle(module)
			return nil
		}
		settling = append(settling, p)
	}
	return settling
}
