package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/device/standalone"
	"github.com/spvgen/spvgen/ir"
)

// standaloneFlags are those of a command that can compile a standalone shader.
type standaloneFlags struct {
	standalone.Options
	on, noLoopBudget bool
	size             []int
}

func (f *standaloneFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.on, "standalone", false, "make one shader that needs no plan")
	flags.StringVar(&f.EntryPoint, "entry-point", "", "the `name` of a standalone shader's entry point (default main)")
	flags.IntSliceVar(&f.size, "workgroup-size", nil, "a standalone shader's workgroup size, as `X[,Y[,Z]]`")
	flags.StringVar(&f.Vulkan, "vulkan", "", "write a standalone shader for this `version`, 1.0 to 1.4 (default the oldest that serves)")
	flags.StringArrayVar(&f.Spec, "spec", nil, "make a standalone shader's scalar or size a specialization constant, as `NAME[=DEFAULT]`")
	flags.BoolVar(&f.TexelBuffers, "texel-buffers", false, "let a standalone shader read texel buffers, where the target finds those faster")
	flags.BoolVar(&f.noLoopBudget, "no-loop-budget", false, "a standalone shader will not run on a driver that ends long loops, such as lavapipe 22")
}

// check refuses flags that are wrong whatever the input.
func (f *standaloneFlags) check(cmd *cobra.Command) error {
	for _, name := range []string{"entry-point", "workgroup-size", "vulkan", "spec", "texel-buffers", "no-loop-budget", "header"} {
		if cmd.Flags().Changed(name) && !f.on {
			return fmt.Errorf("--%s needs --standalone", name)
		}
	}
	if len(f.size) > 3 || len(f.size) > 0 && slices.Min(f.size) < 1 {
		return errors.New("--workgroup-size takes one to three positive numbers")
	}
	copy(f.WorkgroupSize[:], f.size)
	return f.Check()
}

// apply reports whether module is to be a standalone shader, as a kernel with no function to launch it always is.
func (f *standaloneFlags) apply(module *ir.Op, options *compiler.Options) bool {
	if f.noLoopBudget {
		options.Target.LoopBudget = 0
	}
	kernel, err := standalone.Kernel(module, options.Entry)
	return f.on || kernel != nil || err != nil
}
