package main

import (
	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/pass"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

type optFlags struct {
	compileFlags
	target, output string
	generic        bool
	passes         []pass.Pass
}

func optCommand() *cobra.Command {
	var flags optFlags
	cmd := &cobra.Command{
		Use:   "opt FILE [--PASS]...",
		Short: "Run passes in the order given, and print the module",
		Args:  oneFile,
		RunE:  action(func(_ *cobra.Command, args []string) error { return flags.run(args[0]) }),
	}
	flags.register(cmd)
	registerTarget(cmd, &flags.target)
	set := cmd.Flags()
	set.SortFlags = false // so that help lists the passes in the compiler's order
	set.StringVarP(&flags.output, "output", "o", standardStream, "the `path` to write to")
	set.BoolVar(&flags.generic, "mlir-print-op-generic", false, "print every op in generic form")
	for _, p := range compiler.Passes() {
		if set.Lookup(p.Name) == nil {
			set.BoolFunc(p.Name, p.Help, func(string) error {
				flags.passes = append(flags.passes, p)
				return nil
			})
		}
	}
	return cmd
}

func (f *optFlags) run(path string) error {
	t, err := target.Load(f.target)
	if err != nil {
		return err
	}
	name, source, err := readInput(path)
	if err != nil {
		return err
	}
	module, err := ir.Parse(name, source)
	if err != nil {
		return err
	}
	context, err := f.options(t)
	if err != nil {
		return err
	}
	context.Verify = true
	if err := pass.Run(&context, module, f.passes...); err != nil {
		return err
	}
	if f.generic {
		return writeOutput(f.output, []byte(ir.PrintGeneric(module)))
	}
	return writeOutput(f.output, []byte(ir.Print(module)))
}
