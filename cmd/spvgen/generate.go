package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/tools/generate"
	"github.com/spvgen/spvgen/target"
)

func generateCommand() *cobra.Command {
	var options compiler.Options
	var targetNames []string
	cmd := &cobra.Command{
		Use:   "generate [FOLDER]",
		Short: "Compile the kernels of a Go package, and write the functions that call them",
		Args:  cobra.MaximumNArgs(1),
		RunE: action(func(_ *cobra.Command, args []string) error {
			var targets []*target.Target
			for _, name := range targetNames {
				t, err := target.Load(name)
				if err != nil {
					return err
				}
				targets = append(targets, t)
			}
			notes, err := generate.Package(append(args, ".")[0], options, targets)
			for _, note := range notes {
				fmt.Fprintln(os.Stderr, "spvgen:", note)
			}
			return err
		}),
	}
	cmd.Flags().StringArrayVar(&targetNames, "target", nil, "compile for this `target`; may be repeated, and a device takes the first that it can run (default any Vulkan device)")
	cmd.Flags().BoolVar(&options.DemoteF64, "demote-f64", false, "compute float64 as float32")
	return cmd
}
